---@meta repspace.core.frames

---See src/similarity/frames.h.
---@class rs.core.Frames
---@field centred fun(source: rs.Source): rs.Matrix, rs.Matrix, number, integer # points, lengths, noise, varying
---@field directions fun(points: rs.Matrix, centre: boolean): rs.Matrix, number # and the round-off
---@field gram fun(x: rs.Matrix, of_rows: boolean): rs.Matrix
---@field divide fun(x: rs.Matrix, lower: rs.Matrix, cols: integer[]): rs.Matrix # those columns times inverse(lower')
local M = {}
return M
