local known = require "support.known_answers"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

describe("rs.cluster", function()
  for _, linkage in ipairs { "single", "complete", "average", "ward" } do
    it("agrees with SciPy for " .. linkage .. " linkage, at any scale", function()
      for _, scale in ipairs { 1, 1e100, 1e-100 } do
        local tree = rs.cluster(rs.matrix(known.inputs.a) * scale, { linkage = linkage })
        support.near(
          known.answers["linkage." .. linkage],
          tree.merges / { { 1, 1, scale, 1 } } - { { 1, 1, 0, 0 } },
          1e-9
        )
        support.near(known.answers["cophenetic." .. linkage], tree.cophenetic, 1e-9)
      end
    end)

    it("finds the same clusters in any order, with " .. linkage .. " linkage", function()
      local points, order = rs.random(2):normal(200, 3), rs.random(3):permutation(200)
      local function cut(m) return rs.cluster(m, { linkage = linkage }):cut { count = 7 } end
      assert.equal(1, rs.adjusted_rand(lists.pick(cut(points), order), cut(points:slice(order))))
    end)

    it("correlates distances with joining heights, among many ties, with " .. linkage .. " linkage", function()
      local n = 300
      local rdm = rs.space((rs.random(4):uniform(n, 3) * 9):floor()):rdm()
      local tree = rs.cluster(rdm, { linkage = linkage })
      local heights, members = rs.matrix(n, n), lists.map(rs.range(1, n), function(i) return { i } end)
      for step, merge in ipairs(tree.merges:totable()) do
        local least = math.huge
        for _, i in ipairs(members[merge[1]]) do
          for _, j in ipairs(members[merge[2]]) do
            heights:set(i, j, merge[3])
            least = math.min(least, rdm:get(i, j))
          end
        end
        if linkage == "single" then assert.equal(least, merge[3]) end
        members[n + step] = lists.flatten { members[merge[1]], members[merge[2]] }
      end
      support.near(rs.compare({ rdm, rs.rdm(heights + heights:t()) }).mean, tree.cophenetic, 1e-12)
    end)
  end

  it("cuts by count or by height", function()
    local tree = rs.cluster({ { 10 }, { 0 }, { 1 }, { 12 }, { 30 } }, { linkage = "single" })
    assert.same({ 1, 2, 2, 1, 3 }, tree:cut { count = 3 })
    assert.same({ 1, 2, 2, 3, 4 }, tree:cut { height = 1 })
    support.fails(function() tree:cut { count = 6 } end, "tree:cut", "from 1 to 5")
    support.fails(function() rs.cluster { { 1 } } end, "at least two")
  end)

  it("says whether some points are a branch", function()
    local tree = rs.cluster(rs.space({ { 10 }, { 0 }, { 1 }, { 12 }, { 30 } }, { ids = { "a", "b", "c", "d", "e" } }))
    for _, points in ipairs { { 5 }, { "c", "b" }, { 1, "d", 4 }, { 1, 2, 3, 4 }, { 1, 2, 3, 4, 5 } } do
      assert.is_true(tree:has_branch(points))
    end
    for _, points in ipairs { { 1, 2 }, { "a", "b", "c" }, { 1, 4, 5 } } do
      assert.is_false(tree:has_branch(points))
    end
    support.fails(function() tree:has_branch { "f" } end, "tree:has_branch", '"f"')
    support.fails(function() tree:has_branch { 6 } end, "from 1 to 5")
    support.fails(function() tree:has_branch {} end, "at least one")
  end)
end)

describe("rs.adjusted_rand and rs.auc", function()
  it("agree with scikit-learn", function()
    support.near(known.answers.adjusted_rand, rs.adjusted_rand(known.inputs.labels, known.inputs.clusters))
    support.near(known.answers.roc_auc, rs.auc(known.inputs.scores, known.inputs.positive))
  end)
end)
