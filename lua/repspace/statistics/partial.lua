-- The partial test permutes residuals (Freedman and Lane 1983), and studentises the score.
local check = require "repspace.base.check"
local core = require "repspace.core.statistics"
local distances = require "repspace.core.distances"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local null_sums = require "repspace.statistics.null_sums"
local rdm_vectors = require "repspace.statistics.rdm_vectors"

local M = {}

local MOST_SHARES_AT_ONCE = 1 << 21

---@param plan rs.Plan
local function check_control(plan)
  check.that(plan.measure.partial, "the measure", plan.measure.name, "pearson, spearman or cosine with a control")
  if #plan.others[1] > 1 then check.fail("the control holds %d spaces; give just one", #plan.others[1]) end
  if plan.single then check.fail "a control needs two sides; give a second, as in {a, b, control = c}" end
end

---The term of the sides' residuals. A cosine's also share a level, which no permutation changes: that is the constant.
---@param plan rs.Plan
---@param set rs.PairSet
---@param block integer[]
---@return { fixed: rs.Matrix, moved: rs.Matrix, constant: number, control: rs.Matrix }
local function partial_term(plan, set, block)
  local function refuse()
    check.fail "the control has equal distances, has undefined ones, or explains a side fully; leave that one out"
  end
  local control, noise = (rdm_vectors.split(plan, plan.others[1][1], block) or refuse()).plain, 1e-8 / #block
  local function residual_of(vector) return rdm_vectors.unit(vector - control * (vector * control):sum(), noise) end
  -- For a cosine, a constant control is the level itself.
  local none, level = matrix.new(1, control.cols), residual_of(matrix.new(1, control.cols, 1))
  local centred = level and rdm_vectors.forms.centred(control, 0) or none
  level = level or none
  local term = null_sums.make_term(set, function(side)
    local residual = residual_of(null_sums.vector_of(plan, side, block).plain) or refuse()
    local mean = (residual * level):sum()
    residual = residual - level * mean
    return { plain = residual, weighted = residual, mean = mean }
  end)
  local moved = distances.square { metric = "stored", numbers = term.moved }
  return { fixed = term.fixed, moved = moved, constant = term.constant, control = centred }
end

---For two sides and a control. Residuals are permuted, and each score is studentised by the points' shares of it: where
---both sides stray most from the control in the same pairs, the bare score varies more than its permutations do.
---Scores are then put back on the scale of the observed one.
---@param plan rs.Plan
---@return rs.Sampler
function M.sampler(plan)
  check_control(plan)
  local terms = null_sums.each_term(plan, function(set, block) return partial_term(plan, set, block) end)
  local function studentised(permutations, first, count)
    local shares, constant = lists.map(plan.blocks, function(block) return matrix.new(count, #block) end), 0
    terms(function(set, term)
      local b = set.block
      local of_set = core.shares(term.fixed, term.moved, term.control, permutations[b], first, count)
      shares[b], constant = shares[b] + of_set, constant + term.constant
    end)
    local all = matrix_core.join(shares, true)
    local standard_error = all:norm(2) + 1e-12
    return all:sum(2) / standard_error, standard_error, constant
  end
  local _, scale, constant = studentised(lists.map(plan.blocks, function() return 1 end), 0, 1)
  local step = MOST_SHARES_AT_ONCE // plan.size + 1
  return function(permutations, first, count)
    local parts = {}
    for done = 0, count - 1, step do
      parts[#parts + 1] = studentised(permutations, first + done, math.min(step, count - done))
    end
    return matrix_core.join(parts, false) * scale + constant, 0
  end
end

return M
