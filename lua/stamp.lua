#!lua flags=no-writes
-- KEYS    a group
-- Result  its stamp, or nil if it is incomplete

--[[ group.lua ]]

return (stamp(1, #KEYS))
