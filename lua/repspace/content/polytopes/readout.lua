-- A classifier's last layer and the points that it reads, from one of our networks or from anyone's weights.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local networks = require "repspace.content.networks"
local spaces = require "repspace.geometry.space"
local text = require "repspace.base.text"

local M = {}

---@class rs.Readout
---@field points rs.Matrix # every sample's hidden state
---@field naming rs.Naming
---@field logits rs.Matrix
---@field weights rs.Matrix # units x outputs
---@field biases rs.Matrix
---@field output string
---@field groups rs.OutputGroup[]
---@field box number[]
---@field network? rs.Network

---@param net rs.Network
---@param options table
---@return rs.Readout
local function of_network(net, options)
  check.unused(options, "weights biases output classes", "is for a space, since a network has its own")
  local data, layer = options.data or net.data, networks.hidden_layer(net, #net.widths)
  check.that(class.kind(data) == "dataset", "data", data, "a data set")
  local bypass = networks.bypass(net, layer)
  if bypass then
    check.fail("%s as well as the last hidden layer, so its regions there are not fixed; use rs.probe on that", bypass)
  end
  local points = net:space(layer, data).points
  local targets = type(options.target) == "table" and check.list("target", options.target) or { options.target }
  local groups = lists.distinct(lists.map(targets, function(target) return networks.group(net, target) end))
  groups = #groups > 0 and groups or { networks.group(net) }
  if options.label == nil then networks.label(net, {}) end -- A matrix of targets has none to stand in.
  local weights, biases = net:weights "output"
  return {
    points = points,
    naming = data.naming,
    logits = net:apply(points, "logits", { from = layer }),
    weights = weights,
    biases = biases,
    output = net.output,
    groups = groups,
    box = networks.box(net, layer),
    network = net,
  }
end

---@param space rs.Space
---@param options table
---@param outputs integer
---@return rs.OutputGroup
local function group_of_space(space, options, outputs)
  local label = spaces.category_label(space, options.target)
  local classes = naming.texts("classes", options.classes or space.naming.categories[label])
  if lists.find_repeat(classes) then check.fail "a class is listed twice; list each output's class once" end
  local group = { label = label, categories = classes, first = 1, count = outputs }
  if outputs == 1 and #classes == 2 then
    group.negative, group.positive = classes[1], classes[2]
  elseif #classes ~= outputs then
    check.fail("got %d outputs for %d classes; name each output's class with `classes`", outputs, #classes)
  end
  return group
end

---@param space rs.Space
---@param options table
---@return rs.Readout
local function of_space(space, options)
  check.unused(options, "data samples", "is for a network")
  local points, weights = space.points, matrix.keep("weights", options.weights)
  if weights.rows ~= points.cols then
    local layout = "weights has %s but the space has %s; give a row for each dimension and a column for each output"
    check.fail(layout, text.count(weights.rows, "row"), text.count(points.cols, "dimension"))
  end
  local biases = options.biases or matrix.new(1, weights.cols)
  biases = matrix.keep("biases", type(biases) == "table" and type(biases[1]) == "number" and { biases } or biases)
  if biases.rows * biases.cols ~= weights.cols then
    check.fail("got %d biases for %d outputs; give one for each", biases.rows * biases.cols, weights.cols)
  end
  biases = biases:reshape(1, weights.cols)
  local low, high = points:min(), points:max()
  local output = options.output or weights.cols == 1 and "tanh" or "softmax"
  check.that(output ~= "softmax" or weights.cols > 1, "output", output, '"tanh" for a single output')
  return {
    points = points,
    naming = space.naming,
    logits = core.product(points, weights) + biases,
    weights = weights,
    biases = biases,
    output = check.choice("output", output, { "softmax", "tanh", "logistic" }),
    groups = { group_of_space(space, options, weights.cols) },
    box = { low, high > low and high or low + 1 },
  }
end

---@param source any
---@param options table # those of rs.polytopes
---@return rs.Readout
function M.new(source, options)
  local make = ({ network = of_network, space = of_space })[class.kind(source)]
  check.that(make, "the first argument", source, "one network, such as nets[1], or a space and its output `weights`")
  local readout = make(source, options)
  local box = options.box and check.ends("box", options.box) or readout.box
  local low, high = check.number("the box's low end", box[1]), check.number("the box's high end", box[2])
  check.that(high > low, "the box's high end", high, "more than its low end")
  readout.box = { low, high, low = low, high = high }
  return readout
end

---A bound as a plane in hidden space.
---@param readout rs.Readout
---@param bound rs.Bound
---@return rs.Plane
function M.plane(readout, bound)
  local function logit(column)
    if column == 0 then return matrix.new(readout.weights.rows, 1), 0 end
    return readout.weights:slice(nil, column), readout.biases:get(1, column)
  end
  local plus, plus_bias = logit(bound.plus)
  local minus, minus_bias = logit(bound.minus)
  local normal, offset = plus - minus, plus_bias - minus_bias - bound.least
  -- Outputs that tie everywhere must not both claim the space.
  if bound.strict and offset == 0 and normal:abs():max() == 0 then offset = -1 end
  return { normal = normal:tolist(), offset = offset }
end

return M
