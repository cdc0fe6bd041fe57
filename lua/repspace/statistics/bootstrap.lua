-- Intervals for a mean score, or for the difference between two. Whole networks and whole points are left out, never
-- pairs, and nothing is ever drawn twice, so nothing meets its own copy.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local comparison = require "repspace.similarity.comparison"
local fields = require "repspace.base.fields"
local interval = require "repspace.statistics.interval"
local jackknife = require "repspace.statistics.jackknife"
local leaving = require "repspace.statistics.leaving"
local lists = require "repspace.base.lists"
local plan = require "repspace.similarity.plan"
local progress = require "repspace.base.progress"
local random = require "repspace.numbers.random"
local scoresheet = require "repspace.core.scoresheet"
local text = require "repspace.base.text"

local M = {}

---With more points than this, they are left out a random group at a time.
local MOST_GROUPS = 30

---A mean score with its confidence interval.
---@class rs.Interval: rs.Estimate
---@field confidence number
---@field over string
---@field measure string
---@field p? number # for a difference: two-sided, against no difference
local Interval = {}

function Interval:__tostring()
  return ("%s%s %s, %s%% interval %s to %s over %s%s"):format(
    self.p and "difference in " or "",
    self.measure,
    text.number(self.mean),
    text.number(100 * self.confidence),
    text.number(self.low),
    text.number(self.high),
    self.over == "both" and "spaces and points" or self.over,
    self.p and ", p = " .. text.number(self.p) or ""
  )
end

function Interval:__plain() return fields.pick(self, "mean low high se df confidence over measure p") end

local metatable = class.define { kind = "interval", noun = "an interval", methods = Interval }

---What is left out together: some points, or each comparison's rows and columns for one network or subject.
---@class rs.Unit
---@field rows? integer[][]
---@field cols? integer[][]
---@field group? integer # the number of a group of points
---@field points? table<any, boolean> # their names

---What a space is a draw of. A network's layers, snapshots and untrained form are one draw.
---@param side rs.Geometry
---@return any
local function origin(side) return side.network and side.network.lineage or side.points or side.values end

---The positions of a side's members that have a score with something. A dead network is no draw of anything.
---@param scored rs.Scored
---@param axis "rows"|"cols"
---@return integer[]
local function living(scored, axis)
  local counted = select(2, scoresheet.defined(scored.comparison.matrix)) * scored.job.counted
  local pairs = counted:sum(axis == "rows" and 2 or 1):tolist()
  return lists.filter(lists.range(1, #pairs), function(i) return pairs[i] > 0 end)
end

---Whether a side's members are a sample. One space is fixed, and so is a list of models set against networks.
---Two groups with no networks could be subjects and models; taking both as samples errs on the wide side.
---@param job rs.Plan
---@param axis "rows"|"cols"
---@param options { over: string?, fixed: string? }
---@return boolean
local function is_drawn(job, axis, options)
  local function origins(side) return lists.distinct(lists.map(side, origin)) end
  local function has_networks(side)
    return lists.any(side, function(each) return each.network end)
  end
  local list, other = axis == "rows" and job.first or job.second, axis == "rows" and job.second or job.first
  if #origins(list) < 2 or options.over == "points" then return false end
  if options.fixed then return options.fixed ~= (axis == "rows" and "first" or "second") end
  if #origins(other) < 2 then return true end
  if has_networks(list) ~= has_networks(other) then
    return options.over == "both" or has_networks(list) == (options.over ~= "subjects")
  end
  local both = lists.flatten { origins(list), origins(other) }
  local plainly_samples = has_networks(list) or options.over == "networks" or job.paired or lists.find_repeat(both)
  if axis == "rows" and not plainly_samples then
    check.warn 'both groups are resampled; if one holds models, add fixed = "second" or "first", or else "neither"'
  end
  return true
end

---Networks and subjects, in strata of those that play the same part.
---@param scored rs.Scored[]
---@param options table
---@return rs.Stratum[]
local function member_strata(scored, options)
  local units, order, parts = {}, {}, {}
  local function add(key, j, axis, index)
    if not units[key] then
      units[key], order[#order + 1] = { rows = { {}, {} }, cols = { {}, {} } }, key
    end
    table.insert(units[key][axis][j], index)
    parts[key] = #units[key][axis][j] == 1 and (parts[key] or "") .. axis .. j or parts[key]
  end
  local alive = {}
  for j, each in ipairs(scored) do
    local job = each.job
    for _, axis in ipairs { "rows", "cols" } do
      local list = axis == "rows" and job.first or job.second
      local keys = lists.map(job.paired and job.first or list, origin)
      for i in ipairs(is_drawn(job, axis, options) and list or {}) do
        add(keys[i], j, axis, i)
      end
      for _, i in ipairs(living(each, axis)) do
        alive[keys[i]] = true
      end
    end
  end
  order = lists.filter(order, function(key) return alive[key] end)
  local strata, by_part = {}, {}
  for _, key in ipairs(order) do
    by_part[parts[key]] = by_part[parts[key]] or {}
    if #by_part[parts[key]] == 0 then strata[#strata + 1] = by_part[parts[key]] end
    table.insert(by_part[parts[key]], units[key])
  end
  if lists.any(strata, function(stratum) return #stratum < 2 end) then return { lists.pick(units, order) } end
  return strata
end

---@param job rs.Plan
---@return any[]
local function point_names(job) return job.names or lists.range(1, job.size) end

---@param jobs rs.Plan[]
---@param seed integer
---@return rs.Stratum
local function point_groups(jobs, seed)
  if jobs[2] and not (jobs[1].names and jobs[2].names) and jobs[1].size ~= jobs[2].size then
    check.fail "the two comparisons have different points; give both the same ones, or give the points ids"
  end
  local names = lists.copy(point_names(jobs[1]))
  if jobs[2] and jobs[1].names and jobs[2].names then table.move(jobs[2].names, 1, jobs[2].size, #names + 1, names) end
  names = lists.distinct(names)
  table.sort(names) -- So that the order of the rows does not matter.
  ---@type rs.Stratum
  local groups = lists.map(
    lists.range(1, math.min(#names, MOST_GROUPS)),
    function(g) return { group = g, points = {} } end
  )
  for i, name in ipairs(random.new(seed):fork("groups of points"):shuffle(names)) do
    groups[(i - 1) % #groups + 1].points[name] = true
  end
  groups.long_tailed = true
  return groups
end

---Sums over a matrix's cells, less some rows and columns, without visiting the rest.
---@param m rs.Matrix
---@return fun(rows: integer[], cols: integer[]): number
local function partial_sums(m)
  local total, row_sums, col_sums = m:sum(), m:sum(2):tolist(), m:sum(1):tolist()
  return function(rows, cols)
    local sum = total
    for _, row in ipairs(rows) do
      sum = sum - row_sums[row]
    end
    for _, col in ipairs(cols) do
      sum = sum - col_sums[col]
    end
    return #rows > 0 and #cols > 0 and sum + m:slice(rows, cols):sum() or sum
  end
end

---One comparison's mean, without some members and up to two groups of points.
---@param job rs.Plan
---@param j integer # which comparison it is
---@param whole rs.Matrix # its scores on all its points
---@param without? fun(g: integer, h?: integer): rs.Matrix # and without some groups of them
---@return rs.LeaveOut
local function leaving_out(job, j, whole, without)
  local function means_of(scores)
    local values, defined = scoresheet.defined(scores)
    local sum, count = partial_sums(values * job.counted), partial_sums(defined * job.counted)
    return function(rows, cols)
      local left = count(rows, cols)
      return left > 0 and sum(rows, cols) / left or (0 / 0)
    end
  end
  local known = { [0] = { [0] = means_of(whole) } }
  return function(units)
    local rows, cols, groups = {}, {}, {}
    for _, unit in ipairs(units) do
      if unit.group then
        groups[#groups + 1] = unit.group
      else
        lists.append(rows, unit.rows[j])
        lists.append(cols, unit.cols[j])
      end
    end
    local first, second = groups[1] or 0, groups[2] or 0
    known[first] = known[first] or {}
    known[first][second] = known[first][second] or means_of(assert(without)(first, groups[2]))
    return known[first][second](rows, cols)
  end
end

---A correlation's sampling distribution is skewed near 1, and Fisher's z straightens it.
---@param found rs.Estimate
---@param confidence number
local function use_fisher_scale(found, confidence)
  local z = interval.around(
    math.log((1 + found.mean) / (1 - found.mean)) / 2,
    found.se / (1 - found.mean ^ 2),
    found.df,
    confidence
  )
  found.low, found.high = 1 - 2 / (math.exp(2 * z.low) + 1), 1 - 2 / (math.exp(2 * z.high) + 1)
end

---@class rs.Resampling
---@field over? "networks"|"subjects"|"points"|"both" # what was sampled; default: the spaces if there are several
---@field confidence? number # default 0.95
---@field seed? integer # groups the points, if there are over 30; default 1

M.DEFAULTS = { over = check.NONE, confidence = 0.95, seed = 1 }

---A comparison, made once, for `M.interval`.
---@class rs.Scored
---@field job rs.Plan
---@field comparison rs.Comparison

---@param options table # as from plan.options
---@return rs.Scored
function M.score(options)
  local job = plan.new(options)
  return { job = job, comparison = comparison.of(job) }
end

---Options with other sides.
---@param options table
---@param first rs.Side
---@param second? rs.Side
---@return table
function M.with_sides(options, first, second)
  local changed = fields.merge(options)
  changed[1], changed[2] = first, second
  return changed
end

---The interval for one comparison's mean, or for the first's less the second's.
---@param scored rs.Scored[]
---@param options rs.Resampling
---@return rs.Interval
function M.interval(scored, options)
  local jobs = lists.pluck(scored, "job")
  local confidence, strata =
    check.number("confidence", options.confidence, 0.5, 0.999999), member_strata(scored, options)
  local over = options.over or #strata == 0 and "points" or jobs[1].first[1].network and "networks" or "subjects"
  check.choice("over", over, { "networks", "subjects", "points", "both" })
  if over ~= "points" and #strata == 0 then
    check.fail(
      'each side is a single space, so there are no %s to resample; use over = "points"',
      over == "both" and "networks" or over
    )
  end
  strata = over == "points" and {} or strata
  local by_points = over == "points" or over == "both"
  if by_points then strata[#strata + 1] = point_groups(jobs, check.integer("seed", options.seed)) end

  local bar <close> = progress "resampling"
  local scorings = 0
  local function on_scoring()
    scorings = scorings + 1
    bar:update(scorings / (3 * #jobs * #strata[#strata]))
  end
  local means = lists.map(jobs, function(job, j)
    local named_alike = #jobs == 1 or jobs[1].names and jobs[2].names
    local names, whole = point_names(named_alike and job or jobs[1]), scored[j].comparison.matrix
    if not by_points then return leaving_out(job, j, whole) end
    local groups = lists.map(strata[#strata], function(group)
      return lists.filter(lists.range(1, job.size), function(unit) return group.points[names[unit]] end)
    end)
    return leaving_out(job, j, whole, leaving.scorer(job, groups, whole, on_scoring))
  end)
  local function estimate(units) return means[1](units) - (means[2] and means[2](units) or 0) end
  local se, df = jackknife.standard_error(strata, estimate)
  if se ~= se then
    check.fail(
      "without one of the %s there is no score, so there is no interval; give more of them",
      over == "both" and "spaces or points" or over
    )
  end

  local found = interval.around(estimate {}, se, df, confidence) --[[@as rs.Interval]]
  local measure = jobs[1].measure
  if jobs[2] then
    found.p = math.min(1, 2 * interval.p_above_zero(interval.around(math.abs(found.mean), se, df)))
  elseif measure.higher and type(jobs[1].options.measure) == "string" then
    if by_points and math.abs(found.mean) < 1 then use_fisher_scale(found, confidence) end
    found.low, found.high = math.max(found.low, -1), math.min(found.high, 1)
  end
  found.confidence, found.over, found.measure = confidence, over, measure.name
  return setmetatable(found, metatable)
end

---@class rs.BootstrapSpec: rs.CompareSpec, rs.Resampling
---@field fixed? "first"|"second"|"neither" # which of two groups holds models, which are not resampled
---@field minus? table # another comparison, such as {a, c}; the interval is then for this one's mean less that one's

---A confidence interval for a comparison's mean score, or for the difference between two. It resamples by the
---jackknife, with Student's t, since a percentile bootstrap is too narrow over few networks.
---@param spec rs.BootstrapSpec
---@return rs.Interval
function M.bootstrap(spec)
  local own = fields.merge(M.DEFAULTS, { minus = check.NONE, fixed = check.NONE })
  local options = plan.options(spec, own, 2)
  if options.fixed ~= nil then check.choice("fixed", options.fixed, { "first", "second", "neither" }) end
  local scored = { M.score(options) }
  if options.minus ~= nil then
    check.that(
      check.is_plain_table(options.minus),
      "minus",
      options.minus,
      "the sides of another comparison, as in {a, c}"
    )
    plan.options(options.minus, {}, 2)
    scored[2] = M.score(fields.merge(M.with_sides(options, nil, nil), options.minus))
  end
  return M.interval(scored, options)
end

return M
