-- The permutation test of informational content. Of N random tables with the observed margins, b have a statistic at
-- least as great as the observed one, and p = (b + 1) / (N + 1). A cell's likelihood ratio is set against each table's
-- greatest, which allows for the number of classes and regions (Westfall and Young 1993).
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes_core = require "repspace.core.classes"
local core = require "repspace.core.content"
local distances = require "repspace.core.distances"
local fields = require "repspace.base.fields"
local interval = require "repspace.statistics.interval"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local random = require "repspace.numbers.random"
local results = require "repspace.results.table"
local text = require "repspace.base.text"

local M = {}

---Shares this close, as a fraction, are equal.
M.ROUND_OFF = 1e-10

---Content is credited at this p or below.
M.LEVEL = 0.05

M.METHOD = "permutation test by the maximum statistic"

---Likelihood ratios are differences of large sums, so their round-off is not in proportion to them.
local RATIO_ROUND_OFF, LARGE_TABLE = 1e-6, 2500

---@class rs.ContentTestOptions
---@field permutations? integer # default 9999, or 999 for a table of over 2500 cells
---@field seed? integer # default 1

---Whether regions carry more information than chance gives so few samples.
---@class rs.ContentTest
---@field bits number # the mutual information
---@field chance number # its mean over permutations, which is the bias of `bits` when there is none
---@field p number
---@field permutations integer
---@field samples integer
---@field over string # what it generalises over
---@field method string
---@field null rs.Matrix # the mutual information of each permutation, in one column
---@field regions rs.ChanceShare[] # for each region's greatest share
---@field disjunctions rs.ChanceShare[] # for the share of each region's best set of classes
local ContentTest = {}

---@class rs.ChanceShare
---@field name string
---@field share number
---@field chance number # the mean over permutations
---@field low number # 95% of the permutations lie from `low` to `high`
---@field high number
---@field classes string[] # the class or the set that `p` is about
---@field p number # allows for the choice of those, and for the number of regions

---Each region's greatest share, or its best set's, beside the mean and 95% range of chance.
---@param of? "regions"|"disjunctions" # default "regions"
---@return rs.Table
function ContentTest:table(of)
  local rows =
    check.entry("kind of share", of or "regions", { regions = self.regions, disjunctions = self.disjunctions })
  if of == "disjunctions" then M.record_disjunctions() end
  return results.new {
    columns = { "region", "share", "chance", "low", "high", "p" },
    rows = lists.map(rows, function(row) return { row.name, row.share, row.chance, row.low, row.high, row.p } end),
  }
end

function ContentTest:__tostring()
  local layout = "%.3f bits in %d samples, where chance gives %.3f; p = %s (%d permutations)\n%s, over %s\n%s"
  local p = text.number(self.p)
  return layout:format(self.bits, self.samples, self.chance, p, self.permutations, self.method, self.over, self:table())
end

function ContentTest:__plain()
  return fields.merge(fields.pick(self, "bits chance p regions over method"), { sets = self.disjunctions })
end

local metatable =
  class.define { kind = "content_test", noun = "a test of content", variable = "test", methods = ContentTest }

---@param least number
---@param null rs.Matrix # one row
---@return number
local function p_of_reaching(least, null)
  local reaching = ((null - least):sign() / 2 + 1):floor():sum()
  return (reaching + 1) / (null.cols + 1)
end

---@param name string
---@param share number
---@param null rs.Matrix # one row
---@return table # an rs.ChanceShare, less its test
local function beside_chance(name, share, null)
  local tail = null.cols // 40
  local low, high = distances.select(null, 1 + tail), distances.select(null, null.cols - tail)
  return { name = name, share = share, chance = null:mean(), low = low, high = high }
end

---A table, and its null distributions.
---@class rs.PermutedTable
---@field counts rs.Matrix
---@field shares rs.Matrix
---@field null rs.Matrix # a row for each statistic of core.null
---@field p number # of the mutual information
---@field cell_p fun(row: integer, column: integer): number

---@param evidence rs.Evidence
---@param blocks? rs.Blocks # to permute in place of the samples
---@param permutations integer
---@param stream rs.Random
---@return rs.PermutedTable
local function permuted(evidence, blocks, permutations, stream)
  local counts, by = (blocks or evidence).counts, blocks or {}
  local tested = evidence.tested or counts * 0 + 1
  local null = core.null(counts, tested, permutations, stream, by.profiles, by.classes, by.strata):t()
  local shares, ratios, maxima = core.shares(counts), core.likelihood_ratios(counts), null:slice(2)
  local function cell_p(row, column)
    return tested:get(row, column) == 0 and 1.0 or p_of_reaching(ratios:get(row, column) - RATIO_ROUND_OFF, maxima)
  end
  local p = p_of_reaching(shares:sum() - M.ROUND_OFF * math.abs(shares:sum()), null:slice(1))
  return { counts = counts, shares = shares, null = null, p = p, cell_p = cell_p }
end

---Blocks weigh the same though a small one is noisier, which alone could pass for content. So where samples are in
---blocks, p is the greater of theirs and the samples' own.
---@param evidence rs.Evidence
---@param permutations integer
---@param stream rs.Random
---@return rs.PermutedTable
local function permuted_with_blocks(evidence, permutations, stream)
  local of_samples = permuted(evidence, nil, permutations, stream)
  if not evidence.blocks then return of_samples end
  local of_blocks = permuted(evidence, evidence.blocks, permutations, stream)
  return fields.merge(of_blocks, {
    p = math.max(of_samples.p, of_blocks.p),
    cell_p = function(row, column) return math.max(of_samples.cell_p(row, column), of_blocks.cell_p(row, column)) end,
  })
end

---A set's share in nats, a ln(a / (b q)), where a = p(set, region), b = p(set) and q = p(region); and its gradient.
---@param joint rs.Matrix # each class's probability inside the region, and outside it
---@param set integer[]
---@return number
---@return rs.Matrix
local function share_and_gradient(joint, set)
  local chosen = matrix.new(joint.rows, 1)
  for _, row in ipairs(set) do
    chosen:set(row, 1, 1)
  end
  local inside = joint:slice(nil, 1)
  local a, b, q = (inside * chosen):sum(), (joint * chosen):sum(), inside:sum()
  local log_ratio = math.log(a / (b * q))
  return a * log_ratio, (chosen * (log_ratio + 1) - a / q) * { { 1, 0 } } - chosen * (a / b)
end

---Tests that a set has a greater share than any one class, by the delta method. No permutation gives this null.
---@param found rs.PermutedTable
---@param set integer[]
---@param column integer
---@return number
local function p_of_gain(found, set, column)
  local total, inside = found.counts:sum(), found.counts:slice(nil, column)
  local joint = inside:hcat(found.counts:sum(2) - inside) / total
  local of_set, set_gradient = share_and_gradient(joint, set)
  local of_class, class_gradient = share_and_gradient(joint, found.shares:slice(nil, column):argmax(1))
  local gradient = set_gradient - class_gradient
  local variance = (joint * (gradient - (joint * gradient):sum()) ^ 2):sum() / total
  return interval.p_above_zero(interval.around(of_set - of_class, math.sqrt(variance), total - 1))
end

---A disjunction needs two or more classes that are each supported, and that gain by being pooled.
---@param info rs.Information
---@param found rs.PermutedTable
---@return { classes: string[], p: number }[] # for each region
local function test_disjunctions(info, found)
  local best_sets, gains = core.best_sets(info.joint), {}
  local tests = lists.map(info.regions, function(_, column)
    local set, p = classes_core.rows_of(best_sets:slice(nil, column), 1), 1.0
    if #set > 1 then
      local of_class = lists.map(set, function(row) return found.cell_p(row, column) end)
      p = of_class[lists.rising(of_class)[2]]
      local positions = lists.positions(set)
      set = lists.filter(set, function(row) return of_class[positions[row]] <= math.max(p, M.LEVEL) end)
    end
    gains[column] = p < 1 and p_of_gain(found, set, column) or 1
    return { classes = lists.pick(info.classes, set), p = p }
  end)
  for column, p in ipairs(interval.holm(gains)) do
    tests[column].p = math.max(tests[column].p, p)
  end
  return tests
end

---@param evidence rs.Evidence
---@return string
function M.over(evidence) return evidence.group and "groups of samples by " .. evidence.group or "samples" end

---@param evidence rs.Evidence
---@param permutations integer
local function record_method(evidence, permutations)
  methods.record(
    "Content was credited at p <= 0.05 in %d permutations of the classes of %s%s, with each class and region's "
      .. "likelihood ratio set against the maximum over regions (Westfall and Young 1993).",
    permutations,
    evidence.held_out and "held-out samples" or "the samples",
    evidence.group and ", in blocks of one class and one " .. evidence.group or ""
  )
end

function M.record_disjunctions()
  methods.record(
    "A disjunction was credited where each of its classes passed that test, and its share exceeded that of the best "
      .. "single class by the delta method, corrected over regions (Holm 1979)."
  )
end

---@param info rs.Information # says which class and which set to test for each region
---@param evidence rs.Evidence
---@param options? rs.ContentTestOptions
---@return rs.ContentTest
function M.test(info, evidence, options)
  local large = #info.classes * #info.regions > LARGE_TABLE
  options = check.options(options, { permutations = large and 999 or 9999, seed = 1 })
  local permutations = check.integer("permutations", options.permutations, 1, 1000000)
  local found = permuted_with_blocks(evidence, permutations, random.new(options.seed))
  record_method(evidence, permutations)
  local greatest, best = found.shares:max(1), select(2, core.best_sets(found.counts))
  local leaders, regions, disjunctions = info.shares:argmax(1), {}, test_disjunctions(info, found)
  for column, name in ipairs(info.regions) do
    regions[column] = fields.merge(
      beside_chance(name, math.max(greatest:get(1, column), 0), found.null:slice(2 + column)),
      { classes = { info.classes[leaders[column]] }, p = found.cell_p(leaders[column], column) }
    )
    disjunctions[column] = fields.merge(
      beside_chance(name, best:get(1, column), found.null:slice(2 + #info.regions + column)),
      disjunctions[column]
    )
  end
  return setmetatable({
    bits = found.shares:sum(),
    chance = found.null:slice(1):mean(),
    p = found.p,
    permutations = permutations,
    samples = math.tointeger(evidence.counts:sum()),
    over = M.over(evidence),
    method = M.METHOD,
    null = matrix.freeze(found.null:slice(1):t()),
    regions = regions,
    disjunctions = disjunctions,
  }, metatable)
end

return M
