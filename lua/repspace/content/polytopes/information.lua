-- Informational content (Azhar 2016): a region y's content is the class x with the greatest share of the mutual
-- information, p(x, y) log2(p(x, y) / (p(x) p(y))). Counts show such a class by chance, so it must pass a test.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes_core = require "repspace.core.classes"
local core = require "repspace.core.content"
local fields = require "repspace.base.fields"
local information_test = require "repspace.content.polytopes.information_test"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local methods = require "repspace.results.methods"
local naming = require "repspace.geometry.naming"
local results = require "repspace.results.table"
local text = require "repspace.base.text"

local M = {}

---As many samples as can be permuted.
local MOST_SAMPLES = 2e7

---How the mutual information between classes and regions is shared among their pairs.
---@class rs.Information
---@field joint rs.Matrix # as given: a row for each class, a column for each region
---@field shares rs.Matrix # each cell's share, in bits
---@field bits number # the mutual information
---@field apparent (integer|false)[] # for each region, the row of greatest share, if that is positive and unique
---@field content (integer|false)[] # the same where the test supports it, or where there is no test
---@field reason? string # why there is no test
---@field over string # what `content` generalises over
---@field method string
---@field classes string[]
---@field regions string[]
---@field _evidence rs.Evidence
---@field package _test? rs.ContentTest
local Information = {}

---@class rs.InformationOptions
---@field classes? any[] # the rows' names; default their numbers
---@field regions? any[] # the columns' names; default their numbers
---@field content? "tested"|"plain" # "plain" is Azhar's definition, with no test; default "tested" for whole counts

local metatable

---@param shares rs.Matrix
---@return (integer|false)[] # for each region
local function content_of(shares)
  local best, rest = shares:argmax(1), shares:copy()
  for column, row in ipairs(best) do
    matrix_core.set(rest, row, column, 0)
  end
  local leads = (shares:max(1) - rest:max(1) * (1 + information_test.ROUND_OFF)):tolist()
  return lists.map(best, function(row, column) return leads[column] > 0 and row end)
end

function M.record_definition()
  methods.record(
    "A region's apparent content was the class with the greatest share of the mutual information between classes and "
      .. "regions (Azhar 2016)."
  )
end

---@param joint rs.Matrix
---@param classes string[]
---@param regions string[]
---@param evidence rs.Evidence
---@return rs.Information
function M.assemble(joint, classes, regions, evidence)
  local shares = matrix.freeze(core.shares(joint))
  return setmetatable({
    joint = joint,
    shares = shares,
    bits = shares:sum(),
    apparent = content_of(shares),
    reason = evidence.reason,
    over = evidence.reason and "nothing" or information_test.over(evidence),
    method = evidence.reason and "Azhar's definition" or information_test.METHOD,
    classes = classes,
    regions = regions,
    _evidence = evidence,
  }, metatable)
end

---Finds each region's informational content from a joint table of classes and regions.
---A cell's share is p(x, y) log2(p(x, y) / (p(x) p(y))). Whole counts are taken to be of independent samples.
---@param joint rs.MatrixLike # counts or probabilities: a row for each class, a column for each region
---@param options? rs.InformationOptions
---@return rs.Information
function M.new(joint, options)
  joint = matrix.keep("the joint table", joint)
  options = check.options(
    options,
    { classes = lists.range(1, joint.rows), regions = lists.range(1, joint.cols), content = check.NONE }
  )
  local total, whole = joint:sum(), joint == joint:floor()
  local content = check.choice("content", options.content or whole and "tested" or "plain", { "tested", "plain" })
  if content == "tested" and not whole then check.fail "a test needs the number of samples; give whole counts" end
  local reason = whole and "the plain definition was asked for"
    or "the table has probabilities, where a test needs whole counts"
  local info = M.assemble(
    joint,
    naming.texts("classes", options.classes, joint.rows, "row"),
    naming.texts("regions", options.regions, joint.cols, "column"),
    content == "plain" and { reason = reason } or { counts = joint }
  )
  check.that(total > 0 and total < math.huge, "the joint table's sum", total, "counts or probabilities")
  M.record_definition()
  return info
end

---The test that decides what is credited, made when it is first needed. Too many samples are scaled down, which can
---only weaken it.
---@param info rs.Information
---@return rs.ContentTest?
function M.deciding_test(info)
  if info._test or info.reason then return info._test end
  local counts = info._evidence.counts
  local fewer = counts:sum() > MOST_SAMPLES and { counts = (counts * (MOST_SAMPLES / counts:sum())):floor() } or {}
  info._test = information_test.test(info, fields.merge(info._evidence, fewer))
  return info._test
end

---@param info rs.Information
---@param column integer
---@return integer|false
function M.credited(info, column)
  local test = M.deciding_test(info)
  return (not test or test.regions[column].p <= information_test.LEVEL) and info.apparent[column]
end

---What the content rests on, for a printout.
---@param info rs.Information
---@return string
function M.basis(info)
  if info.reason then return "content is untested, and describes only this table: " .. info.reason end
  local samples =
    text.count(math.floor(info._evidence.counts:sum()), info._evidence.held_out and "held-out sample" or "sample")
  return ("content is credited on %s (%s, over %s)"):format(samples, info.method, info.over)
end

---@param noun string
---@param value any # a name, or a position
---@param names string[]
---@return integer
local function position(noun, value, names)
  if type(value) == "number" then return check.integer("the " .. noun .. "'s number", value, 1, #names) end
  return check.position(noun, value, names)
end

---@param joint rs.Matrix
---@param sizes rs.Matrix # its rows' sums
---@param rows integer[]
---@param column integer
---@return number
local function pooled_share(joint, sizes, rows, column)
  local chosen, inside = matrix.new(joint.rows, 1), joint:slice(nil, column)
  for _, row in ipairs(rows) do
    chosen:set(row, 1, 1)
  end
  local sides = inside:hcat(sizes - inside)
  return core.shares((chosen * sides):sum(1):vcat(((1 - chosen) * sides):sum(1))):get(1, 1)
end

---The share, in bits, that a region has with the disjunction of some classes. That of all classes is 0.
---@param classes string|integer|(string|integer)[] # names as text, or row numbers
---@param region string|integer # its name as text, or its column number
---@return number
function Information:share(classes, region)
  local rows = lists.map(
    type(classes) == "table" and check.list("classes", classes) or { classes or false },
    function(name) return position("class", name, self.classes) end
  )
  return pooled_share(self.joint, self.joint:sum(2), rows, position("region", region, self.regions))
end

---A region's best set if that is credited, or else its content alone.
---@param info rs.Information
---@param chosen rs.Matrix # as from core.best_sets
---@param column integer
---@return string[]
local function credited_set(info, chosen, column)
  local test = M.deciding_test(info)
  if not test then return lists.pick(info.classes, classes_core.rows_of(chosen:slice(nil, column), 1)) end
  information_test.record_disjunctions()
  local set = test.disjunctions[column]
  return set.p <= information_test.LEVEL and lists.copy(set.classes) or { info.classes[M.credited(info, column)] }
end

---The set of classes whose disjunction has the greatest share with a region, of those that the test supports.
---@param region string|integer # its name as text, or its column number
---@return string[] classes # just the content if no disjunction is supported, and empty if there is none
---@return number share
function Information:best_disjunction(region)
  local column = position("region", region, self.regions)
  local set = credited_set(self, core.best_sets(self.joint), column)
  return set, self:share(set, column)
end

---Each region's content beside its best supported disjunction, the bits that it gains, and the p of a disjunction.
---@return rs.Table
function Information:disjunctions()
  local found = results.new { columns = { "region", "content", "share", "best set", "size", "its share", "gain", "p" } }
  local chosen, test, rows = core.best_sets(self.joint), M.deciding_test(self), lists.positions(self.classes)
  local greatest, sizes = self.shares:max(1), self.joint:sum(2)
  for column, region in ipairs(self.regions) do
    local set = credited_set(self, chosen, column)
    local share = #set > 0 and greatest:get(1, column) or 0.0
    local best = #set > 1 and pooled_share(self.joint, sizes, lists.pick(rows, set), column) or share
    local content, p = self.classes[M.credited(self, column)], test and test.disjunctions[column].p or "untested"
    found:add { region, content or "none", share, table.concat(set, " or "), #set, best, best - share, p }
  end
  return found
end

---The shares, with a row for each class and a column for each region.
---@return rs.Table
function Information:table()
  local shares = results.new { columns = lists.append({ "class" }, self.regions), digits = 3 }
  for row, name in ipairs(self.classes) do
    shares:add(table.move(self.shares:row(row), 1, #self.regions, 2, { name }))
  end
  return shares
end

function Information:__tostring()
  local contents = lists.map(
    self.content,
    function(row, column) return text.printable(self.regions[column] .. ": " .. (self.classes[row] or "none")) end
  )
  local layout = "%s bits of mutual information, shared as\n%s\ncontent of %s\n%s"
  return layout:format(text.number(self.bits), self:table(), table.concat(contents, "; "), M.basis(self))
end

function Information:__plain()
  return fields.pick(self, "shares bits content apparent classes regions reason over method")
end

---Tests the content by permuting the samples' classes. The joint table must hold counts.
---@param options? rs.ContentTestOptions
---@return rs.ContentTest
function Information:test(options)
  if self.reason then check.fail("the content cannot be tested: %s", self.reason) end
  return information_test.test(self, self._evidence, options)
end

local function content_getter(info)
  info.content = lists.map(info.regions, function(_, column) return M.credited(info, column) end)
  return info.content
end

metatable = class.define {
  kind = "information",
  noun = "a table of information",
  variable = "info",
  methods = Information,
  getters = { content = content_getter },
}

return M
