-- Training runs. A task, some widths, a repetition and an attempt name one network, and settle every bit of it.
local check = require "repspace.base.check"
local core = require "repspace.core.network"
local fields = require "repspace.base.fields"
local inputs_core = require "repspace.core.inputs"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local random = require "repspace.numbers.random"
local recipes = require "repspace.network.recipe"
local splits = require "repspace.network.split"
local tasks = require "repspace.network.task"
local wirings = require "repspace.network.wiring"

local M = {}

---What a network and its run take beyond their numbers, and what each matrix does.
local TABLE_BYTES, MATRIX_BYTES = 2000, 200

local START_ROWS = 512

local SEEDS = { split = "seed", weights = "weight_seed", order = "order_seed" }

---@class rs.Run
---@field task rs.Task
---@field widths integer[] # of the hidden layers that it trains
---@field repetition integer
---@field attempt integer
---@field first_split? boolean # a retry that keeps the first attempt's split; those of version 0.1 drew their own
---@field whole? rs.Run # if this is another run less its test rows
---@field untrained? boolean
---@field replayed? integer # the epochs to train again for the sake of their losses
---@field start? rs.Matrix # on the Gram route, the starting sums if they are known already

---@param run rs.Run
---@param purpose "split"|"weights"|"order"
---@return rs.Random
function M.stream(run, purpose)
  local task = run.task
  local seed = task.recipe[SEEDS[purpose]] or task.recipe.seed
  local stream = task.base and M.stream(task.base._run, purpose):fork(seed) or random.new(seed)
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
    whole = task,
    data = task.data:subset(rows),
    truth = task.truth and seen_part(task.truth),
    answers = lists.map(task.answers, seen_part),
    split = { #train, #validation, 0, rows = lists.pick(lists.positions(rows), seen) },
  })
  return fields.merge(run, { task = reduced, whole = run })
end

---@param run { task: rs.Task, widths: integer[] }
---@return rs.Wiring
function M.wiring(run) return run.task.wirings[#run.widths] end

---The rows of a layer's weights that belong to a source, as users see them: with any constant column.
---@param run rs.Run
---@param source integer
---@return integer
function M.source_size(run, source)
  local task, input = run.task, run.task.wiring.inputs[source]
  if not input then return run.widths[-source] end
  return input.label and inputs_core.count(task.inputs[source]) or input.columns and #input.columns or task.source.cols
end

---Given weights as the core takes them: a row for each unit, less any input that scaling leaves out, and the biases.
---@param run rs.Run
---@param layer rs.WiredLayer
---@param units integer
---@return rs.Matrix
local function given_layer(run, layer, units)
  local wiring, used, rows, sizes = M.wiring(run), {}, 0, {}
  local start = layer.start --[[@as table]]
  for i, source in ipairs(layer.from) do
    local size, input = M.source_size(run, source), wiring.inputs[source]
    local kept = input and not input.label and inputs_core.scaling(run.task.inputs[source]) or lists.range(1, size)
    lists.append(used, lists.map(kept, function(row) return rows + row end))
    rows, sizes[i] = rows + size, ("%d for %s"):format(size, wirings.source_name(wiring, source))
  end
  local weights, biases = start.weights, start.biases or matrix.new(1, units)
  if weights.rows ~= rows or weights.cols ~= units then
    local layout = "the starting weights of %s are %d x %d; give %d x %d: a column for each unit, and as rows %s"
    check.fail(layout, layer.title, weights.rows, weights.cols, rows, units, table.concat(sizes, ", then "))
  elseif biases.rows ~= 1 or biases.cols ~= units then
    check.fail(
      "the starting biases of %s are %d x %d; give one row of %d",
      layer.title,
      biases.rows,
      biases.cols,
      units
    )
  elseif start.biases and layer.bias and (biases - layer.bias):abs():max() > 0 then
    check.fail("%s has starting biases, but `biases` fixes or removes them; leave one of the two out", layer.title)
  end
  return weights:slice(used):vcat(biases):t()
end

---The layers that the run trains, and what they read.
---@param run rs.Run
---@return rs.core.Problem
function M.problem(run)
  local task, recipe = run.task, run.task.recipe
  local layers = lists.map(M.wiring(run).layers, function(layer, number)
    local units, start = run.widths[number] or inputs_core.count(task.targets), layer.start
    local made = { units = units, activation = layer.activation, from = layer.from, bias = layer.bias }
    if type(start) == "table" then
      made.sd, made.given = start.sd, start.weights and given_layer(run, layer, units)
    else
      made.bound = start or recipe.autoencoder and not run.widths[number] and 0 or nil
    end
    return made
  end)
  local groups = lists.pluck(recipe.output == "softmax" and task.groups or {}, "count")
  return { layers = layers, groups = groups, inputs = task.inputs, sequences = task.sequences }
end

---The outputs that the loss is averaged over. An autoencoder on the Gram route trains fewer.
---@param task rs.Task
---@return integer
local function output_count(task)
  return inputs_core.count(task.recipe.autoencoder and task.gram and task.inputs[1] or task.targets)
end

---@param run { task: rs.Task, widths: integer[] }
---@param inputs rs.core.Inputs[]
---@param outputs integer
---@return integer # of weights and biases
local function count_weights(run, inputs, outputs)
  local count = 0
  for number, layer in ipairs(M.wiring(run).layers) do
    local fan_in = 1
    for _, source in ipairs(layer.from) do
      fan_in = fan_in + (run.widths[-source] or inputs_core.count(inputs[source]))
    end
    count = count + fan_in * (run.widths[number] or outputs)
  end
  return count
end

---The weights and biases, as the direct route would have them.
---@param run rs.Run
---@return integer
function M.parameter_count(run) return count_weights(run, run.task.inputs, output_count(run.task)) end

---About how much memory a trained network holds: its tables, its weights at each snapshot, and a short history.
---@param task rs.Task
---@param widths integer[]
---@return number
function M.bytes_kept(task, widths)
  local inputs = task.gram and { task.gram.inputs } or task.inputs
  -- A float, so that bytes cannot overflow.
  local weights = count_weights({ task = task, widths = widths }, inputs, inputs_core.count(task.targets)) + 0.0
  local start = task.gram and task.source.rows * widths[1] or 0
  local history = 1.5 * math.min(weights, 2 * task.recipe.epochs + 2)
  return TABLE_BYTES
    + (8 * weights + MATRIX_BYTES * (#widths + 1)) * (1 + #task.recipe.snapshots)
    + 8 * (start + history)
end

---@param run rs.Run
---@return table
local function describe_network(run)
  local split, split_random = M.split(run)
  return {
    split = split,
    split_random = split_random,
    weight_random = M.stream(run, "weights"),
    order_random = M.stream(run, "order"),
  }
end

---The rows from which descent takes its first training loss, since a pass over them all costs a third of an epoch. A
---sample will not do for linear outputs, whose loss may lie in a few rows.
---@param task rs.Task
---@return integer
function M.start_rows(task) return task.recipe.output == "linear" and #task.data or START_ROWS end

---All that the core needs of a run but its random numbers.
---@param run rs.Run
---@return table
local function describe_settings(run)
  local task, recipe = run.task, run.task.recipe
  local warm_up, epochs = recipe.warm_up or {}, run.untrained and 0 or run.replayed
  local settings = fields.pick(recipe, "optimiser min_gradient batch rate momentum shrink summed squared margin decay")
  return fields.merge(M.problem(run), settings, {
    inputs = task.gram and { task.gram.inputs },
    wide = task.gram and task.inputs[1],
    targets = task.targets,
    through = recipe.through or #task.data,
    loss_width = output_count(task),
    start_rows = run.replayed and #task.data or M.start_rows(task),
    restart_every = M.parameter_count(run),
    warm_epochs = warm_up.epochs,
    warm_rate = warm_up.rate,
    warm_momentum = warm_up.momentum,
    epochs = epochs or recipe.epochs,
    patience = epochs and epochs + 1 or recipe.patience,
    snapshots = epochs and {} or lists.map(recipe.snapshots, function(epoch) return epoch + 1 end),
    watches_test = recipe.optimiser ~= "scg" or run.replayed ~= nil,
  })
end

---Runs as the core takes them.
---@param bundle rs.Run[] # they differ only in their random numbers
---@param earlier? table # a description that differs only in those, which it changes and returns
---@return table
function M.describe(bundle, earlier)
  local described = earlier or describe_settings(bundle[1])
  described.start, described.networks = bundle[1].start, lists.map(bundle, describe_network)
  return described
end

return M
