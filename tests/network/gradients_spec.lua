local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local runs = require "repspace.network.run"
local support = require "support"
local training = require "repspace.core.training"

local ROWS = 41

-- Sequences of unequal lengths, whose rows are interleaved.
local function random_data(random)
  local function label(count)
    return lists.map(rs.range(1, ROWS), function(row) return row <= count and row or random:integer(1, count) end)
  end
  return rs.dataset {
    inputs = random:normal(ROWS, 5) + 1,
    features = { "a", "b", "c", "d", "e" },
    labels = { word = label(4), mood = label(3), run = label(7), kind = label(3), side = label(2) },
  }
end

local OUTPUTS = {
  { output = "softmax", target = { "kind", "side" } },
  { output = "softmax", target = "kind", loss = "squared" },
  { output = "logistic", target = { "kind", "side" } },
  { output = "logistic", target = "kind", loss = "squared" },
  { output = "tanh", target = "side" },
  { output = "linear", target = rs.random(1):normal(ROWS, 19) },
}

local function random_recipe(seed)
  local random, layers = rs.random(seed), {}
  local function any_of(list) return list[random:integer(1, #list)] end
  local function sources(number)
    local from = { number > 1 and "layer" .. number - 1 or any_of { "word", "inputs", { "d", "b" } } }
    local others =
      { "mood", number > 1 and any_of { "word", "inputs", { "c", "a" } } or nil, number > 2 and "layer1" or nil }
    return lists.append(from, lists.filter(others, function() return random:integer(1, 2) == 1 end))
  end
  for number = 1, seed % 4 do
    local from, name = sources(number), "layer" .. number
    if random:integer(1, 2) == 1 then table.insert(from, random:integer(1, #from + 1), name) end
    local activation = any_of { "tanh", "logistic", "linear", "relu" }
    layers[number] = { name = name, units = any_of { 1, 3, 17, 70 }, activation = activation, from = from }
  end
  return fields.merge(OUTPUTS[seed % #OUTPUTS + 1], {
    data = random_data(random),
    layers = layers,
    from = sources(#layers + 1),
    sequence = "run",
    split = { 1, 0, 0 },
    start = 0.15,
    biases = any_of { true, true, { output = false }, -0.5 },
    decay = any_of { 0, 0.01 },
    seed = seed,
  })
end

local function moved(layers, direction, step)
  return lists.map(layers, function(layer, l) return layer + direction[l] * step end)
end

describe("on a random wiring", function()
  for seed = 1, 36 do
    it(("the gradient is that of finite differences, in double and in single precision (%d)"):format(seed), function()
      local spec = random_recipe(seed)
      local net = rs.series(fields.merge(spec, { epochs = 0 }))[1]
      local run, at = runs.describe { net._run }, net._trained.layers
      run.direction = lists.map(at, function(layer, l)
        local direction = rs.random(l):normal(layer.rows, layer.cols)
        for unit = 1, run.layers[l].bias and layer.rows or 0 do
          direction:set(unit, layer.cols, 0)
        end
        return direction
      end)
      local function derivatives(layers)
        run.at = layers
        return training.gradient_check(rs.range(1, ROWS), run)
      end
      -- A short step crosses no ReLU's kink. But outputs on numbers alone have products in single precision.
      local step, _, _, gradient = #spec.layers > 0 and 1e-7 or 1e-3, derivatives(at)
      local slope = lists.sum(lists.map(gradient, function(g, l) return (g * run.direction[l]):sum() end))
      local difference = derivatives(moved(at, run.direction, step)) - derivatives(moved(at, run.direction, -step))
      assert.is_true(math.abs(slope) > 1e-4)
      support.near(difference / (2 * step), slope, #spec.layers > 0 and 1e-6 or 1e-4)

      -- One step of rate 1 on all the rows takes away the gradient.
      local stepped =
        rs.series(fields.merge(spec, { optimiser = "sgd", rate = 1, momentum = 0, batch = 99, epochs = 1 }))[1]
      for l, layer in ipairs(stepped._trained.layers) do
        support.near(gradient[l], at[l] - layer, 1e-5)
      end
    end)
  end

  it("the loss in training is that of the outputs that the network gives afterwards", function()
    for seed = 2, 26, #OUTPUTS do
      local net = rs.series(fields.merge(random_recipe(seed), { epochs = 4, decay = 0 }))[1]
      local y, t = net:space("output").points, net._run.task.truth
      support.near(-(t * y:log() + (1 - t) * (1 - y):log()):mean(), net.history.train[5], 1e-9)
    end
  end)
end)

describe("a recurrent layer", function()
  local random = rs.random(2)
  local x, y = random:normal(9, 2), random:normal(9, 1)
  local data = rs.dataset { inputs = x, labels = { run = { 1, 1, 1, 1, 1, 1, 2, 2, 2 } } }
  local into, out = random:normal(5, 3) / 2, random:normal(3, 1)
  local spec = {
    data = data,
    target = y,
    output = "linear",
    layers = { { name = "state", units = 3, from = { "inputs", "state" }, activation = "logistic" } },
    sequence = "run",
    start = { state = into, output = out },
    biases = false,
    split = { 1, 0, 0 },
    optimiser = "sgd",
    summed = true,
    rate = 1,
    momentum = 0,
    epochs = 1,
  }
  local function next_state(row, state, weights) return 1 / (1 + (-x:slice(row):hcat(state):dot(weights)):exp()) end

  -- Half the squared error, where only each row's last few steps have the changed weights.
  local function loss(changed, through)
    local total = 0
    for row = 1, 9 do
      local state = rs.matrix(1, 3, 0.5)
      for step = row <= 6 and 1 or 7, row do
        state = next_state(step, state, step >= row - through and changed or into)
      end
      total = total + (state:dot(out):get(1, 1) - y:get(row, 1)) ^ 2 / 2
    end
    return total
  end

  for _, through in ipairs { 0, 1, 2, 4, 5, 100 } do
    it(("sends each row's error back through %d steps"):format(through), function()
      local expected = rs.matrix(5, 3, function(i, j)
        local step = rs.matrix(5, 3, function(k, l) return k == i and l == j and 1e-6 or 0 end)
        return (loss(into + step, through) - loss(into - step, through)) / 2e-6
      end)
      local net = rs.series(fields.merge(spec, { through = through, batch = 9 }))[1]
      support.near(expected, into - net:weights "state", 1e-5)
    end)
  end

  it("carries its state from one batch to the next when batches count rows", function()
    local state, w, v = rs.matrix(1, 3, 0.5), into, out
    for row = 1, 9 do
      local input = x:slice(row):hcat(state)
      state = next_state(row, state, w)
      local wrong = state:dot(v) - y:slice(row)
      w, v = w - input:t():dot(wrong:dot(v:t()) * state * (1 - state)) * 0.3, v - state:t():dot(wrong) * 0.3
    end
    local net = rs.series(fields.merge(spec, { sequence = true, through = 0, batch = 1, rate = 0.3 }))[1]
    support.near(w, (net:weights "state"), 1e-5)
    support.near(v, (net:weights "output"), 1e-5)
  end)

  it("takes a step for each batch of sequences, and for each batch of rows if through is 0", function()
    -- Adam's first steps are each as long as the rate, while the gradient holds steady.
    local steady = fields.merge(spec, { target = y * 0 + 100, optimiser = "adam", rate = 1e-4 })
    steady.momentum = nil
    local function steps(changes)
      local net = rs.series(fields.merge(steady, changes))[1]
      return math.floor((net:weights "output" - out):mean() / 1e-4 + 0.5)
    end
    assert.same(
      { 2, 1, 3 },
      { steps { batch = 1 }, steps { batch = 2, through = 1 }, steps { batch = 3, through = 0 } }
    )
  end)
end)

describe("the steps of descent", function()
  local x, y = rs.random(1):normal(6, 3), rs.random(2):normal(6, 2)
  local start = rs.random(3):normal(4, 2)
  local function train(changes)
    local given = { weights = start:slice { 1, 2, 3 }, biases = start:slice(4) }
    local spec = { data = rs.dataset { inputs = x }, target = y, layers = {}, start = { output = given }, epochs = 5 }
    local weights, biases = rs.series(fields.merge(spec, { split = { 1, 0, 0 }, batch = 6 }, changes))[1]:weights()
    return weights:vcat(biases)
  end
  local padded = x:hcat(rs.matrix(6, 1, 1))

  it("follow momentum, with a margin, a warm-up and shrinking", function()
    local w, velocity = start, 0
    for epoch = 1, 5 do
      local wrong = padded:dot(w) - y
      wrong = wrong * ((wrong:abs() - 0.7):sign() + 1) / 2
      velocity = (epoch <= 2 and 0.5 or 0.9) * velocity - padded:t():dot(wrong) * (epoch <= 2 and 0.01 or 0.03)
      w = (w + velocity) * 0.98
    end
    local warm_up = { epochs = 2, rate = 0.01, momentum = 0.5 }
    support.near(
      w,
      train { optimiser = "sgd", rate = 0.03, summed = true, margin = 0.7, shrink = 0.02, warm_up = warm_up },
      1e-5
    )
  end)

  it("follow Adam, whose decay leaves the biases alone", function()
    local w, mean, square = start, 0, 0
    for step = 1, 5 do
      local gradient = padded:t():dot(padded:dot(w) - y) * 2 / 12 + w * { { 0.3 }, { 0.3 }, { 0.3 }, { 0 } }
      mean, square = 0.9 * mean + gradient * 0.1, 0.999 * square + gradient ^ 2 * 0.001
      w = w - mean / (1 - 0.9 ^ step) * 0.1 / ((square / (1 - 0.999 ^ step)):sqrt() + 1e-8)
    end
    support.near(w, train { optimiser = "adam", rate = 0.1, decay = 0.3 }, 1e-5)
  end)
end)
