-- MAT files of versions 4 and 5, whose numbers are read from where they lie. Version 7.3 is HDF5.
local array = require "repspace.data.formats.array"
local binary = require "repspace.core.binary"
local lists = require "repspace.base.lists"
local matlab = require "repspace.data.formats.matlab"

local M = {}

local TEXT_HEADER, TAG, DEEPEST, BYTES_A_VARIABLE = 128, 8, 32, 400
-- A compressed variable that is larger than this, and plain numbers, is not inflated until it is wanted.
local HEAD = 4096
-- The bytes before the data of an unnamed array of two axes, and the most that a string in a list usually takes.
local PLAIN_HEAD, LONGEST_PLAIN = 48, 1024
-- Its tag, its class, the shape's length and rows, the name's tag, and the data's tag.
local PLAIN_FIELDS = "<I4I4 xxxxxxxx B xxxxxxx xxxx I4I4 xxxx I8 I4I4"

local MATRIX, COMPRESSED = 14, 15
local TYPES = { "i1", "u1", "i2", "u2", "i4", "u4", "f4", [9] = "f8", [12] = "i8", [13] = "u8" }
TYPES[16], TYPES[17], TYPES[18] = "t1", "u2", "u4"
local CELL, STRUCT, OBJECT, CHAR, DOUBLE, UINT64, OPAQUE, COMPLEX = 1, 2, 3, 4, 6, 15, 17, 0x800

---A run of elements, each a tag and then its data.
---@class rs.MatElements
---@field file rs.File
---@field endian string # "<" or ">"
---@field bytes rs.Bytes
---@field head? rs.Bytes # stands for the start of `bytes`, if they are not yet inflated
---@field type integer
---@field offset integer
---@field length integer

---@param rest rs.MatElements
---@param length integer
---@return string
local function peek(rest, length)
  local bytes = binary.read(rest.head or rest.bytes, rest.offset, math.min(length, rest.length))
  return #bytes == length and bytes or rest.file:cut_short()
end

---Takes the first element.
---@param rest rs.MatElements
---@return rs.MatElements
local function take(rest)
  local type, length = (rest.endian .. "I4I4"):unpack(peek(rest, TAG))
  local start = TAG
  if type >> 16 > 0 then -- The length shares a word with the type, and the data fits in the next.
    type, length, start = type & 0xffff, type >> 16, TAG // 2
  end
  if start + length > rest.length then rest.file:cut_short() end
  local part = { file = rest.file, endian = rest.endian, bytes = rest.bytes, head = rest.head, type = type }
  part.offset, part.length = rest.offset + start, length
  local padded = math.min(start + length + (type == COMPRESSED and 0 or -(start + length) % TAG), rest.length)
  rest.offset, rest.length = rest.offset + padded, rest.length - padded
  return part
end

---@param rest rs.MatElements
---@return string
local function take_bytes(rest)
  local part = take(rest)
  return peek(part, part.length)
end

---@param rest rs.MatElements
---@return integer[]
local function take_words(rest)
  local bytes = take_bytes(rest)
  if #bytes < 4 or #bytes > 4 * array.MOST_AXES then rest.file:cut_short() end
  local words = { (rest.endian .. ("I4"):rep(#bytes // 4)):unpack(bytes) }
  words[#words] = nil
  return words
end

---@param bytes string
---@return string
local function up_to_zero(bytes) return bytes:match "^[^\0]*" end

---@param rest rs.MatElements
---@return rs.Storage
---@return integer length
local function take_data(rest)
  local data = rest.length > 0 and take(rest) or { type = 2, offset = rest.offset, length = 0 }
  local type = rest.endian .. (TYPES[data.type] or rest.file:cut_short())
  return { file = rest.file, bytes = rest.bytes, offset = data.offset, type = type, fortran = true }, data.length
end

local read_variable

---@param rest rs.MatElements
---@param count number
---@param names? string[] # of a struct's fields
---@param depth integer
---@return rs.Variable[]
local function take_items(rest, count, names, depth)
  if depth > DEEPEST then rest.file:fail("its cells or structs are nested over %d deep; flatten them", DEEPEST) end
  local items = {}
  while #items < count do
    local item = read_variable(take(rest), depth + 1)
    item.name = names and names[#items % #names + 1] or ""
    items[#items + 1] = item
  end
  return items
end

---@param rest rs.MatElements
---@return string[]
local function take_field_names(rest)
  local width, all = take_words(rest)[1], take_bytes(rest)
  local count = width > 0 and #all // width or 0
  rest.file:expand(BYTES_A_VARIABLE * count)
  return lists.map(lists.range(1, count), function(i) return up_to_zero(all:sub((i - 1) * width + 1, i * width)) end)
end

---A cell of strings in UTF-8 or ASCII, such as thousands of ids, is read in one pass.
---@param rest rs.MatElements
---@param count integer
---@return string[]? # nil for any other cell
local function plain_strings(rest, count)
  if count == 0 or rest.length > LONGEST_PLAIN * (count + 0.0) or rest.endian ~= "<" then return nil end
  local bytes, at, strings = peek(rest, rest.length), 1, {}
  for i = 1, count do
    if at + PLAIN_HEAD + TAG > #bytes + 1 then return nil end
    local kind, length, class, axes, rows, name, type, size = PLAIN_FIELDS:unpack(bytes, at)
    local start = at + PLAIN_HEAD + TAG
    if type >> 16 > 0 then
      type, size, start = type & 0xffff, type >> 16, start - TAG // 2
    end
    at = at + TAG + length
    local usual = kind == MATRIX and class == CHAR and axes == 8 and rows == 1 and name == 1 and length % TAG == 0
    if not usual or start + size > at or at > #bytes + 1 then return nil end
    local word = bytes:sub(start, start + size - 1)
    if TYPES[type] == "u2" and not word:gsub("[\1-\127]\0", ""):find "." then
      word = word:gsub("\0", "")
    elseif TYPES[type] ~= "t1" then
      return nil
    end
    strings[i] = word
  end
  return strings
end

---Inflates what is left, for a value that has parts.
---@param rest rs.MatElements
local function bring_into_memory(rest)
  if not rest.head then return end
  rest.file:expand(rest.length / 2) -- Its numbers are counted too, as they are met.
  local whole = binary.copy(rest.bytes, 0, binary.size(rest.bytes)) or rest.file:cut_short()
  rest.bytes, rest.head = rest.file:hold(whole), nil
end

---@param rest rs.MatElements # those of one variable
---@param depth integer
---@return rs.Variable
function read_variable(rest, depth)
  if rest.type ~= MATRIX then rest.file:cut_short() end
  rest.file:expand(BYTES_A_VARIABLE)
  if rest.length == 0 then return matlab.numbers("", { 0, 0 }, take_data(rest)) end
  local flags = take_words(rest)[1]
  local class = flags & 0xff
  local shape = class ~= OPAQUE and take_words(rest) or {}
  local name = up_to_zero(take_bytes(rest))
  if class >= DOUBLE and class <= UINT64 and flags & COMPLEX == 0 then
    return array.packed(rest.file, matlab.numbers(name, shape, take_data(rest)), 0)
  end
  if class ~= CHAR and class ~= CELL and class ~= STRUCT then
    return matlab.other(name, class <= UINT64 and class ~= OBJECT and shape or nil)
  end
  if rest.head and rest.length / 2 > rest.file:expansion_left() then
    return { kind = "other", name = name, why = array.TOO_LARGE, unopened = true }
  end
  bring_into_memory(rest)
  if class == CHAR then return matlab.text(name, shape, take_data(rest)) end
  local count = array.count(shape)
  if class == CELL then
    local strings = plain_strings(rest, count)
    return strings and matlab.strings(name, strings) or matlab.cell(name, take_items(rest, count, nil, depth), shape)
  end
  local names = take_field_names(rest)
  return matlab.struct(name, count, take_items(rest, (count + 0.0) * #names, names, depth), shape)
end

---@param packed rs.MatElements
---@return rs.MatElements # the one element inside
local function inflate(packed)
  local file, archives = packed.file, require "repspace.core.archive"
  local start <close> = archives.inflate(packed.bytes, packed.offset, packed.length, math.maxinteger)
  local tag <close> = binary.copy(start, 0, TAG) or file:cut_short()
  local size = TAG + (packed.endian .. "xxxxI4"):unpack(binary.read(tag, 0, TAG))
  local whole = file:hold(archives.inflate(packed.bytes, packed.offset, packed.length, size))
  local head = file:hold(binary.copy(whole, 0, HEAD) or file:cut_short())
  local rest = { file = file, endian = packed.endian, bytes = head, offset = 0, length = size }
  if size > HEAD then
    rest.bytes, rest.head = whole, head
  end
  return take(rest)
end

---@param file rs.File
---@param head string
---@return rs.Variable[]
local function version_5(file, head)
  local endian = #head == TEXT_HEADER and ({ IM = "<", MI = ">" })[head:sub(-2)] or file:cut_short()
  local rest =
    { file = file, endian = endian, bytes = file.bytes, offset = TEXT_HEADER, length = file.size - TEXT_HEADER }
  local items = {}
  while rest.length > 0 do
    local element = take(rest)
    local variable = read_variable(element.type == COMPRESSED and inflate(element) or element, 1)
    items[#items + 1] = variable.name ~= "" and variable or nil -- MATLAB keeps its objects' insides under no name.
  end
  return items
end

local OLD_HEADER, OLD_TYPES = 20, { "f8", "f4", "i4", "i2", "u2", "u1" }

---@param file rs.File
---@param offset integer
---@return rs.Variable
---@return integer offset # of the next
local function old_variable(file, offset)
  local head = binary.read(file.bytes, offset, OLD_HEADER)
  if #head < OLD_HEADER then file:cut_short() end
  local endian = ("<I4"):unpack(head) < 1000 and "<" or ">"
  -- The code's digits are the byte order, a zero, the type of number, and 0 for numbers, 1 for text or 2 for sparse.
  local code, rows, cols, complex, name_length = (endian .. "I4I4I4I4I4"):unpack(head)
  local type = code < 1100 and code % 1000 < 100 and OLD_TYPES[code // 10 % 10 + 1] or file:cut_short()
  local start, shape = offset + OLD_HEADER + name_length, { rows, cols }
  local length = array.count(shape) * tonumber(type:sub(2)) * (complex == 0 and 1 or 2)
  if start + length > file.size then file:cut_short() end
  local name = up_to_zero(binary.read(file.bytes, offset + OLD_HEADER, name_length))
  local make = complex == 0 and ({ matlab.numbers, matlab.text })[code % 10 + 1]
  local storage = { file = file, bytes = file.bytes, offset = start, type = endian .. type, fortran = true }
  return make and make(name, shape, storage, length) or matlab.other(name, shape), start + length
end

---@param file rs.File
---@return rs.Variable[]
local function version_4(file)
  local items, offset = {}, 0
  while offset < file.size do
    items[#items + 1], offset = old_variable(file, offset)
  end
  return items
end

---@param file rs.File
---@return rs.Variable
function M.parse(file)
  local head = binary.read(file.bytes, 0, TEXT_HEADER)
  -- The version is in the last bytes. The text before them may say 7.0.
  if head:find "^MATLAB.*\0\2IM$" then return require("repspace.data.formats.hdf5").parse(file) end
  return { kind = "record", name = "", items = head:sub(1, 4):find "\0" and version_4(file) or version_5(file, head) }
end

return M
