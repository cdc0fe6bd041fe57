local known = require "support.known_answers"
local rs = require "repspace"
local support = require "support"

local b = rs.space(known.inputs.b)

describe("rs.pca", function()
  it("agrees with scikit-learn, at any scale and offset", function()
    support.near(known.answers["pca.variance"], rs.pca(b).variance, 1e-9)
    for _, points in ipairs { b.points, b.points * 1e100, b.points * 1e-100 } do
      support.near(known.answers["pca.ratio"], rs.pca(points).ratio, 1e-9)
    end
    support.near(known.answers["pca.ratio"], rs.pca(b.points + 1e8).ratio, 1e-6)
  end)

  it("only turns the points, whether they are many or wide", function()
    for _, space in ipairs { b, rs.space(rs.random():normal(5, 40)) } do
      local pca = rs.pca(space)
      support.near(space:rdm().values, pca.space:rdm().values, 1e-9)
      support.near(space.points, pca.points:dot(pca.axes) + pca.mean, 1e-9)
      support.near(pca.points:slice(nil, { 1, 2 }), rs.pca(space, { dimensions = 2 }):project(space), 1e-9)
    end
  end)

  it("refuses what has no components", function()
    support.fails(function() rs.pca(b:rdm()) end, "rs.mds")
    support.fails(function() rs.pca { { 1, 2 }, { 1, 2 } } end, "all the points are the same")
  end)
end)

describe("rs.mds", function()
  it("has the eigenvalues that SciPy finds, negative ones too", function()
    support.near(known.answers["mds.euclidean"], rs.mds(b).eigenvalues, 1e-9)
    support.near(known.answers["mds.euclidean"], rs.mds(b:rdm()).eigenvalues, 1e-9)
    support.near(known.answers["mds.cityblock"], rs.mds(b, { metric = "cityblock" }).eigenvalues, 1e-9)
  end)

  it("recovers a flat shape from its distances", function()
    local rdm = rs.space({ { 0, 0 }, { 3, 0 }, { 0, 4 }, { 1, 1 } }, { ids = { "a", "b", "c", "d" } }):rdm()
    local mds = rs.mds(rdm, { dimensions = 3 })
    support.near(rdm.values, mds.space:rdm().values, 1e-9)
    support.near(1, mds.ratio[1] + mds.ratio[2])
    assert.same({ rdm.ids, { 0, 0, 0, 0 } }, { mds.space.ids, mds.points:abs():col(3) })
  end)
end)

describe("a few dimensions of a large space", function()
  local random = rs.random(3)

  it("are the first of all the components, even where two are equal or the rest are none", function()
    local ring = rs.structure.circle(rs.range(1, 320)).points:dot(rs.pca(random:normal(3, 330)).axes:slice { 1, 2 })
    local fading = random:normal(340, 320) * rs.matrix(1, 320, function(_, j) return 1 / j end)
    for _, points in ipairs { ring, fading, fading:t(), random:normal(320, 320) } do
      local few, all = rs.pca(points, { dimensions = 2 }), rs.pca(points)
      support.near({ all.ratio[1], all.ratio[2] }, few.ratio, 1e-10)
      support.near(1, rs.compare({ few.space, all.points:slice(nil, { 1, 2 }), measure = "cosine" }).mean, 1e-10)
    end
  end)

  it("have the largest eigenvalues in a scaling, not the largest in size", function()
    local scaling = rs.mds(random:normal(320, 3), { metric = "sqeuclidean", dimensions = 5 })
    local all = scaling.eigenvalues
    assert.is_true(-all[320] > all[5])
    support.near({ table.unpack(all, 1, 5) }, (scaling.points ^ 2):sum(1):tolist(), 1e-9)
  end)
end)
