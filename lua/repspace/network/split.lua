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

local FEWEST_TO_SPLIT, USUAL_SHARES = 20, { 0.75, 0.15, 0.10 }

---Rows to hold out, each chosen as for `data:subset`. All the others train.
---@class rs.NamedSplit
---@field test? any
---@field validation? any

---The shares for training, validation and test, and the rows of the last two if they were named.
---@class rs.Shares
---@field [integer] number
---@field named? { validation: integer[], test: integer[] }

---@param given table
---@param data rs.Dataset
---@return rs.Shares
local function check_named(given, data)
  local named = check.options(given, { validation = {}, test = {} })
  for _, part in ipairs { "validation", "test" } do
    local which = named[part]
    local rows = check.is_plain_table(which) and next(which) == nil and {} or data.naming:choose(which)
    named[part] = lists.pick(rows, lists.rising(rows))
  end
  local held_out = lists.flatten { named.validation, named.test }
  local repeated = lists.find_repeat(held_out)
  if repeated then check.fail("split names row %d twice; name each row once", held_out[repeated]) end
  if #held_out == #data then check.fail "split holds out every row; leave some to train on" end
  return { 1 - #held_out / #data, #named.validation / #data, #named.test / #data, named = named }
end

---@param given any
---@return rs.Shares
local function check_shares(given)
  if #check.list("split", given) ~= 3 then
    check.fail("split has %d shares; give three, for training, validation and test, as in {0.8, 0, 0.2}", #given)
  end
  local split = lists.map(given, function(share) return check.number("a share in split", share, 0, 1) end)
  if math.abs(lists.sum(split) - 1) > 1e-6 then
    check.fail("the shares in split add up to %s; make them add up to 1", text.number(lists.sum(split)))
  end
  return split
end

---@param recipe table
---@return rs.Shares
local function default_shares(recipe)
  local base = recipe.frozen and recipe.frozen[1]
  local inherited = base and base.recipe.split or USUAL_SHARES
  if recipe.sequence == true then return { 1, 0, 0 } end
  if base and (recipe.data == base.data or inherited[1] == 1) then return inherited end
  if #recipe.data < FEWEST_TO_SPLIT then
    check.fail(
      "%s are too few to hold some out by default; to train on all, add split = {1, 0, 0}, or give other shares",
      text.count(#recipe.data, "row")
    )
  end
  return lists.copy(inherited)
end

---@param recipe table # with its data checked
---@return rs.Shares
function M.check(recipe)
  local given = recipe.split
  local by_name = check.is_plain_table(given) and #given == 0 and next(given) ~= nil
  local shares = by_name and check_named(given, recipe.data) or given and check_shares(given) or default_shares(recipe)
  if recipe.sequence == true and shares[1] < 1 then
    check.fail "a split keeps sequences whole, and all the rows are one; give `sequence` a label that divides them"
  end
  if shares.named and recipe.stratify then check.unused(recipe, "stratify", "draws rows, and the split names them") end
  return shares
end

---@param shares rs.Shares
---@return table # what `split` would be given
function M.as_option(shares) return shares.named or shares end

---@param shares rs.Shares
---@return string
function M.spell(shares)
  local named = shares.named
  if not named then return table.concat(lists.map(shares, text.exact), " / ") end
  return ("%d named for validation and %d for test"):format(#named.validation, #named.test)
end

---With `members`, the sizes and classes are those of groups.
---@class rs.SplitPlan: rs.core.Split
---@field members? integer[][] # each group's rows
---@field grouping? string # a digest of those, or of the rows if they were named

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
    local option = task.recipe.split_by and "split_by" or "sequence"
    check.fail("%s is the target %s, so no test class would be learned; name another label", option, text.show(label))
  end
  local members = task.data.naming:members(label)
  local plan = sizes(task, #members, "values of " .. text.show(label), 1)
  plan.members, plan.grouping = members, files.sha256(table.concat(task.data.naming:codes(label), " "))
  plan.classes = task.recipe.stratify and group_classes(task, label, members) or nil
  return plan
end

---Fails if some category of a label has rows with different codes.
---@param names rs.Naming
---@param label string
---@param codes integer[]
---@param layout string # of the error, which gets the label and that category
local function check_undivided(names, label, codes, layout)
  for _, rows in ipairs(names:members(label)) do
    if lists.any(rows, function(row) return codes[row] ~= codes[rows[1]] end) then
      check.fail(layout, text.printable(label), text.show(names.labels[label][rows[1]]))
    end
  end
end

---@param task rs.Task
---@return rs.SplitPlan
local function plan_by_name(task)
  local named, all = assert(task.recipe.split.named), lists.range(1, #task.data)
  local validation, test = lists.positions(named.validation), lists.positions(named.test)
  local parts = lists.map(all, function(row) return test[row] and 3 or validation[row] and 2 or 1 end)
  if task.kept_together then
    check_undivided(task.data.naming, task.kept_together, parts, "the split divides %s %s; name all its rows, or none")
  end
  local rows = lists.members(parts, 3)
  return {
    #rows[1],
    #rows[2],
    #rows[3],
    rows = lists.flatten(rows),
    grouping = files.sha256("named " .. table.concat(parts)),
  }
end

---@param task rs.Task
---@return rs.SplitPlan
function M.plan(task)
  local recipe, names, kept_together = task.recipe, task.data.naming, task.kept_together
  if recipe.stratify and not task.label then
    check.fail "stratify needs classes; name the label that gives them with `label`"
  end
  if kept_together and task.sequence and recipe.split[1] < 1 then
    local layout = "split_by would divide the sequence %s %s; name a label that is the same throughout each"
    check_undivided(names, task.sequence, names:codes(kept_together), layout)
  end
  if recipe.split.named then return plan_by_name(task) end
  if kept_together and (recipe.split_by or recipe.split[1] < 1) then return plan_by_groups(task, kept_together) end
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
---@param known? string[] # other labels that are as good as fixed
---@return string? label
---@return string? target
function M.nested_label(names, targets, numeric, known)
  local is_target = lists.positions(lists.flatten { targets, known or {} })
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
