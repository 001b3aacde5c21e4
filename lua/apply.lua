#!lua
-- Takes a group from one committed state to the next.
--
-- KEYS    a group
-- ARGV    the stamp it must be at; the new stamp; seconds to live, or 0 for ever; then commands,
--         each as its name, its key's index, its number of arguments, and those
-- Result  1, or 0 if the group is not at that stamp

--[[ group.lua ]]

local applied = advance(ARGV[1], ARGV[2], function()
  local at = 4
  while at <= #ARGV do
    local last = at + 2 + tonumber(ARGV[at + 2])
    redis.call(ARGV[at], KEYS[tonumber(ARGV[at + 1])], unpack(ARGV, at + 3, last))
    at = last + 1
  end
end)

if ARGV[3] ~= '0' then
  for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, ARGV[3]) end
end
return applied
