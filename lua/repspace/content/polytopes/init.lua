-- Polytopes (Azhar 2016): the regions of hidden space that a classifier's outputs tell apart.
local cells = require "repspace.content.polytopes.cells"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes_core = require "repspace.core.classes"
local evidence = require "repspace.content.polytopes.evidence"
local fields = require "repspace.base.fields"
local information = require "repspace.content.polytopes.information"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local naming = require "repspace.geometry.naming"
local networks = require "repspace.content.networks"
local readouts = require "repspace.content.polytopes.readout"
local results = require "repspace.results.table"
local scores = require "repspace.network.scores"
local spaces = require "repspace.geometry.space"
local text = require "repspace.base.text"
local volumes = require "repspace.content.polytopes.volumes"

local M = {}

---Standard errors on each side of a 95% interval.
local Z_95 = 1.959963984540054

---The inside is where normal . h + offset >= 0.
---@class rs.Plane
---@field normal number[]
---@field offset number

---One region. Its volume and centre are sampled when first read.
---@class rs.Polytope
---@field name string # what the outputs say there
---@field class string|false # the class that they name, if just one
---@field apparent string|false # the class of greatest share, if that is positive and unique
---@field content string|false # the same if held-out samples support it, or if there are none to test it
---@field p? number # of that support, corrected over the regions
---@field count integer
---@field members integer[] # the rows of its samples
---@field misclassified integer[] # those of another class than its apparent content
---@field planes rs.Plane[] # with the box, they bound it
---@field empty boolean # whether no part of the box lies inside it
---@field volume number # as a fraction of the box
---@field volume_error number # its standard error
---@field log_volume number # the natural log, for volumes too small for a number
---@field centre number[]|false # of mass; false if it is empty
---@field centre_error number[]|false # each coordinate's standard error
---@field package _key string
---@field package _number integer
---@field package _all rs.Polytopes
local Polytope = {}

---A classifier's regions: `#regions` and `regions[i]`. Those that name a class come first.
---@class rs.Polytopes
---@field [integer] rs.Polytope
---@field joint rs.Matrix # samples counted by class (rows) and region (columns)
---@field information rs.Information # of `joint`
---@field classes string[]
---@field points rs.Matrix # every sample's hidden state; `members` are rows of it
---@field labels string[] # every sample's class
---@field misclassified integer[] # the rows of all misclassified samples
---@field faithful? boolean # whether each region that names a class is credited with it; nil if none are held out
---@field reason? string # why `faithful` is not true
---@field over string # what the contents generalise over
---@field method string
---@field box number[] # {low, high}, for every unit
---@field network? rs.Network
---@field package _readout rs.Readout
---@field package _tiling rs.Tiling
---@field package _options table
---@field package _volumes? rs.Volume[]
local Polytopes = {}

---@class rs.PolytopeOptions
---@field thresholds? number|number[] # T or {T1, T2}; default 0 for tanh outputs, and 0.5 for logistic ones
---@field target? string|string[] # whose outputs cut the space; several tile it together; default the first
---@field label? string # whose categories may be contents; default the target
---@field samples? rs.Samples # which are counted; default "all"
---@field data? rs.Dataset # samples to count in place of the network's own
---@field content? "tested"|"plain" # "plain" is Azhar's definition, with no test, for `faithful` too; default "tested"
---@field held_out? boolean|integer[] # rows that no weight was fitted to; default a network's test rows or new `data`
---@field group? string|false # a label whose samples are not independent; default the network's split's
---@field every? boolean # also list the tiles of several tanh outputs that have no class or sample; default false
---@field box? number[] # {low, high}; default what the activation allows, or for ReLU or a space what the points reach
---@field draws? integer # uniform points for volumes and centres; errors fall with its root; default 100000
---@field seed? integer # default 1
---@field weights? rs.MatrixLike # for a space: its output layer, dimensions x outputs
---@field biases? number[]|rs.MatrixLike # for a space; default 0
---@field output? "softmax"|"tanh"|"logistic" # for a space; default "softmax", or "tanh" for one output
---@field classes? any[] # for a space: each output's class, or a lone one's {negative, positive}; default its own

local NONE = check.NONE
-- stylua: ignore
local DEFAULTS = {
  thresholds = NONE, target = NONE, label = NONE, samples = NONE, data = NONE, every = false, box = NONE,
  draws = 100000, seed = 1, weights = NONE, biases = NONE, output = NONE, classes = NONE,
  content = "tested", held_out = NONE, group = NONE,
}

local metatable, polytope_metatable

---@param given any
---@param least integer # that an output can be
---@return number[]
local function thresholds_from(given, least)
  given = given or (least + 1) / 2
  local pair = type(given) == "table" and check.list("thresholds", given) or { given, given }
  if #pair ~= 2 then check.fail("got %d thresholds; give one number, or {T1, T2}", #pair) end
  for _, level in ipairs(pair) do
    local within = type(level) == "number" and level > least and level < 1
    check.that(within, "a threshold", level, ("a number between %d and 1"):format(least))
  end
  check.that(pair[1] <= pair[2], "the second threshold", pair[2], "one that is not below the first")
  return pair
end

---@param readout rs.Readout
---@param options table
---@return rs.Tiling
local function tiling_of(readout, options)
  if readout.output == "softmax" and options.thresholds ~= nil then
    check.fail 'softmax outputs have no thresholds, as the greatest wins; leave them out, or use output = "tanh"'
  end
  if readout.output == "softmax" and options.every then check.unused(options, "every", "is for tanh outputs") end
  local thresholds, every =
    thresholds_from(options.thresholds, readout.output == "logistic" and 0 or -1), check.boolean("every", options.every)
  local tiling
  for _, group in ipairs(readout.groups) do
    local of_group = cells[readout.output](group, thresholds, every)
    tiling = tiling and cells.overlay(tiling, of_group) or of_group
  end
  return tiling
end

---@param readout rs.Readout
---@param label? string
---@return string[] # the labels whose categories may be contents
local function content_labels(readout, label)
  local groups = label ~= nil and { { label = label } } or readout.groups
  return lists.map(groups, function(group) return readout.naming:label(group.label) end)
end

---@param names rs.Naming
---@param targets string[]
---@return string[] # each sample's class
---@return string[] # the classes, in order
---@return rs.Matrix codes # each sample's place among those
local function classes_of(names, targets)
  local labels = names.labels[targets[1]]
  if #targets == 1 then return labels, names.categories[targets[1]], scores.codes(names, targets[1]) end
  for i = 2, #targets do
    labels = lists.map(labels, function(name, row) return name .. " & " .. names.labels[targets[i]][row] end)
  end
  local together = lists.distinct(labels)
  return labels, together, matrix.column(lists.pick(lists.positions(together), labels))
end

---Makes the regions, and sorts the rows into them.
---@param regions rs.Polytopes
---@param rows? integer[] # nil for all
---@param held_out integer[] # their regions are made too
---@return rs.Matrix # each sample's region; 0 if that was not made
local function gather(regions, rows, held_out)
  local tiling, logits, by_key = regions._tiling, regions._readout.logits, {}
  local function add(key)
    local cell, number = tiling.describe(key), #regions + 1
    local region = { name = cell.name, class = cell.class or false, _key = key, _all = regions, _number = number }
    by_key[key], regions[number] = number, region
    return number
  end
  lists.map(tiling.listed, add)
  local keys = tiling.keys(logits)
  for _, key in ipairs(rows and lists.pick(keys, lists.flatten { rows, held_out }) or keys) do
    if not by_key[key] then add(key) end
  end
  local numbers = matrix.column(lists.map(keys, function(key) return by_key[key] or 0 end))
  for i, members in ipairs(classes_core.members(numbers, #regions, rows)) do
    regions[i].members, regions[i].count = members, #members
  end
  return numbers
end

---@param regions rs.Polytopes
---@param codes rs.Matrix # each sample's class
---@param rows? integer[]
---@param held_out rs.HeldOut
local function ascribe_content(regions, codes, rows, held_out)
  local numbers = gather(regions, rows, held_out.rows)
  local joint = matrix.freeze(classes_core.cross(codes, #regions.classes, numbers, #regions, rows))
  local support = evidence.new(held_out, codes, numbers, joint)
  local info = information.assemble(joint, regions.classes, lists.pluck(regions, "name"), support)
  local by_region = lists.append({ 0 }, lists.map(info.apparent, function(code) return code or 0 end))
  local contents = classes_core.look_up(numbers + 1, matrix.column(by_region))
  local wrong = ((contents - codes) * contents):abs():sign()
  local misclassified = classes_core.members(numbers * wrong, #regions, rows)
  regions.information, regions.joint, regions.over, regions.method = info, joint, info.over, info.method
  regions.misclassified = classes_core.members(wrong, 1, rows)[1]
  for i, region in ipairs(regions) do
    region.apparent, region.misclassified = regions.classes[info.apparent[i]] or false, misclassified[i]
    setmetatable(region, polytope_metatable)
  end
end

---@param regions rs.Polytopes
---@return boolean? faithful
---@return string? reason
local function faithfulness(regions)
  local untested = regions.information.reason
  if untested and regions._options.content ~= "plain" then return nil, untested end
  local failing = lists.filter(regions, function(region) return region.class and region.class ~= region.content end)
  if #failing == 0 then return true end
  local layout = untested and "the content is not the class named in %s"
    or "the held-out samples do not support the class named in %s"
  return false, layout:format(text.list(lists.pluck(failing, "name")))
end

---Cuts a classifier's last hidden space into the polytopes that its outputs tell apart, and finds their content.
---Content is credited where held-out samples support it. With none, it is only described, and `faithful` is nil.
---@param source any # a network; or a space with labels, and then give its output layer as `weights`
---@param options? rs.PolytopeOptions
---@return rs.Polytopes
function M.new(source, options)
  local chosen = check.options(options, DEFAULTS)
  check.integer("draws", chosen.draws, 10000, 1000000000)
  check.integer("seed", chosen.seed)
  if chosen.data and chosen.samples then
    check.fail "`samples` picks among the network's own data; leave it or `data` out"
  end
  local readout = readouts.new(source, chosen)
  local targets = content_labels(readout, chosen.label)
  local labels, names, codes = classes_of(readout.naming, targets)
  local regions = { classes = names, box = readout.box, network = readout.network, _readout = readout }
  regions.points, regions.labels = matrix.freeze(readout.points), labels
  regions._tiling, regions._options = tiling_of(readout, chosen), chosen
  local rows = chosen.samples and networks.rows(source, chosen.samples) or nil
  ascribe_content(regions, codes, rows, evidence.held_out(readout.naming, targets, readout.network, chosen))
  information.record_definition()
  return setmetatable(regions, metatable)
end

---@param region rs.Polytope
---@return rs.Volume
local function volume_of(region)
  local all = region._all
  if not all._volumes then
    methods.record(
      "Polytopes' volumes and centres of mass were estimated from %d uniform points, or for small ones by annealed "
        .. "importance sampling (Neal 2001).",
      all._options.draws
    )
    local bounds = lists.map(all, function(each) return all._tiling.bounds(each._key) end)
    all._volumes = volumes.measure(all._readout, bounds, all._options.draws, all._options.seed)
  end
  return all._volumes[region._number]
end

---The share, in bits, that a region has with the disjunction of some classes.
---@param classes string|integer|(string|integer)[] # names as text, or positions in `regions.classes`
---@param region string|integer # its name as text, or its position
---@return number
function Polytopes:share(classes, region) return self.information:share(classes, region) end

---Each region's content beside the supported set of classes that has the greatest share with it.
---@return rs.Table
function Polytopes:disjunctions() return self.information:disjunctions() end

---Tests the content by permutation, on the held-out samples. Training puts even random labels into regions.
---@param options? rs.ContentTestOptions
---@return rs.ContentTest
function Polytopes:test(options) return self.information:test(options) end

---The centres of mass of the regions that name a class, as a space. An empty region has none, and is left out.
---@return rs.Space
function Polytopes:space()
  local solid = lists.filter(self, function(region) return region.class and not region.empty end)
  if #solid == 0 then check.fail "every class's polytope is empty; use thresholds that the outputs can reach" end
  local label = table.concat(lists.pluck(self._readout.groups, "label"), " & ")
  return spaces.assemble(
    matrix.new(lists.pluck(solid, "centre")),
    naming.of_categories(lists.pluck(solid, "class"), label),
    label,
    { name = self.network and self.network.name, network = self.network, layer = self.network and "centres" }
  )
end

---Each region's content, the greatest share in bits, and its samples; and if it was tested, its apparent content and p.
---@return rs.Table
function Polytopes:table()
  local info = self.information
  local tested = not info.reason and { "apparent", "p" } or {}
  local found =
    results.new { columns = lists.append({ "region", "content", "share", "samples", "misclassified" }, tested) }
  for i, region in ipairs(self) do
    local share = region.apparent and info.shares:get(info.apparent[i], i) or 0.0
    local row = { region.name, region.content or "none", share, region.count, #region.misclassified }
    found:add(lists.append(row, region.p and { region.apparent or "none", region.p } or {}))
  end
  return found
end

---Each region's fraction of the box, with the 95% interval of its sampling error.
---@return rs.Table
function Polytopes:volumes()
  local found = results.new { columns = { "region", "volume", "low", "high", "empty" } }
  for _, region in ipairs(self) do
    local volume, margin = region.volume, Z_95 * region.volume_error
    found:add { region.name, volume, math.max(volume - margin, 0.0), math.min(volume + margin, 1.0), region.empty }
  end
  return found
end

function Polytopes:__tostring()
  local size = text.count(#self, "polytope") .. " in " .. text.count(self._readout.points.cols, "dimension")
  local line = ("%s, with %s bits about the classes"):format(size, text.number(self.information.bits))
  if self.network and not self._options.data then
    line = line .. " of " .. networks.SAMPLE_NAMES[self._options.samples or "all"]
  end
  local lines = { line, tostring(self:table()), information.basis(self.information) }
  if self.faithful ~= nil then
    local where = self.information.reason and "in this table" or "on those samples"
    lines[4] = self.faithful and ("faithful %s: each region has the class that it names"):format(where)
      or "not shown to be faithful: " .. self.reason
  end
  return table.concat(lines, "\n")
end

function Polytopes:__plain()
  local plain = fields.pick(self, "classes joint faithful reason over method")
  return fields.merge(plain, { regions = lists.copy(self), box = { self.box[1], self.box[2] } })
end

function Polytope:__tostring()
  local layout = "polytope %s: content %s (%s), %s, %d misclassified"
  local basis, samples = self.p and "p = " .. text.number(self.p) or "untested", text.count(self.count, "sample")
  return text.printable(layout:format(self.name, self.content or "none", basis, samples, #self.misclassified))
end

function Polytope:__plain() return fields.pick(self, "name content apparent p count misclassified") end

local getters = {
  content = function(region) return region._all.information.content[region._number] and region.apparent end,
  p = function(region)
    local test = information.deciding_test(region._all.information)
    return test and test.regions[region._number].p
  end,
  planes = function(region)
    local all = region._all
    return lists.map(all._tiling.bounds(region._key), function(bound) return readouts.plane(all._readout, bound) end)
  end,
}
for _, field in ipairs { "empty", "volume", "volume_error", "log_volume", "centre", "centre_error" } do
  getters[field] = function(region) return volume_of(region)[field] end
end

polytope_metatable =
  class.define { kind = "polytope", noun = "a polytope", variable = "region", methods = Polytope, getters = getters }
metatable = class.define {
  kind = "polytopes",
  noun = "a set of polytopes",
  variable = "regions",
  methods = Polytopes,
  getters = {
    faithful = function(regions) return (faithfulness(regions)) end,
    reason = function(regions) return (select(2, faithfulness(regions))) end,
  },
}

return M
