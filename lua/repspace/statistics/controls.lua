-- rs.controls: a comparison of trained networks, beside the same one for their inputs, their untrained forms and
-- networks trained on shuffled labels. What was learned is the trained mean less the untrained.
local bootstrap = require "repspace.statistics.bootstrap"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local methods = require "repspace.results.methods"
local networks = require "repspace.network.network"
local plans = require "repspace.similarity.plan"
local results = require "repspace.results.table"
local tasks = require "repspace.network.task"

local M = {}

local ROWS = { "input", "untrained", "shuffled", "trained", "learned" }

---A comparison beside its controls.
---@class rs.Controls: rs.Generalisation
---@field trained rs.Comparison
---@field input? rs.Comparison # the scaled inputs in place of the networks, or against them; none if it has no score
---@field untrained rs.Comparison
---@field shuffled? rs.Comparison # networks trained on shuffled labels; an autoencoder has none
---@field learned number # the trained mean less the untrained
---@field intervals table<string, rs.Estimate> # for each of those, by name
local Controls = {}

---A row for each control, with its interval.
---@return rs.Table
function Controls:table()
  local rows = lists.map(
    lists.filter(ROWS, function(name) return self.intervals[name] end),
    function(name) return { name, self.intervals[name].mean, self.intervals[name].low, self.intervals[name].high } end
  )
  return results.new { columns = { "control", "mean", "low", "high" }, rows = rows }
end

function Controls:__tostring()
  local listing = self:table()
  listing.columns[5], listing.digits = "", 3
  for _, row in ipairs(listing.rows) do
    local mean = self.intervals[row[1]].mean
    row[5] = (mean < 0 and "-" or "#"):rep(math.floor(30 * math.min(math.abs(mean), 1) + 0.5))
  end
  local note = self.input and "" or "\nthe inputs have no score, as when each category has a unit of its own"
  return ("%s\nintervals %s%s"):format(listing, bootstrap.describe(self), note)
end

function Controls:__plain()
  return fields.merge(fields.pick(self, "learned " .. bootstrap.GENERALISATION), { table = self:table() })
end

local metatable = class.define { kind = "controls", noun = "a comparison with its controls", methods = Controls }

---@type table<string, fun(nets: rs.Series): rs.Series|rs.Network>
local VERSIONS = {
  trained = function(nets) return nets end,
  untrained = function(nets) return nets:untrained() end,
  shuffled = function(nets) return nets:with { shuffle_targets = true, accept = false } end,
}

---The inputs are the same for every network, so their score may have nothing to vary over.
---@param inputs rs.Space
---@param against rs.Side
---@param options table
---@param labelled boolean # whether they have the units of a label, whose categories are all equally far apart
---@return rs.Comparison?, rs.Estimate?
local function of_inputs(inputs, against, options, labelled)
  local given = fields.merge(bootstrap.with_sides(options, inputs, against), { paired = false })
  local plan = labelled and plans.new(given)
  local score = plan and plan:mean(plan:scores())
  if score ~= score then return end
  local input = bootstrap.score(given)
  local mean, design = input.comparison.mean, bootstrap.design({ input }, given)
  local varies = #design.members + #design.stimuli > 0
  return input.comparison,
    varies and bootstrap.interval({ input }, given, design) or { mean = mean, low = mean, high = mean }
end

---@class rs.ControlsSpec: rs.CompareSpec, rs.Resampling
---@field layer? rs.Layer # default "hidden"
---@field data? rs.Dataset # new samples, on which the networks and all their controls are run; default their own

---Sets a comparison of trained networks beside the same one for their inputs, their untrained forms, and networks
---trained on shuffled labels. If the second side is a series too, it gets the same treatment.
---@param spec rs.ControlsSpec # the first side is a series
---@return rs.Controls
function M.controls(spec)
  local defaults = fields.merge(bootstrap.DEFAULTS, { layer = "hidden", data = check.NONE })
  local options = plans.options(spec, defaults, 2)
  local nets, other = options[1], options[2]
  check.that(class.kind(nets) == "series", "the first side", nets, "a series, from rs.series")
  local both = class.kind(other) == "series"
  local names, scored, replicates = { "trained", "untrained" }, {}, {}
  if not (nets.recipe.autoencoder or both and other.recipe.autoencoder) then names[3] = "shuffled" end
  for i, name in ipairs(names) do
    local first = VERSIONS[name](nets):spaces(options.layer, options.data)
    local second = both and VERSIONS[name](other):spaces(options.layer, options.data) or other
    scored[i] = bootstrap.score(bootstrap.with_sides(options, first, second))
  end
  local design = bootstrap.design(scored, options)
  bootstrap.refuse_unused(spec, design, scored[1].plan)
  local controls = fields.merge(fields.pick(design, bootstrap.GENERALISATION), { intervals = {} })
  for i, name in ipairs(names) do
    controls[name], replicates[i] = scored[i].comparison, bootstrap.replicates(design, scored[i])
    controls.intervals[name] = bootstrap.estimate(design, replicates[i], scored[i].plan.measure)
  end
  controls.intervals.learned = bootstrap.difference(design, replicates[1], replicates[2])
  controls.learned = controls.intervals.learned.mean

  options.group = scored[1].plan.options.group
  local against = both and networks.received(other[1], options.data) or other or scored[1].plan.first
  local labelled = #tasks.labels_read(nets[1]._run.task) > 0 or both and #tasks.labels_read(other[1]._run.task) > 0
  controls.input, controls.intervals.input =
    of_inputs(networks.received(nets[1], options.data), against, options, labelled)
  methods.record(
    "The comparison was repeated for the inputs%s. What was learned was the trained networks' score less that of "
      .. "the same networks before training.",
    names[3] and " and for networks trained on shuffled labels" or ""
  )
  return setmetatable(controls, metatable)
end

return M
