#!lua flags=no-writes
-- KEYS    a group
-- Result  its stamp, or nil unless it is whole

--[[ group.lua ]]

return (stamp(1, #KEYS))
