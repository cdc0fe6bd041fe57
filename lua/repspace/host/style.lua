-- Emphasis, on a terminal that wants it.
local runtime = require "repspace.core.runtime"

local CODES = { bold = 1, dim = 2, red = 31 }

---@param file file*
---@param style "bold"|"dim"|"red"
---@param words string
---@return string
return function(file, style, words)
  local plain = not runtime.is_terminal(file) or (os.getenv "NO_COLOR" or "") ~= "" or os.getenv "TERM" == "dumb"
  return plain and words or ("\27[%dm%s\27[0m"):format(CODES[style], words)
end
