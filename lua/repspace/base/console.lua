-- Colour and emphasis, on a terminal that wants them.
local runtime = require "repspace.core.runtime"

local M = {}

local CODES = { bold = 1, dim = 2, red = 31 }

---@param file file*
---@return boolean
function M.takes_colour(file)
  return runtime.is_terminal(file) and (os.getenv "NO_COLOR" or "") == "" and os.getenv "TERM" ~= "dumb"
end

---@param file file*
---@param style "bold"|"dim"|"red"
---@param words string
---@return string
function M.style(file, style, words)
  return M.takes_colour(file) and ("\27[%dm%s\27[0m"):format(CODES[style], words) or words
end

return M
