-- The 95% interval for a mean score over K networks or spaces that share one finite set of rows.
--
-- The spread of their scores gives the variance S^2 / K, and hides what they have in common: the luck of the rows.
-- Nadeau and Bengio (2003) add S^2 n_test / n_train for that. Where each row has a score, S^2 in that term is measured
-- within the networks, and we add instead 2 C if it is greater, as it is when all are scored on the same rows. C is the
-- covariance of two networks' scores, from the products of their deviations on the same rows. It counts twice since a
-- row that tests one fit trains another (see Bengio and Grandvalet 2004). The rows never narrow an interval.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local interval = require "repspace.statistics.interval"
local lists = require "repspace.base.lists"
local methods = require "repspace.results.methods"

local M = {}

local NAN = 0 / 0

---The rows on which a network or a space is scored.
---@class rs.ScoredRows
---@field keys any[] # for each; equal for the same row of two spaces, and for rows that were sampled together
---@field share number # of all the rows
---@field ratio number # n_test / n_train; 0 if scoring other rows would have changed nothing
---@field together? string|false # the label whose rows were sampled as one

---Scores can agree by luck, and then their spread is no guide: a fraction near 0 or 1, the difference of two
---accuracies, and a whole number.
---@alias rs.ScoreKind "fraction"|"difference"|"whole"

---@class rs.Observation
---@field unit any # the same for those that are not independent
---@field value number
---@field scored? rs.ScoredRows # nil if the rows are taken as fixed
---@field scores? rs.Matrix # a column for the scored rows, whose mean is the value
---@field added? number # without `scores`: the margin of a further error, which all units share
---@field control? number # the margin of a random control's error, which is independent of the rows' and the units'

---@param names rs.Naming
---@param rows integer[]
---@param together? string|false # a label, such as the person, whose rows were sampled as one
---@param trained_on? integer # how many rows
---@return rs.ScoredRows
function M.scored(names, rows, together, trained_on)
  local keys, others = together and names.labels[together] or names.ids, names.count - #rows
  return {
    keys = keys and lists.pick(keys, rows) or rows,
    share = #rows / names.count,
    ratio = others > 0 and #rows / math.min(trained_on or others, others) or 0,
    together = together,
  }
end

---@param over any # the option
---@return boolean
function M.samples_rows(over)
  local known = { "both", "networks", "subjects" }
  return check.choice("over", over or "both", known) == "both"
end

---Each scored row's part in a unit's deviation from `mean`.
---@param unit rs.Observation[]
---@param mean number
---@return { scored: rs.ScoredRows, values: rs.Matrix }[]
local function deviations(unit, mean)
  local sharing, kinds = lists.group(unit, function(observation) return observation.scored end)
  return lists.map(kinds, function(scored)
    local total = 0
    for _, observation in ipairs(sharing[scored]) do
      total = observation.scores + total
    end
    return { scored = scored, values = (total - mean * #sharing[scored]) / (#unit * #scored.keys) }
  end)
end

---The sum over keys of the squared sum of each one's deviations.
---@param parts { scored: rs.ScoredRows, values: rs.Matrix }[]
---@return number
---@return integer count # of distinct keys
local function squared_sums(parts)
  if #parts == 1 and not parts[1].scored.together then return parts[1].values:norm() ^ 2, parts[1].values.rows end
  local sums, count, squares = {}, 0, 0
  for _, part in ipairs(parts) do
    local keys, values = part.scored.keys, part.values:tolist()
    for i = 1, #keys do
      local key, value = keys[i], values[i]
      local before = sums[key]
      sums[key], count = (before or 0) + value, before and count or count + 1
      squares = squares + value * (2 * (before or 0) + value)
    end
  end
  return math.max(squares, 0), count
end

---@param units rs.Observation[][]
---@param mean number
---@return number alone # the variance of the mean if only the rows were sampled
---@return number shared # what the rows add to S^2 / K
---@return integer count # of the rows, or groups of them, that any unit scored
local function row_variances(units, mean)
  local parts, size = lists.map(units, function(unit) return deviations(unit, mean) end), #units
  local all, count = squared_sums(lists.flatten(parts))
  local own, scored = lists.sum(lists.map(parts, squared_sums)), assert(units[1][1].scored)
  local covariance = size == 1 and all * scored.share or math.max(all - own, 0) / (size * (size - 1))
  local shared, unbias = math.max(2 * covariance, own / size * scored.ratio), count / (count - 1)
  return (all / size ^ 2 + covariance) * unbias, shared * unbias, count
end

---@param count integer # of independent values
---@return number
local function critical(count) return interval.around(0, 1, count - 1).high end

---Wilson's (1927) interval, which keeps its width when every answer is right, for the count that has this variance.
---@param right number
---@param variance number
---@param count integer
---@return { low: number, high: number }
local function wilson(right, variance, count)
  local shrinkage = critical(count) ^ 2
    * (variance > 1e-20 and right * (1 - right) > 0 and variance / (right * (1 - right)) or 1 / count)
  local middle, margin = right + shrinkage / 2, math.sqrt(shrinkage * right * (1 - right) + shrinkage ^ 2 / 4)
  return { low = (middle - margin) / (1 + shrinkage), high = (middle + margin) / (1 + shrinkage) }
end

---@param observations rs.Observation[]
---@return rs.Observation[][] # less undefined values
local function by_unit(observations)
  local groups, units = lists.group(observations, function(each) return each.value == each.value and each.unit end)
  return lists.pick(groups, units)
end

---@param unit rs.Observation[]
---@return number
local function value_of(unit) return lists.mean(lists.pluck(unit, "value")) end

---@param observations rs.Observation[]
---@return number # in which each unit counts once
function M.mean(observations) return lists.mean(lists.map(by_unit(observations), value_of)) end

---@param observations rs.Observation[]
---@param name "added"|"control"
---@return number
local function mean_margin(observations, name)
  return lists.mean(lists.map(observations, function(each) return each[name] or 0 end))
end

---The margin where only each unit's value is known.
---@param units rs.Observation[][]
---@param se number # between them
---@param kind? rs.ScoreKind
---@return number
local function corrected_margin(units, se, kind)
  local ratio = lists.mean(lists.map(units, function(unit) return unit[1].scored.ratio end))
  -- For whole numbers, as if one more unit had differed by one.
  local variance = (se ^ 2 + (kind == "whole" and 1 / (#units * #units) or 0)) * (1 + #units * ratio)
  return math.sqrt(variance * critical(#units) ^ 2 + mean_margin(lists.flatten(units), "added") ^ 2)
end

---@param observations rs.Observation[]
---@param kind? rs.ScoreKind
---@return number mean
---@return number low # NaN if too little was sampled
---@return number high
function M.of_mean(observations, kind)
  local units = by_unit(observations)
  if #units == 0 then return NAN, NAN, NAN end
  local first, found = units[1][1], interval.of_mean(lists.map(units, value_of))
  local mean, margin, count = found.mean, found.high - found.mean, #units
  local control = mean_margin(observations, "control")
  local function with_control(below, above)
    return mean, mean - math.sqrt(below ^ 2 + control ^ 2), mean + math.sqrt(above ^ 2 + control ^ 2)
  end
  if not first.scored then return with_control(margin, margin) end
  local variance
  if first.scores then
    local shared
    variance, shared, count = row_variances(units, mean)
    margin = #units > 1 and math.sqrt(margin ^ 2 + shared * critical(count) ^ 2) or 0
    -- For a difference, as if one more row had gone each way (compare Agresti and Min 2005).
    variance = variance + (kind == "difference" and 2 / count ^ 2 or 0)
  else
    margin = corrected_margin(units, found.se, kind)
    variance = (margin / critical(count)) ^ 2
  end
  if count < 2 then return mean, NAN, NAN end
  local least = kind == "fraction" and wilson(mean, variance, count)
    or interval.around(mean, math.sqrt(variance), count - 1)
  return with_control(math.max(margin, mean - least.low), math.max(margin, least.high - mean))
end

local METHODS = {
  covariance = {
    "t, corrected for shared rows",
    "Intervals of these scores (95%%) allowed for the sampling of %s, by the corrected resampled t (Nadeau and "
      .. "Bengio 2003) or, if greater, by twice the covariance that shared rows gave the scores.",
  },
  corrected = {
    "Nadeau and Bengio's corrected t",
    "Intervals of these measures (95%%) allowed for the sampling of %s, by the corrected resampled t (Nadeau and "
      .. "Bengio 2003).",
  },
  plain = { "Student's t", "Intervals of these measures (95%%) were Student's, over %s, with the rows fixed." },
}

---What the interval of `of_mean` generalises over, and its method, which is recorded.
---@param observations rs.Observation[]
---@param members string # what the units are, such as "networks"
---@return string over
---@return string method
function M.describe(observations, members)
  local first, several = observations[1], #by_unit(observations) > 1
  local kind = first.scored and (first.scores and "covariance" or first.scored.ratio > 0 and "corrected") or "plain"
  if not several and kind ~= "covariance" then return "nothing", "no interval" end
  local together = first.scored and first.scored.together
  local rows = together and "values of " .. together or "rows"
  local over = kind == "plain" and members or several and members .. " and " .. rows or rows
  methods.record(METHODS[kind][2], over)
  return over, METHODS[kind][1]
end

---@param result { over: string, method: string }
---@return string
function M.caption(result) return ("95%% intervals over %s (%s)"):format(result.over, result.method) end

---@param result any # has `over`, `method` and `table`
---@return table
function M.plain(result) return fields.merge(class.plain(result:table()), fields.pick(result, "over method")) end

return M
