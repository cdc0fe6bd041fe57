local rs = require "repspace"

local function space(size, seed) return rs.space(rs.random(seed):normal(size.points, size.dimensions or 5):tanh()) end

local function on_one(name, peer, sizes, work)
  return {
    name = name,
    sizes = sizes,
    peers = { peer },
    ours = function(size)
      local points = space(size, 1)
      return function() return work(points) end
    end,
  }
end

local cases = {
  {
    name = "permutation-test",
    sizes = { small = { points = 92 }, usual = { points = 1269 }, large = { points = 4000 } },
    peers = { "skbio_mantel" },
    ours = function(size)
      local a, b = space(size, 1), space(size, 2)
      return function() return rs.permutation_test { a, b } end
    end,
  },
  {
    name = "bootstrap-points",
    sizes = { small = { points = 92 }, usual = { points = 1269 }, large = { points = 4000 } },
    ours = function(size)
      local a, b = space(size, 1), space(size, 2)
      return function() return rs.bootstrap { a, b, over = "points" } end
    end,
  },
  on_one("pca", "sklearn_pca", {
    small = { points = 100, dimensions = 4096 },
    usual = { points = 10000, dimensions = 500 },
    large = { points = 100000, dimensions = 500 },
  }, function(points) return rs.pca(points, { dimensions = 10 }) end),
  on_one(
    "mds",
    "scipy_mds",
    { small = { points = 92 }, usual = { points = 1269 }, large = { points = 4000 } },
    function(points) return rs.mds(points, { metric = "cityblock" }) end
  ),
}

for _, linkage in ipairs { "single", "complete", "average", "ward" } do
  local sizes = {}
  for name, points in pairs { small = 500, usual = 5000, large = 16000 } do
    sizes[name] = { points = points, dimensions = 16, linkage = linkage }
  end
  local function work(points) return rs.cluster(points, { linkage = linkage }) end
  cases[#cases + 1] = on_one("cluster-" .. linkage, "scipy_linkage", sizes, work)
end

return cases
