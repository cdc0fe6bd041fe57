-- Scatter plots, lines and bars.
local axes = require "repspace.plot.layout.axis"
local canvases = require "repspace.plot.layout.canvas"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local colours = require "repspace.plot.colours"
local columns = require "repspace.plot.columns"
local core = require "repspace.core.matrix"
local fields = require "repspace.base.fields"
local figures = require "repspace.plot.figure"
local labels = require "repspace.plot.layout.labels"
local lists = require "repspace.base.lists"
local naming = require "repspace.geometry.naming"
local points = require "repspace.plot.points"
local tally = require "repspace.core.tally"
local text = require "repspace.base.text"

local M = {}

local NONE = check.NONE
local MOST_MARKED, MOST_SHAPED_LINES, MOST_BARS, BAR_SHARE = 30, 10, 10000, 0.8

---@class rs.PlainOptions: rs.ChartOptions
---@field x? string|any[]|rs.Matrix # a column's name, or the values; default: a table's first column, or 1, 2, 3...
---@field y? string|table|rs.Matrix # likewise; for several series, a list of names, a matrix's columns or lists by name
---@field by? string|any[] # each row's group, which gets its own colour
---@field names? any[] # what the legend calls the series
---@field low? string|table|rs.Matrix # the lower ends of intervals; default: a table's column "low"
---@field high? string|table|rs.Matrix # their upper ends; default: its column "high"
---@field error? string|table|rs.Matrix # or else half of each interval
---@field log? "x"|"y"|"xy" # the axes that are logarithmic

---Sorts out `f(table, options)`, `f(x, y, options)`, `f(y, options)` and `f{x = ..., y = ...}`.
---@param own table<string, any> # defaults
---@param first any
---@param second any
---@param third any
---@return any subject # unless it was x and y
---@return table options
local function arguments(own, first, second, third)
  for _, name in ipairs { "x", "y", "by", "names", "low", "high", "error", "log" } do
    own[name] = NONE
  end
  local paired = class.kind(second) == "matrix"
    or type(second) == "string"
    or check.is_plain_table(second) and #second > 0
  if not paired and third == nil then return figures.arguments(first, second, figures.chart_defaults(own)) end
  if class.kind(first) == "results" then
    check.fail 'name the columns in the options, as in {x = "width", y = "mean"}'
  end
  local _, options = figures.arguments(nil, third or {}, figures.chart_defaults(own))
  options.x, options.y = first, second
  return nil, options
end

---@param subject any
---@param options table
---@param named? boolean
---@return rs.plot.Columns
---@return rs.Table? source
local function read(subject, options, named)
  local methods = type(subject) == "table" and (getmetatable(subject) or {}).__methods
  if methods and methods.table then subject = subject:table() end
  local source = class.kind(subject) == "results" and subject or nil
  if subject ~= nil and not source then
    if options.y ~= nil then check.that(false, "the first argument", subject, "a table of results, or leave it out") end
    options.y = subject
  end
  return columns.read(source, options, named), source
end

---@param m rs.Matrix
---@return boolean
local function is_whole(m) return m.rows <= 1e5 and m == m:floor() end

---Warns of rows that cannot be drawn.
---@param data rs.plot.Columns
---@param x rs.plot.Axis
---@param y rs.plot.Axis
local function warn_of_gaps(data, x, y)
  local drawn = (x.log and data.x:log() or data.x) * 0 + (y.log and data.y:log() or data.y)
  local count = select(3, tally.extent(drawn))
  local why = (x.log or y.log) and "NaN, infinite, or not above 0 on a logarithmic axis" or "NaN or infinite"
  if count == 0 then check.fail("every value is %s; give some that can be drawn", why) end
  if count < drawn.rows then
    check.warn("left out %d of %d values, which are %s", drawn.rows - count, drawn.rows, why)
  end
end

---@param data rs.plot.Columns
---@param options table
---@param from_zero? boolean
---@return rs.plot.Axis x
---@return rs.plot.Axis y
local function axes_of(data, options, from_zero)
  local log = options.log and check.choice("log", options.log, { "x", "y", "xy" }) or ""
  local x = data.x_names and axes.of_names(data.x_names, data.x_label)
    or axes.around({ data.x }, { label = data.x_label, log = log:find "x" ~= nil, whole = is_whole(data.x) })
  local y = axes.around({ data.y, data.low, data.high }, {
    label = data.y_label,
    log = log:find "y" ~= nil,
    whole = not data.low and is_whole(data.y),
    zero = from_zero,
  })
  warn_of_gaps(data, x, y)
  return x, y
end

---@param data rs.plot.Columns
---@param options table
---@return rs.plot.Legend looks
---@return rs.plot.Legend? legend
local function looks_of(data, options)
  local looks = colours.looks(data.groups or { "" }, options.colours) --[[@as rs.plot.Legend]]
  looks.title = data.group_label
  return looks, data.groups and looks
end

---@param data rs.plot.Columns
---@return table
local function numbers_of(data) return fields.pick(data, "x y low high x_names groups codes") end

---@class rs.ScatterOptions: rs.PlainOptions
---@field labels? string|any[] # a name to write beside each point
---@field size? number # the markers' radius, in points; by default smaller the more there are
---@field equal? boolean # a unit is as long on both axes; false

---Draws points: `rs.plot.scatter(xs, ys)`, `rs.plot.scatter(two_columns)` or `rs.plot.scatter(t, {x = "a", y = "b"})`.
---@param source rs.Table|rs.MatrixLike|number[]|rs.ScatterOptions
---@param options? rs.ScatterOptions|number[]|rs.Matrix
---@param more? rs.ScatterOptions # the options, after x and y
---@return rs.Figure
function M.scatter(source, options, more)
  local subject, given = arguments({ labels = NONE, size = NONE, equal = false }, source, options, more)
  if subject and class.kind(subject) ~= "results" and not given.x and not given.y then
    subject = columns.numbers("the points", subject)
    if subject.cols > 2 then
      check.fail("the points have %d columns; give two, or draw them with rs.plot.space", subject.cols)
    elseif subject.cols == 2 then
      given.x, given.y, subject = subject:slice(nil, 1), subject:slice(nil, 2), nil
    end
  end
  local data, results = read(subject, given)
  local x, y = axes_of(data, given)
  local looks, legend = looks_of(data, given)
  local names = given.labels and naming.texts("labels", (columns.resolve(results, "labels", given.labels)), data.y.rows)
  local style = { radius = given.size and check.number("size", given.size, 0.1, 30) }
  if check.boolean("equal", given.equal) and given.log then check.fail "`equal` needs linear axes; leave out `log`" end
  local function paint(panel)
    for i, part in ipairs(data.low and columns.split(data) or {}) do
      points.whiskers(
        panel.canvas,
        panel:place(part.x, part.low),
        panel:place(part.x, part.high),
        { 2, 0 },
        looks[i].colour
      )
    end
    local placed = panel:place(data.x, data.y)
    local radius = points.draw(panel, placed, looks, data.codes, style)
    if names then labels.draw(panel, placed, names, radius) end
  end
  local about =
    { kind = "scatter", summary = "scatter of " .. text.count(data.y.rows, "point"), data = numbers_of(data) }
  about.data.labels = names
  return figures.of_chart(about, given, { x = x, y = y, legend = legend, equal = given.equal, paint = paint })
end

---Shades between the ends of intervals, with a break wherever one is missing.
---@param panel rs.plot.Panel
---@param part table
---@param colour integer
local function draw_band(panel, part, colour)
  local low, high = panel:place(part.x, part.low), panel:place(part.x, part.high)
  local style, sums, first = { fill = colours.fade(colour, 0.22) }, (low + high):sum(2):tolist(), 1
  for i = 1, #sums + 1 do
    if not (sums[i] and math.abs(sums[i]) < math.huge) then
      local rows = lists.range(first, i - 1)
      local back = lists.map(rows, function(row) return first + i - 1 - row end)
      if #rows == 1 then points.whiskers(panel.canvas, low:slice(rows), high:slice(rows), { 2, 0 }, colour) end
      if #rows > 1 then panel.canvas:line(low:slice(rows):vcat(high:slice(back)), style) end
      first = i + 1
    end
  end
end

---Draws series as lines, over the bands of their intervals.
---@param panel rs.plot.Panel
---@param parts table[]
---@param looks rs.plot.Look[]
function M.paint_lines(panel, parts, looks)
  -- A character has two colours, so there bands that cross would hide the lines.
  local banded = #parts == 1 or not panel.canvas.cell
  for i, part in ipairs(parts) do
    if part.low and banded then draw_band(panel, part, looks[i].colour) end
  end
  for i, part in ipairs(parts) do
    local placed, look = panel:place(part.x, part.y), looks[i]
    local width = (placed.rows > 2000 or #parts > 20) and 0.7 or 1.4
    panel.canvas:line(placed, { stroke = look.colour, width = width, dash = look.dash })
    if look.shape then panel.canvas:markers(placed, { canvases.symbol(look.shape, 2.2, { fill = look.colour }) }) end
  end
end

---Turns looks into those of lines. Where a colour comes round again, its line is dashed.
---@param looks rs.plot.Look[]
---@param marked boolean
---@return rs.plot.Look[]
function M.as_lines(looks, marked)
  local uses = {}
  for _, look in ipairs(looks) do
    uses[look.colour] = (uses[look.colour] or 0) + 1
    look.line, look.shape = true, marked and look.shape or nil
    look.dash = #looks <= 3 * MOST_SHAPED_LINES and ({ false, 4, 1.2 })[uses[look.colour]] or nil
  end
  return looks
end

---@class rs.LinesOptions: rs.PlainOptions
---@field markers? boolean # mark each point; by default, if there are few

---Draws lines, with intervals as bands: `rs.plot.lines(xs, ys)` or `rs.plot.lines(t, {x = "width", y = {"a", "b"}})`.
---@param source rs.Table|rs.MatrixLike|number[]|rs.LinesOptions
---@param options? rs.LinesOptions|number[]|rs.Matrix
---@param more? rs.LinesOptions # the options, after x and y
---@return rs.Figure
function M.lines(source, options, more)
  local subject, given = arguments({ markers = NONE }, source, options, more)
  local data = read(subject, given)
  local x, y = axes_of(data, given)
  local looks, legend = looks_of(data, given)
  local parts, marked = columns.split(data), given.markers
  if marked == nil then
    marked = data.y.rows <= MOST_MARKED * #parts and #parts <= MOST_SHAPED_LINES or data.y.rows == #parts
  end
  M.as_lines(looks, check.boolean("markers", marked))
  return figures.of_chart({
    kind = "lines",
    summary = text.count(#parts, "line") .. ", " .. text.count(data.y.rows, "point"),
    data = numbers_of(data),
  }, given, { x = x, y = y, legend = legend, paint = function(panel) M.paint_lines(panel, parts, looks) end })
end

---@param panel rs.plot.Panel
---@param parts table[]
---@param looks rs.plot.Look[]
---@param horizontal boolean
local function paint_bars(panel, parts, looks, horizontal)
  local measure, width = horizontal and panel.x or panel.y, BAR_SHARE / #parts
  local base = measure.log and measure.low or 0
  local function place(across, along) return horizontal and panel:place(along, across) or panel:place(across, along) end
  for i, part in ipairs(parts) do
    local middle = part.x + ((i - 0.5) * width - BAR_SHARE / 2)
    local near, far = place(middle - width / 2, core.filled(middle.rows, 1, base)), place(middle + width / 2, part.y)
    for row, corners in ipairs(near:hcat(far):totable()) do
      local box = { x = corners[1], y = corners[2], width = corners[3] - corners[1], height = corners[4] - corners[2] }
      panel.canvas:rectangle(box, { fill = looks[#parts > 1 and i or math.min(#looks, part.x:get(row, 1))].colour })
    end
    if part.low then
      local cap = math.min(2.5, math.abs((far - near):get(1, horizontal and 2 or 1)) / 3)
      local ends = horizontal and { 0, cap } or { cap, 0 }
      points.whiskers(panel.canvas, place(middle, part.low), place(middle, part.high), ends, colours.INK)
    end
  end
  if measure.low < base then
    local across = horizontal and panel.y or panel.x
    local ends = core.from_rows { { across.low }, { across.high } }
    panel.canvas:line(place(ends, core.filled(2, 1, base)), { stroke = colours.INK, width = 0.6 })
  end
end

---@param data rs.plot.Columns
---@param parts table[]
local function check_bars(data, parts)
  if data.y.rows > MOST_BARS then
    check.fail("got %d bars, but %d is the most; use rs.plot.histogram", data.y.rows, MOST_BARS)
  end
  for _, part in ipairs(parts) do
    local places = part.x:tolist()
    local repeated = lists.find_repeat(places)
    if repeated then
      local name = text.show(data.x_names[places[repeated]])
      check.fail("two bars are both at %s, so one would hide the other; tell them apart with `by`", name)
    end
  end
end

---@class rs.BarsOptions: rs.PlainOptions
---@field horizontal? boolean # bars run to the right; by default, if their names would not fit under them

---Draws bars from zero, with intervals as whiskers: `rs.plot.bars(names, heights)` or `rs.plot.bars(t)`.
---@param source rs.Table|any[]|rs.BarsOptions
---@param options? rs.BarsOptions|number[]|rs.Matrix
---@param more? rs.BarsOptions # the options, after the names and heights
---@return rs.Figure
function M.bars(source, options, more)
  local subject, given = arguments({ horizontal = NONE }, source, options, more)
  local data = read(subject, given, true)
  local parts, names = columns.split(data), data.x_names --[[@as string[] ]]
  check_bars(data, parts)
  local x, y = axes_of(data, given, true)
  local looks, legend = looks_of(data, given)
  if not data.groups and type(given.colours) == "table" then looks = colours.looks(names, given.colours) end
  for _, look in ipairs(looks) do
    look.shape, look.patch = nil, true
  end
  local longest, horizontal = canvases.longest(names, 8), given.horizontal
  if horizontal == nil then horizontal = #names * (longest + 3) > 380 end
  local size = { math.max(260, math.min(440, 60 + #names * math.max(longest + 8, 20 * #parts + 10))), 240 }
  if check.boolean("horizontal", horizontal) then
    local pitch = math.max(#names > 40 and 8 or 16, 7 * #parts + 4)
    size, x.reverse = { 290 + longest, math.max(130, 50 + math.min(#names * pitch, 2800)) }, true
    -- The options go on speaking of the names as x.
    x, y, given.x_label, given.y_label, given.x_range, given.y_range =
      y, x, given.y_label, given.x_label, given.y_range, given.x_range
  end
  return figures.of_chart(
    { kind = "bars", summary = text.count(data.y.rows, "bar"), data = numbers_of(data), size = size },
    given,
    { x = x, y = y, legend = legend, paint = function(panel) paint_bars(panel, parts, looks, horizontal) end }
  )
end

return M
