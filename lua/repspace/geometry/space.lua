-- Spaces: points with names.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local fields = require "repspace.base.fields"
local matrix = require "repspace.numbers.matrix"
local metrics = require "repspace.geometry.metrics"
local naming = require "repspace.geometry.naming"
local properties = require "repspace.geometry.properties"
local lazy = require "repspace.core.lazy"
local text = require "repspace.base.text"

local M = {}

---@class rs.Space
---@field points rs.Matrix # one row a point
---@field ids? string[]
---@field labels? string[] # each point's category
---@field categories? string[] # in order
---@field label? string # the name of the label that gives the categories
---@field name? string
---@field network? any # the network whose layer this is, if it is one
---@field layer? integer|"input"|"output"
---@field properties? rs.Properties # such as subject or session; each is a field too
---@field layout? rs.Layout # of a scan or of epochs: where and when each coordinate was measured
---@field naming rs.Naming
---@field _numbers rs.Matrix|rs.Lazy # the points as they are held; their shape costs no reading
---@field _data? rs.Dataset # what its network was run on, if that is not the network's own data
---@field _extent? number # of prototypes: how far apart the points behind one may lie
---@field _origin? rs.Space # of prototypes: those points
local Space = {}

---@class rs.SpaceOptions
---@field ids? any[] # a different one for each point
---@field labels? table # each point's category; or such lists by name, as in {hue = {...}}
---@field label? string # which of several labels gives the categories
---@field categories? table # the order of the categories, arranged like `labels`
---@field name? string

local metatable

---From so many numbers, an array is worth storing.
M.LEAST_LAZY = 1 << 18

---The points of lazy spaces, for as long as anything else holds them.
---@type table<rs.Lazy, rs.Matrix>
local loaded = setmetatable({}, { __mode = "kv" })

---@param space rs.Space
---@return rs.Matrix
local function load_points(space)
  local numbers = space._numbers --[[@as rs.Lazy]]
  local points = loaded[numbers] or matrix.freeze(lazy.read(numbers))
  loaded[numbers] = points
  return points
end

---Some rows of a space's numbers. Many rows of lazy ones stay lazy.
---@param space rs.Space
---@param rows integer[]
---@return rs.Matrix|rs.Lazy
function M.select(space, rows)
  local numbers = space._numbers --[[@as any]]
  if class.kind(numbers) ~= "lazy" then return core.select(numbers, rows) end
  return (#rows * numbers.cols < M.LEAST_LAZY and lazy.read or lazy.select)(numbers, rows)
end

---Puts together parts that are already checked. `points` is frozen, not copied.
---@param points rs.Matrix|rs.Lazy
---@param names rs.Naming
---@param label? string
---@param about table # any of name, network, layer, properties, layout, _data, _extent and _origin
---@return rs.Space
function M.assemble(points, names, label, about)
  names:freeze()
  local space = {
    points = class.kind(points) ~= "lazy" and matrix.freeze(points --[[@as rs.Matrix]]) or nil,
    _numbers = points,
    naming = names,
    label = label,
    ids = names.ids,
    labels = label and names.labels[label],
    categories = label and names.categories[label],
    name = about.name,
    network = about.network,
    layer = about.layer,
    layout = about.layout,
    _data = about._data,
    _extent = about._extent,
    _origin = about._origin,
  }
  return class.immutable(properties.attach(space, about.properties), metatable)
end

---Makes a space from points, one to a row.
---@param points rs.MatrixLike
---@param options? rs.SpaceOptions
---@return rs.Space
function M.new(points, options)
  local none = check.NONE
  options = check.options(options, { ids = none, labels = none, label = none, categories = none, name = none })
  points = matrix.keep("points", points)
  local names = naming.new(points.rows, options --[[@as rs.NamingSpec]])
  local name = options.name and check.string("name", options.name)
  return M.assemble(points, names, names:default_label(options.label), { name = name })
end

---The label that gives a space's or an RDM's categories, or an error that says how to give it one.
---@param side { naming: rs.Naming, label: string? }
---@param label? string # overrides the side's own
---@return string
function M.category_label(side, label)
  if label ~= nil then return side.naming:label(label) end
  local names = side.naming.label_names
  if not side.label and #names == 0 then check.fail "the points have no categories; give them labels" end
  if not side.label then check.fail("there are several labels (%s); say which with `label`", text.list(names)) end
  return side.label
end

---@type table<string[], rs.Naming>
local prototype_namings = setmetatable({}, { __mode = "k" })

---The mean point of each category. Distances between them are corrected for the means' noise, unless `prototypes` is
---"plain".
---@param label? string # default: the space's own
---@return rs.Space # whose ids are the categories
function Space:prototypes(label)
  label = M.category_label(self, label)
  local categories = self.naming.categories[label]
  prototype_namings[categories] = prototype_namings[categories]
    or naming.of_categories(categories, label, self.naming:is_fixed(label))
  local means, extent = core.group_means(self.points, self.naming:members(label))
  local about = fields.merge(self, { _extent = self._extent or extent, _origin = self._origin or self })
  return M.assemble(means, prototype_namings[categories], label, about)
end

---Some of the points, by row numbers or by a function of each point's labels.
---@param which integer[]|fun(labels: table<string, string>, row: integer): any
---@return rs.Space
function Space:subset(which)
  local rows = self.naming:choose(which)
  return M.assemble(M.select(self, rows), self.naming:subset(rows), self.label, self)
end

---@class rs.SpaceRDMOptions: rs.MetricOptions
---@field label? string # which label gives the categories; default: the space's own

local RDM_DEFAULTS = fields.merge({ label = check.NONE }, metrics.DEFAULTS)

---The distance between each pair of points; for "crossnobis", between each pair of categories.
---@param options? rs.SpaceRDMOptions
---@return rs.RDM
function Space:rdm(options)
  options = check.options(options, RDM_DEFAULTS)
  local metric = metrics.choose(options)
  local plain = options.prototypes == "plain"
  if not (self._origin or metric.of_categories) then
    check.unused(options, "prototypes", "is for the space of `space:prototypes()`")
  end
  if not metric.of_categories and options.label == nil then return metrics.rdm(metric, self, plain) end
  local label = M.category_label(self, options.label)
  local labelled = metric.of_categories and self:prototypes(label)
    or M.assemble(self._numbers, self.naming, label, self)
  return metrics.rdm(metric, labelled, plain)
end

function Space:__len() return self._numbers.rows end

function Space:__tostring()
  local size = text.count(self._numbers.rows, "point") .. " in " .. text.count(self._numbers.cols, "dimension")
  local title = ("space%s: %s"):format(self.name and " " .. text.printable(self.name) or "", size)
    .. properties.in_brackets(self.properties)
  return self.label and title .. "\n  " .. self.naming:describe(self.label) or title
end

function Space:__plain() return fields.pick(self, "name properties points ids labels") end

metatable = class.define {
  kind = "space",
  noun = "a space",
  methods = Space,
  getters = fields.merge(properties.GETTERS, { points = load_points }),
  remedy = "make another with rs.space",
}

return M
