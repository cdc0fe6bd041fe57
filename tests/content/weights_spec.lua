local lists = require "repspace.base.lists"
local planted = require "tests.content.planted"
local rs = require "repspace"
local support = require "support"

describe("filters and patterns", function()
  it("of a linear network subtract a distractor, and show only the signal", function()
    -- The first input is signal plus distractor and the second is the distractor. The unit is never switched off.
    local inputs = { { 2, 3 }, { -4, -3 }, { 4, 3 }, { -2, -3 } }
    local net = planted(inputs, { "a", "a", "b", "b" }, { { { { 1 }, { -1 } }, { 9 } }, { { { 3, 5 } } } }, "relu")
    support.near({ { -1, 1 }, { 1, -1 } }, rs.filters(net).points)
    support.near({ { -4 / 3, 0 }, { 4 / 3, 0 } }, rs.patterns(net).points)
    assert.same({ "a", "b" }, rs.patterns(net).ids)
  end)

  it("are the mean gradient by differences, at any depth and for each activation", function()
    local chips = rs.dataset("munsell"):subset(rs.range(1, 1485, 15))
    for _, recipe in ipairs { { "tanh", 4 }, { "logistic", { { 5, 3 } } }, { "relu", { { 6, 5, 4 } } } } do
      local net =
        rs.series({ data = chips, target = "hue", activation = recipe[1], hidden = recipe[2], epochs = 15 })[1]
      local step = rs.random(1):normal(1, 36) * 1e-7
      local seen = chips.inputs:slice(net.split.train)
      local slopes = (net:apply(seen + step, "logits") - net:apply(seen - step, "logits")):mean(1) / 2
      support.near((slopes - slopes:mean()) * 1e7, rs.filters(net).points:dot(step:t()):t() * 1e7, 1e-5)
    end
  end)

  it("owe nothing to the test rows", function()
    local data = rs.sum_task(4)
    local net = rs.series({ data = data, target = "sign", hidden = 2, epochs = 10 })[1]
    local centred = data.inputs:slice(net.split.train)
    centred = centred - centred:mean(1)
    support.near(rs.filters(net).points:dot(centred:t():dot(centred)) / (centred.rows - 1), rs.patterns(net).points)
  end)

  it("give a lone tanh output to both of its classes", function()
    local net = rs.series({ data = rs.sum_task(4), target = "sign", hidden = 2, output = "tanh" })[1]
    local filters = rs.filters(net).points
    assert.is_true(filters:slice(2):min() > 0)
    assert.is_true(filters:slice(1) == -filters:slice(2))
  end)

  it("of a numeric output are its coefficients", function()
    local inputs = rs.random(1):uniform(200, 3, -1, 1)
    local data = rs.dataset { inputs = inputs, labels = { y = inputs:dot({ { 20 }, { -10 }, { 0 } }):tolist() } }
    local net = rs.series({ data = data, target = "y", hidden = 4, output = "linear" })[1]
    local step = { { 1e-6, 0, 0 } }
    support.near(
      (net:apply(inputs + step) - net:apply(inputs - step)):mean() / 2e-6,
      rs.filters(net, { samples = "all" }).points:get(1, 1),
      1e-6
    )
    support.near({ { 1, -0.5, 0 } }, rs.filters(net).points / 20, 0.1)
  end)

  it("match the class means after training, and not before", function()
    local nets =
      rs.series { data = rs.dataset("digits"):subset(rs.range(1, 300)), target = "digit", hidden = 12, repeats = 8 }
    assert.is_true(rs.match_means(nets, { of = "patterns", samples = "all" }).low > 0.8)
    assert.is_true(rs.match_means(nets, { of = "patterns" }).low > 0.5)
    local before = rs.match_means(nets:untrained(), { of = "patterns" })
    assert.is_true(before.low < 0 and before.high > 0)
    assert.equal(8, #rs.patterns(nets))
  end)
end)

describe("fan-ins", function()
  local means = { { 1, 2, 4 }, { 3, 0, 1 } }
  local function with(fan_ins)
    return planted(means, { "a", "b" }, { { rs.matrix(fan_ins):t() }, { rs.matrix(#fan_ins, 2) } })
  end

  it("are matched to class means whatever their sign", function()
    local match = rs.match_means(with { { 7, 7, 7 }, { -6, 0, -2 }, { 2, 3, 5 } }, { centre = false, samples = "all" })
      :each()
    assert.same({ 3, 2 }, match:column "unit")
    support.near({ 1, 1 }, match:column "r")
  end)

  it(
    "have a baseline that needs no network",
    function() support.near(1, rs.match_means(with { { 7, 7, 7 } }, { of = "means", samples = "all" }).mean) end
  )

  it("are correlated number by number", function()
    local found = rs.compare_weights { with { { 1, 2, 3 } }, with { { 2, 4, 6 } }, with { { 2, 3, 1 } } }
    support.near({ 1, -0.5, -0.5 }, found.values)
    support.near(-0.5, rs.compare_weights({ with { { 1, 2, 3 } }, with { { 2, 3, 1 } } }).mean)
    support.fails(function() rs.compare_weights { with { { 1, 2, 3 } }, with(means) } end, "different widths")
  end)
end)

describe("rs.measure", function()
  it("gives means with t intervals over networks", function()
    local nets = rs.series { data = rs.sum_task(2), target = "sign", hidden = { 1, 2, 3 }, epochs = 1 }
    local widths = rs.measure(nets, function(net) return net.hidden end, { over = "networks" })
    -- Student's t for 2 degrees of freedom is 4.302653.
    support.near({ 2, 2 - 4.302653 / math.sqrt(3) }, { widths.mean, widths.low }, 1e-6)
    -- Nadeau and Bengio add 10 / 75 of the variance to its third.
    support.fails(function() rs.measure(nets, tonumber, { samples = "tset", over = "networks" }) end, "unknown samples")
    local both = rs.measure(nets, function(net) return net.hidden end)
    support.near(2 - 4.302653 * math.sqrt(1 / 3 + 10 / 75), both.low, 1e-6)
    assert.same({ "networks", "networks and rows" }, { widths.over, both.over })
    assert.same({ 1, 2, 3 }, widths:by("hidden"):column "value")
    assert.equal(3, widths:where({ hidden = 3 }).mean)
    assert.same(lists.map(nets, function(net) return net.name end), widths:each():column "network")
    support.fails(function() widths:by "colour" end, 'unknown key "colour"')
  end)
end)
