-- Series: networks trained by one recipe.
local archive = require "repspace.network.archive"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local files = require "repspace.core.files"
local runs = require "repspace.network.run"
local lists = require "repspace.base.lists"
local matrix_core = require "repspace.core.matrix"
local methods = require "repspace.results.methods"
local networks = require "repspace.network.network"
local optimisers = require "repspace.network.optimisers"
local portable = require "repspace.network.portable"
local properties = require "repspace.geometry.properties"
local random = require "repspace.numbers.random"
local recipes = require "repspace.network.recipe"
local results = require "repspace.results.table"
local runtime = require "repspace.core.runtime"
local samples = require "repspace.network.samples"
local scores = require "repspace.network.scores"
local splits = require "repspace.network.split"
local tasks = require "repspace.network.task"
local text = require "repspace.base.text"
local trainer = require "repspace.network.trainer"
local wirings = require "repspace.network.wiring"

local M = {}

local FORMAT = "repspace series 3"

---@alias rs.Digested { name: string, digest: string }

---Called after each series is trained, so that a lock can record it.
---@type fun(record: { description: string, inputs: string, numerics: integer, networks: rs.Digested[] })[]
M.listeners = {}

---A list of networks, by width and then by repetition.
---@class rs.Series
---@field [integer] rs.Network
---@field data rs.Dataset # less any column that is a target
---@field recipe rs.Recipe
---@field retrained integer # how many attempts `accept` refused
---@field _spec table # the options as they were given
local Series = {}

local metatable

---@param series rs.Series
---@return integer
local function count_diverged(series)
  return series:count(function(net) return net.stop == "diverged" end)
end

---@param nets rs.Network[]
---@param spec table
---@return rs.Series
local function assemble(nets, spec)
  local series = nets --[[@as rs.Series]]
  series.retrained = lists.sum(lists.map(nets, function(net) return net.attempt - 1 end))
  series.data, series.recipe, series._spec = nets[1].data, nets[1].recipe, spec
  -- Networks from a store or a file draw nothing, but still rest on their seeds.
  local net = nets[1]
  while net do
    for _, name in ipairs { "seed", "weight_seed", "order_seed" } do
      if net.recipe[name] then random.announce(net.recipe[name], true) end
    end
    net = net._run.task.base
  end
  return setmetatable(series, metatable)
end

---@param series rs.Series
---@return string
local function headline(series)
  local widths = lists.distinct(lists.map(series, function(net) return net.architecture end))
  local spelt = #widths > 6 and ("%s, %s, ... %s"):format(widths[1], widths[2], widths[#widths])
    or table.concat(widths, ", ")
  local run = series[1]._run
  return ("%s for %s on %s; hidden %s"):format(
    text.count(#series, run.untrained and "untrained network" or "network"),
    text.printable(tasks.title(run.task)),
    text.printable(series.data.name or text.count(#series.data, "sample")),
    spelt
  )
end

---@param series rs.Series
---@return string[]
local function describe_layers(series)
  local wiring = runs.wiring(series[1]._run)
  return wirings.describe(wiring, series.recipe.activation)
end

---@param net rs.Network
local function record_methods(net)
  local recipe, task = net.recipe, net._run.task
  local shares, held_out = recipe.split, "on all the rows"
  if shares.named then
    held_out = ("on all but %d named rows for early stopping and %d for testing"):format(
      #shares.named.validation,
      #shares.named.test
    )
  elseif shares[1] < 1 then
    held_out = ("on %g%% of the %s, with %g%% for early stopping and %g%% for testing"):format(
      100 * shares[1],
      task.kept_together and "values of " .. task.kept_together or "rows",
      100 * shares[2],
      100 * shares[3]
    )
  end
  local hidden = lists.distinct(lists.pluck(lists.head(runs.wiring(net._run).layers, #net._run.widths), "activation"))
  methods.record(
    "Networks with %s hidden units and %s outputs were trained%s%s by %s for at most %d epochs, each %s.",
    #hidden > 0 and table.concat(hidden, " and ") or task.base and "frozen" or "no",
    recipe.output,
    recipe.shuffle_targets and " to shuffled targets" or "",
    recipe.loss and " on squared error" or "",
    optimisers.TITLES[recipe.optimiser],
    recipe.epochs,
    held_out
  )
  if task.wiring.recurrent then
    local steps = recipe.through and text.count(recipe.through, "step") or "all the steps"
    methods.record("Errors in recurrent layers were propagated back through %s of time (Werbos 1990).", steps)
  end
  if recipe.accept then
    methods.record "A network that failed a criterion, which saw no test rows, was retrained with the same test rows."
  end
end

---A digest of all that the layers are given: the numbers, any labels that they read, and any sequences.
---@param task rs.Task
---@return string
local function digest_inputs(task)
  local names = task.data.naming
  local parts = lists.map(
    lists.append(tasks.labels_read(task), { task.sequence }),
    function(label) return table.concat(names:codes(names:label(label)), " ") end
  )
  local numbers = matrix_core.digest(task.data.inputs)
  return #parts == 0 and numbers or files.sha256(numbers .. table.concat(parts, "\n"))
end

---@param list rs.Run[]
---@param spec table
---@return rs.Series
local function train(list, spec)
  local task = list[1].task
  local series = assemble(trainer.train(list, task.recipe, "training " .. text.printable(tasks.title(task))), spec)
  record_methods(series[1])
  if series.retrained > 0 and not list[1].untrained then
    local refused = #lists.filter(series, function(net) return net.attempt > 1 end)
    check.warn(
      "accept had %d of %d networks retrained, %s in all",
      refused,
      #series,
      text.count(series.retrained, "time")
    )
  end
  local diverged = count_diverged(series)
  if diverged > 0 then
    check.warn("%d of %s diverged; lower the rate from %g", diverged, text.count(#series, "network"), task.recipe.rate)
  end
  for _, listener in ipairs(M.listeners) do
    listener {
      description = headline(series) .. "; " .. table.concat(recipes.settings(task.recipe), ", ") .. table.concat(
        lists.append({ "" }, describe_layers(series)),
        "; "
      ),
      numerics = optimisers.numerics(task.recipe.optimiser),
      inputs = digest_inputs(task),
      networks = lists.map(series, function(net) return { name = net.name, digest = net.digest } end),
    }
  end
  return series
end

---@param task rs.Task
local function warn_of_seen_rows(task)
  local base = task.recipe.frozen and task.recipe.frozen[1]
  if not base or base.recipe.autoencoder or task.split[3] == 0 then return end
  if networks.has_samples(base, task.data) then
    if runs.keeps_split(task, base) then return end
    check.warn "this split is not the frozen networks', so test rows trained those; omit split, split_by and stratify"
    return
  end
  local repeats, telling = samples.repeating(base, base.split.train, task.data)
  local tested = runs.keeps_split(task, base) and base.split.test or lists.range(1, #task.data)
  local count = #lists.filter(tested, function(row) return repeats[row] end)
  if count > 0 and telling then
    check.warn(
      "%s repeat some that trained the frozen networks, so test scores may be too high",
      text.count(count, "row")
    )
  end
end

---Refuses a series whose networks could not all be held, before any is trained.
---@param task_list rs.Task[]
local function check_memory(task_list)
  local recipe, bytes = task_list[1].recipe, 0.0
  for _, task in ipairs(task_list) do
    for _, widths in ipairs(recipe.hidden) do
      bytes = bytes + runs.bytes_kept(task, widths) * recipe.repeats
    end
  end
  runtime.check_memory(bytes, "a series of " .. text.count(#task_list * #recipe.hidden * recipe.repeats, "network"))
end

---@param task rs.Task
---@return string? label # that is nested in a target, if the recipe has not said whether to split by it
---@return string? target
local function unsettled_label(task)
  local data, split_by = task.data, task.recipe.split_by
  if split_by == false or task.recipe.split[1] == 1 then return nil end
  -- A column of subjects' numbers is read as an input.
  for _, column in ipairs(data.inputs.cols > 1 and data.features or {}) do
    if not column:find "%d" and properties.standard(column) == "subject" then
      data = data:with_column_as_label(column)
    end
  end
  local names, targets, numeric = tasks.with_targets(task, data)
  local nested, target = splits.nested_label(names, targets, numeric, tasks.labels_read(task))
  if nested and task.kept_together and splits.keeps_together(names, task.kept_together, nested) then return nil end
  return nested, target
end

---@param spec any
---@param given any # the options that the script has just given
---@param wanted? fun(run: rs.Run): any
---@return rs.Series
local function plan_and_train(spec, given, wanted)
  local recipe, list = recipes.check(spec), {}
  local shared = tasks.prepare(recipe)
  recipes.refuse_unused(given, recipe, shared.wiring)
  local nested, target = unsettled_label(shared)
  if nested and target then splits.refuse(nested, target, "split_by", recipe.split_by) end
  warn_of_seen_rows(shared)
  tasks.check_precision(shared)
  local function on_top(base) return tasks.on_top_of(shared, base) end
  local task_list = recipe.frozen and lists.map(recipe.frozen, on_top) or { shared }
  check_memory(task_list)
  for _, task in ipairs(task_list) do
    for _, widths in ipairs(recipe.hidden) do
      for repetition = 1, recipe.repeats do
        list[#list + 1] = { task = task, widths = widths, repetition = repetition, attempt = 1 }
      end
      if recipe.start then runs.problem(list[#list]) end -- Checks the shapes of given weights before any training.
    end
  end
  return train(wanted and lists.filter(list, wanted) or list, recipes.amend(spec, {}))
end

---Trains networks by backpropagation, several of each width, in parallel. Their layers may be sigmoid (logistic), tanh,
---ReLU or linear; none, as in a perceptron; or recurrent, as in Elman's. The same data and options give the same
---networks, bit for bit, on any machine.
---@param spec rs.SeriesSpec
---@return rs.Series
function M.new(spec) return plan_and_train(spec, spec) end

---@param run rs.Run
---@return string
local function place_in_series(run)
  return ("%s %d %s"):format(recipes.spell_widths(run.widths), run.repetition, run.task.base and run.task.base.name)
end

---Trains the same networks with some options changed, such as `nets:with{activation = "relu"}`. Snapshots give
---snapshots at the same epochs.
---@param changes rs.SeriesSpec
---@return rs.Series
function Series:with(changes)
  local spec = recipes.amend(self._spec, changes)
  local present = lists.positions(lists.map(self, function(net) return place_in_series(net._run) end))
  local resized = changes and (changes.hidden or changes.layers or changes.repeats or changes.frozen)
  local nets =
    plan_and_train(spec, changes, not resized and function(run) return present[place_in_series(run)] end or nil)
  if not self[1].epoch then return nets end
  local epochs = lists.positions(lists.pluck(self, "epoch"))
  return nets:snapshots():where(function(net) return epochs[net.epoch] or changes and changes.snapshots end)
end

---The same networks as they were before training. Frozen layers stay as they are.
---@return rs.Series
function Series:untrained()
  local function start(net) return fields.merge(net._run, { untrained = true, start = net._trained.start }) end
  local nets = train(lists.map(self, start), self._spec)
  for i, net in ipairs(self) do
    nets[i].epoch = net.epoch
  end
  return nets
end

---Each network at each epoch in the option `snapshots`, with that epoch as `net.epoch`. Once a network has stopped,
---its snapshots are the network that was kept.
---@return rs.Series
function Series:snapshots()
  local all = lists.flatten(lists.map(self, networks.snapshots))
  if #all == 0 then check.fail "these networks have no snapshots; train with snapshots = {0, 10, 100}, say" end
  return assemble(all, self._spec)
end

---A layer of each network.
---@param layer? rs.Layer # default "hidden"
---@param data? rs.Dataset # new samples; default: their own
---@return rs.Space[]
function Series:spaces(layer, data)
  return lists.map(self, function(net) return net:space(layer, data) end)
end

---The networks for which a function holds.
---@param test fun(net: rs.Network, index: integer): any
---@return rs.Series
function Series:where(test)
  local nets = lists.filter(self, check.callable("the test", test))
  if #nets == 0 then check.fail("none of the %d networks passes the test; ask less of them", #self) end
  return assemble(nets, self._spec)
end

---How many networks a function holds for, which may be none.
---@param test fun(net: rs.Network, index: integer): any
---@return integer
function Series:count(test) return #lists.filter(self, check.callable("the test", test)) end

---A number for each network.
---@param series rs.Series
---@param property any
---@return number[]
local function numbers(series, property)
  check.that(
    type(property) == "string" or type(property) == "function",
    "the property",
    property,
    "a name or a function"
  )
  return lists.map(series, function(net)
    ---@type any
    local value
    if type(property) == "function" then
      value = property(net)
    else
      value = fields.follow(net, property)
    end
    local name = ("%s of the network %s"):format(
      type(property) == "string" and text.show(property) or "the result",
      net.name
    )
    return check.that(type(value) == "number", name, value, 'a numeric property, such as "epochs" or "accuracy.test"')
  end)
end

---The mean of a property over the networks: `nets:mean("accuracy.test")`.
---@param property string|fun(net: rs.Network): number
---@return number
function Series:mean(property) return lists.mean(numbers(self, property)) end

---A row for each network: its width, epochs, reason to stop and scores. With several targets, `baseline` is the
---accuracy on all rows of always giving the commonest answer.
---@return rs.Table
function Series:table()
  local measure = self[1].accuracy and "accuracy" or "explained"
  local parts = lists.filter({ "all", "train", "validation", "test" }, function(part) return self[1][measure][part] end)
  local columns, with_baseline =
    { "name", "hidden", "epochs", "stop", table.unpack(parts) }, scores.needs_baseline(self[1])
  local listing = results.new { columns = lists.append(columns, { with_baseline and "baseline" or nil }) }
  for _, net in ipairs(self) do
    local cells = lists.map(parts, function(part) return net[measure][part] or (0 / 0) end)
    cells[#cells + 1] = with_baseline and net.baseline.all or nil
    listing:add { net.name, net.architecture, net.epochs, net.stop, table.unpack(cells) }
  end
  return listing
end

---Writes the networks, with their data and recipe, to one NPZ file that `rs.load_series` reads.
---@param path string
function Series:save(path) archive.write(check.string("the path", path), FORMAT, portable.pack(self)) end

---Reads a series that `nets:save` wrote, without training.
---@param path string
---@return rs.Series
function M.load(path)
  local nets = portable.unpack(archive.read(check.string("the path", path), FORMAT, "a saved series"))
  local spec = recipes.as_if_given(nets[1].recipe)
  -- Version 0.1 split by rows without asking, and the controls of such a series must do the same.
  if unsettled_label(nets[1]._run.task) then spec.split_by = false end
  return assemble(nets, spec)
end

function Series:__tostring()
  local settings, lines = recipes.settings(self.recipe), { "series of " .. headline(self) }
  for first = 1, #settings, 5 do
    lines[#lines + 1] = text.printable(table.concat(settings, ", ", first, math.min(first + 4, #settings)))
  end
  lists.append(lines, lists.map(describe_layers(self), function(line) return text.printable(line) end))
  local measure = self[1].accuracy and "accuracy" or "explained"
  local function spelt(score)
    local tested = self[1][score].test and (" (test %.3f)"):format(self:mean(score .. ".test")) or ""
    return ("%.3f%s"):format(self:mean(score .. ".all"), tested)
  end
  local retrained = self.retrained > 0 and ", retrained " .. text.count(self.retrained, "time") or ""
  lines[#lines + 1] = ("mean %s %s, %.0f epochs%s"):format(
    scores.measure(self[1]),
    spelt(measure),
    self:mean "epochs",
    retrained
  )
  lines[#lines + 1] = scores.needs_baseline(self[1]) and "always the commonest answer: " .. spelt "baseline" or nil
  local diverged = count_diverged(self)
  lines[#lines + 1] = diverged > 0 and diverged .. " diverged" or nil
  return table.concat(lines, "\n  ")
end

function Series:__plain() return { recipe = recipes.settings(self.recipe), networks = lists.copy(self) } end

metatable = class.define { kind = "series", noun = "a series", variable = "nets", methods = Series }

return M
