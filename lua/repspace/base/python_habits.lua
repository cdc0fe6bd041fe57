-- What Lua writes in place of Python's syntax and names.
local text = require "repspace.base.text"

local M = {}

M.COUNTING = "Lua counts from 1, so the first is %s[1] and the last is %s[#%s]"
M.COMMENT = "start a comment with --, not #"
M.CONSTANTS = { True = "true", False = "false", None = "nil" }
M.FUNCTIONS = {
  len = "write #x for the length of x",
  range = "count with: for i = 1, n do ... end, or make a list with rs.range(1, n)",
  enumerate = "write: for i, x in ipairs(list) do ... end",
  str = "write tostring(x)",
  float = "write tonumber(x)",
  int = "write math.floor(x), or tonumber(x) for text",
  abs = "write math.abs(x)",
  min = "write math.min(a, b)",
  max = "write math.max(a, b)",
}

local LOOP = "write a loop as: for _, x in ipairs(list) do ... end, or as: for i = 1, n do ... end"
local CHOICE = "write a choice as: if a then ... elseif b then ... else ... end"

---Patterns for the message of an error, with their remedies.
M.MESSAGES = {
  { "near '!'$", "write ~= in place of !=, and `not` in place of !" },
  { "unexpected symbol near '%['$", "write a list in braces, as in {1, 2}" },
  { "near '#'$", M.COMMENT },
  { "call a %a+ value %(for iterator", LOOP },
  { "call a nil value %(%a+ 'append'%)$", "write table.insert(list, x)" },
  { "attempt to add a 'string' with a 'string'", "join text with .., not +" },
  { ' is "[%d%s.,-]+%]%s*,%s*%[', "[[...]] is text in Lua, so write rows as {{1, 2}, {3, 4}}" },
}

---Patterns for a line that does not compile.
local LINES = {
  { "^%s*def%s+[%a_]", "write a function as: function f(x) ... end" },
  { "%f[%w_]lambda%f[^%w_][%w_%s,]*: ", "write a function as: function(x) return ... end" },
  { "^%s*import%s+[%a_]", 'load a module with require, as in: local rs = require "repspace"' },
  { "^%s*from%s+[%w_.]+%s+import%s", 'load a module with require, as in: local rs = require "repspace"' },
  { "^%s*elif%f[^%w_]%s*[^%s=,.]", "write elseif in place of elif" },
  { "%*%*", "write ^ for a power, as in x ^ 2" },
  { "[-+*/]=", "Lua has no += or the like, so write x = x + 1" },
  { '[{,]%s*""%s*:', "name a table's values with =, as in {a = 1}" },
  { '^%s*""%s*:', "name a table's values with =, as in {a = 1}" },
  { "%[[%w_%s-]*:[%w_%s-]*%]", "Lua has no slices, so write {table.unpack(list, first, last)} or m:slice(rows, cols)" },
  { "[%w_]%[[%w_%s:]+,[%w_%s:]+%]", "take a number from a matrix with m:get(row, col), and a part with m:slice" },
  { "[,{]%s*# +%a+ +%a", M.COMMENT },
}

---Patterns for a line that opens a block with a colon. Lua takes that for a method call, and fails on a later line.
local BLOCKS = {
  { "^%s*for%s.*:%s*$", LOOP },
  { "^%s*while%f[^%w_].*:%s*$", "write a loop as: while a do ... end" },
  { "^%s*if%f[^%w_].*:%s*$", CHOICE },
  { "^%s*else%s*:%s*$", CHOICE },
}

---Where a string or a comment ends, even one that is not closed.
---@param source string
---@param at integer # a quote, a bracket or a dash
---@return integer? # nil if none starts there
local function end_of_text(source, at)
  local level = source:match("^%-%-%[(=*)%[", at) or source:match("^%[(=*)%[", at)
  if level then return select(2, source:find("]" .. level .. "]", at, true)) or #source end
  if source:find("^%-%-", at) then return select(2, source:find("^[^\n]*", at)) end
  local quote = source:match("^['\"]", at)
  while quote do
    at = source:find("[\\\n" .. quote .. "]", at + 1) or #source + 1
    if source:sub(at, at) ~= "\\" then return at end
    at = select(2, source:find("^\\z%s*", at)) or at + 1
  end
end

---@param source string
---@return string[] # its lines, without comments, and with "" for each string
local function lines_of_code(source)
  local parts, from, at = {}, 1, source:find "['\"%[-]"
  while at do
    local last = end_of_text(source, at)
    if last then
      local stand_in = source:sub(at, at) == "-" and " " or '""'
      parts[#parts + 1] = source:sub(from, at - 1) .. stand_in .. source:sub(at, last):gsub("[^\n]+", "")
      from = last + 1
    end
    at = source:find("['\"%[-]", (last or at) + 1)
  end
  return text.matches(table.concat(parts) .. source:sub(from) .. "\n", "(.-)\n")
end

---@param line string
---@param habits string[][]
---@return string?
local function first_remedy(line, habits)
  for _, habit in ipairs(habits) do
    if line:find(habit[1]) then return habit[2] end
  end
end

---@param source string
---@param last? integer # the last line to look at
---@return string? remedy # for the first block that opens with a colon
---@return integer? line
function M.in_blocks(source, last)
  for number, line in ipairs(lines_of_code(source)) do
    local is_lua = line:find "%f[%w_]then%f[^%w_]" or line:find "%f[%w_]do%f[^%w_]"
    local remedy = number <= (last or number) and not is_lua and first_remedy(line:match "^[^:]*: " or line, BLOCKS)
    if remedy then return remedy, number end
  end
end

---@param source string # that does not compile
---@param number integer # of the line at which it fails
---@return string? remedy
function M.in_syntax(source, number)
  local remedy, at = M.in_blocks(source, number)
  if remedy then return at == number and remedy or ("on line %d, %s"):format(at, remedy) end
  return first_remedy(lines_of_code(source)[number] or "", LINES)
end

---@param source string
---@param number integer # of a line on which a value was missing
---@return string? remedy # if the line has an index of 0 or less, or is a comment that compiles
function M.in_missing(source, number)
  local line = lines_of_code(source)[number] or ""
  if line:find "^%s*# +%a+%s*$" then return M.COMMENT end
  local is_low = line:find "[%w_)%]]%[%s*0%s*%]" or line:find "[%w_)%]]%[%s*%-%s*%d+%s*%]"
  return is_low and M.COUNTING:format("x", "x", "x") or nil
end

return M
