-- Data sets: a matrix of inputs, one row a sample, with ids and labels.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local fields = require "repspace.base.fields"
local layouts = require "repspace.geometry.layout"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local naming = require "repspace.geometry.naming"
local readonly = require "repspace.base.readonly"
local space = require "repspace.geometry.space"
local text = require "repspace.base.text"

local M = {}

---@class rs.Dataset
---@field inputs rs.Matrix # one row a sample; it has no columns if there are only labels
---@field ids? string[]
---@field features? string[] # the inputs' names
---@field labels table<string, string[]> # for each label, each sample's category
---@field categories table<string, string[]> # for each label, its categories in order
---@field fixed? string[] # the labels whose categories are all that there are, and so no sample
---@field name? string
---@field image? rs.ImageShape # if each row is an image
---@field layout? rs.Layout # of a scan or of epochs: where and when each input was measured
---@field naming rs.Naming
---@field _region_names? table<integer, string> # of an atlas: the name for each of its numbers
---@field _looks_like_rdm? string # why the inputs, read from a file, should not be taken for points
local Dataset = {}

---Pixels run row by row, with a pixel's channels side by side.
---@class rs.ImageShape
---@field width integer
---@field height integer
---@field channels? integer # default 1

---@class rs.DatasetSpec
---@field inputs? rs.MatrixLike # one row a sample; leave it out for a data set of labels alone
---@field labels? table<string, any[]> # such as {kind = {"a", "b"}}
---@field ids? any[]
---@field features? any[] # the inputs' names
---@field categories? table<string, any[]> # the order of a label's categories
---@field fixed? string|string[] # labels whose categories are all that there are, so that no interval resamples them
---@field name? string
---@field image? rs.ImageShape # if each row is an image
---@field times? number[] # in seconds, if each row runs through channels, and within each through these times

local metatable

---Puts together parts that are already checked. `inputs` is frozen, not copied.
---@param inputs rs.Matrix # or a lazy one, in a data set that is only the way to a space
---@param names rs.Naming
---@param about { features: string[]?, name: string?, image: rs.ImageShape?, layout: any, looks_like_rdm: string? }
---@return rs.Dataset
function M.assemble(inputs, names, about)
  names:freeze()
  local has_inputs = inputs.cols > 0
  return class.immutable({
    inputs = class.kind(inputs) == "lazy" and inputs or matrix.freeze(inputs),
    naming = names,
    ids = names.ids,
    labels = names.labels,
    categories = names.categories,
    fixed = names.fixed,
    features = has_inputs and readonly.view(about.features) or nil,
    name = about.name,
    image = readonly.view(about.image),
    layout = about.layout,
    _looks_like_rdm = about.looks_like_rdm,
  }, metatable)
end

---@param given any
---@param inputs integer
---@return rs.ImageShape
local function image_shape(given, inputs)
  local shape = check.options(given, { width = check.NONE, height = check.NONE, channels = 1 })
  local size = 1
  for _, side in ipairs { "width", "height", "channels" } do
    shape[side] = check.integer("the image's " .. side, shape[side], 1, inputs)
    size = size * shape[side]
  end
  if size ~= inputs then check.fail("an image has %d numbers but a row has %d; correct its shape", size, inputs) end
  return shape
end

---@param times any
---@param inputs integer
---@return rs.Layout
local function layout_of_times(times, inputs)
  local count = #check.list("times", times)
  if count == 0 or inputs % count ~= 0 then
    check.fail("got %s for rows of %d; give every channel a sample at each", text.count(count, "time"), inputs)
  end
  return layouts.assemble { sites = inputs // count, times = layouts.times(times, count) }
end

---The inputs of a data set that has only labels.
---@param labels any
---@return rs.Matrix # with a row for each sample, and no columns
local function no_inputs(labels)
  check.that(check.is_plain_table(labels), "labels", labels, "lists by name")
  local first = lists.sorted_keys(labels)[1]
  local count = first and #check.list("labels for " .. text.show(first), labels[first]) or 0
  if count == 0 then check.fail "got no samples; give `inputs`, with a row for each, or `labels`, or both" end
  return matrix.new(count, 0)
end

---@param spec rs.DatasetSpec
---@return rs.Dataset
function M.new(spec)
  local none = check.NONE
  local options = check.options(spec, {
    inputs = none,
    labels = {},
    ids = none,
    features = none,
    categories = none,
    fixed = none,
    name = none,
    image = none,
    times = none,
  })
  if type(options.labels) == "table" and #options.labels > 0 then
    check.fail "the labels have no name; give them one, as in labels = {kind = {...}}"
  end
  -- The inputs of one data set can make another, even if there are none.
  local is_empty = class.kind(options.inputs) == "matrix" and options.inputs.cols == 0
  local inputs = (options.inputs == nil or is_empty) and no_inputs(options.labels)
    or matrix.keep("inputs", options.inputs)
  for _, option in ipairs(inputs.cols == 0 and { "features", "image", "times" } or {}) do
    if options[option] ~= nil then check.fail("`%s` describes the inputs; give `inputs` too", option) end
  end
  return M.assemble(inputs, naming.new(inputs.rows, options), {
    features = options.features and naming.texts("features", options.features, inputs.cols, "input"),
    name = options.name and check.string("name", options.name),
    image = options.image and image_shape(options.image, inputs.cols),
    layout = options.times ~= nil and layout_of_times(options.times, inputs.cols) or nil,
  })
end

---The inputs as a space.
---@param label? string # the label that gives its categories; not needed if there is only one
---@return rs.Space
function Dataset:space(label)
  if self._looks_like_rdm then
    local remedy = "read it with rs.rdm or rs.rdms (--rdm on the command line), or else set `activations`"
    check.fail("%s, not activations; %s", self._looks_like_rdm, remedy)
  end
  local about = { name = self.name or "input", layout = self.layout }
  return space.assemble(matrix.inputs_of(self), self.naming, self.naming:default_label(label), about)
end

---Some of the samples: `data:subset(rs.range(1, 100))`, `data:subset(function(row) return row.hue == "R" end)`.
---@param which integer[]|fun(labels: table<string, string>, row: integer): any
---@return rs.Dataset
function Dataset:subset(which)
  local rows = self.naming:choose(which)
  return M.assemble(core.select(self.inputs, rows), self.naming:subset(rows), self)
end

---The same samples with other inputs, such as an encoding of these. As many inputs as before keep the layout.
---@param inputs rs.MatrixLike # one row a sample
---@param name? string
---@return rs.Dataset
function Dataset:with_inputs(inputs, name)
  inputs = matrix.keep("inputs", inputs)
  if inputs.rows ~= self.inputs.rows then
    check.fail("got %d rows for %d samples; give one row for each", inputs.rows, self.inputs.rows)
  end
  name = name and check.string("the name", name) or self.name
  return M.assemble(
    inputs,
    self.naming,
    { name = name, layout = inputs.cols == self.inputs.cols and self.layout or nil }
  )
end

---The same samples with one more label, or with one replaced. That one stays fixed unless it gains a category.
---@param label string
---@param values any[] # each sample's category
---@param categories? any[] # their order
---@return rs.Dataset
function Dataset:with_label(label, values, categories)
  local spec = { ids = self.ids, labels = {}, categories = {}, label_names = lists.copy(self.naming.label_names) }
  for _, name in ipairs(spec.label_names) do
    spec.labels[name], spec.categories[name] = self.labels[name], self.categories[name]
  end
  if not spec.labels[check.string("the label's name", label)] then table.insert(spec.label_names, label) end
  spec.labels[label], spec.categories[label] = values, categories
  local names, known = naming.new(self.inputs.rows, spec), lists.positions(self.categories[label] or {})
  local gains = lists.any(names.categories[label], function(category) return not known[category] end)
  names.fixed = names:labels_among(lists.filter(self.fixed or {}, function(name) return name ~= label or not gains end))
  return M.assemble(self.inputs, names, self)
end

---The same samples, declaring that some labels' categories are all that there are, as the ten digits are. Intervals
---then resample the rows inside the categories, and not the categories.
---@param labels string|string[] # in place of any that were fixed; {} for none
---@return rs.Dataset
function Dataset:with_fixed(labels)
  local names = naming.new(#self, fields.merge(self.naming, { fixed = check.that(labels, "labels", labels, "names") }))
  names.index, names.file, names.guessed = self.naming.index, self.naming.file, self.naming.guessed
  return class.amended(M.assemble(self.inputs, names, self), { _looks_like_rdm = self._looks_like_rdm })
end

---The same samples with one input turned into a label, such as a column of class numbers.
---@param feature string # the input's name
---@return rs.Dataset
function Dataset:with_column_as_label(feature)
  local features = self.features or {}
  local column = check.position("input", feature, features)
  local others = lists.filter(lists.range(1, #features), function(j) return features[j] ~= feature end)
  local rest = M.assemble(
    self.inputs:slice(nil, others),
    self.naming,
    { name = self.name, features = lists.pick(features, others) }
  )
  return rest:with_label(feature, self.inputs:col(column))
end

---The rows that share some labels, in the order of first appearance.
---@param data rs.Dataset
---@param names string[]
---@return integer[][]
local function rows_by(data, names)
  local columns = lists.map(names, function(name) return data.naming:codes(data.naming:label(name)) end)
  local sets, keys = lists.group(
    lists.range(1, #data),
    function(row) return table.concat(lists.pluck(columns, row), " ") end
  )
  return lists.pick(sets, keys)
end

---Gives each input a mean of 0 and a standard deviation (with n) of 1, within each category of a label:
---`scan:z_scored("run")`. An input that is constant there becomes 0.
---@param label? string # default: over all the samples
---@return rs.Dataset
function Dataset:z_scored(label)
  local sets = rows_by(self, { label })
  local parts = lists.map(sets, function(rows)
    if #rows < 2 then
      check.fail("row %d is alone in its category, so it has no z-score; use another label", rows[1])
    end
    local part = core.select(matrix.inputs_of(self), rows)
    local varies, centred = (part:max(1) - part:min(1)):sign(), part - part:mean(1)
    return centred * (varies / (centred:norm(1) / math.sqrt(#rows) + (1 - varies)))
  end)
  local joined, order = core.join(parts, false), lists.flatten(sets)
  methods.record("Each input was z-scored%s.", label and " within each " .. label or "")
  return M.assemble(core.select(joined, lists.rising(order)), self.naming, self)
end

---The mean of the samples that share some labels: `scan:mean_by("run", "condition")`. Each keeps the labels in which
---its samples all agree.
---@param ... string
---@return rs.Dataset
function Dataset:mean_by(...)
  local sets = rows_by(self, { check.string("the label", (...)), select(2, ...) })
  local spec = { labels = {}, categories = {} }
  spec.label_names = lists.filter(self.naming.label_names, function(name)
    local values = self.labels[name]
    if lists.any(sets, function(rows) return #lists.distinct(lists.pick(values, rows)) > 1 end) then return false end
    spec.labels[name], spec.categories[name] = lists.pick(values, lists.pluck(sets, 1)), self.categories[name]
    return true
  end)
  spec.fixed = lists.filter(self.fixed or {}, function(name) return spec.labels[name] end)
  methods.record("Samples were averaged within each %s.", table.concat({ ... }, " and "))
  return M.assemble((core.group_means(self.inputs, sets)), naming.new(#sets, spec), self)
end

function Dataset:__len() return self.inputs.rows end

function Dataset:__tostring()
  local inputs = self.inputs.cols > 0 and " of " .. text.count(self.inputs.cols, "input") or " with only labels"
  local size = text.count(self.inputs.rows, "sample") .. inputs
  local lines = { ("data set%s: %s"):format(self.name and " " .. text.printable(self.name) or "", size) }
  lines[2] = self.layout and tostring(self.layout)
  lines[#lines + 1] = self.ids and "ids: " .. text.list(self.ids, 3)
  for _, label in ipairs(self.naming.label_names) do
    lines[#lines + 1] = self.naming:describe(label)
  end
  return table.concat(lines, "\n  ")
end

function Dataset:__plain() return fields.pick(self, "name inputs ids features labels layout") end

metatable = class.define {
  kind = "dataset",
  noun = "a data set",
  variable = "data",
  methods = Dataset,
  remedy = "make another with data:with_inputs, data:with_label or rs.dataset",
}

return M
