-- Semantic dimensionality (Azhar 2016, section 6.1): how many dimensions a task needs, and how many networks use.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local factor = require "repspace.core.factor"
local fields = require "repspace.base.fields"
local hidden_states = require "repspace.content.probes.hidden_states"
local intrinsic_dimension = require "repspace.content.probes.intrinsic_dimension"
local lists = require "repspace.base.lists"
local measurements = require "repspace.content.measurements"
local methods = require "repspace.results.methods"
local networks = require "repspace.content.networks"
local subspace = require "repspace.geometry.subspace"
local uncertainty = require "repspace.content.uncertainty"

local M = {}

---The least width that solves a task, beside the dimensions that wider networks use.
---@class rs.Dimensionality
---@field least integer|false # the least width whose mean accuracy reaches `criterion`; false if none does
---@field architecture integer|string|false # the networks of that width that do, such as 4 or "8-4"
---@field low integer|false # the least width whose interval reaches it
---@field high integer|false # the least width whose whole interval is above it
---@field criterion number
---@field over string # what the intervals generalise over
---@field method string # of the accuracies' intervals
---@field used? rs.ProbeScore # the mean `used` of the networks that are wider than `least`
---@field networks rs.Measurements # each one's `accuracy`, `used` and `spread`
local Dimensionality = {}

---@class rs.DimensionalityOptions
---@field accuracy? number # that solves the task; default the best width's less `tolerance`, if that beats guessing
---@field tolerance? number # the accuracy that may be lost; default 0.02
---@field samples? rs.Samples # on which accuracy is measured; default "test"
---@field target? string # default the first, or whole patterns of yes-or-no targets
---@field layer? rs.Layer # a hidden layer; default the last
---@field over? "both"|"networks" # "networks" takes the rows as fixed; default "both"

local metatable

---@param hidden rs.HiddenStates
---@param enough number # an accuracy
---@return integer used # the fewest principal components that reach it
---@return number spread # the participation ratio
local function dimensions_of(hidden, enough)
  local mean = hidden.training:mean(1)
  local centred = hidden.training - mean
  local _, axes = factor.eigen(core.product(centred, centred, true), math.min(centred.rows, centred.cols))
  local function none(states) return states * 0 + mean end
  local function along(states) return core.product(states - mean, axes, false, true) end
  local correct, used = hidden:after_moves(none, along, axes, { cumulative = true }), 0
  correct[0] = hidden:correct(none)
  while used < axes.rows and correct[used]:mean() < enough do
    used = used + 1
  end
  return used, (intrinsic_dimension.participation_ratio(subspace.centre { metric = "euclidean", numbers = centred }))
end

---The accuracy that always naming the commonest class could reach, with two standard errors of luck.
---@param net rs.Network
---@param hidden rs.HiddenStates
---@return number
local function guessing(net, hidden)
  local commonest, count = 0, #net.data
  for _, members in ipairs(hidden.members) do
    commonest = math.max(commonest, #members / count)
  end
  return commonest + 2 * math.sqrt(commonest * (1 - commonest) / #hidden.rows)
end

---@param least number
---@return rs.MeasureRange
local function up_to_width(least)
  return function(rows)
    local widest = least
    for _, row in ipairs(rows) do
      widest = math.max(widest, row.width + 0.0)
    end
    return { least, widest }
  end
end

local RANGES = { accuracy = measurements.FRACTION, used = up_to_width(0.0), spread = up_to_width(1.0) }

---@param measured rs.Measurements
---@return table[] # for each architecture, narrowest first: its `width`, and its accuracy's `mean`, `low` and `high`
local function accuracy_by_architecture(measured)
  local groups, names = lists.group(measured.rows, function(row) return row.network.architecture end)
  local found = lists.map(names, function(name, place)
    local group = groups[name] ---@type table[]
    local entry =
      { architecture = name, width = group[1].width, units = lists.sum(group[1].network.widths), place = place }
    entry.mean, entry.low, entry.high = measurements.summarise(group, "accuracy", measured)
    return entry
  end)
  table.sort(found, function(a, b)
    if a.width ~= b.width then return a.width < b.width end
    return a.units < b.units or a.units == b.units and a.place < b.place
  end)
  return found
end

---Finds the least width that solves a task, and how many dimensions each network really uses.
---@param source rs.Networks # of several widths, on one task
---@param options? rs.DimensionalityOptions
---@return rs.Dimensionality
function M.new(source, options)
  local chosen = hidden_states.options(options, { accuracy = check.NONE, tolerance = 0.02 })
  local tolerance, criterion = check.number("tolerance", chosen.tolerance, 0, 1), 0
  local rows = lists.map(networks.list(source), function(net)
    local hidden = hidden_states.new(net, chosen)
    local correct = hidden:correct()
    local row =
      { network = net, width = hidden.states.cols, accuracy = correct:mean(), _scores = { accuracy = correct } }
    row.used, row.spread = dimensions_of(hidden, row.accuracy - tolerance)
    criterion = math.max(criterion, guessing(net, hidden))
    return row
  end)
  local deep = lists.any(rows, function(row) return #row.network.widths > 1 end)
  local measured = measurements.new({
    title = "dimensions",
    keys = deep and { "hidden", "width" } or { "width" },
    measures = { "accuracy", "used", "spread" },
    ranges = RANGES,
    kinds = { accuracy = "fraction", used = "whole" },
    rows = rows,
  }, chosen)
  local widths = accuracy_by_architecture(measured)
  for _, width in ipairs(widths) do
    criterion = math.max(criterion, width.mean - tolerance)
  end
  criterion = chosen.accuracy and check.number("accuracy", chosen.accuracy, 0, 1) or criterion
  local function least(field, property)
    local first = lists.filter(widths, function(width) return width[field] >= criterion end)[1]
    return first and first[property or "width"] or false
  end
  local found = { least = least "mean", low = least "high", high = least "low", criterion = criterion }
  found.architecture = least("mean", "architecture")
  local wider = lists.filter(rows, function(row) return found.least and row.width > found.least end)
  if #wider > 0 then
    local mean, low, high = measurements.summarise(wider, "used", measured)
    found.used = { mean = mean, low = low, high = high }
  end
  found.networks, found.over, found.method = measured, measured.over, measured.method
  methods.record(
    "Semantic dimensionality (Azhar 2016) was the least width that solved the task on %s. The dimensions that a "
      .. "network used were the fewest principal components that kept its accuracy within %g.",
    networks.SAMPLE_NAMES[chosen.samples],
    tolerance
  )
  return setmetatable(found, metatable)
end

---For each architecture, the mean `accuracy`, the dimensions `used`, and the `spread` of the variance over dimensions.
---@param measure? "accuracy"|"used"|"spread" # the one that gets an interval; default "accuracy"
---@return rs.Table
function Dimensionality:table(measure) return self.networks:table(measure) end

function Dimensionality:__tostring()
  local goal = ("an accuracy of %.3f on %s"):format(self.criterion, networks.SAMPLE_NAMES[self.networks.samples])
  local details = ("\n%s\n%s"):format(uncertainty.caption(self), self:table())
  if not self.least then return "no width reaches " .. goal .. details end
  local line = ("the least width to reach %s is %d"):format(goal, self.least)
  if self.low then line = line .. (" (%d to %s)"):format(self.low, self.high or "more than was tried") end
  if self.architecture ~= self.least then line = line .. ", in " .. self.architecture end
  if self.used then line = line .. ("; wider networks use %.1f dimensions"):format(self.used.mean) end
  if self.used and self.used.low == self.used.low then
    line = line .. (" (%.1f to %.1f)"):format(self.used.low, self.used.high)
  end
  return line .. details
end

function Dimensionality:__plain()
  return fields.merge(fields.pick(self, "least criterion used over method"), { widths = self:table() })
end

metatable = class.define {
  kind = "dimensionality",
  noun = "a semantic dimensionality",
  variable = "result",
  methods = Dimensionality,
}

return M
