local lists = require "repspace.base.lists"
local planted = require "tests.content.planted"
local rs = require "repspace"
local support = require "support"

local ALL = { samples = "all" }
local KINDS = { "a", "b", "c", "d", "e", "f" }
local circle = rs.structure.circle(KINDS)

-- Six classes lie on a circle in the first two of some units, and the outputs read that plane. The rest hold noise.
local function on_a_circle(width)
  local places = lists.map(rs.range(0, 119), function(i) return i % 6 + 1 end)
  local inputs = circle.points:slice(places):hcat(rs.random(1):uniform(120, width - 2, -0.05, 0.05))
  local copy = { rs.matrix(width, width, function(i, j) return i == j and 1 or 0 end), rs.matrix(1, width, 2):row(1) }
  local outputs = circle.points:t():vcat(rs.matrix(width - 2, 6))
  -- The first class wins when nothing is left.
  local biases = outputs:sum(1) * -2 + { { 0.1, 0, 0, 0, 0, 0 } }
  return planted(inputs, lists.pick(KINDS, places), { copy, { outputs, biases:row(1) } }, "relu")
end

describe("changing hidden states", function()
  local net = on_a_circle(30)

  it("destroys accuracy in the planted plane, and not in random ones", function()
    local removal = rs.ablate(net, { samples = "all", structure = circle })
    support.near(1 / 6, removal:where({ removed = "structure" }).mean)
    assert.equal(1, removal:where({ removed = "nothing" }).mean)
    assert.is_true(removal:where({ removed = "random" }).mean > 0.99)
  end)

  it("measures a structure's effect against its shuffles, and other directions' against random ones", function()
    for control, what in pairs { shuffled = { structure = circle }, random = { directions = rs.matrix(1, 30, 1) } } do
      what.samples = "all"
      local rows = rs.ablate(net, what).rows
      assert.equal(control, rows[#rows].removed)
      support.near(rows[#rows].accuracy - rows[2].accuracy, rows[2].effect)
    end
  end)

  it("allows for the categories of a structure, unless they are fixed", function()
    local chips = rs.dataset "munsell"
    local function effect(data)
      local nets = rs.series { data = data, target = "hue", hidden = 4, repeats = 3, epochs = 20 }
      local found = rs.ablate(nets, { structure = rs.structure.circle(chips.categories.hue) })
      return found.over, found:table("effect"):column("low")[2]
    end
    local fixed, fixed_low = effect(chips)
    local sampled, sampled_low = effect(chips:with_fixed {})
    assert.same({ "networks and rows", "networks and rows, and categories" }, { fixed, sampled })
    assert.is_true(sampled_low <= fixed_low)
  end)

  it("is never surer for allowing for the rows", function()
    local nets = rs.series { data = rs.dataset "sonar", hidden = 3, repeats = 4, epochs = 10 }
    for _, analysis in ipairs { rs.lesion, rs.probe, rs.match_means, rs.semantic_dimensionality } do
      local both, plain = analysis(nets):table(), analysis(nets, { over = "networks" }):table()
      assert.is_true((rs.matrix { plain:column "low" } - { both:column "low" }):min() >= 0)
      assert.is_true((rs.matrix { both:column "high" } - { plain:column "high" }):min() >= 0)
    end
  end)

  it("loses nothing in a direction of noise", function()
    local unused = rs.matrix(1, 30, function(_, unit) return unit > 2 and 1 or 0 end):row(1)
    support.near(1, rs.ablate(net, { samples = "all", directions = unused }):where({ removed = "directions" }).mean)
  end)

  it("removes nothing from a constant layer, and refuses a direction of no length", function()
    local dead = planted({ { 1 }, { 2 } }, { "a", "b" }, { { { { 0, 0 } } }, { rs.matrix(2, 2) } })
    assert.same(
      { 0, 0, 0, 0 },
      rs.ablate(dead, { samples = "all", structure = circle, controls = 1 }):table():column "effect"
    )
    support.fails(function() rs.ablate(dead, { samples = "all", directions = { 0, 0 } }) end, "all zero")
    support.fails(
      function() rs.ablate(dead, { samples = "all", directions = { 1, 0 }, controls = 2 ^ 40 }) end,
      "controls",
      "from 1 to"
    )
  end)

  it("leaves ties as they are when a lesion silences every unit", function()
    local nets = rs.series({ data = rs.dataset "digits", hidden = 2, activation = "relu", epochs = 1 }):untrained()
    local silent = rs.intervene(nets, function(states) return states * 0 end, ALL)
    assert.equal(silent.mean, rs.lesion(nets, { units = { 1, 2 }, value = 0, samples = "all" }).mean)
  end)

  it("finds the units that matter by lesion", function()
    local accuracies = rs.lesion(net, ALL):table():column "accuracy"
    support.near({ 2 / 6, 1 }, { accuracies[2], accuracies[3] })
    assert.is_true(accuracies[1] < 0.7)
    support.near(1 / 6, rs.lesion(net, { samples = "all", units = { 1, 2 } }).mean)
  end)

  it("runs any change", function()
    assert.equal(0, rs.intervene(net, function(states) return 4 - states end, ALL).mean)
    support.fails(function()
      rs.intervene(net, function(states) return states:t() end, ALL)
    end, "keep the shape")
  end)

  it("passes the class between two others on a walk", function()
    local walk = rs.walk(net, { samples = "all", from = "b", to = "d", steps = 4 })
    assert.same({ 0, 1, 0 }, lists.pick(walk:where({ class = "c" }):table():column "chosen", { 1, 3, 5 }))
  end)

  it("keeps the intervals of softmax outputs between 0 and 1", function()
    local nets = rs.series { data = rs.dataset "munsell", target = "hue", hidden = 3, repeats = 2, epochs = 30 }
    local outputs = rs.walk(nets, { from = "R", to = "Y", steps = 4 }):table()
    assert.equal(0, math.min(table.unpack(outputs:column "low")))
    assert.equal(1, math.max(table.unpack(outputs:column "high")))
  end)

  it("gives a trained network's own accuracy when nothing changes, in any layer", function()
    local deep = rs.series({ data = rs.dataset "sonar", target = "class", hidden = { { 5, 3 } }, output = "tanh" })[1]
    local function same(states) return states end
    support.near(deep.accuracy.all, rs.intervene(deep, same, { layer = 1, samples = "all" }).mean)
    support.near(deep.accuracy.test, rs.intervene(deep, same).mean)
  end)
end)

describe("the shortcuts for lesions and removals", function()
  local data = rs.dataset "digits":subset(rs.range(1, 403))
  local net = rs.series({ data = data, target = "digit", hidden = { { 9, 7 } }, epochs = 30 })[1]

  for layer, width in ipairs { 9, 7 } do
    it("agree with running the changed states, in layer " .. layer, function()
      local mean = net:space(layer).points:slice(net.split.train):mean(1)
      local function without(axis)
        axis = axis / axis:norm()
        local function change(states) return states - (states - mean):dot(axis:t()):dot(axis) end
        return rs.intervene(net, change, { layer = layer, samples = "train" }).rows[1]
      end
      for unit, row in ipairs(rs.lesion(net, { layer = layer, samples = "train" }).rows) do
        local expected = without(rs.matrix(1, width, function(_, j) return j == unit and 1 or 0 end))
        support.near({ expected.accuracy, expected.drop }, { row.accuracy, row.drop })
      end
      local axis = rs.random(layer):normal(1, width)
      local removal = rs.ablate(net, { directions = axis:vcat(axis * -3), layer = layer, samples = "train" })
      support.near(without(axis).accuracy, removal:where({ removed = "directions" }).mean)
    end)
  end
end)

describe("rs.semantic_dimensionality", function()
  it("finds that a planted circle uses two of thirty units", function()
    local found = rs.semantic_dimensionality({ on_a_circle(30), on_a_circle(3) }, ALL)
    assert.same({ 3, 2 }, { found.least, found.used.mean })
    support.near({ 2, 2 }, found:table():column "spread", 0.06)
  end)

  it("finds that two sides need one unit, and that quadrants need two", function()
    local inputs = rs.random(1):uniform(400, 2, -1, 1)
    inputs = inputs + inputs:sign() / 4
    local labels = { side = inputs:sign():col(1), quadrant = inputs:sign():dot({ { 1 }, { 2 } }):tolist() }
    local data = rs.dataset { inputs = inputs, labels = labels }
    local function least(target)
      local nets =
        rs.series { data = data, target = target, hidden = { 1, 2, 6 }, repeats = 3, epochs = 100, split_by = false }
      return rs.semantic_dimensionality(nets).least
    end
    assert.same({ 1, 2 }, { least "side", least "quadrant" })
  end)

  it("finds no width that solves noise", function()
    local random = rs.random(1)
    local data =
      rs.dataset { inputs = random:normal(200, 10), labels = { kind = random:normal(200, 1):sign():tolist() } }
    assert.is_false(
      rs.semantic_dimensionality(rs.series { data = data, target = "kind", hidden = { 1, 4 }, repeats = 4 }).least
    )
  end)
end)
