local factor = require "repspace.core.factor"
local known = require "support.known_answers"
local rs = require "repspace"
local support = require "support"

describe("a factorisation", function()
  local b = rs.matrix(known.inputs.b)
  local centred = b - b:mean(1)
  local covariance = centred:t():dot(centred) / 11

  it("gives all the eigenvalues or the largest, with their vectors", function()
    support.near(known.answers["pca.variance"], factor.eigen(covariance, nil, true):tolist())
    for _, count in ipairs { 1, 7 } do
      local values, vectors = factor.eigen(covariance, count)
      support.near(known.answers["pca.variance"][count], values:get(1, count))
      support.near(vectors * values:t(), vectors:dot(covariance))
    end
  end)

  it("gives singular vectors that rebuild a tall or a wide matrix", function()
    for _, m in ipairs { centred, centred:t() } do
      local values, u, vt = factor.svd(m)
      support.near(known.answers["pca.variance"], (values * values / 11):tolist())
      support.near(m, (u * values):dot(vt))
    end
  end)

  it("factors a positive definite matrix, and refuses another", function()
    support.near({ { 2, 0 }, { 1, 3 } }, factor.cholesky(rs.matrix { { 4, 2 }, { 2, 10 } }))
    assert.is_nil((factor.cholesky(rs.matrix { { 1, 2 }, { 2, 1 } })))
  end)

  it("brings back the result of a long one", function()
    local lower = factor.cholesky(
      rs.matrix(1010, 1010, 1) + rs.matrix(1010, 1010, 0):map(function(_, i, j) return i == j and 3 or 0 end)
    )
    support.near({ 2, 0.5, 0 }, { lower:get(1, 1), lower:get(1010, 1), lower:get(1, 1010) })
  end)
end)
