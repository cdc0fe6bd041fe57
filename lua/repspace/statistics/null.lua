-- A comparison's mean score under numbered orders of its points. Points move only within their block.
local check = require "repspace.base.check"
local core = require "repspace.core.statistics"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local random = require "repspace.numbers.random"
local scoresheet = require "repspace.core.scoresheet"
local vectors = require "repspace.statistics.vectors"

local M = {}

---Smaller blocks are summed in double precision from the start.
local FEWEST_FOR_ROUGH = 32
local MOST_BYTES_KEPT = 3e8

---With more points, a measure that can work on coordinates is quicker that way, and needs no RDM.
local MOST_FOR_GRAM = 4000

---Scores for the orders numbered from `first`. Rough ones are within the error that is returned too.
---@alias rs.Sampler fun(orders: rs.Orders[], first: integer, count: integer, rough?: boolean): rs.Matrix, number

---How many orders there are.
---@param job rs.Plan
---@return number
function M.order_count(job)
  local count = 1.0
  for _, block in ipairs(job.blocks) do
    for i = 2, math.min(#block, 200) do
      count = count * i
    end
  end
  return count
end

---For each block, its orders: random ones from a seed, or else every one in turn. The first of those is the given one.
---@param job rs.Plan
---@param seed? integer
---@return rs.Orders[]
function M.orders(job, seed)
  local stride = 1
  return lists.map(job.blocks, function(block, b)
    if seed then return random.new(seed):fork("permutations", b) end
    local own = stride
    for i = 2, math.min(#block, 20) do
      stride = math.min(stride * i, 1 << 40)
    end
    return own
  end)
end

---Works for any measure, by making the whole comparison again for each order.
---@param job rs.Plan
---@return rs.Sampler
local function by_comparing(job)
  return function(orders, first, count)
    local function score(row)
      local order = lists.range(1, job.size)
      for b, block in ipairs(job.blocks) do
        for k, place in ipairs(core.order(orders[b], first + row - 1, #block)) do
          order[block[k]] = block[place]
        end
      end
      return job:mean(job:scores { order = order })
    end
    return matrix.new(count, 1, score), 0
  end
end

---For each block, each pair's weight in the mean: 0 if it does not count or has no score there.
---@param job rs.Plan
---@return rs.Matrix[]
local function pair_weights(job)
  local defined = {}
  job:scores { each = function(b, scores) defined[b] = select(2, scoresheet.defined(scores)) * job.counted end }
  local blocks = assert(vectors.sum(defined, function(each) return each end))
  local divisors = (blocks + 1 - blocks:sign()) * blocks:sign():sum()
  return lists.map(defined, function(each) return each / divisors end)
end

---Every fixed side, with its weight, is paired with every moved one.
---@class rs.PairSet
---@field block integer
---@field fixed { side: rs.Geometry, weight: number }[]
---@field moved rs.Geometry[]

---Gathers one block's pairs into as few sets as the measure allows: a root or a control needs them apart.
---@param job rs.Plan
---@param block integer
---@param weights rs.Matrix
---@param sets rs.PairSet[]
local function add_sets(job, block, weights, sets)
  local fixed, moved, by_pattern = job.first, job.second, {}
  if job.others[1] and #moved > #fixed then
    fixed, moved, weights = moved, fixed, weights:t()
  end
  local function add(pattern, partners, side)
    if not by_pattern[pattern] then
      by_pattern[pattern] = { block = block, fixed = partners, moved = {} }
      sets[#sets + 1] = by_pattern[pattern]
    end
    table.insert(by_pattern[pattern].moved, side)
  end
  for j, side in ipairs(moved) do
    local column = weights:col(j)
    local partners = lists.map(fixed, function(partner, i) return { side = partner, weight = column[i] } end)
    partners = lists.filter(partners, function(partner) return partner.weight > 0 end)
    if job.measure.root then
      for _, partner in ipairs(partners) do
        add(partner, { partner }, side)
      end
    elseif #partners > 0 then
      add(job.others[1] and j or table.concat(column, " "), partners, side)
    end
  end
end

---One set's part of the mean is `constant` plus the Mantel sum of two vectors, before any root or control.
---@class rs.MantelTerm
---@field fixed rs.Matrix
---@field moved rs.Matrix
---@field constant number
---@field control? rs.Matrix # which the fixed sides have had taken out

---@param job rs.Plan
---@param set rs.PairSet
---@return rs.MantelTerm
local function make_term(job, set)
  local block = job.blocks[set.block]
  local control = job.others[1] and vectors.split(job, job.others[1][1], block)
  local function parts(side, is_fixed)
    local own = vectors.split(job, side, block)
    local beyond = own
      and control
      and vectors.unit(own.plain - control.plain * (own.plain * control.plain):sum(), 1e-8 / #block)
    if job.others[1] and not beyond then
      check.fail "the control has equal distances, or explains a side fully; leave that one out"
    end
    if not own then check.fail "a side's distances differ by little more than round-off; leave it out" end
    ---@cast own rs.SplitVector
    return is_fixed and (beyond or own.weighed) or own.plain, own.mean
  end
  local fixed_mean, moved_mean = 0, 0
  local fixed = vectors.sum(set.fixed, function(partner)
    local vector, mean = parts(partner.side, true)
    fixed_mean = fixed_mean + mean * partner.weight
    return vector * partner.weight
  end)
  local moved = vectors.sum(set.moved, function(side)
    local vector, mean = parts(side, false)
    moved_mean = moved_mean + mean
    return vector
  end)
  return { fixed = fixed, moved = moved, constant = fixed_mean * moved_mean, control = control and control.plain }
end

---For measures that are inner products, a series is permuted through the sum of its vectors, at the cost of one.
---@param job rs.Plan
---@return rs.Sampler
local function by_mantel_sums(job)
  local sets, kept, bytes = {}, {}, 0
  for block, weights in ipairs(pair_weights(job)) do
    add_sets(job, block, weights, sets)
  end
  for s, set in ipairs(sets) do
    bytes = bytes + 12 * (#job.blocks[set.block]) ^ 2
    kept[s] = (s == 1 or bytes < MOST_BYTES_KEPT) and make_term(job, set)
  end
  return function(orders, first, count, rough)
    local total, worst = matrix.new(count, 1), 0
    for s, set in ipairs(sets) do
      local term, size = kept[s] or make_term(job, set), #job.blocks[set.block]
      local quick = rough and size >= FEWEST_FOR_ROUGH
      local function sums(fixed) return core.mantel(fixed, term.moved, size, orders[set.block], first, count, quick) end
      local scores, slip = sums(term.fixed)
      scores = scores + term.constant
      if term.control then
        local shared, shared_slip = sums(term.control)
        local left = (1 - shared ^ 2):abs() + 1e-16
        local least = math.max(left:min() - 3 * shared_slip, 1e-16)
        scores, slip =
          scores / left:sqrt(), slip / math.sqrt(least) + 2 * shared_slip * scores:abs():max() / least ^ 1.5
      elseif job.measure.root then
        local weight = set.fixed[1].weight
        scores = (scores:abs() * weight):sqrt()
        slip = slip * weight / math.max(scores:min(), math.sqrt(slip * weight), 1e-300)
      end
      total, worst = total + scores, worst + slip
    end
    return total, worst
  end
end

---@param job rs.Plan
---@return rs.Sampler
---@return boolean quick # whether it works by Mantel sums
function M.sampler(job)
  local name = job.measure.name
  if job.others[1] then
    local partial = vectors.forms[name] and name ~= "rho_a"
    check.that(partial, "the measure", name, "pearson, spearman or cosine with a control")
    if #job.others[1] > 1 then check.fail("the control holds %d spaces; give just one", #job.others[1]) end
  end
  local quick = vectors.forms[name] ~= nil or job.measure.weights ~= nil
  if job.measure.needs == "points" and job.size > MOST_FOR_GRAM then quick = false end
  return quick and by_mantel_sums(job) or by_comparing(job), quick
end

return M
