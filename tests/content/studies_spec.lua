local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

describe("Azhar's study", function()
  local with_spectf = support.has_data "spectf" and it or pending

  with_spectf("gives nearly every network the right content, and all that learned", function()
    local tasks = lists.map(rs.range(5, 9), function(inputs) return rs.sum_task(inputs) end)
    tasks[6], tasks[7] = rs.dataset "sonar", rs.dataset "spectf"
    local learned, right = 0, 0
    for i, data in ipairs(tasks) do
      local recipe = { data = data, target = i <= 5 and "sign" or "class", hidden = { 2, 3, 4 }, repeats = 20 }
      recipe.output, recipe.split = "tanh", { 1, 0, 0 }
      for _, net in ipairs(rs.series(recipe)) do
        local faithful = rs.polytopes(net, { content = "plain" }).faithful
        assert.is_true(faithful or net.auc < 0.9)
        learned, right = learned + (net.auc >= 0.9 and 1 or 0), right + (faithful and 1 or 0)
      end
    end
    assert.is_true(learned >= 410 and right >= 415)
  end)
end)

describe("centres of mass", function()
  local classes = rs.range(1, 8)
  local circle = rs.structure.circle(classes)

  local function centres(weights)
    local space = rs.space(rs.matrix(8, weights.rows), { labels = classes })
    return rs.polytopes(space, { weights = weights, box = { -1, 1 }, draws = 20000 }):space()
  end

  it("lie on a circle, at any width, when the outputs read one", function()
    local narrow, wide = centres(circle.points:t()), centres(circle.points:t():vcat(rs.matrix(10, 8)))
    assert.is_true(rs.compare({ narrow, wide }).mean > 0.99)
    assert.is_true(rs.compare({ wide, circle }).mean > 0.97)
  end)

  it("do not agree between random classifiers", function()
    local spaces = lists.map(rs.range(10, 29), function(width) return centres(rs.random(width):normal(width, 8)) end)
    support.near(0, rs.compare({ spaces }).mean, 0.07)
  end)
end)
