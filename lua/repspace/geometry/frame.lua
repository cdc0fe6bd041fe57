-- A space's coordinates, centred and brought near 1, and the directions that they span.
local factor = require "repspace.core.factor"
local frames = require "repspace.core.frames"
local lists = require "repspace.base.lists"
local matrix = require "repspace.core.matrix"

local M = {}

local EPSILON = 2 ^ -52

-- A Gram matrix squares the condition number, so it is trusted only for variances above this share of the largest.
local TRUSTED = 1e-5

---@class rs.Frame
---@field points rs.Matrix
---@field lengths rs.Matrix # one row: each point's squared length
---@field total number # their sum
---@field noise number # the round-off in one point
---@field varying integer # how many columns are not constant

---@param source rs.Source
---@return rs.Frame? # nil if the points are all the same, up to round-off
function M.of(source)
  local points, lengths, noise, varying = frames.centred(source)
  local total = lengths:sum()
  if not (total > points.rows * noise ^ 2 and total < math.huge) then return nil end
  return { points = points, lengths = lengths, total = total, noise = noise, varying = varying }
end

---@param m rs.Matrix
---@param count integer
---@return rs.Matrix
local function first_columns(m, count) return count >= m.cols and m or m:slice(nil, lists.range(1, count)) end

---@param frame rs.Frame
---@return rs.Matrix
local function basis_by_svd(frame)
  local x = frame.points
  local values, left = factor.svd(x)
  local least = math.max(values:max() * math.max(x.rows, x.cols) * EPSILON, frame.noise * math.sqrt(x.rows))
  local rank = #lists.filter(values:tolist(), function(value) return value > least end)
  return first_columns(left, math.max(1, math.min(rank, x.rows - 1)))
end

---Cholesky's factor of a Gram matrix, as far as it can be trusted.
---@param frame rs.Frame
---@param of_rows boolean
---@return rs.Matrix lower
---@return integer[] order
---@return integer rank
local function trusted_factor(frame, of_rows)
  local gram = frames.gram(frame.points, of_rows)
  return factor.pivoted(gram, math.max(TRUSTED, 100 * frame.points.rows * frame.noise ^ 2 / gram:max()))
end

---Whether the points plainly span all the dimensions that so many points can. If not, they still may.
---@param frame rs.Frame
---@return boolean
local function is_plainly_full(frame)
  local most = frame.points.rows - 1
  return frame.varying >= most and select(3, trusted_factor(frame, true)) >= most
end

---Orthonormal columns that span the frame's.
---@param frame rs.Frame
---@return rs.Matrix
function M.basis(frame)
  if frame.varying >= frame.points.rows then return basis_by_svd(frame) end
  local lower, order, rank = trusted_factor(frame, false)
  if rank < frame.varying then return basis_by_svd(frame) end
  local kept = lists.range(1, rank)
  return frames.divide(frame.points, rank < lower.rows and lower:slice(kept, kept) or lower, lists.pick(order, kept))
end

---Orthonormal columns for the fewest principal components that hold a share of the variance.
---@param frame rs.Frame
---@param share number
---@return rs.Matrix
local function leading(frame, share)
  local x = frame.points
  local wide = x.cols > x.rows
  local values, vectors = factor.eigen(frames.gram(x, wide))
  local variances, count, held = values:tolist(), 0, 0
  repeat
    count = count + 1
    held = held + variances[count]
  until held >= share * frame.total * (1 - 1e-12) or count == #variances
  if variances[count] < math.max(TRUSTED * variances[1], 100 * x.rows * frame.noise ^ 2) then
    return first_columns(basis_by_svd(frame), count)
  end
  vectors = vectors:slice(lists.range(1, count))
  return wide and vectors:t() or matrix.product(x, vectors / first_columns(values, count):sqrt():t(), false, true)
end

---The basis for canonical correlations; nil if it would make them all 1, by spanning all that so many points can.
---@param frame? rs.Frame
---@param share? number # of the variance to keep; default all
---@return rs.Matrix?
function M.canonical(frame, share)
  if not frame or not share and is_plainly_full(frame) then return nil end
  local basis = share and leading(frame, share) or M.basis(frame)
  return basis.cols < basis.rows - 1 and basis or nil
end

---The same shape, turned to lie in no more dimensions than it has points.
---@param frame rs.Frame
---@return rs.Matrix
function M.narrowed(frame)
  local x = frame.points
  if x.cols <= x.rows then return x end
  local lower, order, rank = factor.pivoted(frames.gram(x, true), x.rows * EPSILON)
  return lower:slice(lists.positions(order), lists.range(1, rank))
end

return M
