-- rs.ablate: projects directions out of the hidden states, h - (h - mean) Q'Q for orthonormal rows Q, and compares the
-- loss of accuracy with that for a shuffled structure, or for random directions.
local basis = require "repspace.numbers.basis"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local hidden_states = require "repspace.content.probes.hidden_states"
local interval = require "repspace.statistics.interval"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local methods = require "repspace.results.methods"
local networks = require "repspace.content.networks"
local random = require "repspace.numbers.random"
local scores = require "repspace.network.scores"
local text = require "repspace.base.text"

local M = {}

local MOST_CONTROLS = 100000

---For each point of a structure of categories, the sum of its training samples' states about their mean.
---@param net rs.Network
---@param hidden rs.HiddenStates
---@param options table
---@return rs.Matrix
local function sums_at_points(net, hidden, options)
  local structure, names = options.structure, net.data.naming
  check.that(class.kind(structure) == "space" and structure.ids, "structure", structure, "a space of categories")
  local label, places = networks.label(net, options), lists.positions(structure.ids)
  local codes = core.select(scores.codes(names, label), networks.rows(net, "train"))
  local categories = names.categories[label]
  local means, sizes = networks.class_means(hidden.training, codes, #categories)
  local placing = matrix.new(#structure, #categories)
  for code, size in ipairs(sizes:tolist()) do
    local category = categories[code]
    if size > 0 and not places[category] then
      check.fail("the structure has no point for %s %s; add one, or say which `label`", label, text.show(category))
    end
    if size > 0 then core.set(placing, places[category], code, size) end
  end
  return core.product(placing, means - hidden.training:mean(1))
end

---@param net rs.Network
---@param given any
---@param width integer
---@return rs.Matrix
local function given_directions(net, given, width)
  given = type(given) == "function" and given(net) or given
  local directions =
    matrix.keep("directions", type(given) == "table" and type(given[1]) == "number" and { given } or given)
  if directions.cols ~= width then
    check.fail("a direction has %d numbers but the layer has %d units; give one for each", directions.cols, width)
  end
  if directions:norm() == 0 then check.fail "the directions are all zero; give one with some length" end
  return directions
end

---The directions that covary with a structure's coordinates, and a function that draws them for shuffled ones.
---@param sums rs.Matrix
---@param points rs.Matrix
---@param stream rs.Random
---@return rs.Matrix
---@return fun(): rs.Matrix
local function structure_directions(sums, points, stream)
  points = points - points:mean(1)
  local function shuffled() return core.product(points:slice(stream:permutation(points.rows)), sums, true) end
  return core.product(points, sums, true), shuffled
end

---@param net rs.Network
---@param options table
---@return table[] rows
---@return number[] # the accuracy, with the classes weighted, after each removal of the last control
local function ablate_one(net, options)
  local stream = random.new(options.seed):fork(net.digest)
  local hidden = hidden_states.new(net, options)
  local mean = hidden.training:mean(1)
  local back = mean - hidden.states
  local directions, shuffled
  if options.directions then
    directions = given_directions(net, options.directions, back.cols)
  else
    local sums, same_in_all = sums_at_points(net, hidden, options), random.new(options.seed):fork "shuffles"
    directions, shuffled = structure_directions(sums, options.structure.points, same_in_all)
  end
  local total = back:norm() ^ 2
  local function condition(name, repeats, draw)
    local correct, squares, accuracies = matrix.new(back.rows, 1), 0.0, {}
    for i = 1, repeats do
      local axes = basis.orthonormal(draw())
      local along = core.product(back, axes, false, true)
      local right = hidden:correct(
        function(states)
          return states + core.product(rawequal(states, hidden.states) and along or (mean - states):dot(axes:t()), axes)
        end
      )
      correct, accuracies[i] = correct + right, hidden:weighted(right)
      squares = squares + (along * along):sum()
    end
    return { name = name, correct = correct / repeats, variance = squares / total / repeats, accuracies = accuracies }
  end
  local rank = basis.orthonormal(directions).rows
  local conditions = {
    { name = "nothing", correct = hidden:correct(), variance = 0 / total },
    condition(shuffled and "structure" or "directions", 1, function() return directions end),
    condition("random", options.controls, function() return stream:normal(rank, back.cols) end),
    shuffled and condition("shuffled", options.controls, shuffled),
  }
  -- Any plane in which the classes differ does more harm than a random one, so a structure must beat its own shuffles.
  local control = conditions[#conditions]
  local rows = lists.map(conditions, function(each)
    local row = hidden:row(each.correct, "effect", control.correct)
    row.removed, row.variance = each.name, each.variance
    return row
  end)
  return rows, control.accuracies
end

---Every network meets the same shuffles, so the error of their mean is shared. And if the categories are a sample, an
---unrelated structure is as one more shuffle, which may do more harm than the mean in every network.
---@param rows table[]
---@param by_shuffle number[] # the networks' mean accuracy
---@param sampled boolean
local function allow_for_shuffles(rows, by_shuffle, sampled)
  local found = interval.of_mean(by_shuffle)
  local margin = found.high - found.mean
  local margins = { structure = margin * math.sqrt(sampled and #by_shuffle + 1 or 1), shuffled = 0 }
  for _, row in ipairs(rows) do
    row._control = { effect = margins[row.removed] or margin }
  end
end

---@class rs.AblateOptions: rs.InterventionOptions
---@field structure? rs.Space # such as a circle of categories: removes the directions that covary with its coordinates
---@field label? string # whose categories the structure arranges; default the target
---@field directions? rs.MatrixLike|number[]|fun(net: rs.Network): rs.MatrixLike # to remove instead, one to a row
---@field controls? integer # how many random and shuffled ones to average; default 20
---@field seed? integer # default 1

---Removes a direction or a plane from the hidden states, about their mean, beside random ones of as many dimensions.
---A structure is also set beside itself with its categories shuffled. `effect` is the loss beyond the last control's.
---@param source rs.Networks
---@param options rs.AblateOptions
---@return rs.Measurements # for what is `removed`: `accuracy`, its `variance`, and `effect`
function M.ablate(source, options)
  local none = check.NONE
  local chosen =
    hidden_states.options(options, { structure = none, label = none, directions = none, controls = 20, seed = 1 })
  if (chosen.structure == nil) == (chosen.directions == nil) then
    check.fail "say what to remove; give either `structure` or `directions`"
  end
  if chosen.directions then check.unused(chosen, "label", "is for a `structure`") end
  check.integer("controls", chosen.controls, 1, MOST_CONTROLS)
  local nets, rows, controls = networks.list(source), {}, {}
  for i, net in ipairs(nets) do
    local own
    own, controls[i] = ablate_one(net, chosen)
    lists.append(rows, own)
  end
  local sampled = chosen.structure
    and chosen.over == "both"
    and not nets[1].data.naming:is_fixed(networks.label(nets[1], chosen))
  if chosen.structure then allow_for_shuffles(rows, matrix.new(controls):mean(1):tolist(), sampled) end
  methods.record(
    "%s projected out of the hidden states, and the accuracy lost on %s was compared with the mean for %d %s.",
    chosen.structure and "The directions in which training states covaried with a structure were" or "Directions were",
    networks.SAMPLE_NAMES[chosen.samples],
    chosen.controls,
    chosen.structure and "shufflings of its categories" or "sets of random directions"
  )
  if sampled then methods.record "The interval of that effect also allowed for the spread between the shufflings." end
  return measurements.new({
    title = ("accuracy after a removal, and its effect beyond %s"):format(
      chosen.structure and "a shuffled structure's" or "random directions'"
    ),
    keys = { "removed" },
    also_over = sampled and "categories" or nil,
    measures = { "accuracy", "variance", "effect" },
    ranges = hidden_states.RANGES,
    kinds = hidden_states.KINDS,
    rows = rows,
  }, chosen)
end

return M
