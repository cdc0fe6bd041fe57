-- Lines that end in an arrowhead.
local M = {}

M.HEAD = 5.5

---Draws a line through some points, with its tip at the last. The head shrinks to fit the last segment.
---@param canvas rs.plot.Canvas
---@param points number[][] # on the page; the last two differ
---@param style rs.plot.Style
function M.draw(canvas, points, style)
  local tip, before = points[#points], points[#points - 1]
  local dx, dy = tip[1] - before[1], tip[2] - before[2]
  local share = math.min(1, M.HEAD * (canvas.cell and 2.5 or 1) / math.sqrt(dx * dx + dy * dy))
  local x, y, across_x, across_y = tip[1] - share * dx, tip[2] - share * dy, -0.4 * share * dy, 0.4 * share * dx
  local shaft = table.move(points, 1, #points - 1, 1, {})
  shaft[#points] = { x, y }
  canvas:line(shaft, style)
  canvas:line({ tip, { x + across_x, y + across_y }, { x - across_x, y - across_y }, tip }, { fill = style.stroke })
end

return M
