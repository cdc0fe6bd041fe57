-- Plots of networks: their training curves, and the weights into their hidden units.
local axes = require "repspace.plot.layout.axis"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local colours = require "repspace.plot.colours"
local figures = require "repspace.plot.figure"
local grid = require "repspace.plot.grid"
local lines = require "repspace.plot.lines"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local networks = require "repspace.content.networks"
local spaces = require "repspace.geometry.space"
local text = require "repspace.base.text"

local M = {}

local NONE, SPLITS, USUAL_UNITS = check.NONE, { "train", "validation" }, 8

---@class rs.TrainingPlotOptions: rs.ChartOptions
---@field log? boolean # the loss is on a logarithmic axis; true

---Draws the training and validation loss against the epoch, for one network or many.
---@param source rs.Networks
---@param options? rs.TrainingPlotOptions
---@return rs.Figure
function M.training(source, options)
  local subject, given = figures.arguments(source, options, figures.chart_defaults { log = true })
  local nets, curves, losses, epochs = networks.list(subject), {}, {}, {}
  local legend = lines.as_lines(colours.appearances(SPLITS, given.colours), false)
  for s, split in ipairs(SPLITS) do
    for _, net in ipairs(nets) do
      local history = net.history[split] or {}
      if #history > 0 then
        losses[#losses + 1], epochs[#epochs + 1] = matrix.column(history), matrix.column(lists.range(0, #history - 1))
        curves[#curves + 1] = { split = split, network = net.name, loss = losses[#losses] }
      end
    end
    if #curves == 0 or curves[#curves].split ~= split then legend[s] = nil end
  end
  if #curves == 0 then check.fail "the networks have no history; give ones that were trained" end
  local function paint(panel)
    for i, curve in ipairs(curves) do
      local colour =
        colours.fade(legend[curve.split == "train" and 1 or 2].colour, math.max(0.3, math.min(1, 1.3 * (#nets) ^ -0.2)))
      panel.canvas:line(panel:place(epochs[i], curve.loss), { stroke = colour, width = #nets > 1 and 0.8 or 1.4 })
    end
  end
  return figures.of_chart(
    {
      kind = "training",
      title = #nets == 1 and nets[1].name or nil,
      summary = "training curves of " .. text.count(#nets, "network"),
      data = { curves = curves },
    },
    given,
    {
      x = axes.around(epochs, { label = "epoch", whole = true, zero = true }),
      y = axes.around(losses, { label = "loss", log = check.boolean("log", given.log), zero = true }),
      legend = legend,
      paint = paint,
    }
  )
end

---Where each input goes along x: at its own number, such as a wavelength, if all have one.
---@param data rs.Dataset
---@return number[]
local function input_positions(data)
  local numbers = lists.map(
    data.features or {},
    function(name) return tonumber(name:match "^%D*([%d.]+)%D*$") or (0 / 0) end
  )
  local rising = #lists.filter(numbers, function(x, i) return x > (numbers[i - 1] or -math.huge) end)
    == data.inputs.cols
  return rising and numbers or lists.range(1, data.inputs.cols)
end

---Some units, or the first few.
---@param given any
---@param count integer
---@param usual integer
---@return integer[]
function M.units(given, count, usual)
  if type(given) ~= "table" then return lists.range(1, math.min(count, check.integer("units", given or usual, 1))) end
  check.that(#check.list("units", given) > 0, "units", given, "at least one")
  return lists.map(given, function(unit) return check.integer("a unit", unit, 1, count) end)
end

---A line across the inputs for each row.
---@param data rs.Dataset
---@param rows rs.Matrix
---@param legend table # made by `colours.appearances`
---@param options table
---@return rs.Figure
local function profiles(data, rows, legend, options)
  if rows.cols ~= data.inputs.cols then
    check.fail "a space is not in input coordinates; give rs.patterns or rs.filters"
  end
  local x = matrix.column(input_positions(data))
  local parts = lists.map(legend, function(_, i) return { x = x, y = rows:slice(i):t() } end)
  lines.as_lines(legend, rows.cols == 1)
  local names = lists.pluck(legend, "name")
  return figures.of_chart({ kind = "lines", summary = "lines", data = { x = x, y = rows, groups = names } }, options, {
    x = axes.around({ x }, { whole = x == x:floor() }),
    y = axes.around({ rows }, {}),
    legend = legend,
    paint = function(panel) lines.paint_lines(panel, parts, legend) end,
  })
end

---@param data rs.Dataset
---@param space rs.Space # with a point for each category
---@param options table
---@param title string?
---@param y_label string
---@return rs.Figure
local function space_panel(data, space, options, title, y_label)
  local legend = colours.appearances(space.ids or { "all" }, space.label and options.colours) --[[@as rs.plot.Legend]]
  legend.title = space.label ~= naming.UNNAMED and space.label or nil
  return profiles(data, space.points, legend, { title = title, x_label = options.x_label, y_label = y_label })
end

---@param net any
---@param options table
---@return rs.Figure
local function unit_panel(net, options)
  local weights = networks.input_weights(net):t()
  local units = M.units(options.units, weights.rows, USUAL_UNITS)
  local legend = colours.appearances(lists.map(units, function(unit) return "h" .. unit end)) --[[@as rs.plot.Legend]]
  legend.title = #units < weights.rows and ("%d of %d units"):format(#units, weights.rows) or "unit"
  return profiles(
    net.data,
    weights:slice(units),
    legend,
    { title = net.name, x_label = options.x_label, y_label = "weight" }
  )
end

---@class rs.FanInPlotOptions: rs.FigureOptions
---@field units? integer|integer[] # how many hidden units, or which; the first 8
---@field label? string # whose categories have their mean inputs drawn; default the network's
---@field x_label? string # what the inputs are, such as "wavelength (nm)"
---@field colours? table # by category
---@field columns? integer # panels to a row

---Draws the weights into each hidden unit, beside the mean input of each category (Townsend 2023, Figure 4.2).
---@param source any # a network or several; `rs.patterns` and `rs.filters` may stand among them
---@param options? rs.FanInPlotOptions
---@return rs.Figure
function M.fan_ins(source, options)
  local subject, given = figures.arguments(
    source,
    options,
    { units = NONE, label = NONE, x_label = "input", colours = NONE, columns = NONE }
  )
  local items = (class.kind(subject) == "series" or check.is_plain_table(subject)) and subject or { subject }
  local function network_of(item) return networks.one(class.kind(item) == "space" and item.network or item) end
  local first = network_of(items[1])
  networks.input_weights(first) -- There is nothing to draw along if it reads only labels.
  local inputs = spaces.assemble(first.data.inputs, first.data.naming, first._run.task.label, {})
  local means = (given.label or inputs.label) and inputs:prototypes(given.label) or spaces.new(inputs.points:mean(1))
  if not means.label then check.unused(given, "colours", "is for categories, and there are none") end
  if not lists.any(items, function(item) return class.kind(item) ~= "space" end) then
    check.unused(given, "units", "chooses among a network's, and only spaces were given")
  end
  local panels = lists.map(items, function(item)
    if class.kind(item) ~= "space" then return unit_panel(network_of(item), given) end
    local title = item.name and ("%s of %s"):format(item.layer, item.name)
    return space_panel(network_of(item).data, item, given, title, tostring(item.layer))
  end)
  table.insert(panels, 1, space_panel(first.data, means, given, "mean inputs", "input value"))
  local count = text.count(#lists.distinct(lists.map(items, network_of)), "network")
  return grid.arrange(panels, given, { kind = "fan_ins", summary = "fan-ins of " .. count })
end

return M
