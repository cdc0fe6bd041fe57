---@meta repspace.core.archive
---@class rs.Archive

---@class rs.core.Archive
---@field open fun(bytes: rs.Bytes): rs.Archive?, { name: string, size: number }[]
---@field read fun(archive: rs.Archive, index: integer, length: integer): rs.Bytes?, string # or nil and why
---@field write fun(path: string, members: any[][]) # each a name, a head, and a string or a matrix
local M = {}
return M
