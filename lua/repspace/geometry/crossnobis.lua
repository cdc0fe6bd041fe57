-- Crossnobis: cross-validated Mahalanobis distances between categories (Walther et al. 2016), whose mean is 0 where two
-- do not differ. d = the mean over folds a ~= b of delta(a)' P delta(b) / units, where delta is the difference of the
-- two categories' means in a fold, and P is the noise's precision.
local check = require "repspace.base.check"
local core = require "repspace.core.matrix"
local distances = require "repspace.core.distances"
local lists = require "repspace.base.lists"
local naming = require "repspace.geometry.naming"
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
  local fold_of = type(folds) == "string" and space.naming.labels[space.naming:label(folds)]
    or naming.texts("folds", folds, #space)
  local names = lists.distinct(fold_of)
  if #names < 2 then check.fail "there is only one fold; crossnobis needs two or more" end
  local numbers, categories = lists.positions(names), space.naming.categories[label]
  local cells = lists.map(names, function()
    return lists.map(categories, function() return {} end)
  end)
  for row, code in ipairs(space.naming:codes(label)) do
    table.insert(cells[numbers[fold_of[row]]][code], row)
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

---The mean, over pairs of folds, of the product of their differences between two categories.
---@param means rs.Matrix # whitened: the first fold's categories, then the second's, and so on
---@param count integer # of categories
---@return rs.Matrix values
---@return number noise
local function cross_products(means, count)
  local folds, sum = {}, nil
  for f = 1, means.rows // count do
    folds[f] = means:slice(lists.range((f - 1) * count + 1, f * count))
    sum = sum and sum + folds[f] or folds[f]
  end
  -- The square of the sum, less the sum of the squares, leaves the products of different folds.
  local whole, noise = distances.condensed { metric = "sqeuclidean", numbers = sum }
  local squares, more = distances.condensed { metric = "sqeuclidean", numbers = core.join(folds, true) }
  local divisor = #folds * (#folds - 1) * means.cols
  return (whole - squares) / divisor, (noise + more) / divisor
end

---The rows of each category, over some folds.
---@param folds integer[][][]
---@return integer[][]
local function pooled(folds)
  return lists.map(folds[1], function(_, k)
    return lists.flatten(lists.map(folds, function(fold) return fold[k] end))
  end)
end

---Crossnobis over some folds, with the noise estimated from the scatter inside some groups of rows.
---@param points rs.Matrix
---@param folds integer[][][]
---@param groups integer[][]
---@return rs.Matrix values
---@return number noise
local function by_scatter(points, folds, groups)
  local rows = lists.flatten(groups)
  local group_of = lists.flatten(lists.map(groups, function(group, k)
    return lists.map(group, function() return k end)
  end))
  local residuals = points:slice(rows) - core.group_means(points, groups):slice(group_of)
  return cross_products(
    precision.shrunk(core.group_means(points, lists.flatten(folds)), residuals, #rows - #groups),
    #folds[1]
  )
end

---@param folds integer[][][]
---@param count integer # of points
---@return boolean
local function has_repeats(folds, count) return count >= 1.5 * #folds * #folds[1] end

---Noise that is estimated from the very differences that it then weighs biases the distances upwards. So it comes
---from repeats inside folds if there are enough, or else, for each pair of folds, from the other folds.
---@param points rs.Matrix
---@param folds integer[][][]
---@return rs.Matrix values
---@return number noise
local function with_estimated_noise(points, folds)
  points = (points - points:slice { 1 }) / points:abs():max(1):map(function(x) return x > 0 and x or 1 end)
  if has_repeats(folds, points.rows) then return by_scatter(points, folds, lists.flatten(folds)) end
  local sum, noise, count = core.filled(1, 1, 0), 0.0, #folds * (#folds - 1) // 2
  for f = 1, #folds do
    for g = f + 1, #folds do
      local others = lists.filter(folds, function(fold) return fold ~= folds[f] and fold ~= folds[g] end)
      local values, more = by_scatter(points, { folds[f], folds[g] }, pooled(others))
      sum, noise = values + sum, noise + more
    end
  end
  return sum / count, noise / count
end

---The mean over pairs of folds of one fold's difference times the other's, divided by the number of coordinates.
---@param space rs.Space
---@param label string
---@param folds any
---@param whiten? fun(points: rs.Matrix): rs.Matrix # by default the noise is estimated, if anything is left to do it by
---@param insist? boolean # whether it is an error if nothing is
---@return rs.Source # stored, with a point for each category
---@return string? # what was done instead
function M.distances(space, label, folds, whiten, insist)
  local cells = cells_of(space, label, folds)
  if not whiten and (has_repeats(cells, #space) or #cells >= 4) then
    local values, noise = with_estimated_noise(space.points, cells)
    return { metric = "stored", numbers = values, noise = noise }
  elseif not whiten and insist then
    check.fail(
      "%d folds with no repeats in them leave nothing to estimate the noise from; %s",
      #cells,
      'give a matrix as the precision, or "identity"'
    )
  end
  local means = core.group_means(space.points, lists.flatten(cells))
  means = means - means:slice { 1 }
  local values, noise = cross_products(whiten and whiten(means) or means, #cells[1])
  local note = not whiten and "identity precision, as nothing is left to estimate the noise from" or nil
  return { metric = "stored", numbers = values, noise = noise }, note
end

return M
