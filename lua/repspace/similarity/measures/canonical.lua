-- Canonical correlations: how nearly each space is a linear map of the other.
local check = require "repspace.base.check"
local core = require "repspace.core.matrix"
local frame = require "repspace.geometry.frame"
local lists = require "repspace.base.lists"
local pairings = require "repspace.similarity.pairing"
local scoresheet = require "repspace.core.scoresheet"

local undefined =
  "a space's points are all the same, or it has too many dimensions for so few points, making every correlation 1"

---@param pairing rs.Pairing
---@param n integer
---@param share? number
---@return rs.Matrix
local function mean_correlation(pairing, n, share)
  local bases = lists.map(
    pairing.sources,
    function(source) return frame.canonical(frame.of(source), share) or false end
  )
  local first, second =
    pairings.margins(pairing, lists.map(bases, function(basis) return basis and basis.cols or 1 end))
  local lesser = (first + second - (first - second):abs()) / 2
  return scoresheet.clamp(pairings.spectral(pairing, n, bases, "sum") / lesser, 0, 1)
end

---@param pairing rs.Pairing
---@param n integer
---@return rs.Matrix
local function weighted_correlation(pairing, n)
  local bases, loadings = {}, {}
  for i, source in ipairs(pairing.sources) do
    local own = frame.of(source)
    local basis = frame.canonical(own)
    bases[i] = basis or false
    loadings[i] = own and basis and i <= pairing.first and core.product(basis, own.points, true) or core.filled(1, 1, 0)
  end
  if #bases == pairing.first then table.move(bases, 1, #bases, #bases + 1) end
  return scoresheet.clamp(pairings.spectral(pairing, n, bases, "weighted", loadings), 0, 1)
end

return {
  cca_mean = {
    needs = "points",
    undefined = undefined,
    score = function(pairing, n) return mean_correlation(pairing, n) end,
  },
  pwcca = { needs = "points", undefined = undefined, symmetric = false, score = weighted_correlation },
  svcca = {
    needs = "points",
    undefined = undefined,
    options = { variance = 0.99 },
    check = function(settings) check.number("variance", settings.variance, 0, 1) end,
    score = function(pairing, n, settings) return mean_correlation(pairing, n, settings.variance) end,
  },
}
