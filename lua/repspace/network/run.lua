-- Training runs. A task, some widths, a repetition and an attempt name one network, and settle every bit of it.
local core = require "repspace.core.network"
local fields = require "repspace.base.fields"
local inputs_core = require "repspace.core.inputs"
local lists = require "repspace.base.lists"
local random = require "repspace.numbers.random"
local recipes = require "repspace.network.recipe"
local splits = require "repspace.network.split"
local tasks = require "repspace.network.task"

local M = {}

---What a network and its run take beyond their numbers, and what each matrix does.
local TABLE_BYTES, MATRIX_BYTES = 2000, 200

---@class rs.Run
---@field task rs.Task
---@field widths integer[] # of the hidden layers that it trains
---@field repetition integer
---@field attempt integer
---@field first_split? boolean # a retry that keeps the first attempt's split; those of version 0.1 drew their own
---@field whole? rs.Run # if this is another run less its test rows
---@field untrained? boolean
---@field start? rs.Matrix # on the Gram route, the starting sums if they are known already

---@param run rs.Run
---@param purpose "split"|"weights"|"order"
---@return rs.Random
function M.stream(run, purpose)
  local task = run.task
  local stream = random.new(task.recipe.seed)
  if task.base then stream = M.stream(task.base._run, purpose):fork(task.recipe.seed) end
  return stream:fork(tasks.title(task), recipes.spell_widths(run.widths), run.repetition, run.attempt, purpose)
end

---Whether layers on top of `base` can keep its split, so that its test rows stay unseen.
---@param task rs.Task
---@param base rs.Network
---@return boolean
function M.keeps_split(task, base) return splits.can_reuse(task.split, base._run.task.split) end

---@param run rs.Run
---@return boolean
local function inherits_split(run) return run.task.base ~= nil and M.keeps_split(run.task, run.task.base) end

---The split and its stream.
---@param run rs.Run
---@return rs.core.Split
---@return rs.Random
function M.split(run)
  if not run.whole and inherits_split(run) then return M.split(run.task.base._run) end
  local stream = M.stream(run.first_split and fields.merge(run, { attempt = 1 }) or run, "split")
  return splits.of_rows(run.task.split, stream), stream
end

---The next attempt. With another split it would be chosen, in part, for how it does on the last one's test rows.
---@param run rs.Run
---@return rs.Run
function M.retry(run)
  local draws_test_rows = run.task.split[3] > 0 and not inherits_split(run)
  return fields.merge(run, { attempt = run.attempt + 1, first_split = draws_test_rows or nil })
end

---The run as if its data had no test rows. It can be scored, but not trained.
---@param run rs.Run
---@return rs.Run
function M.without_test_rows(run)
  local train, validation, test = core.split(M.split(run))
  if #test == 0 then return run end
  local task, seen = run.task, lists.flatten { train, validation }
  local rows = lists.pick(seen, lists.rising(seen))
  local function seen_part(m) return m:slice(rows) end
  local reduced = fields.merge(task, {
    data = task.data:subset(rows),
    truth = seen_part(task.truth),
    answers = lists.map(task.answers, seen_part),
    split = { #train, #validation, 0, rows = lists.pick(lists.positions(rows), seen) },
  })
  return fields.merge(run, { task = reduced, whole = run })
end

---The layers that the run trains.
---@param run rs.Run
---@return rs.core.Model
function M.model(run)
  local task = run.task
  local model = {
    units = lists.copy(run.widths),
    activations = lists.map(run.widths, function() return task.recipe.activation end),
    groups = lists.map(task.recipe.output == "softmax" and task.groups or {}, function(group) return group.count end),
  }
  table.insert(model.units, inputs_core.count(task.targets))
  table.insert(model.activations, task.recipe.output)
  return model
end

---The outputs that the loss is averaged over. An autoencoder on the Gram route trains fewer.
---@param task rs.Task
---@return integer
local function output_count(task) return inputs_core.count(task.recipe.autoencoder and task.inputs or task.targets) end

---The weights and biases of fully connected layers.
---@param inputs integer
---@param widths integer[]
---@param outputs integer
---@return integer
local function count_weights(inputs, widths, outputs)
  local count, below = 0, inputs
  for _, units in ipairs(widths) do
    count, below = count + (below + 1) * units, units
  end
  return count + (below + 1) * outputs
end

---The weights and biases, as the direct route would have them.
---@param run rs.Run
---@return integer
function M.parameter_count(run)
  return count_weights(inputs_core.count(run.task.inputs), run.widths, output_count(run.task))
end

---About how much memory a trained network holds: its tables, its weights at each snapshot, and a short history.
---@param task rs.Task
---@param widths integer[]
---@return number
function M.bytes_kept(task, widths)
  local inputs = inputs_core.count(task.gram and task.gram.inputs or task.inputs)
  local weights = count_weights(inputs, widths, inputs_core.count(task.targets)) + 0.0 -- So that bytes cannot overflow.
  local start = task.gram and task.source.rows * widths[1] or 0
  local history = math.min(weights, 2 * task.recipe.epochs + 2)
  return TABLE_BYTES
    + (8 * weights + MATRIX_BYTES * (#widths + 1)) * (1 + #task.recipe.snapshots)
    + 8 * (start + history)
end

---The run as the core takes it.
---@param run rs.Run
---@return table
function M.describe(run)
  local task, recipe = run.task, run.task.recipe
  local split, split_random = M.split(run)
  return {
    model = M.model(run),
    inputs = task.gram and task.gram.inputs or task.inputs,
    wide = task.gram and task.inputs,
    start = run.start,
    targets = task.targets,
    loss_width = output_count(task),
    zero_output = recipe.autoencoder,
    decay = recipe.decay,
    optimiser = recipe.optimiser,
    min_gradient = recipe.min_gradient,
    restart_every = M.parameter_count(run),
    batch = recipe.batch,
    rate = recipe.rate,
    momentum = recipe.momentum,
    epochs = run.untrained and 0 or recipe.epochs,
    patience = recipe.patience,
    snapshots = run.untrained and {} or lists.map(recipe.snapshots, function(epoch) return epoch + 1 end),
    split = split,
    split_random = split_random,
    weight_random = M.stream(run, "weights"),
    shuffle_random = M.stream(run, "order"),
  }
end

return M
