#!lua
-- Writes nothing, but may: so a server that is full or read-only refuses it, as does one that runs no scripts.
--
-- KEYS    any one of the shop's
-- Result  1

return 1
