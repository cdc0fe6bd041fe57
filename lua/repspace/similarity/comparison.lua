-- rs.compare, and its result: the scores of pairs of spaces, their summary, and warnings of those that are undefined.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local counting = require "repspace.similarity.counting"
local fields = require "repspace.base.fields"
local incomplete = require "repspace.similarity.incomplete"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local plans = require "repspace.similarity.plan"
local repeats = require "repspace.similarity.repeats"
local results = require "repspace.results.table"
local score_matrix = require "repspace.core.score_matrix"
local text = require "repspace.base.text"

local M = {}

local MOST_NAMED = 5

---@class rs.Comparison
---@field mean number # over the pairs that count
---@field sd number # of those pairs' scores; 0 for one pair
---@field count integer # how many pairs count and are defined
---@field undefined integer # how many are not, plus `skipped`
---@field skipped integer # at level "within", undefined categories that were left out of defined pairs
---@field matrix rs.Matrix # a row for each of the first side, a column for each of the second; NaN if undefined
---@field counted rs.Matrix # 1 for each pair that enters the mean if it is defined, else 0
---@field row_names string[]
---@field col_names string[]
---@field first rs.Geometry[]
---@field second rs.Geometry[]
---@field measure string
---@field method string # the measure, in words
---@field note? string # how some side's distances were corrected, or their noise estimated
---@field over string # what it describes, since a comparison generalises over nothing
---@field metric string
---@field level "all"|"prototypes"|"within"
---@field paired boolean
---@field size integer # how many points were matched; at level "prototypes", categories
---@field pairs_used? rs.PairsUsed # if there are holes, the `least` and `most` pairs of points behind a score, of `all`
---@field dropped integer # how many `overlap` left out
---@field categories? string[] # at level "within", those that were scored
---@field _plan rs.Plan
---@field _once boolean # whether each pair is in the matrix twice, and counted once
local Comparison = {}

local metatable

---@param plan rs.Plan
---@param list rs.Geometry[]
---@param which string
---@return string[]
local function names_of(plan, list, which)
  return lists.map(
    list,
    function(side, i)
      return side.name or #list == 1 and which or ("%s %d"):format(plan.single and class.kind(side) or which, i)
    end
  )
end

---Adds the names of the first few pairs that `flags` marks to a list.
---@param c rs.Comparison
---@param flags rs.Matrix
---@param names string[]
---@param suffix string
local function name_pairs(c, flags, names, suffix)
  for i, any in ipairs(flags:max(2):tolist()) do
    for j, flag in ipairs(any > 0 and #names < MOST_NAMED and flags:row(i) or {}) do
      if flag > 0 and #names < MOST_NAMED then
        names[#names + 1] = text.printable(("%s with %s%s"):format(c.row_names[i], c.col_names[j], suffix))
      end
    end
  end
end

---@param c rs.Comparison
---@param plan rs.Plan
---@param gaps { category: string, scores: rs.Matrix }[] # the first categories in which a pair was undefined
local function report_undefined(c, plan, gaps)
  local _, defined = score_matrix.defined(c.matrix)
  local lost, names = c.undefined - c.skipped, {}
  local why = ("%s is undefined when %s"):format(c.measure, plan.measure.undefined)
  if plan.metric.undefined then why = ("%s, or when %s"):format(why, plan.metric.undefined) end
  name_pairs(c, c.counted * (1 - defined), names, "")
  if c.count == 0 then
    check.fail("no pair has a score (%s): %s; check the spaces, or use another measure", text.some_of(names, lost), why)
  elseif lost > 0 then
    check.warn("left out %s with no score (%s): %s", text.count(lost, "pair"), text.some_of(names, lost), why)
  end
  if c.skipped == 0 then return end
  names = {}
  for _, gap in ipairs(gaps) do
    local _, scored = score_matrix.defined(gap.scores)
    name_pairs(c, c.counted * defined * (1 - scored), names, " in " .. gap.category)
  end
  local skipped = text.count(c.skipped, "category", "categories")
  check.warn(
    "skipped %s with no score (%s): %s, or there are under %d points",
    skipped,
    text.some_of(names, c.skipped),
    why,
    plan.measure.least
  )
end

---Scores a plan, warning of pairs that are undefined. It is an error if all are.
---@param plan rs.Plan
---@return rs.Comparison
function M.of(plan)
  local missing, gaps, fewest = 0, {}, math.huge
  local function note(block, scores)
    local count = select(4, score_matrix.summary(scores, plan.mask))
    -- Constant states are undefined in every category, so a category that differs from the rest is kept too.
    if count > 0 and (#gaps < MOST_NAMED or count > fewest and #gaps < 2 * MOST_NAMED) then
      gaps[#gaps + 1] = { category = plan.block_names[block], scores = scores }
    end
    missing, fewest = missing + count, math.min(fewest, count)
  end
  local row_names = names_of(plan, plan.first, "first")
  local c = setmetatable({
    matrix = matrix.freeze(plan:scores { each = plan.block_names and note }),
    row_names = row_names,
    col_names = plan.single and lists.copy(row_names) or names_of(plan, plan.second, "second"),
    first = plan.first,
    second = plan.second,
    measure = plan.measure.name,
    method = plan.measure.title,
    over = plan:described(),
    metric = plan.measure.metric and "euclidean" or plan.metric.name,
    level = plan.level,
    paired = plan.paired,
    size = plan.size,
    dropped = plan.dropped,
    categories = plan.block_names,
    _plan = plan,
    _once = plan.single and plan.measure.symmetric,
  }, metatable) --[[@as rs.Comparison]]
  c.note, c.pairs_used = plan.note, plan:pairs_used()
  c.mean, c.sd, c.count, c.undefined = score_matrix.summary(c.matrix, plan.mask)
  c.skipped = plan.block_names and missing - c.undefined * #plan.blocks or 0
  c.undefined = c.undefined + c.skipped
  if c.undefined > 0 then report_undefined(c, plan, gaps) end
  return c
end

---Measures how alike spaces are, by default from the correlation of the distances between their points.
---That is representational similarity analysis (RSA). Points are matched by id and categories by name.
---@param spec rs.CompareSpec|rs.LikePairs
---@return rs.Comparison # a score for each pair of spaces, and their `mean`
function M.compare(spec) return M.of(plans.new(plans.options(spec, plans.SAME))) end

---Sorts sides by the value of a property.
---@param list rs.Geometry[]
---@param names string[]
---@param property any
---@return (string|number)[] values # in numeric order if all are numbers, or else as they first appear
---@return table<string|number, integer[]> # the places in the list that have each value
function M.group(list, names, property)
  check.that(
    type(property) == "string" or type(property) == "function",
    "the property",
    property,
    "a name or a function"
  )
  local rows, values = lists.group(
    lists.range(1, #list),
    function(i) return property == "name" and names[i] or counting.property_of(list[i], property, names[i]) end
  )
  local numbers = lists.map(values, function(value) return property ~= "name" and tonumber(value) or false end)
  if not lists.positions(numbers)[false] then values = lists.pick(values, lists.rising(numbers)) end
  return values, rows
end

---The pairs that some of the first side take part in, each once.
---@param c rs.Comparison
---@param rows integer[]
---@return rs.Matrix
local function pairs_of(c, rows)
  local inside = c.counted:slice(rows)
  if not c._once then return inside end
  local outside = matrix.new(1, inside.cols, 1)
  for _, row in ipairs(rows) do
    outside:set(1, row, 0)
  end
  return inside + c.counted:slice(nil, rows):t() * outside
end

---Within one group of several models, a layer's score is its agreement with the same layer of the others.
---@param c rs.Comparison
---@param property any
---@return rs.Comparison # the same, but for the pairs that count
function M.for_grouping(c, property)
  local plan = c._plan
  if property ~= "layer" or not plan.single or lists.any(c.first, function(side) return not side.layer end) then
    return c
  end
  local counted = c.counted * counting.alike(counting.sets(c.first, c.first, { "layer" }), #c.first, #c.first)
  if counted:max() == 0 then return c end
  return setmetatable(
    { counted = counted, _plan = setmetatable({ counted = counted }, { __index = plan }) },
    { __index = c }
  )
end

---A table of mean scores, by a property of the first side's spaces or of their networks: `c:by("layer")`.
---Within one group, a pair counts for both its members; but by "layer", only the pairs of like layers count.
---@param property string|fun(member: any): string|number # such as "accuracy.test"; a function gets each network
---@return rs.Table
function Comparison:by(property)
  local values, rows = M.group(self.first, self.row_names, property)
  local grouped = M.for_grouping(self, property)
  local means = results.new { columns = { type(property) == "string" and property or "group", "mean", "sd", "count" } }
  for _, value in ipairs(values) do
    local mean, sd, count = score_matrix.summary(self.matrix:slice(rows[value]), pairs_of(grouped, rows[value]))
    if count > 0 or not self._plan.same then means:add { value, mean, sd, count } end
  end
  return means
end

function Comparison:__tostring()
  local units = self.level == "prototypes" and text.count(self.size, "prototype") or text.count(self.size, "point")
  if self._plan.by_position then units = units .. ", matched by position" end
  if self.dropped > 0 then units = ("%s in common, %d left out"):format(units, self.dropped) end
  if self.categories then
    units = ("%s, within %s"):format(units, text.count(#self.categories, "category", "categories"))
  end
  local notes =
    { self.metric == "euclidean" and self.measure or ("%s of %s distances"):format(self.measure, self.metric), units }
  if self.count > 1 then table.insert(notes, 1, ("sd %s over %d pairs"):format(text.number(self.sd), self.count)) end
  if self._plan.same then notes[#notes + 1] = "pairs of the same " .. table.concat(self._plan.same, " and ") end
  local values = self._plan.between_owners and self.first[1].properties
  if values and repeats.owner(self.first[1]) then
    notes[#notes + 1] = ("no %s with itself"):format(not values.subject and values.layer and "model" or "subject")
  end
  notes[#notes + 1] = incomplete.describe(self.pairs_used)
  notes[#notes + 1] = self.note
  if self.undefined > 0 then notes[#notes + 1] = self.undefined .. " undefined" end
  return ("%s (%s)"):format(text.number(self.mean), table.concat(notes, "; "))
end

function Comparison:__plain()
  local scores = "mean sd count undefined matrix row_names col_names"
  return fields.pick(self, scores .. " measure method note over metric level size dropped pairs_used")
end

metatable = class.define {
  kind = "comparison",
  noun = "a comparison",
  variable = "c",
  methods = Comparison,
  getters = {
    counted = function(self)
      self.counted = matrix.freeze(counting.matrix(self._plan.mask, #self.first, #self.second))
      return self.counted
    end,
  },
}

return M
