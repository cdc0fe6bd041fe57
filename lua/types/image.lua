---@meta repspace.core.image
---@class rs.core.Image
---@field decode fun(bytes: string, format: string): string?, any, integer # pixels, width and height; or nil and why
local M = {}
return M
