-- The spaces or RDMs that one file holds.
local array = require "repspace.data.array"
local check = require "repspace.base.check"
local dissimilarities = require "repspace.data.dissimilarities"
local lists = require "repspace.base.lists"
local read = require "repspace.data.read"
local triangle = require "repspace.data.triangle"
local variables = require "repspace.data.variables"

local M = {}

---@param options table
---@param changes table
---@return table
function M.with(options, changes)
  local merged = {}
  for _, part in ipairs { options, changes } do
    for name, value in pairs(part) do
      merged[name] = value
    end
  end
  return merged
end

---@param file rs.File
---@param variable rs.Variable
---@param axis any
---@return rs.Variable[] # one for each step along the axis
local function split(file, variable, axis)
  local shape, whole = variable.shape or {}, variable.load()
  if check.integer("stack", axis, 1) > #shape then
    file:fail("%s has no axis %d; `stack` counts axes from 1", array.describe { variable }, axis)
  end
  local rest = lists.filter(shape, function(_, i) return i ~= axis end)
  return lists.map(lists.range(1, shape[axis]), function(i)
    local function load() return array.layer(whole, shape, axis, i) end
    return M.with(variable, { shape = rest, load = load, step = i })
  end)
end

---What tells an array from the others of its file: the `name` beside it in a struct, or else its path.
---@param variable rs.Variable
---@param several boolean
---@return string?
local function own_name(variable, several)
  local name = several and variable.path or nil
  for _, sibling in ipairs(several and variable.parent.path and variable.parent.items or {}) do
    if sibling.name:lower() == "name" and sibling.kind == "text" and #sibling.shape == 0 then name = sibling.load() end
  end
  return variable.step and (name and name .. "/" or "") .. variable.step or name
end

---A bare array has no labels to choose from, but may be compared with a table that has.
---@param data rs.Dataset
---@param label? string
---@return rs.Space
function M.as_space(data, label)
  local names = data.naming.label_names
  local by_number = label and lists.positions(names)["column" .. label] and "column" .. label
  return data:space(by_number or #names > 0 and label or nil)
end

---@class rs.Member
---@field side rs.Space|rs.RDM
---@field name? string # within its file

---@param file rs.File
---@param found rs.Variable[]
---@param axis_of fun(variable: rs.Variable): integer?
---@param make fun(variable: rs.Variable, original: rs.Variable): rs.Space|rs.RDM
---@return rs.Member[]
local function members(file, found, axis_of, make)
  local made = {}
  for _, variable in ipairs(found) do
    local axis = axis_of(variable)
    for _, layer in ipairs(axis and split(file, variable, axis) or { variable }) do
      made[#made + 1] = { side = make(layer, variable), name = own_name(layer, #found > 1) }
    end
  end
  local names = lists.map(made, function(member) return member.name or "" end)
  for i = 1, lists.find_repeat(names) and #made == #found and #made or 0 do
    made[i].name = found[i].path
  end
  return made
end

---@param file rs.File
---@param variable rs.Variable
---@param options table
local function refuse_named_rdm(file, variable, options)
  local shape = variable.shape or {}
  local condensed = dissimilarities.points(shape[#shape] or 0) or dissimilarities.points(shape[1] or 0)
  if options.activations or not condensed then return end
  if variable.path:lower():find "rdm" or variable.path:lower():find "squareform" then
    local remedy = "read it with rs.rdms (--rdm on the command line), or else set `activations`"
    file:fail("%s looks like condensed RDMs, not activations; %s", array.describe { variable }, remedy)
  elseif variables.rank(variable) == 1 and array.count(shape) > 3 then
    file:warn "it is taken as points on a line; if it is a condensed RDM, use rs.rdm (--rdm on the command line)"
  end
end

---@param file rs.File
---@param options table
---@param alone boolean # whether this file is to give a whole group
---@return rs.Member[]
function M.spaces(file, options, alone)
  if file:format() == "table" then return { { side = M.as_space(read.from_file(file, options), options.label) } } end
  local leaves = array.leaves(variables.parse(file))
  local found = variables.candidates(file, leaves, options.variable)
  local function axis_of(variable)
    refuse_named_rdm(file, variable, options)
    if #variable.shape <= 2 then return nil end
    if options.stack or not (alone and #found == 1) then return options.stack end
    local axis = file:format() == "mat" and #variable.shape or 1
    if not options.activations and dissimilarities.stack_axis(variable.load(), variable.shape) then return nil end
    file:warn(
      "%s was taken as %d spaces along axis %d; `stack` names another",
      array.describe { variable },
      variable.shape[axis],
      axis
    )
    return axis
  end
  return members(
    file,
    found,
    axis_of,
    function(variable) return M.as_space(read.from_array(file, leaves, variable, options), options.label) end
  )
end

---The axis that runs through the RDMs of an array, if it holds several.
---@param file rs.File
---@param variable rs.Variable
---@return integer?
local function rdm_axis(file, variable)
  local shape, points = variable.shape or {}, dissimilarities.points
  if variables.rank(variable) < 2 or #shape == 2 and shape[1] == shape[2] then return nil end
  local axis
  if #shape == 2 then
    local across, down = points(shape[2]), points(shape[1])
    local long = shape[2] > shape[1] and 1 or 2
    axis = across and long == 1 and 1 or down and long == 2 and not across and 2 or nil
  elseif #shape == 3 and shape[1] == shape[2] and shape[2] == shape[3] then
    axis = dissimilarities.stack_axis(variable.load(), shape)
  elseif #shape == 3 then
    axis = shape[2] == shape[3] and 1 or shape[1] == shape[2] and 3 or shape[1] == shape[3] and 2 or nil
  end
  if not axis then
    local remedy = "give square matrices or condensed ones, and for a stack, name its axis with `stack`"
    file:fail("cannot tell how %s holds RDMs; %s", array.describe { variable }, remedy)
  end
  return axis
end

---@param variable rs.Variable
---@return boolean
local function could_be_condensed(variable)
  local count, name = array.count(variable.shape), variable.name:lower()
  return count > 3 and dissimilarities.points(count) ~= nil and not variables.is_usual_name(name)
end

---@param file rs.File
---@param options table
---@return rs.Member[]
local function rdms_in_table(file, options)
  local m, names = triangle.read(file, options)
  local variable = { kind = "numbers", path = "the table", shape = { m.rows, m.cols }, load = function() return m end }
  local axis = options.stack or not options.single and rdm_axis(file, variable)
  if not axis then
    return {
      { side = dissimilarities.from_matrix(m, m.rows == m.cols and m.rows > 1 and names or {}, options, file.path) },
    }
  end
  if m:min() < 0 and not (options.stack or options.similarity) then
    file:fail(
      "its %d x %d numbers look like activations; if they are condensed RDMs, name their axis with `stack`",
      m.rows,
      m.cols
    )
  end
  file:warn("each %s was taken as a condensed RDM", axis == 1 and "row" or "column")
  return lists.map(split(file, variable, axis), function(layer, i)
    local name = axis == 1 and names.ids and names.ids[i] or tostring(i)
    return { side = dissimilarities.from_matrix(layer.load(), {}, options, file.path), name = name }
  end)
end

---@param file rs.File
---@param options table
---@return rs.Member[]
function M.rdms(file, options)
  if file:format() == "table" then return rdms_in_table(file, options) end
  local leaves = array.leaves(variables.parse(file))
  local found = variables.candidates(file, leaves, options.variable, could_be_condensed)
  local plain = lists.filter(
    found,
    function(leaf) return variables.rank(leaf) == 1 or leaf.shape[1] == leaf.shape[2] end
  )
  local called = lists.filter(found, function(leaf) return leaf.path:lower():find "rdm" end)
  if options.variable == nil and #called > 0 and #called < #found then
    found = called
    file:note("only the arrays with RDM in their names were read: %s", array.describe(found))
  elseif options.variable == nil and #plain < #found or options.single then
    variables.only(file, found)
  end
  local function axis_of(variable) return variables.rank(variable) > 1 and options.stack or rdm_axis(file, variable) end
  return members(file, found, axis_of, function(variable, original)
    local m = variable.load()
    local points = m.rows == m.cols and m.rows or dissimilarities.points(m.rows * m.cols) or 0
    local names = variables.names_beside(file, leaves, original, points, { id = options.id })
    local origin = file.path .. (#found + (variable.step or 0) > 1 and ", " .. own_name(variable, true) or "")
    return dissimilarities.from_matrix(m, names, options, origin)
  end)
end

return M
