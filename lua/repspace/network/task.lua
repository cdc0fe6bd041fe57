-- What a series has to learn: its data made ready for training, once for all its networks.
local check = require "repspace.base.check"
local fields = require "repspace.base.fields"
local inputs_core = require "repspace.core.inputs"
local lists = require "repspace.base.lists"
local spelling = require "repspace.base.spelling"
local splits = require "repspace.network.split"
local targets = require "repspace.network.targets"
local text = require "repspace.base.text"
local wirings = require "repspace.network.wiring"

local M = {}

---Logistic outputs may have dozens of targets, which would make a long name.
local MOST_IN_TITLE = 4

---A matrix of targets with no more different rows than this stands for classes.
local MOST_CLASSES = 20

local MOST_OFFSET = 1e4

---@class rs.Task: rs.Targets
---@field recipe rs.Recipe
---@field data rs.Dataset # less any column that is a target
---@field label? string # gives the spaces their categories
---@field target_labels string[]
---@field sequence? string # the label that marks them
---@field kept_together? string # the label whose rows stay in one part of the split
---@field split rs.SplitPlan
---@field wirings table<integer, rs.Wiring> # by the number of hidden layers
---@field wiring rs.Wiring # one of those; all have the same inputs
---@field whole? rs.Task # if this is another task less its test rows
---@field base? rs.Network # whose hidden layers are frozen beneath
---@field source rs.Matrix # the numbers that the trained layers are given
---@field inputs rs.core.Inputs[] # each of the wiring's, scaled
---@field sequences? rs.core.Sequences
---@field gram? { inputs: rs.core.Inputs, factor: rs.Matrix, pivots: integer[] } # on the Gram route
---@field targets rs.core.Inputs
---@field standardised boolean # linear outputs learn centred and scaled targets

---Finds a name among the labels or the inputs, and takes it out of the inputs.
---@param data rs.Dataset
---@param name string
---@param role string
---@return rs.Dataset
---@return string label # as the data spells it
local function as_label(data, name, role)
  local function named(other) return other:lower() == name:lower() end
  local columns = lists.filter(data.features or {}, named)
  if #columns > 0 then
    data = data:with_column_as_label(lists.positions(columns)[name] and name or columns[1])
  elseif not lists.any(data.naming.label_names, named) then
    local guess = spelling.nearest(name, data.features or {})
    local labels = data.naming.label_names
    local choices = (guess or #labels == 0) and not spelling.nearest(name, labels) and data.features or labels
    check.fail("unknown %s %s; %s", role, text.show(name), spelling.remedy(name, choices))
  end
  return data, data.naming:label(name)
end

---@param recipe rs.Recipe
---@return rs.Dataset
---@return string[] targets
local function separate_targets(recipe)
  local data, labels = recipe.data, {}
  for i, name in ipairs(recipe.target) do
    data, labels[i] = as_label(data, name, "target")
  end
  local repeated = lists.find_repeat(labels)
  if repeated then check.fail("the target %s is listed twice; list it once", text.show(labels[repeated])) end
  return data, labels
end

---Adam moves each weight on its own, and decay shrinks the starting weights: both leave the span of the samples.
---@param task rs.Task
---@return boolean
local function takes_gram_route(task)
  local recipe = task.recipe
  local stays_in_span = recipe.optimiser ~= "adam" and recipe.decay == 0 and (recipe.shrink or 0) == 0
  return recipe.route == "auto"
    and stays_in_span
    and task.wiring.plain
    and #recipe.hidden[1] > 0
    and not task.base
    and task.source.rows < inputs_core.count(task.inputs[1])
end

---The sequences of some data.
---@param rows integer
---@param names? rs.Naming
---@param label? string # without one, the rows are one sequence
---@return rs.core.Sequences
function M.sequences(rows, names, label)
  if names and label then
    return inputs_core.sequences(inputs_core.label(names:codes(label), #names.categories[label]))
  end
  return inputs_core.sequences(inputs_core.label(lists.map(lists.range(1, rows), function() return 1 end), 1))
end

---Each row's category of a label that the layers read, as its number among those that they were trained with.
---@param task rs.Task
---@param label string
---@param data rs.Dataset
---@return integer[]
function M.codes_in(task, label, data)
  local places = lists.positions((task.whole or task).data.categories[label])
  return lists.map(data.labels[data.naming:label(label, "input label")], function(value, row)
    if places[value] then return places[value] end
    local layout = "row %d has the %s %s, for which the network has no unit; use those that it was trained with"
    check.fail(layout, row, text.printable(label), text.show(value))
  end)
end

---Scaling the targets would change the meaning of given weights, and of biases that do not learn.
---@param task rs.Task
local function set_targets(task)
  local recipe, output = task.recipe, task.wiring.layers[#task.wiring.layers]
  local as_given = output.bias or type(output.start) == "table" and output.start.weights
  task.standardised = recipe.output == "linear" and not (as_given or recipe.target_matrix and recipe.scale == "none")
  if not task.truth then
    task.targets = inputs_core.label(task.answers[1]:tolist(), task.outputs)
  elseif not task.standardised then
    task.targets = inputs_core.as_given(task.truth)
  elseif not recipe.autoencoder then
    task.targets = inputs_core.prepare(task.truth, "standard")
  else
    task.targets = task.gram and task.gram.inputs
      or task.wiring.plain and task.inputs[1]
      or inputs_core.prepare(task.truth, recipe.scale)
  end
  if inputs_core.count(task.targets) == 0 then
    check.fail "every target is constant, so there is nothing to learn; check them"
  end
end

---@param task rs.Task
---@param source rs.Matrix
---@param scale string
local function set_inputs(task, source, scale)
  local data = task.data
  task.source = source
  task.inputs = lists.map(task.wiring.inputs, function(input)
    if input.label then return inputs_core.label(data.naming:codes(input.label), #data.categories[input.label]) end
    return inputs_core.prepare(input.columns and source:slice(nil, input.columns) or source, scale, task.base ~= nil)
  end)
  if takes_gram_route(task) then
    local factor, pivots = inputs_core.factor(task.inputs[1])
    local columns = lists.range(1, #pivots)
    local reduced = factor:slice(lists.range(1, source.rows), columns) + factor:slice(source.rows + 1, columns)
    task.gram = { inputs = inputs_core.prepare(reduced, "none", true), factor = factor, pivots = pivots }
  end
  set_targets(task)
end

---With `frozen`, the task has no inputs until it is put on top of a network.
---@param recipe rs.Recipe
---@return rs.Task
function M.prepare(recipe)
  local data, labels = separate_targets(recipe)
  local sequence, split_by
  if type(recipe.sequence) == "string" then
    data, sequence = as_label(data, recipe.sequence, "sequence")
  end
  if recipe.split_by then
    data, split_by = as_label(data, recipe.split_by, "split_by")
  end
  local task = fields.merge(targets.prepare(recipe, data, labels), { recipe = recipe, data = data, wirings = {} })
  task.target_labels, task.sequence, task.kept_together = labels, sequence, split_by or sequence
  for _, widths in ipairs(recipe.hidden) do
    task.wirings[#widths] = task.wirings[#widths] or wirings.resolve(recipe, data, labels, #widths)
  end
  task.wiring = task.wirings[#recipe.hidden[1]]
  if recipe.autoencoder and lists.any(task.wiring.inputs, function(input) return input.label end) then
    check.fail "an autoencoder learns numbers, and this reads a label; to learn a label, make a copy of it the target"
  end
  task.label = data.naming:default_label(recipe.label or labels[1])
  task.split = splits.plan(task)
  task.sequences = recipe.sequence and M.sequences(#data, data.naming, sequence) or nil
  if not recipe.frozen then set_inputs(task, data.inputs, recipe.scale) end
  return task
end

---Single precision has seven digits, and an unscaled column must have some left for how it varies.
---@param task rs.Task
function M.check_precision(task)
  local recipe = task.recipe
  if recipe.optimiser == "scg" or recipe.scale ~= "none" or recipe.frozen or task.source.cols == 0 then return end
  local lows, highs = task.source:min(1):tolist(), task.source:max(1):tolist()
  for _, input in ipairs(task.wiring.inputs) do
    for _, column in ipairs(input.label and {} or input.columns or lists.range(1, #lows)) do
      local low, high = lows[column], highs[column]
      if high > low and math.abs(low) > MOST_OFFSET * (high - low) then
        local layout =
          'column %d lies from %s to %s, too far from zero for %q unscaled; centre it, or use scale = "range"'
        check.fail(layout, column, text.exact(low), text.exact(high), recipe.optimiser)
      end
    end
  end
end

---The labels that a task's layers read, and any frozen ones beneath them.
---@param task rs.Task
---@return string[]
function M.labels_read(task)
  local read = lists.filter(task.wiring.inputs, function(input) return input.label end)
  return lists.append(lists.pluck(read, "label"), task.base and M.labels_read(task.base._run.task) or {})
end

---The names of the columns that a task's layers read, or any frozen ones beneath them.
---@param task rs.Task
---@return string[]
function M.columns_read(task)
  if task.base then return M.columns_read(task.base._run.task) end
  local features = task.data.features or {}
  return lists.flatten(
    lists.map(
      task.wiring.inputs,
      function(input)
        return input.label and {} or input.columns and #features > 0 and lists.pick(features, input.columns) or features
      end
    )
  )
end

---Some of a task's samples' labels, with one for the rows of a matrix of targets.
---@param task rs.Task
---@param data rs.Dataset # its own, with any more labels
---@return rs.Naming
---@return string[] targets # among those
---@return boolean numeric # whether they are amounts, and not a few classes
function M.with_targets(task, data)
  local given = task.recipe.target_matrix
  if not given or given.rows ~= #data or #data.naming.label_names == 0 then
    return data.naming, task.target_labels, task.numeric
  end
  local numbers = targets.pattern_numbers(given)
  return data:with_label("rows of the target", numbers:tolist()).naming,
    { "rows of the target" },
    task.numeric and numbers:max() > MOST_CLASSES
end

---The same task, learned from another network's last hidden layer.
---@param shared rs.Task
---@param base rs.Network
---@return rs.Task
function M.on_top_of(shared, base)
  local task = fields.merge(shared, { base = base })
  local read = lists.positions(lists.append(M.labels_read(base._run.task), M.columns_read(base._run.task)))
  for _, target in ipairs(task.target_labels) do
    if read[target] then
      check.fail(
        "the frozen layers had the target %s as an input; make it a label that they do not read",
        text.show(target)
      )
    end
  end
  local same = rawequal(base.data, task.data)
    or M.reads_only_numbers(base._run.task) and rawequal(base.data.inputs, task.data.inputs)
  set_inputs(task, same and base:space(#base.widths).points or base:apply(task.data, #base.widths), "none")
  return task
end

---Whether a row's numbers alone settle its states.
---@param task rs.Task
---@return boolean
function M.reads_only_numbers(task)
  return #M.labels_read(task) == 0
    and not task.wiring.recurrent
    and (not task.base or M.reads_only_numbers(task.base._run.task))
end

---@param task rs.Task
---@return string # such as "hue", "person+expression" or "autoencoder"
function M.title(task)
  if task.recipe.autoencoder then return "autoencoder" end
  if task.recipe.output == "logistic" and #task.groups > MOST_IN_TITLE then return #task.groups .. " targets" end
  return table.concat(lists.pluck(task.groups, "label"), "+")
end

return M
