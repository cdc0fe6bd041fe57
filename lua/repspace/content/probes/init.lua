-- rs.probe: how well a cross-validated linear read-out predicts a label from a space, beside its controls. It tests
-- for unexploited content (Townsend 2023, section 3.4).
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local comparison = require "repspace.similarity.comparison"
local content_core = require "repspace.core.content"
local cross_validation = require "repspace.similarity.folds"
local fields = require "repspace.base.fields"
local linear = require "repspace.content.probes.linear"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local networks = require "repspace.content.networks"
local progress = require "repspace.base.progress"
local properties = require "repspace.geometry.properties"
local random = require "repspace.numbers.random"
local repeats = require "repspace.similarity.repeats"
local results = require "repspace.results.table"
local sides = require "repspace.similarity.sides"
local spaces = require "repspace.geometry.space"
local network_samples = require "repspace.network.samples"
local splits = require "repspace.network.split"
local text = require "repspace.base.text"
local uncertainty = require "repspace.content.uncertainty"

local tasks = require "repspace.network.task"
local received = require("repspace.network.network").received

local M = {}

local CONTROLS = { "input", "untrained", "shuffled", "chance" }

---A mean and its 95% interval: over the samples, and over the spaces if there are several.
---@class rs.ProbeScore
---@field mean number # accuracy from 0 to 1, or for numbers the fraction of variance explained
---@field low number
---@field high number

---How well a label can be read, beside the controls that were asked for and apply.
---@class rs.Probe: rs.ProbeScore
---@field label string
---@field measure "accuracy"|"R2"
---@field baseline number # the score of ignoring the space: the commonest class's share, or an R2 of 0
---@field over string # what the intervals generalise over, such as "networks and rows"
---@field method string # of the intervals
---@field samples? rs.Samples # which of the networks' samples were scored
---@field predictions? (string|number)[] # for one space: every sample's, made by a read-out that had not seen it
---@field input? rs.ProbeScore # the networks' inputs, as they were scaled
---@field untrained? rs.ProbeScore # the networks before training
---@field shuffled? rs.ProbeScore # networks trained on shuffled labels
---@field chance? rs.ProbeScore # the same spaces, with the probed label shuffled
---@field learned? rs.ProbeScore # trained less untrained
---@field package _readings rs.Reading[]
---@field package _controls table<string, rs.Reading[]> # in the same order
local Probe = {}

---@class rs.ProbeOptions
---@field label? string # what to read; default the space's own
---@field numeric? boolean # read the label as a number, by ridge regression; default false
---@field folds? integer # default 5
---@field group? string|false # a label, such as "person", whose rows stay in one fold; default a network's `sequence`
---@field layer? rs.Layer # for networks; default "hidden"
---@field data? rs.Dataset # for networks: new samples, on which they and their controls are run
---@field samples? rs.Samples # for networks and their spaces, which are scored; default "test"
---@field controls? string[] # any of "input", "untrained", "shuffled" and "chance"; default all that apply
---@field over? "both"|"networks"|"subjects" # the last two take the rows as fixed; default "both"
---@field seed? integer # default 1

---@class rs.Reading: rs.Observation
---@field name string
---@field properties rs.Properties # its space's, with its layer
---@field numeric boolean
---@field baseline number
---@field predictions (string|number)[]

---A space, and the rows of it that are scored.
---@class rs.Probed
---@field space rs.Space
---@field rows integer[]
---@field network? rs.Network # whose split chose the rows
---@field layer? integer|string # if some network is probed at several
---@field unit any # the same for spaces that are not independent
---@field group? string|false # the label whose rows stay in one fold
---@field stimuli? (string|integer)[] # for each row, a key that it shares with those that stay in its fold
---@field together? string # what such rows are, as in "stimulus"

local metatable

---Assigns the samples to folds, class by class so that each fold has its part; or whole groups.
---@param probed rs.Probed
---@param truth number[]
---@param most integer
---@param stream rs.Random
---@return integer[] folds
---@return integer count
local function assign_folds(probed, truth, most, stream)
  local group, stimuli = probed.group, probed.stimuli
  local units = group and probed.space.naming:members(group)
    or lists.pick(lists.group(lists.range(1, #truth), function(row) return stimuli and stimuli[row] or row end))
  if #units < 3 then check.fail("got %s; give at least three", text.count(#units, group and "group" or "sample")) end
  -- Units are assigned in the order of their classes, and within one, at random.
  local shuffled, count = lists.positions(stream:permutation(#units)), math.min(most, #units)
  local classes = lists.map(shuffled, function(unit) return truth[units[unit][1]] end)
  local order = lists.pick(shuffled, content_core.rising(matrix.column(classes)))
  return cross_validation.deal(lists.pick(units, order), count), count
end

---@param names rs.Naming
---@param label string
---@param numeric boolean
---@return number[]
local function truth_of(names, label, numeric)
  if #names.categories[label] < 2 then check.fail("all samples have the same %s; probe a label that varies", label) end
  if not numeric then return names:codes(label) end
  return lists.map(names.labels[label], function(name)
    local number = tonumber(name)
    check.that(number and math.abs(number) < math.huge, "a category", name, "numbers, or leave `numeric` out")
    return number
  end)
end

---@param probed rs.Probed
---@param points rs.PreparedPoints
---@param options table
---@param shuffle? integer # names a shuffling of the label
---@return { truth: number[], predictions: number[], label: string }
local function cross_validate(probed, points, options, shuffle)
  local space = probed.space
  local label, stream = spaces.category_label(space, options.label), options.stream
  local truth, method =
    truth_of(space.naming, label, options.numeric), options.numeric and linear.numbers or linear.classes
  truth = shuffle and stream:fork("chance", shuffle):shuffle(truth) or truth
  local folds, count = assign_folds(probed, truth, options.folds, stream:fork "folds")
  local predictions = linear.predict(method, points, truth, folds, count)
  return { truth = truth, predictions = predictions, label = label }
end

---Each row's part in R2 = 1 - sum (y - prediction)^2 / sum (y - mean y)^2. Their mean is R2.
---@param errors rs.Matrix # predictions less the truth
---@param truth rs.Matrix # of all the rows
---@param rows integer[] # those that are scored
---@return rs.Matrix
local function explained(errors, truth, rows)
  local squares = (truth - truth:mean()) ^ 2
  local spread = squares:slice(rows):mean()
  return 1 - errors ^ 2 / (spread > 0 and spread or squares:mean())
end

---@param probed rs.Probed
---@param fit table # from `cross_validate`
---@param options table
---@return rs.Reading
local function read(probed, fit, options)
  local names, rows, truth = probed.space.naming, probed.rows, matrix.column(fit.truth)
  local errors = (matrix.column(fit.predictions) - truth):slice(rows)
  local scores = options.numeric and explained(errors, truth, rows) or 1 - errors:sign():abs()
  local together = probed.group or probed.network and networks.split_by(probed.network)
  local scored = uncertainty.scored(names, rows, names.labels[together] and together)
  if probed.stimuli then
    scored.keys, scored.together = lists.pick(probed.stimuli, rows), probed.together
  end
  local sizes = matrix.column(lists.map(names:members(fit.label), function(members) return #members end))
  return {
    name = probed.space.name or "unnamed",
    properties = fields.merge(probed.space.properties or {}, { layer = probed.layer }),
    unit = probed.unit,
    numeric = options.numeric,
    value = scores:mean(),
    scores = scores,
    scored = uncertainty.samples_rows(options.over) and scored or nil,
    baseline = options.numeric and 0.0 or sizes:max() / names.count,
    predictions = options.numeric and fit.predictions or lists.pick(names.categories[fit.label], fit.predictions),
  }
end

---Reads each space in turn, so that only one is in memory.
---@param title string
---@param list rs.Probed[]
---@param options table
---@param by_chance? boolean # whether to read a shuffled label too
---@return rs.Reading[] readings
---@return rs.Reading[] chance
local function read_all(title, list, options, by_chance)
  local bar <close>, fit, readings, chance = progress("Probing " .. title), nil, {}, {}
  for i, item in ipairs(list) do
    bar:update((i - 1) / #list)
    local repeated = i > 1 and rawequal(item.space, list[i - 1].space)
    local points = (by_chance or not repeated) and linear.prepare(item.space) --[[@as rs.PreparedPoints]]
    fit = repeated and fit or cross_validate(item, points, options)
    readings[i] = read(item, fit, options)
    chance[i] = by_chance and read(item, cross_validate(item, points, options, i), options) or nil
  end
  return readings, chance
end

---@param readings rs.Reading[]
---@param less? rs.Reading[] # to subtract, one by one
---@return rs.ProbeScore
local function summary(readings, less)
  local numeric = readings[1].numeric
  local observations = lists.map(
    readings,
    function(each, i)
      return less and fields.merge(each, { value = each.value - less[i].value, scores = each.scores - less[i].scores })
        or each
    end
  )
  local mean, low, high =
    uncertainty.of_mean(observations, not numeric and (less and "difference" or "fraction") or nil)
  local least, most = numeric and -math.huge or less and -1.0 or 0.0, numeric and less and math.huge or 1.0
  return { mean = mean, low = math.max(low, least), high = math.min(high, most) }
end

---The rows of a space that are among its network's chosen samples. Of new data, all that it did not learn are tests.
---@param space rs.Space
---@param samples? rs.Samples
---@return integer[]
local function scored_rows(space, samples)
  local net, all = space.network, lists.range(1, #space)
  if samples == "all" or not (net or samples) then return all end
  if not net then check.fail "`samples` is for networks and their spaces; leave it out" end
  local names = (space._data or net.data).naming
  local rows = rawequal(names, net.data.naming) and networks.rows(net, samples or "test")
    or check.choice("samples of new data", samples or "test", { "test", "all" })
      and networks.unseen_rows(net, space._data, networks.split_by(net))
  if #rows == 0 then
    check.fail 'the network learned from the inputs or group of every new sample; to score them, add samples = "all"'
  end
  if rawequal(space.naming, names) then return rows end
  local chosen = names.ids and space.ids and lists.positions(lists.pick(names.ids, rows))
  rows = lists.filter(all, function(row) return chosen and chosen[space.ids[row]] end)
  if #rows == 0 then
    local remedy = 'probe the whole network, or choose samples = "all" to score any that it learned too'
    check.fail("no point of this space is known to be a %s sample of its network; %s", samples or "test", remedy)
  end
  return rows
end

---The label whose rows stay in one fold. Where one is nested in the probed label, a network's `split_by` has said.
---Otherwise it is the network's `sequence`.
---@param space rs.Space
---@param options table
---@return string|false|nil
local function fold_group(space, options)
  local names, label = space.naming, spaces.category_label(space, options.label)
  if options.group ~= nil then return options.group and names:label(options.group) end
  local net = space.network
  local group = networks.check_nesting(names, { label }, options.numeric, net) and networks.split_by(net)
    or net and network_samples.sequence(net, names)
  if group == label and not options.numeric then
    check.fail("folds keep each %s whole, so none could be recognised; add group = false", text.printable(label))
  end
  return type(group) == "string" and names:label(group)
end

---Rows that have the same point and label repeat one stimulus, whose label a read-out could learn by heart. But a point
---with several labels is no one stimulus, and a class with fewer points than folds needs them all to be learned.
---@param space rs.Space
---@param options table
---@return (string|integer)[]? # nil if none is repeated
local function stimuli_of(space, options)
  local copies = cross_validation.copies { metric = "euclidean", numbers = space._numbers }
  if #copies == #space then return nil end
  local codes = space.naming:codes(spaces.category_label(space, options.label))
  local by_class, classes = lists.group(
    copies,
    function(rows) return #lists.distinct(lists.pick(codes, rows)) == 1 and (options.numeric or codes[rows[1]]) end
  )
  local keys = lists.copy(space.naming.ids or lists.range(1, #space))
  for _, points in ipairs(lists.pick(by_class, classes)) do
    for _, rows in ipairs(#points >= options.folds and points or {}) do
      for _, row in ipairs(rows) do
        keys[row] = keys[rows[1]]
      end
    end
  end
  return lists.find_repeat(keys) and keys or nil
end

---Folds of whole groups are no test on new ones, if the network has learned each group's answer.
---@param space rs.Space
---@param group string
local function refuse_learned_groups(space, group)
  local net, names = space.network, space.network.data.naming
  if group == networks.split_by(net) or not names.labels[group] then return end
  if not lists.find_repeat(lists.flatten { names.categories[group], space.naming.categories[group] }) then return end
  local with_targets, targets, numeric = tasks.with_targets(net._run.task, net.data)
  for _, target in ipairs(targets) do
    if target ~= group and splits.is_nested(with_targets, group, target, numeric) then
      local layout = "the network learned the %s of every %s, so none is new to it; train with split_by = %s"
      check.fail(layout, text.printable(target), text.printable(group), text.show(group))
    end
  end
end

---@param source any
---@param options table
---@return rs.Probed[]
local function to_probe(source, options)
  local list = (options.layer or options.data)
    and lists.map(networks.list(source), function(net) return net:space(options.layer, options.data) end)
  list = list or sides.list(source)
  local layered = lists.find_repeat(lists.map(list, function(space) return space.network or {} end))
  return lists.map(list, function(space)
    check.that(class.kind(space) == "space", "what is probed", space, "a space, whose points have coordinates")
    local rows, group = scored_rows(space, options.samples), fold_group(space, options)
    if group and space.network and (options.samples or "test") == "test" then refuse_learned_groups(space, group) end
    local layer, unit = layered and space.layer or nil, repeats.unit(space)
    local probed = { space = space, rows = rows, network = space.network, layer = layer, unit = unit, group = group }
    if options.group == nil and not space.network then
      probed.stimuli, probed.together = stimuli_of(space, options), "stimulus"
    elseif options.group == nil and not group and network_samples.sequence(space.network, space.naming) == true then
      probed.stimuli, probed.together = network_samples.stretches(#space, options.folds), "stretch of time"
    end
    return probed
  end)
end

---@param net rs.Network
---@return string # the same for a network, its snapshots and its controls
local function place_of(net) return ("%s, %s #%d"):format(net.lineage, net.architecture, net.repetition) end

---For each control that has spaces of its own, a function that gives them, to be scored on the same rows.
---@param source any
---@param probed rs.Probed[]
---@param options table
---@return table<string, fun(): rs.Probed[]>
local function control_spaces(source, probed, options)
  local kind, makers = class.kind(source), {}
  local function beside(space_for)
    return lists.map(probed, function(item, i) return fields.merge(item, { space = space_for(item.network, i) }) end)
  end
  if kind == "network" or kind == "series" then
    function makers.input()
      local inputs = received(probed[1].network, options.data)
      return beside(function() return inputs end)
    end
  end
  if kind ~= "series" then return makers end
  function makers.untrained()
    local nets = source:untrained()
    return beside(function(_, i) return nets[i]:space(options.layer, options.data) end)
  end
  makers.shuffled = not source.recipe.autoencoder
    and function()
      local nets = source:with { shuffle_targets = true, accept = false }
      local places = lists.positions(lists.map(nets, place_of))
      return beside(function(net) return nets[places[place_of(net)]]:space(options.layer, options.data) end)
    end
  return makers
end

---@param options table
---@param group? string|false
---@param samples? rs.Samples
local function record_method(options, group, samples)
  methods.record(
    "A label was read by %s in up to %d folds%s, with the penalty chosen on an inner fold%s.",
    options.numeric and "ridge regression (Hoerl and Kennard 1970)" or "linear discriminant analysis (Fisher 1936)",
    options.folds,
    group and " that kept each " .. group .. " whole" or "",
    samples and ", and scored on " .. networks.SAMPLE_NAMES[samples] or ""
  )
end

---Reads a label from any space by a cross-validated linear read-out, beside its controls.
---A network and its controls are scored on its test samples, since it can memorise any label of the others.
---@param source rs.Side # spaces, a data set, a network, or a series, which has the most controls
---@param options? rs.ProbeOptions|string # or just the label
---@return rs.Probe
function M.new(source, options)
  local none = check.NONE
  local chosen = check.options(type(options) == "string" and { label = options } or options, {
    label = none,
    numeric = false,
    folds = 5,
    group = none,
    layer = none,
    data = none,
    samples = none,
    controls = none,
    over = "both",
    seed = 1,
  })
  chosen.folds, chosen.stream = check.integer("folds", chosen.folds, 3), random.new(chosen.seed)
  local probed = to_probe(source, chosen)
  local makers = control_spaces(source, probed, chosen)
  local available = lists.filter(CONTROLS, function(name) return name == "chance" or makers[name] end)
  local wanted = lists.map(
    check.list("controls", chosen.controls or available),
    function(name) return check.choice("control", name, available) end
  )
  chosen.label = spaces.category_label(probed[1].space, chosen.label)
  ---@type table<string, any>
  local probe = { label = chosen.label, measure = check.boolean("numeric", chosen.numeric) and "R2" or "accuracy" }
  local of_networks = lists.any(probed, function(item) return item.network end)
  probe.samples = of_networks and (chosen.samples or "test") or nil
  local by_chance = lists.any(wanted, function(name) return name == "chance" end)
  local readings, chance = read_all(text.count(#probed, "space"), probed, chosen, by_chance)
  probe._readings, probe._controls = readings, {}
  local overall = summary(probe._readings)
  probe.mean, probe.low, probe.high = overall.mean, overall.low, overall.high
  probe.baseline = lists.mean(lists.pluck(probe._readings, "baseline"))
  record_method(chosen, probed[1].stimuli and probed[1].together or probed[1].group, probe.samples)
  probe.over, probe.method = uncertainty.describe(probe._readings, of_networks and "networks" or "spaces")
  probe.predictions = #probed == 1 and probe._readings[1].predictions or nil
  for _, name in ipairs(wanted) do
    local control = name == "chance" and chance or read_all(name, makers[name](), chosen)
    probe[name], probe._controls[name] = summary(control), control
    if name == "untrained" then probe.learned = summary(readings, control) end
  end
  return setmetatable(probe, metatable)
end

---The properties in which the spaces differ.
---@param probe rs.Probe
---@return string[]
local function varying_properties(probe)
  local shared = properties.shared(probe._readings) or {}
  return lists.filter(properties.names(probe._readings), function(name) return shared[name] == nil end)
end

---A row for each value of some properties, as in `probe:by "layer"`, with the interval over the spaces that share it.
---@param ... string # the properties' names
---@return rs.Table
function Probe:by(...)
  local names, readings = { ... }, self._readings
  local controls = lists.filter(CONTROLS, function(name) return self._controls[name] end)
  local known = properties.names(readings)
  if #known == 0 then check.fail "the spaces have no properties; give them some with rs.spaces, or use probe:each()" end
  for k = 1, math.max(#names, 1) do
    names[k] = check.choice("property", type(names[k]) == "string" and properties.standard(names[k]) or names[k], known)
  end
  local found = results.new { columns = lists.flatten { names, { self.measure, "low", "high" }, controls }, digits = 3 }
  local function add_rows(places, cells)
    local these, name = lists.pick(readings, places), names[#cells + 1]
    if name then
      local values, rows = comparison.group(
        these,
        lists.pluck(these, "name"),
        function(one) return one.properties[name] or "" end
      )
      for _, value in ipairs(values) do
        add_rows(lists.pick(places, rows[value]), lists.flatten { cells, { value } })
      end
      return
    end
    local score = summary(these)
    local means = lists.map(
      controls,
      function(each) return uncertainty.mean(lists.pick(self._controls[each], places)) end
    )
    found:add(lists.flatten { cells, { score.mean, score.low, score.high }, means })
  end
  add_rows(lists.range(1, #readings), {})
  return found
end

---The score and its interval, beside each control's. Spaces of several layers, regions or times give a row for each,
---and for each model; seeds and subjects are pooled.
---@return rs.Table
function Probe:table()
  local varying = varying_properties(self)
  local parts = lists.filter(
    varying,
    function(name) return properties.WITHIN[name] and not properties.REPEATS[name] end
  )
  if #parts > 0 then
    local models = lists.filter(varying, function(name) return name == "model" end)
    return self:by(table.unpack(lists.append(models, parts)))
  end
  local found = results.new { columns = { "read from", self.measure, "low", "high" }, digits = 3 }
  found:add { self.untrained and "trained" or "space", self.mean, self.low, self.high }
  for _, name in ipairs { "input", "untrained", "shuffled", "chance", "learned" } do
    if self[name] then found:add { name, self[name].mean, self[name].low, self[name].high } end
  end
  return found
end

---Each space's own score, with its interval over the samples.
---@return rs.Table
function Probe:each()
  local found = results.new { columns = { "space", self.measure, "low", "high" }, digits = 3 }
  for _, reading in ipairs(self._readings) do
    local score = summary { reading }
    found:add { reading.name, score.mean, score.low, score.high }
  end
  return found
end

function Probe:__tostring()
  local label = self.label == "" and "the categories" or text.printable(self.label)
  local line = ("linear read-out of %s from %s"):format(label, text.count(#self._readings, "space"))
  if self.samples then line = line .. ", scored on " .. networks.SAMPLE_NAMES[self.samples] end
  return ("%s; baseline %.3f\n%s\n%s"):format(line, self.baseline, uncertainty.caption(self), self:table())
end

function Probe:__plain() return fields.merge(uncertainty.plain(self), { baseline = self.baseline }) end

metatable = class.define { kind = "probe", noun = "a probe", methods = Probe }

return M
