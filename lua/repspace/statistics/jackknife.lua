-- The jackknife, for a statistic over pairs.
--
-- Leaving out one unit at a time counts twice the variance that belongs to pairs of units and to neither alone (Efron
-- and Stein 1981). Between unrelated spaces that is all of it, and intervals would be 40% too wide. So some pairs are
-- left out too, which measures that part, and it is taken off once.
local interval = require "repspace.statistics.interval"
local lists = require "repspace.base.lists"

local M = {}

local FEWEST_FOR_PAIRS, PAIRS_PER_UNIT = 8, 2

---@alias rs.LeaveOut fun(unit?: any, other?: any): number

---@param estimate rs.LeaveOut
---@param without table<any, number>
---@param a any[]
---@param b any[]
---@return number # the variance that belongs to pairs of a unit from each
local function pair_variance(estimate, without, a, b)
  if #a < FEWEST_FOR_PAIRS or #b < FEWEST_FOR_PAIRS then return 0 end
  local whole, squares, n = estimate(), {}, math.max(#a, #b)
  for shift = 1, PAIRS_PER_UNIT do
    for i = 1, n do
      local one, other = a[(i - 1) % #a + 1], b[(i + shift - 1) % #b + 1]
      local singly, both = without[one] + without[other], estimate(one, other)
      local square = a == b and (n * whole - (n - 1) * singly + (n - 2) * both) ^ 2 * (n - 1) / (2 * n)
        or (whole - singly + both) ^ 2 * (#a - 1) * (#b - 1)
      if square == square then squares[#squares + 1] = square end
    end
  end
  return #squares > 0 and lists.mean(squares) or 0
end

---@param strata any[][] # independent sets of like units, each of two or more
---@param estimate rs.LeaveOut # the statistic without those units
---@return number se # NaN if the statistic is undefined without some unit
---@return number df
function M.standard_error(strata, estimate)
  local without, total, spread, shared = {}, 0, 0, 0
  for _, units in ipairs(strata) do
    for _, unit in ipairs(units) do
      without[unit] = estimate(unit)
    end
    local variance = interval.sum_of_squares(lists.pick(without, units)) * (#units - 1) / #units
    total, spread = total + variance, spread + variance ^ 2 / (#units - 1)
  end
  for i, a in ipairs(strata) do
    for j = i, #strata do
      shared = shared + pair_variance(estimate, without, a, strata[j])
    end
  end
  -- The degrees of freedom are Welch and Satterthwaite's.
  local df = spread > 0 and total ^ 2 / spread or #strata[1] - 1
  return math.sqrt(total ~= total and total or math.max(total - shared, math.min(shared, total))), df
end

return M
