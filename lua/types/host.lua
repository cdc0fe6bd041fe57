---@meta repspace.core.host
---@class rs.core.Host
---@field version string
---@field share string # the folder that holds data/
local M = {}

---Lowers the cancel flag after an interrupt.
---@return boolean raised # whether it was up
function M.clear_interrupt() end

---@return table<string, string> # the text of each file of the library, by its chunk name
function M.sources() end

---@return string # where the REPL keeps its history
function M.state_folder() end

return M
