-- Semantic dimensionality (Azhar 2016, section 6.1): how many dimensions a task needs, and how many networks use.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local factor = require "repspace.core.factor"
local interventions = require "repspace.content.interventions"
local lists = require "repspace.base.lists"
local measurements = require "repspace.content.measurements"
local networks = require "repspace.content.networks"

local M = {}

---The least width that solves a task, beside the dimensions that wider networks use.
---@class rs.Dimensionality
---@field least integer|false # the least width whose mean accuracy reaches `criterion`; false if none does
---@field low integer|false # the least width whose interval reaches it
---@field high integer|false # the least width whose whole interval is above it
---@field criterion number
---@field used? rs.ProbeScore # the mean `used` of the networks that are wider than `least`
---@field networks rs.Measurements # each one's `accuracy`, `used` and `spread`
local Dimensionality = {}

---@class rs.DimensionalityOptions
---@field accuracy? number # that solves the task; default the best width's less `tolerance`, if that beats guessing
---@field tolerance? number # the accuracy that may be lost; default 0.02
---@field samples? rs.Samples # on which a width's accuracy is measured; default "test"
---@field target? string # default the first
---@field layer? integer # a hidden layer; default the last

local metatable

---@param net rs.Network
---@param options table
---@return integer used # the fewest principal components with which the accuracy stays within the tolerance
---@return number spread # the participation ratio: how many equal components would share the variance as evenly
local function dimensions_of(net, options)
  local trial = interventions.trial(net, { layer = options.layer, target = options.target, samples = "all" })
  local mean = trial.states:mean(1)
  local values, scores, axes = factor.svd(trial.states - mean)
  local enough, kept, used = trial.accuracy(trial.states) - options.tolerance, trial.states * 0 + mean, 0
  while used < values.cols and trial.accuracy(kept) < enough do
    used = used + 1
    kept = kept + core.product(scores:slice(nil, used) * values:get(1, used), axes:slice(used))
  end
  local variances = values * values
  return used, variances:sum() ^ 2 / (variances * variances):sum()
end

---The accuracy that always naming the commonest class could reach, with two standard errors of luck.
---@param net rs.Network
---@param trial rs.Trial
---@return number
local function guessing(net, trial)
  local commonest = 0
  for _, members in ipairs(net.data.naming:members(trial.group.label)) do
    commonest = math.max(commonest, #members / #net.data)
  end
  return commonest + 2 * math.sqrt(commonest * (1 - commonest) / #trial.rows)
end

---@param rows table[]
---@return { width: integer, mean: number, low: number, high: number }[] # narrowest first
local function accuracy_by_width(rows)
  local widths = lists.distinct(lists.map(rows, function(row) return row.width end))
  table.sort(widths)
  return lists.map(widths, function(width)
    local mean, low, high =
      measurements.summarise(lists.filter(rows, function(row) return row.width == width end), "accuracy")
    return { width = width, mean = mean, low = low, high = high }
  end)
end

---Finds the least width that solves a task, and how many dimensions each network really uses.
---@param source rs.Networks # of several widths, on one task
---@param options? rs.DimensionalityOptions
---@return rs.Dimensionality
function M.new(source, options)
  local none = check.NONE
  local chosen =
    check.options(options, { accuracy = none, tolerance = 0.02, samples = "test", target = none, layer = "hidden" })
  local tolerance, criterion = check.number("tolerance", chosen.tolerance, 0, 1), 0
  local rows = lists.map(networks.list(source), function(net)
    local trial = interventions.trial(net, chosen)
    local row = { network = net, width = trial.states.cols, accuracy = trial.accuracy(trial.states) }
    row.used, row.spread = dimensions_of(net, chosen)
    criterion = math.max(criterion, guessing(net, trial))
    return row
  end)
  local widths = accuracy_by_width(rows)
  for _, width in ipairs(widths) do
    criterion = math.max(criterion, width.mean - tolerance)
  end
  criterion = chosen.accuracy and check.number("accuracy", chosen.accuracy, 0, 1) or criterion
  local function least(field)
    local first = lists.filter(widths, function(width) return width[field] >= criterion end)[1]
    return first and first.width or false
  end
  local found = { least = least "mean", low = least "high", high = least "low", criterion = criterion }
  local wider = lists.filter(rows, function(row) return found.least and row.width > found.least end)
  if #wider > 0 then
    local mean, low, high = measurements.summarise(wider, "used")
    found.used = { mean = mean, low = low, high = high }
  end
  local measures = { "accuracy", "used", "spread" }
  found.networks = measurements.new {
    title = "dimensions",
    keys = { "width" },
    measures = measures,
    kinds = { accuracy = "fraction" },
    rows = rows,
  }
  return setmetatable(found, metatable)
end

---For each width, the mean `accuracy`, the dimensions `used`, and the `spread` of the variance over dimensions.
---@param measure? "accuracy"|"used"|"spread" # the one that gets an interval; default "accuracy"
---@return rs.Table
function Dimensionality:table(measure) return self.networks:table(measure) end

function Dimensionality:__tostring()
  if not self.least then return ("no width reaches an accuracy of %.3f\n%s"):format(self.criterion, self:table()) end
  local line = ("the least width to reach an accuracy of %.3f is %d"):format(self.criterion, self.least)
  if self.low then line = line .. (" (%d to %s)"):format(self.low, self.high or "more than was tried") end
  if self.used then line = line .. ("; wider networks use %.1f dimensions"):format(self.used.mean) end
  if self.used and self.used.low == self.used.low then
    line = line .. (" (%.1f to %.1f)"):format(self.used.low, self.used.high)
  end
  return line .. "\n" .. tostring(self:table())
end

function Dimensionality:__plain()
  return { least = self.least, criterion = self.criterion, used = self.used, widths = self:table() }
end

metatable = class.define {
  kind = "dimensionality",
  noun = "a semantic dimensionality",
  variable = "result",
  methods = Dimensionality,
}

return M
