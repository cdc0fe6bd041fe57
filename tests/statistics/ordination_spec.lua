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
