#!lua flags=no-writes
-- Reads, from one version, all that a page of the served order can need.
--
-- KEYS    a category: seal, details, curated, flowing, pinned, sunk
-- ARGV    offset; limit
-- Result  the stamp; the pinned lane with scores; then for each of the flowing, pinned and sunk
--         lanes its size, the first rank that the page can reach, and the details from there on.
--         Nil unless the category is whole.

--[[ seal.lua ]]

local found = stamp(1, #KEYS)
if not found then return false end

local offset, limit = tonumber(ARGV[1]), tonumber(ARGV[2])
local flowing, pinned = redis.call('ZCARD', KEYS[4]), redis.call('ZCARD', KEYS[5])

local function slice(key, first, count)
  local ids = count > 0 and redis.call('ZREVRANGE', key, first, first + count - 1) or {}
  local details = #ids > 0 and redis.call('HMGET', KEYS[2], unpack(ids)) or {}
  return { redis.call('ZCARD', key), first, details }
end

-- A pin's score is minus its position.
local flowing_above = math.min(offset - redis.call('ZCOUNT', KEYS[5], -offset, 0), flowing)
local past_unsunk = offset - flowing - pinned
return {
  found,
  redis.call('ZREVRANGE', KEYS[5], 0, -1, 'WITHSCORES'),
  slice(KEYS[4], flowing_above, limit),
  slice(KEYS[5], offset - flowing_above, limit),
  slice(KEYS[6], math.max(past_unsunk, 0), math.min(limit, limit + past_unsunk)),
}
