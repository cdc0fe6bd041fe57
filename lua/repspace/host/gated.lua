-- Sends Lua's own file functions through the gate, so that its keeper sees them too.
local files = require "repspace.core.files"

local M = {}

local installed = false

---@param original function
---@param access "read"|"write"
---@return function # whose first argument, if it is a path, passes the gate
local function gated(original, access)
  return function(path, ...)
    local named = type(path) == "string" or type(path) == "number"
    return original(named and path ~= "" and files.admit(tostring(path), access) or path, ...)
  end
end

function M.install()
  if installed then return end
  installed = true
  local read, write, rename = gated(io.open, "read"), gated(io.open, "write"), gated(os.rename, "write")
  -- luacheck: push ignore 122
  ---@diagnostic disable: duplicate-set-field
  io.open = function(path, mode) return ((mode == nil or mode == "r" or mode == "rb") and read or write)(path, mode) end
  io.lines, io.input, io.output = gated(io.lines, "read"), gated(io.input, "read"), gated(io.output, "write")
  os.remove = gated(os.remove, "write")
  os.rename = function(from, to) return rename(from, files.admit(to, "write")) end
  -- luacheck: pop
end

return M
