-- rs.cluster, hierarchical clustering (src/statistics/linkage.c has the method), and rs.adjusted_rand.
-- The adjusted Rand index (Hubert and Arabie 1985) is (c - e) / ((a + b) / 2 - e), where a, b and c count the pairs
-- that are together in the first grouping, in the second and in both, and e = a b / (the number of pairs).
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.statistics"
local fields = require "repspace.base.fields"
local holes = require "repspace.geometry.holes"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local naming = require "repspace.geometry.naming"
local rdms = require "repspace.geometry.rdm"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

---Points joined, two clusters at a time, into one.
---@class rs.Tree
---@field merges rs.Matrix # rows of i, j, height and size; the points are 1 to n, and step k makes cluster n + k
---@field order integer[] # the points, as a dendrogram lists them
---@field cophenetic number # the correlation of the distances with the heights at which their points join
---@field linkage string
---@field size integer # the number of points
---@field ids? string[]
---@field labels? string[]
---@field categories? string[]
---@field label? string
---@field name? string
local Tree = {}

---@class rs.CutOptions
---@field count? integer # the number of clusters
---@field height? number # or else: join all that join at or below this height

---Each point's cluster, numbered in the order in which they first appear.
---@param options rs.CutOptions
---@return integer[]
function Tree:cut(options)
  options = check.options(options, { count = check.NONE, height = check.NONE })
  if (options.count == nil) == (options.height == nil) then
    check.fail "give either count or height, as in {count = 3}"
  end
  local size, height = self.size, options.height and check.number("height", options.height)
  local steps = height and #lists.filter(self.merges:col(3), function(joined_at) return joined_at <= height end)
    or size - check.integer("count", options.count, 1, size)
  local left, right, top = self.merges:col(1), self.merges:col(2), lists.range(1, size + steps)
  for step = steps, 1, -1 do
    local root = top[size + step]
    top[left[step]], top[right[step]] = root, root
  end
  local numbers, count = {}, 0
  for point = 1, size do
    local root = top[point]
    if not numbers[root] then
      count = count + 1
      numbers[root] = count
    end
    top[point] = numbers[root]
  end
  return lists.head(top, size)
end

---Whether some points, and no others, form a branch: `tree:has_branch{"cat", "dog"}`.
---@param points (integer|string)[] # their numbers or ids
---@return boolean
function Tree:has_branch(points)
  local rows = lists.distinct(lists.map(check.list("the points", points), function(point)
    if type(point) == "string" and self.ids then return check.position("id", point, self.ids) end
    return check.integer("a point", point, 1, self.size)
  end))
  if #rows == 0 then check.fail "got no points; give at least one" end
  local counts = {} -- of those points in each cluster
  for _, row in ipairs(rows) do
    counts[row] = 1
  end
  for step, merge in ipairs(self.merges:totable()) do
    counts[self.size + step] = (counts[merge[1]] or 0) + (counts[merge[2]] or 0)
    if counts[self.size + step] == #rows then return merge[4] == #rows or #rows == 1 end
  end
  return false
end

function Tree:__tostring()
  return ("tree of %s by %s linkage: height %s, cophenetic r %s"):format(
    text.count(self.size, "point"),
    self.linkage,
    text.number(self.merges:get(self.size - 1, 3)),
    self.cophenetic == self.cophenetic and text.number(self.cophenetic)
      or "undefined (all distances or heights are equal)"
  )
end

function Tree:__plain() return fields.pick(self, "linkage merges order ids cophenetic") end

local metatable = class.define { kind = "tree", noun = "a tree", methods = Tree }

---@class rs.ClusterOptions
---@field linkage? "single"|"complete"|"average"|"ward" # Ward's takes the distances as Euclidean; default "average"
---@field metric? string|function # for a space; default "euclidean"

---Clusters points hierarchically.
---@param side rs.Side # one space, RDM, data set or network
---@param options? rs.ClusterOptions
---@return rs.Tree
function M.cluster(side, options)
  options = check.options(options, { linkage = "average", metric = check.NONE })
  local linkage = check.choice("linkage", options.linkage, { "single", "complete", "average", "ward" })
  side = sides.one(side)
  if #side < 2 then check.fail "got one point; give at least two" end
  holes.refuse({ side }, "clustering")
  local rdm = rdms.of(side, { metric = options.metric })
  -- Ward's rule squares the distances itself. A cross-validated square can be below 0.
  local values = linkage == "ward" and rdm.squared and ((rdm.values + rdm.values:abs()) / 2):sqrt() or rdm.values
  local merges, order, cophenetic = core.linkage(values, rdm.size, linkage)
  methods.record_under(
    { "rs.cluster", "rs.plot." },
    "Points were clustered hierarchically by %s%s.",
    linkage == "ward" and "Ward's linkage (Ward 1963)" or linkage .. " linkage",
    rdm.metric and (" of %s distances"):format(rdm.metric) or ""
  )
  local tree = fields.pick(rdm, "size ids labels categories label name")
  tree.merges, tree.order, tree.cophenetic, tree.linkage = matrix.freeze(merges), order, cophenetic, linkage
  return setmetatable(tree, metatable)
end

---How many pairs of points are in the same group.
---@param groups any[] # each point's
---@return number
local function pairs_together(groups)
  local sizes, count = {}, 0.0
  for _, group in ipairs(groups) do
    count = count + (sizes[group] or 0)
    sizes[group] = (sizes[group] or 0) + 1
  end
  return count
end

---How far two ways of grouping the same points agree: 1 if they are the same, and about 0 by chance.
---@param a any[] # each point's group
---@param b any[]
---@return number
function M.adjusted_rand(a, b)
  a = naming.texts("groups", a)
  b = naming.texts("groups in the second list", b, #a)
  if #a < 2 then check.fail "got fewer than two points; give at least two" end
  methods.record_under(
    { "rs.adjusted_rand" },
    "Groupings were compared by the adjusted Rand index (Hubert and Arabie 1985)."
  )
  local first_in_a, first_in_b = lists.positions(a), lists.positions(b)
  local cells = lists.map(a, function(group, i) return first_in_a[group] * #a + first_in_b[b[i]] end)
  local in_a, in_b, in_both = pairs_together(a), pairs_together(b), pairs_together(cells)
  if in_both == in_a and in_both == in_b then return 1.0 end
  local by_chance = in_a * in_b / (#a * (#a - 1) / 2)
  return (in_both - by_chance) / ((in_a + in_b) / 2 - by_chance)
end

return M
