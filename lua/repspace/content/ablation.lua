-- Removes directions from a hidden space, and sets the harm beside that of removing others.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local networks = require "repspace.content.networks"
local random = require "repspace.numbers.random"
local text = require "repspace.base.text"
local trials = require "repspace.content.trial"

local M = {}

local MOST_CONTROLS = 100000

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
  local trial = trials.new(net, options)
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
  local chosen = trials.options(options, { structure = none, label = none, directions = none, controls = 20, seed = 1 })
  if (chosen.structure == nil) == (chosen.directions == nil) then
    check.fail "say what to remove; give either `structure` or `directions`"
  end
  check.integer("controls", chosen.controls, 1, MOST_CONTROLS)
  local stream, rows = random.new(chosen.seed), {}
  for _, net in ipairs(networks.list(source)) do
    local own = ablate_one(net, chosen, stream:fork(net.digest))
    lists.append(rows, own)
  end
  local measures = { "accuracy", "variance", "effect" }
  return measurements.new {
    title = "accuracy after a removal",
    keys = { "removed" },
    measures = measures,
    ranges = trials.RANGES,
    samples = chosen.samples,
    rows = rows,
  }
end

return M
