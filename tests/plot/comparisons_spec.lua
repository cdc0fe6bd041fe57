local class = require "repspace.base.class"
local lists = require "repspace.base.lists"
local pages = require "plot.pages"
local rs = require "repspace"
local support = require "support"

describe("comparisons", function()
  local function side(name, third, hidden)
    return class.amended(rs.space({ { 0 }, { 1 }, { third } }, { name = name }), { hidden = hidden })
  end
  -- Distances of 1, 3, 2 and of 1, 1.5, 0.5 correlate at 1/2.
  local sides = { side("a", 3, 5), side("b", 3, 5), side("c", 1.5, 9) }

  it("are drawn side by side, or averaged by a property", function()
    local figure = rs.plot.comparison(rs.compare { sides, { side("x", 3), side("y", 1.5) } })
    assert.same({ "a", "b", "c" }, pages.tick_words(figure, "left"))
    assert.same({ "x", "y" }, pages.tick_words(figure, "bottom"))
    assert.equal("1.00 0.50 1.00 0.50 0.50 1.00", pages.cell_words(figure))
    local averaged = rs.plot.comparison(rs.compare { sides }, { by = "hidden" })
    assert.same({ "5", "9" }, pages.tick_words(averaged, "left"))
    assert.equal("1.00 0.50 0.50", pages.cell_words(averaged)) -- "c" has no partner of its own width
  end)

  it("are drawn against a property", function()
    local figure = rs.plot.by(
      { near = rs.compare { sides, side("x", 3) }, far = rs.compare { sides, side("y", 1.5) } },
      "hidden",
      { over = "subjects" }
    )
    local read = pages.reader(figure)
    support.near({ { 5, 0.5 }, { 9, 1 } }, read(table.remove(pages.stroked(figure, 0x0072b2ff)).points), 1e-9)
    assert.is_true(pages.find(figure, "far").y < pages.find(figure, "near").y)
    assert.truthy(pages.find(figure, "hidden units"))
  end)

  it("are drawn by name where there are no networks", function()
    local a, b =
      rs.space({ { 0 }, { 1 }, { 3 } }, { name = "early" }), rs.space({ { 0 }, { 2 }, { 3 } }, { name = "late" })
    assert.same({ "early", "late" }, rs.plot.by(rs.compare { { a, b }, a }).data.x_names)
  end)

  it("have intervals over members, not over pairs", function()
    local x = side("x", 3)
    local near = rs.compare { { side("a", 1.5, 5), side("b", 1.51, 5) }, x }
    local data = rs.plot.by(near, { over = "subjects" }).data
    -- Two scores have a standard error of half their gap, and t with one degree of freedom is tan(0.475 pi).
    local reach = math.tan(0.475 * math.pi) * (near.matrix:max() - near.matrix:min()) / 2
    support.near({ near.mean - reach, near.mean + reach }, { data.low:get(1, 1), data.high:get(1, 1) }, 1e-9)
    -- Within a group the means without each member are 1/2, 1/2 and 1: a standard error of 1/3. No score passes 1.
    data = rs.plot.by(rs.compare { sides }, function() return 1 end, { over = "subjects" }).data
    support.near({ 2 / 3 - 4.302652729911275 / 3, 1 }, { data.low:get(1, 1), data.high:get(1, 1) }, 1e-8)
  end)

  it("have the intervals of rs.bootstrap, over stimuli too", function()
    local random = rs.random(3)
    local points = random:normal(12, 3)
    local group = lists.map(
      { 5, 5, 5, 9, 9, 9 },
      function(hidden) return class.amended(rs.space(points + random:normal(12, 3)), { hidden = hidden }) end
    )
    local data, found = rs.plot.by(rs.compare { group, points }).data, rs.bootstrap { lists.head(group, 3), points }
    support.near({ found.low, found.high }, { data.low:get(1, 1), data.high:get(1, 1) }, 1e-9)
  end)

  it("show one with a single first side as a level line", function()
    local x = side("x", 3)
    local figure = rs.plot.by(
      { sides = rs.compare { sides, x }, input = rs.compare { side("y", 1.5), x } },
      { over = "subjects" }
    )
    support.near({ { 5, 0.5 }, { 9, 0.5 } }, pages.reader(figure)(pages.stroked(figure, 0xe69f00ff)[1].points), 1e-9)
  end)

  it("have their null distribution drawn, with the observed statistic", function()
    local line = rs.space { { 0 }, { 10 }, { 1 }, { 13 } }
    local test = rs.permutation_test { line, line }
    local figure = rs.plot.null(test)
    assert.equal(test.null.rows, lists.sum(figure.data.counts))
    support.near(1, pages.reader(figure)(pages.stroked(figure, 0xd55e00ff)[1].points)[1][1], 1e-9)
    support.fails(function() rs.plot.null(line) end, "a result of rs.permutation_test")
  end)
end)
