-- Training many small networks, and one large one.
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local rs = require "repspace"

local function noise(size)
  local classes = lists.map(rs.range(1, size.rows), function(row) return row % size.classes end)
  return rs.dataset { inputs = rs.random(1):uniform(size.rows, size.inputs), labels = { class = classes } }
end

-- Every epoch is run: there is no validation and no minimum gradient.
local function in_full(spec)
  spec.split = { 1, 0, 0 }
  spec.min_gradient = not spec.optimiser and 0 or nil
  return function() return rs.series(spec) end
end

local function by_adam(data, widths, size)
  return in_full {
    data = data,
    hidden = { widths },
    repeats = size.networks,
    activation = "relu",
    optimiser = "adam",
    batch = size.batch,
    epochs = size.epochs,
  }
end

local function one_by_adam(name, job, shape)
  local function sized(rows) return fields.merge(shape, { rows = rows, inputs = 784, classes = 100, epochs = 5 }) end
  return {
    name = name,
    job = job,
    sizes = { small = sized(600), usual = sized(6000) },
    ours = function(size)
      return by_adam(noise(size), lists.map(rs.range(1, size.layers), function() return size.hidden end), size)
    end,
    peers = { { "JAX", "jax_adam" }, { "PyTorch", "torch_one", python = "TORCH_PYTHON" } },
  }
end

return {
  title = "Training",
  {
    name = "train-hue",
    job = "105 networks on 952 × 421, 100 epochs",
    data = "munsell-421",
    sizes = { small = { repeats = 1, epochs = 20 }, usual = { repeats = 5, epochs = 100 } },
    ours = function(size)
      local chips = rs.dataset "munsell-421"
      chips = chips:subset { table.unpack(rs.random():permutation(#chips), 1, 952) }
      return in_full { data = chips, target = "hue", scale = "none", repeats = size.repeats, epochs = size.epochs }
    end,
    peers = { { "JAX", "jax_hue" } },
  },
  {
    name = "train-one",
    job = "512 units on 6,000 × 784, 10 epochs",
    sizes = {
      small = { rows = 2000, inputs = 100, hidden = 64, classes = 10, epochs = 50 },
      usual = { rows = 6000, inputs = 784, hidden = 512, classes = 100, epochs = 10 },
    },
    ours = function(size) return in_full { data = noise(size), hidden = size.hidden, epochs = size.epochs } end,
    peers = { { "JAX", "jax_one" } },
  },
  one_by_adam("train-one-adam", "The same by Adam, 5 epochs", { layers = 1, hidden = 512, batch = 128 }),
  one_by_adam("train-deep", "The same with three layers of 256 units", { layers = 3, hidden = 256, batch = 64 }),
  one_by_adam("train-large", "The same with three layers of 1,024 units", { layers = 3, hidden = 1024, batch = 128 }),
  {
    name = "train-adam",
    job = "20 networks on the digits by Adam, 50 epochs",
    sizes = { small = { networks = 2, epochs = 10, batch = 32 }, usual = { networks = 20, epochs = 50, batch = 32 } },
    ours = function(size) return by_adam(rs.dataset "digits", { 64, 32 }, size) end,
    peers = { { "scikit-learn", "sklearn_adam" }, { "PyTorch", "torch_adam", python = "TORCH_PYTHON" } },
  },
}
