-- Is the structure used? Each of these changes a hidden state and runs the rest of the network.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local networks = require "repspace.content.networks"
local random = require "repspace.numbers.random"
local text = require "repspace.base.text"

local M = {}

local FRACTION, SIGNED = measurements.FRACTION, measurements.SIGNED_FRACTION
local RANGES = { accuracy = FRACTION, intact = FRACTION, variance = FRACTION, drop = SIGNED, effect = SIGNED }

---@class rs.InterventionOptions
---@field layer? integer # the hidden layer to change; default the last
---@field target? string # whose accuracy is measured; default the first
---@field samples? rs.Samples # on which it is measured; default "test"

---@param options any
---@param more table<string, any> # further defaults
---@return table
local function options_with(options, more)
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
function M.trial(net, options)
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

---Changes the hidden states in any way, and measures the accuracy of the rest of the network.
---@param source rs.Networks
---@param change fun(states: rs.Matrix, net: rs.Network): rs.MatrixLike # takes and gives a row for each sample
---@param options? rs.InterventionOptions
---@return rs.Measurements # `accuracy`, `intact` and `drop`
function M.intervene(source, change, options)
  check.callable("the second argument", change)
  local chosen = options_with(options, {})
  local rows = lists.map(networks.list(source), function(net)
    local trial = M.trial(net, chosen)
    local changed = matrix.keep("the function's result", change(trial.states:copy(), net))
    if changed.rows ~= trial.states.rows or changed.cols ~= trial.states.cols then
      local layout = "the function gave %d x %d numbers for %d x %d; keep the shape of the states"
      check.fail(layout, changed.rows, changed.cols, trial.states.rows, trial.states.cols)
    end
    local accuracy, after = trial.accuracy(changed)
    local intact, before = trial.accuracy(trial.states)
    return { network = net, accuracy = accuracy, intact = intact, drop = before - after }
  end)
  local measures = { "accuracy", "intact", "drop" }
  return measurements.new {
    title = "accuracy after the change",
    keys = {},
    measures = measures,
    ranges = RANGES,
    samples = chosen.samples,
    rows = rows,
  }
end

---@class rs.LesionOptions: rs.InterventionOptions
---@field units? integer|integer[] # to lesion together; by default each unit is lesioned alone
---@field value? "mean"|number # what a lesioned unit is held at; default "mean", its own over the training samples

---Holds hidden units still, and measures the accuracy of the rest of the network.
---@param source rs.Networks
---@param options? rs.LesionOptions
---@return rs.Measurements # `accuracy` and `drop`, for each `unit` or for the `units` together
function M.lesion(source, options)
  local chosen, rows = options_with(options, { units = check.NONE, value = "mean" }), {}
  local level = chosen.value ~= "mean" and check.number('value (unless "mean")', chosen.value)
  local together = type(chosen.units) == "number" and { chosen.units }
    or chosen.units and check.list("units", chosen.units)
  for _, net in ipairs(networks.list(source)) do
    local trial = M.trial(net, chosen)
    local width, held = trial.states.cols, level or trial.learned:mean(1)
    local _, before = trial.accuracy(trial.states)
    local alone = lists.map(lists.range(1, width), function(unit) return { unit } end)
    for _, units in ipairs(together and { together } or alone) do
      local mask = matrix.new(1, width)
      for _, unit in ipairs(units) do
        mask:set(1, check.integer("a unit", unit, 1, width), 1)
      end
      local accuracy, after = trial.accuracy(trial.states * (1 - mask) + mask * held)
      local name = #units == 1 and units[1] or table.concat(units, " ")
      rows[#rows + 1] = { network = net, unit = name, accuracy = accuracy, drop = before - after }
    end
  end
  local measures = { "accuracy", "drop" }
  return measurements.new {
    title = "accuracy after a lesion",
    keys = { "unit" },
    measures = measures,
    ranges = RANGES,
    samples = chosen.samples,
    rows = rows,
  }
end

---Orthonormal rows with the same span, less any that round-off alone sets apart.
---@param directions rs.Matrix
---@return rs.Matrix
local function orthonormal(directions)
  if directions.rows == 0 then return directions end
  local basis, longest = matrix.new(0, directions.cols), directions:norm(2):max()
  for i = 1, directions.rows do
    local row = directions:slice(i)
    for _ = 1, 2 do
      row = row - core.product(core.product(row, basis, false, true), basis)
    end
    if row:norm() > 1e-9 * longest then basis = basis:vcat(row / row:norm()) end
  end
  return basis
end

---Each training sample's point in a structure of categories.
---@param net rs.Network
---@param trial rs.Trial
---@param options table
---@return integer[]
local function places_in_structure(net, trial, options)
  local structure, names = options.structure, net.data.naming
  check.that(class.kind(structure) == "space" and structure.ids, "structure", structure, "a space of categories")
  local label, places = names:label(options.label or trial.group.label), lists.positions(structure.ids)
  return lists.map(lists.pick(names.labels[label], net.split.train), function(category)
    if not places[category] then
      check.fail("the structure has no point for %s %s; add one, or say which `label`", label, text.show(category))
    end
    return places[category]
  end)
end

---The directions to remove from one network, and for a structure a function that draws them for a shuffled one.
---@param net rs.Network
---@param trial rs.Trial
---@param options table
---@return rs.Matrix
---@return (fun(stream: rs.Random): rs.Matrix)?
local function directions_for(net, trial, options)
  local centred = trial.learned - trial.learned:mean(1)
  if options.directions then
    local given = type(options.directions) == "function" and options.directions(net) or options.directions
    local directions =
      matrix.keep("directions", type(given) == "table" and type(given[1]) == "number" and { given } or given)
    if directions.cols ~= centred.cols then
      check.fail(
        "a direction has %d numbers but the layer has %d units; give one for each",
        directions.cols,
        centred.cols
      )
    end
    if directions:norm() == 0 then check.fail "the directions are all zero; give one with some length" end
    return directions
  end
  local places, points = places_in_structure(net, trial, options), options.structure.points
  local function covariance(at)
    local coordinates = at:slice(places)
    return core.product(coordinates - coordinates:mean(1), centred, true)
  end
  return covariance(points), function(stream) return covariance(points:slice(stream:permutation(points.rows))) end
end

---@param net rs.Network
---@param options table
---@param stream rs.Random
---@return table[] rows
local function ablate_one(net, options, stream)
  local trial = M.trial(net, options)
  local centred = trial.states - trial.learned:mean(1)
  local directions, shuffled = directions_for(net, trial, options)
  local basis, total = orthonormal(directions), centred:norm() ^ 2
  local function condition(name, repeats, draw)
    local row = { network = net, removed = name, accuracy = 0.0, weighted = 0.0, variance = 0.0 }
    for _ = 1, repeats do
      local axes = orthonormal(draw(stream))
      local along = core.product(centred, axes, false, true)
      local accuracy, weighted = trial.accuracy(trial.states - core.product(along, axes))
      row.accuracy, row.weighted = row.accuracy + accuracy / repeats, row.weighted + weighted / repeats
      row.variance = row.variance + (axes.rows > 0 and along:norm() ^ 2 or 0) / total / repeats
    end
    return row
  end
  local rows = {
    condition("nothing", 1, function() return matrix.new(0, basis.cols) end),
    condition(shuffled and "structure" or "directions", 1, function() return directions end),
    condition("random", options.controls, function() return stream:normal(basis.rows, basis.cols) end),
    shuffled and condition("shuffled", options.controls, shuffled),
  }
  for _, row in ipairs(rows) do
    row.effect = rows[3].weighted - row.weighted
  end
  return rows
end

---@class rs.AblateOptions: rs.InterventionOptions
---@field structure? rs.Space # such as a circle of categories: removes the directions that covary with its coordinates
---@field label? string # whose categories the structure arranges; default the target
---@field directions? rs.MatrixLike|number[]|fun(net: rs.Network): rs.MatrixLike # to remove instead, one to a row
---@field controls? integer # how many random and shuffled ones to average for each network; default 20
---@field seed? integer # default 1

---Removes a direction or a plane from the hidden states, about their mean, beside random ones of as many dimensions.
---A structure is also set beside itself with its categories shuffled.
---@param source rs.Networks
---@param options rs.AblateOptions
---@return rs.Measurements # for what is `removed`: `accuracy`, its `variance`, and `effect`, the loss beyond random's
function M.ablate(source, options)
  local none = check.NONE
  local chosen = options_with(options, { structure = none, label = none, directions = none, controls = 20, seed = 1 })
  if (chosen.structure == nil) == (chosen.directions == nil) then
    check.fail "say what to remove; give either `structure` or `directions`"
  end
  check.integer("controls", chosen.controls, 1)
  local stream, rows = random.new(chosen.seed), {}
  for _, net in ipairs(networks.list(source)) do
    local own = ablate_one(net, chosen, stream:fork(net.digest))
    table.move(own, 1, #own, #rows + 1, rows)
  end
  local measures = { "accuracy", "variance", "effect" }
  return measurements.new {
    title = "accuracy after a removal",
    keys = { "removed" },
    measures = measures,
    ranges = RANGES,
    samples = chosen.samples,
    rows = rows,
  }
end

---@class rs.WalkOptions
---@field from string|number # the category whose prototype the walk starts at
---@field to string|number
---@field steps? integer # default 20
---@field layer? integer # a hidden layer; default the last
---@field target? string # whose outputs are read; default the first
---@field label? string # whose categories `from` and `to` are; default the target
---@field samples? rs.Samples # whose means are the prototypes; default "test"

---@param net rs.Network
---@param options table
---@param positions rs.Matrix # a column, from 0 to 1
---@param rows table[] # to add to
local function walk_one(net, options, positions, rows)
  local layer, group = networks.hidden_layer(net, options.layer), networks.group(net, options.target)
  local space, names = net:space(layer), net.data.naming
  local label, samples = names:label(options.label or group.label), networks.rows(net, options.samples)
  local function prototype(end_name)
    local name = type(options[end_name]) == "number" and text.exact(options[end_name]) or options[end_name]
    name = check.choice(end_name, name, names.categories[label])
    local members = lists.filter(samples, function(row) return names.labels[label][row] == name end)
    if #members == 0 then
      local layout = "%s has no %s sample of %s; hold more out with `split`, or train with stratify = true"
      check.fail(layout, text.show(net.name), options.samples, text.show(name))
    end
    return space.points:slice(members):mean(1)
  end
  local states = (1 - positions) * prototype "from" + positions * prototype "to"
  local outputs = networks.by_class(net:apply(states, "output", { from = layer }), group)
  for step, winner in ipairs(networks.classify(net, group, states, layer)) do
    for i, name in ipairs(group.categories) do
      local row = { network = net, position = positions:get(step, 1), class = name, output = outputs:get(step, i) }
      rows[#rows + 1], row.chosen = row, i == winner and 1.0 or 0.0
    end
  end
end

---Walks in a straight line from one category's prototype to another's, and reads the outputs on the way.
---@param source rs.Networks
---@param options rs.WalkOptions
---@return rs.Measurements # for each `position` (0 to 1) and `class`: its `output`, and whether it is `chosen` (0 or 1)
function M.walk(source, options)
  local none = check.NONE
  local chosen = check.options(
    options,
    { from = none, to = none, steps = 20, layer = "hidden", target = none, label = none, samples = "test" }
  )
  local steps, rows = check.integer("steps", chosen.steps, 1, 10000), {}
  local ranges = { chosen = FRACTION, output = FRACTION }
  for _, net in ipairs(networks.list(source)) do
    walk_one(net, chosen, matrix.column(lists.range(0, steps)) / steps, rows)
    if net.output ~= "softmax" then ranges.output = SIGNED end
  end
  return measurements.new {
    title = ("outputs from %s to %s"):format(chosen.from, chosen.to),
    keys = { "position", "class" },
    measures = { "output", "chosen" },
    ranges = ranges,
    samples = chosen.samples,
    rows = rows,
  }
end

return M
