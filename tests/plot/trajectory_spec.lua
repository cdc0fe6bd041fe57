local lists = require "repspace.base.lists"
local pages = require "plot.pages"
local rs = require "repspace"
local support = require "support"

local BLUE = 0x0072b2

-- The sequences are interleaved: p goes east and then north, and q goes west.
local space = rs.space({ { 0, 0 }, { 9, 9 }, { 4, 0 }, { 6, 9 }, { 4, 3 } }, {
  labels = { trial = { "p", "q", "p", "q", "p" }, word = { "boy", "girl", "sees", "runs", "dog" } },
})

local function blue_lines(figure, key)
  return lists.filter(
    pages.marks(figure, "line"),
    function(mark) return mark.clip and (mark[key] or 0) >> 8 == BLUE end
  )
end

local function rows_of(figure) return lists.pluck(figure.data.paths, "rows") end

describe("rs.plot.trajectory", function()
  it("points from each step to the next, and names them", function()
    local figure = rs.plot.trajectory(space, { sequence = "trial" })
    local read, shafts, heads = pages.reader(figure), blue_lines(figure, "stroke"), blue_lines(figure, "fill")
    assert.equal(2, #heads)
    for i, step in ipairs { { 0, 0, 4, 0 }, { 4, 0, 4, 3 } } do
      for k, found in ipairs(lists.flatten { read(shafts[i].points)[1], read(heads[i].points)[1] }) do
        assert.near(step[k], found, 0.25)
      end
    end
    assert.is_true(pages.find(figure, "boy").x < pages.find(figure, "sees").x)
    assert.is_true(pages.find(figure, "dog").y < pages.find(figure, "sees").y)
    pages.assert_tidy(figure)
  end)

  it("draws chosen sequences and rows in time order, and dashes a skip", function()
    assert.same({ { 2, 4 } }, rows_of(rs.plot.trajectory(space, { sequence = "trial", which = "q" })))
    local figure = rs.plot.trajectory(space, { sequence = "trial", rows = { 5, 1 } })
    assert.same({ { 1, 5 } }, rows_of(figure))
    assert.truthy(blue_lines(figure, "stroke")[1].dash)
    pages.find(figure, "A ring marks the start. 1 of 2 sequences. 2 of 3 steps.")
  end)

  it("draws one unit against the step", function()
    local figure = rs.plot.trajectory(space, { sequence = "trial", units = 2 })
    assert.same({ { 1, 0 }, { 2, 0 }, { 3, 3 } }, figure.data.paths[1].points:totable())
  end)

  it("draws the start of a long sequence, on the components of all of it", function()
    local long = rs.space(rs.random(1):normal(27500, 4))
    local figure = rs.plot.trajectory(long, { sequence = true, components = { 3, 1 } })
    local wanted = rs.pca(long, { dimensions = 3 }).points:slice(rs.range(1, 20), { 3, 1 })
    assert.same(wanted:totable(), figure.data.paths[1].points:totable())
    support.fails(function() rs.plot.trajectory(long, { sequence = true, rows = rs.range(1, 6000) }) end, "too many")
  end)

  it("takes a network's own sequences and words, and writes a shared first word once", function()
    local labels = { s = { 1, 1, 2, 2 }, word = { "the", "boy", "the", "dog" }, next = { "a", "b", "c", "d" } }
    local nets = rs.series {
      data = rs.dataset { labels = labels },
      target = "next",
      sequence = "s",
      layers = { { name = "state", units = 3, from = { "word", "state" } } },
      split = { 1, 0, 0 },
      epochs = 0,
    }
    local figure = rs.plot.trajectory(nets)
    assert.same({ { "the", "boy" }, { "the", "dog" } }, lists.pluck(figure.data.paths, "names"))
    assert.equal(1, #pages.all(figure, "the"))
    assert.same({ { 1, 2, 3, 4 } }, rows_of(rs.plot.trajectory(nets:with { sequence = true })))
  end)

  it(
    "copes with a path that stands still",
    function()
      assert.matches("^\x89PNG", rs.plot.trajectory(rs.space { { 1, 1 }, { 1, 1 } }, { sequence = true }):render "png")
    end
  )

  it("says what is missing", function()
    support.fails(function() rs.plot.trajectory(space) end, "the space has no sequences")
    support.fails(function() rs.plot.trajectory(space, { sequence = "trail" }) end, 'did you mean "trial"')
    support.fails(function() rs.plot.trajectory(space, { sequence = "trial", which = "z" }) end, "unknown sequence")
    support.fails(function() rs.plot.trajectory(space:rdm(), { sequence = true }) end, "an RDM has no coordinates")
  end)
end)
