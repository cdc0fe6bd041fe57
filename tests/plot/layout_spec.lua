local lists = require "repspace.base.lists"
local pages = require "plot.pages"
local rs = require "repspace"
local support = require "support"

local function names(count, stem)
  return lists.map(rs.range(1, count), function(i) return stem .. i end)
end

describe("a figure's text", function()
  for _, count in ipairs { 3, 30, 300 } do
    it(("is on the page and touches no other, with %d labels"):format(count), function()
      local ids, points = names(count, "stimulus "), rs.random(count):normal(count, 3)
      local space, values = rs.space(points, { ids = ids }), points:col(1)
      for _, size in ipairs { {}, { width = 3, height = 2.5 } } do
        local function options(more)
          more.title, more.width, more.height =
            "A title that is long enough to need a second line", size.width, size.height
          return more
        end
        pages.assert_tidy(rs.plot.rdm(space, options {}))
        pages.assert_tidy(rs.plot.dendrogram(space, options {}))
        pages.assert_tidy(rs.plot.space(space, options { labels = true }))
        pages.assert_tidy(rs.plot.bars(ids, values, options { y_label = "score" }))
        pages.assert_tidy(rs.plot.bars(ids, values, options { horizontal = false, x_label = "stimulus" }))
        pages.assert_tidy(rs.plot.scatter(values, values, options { by = ids, x_label = "x", y_label = "y" }))
      end
    end)
  end

  it("names all 300 leaves of a tree, and all 300 bars", function()
    local ids, points = names(300, "s"), rs.random(1):normal(300, 2)
    assert.equal(300, #pages.ticks(rs.plot.dendrogram(rs.space(points, { ids = ids })), "left"))
    assert.same(ids, pages.tick_words(rs.plot.bars(ids, points:col(1)), "left"))
  end)

  it("counts the entries that a legend has no room for", function()
    local words = pages.words(rs.plot.scatter(rs.range(1, 300), rs.range(1, 300), { by = names(300, "g") }))
    local shown = #lists.filter(words, function(word) return word:find "^g%d" end)
    assert.truthy(lists.positions(words)[("+%d more"):format(300 - shown)])
  end)

  it("gives at least two different ticks, at any scale and offset", function()
    local random = rs.random(1)
    for _, scale in ipairs { 1e-200, 1e-7, 0.003, 1, 70, 1e5, 1e200 } do
      for _, offset in ipairs { 0, -3, 1e6 } do
        local figure = rs.plot.scatter((random:normal(5, 2) + offset) * scale)
        pages.assert_tidy(figure)
        for _, side in ipairs { "left", "bottom" } do
          local words = pages.tick_words(figure, side)
          assert.is_true(#words >= 2)
          assert.is_nil((lists.find_repeat(words)))
        end
      end
    end
  end)

  it("copes with one point, and with no spread", function()
    for _, figure in ipairs {
      rs.plot.scatter({ 0 }, { 0 }),
      rs.plot.lines { 5, 5, 5 },
      rs.plot.bars { 0, 0 },
      rs.plot.heatmap { { 1 } },
    } do
      pages.assert_tidy(figure)
      assert.matches("^\x89PNG", figure:render "png")
    end
  end)
end)

describe("rs.plot.grid", function()
  local function panel(title, scale, by)
    return rs.plot.scatter({ 1, 2 }, { scale, 2 * scale }, { title = title, by = by })
  end

  it("fills rows first, lines up their areas, and shares a legend", function()
    local by = { "p", "q" }
    local grid =
      rs.plot.grid { panel("A", 1, by), panel("B", 1, by), panel("C", 12345, by), columns = 2, title = "All" }
    local clouds = lists.filter(pages.marks(grid, "markers"), function(mark) return mark.clip end)
    support.near(clouds[1].clip.x, clouds[3].clip.x)
    support.near(clouds[1].clip.y, clouds[2].clip.y)
    assert.is_true(
      pages.find(grid, "A").x < pages.find(grid, "B").x and pages.find(grid, "A").y < pages.find(grid, "C").y
    )
    assert.equal(1, #pages.all(grid, "p"))
    pages.assert_tidy(grid)
  end)

  it("keeps legends apart where a colour has two meanings", function()
    local grid = rs.plot.grid { panel("A", 1, { "p", "q" }), panel("B", 1, { "q", "p" }) }
    assert.equal(2, #pages.all(grid, "p"))
  end)

  it("takes only figures", function()
    support.fails(function() rs.plot.grid { panel("A", 1), 3 } end, "panel 2 is 3")
    support.fails(function() rs.plot.grid {} end, "got 0 panels")
  end)
end)
