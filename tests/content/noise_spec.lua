-- Networks memorise noise, so anything scored on the samples that they trained on looks like a finding.
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

local function cycle(period)
  return lists.map(rs.range(1, 120), function(i) return i % period end)
end

local noise = rs.dataset {
  inputs = rs.random(1):normal(120, 300),
  labels = { y = cycle(3), six = cycle(6), two = cycle(2) },
  ids = rs.range(1, 120),
}
local nets = rs.series {
  data = noise,
  target = "y",
  hidden = 8,
  repeats = 8,
  split = { 0.8, 0, 0.2 },
  split_by = false,
  epochs = 60,
}
local circle = rs.structure.circle(noise.categories.y)

-- Three standard errors of an accuracy over 120 samples.
local LUCK = 0.13

local function says(words, result) assert.is_truthy(tostring(result):find(words, 1, true)) end

describe("in noise", function()
  it("polytopes get no credit for test samples that repeat learned ones", function()
    local rows = lists.map(cycle(20), function(row) return row + 1 end)
    local data = rs.dataset { inputs = noise.inputs:slice(rows), labels = { y = cycle(2) } }
    local net = rs.series({ data = data, hidden = 4, split = { 0.8, 0, 0.2 }, epochs = 30 })[1]
    assert.is_nil(rs.polytopes(net).faithful)
    assert.is_true(rs.polytopes(net, { group = false }).faithful)
  end)

  it("a probe reads nothing, unless asked to score what was learned", function()
    local probe = rs.probe(nets, "y")
    support.near({ 1 / 3, 0 }, { probe.mean, probe.learned.mean }, LUCK)
    says("scored on test samples", probe)
    local all = rs.probe(nets, { samples = "all", controls = {} })
    assert.is_true(all.mean > 0.75)
    says("including those trained on", all)
  end)

  it("a probe reads no related label, and no number", function()
    support.near(0.5, rs.probe(nets:with { target = "six" }, { label = "two", controls = {} }).mean, LUCK)
    assert.is_true(rs.probe(nets, { numeric = true, controls = {} }).mean < 0.05)
  end)

  it("a probe reads nothing from networks' spaces, or parts of them", function()
    support.near(rs.probe(nets, { controls = {} }).mean, rs.probe(nets:spaces()).mean)
    local parts = lists.map(nets:spaces(), function(space) return space:subset(rs.range(120, 11, -1)) end)
    support.near(1 / 3, rs.probe(parts).mean, LUCK)
    support.fails(function() rs.probe(nets[1]:space():subset(nets[1].split.train)) end, "test sample")
  end)

  it("a probe's controls are scored on the same samples", function()
    local right, predictions = 0, rs.probe(noise:space "y", { group = false }).predictions
    for _, row in ipairs(nets[1].split.test) do
      right = right + (predictions[row] == noise.labels.y[row] and 1 or 0)
    end
    support.near(right / 24, rs.probe(nets[1]).input.mean)
  end)

  it("frozen layers' training samples are not scored, and they have learned nothing more", function()
    assert.equal(0, rs.probe(rs.series { frozen = nets, target = "y", epochs = 20 }).learned.mean)
    local recipe = { frozen = nets, target = "y", split = { 0.3, 0, 0.7 }, epochs = 20 }
    local _, resplit = support.warnings(function() return rs.series(recipe) end)
    assert.is_true(resplit:mean "accuracy.test" > 0.7)
    support.near(1 / 3, rs.probe(resplit, { controls = {} }).mean, LUCK)
  end)

  it("no removal, lesion or change has an effect", function()
    local removal = rs.ablate(nets, { structure = circle })
    support.near(nets:mean "accuracy.test", removal:where({ removed = "nothing" }).mean)
    support.near({ 0, 0, 0, 0 }, removal:table():column "effect", LUCK)
    support.near({ 0 }, rs.lesion(nets, { units = rs.range(1, 7) }):table():column "drop", LUCK)
    local negated = rs.intervene(nets, function(states) return -states end)
    support.near({ 0 }, negated:table():column "drop", LUCK)
    says("on test samples", negated)
  end)

  it("a network reduced to one answer loses all but chance, however the split fell", function()
    local net = nets[1]
    local predicted, recalls = net:predictions(), {}
    for i, name in ipairs(noise.categories.y) do
      local rows = lists.filter(net.split.test, function(row) return noise.labels.y[row] == name end)
      recalls[i] = #lists.filter(rows, function(row) return predicted[row] == name end) / #rows
    end
    support.near(lists.mean(recalls) - 1 / 3, rs.lesion(net, { units = rs.range(1, 8) }).rows[1].drop)
  end)

  it("a walk starts no nearer to its own class", function()
    local start = rs.walk(nets, { from = 0, to = 1 }):where { position = 0, class = "0" }
    support.near(1 / 3, start.mean, LUCK)
  end)

  it("weights resemble no class's mean", function()
    for _, of in ipairs { "fan_ins", "filters", "patterns" } do
      support.near(0, rs.match_means(nets, { of = of }).mean, 0.1)
    end
    assert.is_true(rs.match_means(nets, { of = "patterns", samples = "all" }).mean > 0.5)
  end)

  it(
    "fewer dimensions are used than three learned classes take",
    function() assert.is_true(rs.semantic_dimensionality(nets):table():column("used")[1] < 1.5) end
  )

  it("a network that held nothing out is scored only on request", function()
    local net = nets:with({ split = { 1, 0, 0 }, repeats = 1 })[1]
    for _, analysis in ipairs { rs.probe, rs.lesion, rs.match_means, rs.semantic_dimensionality } do
      support.fails(function() analysis(net) end, "no test samples", 'samples = "all"')
      says("including those trained on", analysis(net, { samples = "all" }))
    end
  end)
end)

describe("measurements", function()
  local shapes = rs.series {
    data = rs.dataset "sonar",
    hidden = { { 8, 4 }, { 16, 4 }, 4, 2 },
    repeats = 2,
    epochs = 30,
    split = { 0.6, 0, 0.4 },
  }

  it("keep architectures apart", function()
    assert.same({ "8-4", "16-4", 4, 2 }, rs.lesion(shapes):by("hidden"):column "hidden")
    assert.same({ "8-4", "16-4", 4, 2 }, rs.semantic_dimensionality(shapes):table():column "hidden")
    assert.equal(8, #rs.lesion(shapes):where({ hidden = 4 }).rows)
  end)

  it("keep dimensions between none and the width", function()
    local found = rs.semantic_dimensionality(shapes, { accuracy = 0 })
    assert.is_true(found.used.low >= 0 and found.used.high <= 4)
    for _, measure in ipairs { "used", "spread" } do
      local listed = found:table(measure)
      for i, width in ipairs(listed:column "width") do
        assert.is_true(listed:column("low")[i] >= 0 and listed:column("high")[i] <= width)
      end
    end
  end)

  it("are cut to a given range", function()
    local function second(net) return net.repetition - 1 end
    local cut = rs.measure({ shapes[1], shapes[2] }, second, { range = { 0, 1 } })
    assert.same({ 0.5, 0, 1 }, { cut.mean, cut.low, cut.high })
    support.fails(function() rs.measure(shapes, second, { range = { value = { 2, 3 } } }) end, "within its `range`")
  end)
end)
