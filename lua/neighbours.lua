#!lua flags=no-writes
-- Reads, from one version, the members that a small change is likely to ask for.
--
-- KEYS    a category: seal, details, curated, flowing, pinned, sunk
-- ARGV    how many ranks follow; those; then products
-- Result  the stamp; then the rank, id and score of each member that is at or beside one of those.
--         Nil unless the category is whole.

--[[ group.lua ]]

local found, size = stamp(1, #KEYS)
if not found then return false end

local members, last_rank = {}, 1 + tonumber(ARGV[1])
for i = 2, #ARGV do
  local rank = i <= last_rank and math.min(ARGV[i], size[2]) or redis.call('ZREVRANK', KEYS[3], ARGV[i])
  if rank then
    local first = math.max(rank - 1, 0)
    local near = redis.call('ZREVRANGE', KEYS[3], first, rank + 1, 'WITHSCORES')
    for n = 1, #near, 2 do
      members[#members + 1] = { first + (n - 1) / 2, near[n], near[n + 1] }
    end
  end
end
return { found, members }
