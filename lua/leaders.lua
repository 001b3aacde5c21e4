#!lua flags=no-writes
-- Reads part of one of a metric's rankings.
--
-- KEYS    a metric: meta key, tallies, inexact products, then the rankings
-- ARGV    the key index of the ranking; of the members to leave out of it, or 0; then an offset and
--         a limit, or a number of neighbours, 0 and a product
-- Result  the stamp; how many are inexact; how many come before the first one read; how many of
--         those have a better score; then each one's score and tally. Nil if the group is incomplete.

--[[ group.lua ]]

local found = stamp(1, #KEYS)
if not found then return false end

local inexact = redis.call('ZCARD', KEYS[3])
local ranking, withheld = KEYS[tonumber(ARGV[1])], KEYS[tonumber(ARGV[2])]
local first, limit, product = tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]

local function is_withheld(id)
  return withheld and redis.call('ZSCORE', withheld, id)
end

-- How many withheld members pass a test of their rank and of how many are withheld before them.
-- It bisects, so the cost of a page hardly depends on how many are left out.
local function count_withheld(passes)
  local low, high = 0, withheld and redis.call('ZCARD', withheld) or 0
  while low < high do
    local middle = math.floor((low + high) / 2)
    local rank = redis.call('ZRANK', ranking, redis.call('ZRANGE', withheld, middle, middle)[1])
    if passes(rank, middle) then low = middle + 1 else high = middle end
  end
  return low
end

if product then
  local own = not is_withheld(product) and redis.call('ZRANK', ranking, product)
  if not own then return { found, inexact, 0, 0, {} } end
  local place, neighbours = own - count_withheld(function(rank) return rank < own end), first
  first = math.max(place - neighbours, 0)
  limit = place + neighbours + 1 - first
end

local items = {}
while #items < limit do
  local place = first + #items
  local from = place + count_withheld(function(rank, before) return rank - before <= place end)
  local run = redis.call('ZRANGE', ranking, from, from + math.min(limit - #items, 32) - 1, 'WITHSCORES')
  if #run == 0 then break end
  for i = 1, #run, 2 do
    if not is_withheld(run[i]) then
      items[#items + 1] = { run[i + 1], redis.call('HGET', KEYS[2], run[i]) }
    end
  end
end

local function better(key)
  return key and items[1] and redis.call('ZCOUNT', key, '-inf', '(' .. items[1][1]) or 0
end
return { found, inexact, first, better(ranking) - better(withheld), items }
