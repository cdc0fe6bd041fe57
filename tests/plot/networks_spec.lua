local lists = require "repspace.base.lists"
local pages = require "plot.pages"
local rs = require "repspace"
local support = require "support"

local function regions_of(points, weights, bias)
  local space = rs.space(points, { labels = { "no", "no", "yes", "yes", "no" } })
  return rs.polytopes(space, { weights = weights, biases = { bias }, classes = { "no", "yes" }, box = { -1, 1 } })
end

local function area(corners)
  local twice = 0
  for i, a in ipairs(corners) do
    local b = corners[i % #corners + 1]
    twice = twice + a[1] * b[2] - a[2] * b[1]
  end
  return math.abs(twice) / 2
end

describe("rs.plot.polytopes", function()
  local flat = { { -0.5, 0 }, { 0, 0.5 }, { 0.9, 0.9 }, { 0.6, 0.8 }, { 0.8, 0.7 } }

  it("shades each region in its content's colour, and rings what is misclassified", function()
    -- x + y = 1 cuts a triangle of area 1/2 from the square.
    local figure = rs.plot.polytopes(regions_of(flat, { { 1 }, { 1 } }, -1))
    local read, areas = pages.reader(figure), {}
    for _, mark in ipairs(pages.stroked(figure, 0x555555ff)) do
      areas[mark.fill >> 24 > mark.fill >> 8 & 255 and "orange" or "blue"] = area(read(mark.points))
    end
    support.near({ 3.5, 0.5 }, { areas.blue, areas.orange }, 1e-9)
    local marks = pages.marks(figure, "markers")
    support.near(flat, read(marks[1].points), 1e-9)
    support.near({ { 0.8, 0.7 } }, read(marks[2].points), 1e-9)
    assert.same({ false, true }, { marks[2].symbols[1].fill ~= nil, marks[2].symbols[1].stroke ~= nil })
    assert.truthy(pages.find(figure, "misclassified"))
  end)

  it("cuts a cube by its plane, once", function()
    local solid = lists.map(flat, function(point) return { point[1], point[2], 0 } end)
    local faces = rs.plot.polytopes(regions_of(solid, { { 1 }, { 1 }, { 1 } }, 0)).data.faces
    -- x + y + z = 0 meets the cube in a regular hexagon.
    assert.same({ 1, 6 }, { #faces, #faces[1] })
    for _, corner in ipairs(faces[1]) do
      support.near({ 0, 2 ^ 0.5 }, { lists.sum(corner), rs.matrix({ corner }):norm() })
    end
  end)

  it("sees a wider layer along its plane, at each point's distance from it", function()
    local points, normal = rs.random(1):uniform(5, 4, -1, 1), { { 0.5 }, { 0.5 }, { -0.5 }, { 0.5 } }
    local data = rs.plot.polytopes(regions_of(points, normal, 0)).data
    support.near(points:dot(normal):abs(), data.points:slice(nil, 1):abs())
  end)

  it("draws twenty networks in four rows of five, under one legend", function()
    for _, width in ipairs { 2, 3 } do
      local nets = rs.series {
        data = rs.dataset "sonar",
        target = "class",
        hidden = width,
        repeats = 20,
        output = "tanh",
        epochs = 5,
      }
      local figure = rs.plot.polytopes(nets)
      local function title(i) return pages.find(figure, nets[i].name) end
      assert.same({ title(1).y, title(1).x }, { title(5).y, title(16).x })
      assert.equal(1, #pages.all(figure, "misclassified"))
      pages.assert_tidy(figure)
    end
  end)
end)

describe("figures of a network", function()
  local inputs =
    { { 0, 0, 0, 1 }, { 0, 0, 2, 1 }, { 0, 0, 1, 1 }, { 0, 1, 1, 1 }, { 0, 3, 1, 1 }, { 0, 2, 1, 1 }, { 9, 9, 0, 0 } }
  local data = rs.dataset {
    inputs = inputs,
    labels = { kind = { "a", "a", "a", "b", "b", "b", "c" } },
    features = { 400, 500, 600, 700 },
    image = { width = 2, height = 2 },
  }
  local net = rs.series({ data = data, target = "kind", hidden = 3, split = { 1, 0, 0 }, epochs = 20 })[1]

  local function images(figure)
    return lists.map(pages.marks(figure, "cells"), function(mark) return mark.values:tolist() end)
  end

  it("show the loss from epoch 0", function()
    local figure = rs.plot.training(net, { log = false })
    local curve = lists.map(net.history.train, function(loss, i) return { i - 1, loss } end)
    support.near(curve, pages.reader(figure)(pages.stroked(figure, 0x0072b2ff)[1].points), 1e-9)
    assert.same({ 1, 0 }, { #pages.all(figure, "train"), #pages.all(figure, "validation") })
  end)

  it("show true classes as rows", function()
    local counts = rs.table { columns = { "true", "a", "b" }, rows = { { "a", 3, 1 }, { "b", 0, 4 } } }
    local figure = rs.plot.confusion(counts, { normalise = true })
    assert.equal(pages.ticks(figure, "left")[1].at, pages.find(figure, "0.25").y)
    assert.equal(pages.ticks(figure, "bottom")[2].at, pages.find(figure, "0.25").x)
    assert.is_true(pages.find(figure, "true").upward)
    assert.equal(7, rs.plot.confusion(net).data.values:sum())
  end)

  it("show fan-ins beside mean inputs, along the inputs' own numbers", function()
    local panels = rs.plot.fan_ins(net, { units = { 3, 1 } }).data.panels
    local means = pages.reader(panels[1])(pages.stroked(panels[1], 0xe69f00ff)[1].points)
    support.near({ { 400, 0 }, { 500, 2 }, { 600, 1 }, { 700, 1 } }, means, 1e-9)
    local weights = rs.matrix(pages.reader(panels[2])(pages.stroked(panels[2], 0x0072b2ff)[1].points))
    support.near(net:weights(1):col(3), weights:col(2), 1e-9)
    assert.is_true(pages.find(panels[2], "h3").y < pages.find(panels[2], "h1").y)
  end)

  it("show holons with a weight of 0 in the middle of the scale", function()
    local figure = rs.plot.holons(net)
    assert.same(net:weights(1, { scaled = true }):t():totable(), images(figure))
    local first = pages.marks(figure, "cells")[1]
    assert.same({ 2, -first.high }, { first.values.rows, first.low })
    assert.same({ "unit 1", "unit 2", "unit 3" }, pages.words(figure))
    assert.equal(0, rs.plot.holons(net, { since = net }).data.images:norm())
  end)

  it("show samples with their captions", function()
    local figure = rs.plot.images(data, { rows = { 7, 1 } })
    assert.same({ inputs[7], inputs[1] }, images(figure))
    assert.same({ "c", "a" }, pages.words(figure))
    support.fails(function() rs.plot.images(inputs) end, "no image shape")
    support.fails(function() rs.plot.images(inputs, { image = { width = 3, height = 1 } }) end, "a row has 4")
  end)

  it("rank categories by distance, each as its most typical image", function()
    local figure = rs.plot.ranked(data, { to = "b" })
    assert.same({ inputs[6], inputs[3], inputs[7] }, images(figure))
    assert.same({ "b", "distance", "a", "2", "c", "11.5" }, pages.words(figure)) -- the root of 81 + 49 + 1 + 1
    assert.same({ inputs[3], inputs[6], inputs[3], inputs[7] }, images(rs.plot.ranked(data)))
  end)
end)
