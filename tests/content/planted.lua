-- A stand-in for a network, with weights chosen by hand so that every answer about it is known.
local lists = require "repspace.base.lists"
local rs = require "repspace"

local ACTIVATE = {
  tanh = function(z) return z:tanh() end,
  logistic = function(z) return 1 / (1 + (-z):exp()) end,
  relu = function(z) return (z + z:abs()) / 2 end,
}

local Planted = { __kind = "network", __noun = "a network" }
Planted.__index = Planted

function Planted:number(layer)
  return ({ input = 0, hidden = #self.widths, output = #self.layers, logits = #self.layers })[layer or "hidden"]
    or layer
end

function Planted:weights(layer)
  local own = self.layers[self:number(layer)]
  return rs.matrix(own[1]), rs.matrix { own[2] or rs.matrix(1, rs.matrix(own[1]).cols):row(1) }
end

function Planted:apply(states, layer, options)
  for i = self:number(options and options.from or "input") + 1, self:number(layer or "output") do
    local weights, biases = self:weights(i)
    states = rs.matrix(states):dot(weights) + biases
    states = i < #self.layers and ACTIVATE[self.activation](states) or states
  end
  return (layer or "output") == "output" and states:exp() / states:exp():sum(2) or states
end

function Planted:space(layer)
  local states = self:apply(self.data.inputs, layer or "hidden")
  return self.data:with_inputs(states):space "kind"
end

function Planted:predictions() return lists.pick(self.data.categories.kind, self:apply(self.data.inputs):argmax(2)) end

-- `layers` lists {weights, biases}; the last are softmax outputs for the categories of `kinds`.
return function(inputs, kinds, layers, activation)
  local data = rs.dataset { inputs = inputs, labels = { kind = kinds } }
  local net = { data = data, layers = layers, activation = activation or "tanh", output = "softmax", widths = {} }
  for i = 1, #layers - 1 do
    net.widths[i] = rs.matrix(layers[i][1]).cols
  end
  net.groups = { { label = "kind", categories = data.categories.kind, first = 1, count = #data.categories.kind } }
  net.name, net.digest, net.target, net.hidden = "planted", "planted", "kind", net.widths[#net.widths]
  net.split = { train = rs.range(1, #data), validation = {}, test = rs.range(1, #data) }
  net.architecture = #net.widths == 1 and net.hidden or table.concat(net.widths, "-")
  return setmetatable(net, Planted)
end
