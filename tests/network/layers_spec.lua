local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

local function each_row(count, make) return lists.map(rs.range(1, count), make) end

local xor = rs.dataset {
  inputs = { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } },
  labels = { xor = { 0, 1, 1, 0 }, both = { 0, 0, 0, 1 } },
}
local data = rs.dataset {
  inputs = rs.random(1):normal(60, 3) * 5 + 2,
  features = { "x", "y", "z" },
  labels = {
    kind = each_row(60, function(row) return row % 3 end),
    word = each_row(60, function(row) return "w" .. row % 4 end),
    story = each_row(60, function(row) return math.floor(math.sqrt(row * 2)) end),
  },
}
local function train(changes) return rs.series(fields.merge({ data = data, target = "kind", epochs = 3 }, changes)) end
local RECURRENT = { { name = "state", units = 4, from = { "word", "y", "state" } } }

describe("layers", function()
  it("give the networks that hidden does, on either route and by any optimiser", function()
    for _, changes in ipairs { {}, { optimiser = "adam" }, { data = data:with_inputs(rs.random(2):normal(60, 90)) } } do
      local short = train(fields.merge(changes, { hidden = { { 4, 2 }, { 5, 2 } } }))
      local long = train(fields.merge(changes, { layers = { { name = "first", units = { 4, 5 } }, { units = 2 } } }))
      assert.same(lists.pluck(short, "digest"), lists.pluck(long, "digest"))
      assert.equal(long[1]:space(1), long[1]:space "first")
    end
  end)

  it("may be none, and then learn AND but not XOR", function()
    local spec = { data = xor, target = "both", layers = {}, output = "logistic", split = { 1, 0, 0 }, repeats = 5 }
    local nets = rs.series(spec)
    assert.equal(1, nets:mean "accuracy.all")
    for _, net in ipairs(nets:with { target = "xor" }) do
      support.near(rs.matrix(4, 1, 0.5), net:space("output").points, 1e-4)
    end
    assert.same({ 0, {} }, { nets[1].hidden, nets[1].widths })
    support.fails(function() nets[1]:space() end, "no hidden layer")
  end)

  it("have weights that give their states, from columns, labels and themselves", function()
    local net = train({ layers = RECURRENT, sequence = "story", from = { "state", "z", "x" } })[1]
    local weights, biases = net:weights "state"
    local states, before = net:space("state").points, nil
    local words = net:space("input").points:slice(nil, { 1, 2, 3, 4 })
    for row = 1, 60 do
      if data.labels.story[row] ~= data.labels.story[row - 1] then before = rs.matrix(1, 4, 0) end
      before = (words:slice(row):hcat(data.inputs:slice(row, 2)):hcat(before):dot(weights) + biases):tanh()
      support.near(before, states:slice(row), 1e-12)
    end
    assert.equal(weights:slice { 6, 7, 8, 9 }, (net:weights("state", { from = "state" })))
    weights, biases = net:weights "output"
    support.near(states:hcat(data.inputs:slice(nil, { 3, 1 })):dot(weights) + biases, net:apply(data, "logits"), 1e-12)
  end)

  it("run on new data by the names of its columns and categories", function()
    local net = train({ layers = RECURRENT, sequence = "story" })[1]
    local rows = { 5, 6, 7 } -- One story, which lacks the first word.
    local new = rs.dataset {
      inputs = data.inputs:slice(rows, { 3, 2, 1 }),
      features = { "z", "y", "x" },
      labels = { word = lists.pick(data.labels.word, rows), story = { "a", "a", "a" } },
    }
    support.near(net:space().points:slice(rows), net:space("state", new).points, 1e-12)
    support.fails(function() net:apply(new:with_label("word", { "w1", "w9", "w1" })) end, "row 2", '"w9"')
    support.fails(function() net:apply(data.inputs) end, "reads the labels", "data set")
  end)

  it("count columns as the data does, and need of new data only what they read", function()
    local table_of = data:with_inputs(data.inputs:hcat(rs.matrix({ data.naming:codes "story" }):t()))
    local numbered = rs.dataset { inputs = table_of.inputs, features = { "x", "y", "z", "run" } }
    local layers = { { name = "state", units = 2, from = { 2, "state" } } }
    local net = train({ data = numbered, target = "x", output = "linear", layers = layers, sequence = "run" })[1]
    assert.equal("y", net.layers[1].from[1].name)
    local bare = rs.dataset { inputs = numbered.inputs:slice(nil, { 4, 2 }), features = { "run", "y" } }
    for _, given in ipairs { numbered, bare } do
      assert.equal(net:space("output").points, net:apply(given))
    end
  end)

  it("may be frozen, to learn a column that they do not read", function()
    local base = train { layers = { { units = 3, from = { "y", "z" } } } }
    local net = rs.series({ frozen = base, data = data, target = "x", output = "linear", epochs = 2 })[1]
    assert.equal(base[1]:space().points, net:space(1).points)
    assert.equal(net:space("output").points, net:apply(data))
  end)

  it("of labels alone run on labels alone", function()
    local net = train({ layers = {}, from = "word" })[1]
    assert.equal(net:space("output").points, net:apply(rs.dataset { labels = { word = data.labels.word } }))
  end)

  it("follow the same defaults after they are saved", function()
    local path = support.folder() .. "/nets.npz"
    local nets = train { layers = RECURRENT, sequence = "story" }
    nets:save(path)
    for _, changes in ipairs { { biases = false }, { through = 0 } } do
      assert.equal(nets:with(changes)[1].digest, rs.load_series(path):with(changes)[1].digest)
    end
    assert.equal("adam", nets:with({ through = 0, rate = 0.01 }):with({ through = "all" }).recipe.optimiser)
  end)

  it("that are wired badly get an error that names the layer", function()
    local function refuses(layers, ...)
      support.fails(function() train { layers = layers } end, ...)
    end
    refuses({ { name = "a", units = 2, from = "wrod" } }, 'the layer "a"', '"wrod"', '"word"')
    refuses({ { name = "a", units = 2, from = { "word", "a" } } }, 'the layer "a"', "no step of time")
    refuses(
      { { name = "a", units = 2, from = "b" }, { name = "b", units = 2 } },
      'the layer "a"',
      'the layer "b"',
      "circle"
    )
    refuses({ { name = "a", units = 2 }, { units = 2, from = "word" } }, 'nothing reads the layer "a"')
    refuses({ { name = "a", units = 2, from = "kind" } }, 'the layer "a"', "target")
    refuses({ { name = "word", units = 2, from = "word" } }, 'the layer "word"', "both")
    refuses({ { units = 2, from = { "inputs", "x" } } }, "layer 1", "twice")
    refuses({ { name = "a" } }, 'the layer "a"', "units")
    refuses({ { name = "a", unit = 2 } }, 'the layer "a"', '"units"')
    refuses({ { name = "a", units = 2 }, { name = "a", units = 2 } }, 'named "a"')
    local wrong = { layers = { { name = "a", units = 2, from = { "x", "word" } } }, start = { a = rs.matrix(2, 5, 0) } }
    support.fails(function() train(wrong) end, 'the layer "a"', "5 x 2", "1 for x, then 4 for word")
  end)

  it("leave no option without effect", function()
    support.fails(function() train { layers = {}, hidden = 3 } end, "`hidden`")
    support.fails(function() train { hidden = 3, through = 2 } end, "`through`")
    support.fails(function() train { hidden = 3, through = 2, sequence = "story" } end, "reads itself")
    support.fails(function() train { layers = {}, from = "word", scale = "none" } end, "`scale`")
    support.fails(function() train { hidden = 3, order_seed = 2 } end, '"scg" has no order_seed')
    support.fails(function() train { hidden = 3, sequence = true, optimiser = "adam", batch = 8 } end, "`batch`")
    support.fails(function() train { hidden = 3, start = { hiden = 1 } } end, '"hidden"')
  end)
end)

describe("sequences", function()
  it("stay whole in a split, with or without recurrence", function()
    for _, layers in ipairs { RECURRENT, { { units = 2 } } } do
      for _, net in ipairs(train { layers = layers, sequence = "story", repeats = 3 }) do
        local parts = {}
        for part, rows in pairs(net.split) do
          assert.is_true(#rows > 0)
          for _, story in ipairs(lists.pick(data.labels.story, rows)) do
            assert.equal(parts[story] or part, part)
            parts[story] = part
          end
        end
      end
    end
    support.fails(function() train { sequence = "story", split = { test = { 6 } } } end, 'divides story "3"')
    support.fails(function() train { sequence = "story", split_by = "word" } end, "would divide the sequence")
    support.fails(function() train { sequence = true, split = { 0.8, 0, 0.2 } } end, "all the rows are one")
  end)

  it("go to Adam if the gradient is cut short, which scaled conjugate gradient refuses", function()
    local spec = { layers = RECURRENT, sequence = "story", through = 0 }
    assert.equal("adam", train(spec).recipe.optimiser)
    support.fails(function() train(fields.merge(spec, { optimiser = "scg" })) end, '"scg"', "through = 0")
  end)

  it("let a network recall the last symbol, and nothing of the next", function()
    local random = rs.random(1)
    local symbols = each_row(1202, function() return random:integer(1, 2) end)
    local function shifted(by) return table.move(symbols, 2 + by, 1201 + by, 1, {}) end
    local runs = each_row(1200, function(row) return (row - 1) // 20 end)
    local nets = rs.series {
      data = rs.dataset { labels = { now = shifted(0), last = shifted(-1), next = shifted(1), run = runs } },
      target = "last",
      layers = { { name = "state", units = 6, from = { "now", "state" } } },
      sequence = "run",
      split = { 0.5, 0.2, 0.3 },
      repeats = 3,
    }
    -- A run's first row has nothing to recall, and chance has a standard error of 0.026.
    support.near(1 - 0.5 / 20, nets:mean "accuracy.test", 0.02)
    support.near(0.5, nets:with({ target = "next" }):mean "accuracy.test", 0.08)
  end)
end)

describe("logistic outputs", function()
  local facts = rs.dataset {
    labels = {
      item = { "a", "b", "c", "d" },
      flies = { "yes", "no", "no", "no" },
      swims = { "Yes", "Yes", "No", "No" },
      lives = { 1, 1, 1, 1 },
    },
  }
  local truth = rs.matrix { { 1, 1, 1 }, { 0, 1, 1 }, { 0, 0, 1 }, { 0, 0, 1 } }
  local spec = { data = facts, layers = {}, from = "item", output = "logistic", split = { 1, 0, 0 } }

  it("count a row as right only if its whole pattern is, for labels or a matrix", function()
    local logits = truth * 2 - 1
    logits:set(2, 1, 1)
    for _, target in ipairs { { "flies", "swims", "lives" }, truth } do
      local net = rs.series(fields.merge(spec, { target = target, start = { output = logits }, epochs = 0 }))[1]
      assert.same({ 0.75, 0.5 }, { net.accuracy.all, net.baseline.all })
      assert.matches("whole%-pattern accuracy", tostring(net))
      support.near(truth, rs.series(fields.merge(spec, { target = target }))[1]:space("output").points, 1e-3)
    end
  end)

  it("learn shares as they are", function()
    local shares = facts:with_label("share", { 0.1, 0.9, 0.25, 1 })
    local net = rs.series(fields.merge(spec, { data = shares, target = "share" }))[1]
    support.near(rs.matrix { { 0.1 }, { 0.9 }, { 0.25 }, { 1 } }, net:space("output").points, 1e-3)
    assert.is_nil(net.accuracy)
    support.fails(function() rs.series(fields.merge(spec, { target = truth * 2 })) end, "from 0 to 1")
  end)
end)

describe("the start", function()
  it("lies in its range, or has its deviation", function()
    local uniform, biases = train({ hidden = 2000, start = 0.1, epochs = 0 })[1]:weights(1, { scaled = true })
    support.near(0.1, uniform:abs():max(), 1e-3)
    support.near(0.1 / math.sqrt(3), biases:sd(), 3e-3)
    support.near(0.01, train({ hidden = 2000, start = { sd = 0.01 }, epochs = 0 })[1]:weights("output"):sd(), 5e-4)
  end)

  it("may be another network's weights", function()
    local net = train({ hidden = 3 })[1]
    local function given(layer)
      local weights, biases = net:weights(layer)
      return { weights = weights, biases = biases }
    end
    local copy = train({ hidden = 3, start = { hidden = given(1), output = given "output" }, epochs = 0 })[1]
    support.near(net:space("output").points, copy:space("output").points, 1e-12)
  end)

  it("keeps biases that are fixed or absent, in the data's own units", function()
    for _, optimiser in ipairs { "scg", "sgd", "adam" } do
      local biases = { hidden = -2, output = false }
      local net = train({ hidden = 2, target = "z", output = "linear", biases = biases, optimiser = optimiser })[1]
      assert.same(
        { { -2, -2 }, { 0 } },
        { select(2, net:weights(1)):tolist(), select(2, net:weights "output"):tolist() }
      )
    end
  end)

  it("and the order of the rows have seeds of their own", function()
    local nets = train { hidden = 2, optimiser = "sgd", batch = 4, split = { 0.8, 0, 0.2 } }
    local reordered, redrawn = nets:with { order_seed = 2 }, nets:with { weight_seed = 2 }
    assert.equal(nets:untrained()[1].digest, reordered:untrained()[1].digest)
    assert.not_equal(nets[1].digest, reordered[1].digest)
    assert.not_equal(nets:untrained()[1].digest, redrawn:untrained()[1].digest)
    assert.same({ nets[1].split, nets[1].split }, { reordered[1].split, redrawn[1].split })
    assert.equal(nets:with({ start = 0 })[1].digest, redrawn:with({ start = 0 })[1].digest)
  end)
end)

describe("test rows", function()
  it("are of new people if a matrix of targets has one row for each", function()
    local people = data:with_label("person", each_row(60, function(row) return row % 20 end))
    local answers = rs.matrix(60, 2, function(row, j) return row % 20 // j % 2 end)
    assert.equal(1, #train { target = data.naming:codes "kind", hidden = 2 })
    support.fails(function() train { data = people, target = answers, hidden = 2 } end, 'split_by = "person"')
  end)

  it("that trained frozen layers get a warning, in a subset too", function()
    local spec = { frozen = train { hidden = 2 }, data = data:subset(rs.range(2, 60)), target = "kind", epochs = 1 }
    assert.matches("trained the frozen networks", support.warnings(function() rs.series(spec) end)[1])
  end)

  it("may be named, and have a history that training does not see", function()
    for _, optimiser in ipairs { "scg", "adam" } do
      local spec = { hidden = 3, output = "tanh", optimiser = optimiser, split = { test = { 9, 2, 30 } } }
      local net = train(spec)[1]
      assert.same({ { 2, 9, 30 }, {}, 57 }, { net.split.test, net.split.validation, #net.split.train })
      local squares = (net:space("output").points - net._run.task.truth) ^ 2
      support.near(squares:slice(net.split.test):mean(), net.history.test[4], 1e-5)
      local kinds = lists.copy(data.labels.kind)
      kinds[9] = "1"
      assert.equal(
        net.digest,
        train(fields.merge(spec, { data = data:with_label("kind", kinds, data.categories.kind) }))[1].digest
      )
    end
  end)
end)

describe("the first loss of descent", function()
  it("is that of all the training rows, however many", function()
    local x = rs.random(1):normal(2000, 3)
    local spec =
      { data = rs.dataset { inputs = x }, target = x:tanh(), output = "tanh", hidden = 9, optimiser = "adam" }
    local nets = rs.series(fields.merge(spec, { epochs = 1, split = { 1, 0, 0 } }))
    support.near(((nets:untrained()[1]:space("output").points - x:tanh()) ^ 2):mean(), nets[1].history.train[1], 1e-5)
  end)
end)

describe("single precision", function()
  it("lets Adam learn from large unscaled numbers, and refuses a column whose digits it would lose", function()
    local x = rs.random(1):normal(40, 2) * 1e11
    local spec = { data = rs.dataset { inputs = x }, target = x:dot { { 2 }, { -1 } }, layers = {}, biases = false }
    spec = fields.merge(spec, { optimiser = "adam", rate = 0.05, epochs = 300, split = { 1, 0, 0 } })
    support.near(rs.matrix { { 2 }, { -1 } }, (rs.series(spec)[1]:weights()), spec.rate)
    spec.data = rs.dataset { inputs = x / 1e11 + 1e7 }
    support.fails(function() rs.series(spec) end, "column 1", "too far from zero")
  end)
end)

describe("a tiny network", function()
  it("has the same bits alone as among others that share its vectors", function()
    local spec = { hidden = 3, optimiser = "sgd", batch = 2, epochs = 20, patience = 2, snapshots = { 5 } }
    local alone, among = train(spec), train(fields.merge(spec, { repeats = 100 }))
    assert.same({ alone[1].digest, alone[1].history }, { among[1].digest, among[1].history })
    assert.equal(alone:snapshots()[1].digest, among:snapshots()[1].digest)
    assert.is_true(#lists.distinct(lists.pluck(among, "epochs")) > 1)
  end)
end)

describe("a series that was trained by descent with the first numerics", function()
  it("opens as it was saved, and says that its losses are found again", function()
    local net = rs.load_series("tests/network/stored/descent-1.npz")[1]
    assert.equal("da3348a08d33632a5da81e8c9b59391db66b6f04fa2db9aa4101e3cbf9845803", net.digest)
    support.near(0.39771556204178404, net:weights(1):sum())
    support.near(0.44613972695577248, net:space("output").points:get(1, 1))
    local warnings, history = support.warnings(function() return net.history end)
    assert.matches("round%-off", warnings[1])
    support.near(0.23271152718929441, history.train[61], 1e-5)
  end)
end)
