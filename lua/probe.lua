#!lua
-- Writes nothing, but has no no-writes flag, so a server that is full, read-only or bars scripts refuses it.
--
-- KEYS    any one of the shop's keys
-- Result  1

return 1
