-- What weights represent: fan-ins (Townsend 2023, section 4.1), and filters and patterns (Haufe et al. 2014).
-- A class's filter is the mean gradient of its logit with respect to the inputs x, and its pattern is cov(x) filter.
-- Both are taken over the training rows, or a pattern would be made of the test rows that it is compared with.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local groups = require "repspace.data.group"
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local naming = require "repspace.geometry.naming"
local network_core = require "repspace.core.network"
local networks = require "repspace.content.networks"
local spaces = require "repspace.geometry.space"

local M = {}

local METHODS = {
  filters = "A class's filter was the mean gradient of its logit with respect to the inputs, over %s.",
  patterns = "A class's pattern was the inputs' covariance times the mean gradient of its logit (Haufe et al. 2014), "
    .. "both over %s.",
}

---@class rs.FilterOptions
---@field target? string # whose classes; default the first
---@field samples? rs.Samples # over which the gradient and the covariance are taken; default "train"

---@class rs.FanInOptions
---@field layer? rs.Layer # default 1; the weights are as `net:weights` gives them

---One result for one network, and for several a group, or a list if their names repeat.
---@param source rs.Networks
---@param make fun(net: rs.Network): rs.Space
---@return any
local function for_each(source, make)
  local made = lists.map(networks.list(source), make)
  if class.kind(source) == "network" then return made[1] end
  local names = lists.pluck(made, "name")
  return lists.find_repeat(names) and made or groups.new(made)
end

---The weights into each unit of a layer, as a space with one point for each unit.
---@param source rs.Networks # a network, or several for a group of spaces
---@param options? rs.FanInOptions
---@return rs.Space|rs.Group
function M.fan_ins(source, options)
  local layer, namings = check.options(options, { layer = 1 }).layer, {}
  return for_each(source, function(net)
    local points = net:weights(layer):t()
    local names = namings[points.rows] or naming.new(points.rows, { ids = lists.range(1, points.rows) })
    namings[points.rows] = names
    return spaces.assemble(points, names, nil, { name = net.name, network = net, layer = "fan-ins" })
  end)
end

---Each class's logit less the mean logit, or each numeric output or column of a matrix of patterns.
---@param net rs.Network
---@param target? string
---@return fun(weights: rs.Matrix): rs.Matrix # gives the weights into those, from the weights into the outputs
---@return string[] classes
---@return string label
local function contrasts(net, target)
  local task = net._run.task
  if #task.answers == 0 and not net.recipe.autoencoder then
    local names = net.target and task.target_labels or lists.map(lists.range(1, task.outputs), tostring)
    local wanted = target == nil and names or { check.choice("target", target, names) }
    return function(weights) return weights:slice(nil, lists.pick(lists.positions(names), wanted)) end, wanted, "target"
  end
  local group = networks.group(net, target)
  return function(weights)
    weights = networks.by_class(weights, group)
    return weights - weights:mean(2)
  end,
    group.categories,
    group.label
end

---The mean, over some rows, of each contrast's gradient with respect to each hidden layer's net inputs.
---@param net rs.Network
---@param contrast fun(weights: rs.Matrix): rs.Matrix
---@param rows integer[]
---@return rs.Matrix[] # for each layer, contrasts x units
local function mean_gradients(net, contrast, rows)
  local depth = #net.widths
  local slopes = lists.map(
    net.widths,
    function(_, layer)
      return network_core.derivatives(net.layers[layer].activation, core.select(net:space(layer).points, rows))
    end
  )
  local direct = lists.map(net.widths, function(_, layer)
    local weights = layers.weights_from(net, depth + 1, layer)
    return weights and contrast(weights):t() or false
  end)
  if depth <= 1 then return { direct[1] and direct[1] * slopes[1]:mean(1) } end
  local weights, means = lists.map(net.widths, function(_, layer) return (layers.weights(net, layer)) end), {}
  for output = 1, direct[depth].rows do
    local sums = lists.map(direct, function(each) return each and each:slice(output) end)
    for layer = depth, 1, -1 do
      local gradients = slopes[layer] * sums[layer]
      means[layer] = lists.append(means[layer] or {}, { gradients:mean(1) })
      for i, source in ipairs(net.layers[layer].from) do
        local back = source.layer and core.product(gradients, weights[layer][i], false, true)
        if back then sums[source.layer] = sums[source.layer] and back + sums[source.layer] or back end
      end
    end
  end
  return lists.map(means, function(each) return core.join(each, false) end)
end

---A network's filter for each class, or its pattern: the inputs' covariance times the filter. The covariance is never
---formed, since images have too many pixels. Labels that it reads keep each row's own values.
---@param net rs.Network
---@param kind "filters"|"patterns"
---@param target? string
---@param samples? rs.Samples
---@return rs.Matrix points, string[] classes, string label
function M.of_classes(net, kind, target, samples)
  local rows = networks.rows(net, samples or "train")
  methods.record(METHODS[kind], networks.SAMPLE_NAMES[samples or "train"])
  if layers.is_recurrent(net) then
    check.fail("a recurrent network's outputs depend on earlier inputs too, so it has no %s; use rs.fan_ins", kind)
  end
  local contrast, classes, label = contrasts(net, target)
  local direct = layers.input_weights(net, #net.layers)
  local filters = direct and contrast(direct):t() or matrix.new(#classes, networks.input_weights(net).rows)
  for layer, gradients in ipairs(mean_gradients(net, contrast, rows)) do
    local weights = layers.input_weights(net, layer)
    filters = weights and filters + core.product(gradients, weights, false, true) or filters
  end
  if kind == "filters" then return filters, classes, label end
  local centred = core.select(net.data.inputs, rows) - core.group_means(net.data.inputs, { rows })
  local scores = core.product(filters, centred, false, true) / math.max(centred.rows - 1, 1)
  return core.product(scores, centred), classes, label
end

---@param source rs.Networks
---@param options? rs.FilterOptions
---@param kind "filters"|"patterns"
---@return rs.Space|rs.Group
local function in_input_space(source, options, kind)
  local chosen, namings = check.options(options, { target = check.NONE, samples = "train" }), {}
  return for_each(source, function(net)
    local points, classes, label = M.of_classes(net, kind, chosen.target, chosen.samples)
    namings[classes] = namings[classes] or naming.of_categories(classes, label, net.data.naming:is_fixed(label))
    return spaces.assemble(points, namings[classes], label, { name = net.name, network = net, layer = kind })
  end)
end

---What a network is sensitive to: the gradient of each class's logit, less the mean logit, over the training rows.
---@param source rs.Networks # a network of any depth, or several for a group of spaces
---@param options? rs.FilterOptions
---@return rs.Space|rs.Group # one point for each class, in input coordinates
function M.filters(source, options) return in_input_space(source, options, "filters") end

---What a network takes each class to look like: the training inputs' covariance times its filter.
---@param source rs.Networks # a network of any depth, or several for a group of spaces
---@param options? rs.FilterOptions
---@return rs.Space|rs.Group # one point for each class, in input coordinates
function M.patterns(source, options) return in_input_space(source, options, "patterns") end

return M
