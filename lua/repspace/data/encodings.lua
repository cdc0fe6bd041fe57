-- Input encodings, after Laakso and Cottrell (2000). Each gives the same bits, and so networks, on every machine.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.content"
local datasets = require "repspace.data.dataset"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local text = require "repspace.base.text"

local M = {}

---@class rs.EncodingOptions
---@field inputs? integer[] # the columns to encode; default all
---@field range? number[] # {low, high}, within which every number must lie; default {0, 1}

---@class rs.BinaryOptions: rs.EncodingOptions
---@field bits? integer # for each input; default 8

---@class rs.GaussianOptions: rs.EncodingOptions
---@field units? integer # for each input, with peaks evenly spaced over the range; default 5
---@field width? number # each unit's standard deviation, as a fraction of the range; default the peaks' spacing

---@class rs.SequentialOptions
---@field label? string # number the samples category by category of this label; default in their own order
---@field digits? integer # default as many as the last number needs

---@param source any
---@return rs.Matrix
local function inputs_of(source)
  return class.kind(source) == "dataset" and matrix.inputs_of(source) or matrix.keep("the first argument", source)
end

---@param source any
---@param code rs.Matrix # finite
---@param name string
---@return any
local function like(source, code, name)
  return class.kind(source) == "dataset" and datasets.assemble(code, source.naming, { name = name }) or code
end

---@param source any
---@param options table
---@param code "real"|"binary"|"gaussian"
---@param units integer # for each input
---@param width? number
---@return any
local function encode(source, options, code, units, width)
  local values, range = inputs_of(source), check.ends("range", options.range)
  values = options.inputs ~= nil and values:slice(nil, options.inputs) or values
  local low, high = check.number("the range's low end", range[1]), check.number("the range's high end", range[2])
  check.that(high > low, "the range's high end", high, "more than its low end")
  check.number("the range's length", high + 0.0 - low)
  if values.cols == 0 then check.fail "`inputs` is empty; list at least one column" end
  local encoded = core.encode(values, code, units, low, high, width)
  if encoded then return like(source, encoded, code) end
  local least, greatest = text.exact(values:min()), text.exact(values:max())
  check.fail("the inputs go from %s to %s, outside the range; give range = {%s, %s}", least, greatest, least, greatest)
end

---One unit for each chosen input, from 0 to 1.
---@generic T
---@param source T # a data set or a matrix
---@param options? rs.EncodingOptions
---@return T
function M.real(source, options)
  return encode(source, check.options(options, { inputs = check.NONE, range = { 0, 1 } }), "real", 1)
end

---Each input as a binary number, least significant bit first.
---@generic T
---@param source T # a data set or a matrix
---@param options? rs.BinaryOptions
---@return T
function M.binary(source, options)
  local chosen = check.options(options, { inputs = check.NONE, range = { 0, 1 }, bits = 8 })
  return encode(source, chosen, "binary", check.integer("bits", chosen.bits, 1, 52))
end

---Each input as the activity of several units with Gaussian tuning curves.
---@generic T
---@param source T # a data set or a matrix
---@param options? rs.GaussianOptions
---@return T
function M.gaussian(source, options)
  local chosen = check.options(options, { inputs = check.NONE, range = { 0, 1 }, units = 5, width = check.NONE })
  local units = check.integer("units", chosen.units, 2, 100000)
  local width = check.number("width", chosen.width or (1 / (units - 1)))
  check.that(width > 0, "width", width, "a number above 0")
  return encode(source, chosen, "gaussian", units, width)
end

---Each sample's serial number in place of its inputs: a unit for each decimal digit, so that 127 is 0.1, 0.2, 0.7.
---@generic T
---@param source T # a data set or a matrix
---@param options? rs.SequentialOptions
---@return T
function M.sequential(source, options)
  local count = class.kind(source) == "dataset" and #source or inputs_of(source).rows
  local chosen = check.options(options, { label = check.NONE, digits = #tostring(count) })
  local digits, numbers = check.integer("digits", chosen.digits, #tostring(count), 15), lists.range(1, count)
  if chosen.label ~= nil then
    check.that(class.kind(source) == "dataset", "the first argument", source, "a data set, which has labels")
    local names, number = (source --[[@as rs.Dataset]]).naming, 0
    for _, members in ipairs(names:members(names:label(chosen.label))) do
      for _, row in ipairs(members) do
        number = number + 1
        numbers[row] = number
      end
    end
  end
  local places = { [digits] = 1 }
  for i = digits - 1, 1, -1 do
    places[i] = places[i + 1] * 10
  end
  local shifted = (matrix.column(numbers) / { places }):floor()
  return like(source, (shifted - (shifted / 10):floor() * 10) / 10, "sequential")
end

return M
