---@meta repspace.core.mat
---@class rs.core.Mat
---@field unpack fun(file: rs.Bytes): rs.Bytes?, string # the nodes of src/io/mat.h, or why not
local M = {}
return M
