-- A network: its run and its stored parameters. Everything else is worked out when it is asked for.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.network"
local datasets = require "repspace.data.dataset"
local fields = require "repspace.base.fields"
local files = require "repspace.core.files"
local histories = require "repspace.network.history"
local inputs_core = require "repspace.core.inputs"
local runs = require "repspace.network.run"
local forward = require "repspace.network.forward"
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local recipes = require "repspace.network.recipe"
local scores = require "repspace.network.scores"
local spaces = require "repspace.geometry.space"
local targets = require "repspace.network.targets"
local tasks = require "repspace.network.task"
local text = require "repspace.base.text"

local M = {}

---A hidden layer's name or number, or "hidden" for the last of them.
---@alias rs.Layer integer|string|"input"|"hidden"|"output"

---A trained network.
---@class rs.Network
---@field name string # the target, the widths and the repetition, as in "hue 12 #3"
---@field hidden integer # the width of the last hidden layer, or 0
---@field widths integer[] # of all the hidden layers
---@field layers rs.LayerInfo[] # the hidden layers and the output, with what each reads
---@field architecture integer|string # the width, or for several layers text such as "20-10"
---@field repetition integer
---@field lineage string # the same for networks that share their random numbers, and so are not independent
---@field attempt integer # above 1 if `accept` refused earlier tries
---@field epochs integer # how long it trained
---@field epoch? integer # for a snapshot, when it was taken
---@field stop "epochs"|"gradient"|"validation"|"stalled"|"diverged" # why training ended, unless the loss blew up
---@field accuracy? rs.SplitScores # the share of right answers, from 0 to 1; of whole rows for yes-or-no patterns
---@field baseline? rs.SplitScores # the accuracy of always giving the answer that is commonest in the training rows
---@field explained? rs.SplitScores # for numeric targets, the share of the targets' variance that they explain
---@field auc? number # the area under the ROC curve on all rows, averaged over the outputs
---@field digest string # a hash of the trained weights
---@field split { train: integer[], validation: integer[], test: integer[] } # row numbers
---@field history rs.History # the `train`, `validation` and `test` losses at the start and after each epoch
---@field data rs.Dataset
---@field target? string # the first target, if it is a label
---@field groups rs.OutputGroup[] # each target's output units
---@field output "softmax"|"logistic"|"tanh"|"linear"
---@field activation? string # of the last hidden layer
---@field recipe rs.Recipe
---@field _run rs.Run
---@field _trained rs.core.Trained
---@field _spaces? table<integer, rs.Space>
local Network = {}

local LAYERS = { "input", "hidden", "output" }
local weak_values = { __mode = "v" }

local hidden_test_score = {
  __index = function(_, part)
    if part == "test" then check.fail "accept does not see the test rows; judge by `validation`, `train` or `all`" end
  end,
}

---@param net rs.Network
---@param by_part rs.SplitScores
---@return rs.SplitScores
local function guarded(net, by_part) return net._run.whole and setmetatable(by_part, hidden_test_score) or by_part end

---A data set with its inputs in the network's order. They are matched by name where both have names.
---@param net rs.Network
---@param given rs.Dataset
---@return rs.Dataset
local function matched(net, given)
  if rawequal(given, net.data) then return given end
  local is_input = lists.positions(net.data.features or {})
  -- Training made labels of some columns, such as the numbers of the sequences.
  for _, column in ipairs(given.features or {}) do
    if net.data.labels[column] and not (given.labels[column] or is_input[column]) then
      given = given:with_column_as_label(column)
    end
  end
  if given.inputs.cols == 0 and net.data.features and #tasks.columns_read(net._run.task) == 0 then
    return datasets.assemble(
      matrix.freeze(matrix.new(#given, net.data.inputs.cols)),
      given.naming,
      { name = given.name }
    )
  end
  local columns = net.data.inputs.cols == 0 and given.inputs.cols > 0 and {} or layers.columns_in(net, given)
  if not columns then return given end
  local about = { name = given.name, features = net.data.features, image = net.data.image }
  return datasets.assemble(matrix.freeze(given.inputs:slice(nil, columns)), given.naming, about)
end

---@param rows rs.Matrix
---@param wanted integer
---@return rs.Matrix
local function check_width(rows, wanted)
  if rows.cols == wanted then return rows end
  check.fail("got rows of %d numbers, but that layer has %d; give one row for each sample", rows.cols, wanted)
  return rows
end

---@param net rs.Network
---@param given any
---@return rs.Dataset
local function check_data(net, given)
  local data = matched(net, check.that(class.kind(given) == "dataset", "the data", given, "a data set"))
  check_width(data.inputs, net.data.inputs.cols)
  return data
end

---What a network reads of some data, side by side: its numbers, and a column for each category of its labels.
---@param net rs.Network
---@param data rs.Dataset
---@param scaled boolean # scale the numbers, and leave out those that it ignores
---@return rs.Matrix
local function input_points(net, data, scaled)
  local task = net._run.task
  local blocks = lists.map(task.wiring.inputs, function(input, source)
    if input.label then
      local codes = matrix.column(tasks.codes_in(task, input.label, data))
      return targets.one_hot(codes, inputs_core.count(task.inputs[source]), 0)
    end
    if task.base then return input_points(task.base, matched(task.base, data), scaled) end
    local numbers = input.columns and data.inputs:slice(nil, input.columns) or data.inputs
    if not scaled then return numbers end
    local columns, offset, gain = inputs_core.scaling(task.inputs[source])
    return (numbers:slice(nil, columns) - offset) * gain
  end)
  return #blocks == 1 and blocks[1] or matrix_core.join(blocks, true)
end

---The states of a layer for every sample of the network's data, or of other data.
---@param layer? rs.Layer # default "hidden"; "input" is unscaled, with a column for each category of an input label
---@param data? rs.Dataset # new samples, with the inputs and labels that the network reads
---@return rs.Space
function Network:space(layer, data)
  local number, task = layers.number(self, layer == nil and "hidden" or layer, LAYERS), self._run.task
  local own = data == nil or rawequal(data, task.data)
  self._spaces = self._spaces or setmetatable({}, weak_values)
  local space = own and self._spaces[number]
  if space then return space end
  data = own and task.data or check_data(self, data)
  local kept_as = number == 0 and "input" or number > #self.widths and "output" or number
  local called = number > 0 and self.layers[number].name:gsub("^layer ", "") or kept_as
  local name = number == #self.widths and number > 0 and self.name or ("%s, layer %s"):format(self.name, called)
  local points = number == 0 and input_points(self, data, false)
    or forward.states(self, data.inputs, 0, number, false, data)
  local about = { name = name, network = self, layer = kept_as }
  if not own then
    local label = data.naming:default_label(data.labels[task.label] and task.label or nil)
    about._data = data
    return spaces.assemble(matrix.check_finite("the result", points), data.naming, label, about)
  end
  space = spaces.assemble(points, data.naming, task.label, about)
  self._spaces[number] = space
  return space
end

---@class rs.WeightOptions
---@field scaled? boolean # give those from numeric inputs as they were trained, on the scaled inputs; default false
---@field from? string # give only those from this one of the things that the layer reads

---The weights into a layer, with a column for each unit, and its biases. The rows are those of each thing that it
---reads, in turn, and act on unscaled inputs.
---@param layer? rs.Layer # default: the first
---@param options? rs.WeightOptions
---@return rs.Matrix weights
---@return rs.Matrix biases
function Network:weights(layer, options)
  local given = check.options(options, { scaled = false, from = check.NONE })
  local number = layer == nil and 1 or layers.number(self, layer, { "hidden", "output" })
  local sources = self.layers[number].from
  if not lists.any(sources, function(source) return not (source.layer or source.label) end) then
    check.unused(options, "scaled", "is for a layer that reads numeric inputs")
  end
  local blocks, biases = layers.weights(self, number, check.boolean("scaled", given.scaled))
  if given.from == nil then return #blocks == 1 and blocks[1] or matrix_core.join(blocks, false), biases end
  return blocks[check.position("source of that layer", given.from, lists.pluck(sources, "name"))], biases
end

---@class rs.ApplyOptions
---@field from? rs.Layer # the layer whose states are given; default "input"
---@field data? rs.Dataset # the samples of those states, if the later layers read inputs, other layers or sequences too

---Runs the network on new inputs, or the rest of it on the states of a hidden layer.
---@param inputs rs.MatrixLike|rs.Dataset|rs.Space # one row a sample, unscaled; a data set if labels are needed
---@param layer? rs.Layer|"logits" # default "output"; "logits" is the output before its activation
---@param options? rs.ApplyOptions
---@return rs.Matrix
function Network:apply(inputs, layer, options)
  local given, kind = check.options(options, { from = "input", data = check.NONE }), class.kind(inputs)
  local from = layers.number(self, given.from, { "input", "hidden" })
  local to = layers.number(self, layer == nil and "output" or layer, { "input", "hidden", "output", "logits" })
  if to < from then check.fail("layer %d comes before layer %d; ask for a later one", to, from) end
  if from == 0 then check.unused(options, "data", "goes with the states of a hidden layer, which `from` names") end
  local data = given.data ~= nil and check_data(self, given.data)
    or from == 0 and kind == "dataset" and check_data(self, inputs)
    or nil
  if from == 0 and not data and #tasks.labels_read(self._run.task) > 0 then
    check.fail(
      "the network reads the labels %s; give a data set that has them",
      text.list(tasks.labels_read(self._run.task))
    )
  end
  if to == 0 and data then return input_points(self, data, false) end
  local rows = kind == "space" and inputs.points
    or kind == "dataset" and (from == 0 and data or inputs).inputs
    or matrix.check_finite("inputs", matrix.from("inputs", inputs))
  check_width(rows, self.widths[from] or self.data.inputs.cols)
  if data and #data ~= rows.rows then
    check.fail("got %d states, but data of %d rows; give one for each", rows.rows, #data)
  end
  return matrix.check_finite("the result", forward.states(self, rows, from, to, layer == "logits", data))
end

---The class that the network gives each sample.
---@param target? string # default: the first
---@param inputs? rs.MatrixLike|rs.Dataset # default: its own data
---@return string[]
function Network:predictions(target, inputs)
  local group = self.groups[scores.target_index(self, target)]
  return scores.predictions(inputs and self:apply(inputs, scores.deciding(self)) or scores.decisions(self), group)
end

---How often each class (a row) is taken for each (a column), over all samples.
---@param target? string # default: the first
---@return rs.Table
function Network:confusion(target) return scores.confusion(self, self.groups[scores.target_index(self, target)]) end

---The accuracy on one of several targets; `net.accuracy` is their mean.
---@param target string
---@return rs.SplitScores
function Network:accuracy_on(target)
  local index = scores.target_index(self, target)
  return guarded(self, scores.accuracy(self, index))
end

---@param net rs.Network
---@return integer
local function count_inputs(net)
  local run = net._run
  return lists.sum(
    lists.map(
      run.task.wiring.inputs,
      function(input, source)
        return run.task.base and not input.label and count_inputs(run.task.base) or runs.source_size(run, source)
      end
    )
  )
end

function Network:__tostring()
  local sizes = { count_inputs(self), table.unpack(self.widths) }
  sizes[#sizes + 1] = self._run.task.outputs
  local measure, values = scores.measure(self), self.accuracy or self.explained or {}
  local parts = lists.filter({ "all", "train", "validation", "test" }, function(part) return rawget(values, part) end)
  local function spelt(by_part)
    return table.concat(lists.map(parts, function(part) return ("%s %.3f"):format(part, by_part[part]) end), ", ")
  end
  return ("network %s: %s, %s (stop: %s)\n  %s: %s%s"):format(
    text.printable(self.name),
    table.concat(sizes, "-"),
    text.count(self.epochs, "epoch"),
    self.stop,
    measure,
    spelt(values),
    scores.needs_baseline(self) and "\n  always the commonest answer: " .. spelt(self.baseline) or ""
  )
end

function Network:__plain()
  return fields.pick(self, "name widths repetition attempt epochs stop accuracy explained digest")
end

---@type table<string, fun(net: rs.Network): any>
local getters = {
  repetition = function(net) return net._run.repetition end,
  attempt = function(net) return net._run.attempt end,
  epochs = function(net) return net._trained.epochs end,
  stop = function(net) return net._trained.stop end,
  data = function(net) return net._run.task.data end,
  recipe = function(net) return net._run.task.recipe end,
  groups = function(net) return net._run.task.groups end,
  target = function(net) return net._run.task.target_labels[1] end,
  output = function(net) return net.recipe.output end,
  activation = function(net) return (net.layers[#net.widths] or {}).activation end,
  hidden = function(net) return net.widths[#net.widths] or 0 end,
  layers = layers.list,
  history = histories.of,
}

function getters.widths(net)
  local base, added = net._run.task.base, net._run.widths
  return table.move(added, 1, #added, base and #base.widths + 1 or 1, base and base.widths or {})
end

function getters.architecture(net) return #net.widths <= 1 and net.hidden or recipes.spell_widths(net.widths) end

function getters.split(net)
  local train, validation, test = core.split(runs.split(net._run))
  return { train = train, validation = validation, test = test }
end

---@type table<string, fun(net: rs.Network): any>
local remembered = {}

function remembered.name(net)
  local run = net._run
  local name = ("%s %s #%d"):format(tasks.title(run.task), net.architecture, run.repetition)
  if run.task.base then return ("%s on %s"):format(name, run.task.base.name) end
  return run.untrained and "untrained " .. name or net.epoch and name .. " @" .. net.epoch or name
end

function remembered.lineage(net)
  local run = net._run
  if run.task.base then return run.task.base.lineage end
  return ("%s %s #%d seed %d"):format(
    tasks.title(run.task),
    recipes.spell_widths(run.widths),
    run.repetition,
    net.recipe.weight_seed or net.recipe.seed
  )
end

function remembered.accuracy(net) return not net._run.task.numeric and guarded(net, scores.accuracy(net)) or nil end

function remembered.baseline(net) return not net._run.task.numeric and guarded(net, scores.baseline(net)) or nil end

function remembered.explained(net) return net._run.task.numeric and guarded(net, scores.explained(net)) or nil end

function remembered.auc(net) return not net._run.task.numeric and scores.mean_auc(net) or nil end

function remembered.digest(net)
  local parts, base = lists.map(net._trained.layers, matrix_core.digest), net._run.task.base
  parts[#parts + 1] = net._trained.start and matrix_core.digest(net._trained.start) or base and base.digest
  return files.sha256(table.concat(parts))
end

for name, compute in pairs(remembered) do
  getters[name] = function(net)
    net[name] = compute(net)
    return rawget(net, name)
  end
end

local metatable =
  class.define { kind = "network", noun = "a network", variable = "net", methods = Network, getters = getters }

---@param run rs.Run
---@param trained rs.core.Trained
---@param epoch? integer # if it is a snapshot
---@return rs.Network
function M.new(run, trained, epoch)
  -- A history larger than the weights is cheaper to make again than to keep for thousands of small networks.
  if trained.history and 2 * trained.history.rows > runs.parameter_count(run) then trained.history = nil end
  return setmetatable({ _run = run, _trained = trained, epoch = epoch }, metatable)
end

---The network as `accept` sees it: its data, and so all its scores and spaces, lack the test rows.
---@param net rs.Network
---@return rs.Network
function M.candidate(net) return M.new(runs.without_test_rows(net._run), net._trained) end

---The inputs as the layers receive them: scaled, less any column that they ignore, and with the units of any labels.
---@param net rs.Network
---@param data? rs.Dataset # default: its own
---@return rs.Space
function M.received(net, data)
  local task = net._run.task
  data = data and check_data(net, data) or task.data
  local label = data.naming:default_label(data.labels[task.label] and task.label or nil)
  return spaces.assemble(input_points(net, data, true), data.naming, label, { name = data.name or "input" })
end

---Whether some data has a network's own samples, row for row, in the numbers and the labels that it reads.
---@param net rs.Network
---@param data rs.Dataset
---@return boolean
function M.has_samples(net, data)
  local function differs(label)
    return table.concat(net.data.labels[label] or {}, "\0") ~= table.concat(data.labels[label] or {}, "\0")
  end
  return matched(net, data).inputs == net.data.inputs and not lists.any(tasks.labels_read(net._run.task), differs)
end

---The network as it was at each epoch in its recipe's `snapshots`.
---@param net rs.Network
---@return rs.Network[]
function M.snapshots(net)
  local trained = net._trained
  return lists.map(trained.snapshots or {}, function(kept, i)
    local epoch = net.recipe.snapshots[i]
    return M.new(net._run, {
      layers = kept,
      start = trained.start,
      history = trained.history,
      numerics = trained.numerics,
      epochs = math.min(epoch, trained.epochs),
      stop = epoch <= trained.epochs and "epochs" or trained.stop,
    }, epoch)
  end)
end

return M
