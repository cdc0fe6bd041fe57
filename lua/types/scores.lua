---@meta repspace.core.scores

---Which spaces are scored against which.
---@class rs.Pairing
---@field sources rs.Source[] # the first group, then the second unless it is the first again
---@field first integer # how many are in the first group
---@field paired? boolean # the i-th is scored only against the i-th

---Each gives a matrix of first x second, with NaN for a pair that is undefined or not scored.
---@class rs.core.Scores
---@field cosines fun(pairing: rs.Pairing, rows: number, means: number, bandwidths?: rs.Matrix): rs.Matrix
---@field moments fun(pairing: rs.Pairing): rs.Matrix, rs.Matrix, rs.Matrix # Pearson's r; means; centred lengths
---@field churchland fun(pairing: rs.Pairing, scaled: boolean): rs.Matrix
---@field ranked fun(pairing: rs.Pairing, name: string): rs.Matrix # spearman, rho_a, tau_a or tau_b
---@field neighbours fun(pairing: rs.Pairing, k: integer): rs.Matrix
---@field svd fun(pairing: rs.Pairing, how: "squares"|"sum"|"weighted", members: (rs.Columns|false)[]): rs.Matrix
local M = {}
return M
