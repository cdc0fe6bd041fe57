-- Whitening: points are multiplied by a square root of the noise's precision P, so that Euclidean distances become
-- Mahalanobis distances. P is given, or is the inverse of a covariance whose correlations R are shrunk to
-- (1 - lambda) R + lambda I, with lambda = sum var(r) / sum r^2 off the diagonal (Schäfer and Strimmer 2005).
local check = require "repspace.base.check"
local core = require "repspace.core.matrix"
local factor = require "repspace.core.factor"
local matrix = require "repspace.numbers.matrix"

local M = {}

---Checks a precision matrix, and gives the function that whitens by it.
---@param precision any
---@return fun(points: rs.Matrix): rs.Matrix
function M.given(precision)
  precision = matrix.keep("precision", precision)
  local symmetric = precision.rows == precision.cols
    and (precision - precision:t()):abs():max() <= 1e-6 * precision:abs():max()
  local lower = symmetric and factor.cholesky((precision + precision:t()) / 2)
  if not lower then
    check.fail "precision is not symmetric and positive definite; give the inverse of a covariance matrix"
  end
  return function(points)
    if points.cols ~= precision.cols then
      check.fail(
        "the points have %d coordinates, but precision has %d rows; give it a row for each",
        points.cols,
        precision.rows
      )
    end
    return points:dot(lower --[[@as rs.Matrix]])
  end
end

---How far to shrink correlations towards 0: the sum of their variances over the sum of their squares.
---@param z rs.Matrix # residuals whose products sum to the correlations
---@param values rs.Matrix # their singular values
---@return number
local function intensity(z, values)
  local n, squares = z.rows, z * z
  local correlations = (values ^ 4):sum() - (squares:sum(1) ^ 2):sum()
  local products = (squares:sum(2) ^ 2):sum() - (squares * squares):sum()
  local share = (n * products - correlations) / (n - 1) / correlations
  return correlations > 1e-12 and math.max(1e-8, math.min(1, share)) or 1
end

---Whitens by the covariance of some residuals, with its correlations shrunk towards 0 (Schäfer and Strimmer's rule).
---A coordinate that has no noise is left out. No matrix of coordinates by coordinates is formed.
---@param points rs.Matrix
---@param residuals rs.Matrix # of coordinates that were no larger than 1
---@param freedom integer # their degrees of freedom
---@return rs.Matrix
function M.shrunk(points, residuals, freedom)
  local weights = (residuals:norm(1) / math.sqrt(freedom)):map(function(sd) return sd > 2 ^ -50 and 1 / sd or 0 end)
  local z, standard = residuals * weights / math.sqrt(freedom), points * weights
  local values, _, axes = factor.svd(z)
  local shrinkage = intensity(z, values)
  local stretch = ((1 - shrinkage) * values * values + shrinkage) ^ -0.5 - shrinkage ^ -0.5
  return standard * shrinkage ^ -0.5 + (core.product(standard, axes, false, true) * stretch):dot(axes)
end

return M
