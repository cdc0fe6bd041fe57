-- Pearson's r between networks' weights, or between weights and the classes' mean inputs (Townsend 2023, section 4.1).
local centred_core = require "repspace.core.centred"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local methods = require "repspace.results.methods"
local networks = require "repspace.content.networks"
local scores = require "repspace.network.scores"
local square = require "repspace.core.square"
local text = require "repspace.base.text"
local weights = require "repspace.content.weights"

local M = {}

---Rows whose products are Pearson's r. A constant row becomes NaN.
---@param rows rs.Matrix
---@return rs.Matrix
local function standardised(rows)
  local source = { metric = "euclidean", numbers = rows }
  source.normalised = centred_core.normalisations(source, true)
  return centred_core.points { source = source, centre = matrix.new(1, rows.cols), scale = math.sqrt(2) }
end

---@class rs.MatchMeansOptions
---@field of? "fan_ins"|"filters"|"patterns"|"means" # "means", of the training rows, is a baseline; default "fan_ins"
---@field target? string # whose classes; default the first
---@field centre? boolean # take the grand mean from each class's mean input first; default true
---@field samples? rs.Samples # whose means are taken; default "test", as weights resemble any noise they learn
---@field over? "both"|"networks" # "networks" takes the rows as fixed; default "both"

---The unit whose fan-in is most like a class's mean. A unit's sign is arbitrary, since the next layer can undo it.
---@param choosing number[] # each unit's r, by which the unit and its sign are chosen
---@param scoring number[] # and that by which it is scored
---@return integer unit
---@return number r
local function best_unit(choosing, scoring)
  local unit, best = 0, 0 / 0
  for i, r in ipairs(choosing) do
    if math.abs(r) > best or (best ~= best and r == r) then
      unit, best = i, math.abs(r)
    end
  end
  if unit == 0 then return unit, best end
  return unit, choosing[unit] < 0 and -scoring[unit] or scoring[unit]
end

---Each class's mean input, standardised. It is NaN for a class with none of the samples.
---@param net rs.Network
---@param group rs.OutputGroup
---@param samples rs.Samples
---@param centre boolean
---@return rs.Matrix
local function class_means(net, group, samples, centre)
  local rows, codes = networks.rows(net, samples), scores.classes(net, group)
  local means, sizes = networks.class_means(net.data.inputs, codes, #group.categories, rows)
  if centre then means = (means - core.group_means(net.data.inputs, { rows })) * sizes:sign() end
  return standardised(means)
end

---Correlates each class's mean input with its filter, its pattern, or the fan-in most like it (ignoring sign).
---@param source rs.Networks
---@param options? rs.MatchMeansOptions
---@return rs.Measurements # `r` for each `class`, and for fan-ins the `unit`
function M.match_means(source, options)
  local chosen =
    check.options(options, { of = "fan_ins", target = check.NONE, centre = true, samples = "test", over = "both" })
  local of, rows = check.choice("of", chosen.of, { "fan_ins", "filters", "patterns", "means" }), {}
  check.boolean("centre", chosen.centre)
  local held_out = chosen.samples == "test" or chosen.samples == "validation"
  for _, net in ipairs(networks.list(source)) do
    local group, fan_ins = networks.group(net, chosen.target), networks.input_weights(net)
    local points = standardised(
      of == "fan_ins" and fan_ins:t()
        or of == "means" and class_means(net, group, "train", chosen.centre)
        or weights.of_classes(net, of, group.label)
    )
    local function correlate(samples)
      return core.product(class_means(net, group, samples, chosen.centre), points, false, true):totable()
    end
    -- The best of many fan-ins is like any noise, so samples that were held out have no say in which is best.
    local scoring = correlate(chosen.samples)
    local choosing = of == "fan_ins" and held_out and correlate "train" or scoring
    for i, correlations in ipairs(scoring) do
      local row = { network = net, class = group.categories[i], r = correlations[i] }
      if of == "fan_ins" then
        row.unit, row.r = best_unit(choosing[i], correlations)
      end
      rows[#rows + 1] = row
    end
  end
  methods.record(
    "Each class's mean input among %s was correlated with %s.",
    networks.SAMPLE_NAMES[chosen.samples],
    of == "fan_ins" and ("the fan-in most like %s (Townsend 2023)"):format(held_out and "its training mean" or "it")
      or of == "means" and "its training mean"
      or "its " .. of:sub(1, -2)
  )
  return measurements.new({
    title = ("r of %s with class means"):format(
      of == "fan_ins" and "the best fan-ins" or of == "means" and "training means" or of
    ),
    keys = { "class" },
    notes = of == "fan_ins" and { "unit" } or {},
    measures = { "r" },
    ranges = { r = measurements.SIGNED_FRACTION },
    rows = rows,
  }, chosen)
end

---Correlations between networks' weights.
---@class rs.WeightCorrelations
---@field matrix rs.Matrix # r for each pair of networks
---@field values number[] # each pair once
---@field mean number
---@field sd number
---@field min number
---@field max number
---@field names string[]
---@field over string # "nothing": these networks are described, with no interval or test
---@field method string
local Correlations = {}

function Correlations:__tostring()
  local spread = #self.values > 1 and (" (sd %.3f, from %.3f to %.3f)"):format(self.sd, self.min, self.max) or ""
  local layout = "mean r %.3f%s over %s; Pearson's r of these networks only"
  return layout:format(self.mean, spread, text.count(#self.values, "pair"))
end

function Correlations:__plain() return fields.pick(self, "mean sd matrix names over method") end

local metatable = class.define {
  kind = "weight_correlations",
  noun = "correlations between weights",
  variable = "result",
  methods = Correlations,
}

---@class rs.CompareWeightsOptions
---@field of? "fan_ins"|"filters"|"patterns" # fan-ins, the default, need equal widths; the others do not
---@field layer? rs.Layer # for fan-ins; default 1
---@field target? string # for filters and patterns; default the first

---@param nets rs.Network[]
---@param of string
---@param options table
---@return rs.Matrix # a row for each network, in which the same column holds the same weight
local function flattened(nets, of, options)
  local first, first_classes
  local all = core.join(
    lists.map(nets, function(net)
      local values, classes
      if of == "fan_ins" then
        values = net:weights(options.layer)
      else
        values, classes = weights.of_classes(net, of, options.target)
      end
      first, first_classes = first or values, first_classes or classes
      local order = classes ~= first_classes and lists.pick(lists.positions(classes), first_classes)
      if values.rows ~= first.rows or values.cols ~= first.cols or order and #lists.distinct(order) ~= values.rows then
        local layout = 'the weights of %s do not pair off with those of %s; for different widths use of = "patterns"'
        check.fail(layout, text.show(net.name), text.show(nets[1].name))
      end
      return order and values:slice(order) or values
    end),
    false
  )
  return all:reshape(#nets, first.rows * first.cols)
end

---Correlates networks' weight matrices, number by number, as O'Brien and Opie did; or their filters or patterns.
---@param source rs.Networks # two or more
---@param options? rs.CompareWeightsOptions
---@return rs.WeightCorrelations
function M.compare_weights(source, options)
  local chosen = check.options(options, { of = "fan_ins", layer = check.NONE, target = check.NONE })
  local of, nets = check.choice("of", chosen.of, { "fan_ins", "filters", "patterns" }), networks.list(source)
  if #nets < 2 then check.fail "got one network; give at least two" end
  check.unused(chosen, of == "fan_ins" and "target" or "layer", "does not apply to " .. of)
  local all = standardised(flattened(nets, of, chosen))
  local correlations = centred_core.gram(all)
  local column = square.condense(correlations, "upper")
  methods.record("The networks' %s were correlated number by number, by Pearson's r.", (of:gsub("_", "-")))
  return setmetatable({
    over = "nothing",
    method = "Pearson's r",
    matrix = matrix.freeze(correlations),
    values = column:tolist(),
    mean = column:mean(),
    sd = column.rows * column.cols > 1 and column:sd() or 0 / 0,
    min = column:min(),
    max = column:max(),
    names = lists.pluck(nets, "name"),
  }, metatable)
end

return M
