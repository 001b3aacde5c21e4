#!lua
-- Starts a rebuild: creates an empty group under a temporary name.
--
-- KEYS    the new group
-- ARGV    its stamp; seconds to live
-- Result  1

--[[ group.lua ]]

redis.call('SET', KEYS[1], meta_value(ARGV[1]), 'EX', ARGV[2])
return 1
