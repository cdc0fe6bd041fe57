-- Tables of results, for printing, plotting and writing.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

---@alias rs.Cell string|number|boolean

---@class rs.Table
---@field columns string[]
---@field rows rs.Cell[][]
---@field digits? integer
local Table = {}

---@class rs.TableSpec
---@field columns string[] # the headings
---@field rows? table[] # each a list of cells, or a table keyed by heading
---@field digits? integer # decimals to print; by default 3, or fewer for large numbers

---Adds a row.
---@param row table # a list of cells, or a table keyed by heading
---@return rs.Table self
function Table:add(row)
  local name = "row " .. #self.rows + 1
  check.that(check.is_plain_table(row), name, row, "a list of cells")
  local keyed = #row == 0
  if not keyed and #row ~= #self.columns then
    check.fail("%s has %d cells but there are %d columns; give one for each", name, #row, #self.columns)
  end
  self.rows[#self.rows + 1] = lists.map(self.columns, function(column, j)
    local cell = row[keyed and column or j]
    if type(cell) == "number" or type(cell) == "string" or type(cell) == "boolean" then return cell end
    return check.that(false, ("%s, column %s"):format(name, text.show(column)), cell, "a number, text or a boolean")
  end)
  return self
end

---@param column string|integer # a heading, or a column's number
---@return rs.Cell[]
function Table:column(column)
  local j = type(column) == "number" and check.integer("the column", column, 1, #self.columns)
    or lists.positions(self.columns)[check.choice("column", column, self.columns)]
  return lists.map(self.rows, function(row) return row[j] end)
end

---One way of writing all the numbers of a column, so that their points line up.
---@param cells rs.Cell[]
---@param digits? integer
---@return string? format # nil if the column has no number
local function number_format(cells, digits)
  local largest, whole, any = 0, true, false
  for _, cell in ipairs(cells) do
    any = any or type(cell) == "number"
    if type(cell) == "number" and math.abs(cell) < math.huge then
      largest, whole = math.max(largest, math.abs(cell)), whole and math.type(cell) == "integer"
    end
  end
  if not any then return nil end
  if whole then return "%.0f" end
  if digits then return "%." .. digits .. "f" end
  if largest >= 1e9 or (largest > 0 and largest < 0.01) then return "%.3g" end
  return largest >= 100 and "%.1f" or largest >= 10 and "%.2f" or "%.3f"
end

---The cells as text, headings first, for any output that people read.
---@param results rs.Table
---@return string[][] rows
---@return boolean[] left # for each column, whether it holds no number and so aligns left
function M.cells(results)
  local formats, left = {}, {}
  for j in ipairs(results.columns) do
    formats[j] = number_format(results:column(j), results.digits)
    left[j] = not formats[j]
  end
  local rows = { lists.copy(results.columns) }
  for i, row in ipairs(results.rows) do
    rows[i + 1] = lists.map(row, function(cell, j)
      if type(cell) ~= "number" then return tostring(cell) end
      local spelling = cell ~= cell and "NaN" or formats[j]:format(cell)
      -- A small p value must not read as zero.
      return cell ~= 0 and tonumber(spelling) == 0 and not results.digits and ("%.1g"):format(cell) or spelling
    end)
  end
  return rows, left
end

function Table:__len() return #self.rows end

function Table:__tostring()
  local rows, left = M.cells(self)
  return table.concat(text.align(lists.map(rows, function(row) return lists.map(row, text.printable) end), left), "\n")
end

function Table:__plain() return { columns = self.columns, rows = self.rows } end

local metatable = class.define { kind = "results", noun = "a table of results", variable = "table", methods = Table }

---Makes a table of results, for printing, plotting and writing.
---@param spec rs.TableSpec
---@return rs.Table
function M.new(spec)
  local options = check.options(spec, { columns = check.NONE, rows = {}, digits = check.NONE })
  local columns = lists.map(
    check.list("columns", options.columns),
    function(heading, j)
      return type(heading) == "number" and text.exact(heading) or check.string("heading " .. j, heading)
    end
  )
  local digits = options.digits and check.integer("digits", options.digits, 0, 17)
  local results = setmetatable({ columns = columns, rows = {}, digits = digits }, metatable)
  for _, row in ipairs(check.list("rows", options.rows)) do
    results:add(row)
  end
  return results
end

return M
