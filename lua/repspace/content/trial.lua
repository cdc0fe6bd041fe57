-- A network's hidden states, and how well the rest of it does when it is given others.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"
local measurements = require "repspace.content.measurements"
local networks = require "repspace.content.networks"

local M = {}

local FRACTION, SIGNED = measurements.FRACTION, measurements.SIGNED_FRACTION
M.RANGES = { accuracy = FRACTION, intact = FRACTION, variance = FRACTION, drop = SIGNED, effect = SIGNED }

---@class rs.InterventionOptions
---@field layer? integer # the hidden layer to change; default the last
---@field target? string # whose accuracy is measured; default the first
---@field samples? rs.Samples # on which it is measured; default "test"

---@param options any
---@param more table<string, any> # further defaults
---@return table
function M.options(options, more)
  more.layer, more.target, more.samples = "hidden", check.NONE, "test"
  return check.options(options, more)
end

---Weights that give each class the share that it has in all the data. A class that is common in training is rare in the
---test rows, so without them a network reduced to guessing scores below chance, and even noise shows an effect.
---@param codes integer[] # every sample's class
---@param truth integer[] # those of the scored samples
---@return number[] # for each of those; they add up to 1
local function class_weights(codes, truth)
  local function tally(list)
    local counts = {}
    for _, code in ipairs(list) do
      counts[code] = (counts[code] or 0) + 1
    end
    return counts
  end
  local all, scored = tally(codes), tally(truth)
  local total = lists.sum(lists.pick(all, lists.distinct(truth)))
  return lists.map(truth, function(code) return all[code] / scored[code] / total end)
end

---A layer's states for some samples, and a way to score changed ones.
---@class rs.Trial
---@field states rs.Matrix
---@field rows integer[]
---@field learned rs.Matrix # the training samples' states: what is removed is worked out from these
---@field group rs.OutputGroup
---@field accuracy fun(states: rs.Matrix): number, number # plain, and with the classes weighted

---@param net rs.Network
---@param options rs.InterventionOptions
---@return rs.Trial
function M.new(net, options)
  local layer, group = networks.hidden_layer(net, options.layer), networks.group(net, options.target)
  local rows = networks.rows(net, options.samples)
  local codes = net.data.naming:codes(group.label)
  local truth = lists.pick(codes, rows)
  local weights = class_weights(codes, truth)
  local function accuracy(states)
    local right, weighted = 0, 0.0
    for i, found in ipairs(networks.classify(net, group, states, layer)) do
      if found == truth[i] then
        right, weighted = right + 1, weighted + weights[i]
      end
    end
    return right / #truth, weighted
  end
  local points = net:space(layer).points
  return {
    states = points:slice(rows),
    learned = points:slice(net.split.train),
    rows = rows,
    group = group,
    accuracy = accuracy,
  }
end

return M
