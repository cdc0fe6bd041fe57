-- Draws a network's wiring: a box for each input and layer, and arrows from what each layer reads.
local arrows = require "repspace.plot.layout.arrows"
local canvases = require "repspace.plot.layout.canvas"
local chart_layout = require "repspace.plot.layout.chart"
local check = require "repspace.base.check"
local colours = require "repspace.plot.colours"
local figures = require "repspace.plot.figure"
local graphs = require "repspace.plot.layout.graph"
local grid = require "repspace.plot.grid"
local lists = require "repspace.base.lists"
local networks = require "repspace.content.networks"
local text = require "repspace.base.text"

local M = {}

local BOX_HEIGHT, ROW_GAP, NARROWEST, WIDEST, LOOP, LOOP_ROOM = 30, 28, 88, 190, 16, 46
local MARGIN, MOST_STRETCH, CURVE_STEPS = 10, 1.6, 16
local ARROW = { stroke = colours.DARK, width = 0.9 }
local FILLS = { input = 0xfcf1d9ff, label = 0xfcf1d9ff, hidden = 0xd9eaf4ff, frozen = 0xeeeeeeff, output = 0xd9f0eaff }

---An input or a layer.
---@class rs.plot.Part
---@field name string
---@field role "input"|"label"|"hidden"|"frozen"|"output"
---@field units integer[] # each width that the networks have, rising
---@field activation? string
---@field from integer[] # the parts that it reads; itself, if it is recurrent

---@param net rs.Network
---@return string
local function output_name(net)
  local targets = net.recipe.target
  return #targets == 0 and "output"
    or "output: " .. (#targets > 3 and #targets .. " targets" or table.concat(targets, ", "))
end

---@param net rs.Network
---@return rs.plot.Part[] # each after those that it reads
local function parts_of(net)
  local parts, places, layers, base = {}, {}, net.layers, net._run.task.base
  local function key(source) return source.layer or (source.label and "label " or "input ") .. source.name end
  for number, layer in ipairs(layers) do
    for _, source in ipairs(layer.from) do
      if not (source.layer or places[key(source)]) then
        local role = source.label and "label" or "input"
        parts[#parts + 1] = { name = source.name, role = role, units = { source.units }, from = {} }
        places[key(source)] = #parts
      end
    end
    places[number] = #parts + 1
    parts[#parts + 1] = {
      name = number == #layers and output_name(net) or layer.name,
      role = number == #layers and "output" or base and number <= #base.widths and "frozen" or "hidden",
      units = { layer.units },
      activation = layer.activation,
      from = lists.map(layer.from, function(source) return places[key(source)] end),
    }
  end
  return parts
end

---@param parts rs.plot.Part[]
---@return string # the same for networks that differ only in their widths
local function signature(parts)
  local function spelt(part)
    return ("%q %s %s %s"):format(part.name, part.role, part.activation, table.concat(part.from, ","))
  end
  return table.concat(lists.map(parts, spelt), "\n")
end

---@param alike rs.plot.Part[][] # with one signature
---@return rs.plot.Part[] # the first, with the widths of all
local function merged(alike)
  for i, part in ipairs(alike[1]) do
    part.units = lists.distinct(lists.map(alike, function(parts) return parts[i].units[1] end))
    table.sort(part.units)
  end
  return alike[1]
end

---@param part rs.plot.Part
---@return string # such as "frozen, 5 or 8 tanh units"
local function detail_of(part)
  local units = part.units
  local count = #units == 1 and units[1] or units[1] .. (#units == 2 and " or " or " to ") .. units[#units]
  return ("%s%s %s%s"):format(
    (part.role == "label" or part.role == "frozen") and part.role .. ", " or "",
    count,
    part.activation and part.activation .. " " or "",
    count == 1 and "unit" or "units"
  )
end

---@param parts rs.plot.Part[]
---@return rs.plot.Node[]
local function nodes_of(parts)
  local nodes = {}
  for i, part in ipairs(parts) do
    local others, detail = lists.filter(part.from, function(source) return source ~= i end), detail_of(part)
    local width = math.max(canvases.longest({ part.name }, 10), canvases.longest({ detail }, 7.5), 7 * #others) + 12
    nodes[i] = {
      part = part,
      detail = detail,
      width = math.max(NARROWEST, math.min(WIDEST, width)),
      margin = #others < #part.from and LOOP_ROOM or nil,
      sources = lists.pick(nodes, others),
    }
  end
  return nodes
end

---A curve that leaves one point and reaches another vertically.
---@param from number[]
---@param to number[]
---@return number[][]
local function curve(from, to)
  return lists.map(lists.range(0, CURVE_STEPS), function(step)
    local t = step / CURVE_STEPS
    local across, up = t * t * (3 - 2 * t), t * (1.5 - t * (1.5 - t))
    return { from[1] + across * (to[1] - from[1]), from[2] + up * (to[2] - from[2]) }
  end)
end

---The stretch of a box's side where the edge to a neighbour may meet it. Those lie in the order of the neighbours.
---@param box rs.plot.Box
---@param neighbours rs.plot.Node[]
---@param neighbour rs.plot.Node
---@return { x: number, low: number, high: number }
local function port(box, neighbours, neighbour)
  local before = #lists.filter(neighbours, function(other) return other.x < neighbour.x end)
  local spacing = box.width / #neighbours
  local x = box.x + spacing * (before + 0.5)
  return { x = x, low = x - 0.35 * spacing, high = x + 0.35 * spacing }
end

---@param canvas rs.plot.Canvas
---@param node rs.plot.Node
---@param box_of fun(node: rs.plot.Node): rs.plot.Box
local function draw_edges(canvas, node, box_of)
  local box = box_of(node)
  for _, source in ipairs(node.sources) do
    local below, y = box_of(source), box.y + box.height
    local from, to = port(below, source.readers, node), port(box, node.sources, source)
    local low, high = math.max(from.low, to.low), math.min(from.high, to.high)
    local straight = low <= high and (low + high) / 2
    local tip, head = { straight or to.x, y }, node.dummy and 0 or math.min(arrows.HEAD, (below.y - y) / 2)
    local points = curve({ straight or from.x, below.y }, { tip[1], y + head })
    if node.dummy then
      canvas:line(lists.append(points, { { box.x, box.y } }), ARROW)
    else
      arrows.draw(canvas, lists.append(points, { tip }), ARROW)
    end
  end
end

---@param canvas rs.plot.Canvas
---@param box rs.plot.Box
---@param room number # on its right
local function draw_loop(canvas, box, room)
  local right, middle, radius = box.x + box.width, box.y + box.height / 2, 0.3 * box.height
  local reach, style = math.min(LOOP, room), { size = canvas.font - 1.5, colour = colours.DARK }
  local points = lists.map(lists.range(0, CURVE_STEPS), function(step)
    local angle = math.pi * step / CURVE_STEPS
    return { right + reach * (0.4 + 0.6 * math.sin(angle)), middle - radius * math.cos(angle) }
  end)
  arrows.draw(canvas, lists.flatten { { { right, middle - radius } }, points, { { right, middle + radius } } }, ARROW)
  if reach + 3 + canvas:length("t − 1", style) <= room and canvas:leading(style) <= box.height then
    canvas:text("t − 1", right + reach + 3, middle, style, 0)
  end
end

---A box too low for two lines has only the name.
---@param canvas rs.plot.Canvas
---@param node table
---@param box rs.plot.Box
local function draw_box(canvas, node, box)
  local role, x, y = node.part.role, box.x + box.width / 2, box.y + box.height / 2
  canvas:rectangle(box, { fill = FILLS[role], stroke = colours.DARK, dash = role == "frozen" and 2.5 or nil })
  local name, detail = { size = canvas.font, bold = true }, { size = canvas.font - 1.5 }
  if canvas:leading(name) + canvas:leading(detail) <= box.height then
    canvas:text(canvas:fit(node.detail, detail, box.width - 4), x, y + canvas:leading(name) / 2, detail)
    y = y - canvas:leading(detail) / 2
  end
  name.size = math.min(name.size, box.height)
  canvas:text(canvas:fit(node.part.name, name, box.width - 4), x, y, name)
end

---@param canvas rs.plot.Canvas
---@param area rs.plot.Box
---@param rows rs.plot.Node[][]
---@param size { width: number, height: number, gap: number } # as it was laid out
local function draw_graph(canvas, area, rows, size)
  local across, down =
    math.min(MOST_STRETCH, area.width / size.width), math.min(MOST_STRETCH, area.height / size.height)
  local left, top = area.x + (area.width - across * size.width) / 2, area.y + (area.height - down * size.height) / 2
  local function box_of(node)
    local x, y = left + across * (node.x - node.width / 2), top + down * (node.row - 1) * (BOX_HEIGHT + size.gap)
    return { x = x, y = y, width = across * node.width, height = down * BOX_HEIGHT }
  end
  for _, node in ipairs(lists.flatten(rows)) do
    draw_edges(canvas, node, box_of)
    if node.margin then draw_loop(canvas, box_of(node), across * node.margin) end
    if not node.dummy then draw_box(canvas, node, box_of(node)) end
  end
end

---@param parts rs.plot.Part[]
---@param options table
---@return rs.Figure
local function one_wiring(parts, options)
  local rows, width = graphs.lay_out(nodes_of(parts))
  -- Edges that travel far sideways need more height to be told apart.
  local gap = math.max(ROW_GAP, math.min(3 * ROW_GAP, width / 9))
  local size = { width = width, height = #rows * (BOX_HEIGHT + gap) - gap, gap = gap }
  local title = options.title and check.string("title", options.title)
  local layers = #lists.filter(parts, function(part) return part.activation end)
  return figures.new(
    {
      kind = "wiring",
      summary = "wiring of " .. text.count(layers, "layer"),
      data = { parts = parts },
      size = { math.max(width + 2 * MARGIN, 180), size.height + 2 * MARGIN + (title and 15 or 0) },
    },
    options,
    function(canvas, box)
      local lines, height, style = chart_layout.title(canvas, title, box.width)
      canvas:paragraph(lines, box.x + box.width / 2, box.y + chart_layout.PAD, style)
      local area = { x = box.x + MARGIN, y = box.y + height + MARGIN }
      area.width, area.height = math.max(1, box.width - 2 * MARGIN), math.max(1, box.height - height - 2 * MARGIN)
      draw_graph(canvas, area, rows, size)
    end
  )
end

---@class rs.WiringPlotOptions: rs.FigureOptions
---@field columns? integer # for several wirings, panels to a row

---Draws a network's architecture: its inputs and layers as boxes, with arrows from what each reads, and a loop on one
---that is recurrent. Networks that differ only in their widths share a diagram.
---@param source rs.Networks
---@param options? rs.WiringPlotOptions
---@return rs.Figure
function M.wiring(source, options)
  local subject, given = figures.arguments(source, options, { columns = check.NONE })
  local alike, signatures = lists.group(lists.map(networks.list(subject), parts_of), signature)
  return grid.each(lists.map(lists.pick(alike, signatures), merged), given, one_wiring)
end

return M
