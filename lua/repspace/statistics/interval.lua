-- Confidence intervals, mean +/- t se, and tests by Student's t; and Holm's correction for several tests.
local core = require "repspace.core.statistics"
local lists = require "repspace.base.lists"

local M = {}

---@class rs.Estimate
---@field mean number
---@field low number
---@field high number
---@field se number # the standard error
---@field df number # its degrees of freedom

---@param mean number
---@param se number
---@param df number
---@param confidence? number # default 0.95
---@return rs.Estimate
function M.around(mean, se, df, confidence)
  local margin = df > 0 and se * core.student_critical((1 - (confidence or 0.95)) / 2, df) or 0 / 0
  return { mean = mean, low = mean - margin, high = mean + margin, se = se, df = df }
end

---@param values number[]
---@return number
function M.sum_of_squares(values)
  local mean = lists.mean(values)
  return lists.sum(lists.map(values, function(value) return (value - mean) ^ 2 end))
end

---The interval for the mean of independent values. With only one, its ends are NaN.
---@param values number[]
---@param confidence? number
---@return rs.Estimate
function M.of_mean(values, confidence)
  local count = #values
  return M.around(
    lists.mean(values),
    math.sqrt(M.sum_of_squares(values) / (count * (count - 1))),
    count - 1,
    confidence
  )
end

---The chance of an estimate this far above zero, if the truth is zero.
---@param estimate rs.Estimate
---@return number
function M.p_above_zero(estimate)
  if estimate.se < 1e-14 then return estimate.mean > 1e-12 and 0 or 1 end
  return core.student_tail(estimate.mean / estimate.se, estimate.df)
end

---Holm's (1979) correction: the k-th smallest of m p-values is multiplied by m - k + 1, and their order is kept.
---@param p number[]
---@param tests? integer # m, if there are others whose p-values are not given
---@return number[]
function M.holm(p, tests)
  local order, corrected, floor = lists.rising(p), {}, 0
  for rank, i in ipairs(order) do
    floor = math.min(1, math.max(floor, ((tests or #p) - rank + 1) * p[i]))
    corrected[i] = floor + 0.0
  end
  return corrected
end

return M
