-- Scores of a network: accuracy and its baseline, explained variance, the confusion table and ROC area.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes = require "repspace.core.classes"
local core = require "repspace.core.network"
local runs = require "repspace.network.run"
local layers = require "repspace.network.layers"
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

M.PARTS = { "train", "validation", "test" }

---@param net rs.Network
---@return rs.Matrix # a column with each sample's place in `PARTS`
function M.parts(net) return classes.parts(runs.split(net._run)) end

---@param names rs.Naming
---@param label string
---@return rs.Matrix # a column with each sample's place among the label's categories
function M.codes(names, label) return matrix.column(names:codes(label)) end

---The layer whose greatest unit names the class. A softmax keeps the order of its logits; tanh can round them to a tie.
---@param net rs.Network
---@return "logits"|"output"
function M.deciding(net) return net.output == "softmax" and "logits" or "output" end

---@param net rs.Network
---@return rs.Matrix # that layer, for all the data
function M.decisions(net)
  if M.deciding(net) == "output" then return net:space("output").points end
  return layers.forward(net, net.data.inputs, 0, #net.widths + 1, true)
end

---@param counts rs.Matrix # for each part, a row with the numbers of right and wrong answers
---@return rs.SplitScores
local function shares_right(counts)
  local scores, right = {}, 0
  for part, row in ipairs(counts:totable()) do
    scores[M.PARTS[part]], right = row[1] + row[2] > 0 and row[1] / (row[1] + row[2]) or nil, right + row[1]
  end
  scores.all = right / counts:sum()
  return scores
end

---The share of right answers, over the listed targets.
---@param net rs.Network
---@param indices integer[]
---@return rs.SplitScores
function M.accuracy(net, indices)
  local task, outputs, parts, counts = net._run.task, M.decisions(net), M.parts(net), matrix.new(#M.PARTS, 2)
  for _, i in ipairs(indices) do
    local wrong = (core.classify(outputs, task.groups[i].first, task.groups[i].count) - task.answers[i]):abs():sign()
    counts = counts + classes.cross(parts, #M.PARTS, wrong + 1, 2)
  end
  return shares_right(counts)
end

---The accuracy of always giving each target's commonest answer among the training rows.
---@param net rs.Network
---@return rs.SplitScores
function M.baseline(net)
  local parts, counts = M.parts(net), matrix.new(#M.PARTS, 2)
  for i, answers in ipairs(net._run.task.answers) do
    local given = classes.cross(parts, #M.PARTS, answers, #net.groups[i].categories)
    local right = given:slice(nil, given:argmax(2)[1])
    counts = counts + right:hcat(given:sum(2) - right)
  end
  return shares_right(counts)
end

---Over several targets, each of them mostly "no", a network that has learned nothing can look accurate.
---@param net rs.Network
---@return boolean
function M.needs_baseline(net) return net.output ~= "linear" and #net.groups > 1 end

---The share of the targets' variance about their overall means that linear outputs explain. Numeric targets count
---equally; an autoencoder's inputs count by their variance.
---@param net rs.Network
---@return rs.SplitScores
function M.explained(net)
  local truth = net._run.task.truth
  local unit = net.recipe.autoencoder and 1 or truth:sd(1)
  local function squared_lengths(differences)
    differences = differences / unit
    return differences:norm(2) ^ 2
  end
  local missed = squared_lengths(net:space("output").points - truth)
  local spread = squared_lengths(truth - truth:mean(1))
  local function score(rows)
    local total = spread:slice(rows):sum()
    return total > 0 and 1 - missed:slice(rows):sum() / total or nil
  end
  local split = net.split
  return { all = score(), train = score(split.train), validation = score(split.validation), test = score(split.test) }
end

---@param net rs.Network
---@param label any
---@return integer # which of the network's targets it is
function M.target_index(net, label)
  if net.output == "linear" then check.fail 'this network has no classes; its outputs are in net:space("output")' end
  local labels = lists.pluck(net.groups, "label")
  return check.position("target", label == nil and labels[1] or label, labels)
end

---@param group rs.OutputGroup
---@return string[] # in the order of core.classify's numbers
local function answers_of(group)
  return group.positive and { group.negative, group.positive } or group.categories --[[@as string[] ]]
end

---@param outputs rs.Matrix
---@param group rs.OutputGroup
---@return string[]
function M.predictions(outputs, group)
  return lists.pick(answers_of(group), core.classify(outputs, group.first, group.count):tolist())
end

---@param net rs.Network
---@param group rs.OutputGroup
---@return rs.Table
function M.confusion(net, group)
  local categories = group.categories --[[@as string[] ]]
  local truth = matrix.column(lists.pick(lists.positions(categories), net.data.labels[group.label]))
  local named = core.classify(M.decisions(net), group.first, group.count)
  local counts = classes.cross(truth, #categories, named, #categories)
  if answers_of(group)[1] ~= categories[1] then counts = counts:slice(nil, { 2, 1 }) end
  local rows = lists.map(counts:totable(), function(numbers, i)
    local row = { categories[i] } ---@type rs.Cell[]
    for j = 1, #numbers do
      row[j + 1] = math.tointeger(numbers[j])
    end
    return row
  end)
  return results.assemble(lists.append({ group.label }, categories), rows)
end

---@param name string
---@param values any
---@return rs.Matrix
local function as_column(name, values)
  if class.kind(values) == "matrix" then
    return matrix.check_finite(name, values:reshape(values.rows * values.cols, 1))
  end
  return matrix.column(lists.map(check.list(name, values), function(value, i)
    if type(value) == "boolean" then return value and 1 or 0 end
    local finite = type(value) == "number" and math.abs(value) < math.huge
    return finite and value or check.number(("entry %d of %s"):format(i, name), value)
  end))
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
