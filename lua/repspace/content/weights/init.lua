-- What weights represent: fan-ins (Townsend 2023, section 4.1), and filters and patterns (Haufe et al. 2014).
-- A class's filter is the mean gradient of its logit with respect to the inputs x, and its pattern is cov(x) filter.
-- Both are taken over the training rows, or a pattern would be made of the test rows that it is compared with.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local groups = require "repspace.data.group"
local lists = require "repspace.base.lists"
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
---@field layer? integer|"output" # default 1, whose weights are in unscaled input coordinates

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

---The weights into each class's logit less the mean logit, or into each numeric output.
---@param net rs.Network
---@param target? string
---@return rs.Matrix weights # units x classes
---@return string[] classes
---@return string label
local function contrasts(net, target)
  local weights = net:weights "output"
  if net.output == "linear" and net.target then
    local names = lists.pluck(net.groups, "label")
    local wanted = target == nil and names or { check.choice("target", target, names) }
    return weights:slice(nil, lists.pick(lists.positions(names), wanted)), wanted, "target"
  end
  local group = networks.group(net, target)
  weights = networks.by_class(weights, group)
  return weights - weights:mean(2), group.categories, group.label
end

---The mean, over some rows, of each output's gradient with respect to the first hidden layer's net inputs.
---@param net rs.Network
---@param outputs rs.Matrix # the last hidden layer's units x outputs
---@param rows integer[]
---@return rs.Matrix # outputs x the first hidden layer's units
local function mean_gradients(net, outputs, rows)
  local slopes = lists.map(
    net.widths,
    function(_, layer) return network_core.derivatives(net.activation, core.select(net:space(layer).points, rows)) end
  )
  if #slopes == 1 then return outputs:t() * slopes[1]:mean(1) end
  local weights = lists.map(net.widths, function(_, layer) return layer > 1 and net:weights(layer) end)
  return core.join(
    lists.map(outputs:t():totable(), function(into_output)
      local gradients = slopes[#slopes] * { into_output }
      for layer = #slopes, 2, -1 do
        gradients = core.product(gradients, weights[layer], false, true) * slopes[layer - 1]
      end
      return gradients:mean(1)
    end),
    false
  )
end

---A network's filter for each class, or its pattern: the inputs' covariance times the filter. The covariance is never
---formed, since images have too many pixels.
---@param net rs.Network
---@param kind "filters"|"patterns"
---@param target? string
---@param samples? rs.Samples
---@return rs.Matrix points, string[] classes, string label
function M.of_classes(net, kind, target, samples)
  local rows = networks.rows(net, samples or "train")
  methods.record(METHODS[kind], networks.SAMPLE_NAMES[samples or "train"])
  local outputs, classes, label = contrasts(net, target)
  local filters = core.product(mean_gradients(net, outputs, rows), (net:weights(1)), false, true)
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
