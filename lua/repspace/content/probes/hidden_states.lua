-- A network's hidden states, and its accuracy when changed ones are put in their place.
local check = require "repspace.base.check"
local classes = require "repspace.core.classes"
local core = require "repspace.core.matrix"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local network = require "repspace.core.network"
local networks = require "repspace.content.networks"
local scores = require "repspace.network.scores"

local M = {}

local FRACTION, SIGNED = measurements.FRACTION, measurements.SIGNED_FRACTION
M.RANGES = { accuracy = FRACTION, intact = FRACTION, variance = FRACTION, drop = SIGNED, effect = SIGNED }
M.KINDS = { accuracy = "fraction", intact = "fraction", drop = "difference", effect = "difference" }

---@class rs.InterventionOptions
---@field layer? integer # the hidden layer to change; default the last
---@field target? string # whose accuracy is measured; default the first
---@field samples? rs.Samples # on which it is measured; default "test"
---@field over? "both"|"networks" # "networks" takes the rows as fixed; default "both"

---@param options any
---@param more table<string, any> # further defaults
---@return table
function M.options(options, more)
  more.layer, more.target, more.samples, more.over = "hidden", check.NONE, "test", "both"
  return check.options(options, more)
end

---A layer's states for some samples, and ways to score changed ones.
---@class rs.HiddenStates
---@field states rs.Matrix
---@field training rs.Matrix # the training samples' states: what is removed is worked out from these
---@field rows integer[]
---@field group rs.OutputGroup
---@field package net rs.Network
---@field package layer integer
---@field package truth rs.Matrix
---@field package weights rs.Matrix # of each sample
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
  local layer, group = networks.hidden_layer(net, options.layer), networks.group(net, options.target)
  local names, rows, all = net.data.naming, networks.rows(net, options.samples), net:space(layer).points
  local truth = core.select(scores.codes(names, group.label), rows)
  return setmetatable({
    states = core.select(all, rows),
    training = core.select(all, networks.rows(net, "train")),
    rows = rows,
    group = group,
    net = net,
    layer = layer,
    truth = truth,
    weights = class_weights(names:members(group.label), truth),
  }, HiddenStates)
end

---@package
---@param logits rs.Matrix
---@return rs.Matrix
function HiddenStates:score(logits) return 1 - (network.classify(logits, 1, logits.cols) - self.truth):sign():abs() end

---@package
---@param states rs.Matrix
---@return rs.Matrix
function HiddenStates:logits(states) return networks.read_out(self.net, self.group, states, self.layer, true) end

---@param states rs.Matrix
---@return rs.Matrix # a column, with 1 for each sample that is named rightly
function HiddenStates:correct(states) return self:score(self:logits(states)) end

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
---@param start rs.Matrix # the states before a move
---@param along rs.Matrix # how far each sample (a row) moves along each axis
---@param axes rs.Matrix # one in each row
---@param how { cumulative: boolean?, exact: boolean? } # each starts where the last ended; ties must stay ties
---@return rs.Matrix[]
function HiddenStates:after_moves(start, along, axes, how)
  local score, correct = self.correct, {}
  if self.layer == #self.net.widths and not how.exact then
    -- The logits are linear in the last layer, so they can be moved instead, without running the network again.
    score, start = self.score, self:logits(start)
    axes = core.product(axes, networks.by_class((self.net:weights "output"), self.group))
  end
  for axis = 1, axes.rows do
    local moved = start + along:slice(nil, axis) * axes:slice(axis)
    correct[axis] = score(self, moved)
    start = how.cumulative and moved or start
  end
  return correct
end

return M
