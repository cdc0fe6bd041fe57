-- The division of a task's rows into training, validation and test: one by one, or in groups that stay together.
local check = require "repspace.base.check"
local core = require "repspace.core.network"
local files = require "repspace.core.files"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

---A nested label repeats in at least this share of the rows, so that ids with a few ties are not one. Chance alone must
---give this many repeats another answer, and no more than this share of that many may have one, as by a slip.
local LEAST_REPEATED, FEWEST_EXPECTED, MOST_DIFFERING = 0.1, 4, 0.1

---With `members`, the sizes and classes are those of groups.
---@class rs.SplitPlan: rs.core.Split
---@field members? integer[][] # each group's rows
---@field grouping? string # a digest of those

---@param task rs.Task
---@param count integer
---@param noun string
---@param fewest integer # for a part that has a share
---@return rs.SplitPlan
local function sizes(task, count, noun, fewest)
  local shares = task.recipe.split
  local function size(share) return math.max(math.floor(share * count + 0.5), share > 0 and fewest or 0) end
  local validation, test = size(shares[2]), size(shares[3])
  if shares[1] == 0 or validation + test >= count then
    check.fail("the split leaves none of the %d %s to train on; raise its first share, or use {1, 0, 0}", count, noun)
  end
  return { count - validation - test, validation, test }
end

---@param task rs.Task
---@param label string
---@param members integer[][]
---@return integer[]
local function group_classes(task, label, members)
  local codes = task.data.naming:codes(task.label)
  return lists.map(members, function(rows)
    if lists.any(rows, function(row) return codes[row] ~= codes[rows[1]] end) then
      check.fail(
        "stratify needs one class in each group, but %s %s has several of %s; leave out stratify",
        text.printable(label),
        text.show(task.data.labels[label][rows[1]]),
        text.show(task.label)
      )
    end
    return codes[rows[1]]
  end)
end

---@param task rs.Task
---@param label string
---@return rs.SplitPlan
local function plan_by_groups(task, label)
  if lists.any(task.groups, function(group) return group.label == label and group.categories end) then
    check.fail("split_by is the target %s, so no test class would be learned; name another label", text.show(label))
  end
  local members = task.data.naming:members(label)
  local plan = sizes(task, #members, "values of " .. text.show(label), 1)
  plan.members, plan.grouping = members, files.sha256(table.concat(task.data.naming:codes(label), " "))
  plan.classes = task.recipe.stratify and group_classes(task, label, members) or nil
  return plan
end

---@param task rs.Task
---@param kept_together? string # a label
---@return rs.SplitPlan
function M.plan(task, kept_together)
  if task.recipe.stratify and not task.label then
    check.fail "stratify needs classes; name the label that gives them with `label`"
  end
  if kept_together then return plan_by_groups(task, kept_together) end
  local plan = sizes(task, #task.data, "samples", 0)
  plan.classes = task.recipe.stratify and task.data.naming:codes(task.label) or nil
  return plan
end

---@param answers integer[]
---@param rows integer[]
---@return integer # how many of the rows lack their commonest answer
local function count_differing(answers, rows)
  local counts, most = {}, 0
  for _, row in ipairs(rows) do
    counts[answers[row]] = (counts[answers[row]] or 0) + 1
    most = math.max(most, counts[answers[row]])
  end
  return #rows - most
end

---A label is nested in a target if, like people in diagnoses, its categories are finer and each has one answer.
---@param names rs.Naming
---@param label string
---@param target string
---@param numeric boolean # each person may have a number of their own, but a class must hold several people
---@return boolean
function M.is_nested(names, label, target, numeric)
  local answers, groups = names:codes(target), names:members(label)
  local repeats, differing, same_by_chance = #answers - #groups, 0, 0
  if not numeric and #groups <= #names.categories[target] or repeats < LEAST_REPEATED * #answers then return false end
  for _, rows in ipairs(groups) do
    differing = differing + count_differing(answers, rows)
  end
  for _, rows in ipairs(names:members(target)) do
    same_by_chance = same_by_chance + (#rows / #answers) ^ 2
  end
  local expected = repeats * (1 - same_by_chance)
  return expected >= FEWEST_EXPECTED and differing <= MOST_DIFFERING * expected
end

---The coarsest label that is nested in a target. Recognising its categories would pass for learning the target.
---A fixed label, such as the digit beneath odd and even, has no new categories to test on.
---@param names rs.Naming
---@param targets string[]
---@param numeric boolean
---@return string? label
---@return string? target
function M.nested_label(names, targets, numeric)
  local is_target = lists.positions(targets)
  local counts = lists.map(names.label_names, function(label) return #names.categories[label] end)
  for _, label in ipairs(lists.pick(names.label_names, lists.rising(counts))) do
    for _, target in ipairs((is_target[label] or names:is_fixed(label)) and {} or targets) do
      if M.is_nested(names, label, target, numeric) then return label, target end
    end
  end
end

---@param label string
---@param target string
---@param option string # the one that settles it
---@param other? string|false # the label that it names now
function M.refuse(label, target, option, other)
  local layout = "%s is nested in %s, so recognising it gives the answer; add %s = %s to test on new ones, "
    .. "or %s to test on new rows of the same ones"
  local instead = other and "declare it fixed with `data:with_fixed`" or option .. " = false"
  check.fail(layout, text.show(label), text.show(target), option, text.show(label), instead)
end

---Whether a split by one label keeps together the rows of each category of another.
---@param names rs.Naming
---@param split_by string
---@param label string
---@return boolean
function M.keeps_together(names, split_by, label)
  -- As for a numeric target, the two labels may have as many categories.
  return split_by == label or M.is_nested(names, label, split_by, true)
end

---Whether a split that was drawn by `other` will do for `plan`.
---@param plan rs.SplitPlan
---@param other rs.SplitPlan
---@return boolean
function M.can_reuse(plan, other)
  return not plan.classes and plan.grouping == other.grouping and table.concat(plan, " ") == table.concat(other, " ")
end

---The split of the rows. Groups are drawn here, since the sizes of the parts depend on them.
---@param plan rs.SplitPlan
---@param stream rs.Random
---@return rs.core.Split
function M.of_rows(plan, stream)
  if not plan.members then return plan end
  local function rows_of(groups) return lists.flatten(lists.pick(plan.members, groups)) end
  local parts = lists.map({ core.split(plan, stream) }, rows_of)
  return { #parts[1], #parts[2], #parts[3], rows = lists.flatten(parts) }
end

return M
