local rs = require "repspace"
local support = require "support"

describe("a space", function()
  it("has the mean of each category as its prototype", function()
    local prototypes = rs.space({ { 0, 0 }, { 5, 5 }, { 2, 4 } }, { labels = { "b", "a", "b" } }):prototypes()
    assert.same({ "b", "a" }, prototypes.ids)
    assert.same({ { 1, 2 }, { 5, 5 } }, prototypes.points:totable())
  end)

  it("spells a number one way, and orders numeric categories by value", function()
    local space = rs.space({ { 0 }, { 1 }, { 2 }, { 3 } }, { labels = { 10, 3.0, 2.5, "3" } })
    assert.same({ "2.5", "3", "10" }, space.categories)
  end)

  it("names the cause of bad input", function()
    support.fails(function() rs.space({ { 0 }, { 0 / 0 } }) end, "rs.space: row 2, column 1", "NaN")
    support.fails(function() rs.space({ { 0 }, { 1 } }, { labels = { "a" } }) end, "2 points but 1 labels")
    support.fails(function() rs.space({ { 0 }, { 1 } }, { ids = { "a", "a" } }) end, 'same id, "a"')
    support.fails(function() rs.space({ { 0 } }, { lables = { "a" } }) end, 'did you mean "labels"?')
    support.fails(function() rs.space({ { 0 } }):prototypes() end, "no categories")
  end)
end)

describe("a data set", function()
  local data = rs.dataset { inputs = { { 1 }, { 2 }, { 3 } }, ids = { "p", "q", "r" }, labels = { kind = { 1, 2, 1 } } }

  it("keeps its names in a subset", function()
    local ones = data:subset(function(row) return row.kind == "1" end)
    assert.same({ { "p", "r" }, { "1" }, { 1, 3 } }, { ones.ids, ones.categories.kind, ones.inputs:col(1) })
    assert.same({ "r", "q" }, data:subset({ 3, 2 }).ids)
  end)

  it("takes another label or other inputs", function()
    local both = data:with_label("size", { "s", "l", "l" }, { "l", "s" }):with_inputs(data.inputs * 2)
    assert.same({ 5, 2 }, both:space("size"):prototypes().points:col(1))
    support.fails(function() both:space():prototypes() end, "several labels")
  end)
end)

describe("rs.structure", function()
  it(
    "spaces a circle evenly",
    function()
      support.near({ { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }, rs.structure.circle({ "a", "b", "c", "d" }).points)
    end
  )

  it("puts numbers at their values on a line, and words in order", function()
    assert.same({ 1, 2.5, 4 }, rs.structure.line({ "1", 2.5, 4 }).points:col(1))
    assert.same({ 1, 2 }, rs.structure.line({ "low", "high" }).points:col(1))
    support.fails(function() rs.structure.line { 1, "two" } end, "rs.structure.line", '"two" is not a number')
  end)

  it("places a chip in the solid by its notation", function()
    local chips = rs.dataset { inputs = { { 0 }, { 0 } }, ids = { "5Y 8.5/2", "10RP 3/4" } }
    support.near({ { 0, 2, 8.5 }, { 4, 0, 3 } }, rs.structure.munsell_solid(chips).points)
  end)
end)
