#!lua flags=no-writes
-- KEYS    a group
-- ARGV    the stamp it must be at; a sorted set's key index; then first and last ranks from the top
-- Result  the members and scores in those ranges, or nil if the group is not at that stamp

--[[ group.lua ]]

if stamp(1, #KEYS) ~= ARGV[1] then return false end

local key, found = KEYS[tonumber(ARGV[2])], {}
for i = 3, #ARGV, 2 do
  for _, value in ipairs(redis.call('ZREVRANGE', key, ARGV[i], ARGV[i + 1], 'WITHSCORES')) do
    found[#found + 1] = value
  end
end
return found
