local runs = require "repspace.network.run"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"
local training = require "repspace.core.training"

-- 70 rows leave a partly filled block, and the offset tests the centring.
local random = rs.random(3)
local inputs = random:normal(70, 37) + 2
local function classes(count)
  return lists.map(rs.range(1, 70), function() return random:integer(1, count) end)
end
local data = rs.dataset { inputs = inputs, labels = { kind = classes(3), side = classes(2), size = inputs:col(1) } }

local function moved(layers, direction, step)
  return lists.map(layers, function(layer, l) return layer + direction[l] * step end)
end

describe("the objective", function()
  local recipes = {
    ["softmax outputs"] = { target = "kind", hidden = 5 },
    ["unscaled inputs"] = { target = "kind", hidden = 13, scale = "none" },
    ["a tanh output"] = { target = "side", hidden = 3, output = "tanh" },
    ["logistic outputs"] = { target = { "kind", "side" }, hidden = 3, output = "logistic" },
    ["logistic outputs and squared error"] = { target = "kind", hidden = 3, output = "logistic", loss = "squared" },
    ["no hidden layer"] = { target = "kind", layers = {} },
    ["a skip connection"] = { target = "kind", layers = { { name = "h", units = 3 } }, from = { "h", "inputs" } },
    ["two targets"] = { target = { "kind", "side" }, hidden = 4 },
    ["three logistic layers"] = { target = "kind", hidden = { { 9, 14, 4 } }, activation = "logistic" },
    ["ReLU units and decay"] = { target = "kind", hidden = { { 8, 4 } }, activation = "relu", decay = 0.01 },
    ["a linear output"] = { target = "size", hidden = { { 6, 3 } }, output = "linear" },
  }
  for name in pairs(require("repspace.core.network").activations) do
    recipes[name .. " units"] = { target = "kind", hidden = { { 8, 4 } }, activation = name }
  end
  for _, name in ipairs(lists.sorted_keys(recipes)) do
    it("has the gradient and curvature that finite differences find, with " .. name, function()
      local spec = recipes[name]
      spec.data, spec.epochs = data, 0
      local net = rs.series(spec)[1]
      local run, at = runs.describe { net._run }, net._trained.layers
      run.direction = lists.map(at, function(layer, l) return rs.random(l):normal(layer.rows, layer.cols) end)
      -- With many rows, some ReLU unit would cross its kink within the step.
      local rows = rs.range(1, spec.activation == "relu" and 6 or 70)
      local function derivatives(layers)
        run.at = layers
        local loss, curvature, gradient = training.gradient_check(rows, run)
        return loss, lists.sum(lists.map(gradient, function(g, l) return (g * run.direction[l]):sum() end)), curvature
      end
      local _, slope, curvature = derivatives(at)
      -- Single-precision products put noise of about 1e-8 in the loss, so the step cannot be smaller.
      local step = 1e-4
      local loss_above, slope_above = derivatives(moved(at, run.direction, step))
      local loss_below, slope_below = derivatives(moved(at, run.direction, -step))
      support.near((loss_above - loss_below) / (2 * step), slope, 2e-4)
      support.near((slope_above - slope_below) / (2 * step), curvature, 2e-3)
      assert.is_true(math.abs(slope) > 0.005 and math.abs(curvature) > 0.05)
    end)
  end

  it("is the cross-entropy, averaged over all output elements", function()
    local net = rs.series({ data = data, target = "kind", hidden = 4, split = { 1, 0, 0 }, epochs = 5 })[1]
    local outputs, total = net:space("output").points, 0
    for row, kind in ipairs(data.labels.kind) do
      total = total - math.log(outputs:get(row, tonumber(kind)))
    end
    support.near(total / (70 * 3), net.history.train[6], 1e-6)
  end)

  it("is the mean squared error for a tanh output", function()
    local net = rs.series({ data = data, target = "side", hidden = 2, output = "tanh", epochs = 0 })[1]
    local signs = rs.matrix(70, 1, function(row) return data.labels.side[row] == "2" and 1 or -1 end)
    local squares = (net:space("output").points - signs) ^ 2
    support.near(squares:slice(net.split.train):mean(), net.history.train[1], 1e-6)
    support.near(squares:slice(net.split.validation):mean(), net.history.validation[1], 1e-6)
  end)
end)
