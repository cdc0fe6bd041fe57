-- What a network's outputs should be: for labels, columns or a matrix, by each kind of output unit.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local naming = require "repspace.geometry.naming"
local random = require "repspace.numbers.random"
local text = require "repspace.base.text"

local M = {}

---The output units of one target.
---@class rs.OutputGroup
---@field label string # "target" for a matrix
---@field first integer # the first of its output columns
---@field count integer
---@field categories? string[] # unless the target is numeric, or a matrix for other than a softmax
---@field positive? string # with a single unit for two categories, the one for which it is on
---@field negative? string

---@class rs.Targets
---@field groups rs.OutputGroup[]
---@field truth? rs.Matrix # what the outputs should be, unless that is 1 for one label's class and 0 elsewhere
---@field outputs integer
---@field answers rs.Matrix[] # for each group of classes, what core.classify should give
---@field numeric boolean # the outputs are amounts, and so are neither right nor wrong
---@field patterns boolean # a row is right only if all its targets are

---The words for no and yes, which a logistic unit stands for whichever comes first, and even if one never occurs.
local NO_AND_YES = { { "0", "1" }, { "no", "yes" }, { "false", "true" }, { "n", "y" } }

---@param count integer
---@param off number
---@param codes rs.Matrix
---@return rs.Matrix # a row for each code, with 1 in its column
function M.one_hot(codes, count, off)
  local rows, set = matrix.new(codes.rows, count, off), matrix_core.set
  for row, code in ipairs(codes:tolist()) do
    set(rows, row, code, 1)
  end
  return rows
end

---What the outputs should be. For a label of many classes, such as the next word, that is large, and is not kept.
---@param made rs.Targets
---@return rs.Matrix
function M.truth(made) return made.truth or M.one_hot(made.answers[1], made.outputs, 0) end

---@param m rs.Matrix
---@param off number
---@return boolean # whether each value is that or 1
local function is_on_or_off(m, off) return ((m - 1) * (m - off)):abs():max() == 0 end

---@param m rs.Matrix
---@return boolean
local function is_distribution(m) return m.cols > 1 and m:min() >= 0 and (m:sum(2) - 1):abs():max() <= 1e-6 end

---@type table<rs.Matrix, rs.Matrix>
local numbered_patterns = setmetatable({}, { __mode = "k" })

---@param truth rs.Matrix
---@return rs.Matrix # a column with the same number for rows that are the same
function M.pattern_numbers(truth)
  if not numbered_patterns[truth] then
    local keys = lists.map(lists.range(1, truth.rows), function(row) return matrix_core.digest(truth:slice(row)) end)
    numbered_patterns[truth] = matrix.column(lists.pick(lists.positions(lists.distinct(keys)), keys))
  end
  return numbered_patterns[truth]
end

---The outputs that suit a matrix of targets.
---@param m rs.Matrix
---@return "softmax"|"logistic"|"linear"
function M.usual_output(m)
  if not is_on_or_off(m, 0) then return "linear" end
  return is_distribution(m) and "softmax" or "logistic"
end

---@param data rs.Dataset
---@param label string
---@return rs.Matrix
local function numeric_target(data, label)
  return matrix.column(lists.map(data.labels[label], function(value, row)
    local number = tonumber(value)
    if number and math.abs(number) < math.huge then return number end
    check.fail(
      'row %d of the target %s is %s, not a number; use output = "softmax" for classes',
      row,
      text.show(label),
      text.show(value)
    )
  end))
end

---@param categories string[]
---@return string[]? # no and yes, if the categories are one or both of those
local function as_no_and_yes(categories)
  for _, words in ipairs(NO_AND_YES) do
    local found, places, matched = lists.copy(words), lists.positions(words), {}
    for _, category in ipairs(lists.head(categories, 3)) do
      local place = places[category:lower()]
      if place and not matched[place] then
        found[place], matched[place] = category, true
      end
    end
    if (matched[1] and 1 or 0) + (matched[2] and 1 or 0) == #categories then return found end
  end
end

---Fills in a group's outputs, and gives what they should be for each sample and the answer that that stands for.
---@param recipe rs.Recipe
---@param values string[]
---@param group rs.OutputGroup
---@return rs.Matrix? truth
---@return rs.Matrix answers
local function class_target(recipe, values, group)
  local categories, off = assert(group.categories), recipe.output == "tanh" and -1 or 0
  group.count = #categories
  if recipe.output == "softmax" or #categories > 2 then
    local answers = matrix.column(lists.pick(lists.positions(categories), values --[[@as any]]))
    return (#recipe.target > 1 or off ~= 0) and M.one_hot(answers, #categories, off) or nil, answers
  end
  local wanted = recipe.positive == nil and categories[2] or naming.texts("positive", { recipe.positive })[1]
  local positive = check.position("positive class", wanted, categories)
  group.count, group.positive, group.negative = 1, categories[positive], categories[3 - positive]
  local answers = matrix.column(lists.map(values, function(value) return value == group.positive and 2 or 1 end))
  return (answers - 1) * (1 - off) + off, answers
end

---@param recipe rs.Recipe
---@param label string
---@param categories string[]
local function check_classes(recipe, label, categories)
  local name = text.show(label)
  if #categories < 2 then
    check.fail("the target %s has only one class, %s; give data with two or more", name, text.show(categories[1]))
  end
  local numbers = #lists.filter(categories, function(category) return tonumber(category) end)
  if recipe.output_assumed and numbers == #categories and numbers > math.max(20, #recipe.data / 4) then
    check.fail(
      'the target %s has %d different numbers; use output = "linear" for an amount, or "softmax" for classes',
      name,
      numbers
    )
  end
end

---@param categories string[]
---@return boolean # whether they are numbers from 0 to 1, and not only those two
local function are_shares(categories)
  local numbers = lists.map(categories, function(category) return tonumber(category) or -1 end)
  return not lists.any(numbers, function(x) return x < 0 or x > 1 end)
    and lists.any(numbers, function(x) return x % 1 > 0 end)
end

---@param recipe rs.Recipe
---@param data rs.Dataset
---@param labels string[]
---@return rs.Targets
local function of_labels(recipe, data, labels)
  local logistic, parts, next_column = recipe.output == "logistic", {}, 1
  local graded = logistic and lists.filter(labels, function(label) return are_shares(data.categories[label]) end)[1]
  local made = { groups = {}, answers = {}, numeric = recipe.output == "linear" or graded and true or false }
  for i, label in ipairs(labels) do
    local categories = logistic and as_no_and_yes(data.categories[label]) or data.categories[label]
    local group = { label = label, first = next_column, count = 1, categories = not made.numeric and categories or nil }
    if not graded then check_classes(recipe, label, categories) end
    if made.numeric then
      parts[i] = numeric_target(data, label)
    else
      parts[i], made.answers[i] = class_target(recipe, data.labels[label], group)
    end
    made.groups[i], next_column = group, next_column + group.count
  end
  made.truth = #parts > 1 and matrix_core.join(parts, true) or parts[1]
  made.patterns = logistic and not made.numeric and #labels > 1
  return made
end

---@param recipe rs.Recipe
---@param truth rs.Matrix
---@return rs.Targets
local function of_matrix(recipe, truth)
  local group, output = { label = "target", first = 1, count = truth.cols }, recipe.output
  local made = { groups = { group }, answers = {}, truth = truth, numeric = false, patterns = false }
  if output ~= "softmax" then
    made.patterns = output ~= "linear" and is_on_or_off(truth, output == "tanh" and -1 or 0)
    made.numeric = not made.patterns
  elseif is_distribution(truth) then
    group.categories = lists.map(lists.range(1, truth.cols), function(column) return tostring(column) end)
    made.answers[1] = matrix.column(truth:argmax(2))
  else
    check.fail 'a softmax needs rows of the target that are shares of 1; use output = "logistic" or "linear"'
  end
  return made
end

---@param recipe rs.Recipe
---@param data rs.Dataset
---@param labels string[] # none for an autoencoder or a matrix
---@return rs.Targets
function M.prepare(recipe, data, labels)
  local made = recipe.autoencoder
      and { groups = {}, answers = {}, truth = matrix.inputs_of(data), numeric = true, patterns = false }
    or recipe.target_matrix and of_matrix(recipe, recipe.target_matrix)
    or of_labels(recipe, data, labels)
  if recipe.positive ~= nil and not lists.any(made.groups, function(group) return group.positive end) then
    check.fail 'positive needs output = "tanh" or "logistic", and a target of two classes; leave it out'
  end
  local low = recipe.output == "tanh" and -1 or recipe.output == "logistic" and 0
  if low and made.numeric and (made.truth:min() < low or made.truth:max() > 1) then
    check.fail(
      '%s outputs lie from %d to 1, and some targets do not; rescale them, or use output = "linear"',
      recipe.output,
      low
    )
  end
  if recipe.shuffle_targets then
    local permutation = random.new(recipe.seed):fork("shuffled targets"):permutation(#data)
    local function shuffled(m) return m:slice(permutation) end
    made.truth, made.answers = made.truth and shuffled(made.truth), lists.map(made.answers, shuffled)
  end
  made.truth = made.truth and matrix.freeze(made.truth)
  made.outputs = made.truth and made.truth.cols or made.groups[1].count
  return made
end

return M
