---@meta repspace.core.factor
local M = {}

---The largest eigenvalues of a symmetric matrix, largest first.
---@param a rs.Matrix
---@param count? integer # default: all
---@param values_only? boolean
---@return rs.Matrix values # 1 x count
---@return rs.Matrix vectors # one in each row
function M.eigen(a, count, values_only) end

---The thin singular value decomposition, largest first.
---@param a rs.Matrix
---@param values_only? boolean
---@return rs.Matrix values # 1 x k
---@return rs.Matrix u # rows x k
---@return rs.Matrix vt # k x cols
function M.svd(a, values_only) end

---@param a rs.Matrix # symmetric
---@return rs.Matrix? lower # nil unless `a` is positive definite
function M.cholesky(a) end

---Solves a x = b.
---@param a rs.Matrix # symmetric
---@param b rs.Matrix
---@return rs.Matrix? x # nil unless `a` is positive definite
function M.solve(a, b) end

return M
