---@meta repspace.core.draw
local M = {}

---@param page { marks: table[], width: number, height: number, scale: number, title: string }
---@param format "svg"|"png"|"pdf"|"terminal"
---@return string bytes
function M.render(page, format) end

---@param text string
---@param bold? boolean
---@return number length # at size 1
---@return integer missing # characters that no installed font has
function M.measure(text, bold) end

---The terminal on standard output.
---@return integer columns
---@return integer rows
---@return integer cell_width # in pixels
---@return integer cell_height
---@return boolean pictures # whether it shows pixels, and not only characters
function M.screen() end

return M
