-- The JSON in which Meadows (meadows-research.com) exports arrangements: one task, one participant's tasks, or several
-- participants'. Each finished task has its `stimuli` and a condensed `rdm`.
local binary = require "repspace.core.binary"
local core = require "repspace.core.matrix"
local lists = require "repspace.base.lists"
local matlab = require "repspace.data.formats.matlab"
local paths = require "repspace.data.paths"
local text = require "repspace.base.text"
local unsupported = require "repspace.data.formats.unsupported"

local M = {}

---@param name string
---@param value string
---@return rs.Variable
local function text_field(name, value)
  return { kind = "text", name = name, shape = {}, load = function() return value end }
end

---@param file rs.File
---@param task table
---@param name string
---@return rs.Variable
local function arrangement(file, task, name)
  local stimuli = lists.map(task.stimuli, function(stimulus)
    local given = type(stimulus) == "table" and stimulus.name
    return type(given) == "string" and given or file:damaged(("a stimulus of %s has no name"):format(text.show(name)))
  end)
  if lists.any(task.rdm, function(value) return type(value) ~= "number" end) then
    file:damaged(("the RDM of %s is not a list of numbers"):format(text.show(name)))
  end
  local items = {
    text_field("name", name),
    {
      kind = "numbers",
      name = "rdm",
      shape = { #task.rdm },
      load = function() return core.from_rows { task.rdm }:t() end,
    },
    matlab.strings("stimuli", stimuli),
  }
  return { kind = "record", name = "", items = items }
end

---@param file rs.File
---@param value any
---@param owner? string # the participant
---@param into rs.Variable[]
local function gather(file, value, owner, into)
  if type(value) ~= "table" then return end
  local about = type(value.task) == "table" and value.task or {}
  if type(value.stimuli) == "table" and (type(value.rdm) == "table" or about.task_type == "multiarrange") then
    local task = type(about.name) == "string" and about.name or tostring(#into + 1)
    local name = owner and owner .. "/" .. task or task
    if type(value.rdm) ~= "table" or #value.rdm == 0 then
      return file:warn("%s has no RDM, so it was left out", text.show(name))
    end
    into[#into + 1] = arrangement(file, value, name)
    if owner then table.insert(into[#into].items, text_field("subject", owner)) end
    return
  end
  for _, item in ipairs(value) do
    gather(file, item, owner, into)
  end
  for _, key in ipairs(paths.sort(lists.sorted_keys(value))) do
    gather(file, value[key], key == "tasks" and owner or key ~= "tasks" and key or nil, into)
  end
end

---@param file rs.File
---@return rs.Variable
function M.parse(file)
  local json = binary.read(file.bytes, 0, file.size):gsub("^\xef\xbb\xbf", "")
  if not json:find('"stimuli"', 1, true) then file:fail("it %s", unsupported.JSON) end
  local tree, why = require("repspace.core.json").decode(json)
  if why then file:damaged(("its JSON is damaged (%s)"):format(text.printable(why))) end
  local tasks = {}
  gather(file, tree, nil, tasks)
  if #tasks == 0 then file:fail("it %s", unsupported.JSON) end
  return { kind = "record", name = "", items = { { kind = "list", name = "tasks", items = tasks } } }
end

return M
