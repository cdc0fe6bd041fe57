-- Finding what is wanted among the variables of a MAT, NPY, NPZ or safetensors file.
local array = require "repspace.data.array"
local check = require "repspace.base.check"
local columns = require "repspace.data.columns"
local files = require "repspace.data.file"
local lists = require "repspace.base.lists"
local naming = require "repspace.data.naming"
local paths = require "repspace.data.paths"
local spelling = require "repspace.base.spelling"
local text = require "repspace.base.text"

local M = {}

---@param file rs.File
---@return rs.Variable
function M.parse(file)
  local format = file:format()
  if format == "table" then file:fail "it is a table of text, which has no variables; read it with rs.read" end
  return require("repspace.data." .. format).parse(file)
end

---@param path string
---@return table<string, any>
function M.all(path)
  local file <close> = files.open(path)
  return array.value(M.parse(file))
end

---The variables that a name picks: one by its path, all inside a struct or cell, or one field of every element.
---@param file rs.File
---@param leaves rs.Variable[]
---@param name any
---@return rs.Variable[]
function M.named(file, leaves, name)
  local found = lists.filter(leaves, function(leaf) return leaf.path == name end)
  if #found > 0 then return found end
  local pattern = "^" .. paths.pattern((check.string("a variable's name", name):lower():gsub("{(%d+)}", "(%1)"))) .. "$"
  found = lists.filter(leaves, function(leaf)
    while leaf and leaf.path do
      local path = leaf.path:lower()
      if path:find(pattern) or path:gsub("%(%d+%)", ""):find(pattern) then return true end
      leaf = leaf.parent
    end
  end)
  if #found == 0 then
    local guess = spelling.nearest(name, lists.map(leaves, function(leaf) return leaf.path end))
    local remedy = guess and ("did you mean %s?"):format(text.show(guess)) or "it holds " .. array.describe(leaves)
    file:fail("there is no variable %s; %s", text.show(name), remedy)
  end
  return found
end

---@param variable rs.Variable
---@return integer # how many of its axes are longer than 1
function M.rank(variable)
  return #lists.filter(variable.shape, function(size) return size > 1 end)
end

---The arrays that could be the data: those named, or else all but the vectors and scalars that come with a matrix.
---@param file rs.File
---@param leaves rs.Variable[]
---@param name? string
---@param vectors? fun(variable: rs.Variable): boolean # says which vectors could be the data too
---@return rs.Variable[]
function M.candidates(file, leaves, name, vectors)
  local pool = name ~= nil and M.named(file, leaves, name) or leaves
  local arrays = lists.filter(pool, function(leaf) return leaf.kind == "numbers" and array.count(leaf.shape) > 0 end)
  if #arrays == 0 then
    local other = lists.filter(pool, function(leaf) return leaf.why end)[1]
    if other then file:fail("%s is %s", text.show(other.path), other.why) end
    file:fail("found no numbers in %s; check that it is the right file", #pool > 0 and array.describe(pool) or "it")
  end
  local likely = lists.filter(arrays, function(leaf) return M.rank(leaf) > 1 or vectors and vectors(leaf) end)
  return #likely > 0 and likely or arrays
end

---@param file rs.File
---@param found rs.Variable[]
---@return rs.Variable
function M.only(file, found)
  if #found > 1 then file:fail("it holds several arrays: %s; choose one with `variable`", array.describe(found)) end
  return found[1]
end

---@param variable rs.Variable
---@return string[]
local function load_names(variable)
  local value = variable.load()
  return variable.kind == "numbers" and naming.texts(variable.path, value:tolist()) or columns.as_list(value)
end

local USUAL_LABELS = lists.positions { "y", "label", "labels", "target", "targets", "class", "classes", "category" }
local USUAL_IDS = lists.positions { "id", "ids" }

---@param name string # in lower case
---@return boolean # whether a vector so called is taken for labels or ids
function M.is_usual_name(name) return (USUAL_LABELS[name] or USUAL_IDS[name]) ~= nil end

---@param file rs.File
---@param leaves rs.Variable[]
---@param name any
---@param count integer
---@return rs.Variable
local function named_vector(file, leaves, name, count)
  local variable = M.only(file, M.named(file, leaves, name))
  if not variable.shape or array.count(variable.shape) ~= count then
    file:fail(
      "%s cannot name %d samples; choose a variable with one entry for each",
      array.describe { variable },
      count
    )
  end
  return variable
end

---The ids and labels that lie beside an array: those that the options name, and any text with an entry for each sample.
---@param file rs.File
---@param leaves rs.Variable[]
---@param data rs.Variable
---@param count integer
---@param options table
---@return rs.NamingSpec
function M.names_beside(file, leaves, data, count, options)
  local spec, roles = { labels = {}, label_names = {} }, {}
  for _, name in ipairs(columns.as_list(options.labels)) do
    roles[named_vector(file, leaves, name, count)] = "label"
  end
  local id = options.id and named_vector(file, leaves, options.id, count)
  for _, leaf in ipairs(leaves) do
    local name, near = leaf.name:lower(), leaf.parent == data.parent or not leaf.parent.path
    local fits = leaf ~= data and near and leaf.shape and M.rank(leaf) == 1 and array.count(leaf.shape) == count
    local usual = leaf.kind == "text" and name ~= "features" or M.is_usual_name(name)
    if fits and options.label and name == options.label:lower() then roles[leaf] = "label" end
    if leaf == id or roles[leaf] or fits and usual then
      local values = load_names(leaf)
      local distinct = (leaf.kind == "text" or USUAL_IDS[name]) and not lists.find_repeat(values)
      if leaf == id or options.id == nil and not roles[leaf] and distinct and not spec.ids then spec.ids = values end
      if (roles[leaf] or spec.ids ~= values) and not spec.labels[leaf.name] then
        spec.labels[leaf.name] = values
        table.insert(spec.label_names, leaf.name)
      end
    end
  end
  return spec
end

return M
