#!lua flags=no-writes
-- KEYS    a group
-- ARGV    the stamp it must be at; a sorted set's key index; then scores
-- Result  how many members are above each, or nil if the group is not at that stamp

--[[ group.lua ]]

if stamp(1, #KEYS) ~= ARGV[1] then return false end

local key, counts = KEYS[tonumber(ARGV[2])], {}
for i = 3, #ARGV do
  counts[#counts + 1] = redis.call('ZCOUNT', key, '(' .. ARGV[i], '+inf')
end
return counts
