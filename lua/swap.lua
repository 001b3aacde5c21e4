#!lua
-- Exchanges two members' scores in one step. It takes the committed scores, not the ones it finds,
-- so a retry cannot swap them back.
--
-- KEYS    a category: meta key, details, curated, flowing, pinned, sunk
-- ARGV    the stamp it must be at; the new stamp; then each member's new score and id
-- Result  1, or 0 if the category is not at that stamp

--[[ group.lua ]]

return advance(ARGV[1], ARGV[2], function()
  -- The pinned lane is skipped: its scores are pin positions, which a swap leaves alone.
  for _, lane in ipairs({ KEYS[3], KEYS[4], KEYS[6] }) do
    redis.call('ZADD', lane, 'XX', ARGV[3], ARGV[4], ARGV[5], ARGV[6])
  end
end)
