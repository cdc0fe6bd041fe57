-- rs.intervene, rs.lesion and rs.walk: each changes hidden states and runs the rest of the network on them.
local check = require "repspace.base.check"
local hidden_states = require "repspace.content.probes.hidden_states"
local forward = require "repspace.network.forward"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local measurements = require "repspace.content.measurements"
local methods = require "repspace.results.methods"
local networks = require "repspace.content.networks"
local runtime = require "repspace.core.runtime"
local scores = require "repspace.network.scores"
local text = require "repspace.base.text"

local M = {}

local ROW_BYTES = 700

---Changes the hidden states in any way, and measures the accuracy of the rest of the network. In a recurrent layer the
---function is called for each step of time, and the layer reads its result at the next.
---@param source rs.Networks
---@param change fun(states: rs.Matrix, net: rs.Network, rows: integer[]): rs.MatrixLike # keeps their shape
---@param options? rs.InterventionOptions
---@return rs.Measurements # `accuracy`, `intact` and `drop`
function M.intervene(source, change, options)
  check.callable("the second argument", change)
  local chosen = hidden_states.options(options, {})
  local rows = lists.map(networks.list(source), function(net)
    local hidden = hidden_states.new(net, chosen)
    local function checked(states, of_rows)
      local changed = matrix.keep("the function's result", change(states:copy(), net, lists.copy(of_rows)))
      if changed.rows ~= states.rows or changed.cols ~= states.cols then
        local layout = "the function gave %d x %d numbers for %d x %d; keep the shape of the states"
        check.fail(layout, changed.rows, changed.cols, states.rows, states.cols)
      end
      return changed
    end
    local intact = hidden:correct()
    local row = hidden:row(hidden:correct(checked), "drop", intact)
    row.intact, row._scores.intact = intact:mean(), intact
    return row
  end)
  methods.record(
    "The hidden states were changed, and the rest of each network was scored on %s.",
    networks.SAMPLE_NAMES[chosen.samples]
  )
  return measurements.new({
    title = "accuracy after the change",
    keys = {},
    measures = { "accuracy", "intact", "drop" },
    ranges = hidden_states.RANGES,
    kinds = hidden_states.KINDS,
    rows = rows,
  }, chosen)
end

---@class rs.LesionOptions: rs.InterventionOptions
---@field units? integer|integer[] # to lesion together; by default each unit is lesioned alone
---@field value? "mean"|number # what a lesioned unit is held at; default "mean", its own over the training samples

---Holds hidden units still, and measures the accuracy of the rest of the network.
---@param source rs.Networks
---@param options? rs.LesionOptions
---@return rs.Measurements # `accuracy` and `drop`, for each `unit` or for the `units` together
function M.lesion(source, options)
  local chosen, rows = hidden_states.options(options, { units = check.NONE, value = "mean" }), {}
  local level = chosen.value ~= "mean" and check.number('value (unless "mean")', chosen.value)
  local together = type(chosen.units) == "number" and { chosen.units }
    or chosen.units and check.list("units", chosen.units)
  for _, net in ipairs(networks.list(source)) do
    local hidden = hidden_states.new(net, chosen)
    local width, held, intact = hidden.states.cols, level or hidden.training:mean(1), hidden:correct()
    local function moves(states) return held - states end
    local function add_row(name, correct)
      rows[#rows + 1] = hidden:row(correct, "drop", intact)
      rows[#rows].unit = name
    end
    if together then
      local lesioned = matrix.new(1, width)
      for _, unit in ipairs(together) do
        lesioned:set(1, check.integer("a unit", unit, 1, width), 1)
      end
      local name = #together == 1 and together[1] or table.concat(together, " ")
      add_row(name, hidden:correct(function(states) return states + moves(states) * lesioned end))
    else
      local axes = matrix.new(width, width)
      for unit = 1, width do
        axes:set(unit, unit, 1)
      end
      local function unmoved(states) return states end
      for unit, correct in ipairs(hidden:after_moves(unmoved, moves, axes, { exact = level == 0 })) do
        add_row(unit, correct)
      end
    end
  end
  methods.record(
    "Hidden units were lesioned by holding them at %s, and the networks were scored on %s.",
    level and text.exact(level) or "their training means",
    networks.SAMPLE_NAMES[chosen.samples]
  )
  return measurements.new({
    title = "accuracy after a lesion",
    keys = { "unit" },
    measures = { "accuracy", "drop" },
    ranges = hidden_states.RANGES,
    kinds = hidden_states.KINDS,
    rows = rows,
  }, chosen)
end

---@class rs.WalkOptions
---@field from string|number # the category whose prototype the walk starts at
---@field to string|number
---@field steps? integer # default 20
---@field layer? rs.Layer # a hidden layer, whose states must settle the outputs; default the last
---@field target? string # whose outputs are read; default the first
---@field label? string # whose categories `from` and `to` are; default the target
---@field samples? rs.Samples # whose means are the prototypes; default "test"
---@field over? "both"|"networks" # "networks" takes the rows as fixed; default "both"

---Every network learns the same class sizes, which were sampled. A class's log odds have the variance 1 / in + 1 / out,
---for the counts of rows in and out of it. That moves its output along the logistic curve, and may tip a close choice.
---@param net rs.Network
---@param output number
---@param lead number # of its logit over the best other
---@param size integer
---@return { output: number, chosen: number } # 95% margins
local function margins_of_prior(net, output, lead, size)
  local margin = 1.96 * math.sqrt(1 / size + 1 / (#net.data - size))
  local slope = net.output ~= "tanh" and output * (1 - output) or (1 - output ^ 2) / 2
  return { output = slope * margin, chosen = math.abs(lead) < margin and 0.5 or 0 }
end

---@param net rs.Network
---@param options table
---@param positions rs.Matrix # a column, from 0 to 1
---@param rows table[] # to add to
local function walk_one(net, options, positions, rows)
  local layer, group = networks.hidden_layer(net, options.layer), networks.group(net, options.target)
  local names, label, bypass = net.data.naming, networks.label(net, options), networks.bypass(net, layer)
  if bypass then
    check.fail("%s, which a point between prototypes lacks; walk in a later layer, or use rs.intervene", bypass)
  end
  local codes, scored = names:codes(label), networks.rows(net, options.samples)
  local function prototype(end_name)
    local name = type(options[end_name]) == "number" and text.exact(options[end_name]) or options[end_name]
    local code = check.position(end_name, name, names.categories[label])
    local own = lists.filter(scored, function(row) return codes[row] == code end)
    if #own == 0 then
      local layout = "%s has no %s sample of %s; hold more out with `split`, or train with stratify = true"
      check.fail(layout, text.show(net.name), options.samples, text.show(name))
    end
    return net:space(layer).points:slice(own):mean(1)
  end
  local states = (1 - positions) * prototype "from" + positions * prototype "to"
  local function read_out(logits)
    local outputs = matrix.check_finite("the result", forward.states(net, states, layer, #net.layers, logits))
    outputs = networks.by_class(outputs, group)
    if logits or net.output ~= "logistic" or not group.positive then return outputs end
    return outputs + { lists.map(group.categories, function(name) return name == group.positive and 0 or 1 end) }
  end
  local outputs, logits, places = read_out(false):totable(), read_out(true), positions:tolist()
  local members = lists.members(scores.classes(net, group):tolist(), #group.categories)
  for step, winner in ipairs(logits:argmax(2)) do
    local at_step = logits:row(step)
    local order = lists.rising(at_step)
    for i, name in ipairs(group.categories) do
      local row = { network = net, position = places[step], class = name, output = outputs[step][i] }
      local rival = order[#order] == i and order[#order - 1] or order[#order]
      row.chosen = i == winner and 1.0 or 0.0
      row._added = margins_of_prior(net, row.output, at_step[i] - at_step[rival], #members[i])
      rows[#rows + 1] = row
    end
  end
end

---Walks in a straight line from one category's prototype to another's, and reads the outputs on the way.
---@param source rs.Networks
---@param options rs.WalkOptions
---@return rs.Measurements # for each `position` (0 to 1) and `class`: its `output`, and whether it is `chosen` (0 or 1)
function M.walk(source, options)
  local none = check.NONE
  local chosen = hidden_states.options(options, { from = none, to = none, steps = 20, label = none })
  local steps, rows = check.integer("steps", chosen.steps, 1, 10000), {}
  local ranges = { chosen = measurements.FRACTION, output = measurements.FRACTION }
  local nets = networks.list(source)
  local classes = lists.sum(lists.map(nets, function(net) return #networks.group(net, chosen.target).categories end))
  runtime.check_memory(ROW_BYTES * (steps + 1) * classes, "a walk of so many steps in so many networks")
  for _, net in ipairs(nets) do
    walk_one(net, chosen, matrix.column(lists.range(0, steps)) / steps, rows)
    if net.output == "tanh" then ranges.output = measurements.SIGNED_FRACTION end
  end
  methods.record(
    "The outputs were read along the straight line between two categories' mean hidden states, among %s.",
    networks.SAMPLE_NAMES[chosen.samples]
  )
  return measurements.new({
    title = ("outputs from %s to %s"):format(chosen.from, chosen.to),
    keys = { "position", "class" },
    measures = { "output", "chosen" },
    ranges = ranges,
    kinds = { chosen = "whole", output = ranges.output == measurements.FRACTION and "fraction" or nil },
    rows = rows,
  }, chosen)
end

return M
