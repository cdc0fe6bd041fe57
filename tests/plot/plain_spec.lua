local class = require "repspace.base.class"
local lists = require "repspace.base.lists"
local pages = require "plot.pages"
local rs = require "repspace"
local support = require "support"

local BLUE, ORANGE = 0x0072b2ff, 0xe69f00ff

local scores = rs.table {
  columns = { "width", "mean", "low", "high", "model" },
  rows = { { 2, 0.5, 0.4, 0.7, "a" }, { 4, 0.8, 0.7, 0.9, "a" }, { 2, 0.1, 0.0, 0.2, "b" }, { 4, 0.3, 0.2, 0.4, "b" } },
}

describe("rs.plot.scatter", function()
  it("puts points where its ticks say, however they are given", function()
    local rows = { { -1, 10 }, { 2.5, 30 }, { 4, 20 } }
    local xs, ys = { -1, 2.5, 4 }, { 10, 30, 20 }
    for _, figure in ipairs {
      rs.plot.scatter(xs, ys),
      rs.plot.scatter(rows),
      rs.plot.scatter(rs.matrix(rows), { title = "t" }),
      rs.plot.scatter { rows, title = "t" },
      rs.plot.scatter { x = xs, y = rs.matrix { ys } },
      rs.plot.scatter(rs.table { columns = { "p", "q" }, rows = rows }),
    } do
      support.near(rows, pages.reader(figure)(pages.marks(figure, "markers")[1].points), 1e-9)
    end
  end)

  it("tells groups apart by colour and by shape, and names them", function()
    local figure = rs.plot.scatter(scores, { x = "width", y = "mean", by = "model" })
    local cloud = pages.marks(figure, "markers")[1]
    assert.same({ 1, 1, 2, 2 }, cloud.codes:tolist())
    assert.same({ BLUE, ORANGE }, { cloud.symbols[1].fill, cloud.symbols[2].fill })
    assert.is_nil(cloud.symbols[1].corners)
    assert.equal(3, cloud.symbols[2].corners.rows)
    assert.is_true(pages.find(figure, "model").y < pages.find(figure, "a").y)
    assert.is_true(pages.find(figure, "a").y < pages.find(figure, "b").y)
    assert.is_true(pages.find(figure, "mean").upward)
  end)

  it("gives hues their own colours, unless others are asked for", function()
    local function fills(options)
      options.by = { "B", "R", "G" }
      local symbols = pages.marks(rs.plot.scatter({ 1, 2, 3 }, { 1, 2, 3 }, options), "markers")[1].symbols
      return lists.map(symbols, function(symbol) return symbol.fill end)
    end
    local function strongest(colour)
      return (select(2, rs.matrix { { colour >> 24, colour >> 16 & 255, colour >> 8 & 255 } }:argmax()))
    end
    assert.same({ 3, 1, 2 }, lists.map(fills {}, strongest))
    assert.equal(0x112233ff, fills { colours = { R = "#123" } }[2])
    assert.same({ 0x000000ff, 0xffffffff, 0x0000ffff }, fills { colours = { "black", "White", "#0000ff" } })
    support.fails(function() fills { colours = { R = "gren" } } end, 'did you mean "green"')
    support.fails(function() fills { colours = { X = "red" } } end, "names none of the categories")
  end)

  it("spaces decades evenly on a logarithmic axis", function()
    local figure = rs.plot.scatter({ 1, 2, 3 }, { 1e-9, 1e-6, 1e-3 }, { log = "y" })
    local y = pages.marks(figure, "markers")[1].points:col(2)
    support.near(y[1] - y[2], y[2] - y[3], 1e-9)
    support.near(y[2], pages.find(figure, "10⁻⁶").y, 1e-9)
  end)

  it("says how many points it cannot draw", function()
    local warnings = support.warnings(
      function() return rs.plot.scatter({ 1, 2, 3 }, { 1, 0 / 0, -1 }, { log = "y" }) end
    )
    assert.matches("left out 2 of 3", warnings[1])
    support.fails(function() rs.plot.scatter({ 1 }, { 0 / 0 }) end, "every value is NaN")
  end)

  it("keeps the numbers that it was given, and gives them as its content", function()
    local m = rs.matrix { { 1 }, { 2 } }
    local figure = rs.plot.scatter(m, m)
    m:set(1, 1, 99)
    assert.same({ 1, 2 }, class.plain(figure).data.y:tolist())
  end)

  it("names what is wrong with its arguments", function()
    support.fails(
      function() rs.plot.scatter({ 1, 2 }, { 1, 2, 3 }) end,
      "rs.plot.scatter",
      "x has 2 values but y has 3"
    )
    support.fails(function() rs.plot.scatter(scores, { y = "meen" }) end, 'did you mean "mean"')
    support.fails(function() rs.plot.scatter(scores, { y = "model" }) end, 'entry 1 of column "model"')
    support.fails(function() rs.plot.scatter(scores, { colors = "red" }) end, 'did you mean "colours"')
    support.fails(function() rs.plot.scatter(scores, { width = 800 }) end, "width (in inches) is 800")
    support.fails(function() rs.plot.scatter(scores, { x_range = { 2, 1 } }) end, "lower number first")
    support.fails(function() rs.plot.scatter(rs.matrix(4, 3)) end, "rs.plot.space")
    support.fails(function() rs.plot.scatter() end, "y is missing")
  end)
end)

describe("rs.plot.lines", function()
  it("draws a line and a band for each group", function()
    local figure = rs.plot.lines(scores, { by = "model" })
    local read = pages.reader(figure)
    support.near({ { 2, 0.1 }, { 4, 0.3 } }, read(pages.stroked(figure, ORANGE)[1].points), 1e-9)
    local band = pages.filled(figure, BLUE & ~0xff | 56)[1]
    support.near({ { 2, 0.4 }, { 4, 0.7 }, { 4, 0.9 }, { 2, 0.7 } }, read(band.points), 1e-9)
  end)

  it("takes several series as columns, as a matrix or by name", function()
    for _, figure in ipairs {
      rs.plot.lines(
        rs.table { columns = { "t", "a", "b" }, rows = { { 1, 5, 7 }, { 2, 6, 9 } } },
        { y = { "a", "b" } }
      ),
      rs.plot.lines({ { 5, 7 }, { 6, 9 } }, { names = { "a", "b" } }),
      rs.plot.lines { y = { b = { 7, 9 }, a = { 5, 6 } } },
    } do
      support.near({ { 1, 7 }, { 2, 9 } }, pages.reader(figure)(pages.stroked(figure, ORANGE)[1].points), 1e-9)
      assert.is_true(pages.find(figure, "a").y < pages.find(figure, "b").y)
    end
  end)

  it("breaks at a missing value", function()
    local _, gapped = support.warnings(function() return rs.plot.lines({ 1, 2, 0 / 0, 4, 5 }, { markers = false }) end)
    assert.equal(2, select(2, gapped:render("svg"):gsub('stroke="#0072b2"', "")))
  end)
end)

describe("rs.plot.bars", function()
  it("raises bars from zero, in the order given, with whiskers", function()
    local figure = rs.plot.bars({ "z", "a" }, { 3, -2 }, { error = { 1, 0.5 } })
    assert.same({ "z", "a" }, pages.tick_words(figure, "bottom"))
    local read, bars = pages.reader(figure), pages.filled(figure, BLUE)
    support.near({ { 0.6, 0 }, { 1.4, 3 } }, read(bars[1].points:slice { 1, 3 }), 1e-9)
    support.near({ { 1.6, 0 }, { 2.4, -2 } }, read(bars[2].points:slice { 1, 3 }), 1e-9)
    support.near({ { 1, 2 }, { 1, 4 } }, read(pages.stroked(figure, 0x1a1a1aff)[1].points:slice { 3, 4 }), 1e-9)
  end)

  it("lies down when its names are long", function()
    local names = lists.map(rs.range(1, 8), function(i) return "a rather long name " .. i end)
    assert.same(names, pages.tick_words(rs.plot.bars(names, rs.range(1, 8)), "left"))
  end)

  it("never hides one bar behind another", function()
    support.fails(function() rs.plot.bars(scores) end, 'two bars are both at "2"')
    assert.equal(2, #pages.filled(rs.plot.bars(scores, { by = "model" }), ORANGE))
  end)
end)

describe("rs.plot.histogram", function()
  it("counts a lower edge in its bin, and the last edge in the last", function()
    local figure = rs.plot.histogram({ 0, 0.5, 1, 1, 2, 3 }, { bins = 3 })
    assert.same({ edges = { 0, 1, 2, 3 }, counts = { { 2, 2, 2 } } }, figure.data)
    local uneven = rs.plot.histogram({ 0, 0.5, 1, 5 }, { bins = { 0, 2, 5 } })
    local outline = pages.reader(uneven)(pages.filled(uneven, BLUE)[1].points)
    support.near({ { 0, 0 }, { 0, 3 }, { 2, 3 }, { 2, 1 }, { 5, 1 }, { 5, 0 } }, outline, 1e-9)
  end)

  it("loses no value, at any scale or offset", function()
    for seed, scale in ipairs { 1e-9, 0.1, 1, 37, 1e12, 0 } do
      local values = rs.random(seed):normal(257, 1) * scale + 1000 * scale
      assert.equal(257, lists.sum(rs.plot.histogram(values).data.counts[1]))
    end
  end)

  it("gives each whole number its own bin, and groups the same bins", function()
    local data = rs.plot.histogram({ 1, 1, 2, 3, 3 }, { by = { "p", "q", "p", "q", "q" } }).data
    assert.same({ edges = { 0.5, 1.5, 2.5, 3.5 }, counts = { { 1, 1, 0 }, { 1, 0, 2 } }, groups = { "p", "q" } }, data)
  end)
end)
