#!lua flags=no-writes
-- Reads, from one version, all that a page of the served order can need.
--
-- KEYS    a category: meta key, details, curated, flowing, pinned, sunk
-- ARGV    offset; limit
-- Result  the stamp; the pinned lane with scores; then for each of the flowing, pinned and sunk
--         lanes its size, the first rank that the page can reach, and the details from there on,
--         one to a line. Nil if the group is incomplete.

--[[ group.lua ]]

local found, size = stamp(1, #KEYS)
if not found then return false end

local offset, limit = tonumber(ARGV[1]), tonumber(ARGV[2])
local flowing, pinned, sunk = size[3], size[4], size[5]

local function slice(key, length, first, count)
  if count <= 0 or first >= length then return { length, first, '' } end
  local ids = redis.call('ZREVRANGE', key, first, first + count - 1)
  return { length, first, table.concat(redis.call('HMGET', KEYS[2], unpack(ids)), '\n') }
end

-- A pin's score is minus its position.
local pins = pinned > 0 and redis.call('ZREVRANGE', KEYS[5], 0, -1, 'WITHSCORES') or {}
local pins_above = pinned > 0 and redis.call('ZCOUNT', KEYS[5], -offset, 0) or 0
local flowing_above = math.min(offset - pins_above, flowing)
local past_unsunk = offset - flowing - pinned
return {
  found,
  pins,
  slice(KEYS[4], flowing, flowing_above, limit),
  slice(KEYS[5], pinned, offset - flowing_above, limit),
  slice(KEYS[6], sunk, math.max(past_unsunk, 0), math.min(limit, limit + past_unsunk)),
}
