---@meta repspace.core.binary
---Bytes that can be read at any offset. Hold one in a `<close>` variable.
---@class rs.Bytes

---@class rs.core.Binary
---@field open fun(path: string): rs.Bytes
---@field write fun(path: string, head: string, body: string|rs.Matrix) # atomically
---@field of fun(bytes: string): rs.Bytes
---@field size fun(source: rs.Bytes): integer
---@field read fun(source: rs.Bytes, offset: integer, length: integer): string # shorter at the end
---@field decode fun(bytes: string, encoding: string): rs.Bytes? # as UTF-8; nil if it is not in that encoding
---@field matrix fun(source: rs.Bytes, offset: integer, type: string, rows: integer, cols: integer): rs.Matrix
---@field reverse_axes fun(m: rs.Matrix, shape: integer[]): rs.Matrix # from Fortran's order to C's
---@field layer fun(m: rs.Matrix, count: integer, inner: integer, index: integer, rows: integer): rs.Matrix
---@field pixels fun(images: string[], count: integer, depth: integer, colour: boolean): rs.Matrix # a row an image
---@field most_expanded fun(size: number): number # the most bytes that a compressed file may become
---@field data_folder fun(): string # the user's own, for downloads
local M = {}
return M
