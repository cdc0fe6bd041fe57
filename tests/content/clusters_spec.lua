local lists = require "repspace.base.lists"
local planted = require "tests.content.planted"
local rs = require "repspace"
local support = require "support"

describe("rs.content_clusters", function()
  -- The fifth sample is on the wrong side of zero.
  local inputs, kinds = { { -2 }, { -1.8 }, { 1 }, { 1.1 }, { 0.2 }, { 1.3 } }, { "a", "a", "b", "b", "a", "b" }
  local net = planted(inputs, kinds, { { { { 1 } } }, { { { -1, 1 } } } })

  it("clusters the correctly classified samples, inside their polytopes", function()
    local clusters = rs.content_clusters(net)
    table.sort(clusters, function(a, b) return a.content < b.content end)
    assert.same({ "a", { 1, 2 }, true }, { clusters[1].content, clusters[1].members, clusters[1].inside })
    assert.same({ "b", { 3, 4, 6 }, true }, { clusters[2].content, clusters[2].members, clusters[2].inside })
  end)

  it("gives a mixed cluster no content and no polytope", function()
    local whole = rs.content_clusters(net, { count = 1 })[1]
    assert.same({ false, "b", 0.6, false }, { whole.content, whole.commonest, whole.purity, whole.inside })
  end)

  it("places a new sample in the cluster within reach, or in none", function()
    local clusters = rs.content_clusters(net)
    local found = clusters:assign { { -1.9 }, { 1.2 }, { 0.1 } }
    assert.same({ "a", "b", false }, { clusters[found[1]].content, clusters[found[2]].content, found[3] })
    assert.equal(found[2], clusters:assign({ { 0.1 } }, { reach = math.huge })[1])
  end)

  it("matches clusters by their samples, however they are arranged", function()
    local function clusters_of(points, ids)
      local labels = lists.map(ids, function(id) return id:sub(1, 1) end)
      return rs.content_clusters(
        rs.space(rs.matrix({ points }):t(), { ids = ids, labels = labels }),
        { content = "plain" }
      )
    end
    local first = clusters_of({ 0, 1, 10, 11, 20, 21 }, { "a1", "a2", "b1", "b2", "c1", "c2" })
    local second = clusters_of({ 0, 9, 9.5, 9.2, 50, 51 }, { "c2", "c1", "b1", "b2", "a2", "a1" })
    local overlaps, shared = {}, {}
    for _, row in ipairs(first:shared(second).rows) do
      overlaps[row[2]], shared[row[2]] = row[4], row[5]
    end
    assert.same({ a = 1, b = 2 / 3, c = 1 / 2 }, overlaps)
    assert.same({ a = true, b = false, c = false }, shared)
  end)

  it("credits the clusters of learned classes, and not those of memorised ones", function()
    local random = rs.random(1)
    local noise, signs = random:normal(120, 100), random:normal(120, 1):sign()
    local function contents(shift, field)
      local data = rs.dataset { inputs = noise + signs * shift, labels = { kind = signs:tolist() } }
      local learner = rs.series({ data = data, hidden = 2, split = { 0.7, 0, 0.3 } })[1]
      return #lists.filter(rs.content_clusters(learner), function(cluster) return cluster[field] end)
    end
    assert.same({ true, 0, 2 }, { contents(0, "apparent") > 0, contents(0, "content"), contents(1, "content") })
  end)

  it("finds no content in noise", function()
    local random = rs.random(1)
    local space = rs.space(random:normal(200, 4), { labels = random:normal(200, 1):sign():tolist() })
    assert.same({ "mixed", "mixed" }, rs.content_clusters(space):table():column "content")
  end)
end)

describe("prototypes", function()
  local points = { { 0, 0 }, { 0, 1 }, { 0, 5 }, { 3, 6 }, { 0, 3.5 } }
  local space = rs.space(points, { labels = { "a", "a", "a", "b", "c" }, ids = { "p", "q", "r", "s", "t" } })

  it("rank each category's points by their distance", function()
    local typicality = rs.typicality(space)
    assert.same({ "q", "p", "r", "s", "t" }, typicality:column "id")
    support.near({ 1, 2, 3, 0, 0 }, typicality:column "distance")
  end)

  it("rank pairs, or all by likeness to one", function()
    local pairs = rs.likeness(space:prototypes():rdm { prototypes = "plain" })
    assert.same({ { 1, "a", "c", 1.5 }, { 3, "a", "b", 5 } }, { pairs.rows[1], pairs.rows[3] })
    assert.same({ "c", "a" }, rs.likeness(space, { to = "b" }):column "second")
    assert.same({ "q", "t", "r", "s" }, rs.likeness(space:rdm(), { to = "p" }):column "second")
    support.fails(function() rs.likeness(space, { to = "z" }) end, 'unknown name "z"')
  end)
end)

describe("rs.coverage", function()
  it("counts where uniform inputs land", function()
    -- tanh(4 x) passes 0.9 where |x| > atanh(0.9) / 4, and the second unit copies the first.
    local net = planted({ { -1 }, { 1 } }, { "a", "b" }, { { { { 4, 4 } } }, { { { -1, 1 }, { 0, 0 } } } })
    local coverage = rs.coverage(net, { count = 20000, bins = 10, keep = 150 })
    support.near(1 - math.log(19) / 8, coverage.edge, 0.015)
    assert.same({ 0.1, 20000, 150 }, { coverage.covered, coverage.density:sum(), #coverage.space })
    assert.same({ 100, 1000, 10000, 20000, 2 }, coverage:table():column "inputs")
    assert.equal(0.02, coverage.data.covered)
  end)
end)
