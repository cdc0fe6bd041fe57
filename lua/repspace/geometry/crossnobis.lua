-- Cross-validated Mahalanobis distances between categories, whose mean is 0 where two do not differ.
local check = require "repspace.base.check"
local core = require "repspace.core.matrix"
local distances = require "repspace.core.distances"
local lists = require "repspace.base.lists"
local naming = require "repspace.data.naming"
local precision = require "repspace.geometry.precision"
local text = require "repspace.base.text"

local M = {}

---The rows of each category in each fold.
---@param space rs.Space
---@param label string
---@param folds any
---@return integer[][][]
local function cells_of(space, label, folds)
  check.that(folds ~= nil, "folds", folds, "each point's run or session, as a list or a label's name: folds = \"run\"")
  local own = type(folds) == "string" and space.naming.labels[space.naming:label(folds)]
    or naming.texts("folds", folds, #space)
  local names = lists.distinct(own)
  if #names < 2 then check.fail "there is only one fold; crossnobis needs two or more" end
  local numbers, categories = lists.positions(names), space.naming.categories[label]
  local cells = lists.map(names, function()
    return lists.map(categories, function() return {} end)
  end)
  for row, code in ipairs(space.naming:codes(label)) do
    table.insert(cells[numbers[own[row]]][code], row)
  end
  for f, fold in ipairs(cells) do
    for k, rows in ipairs(fold) do
      if #rows == 0 then
        check.fail(
          "fold %s has no point of %s; give every fold each category",
          text.show(names[f]),
          text.show(categories[k])
        )
      end
    end
  end
  return cells
end

---Whitens by the scatter of the points about their categories' means.
---@param space rs.Space
---@param label string
---@return rs.Matrix
local function whiten_by_residuals(space, label)
  local largest = space.points:abs():max(1):map(function(x) return x > 0 and x or 1 end)
  local points = (space.points - space.points:slice { 1 }) / largest
  local means = core.group_means(points, space.naming:members(label))
  local residuals = points - means:slice(space.naming:codes(label))
  return precision.shrunk(points, residuals, points.rows - means.rows)
end

---The mean over pairs of folds of one fold's difference times the other's, divided by the number of coordinates.
---@param space rs.Space
---@param label string
---@param folds any
---@param whiten? fun(points: rs.Matrix): rs.Matrix # by default the noise is estimated
---@return rs.Source # stored, with a point for each category
function M.distances(space, label, folds, whiten)
  local cells = cells_of(space, label, folds)
  local points = whiten and whiten(space.points) or whiten_by_residuals(space, label)
  local means, sum = {}, nil
  for f, fold in ipairs(cells) do
    means[f] = core.group_means(points, fold)
    sum = sum and sum + means[f] or means[f]
  end
  -- The square of the sum, less the sum of the squares, leaves the products of different folds.
  local whole, noise = distances.condensed { metric = "sqeuclidean", numbers = sum }
  local own, more = distances.condensed { metric = "sqeuclidean", numbers = core.join(means, true) }
  local count = #cells * (#cells - 1) * points.cols
  return { metric = "stored", numbers = (whole - own) / count, noise = (noise + more) / count }
end

return M
