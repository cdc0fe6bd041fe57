-- Reads back what a figure puts on its page.
local assert = require "luassert"
local canvases = require "repspace.plot.layout.canvas"
local figures = require "repspace.plot.figure"
local lists = require "repspace.base.lists"
local support = require "support"

local M = {}

M.AWKWARD = { "a<b> & </svg>", [["double" 'single']], "café naïve", "色の空間", "office $x_1$ %d" }

function M.marks(figure, kind)
  return lists.filter(figures.page(figure).marks, function(mark) return mark.kind == kind end)
end

function M.words(figure)
  return lists.map(M.marks(figure, "text"), function(mark) return mark.text end)
end

-- The marks of some text, from the top left.
function M.all(figure, words)
  local found = lists.filter(M.marks(figure, "text"), function(mark) return mark.text == words end)
  table.sort(found, function(a, b) return a.x < b.x or a.x == b.x and a.y < b.y end)
  return found
end

function M.find(figure, words) return (assert(M.all(figure, words)[1], "the figure lacks the text " .. words)) end

-- The tick labels of the left or the bottom axis, as marks, from the top or the left.
function M.ticks(figure, side)
  local marks, found = figures.page(figure).marks, {}
  for i, mark in ipairs(marks) do
    local tick = mark.kind == "text" and marks[i - 1] and marks[i - 1].kind == "line" and marks[i - 1].points:tolist()
    local step = tick and #tick == 4 and (side == "left" and tick[1] - tick[3] or tick[4] - tick[2])
    if step and math.abs(step - 3) < 1e-9 then
      found[#found + 1] = { text = mark.text, at = tick[side == "left" and 2 or 1] }
    end
  end
  table.sort(found, function(a, b) return a.at < b.at end)
  return found
end

function M.tick_words(figure, side)
  return lists.map(M.ticks(figure, side), function(tick) return tick.text end)
end

-- Turns a place on the page into data as a reader does: by the first and last tick labels of each axis.
function M.reader(figure)
  local function along(side)
    local ticks = M.ticks(figure, side)
    local function value(i) return tonumber((ticks[i].text:gsub("−", "-"))) or i end
    local first, last = ticks[1].at, ticks[#ticks].at
    return function(at) return value(1) + (at - first) / (last - first) * (value(#ticks) - value(1)) end
  end
  local x, y = along "bottom", along "left"
  return function(points)
    return lists.map(points:totable(), function(point) return { x(point[1]), y(point[2]) } end)
  end
end

-- The text inside the heat map, row by row.
function M.cell_words(figure)
  local inside = lists.filter(M.marks(figure, "text"), function(mark) return mark.clip end)
  table.sort(inside, function(a, b) return a.y < b.y or a.y == b.y and a.x < b.x end)
  return table.concat(lists.map(inside, function(mark) return mark.text end), " ")
end

function M.filled(figure, colour)
  return lists.filter(M.marks(figure, "line"), function(mark) return mark.clip and mark.fill == colour end)
end

function M.stroked(figure, colour)
  return lists.filter(M.marks(figure, "line"), function(mark) return mark.clip and mark.stroke == colour end)
end

-- Asserts that all text is on the page, and that none touches any other.
function M.assert_tidy(figure)
  local canvas, boxes = canvases.new(), {}
  for _, mark in ipairs(M.marks(figure, "text")) do
    local length = canvas:length(mark.text, mark)
    local box = mark.upward and { mark.x - mark.size / 2, mark.y - (1 - mark.align) * length, mark.size, length }
      or { mark.x - mark.align * length, mark.y - mark.size / 2, length, mark.size }
    local right, bottom = box[1] + box[3], box[2] + box[4]
    if box[1] < 0 or box[2] < 0 or right > figure.width * 72 or bottom > figure.height * 72 then
      error(("%s: %q is off the page"):format(figure, mark.text), 2)
    end
    for _, other in ipairs(boxes) do
      if box[1] < other.right and other[1] < right and box[2] < other.bottom and other[2] < bottom then
        error(("%s: %q touches %q"):format(figure, mark.text, other.text), 2)
      end
    end
    boxes[#boxes + 1] = { box[1], box[2], right = right, bottom = bottom, text = mark.text }
  end
end

-- Saves a PNG at two pixels to a point, and gives a function from a place on the page to its colour, 0xRRGGBB.
function M.pixels(figure)
  local folder = support.folder()
  figure:save(folder .. "/figure.png", { dpi = 144 })
  local data = require("repspace").read(folder)
  local scale = data.inputs:max() <= 1 and 255 or 1
  return function(x, y)
    local first, rgb = (math.floor(2 * y) * data.image.width + math.floor(2 * x)) * data.image.channels, 0
    for channel = 1, 3 do
      rgb = rgb << 8 | math.floor(data.inputs:get(1, first + math.min(channel, data.image.channels)) * scale + 0.5)
    end
    return rgb
  end
end

function M.has(program) return support.shell("command -v " .. program).status == 0 end

M.has_cjk = select(2, require("repspace.core.draw").measure "色の空間") == 0

-- Runs Chromium on a file with no network, and gives what it prints.
function M.chromium(path, action)
  local flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    .. " --disable-component-update --disable-sync"
  local root = support.shell("id -u").out == "0\n" and " --no-sandbox" or ""
  local profile = support.quote("--user-data-dir=" .. support.folder())
  local run = support.shell(
    ("timeout 60 chromium %s%s %s %s %s"):format(flags, root, profile, action, support.quote("file://" .. path))
  )
  assert.equal(0, run.status, run.err)
  return run.out
end

return M
