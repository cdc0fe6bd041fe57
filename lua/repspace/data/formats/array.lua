-- What the binary formats hold: a tree of variables, whose numbers are read only when they are wanted.
local lists = require "repspace.base.lists"
local binary = require "repspace.core.binary"
local text = require "repspace.base.text"

local M = {}

---@class rs.Variable
---@field kind "numbers"|"text"|"list"|"record"|"other"
---@field name string
---@field shape? integer[]
---@field load? fun(): any # numbers: a row for each step along the first axis; text: a string or a list of them
---@field items? rs.Variable[] # of a list or a record
---@field why? string # what something of another kind is, and how to save it instead
---@field path? string # from the top of the file, as in "subjects(2).rdm"
---@field parent? rs.Variable
---@field step? integer # its place in the stack from which it was cut

---@param shape integer[]
---@param first? integer
---@param last? integer
---@return integer # saturates, where it would overflow
function M.count(shape, first, last)
  local count = 1.0
  for axis = first or 1, last or #shape do
    count = math.min(count * shape[axis], 2.0 ^ 56)
  end
  return math.tointeger(count) --[[@as integer]]
end

---@param shape integer[]
---@return string
function M.spell(shape) return #shape == 0 and "1" or table.concat(shape, " x ") end

---@class rs.Storage
---@field open fun(): rs.Bytes
---@field fresh? boolean # whether `open` gives new bytes, which are closed after use
---@field offset integer
---@field type string # such as "<f4"
---@field fortran? boolean # whether the first index runs fastest

---@param name string
---@param shape integer[]
---@param storage rs.Storage
---@return rs.Variable
function M.numbers(name, shape, storage)
  local function load()
    local rows, cols = shape[1] or 1, M.count(shape, 2)
    if rows == 0 or cols == 0 then
      rows, cols = 0, 0
    end
    local bytes = storage.open()
    local _ <close> = storage.fresh and bytes or nil
    local m = binary.matrix(bytes, storage.offset, storage.type, rows, cols)
    local long_axes = #lists.filter(shape, function(size) return size > 1 end)
    return storage.fortran and rows > 0 and long_axes > 1 and binary.reverse_axes(m, shape) or m
  end
  return { kind = "numbers", name = name, shape = shape, load = load }
end

---One step along an axis of an array, with a row for each step along the first of the other axes.
---@param m rs.Matrix
---@param shape integer[]
---@param axis integer
---@param index integer
---@return rs.Matrix
function M.layer(m, shape, axis, index)
  return binary.layer(m, shape[axis], M.count(shape, axis + 1), index, shape[axis == 1 and 2 or 1] or 1)
end

---A variable as matrices, strings and tables.
---@param variable rs.Variable
---@return any # a description, for what cannot be read
function M.value(variable)
  if variable.load then return variable.load() end
  if variable.kind == "other" then return "(" .. variable.why .. ")" end
  local value = {}
  for i, item in ipairs(variable.items) do
    value[variable.kind == "list" and i or item.name] = M.value(item)
  end
  return value
end

---@param variable rs.Variable
---@param into rs.Variable[]
local function gather(variable, into)
  for i, item in ipairs(variable.items or {}) do
    local step = variable.kind == "list" and "(" .. i .. ")" or (variable.path and "." or "") .. item.name
    item.path, item.parent = (variable.path or "") .. step, variable
    if item.items then
      gather(item, into)
    else
      into[#into + 1] = item
    end
  end
end

---The arrays and texts in a tree, each with its `path`.
---@param root rs.Variable
---@return rs.Variable[]
function M.leaves(root)
  local leaves = {}
  gather(root, leaves)
  return leaves
end

---@param variables rs.Variable[]
---@return string # as in `"x" (3 x 2), "y" (3)`
function M.describe(variables)
  local shown = {}
  for i = 1, math.min(#variables, 12) do
    local variable = variables[i]
    local size = variable.kind == "numbers" and M.spell(variable.shape) or variable.kind
    shown[i] = ("%s (%s)"):format(text.show(variable.path), size)
  end
  return text.some_of(shown, #variables)
end

return M
