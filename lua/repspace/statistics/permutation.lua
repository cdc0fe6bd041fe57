-- rs.permutation_test: Mantel's (1967) test of whether spaces are more alike than if their points did not correspond.
-- If b of N permutations score at least as well as observed, p = b / N when those are all that there are, and
-- (b + 1) / (N + 1) when they are random (Phipson and Smyth 2010).
local bootstrap = require "repspace.statistics.bootstrap"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes = require "repspace.core.classes"
local comparison = require "repspace.similarity.comparison"
local dispatch = require "repspace.mpi.dispatch"
local fields = require "repspace.base.fields"
local hole_design = require "repspace.statistics.hole_design"
local holes = require "repspace.geometry.holes"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local methods = require "repspace.results.methods"
local null = require "repspace.statistics.null"
local plans = require "repspace.similarity.plan"
local progress = require "repspace.base.progress"
local random_members = require "repspace.statistics.random_members"
local remote = require "repspace.statistics.remote"
local repeats = require "repspace.similarity.repeats"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"
local unequal_noise = require "repspace.statistics.unequal_noise"

local M = {}

local MOST_PERMUTATIONS, TIE = 100000000, 1e-12

---The result of a permutation test.
---@class rs.PermutationTest: rs.Generalisation
---@field statistic number # the mean score; with a control, the partial one
---@field p number
---@field p_points number # from the permutations alone, for these members only
---@field exact boolean # whether every permutation was tried
---@field permutations integer # how many were
---@field null rs.Matrix # one column: the score under each, to about five decimals; with a control, studentised
---@field tail "alike"|"unlike"|"both"
---@field measure string
---@field partial boolean
local Test = {}

function Test:__tostring()
  return ("%s%s %s, p = %s %s, %s, %s %d permutations"):format(
    self.partial and "partial " or "",
    self.measure,
    text.number(self.statistic),
    text.number(self.p),
    bootstrap.describe(self),
    self.tail == "both" and "two-sided" or "one-sided for more " .. self.tail,
    self.exact and "from all" or "from a sample of",
    self.permutations
  )
end

function Test:__plain()
  return fields.pick(self, "statistic p p_points exact permutations tail measure partial " .. bootstrap.GENERALISATION)
end

local metatable = class.define { kind = "test", noun = "a permutation test", methods = Test }

---The null distribution, in items that other MPI processes can take unless the measure or the metric is a function.
---@param plan rs.Plan
---@param options table
---@param sample rs.Sampler
---@param ranges rs.NullRanges
---@return rs.Matrix scores
---@return number error
local function draw_null(plan, options, sample, ranges)
  local bar <close> = progress "permuting"
  local count, score = (ranges.count + ranges.each - 1) // ranges.each, remote.scorer(plan, sample, ranges)
  local function compute(item)
    bar:update((item - 1) / count)
    return score(item)
  end
  local portable = type(options.measure) == "string"
    and type(options.metric) ~= "function"
    and remote.can_describe(plan)
  local function describe() return remote.describe(plan, options, ranges) end
  local parts = portable and dispatch.map("repspace.statistics.remote", describe, count, compute)
    or lists.map(lists.range(1, count), compute)
  local error_bound = matrix.column(lists.pluck(parts, "error")):max()
  return matrix_core.join(lists.pluck(parts, "scores"), false), error_bound
end

---A permutation may leave too few pairs in common for a score. The test is then among those that do not.
---@param scores rs.Matrix
---@return rs.Matrix
local function with_scores(scores)
  local rows = holes.places(scores:t())
  if #rows == 0 then check.fail "no permutation leaves the sides enough pairs in common; give RDMs with fewer holes" end
  return scores:slice(rows)
end

---@param scores rs.Matrix
---@param least number
---@return number # how many are above it
local function count_above(scores, least) return ((scores - least):sign():sum() + scores.rows) // 2 end

---@param test rs.PermutationTest
---@param observed number
---@param measure rs.Measure
---@return number
local function p_value(test, observed, measure)
  local higher = measure.higher
  -- An angle near zero is the arccosine of a number near one, and has half the digits.
  local tie = not higher and math.abs(observed) < 1e-6 and 1e-7 or TIE * math.max(1, math.abs(observed))
  local identity = test.exact and 0 or 1
  local function fraction_above(scores, value)
    return (count_above(scores, value - tie) + identity) / (scores.rows + identity)
  end
  if test.tail == "both" and measure.centred then return fraction_above(test.null:abs(), math.abs(observed)) end
  local above, below = fraction_above(test.null, observed), fraction_above(-test.null, -observed)
  if test.tail == "both" then return math.min(1, 2 * math.min(above, below)) end
  return higher == (test.tail == "alike") and above or below
end

---@param test rs.PermutationTest
---@param observed number
---@param measure rs.Measure
---@param variance rs.MemberVariance
---@return number
local function p_over_members(test, observed, measure, variance)
  local function p(sign) return random_members.p_above(variance, sign * observed, test.null * sign) end
  if test.tail == "both" then return math.min(1, 2 * math.min(p(1), p(-1))) end
  return p(measure.higher == (test.tail == "alike") and 1 or -1)
end

---Says what a test generalises over and names its method, in the result and for `rs.methods`.
---@param test rs.PermutationTest
---@param plan rs.Plan
---@param variance? rs.MemberVariance
local function describe_method(test, plan, variance)
  local points = plan.level == "prototypes" and "categories" or "points"
  local rescaled = not test.partial and unequal_noise.any(plan, lists.flatten { plan.first, plan.second })
  test.over = variance and "both" or "points"
  test.sampled = variance and ("%s and %s"):format(variance.sampled:gsub(" and ", ", "), points) or points
  local name = test.partial and (plan.options.method or "conditional") .. " partial Mantel test" or "Mantel test"
  local design = hole_design.of(plan)
  if design.groups then name = name .. " that keeps the holes in place" end
  test.method = bootstrap.method_name(rescaled and name .. "; rescaled for unequal noise" or name, plan)
  methods.record(
    "Agreement was tested by permuting the %s (Mantel 1967)%s, %s%s.",
    points,
    rescaled and ", each rescaled to the sampling error of its new place"
      or plan.together and " within their groups, and the groups of each size"
      or design.groups and " only in ways that left the missing pairs in place"
      or "",
    test.exact and "in every way" or ("at random %d times (Phipson and Smyth 2010)"):format(test.permutations),
    variance and ("; the variance among the %s was added to the null distribution"):format(variance.sampled) or ""
  )
end

---@class rs.PermutationSpec: rs.CompareSpec, rs.LikePairs
---@field permutations? integer # every permutation is tried if there are no more than this; default 9999
---@field tail? "alike"|"unlike"|"both" # the direction of the test; default "alike"
---@field control? rs.Side # one space whose distances are partialled out of both sides
---@field method? "conditional"|"plain" # with a control: what is taken out; default "conditional"
---@field over? "both"|"points" # whether to allow for the members too; default: all that was sampled
---@field fixed? "first"|"second"|"neither" # which of two groups holds models, and so is no sample
---@field seed? integer # default 1

local NONE = check.NONE
local DEFAULTS =
  { permutations = 9999, tail = "alike", control = NONE, method = NONE, over = NONE, fixed = NONE, seed = 1 }

---@param spec rs.PermutationSpec
---@param plan rs.Plan
---@param compared rs.Comparison
---@return rs.MemberVariance?
local function member_variance(spec, plan, compared)
  if spec.over ~= nil then check.choice("over", spec.over, { "both", "points" }) end
  if spec.fixed ~= nil then check.choice("fixed", spec.fixed, { "first", "second", "neither" }) end
  if spec.over == "points" or plan.single then
    check.unused(spec, "fixed", "chooses which of two groups is a sample")
  end
  local variance = spec.over ~= "points" and random_members.variance(plan, compared, plan.options) or nil
  if spec.over == "both" and not variance then
    check.fail 'there are too few networks or subjects to generalise over; use over = "points"'
  end
  return variance
end

---Tests whether two sides are more alike than they would be if their points did not correspond (Mantel's test).
---One permutation serves all the spaces of a side. Given one group, it tests whether the members agree, and permutes
---each separately. At level "within", points move within their categories.
---@param spec rs.PermutationSpec
---@return rs.PermutationTest
function M.test(spec)
  local options = plans.options(spec, fields.merge(DEFAULTS, plans.SAME), 2)
  if options.control == nil and spec.method ~= nil then
    check.fail '`method` is for a test with a `control`; did you mean "measure"?'
  end
  local asked = check.integer("permutations", options.permutations, 1, MOST_PERMUTATIONS)
  local tail, seed =
    check.choice("tail", options.tail, { "alike", "unlike", "both" }), check.integer("seed", options.seed)
  local second = options[2] and sides.list(options[2])
  options[1], options[2] = repeats.pooled_sides(sides.list(options[1]), second, options.paired)
  local plan = plans.new(options, { options.control })
  if options.control then
    holes.refuse(lists.flatten { plan.first, plan.second, plan.others[1] }, "a test with a control")
  end
  if plan.sequences then
    check.fail(
      "a recurrent network's states depend on those before them, so they cannot be permuted one by one; "
        .. 'use level = "prototypes", one row of each sequence, or rs.bootstrap'
    )
  end
  local compared = comparison.of(plan)
  local plain_mean = compared.mean
  local sample, by_sums = null.sampler(plan)
  local observed = by_sums and sample(null.permutations(plan), 0, 1):get(1, 1) or plain_mean

  local variance = member_variance(spec, plan, compared)

  local possible = null.permutation_count(plan)
  local exact = possible <= asked
  local ranges = { seed = not exact and seed or nil, count = exact and math.floor(possible) or asked }
  -- An item that works by sums first prepares the RDMs, so it must be long enough to repay that.
  local least = by_sums and (plan.single and 64 or 2048) or 8
  ranges.each = math.max(least, ranges.count // 100)
  local scores, error_bound = draw_null(plan, options, sample, ranges)
  -- Approximate scores that might tie with the observed one are settled in double precision.
  local by_size, permutations = tail == "both" and plan.measure.centred, null.permutations(plan, ranges.seed)
  local gaps = by_size and scores:abs() - math.abs(observed) or scores - observed
  for _, row in ipairs(error_bound > 0 and classes.rows_of((gaps:abs() - error_bound - TIE):sign(), -1) or {}) do
    scores:set(row, 1, sample(permutations, row - 1, 1):get(1, 1))
  end

  if plan.has_holes then scores = with_scores(scores) end

  local test = { statistic = options.control and observed or plain_mean, exact = exact, permutations = scores.rows }
  test.null, test.tail, test.measure, test.partial =
    matrix.freeze(scores), tail, plan.measure.name, options.control ~= nil
  test.p_points = p_value(test, observed, plan.measure)
  test.p = math.max(test.p_points, variance and p_over_members(test, observed, plan.measure, variance) or 0)
  describe_method(test, plan, variance)
  return setmetatable(test, metatable)
end

return M
