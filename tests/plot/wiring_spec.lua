local colours = require "repspace.plot.colours"
local lists = require "repspace.base.lists"
local pages = require "plot.pages"
local rs = require "repspace"
local support = require "support"

local data = rs.dataset {
  inputs = rs.random(1):normal(6, 3),
  labels = { item = { 1, 1, 2, 2, 3, 3 }, relation = { 1, 2, 1, 2, 1, 2 }, y = { 1, 2, 3, 4, 1, 2 } },
}

local function series(recipe)
  recipe.data, recipe.target, recipe.epochs, recipe.split = data, "y", 0, { 1, 0, 0 }
  return rs.series(recipe)
end

-- Reads the diagram as a reader does: from each arrowhead back along its line, to the box where that starts.
local function arrows_in(figure)
  local boxes, shafts, heads, words = {}, {}, {}, pages.marks(figure, "text")
  for _, mark in ipairs(pages.marks(figure, "line")) do
    table.insert(mark.fill == colours.DARK and heads or mark.fill and boxes or shafts, mark.points:totable())
  end
  local function name_at(point)
    for _, box in ipairs(boxes) do
      local function inside(x, y)
        return x > box[1][1] - 1e-6 and x < box[3][1] + 1e-6 and y > box[1][2] - 1e-6 and y < box[3][2] + 1e-6
      end
      if inside(point[1], point[2]) then
        return lists.filter(words, function(word) return word.bold and inside(word.x, word.y) end)[1].text
      end
    end
  end
  local function source_of(x, y)
    for _, shaft in ipairs(shafts) do
      if math.abs(shaft[#shaft][1] - x) + math.abs(shaft[#shaft][2] - y) < 1e-6 then
        for i = 2, #shaft - 1 do
          assert.is_nil(name_at(shaft[i]), "a line crosses a box")
        end
        return name_at(shaft[1]) or source_of(shaft[1][1], shaft[1][2])
      end
    end
  end
  local found = lists.map(
    heads,
    function(head)
      return source_of((head[2][1] + head[3][1]) / 2, (head[2][2] + head[3][2]) / 2) .. " > " .. name_at(head[1])
    end
  )
  table.sort(found)
  return found
end

describe("rs.plot.wiring", function()
  it("draws a network with no hidden layer", function()
    local figure = rs.plot.wiring(series { layers = {} })
    assert.same({ "4 softmax units", "output: y", "3 units", "inputs" }, pages.words(figure))
    assert.same({ "inputs > output: y" }, arrows_in(figure))
  end)

  it("draws branches, skips and loops", function()
    local figure = rs.plot.wiring(series {
      sequence = true,
      layers = { { name = "a", units = 1, from = "item" }, { name = "b", units = 5, from = { "a", "relation", "b" } } },
      from = { "b", "item" },
    })
    assert.same(
      { "a > b", "b > b", "b > output: y", "item > a", "item > output: y", "relation > b" },
      arrows_in(figure)
    )
    assert.equal(pages.find(figure, "a").y, pages.find(figure, "relation").y)
    for _, words in ipairs { "1 tanh unit", "label, 3 units", "t − 1" } do
      assert.equal(1, #pages.all(figure, words))
    end
  end)

  it("draws each connection of random wirings, and no other", function()
    for depth = 2, 16, 2 do
      local random, wanted, layers = rs.random(depth), { "h" .. depth .. " > output: y" }, {}
      for i = 1, depth do
        local from = lists.distinct { i > 1 and "h" .. i - 1 or "inputs", i > 1 and "h" .. random:integer(1, i) or nil }
        from[#from + 1] = ({ "item", "relation" })[random:integer(1, 4)]
        layers[i] = { name = "h" .. i, units = 2, from = from }
        lists.append(wanted, lists.map(from, function(source) return source .. " > h" .. i end))
      end
      table.sort(wanted)
      local figure = rs.plot.wiring(series { layers = layers, sequence = true })
      assert.same(wanted, arrows_in(figure))
      pages.assert_tidy(figure)
    end
  end)

  it("marks frozen layers", function()
    local figure = rs.plot.wiring(series { frozen = series { hidden = 2 }, hidden = 3 })
    assert.same({ "inputs > layer 1", "layer 1 > layer 2", "layer 2 > output: y" }, arrows_in(figure))
    assert.is_true(pages.find(figure, "3 tanh units").y < pages.find(figure, "frozen, 2 tanh units").y)
  end)

  it("gives a series' widths as a range, and each depth a panel", function()
    local figure = rs.plot.wiring(series { hidden = { 9, 3, 5, { 2, 4 } }, repeats = 2 })
    assert.equal(2, #pages.all(figure, "inputs"))
    assert.equal(1, #pages.all(figure, "3 to 9 tanh units"))
  end)

  it("keeps odd names as they are, and long ones in their boxes", function()
    local names = lists.append({ ("long "):rep(80) }, pages.AWKWARD)
    local nets = series {
      layers = lists.map(names, function(name) return { name = name, units = 2, from = "item" } end),
      from = names,
    }
    local figure = rs.plot.wiring(nets)
    for _, name in ipairs(pages.AWKWARD) do
      assert.equal(1, #pages.all(figure, name))
    end
    pages.assert_tidy(figure)
    pages.assert_tidy(rs.plot.wiring(nets, { width = 3, height = 1, title = "Small" }))
  end)

  it("takes only networks", function()
    support.fails(function() rs.plot.wiring(data) end, "a network, a series")
  end)
end)
