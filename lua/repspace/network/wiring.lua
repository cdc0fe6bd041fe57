-- What each layer of a network reads, with the names in a recipe found in its data.
local check = require "repspace.base.check"
local core = require "repspace.core.network"
local layer_options = require "repspace.network.layer_options"
local lists = require "repspace.base.lists"
local matrix_core = require "repspace.core.matrix"
local spelling = require "repspace.base.spelling"
local text = require "repspace.base.text"

local M = {}

---A label, or some columns, or with neither all the numbers that the network is given.
---@class rs.WiredInput
---@field name string
---@field label? string
---@field columns? integer[]

---@class rs.WiredLayer
---@field name? string
---@field title string # as an error names it
---@field activation string
---@field from integer[] # an input's number, or minus a layer's
---@field bias? number # if the biases do not learn
---@field start? number|{ sd: number?, weights: rs.Matrix?, biases: rs.Matrix? }

---@class rs.Wiring
---@field inputs rs.WiredInput[]
---@field layers rs.WiredLayer[] # the last is the output
---@field recurrent boolean
---@field plain boolean # a stack of layers on all the numbers, with the usual start and biases, as `hidden` gives

---What `M.resolve` works with.
---@class rs.WiringContext
---@field recipe rs.Recipe
---@field data rs.Dataset
---@field targets string[]
---@field wiring rs.Wiring

---@param names string[]
---@return fun(name: string): integer? # finds a name's place, as it is spelt or else in any case
local function finder(names)
  local exact, folded =
    lists.positions(names), lists.positions(lists.map(names, function(name) return name:lower() end))
  return function(name) return exact[name] or folded[name:lower()] end
end

---@param wiring rs.Wiring
---@param input rs.WiredInput
---@return integer
local function input_number(wiring, input)
  local function key(each) return each.label and "label " .. each.label or table.concat(each.columns or {}, " ") end
  local number = lists.positions(lists.map(wiring.inputs, key))[key(input)] or #wiring.inputs + 1
  wiring.inputs[number] = wiring.inputs[number] or input
  return number
end

---@param context rs.WiringContext
---@param title string
---@param name string
local function fail_unknown(context, title, name)
  local data, named = context.data, lists.filter(context.wiring.layers, function(layer) return layer.name end)
  local is_target = lists.positions(context.targets)
  local labels = lists.filter(data.naming.label_names, function(label) return not is_target[label] end)
  if context.recipe.frozen and lists.positions(lists.pluck(context.recipe.frozen[1].layers, "name"))[name] then
    check.fail('%s reads %s, which is frozen; it may read the last frozen layer, as "inputs"', title, text.show(name))
  end
  local known = lists.flatten { { "inputs" }, lists.pluck(named, "name"), labels, data.features or {} }
  check.fail(
    "%s reads %s, which is no column, label or layer; %s",
    title,
    text.show(name),
    spelling.remedy(name, known)
  )
end

---@param context rs.WiringContext
---@param title string
local function check_has_numbers(context, title)
  if context.recipe.frozen or context.data.inputs.cols > 0 then return end
  local is_target = lists.positions(context.targets)
  local labels = lists.filter(context.data.naming.label_names, function(label) return not is_target[label] end)
  local remedy = #labels > 0 and "give it `from` with some of the labels " .. text.list(labels) or "add some"
  check.fail("%s reads the numeric inputs, but the data has none besides the targets; %s", title, remedy)
end

---@param context rs.WiringContext
---@param number integer
---@param read integer
local function check_reads_layer(context, number, read)
  local layers = context.wiring.layers
  if read > number then
    check.fail(
      "%s reads %s, which comes after it; a layer may read earlier ones, and itself a step before, but no circle",
      layers[number].title,
      layers[read].title
    )
  elseif read == number and not context.recipe.sequence then
    check.fail(
      "%s reads itself, a circle with no step of time; add sequence = true, or name the label that marks the sequences",
      layers[number].title
    )
  end
end

---The hidden layers by name: their own, or else such as "layer 2". "hidden" is the last, unless one has that name.
---@param wiring rs.Wiring
---@return table<string, integer>
local function hidden_by_name(wiring)
  local numbers = { hidden = #wiring.layers > 1 and #wiring.layers - 1 or nil }
  for number = 1, #wiring.layers - 1 do
    numbers[wiring.layers[number].name or ("layer " .. number)] = number
  end
  return numbers
end

---A column's number counts all the data's, though the targets and the like are no longer among them.
---@param context rs.WiringContext
---@param title string
---@param number integer
---@return string|integer
local function column_named(context, title, number)
  local given = context.recipe.data
  check.integer("a column in `from` of " .. title, number, 1, given.inputs.cols)
  return given.features and given.features[number] or number
end

---@param context rs.WiringContext
---@param number integer
---@param names (string|integer)[]
---@return any[] # sources, and for columns that are named in a row the list of them
local function find_sources(context, number, names)
  local data, wiring, found = context.data, context.wiring, {}
  local title, label_names = wiring.layers[number].title, data.naming.label_names
  local layer_of = hidden_by_name(wiring)
  local column_of, label_of = finder(data.features or {}), finder(label_names)
  for _, given in ipairs(names) do
    local name = type(given) == "number" and column_named(context, title, given) or given
    ---@type any, any, any
    local column, layer, label = name, nil, nil
    if type(name) == "string" then
      column, layer, label = column_of(name), layer_of[name], label_names[label_of(name)]
      if layer and wiring.layers[layer].name ~= name and (column or label) then layer = nil end
    end
    if layer and (label == name or (data.features or {})[column] == name) then
      check.fail(
        "%s reads %s, which names both a layer and part of the data; rename that layer",
        title,
        text.show(name)
      )
    elseif layer then
      check_reads_layer(context, number, layer)
      found[#found + 1] = -layer
    elseif name == "inputs" then
      check_has_numbers(context, title)
      found[#found + 1] = input_number(wiring, { name = "inputs" })
    elseif label and lists.positions(context.targets)[label] then
      check.fail(
        "%s reads %s, which is a target and so would give the answer away; leave it out",
        title,
        text.show(name)
      )
    elseif label then
      found[#found + 1] = input_number(wiring, { name = label, label = label })
    elseif not column then
      fail_unknown(context, title, name --[[@as string]])
    elseif context.recipe.frozen then
      check.fail('%s reads a column, but is on frozen networks; "inputs" names their last hidden layer', title)
    else
      if type(found[#found]) ~= "table" then found[#found + 1] = {} end
      table.insert(found[#found], column)
    end
  end
  return found
end

---@param context rs.WiringContext
---@param number integer
---@param names? (string|integer)[]
local function connect(context, number, names)
  local wiring, features, read = context.wiring, context.data.features, {}
  local layer = wiring.layers[number]
  local found = (names or number == 1) and find_sources(context, number, names or { "inputs" }) or { 1 - number }
  layer.from = lists.map(found, function(source)
    if type(source) == "number" then return source end
    local name = features and table.concat(lists.pick(features, source), ", ")
      or "columns " .. table.concat(source, ", ")
    return input_number(wiring, { name = name, columns = source })
  end)
  for _, source in ipairs(layer.from) do
    local input = wiring.inputs[source]
    local columns = input
      and not input.label
      and (input.columns or #found > 1 and lists.range(1, context.data.inputs.cols))
    lists.append(read, columns or {})
    wiring.recurrent = wiring.recurrent or source == -number
  end
  if lists.find_repeat(layer.from) or lists.find_repeat(read) then
    check.fail("%s reads something twice; name each column, label and layer once in `from`", layer.title)
  elseif #layer.from == 1 and layer.from[1] == -number then
    check.fail("%s reads nothing but itself; add an input or an earlier layer to its `from`", layer.title)
  end
  check.integer("the number of things that " .. layer.title .. " reads", #layer.from, 1, core.max_sources)
  check.integer("the number of labels and sets of columns that are read", #wiring.inputs, 1, core.max_inputs)
end

---An option's value for each layer.
---@param wiring rs.Wiring
---@param option string
---@param value any
---@return any[]
local function per_layer(wiring, option, value)
  local values, numbers = {}, hidden_by_name(wiring)
  numbers.output = #wiring.layers
  for number = 1, layer_options.is_by_layer(value) and 0 or #wiring.layers do
    values[number] = value
  end
  for _, name in ipairs(layer_options.is_by_layer(value) and lists.sorted_keys(value) or {}) do
    local number = check.entry("layer in " .. option, name, numbers)
    if values[number] ~= nil then check.fail("%s names %s twice; name it once", option, wiring.layers[number].title) end
    values[number] = value[name]
  end
  return values
end

---@param wiring rs.Wiring
local function check_all_read(wiring)
  for number = 1, #wiring.layers - 1 do
    local function reads(layer, l) return l > number and lists.positions(layer.from)[-number] end
    if #lists.filter(wiring.layers, reads) == 0 then
      check.fail(
        "nothing reads %s, so it could not learn; name it in a later `from`, or remove it",
        wiring.layers[number].title
      )
    end
  end
end

---@param recipe rs.Recipe
---@param data rs.Dataset # less any column that is a target
---@param targets string[]
---@param depth integer # hidden layers
---@return rs.Wiring
function M.resolve(recipe, data, targets, depth)
  local specs = recipe.layers or lists.map(lists.range(1, depth), function() return {} end)
  local wiring = { inputs = {}, recurrent = false, plain = true }
  wiring.layers = lists.map(
    specs,
    function(spec, number)
      return {
        name = spec.name,
        title = layer_options.title(spec, number),
        activation = spec.activation or recipe.activation,
      }
    end
  )
  wiring.layers[depth + 1] = { title = "the output layer", activation = recipe.output }
  local context = { recipe = recipe, data = data, targets = targets, wiring = wiring }
  local starts, biases = per_layer(wiring, "start", recipe.start), per_layer(wiring, "biases", recipe.biases)
  for number, layer in ipairs(wiring.layers) do
    connect(context, number, (specs[number] or recipe).from --[[@as any]])
    layer.start = starts[number]
    if biases[number] == false then layer.bias = 0 end
    if type(biases[number]) == "number" then layer.bias = biases[number] end
    local in_line = #layer.from == 1 and layer.from[1] == (number == 1 and 1 or 1 - number)
    wiring.plain = wiring.plain and in_line and not (layer.start or layer.bias)
  end
  wiring.plain = wiring.plain and not (wiring.inputs[1].label or wiring.inputs[1].columns)
  check_all_read(wiring)
  return wiring
end

---@param wiring rs.Wiring
---@param source integer
---@return string # as `from` would name it
function M.source_name(wiring, source)
  return source > 0 and wiring.inputs[source].name or wiring.layers[-source].name or "layer " .. -source
end

---@param start any
---@return string
local function spell_start(start)
  if type(start) == "number" then return "±" .. text.exact(start) end
  if start.sd then return "sd " .. text.exact(start.sd) end
  local digest = matrix_core.digest(start.biases and start.weights:vcat(start.biases) or start.weights)
  return "weights " .. digest:sub(1, 16)
end

---All that sets the layers apart from those that `hidden` would give, with `activation`.
---@param wiring rs.Wiring
---@param activation string
---@return string[] # a line for each layer, or none
function M.describe(wiring, activation)
  local function differs(layer, number) return number < #wiring.layers and layer.activation ~= activation end
  if wiring.plain and #lists.filter(wiring.layers, differs) == 0 then return {} end
  -- A column of codes could be taken for a label.
  local function spell_source(source)
    local columns = source > 0 and wiring.inputs[source].columns
    return M.source_name(wiring, source) .. (columns and (" (%s)"):format(text.count(#columns, "number")) or "")
  end
  return lists.map(
    wiring.layers,
    function(layer, number)
      return ("%s: %s from %s%s%s"):format(
        number == #wiring.layers and "output" or M.source_name(wiring, -number),
        layer.activation,
        table.concat(lists.map(layer.from, spell_source), " + "),
        layer.start and ", starting at " .. spell_start(layer.start) or "",
        layer.bias == 0 and ", no biases" or layer.bias and ", biases " .. text.exact(layer.bias) or ""
      )
    end
  )
end

return M
