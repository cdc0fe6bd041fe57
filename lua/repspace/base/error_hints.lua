-- Remedies for the mistakes that newcomers to Lua make, which Lua itself only describes.
local check = require "repspace.base.check"
local files = require "repspace.core.files"
local habits = require "repspace.base.python_habits"
local lists = require "repspace.base.lists"
local spelling = require "repspace.base.spelling"

local getinfo = debug.getinfo

local M = {}

---@param name string
---@return string?
local function nearest_function(name)
  local rs = package.loaded.repspace or {}
  for _, prefix in ipairs { "", "plot", "structure", "encode" } do
    local guess = spelling.nearest(name, lists.sorted_keys(prefix == "" and rs or rs[prefix] or {}))
    if guess then return ("did you mean rs.%s%s?"):format(prefix == "" and "" or prefix .. ".", guess) end
  end
end

---@param name string
---@return string?
local function members(name)
  local holder = (package.loaded.repspace or {})[name]
  if type(holder) ~= "table" then return nil end
  return ("call one of rs.%s's functions: %s"):format(name, table.concat(lists.sorted_keys(holder), ", "))
end

---@type [string, string|fun(name: string): string?][]
local REMEDIES = {
  { "nil value %(global 'rs'%)$", 'start the script with: local rs = require "repspace"' },
  { "near '<\\226>'$", "use straight quotes and a plain minus sign, not typographic ones" },
  { "'%)' expected near '='$", "put named options in braces, as in f{name = value}" },
  { "call a nil value %(global '([%w_]+)'%)$", function(name) return habits.FUNCTIONS[name] end },
  { "call a nil value %(field '([%w_]+)'%)$", nearest_function },
  { "call a table value %(field '([%w_]+)'%)$", members },
}

---The user's code, by the name that errors give it.
---@type table<string, string>
M.sources = {}

---The path of the script, which is read again only if it fails.
---@type string?
M.script = nil

---@param name string # as in an error, where "..." stands for the start of a long path
---@return string?
local function source_named(name)
  local script, tail = M.script or "", name:match "^%.%.%.(.+)"
  if name ~= script and not (tail and script:sub(-#tail) == tail) then return M.sources[name] end
  local ok, source = pcall(function()
    local file <close> = files.open(script)
    return file:read "a"
  end)
  return ok and source or nil
end

---@param message string
---@return string? # a remedy that takes the line of code to find
local function remedy_from_code(message)
  local name, line, problem = message:match "^([^\n]-):(%d+): (.*)$"
  local number = name and math.tointeger(tonumber(line))
  if not number then return nil end
  local is_syntax = problem:find " near ['<]"
  local is_missing = problem:find "%(field '%?'%)$" or problem:find "'integer index'%)$" or problem:find " is missing;"
  local is_comment = problem:find "^attempt to get length of a nil value %(global"
  local source = (is_syntax or is_missing or is_comment) and source_named(name)
  return source and (is_syntax and habits.in_syntax or habits.in_missing)(source, number) or nil
end

---@param message string # one of Lua's own
---@return string
function M.with_remedy(message)
  for _, entry in ipairs(lists.flatten { habits.MESSAGES, REMEDIES }) do
    local found, remedy = message:match(entry[1]), entry[2]
    if found and type(remedy) == "function" then remedy = remedy(found) end
    if found and remedy then return message .. "; " .. remedy end
  end
  local remedy = remedy_from_code(message)
  return remedy and message .. "; " .. remedy or message
end

---A name with no value is nil, so `scale = none` leaves the option out. This lets `check.options` say so.
---Python's constants would be nil too, so they get a warning, once for each line.
function M.watch_names()
  local warned = {}
  setmetatable(_G, {
    __index = function(_, name)
      local call = getinfo(2, "Sl")
      if not habits.CONSTANTS[name] then
        check.undefined = call and { name = name, file = call.short_src, line = call.currentline }
        return
      end
      local place = call and ("%s:%d:%s"):format(call.short_src, call.currentline, name) or name
      if not warned[place] then check.warn('the name "%s" has no value; write %s', name, habits.CONSTANTS[name]) end
      warned[place] = true
    end,
  })
end

return M
