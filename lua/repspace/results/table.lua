-- Tables of results, for printing, plotting and writing.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local escape = require "repspace.results.escape"
local lists = require "repspace.base.lists"
local runtime = require "repspace.core.runtime"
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

---One column, as a list.
---@param column string|integer # a heading, or a column's number
---@return rs.Cell[]
function Table:column(column)
  local j = type(column) == "number" and check.integer("the column", column, 1, #self.columns)
    or check.position("column", column, self.columns)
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

---The cells, escaped and padded to the width of their column.
---@param results rs.Table
---@param escaped fun(cell: string, is_number: boolean): string
---@return string[][] rows
---@return boolean[] left
local function padded_cells(results, escaped)
  local rows, left = M.cells(results)
  local widths = lists.map(results.columns, function() return 3 end)
  for i, row in ipairs(rows) do
    for j, cell in ipairs(row) do
      row[j] = escaped(cell, i > 1 and type(results.rows[i - 1][j]) == "number")
      widths[j] = math.max(widths[j], runtime.text_width(row[j]))
    end
  end
  for _, row in ipairs(rows) do
    for j, cell in ipairs(row) do
      local padding = (" "):rep(widths[j] - runtime.text_width(cell))
      row[j] = left[j] and cell .. padding or padding .. cell
    end
  end
  return rows, left
end

---The table as Markdown, with its numbers as they print.
---@return string
function Table:markdown()
  local rows, left = padded_cells(self, escape.markdown)
  local rule = lists.map(rows[1], function(heading, j)
    local dashes = ("-"):rep(runtime.text_width(heading) - 1)
    return left[j] and ":" .. dashes or dashes .. ":"
  end)
  table.insert(rows, 2, rule)
  return table.concat(lists.map(rows, function(row) return "| " .. table.concat(row, " | ") .. " |\n" end))
end

---@param cell string
---@param is_number boolean
---@return string
local function latex_cell(cell, is_number)
  if not is_number or not cell:find "[-ei]" then return escape.latex(cell) end
  local power = cell:gsub("e%+?(%-?)0*(%d+)$", " \\times 10^{%1%2}")
  return "$" .. power:gsub("inf", "\\infty") .. "$"
end

---The table as a LaTeX `tabular`, with the rules of the booktabs package.
---@return string
function Table:latex()
  local rows, left = padded_cells(self, latex_cell)
  local lines = lists.map(rows, function(row) return table.concat(row, " & ") .. " \\\\\n" end)
  local alignment = table.concat(lists.map(left, function(is_left) return is_left and "l" or "r" end))
  local layout = "\\begin{tabular}{%s}\n\\toprule\n%s\\midrule\n%s\\bottomrule\n\\end{tabular}\n"
  return layout:format(alignment, lines[1], table.concat(lines, "", 2))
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
