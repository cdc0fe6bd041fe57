-- Informational content (Azhar 2016): which class a region tells most about.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.content"
local distances = require "repspace.core.distances"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local random = require "repspace.numbers.random"
local results = require "repspace.results.table"
local text = require "repspace.base.text"

local M = {}

---Shares this close, as a fraction, are equal.
local ROUND_OFF = 1e-10

---How the mutual information between classes and regions is shared among their pairs.
---@class rs.Information
---@field joint rs.Matrix # as given: a row for each class, a column for each region
---@field shares rs.Matrix # each cell's share, in bits
---@field bits number # the mutual information
---@field content (integer|false)[] # for each region, the row of greatest share, if that is positive and unique
---@field classes string[]
---@field regions string[]
local Information = {}

---@class rs.InformationOptions
---@field classes? any[] # the rows' names; default their numbers
---@field regions? any[] # the columns' names; default their numbers

---@class rs.ContentTestOptions
---@field permutations? integer # default 9999
---@field seed? integer # default 1

local metatable

---@param shares number[] # of one region
---@return integer|false
local function content_of(shares)
  local best, runner_up = 1, 0
  for row = 2, #shares do
    runner_up = math.max(runner_up, math.min(shares[row], shares[best]))
    if shares[row] > shares[best] then best = row end
  end
  return shares[best] > runner_up * (1 + ROUND_OFF) and best
end

---Finds each region's informational content from a joint table of classes and regions.
---A cell's share is p(x, y) log2(p(x, y) / (p(x) p(y))).
---@param joint rs.MatrixLike # counts or probabilities: a row for each class, a column for each region
---@param options? rs.InformationOptions
---@return rs.Information
function M.new(joint, options)
  joint = matrix.keep("the joint table", joint)
  options = check.options(options, { classes = lists.range(1, joint.rows), regions = lists.range(1, joint.cols) })
  local shares = matrix.freeze(core.shares(joint))
  local total = joint:sum()
  check.that(total > 0 and total < math.huge, "the joint table's sum", total, "counts or probabilities")
  return setmetatable({
    joint = joint,
    shares = shares,
    bits = shares:sum(),
    content = lists.map(shares:t():totable(), content_of),
    classes = naming.texts("classes", options.classes, joint.rows, "row"),
    regions = naming.texts("regions", options.regions, joint.cols, "column"),
  }, metatable)
end

---@param noun string
---@param value any # a name, or a position
---@param names string[]
---@return integer
local function position(noun, value, names)
  if type(value) == "number" then return check.integer("the " .. noun .. "'s number", value, 1, #names) end
  return check.position(noun, value, names)
end

---The share, in bits, that a region has with the disjunction of some classes. That of all classes is 0.
---@param classes string|integer|(string|integer)[] # names as text, or row numbers
---@param region string|integer # its name as text, or its column number
---@return number
function Information:share(classes, region)
  local chosen = matrix.new(1, #self.classes)
  for _, name in ipairs(type(classes) == "table" and check.list("classes", classes) or { classes or false }) do
    chosen:set(1, position("class", name, self.classes), 1)
  end
  local pooled = (chosen:t() * self.joint):sum(1):vcat(((1 - chosen:t()) * self.joint):sum(1))
  return core.shares(pooled):get(1, position("region", region, self.regions))
end

---The set of classes whose disjunction has the greatest share with a region, found without trying every set.
---@param region string|integer # its name as text, or its column number
---@return string[] classes # empty if no set has a positive share
---@return number share
function Information:best_disjunction(region)
  local column = position("region", region, self.regions)
  local chosen, shares = core.best_sets(self.joint)
  return lists.filter(self.classes, function(_, row) return chosen:get(row, column) == 1 end), shares:get(1, column)
end

---@param info rs.Information
---@param column integer
---@return string|false name
---@return number share
local function content_cells(info, column)
  local row = info.content[column]
  return row and info.classes[row], math.max(info.shares:slice(nil, column):max(), 0)
end

---Each region's content beside its best disjunction, and the bits that the disjunction gains.
---@return rs.Table
function Information:disjunctions()
  local found = results.new { columns = { "region", "content", "share", "best set", "size", "its share", "gain" } }
  local chosen, shares = core.best_sets(self.joint)
  for column, region in ipairs(self.regions) do
    local set = lists.filter(self.classes, function(_, row) return chosen:get(row, column) == 1 end)
    local content, share = content_cells(self, column)
    local best = shares:get(1, column)
    found:add { region, content or "none", share, table.concat(set, " or "), #set, best, best - share }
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
    self.regions,
    function(region, column) return text.printable(region .. ": " .. (content_cells(self, column) or "none")) end
  )
  local layout = "%s bits of mutual information, shared as\n%s\ncontent of %s"
  return layout:format(text.number(self.bits), self:table(), table.concat(contents, "; "))
end

function Information:__plain() return fields.pick(self, "shares bits content classes regions") end

---Whether regions carry more information than chance gives so few samples.
---@class rs.ContentTest
---@field bits number # the mutual information
---@field chance number # its mean over permutations, which is the bias of `bits` when there is none
---@field p number
---@field permutations integer
---@field samples integer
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
---@field p number # allows for the choice of the class or set, but not for the number of regions

---Each region's greatest share, or its best set's, beside the mean and 95% range of chance.
---@param of? "regions"|"disjunctions" # default "regions"
---@return rs.Table
function ContentTest:table(of)
  local rows =
    check.entry("kind of share", of or "regions", { regions = self.regions, disjunctions = self.disjunctions })
  return results.new {
    columns = { "region", "share", "chance", "low", "high", "p" },
    rows = lists.map(rows, function(row) return { row.name, row.share, row.chance, row.low, row.high, row.p } end),
  }
end

function ContentTest:__tostring()
  local layout = "%.3f bits in %d samples, where chance gives %.3f; p = %s (%d permutations)\n%s"
  return layout:format(self.bits, self.samples, self.chance, text.number(self.p), self.permutations, self:table())
end

function ContentTest:__plain()
  return { bits = self.bits, chance = self.chance, p = self.p, regions = self.regions, sets = self.disjunctions }
end

local test_metatable =
  class.define { kind = "content_test", noun = "a test of content", variable = "test", methods = ContentTest }

---@param name string
---@param share number
---@param null rs.Matrix # one row
---@return rs.ChanceShare
local function against_chance(name, share, null)
  local reaching = ((null - (share - ROUND_OFF * math.abs(share))):sign() / 2 + 1):floor():sum()
  local tail = null.cols // 40
  return {
    name = name,
    share = share,
    chance = null:mean(),
    low = (distances.select(null, 1 + tail)),
    high = (distances.select(null, null.cols - tail)),
    p = (reaching + 1) / (null.cols + 1),
  }
end

---Tests the content by dealing the classes to the regions at random. The joint table must hold counts.
---@param options? rs.ContentTestOptions
---@return rs.ContentTest
function Information:test(options)
  options = check.options(options, { permutations = 9999, seed = 1 })
  local permutations = check.integer("permutations", options.permutations, 1, 1000000)
  local null = core.null(self.joint, permutations, random.new(options.seed))
  local rows, best = null:t(), select(2, core.best_sets(self.joint))
  local whole, regions, disjunctions = against_chance("all", self.bits, rows:slice(1)), {}, {}
  for column, name in ipairs(self.regions) do
    regions[column] = against_chance(name, select(2, content_cells(self, column)), rows:slice(1 + column))
    disjunctions[column] = against_chance(name, best:get(1, column), rows:slice(1 + #self.regions + column))
  end
  return setmetatable({
    bits = self.bits,
    chance = whole.chance,
    p = whole.p,
    permutations = permutations,
    samples = math.tointeger(self.joint:sum()),
    null = matrix.freeze(null:slice(nil, 1)),
    regions = regions,
    disjunctions = disjunctions,
  }, test_metatable)
end

metatable =
  class.define { kind = "information", noun = "a table of information", variable = "info", methods = Information }

return M
