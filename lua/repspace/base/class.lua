-- Classes for the library's objects: methods, computed fields, immutability and conversion to plain tables.
local errors = require "repspace.core.errors"
local fields = require "repspace.base.fields"
local habits = require "repspace.base.python_habits"
local readonly = require "repspace.base.readonly"
local text = require "repspace.base.text"

local M = {}

---@class rs.ClassSpec
---@field kind string # what `class.kind` answers, such as "space"
---@field noun string # what an error calls one, such as "a space"
---@field variable? string # what scripts call one, as in "net:space"; default `kind`
---@field methods table # public methods, and metamethods such as `__tostring`
---@field getters? table<string, fun(self: any): any> # fields that are worked out when they are read
---@field metatable? table # for a userdata, whose metatable exists already
---@field remedy? string # for a kind whose objects come from `M.immutable`: what to do in place of changing one

---The key under which an immutable object keeps its fields.
local FIELDS = {}

---@param class table
---@param spec rs.ClassSpec
local function make_immutable(class, spec)
  local inherited = class.__index
  function class.__index(self, key)
    local value = self[FIELDS][key]
    if value ~= nil then return value end
    return inherited(self, key)
  end
  local refusal = ("%s cannot be changed; %s"):format(spec.noun, spec.remedy)
  function class.__newindex() error(errors.blame() .. refusal, 0) end
  function class.__pairs(self) return readonly.pairs(self[FIELDS]) end
end

---Makes the metatable of a kind. Call it after the last method is defined.
---Every kind has `__tostring`. One that can be reported or written has `__plain(self)`, which gives its content as
---tables of numbers, text, booleans and matrices. Fields that start with `_` are private.
---@param spec rs.ClassSpec
---@return table metatable
function M.define(spec)
  local class, methods, getters = spec.metatable or {}, {}, spec.getters or {}
  local variable = spec.variable or spec.kind
  for name, method in pairs(spec.methods) do
    if name:find "^__" then
      class[name] = method
    else
      methods[name] = errors.public(method, variable .. ":" .. name, class)
    end
  end
  local describe = spec.methods.__tostring
  class.__tostring = function(self) return text.printable_lines(describe(self)) end
  class.__kind, class.__noun, class.__methods, class.__getters = spec.kind, spec.noun, methods, getters
  class.__index = function(self, key)
    local getter = getters[key]
    if getter then return getter(self) end
    local method = methods[key]
    if not method and type(key) == "number" and key < 1 and self[1] ~= nil then
      local counting = habits.COUNTING:format(variable, variable, variable)
      error(("%s%s has no item %s; %s"):format(errors.blame(), spec.noun, key, counting), 0)
    end
    return method
  end
  if spec.remedy then make_immutable(class, spec) end
  return class
end

---An object whose fields cannot be assigned. Any that is a table or a matrix must be read-only itself.
---@param values table # its fields
---@param class table # from `M.define`, with a `remedy`
---@return any
function M.immutable(values, class) return setmetatable({ [FIELDS] = values }, class) end

---A copy of an immutable object, with some fields changed.
---@generic T
---@param object T
---@param changes table
---@return T
function M.amended(object, changes) return M.immutable(fields.merge(object, changes), getmetatable(object)) end

---The kind of one of the library's objects, or else the value's Lua type.
---@param value any
---@return string
function M.kind(value)
  local class = getmetatable(value)
  return type(class) == "table" and rawget(class, "__kind") or type(value)
end

---A value's content, with each of the library's objects but matrices replaced by what its `__plain` gives.
---@param value any
---@param depth? integer
---@return any
function M.plain(value, depth)
  if type(value) ~= "table" then return value end
  if (depth or 0) > 100 then error(errors.blame() .. "a table holds itself, or is over 100 deep; flatten it", 0) end
  value = readonly.content(value)
  local class = getmetatable(value)
  local content = {}
  for key, item in pairs(type(class) == "table" and class.__plain and class.__plain(value) or value) do
    content[key] = M.plain(item, (depth or 0) + 1)
  end
  return content
end

return M
