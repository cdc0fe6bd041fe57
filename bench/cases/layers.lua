-- Training series of recurrent networks, and of tiny ones that take a step after each row.
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local rs = require "repspace"

local function each_row(count, make) return lists.map(rs.range(1, count), make) end

local function in_full(size, spec)
  spec = fields.merge({ split = { 1, 0, 0 }, start = 0.1, repeats = size.networks, epochs = size.epochs }, spec)
  return function() return rs.series(spec) end
end

local ONLINE = {
  activation = "logistic",
  output = "logistic",
  loss = "squared",
  summed = true,
  optimiser = "sgd",
  batch = 1,
  rate = 0.1,
  momentum = 0,
}

local function elman(size)
  local random = rs.random(1)
  local words = each_row(size.rows, function() return random:integer(1, size.words) end)
  local following = each_row(size.rows, function(row) return words[row % size.rows + 1] end)
  return in_full(
    size,
    fields.merge(ONLINE, {
      data = rs.dataset { labels = { word = words, next = following } },
      target = "next",
      layers = { { name = "hidden", units = size.hidden, from = { "word", "hidden" } } },
      sequence = true,
      through = 0,
    })
  )
end

local function through_time(size)
  local random, rows = rs.random(1), size.batches * size.batch * size.steps
  local runs = each_row(rows, function(row) return (row - 1) // size.steps end)
  return in_full(size, {
    data = rs.dataset { inputs = random:uniform(rows, size.inputs), labels = { run = runs } },
    target = random:uniform(rows, size.outputs),
    layers = { { name = "hidden", units = size.hidden, from = { "inputs", "hidden" } } },
    sequence = "run",
    optimiser = "adam",
    batch = size.batch,
  })
end

local function semantic(size)
  local random, rows = rs.random(1), size.items * 4
  local items, relations =
    each_row(rows, function(row) return (row - 1) // 4 end), each_row(rows, function(row) return row % 4 end)
  return in_full(
    size,
    fields.merge(ONLINE, {
      data = rs.dataset { labels = { item = items, relation = relations } },
      target = rs.matrix(rows, size.outputs, function() return random:integer(1, 12) == 1 and 1 or 0 end),
      layers = {
        { name = "concept", units = size.concept, from = "item" },
        { units = size.hidden, from = { "concept", "relation" } },
      },
      biases = -2,
    })
  )
end

local function case(name, job, ours, peer, usual)
  local small = fields.merge(usual, { networks = 2, epochs = 1 })
  return { name = name, job = job, sizes = { small = small, usual = usual }, ours = ours, peers = { { "JAX", peer } } }
end

return {
  title = "Recurrent and tiny networks",
  case(
    "elman",
    "20 networks of 150 units, 6 passes over 27,500 words of 29 kinds, a step after each",
    elman,
    "jax_elman",
    { networks = 20, hidden = 150, words = 29, rows = 27500, epochs = 6 }
  ),
  case(
    "elman-narrow",
    "The same with 40 units and 100 kinds",
    elman,
    "jax_elman",
    { networks = 20, hidden = 40, words = 100, rows = 27500, epochs = 6 }
  ),
  case(
    "elman-wide",
    "4 networks of 400 units, 2 passes",
    elman,
    "jax_elman",
    { networks = 4, hidden = 400, words = 29, rows = 27500, epochs = 2 }
  ),
  case(
    "through-time",
    "20 networks of 64 units, 1,024 steps of Adam on 32 sequences of 30 rows",
    through_time,
    "jax_through_time",
    { networks = 20, inputs = 8, hidden = 64, outputs = 4, batches = 32, batch = 32, steps = 30, epochs = 32 }
  ),
  case(
    "through-time-long",
    "4 networks of 200 units, 250 steps on 10 sequences of 200 rows",
    through_time,
    "jax_through_time",
    { networks = 4, inputs = 20, hidden = 200, outputs = 7, batches = 10, batch = 10, steps = 200, epochs = 25 }
  ),
  case(
    "semantic",
    "100 networks of 8 and 15 units, 10,000 epochs of 32 rows, a step after each",
    semantic,
    "jax_semantic",
    { networks = 100, items = 8, concept = 8, hidden = 15, outputs = 36, epochs = 10000 }
  ),
  case(
    "semantic-larger",
    "30 networks of 16 and 40 units, 2,000 epochs of 84 rows",
    semantic,
    "jax_semantic",
    { networks = 30, items = 21, concept = 16, hidden = 40, outputs = 70, epochs = 2000 }
  ),
}
