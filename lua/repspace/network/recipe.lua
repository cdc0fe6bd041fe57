-- The options of a series, checked and with their defaults.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.network"
local fields = require "repspace.base.fields"
local layer_options = require "repspace.network.layer_options"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local optimisers = require "repspace.network.optimisers"
local splits = require "repspace.network.split"
local targets = require "repspace.network.targets"
local text = require "repspace.base.text"

local M = {}

---@class rs.SeriesSpec
---@field data? rs.Dataset # the samples; with `frozen`, by default those networks' own
---@field target? string|string[]|rs.Matrix # a label or column to learn, a list, or a matrix; default: the only label
---@field hidden? integer|(integer|integer[])[] # the widths; {{20, 10}} is a network of two layers; default 5 to 25
---@field layers? rs.LayerSpec[] # for `hidden`: {{name, units, from, activation}, ...}, recurrent too; or {}
---@field from? rs.From # what the outputs read; default: the last layer
---@field sequence? string|boolean # the label whose rows form sequences in time, or true if all the rows are one
---@field through? integer|"all" # steps of backpropagation through time in a recurrent layer; default "all"
---@field repeats? integer # networks of each width; default 1
---@field seed? integer # default 1
---@field weight_seed? integer # for the starting weights alone; default `seed`
---@field order_seed? integer # for the order of the rows alone, in "sgd" and "adam"; default `seed`
---@field start? rs.Start|table<string, rs.Start> # starting weights, as 0.1 for ±0.1; or by layer, {hidden = weights}
---@field biases? boolean|number|table<string, boolean|number> # false for none, a number to fix them; or by layer
---@field scale? "range"|"standard"|"none" # map inputs onto [-1, 1] (default) or to z-scores, or leave them
---@field split? number[]|rs.NamedSplit # training, validation and test shares, default {0.75, 0.15, 0.1}; {test = rows}
---@field split_by? string|false # a label, such as "person", whose rows stay in one part; needed if one is nested
---@field stratify? boolean # give each part of the split its share of every class; default false
---@field activation? "tanh"|"logistic"|"relu"|"linear" # of hidden units; "logistic" is the sigmoid; default "tanh"
---@field output? "softmax"|"logistic"|"tanh"|"linear" # default "softmax", or what suits a matrix as the target
---@field loss? "cross-entropy"|"squared" # default: cross-entropy for softmax and logistic outputs, which alone have it
---@field positive? string|number # with two classes, the one for which a single output is on; default: the second
---@field optimiser? "scg"|"sgd"|"adam" # default "scg", scaled conjugate gradient; with a number in `through`, "adam"
---@field epochs? integer # the most to train for; default 1000
---@field patience? integer # stop after this many epochs worse than the best on the validation rows; default 20
---@field min_gradient? number # "scg" stops at a gradient this short; default 1e-6
---@field batch? integer # rows in a step of "sgd" or "adam", or sequences unless `through` is 0; default 32
---@field rate? number # the learning rate; default 0.001 for "adam", and 0.1 for "sgd" (0.01 with linear outputs)
---@field momentum? number # for "sgd"; default 0.9
---@field summed? boolean # step on a batch's summed loss, halved if it is squared error, as textbooks do; default false
---@field margin? number # an output nearer than this to its target has no error; default 0
---@field warm_up? { epochs: integer, rate: number?, momentum: number? } # other settings for the first epochs
---@field shrink? number # the share by which each weight and learned bias shrinks after each step; default 0
---@field decay? number # adds decay / 2 times the sum of the squared weights to the loss; default 0
---@field autoencoder? boolean # learn to reproduce the inputs, in place of a target; default false
---@field label? string # the label that gives the networks' spaces their categories; default: the first target
---@field frozen? rs.Network|rs.Series # keep these hidden layers as they are, and train new ones on top of each
---@field shuffle_targets? boolean # as a control, train on the targets in a random order; default false
---@field snapshots? integer[] # epochs at which to keep the networks too; see `nets:snapshots`
---@field accept? (fun(net: rs.Network): any)|false # retrain each network until this holds; it sees no test rows
---@field attempts? integer # the most tries to satisfy `accept`; default 20
---@field store? string|false # a folder that keeps each network as it finishes, so that a rerun trains only new ones
---@field route? "auto"|"direct" # "direct" forgoes the Gram-matrix route for wide data; default "auto"

---A series' options, checked, with their defaults filled in.
---@class rs.Recipe
---@field data rs.Dataset
---@field target string[]
---@field target_matrix? rs.Matrix # in place of any names in `target`
---@field hidden integer[][] # the widths of each kind of network
---@field layers? rs.LayerSpec[]
---@field frozen? rs.Network[]
---@field snapshots integer[]
---@field split rs.Shares
---@field [string] any

local NONE, MAX_COUNT = check.NONE, 10000000
local DEFAULTS = {
  data = NONE,
  target = NONE,
  hidden = NONE,
  layers = NONE,
  from = NONE,
  sequence = NONE,
  through = NONE,
  repeats = 1,
  seed = 1,
  weight_seed = NONE,
  start = NONE,
  biases = NONE,
  scale = NONE,
  split = NONE,
  split_by = NONE,
  stratify = NONE,
  activation = NONE,
  output = NONE,
  loss = NONE,
  positive = NONE,
  optimiser = NONE,
  epochs = 1000,
  patience = 20,
  decay = 0,
  autoencoder = false,
  label = NONE,
  frozen = NONE,
  shuffle_targets = false,
  snapshots = {},
  accept = false,
  attempts = 20,
  store = false,
  route = "auto",
}
for _, name in ipairs(optimisers.OPTIONS) do
  DEFAULTS[name] = NONE
end

M.spell_widths = layer_options.spell_widths

---@param given any
---@return rs.Network[]
local function check_frozen(given)
  local listed = class.kind(given) == "series" or check.is_plain_table(given) and #given > 0
  return lists.map(listed and given or { given }, function(net)
    check.that(class.kind(net) == "network", "frozen", net, "a network or a series")
    if #net.widths == 0 then check.fail "frozen got a network with no hidden layer; give one that has some to keep" end
    return net
  end)
end

---@param recipe table
local function check_schedule(recipe)
  recipe.epochs = check.integer("epochs", recipe.epochs, 0, MAX_COUNT)
  recipe.patience = recipe.patience == math.huge and MAX_COUNT or check.integer("patience", recipe.patience, 1)
  check.number("decay", recipe.decay, 0)
  recipe.snapshots = lists.distinct(
    lists.map(
      check.list("snapshots", recipe.snapshots),
      function(epoch) return check.integer("an epoch in snapshots", epoch, 0, recipe.epochs) end
    )
  )
  table.sort(recipe.snapshots)
end

---@param recipe table
local function check_targets(recipe)
  check.boolean("shuffle_targets", recipe.shuffle_targets)
  if check.boolean("autoencoder", recipe.autoencoder) then
    if recipe.target or recipe.frozen or recipe.shuffle_targets or (recipe.output or "linear") ~= "linear" then
      check.fail "an autoencoder learns its inputs, with linear outputs; leave out target, output and the like"
    end
    recipe.target, recipe.output = {}, "linear"
    return
  end
  local first = check.is_plain_table(recipe.target) and type(recipe.target[1])
  if first == "number" then recipe.target = matrix.from("target", { recipe.target }):t() end
  local rows = first == "table"
  recipe.target_matrix = (rows or class.kind(recipe.target) == "matrix") and matrix.keep("target", recipe.target) or nil
  recipe.output_assumed = recipe.output == nil
  recipe.output = recipe.output or recipe.target_matrix and targets.usual_output(recipe.target_matrix) or "softmax"
  layer_options.refuse_sigmoid("output", recipe.output)
  check.choice("output", recipe.output, { "softmax", "logistic", "tanh", "linear" })
  if recipe.target_matrix then
    if recipe.target_matrix.rows ~= #recipe.data then
      check.fail("target has %d rows, but the data has %d; give one for each", recipe.target_matrix.rows, #recipe.data)
    end
    recipe.target = {}
    return
  end
  local given = recipe.target or recipe.data.naming:default_label()
  if given == nil then
    local names = recipe.data.naming.label_names
    check.fail("target is missing; name %s", #names > 0 and "one of " .. text.list(names) or "a column of the data")
  end
  given = type(given) == "table" and check.list("target", given) or { given }
  check.integer(
    "the number of targets",
    #given,
    1,
    recipe.output == "softmax" and core.max_targets or layer_options.MAX_UNITS
  )
  recipe.target = lists.map(given, function(name) return check.string("target", name) end)
end

---It leaves `loss` only if that is not the outputs' usual one.
---@param recipe table
local function check_loss(recipe)
  local usual = (recipe.output == "softmax" or recipe.output == "logistic") and "cross-entropy" or "squared"
  local loss = check.choice("loss", recipe.loss == nil and usual or recipe.loss, { "cross-entropy", "squared" })
  if loss == "cross-entropy" and loss ~= usual then
    check.fail('%s outputs have no cross-entropy; use loss = "squared", or output = "logistic"', recipe.output)
  end
  recipe.loss, recipe.squared = loss ~= usual and loss or nil, loss == "squared"
end

---@param recipe table
---@return string
local function usual_scale(recipe) return layer_options.sets_values(recipe) and "none" or "range" end

---@param recipe table
---@param inherited table
local function check_layers(recipe, inherited)
  if recipe.layers ~= nil then
    check.unused(recipe, "hidden", "is shorthand for `layers`, which is given too")
    recipe.layers, recipe.hidden = layer_options.check_layers(recipe.layers)
  elseif recipe.frozen and recipe.hidden == nil then
    recipe.hidden = { {} }
  else
    recipe.hidden = layer_options.check_hidden(recipe.hidden or lists.range(5, 25))
  end
  if recipe.from ~= nil then recipe.from = layer_options.check_from("the output layer", recipe.from) end
  if recipe.start ~= nil then recipe.start = layer_options.check_start(recipe.start) end
  if recipe.biases ~= nil then recipe.biases = layer_options.check_biases(recipe.biases) end
  if recipe.scale == nil then recipe.scale = usual_scale(recipe) end
  recipe.activation = recipe.activation or inherited.activation or "tanh"
  layer_options.check_activation("activation", recipe.activation)
end

---@param recipe table
---@param inherited table
local function check_time(recipe, inherited)
  if recipe.sequence == nil then recipe.sequence = inherited.sequence end
  local kind = type(recipe.sequence)
  check.that(kind == "nil" or kind == "boolean" or kind == "string", "sequence", recipe.sequence, "a label, or true")
  if recipe.through == "all" or recipe.through == math.huge then recipe.through = nil end
  if recipe.through ~= nil then recipe.through = check.integer("through", recipe.through, 0) end
  if not recipe.sequence then recipe.through = nil end
end

---@param spec any
---@return rs.Recipe
function M.check(spec)
  local recipe = check.options(spec, DEFAULTS)
  recipe.frozen = recipe.frozen and check_frozen(recipe.frozen) or nil
  local inherited = recipe.frozen and recipe.frozen[1].recipe or {}
  recipe.data = recipe.data or recipe.frozen and recipe.frozen[1].data
  check.that(class.kind(recipe.data) == "dataset", "data", recipe.data, "a data set, from rs.dataset or rs.read")
  check_targets(recipe)
  check_loss(recipe)
  check_time(recipe, inherited)
  optimisers.check(recipe)
  check_schedule(recipe)
  check_layers(recipe, inherited)
  recipe.split = splits.check(recipe)
  if recipe.split_by == nil then recipe.split_by = inherited.split_by end
  if recipe.split_by then check.string("split_by", recipe.split_by) end
  recipe.stratify = check.boolean("stratify", recipe.stratify or false)
  if recipe.weight_seed ~= nil then recipe.weight_seed = check.integer("weight_seed", recipe.weight_seed) end
  recipe.repeats = check.integer("repeats", recipe.repeats, 1, MAX_COUNT // #recipe.hidden)
  recipe.seed = check.integer("seed", recipe.seed)
  recipe.attempts = check.integer("attempts", recipe.attempts, 1)
  check.choice("scale", recipe.scale, { "range", "standard", "none" })
  check.choice("route", recipe.route, { "auto", "direct" })
  if recipe.accept then check.callable("accept", recipe.accept) end
  if recipe.store then check.string("store", recipe.store) end
  return recipe
end

---Fails if the script gave an option that the others leave with no effect. One that is only inherited may stay.
---@param given table?
---@param recipe rs.Recipe
---@param wiring rs.Wiring
function M.refuse_unused(given, recipe, wiring)
  if not recipe.accept then
    check.unused(given, "attempts", "limits the tries to satisfy `accept`, and there is none")
  end
  if recipe.split[2] == 0 then
    check.unused(given, "patience", "watches the validation rows, and the split has none")
  end
  for _, name in ipairs(recipe.split[1] == 1 and { "stratify", "split_by" } or {}) do
    if recipe[name] then check.unused(given, name, "needs a split that holds rows out") end
  end
  if recipe.frozen then check.unused(given, "scale", "is settled by the frozen networks") end
  if not lists.any(wiring.inputs, function(input) return not input.label end) then
    check.unused(given, "scale", "is for numeric inputs, and the layers read only labels")
  end
  if #recipe.hidden[1] == 0 then
    check.unused(given, "activation", "is for new hidden layers, and there are none")
  elseif recipe.layers and not lists.any(recipe.layers, function(layer) return not layer.activation end) then
    check.unused(given, "activation", "is for layers that do not name their own, and each does")
  end
  if recipe.sequence == true then
    check.unused(given, "order_seed", "shuffles sequences, and all the rows are one")
    if recipe.through ~= 0 and recipe.batch ~= 1 then
      check.unused(given, "batch", "counts sequences unless through = 0, and all the rows are one")
    end
  end
  if not recipe.sequence then
    check.unused(given, "through", "counts steps in time, and there is no `sequence`")
  elseif not wiring.recurrent and recipe.through and recipe.through > 0 then
    check.unused(given, "through", "is for a layer that reads itself, and none does")
  end
end

---A series' options with some of them changed. A new optimiser does not inherit settings that it lacks, and `hidden`
---and `layers` replace each other.
---@param spec table
---@param changes any
---@return table
function M.amend(spec, changes)
  check.options(changes, DEFAULTS)
  changes = changes or {}
  local amended, dropped = {}, { hidden = changes.layers, layers = changes.hidden }
  local optimiser = changes.optimiser
    or optimisers.chosen(spec) == "scg" and changes.through and optimisers.chosen(fields.merge(spec, changes))
  if optimiser and optimiser ~= optimisers.chosen(spec) then
    for _, name in ipairs(optimisers.OPTIONS) do
      dropped[name] = not optimisers.carries_over(name, optimiser)
    end
  end
  for name in pairs(DEFAULTS) do
    if changes[name] ~= nil then
      amended[name] = changes[name]
    elseif not dropped[name] then
      amended[name] = spec[name]
    end
  end
  if optimisers.chosen(spec) ~= "scg" then amended.optimiser = amended.optimiser or optimisers.chosen(spec) end
  return amended
end

---Options that give the same networks, with no default left implicit, and without `accept` or `store`.
---@param recipe rs.Recipe
---@return table
function M.as_options(recipe)
  local options = M.amend(recipe, {})
  options.accept, options.store = nil, nil
  options.split = splits.as_option(recipe.split)
  if #recipe.target == 0 then options.target = recipe.target_matrix end
  if recipe.layers or #recipe.hidden[1] == 0 then options.hidden = nil end
  return options
end

---The same, less the defaults that follow from other options, so that they follow when those are changed.
---@param recipe rs.Recipe
---@return table
function M.as_if_given(recipe)
  local options = M.as_options(recipe)
  if options.scale == usual_scale(recipe) then options.scale = nil end
  if options.optimiser == "scg" then options.optimiser = nil end
  return options
end

---The settings that shape each network, beyond its data and layers, as `name = value`.
---@param recipe rs.Recipe
---@return string[]
function M.settings(recipe)
  local settings = { "split = " .. splits.spell(recipe.split) }
  local names = "split_by seed scale stratify activation output positive optimiser batch rate momentum decay epochs "
    .. "patience min_gradient shuffle_targets loss sequence through summed margin shrink weight_seed order_seed"
  for name in names:gmatch "%S+" do
    local value = recipe[name]
    local idle = name == "decay" and value == 0 or name == "activation" and recipe.layers and #recipe.layers == 0
    if value and not idle then
      settings[#settings + 1] = name .. " = " .. (type(value) == "number" and text.exact(value) or tostring(value))
    end
  end
  for _, name in ipairs(lists.sorted_keys(recipe.warm_up or {})) do
    settings[#settings + 1] = ("warm_up.%s = %s"):format(name, text.exact(recipe.warm_up[name]))
  end
  return settings
end

return M
