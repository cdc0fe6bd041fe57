-- The options of a series, checked and with their defaults.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.network"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

---@class rs.SeriesSpec
---@field data? rs.Dataset # the samples; with `frozen`, by default those networks' own
---@field target? string|string[] # the label or column to learn, or a list of them; default: the only label
---@field hidden? integer|(integer|integer[])[] # the widths; {{20, 10}} is a network of two layers; default 5 to 25
---@field repeats? integer # networks of each width; default 1
---@field seed? integer # default 1
---@field scale? "range"|"standard"|"none" # map inputs onto [-1, 1] (default) or to z-scores, or leave them
---@field split? number[] # shares for training, validation and test; from 20 rows up, default {0.75, 0.15, 0.10}
---@field split_by? string|false # a label, such as "person", whose rows stay in one part; needed if one is nested
---@field stratify? boolean # give each part of the split its share of every class; default false
---@field activation? "tanh"|"logistic"|"relu" # of the hidden units; default "tanh"
---@field output? "softmax"|"tanh"|"linear" # "linear" is for numeric targets; default "softmax"
---@field positive? string|number # with two classes, the one for which a tanh output is +1; default: the second
---@field optimiser? "scg"|"sgd"|"adam" # default "scg", scaled conjugate gradient on all the training rows
---@field epochs? integer # the most to train for; default 1000
---@field patience? integer # stop after this many epochs worse than the best on the validation rows; default 20
---@field min_gradient? number # "scg" stops at a gradient this short; default 1e-6
---@field batch? integer # rows in a step of "sgd" or "adam"; default 32
---@field rate? number # the learning rate; default 0.001 for "adam", and 0.1 for "sgd" (0.01 with linear outputs)
---@field momentum? number # for "sgd"; default 0.9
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
---@field hidden integer[][]
---@field frozen? rs.Network[]
---@field snapshots integer[]
---@field split number[]
---@field [string] any

local NONE, MAX_UNITS, MAX_COUNT = check.NONE, 1000000, 10000000
local FEWEST_TO_SPLIT = 20
local DEFAULTS = {
  data = NONE,
  target = NONE,
  hidden = NONE,
  repeats = 1,
  seed = 1,
  scale = "range",
  split = NONE,
  split_by = NONE,
  stratify = NONE,
  activation = NONE,
  output = NONE,
  positive = NONE,
  optimiser = "scg",
  epochs = 1000,
  patience = 20,
  min_gradient = NONE,
  batch = NONE,
  rate = NONE,
  momentum = NONE,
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

---The settings that each optimiser takes, with their defaults.
local OPTIMISERS = {
  scg = { min_gradient = 1e-6 },
  sgd = { batch = 32, rate = 0.1, momentum = 0.9 },
  adam = { batch = 32, rate = 0.001 },
}

---@param widths integer[]
---@return string # such as "20-10"
function M.spell_widths(widths) return table.concat(widths, "-") end

---@param given any
---@return integer[][]
local function check_hidden(given)
  given = type(given) ~= "table" and { given } or check.list("hidden", given)
  if #given == 0 then check.fail "hidden is an empty list; give at least one width" end
  local hidden = lists.map(given, function(entry)
    local widths = type(entry) == "table" and check.list("an entry of hidden", entry) or { entry }
    check.integer("the number of hidden layers", #widths, 1, core.max_hidden_layers)
    return lists.map(widths, function(width) return check.integer("a width in hidden", width, 1, MAX_UNITS) end)
  end)
  local repeated = lists.find_repeat(lists.map(hidden, M.spell_widths))
  if repeated then
    check.fail("hidden lists the width %s twice; list it once, and use `repeats`", M.spell_widths(hidden[repeated]))
  end
  return hidden
end

---@param given any
---@return number[]
local function check_split(given)
  if #check.list("split", given) ~= 3 then
    check.fail("split has %d shares; give three, for training, validation and test, as in {0.8, 0, 0.2}", #given)
  end
  local split = lists.map(given, function(share) return check.number("a share in split", share, 0, 1) end)
  if math.abs(lists.sum(split) - 1) > 1e-6 then
    check.fail("the shares in split add up to %s; make them add up to 1", text.number(lists.sum(split)))
  end
  return split
end

---@param given any
---@return rs.Network[]
local function check_frozen(given)
  local listed = class.kind(given) == "series" or check.is_plain_table(given) and #given > 0
  return lists.map(
    listed and given or { given },
    function(net) return check.that(class.kind(net) == "network", "frozen", net, "a network or a series") end
  )
end

---@param recipe table
local function check_optimiser(recipe)
  local defaults = check.entry("optimiser", recipe.optimiser, OPTIMISERS)
  -- Nothing bounds a linear output's error, so its steps must be shorter.
  if recipe.rate == nil and recipe.optimiser == "sgd" and recipe.output == "linear" then
    recipe.rate = defaults.rate / 10
  end
  for _, name in ipairs { "min_gradient", "batch", "rate", "momentum" } do
    if recipe[name] ~= nil and not defaults[name] then
      check.fail("the optimiser %q has no %s; leave it out, or choose another optimiser", recipe.optimiser, name)
    end
    if recipe[name] == nil then recipe[name] = defaults[name] end
  end
  recipe.min_gradient = defaults.min_gradient and check.number("min_gradient", recipe.min_gradient, 0)
  recipe.batch = defaults.batch and check.integer("batch", recipe.batch, 1)
  recipe.momentum = defaults.momentum and check.number("momentum", recipe.momentum, 0, 1)
  if defaults.rate then check.that(check.number("rate", recipe.rate) > 0, "rate", recipe.rate, "a number above 0") end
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
  recipe.output_assumed = recipe.output == nil
  recipe.output = check.choice("output", recipe.output or "softmax", { "softmax", "tanh", "linear" })
  local given = recipe.target or recipe.data.naming:default_label()
  if given == nil then
    local names = recipe.data.naming.label_names
    check.fail("target is missing; name %s", #names > 0 and "one of " .. text.list(names) or "a column of the data")
  end
  given = type(given) == "table" and check.list("target", given) or { given }
  check.integer("the number of targets", #given, 1, recipe.output == "softmax" and core.max_targets or MAX_UNITS)
  recipe.target = lists.map(given, function(name) return check.string("target", name) end)
end

---@param spec any
---@return rs.Recipe
function M.check(spec)
  local recipe = check.options(spec, DEFAULTS)
  recipe.frozen = recipe.frozen and check_frozen(recipe.frozen) or nil
  local inherited = recipe.frozen and recipe.frozen[1].recipe or { split = { 0.75, 0.15, 0.10 }, activation = "tanh" }
  recipe.data = recipe.data or recipe.frozen and recipe.frozen[1].data
  check.that(class.kind(recipe.data) == "dataset", "data", recipe.data, "a data set, from rs.dataset or rs.read")
  check_targets(recipe)
  check_optimiser(recipe)
  recipe.hidden = recipe.frozen and recipe.hidden == nil and { {} } or check_hidden(recipe.hidden or lists.range(5, 25))
  local keeps_parts = recipe.frozen and (recipe.data == recipe.frozen[1].data or inherited.split[1] == 1)
  if not (recipe.split or keeps_parts) and #recipe.data < FEWEST_TO_SPLIT then
    check.fail(
      "%s are too few to hold some out by default; to train on all, add split = {1, 0, 0}, or give other shares",
      text.count(#recipe.data, "row")
    )
  end
  recipe.split = check_split(recipe.split or inherited.split)
  if recipe.split_by == nil then recipe.split_by = inherited.split_by end
  if recipe.split_by then check.string("split_by", recipe.split_by) end
  recipe.stratify = check.boolean("stratify", recipe.stratify or false)
  recipe.activation = recipe.activation or inherited.activation
  check.entry("activation", recipe.activation, core.activations)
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
function M.refuse_unused(given, recipe)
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
  if #recipe.hidden[1] == 0 then
    check.unused(given, "activation", "is for new hidden layers, and `hidden` adds none")
  end
end

---A series' options with some of them changed. A new optimiser does not inherit settings that it lacks.
---@param spec table
---@param changes any
---@return table
function M.amend(spec, changes)
  check.options(changes, DEFAULTS)
  changes = changes or {}
  local amended, dropped = {}, {}
  if changes.optimiser and changes.optimiser ~= (spec.optimiser or DEFAULTS.optimiser) then
    dropped = { min_gradient = true, rate = true, momentum = true, batch = changes.optimiser == "scg" }
  end
  for name in pairs(DEFAULTS) do
    if changes[name] ~= nil then
      amended[name] = changes[name]
    elseif not dropped[name] then
      amended[name] = spec[name]
    end
  end
  return amended
end

---Options that give the same networks, with no default left implicit, and without `accept` or `store`.
---@param recipe rs.Recipe
---@return table
function M.as_options(recipe)
  local options = M.amend(recipe, {})
  options.accept, options.store = nil, nil
  if recipe.autoencoder then options.target = nil end
  if #recipe.hidden[1] == 0 then options.hidden = nil end
  return options
end

---The settings that shape each network, beyond its data and widths, as `name = value`.
---@param recipe rs.Recipe
---@return string[]
function M.settings(recipe)
  local settings = { "split = " .. table.concat(lists.map(recipe.split, text.exact), " / ") }
  local names = "split_by seed scale stratify activation output positive optimiser batch rate momentum decay epochs "
    .. "patience min_gradient shuffle_targets"
  for name in names:gmatch "%S+" do
    local value = recipe[name]
    if value and not (name == "decay" and value == 0) then
      settings[#settings + 1] = name .. " = " .. (type(value) == "number" and text.exact(value) or tostring(value))
    end
  end
  return settings
end

return M
