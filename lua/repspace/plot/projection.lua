-- Reduces a space or an RDM to two or three dimensions by PCA or MDS, and aligns it with a target.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local factor = require "repspace.core.factor"
local lists = require "repspace.base.lists"
local ordination = require "repspace.statistics.ordination"
local rdms = require "repspace.geometry.rdm"
local sides = require "repspace.similarity.sides"
local spaces = require "repspace.geometry.space"
local text = require "repspace.base.text"

local M = {}

---The spaces or RDMs to draw. A result of `rs.pca` or `rs.mds` gives its space.
---@param subject any
---@return rs.Geometry[]
function M.sides(subject)
  local embedded = type(subject) == "table" and class.kind(rawget(subject, "space")) == "space"
  return sides.list(embedded and subject.space or subject)
end

---@param points rs.Matrix
---@param count integer
---@return rs.Matrix # with columns of zeros added
local function padded(points, count)
  return points.cols < count and points:hcat(core.filled(points.rows, count - points.cols, 0)) or points
end

---@param side rs.Geometry
---@param count integer
---@param options { method: string?, metric: any }
---@return rs.Matrix points
---@return string[] names # of the axes
---@return string? method # if it was reduced, how
function M.reduce(side, count, options)
  local stored = class.kind(side) == "rdm"
  local method =
    check.choice("method", options.method or (stored or options.metric) and "mds" or "pca", { "pca", "mds" })
  if method == "pca" and (stored or options.metric) then
    check.fail 'PCA needs coordinates and takes no metric; use method = "mds"'
  end
  local function names(format) return lists.map(lists.range(1, count), format) end
  local original = (side --[[@as rs.Space]]).points
  if method == "pca" and original.cols <= count and not options.method then
    local noun = side.network and side.layer ~= "input" and "unit" or "dimension"
    return padded(original, count), names(function(k) return k <= original.cols and noun .. " " .. k or "" end)
  end
  local found = math.max(1, math.min(count, #side - 1, method == "pca" and original.cols or count))
  if method == "mds" then
    local scaled = ordination.mds(rdms.of(side, { metric = options.metric }), { dimensions = found })
    return padded(scaled.points, count), names(function(k) return "MDS " .. k end), "MDS"
  end
  local pca = ordination.pca(side, { dimensions = found })
  return padded(pca.points, count),
    names(function(k) return ("PC %d (%.0f%%)"):format(k, 100 * (pca.ratio[k] or 0)) end),
    ("PCA, %.0f%% of the variance"):format(100 * lists.sum(table.move(pca.ratio, 1, found, 1, {})))
end

---The points of a space that correspond to a target's: its prototypes by category, or else its own by id or position.
---@param space rs.Space
---@param target rs.Geometry
---@return rs.Matrix own
---@return integer[] rows # of the target
local function counterparts(space, target)
  if not (target.ids and (space.ids or space.label)) and #target == #space then
    return space.points, lists.range(1, #target)
  end
  for _, candidate in ipairs { space, space.label and space:prototypes() or nil } do
    local at = lists.positions(candidate.ids or {})
    local rows = lists.filter(lists.range(1, #(target.ids or {})), function(row) return at[target.ids[row]] end)
    if #rows > 1 and (#rows == #target or #rows == #candidate) then
      return candidate.points:slice(lists.pick(at, lists.pick(target.ids, rows))), rows
    end
  end
  local names = target.ids and text.list(target.ids, 5) or text.count(#target, "point")
  check.fail("the target (%s) matches neither the points' ids nor their categories; give one that does", names)
  return space.points, {}
end

---Rotates and reflects a space, with no other change, to lie as a target does (orthogonal Procrustes).
---@param space rs.Space # already reduced
---@param target rs.Geometry
---@return rs.Space rotated
---@return rs.Matrix outline # the target, at the size that fits best
function M.align(space, target)
  local matched, rows = counterparts(space, target)
  local wanted = M.reduce(target, matched.cols, {}):slice(rows)
  local middle = matched:mean(1)
  wanted = wanted - wanted:mean(1)
  local values, u, vt = factor.svd(core.product(matched - middle, wanted, true))
  local size = (wanted * wanted):sum()
  local rotated =
    spaces.assemble((space.points - middle):dot(u:dot(vt)), space.naming, space.label, space --[[@as any]])
  return rotated, wanted * (size > 0 and values:sum() / size or 0)
end

return M
