-- Nested tables in an NPZ file that NumPy opens. Each matrix is an array named by its place, such as
-- "trained.layers.1"; the text "contents" holds the rest as JSON, and "format" names the kind of file and its version.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local text = require "repspace.base.text"

local M = {}

---@param path string
---@param format string
---@param contents table # of numbers, text, booleans and matrices; each table is a list or has only names as keys
function M.write(path, format, contents)
  local arrays, names = { format = format }, {}
  local function extract_arrays(value, place)
    if class.kind(value) == "matrix" then
      names[value] = names[value] or place
      arrays[names[value]] = value
      return { ["$array"] = names[value] }
    end
    if type(value) ~= "table" then return value end
    local rest = {}
    for _, key in ipairs(#value > 0 and lists.range(1, #value) or lists.sorted_keys(value)) do
      rest[key] = extract_arrays(value[key], place and place .. "." .. key or key)
    end
    return rest
  end
  arrays.contents = require("repspace.data.formats.json").encode(extract_arrays(contents))
  require("repspace.data.formats.npz").write(path, arrays)
end

---@param path string
---@param format string # the newest version that is understood
---@param noun? string # what such a file is called
---@return table contents
function M.read(path, format, noun)
  local arrays = require("repspace.data.formats.npz").read(path)
  local kind = format:match "^%D+"
  if type(arrays.format) ~= "string" or arrays.format:match "^%D+" ~= kind then
    check.fail("%s is not %s; name a file that repspace wrote as one", path, noun or format)
  end
  if (tonumber(arrays.format:match "%d+$") or math.huge) > tonumber(format:match "%d+$") then
    check.fail("%s has the format %s, which is newer than this repspace; upgrade it", path, text.show(arrays.format))
  end
  local function restore_arrays(value)
    if type(value["$array"]) == "string" then
      return matrix.freeze(matrix.from("an array in " .. path, arrays[value["$array"]]))
    end
    for key, item in pairs(value) do
      if type(item) == "table" then value[key] = restore_arrays(item) end
    end
    return value
  end
  return restore_arrays(require("repspace.data.formats.json").decode(arrays.contents))
end

return M
