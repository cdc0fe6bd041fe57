---@meta repspace.core.sketch
local M = {}

---A few sums that stand for some of a matrix's numbers, counted row by row.
---@param m rs.Matrix
---@param first integer
---@param last integer
---@return number ...
function M.sums(m, first, last) end

return M
