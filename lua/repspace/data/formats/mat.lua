-- MAT files of versions 4, 5 and 7.3.
local array = require "repspace.data.formats.array"
local lists = require "repspace.base.lists"
local binary = require "repspace.core.binary"

local M = {}

local NODE = "=c1c3i8i8i8"
local TEXT_HEADER = 128

---@param units number[] # UTF-16 code units, or code points
---@return string
local function spell(units)
  local characters = {}
  for i, unit in ipairs(units) do
    local code, before = math.tointeger(unit) or 0, math.tointeger(units[i - 1] or 0) or 0
    if code >> 10 == 0x37 and before >> 10 == 0x36 then code = 0x10000 + ((before & 0x3ff) << 10 | code & 0x3ff) end
    if code > 0 and code <= 0x10ffff and code >> 11 ~= 0x1b then characters[#characters + 1] = utf8.char(code) end
  end
  return table.concat(characters)
end

---A character array: one string, or one for each row, less its padding.
---@param nodes rs.Bytes
---@param node table
---@return string|string[]
local function load_text(nodes, node)
  local rows, units = node.shape[1] or 0, {}
  if node.type:sub(2) == "t1" then
    local bytes = binary.read(nodes, node.offset, node.count)
    if rows <= 1 then return bytes end
    for _, code in utf8.codes(utf8.len(bytes) and bytes or bytes:gsub("[\x80-\xff]", "?")) do
      units[#units + 1] = code
    end
  else
    units = binary.matrix(nodes, node.offset, node.type, 1, node.count // tonumber(node.type:sub(3))):tolist()
  end
  if rows <= 1 or #units == 0 then return spell(units) end
  return lists.map(lists.range(1, math.min(rows, #units)), function(row)
    local own = {}
    for i = row, #units, rows do
      own[#own + 1] = units[i]
    end
    return spell(own):match "^.*[^ ]" or ""
  end)
end

---A cell of strings is one list of text, which can serve as labels.
---@param name string
---@param items rs.Variable[]
---@return rs.Variable
local function cell(name, items)
  local strings = lists.filter(items, function(item) return item.kind == "text" and #item.shape == 0 end)
  if #items == 0 or #strings < #items then return { kind = "list", name = name, items = items } end
  local function load() return lists.map(items, array.value) end
  return { kind = "text", name = name, shape = { #items }, load = load }
end

---@param name string
---@param count integer
---@param fields rs.Variable[] # of each element in turn
---@return rs.Variable
local function struct(name, count, fields)
  if count <= 1 or #fields < count then return { kind = "record", name = name, items = fields } end
  local each = #fields // count
  local elements = lists.map(lists.range(1, count), function(i)
    local own = table.move(fields, (i - 1) * each + 1, i * each, 1, {})
    return { kind = "record", name = "", items = own }
  end)
  return { kind = "list", name = name, items = elements }
end

---@param file rs.File
---@param nodes rs.Bytes
---@param offset integer
---@return rs.Variable
---@return integer offset # of the next
local function read_node(file, nodes, offset)
  local kind, type, name_length, axes, count = NODE:unpack(binary.read(nodes, offset, NODE:packsize()))
  offset = offset + NODE:packsize()
  local name, shape = binary.read(nodes, offset, name_length), {}
  for axis = 1, axes do
    shape[axis] = ("=i8"):unpack(binary.read(nodes, offset + name_length + 8 * (axis - 1), 8))
  end
  offset = offset + name_length + 8 * axes
  if kind == "x" then
    return { kind = "other", name = name, why = "sparse, complex or an object; save it with full, real or cellstr" },
      offset
  elseif kind == "t" then
    local node = { shape = shape, type = type, offset = offset, count = count }
    local function load() return load_text(nodes, node) end
    return { kind = "text", name = name, shape = { (shape[1] or 0) > 1 and shape[1] or nil }, load = load },
      offset + count
  elseif kind == "n" then
    shape = axes > 0 and shape or { 0, 0 }
    if array.count(shape) * tonumber(type:sub(3)) ~= count or type:find "t" then file:damaged "it is damaged" end
    local storage = { open = function() return nodes end, offset = offset, type = type, fortran = true }
    return array.numbers(name, shape, storage), offset + count
  end
  local items = {}
  for i = 1, count do
    items[i], offset = read_node(file, nodes, offset)
  end
  return kind == "c" and cell(name, items) or struct(name, array.count(shape), items), offset
end

---@param file rs.File
---@param offset integer
---@return number # the length of the version 4 variable that starts there
local function length_in_version_4(file, offset)
  local head = binary.read(file.bytes, offset, 20)
  if #head < 20 then return math.huge end
  local order = ("<I4"):unpack(head) < 1000 and "<" or ">"
  local type, rows, cols, complex, name_length = (order .. "I4I4I4I4I4"):unpack(head)
  local size = ({ 8, 4, 4, 2, 2, 1 })[type // 10 % 10 + 1] or 8
  return 20 + name_length + (complex == 0 and 1.0 or 2.0) * rows * cols * size
end

---matio can pass over a variable that is cut short, so the lengths are added up first.
---@param file rs.File
local function check_whole(file)
  local head = binary.read(file.bytes, 0, TEXT_HEADER)
  if head:find "^MATLAB 7%.3" then return end
  local old = head:sub(1, 4):find "\0"
  local offset, tag = old and 0 or TEXT_HEADER, head:sub(-2) == "IM" and "<I4I4" or ">I4I4"
  while offset < file.size do
    local start = binary.read(file.bytes, math.floor(offset), 8)
    local length = old and length_in_version_4(file, math.floor(offset))
      or #start == 8 and 8 + select(2, tag:unpack(start))
    offset = offset + (length or math.huge)
  end
  if offset > file.size then file:damaged "it is damaged or cut short" end
end

---@param file rs.File
---@return rs.Variable
function M.parse(file)
  check_whole(file)
  local nodes, why = require("repspace.core.mat").unpack(file.bytes)
  if not nodes then file:damaged(why) end
  ---@cast nodes -nil
  file:hold(nodes)
  local items, offset = {}, 0
  while offset < binary.size(nodes) do
    items[#items + 1], offset = read_node(file, nodes, offset)
  end
  return { kind = "record", name = "", items = items }
end

return M
