-- Scores of a network: accuracy and its baseline, explained variance, the confusion table and ROC area.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes = require "repspace.core.classes"
local core = require "repspace.core.network"
local runs = require "repspace.network.run"
local forward = require "repspace.network.forward"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local results = require "repspace.results.table"
local targets = require "repspace.network.targets"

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

---The layer whose greatest unit names the class, or for a single unit its sign. Logits cannot round to a tie.
---@param net rs.Network
---@return "logits"|"output"
function M.deciding(net) return net.output == "tanh" and "output" or "logits" end

---@param net rs.Network
---@return rs.Matrix # that layer, for all the data
function M.decisions(net)
  if M.deciding(net) == "output" then return net:space("output").points end
  return forward.states(net, net.data.inputs, 0, #net.widths + 1, true, net.data)
end

---@param net rs.Network
---@return string # what its main score is called
function M.measure(net)
  local task = net._run.task
  return task.numeric and "variance explained" or task.patterns and "whole-pattern accuracy" or "accuracy"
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

---@param task rs.Task
---@param outputs rs.Matrix
---@param index integer # of a target
---@param rows? integer[]
---@return rs.Matrix # a column, with 1 for each wrong answer
local function mistakes_on(task, outputs, index, rows)
  local group = task.groups[index]
  return (core.classify(outputs, group.first, group.count) - task.answers[index]:slice(rows)):abs():sign()
end

---@param net rs.Network
---@param outputs rs.Matrix # of the deciding layer
---@param rows? integer[] # whose outputs they are; default all
---@return rs.Matrix # a column, with 1 for each pattern that is wrong anywhere
function M.wrong_patterns(net, outputs, rows)
  local task = net._run.task
  local each = lists.map(task.answers, function(_, i) return mistakes_on(task, outputs, i, rows) end)
  local wrong = #each > 0 and matrix_core.join(each, true) or outputs:sign() - (task.truth:slice(rows) - 0.5):sign()
  return wrong:abs():sum(2):sign()
end

---The share of right answers: over the targets, or over whole patterns of them.
---@param net rs.Network
---@param only? integer # one of the targets
---@return rs.SplitScores
function M.accuracy(net, only)
  local task, parts, counts = net._run.task, M.parts(net), matrix.new(#M.PARTS, 2)
  local outputs = task.truth and M.decisions(net) or forward.classes(net)
  local mistakes = not task.truth and { (outputs - task.answers[1]):abs():sign() }
    or task.patterns and not only and { M.wrong_patterns(net, outputs) }
    or lists.map(
      only and { only } or lists.range(1, #task.answers),
      function(i) return mistakes_on(task, outputs, i) end
    )
  for _, wrong in ipairs(mistakes) do
    counts = counts + classes.cross(parts, #M.PARTS, wrong + 1, 2)
  end
  return shares_right(counts)
end

---The accuracy of always giving the commonest answer among the training rows: each target's, or the whole pattern.
---@param net rs.Network
---@return rs.SplitScores
function M.baseline(net)
  local task, parts, counts = net._run.task, M.parts(net), matrix.new(#M.PARTS, 2)
  for _, answers in ipairs(task.patterns and { targets.pattern_numbers(task.truth) } or task.answers) do
    local given = classes.cross(parts, #M.PARTS, answers, math.floor(answers:max()))
    local right = given:slice(nil, given:argmax(2)[1])
    counts = counts + right:hcat(given:sum(2) - right)
  end
  return shares_right(counts)
end

---Over several targets, each of them mostly "no", a network that has learned nothing can look accurate.
---@param net rs.Network
---@return boolean
function M.needs_baseline(net) return net._run.task.patterns or #net._run.task.answers > 1 end

---The mean area under the ROC curve, over the outputs that are on for some rows and off for others.
---@param net rs.Network
---@return number?
function M.mean_auc(net)
  local task = net._run.task
  local truth = #task.answers == 1 and net.output == "softmax" and targets.one_hot(task.answers[1], task.outputs, 0)
  local areas = core.auc(net:space("output").points, truth or targets.truth(task))
  local defined = lists.filter(areas:tolist(), function(area) return area == area end)
  return #defined > 0 and matrix.column(defined):t():mean() or nil
end

---The share of the targets' variance about their overall means that the outputs explain. Numeric targets count
---equally; an autoencoder's inputs count by their variance.
---@param net rs.Network
---@return rs.SplitScores
function M.explained(net)
  local truth = targets.truth(net._run.task)
  local varies = (truth:max(1) - truth:min(1)):sign()
  local unit = net.recipe.autoencoder and 1 or truth:sd(1) * varies + (1 - varies)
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
  if #net._run.task.answers == 0 then
    check.fail 'this network has no classes; its outputs are in net:space("output")'
  end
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
---@return rs.Matrix # a column with each sample's place among the group's categories, whose order may not be the data's
function M.classes(net, group)
  if not net.target then return net._run.task.answers[1] end
  return matrix.column(lists.pick(lists.positions(group.categories), net.data.labels[group.label]))
end

---@param net rs.Network
---@param group rs.OutputGroup
---@return rs.Table
function M.confusion(net, group)
  local categories = group.categories --[[@as string[] ]]
  local named = core.classify(M.decisions(net), group.first, group.count)
  local counts = classes.cross(M.classes(net, group), #categories, named, #categories)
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
