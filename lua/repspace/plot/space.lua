-- Draws a space in two or three dimensions: its points by category, and its prototypes.
local axes = require "repspace.plot.layout.axis"
local axes_3d = require "repspace.plot.layout.axes_3d"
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
local points = require "repspace.plot.points"
local projection = require "repspace.plot.projection"
local sides = require "repspace.similarity.sides"
local spaces = require "repspace.geometry.space"
local text = require "repspace.base.text"

local M = {}

local NONE, MOST_NAMED, MOST_EDGES = check.NONE, 30, 20000
local TARGET = { stroke = colours.DARK, width = 0.8 }

---Which prototypes each way of joining them connects.
---@type table<string, fun(i: integer, j: integer, count: integer): boolean>
local JOINS = {
  all = function() return true end,
  path = function(i, j) return j == i + 1 end,
  ring = function(i, j, count) return j == i + 1 or i == 1 and j == count end,
}

---@param count integer
---@param join any
---@return integer[][]
local function edges_of(count, join)
  if not join then return {} end
  local joined, edges = check.entry("join", join == true and "all" or join, JOINS), {}
  if count * (count - 1) / 2 > MOST_EDGES then
    check.fail("%d prototypes are too many to join; take a subset", count)
  end
  for i = 1, count do
    for j = i + 1, count do
      edges[#edges + 1] = joined(i, j, count) and { i, j } or nil
    end
  end
  return edges
end

---What is drawn of a space, in two or three dimensions.
---@class rs.plot.Scene
---@field points? rs.Matrix
---@field codes? rs.Matrix
---@field ids? string[] # written beside the points
---@field prototypes? rs.Matrix
---@field categories? string[]
---@field edges integer[][]
---@field target? rs.Matrix

---@param side rs.Geometry
---@param target rs.Geometry?
---@param given any
---@return integer
local function dimensions_of(side, target, given)
  if given then return check.integer("dimensions", given, 2, 3) end
  local model = target or side
  local model_dimensions = class.kind(model) == "space" and (model --[[@as rs.Space]])._numbers.cols
  return model_dimensions == 3 and 3 or 2
end

---@param space rs.Space
---@param options table
---@return rs.plot.Scene
local function scene_of(space, options)
  local prototypes = space.label and space:prototypes()
  local alone = prototypes and #prototypes == #space
  local scene = { categories = space.categories }
  if prototypes and (check.boolean("prototypes", options.prototypes) or alone) then
    scene.prototypes = prototypes.points
  end
  if check.boolean("points", options.points) and not alone then
    scene.points, scene.codes = space.points, space.label and matrix.column(space.naming:codes(space.label))
    local named = options.labels == nil and #space <= MOST_NAMED or options.labels
    scene.ids = named and (space.ids or options.labels and naming.texts("rows", lists.range(1, #space))) or nil
  end
  if not (scene.points or scene.prototypes) then
    check.fail "there is nothing to draw; keep the points or the prototypes"
  end
  scene.edges = edges_of((scene.prototypes or scene.points).rows, options.join)
  return scene
end

---@param canvas rs.plot.Canvas
---@param placed rs.Matrix
---@param edges integer[][]
local function paint_edges(canvas, placed, edges)
  local dense = #edges > 2 * placed.rows
  local style = { stroke = colours.fade(colours.INK, dense and 0.45 or 0.9), width = dense and 0.5 or 1 }
  for _, edge in ipairs(edges) do
    canvas:line(placed:slice(edge), style)
  end
end

---@param panel rs.plot.Panel
---@param place fun(points: rs.Matrix): rs.Matrix
---@param scene rs.plot.Scene
---@param appearances rs.plot.Appearance[]
---@param style { radius: number?, faint: boolean, named: boolean, taken: rs.plot.Box[] }
local function paint_scene(panel, place, scene, appearances, style)
  local canvas, cloud = panel.canvas, scene.points and place(scene.points)
  local small = cloud and points.draw(panel, cloud, appearances, scene.codes, style)
  local prototypes = scene.prototypes and place(scene.prototypes)
  local large = 1.55 * points.radius(panel, prototypes and 10 * prototypes.rows or 1)
  if scene.target then
    canvas:markers(
      place(scene.target),
      { canvases.symbol("circle", scene.target.rows > MOST_NAMED and 1 or large, TARGET) }
    )
  end
  paint_edges(canvas, prototypes or cloud --[[@as rs.Matrix]], scene.edges)
  if prototypes then
    local symbols = lists.map(
      appearances,
      function(appearance)
        return canvases.symbol(appearance.shape, large, { fill = appearance.colour, stroke = colours.INK, width = 0.8 })
      end
    )
    canvas:markers(prototypes, symbols, matrix.column(lists.range(1, #appearances)))
    if style.named then labels.draw(panel, prototypes, scene.categories, 1.3 * large, style.taken) end
  end
  if cloud and small and scene.ids then labels.draw(panel, cloud, scene.ids, small, style.taken) end
end

---@param scene rs.plot.Scene
---@param names string[]
---@return rs.plot.Axis[]
local function axes_of(scene, names)
  return lists.map(names, function(name, k)
    local columns = {}
    for _, key in ipairs { "points", "prototypes", "target" } do
      columns[#columns + 1] = scene[key] and scene[key]:slice(nil, k)
    end
    local axis = axes.around(columns, { label = name })
    -- An axis with no name only pads a line out to a plane.
    axis.hidden = name == "" and #names == 2 or nil
    -- Names beside the outermost points need room.
    local extra = (scene.ids or not scene.points) and (axis.high - axis.low) / 12 or 0
    axis.low, axis.high = axis.low - extra, axis.high + extra
    return axis
  end)
end

---@param side rs.Geometry
---@param options table
---@return rs.Figure
local function one_space(side, options)
  local target = options.align and sides.one(options.align) or nil
  local reduced, names, method = projection.reduce(side, dimensions_of(side, target, options.dimensions), options)
  local label = options.label and side.naming:label(options.label) or side.label
  local space, outline = spaces.assemble(reduced, side.naming, label, side --[[@as any]]), nil
  if target then
    space, outline = projection.align(space, target)
    names = lists.map(names, function(_, k) return "aligned axis " .. k end)
    if method and #names == 2 then names[1] = ("%s (plane by %s)"):format(names[1], method) end
  end
  local scene = scene_of(space, options)
  scene.target = outline
  local appearances, own_axes = colours.appearances(scene.categories or { "" }, options.colours), axes_of(scene, names)
  local legend = scene.codes and lists.copy(appearances) or {} --[[@as rs.plot.Legend]]
  legend.title = scene.codes and label ~= naming.UNNAMED and label or nil
  legend[#legend + 1] = target and { name = target.name or "target", symbol = canvases.symbol("circle", 3, TARGET) }
  local box_3d = #names == 3 and axes_3d.new(own_axes, options) or nil
  if not box_3d then check.unused(options, "view", "is for a figure in 3-D") end
  if not scene.points then check.unused(options, "size", "is that of the points, and only prototypes are drawn") end
  local radius = options.size and check.number("size", options.size, 0.1, 30)
  local named = options.labels == nil and #appearances <= (scene.points and MOST_NAMED or math.huge) or options.labels
  local function paint(panel)
    local place = box_3d and axes_3d.fit(box_3d, panel) or function(rows) return panel:place_rows(rows) end
    local taken = box_3d and axes_3d.draw(box_3d, panel, place) or {}
    paint_scene(
      panel,
      place,
      scene,
      appearances,
      { radius = radius, faint = scene.prototypes ~= nil, named = named, taken = taken }
    )
  end
  local chart = box_3d and axes_3d.chart(paint) or { x = own_axes[1], y = own_axes[2], equal = true, paint = paint }
  chart.legend = #legend > 0 and legend or nil
  return figures.of_chart({
    kind = "space",
    title = side.name,
    summary = ("space of %s in %d-D"):format(text.count(#side, "point"), #names),
    data = scene,
    size = box_3d and { 330, 295 } or { 310, 290 },
  }, options, chart)
end

---@class rs.SpacePlotOptions: rs.ChartOptions
---@field dimensions? 2|3 # by default 3 for a space, or a target, that has three, and otherwise 2
---@field method? "pca"|"mds" # how more dimensions are reduced; "pca", or "mds" for an RDM
---@field metric? string|function # for MDS, as in `space:rdm`
---@field align? rs.Side # a target structure: the picture is turned to lie as it does, and it is drawn as rings
---@field join? boolean|"all"|"ring"|"path" # joins the prototypes: every pair (their hypersolid), or in order; false
---@field points? boolean # draw every point; true
---@field prototypes? boolean # draw each category's mean; true
---@field label? string # whose categories give the colours; default the source's own
---@field labels? boolean # write names beside prototypes and points; by default, where there are few
---@field view? number[] # in 3-D, {azimuth, elevation} in degrees; {-55, 22}
---@field size? number # the points' radius, in points
---@field columns? integer # for several spaces, panels to a row

---Draws a space's points by category, with its prototypes: as it is in 2 or 3 dimensions, and by PCA or MDS above that.
---Several make a grid.
---@param source rs.Side # a space, an RDM, a data set, a network, a result of `rs.pca` or `rs.mds`, or several
---@param options? rs.SpacePlotOptions
---@return rs.Figure
function M.space(source, options)
  local defaults = { points = true, prototypes = true, join = false }
  for _, name in ipairs { "dimensions", "method", "metric", "align", "label", "labels", "view", "size", "columns" } do
    defaults[name] = NONE
  end
  local subject, given = figures.arguments(source, options, figures.chart_defaults(defaults))
  if given.labels ~= nil then check.boolean("labels", given.labels) end
  return grid.each(projection.sides(subject), given, one_space)
end

return M
