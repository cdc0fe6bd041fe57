-- A network's hidden states, and its accuracy when changed ones are put in their place.
local check = require "repspace.base.check"
local classes = require "repspace.core.classes"
local core = require "repspace.core.matrix"
local forward = require "repspace.network.forward"
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local network = require "repspace.core.network"
local networks = require "repspace.content.networks"
local scores = require "repspace.network.scores"
local targets = require "repspace.network.targets"

local M = {}

local FRACTION, SIGNED = measurements.FRACTION, measurements.SIGNED_FRACTION
M.RANGES = { accuracy = FRACTION, intact = FRACTION, variance = FRACTION, drop = SIGNED, effect = SIGNED }
M.KINDS = { accuracy = "fraction", intact = "fraction", drop = "difference", effect = "difference" }

---@class rs.InterventionOptions
---@field layer? rs.Layer # the hidden layer to change; default the last
---@field target? string # whose accuracy is measured; default the first, or whole patterns of yes-or-no targets
---@field samples? rs.Samples # on which it is measured; default "test"
---@field over? "both"|"networks" # "networks" takes the rows as fixed; default "both"

---@param options any
---@param more table<string, any> # further defaults
---@return table
function M.options(options, more)
  more.layer, more.target, more.samples, more.over = "hidden", check.NONE, "test", "both"
  return check.options(options, more)
end

---Gives changed states for the same rows, which it is told as rows of the data.
---@alias rs.Change fun(states: rs.Matrix, rows: integer[]): rs.Matrix

---A layer's states for some samples, and ways to score changed ones.
---@class rs.HiddenStates
---@field states rs.Matrix
---@field training rs.Matrix # the training samples' states: what is removed is worked out from these
---@field rows integer[]
---@field members integer[][] # of each class or pattern, in all the data
---@field package group? rs.OutputGroup # none if whole patterns are scored
---@field package net rs.Network
---@field package layer integer
---@field package truth rs.Matrix
---@field package weights rs.Matrix # of each sample
---@field package run { rows: integer[], states: rs.Matrix, data: rs.Dataset?, step: function? } # whole sequences
local HiddenStates = {}
HiddenStates.__index = HiddenStates

---Weights that give each class the share that it has in all the data. A class that is common in training is rare in the
---test rows, so without them a network reduced to guessing scores below chance, and even noise shows an effect.
---@param members integer[][] # of each class, in all the data
---@param truth rs.Matrix # the scored samples' classes
---@return rs.Matrix # a column, whose mean is 1
local function class_weights(members, truth)
  local weights, total = {}, 0
  for code, scored in ipairs(classes.members(truth, #members)) do
    local all = #scored > 0 and #members[code] or 0
    weights[code], total = all / math.max(#scored, 1), total + all
  end
  return classes.look_up(truth, matrix.column(weights)) * (truth.rows / total)
end

---@param net rs.Network
---@param options rs.InterventionOptions
---@return rs.HiddenStates
function M.new(net, options)
  local task, layer = net._run.task, networks.hidden_layer(net, options.layer)
  local group = not (task.patterns and options.target == nil) and networks.group(net, options.target) or nil
  local codes = group and scores.classes(net, group) or targets.pattern_numbers(task.truth)
  local rows, all = networks.rows(net, options.samples), net:space(layer).points
  local states, truth = core.select(all, rows), core.select(codes, rows)
  local members = classes.members(codes, math.floor(codes:max()))
  -- A split keeps whole the network's own sequences, but perhaps not those of frozen layers.
  local run = task.base and layers.is_recurrent(net) and { rows = lists.range(1, all.rows), states = all }
    or { rows = rows, states = states }
  local recurrent = layers.is_recurrent(net, layer)
  run.data = (recurrent or networks.bypass(net, layer)) and net.data:subset(run.rows) or nil
  run.step = recurrent and forward.stepper(net, layer, run.data) or nil
  return setmetatable({
    states = states,
    training = core.select(all, networks.rows(net, "train")),
    rows = rows,
    members = members,
    group = group,
    net = net,
    layer = layer,
    truth = truth,
    weights = class_weights(members, truth),
    run = run,
  }, HiddenStates)
end

---@package
---@param columns rs.Matrix # one for each output
---@return rs.Matrix # those that are scored
function HiddenStates:scored(columns) return self.group and networks.by_class(columns, self.group) or columns end

---@package
---@param logits rs.Matrix
---@return rs.Matrix
function HiddenStates:score(logits)
  if not self.group then return 1 - scores.wrong_patterns(self.net, logits, self.rows) end
  return 1 - (network.classify(logits, 1, logits.cols) - self.truth):sign():abs()
end

---All else that later layers read is the samples' own. A recurrent layer reads its changed states at the next step.
---@package
---@param change? rs.Change
---@return rs.Matrix
function HiddenStates:logits(change)
  local net, run = self.net, self.run
  local states = run.states
  if change then
    local function at_step(each, places) return change(each, lists.pick(run.rows, places)) end
    states = run.step and run.step(at_step) or change(states, run.rows)
  end
  local logits = forward.states(net, states, self.layer, #net.layers, true, run.data)
  return self:scored(matrix.check_finite("the result", run.rows == self.rows and logits or logits:slice(self.rows)))
end

---@param change? rs.Change
---@return rs.Matrix # a column, with 1 for each sample that is named rightly
function HiddenStates:correct(change) return self:score(self:logits(change)) end

---@param values rs.Matrix # one for each sample
---@return number # their mean, with each class given its share of all the data
function HiddenStates:weighted(values) return (values * self.weights):mean() end

---A row of measurements: the `accuracy`, and under `name` how far it is below another, with the classes weighted.
---@param correct rs.Matrix
---@param name string
---@param reference rs.Matrix # like `correct`
---@return table
function HiddenStates:row(correct, name, reference)
  local lost = reference - correct
  local loss = self:weighted(lost)
  local by_sample = { accuracy = correct, [name] = (lost - loss) * self.weights + loss }
  return { network = self.net, accuracy = correct:mean(), [name] = loss, _scores = by_sample }
end

---What is `correct` after moving the states along each axis in turn.
---@param start fun(states: rs.Matrix): rs.Matrix # where they are before a move
---@param along fun(states: rs.Matrix): rs.Matrix # how far each sample (a row) moves along each axis
---@param axes rs.Matrix # one in each row
---@param how { cumulative: boolean?, exact: boolean? } # each starts where the last ended; ties must stay ties
---@return rs.Matrix[]
function HiddenStates:after_moves(start, along, axes, how)
  local net, numbers = self.net, lists.range(1, axes.rows)
  if self.run.step then -- Each step's states depend on how the last were moved.
    return lists.map(numbers, function(axis)
      local used = lists.range(how.cumulative and 1 or axis, axis)
      return self:correct(
        function(states) return start(states) + along(states):slice(nil, used):dot(axes:slice(used)) end
      )
    end)
  end
  local score, at, distances
  if self.layer < #net.widths or how.exact then
    at, distances = start(self.run.states), along(self.run.states)
    function score(moved)
      return self:correct(function() return moved end)
    end
  else
    -- The logits are linear in the last layer, so they can be moved instead, without running the network again.
    at, distances = self:logits(start), along(self.states)
    axes = core.product(axes, self:scored(assert(layers.weights_from(net, #net.layers, self.layer))))
    function score(moved) return self:score(moved) end
  end
  return lists.map(numbers, function(axis)
    local moved = at + distances:slice(nil, axis) * axes:slice(axis)
    at = how.cumulative and moved or at
    return score(moved)
  end)
end

return M
