-- How well a network does.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.network"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local results = require "repspace.results.table"

local M = {}

---A score on all the rows and on each part of the split. A part with no rows has none.
---@class rs.SplitScores
---@field all number
---@field train number
---@field validation? number
---@field test? number

---@param net rs.Network
---@param score fun(rows?: integer[]): number?
---@return rs.SplitScores
local function by_part(net, score)
  local scores = { all = score(nil) }
  for part, rows in pairs(net.split) do
    scores[part] = #rows > 0 and score(rows) or nil
  end
  return scores
end

---The share of right answers, over the listed targets.
---@param net rs.Network
---@param indices integer[]
---@return rs.SplitScores
function M.accuracy(net, indices)
  local task, outputs, wrong = net._job.task, net:space("output").points, matrix.new(1, 1)
  for _, i in ipairs(indices) do
    wrong = wrong + (core.classify(outputs, task.groups[i].first, task.groups[i].count) - task.answers[i]):abs():sign()
  end
  return by_part(net, function(rows)
    local asked = (rows and #rows or wrong.rows) * #indices
    return (asked - wrong:slice(rows):sum()) / asked
  end)
end

---The share of the targets' variance about their overall means that linear outputs explain. Numeric targets count
---equally; an autoencoder's inputs count by their variance.
---@param net rs.Network
---@return rs.SplitScores
function M.explained(net)
  local truth = net._job.task.truth
  local unit = net.recipe.autoencoder and 1 or truth:sd(1)
  local function squared_lengths(differences)
    differences = differences / unit
    return differences:norm(2) ^ 2
  end
  local missed = squared_lengths(net:space("output").points - truth)
  local spread = squared_lengths(truth - truth:mean(1))
  return by_part(net, function(rows)
    local total = spread:slice(rows):sum()
    return total > 0 and 1 - missed:slice(rows):sum() / total or nil
  end)
end

---@param net rs.Network
---@param label any
---@return integer # which of the network's targets it is
function M.target_index(net, label)
  if net.output == "linear" then check.fail 'this network has no classes; its outputs are in net:space("output")' end
  local labels = lists.pluck(net.groups, "label")
  return check.position("target", label == nil and labels[1] or label, labels)
end

---@param outputs rs.Matrix
---@param group rs.OutputGroup
---@return string[]
function M.predictions(outputs, group)
  local names = group.positive and { group.negative, group.positive } or group.categories --[[@as string[] ]]
  return lists.pick(names, core.classify(outputs, group.first, group.count):tolist())
end

---@param net rs.Network
---@param group rs.OutputGroup
---@return rs.Table
function M.confusion(net, group)
  local categories = group.categories --[[@as string[] ]]
  local place, truth = lists.positions(categories), net.data.labels[group.label]
  local rows = lists.map(categories, function(name)
    return table.move(lists.map(categories, function() return 0 end), 1, #categories, 2, { name })
  end)
  for row, answer in ipairs(M.predictions(net:space("output").points, group)) do
    local counts = rows[place[truth[row]]]
    counts[place[answer] + 1] = counts[place[answer] + 1] + 1
  end
  return results.new { columns = lists.append({ group.label }, categories), rows = rows }
end

---@param name string
---@param values any
---@return rs.Matrix
local function as_column(name, values)
  if class.kind(values) == "matrix" then
    return matrix.check_finite(name, values:reshape(values.rows * values.cols, 1))
  end
  return matrix.column(
    lists.map(
      check.list(name, values),
      function(value, i)
        return type(value) == "boolean" and (value and 1 or 0)
          or check.number(("entry %d of %s"):format(i, name), value)
      end
    )
  )
end

---The area under the ROC curve: the chance that a positive sample outscores a negative one, with a tie as half.
---@param scores number[]|rs.Matrix
---@param positive (boolean|number)[]|rs.Matrix # true, or above 0, for each positive sample
---@return number
function M.auc(scores, positive)
  scores, positive = as_column("scores", scores), as_column("positive", positive)
  if scores.rows ~= positive.rows then
    check.fail("got %d scores but %d entries in positive; give one for each score", scores.rows, positive.rows)
  end
  local area = core.auc(scores, positive):get(1, 1)
  if area ~= area then check.fail "the samples are all positive or all negative; give some of each" end
  return area
end

return M
