---@meta repspace.core.content
-- Mutual information, volumes of polytopes, nearest points and input encodings.
---@class rs.core.Content
---@field shares fun(joint: rs.Matrix): rs.Matrix
---@field best_sets fun(joint: rs.Matrix): rs.Matrix, rs.Matrix # 1 for each chosen class; a row of the sets' shares
---@field likelihood_ratios fun(counts: rs.Matrix): rs.Matrix
---@field volumes fun(forms: rs.Matrix, bounds: rs.Matrix, count: integer, draws: integer, random: rs.Random): rs.Matrix
---@field nearest fun(points: rs.Matrix, queries?: rs.Matrix): rs.Matrix # rows of (point, distance)
---@field grid fun(points: rs.Matrix, rows: integer, cols: integer, ...: number): rs.Matrix, integer # then an rs_grid
---@field uniform_in_box fun(random: rs.Random, rows: integer, box: rs.Matrix): rs.Matrix # box: low ends, then spans
---@field rising fun(values: rs.Matrix): integer[] # their positions, from the least up; ties keep their order
local M = {}

---See information.h. The last three, if given, are the blocks of random_table.h.
---@param counts rs.Matrix
---@param tested rs.Matrix
---@param permutations integer
---@param random rs.Random
---@param profiles? rs.Matrix
---@param classes? integer[]
---@param strata? integer[]
---@return rs.Matrix
function M.null(counts, tested, permutations, random, profiles, classes, strata) end

---@param m rs.Matrix
---@param code "real"|"binary"|"gaussian"
---@param units integer # for each number
---@param low number
---@param high number
---@param width? number
---@return rs.Matrix? # nil if a number is outside the range
function M.encode(m, code, units, low, high, width) end

return M
