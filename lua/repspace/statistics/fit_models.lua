-- rs.fit_models: ranks weighted sums of RDMs, whose weights are fitted on other subjects and other conditions than
-- those that score them (Schütt et al. 2023; see model_fit.c). The jackknife fits the weights again for every omission.
local bootstrap = require "repspace.statistics.bootstrap"
local check = require "repspace.base.check"
local core = require "repspace.core.model_fit"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local methods = require "repspace.results.methods"
local plans = require "repspace.similarity.plan"
local progress = require "repspace.base.progress"
local random = require "repspace.numbers.random"
local rank_models = require "repspace.statistics.models"
local regression = require "repspace.statistics.regression"
local repeats = require "repspace.similarity.repeats"
local results = require "repspace.results.table"
local score_matrix = require "repspace.core.score_matrix"
local text = require "repspace.base.text"

local M = {}

local MEASURES = { "pearson", "cosine", "whitened_pearson", "whitened_cosine" }
local DEFAULTS =
  fields.merge(bootstrap.DEFAULTS, { weights = "nonnegative", leave_out = "both", constant = check.NONE })
local CONSTANT_COLUMN, FEWEST_SUBJECTS, FEWEST_CONDITIONS = 1, 3, 8

---One split scores only the pairs within its folds, so the conditions are split many times.
local SPLITS, MOST_FOLDS, USUAL_LEAST_IN_FOLD = 20, 5, 6

---The share of folds in which a model may predict nothing without a warning.
local MOST_BLANK = 0.1

---The most numbers that one call of the core gives back.
local MOST_AT_ONCE = 1 << 21

---@param spec any
---@return table
local function options_of(spec)
  local options = plans.options(spec, DEFAULTS, 2)
  check.choice("weights", options.weights, { "nonnegative", "ordinary" })
  if not lists.positions(MEASURES)[options.measure] then
    check.fail(
      "weights can be fitted only for the measures %s; use one, on rdm:rank() if you want ranks",
      text.list(MEASURES)
    )
  end
  if check.choice("leave_out", options.leave_out, { "both", "subjects" }) == "subjects" then
    if options.over == "points" or options.over == "both" then
      check.fail "weights that were fitted on these stimuli say nothing of others; leave out `over` or `leave_out`"
    end
    options.over = options.over or "subjects"
  end
  return options
end

---@param study rs.Regression
---@param options table
---@return integer[][] splits # for each, every condition's fold
---@return integer folds
local function split_conditions(study, options)
  local size, names = study.plan.size, study.plan.names
  if options.leave_out == "subjects" then return { study.table.group_of }, 1 end
  if size < FEWEST_CONDITIONS then
    check.fail(
      '%d conditions are too few to fit on some and score on others; give %d, or add leave_out = "subjects"',
      size,
      FEWEST_CONDITIONS
    )
  end
  -- Dealt in the order of their names, so that the order of the rows does not matter.
  local order, stream = names and lists.rising(names) or lists.range(1, size), random.new(options.seed):fork "folds"
  local folds = math.max(2, math.min(MOST_FOLDS, size // USUAL_LEAST_IN_FOLD))
  return lists.map(lists.range(1, SPLITS), function()
    local fold_of = {}
    for place, condition in ipairs(stream:shuffle(order)) do
      fold_of[condition] = place % folds + 1
    end
    return fold_of
  end),
    folds
end

---@param counts any[][]
---@return integer[] # where each list ends, once they are joined
local function ends(counts)
  local last = 0
  return lists.map(counts, function(list)
    last = last + #list
    return last
  end)
end

---Means over all the folds in which they are defined.
---@param fit rs.ModelFit
---@param splits integer[][]
---@param folds integer
---@param advance fun(share: number)
---@return rs.Matrix[] # for each omission: a row for each set of members, and a column for each statistic
---@return rs.Matrix scores # a row for each member, and a column for each model
---@return rs.Matrix blank # for each model, the share of its scores that were exactly 0
local function cross_validate(fit, splits, folds, advance)
  local omissions, sets, statistics = #fit.left_out // 2, fit.kept.rows, 2 * #fit.last_part + 2
  local step = math.max(1, MOST_AT_ONCE // (folds * omissions * sets * statistics))
  local sums, counts, zeros = { 0, 0 }, { 0, 0 }, 0 ---@type any[], any[], any
  for first = 1, #splits, step do
    local some = lists.pick(splits, lists.range(first, math.min(first + step - 1, #splits)))
    for i, found in ipairs { core.cross_validate(fit, lists.flatten(some), folds) } do
      local values, defined = score_matrix.defined(found)
      sums[i], counts[i] = sums[i] + values:sum(1), counts[i] + defined:sum(1)
      if i == 2 then zeros = zeros + (defined - values:abs():sign()):sum(1) end
    end
    advance(#some / #splits)
  end
  local means = (sums[1] / counts[1]):reshape(omissions, sets * statistics)
  return lists.map(lists.range(1, omissions), function(o) return means:slice(o):reshape(sets, statistics) end),
    (sums[2] / counts[2]):reshape(fit.kept.cols, #fit.last_part),
    (zeros / counts[2]):reshape(fit.kept.cols, #fit.last_part):mean(1)
end

---@param model rs.WeightedModel
---@param j integer
---@return string
local function part_name(model, j) return model.parts[j] and model.parts[j].name or "constant" end

---Regressed on all of a model's parts, each has a weight of 1 for itself, unless the others span it.
---@param model rs.WeightedModel
---@param gram rs.Matrix
local function warn_of_collinear_parts(model, gram)
  local own = core.weights(gram, gram)
  local spanned = lists.filter(lists.range(1, gram.rows), function(j) return own:get(j, j) == 0 end)
  if #spanned == 0 then return end
  check.warn(
    "the model %s has parts that add nothing to its others (%s), so other weights fit as well; leave out such parts "
      .. "before you read the weights",
    text.show(model.name),
    text.list(lists.map(spanned, function(j) return part_name(model, j) end), 5)
  )
end

---A model that is constant in a fold, or outside it, predicts nothing there and scores 0.
---@param models rs.WeightedModel[]
---@param blank rs.Matrix # for each, the share of folds in which it did
local function warn_of_blank_folds(models, blank)
  for i, model in ipairs(models) do
    if blank:get(1, i) > MOST_BLANK then
      check.warn(
        "the model %s sets so few pairs apart that it predicts nothing, and scores 0, in %.0f%% of the folds; for "
          .. 'such a model add leave_out = "subjects", or use rs.rank_models',
        text.show(model.name),
        100 * blank:get(1, i)
      )
    end
  end
end

---The weights for all the subjects and conditions, in the parts' own units, with a length of 1 for each model.
---@param study rs.Regression
---@param models rs.WeightedModel[]
---@param nonnegative boolean
---@return rs.Table
local function weights_of(study, models, nonnegative)
  local products, rows = study.products, {}
  local members = lists.range(products.cols - #study.members + 1, products.cols)
  local pool = (products:slice(members) / products:slice(products.rows, members):t():sqrt()):sum(1)
  for _, model in ipairs(models) do
    local columns = model.columns
    local gram = products:slice(columns, columns)
    warn_of_collinear_parts(model, gram)
    local weights = core.weights(gram, pool:slice(nil, columns), nonnegative) / study.scales:slice(nil, columns)
    if weights:abs():max() > 0 then
      weights = weights / weights:abs():max()
      weights = weights / weights:norm()
    end
    for j, weight in ipairs(weights:tolist()) do
      rows[#rows + 1] = { model.name, part_name(model, j), weight }
    end
  end
  return results.new { columns = { "model", "part", "weight" }, rows = rows }
end

---A cosine rewards a flat prediction of distances that are all positive, and a sum of more parts can be flatter. So
---that this gains it nothing, every model has a constant part.
---@param study rs.Regression
---@param options table
---@return rs.WeightedModel[] # those that have a score
---@return string[] # the names of the others
local function prepare_models(study, options)
  local measure, models, undefined = study.plan.measure, {}, {}
  if measure.centred then check.unused(options, "constant", "is for the cosines, since a correlation ignores one") end
  local constant = not measure.centred and (options.constant == nil or check.boolean("constant", options.constant))
  if constant then methods.record "Each fitted model had a constant part." end
  for _, model in ipairs(study.models) do
    if regression.has_score(study, model) then
      models[#models + 1] =
        fields.merge(model, { columns = lists.flatten { model.columns, { constant and CONSTANT_COLUMN or nil } } })
    else
      undefined[#undefined + 1] = model.name
    end
  end
  local why = regression.why_undefined(study.plan)
  if #models == 0 then check.fail("no model has a score (%s): %s; use another measure", text.list(undefined), why) end
  if #undefined > 0 then check.warn("no score for %s: %s", text.list(undefined), why) end
  return models, undefined
end

---@param options table
---@param group rs.Geometry[]
---@param folds integer
---@return string # what the weights were fitted on
local function record_method(options, group, folds)
  local others = #lists.distinct(lists.map(group, repeats.unit)) > 1 and "the other subjects"
    or "the same subject's other members"
  local on = folds == 1 and others .. ", with the same conditions"
    or ("%s and conditions, in %d splits into %d folds"):format(others, SPLITS, folds)
  methods.record(
    "Each model's weights were fitted by %s least squares on %s (Schütt et al. 2023). The noise ceiling "
      .. "was for the same folds.",
    options.weights == "ordinary" and "ordinary" or "non-negative",
    on
  )
  return on
end

---@class rs.FitModelsSpec: rs.CompareSpec, rs.Resampling
---@field [1] rs.Side # the group: three or more subjects or networks
---@field [2] table # the models, by name or in a list; each is an RDM or a space, or several of those
---@field measure? "pearson"|"cosine"|"whitened_pearson"|"whitened_cosine" # default "pearson"
---@field weights? "nonnegative"|"ordinary" # the kind of least squares; default "nonnegative"
---@field leave_out? "both"|"subjects" # "subjects" fits and scores on the same conditions; default "both"
---@field constant? boolean # for the cosines, whether each model has a constant part too; default true
---@field seed? integer # chooses the folds, and which stimuli are left out together; default 1

---Ranks models that are weighted sums of RDMs, as in `rs.fit_models{subjects, {shape = {a, b}, meaning = {c, d, e}}}`.
---The weights are fitted on other subjects and other conditions than those that score them. The table is like that of
---`rs.rank_models`, and its field `weights` is a table of the weights for all the data. This is weighted RSA.
---@param spec rs.FitModelsSpec
---@return rs.Table # the best model first; one with no score is last, with NaN
function M.fit(spec)
  local options = options_of(spec)
  local study = regression.new(options)
  if #study.subjects < FEWEST_SUBJECTS then
    check.fail(
      "got %s, and weights are fitted on the others; give three or more, or use rs.partition",
      text.count(#study.subjects, "subject")
    )
  end
  local models, undefined = prepare_models(study, options)
  bootstrap.refuse_unused(spec, study.design, study.plan, options.leave_out == "both")
  check.integer("seed", options.seed)
  local splits, folds = split_conditions(study, options)
  local columns, nonnegative = lists.pluck(models, "columns"), options.weights == "nonnegative"
  local fit = {
    parts = lists.flatten(columns),
    last_part = ends(columns),
    last_member = ends(study.subjects),
    kept = study.kept,
    nonnegative = nonnegative,
  }
  local bar <close> = progress "fitting"
  local done, scores, blank = 0, nil, nil ---@type number, any, any
  local replicates = regression.replicates(
    study,
    regression.without_stimuli(study, function(rdms, _, share)
      local means, of_members, zeros = cross_validate(fields.merge(rdms, fit), splits, folds, function(step)
        done = done + step * share
        bar:update(done)
      end)
      scores, blank = scores or of_members:slice(lists.rising(study.members)), blank or zeros
      return means
    end)
  )
  local lower, upper = replicates[2 * #models + 1], replicates[2 * #models + 2]
  if lower:get(1, 1) ~= lower:get(1, 1) then
    check.fail 'too many pairs are missing to fit on some conditions and score on others; add leave_out = "subjects"'
  end
  if folds > 1 then warn_of_blank_folds(models, blank) end
  for i, model in
    ipairs(models --[[@as table[] ]])
  do
    model.place, model.replicates, model.mean, model.scores =
      i, replicates[i], replicates[i]:get(1, 1), scores:slice(nil, i)
    model.chance = study.plan.measure.centred and 0 or replicates[#models + i]
  end
  local fitted_on = record_method(options, study.plan.first, folds)
  local function bounds() return { lower = lower:get(1, 1), upper = upper:get(1, 1), replicates = lower } end
  local ranked = rank_models.tabulate(models --[[@as rs.RankedModel[] ]], study.design, study.plan, bounds, undefined)
  ranked.weights = weights_of(study, models, nonnegative)
  ranked.note = ("%s weights from %s\n%s"):format(options.weights, fitted_on, ranked.note)
  return ranked
end

return M
