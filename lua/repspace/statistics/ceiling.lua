-- The noise ceiling: the best mean score that any one model could have against a group (Nili et al. 2014).
-- upper = mean of score(member, pool of all); lower = mean of score(member, pool of the others).
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local comparison = require "repspace.similarity.comparison"
local distances = require "repspace.core.distances"
local fields = require "repspace.base.fields"
local holes = require "repspace.geometry.holes"
local incomplete = require "repspace.similarity.incomplete"
local lists = require "repspace.base.lists"
local matrix_core = require "repspace.core.matrix"
local measures = require "repspace.similarity.measures"
local methods = require "repspace.results.methods"
local plans = require "repspace.similarity.plan"
local rdm_vectors = require "repspace.similarity.rdm_vectors"
local repeats = require "repspace.similarity.repeats"
local score_matrix = require "repspace.core.score_matrix"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

---Bounds on the score of the true model.
---@class rs.NoiseCeiling
---@field lower number # each member against the pool of the others
---@field upper number # each member against the pool of all, itself included
---@field count integer # of members
---@field measure string
---@field method string
---@field over string # what it describes; it is no interval
local Ceiling = {}

function Ceiling:__tostring()
  local bounds = text.number(self.lower) .. " to " .. text.number(self.upper)
  return ("noise ceiling of %s by %s: %s (%s; of %s)"):format(
    text.count(self.count, "member"),
    self.measure,
    bounds,
    self.method,
    self.over
  )
end

function Ceiling:__plain() return fields.pick(self, "lower upper count measure method over") end

local metatable = class.define { kind = "ceiling", noun = "a noise ceiling", methods = Ceiling }

---Where a score is the cosine of two vectors, scores against a sum of unit vectors follow from those between members.
---@param plan rs.Plan
---@param block integer[]
---@param units integer[][] # the members of each subject or network
---@return number[] lower, number[] upper
local function from_cosines(plan, block, units)
  local scores = plan:scores { keep = block, first = plan.first, second = plan.first }
  local each, total, lower = scores:sum(2), scores:sum(), {}
  for _, members in ipairs(units) do
    local own, with_all = scores:slice(members, members):sum(2), each:slice(members)
    local others = math.sqrt(total - 2 * with_all:sum() + own:sum())
    for k, i in ipairs(members) do
      lower[i] = (with_all:get(k, 1) - own:get(k, 1)) / others
    end
  end
  return lower, (each / math.sqrt(total)):tolist()
end

---@param plan rs.Plan
---@param block integer[]
---@param units integer[][]
---@return number[] lower, number[] upper
local function from_pooled_ranks(plan, block, units)
  local ranks = lists.map(plan.first, function(side, i)
    local values, round_off = plan:distances(side, block)
    if matrix_core.find_nonfinite(values) then
      check.fail("some distances of member %d are undefined, so there is no ceiling; leave it out", i)
    end
    return distances.ranks(values, round_off)
  end)
  local pool = assert(rdm_vectors.sum(ranks, function(member) return member end))
  local function scores(members, pooled)
    local sources = lists.map(
      lists.flatten { members, { pooled } },
      function(values) return { metric = "stored", numbers = values } end
    )
    return plan.measure.score({ sources = sources, first = #members }, #block, plan.measure.settings):tolist()
  end
  local lower = {}
  for _, members in ipairs(units) do
    local own = lists.pick(ranks, members)
    for k, score in ipairs(scores(own, pool - rdm_vectors.sum(own, function(member) return member end))) do
      lower[members[k]] = score
    end
  end
  return lower, scores(ranks, pool)
end

---@param plan rs.Plan
---@param side rs.Geometry
---@param block integer[]
---@return rs.Matrix # its part in a pool, with its holes: of size 1 per pair, or its centred ranks per pair
local function standardised(plan, side, block)
  local values, noise = plan:distances(side, block)
  local filled, present = score_matrix.defined(values)
  local count, largest = present:sum(), filled:abs():max()
  if largest == 0 or count < values.cols and not plan:sources({ side }, block)[1].holes then return values * (0 / 0) end
  if plan.measure.pooling == "ranks" then return (holes.ranks(values, noise) - (count + 1) / 2) / count end
  local scaled = filled / largest
  if plan.measure.centred then scaled = (scaled - scaled:sum() / count) * present end
  return scaled * (math.sqrt(count) / scaled:norm()) + values * 0
end

---With holes, a pool has each pair's mean over the members that have it.
---@param plan rs.Plan
---@param block integer[]
---@param units integer[][]
---@return number[] lower, number[] upper
local function from_means(plan, block, units)
  local vectors = lists.map(plan.first, function(side) return standardised(plan, side, block) end)
  local sum = rdm_vectors.sum
  local function totals(list) return sum(list, score_matrix.defined), sum(list, holes.present) end
  local function scores(members, sums, counts)
    local pool = { metric = "stored", numbers = sums / counts + 0 / counts, noise = 1e-12, holes = true }
    local sources = lists.append(plan:sources(members, block), { pool })
    return plan.measure.score({ sources = sources, first = #members }, #block, plan.measure.settings):tolist()
  end
  local lower, sums, counts = {}, totals(vectors)
  for _, members in ipairs(units) do
    local own_sums, own_counts = totals(lists.pick(vectors, members))
    for k, score in ipairs(scores(lists.pick(plan.first, members), sums - own_sums, counts - own_counts)) do
      lower[members[k]] = score
    end
  end
  return lower, scores(plan.first, sums, counts)
end

---@param plan rs.Plan
---@return boolean
local function have_same_holes(plan)
  local first = holes.present((plan:distances(plan.first[1])))
  return not lists.any(plan.first, function(side) return holes.present((plan:distances(side))) ~= first end)
end

---@type table<string, fun(plan: rs.Plan, block: integer[], units: integer[][]): number[], number[]>
local POOLINGS = { cosines = from_cosines, ranks = from_pooled_ranks }

---Each member's two bounds.
---@param plan rs.Plan # of one group
---@return number[] lower, number[] upper
function M.of_members(plan)
  local pooling = POOLINGS[plan.measure.pooling]
  if not pooling then
    check.fail("%s has no way to pool a group; use one of %s", plan.measure.name, measures.having "pooling")
  end
  if plan.has_holes and not (pooling == from_cosines and have_same_holes(plan)) then pooling = from_means end
  methods.record(
    "The noise ceiling's lower bound was each member's score against the pool of the others, and its upper bound "
      .. "that against the pool of all (Nili et al. 2014)."
  )
  local lower, upper, units = {}, {}, plan:independent()
  local blocks = lists.filter(plan.blocks, function(block) return #block >= plan.measure.least end)
  if plan.has_holes and plan.block_names then
    blocks = lists.filter(blocks, function(block)
      local function has_pairs(side) return #holes.places((plan:distances(side, block))) >= incomplete.FEWEST_PAIRS end
      return lists.any(plan.first, has_pairs)
    end)
  end
  for _, block in ipairs(blocks) do
    local block_lower, block_upper = pooling(plan, block, units)
    for i in ipairs(plan.first) do
      lower[i], upper[i] = (lower[i] or 0) + block_lower[i] / #blocks, (upper[i] or 0) + block_upper[i] / #blocks
    end
  end
  local total = lists.sum(lower) + lists.sum(upper)
  if total ~= total or #blocks == 0 then
    comparison.of(plan) -- Names the members that have no score.
    local why = plan.has_holes and " or too few pairs in common" or ""
    check.fail("a member, or the pool of the others, has equal distances%s, so there is no ceiling; leave it out", why)
  end
  return lower, upper
end

---Bounds on the best mean score that any one model could have against a group, given how its members differ.
---It is the noise ceiling of RSA.
---@param spec rs.CompareSpec # with one side, the group
---@return rs.NoiseCeiling
function M.noise_ceiling(spec)
  local options = plans.options(spec, {}, 1)
  options[1] = repeats.pooled(sides.list(options[1]))
  local plan = plans.new(options)
  local lower, upper = M.of_members(plan)
  local ceiling = { lower = lists.mean(lower), upper = lists.mean(upper), count = #lower, measure = plan.measure.name }
  ceiling.method, ceiling.over = "leave-one-out pooling", plan:described()
  if plan.has_holes then
    ceiling.method = ("%s; %s"):format(ceiling.method, incomplete.describe(plan:pairs_used(true)))
  end
  return setmetatable(ceiling, metatable)
end

return M
