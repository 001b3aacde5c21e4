#!lua flags=no-writes
-- Reads members by rank, and around given members, from one version.
--
-- KEYS    a group
-- ARGV    a sorted set's key index; how many ranges follow; each one's first and last rank from the
--         top; then members, which are read with one neighbour on each side
-- Result  the stamp; then for each range and member, the first rank read, and the members and scores
--         from there on. A range past the end has the last member. Nil if the group is incomplete.

--[[ group.lua ]]

local found, size = stamp(1, #KEYS)
if not found then return false end

local set, last_bound, ranges = tonumber(ARGV[1]), 2 + 2 * tonumber(ARGV[2]), {}
local function read(first, last)
  first = math.max(math.min(first, size[set - 1] - 1), 0)
  ranges[#ranges + 1] = { first, redis.call('ZREVRANGE', KEYS[set], first, last, 'WITHSCORES') }
end

for i = 3, last_bound, 2 do read(ARGV[i], ARGV[i + 1]) end
for i = last_bound + 1, #ARGV do
  local rank = redis.call('ZREVRANK', KEYS[set], ARGV[i])
  if rank then read(rank - 1, rank + 1) end
end
return { found, ranges }
