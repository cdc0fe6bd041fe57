-- A network's layers: their names, wiring and weights. Frozen layers belong to the network beneath.
local check = require "repspace.base.check"
local core = require "repspace.core.network"
local inputs_core = require "repspace.core.inputs"
local runs = require "repspace.network.run"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local spelling = require "repspace.base.spelling"
local tasks = require "repspace.network.task"
local text = require "repspace.base.text"
local wirings = require "repspace.network.wiring"

local M = {}

---@param net rs.Network
---@return integer
function M.frozen_depth(net) return net._run.task.base and #net._run.task.base.widths or 0 end

---The network that trained a layer: this one, or one that is frozen beneath it.
---@param net rs.Network
---@param number integer
---@return rs.Network
function M.owner_of(net, number)
  if number > M.frozen_depth(net) then return net end
  return M.owner_of(net._run.task.base, number)
end

---Where the columns that a network trained on are in other data. They are matched by name where both have names.
---Any column stands in for one that is missing and that no layer reads.
---@param net rs.Network
---@param data rs.Dataset
---@return integer[]? # nil if they are in their own places
function M.columns_in(net, data)
  local wanted, given = net.data.features, data.features
  if wanted == given or not (wanted and given) or table.concat(wanted, "\0") == table.concat(given, "\0") then
    return nil
  end
  local places, read = lists.positions(given), lists.positions(tasks.columns_read(net._run.task))
  return lists.map(wanted, function(name)
    if places[name] or not read[name] then return places[name] or 1 end
    check.fail("the data has no input %s; give those it trained on", text.show(name))
  end)
end

---A layer as `net.layers` lists it.
---@class rs.LayerInfo
---@field name string # its own, or else such as "layer 1" or "output"
---@field units integer
---@field activation string
---@field from { name: string, units: integer, layer: integer?, label: string? }[] # in the order of its weights' rows

---The hidden layers, with any frozen ones, and then the output.
---@param net rs.Network
---@return rs.LayerInfo[]
function M.list(net)
  local run, frozen, wiring = net._run, M.frozen_depth(net), runs.wiring(net._run)
  local list = frozen > 0 and lists.head(M.list(run.task.base), frozen) or {}
  for index, layer in ipairs(wiring.layers) do
    local units = run.widths[index]
    local name = layer.name or units and "layer " .. frozen + index or "output"
    list[frozen + index] = { name = name, units = units or run.task.outputs, activation = layer.activation, from = {} }
    list[frozen + index].from = lists.map(layer.from, function(source)
      local label = source > 0 and wiring.inputs[source].label or nil
      local number = source < 0 and frozen - source or frozen > 0 and not label and frozen or nil
      local from = number and list[number].name or wirings.source_name(wiring, source)
      return { name = from, units = runs.source_size(run, source), layer = number, label = label }
    end)
  end
  return list
end

---A layer's number: 0 is the input, and the output follows the hidden layers.
---@param net rs.Network
---@param layer any
---@param names string[] # those that are allowed, besides the hidden layers' own
---@return integer
function M.number(net, layer, names)
  local depth, allowed = M.frozen_depth(net) + #net._run.widths, lists.positions(names)
  if type(layer) == "number" and layer >= 1 and layer <= depth and layer % 1 == 0 then return math.floor(layer) end
  if allowed[layer] and layer ~= "hidden" then return layer == "input" and 0 or depth + 1 end
  local own = lists.pluck(lists.head(net.layers, depth), "name")
  for number = depth, layer == "hidden" and M.frozen_depth(net) + 1 or 1, -1 do
    if own[number] == layer then return number end
  end
  if allowed[layer] and depth > 0 then return depth end
  if depth == 0 and (layer == "hidden" or type(layer) == "number") then
    check.fail 'this network has no hidden layer; use its "output", or a network that has one'
  end
  own = lists.filter(own, function(name) return not name:find "^layer %d+$" end)
  local choices = lists.distinct(lists.append(own, names))
  if type(layer) == "string" then
    check.fail("unknown layer %s; %s", text.show(layer), spelling.remedy(layer, choices))
  end
  return check.that(
    false,
    "the layer",
    layer,
    ("a hidden layer's number, from 1 to %d, or one of %s"):format(depth, text.list(choices))
  )
end

---@param layer rs.Matrix
---@return rs.Matrix weights # a row for each unit
---@return rs.Matrix biases # one column
local function parts(layer)
  local last = layer.cols
  return matrix_core.select(layer, nil, lists.range(1, last - 1)), matrix_core.select(layer, nil, { last })
end

---Puts rows at the listed places among `count` rows of zeros.
---@param rows rs.Matrix
---@param places integer[]
---@param count integer
---@return rs.Matrix
local function scatter(rows, places, count)
  if #places == count and not lists.any(places, function(place, i) return place ~= i end) then return rows end
  local from = lists.positions(places)
  return rows
    :vcat(matrix.new(1, rows.cols))
    :slice(lists.map(lists.range(1, count), function(place) return from[place] or #places + 1 end))
end

---@param task rs.Task
---@param coordinates rs.Matrix
---@param add_to? rs.Matrix
---@return rs.Matrix
local function expand(task, coordinates, add_to)
  add_to = add_to or matrix.new(coordinates.rows, inputs_core.count(task.inputs[1]))
  inputs_core.expand(task.inputs[1], task.gram.factor, task.gram.pivots, coordinates, add_to)
  return add_to
end

---The Gram route stores only how far the first layer has moved, in the samples' span.
---@param net rs.Network
---@return rs.Matrix
local function first_layer_in_full(net)
  local run = net._run
  local moved, biases = parts(net._trained.layers[1])
  local layer = expand(run.task, moved, core.first_weights(runs.problem(run), runs.stream(run, "weights")))
  for unit = 1, layer.rows do
    layer:set(unit, layer.cols, layer:get(unit, layer.cols) + biases:get(unit, 1))
  end
  return layer
end

---Linear outputs are trained on centred and scaled targets.
---@param net rs.Network
---@param layer rs.Matrix
---@return rs.Matrix
local function in_target_units(net, layer)
  local task = net._run.task
  local autoencoder = task.recipe.autoencoder
  if autoencoder and task.gram then layer = expand(task, layer:t()):t() end
  local columns, _, gain, mean = inputs_core.scaling(autoencoder and task.gram and task.inputs[1] or task.targets)
  -- An autoencoder's layer is as large as its data, so each step lets go of the one before.
  layer = layer / gain:t()
  local biases
  layer, biases = parts(layer)
  local first_row = task.truth:slice(1):t() -- Holds the value of each constant column.
  biases = scatter(biases + mean:t() - first_row:slice(columns), columns, first_row.rows) + first_row
  layer = scatter(layer, columns, first_row.rows)
  return layer:hcat(biases)
end

---One of the layers that the network trained itself, with a row for each unit.
---@param net rs.Network
---@param index integer
---@param reduced? boolean # leave the Gram route's first layer as it is stored
---@return rs.Matrix
function M.trained(net, index, reduced)
  local task, stored = net._run.task, net._trained.layers
  local layer = index == 1 and task.gram and not reduced and first_layer_in_full(net) or stored[index]
  return index == #stored and task.standardised and in_target_units(net, layer) or layer
end

---The weights into a layer from each thing that it reads, with a column for each unit.
---@param net rs.Network
---@param number integer
---@param scaled? boolean # give those from numeric inputs as they act on the scaled inputs
---@return rs.Matrix[] weights
---@return rs.Matrix biases # one row
function M.weights(net, number, scaled)
  net = M.owner_of(net, number)
  local run, index = net._run, number - M.frozen_depth(net)
  local stored, from = M.trained(net, index), runs.wiring(run).layers[index].from
  local blocks, first, biases = {}, 1, stored:slice(nil, stored.cols):t()
  for i, source in ipairs(from) do
    local input, inputs = run.task.wiring.inputs[source], run.task.inputs[source]
    local count = inputs and inputs_core.count(inputs) or run.widths[-source]
    local part = #from == 1 and stored or stored:slice(nil, lists.range(first, first + count - 1)):hcat(biases:t())
    if input and not input.label then
      blocks[i], biases = inputs_core.weights(inputs, part, not scaled)
    else
      blocks[i] = parts(part):t()
    end
    first = first + count
  end
  return blocks, biases
end

---The weights into a layer from an earlier one, or from itself.
---@param net rs.Network
---@param number integer
---@param from integer
---@return rs.Matrix? # nil if it does not read that one
function M.weights_from(net, number, from)
  for i, source in ipairs(net.layers[number].from) do
    if source.layer == from then return M.weights(net, number)[i] end
  end
end

---The weights into a layer from the numeric inputs, with a row for each column of the data: zeros if it is not read.
---@param net rs.Network
---@param number integer
---@param scaled? boolean
---@return rs.Matrix? # nil if it reads none
function M.input_weights(net, number, scaled)
  local owner, total = M.owner_of(net, number), nil
  local wiring, count = runs.wiring(owner._run), net.data.inputs.cols
  for i, source in ipairs(M.frozen_depth(owner) == 0 and wiring.layers[number].from or {}) do
    local input = wiring.inputs[source]
    if input and not input.label then
      local places = M.columns_in(owner, net.data) or lists.range(1, count)
      local block = scatter(
        M.weights(owner, number, scaled)[i],
        input.columns and lists.pick(places, input.columns) or places,
        count
      )
      total = total and total + block or block
    end
  end
  return total
end

---@param net rs.Network
---@param number integer
---@return boolean # whether it is recurrent, or is fed by a layer that is
function M.has_memory(net, number)
  local remembers = {}
  for l, layer in ipairs(lists.head(net.layers, number)) do
    remembers[l] = lists.any(layer.from, function(source) return source.layer == l or remembers[source.layer] end)
  end
  return remembers[number]
end

---@param net rs.Network
---@param number? integer # default: any layer
---@return boolean # whether it reads its own last state
function M.is_recurrent(net, number)
  return lists.any(net.layers, function(layer, l)
    return l == (number or l) and lists.any(layer.from, function(source) return source.layer == l end)
  end)
end

return M
