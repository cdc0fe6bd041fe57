-- Arrays of four dimensions that hold an RDM for each combination of two factors, such as subjects and regions.
local array = require "repspace.data.formats.array"
local binary = require "repspace.core.binary"
local check = require "repspace.base.check"
local dissimilarities = require "repspace.data.dissimilarities"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local members = require "repspace.data.members"
local reading = require "repspace.data.options"

local M = {}

---Visits some of the RDMs in the order in which they are stored, since a compressed file is slow to go back in.
---@param variable rs.Variable
---@param axes integer[] # two
---@param steps integer[][] # those wanted along each
---@param visit fun(part: rs.Variable, first: integer, second: integer)
local function each_cell(variable, axes, steps, visit)
  local slow = (axes[1] < axes[2]) == (variable.storage.fortran == true) and 2 or 1
  local outer, inner = axes[slow], axes[3 - slow]
  local part = array.slices(variable, outer)
  for i, step in ipairs(steps[slow]) do
    local cell = array.slices(part(step), inner - (inner > outer and 1 or 0))
    for j, other in ipairs(steps[3 - slow]) do
      visit(cell(other), slow == 1 and i or j, slow == 1 and j or i)
    end
  end
end

---@param variable rs.Variable
---@param axes integer[]
---@return boolean
local function starts_with_rdm(variable, axes)
  local found = false
  each_cell(variable, axes, { { 1 }, { 1 } }, function(part) found = dissimilarities.resembles(part.load()) end)
  return found
end

---The pairs of axes that could be crossed, since the other two are a square.
---@param variable rs.Variable
---@param stack any # the option
---@return integer[][]
function M.layouts(variable, stack)
  local shape = variable.shape or {}
  return lists.filter({ { 1, 2, square = 3 }, { 3, 4, square = 1 } }, function(axes)
    local allowed = not stack or stack == axes[1] or stack == axes[2]
    return allowed and shape[axes.square] > 1 and shape[axes.square] == shape[axes.square + 1]
  end)
end

---@param file rs.File
---@param variable rs.Variable
---@param stack any # the option
---@return integer[] # the members' axis, and then the other
local function find_axes(file, variable, stack)
  local shape, fitting = variable.shape or {}, M.layouts(variable, stack)
  if #fitting > 1 then fitting = lists.filter(fitting, function(axes) return starts_with_rdm(variable, axes) end) end
  if #fitting ~= 1 then
    local remedy = "put the two axes of the square matrices first or last, and name one of the others with `stack`"
    file:fail("cannot tell how %s holds RDMs; %s", array.describe { variable }, remedy)
  end
  local first, second = table.unpack(fitting[1])
  return (stack == second or not stack and shape[first] == 1) and { second, first } or { first, second }
end

---@param labels rs.ArrayLabels
---@param variable rs.Variable
---@param axes integer[]
---@return string[][] # the names along each axis
---@return rs.Properties[][] # what the file says of each step along each
local function name_steps(labels, variable, axes)
  local sizes, points = lists.pick(variable.shape, axes), variable.shape[axes[1] > 2 and 1 or 3]
  local steps, described = {}, {}
  for j, size in ipairs(sizes) do
    -- Where the axes are equally long, nothing says which list belongs to which.
    local counts = sizes[1] ~= sizes[2] and { members = size, points = points }
    steps[j] = counts and labels:members(variable, counts) or lists.map(lists.range(1, size), tostring)
    described[j] = counts and labels:properties(variable, counts) or {}
  end
  labels:exclude_members()
  return steps, described
end

---@param labels rs.ArrayLabels
---@param variable rs.Variable
---@param options table
---@param make fun(part: rs.Variable, name: string): rs.RDM
---@return rs.Member[]
function M.rdms(labels, variable, options, make)
  reading.use(options, "stack slice")
  local file = labels.file
  local axes = find_axes(file, variable, options.stack and check.integer("stack", options.stack, 1, 4))
  local steps, described = name_steps(labels, variable, axes)
  local kept, slice = lists.range(1, #steps[2]), options.slice
  if slice ~= nil then
    kept = {
      type(slice) == "string" and check.position("slice", slice, steps[2]) or check.integer("slice", slice, 1, #kept),
    }
  elseif #kept > 1 and not options.properties then
    local remedy = ("`slice` keeps one step of axis %d"):format(axes[2])
    file:warn("%s was taken as one group of %d x %d RDMs; %s", array.describe { variable }, #steps[1], #kept, remedy)
  end
  local made, common = {}, members.fields_of(variable)
  each_cell(variable, axes, { lists.range(1, #steps[1]), kept }, function(part, first, second)
    local name = steps[1][first] .. (#kept > 1 and "/" .. steps[2][second] or "")
    local own = fields.merge(common, described[1][first] or {}, described[2][kept[second]] or {})
    made[(first - 1) * #kept + second] = { side = make(part, name), name = name, properties = own }
  end)
  if not binary.verify(variable.storage.bytes) then file:cut_short() end
  return made
end

return M
