-- The design of a cross-validated distance: the rows of each category in each fold, and where its noise comes from.
-- Noise that is estimated from the very differences that it then weighs biases the distances upwards. So it comes from
-- residuals that are given, or from repeats inside folds, or else, for each pair of folds, from the other folds.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local layouts = require "repspace.geometry.layout"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local text = require "repspace.base.text"

local M = {}

---The distance is a mean over parts. Each takes all pairs of its folds, under the mean covariance of its residuals.
---@class rs.FoldDesign
---@field cells integer[][][] # for each fold, the rows of each category
---@field categories string[]
---@field balanced boolean # whether every fold has every category
---@field noise string # an estimator in precision.lua, or "identity"
---@field residuals { numbers: rs.Matrix?, groups: integer[][] }[] # with no `numbers`, of the points themselves
---@field part_folds integer[][]
---@field part_residuals integer[][]

---@param names rs.Naming
---@param label string
---@param folds any
---@return integer[][][] cells
---@return string[] # the folds' names
local function cells_of(names, label, folds)
  check.that(folds ~= nil, "folds", folds, "each point's run or session, as a list or a label's name: folds = \"run\"")
  local fold_of = type(folds) == "string" and names.labels[names:label(folds)]
    or naming.texts("folds", folds, names.count)
  local order = naming.default_order(fold_of)
  if #order < 2 then check.fail "there is only one fold; a cross-validated distance needs two or more" end
  local numbers = lists.positions(order)
  local cells = lists.map(order, function()
    return lists.map(names.categories[label], function() return {} end)
  end)
  for row, code in ipairs(names:codes(label)) do
    table.insert(cells[numbers[fold_of[row]]][code], row)
  end
  return cells, order
end

---@param value any
---@param groups? integer[][] # default: all the rows as one
---@return rs.Residuals
local function residuals_of(value, groups)
  local kind = class.kind(value)
  local numbers = kind == "dataset" and matrix.inputs_of(value)
    or kind == "space" and value.points
    or matrix.keep("residuals", value)
  groups = groups or { lists.range(1, numbers.rows) }
  if #groups[1] < 3 then
    check.fail("the residuals have %s; give three or more for each run", text.count(#groups[1], "row"))
  end
  return { numbers = numbers, groups = groups, layout = (kind == "dataset" or kind == "space") and value.layout or nil }
end

---@param given any
---@return boolean # whether it holds several sets of residuals, and is no matrix written out as rows
local function is_collection(given)
  return class.kind(given) == "group"
    or check.is_plain_table(given) and not (type(given[1]) == "table" and type(given[1][1]) == "number")
end

---The residuals that a user gave: one set, or one for each fold.
---@param given any
---@param order? string[] # the folds' names; without them, any number of sets will do
---@param label? any # the option `folds`
---@return rs.Residuals[]
function M.given_residuals(given, order, label)
  local names = (class.kind(given) == "dataset" or class.kind(given) == "space") and given.naming
  if order and names and names.labels[label] then
    local rows = lists.group(lists.range(1, names.count), function(row) return names.labels[label][row] end)
    return lists.map(order, function(fold)
      if not rows[fold] then check.fail("the residuals have no row of the %s %s; give each its own", label, fold) end
      return residuals_of(given, { rows[fold] })
    end)
  elseif not is_collection(given) then
    return { residuals_of(given) }
  end
  local keys = #given > 0 and lists.range(1, #given) or order or lists.sorted_keys(given)
  local count = class.kind(given) == "group" and #given or #given + #lists.sorted_keys(given)
  if count ~= #(order or keys) or count == 0 or lists.any(keys, function(key) return given[key] == nil end) then
    local folds = order and (" for the folds %s"):format(text.list(order, 5)) or ""
    check.fail("got %s of residuals%s; give one for each, in order or by name", text.count(count, "set"), folds)
  end
  return lists.map(keys, function(key) return residuals_of(given[key]) end)
end

local function is_placed(layout) return layout and (layout.volume or layout.names) end

---@param residuals rs.Residuals[]
---@param data rs.Space
function M.check_columns(residuals, data)
  local columns = data._numbers.cols
  for _, each in ipairs(residuals) do
    if each.numbers.cols ~= columns then
      local remedy = "read both with the same mask, with a row for each volume or trial"
      check.fail("the data have %s, and the residuals %d; %s", text.count(columns, "column"), each.numbers.cols, remedy)
    elseif is_placed(each.layout) and is_placed(data.layout) and layouts.site_difference(each.layout, data.layout) then
      check.fail "the residuals are of other voxels or channels than the data; give both one grid, mask and order"
    end
  end
end

---@param count integer
---@return integer[][]
function M.pairs_of(count)
  local found = {}
  for f = 1, count do
    for g = f + 1, count do
      found[#found + 1] = { f, g }
    end
  end
  return found
end

local function is_filled(rows) return #rows > 0 end

---For each pair of folds, the rows of each category in the others.
---@param cells integer[][][]
---@return { groups: integer[][] }[]? # nil if some pair leaves no scatter
local function in_other_folds(cells)
  local enough = true
  local residuals = lists.map(M.pairs_of(#cells), function(pair)
    local others = lists.filter(cells, function(_, f) return f ~= pair[1] and f ~= pair[2] end)
    local groups = lists.map(cells[1], function(_, k) return lists.flatten(lists.pluck(others, k)) end)
    enough = enough and lists.any(groups, function(rows) return #rows > 1 end)
    return { groups = lists.filter(groups, is_filled) }
  end)
  return enough and residuals or nil
end

---@param names rs.Naming
---@param label string
---@param options table # with `folds`, and any `residuals`
---@param noise string # the estimator, or "identity", which it also falls back on if there is nothing to estimate from
---@return rs.FoldDesign
function M.new(names, label, options, noise)
  local cells, order = cells_of(names, label, options.folds)
  local filled = lists.filter(lists.flatten(cells), is_filled)
  local design = { cells = cells, categories = names.categories[label], noise = noise, residuals = {} }
  design.balanced = #filled == #cells * #cells[1]
  if options.residuals ~= nil then
    design.residuals = M.given_residuals(options.residuals, order, options.folds)
  elseif noise ~= "identity" then
    design.residuals = names.count >= 1.5 * #filled and { { groups = filled } } or in_other_folds(cells) or {}
  end
  local count = #design.residuals
  design.noise = count > 0 and noise or "identity"
  design.part_folds = count > 1 and M.pairs_of(#cells) or { lists.range(1, #cells) }
  design.part_residuals = lists.map(
    design.part_folds,
    function(pair, k) return count > 1 and options.residuals ~= nil and pair or { count > 0 and k or nil } end
  )
  return design
end

return M
