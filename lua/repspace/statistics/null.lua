-- A comparison's mean score under numbered orders of its points. Points move only within their block.
local check = require "repspace.base.check"
local core = require "repspace.core.statistics"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local random = require "repspace.numbers.random"
local vectors = require "repspace.statistics.vectors"

local M = {}

---Smaller blocks are summed in double precision from the start.
local FEWEST_FOR_ROUGH = 24
local MOST_BYTES_KEPT = 3e8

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

---The counted pairs, as sets of fixed and of permuted sides in which every pair counts.
---@param job rs.Plan
---@param singly boolean # keep each permuted side apart
---@return { fixed: rs.Geometry[], moved: rs.Geometry[] }[]
local function complete_sets(job, singly)
  local fixed, moved, counted = job.first, job.second, job.counted
  if #moved > #fixed and singly then
    fixed, moved, counted = moved, fixed, counted:t()
  end
  local sets, by_pattern = {}, {}
  for j, side in ipairs(moved) do
    local column = counted:col(j)
    local pattern = singly and j or table.concat(column)
    local partners = lists.filter(fixed, function(_, i) return column[i] == 1 end)
    if #partners > 0 and not by_pattern[pattern] then
      by_pattern[pattern] = { fixed = partners, moved = {} }
      sets[#sets + 1] = by_pattern[pattern]
    end
    if #partners > 0 then table.insert(by_pattern[pattern].moved, side) end
  end
  return sets
end

---The vectors whose Mantel sum is one set's part of the mean. With a control, the fixed ones have it taken out.
---@param job rs.Plan
---@param block integer[]
---@param set { fixed: rs.Geometry[], moved: rs.Geometry[] }
---@return { fixed: rs.Matrix, moved: rs.Matrix, control: rs.Matrix? }? # nil if a side has no score
local function make_term(job, block, set)
  local function vector(side) return vectors.forms[job.measure.name](job:distances(side, block)) end
  local control = job.others[1] and vector(job.others[1][1])
  local function beyond_control(side)
    local own = vector(side)
    return own and control and vectors.unit(own - control * (own * control):sum(), 1e-8 / math.sqrt(own.cols))
  end
  local fixed, moved =
    vectors.sum(set.fixed, job.others[1] and beyond_control or vector), vectors.sum(set.moved, vector)
  if not (fixed and moved) or control and not beyond_control(set.moved[1]) then return nil end
  return { fixed = fixed / (job.counted:sum() * #job.blocks), moved = moved, control = control }
end

---For measures that are inner products, a series is permuted through the sum of its vectors, at the cost of one.
---@param job rs.Plan
---@return rs.Sampler? # nil if some side has no score in some block
local function by_mantel_sums(job)
  local sets, kept, bytes = complete_sets(job, job.others[1] ~= nil), {}, 0
  for _, block in ipairs(job.blocks) do
    for _, set in ipairs(sets) do
      local term = make_term(job, block, set)
      if not term then return nil end
      bytes = bytes + 12 * (#block) ^ 2
      kept[#kept + 1] = (bytes < MOST_BYTES_KEPT or #kept == 0) and term
    end
  end
  return function(orders, first, count, rough)
    local total, worst = matrix.new(count, 1), 0
    for b, block in ipairs(job.blocks) do
      local quick = rough and #block >= FEWEST_FOR_ROUGH
      for s, set in ipairs(sets) do
        local term = assert(kept[(b - 1) * #sets + s] or make_term(job, block, set))
        local function sums(fixed) return core.mantel(fixed, term.moved, #block, orders[b], first, count, quick) end
        local left = term.control and (1 - sums(term.control) ^ 2):abs() + 1e-16 or matrix.new(1, 1, 1)
        total = total + sums(term.fixed) / left:sqrt()
        worst = math.max(worst, quick and (term.control and 4 or 1) * core.mantel_error(#block) / left:min() or 0)
      end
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
    check.that(
      vectors.forms[name] and name ~= "rho_a",
      "the measure",
      name,
      "pearson, spearman or cosine with a control"
    )
    if #job.others[1] > 1 then check.fail("the control holds %d spaces; give just one", #job.others[1]) end
  end
  local quick = vectors.forms[name] and by_mantel_sums(job)
  if job.others[1] and not quick then
    check.fail "a side or the control has equal distances, or the control explains a side fully; leave that one out"
  end
  return quick or by_comparing(job), quick ~= nil
end

return M
