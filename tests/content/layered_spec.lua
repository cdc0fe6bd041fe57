local lists = require "repspace.base.lists"
local plans = require "repspace.similarity.plan"
local rs = require "repspace"
local series = require "repspace.network.series"
local support = require "support"

local function column(count, value_of) return lists.map(rs.range(1, count), value_of) end

local function refuses(words, call, ...)
  local arguments = { ... }
  support.fails(function() call(table.unpack(arguments)) end, words)
end

-- A network that keeps the weights that it is given.
local function given(spec)
  spec.epochs, spec.split = 0, { 1, 0, 0 }
  return rs.series(spec)[1]
end

-- Sentences of random words, each with a `topic` and a drifting `mood` that have nothing to do with them.
local function sentences(seed, count, length)
  local stream, labels = rs.random(seed), { sentence = {}, word = {}, last = {}, topic = {} }
  for sentence = 1, count do
    local words, topic = stream:uniform(1, length, 0, 3):floor():tolist(), stream:normal(1, 1):sign():get(1, 1)
    for step, word in ipairs(words) do
      table.insert(labels.sentence, sentence)
      table.insert(labels.word, "w" .. word)
      table.insert(labels.last, "w" .. (words[step - 1] or 0.0))
      table.insert(labels.topic, topic)
    end
  end
  return rs.dataset { labels = labels }
end

local function elman(data, changes)
  local spec =
    { data = data, target = "last", sequence = "sentence", epochs = 30, repeats = 2, split = { 0.6, 0, 0.4 } }
  spec.layers = { { name = "context", units = 4, from = { "word", "context" } } }
  for name, value in pairs(changes or {}) do
    spec[name] = value
  end
  return rs.series(spec)
end

describe("changing a recurrent layer", function()
  -- Unit 1 copies x, and unit 2 takes unit 1's last state. The output says "on" if unit 2 is above 1 / 2.
  -- The two sequences are interleaved: x is 1, 0, 1 in a, and 1, 1 in b.
  local data = rs.dataset {
    inputs = { { 1 }, { 1 }, { 0 }, { 1 }, { 1 } },
    labels = { run = { "b", "a", "a", "b", "a" }, before = { "off", "off", "on", "on", "off" } },
  }
  local net = given {
    data = data,
    target = "before",
    sequence = "run",
    layers = { { name = "memory", units = 2, from = { "inputs", "memory" }, activation = "linear" } },
    start = {
      memory = { { 1, 0 }, { 0, 1 }, { 0, 0 } },
      output = { weights = { { 0, 0 }, { 0, 1 } }, biases = { 0.5, 0 } },
    },
  }

  it("reaches the next step, though the outputs do not read that unit", function()
    assert.equal(1, net.accuracy.all)
    -- Held at 1, unit 1 turns on every step but the first, which is wrong only in the last row.
    assert.same({ 4 / 5, 2 / 5 }, rs.lesion(net, { value = 1, samples = "all" }):each():column "accuracy")
    assert.equal(3 / 5, rs.lesion(net, { layer = "memory", units = 1, value = 0, samples = "all" }).mean)
    -- Removing it leaves its mean, 4 / 5.
    local removal = rs.ablate(net, { directions = { 1, 0 }, samples = "all" })
    assert.equal(4 / 5, removal:where({ removed = "directions" }).mean)
  end)

  it("gives a function the states of one step at a time", function()
    local seen = {}
    rs.intervene(net, function(states, _, rows)
      for i, row in ipairs(rows) do
        seen[row] = states:row(i)
      end
      return states * 3
    end, { samples = "all" })
    assert.same({ { 1, 0 }, { 1, 0 }, { 0, 3 }, { 1, 3 }, { 1, 0 } }, seen)
  end)

  it("leaves a trained network as it was, if nothing changes", function()
    for _, trained in ipairs(elman(sentences(1, 20, 6), { activation = "logistic" })) do
      local states = trained:space().points
      local same = rs.intervene(trained, function(each, _, rows)
        assert.near(0, (each - states:slice(rows)):abs():max(), 1e-12)
        return each
      end)
      assert.near(trained.accuracy.test, same.mean, 1e-12)
    end
  end)

  it("has no filters or coverage", function()
    refuses("depend on earlier inputs", rs.filters, net)
    refuses("reads labels or sequences", rs.coverage, net)
  end)
end)

describe("a network whose outputs read two things", function()
  -- `big` is on if x is 1. `either` is on if x is 1 or the cue is "yes". One linear unit copies x.
  local data = rs.dataset {
    inputs = { { 0, 7 }, { 0, 5 }, { 1, 7 }, { 1, 6 } },
    labels = { cue = { "no", "yes", "no", "yes" }, big = { "no", "no", "yes", "yes" }, either = { 0, 1, 1, 1 } },
  }
  local function trained_on(target)
    return given {
      data = data,
      target = target,
      output = "logistic",
      layers = { { name = "copy", units = 1, from = 1, activation = "linear" } },
      from = { "copy", "cue" },
      start = { copy = { { 1 } }, output = { weights = { { 2, 2 }, { 0, 0 }, { 0, 2 } }, biases = { -1, -1 } } },
    }
  end
  local net, of_matrix = trained_on { "big", "either" }, trained_on { { 0, 0 }, { 0, 1 }, { 1, 1 }, { 1, 1 } }

  it("is lesioned with the other held, and scored on whole patterns or on one target", function()
    local silent = { value = 0, samples = "all" }
    assert.same({ 2 / 4, 2 / 4 }, { rs.lesion(net, silent).mean, rs.lesion(of_matrix, silent).mean })
    assert.equal(3 / 4, rs.lesion(net, { value = 0, samples = "all", target = "either" }).mean)
    assert.equal(2 / 4, rs.lesion(net, { value = 1, samples = "all" }).mean)
    assert.equal(1, rs.semantic_dimensionality(of_matrix, { samples = "all" }).networks.rows[1].used)
  end)

  it("has no polytopes or walks, and says why", function()
    refuses('the layer "output" reads "cue"', rs.polytopes, net)
    refuses('the layer "output" reads "cue"', rs.walk, net, { from = "no", to = "yes", samples = "all" })
    assert.is_nil(rs.content_clusters(net)[1].inside)
  end)

  it(
    "has filters over all the columns",
    function() assert.same({ { 2, 0 }, { 2, 0 } }, rs.filters(of_matrix).points:totable()) end
  )
end)

describe("logistic outputs", function()
  -- The data lists "yes" first, and the outputs put it last. The logit is 2 x - 1.
  local data = rs.dataset {
    inputs = { { 1 }, { 1 }, { 1 }, { 0 } },
    labels = { on = { "yes", "yes", "yes", "no" } },
    categories = { on = { "yes", "no" } },
  }
  local net = given {
    data = data,
    output = "logistic",
    layers = {
      { name = "hidden", units = 1, activation = "relu" },
      { name = "last", units = 1, activation = "linear" },
    },
    start = { hidden = { { 1 } }, last = { { 2 } }, output = { weights = { { 1 } }, biases = { -1 } } },
  }

  it("keep their classes straight", function()
    assert.equal(3 / 4, rs.lesion(net, { value = 1, samples = "all" }).mean)
    local walk = rs.walk(net, { from = "no", to = "yes", steps = 1, samples = "all" })
    assert.near(1 / (1 + math.exp(1)), walk:where({ position = 1, class = "no" }).mean, 1e-12)
  end)

  it("cut the last layer where they reach a threshold", function()
    local function plane_of_yes(options)
      return lists.filter(rs.polytopes(net, options), function(region) return region.class == "yes" end)[1].planes[1]
    end
    assert.same({ normal = { 1 }, offset = -1 }, plane_of_yes())
    assert.near(-1 - math.log(3), plane_of_yes({ thresholds = 0.75 }).offset, 1e-12)
    assert.equal(2, rs.polytopes(net).box.high)
  end)

  it("are frozen at the last layer, whichever is named hidden", function()
    local top = rs.series { frozen = net, epochs = 50 }[1]
    assert.same({ 2, 2, 2, 0 }, top._run.task.source:tolist())
  end)
end)

describe("filters", function()
  local inputs = rs.random(1):normal(30, 3)
  local data = rs.dataset {
    inputs = inputs,
    features = { "a", "b", "c" },
    labels = { cue = column(30, function(i) return i % 3 end) },
  }
  local spec = { data = data, target = rs.random(2):normal(30, 2), epochs = 10, split = { 1, 0, 0 } }

  local function assert_finite_differences(net)
    local filters = rs.filters(net).points
    for input = 1, 3 do
      local function mean_output(step)
        local moved = net.data.inputs + { column(3, function(j) return j == input and step or 0 end) }
        local rows = rs.dataset { inputs = moved, features = net.data.features, labels = data.labels }
        return net:apply(rows):mean(1)
      end
      assert.near(0, ((mean_output(1e-5) - mean_output(-1e-5)) / 2e-5 - filters:slice(nil, input):t()):norm(), 1e-7)
    end
  end

  local plain = rs.series(spec):with { hidden = 3 }
  local branched = plain:with {
    layers = {
      { name = "left", units = 2, from = { "c", "a" }, activation = "logistic" },
      { name = "right", units = 3, from = { "cue", "b" } },
      { name = "both", units = 2, from = { "left", "right", "inputs" }, activation = "linear" },
    },
    from = { "both", "left", "c", "b", "a" },
  }

  it("follow branches, skips and mixed activations", function() assert_finite_differences(branched[1]) end)

  it("are a perceptron's weights", function()
    local net = plain:with({ layers = {} })[1]
    assert.same(net:weights():t():totable(), rs.filters(net).points:totable())
    refuses("no hidden layer", rs.lesion, net)
  end)

  it("find the columns of frozen layers by name", function()
    local reordered =
      rs.dataset { inputs = inputs:slice(nil, { 3, 1, 2 }), features = { "c", "a", "b" }, labels = data.labels }
    local top = rs.series({ frozen = branched, data = reordered, target = spec.target, hidden = 2, epochs = 5 })[1]
    assert.same(branched[1]:space().points:totable(), top:space("both").points:totable())
    assert_finite_differences(top)
  end)
end)

describe("reading from sequences", function()
  -- Each sequence has a point of its own, and a label that is noise: it is the sequence's for seven rows in eight.
  local stream = rs.random(3)
  local runs = column(480, function(i) return (i - 1) // 12 + 1 end)
  local signs = stream:normal(40, 1):slice(runs):sign() * stream:uniform(480, 1, -1, 7):sign()
  local data = rs.dataset {
    inputs = stream:normal(40, 40):slice(runs) + stream:normal(480, 40) / 100,
    labels = { run = runs, noise = signs:tolist(), step = column(480, function(i) return i % 2 end) },
  }
  local layers = { { name = "state", units = 40, from = { "inputs", "state" } } }
  local nets = rs.series { data = data, target = "step", sequence = "run", layers = layers, epochs = 0 }

  it("finds nothing in noise, which folds of single rows would", function()
    local whole = rs.probe(nets, { label = "noise", samples = "all", controls = {} })
    assert.is_true(whole.low < whole.baseline and whole.over == "values of run")
    local by_rows = rs.probe(nets, { label = "noise", samples = "all", controls = {}, group = false })
    assert.is_true(by_rows.low > by_rows.baseline)
    refuses("add group = false", rs.probe, nets, "run")
  end)

  it("keeps stretches of one long sequence together", function()
    local one = nets:with { sequence = true, split = { 1, 0, 0 } }
    local probe = rs.probe(one, { label = "noise", samples = "all", controls = {} })
    assert.is_true(probe.low < probe.baseline)
  end)

  it("keeps them whole in linear predictivity and in the test of polytopes", function()
    local voxels = stream:normal(40, 20):slice(runs)
    assert.near(0, rs.predictivity({ nets, voxels }).mean, 0.2)
    assert.is_true(rs.predictivity({ nets, voxels, group = false }).mean > 0.5)
    assert.equal("groups of samples by run", rs.polytopes(nets[1]).over)
  end)
end)

describe("spaces on new data", function()
  local old, new = sentences(1, 20, 8), sentences(2, 20, 8)
  local nets = elman(old, { snapshots = { 0, 30 } })

  it("keep their networks", function()
    assert.same({ 4 }, rs.compare({ nets:spaces("context", new) }):by("hidden"):column "hidden")
    -- Four snapshots are of two networks.
    local plan = plans.new(plans.options { nets:snapshots():spaces("context", new) })
    assert.equal(2, #plan:independent())
  end)

  it("have controls on the same data", function()
    local model = nets[1]:space("input", new)
    local controls = rs.controls { nets, model, layer = "context", data = new }
    assert.near(rs.compare({ nets:untrained():spaces("context", new), model }).mean, controls.untrained.mean, 1e-12)
    assert.near(1, controls.input.mean, 1e-9)
    local options = { label = "word", data = new, samples = "all" }
    assert.equal(1, rs.probe(nets, options).input.mean)
  end)

  it("have no input control where every word is as far from every other", function()
    local model = rs.space({ { 0 }, { 1 }, { 3 } }, { labels = { word = old.categories.word } })
    local controls = rs.controls { nets, model, label = "word", level = "prototypes", data = new, over = "networks" }
    assert.is_nil(controls.input)
    assert.matches("the inputs have no score", tostring(controls))
    assert.truthy(rs.plot.by(controls, { over = "networks" }))
  end)

  it("are tested only where they are new", function()
    local learned = old:subset(nets[1].split.train)
    refuses("learned from", rs.probe, nets[1]:space("context", learned), "word")
    assert.matches("learned from every one", rs.polytopes(nets[1], { data = learned }).reason)
    assert.is_nil(rs.polytopes(nets[1], { data = new }).information.reason)
    assert.is_nil(rs.content_clusters(nets[1]:space("context", new)).reason)
  end)
end)

describe("keeping networks from layers", function()
  local data = sentences(1, 12, 4)
  local function digests(nets) return lists.pluck(nets, "digest") end
  local function relabelled(name, values)
    local labels = { sentence = data.labels.sentence, word = data.labels.word, last = data.labels.last }
    labels.topic, labels[name] = data.labels.topic, values
    return rs.dataset { labels = labels }
  end
  local other_words = relabelled("word", sentences(2, 12, 4).labels.word)
  local other_sentences = relabelled("sentence", sentences(1, 8, 6).labels.sentence)

  it("never fetches a stale one from a store", function()
    local stored = elman(data, { store = support.folder() .. "/store", split = { 1, 0, 0 } })
    for _, changes in ipairs {
      { data = other_words },
      { data = other_sentences },
      { layers = { { name = "context", units = 4, from = { "word" } } } },
      { layers = { { name = "context", units = 4, from = { "topic", "context" } } } },
      { from = { "context", "word" } },
      { start = 0.1 },
      { start = { output = rs.matrix(4, 3, 1) } },
      { start = { output = rs.matrix(4, 3, 2) } },
      { biases = false },
      { through = 1 },
      { through = 2 },
      { weight_seed = 2 },
      { split = { test = { 1, 2, 3, 4 } } },
      { split = { test = { 5, 6, 7, 8 } } },
    } do
      local fetched = stored:with(changes)
      assert.same(digests(fetched:with { store = false }), digests(fetched))
    end
  end)

  it("saves and loads them, with their snapshots and controls", function()
    local nets = elman(data, { snapshots = { 3 }, start = { output = rs.random(1):normal(4, 3) }, through = 1 })
    local top =
      rs.series { frozen = nets, target = rs.random(1):normal(48, 2), from = { "inputs", "topic" }, epochs = 5 }
    local path = support.folder() .. "/layered.npz"
    for _, each in ipairs { nets, top, nets:snapshots() } do
      each:save(path)
      local loaded = rs.load_series(path)
      assert.same(each[1]:apply(other_words):totable(), loaded[1]:apply(other_words):totable())
      assert.same(digests(each:untrained()), digests(loaded:untrained()))
      assert.same(digests(each:with { shuffle_targets = true }), digests(loaded:with { shuffle_targets = true }))
    end
  end)

  it("tells a lock of other labels and sequences", function()
    local seen = {}
    table.insert(series.listeners, function(record) seen[#seen + 1] = record.inputs end)
    lists.map({ data, other_words, other_sentences }, function(each) return elman(each) end)
    table.remove(series.listeners)
    assert.equal(3, #lists.distinct(seen))
  end)
end)

describe("a comparison of recurrent states", function()
  -- The states and the model each keep to one place in a sequence, but have nothing to do with each other.
  local function sides(seed)
    local random, runs = rs.random(seed), lists.map(rs.range(0, 179), function(row) return row // 15 + 1 end)
    local function steady() return random:normal(12, 3):slice(runs) + random:normal(180, 3) / 5 end
    local nets = rs.series {
      data = rs.dataset { inputs = steady(), labels = { run = runs } },
      target = random:normal(180, 1),
      layers = { { name = "state", units = 4, from = { "inputs", "state" } } },
      sequence = "run",
      epochs = 0,
    }
    return nets[1]:space(), rs.space(steady())
  end

  it("has an interval over whole sequences, which covers the long-run mean where one over rows does not", function()
    local samples = lists.map(rs.range(1, 60), function(seed) return { sides(seed) } end)
    local mean = lists.mean(lists.map(samples, function(pair) return rs.compare(pair).mean end))
    local function coverage(change)
      return #lists.filter(samples, function(pair)
        local interval = rs.bootstrap { change(pair[1]), pair[2] }
        return interval.low < mean and mean < interval.high
      end) / #samples
    end
    -- Three standard errors below 0.95 is 0.86.
    assert.is_true(coverage(function(states) return states end) > 0.86)
    assert.is_true(coverage(function(states) return rs.space(states.points) end) < 0.86)
  end)

  it("is not tested by permuting its rows", function()
    local states, model = sides(1)
    support.fails(function() rs.permutation_test { states, model } end, "cannot be permuted one by one")
    local ends = rs.range(15, 180, 15)
    assert.is_number(rs.permutation_test({ states:subset(ends), model:subset(ends) }).p)
  end)
end)

describe("one long sequence", function()
  local RECURRENT = { { name = "state", units = 30, from = { "inputs", "state" } } }
  local function slow_noise(random, cols)
    local last = random:normal(1, cols)
    return rs.matrix(column(600, function()
      last = last * 0.97 + random:normal(1, cols) * 0.243
      return last:row(1)
    end))
  end
  local function stream(seed)
    local random = rs.random(seed)
    return rs.dataset { inputs = slow_noise(random, 6), labels = { side = slow_noise(random, 1):sign():tolist() } }
  end
  local nets = rs.series { data = stream(1), sequence = true, layers = RECURRENT, epochs = 10 }

  it("is not new for starting later, whether it is of numbers or of labels", function()
    local later = rs.range(2, 600)
    refuses("learned from", rs.probe, nets, { data = stream(1):subset(later) })
    local words = elman(sentences(1, 1, 600), { sequence = true, split = { 1, 0, 0 }, epochs = 1 })
    refuses("learned from", rs.probe, words, { data = words.data:subset(later) })
    assert.is_true(#require("repspace.content.networks").unseen_rows(words[1], sentences(2, 1, 600)) > 550)
  end)

  it("has no content in noise that drifts as slowly, and is not cut into folds for ridge", function()
    local tested = 0
    for seed = 101, 130 do
      tested = tested + (rs.polytopes(nets[1], { data = stream(seed) }):test().p <= 0.05 and 1 or 0)
    end
    -- At a rate of 0.05, more than 5 in 30 has a chance of 0.003.
    assert.is_true(tested <= 5)
    refuses("one sequence", rs.compare, { nets[1], slow_noise(rs.random(2), 10), measure = "ridge" })
  end)
end)

describe("a layer with no memory", function()
  it("keeps copies of a point in one fold, with or without sequences", function()
    local labels =
      { item = column(240, function(row) return row % 30 end), kind = column(240, function(row) return row % 7 end) }
    labels.block = column(240, function(row) return (row - 1) // 30 end)
    local spec = { data = rs.dataset { labels = labels }, target = "kind", layers = { { units = 20, from = "item" } } }
    spec.epochs, spec.repeats, spec.split = 0, 2, { 1, 0, 0 }
    local nets = rs.series(spec)
    assert.equal(
      rs.compare({ nets, measure = "ridge" }).mean,
      rs.compare({ nets:with { sequence = "block" }, measure = "ridge" }).mean
    )
  end)
end)
