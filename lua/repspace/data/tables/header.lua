-- Whether a table's first row names its columns. Where it could as well be a sample, that is an error.
local dialects = require "repspace.data.tables.dialect"
local kinds = require "repspace.data.tables.kinds"
local lists = require "repspace.base.lists"
local tables = require "repspace.core.tables"
local text = require "repspace.base.text"
local vocabulary = require "repspace.data.vocabulary"

local M = {}

-- So many numbers seldom rise by chance.
local MOST_COLUMNS, MANY = 10000, 8

---@param cells string[]
---@param decimal string
---@return "evenly"|"unevenly"|nil # how they rise, if they do; wavelengths and years rise evenly
local function rise(cells, decimal)
  local values = lists.map(cells, function(cell) return tables.value(cell, decimal) or (0 / 0) end)
  local even = true
  for i = 2, #values do
    local step, first = values[i] - values[i - 1], values[2] - values[1]
    if step <= 0 or step ~= step then return nil end
    even = even and math.abs(step - first) <= 1e-6 * first
  end
  if #values < 2 then return nil end
  return even and "evenly" or "unevenly"
end

---Whether the rows start with names that a row above them lists, as an RDM's do.
---@param headings string[]
---@param rows rs.Record[]
---@param first integer
---@return boolean
function M.lists_rows(headings, rows, first)
  local at = lists.positions(table.move(headings, 2, #headings, 1, {}))
  local starts = lists.map({ table.unpack(rows, first) }, function(row) return row[1] end)
  return #starts > 1
    and not lists.find_repeat(starts)
    and #lists.filter(starts, function(s) return at[s] end) == #starts
end

---Whether an empty corner could be the start of a blank diagonal, in a square with no names.
---@param rows rs.Record[]
---@return boolean
local function could_be_diagonal(rows)
  local function filled(row, column) return tables.value(rows[row] and rows[row][column] or "") ~= false end
  return not filled(2, 2) and filled(2, 3) and filled(3, 2)
end

---@param cells string[]
---@return boolean
local function has_whole(cells)
  return lists.any(cells, function(cell) return kinds.are_whole { cell } end)
end

---What stands in the first row.
---@class rs.FirstRow
---@field words integer # how many words stand above numbers
---@field numbers string[] # those that stand above numbers
---@field below string[] # the cells under them
---@field quoted boolean # whether those numbers are in quotes, and the cells under them are not
---@field heading? string # a usual heading of ids or labels, or an empty one
---@field rises? "evenly"|"unevenly" # how the numbers rise, unless those under them do likewise
---@field whole boolean # whether the numbers are whole
---@field unlike boolean # whether they are whole, and some under them are not

---@param layout rs.Layout
---@return rs.FirstRow
local function survey(layout)
  local rows, first, decimal = layout.rows, layout.rows[1], layout.dialect.decimal
  local row = { words = 0, numbers = {}, below = {}, quoted = true }
  for column = 1, math.min(#first, MOST_COLUMNS) do
    local cell = first[column]
    if not kinds.holds_numbers(rows, column, 2) then
      local is_usual = cell == "" or vocabulary.is_id_heading(cell) or vocabulary.is_label_heading(cell)
      if is_usual then row.heading = row.heading or cell end
    elseif kinds.is_word(cell) then
      row.words = row.words + 1
      if vocabulary.is_id_heading(cell) then row.heading = row.heading or cell end
    elseif kinds.is_numeric(cell) then
      table.insert(row.numbers, cell)
      table.insert(row.below, rows[2][column] or "")
      row.quoted = row.quoted and first.quoted[column] and not rows[2].quoted[column]
    end
  end
  local above, under = rise(row.numbers, decimal), rise(row.below, decimal)
  if under ~= above and under ~= "evenly" then row.rises = above end
  row.whole = kinds.are_whole(row.numbers)
  row.unlike = row.whole and table.concat(row.below, " "):find "%d[.,eE]" ~= nil
  return row
end

---@param layout rs.Layout
---@param row rs.FirstRow
---@return boolean
local function is_surely_header(layout, row)
  local rows, numbers, even = layout.rows, row.numbers, row.rises == "evenly"
  -- Words above numbers; or numbers in quotes above bare ones, as R writes a header.
  if row.words > #numbers or (#numbers > 0 and row.quoted) then return true end
  -- The first of some words may itself be "name" or "group".
  local could_name = row.words > 0 or row.whole or (row.rises and #numbers > 2)
  if row.heading and (could_name or layout.ragged) then return true end
  -- An empty corner, unless it starts a blank diagonal.
  if rows[1][1] == "" and rows[2][1] ~= "" then
    if row.unlike and not lists.find_repeat(numbers) then return true end
    if layout.ragged and not could_be_diagonal(rows) then return true end
    if not layout.ragged and (numbers[1] == "0" or even) then return true end
  end
  -- A word for the corner, then a scale or the rows' own names.
  local is_scale = even and #numbers > 2
  if row.words > 0 then return is_scale or (layout.ragged == true and M.lists_rows(rows[1], rows, 2)) end
  -- Among so few, a row of whole numbers is a header only if the next row has none.
  local unlike = row.unlike and (#numbers > 3 or not has_whole(row.below))
  return unlike and (is_scale or (even and numbers[1] == "0"))
end

---@param layout rs.Layout
---@param row rs.FirstRow
---@return string|false|nil # why it may be a header
local function find_doubt(layout, row)
  local rows, first, numbers = layout.rows, layout.rows[1], row.numbers
  if row.words > 0 then
    return ("mixes words, such as %s, with numbers"):format(text.show(lists.filter(first, kinds.is_word)[1]))
  elseif row.heading then
    return ("has %s among numbers"):format(text.show(row.heading))
  elseif layout.ragged then
    local diagonal = first[1] == "" and rows[2][1] ~= "" and could_be_diagonal(rows)
    local numbered = row.whole and not lists.find_repeat(numbers) and M.lists_rows(first, rows, 2)
    local stands_out = diagonal or (row.unlike and #numbers >= MANY)
    return numbered and stands_out and "has a different whole number for each row"
  end
  local is_symmetric = first[2] == rows[2][1] and first[3] == (rows[3] or {})[1]
  if is_symmetric or #numbers < 3 then return nil end
  local has_fractions, counts_from_zero = #numbers > 3 and not row.whole, numbers[1] .. numbers[2] == "01"
  local is_scale = row.rises == "evenly" and (has_fractions or counts_from_zero)
  if row.rises and (is_scale or row.unlike or #numbers >= MANY) then return "has numbers that rise " .. row.rises end
  local is_odd_one = row.unlike and #numbers > 3 and not lists.find_repeat(numbers) and not has_whole(row.below)
  return is_odd_one and "has only whole numbers, and the next has none"
end

---Whether no column holds numbers, and the first row's words do not come again below.
---@param rows rs.Record[]
---@return boolean
local function names_labels(rows)
  return not lists.any(rows[1], function(cell, column)
    if cell == "" then return false end
    local function repeats(row, i) return i > 1 and row[column] == cell end
    return kinds.holds_numbers(rows, column, 2) or lists.any(rows, repeats)
  end)
end

---@param layout rs.Layout
---@return boolean
function M.is_present(layout)
  local rows, first = layout.rows, layout.rows[1]
  if layout.ragged and dialects.width(first) == 1 and dialects.width(rows[2] or {}) == 2 then return false end
  if #rows == 1 then return not lists.any(first, kinds.is_numeric) end
  if layout.labels_suffice and names_labels(rows) then return true end
  local row = survey(layout)
  if is_surely_header(layout, row) then return true end
  local doubt = find_doubt(layout, row)
  if doubt then
    layout.file:fail("line %d %s, so it could be names or data; say which with `header`", first.line, doubt)
  end
  return false
end

return M
