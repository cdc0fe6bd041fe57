---@meta repspace.core.editor
local M = {}

---@param history? string # the file that keeps the lines
---@return userdata editor # hold it in a `<close>` variable
function M.open(history) end

---@param editor userdata
---@param prompt string
---@param complete fun(typed: string): string, string? # gives the text to insert, and a list to show
---@return string? line # nil after Ctrl-C or Ctrl-D
---@return boolean? interrupted
function M.read(editor, prompt, complete) end

---@return integer # the terminal's width
function M.columns() end

return M
