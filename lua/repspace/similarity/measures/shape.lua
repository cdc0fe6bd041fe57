-- How closely one space can be laid on another by moving, turning, reflecting and scaling it.
local frame = require "repspace.geometry.frame"
local lists = require "repspace.base.lists"
local pairings = require "repspace.similarity.pairing"
local scoresheet = require "repspace.core.scoresheet"

---The sum of the singular values of x' y, with both spaces centred and scaled to length 1.
---@param pairing rs.Pairing
---@param n integer
---@return rs.Matrix
local function fit(pairing, n)
  local sizes = {}
  local shapes = lists.map(pairing.sources, function(source, i)
    local own = frame.of(source)
    sizes[i] = own and math.sqrt(own.total) or 0 / 0
    return own and frame.narrowed(own) or false
  end)
  local first, second = pairings.margins(pairing, sizes)
  return scoresheet.clamp(pairings.spectral(pairing, n, shapes, "sum") / (first * second), 0, 1)
end

local undefined = "a space's points are all the same"

return {
  bures = { needs = "points", undefined = undefined, score = fit },
  procrustes = { needs = "points", undefined = undefined, score = function(pairing, n) return fit(pairing, n) ^ 2 end },
  angular_shape = {
    needs = "points",
    undefined = undefined,
    higher = false,
    score = function(pairing, n)
      return fit(pairing, n):map(function(t) return math.acos(t) end)
    end,
  },
}
