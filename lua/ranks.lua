#!lua flags=no-writes
-- KEYS    a group
-- ARGV    the stamp it must be at; a sorted set's key index; then members
-- Result  each member's rank from the top, or nil if the group is not at that stamp

--[[ seal.lua ]]

if stamp(1, #KEYS) ~= ARGV[1] then return false end

local key, ranks = KEYS[tonumber(ARGV[2])], {}
for i = 3, #ARGV do
  ranks[#ranks + 1] = redis.call('ZREVRANK', key, ARGV[i])
end
return ranks
