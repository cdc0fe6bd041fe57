-- Runs a trained network, a layer at a time.
local check = require "repspace.base.check"
local core = require "repspace.core.network"
local inputs_core = require "repspace.core.inputs"
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local runs = require "repspace.network.run"
local tasks = require "repspace.network.task"
local text = require "repspace.base.text"

local M = {}

---A label of some data, as an input with a unit for each category that the network was trained with.
---@param task rs.Task
---@param source integer
---@param data rs.Dataset
---@return rs.core.Inputs
local function label_input(task, source, data)
  local label = assert(task.wiring.inputs[source].label)
  if rawequal(data, (task.whole or task).data) then return task.inputs[source] end
  return inputs_core.label(tasks.codes_in(task, label, data), inputs_core.count(task.inputs[source]))
end

---What a pass through a network is given.
---@class rs.Pass
---@field net rs.Network
---@field known table<integer, rs.Matrix> # states by layer; 0 is the numeric inputs
---@field from integer # the layer that was given
---@field rows integer
---@field data? rs.Dataset # for whatever else the layers read
---@field classifies? boolean # the outputs give only the number of their greatest unit
---@field forgets? integer # a recurrent layer that is to read zeros in place of its last state

---@param pass rs.Pass
---@param number integer
---@param what string
---@return rs.Dataset
local function data_for(pass, number, what)
  if pass.data then return pass.data end
  local remedy = pass.from == 0 and "give a data set, not only numbers" or "give those rows as well, with `data`"
  local name = text.show(pass.net.layers[number].name)
  return check.fail("the layer %s %s; %s", name, what, remedy) --[[@as rs.Dataset]]
end

---@param pass rs.Pass
---@param task rs.Task
---@param number integer
---@return rs.core.Sequences
local function sequences_for(pass, task, number)
  if pass.from == 0 and not task.sequence then return tasks.sequences(pass.rows) end
  local data = data_for(pass, number, "follows sequences")
  if rawequal(data, (task.whole or task).data) then return task.sequences end
  return tasks.sequences(pass.rows, data.naming, task.sequence and data.naming:label(task.sequence, "sequence label"))
end

---@param pass rs.Pass
---@param number integer
---@param logits? boolean
---@return rs.Matrix
local function states_of(pass, number, logits)
  if pass.known[number] then return pass.known[number] end
  local net = layers.owner_of(pass.net, number)
  local run, task, frozen = net._run, net._run.task, layers.frozen_depth(net)
  local index, inputs, from = number - frozen, {}, {}
  local layer, problem = runs.wiring(run).layers[index], { inputs = inputs, groups = {} }
  for i, source in ipairs(layer.from) do
    local input = task.wiring.inputs[source]
    local recurs = source == -index and pass.forgets ~= number
    if recurs then
      problem.sequences = sequences_for(pass, task, number)
    elseif source == -index then
      inputs[#inputs + 1] = inputs_core.as_given(matrix.new(pass.rows, run.widths[index]))
    elseif not input then
      inputs[#inputs + 1] = inputs_core.as_given(states_of(pass, frozen - source))
    elseif input.label then
      inputs[#inputs + 1] =
        label_input(task, source, data_for(pass, number, "reads the label " .. text.show(input.label)))
    else
      if frozen == 0 and not pass.known[0] then data_for(pass, number, "reads the inputs") end
      local numbers, places = states_of(pass, frozen), frozen == 0 and layers.columns_in(net, pass.net.data)
      numbers = places and numbers:slice(nil, places) or numbers
      problem.start = task.gram and rawequal(numbers, task.source) and net._trained.start or nil
      numbers = input.columns and numbers:slice(nil, input.columns) or numbers
      inputs[#inputs + 1] = problem.start and task.gram.inputs or inputs_core.rebind(task.inputs[source], numbers)
    end
    from[i] = recurs and -1 or #inputs
  end
  local weights = layers.trained(net, index, problem.start ~= nil)
  problem.layers = { { units = weights.rows, activation = logits and "linear" or layer.activation, from = from } }
  if layer.activation == "softmax" then problem.groups = lists.pluck(task.groups, "count") end
  pass.known[number] = core.apply(problem, weights, pass.classifies and logits)
  return pass.known[number]
end

---The inputs of a network's own data, and any states that its spaces already hold.
---@param net rs.Network
---@param before integer # a layer
---@return table<integer, rs.Matrix>
local function held_states(net, before)
  local known = { [0] = net.data.inputs }
  for number, space in pairs(net._spaces or {}) do
    if number > 0 and number < before then known[number] = space.points end
  end
  return known
end

---The greatest output for each of a network's own rows, without holding all the outputs.
---@param net rs.Network
---@return rs.Matrix
function M.classes(net)
  local to, data = #net.widths + 1, net.data
  return states_of(
    { net = net, known = held_states(net, to), from = 0, rows = #data, data = data, classifies = true },
    to,
    true
  )
end

---The states of layer `to`, given those of layer `from`.
---@param net rs.Network
---@param states rs.Matrix
---@param from integer
---@param to integer
---@param logits? boolean # stop short of the last layer's activation
---@param data? rs.Dataset # the same rows, with the network's own columns, if the layers between read anything else
---@return rs.Matrix
function M.states(net, states, from, to, logits, data)
  local known = from == 0 and rawequal(data, net.data) and held_states(net, to) or { [0] = data and data.inputs }
  known[from] = states
  return states_of({ net = net, known = known, from = from, rows = states.rows, data = data }, to, logits)
end

---The rows at each step of time: the first of every sequence, then the second, and so on. The longest go first.
---@param data rs.Dataset
---@param label? string
---@return integer[][]
local function rows_by_step(data, label)
  local sequences, steps = label and data.naming:members(data.naming:label(label)) or { lists.range(1, #data) }, {}
  for _, rows in ipairs(lists.pick(sequences, lists.rising(lists.map(sequences, function(rows) return -#rows end)))) do
    for step, row in ipairs(rows) do
      steps[step] = steps[step] or {}
      table.insert(steps[step], row)
    end
  end
  return steps
end

---Runs a recurrent layer a step at a time: h(t) = change(f(s(t) + h(t - 1) W)), where s sums all else that it reads.
---@param net rs.Network
---@param number integer
---@param data rs.Dataset
---@return fun(change: fun(states: rs.Matrix, rows: integer[]): rs.Matrix): rs.Matrix # gives the changed states
function M.stepper(net, number, data)
  local pass = { net = net, known = { [0] = data.inputs }, from = 0, rows = #data, data = data, forgets = number }
  local sums, steps = states_of(pass, number, true), rows_by_step(data, layers.owner_of(net, number)._run.task.sequence)
  local units, own = sums.cols, assert(layers.weights_from(net, number, number))
  local weights = matrix
    .new(units, units, function(i, j) return i == j and 1 or 0 end)
    :hcat(own:t(), matrix.new(units, 1))
  local stepping = { { units = units, activation = net.layers[number].activation, from = { 1 } } }
  local function step(given, before)
    return core.apply(
      { inputs = { inputs_core.as_given(given:hcat(before)) }, layers = stepping, groups = {} },
      weights
    )
  end
  local zeros, order = matrix.new(#steps[1], units), lists.rising(lists.flatten(steps))
  return function(change)
    local states = step(zeros, zeros)
    local changed = lists.map(steps, function(rows)
      states = change(step(sums:slice(rows), states:slice(lists.range(1, #rows))), rows)
      return states
    end)
    return matrix_core.join(changed, false):slice(order)
  end
end

return M
