-- Repeated measures: the members of a group that come from one network or one subject are not independent.
local M = {}

---The sampling unit that a member belongs to. A network's layers, snapshots and untrained form are one unit.
---@param side rs.Geometry
---@return any
function M.unit(side) return side.network and side.network.lineage or side.points or side.values end

return M
