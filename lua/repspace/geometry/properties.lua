-- The properties of a group's members, such as subject, session, model and layer, and what they say of independence.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"
local readonly = require "repspace.base.readonly"
local text = require "repspace.base.text"

local M = {}

---@alias rs.Properties table<string, string|number>

local function set_of(names) return lists.positions(text.matches(names, "%S+")) end

---Properties that number the repeats of one measurement. RDMs that differ only in these can be averaged.
M.REPEATS = set_of "session run"

---Properties that vary within one subject or one model.
M.WITHIN = set_of "session run time layer region"

---A member's own fields and methods, which would hide a property.
local RESERVED = set_of [[points values size ids labels categories label name naming network metric squared properties
  pooled note noise prototypes subset rdm get condensed square]]

---@param name string
---@return boolean # whether a property may be so called
function M.is_free(name) return not RESERVED[name] and name:find "^[%a\x80-\xff]" ~= nil end

---@param value string|number
---@return string
function M.text(value) return type(value) == "number" and text.exact(value) or tostring(value) end

---Gives the fields of a new space or RDM its properties: together in `properties`, and each as a field.
---@param member table
---@param values? rs.Properties
---@return table member
function M.attach(member, values)
  member.properties = readonly.view(values)
  for name, value in pairs(values or {}) do
    member[name] = value
  end
  return member
end

---Some of a member's properties, as in "session 1, subject ann".
---@param values? rs.Properties
---@param except? table<string, any>
---@return string
function M.describe(values, except)
  local names = lists.filter(lists.sorted_keys(values or {}), function(name) return not (except or {})[name] end)
  return table.concat(lists.map(names, function(name) return name .. " " .. M.text(assert(values)[name]) end), ", ")
end

---The same in brackets, for a title.
---@param values? rs.Properties
---@return string
function M.in_brackets(values)
  local described = M.describe(values)
  return described == "" and "" or (" (%s)"):format(text.printable(described))
end

---Whose measurement a member is, if its properties tell. With no subject named, members that differ only in session,
---time, layer or region are of one subject or model. A model's runs are separate trainings, and so are not.
---@param values? rs.Properties
---@return string?
function M.owner(values)
  if not values then return nil end
  if values.subject then return "subject " .. M.text(values.subject) end
  if not lists.any(lists.sorted_keys(values), function(name) return M.WITHIN[name] end) then return nil end
  local training = (values.model or values.layer) and values.run
  return M.describe(values, M.WITHIN) .. (training and "; run " .. M.text(training) or "")
end

---The properties in which some members all agree.
---@param members { properties: rs.Properties? }[]
---@return rs.Properties?
function M.shared(members)
  local shared = {}
  for name, value in pairs(members[1].properties or {}) do
    local function differs(member) return M.text((member.properties or {})[name]) ~= M.text(value) end
    if not lists.any(members, differs) then shared[name] = value end
  end
  return next(shared) and shared or nil
end

---Checks a script's properties: for each name, a value for each member, or one for all.
---@param given any
---@param count integer
---@return rs.Properties[]
function M.of_lists(given, count)
  local wanted = 'lists by name, as in {subject = {"ann", "ann", "bob"}}'
  check.that(check.is_plain_table(given) and #given == 0, "properties", given, wanted)
  local each = lists.map(lists.range(1, count), function() return {} end)
  for _, name in ipairs(lists.sorted_keys(given)) do
    local values, what = given[name], "the property " .. text.show(name)
    if not M.is_free(name) then check.fail("%s would hide a member's own field; give it another name", what) end
    if type(values) == "table" and #check.list(what, values) ~= count then
      check.fail("%s has %s for %s; give one for each", what, text.count(#values, "value"), text.count(count, "member"))
    end
    for i = 1, count do
      local value = type(values) == "table" and values[i] or values
      local usable = type(value) == "string" or type(value) == "number" and value == value
      each[i][name] = check.that(usable, "a value of " .. what, value, "text or a number")
    end
  end
  return each
end

return M
