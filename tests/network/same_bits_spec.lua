local support = require "support"

local PREAMBLE = [[
local rs = require "repspace"
local function data(rows, cols)
  local random, kinds, tags, runs = rs.random(rows), {}, {}, {}
  for row = 1, rows do kinds[row], tags[row], runs[row] = row % 3 + 1, row % 7, math.floor(math.sqrt(row * 4)) end
  local inputs = random:normal(3, cols):slice(kinds) / 3 + random:normal(rows, cols)
  return rs.dataset{inputs = inputs, labels = {kind = kinds, tag = tags, run = runs}}
end
local function recurrent(units) return {{name = "r", units = units, from = {"inputs", "r", "tag"}}} end
for _, spec in ipairs{RECIPES} do
  spec.split = spec.split or not spec.stratify and {1, 0, 0} or nil
  spec.target = not spec.autoencoder and "kind" or nil
  local nets = rs.series(spec)
  local before = nets:untrained()
  for i, net in ipairs(nets) do
    assert(net.digest ~= before[i].digest, "validation kept the starting weights, so training goes untested")
    print(net.digest:sub(1, 16), ("%a"):format(net:space("output").points:sd()), ("%a"):format(net.history.train[2]))
  end
end
]]

-- If a digest changes on purpose, raise the version of those numerics in src/network/model.h.
local CASES = {
  -- Both routes, every activation, and a network that threads share, with more than one chunk of rows.
  {
    name = "a stack of layers by scaled conjugate gradient",
    numerics = { "scg_numerics", 1 },
    digest = "0829c65bc3ea9077",
    recipes = [[
  {data = data(150, 21), hidden = {2, 7, 13}, epochs = 40, scale = "none"},
  {data = data(90, 5), hidden = 3, epochs = 40, output = "tanh", scale = "standard", stratify = true},
  {data = data(20, 700), hidden = 11, epochs = 20},
  {data = data(20, 300), hidden = 5, epochs = 20, autoencoder = true},
  {data = data(90, 9), hidden = {{17, 5}}, epochs = 15, activation = "relu", decay = 0.001},
  {data = data(90, 9), hidden = 6, epochs = 15, activation = "logistic"},
  {data = data(1500, 100), hidden = {{40, 15}}, epochs = 3},
]],
  },
  {
    name = "other wirings by scaled conjugate gradient",
    numerics = { "scg_numerics", 1 },
    digest = "01e5a28141e4f252",
    recipes = [[
  {data = data(90, 5), layers = {}, from = {"inputs", "tag"}, epochs = 10, output = "logistic", start = {sd = 0.1}},
  {data = data(90, 5), hidden = 4, epochs = 10, output = "logistic"},
  {data = data(400, 30), layers = recurrent(90), sequence = "run", epochs = 3, loss = "squared"},
]],
  },
  -- Tiny networks share lanes, as many as the threads and the kernel allow. Threads share the last four.
  {
    name = "descent",
    numerics = { "descent_numerics", 2 },
    digest = "2e0a9bce4de1fd53",
    recipes = [[
  {data = data(90, 9), hidden = {{17, 5}}, epochs = 5, optimiser = "adam", activation = "relu", decay = 0.001},
  {data = data(20, 300), hidden = 6, epochs = 5, optimiser = "sgd", activation = "logistic", batch = 7},
  {data = data(120, 9), hidden = 5, repeats = 7, epochs = 30, optimiser = "adam", rate = 0.01, batch = 2, patience = 6,
   split = {0.6, 0.2, 0.2}},
  {data = data(40, 19), layers = {{name = "a", units = 3, from = "tag"}, {units = 18, from = {"a", "inputs"}}},
   repeats = 19, epochs = 3, optimiser = "sgd", batch = 1, momentum = 0, output = "logistic", biases = {a = -2}},
  {data = data(90, 5), layers = recurrent(37), sequence = "run", through = 0, batch = 1, optimiser = "sgd",
   momentum = 0, epochs = 2},
  {data = data(900, 20), layers = recurrent(100), sequence = "run", optimiser = "adam", epochs = 2},
  {data = data(900, 20), layers = recurrent(100), sequence = "run", through = 3, epochs = 2},
  {data = data(1100, 300), hidden = {{150, 41}}, optimiser = "adam", batch = 100, decay = 0.001, epochs = 2},
  {data = data(1100, 300), hidden = 380, optimiser = "sgd", momentum = 0, batch = 1100, epochs = 2},
]],
  },
}

for _, case in ipairs(CASES) do
  describe("the same seed, for " .. case.name .. ",", function()
    local script = support.file("train.lua", (PREAMBLE:gsub("RECIPES", case.recipes)))
    local function train(env)
      local run = support.run { script, env = env }
      return run.status == 0 and run.out or run.err
    end
    local expected = train { REPSPACE_THREADS = 1 }

    it("gives the networks that this version of the numerics always has", function()
      assert.equal(case.numerics[2], require("repspace.core.network")[case.numerics[1]])
      assert.equal(case.digest, require("repspace.core.files").sha256(expected):sub(1, 16), expected)
    end)

    for _, threads in ipairs { 2, 7 } do
      it(
        ("gives the same networks with %d threads"):format(threads),
        function() assert.equal(expected, train { REPSPACE_THREADS = threads }) end
      )
    end

    for _, isa in ipairs { "generic", "avx2", "avx512" } do
      local available = support.run({ "--version", env = { REPSPACE_ISA = isa } }).status == 0
      local test = available and it or pending
      test(
        "gives the same networks with the " .. isa .. " kernel",
        function() assert.equal(expected, train { REPSPACE_ISA = isa }) end
      )
    end
  end)
end
