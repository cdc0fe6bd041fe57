-- The options that describe a network's layers, checked as far as they can be without the data.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.network"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local text = require "repspace.base.text"

local M = {}

---One hidden layer of `rs.series{layers = ...}`.
---@class rs.LayerSpec
---@field name? string # for `from`, `net:space` and the like
---@field units integer|integer[] # a list makes a series
---@field from? rs.From # default: the layer before, or for the first "inputs"
---@field activation? "tanh"|"logistic"|"relu"|"linear" # default: the series' own

---What a layer reads: "inputs", columns by name or number, labels, earlier layers, and its own state at the row before.
---@alias rs.From string|integer|(string|integer)[]

---Starting weights: a bound, as 0.1 for uniform in ±0.1; `{sd = 0.1}` for normal; or the weights themselves.
---@alias rs.Start number|{ sd: number }|rs.MatrixLike|{ weights: rs.MatrixLike, biases: rs.MatrixLike? }

M.MAX_UNITS = 1000000

local MAX_WIDTHS, NONE = 100000, check.NONE
local RESERVED = lists.positions { "input", "inputs", "output", "logits", "sd" }

---@param widths integer[]
---@return string # such as "20-10"
function M.spell_widths(widths) return table.concat(widths, "-") end

---@param layer { name: string? }
---@param number integer
---@return string # as an error names it
function M.title(layer, number) return layer.name and "the layer " .. text.show(layer.name) or "layer " .. number end

---@param given any
---@return integer[][]
function M.check_hidden(given)
  given = type(given) ~= "table" and { given } or check.list("hidden", given)
  if #given == 0 then
    check.fail "hidden is an empty list; give at least one width, or layers = {} for no hidden layer"
  end
  local hidden = lists.map(given, function(entry)
    local widths = type(entry) == "table" and check.list("an entry of hidden", entry) or { entry }
    check.integer("the number of hidden layers", #widths, 1, core.max_hidden_layers)
    return lists.map(widths, function(width) return check.integer("a width in hidden", width, 1, M.MAX_UNITS) end)
  end)
  local repeated = lists.find_repeat(lists.map(hidden, M.spell_widths))
  if repeated then
    check.fail("hidden lists the width %s twice; list it once, and use `repeats`", M.spell_widths(hidden[repeated]))
  end
  return hidden
end

---@param owner string
---@param given any
---@return (string|integer)[]
function M.check_from(owner, given)
  local name = "`from` of " .. owner
  local from = lists.flatten(
    lists.map(
      type(given) == "table" and check.list(name, given) or { given },
      function(entry) return type(entry) == "table" and check.list(name, entry) or { entry } end
    )
  )
  if #from == 0 then check.fail('%s is empty; name "inputs", columns, labels or layers', name) end
  return lists.map(from, function(entry)
    if type(entry) == "number" then return check.integer("a column in " .. name, entry, 1) end
    return check.string("an entry in " .. name, entry)
  end)
end

---@param name string
---@param value any
function M.refuse_sigmoid(name, value)
  if value == "sigmoid" then check.fail('%s is "sigmoid", which here has its other name; write "logistic"', name) end
end

---@param name string
---@param value any
function M.check_activation(name, value)
  M.refuse_sigmoid(name, value)
  check.entry(name, value, core.activations)
end

---@param given any
---@param number integer
---@return rs.LayerSpec
local function check_layer(given, number)
  check.that(check.is_plain_table(given), "layer " .. number, given, 'a table, such as {name = "hidden", units = 8}')
  local fine, layer = pcall(check.options, given, { name = NONE, units = NONE, from = NONE, activation = NONE })
  if not fine then error(("%s (in %s)"):format(layer, M.title(given, number)), 0) end
  if layer.name ~= nil and RESERVED[check.string("the name of layer " .. number, layer.name)] then
    check.fail(
      "layer %d is named %s, which has a meaning of its own; choose another name",
      number,
      text.show(layer.name)
    )
  end
  local title = M.title(layer, number)
  local name = "`units` of " .. title
  layer.units = lists.map(
    type(layer.units) == "table" and check.list(name, layer.units) or { layer.units or false },
    function(units) return check.integer(name, units or nil, 1, M.MAX_UNITS) end
  )
  if #layer.units == 0 or lists.find_repeat(layer.units) then
    check.fail("%s must list each width once; use `repeats` for several networks of one width", name)
  end
  if layer.activation ~= nil then M.check_activation("activation of " .. title, layer.activation) end
  if layer.from ~= nil then layer.from = M.check_from(title, layer.from) end
  return layer
end

---@param given any
---@return rs.LayerSpec[]
---@return integer[][] # every combination of their widths
function M.check_layers(given)
  if check.is_plain_table(given) and given.units then
    check.fail "layers is one layer, not a list of them; write layers = {{...}}, with two pairs of braces"
  end
  check.integer("the number of layers", #check.list("layers", given), 0, core.max_hidden_layers)
  local layers, combinations = lists.map(given, check_layer), { {} }
  local repeated = lists.find_repeat(lists.map(layers, function(layer, number) return layer.name or number end))
  if repeated then check.fail("two layers are named %s; rename one", text.show(layers[repeated].name)) end
  for _, layer in ipairs(layers) do
    check.integer("the number of combinations of units", #combinations * #layer.units, 1, MAX_WIDTHS)
    local choices = layer.units --[[@as integer[] ]]
    combinations = lists.flatten(lists.map(combinations, function(widths)
      return lists.map(choices, function(units) return lists.append(lists.copy(widths), { units }) end)
    end))
  end
  return layers, combinations
end

---Whether an option's value is a table with an entry for some layers, by name.
---@param value any
---@return boolean
function M.is_by_layer(value) return check.is_plain_table(value) and value.sd == nil end

---Checks one value for all the layers, or one for each that is named.
---@param name string
---@param given any
---@param check_one fun(name: string, value: any, named: boolean): any
---@return any
local function by_layer(name, given, check_one)
  if not M.is_by_layer(given) then return check_one(name, given, false) end
  local checked = {}
  for _, layer in ipairs(lists.sorted_keys(given)) do
    checked[layer] = check_one(("%s of the layer %s"):format(name, text.show(layer)), given[layer], true)
  end
  if #given > 0 or next(checked) == nil then
    check.fail("%s must be one value for all the layers, or name each, as in {hidden = ..., output = ...}", name)
  end
  return checked
end

---@param name string
---@param value any
---@param named boolean
---@return number|table
local function check_one_start(name, value, named)
  if type(value) == "number" then return check.number(name, value, 0, 1e6) end
  local plain = check.is_plain_table(value)
  if plain and value.sd ~= nil then
    return { sd = check.number("sd in " .. name, check.options(value, { sd = 0 }).sd, 0, 1e6) }
  end
  local wanted = named and "a bound, {sd = ...} or weights" or "a bound, {sd = ...}, or weights by layer: {hidden = w}"
  check.that(named and (plain or class.kind(value) == "matrix"), name, value, wanted)
  local given = plain and #value == 0 and check.options(value, { weights = NONE, biases = NONE }) or { weights = value }
  local biases = given.biases
  if check.is_plain_table(biases) and type(biases[1]) == "number" then biases = { biases } end
  return {
    weights = matrix.keep(name, given.weights),
    biases = biases and matrix.keep("the biases in " .. name, biases),
  }
end

---@param given any
---@return any
function M.check_start(given) return by_layer("start", given, check_one_start) end

---@param given any
---@return any # nil if all the biases learn
function M.check_biases(given)
  if given == true then return nil end
  return by_layer("biases", given, function(name, value)
    if type(value) == "boolean" then return value end
    check.that(type(value) == "number", name, value, "true, false, or the number at which they are fixed")
    return check.number(name, value, -1e6, 1e6)
  end)
end

---Whether some biases are fixed or absent, or some weights are given. Scaling the inputs would change their meaning.
---@param recipe table
---@return boolean
function M.sets_values(recipe)
  for _, bias in pairs(M.is_by_layer(recipe.biases) and recipe.biases or { recipe.biases }) do
    if bias ~= true then return true end
  end
  for _, start in pairs(M.is_by_layer(recipe.start) and recipe.start or {}) do
    if type(start) == "table" and start.weights then return true end
  end
  return false
end

return M
