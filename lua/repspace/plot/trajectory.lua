-- Draws the paths that sequences take through a space, step by step.
local arrows = require "repspace.plot.layout.arrows"
local axes = require "repspace.plot.layout.axis"
local canvases = require "repspace.plot.layout.canvas"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local colours = require "repspace.plot.colours"
local figures = require "repspace.plot.figure"
local grid = require "repspace.plot.grid"
local labels = require "repspace.plot.layout.labels"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local projection = require "repspace.plot.projection"
local tasks = require "repspace.network.task"
local text = require "repspace.base.text"

local M = {}

local USUAL_SEQUENCES, USUAL_STEPS, MOST_NAMED, MOST_STEPS = 3, 20, 100, 5000
local RADIUS, RING, SAME_PLACE = 2.4, 5, 8

---The part of one sequence that is drawn.
---@class rs.plot.Path
---@field sequence string
---@field rows integer[] # of the space
---@field steps integer[] # their places in the sequence
---@field length integer # of the whole sequence
---@field points? rs.Matrix
---@field names? string[]

---@param space rs.Space
---@param given any
---@return string? # nil if all the rows are one sequence
local function sequence_label(space, given)
  local net, names = not space._origin and space.network, space.naming.label_names
  if given == nil and net then given = net._run.task.sequence or net.recipe.sequence end
  if not given then
    local by_label = #names > 0
      and ("name the label that marks them (%s) with `sequence`, or "):format(text.list(names))
    check.fail("the space has no sequences; %sgive sequence = true if all its rows are one", by_label or "")
  end
  if given == true then return nil end
  check.that(type(given) == "string", "sequence", given, "a label's name, or true")
  return space.naming:label(given, "sequence label")
end

---@param space rs.Space
---@param label string?
---@param options table
---@return integer[] # the sequences to draw from, by their place among the label's categories
local function chosen_sequences(space, label, options)
  if not label then
    check.unused(options, "which", "chooses among sequences, and there is only one, whose steps `rows` chooses")
    return { 1 }
  end
  local all, which = space.naming.categories[label], options.which
  if which == nil then return lists.range(1, options.rows and #all or math.min(#all, USUAL_SEQUENCES)) end
  local names = lists.distinct(naming.texts("which", type(which) == "table" and which or { which }))
  check.that(#names > 0, "which", which, "at least one sequence")
  local places = lists.positions(all)
  return lists.map(names, function(name) return places[name] or check.position("sequence", name, all) end)
end

---@param space rs.Space
---@param label string?
---@param options table
---@return rs.plot.Path[]
local function paths_of(space, label, options)
  local members = label and space.naming:members(label) or { lists.range(1, #space) }
  local wanted = options.rows ~= nil and lists.positions(space.naming:choose(options.rows))
  local paths, count = {}, 0
  for _, code in ipairs(chosen_sequences(space, label, options)) do
    local rows, name = members[code], label and space.naming.categories[label][code] or ""
    local steps = lists.range(1, (wanted or options.which) and #rows or math.min(#rows, USUAL_STEPS))
    if wanted then steps = lists.filter(steps, function(step) return wanted[rows[step]] end) end
    paths[#paths + 1] = #steps > 0
        and { sequence = name, rows = lists.pick(rows, steps), steps = steps, length = #rows }
      or nil
    count = count + #steps
  end
  if count == 0 then check.fail "none of `rows` is in the sequences of `which`; leave out one of the two" end
  if count > MOST_STEPS then
    check.fail("%d steps are too many to draw; choose at most %d `rows`", count, MOST_STEPS)
  end
  return paths
end

---@param name string
---@param given any
---@param count integer
---@return integer[]
local function check_axes(name, given, count)
  local list = type(given) == "table" and check.list(name, given) or { given }
  check.that(#list == 1 or #list == 2, name, given, "one number or two, as in {1, 2}")
  return lists.map(list, function(k) return check.integer("an entry of " .. name, k, 1, count) end)
end

---@param space rs.Space
---@param options table
---@return rs.Matrix # one or two coordinates of every point
---@return string[] names # of those
local function coordinates_of(space, options)
  local width = space._numbers.cols
  if width == 0 then check.fail "the points have no coordinates; give the space of a network's layer" end
  if options.units ~= nil then
    check.unused(options, "components", "cannot go with `units`")
    local units = check_axes("units", options.units, width)
    local noun = space.network and space.layer ~= "input" and "unit " or "dimension "
    return space.points:slice(nil, units), lists.map(units, function(unit) return noun .. unit end)
  end
  local asked = options.components ~= nil and check_axes("components", options.components, math.min(width, #space - 1))
  local chosen = asked or lists.range(1, math.min(width, 2))
  local points, names = projection.reduce(space, math.max(table.unpack(chosen)), { method = asked and "pca" or nil })
  return points:slice(nil, chosen), lists.pick(names, chosen)
end

---What names each row: by default the label that its network reads, which is the word just heard.
---@param space rs.Space
---@param sequence string?
---@param given any
---@return string[]?
local function step_names(space, sequence, given)
  local names = space.naming
  if given ~= nil then return names.labels[names:label(given)] end
  local candidates = space.network and tasks.labels_read(space.network._run.task) or {}
  local others = lists.filter(names.label_names, function(label) return label ~= sequence end)
  -- A network's own label is usually its target, which is the step after.
  if not space.network then candidates = { #others == 1 and others[1] or space.label } end
  local label = lists.filter(candidates, function(label) return label ~= sequence and names.labels[label] end)[1]
  return label and names.labels[label] or space.ids
end

---@param a number[]
---@param b number[]
---@return number
local function distance(a, b) return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2) end

---@param canvas rs.plot.Canvas
---@param path rs.plot.Path
---@param placed number[][]
---@param appearance rs.plot.Appearance
---@param heads rs.plot.Box[] # gains the arrowheads, which no name should cover
local function paint_path(canvas, path, placed, appearance, heads)
  local colour = colours.fade(appearance.colour, math.max(0.2, math.min(0.9, 4 / math.sqrt(#placed))))
  local radius = RADIUS * math.min(1, (USUAL_STEPS / #placed) ^ 0.25)
  for i = 2, #placed do
    local from, to = placed[i - 1], placed[i]
    local style =
      { stroke = colour, width = radius / RADIUS, dash = path.steps[i] > path.steps[i - 1] + 1 and 2.5 or nil }
    local share = 1 - (radius + 1) / distance(from, to)
    if share > 0 then
      arrows.draw(canvas, { from, { from[1] + share * (to[1] - from[1]), from[2] + share * (to[2] - from[2]) } }, style)
      heads[#heads + 1] = labels.beside(to, math.atan(from[2] - to[2], from[1] - to[1]), radius + 1, 4, 4)
    end
  end
  canvas:markers(placed, { canvases.symbol(appearance.shape, radius, { fill = appearance.colour }) })
  canvas:markers({ placed[1] }, { canvases.symbol("circle", RING, { stroke = appearance.colour, width = 0.9 }) })
end

---@param panel rs.plot.Panel
---@param paths rs.plot.Path[]
---@param appearances rs.plot.Appearance[]
local function paint(panel, paths, appearances)
  local places, names, written, heads = {}, {}, {}, {}
  for p, path in ipairs(paths) do
    local placed = panel:place_rows(path.points):totable()
    paint_path(panel.canvas, path, placed, appearances[p], heads)
    -- Sequences that begin alike, or that cycle, come to one place by one name. It is written once.
    for i, name in ipairs(path.names or {}) do
      written[name] = written[name] or {}
      if not lists.any(written[name], function(place) return distance(place, placed[i]) < SAME_PLACE end) then
        table.insert(written[name], placed[i])
        places[#places + 1], names[#names + 1] = placed[i], name
      end
    end
  end
  if #names > 0 then labels.draw(panel, matrix.from("the points", places), names, RING, heads) end
end

---@param paths rs.plot.Path[]
---@param k integer
---@param label string
---@param whole? boolean
---@return rs.plot.Axis # with room for the names of the outermost steps
local function axis_of(paths, k, label, whole)
  local columns = lists.map(paths, function(path) return path.points:slice(nil, k) end)
  local axis = axes.around(columns, { label = label, whole = whole })
  local extra = (axis.high - axis.low) / (whole and 30 or 12)
  axis.low, axis.high = axis.low - extra, axis.high + extra
  return axis
end

---@param paths rs.plot.Path[]
---@param drawn integer # steps
---@param sequences integer # in the space
---@return string
local function note_on(paths, drawn, sequences)
  local steps, notes = lists.sum(lists.pluck(paths, "length")), { "A ring marks the start." }
  notes[#notes + 1] = #paths < sequences and ("%d of %d sequences."):format(#paths, sequences) or nil
  notes[#notes + 1] = drawn < steps and ("%d of %d steps."):format(drawn, steps) or nil
  return table.concat(notes, " ")
end

---@param side rs.Geometry
---@param options table
---@return rs.Figure
local function one_trajectory(side, options)
  if class.kind(side) ~= "space" then check.fail "an RDM has no coordinates; give a space, or rs.mds(rdm)" end
  local space = side --[[@as rs.Space]]
  local label = sequence_label(space, options.sequence)
  local paths, names = paths_of(space, label, options), step_names(space, label, options.label)
  local coordinates, axis_names = coordinates_of(space, options)
  local flat, drawn = #axis_names == 1, #lists.flatten(lists.pluck(paths, "rows"))
  local named = options.labels == nil and drawn <= MOST_NAMED and (names or not flat) or options.labels
  for _, path in ipairs(paths) do
    path.points = coordinates:slice(path.rows)
    if flat then path.points = matrix.column(path.steps):hcat(path.points) end
    path.names = named and (names and lists.pick(names, path.rows) or naming.texts("steps", path.steps)) or nil
  end
  local appearances = colours.appearances(lists.pluck(paths, "sequence"), options.colours)
  local legend = label and lists.copy(appearances) --[[@as rs.plot.Legend]]
  if legend then legend.title = label ~= naming.UNNAMED and label or nil end
  return figures.of_chart(
    {
      kind = "trajectory",
      title = space.name,
      summary = ("%s of %s"):format(text.count(#paths, "path"), text.count(drawn, "step")),
      data = { paths = paths },
      size = { 330, 300 },
    },
    options,
    {
      x = axis_of(paths, 1, flat and "step" or axis_names[1], flat),
      y = axis_of(paths, 2, axis_names[#axis_names]),
      equal = not flat,
      legend = legend,
      note = note_on(paths, drawn, label and #space.naming.categories[label] or 1),
      paint = function(panel) paint(panel, paths, appearances) end,
    }
  )
end

---@class rs.TrajectoryPlotOptions: rs.ChartOptions
---@field sequence? string|boolean # the label that marks the sequences, or true if there is one; default the network's
---@field which? string|number|(string|number)[] # the sequences, by name; default the first 3, up to 20 steps of each
---@field rows? integer[]|fun(labels: table<string, string>, row: integer): any # draw only these, as in `space:subset`
---@field label? string # names each step; default the label that the network reads, or else ids or the steps' numbers
---@field labels? boolean # write those names; by default, for up to 100 steps
---@field components? integer|integer[] # two principal components of the whole space, or one against time; {1, 2}
---@field units? integer|integer[] # two units in their place, or one against time
---@field columns? integer # for several spaces, panels to a row

---Draws the paths of sequences through a space, such as a recurrent layer's, with an arrow from each step to the next.
---Several spaces make a grid.
---@param source rs.Side # a space, a data set, a network, a result of `rs.pca` or `rs.mds`, or several
---@param options? rs.TrajectoryPlotOptions
---@return rs.Figure
function M.trajectory(source, options)
  local defaults = {}
  for _, name in ipairs { "sequence", "which", "rows", "label", "labels", "components", "units", "columns" } do
    defaults[name] = check.NONE
  end
  local subject, given = figures.arguments(source, options, figures.chart_defaults(defaults))
  if given.labels ~= nil then check.boolean("labels", given.labels) end
  return grid.each(projection.sides(subject), given, one_trajectory)
end

return M
