#!lua flags=allow-oom
-- Ends a rebuild: puts a staged group in the live one's place. This frees memory, so it may run
-- on a full Redis.
--
-- KEYS    the staged group, then the live one
-- ARGV    the stamp that the staged group must be at
-- Result  1, or 0 if it is not

--[[ group.lua ]]

local count = #KEYS / 2
if stamp(1, count) ~= ARGV[1] then return 0 end

-- RENAME would free the old keys in the foreground, and it carries the time to live along.
redis.call('UNLINK', unpack(KEYS, count + 1))
for i = count, 1, -1 do
  if redis.call('EXISTS', KEYS[i]) == 1 then
    redis.call('RENAME', KEYS[i], KEYS[count + i])
    redis.call('PERSIST', KEYS[count + i])
  end
end
return 1
