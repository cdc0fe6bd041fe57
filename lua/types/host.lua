---@meta repspace.core.host
---@class rs.core.Host
---@field version string
---@field share string # the folder that holds data/
local M = {}

---Lowers the cancel flag after an interrupt.
function M.clear_interrupt() end

return M
