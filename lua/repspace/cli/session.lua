-- Compiles the REPL's entries so that a `local` lasts from one to the next. Each entry is compiled inside a
-- function whose upvalues are then joined to the earlier entries' variables, so closures share them as in a file.
local error_hints = require "repspace.base.error_hints"
local habits = require "repspace.base.python_habits"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

local RESERVED = [[and break do else elseif end false for function goto if in local nil not or repeat return then true
  until while]]
M.KEYWORDS = text.matches(RESERVED, "%a+")
local is_keyword = lists.positions(M.KEYWORDS)

---@class rs.Session
---@field locals table<string, { holder: function, index: integer }> # an upvalue that is each variable
---@field entries string[]
local Session = {}
Session.__index = Session

---@return rs.Session
function M.new() return setmetatable({ locals = {}, entries = {} }, Session) end

---@param closure function
---@param visit fun(name: string, index: integer)
local function each_upvalue(closure, visit)
  for index = 1, debug.getinfo(closure, "u").nups do
    visit(debug.getupvalue(closure, index) --[[@as string]], index)
  end
end

---@param code string
---@return string[] # every word that could name a variable
local function names_in(code)
  local names = lists.distinct(text.matches(code, "[%a_][%w_]*"))
  return lists.filter(names, function(name) return not is_keyword[name] and name ~= "_ENV" end)
end

---@param code string # valid as it stands
---@param title string
---@return function?
---@return string? problem
function Session:link(code, title)
  local names = names_in(code)
  local old = lists.filter(names, function(name) return self.locals[name] end)
  -- A constant is folded away, and would leave no variable to keep.
  local body = code:gsub("^(%s*local%s+[%w_]+)%s*<const>", "%1")
  local head = ("local %s = ...; return function(...) %s\n"):format(
    table.concat({ "__keep", table.unpack(old) }, ","),
    body
  )
  -- Of all the names that this closure mentions, the locals become its upvalues.
  local mentions = table.concat(lists.map(names, function(name) return ("if %s then end "):format(name) end))
  local outer, problem = load(head .. ";__keep(function() " .. mentions .. "end) end", title)
  if not outer then -- Nothing can follow a `return`.
    outer, problem = load(head .. "end", title)
  end
  if not outer then return nil, problem end
  local chunk = outer(function(holder)
    each_upvalue(holder, function(name, index) self.locals[name] = { holder = holder, index = index } end)
    self.locals._ENV = nil
  end)
  each_upvalue(chunk, function(name, index)
    local kept = self.locals[name]
    if kept then debug.upvaluejoin(chunk, index, kept.holder, kept.index) end
  end)
  return chunk
end

---@param as_statements string # why an entry does not compile
---@param as_expression string
---@return string # the first, unless only the second has a remedy
local function most_helpful(as_statements, as_expression)
  local function has_remedy(problem) return error_hints.with_remedy(problem) ~= problem end
  return not has_remedy(as_statements) and has_remedy(as_expression) and as_expression or as_statements
end

---Compiles an expression, or else statements.
---@param code string
---@return function? chunk
---@return string? problem # nil too if the code is only unfinished
function Session:compile(code)
  local title = "=input " .. #self.entries + 1
  local expression, as_expression = load("return " .. code, title)
  local statements, problem = load(code, title)
  local is_unfinished = not (expression or statements) and (problem .. "\n" .. as_expression .. "\n"):find "<eof>\n"
  if is_unfinished and not habits.in_blocks(code) then return end
  table.insert(self.entries, code)
  error_hints.sources[title:sub(2)] = code
  if not (expression or statements) then return nil, most_helpful(problem or "", as_expression or "") end
  -- A semicolon after a call keeps its value from being shown.
  local quiet = statements and code:find ";%s*$"
  return self:link(expression and not quiet and "return " .. code or code, title)
end

---@param name string
---@return any # what the name means to the next entry
function Session:value(name)
  local kept = self.locals[name]
  if kept then return (select(2, debug.getupvalue(kept.holder, kept.index))) end
  return rawget(_G, name)
end

---@param message string
---@return string? # the line of an entry at which an error arose
function Session:blamed_line(message)
  local entry, line = message:match "^input (%d+):(%d+):"
  return entry and text.matches(self.entries[tonumber(entry)] or "", "([^\n]*)\n?")[tonumber(line)]
end

return M
