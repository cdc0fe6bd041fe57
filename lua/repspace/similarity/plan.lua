-- The plan of a comparison: its options checked, its sides matched and its measure chosen, to score once or many times.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local counting = require "repspace.similarity.counting"
local distances = require "repspace.core.distances"
local fields = require "repspace.base.fields"
local folds = require "repspace.similarity.folds"
local holes = require "repspace.geometry.holes"
local incomplete = require "repspace.similarity.incomplete"
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local matching = require "repspace.similarity.matching"
local matrix = require "repspace.numbers.matrix"
local measures = require "repspace.similarity.measures"
local methods = require "repspace.results.methods"
local metrics = require "repspace.geometry.metrics"
local properties = require "repspace.geometry.properties"
local rdm = require "repspace.geometry.rdm"
local repeats = require "repspace.similarity.repeats"
local samples = require "repspace.network.samples"
local score_matrix = require "repspace.core.score_matrix"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

---@class rs.CompareSpec: rs.MetricOptions, rs.MeasureOptions
---@field [1] rs.Side
---@field [2]? rs.Side # omit it to compare every pair within the first
---@field level? "all"|"prototypes"|"within" # every point, the categories' means, or inside each; default "all"
---@field measure? rs.MeasureName|rs.MeasureFunction|rs.CustomMeasure # default "pearson"
---@field label? string # which label gives the categories; default: the sides' own
---@field overlap? boolean # where the sides' ids or categories differ, use those in common; default false
---@field paired? boolean # compare only the i-th of each side, or namesakes if both have the same names; default false

local DEFAULTS = fields.merge(
  { level = "all", measure = "pearson", label = check.NONE, overlap = false, paired = false },
  metrics.DEFAULTS,
  measures.DEFAULTS
)

---@class rs.LikePairs
---@field same? string|string[] # compare only members that agree in these properties, such as "layer"

---For the analyses that take that option.
M.SAME = { same = check.NONE }

---@class rs.Plan: rs.Matching
---@field options table
---@field first rs.Geometry[]
---@field second rs.Geometry[] # `first` itself if `single`
---@field others rs.Geometry[][]
---@field single boolean
---@field paired boolean
---@field level "all"|"prototypes"|"within"
---@field measure rs.Measure
---@field metric rs.Metric
---@field mask rs.Mask # the pairs that enter the mean
---@field counted rs.Matrix # the same, as first x second
---@field between_owners? boolean # whether it leaves out a subject's, a model's or a network's pairs with itself
---@field same? string[] # the properties in which the members of a pair agree
---@field sets? rs.LikeSet[] # then only the pairs within each of these are scored
---@field sequences (string|integer)[]|false # if some units are states of one sequence, the name of each one's
---@field together string[]|false # if the measure keeps some units together, the name of each one's group
---@field note? string # how some side's distances were corrected, once they have been read
---@field has_holes? boolean # whether some side lacks pairs; the measure is then fitted to that
---@field hidden? rs.Matrix # holes that every side is given: 0 or NaN for each pair, in matched order
---@field package _readers table<rs.Geometry, fun(rows: integer[]?): rs.Source>
local Plan = {}

---@param plan rs.Plan
---@return string[]|false
local function kept_together(plan)
  local settings = plan.measure.settings or {}
  if not (plan.measure.options.group and settings.group) then return false end
  local first, second = plan:sources(plan.first), plan:sources(plan.second)
  local predictors = settings.predicted == "first" and second or first
  return folds.together(predictors, lists.flatten { first, second }, settings.group) or false
end

---@param side rs.Geometry
---@return boolean # whether its points are states that depend on those before them
local function has_memory(side)
  local net = not side._origin and side.network
  if not net or side.layer == "input" then return false end
  return layers.has_memory(net, tonumber(side.layer) or #net.layers)
end

---A measure that would keep copies of a point in one fold keeps a network's sequences whole instead, unless the points
---are copies whatever comes before them.
---@param plan rs.Plan
---@param all rs.Geometry[]
local function keep_sequences(plan, all)
  local settings = plan.measure.settings or {}
  for _, side in ipairs(settings.group == true and plan.level ~= "prototypes" and all or {}) do
    local label = side.network and side._numbers and not side._origin and samples.sequence(side.network, side.naming)
    if label and (has_memory(side) or #folds.copies { metric = "euclidean", numbers = side._numbers } == #side) then
      if label == true then
        check.fail "the points are one sequence, so folds would leak; give `group` a label that marks separate ones"
      end
      settings.group, plan.options.group = label, label
      return
    end
  end
end

---@param plan rs.Plan
---@return (string|integer)[]|false
local function in_sequences(plan)
  local side =
    lists.filter(plan.level ~= "prototypes" and lists.flatten { plan.first, plan.second } or {}, has_memory)[1]
  if not side then return false end
  local names = side.naming
  local rows = (plan.views[side] or {}).rows or lists.range(1, names.count)
  local sequences = names.labels[samples.sequence(side.network, names)]
  sequences = sequences and lists.pick(sequences, rows) or {}
  if #lists.distinct(sequences) < 2 then return lists.pick(samples.stretches(names.count), rows) end
  return lists.find_repeat(sequences) and sequences or false
end

-- These take longer to make than some measures do to run, so they wait until they are asked for.
function Plan:__index(key)
  if key == "blocks" then
    self.blocks = { lists.range(1, self.size) }
  elseif key == "counted" then
    self.counted = counting.matrix(self.mask, #self.first, #self.second)
  elseif key == "together" then
    self.together = kept_together(self)
  elseif key == "sequences" then
    self.sequences = in_sequences(self)
  end
  return Plan[key] or rawget(self, key)
end

---Checks a table of `rs.compare`'s options and some more, and fills in the defaults.
---@param spec any
---@param extra? table<string, any> # more options, with their defaults
---@param positions? integer # how many sides may be given; default 2
---@return table
function M.options(spec, extra, positions)
  check.that(check.is_plain_table(spec), "the argument", spec, "the sides and options in braces: {a, b}")
  local defaults = extra and fields.merge(DEFAULTS, extra) or DEFAULTS
  if spec.method ~= nil and defaults.method == nil then
    check.fail 'unknown option "method"; did you mean "measure"?'
  end
  if spec[3] ~= nil and (positions or 2) == 2 then
    check.fail("got %d sides, but takes one or two; to compare every pair, put them in one list: {{a, b, c}}", #spec)
  end
  if spec.metric ~= nil and sides.are_rdms { spec[1], spec[2], spec.control, spec.minus } then
    check.fail "RDMs hold their distances already, so `metric` has no effect; leave it out, or choose a `measure`"
  end
  return check.options(spec, defaults, positions or 2)
end

---@param plan rs.Plan
local function check_groups(plan)
  if plan.paired and plan.single then check.fail "paired = true needs two sides; give a second" end
  if plan.paired and #plan.first ~= #plan.second then
    check.fail("paired = true, but the sides hold %d and %d spaces; give as many in each", #plan.first, #plan.second)
  end
  if plan.single and #plan.first == 1 then
    check.fail "got one space, and nothing to compare it with; give a second side, or a group"
  end
end

---@param plan rs.Plan
---@param all rs.Geometry[]
local function check_needs(plan, all)
  local measure = plan.measure
  if plan.metric.of_categories and plan.level ~= "prototypes" then
    check.fail('%s gives distances between categories; add level = "prototypes"', plan.metric.name)
  end
  local function is_measured(side)
    return side._numbers and (not plan.metric.design or plan.views[side].geometry._origin)
  end
  if plan.options.residuals ~= nil and #lists.filter(lists.distinct(all), is_measured) > 1 then
    check.fail "`residuals` belong to one space, and there are several; give each its own in space:rdm"
  end
  if measure.needs ~= "points" then return end
  if not plan.metric.euclidean then
    check.fail("%s works on the points themselves, and takes no metric; leave `metric` out", measure.name)
  end
  if lists.any(all, function(side) return class.kind(side) == "rdm" end) then
    check.fail(
      '%s needs points, and an RDM has only distances; give spaces, or use a measure such as "pearson"',
      measure.name
    )
  end
end

---@param plan rs.Plan
---@param all rs.Geometry[]
local function check_prototypes(plan, all)
  if plan.level == "prototypes" or lists.any(all, function(side) return side._origin or side._variances end) then
    return
  end
  check.unused(plan.options, "prototypes", 'is for level = "prototypes"')
end

---@param plan rs.Plan
local function check_size(plan)
  local largest = plan.block_names and 0 or plan.size
  for _, block in ipairs(plan.block_names and plan.blocks or {}) do
    largest = math.max(largest, #block)
  end
  if largest >= plan.measure.least then return end
  local units = plan.level == "prototypes" and text.count(largest, "category", "categories")
    or text.count(largest, "point")
  local where = plan.level == "within" and "the largest category has" or "the sides share"
  check.fail("%s %s, and %s needs at least %d; give more", where, units, plan.measure.name, plan.measure.least)
end

---@param plan rs.Plan
---@param all rs.Geometry[]
local function allow_holes(plan, all)
  local measure = plan.measure
  if not measure.with_holes then holes.refuse(all, measure.name, "use one of " .. measures.having "with_holes") end
  local undefined = ("%s over the pairs of points that both have, or those are under %d"):format(
    measure.undefined,
    incomplete.FEWEST_PAIRS
  )
  plan.has_holes, plan.measure = true, fields.merge(measure, { score = measure.with_holes, undefined = undefined })
  for _, side in ipairs(plan.options.pairs_of or {}) do
    plan.hidden = side.missing_pairs and plan:distances(side) * 0 or plan.hidden
    plan._readers = {}
  end
  methods.record "Where pairs were missing or masked, each two RDMs were compared on the pairs that both had."
end

local LEVELS = {
  all = "over all their points",
  prototypes = "over their categories' means",
  within = "within each category, and the scores averaged,",
}

---@param plan rs.Plan
---@param all rs.Geometry[]
local function record_method(plan, all)
  local measure, from_points = plan.measure, lists.any(all, function(side) return side._numbers end)
  methods.record(
    "%s were compared %s by %s%s%s.",
    from_points and "Representations" or "RDMs",
    LEVELS[plan.level],
    measure.title,
    measure.source and (" (%s)"):format(measure.source) or "",
    from_points and measure.needs ~= "points" and (", with %s distances"):format(plan.metric.name) or ""
  )
end

---The second group in the order of the first, if the same names tell apart the members of both.
---@param first rs.Geometry[]
---@param second rs.Geometry[]
---@return rs.Geometry[]
local function in_order_of(first, second)
  if first == second or #first ~= #second then return second end
  local named, ordered = {}, {}
  for _, side in ipairs(second) do
    named[side.name or false] = side
  end
  for i, side in ipairs(first) do
    if not (side.name and named[side.name]) then return second end
    ordered[i], named[side.name] = named[side.name], nil
  end
  return ordered
end

---@param plan rs.Plan
---@param same any # the option
local function choose_like_pairs(plan, same)
  if plan.paired then check.fail "`paired` and `same` each choose the pairs; leave one out" end
  local given = check.is_plain_table(same) and #same > 0 and check.list("same", same) or { same }
  plan.same = lists.map(given, function(name) return properties.standard(check.string("same", name)) or name end)
  local function has_pairs(set) return #set.rows > (plan.single and 1 or 0) and #set.cols > 0 end
  local all, what = counting.sets(plan.first, plan.second, plan.same), table.concat(plan.same, " and ")
  local lone = lists.pluck(lists.filter(all, function(set) return not has_pairs(set) end), "key")
  plan.sets = lists.filter(all, has_pairs)
  if #plan.sets == 0 then
    local remedy = "give members that do, or set theirs with `properties`"
    check.fail("no two members to compare have the same %s (they have %s); %s", what, text.list(lone, 5), remedy)
  elseif #lone > 0 then
    check.warn("left out the %s %s, with nothing like it to compare", what, text.list(lone, 5))
  end
end

---Matches the sides, `options[1]` and `options[2]`, and any others that are to be lined up with them.
---@param options table # from `M.options`; an analysis may add `pairs_of`, sides whose holes all are to have
---@param others? rs.Side[]
---@return rs.Plan
function M.new(options, others)
  local level = check.choice("level", options.level, { "all", "prototypes", "within" })
  check.boolean("overlap", options.overlap)
  local measure, metric = measures.choose(options), metrics.choose(options)
  local first = sides.list(options[1])
  local second = options[2] == nil and first or sides.list(options[2])
  if options.paired then second = in_order_of(first, second) end
  local further = lists.map(others or {}, sides.list)
  local all = lists.flatten { first, second ~= first and second or {}, options.pairs_of or {}, table.unpack(further) }
  local plan = setmetatable(matching.match(all, options), Plan) --[[@as rs.Plan]]
  plan.options, plan.level, plan.paired = options, level, check.boolean("paired", options.paired)
  plan.first, plan.second, plan.others, plan.single = first, second, further, first == second
  plan.measure, plan.metric, plan._readers = measure, metric, {}
  keep_sequences(plan, all)
  check_groups(plan)
  check_needs(plan, all)
  check_size(plan)
  check_prototypes(plan, all)
  record_method(plan, all)
  if holes.first(all) then allow_holes(plan, all) end
  if measure.needs == "points" then
    plan.metric = metrics.choose { metric = measure.metric or "euclidean", prototypes = "plain" }
  end
  if options.same ~= nil then choose_like_pairs(plan, options.same) end
  plan.mask, plan.between_owners = counting.pairs(first, second, plan.paired, measure.symmetric, plan.sets)
  return plan
end

---@param plan rs.Plan
---@param side rs.Geometry
---@return fun(rows: integer[]?): rs.Source
local function reader_of(plan, side)
  local view = plan.views[side]
  local geometry = view and view.geometry or side
  if class.kind(geometry) == "rdm" then
    return function(rows)
      return rdm.source(geometry --[[@as rs.RDM]], rows)
    end
  end
  local reader, note = metrics.reader(view and view.metric or plan.metric, geometry --[[@as rs.Space]])
  plan.note = plan.note or note
  return reader
end

---@param plan rs.Plan
---@param side rs.Geometry
---@return fun(rows: integer[]?): rs.Source # whose rows are matched units
local function hiding_reader_of(plan, side)
  local source = incomplete.with(reader_of(plan, side)(plan.views[side] and plan.views[side].rows), assert(plan.hidden))
  return function(units) return fields.merge(source, { rows = units }) end
end

---Some sides as the core takes them. A side that the plan has not met is taken to be in matched order.
---@param list rs.Geometry[]
---@param units? integer[] # default: all
---@return rs.Source[]
function Plan:sources(list, units)
  local picked = {}
  return lists.map(list, function(side)
    local rows = not self.hidden and self.views[side] and self.views[side].rows or nil
    if rows and units then picked[rows] = picked[rows] or lists.pick(rows, units) end
    self._readers[side] = self._readers[side] or (self.hidden and hiding_reader_of or reader_of)(self, side)
    local source = self._readers[side](picked[rows] or rows or units)
    if self.measure.options.group then
      source.naming = (self.views[side] and self.views[side].geometry or side).naming
    end
    return source
  end)
end

---A side's distances, in matched order.
---@param side rs.Geometry
---@param units? integer[] # default: all
---@return rs.Matrix # one row
---@return number # the round-off in each
function Plan:distances(side, units) return distances.condensed(self:sources({ side }, units)[1]) end

---@class rs.ScoringChanges
---@field keep? integer[] # the units to use
---@field permutations? integer[][] # the second side is scored once for each p, with unit p[u] in place of u
---@field first? rs.Geometry[] # other sides to score; then every pair is scored
---@field second? rs.Geometry[]
---@field each? fun(block: integer, scores: rs.Matrix) # sees each block's scores

---The places in `first` of each subject's or network's members. If all are of one, the question is about them, so each
---stands alone.
---@return integer[][]
function Plan:independent()
  local places = lists.range(1, #self.first)
  local by_unit, units = lists.group(places, function(i) return repeats.unit(self.first[i]) end)
  return #units > 1 and lists.pick(by_unit, units) or lists.map(places, function(i) return { i } end)
end

---What a result that is no test or interval describes.
---@return string
function Plan:described()
  local members = (#self.first > 1 or #self.second > 1) and "members and " or ""
  local pooling = repeats.pooling(self.single and self.first or lists.flatten { self.first, self.second })
  local points = self.level == "prototypes" and "categories" or "points"
  return ("these %s%s only%s"):format(members, points, pooling and ", " .. pooling or "")
end

---@param plan rs.Plan
---@param keep? integer[]
---@return (integer[]|false)[] # false for all the units
local function kept_blocks(plan, keep)
  if not plan.block_names then return { keep or false } end
  if not keep then return plan.blocks end
  local kept = lists.positions(keep)
  return lists.map(plan.blocks, function(block)
    return lists.filter(block, function(unit) return kept[unit] end)
  end)
end

---@param plan rs.Plan
---@param units? integer[] # default: all
---@param changes rs.ScoringChanges
---@return rs.Matrix
local function score_block(plan, units, changes)
  local first, second, count = changes.first or plan.first, changes.second or plan.second, units and #units or plan.size
  local permutations = changes.permutations
  if count < plan.measure.least then
    return matrix.new(#first, #second * (permutations and #permutations or 1), 0 / 0)
  end
  local sources = plan:sources(first, units)
  for _, permutation in ipairs(permutations or {}) do
    lists.append(sources, plan:sources(second, units and lists.pick(permutation, units) or permutation))
  end
  if first ~= second and not permutations then lists.append(sources, plan:sources(second, units)) end
  local paired = plan.paired and not (changes.first or changes.second)
  return plan.measure.score({ sources = sources, first = #first, paired = paired }, count, plan.measure.settings)
end

---The same for like pairs only, a set at a time. The other scores are NaN.
---@param plan rs.Plan
---@param units? integer[]
---@param permutations? integer[][]
---@return rs.Matrix
local function score_sets(plan, units, permutations)
  local width, repeated = #plan.second, permutations and #permutations or 1
  local scores = matrix.new(#plan.first, width * repeated, 0 / 0)
  for _, set in ipairs(plan.sets) do
    local first = lists.pick(plan.first, set.rows)
    local second = plan.single and first or lists.pick(plan.second, set.cols)
    local part = score_block(plan, units, { first = first, second = second, permutations = permutations })
    for i, row in ipairs(set.rows) do
      for j, score in ipairs(part:row(i)) do
        scores:set(row, (j - 1) // #second * width + set.cols[(j - 1) % #second + 1], score)
      end
    end
  end
  return scores
end

---The score of each pair, averaged over the blocks in which it is defined, or else NaN. It never warns.
---@param changes? rs.ScoringChanges
---@return rs.Matrix
function Plan:scores(changes)
  changes = changes or {}
  local blocks = kept_blocks(self, changes.keep)
  local sum, count
  for k, units in ipairs(blocks) do
    local scores = self.sets
        and not (changes.first or changes.second)
        and score_sets(self, units or nil, changes.permutations)
      or score_block(self, units or nil, changes)
    if changes.each then changes.each(k, scores) end
    if #blocks == 1 then return scores end
    local values, defined = score_matrix.defined(scores)
    sum, count = sum and sum + values or values, count and count + defined or defined
  end
  return sum / count
end

---The scores of other sides against the second. The plan keeps nothing of them.
---@param list rs.Geometry[]
---@param views table<rs.Geometry, rs.MatchedSide> # of those that are not in matched order
---@return rs.Matrix
function Plan:scores_of(list, views)
  self:sources(self.second)
  local plan = fields.merge(self, { views = fields.merge(self.views, views), _readers = fields.merge(self._readers) })
  return setmetatable(plan, Plan):scores { first = list }
end

---The same plan, with other holes for every side.
---@param hidden? rs.Matrix
---@return rs.Plan
function Plan:hiding(hidden)
  if rawequal(hidden, self.hidden) then return self end
  return setmetatable({ hidden = hidden or false, _readers = {} }, { __index = self })
end

---@param own? boolean # whether to count each member's own, in one group
---@return rs.PairsUsed? # nil if there are no holes
function Plan:pairs_used(own)
  if not self.has_holes then return nil end
  local counter = fields.merge(self.measure, { score = incomplete.scorer "count" })
  local counts, all = 0, 0 ---@type any, integer
  local function add(block, found)
    counts, all = counts + score_matrix.defined(found), all + #self.blocks[block] * (#self.blocks[block] - 1) // 2
  end
  setmetatable({ measure = counter }, { __index = self }):scores { each = add }
  counts = counts * (own and score_matrix.mask(#self.first, #self.first, "diagonal") or self.counted)
  local scored = score_matrix.clamp(counts - (incomplete.FEWEST_PAIRS - 1), 0, 1)
  local least, most = (counts + (1 - scored) * all):min(), counts:max()
  return { least = math.floor(math.min(least, most)), most = math.floor(most), all = all }
end

---The mean over the pairs that count and are defined; NaN if there are none.
---@param scores rs.Matrix
---@return number
function Plan:mean(scores) return (score_matrix.summary(scores, self.mask)) end

return M
