-- rs.rank_models: ranks models by their mean score against a group, with t tests corrected by Holm's (1979) method.
local bootstrap = require "repspace.statistics.bootstrap"
local ceiling = require "repspace.statistics.ceiling"
local check = require "repspace.base.check"
local comparison = require "repspace.similarity.comparison"
local interval = require "repspace.statistics.interval"
local leave_out = require "repspace.statistics.leave_out"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local measures = require "repspace.similarity.measures"
local methods = require "repspace.results.methods"
local null = require "repspace.statistics.null"
local plans = require "repspace.similarity.plan"
local repeats = require "repspace.similarity.repeats"
local results = require "repspace.results.table"
local sampling_units = require "repspace.statistics.sampling_units"
local score_matrix = require "repspace.core.score_matrix"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

local PERMUTATIONS_FOR_CHANCE = 200

---What an unrelated model would score: 0, or else the mean over permutations of this one's points.
---@param plan rs.Plan
---@param seed integer
---@return number
local function chance(plan, seed)
  return plan.measure.centred and 0
    or null.sampler(plan)(null.permutations(plan, seed), 0, PERMUTATIONS_FOR_CHANCE):mean()
end

---Plans that each set the group against all the models that are matched with it alike. Leaving out stimuli from these,
---and not from each model's own, works out the group's distances only once.
---@param models table[]
---@param options table
---@return { plan: rs.Plan, models: table[] }[]
local function batches_of(models, options)
  local alike, keys = lists.group(models, function(model)
    local plan = model.scored.plan
    local labels = lists.map({ plan.first[1], model.side }, function(side) return tostring(plan.views[side].label) end)
    return ("%s %s %s"):format(plan.by_position, table.concat(labels, "\0"), table.concat(plan.names or {}, "\0"))
  end)
  return lists.map(lists.pick(alike, keys), function(batch) ---@param batch table[]
    local group = batch[1].scored.plan.first
    return { plan = plans.new(bootstrap.with_sides(options, group, lists.pluck(batch, "side"))), models = batch }
  end)
end

---Gives each model of a batch its `replicates`.
---@param design rs.Design
---@param batch { plan: rs.Plan, models: table[] }
local function replicate(design, batch)
  local whole =
    matrix_core.join(lists.map(batch.models, function(model) return model.scored.comparison.matrix end), true)
  local scores = bootstrap.without_stimuli(design, batch.plan, whole, function(each) return each end)
  for j, model in ipairs(batch.models) do
    local means = leave_out.averager(model.scored.plan, design.jackknife.without_members)
    model.replicates =
      bootstrap.joined(model.scored.plan, lists.map(scores, function(each) return means(each:slice(nil, j)) end))
  end
end

---The replicates of the ceiling's lower bound. With S the scores between members, a member's cosine with the pool of
---the others is the sum of its S with them over the root of the sum of theirs. For ranks that is only near the bound,
---so it gives how the bound varies, and not its value.
---@param design rs.Design
---@param scored rs.Scored # of the group alone
---@param bound number
---@return rs.Matrix
local function ceiling_replicates(design, scored, bound)
  local plan, units = scored.plan, scored.plan:independent()
  local sizes, unit_of = matrix.new(1, #units, function(_, u) return #units[u] end), {}
  for u, members in ipairs(units) do
    unit_of[members[1]] = u
  end
  local kept = matrix.new(#design.jackknife.without_members, #units, 1)
  for k, members in ipairs(design.jackknife.without_members) do
    for _, member in ipairs(members) do
      kept:set(k, unit_of[member.rows[plan][1]], 0)
    end
  end
  local function lower(scores)
    local between = matrix_core.group_means(matrix_core.group_means(scores, units):t(), units) * sizes * sizes:t()
    local own, with_all = matrix.new(1, #units, function(_, u) return between:get(u, u) end), kept:dot(between) * kept
    local others = (with_all:sum(2) - 2 * with_all + own):abs():sqrt()
    return ((with_all - own) * kept / others):sum(2) / (kept * sizes):sum(2)
  end
  local replicates = bootstrap.joined(plan, bootstrap.without_stimuli(design, plan, scored.comparison.matrix, lower))
  return replicates + (bound - replicates:get(1, 1))
end

---@class rs.RankedModel
---@field name string
---@field place integer # among those given, which settles ties
---@field mean number
---@field scores rs.Matrix # a column with each member's
---@field replicates rs.Matrix
---@field chance number|rs.Matrix # what it would score if unrelated, or the replicates of that

---@alias rs.RankingCeiling { lower: number, upper: number, replicates: rs.Matrix? }

---@param design rs.Design
---@param group rs.Scored
---@return rs.RankingCeiling
local function ceiling_of(design, group)
  local lower, upper = ceiling.of_members(group.plan)
  -- Without one of two members there is no pool.
  local testable = #design.members == 0 or #design.members[1] > 2
  local replicates = testable and ceiling_replicates(design, group, lists.mean(lower)) or nil
  return { lower = lists.mean(lower), upper = lists.mean(upper), replicates = replicates }
end

---@param listing rs.TableSpec
---@param models rs.RankedModel[]
---@param design rs.Design
---@param bounds rs.RankingCeiling
local function add_ceiling(listing, models, design, bounds)
  local bound = bounds.replicates
  local p = interval.holm(
    lists.map(
      models,
      function(model) return bound and select(2, bootstrap.estimate(design, bound - model.replicates))(0, 1) or 1 end
    )
  )
  lists.append(listing.columns, { "p_ceiling", "ceiling_lower", "ceiling_upper" })
  for i, row in ipairs(listing.rows) do
    lists.append(row, { p[i], bounds.lower, bounds.upper })
  end
end

---@param plan rs.Plan
---@return boolean
local function has_score(plan)
  local first = plan:scores({ first = { plan.first[1] } }):get(1, 1)
  local mean = first == first and first or plan:mean(plan:scores())
  return mean == mean
end

---@param given table[]
---@param group rs.Geometry[]
---@param options table
---@return table[] models # those that have a score, with it
---@return string[] # the names of the others
local function score_models(given, group, options)
  local models, undefined, why = {}, {}, nil
  for i, model in ipairs(given) do
    local plan = plans.new(bootstrap.with_sides(options, group, model.side))
    why = ("%s is undefined when %s"):format(plan.measure.name, plan.measure.undefined)
    if has_score(plan) then
      model.place, model.scored = i, { plan = plan, comparison = comparison.of(plan) }
      models[#models + 1] = model
    else
      undefined[#undefined + 1] = model.name
    end
  end
  if #models == 0 then check.fail("no model has a score (%s): %s; use another measure", text.list(undefined), why) end
  if #undefined > 0 then check.warn("no score for %s: %s", text.list(undefined), why) end
  return models, undefined
end

---@param group rs.Geometry[]
---@param scored rs.Scored[] # of each model against it
---@return rs.Geometry[] # the members that have a score with some model
local function with_scores(group, scored)
  return lists.filter(group, function(_, i)
    return lists.any(scored, function(each)
      local score = each.comparison.matrix:get(i, 1)
      return score == score
    end)
  end)
end

---Sorts the models, the best first, and tests each against chance and against the best.
---@param models rs.RankedModel[]
---@param design rs.Design
---@param measure rs.Measure
---@return rs.TableSpec
local function ranking(models, design, measure)
  local sign = measure.higher and 1 or -1
  table.sort(models, function(a, b)
    local first, second = sign * a.mean, sign * b.mean
    return first > second or first == second and a.place < b.place
  end)
  local rows, p, p_best = {}, {}, {}
  for i, model in ipairs(models) do
    local found, p_beyond = bootstrap.estimate(design, model.replicates, measure)
    local level = model.chance
    if type(level) ~= "number" then
      p_beyond, level = select(2, bootstrap.estimate(design, model.replicates - level)), 0
    end
    rows[i], p[i] = { model.name, found.mean, found.low, found.high }, p_beyond(level, sign)
    if i > 1 then p_best[i - 1] = bootstrap.difference(design, models[1].replicates, model.replicates).p end
  end
  -- The best was picked from them all, so the correction counts every pair.
  p, p_best = interval.holm(p), interval.holm(p_best, #models * (#models - 1) // 2)
  for i, row in ipairs(rows) do
    lists.append(row, { p[i], p_best[i - 1] or 1.0 })
  end
  methods.record(
    "Models were ranked by their mean score, and each was tested against chance%s, against the best and against the "
      .. "lower bound of any noise ceiling (Nili et al. 2014), with Holm's correction (Holm 1979).",
    measure.centred and ""
      or (" (its mean over %s permutations)"):format(
        type(models[1].chance) == "number" and PERMUTATIONS_FOR_CHANCE or "all"
      )
  )
  return { columns = { "model", "score", "low", "high", "p", "p_best" }, rows = rows }
end

---What a figure of a ranking needs beyond its rows.
---@class rs.RankingDetail
---@field measure string
---@field confidence number
---@field member "subject"|"network"
---@field models string[] # those that have a score, the best first
---@field scores rs.Matrix[] # for each of them, a column with each member's score
---@field differences fun(): number[] # Holm's p for the pairs (1, 2), (1, 3) ... (2, 3) ...; slow for many models

---@param models rs.RankedModel[] # sorted
---@param design rs.Design
---@param plan rs.Plan
---@return rs.RankingDetail
local function detail(models, design, plan)
  local replicates = lists.pluck(models, "replicates")
  return {
    measure = design.measure,
    confidence = design.confidence,
    member = sides.has_networks(plan.first) and "network" or "subject",
    models = lists.pluck(models, "name"),
    scores = lists.pluck(models, "scores"),
    differences = function()
      local p = {}
      for i, first in ipairs(replicates) do
        for j = i + 1, #replicates do
          p[#p + 1] = bootstrap.difference(design, first, replicates[j]).p
        end
      end
      return interval.holm(p)
    end,
  }
end

---The table of a ranking, with its tests.
---@param models rs.RankedModel[] # it sorts them
---@param design rs.Design
---@param plan rs.Plan # of the group against any model
---@param bounds? fun(): rs.RankingCeiling
---@param undefined string[] # the models that have no score
---@return rs.Table
function M.tabulate(models, design, plan, bounds, undefined)
  local listing = ranking(models, design, plan.measure)
  if bounds then add_ceiling(listing, models, design, bounds()) end
  for _, name in ipairs(undefined) do
    table.insert(listing.rows, lists.map(listing.columns, function(_, j) return j == 1 and name or 0 / 0 end))
  end
  local ranked = results.new(listing)
  ranked.over, ranked.method, ranked.note =
    design.over, design.method, "intervals and tests " .. bootstrap.describe(design)
  ranked._ranking = detail(models, design, plan)
  return ranked
end

---@class rs.RankModelsSpec: rs.CompareSpec, rs.Resampling
---@field [1] rs.Side # the group: subjects or networks
---@field [2] rs.Side # the models: a list, a group, or a table by name

---Ranks models by their mean score against a group, as in `rs.rank_models{subjects, {shape = a, colour = b}}`.
---Beside each score and interval are three tests, each corrected by Holm's method: `p`, that the model beats chance;
---`p_best`, that it differs from the best; and `p_ceiling`, that it falls short of the noise ceiling's lower bound.
---This is the usual test of models in representational similarity analysis (RSA).
---@param spec rs.RankModelsSpec # the group, then the models: a list, a group, or a table by name
---@return rs.Table # the best model first; one with no score is last, with NaN
function M.rank(spec)
  local options = plans.options(spec, bootstrap.DEFAULTS, 2)
  if sampling_units.fixed(options.fixed).side then
    check.fail 'the models are always fixed, and the group never; give only fixed = "categories", or leave it out'
  end
  -- Where one side predicts the other, it is the models that do.
  if measures.choose(options).options.predicted then options.predicted = options.predicted or "first" end
  local group = repeats.pooled(sides.list(options[1]))
  local given = check.that(options[2], "the second side", options[2], "the models, as in {group, models}")
  local named = sides.named(given)
  -- Scores on different pairs could not be set against each other, or against one ceiling.
  options.pairs_of = lists.filter(lists.pluck(named, "side"), function(side) return side.missing_pairs end)
  local models, undefined = score_models(named, group, options)
  local scored, batches = lists.pluck(models, "scored"), batches_of(models, options)
  local measure, alone = scored[1].plan.measure, nil
  local scoring = with_scores(group, scored)
  if #scoring > 1 and measure.pooling then
    local plan = plans.new(bootstrap.with_sides(options, scoring), { lists.pluck(models, "side") })
    alone = { plan = plan, comparison = comparison.of(plan) }
  end
  local design = bootstrap.design(lists.append(scored, { alone }), options, lists.pluck(batches, "plan"))
  bootstrap.refuse_unused(spec, design, scored[1].plan, not measure.centred)
  for _, batch in ipairs(batches) do
    replicate(design, batch)
  end
  for _, model in ipairs(models) do
    local scores, defined = score_matrix.defined(model.scored.comparison.matrix)
    local counted = model.scored.comparison.counted * defined
    model.mean, model.scores = model.scored.comparison.mean, (scores * counted):sum(2) / counted:sum(2)
    model.chance = chance(model.scored.plan, options.seed)
  end
  return M.tabulate(
    models,
    design,
    scored[1].plan,
    alone and function() return ceiling_of(design, alone) end,
    undefined
  )
end

return M
