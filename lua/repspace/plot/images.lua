-- Rows of numbers shown as pictures: samples, holons and ranked faces.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local colours = require "repspace.plot.colours"
local datasets = require "repspace.data.dataset"
local figures = require "repspace.plot.figure"
local grid = require "repspace.plot.grid"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local networks = require "repspace.content.networks"
local plot_networks = require "repspace.plot.networks"
local prototypes = require "repspace.content.prototypes"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

local NONE, USUAL_COUNT, MOST_IMAGES, GAP, REACH = check.NONE, 100, 2000, 4, 3

---@class rs.ImageOptions: rs.FigureOptions
---@field image? rs.ImageShape # {width = 8, height = 8}; default the data set's
---@field columns? integer # images to a row
---@field range? number[] # the numbers shown as black and white
---@field colours? string|string[] # the scale for images with one channel; "grey"

---@param extra table<string, any>
---@return table<string, any>
local function defaults(extra)
  extra.image, extra.columns, extra.range, extra.colours = NONE, NONE, NONE, NONE
  return extra
end

---@class rs.plot.Montage
---@field rows rs.Matrix # one image each
---@field shape? rs.ImageShape
---@field captions string[][] # the lines under each
---@field signed? boolean # each has its own scale, with 0 in the middle
---@field columns? integer

---@param montage rs.plot.Montage
---@param options table
---@return rs.ImageShape
local function shape_of(montage, options)
  local given = options.image or montage.shape
  if not given then check.fail "the rows have no image shape; give one, as in image = {width = 8, height = 8}" end
  local shape = datasets.new({ inputs = montage.rows:slice(1), image = given }).image --[[@as rs.ImageShape]]
  check.that(shape.channels == 1 or shape.channels == 3, "the number of channels", shape.channels, "1, or 3 for colour")
  return shape
end

---@param montage rs.plot.Montage
---@param options table
---@return fun(pixels: rs.Matrix): table
local function scales(montage, options)
  local palette, low, high = colours.ramp(options.colours or "grey"), montage.rows:min(), montage.rows:max()
  if options.range then
    low, high = figures.range("range", options.range)
  end
  return function(pixels)
    if options.range or not montage.signed then
      return { low = low, high = high > low and high or low + 1, palette = palette }
    end
    -- A few large weights would leave the rest of a large image flat.
    local reach = math.min(pixels:abs():max(), REACH * (pixels * pixels):mean() ^ 0.5)
    return { low = reach > 0 and -reach or -1, high = reach > 0 and reach or 1, palette = palette }
  end
end

---@param about table
---@param options table
---@param montage rs.plot.Montage
---@return rs.Figure
local function montage_figure(about, options, montage)
  local count = montage.rows.rows
  if count > MOST_IMAGES then check.fail("got %d images, but %d is the most; choose some", count, MOST_IMAGES) end
  local shape, scale_of, lines = shape_of(montage, options), scales(montage, options), #montage.captions[1]
  if shape.channels == 3 then check.unused(options, "colours", "is for images with one channel") end
  local columns = options.columns and check.integer("columns", options.columns, 1, MOST_IMAGES)
    or montage.columns
    or math.ceil(count / math.ceil(count / math.max(10, math.ceil(math.sqrt(count)))))
  local rows, aspect = math.ceil(count / columns), shape.width / shape.height
  local side = math.max(44, math.min(84, 500 / columns))
  about.size =
    { columns * (side + GAP) + GAP, rows * (side / aspect + GAP + 9.5 * lines) + GAP + (options.title and 18 or 0) }
  about.data = { images = matrix.freeze(montage.rows), captions = montage.captions }
  return figures.new(about, options, function(canvas, box)
    box = grid.heading(canvas, box, options.title)
    local style = { size = math.min(7.5, canvas.font) }
    local caption = lines * canvas:leading(style)
    local width =
      math.max(1, math.min((box.width - GAP) / columns - GAP, ((box.height - GAP) / rows - GAP - caption) * aspect))
    local left, height = box.x + (box.width - columns * (width + GAP) + GAP) / 2, width / aspect
    for i = 1, count do
      local x, y = left + (i - 1) % columns * (width + GAP), box.y + GAP + (i - 1) // columns * (height + caption + GAP)
      local pixels = montage.rows:slice(i):reshape(shape.height, shape.width * shape.channels)
      canvas:cells(
        { x = x, y = y, width = width, height = height },
        pixels,
        scale_of(pixels),
        { rgb = shape.channels == 3 }
      )
      local fitted = lists.map(montage.captions[i], function(line) return canvas:fit(line, style, width + GAP / 2) end)
      canvas:paragraph(fitted, x + width / 2, y + height + 0.5, style)
    end
  end)
end

---@class rs.ImagesOptions: rs.ImageOptions
---@field rows? integer[]|function # which samples, as for `data:subset`; by default the first 100
---@field labels? string|any[]|false # the captions, or the label that gives them; by default the ids or categories

---Draws samples as images, each with a caption.
---@param source rs.Dataset|rs.Space|rs.MatrixLike # one image to a row
---@param options? rs.ImagesOptions
---@return rs.Figure
function M.images(source, options)
  local subject, given = figures.arguments(source, options, defaults { rows = NONE, labels = NONE })
  local space = sides.one(subject)
  check.that(class.kind(space) == "space", "the first argument", subject, "a data set, a space or a matrix")
  local rows = given.rows and space.naming:choose(given.rows) or lists.range(1, math.min(#space, USUAL_COUNT))
  local names = space.ids or space.labels
  if type(given.labels) == "string" then names = space.naming.labels[space.naming:label(given.labels)] end
  names = given.labels ~= false and names and lists.pick(names, rows) or {}
  if type(given.labels) == "table" then names = naming.texts("labels", given.labels, #rows, "image") end
  local data = class.kind(subject) == "dataset" and subject or space._data or space.network and space.network.data
  local summary = #rows < #space and ("%d of %d images"):format(#rows, #space) or text.count(#rows, "image")
  return montage_figure({ kind = "images", summary = summary }, given, {
    rows = space.points:slice(rows),
    shape = data and data.image,
    captions = lists.map(rows, function(_, i) return { names[i] } end),
    signed = space.layer == "patterns" or space.layer == "filters" or space.layer == "fan-ins",
  })
end

---@class rs.HolonOptions: rs.ImageOptions
---@field units? integer|integer[] # how many hidden units, or which; the first 100
---@field scaled? boolean # show the weights as trained, on scaled inputs; true
---@field since? any # an earlier form of the network, as from `nets:untrained()`, whose weights are taken away

---Draws each hidden unit's fan-in as an image, in which mid-grey is a weight of 0 (Townsend 2023, Figure 2.6).
---@param net any # a network that was trained on images
---@param options? rs.HolonOptions
---@return rs.Figure
function M.holons(net, options)
  local subject, given = figures.arguments(net, options, defaults { units = NONE, scaled = true, since = NONE })
  local weights = networks.input_weights(networks.one(subject), check.boolean("scaled", given.scaled))
  if given.since ~= nil then
    check.that(class.kind(given.since) == "network", "since", given.since, "a network, such as nets:untrained()[1]")
    weights = weights - networks.input_weights(given.since, given.scaled)
  end
  local units = plot_networks.units(given.units, weights.cols, USUAL_COUNT)
  return montage_figure({ kind = "holons", summary = text.count(#units, "holon") }, given, {
    rows = weights:slice(nil, units):t(),
    shape = subject.data.image,
    captions = lists.map(units, function(unit) return { "unit " .. unit } end),
    signed = true,
  })
end

---The row of the sample that lies nearest to each category's prototype.
---@param space rs.Space
---@param label string?
---@return table<string, integer>
local function most_typical(space, label)
  local rows, found = {}, prototypes.typicality(space, { label = label })
  local categories, numbers = found:column "category", found:column "row"
  for i = #numbers, 1, -1 do
    rows[categories[i]] = numbers[i]
  end
  return rows
end

---@class rs.RankedOptions: rs.ImageOptions
---@field to? string|number # the category to start from; by default the most and least alike pairs are shown
---@field label? string # whose categories are ranked; default the source's own
---@field data? rs.Dataset # the images, for a space that is not a network's
---@field prototypes? "corrected"|"plain" # as for `rs.likeness`; default "corrected"

---Draws categories in order of their prototypes' distance from one of them, each as its most typical image
---(Townsend 2023, Figures 2.11 to 2.14).
---@param source any # a network, a data set of images, or a space
---@param options? rs.RankedOptions
---@return rs.Figure
function M.ranked(source, options)
  local subject, given =
    figures.arguments(source, options, defaults { to = NONE, label = NONE, data = NONE, prototypes = NONE })
  local space = sides.one(subject) --[[@as rs.Space]]
  local data = given.data or space._data or space.network and space.network.data or subject
  check.that(
    class.kind(data) == "dataset" and #data == #space,
    "data",
    given.data,
    "the data set whose samples these are"
  )
  local typical = most_typical(space, given.label)
  local ranking = prototypes.likeness(
    space,
    { to = given.to, label = given.label, level = "prototypes", prototypes = given.prototypes }
  )
  local firsts, seconds, distances = ranking:column "first", ranking:column "second", ranking:column "distance"
  local function caption(name, i) return { name, ("%.3g"):format(distances[i]) } end
  local captions = lists.map(seconds, caption)
  if given.to ~= nil then
    table.insert(captions, 1, { firsts[1], "distance" })
  else
    captions = { { firsts[1], "most alike" }, captions[1], { firsts[#firsts], "least alike" }, captions[#captions] }
  end
  local rows = lists.map(captions, function(lines) return typical[lines[1]] end)
  if data.ids and space.ids then
    rows = lists.map(rows, function(row) return lists.positions(data.ids)[space.ids[row]] end)
  end
  if #rows < #captions then
    check.fail "the data set's ids are not the space's; give the one whose samples these are"
  end
  return montage_figure(
    { kind = "ranked", summary = text.count(#captions, "ranked image") },
    given,
    { rows = data.inputs:slice(rows), shape = data.image, captions = captions, columns = math.min(#captions, 16) }
  )
end

return M
