-- NumPy's archives of named arrays.
local array = require "repspace.data.formats.array"
local binary = require "repspace.core.binary"
local check = require "repspace.base.check"
local files = require "repspace.data.file"
local lists = require "repspace.base.lists"
local npy = require "repspace.data.formats.npy"

local M = {}

---@param file rs.File
---@param members { name: string, size: number }[]
local function check_members(file, members)
  local names = lists.pluck(members, "name")
  if lists.any(names, function(name) return name:find "data%.pkl$" end) then
    file:fail "it is a PyTorch pickle, which could run code if it were read; save with safetensors or numpy.savez"
  elseif not lists.any(names, function(name) return name:find "%.npy$" end) then
    file:fail "it is an archive with no NumPy array in it; unpack it, or if it is a spreadsheet, save it as CSV"
  end
end

---@param file rs.File
---@return rs.Variable
function M.parse(file)
  local archives = require "repspace.core.archive"
  local archive, members = archives.open(file.bytes)
  if not archive then file:damaged "it is damaged or cut short" end
  ---@cast archive -nil
  check_members(file, file:hold(archive) and members)
  local function read(index, length)
    local bytes, why = archives.read(archive, index, math.floor(length))
    return bytes or file:damaged(why)
  end
  local items, room = {}, binary.most_expanded(file.size)
  for index, member in ipairs(members) do
    local name = member.name:match "^(.*)%.npy$"
    if name then
      local head <close> = read(index, math.min(member.size, npy.LONGEST_HEADER))
      local storage = { open = function() return read(index, member.size) end, fresh = true }
      local item = npy.variable(file, name, binary.read(head, 0, npy.LONGEST_HEADER), member.size, storage)
      items[#items + 1], room = item, room - math.max(member.size, 8.0 * array.count(item.shape or {}))
    end
    if room < 0 then
      file:fail "it would expand to over 200 times its size; if that is right, save it without compression"
    end
  end
  return { kind = "record", name = "", items = items }
end

---All the arrays of a file: matrices, strings and lists of strings. Damage is an error.
---@param path string
---@return table<string, any>
function M.read(path)
  local file <close> = files.open(path)
  return array.value(M.parse(file))
end

---Writes atomically.
---@param path string
---@param arrays table<string, any> # matrices, strings, numbers and lists
---@param shapes? table<string, integer[]> # for matrices whose numbers stand for another shape
---@param order? string[] # of the arrays; by default alphabetical
function M.write(path, arrays, shapes, order)
  local names = order or lists.sorted_keys(arrays)
  if #names == 0 or #arrays > 0 then check.fail "the arrays have no names; give them as in {weights = m}" end
  local members = lists.map(
    names,
    function(name) return { name .. ".npy", npy.encode(name, arrays[name], shapes and shapes[name]) } end
  )
  require("repspace.core.archive").write(path, members)
end

return M
