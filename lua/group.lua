-- Included by every script that works on a group. A group of keys in one hash slot holds one committed state:
--
--   KEYS[1]    the meta key: the shop's name and the state's stamp, then the size of every other key
--   KEYS[2]    a hash
--   KEYS[3..]  sorted sets
--
-- Eviction can take one key and leave the rest, so a stamp counts only while the sizes match.
-- Scores and stamps stay opaque strings throughout, as Lua would print only 14 of their digits.

local function sizes(first, last)
  local found = {}
  for i = first + 1, last do
    local size = redis.pcall(i == first + 1 and 'HLEN' or 'ZCARD', KEYS[i])
    found[#found + 1] = type(size) == 'number' and size or 'foreign'
  end
  return found
end

local function meta_value(stamp)
  return stamp .. '|' .. table.concat(sizes(1, #KEYS), ',')
end

-- The stamp of the group in KEYS[first..last], or false if it is incomplete; then its keys' sizes.
local function stamp(first, last)
  local text = redis.pcall('GET', KEYS[first])
  if type(text) ~= 'string' then return false end
  local stored_stamp, stored_sizes = string.match(text, '^(.*)|(.*)$')
  local found = sizes(first, last)
  return stored_sizes == table.concat(found, ',') and stored_stamp, found
end

-- Runs `write` if the group is at stamp `from`, and then stamps it `to`. A failed script keeps its
-- earlier writes, so the meta key is blank meanwhile.
local function advance(from, to, write)
  if stamp(1, #KEYS) ~= from then return 0 end
  redis.call('SET', KEYS[1], '')
  write()
  redis.call('SET', KEYS[1], meta_value(to))
  return 1
end
