-- Cross-validated linear read-outs, with the penalty k chosen on an inner fold.
-- Classes: linear discriminant analysis (Fisher 1936), where a class of mean m and prior q scores
-- (x - m / 2)' W m + log q, with W the inverse of (within-class covariance + k I).
-- Least squares on class indicators would mask the middle ones of classes that lie along a line.
-- Numbers: ridge regression (Hoerl and Kennard 1970), with the weights (cov(x) + k I)^-1 cov(x, y).
local classes_core = require "repspace.core.classes"
local core = require "repspace.core.matrix"
local factor = require "repspace.core.factor"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"

local M = {}

---As multiples of a dimension's mean variance.
local PENALTIES = { 1e2, 1e1, 1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8 }

---Gives a column of predictions for some points, at some penalty.
---@alias rs.FittedReadout fun(points: rs.Matrix): fun(penalty: number): rs.Matrix

---@class rs.ReadoutMethod
---@field fit fun(points: rs.Matrix, truth: number[]): rs.FittedReadout
---@field loss fun(residuals: rs.Matrix): number # of predictions less the truth

---@param deviations rs.Matrix
---@return rs.Matrix variances
---@return rs.Matrix axes # one in each row
local function principal_axes(deviations)
  local variances, axes = factor.eigen(core.product(deviations, deviations, true) / deviations.rows)
  return variances:abs(), axes
end

---@type rs.ReadoutMethod
M.classes = {
  loss = function(residuals) return residuals:sign():abs():sum() end,
  fit = function(points, truth)
    local classes = lists.distinct(truth)
    local places = lists.pick(lists.positions(classes), truth)
    local members = lists.members(places, #classes)
    local means = core.group_means(points, members)
    local variances, axes = principal_axes(points - core.select(means, places))
    local log_priors = matrix.new({ lists.map(members, function(rows) return #rows / #truth end) }):log()
    means = core.product(means, axes, false, true)
    return function(others)
      local rotated = core.product(others, axes, false, true)
      return function(penalty)
        local weights = means / (variances + penalty)
        local scores = core.product(rotated, weights, false, true) + (log_priors - (weights * means):sum(2):t() / 2)
        return classes_core.look_up(core.reduce(scores, "argmax", 2), matrix.column(classes))
      end
    end
  end,
}

---@type rs.ReadoutMethod
M.numbers = {
  loss = function(residuals) return (residuals ^ 2):sum() end,
  fit = function(points, truth)
    local centre, wanted = points:mean(1), matrix.new { truth }
    local variances, axes = principal_axes(points - centre)
    local covariances = core.product(core.product(wanted - wanted:mean(), points - centre), axes, false, true) / #truth
    return function(others)
      local rotated = core.product(others - centre, axes, false, true)
      return function(penalty)
        return core.product(rotated, covariances / (variances + penalty), false, true) + wanted:mean()
      end
    end
  end,
}

---The points about their mean, with a mean variance of 1 and no more dimensions than points. This uses no label and
---changes no angle, so it leaks nothing.
---@param points rs.Matrix
---@return rs.Matrix
function M.prepare(points)
  points = points - points:mean(1)
  points = points / math.max(points:abs():max(), 1e-300)
  if points.cols > points.rows then
    local squares, vectors = factor.eigen(core.product(points, points, false, true))
    points = (vectors * squares:abs():sqrt():t()):t()
  end
  return points / math.max(points:norm() / math.sqrt(points.rows * points.cols), 1e-300)
end

---@param method rs.ReadoutMethod
---@param reader fun(penalty: number): rs.Matrix
---@param truth number[]
---@return number
local function best_penalty(method, reader, truth)
  local wanted = matrix.column(truth)
  local losses = lists.map(PENALTIES, function(penalty) return method.loss(reader(penalty) - wanted) end)
  local least = math.min(table.unpack(losses))
  -- With few samples many tie, and the middle one is the safest.
  local tied = lists.filter(PENALTIES, function(_, i) return losses[i] == least end)
  return tied[(#tied + 1) // 2]
end

---Predicts each sample from the other folds. The penalty is chosen on one of those, so the sample plays no part.
---@param method rs.ReadoutMethod
---@param points rs.Matrix # prepared
---@param truth number[] # class numbers, or the numbers to predict
---@param folds integer[] # each sample's fold, from 1 to `count`
---@param count integer # at least 3
---@return number[]
function M.predict(method, points, truth, folds, count)
  local function reader(known, wanted)
    return method.fit(core.select(points, known), lists.pick(truth, known))(core.select(points, wanted))
  end
  local function rows_outside(first, second)
    return lists.filter(lists.range(1, #folds), function(row) return folds[row] ~= first and folds[row] ~= second end)
  end
  local predictions, members = lists.copy(truth), lists.members(folds, count)
  for test = 1, count do
    local tuning = test % count + 1
    local tested, tuned_on = members[test], members[tuning]
    local inner = reader(rows_outside(test, tuning), tuned_on)
    local outer = reader(rows_outside(test, test), tested)
    for i, predicted in ipairs(outer(best_penalty(method, inner, lists.pick(truth, tuned_on))):tolist()) do
      predictions[tested[i]] = predicted
    end
  end
  return predictions
end

return M
