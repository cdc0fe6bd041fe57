-- A classifier's regions, with its samples in them (Azhar 2016, Figures 4 to 9).
local axes = require "repspace.plot.layout.axis"
local axes_3d = require "repspace.plot.layout.axes_3d"
local bases = require "repspace.numbers.basis"
local canvases = require "repspace.plot.layout.canvas"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local colours = require "repspace.plot.colours"
local core = require "repspace.core.matrix"
local figures = require "repspace.plot.figure"
local grid = require "repspace.plot.grid"
local lists = require "repspace.base.lists"
local ordination = require "repspace.statistics.ordination"
local points = require "repspace.plot.points"
local polygons = require "repspace.plot.polygons"
local polytopes = require "repspace.content.polytopes"
local text = require "repspace.base.text"

local M = {}

local NONE, RING = check.NONE, { stroke = colours.INK, width = 0.7 }
local TINT, WALL_TINT, NO_CONTENT = 0.8, 0.86, 0xf2f2f2ff
local AZIMUTHS, ELEVATIONS, EDGE_ON = { -55, -70, -35, -20, 20, 35, 55, 70 }, { 22, 12, 32 }, 0.1

---The regions in two or three dimensions.
---@class rs.plot.Projection
---@field points rs.Matrix
---@field planes rs.Plane[][] # of each region
---@field axes rs.plot.Axis[]
---@field section? boolean # the regions are cut along a plane, off which the points lie

---Unit vectors at right angles that span the planes' normals.
---@param planes rs.Plane[][]
---@return number[][]
local function spanning(planes)
  return bases.orthonormal(core.from_rows(lists.pluck(lists.flatten(planes), "normal"))):totable()
end

---The regions and the points as they are seen along some directions.
---@param flat rs.Matrix # the points
---@param planes rs.Plane[][]
---@param labels string[] # of the axes
---@param directions number[][] # of the axes; one that is left out runs along every plane
---@param origin? number[]
---@return rs.plot.Projection
local function seen_along(flat, planes, labels, directions, origin)
  local function lowered(plane)
    return {
      normal = lists.map(labels, function(_, k) return polygons.dot(directions[k] or {}, plane.normal) end),
      offset = plane.offset + polygons.dot(origin or {}, plane.normal),
    }
  end
  return {
    points = flat,
    planes = lists.map(planes, function(cell_planes) return lists.map(cell_planes, lowered) end),
    axes = lists.map(labels, function(label, k) return axes.around({ flat:slice(nil, k) }, { label = label }) end),
  }
end

---The plane through the points' mean that holds most of their variance across the regions' planes.
---@param all rs.Matrix
---@param planes rs.Plane[][]
---@param basis rs.Matrix
---@return rs.plot.Projection
local function section(all, planes, basis)
  local components = ordination.pca(core.product(all, basis, false, true), { dimensions = 2 })
  local directions, labels = components.axes:dot(basis):totable(), { "section, PC 1", "section, PC 2" }
  local projection = seen_along(components.points, planes, labels, directions, all:mean(1):tolist())
  projection.section = true
  return projection
end

---Looks along all the planes at once, so that each point stays on its own side of each; or if there are too many for
---that, takes a section.
---@param all rs.Matrix
---@param planes rs.Plane[][]
---@return rs.plot.Projection
local function projected(all, planes)
  local basis = spanning(planes)
  if #basis == 0 then
    check.fail "the outputs ignore the hidden units, so no plane cuts their space; use rs.plot.space"
  end
  if #basis > 3 then return section(all, planes, core.from_rows(basis)) end
  local labels = #basis == 1 and { "across the plane", "along the plane (PC 1)" }
    or lists.map(basis, function(_, k) return "across the planes " .. k end)
  local onto = core.from_rows(basis):t()
  local flat = all:dot(onto)
  if #basis == 1 then flat = flat:hcat(ordination.pca(all - flat:dot(onto:t()), { dimensions = 1 }).points) end
  return seen_along(flat, planes, labels, basis)
end

---@param regions rs.Polytopes
---@param codes rs.Matrix
---@return rs.plot.Projection
local function projection_of(regions, codes)
  local all, planes = regions.points, lists.pluck(regions, "planes")
  if all.cols > 3 then return projected(all, planes) end
  local chart_axes = lists.map(
    lists.range(1, all.cols),
    function(k) return { low = regions.box[1], high = regions.box[2], label = "unit " .. k } end
  )
  if all.cols > 1 then return { points = all, planes = planes, axes = chart_axes } end
  -- On a line, each class gets its own height.
  local function raised(plane) return { normal = { plane.normal[1], 0 }, offset = plane.offset } end
  chart_axes[2] = axes.of_names(regions.classes, nil, true)
  return {
    points = all:hcat(codes),
    planes = lists.map(planes, function(each) return lists.map(each, raised) end),
    axes = chart_axes,
  }
end

---Each region's part of each side of the box that is drawn, and in three dimensions the faces between regions.
---@param projection rs.plot.Projection
---@param box_3d rs.plot.Axes3D?
---@return { region: integer, corners: number[][] }[] patches
---@return number[][][] faces
local function outlines(projection, box_3d)
  local x, y, patches, faces, seen = projection.axes[1], projection.axes[2], {}, {}, {}
  local walls = box_3d and axes_3d.walls(box_3d)
    or { { { x.low, y.low }, { x.high, y.low }, { x.high, y.high }, { x.low, y.high } } }
  for i, planes in ipairs(projection.planes) do
    for _, wall in ipairs(walls) do
      local corners = polygons.clip(wall, planes)
      patches[#patches + 1] = corners and { region = i, corners = corners }
    end
    for j, plane in ipairs(box_3d and planes or {}) do
      local face = polygons.section(plane, projection.axes)
      face = face and polygons.clip(face, planes, j)
      -- Neighbours share a face, which is known by its middle.
      local middle = face and ("%.6f %.6f %.6f"):format(table.unpack((core.from_rows(face):mean(1) + 1e-8):tolist()))
      if middle and not seen[middle] then
        faces[#faces + 1], seen[middle] = face, true
      end
    end
  end
  return patches, faces
end

---@param regions rs.Polytopes
---@return rs.Matrix codes # of the samples that are counted, and 0 for the rest
local function class_codes(regions)
  local numbers, codes = lists.positions(regions.classes), core.filled(regions.points.rows, 1, 0)
  for _, region in ipairs(regions) do
    for _, row in ipairs(region.members) do
      core.set(codes, row, 1, numbers[regions.labels[row]])
    end
  end
  return codes
end

---If the planes are parallel, the view in which they are nearly edge on, so that the classes lie on either side.
---@param planes rs.Plane[][]
---@return number[]?
local function edge_on_view(planes)
  local basis = spanning(planes)
  if #basis ~= 1 then return nil end
  local best, least = nil, math.huge
  for _, azimuth in ipairs(AZIMUTHS) do
    for _, elevation in ipairs(ELEVATIONS) do
      local miss = math.abs(math.abs(polygons.dot(basis[1], axes_3d.eye(azimuth, elevation))) - EDGE_ON)
      if miss < least then
        best, least = { azimuth, elevation }, miss
      end
    end
  end
  return best
end

---Saturated units put points on the very edge of the box, so the axes reach a little beyond it.
---@param axis rs.plot.Axis
---@return rs.plot.Axis
local function with_margin(axis)
  if axis.names then return axis end
  return axes.around({ core.from_rows { { axis.low, axis.high } } }, { label = axis.label })
end

---@param panel rs.plot.Panel
---@param placed rs.Matrix
---@param appearances rs.plot.Appearance[]
---@param codes rs.Matrix
---@param wrong integer[]
---@param radius number?
local function paint_samples(panel, placed, appearances, codes, wrong, radius)
  radius = points.draw(panel, placed, appearances, codes, { radius = radius })
  if #wrong == 0 then return end
  local ring = canvases.symbol("circle", 1.45 * radius + 0.6, { stroke = colours.INK, width = 0.2 + radius / 5 })
  panel.canvas:markers(core.select(placed, wrong), { ring })
  -- Again, so that a crowd of rings does not hide their classes.
  points.draw(panel, core.select(placed, wrong), appearances, core.select(codes, wrong), { radius = radius })
end

---The legend says what the shading rests on, so that a figure alone claims no more than the result.
---@param regions rs.Polytopes
---@param appearances rs.plot.Appearance[]
---@param section_shown? boolean
---@return rs.plot.Legend
local function legend_of(regions, appearances, section_shown)
  local legend, notes = lists.copy(appearances), { section_shown and "projected samples" or nil }
  ---@cast legend rs.plot.Legend
  notes[#notes + 1] = regions.information.reason and "content untested" or nil
  legend.title = #notes > 0 and table.concat(notes, "; ") or nil
  if #regions.misclassified > 0 then
    legend[#legend + 1] = { name = "misclassified", symbol = canvases.symbol("circle", 3.6, RING) }
  end
  if lists.any(regions, function(region) return not region.content end) then
    legend[#legend + 1] = { name = "no content shown", colour = NO_CONTENT, patch = true }
  end
  return legend
end

---@param subject any
---@param options table
---@return rs.Figure
local function one_figure(subject, options)
  local regions = class.kind(subject) == "network" and polytopes.new(subject) or subject
  check.that(class.kind(regions) == "polytopes", "the first argument", subject, "polytopes, a network, or several")
  local codes, numbers = class_codes(regions), lists.positions(regions.classes)
  local projection, appearances = projection_of(regions, codes), colours.appearances(regions.classes, options.colours)
  local box_3d = #projection.axes == 3 and axes_3d.new(projection.axes, options, edge_on_view(projection.planes)) or nil
  if not box_3d then check.unused(options, "view", "is for a figure in 3-D") end
  local patches, faces = outlines(projection, box_3d)
  local radius = options.size and check.number("size", options.size, 0.1, 30)
  local function paint(panel)
    local canvas = panel.canvas
    local place = box_3d and axes_3d.fit(box_3d, panel) or function(rows) return panel:place_rows(rows) end
    for _, patch in ipairs(patches) do
      local appearance = appearances[numbers[regions[patch.region].content]]
      local fill = appearance and colours.mix(appearance.colour, colours.WHITE, box_3d and WALL_TINT or TINT)
        or NO_CONTENT
      canvas:line(place(patch.corners), { fill = fill, stroke = not box_3d and colours.DARK or nil, width = 0.5 })
    end
    if box_3d then axes_3d.draw(box_3d, panel, place) end
    local translucent =
      { fill = colours.fade(colours.DARK, #faces > 3 and 0.08 or 0.25), stroke = colours.DARK, width = 0.6 }
    for _, face in ipairs(faces) do
      canvas:line(place(face), translucent)
    end
    paint_samples(panel, place(projection.points), appearances, codes, regions.misclassified, radius)
  end
  local legend = legend_of(regions, appearances, projection.section)
  local chart = box_3d and axes_3d.chart(paint, legend)
    or {
      x = with_margin(projection.axes[1]),
      y = with_margin(projection.axes[2]),
      aspect = 1,
      paint = paint,
      legend = legend,
    }
  return figures.of_chart({
    kind = "polytopes",
    title = regions.network and regions.network.name,
    summary = ("%s%s, %d misclassified"):format(
      projection.section and "a section of " or "",
      text.count(#regions, "polytope"),
      #regions.misclassified
    ),
    data = {
      points = projection.points,
      classes = codes,
      misclassified = regions.misclassified,
      contents = lists.pluck(regions, "content"),
      patches = patches,
      faces = faces,
    },
    size = box_3d and { 300, 270 } or { 270, 258 },
  }, options, chart)
end

---@class rs.PolytopePlotOptions: rs.ChartOptions
---@field view? number[] # in 3-D, {azimuth, elevation} in degrees; by default one that looks along a lone plane
---@field size? number # the markers' radius, in points
---@field columns? integer # for several networks, panels to a row

---Draws polytopes, shaded by their content (grey if none is credited), with misclassified samples ringed.
---Several make a grid. A wider layer is seen along its planes, if they leave it at most three directions that matter.
---Otherwise the regions are shown in a 2-D section, and a sample that is projected onto it may lie over another's.
---@param source any # from `rs.polytopes`; or a network, a series, or a list of networks or of polytopes
---@param options? rs.PolytopePlotOptions
---@return rs.Figure
function M.polytopes(source, options)
  local subject, given =
    figures.arguments(source, options, figures.chart_defaults { view = NONE, size = NONE, columns = NONE })
  local several = class.kind(subject) == "series" or check.is_plain_table(subject)
  return grid.each(several and lists.map(subject, function(item) return item end) or { subject }, given, one_figure)
end

return M
