-- Where a table of text starts, whether it has a header, and which of its columns hold numbers.
local check = require "repspace.base.check"
local dialects = require "repspace.data.tables.dialect"
local fields = require "repspace.base.fields"
local gaps = require "repspace.data.gaps"
local header = require "repspace.data.tables.header"
local kinds = require "repspace.data.tables.kinds"
local lists = require "repspace.base.lists"
local reading = require "repspace.data.options"
local tables = require "repspace.core.tables"
local text = require "repspace.base.text"

local M = {}

local SAMPLE_ROWS, SAMPLE_CELLS, LEAST_ROWS, MOST_COLUMNS = 60, 10000, 4, 2000000

---@class rs.Layout
---@field file rs.File
---@field bytes rs.Bytes
---@field dialect rs.Dialect
---@field rows rs.Record[] # the first few of the body
---@field start rs.Place # before any titles and comments
---@field footer integer # rows to leave out at the end
---@field counted? boolean # whether its first line gave the number of rows
---@field width integer
---@field ragged? boolean # whether rows may differ in length, as a triangle's do
---@field labels_suffice? boolean # whether it may be a data set with no numbers
---@field header? string[] # a name for each column; "" where there is none

---@param layout { header: string[]? }
---@param column integer
---@return string
function M.column_name(layout, column)
  local name = layout.header and layout.header[column] or ""
  return name == "" and "column " .. column or ("column %d (%s)"):format(column, text.show(name))
end

local FAULTS = {
  changed = "the file changed while it was being read; try again",
  binary = "it holds a zero byte, so this is not a table in UTF-8; if it is text, " .. dialects.ENCODING_REMEDY,
  quote = "a quote is never closed; close it, or if quotes are ordinary characters here, set `quotes` to false",
  sparse = "from here on, most rows lack most of the columns; give each row a cell for each column",
  long = "it is over 64 MB long; save so wide a table as NPY",
}

---@param layout rs.Layout
---@param fault rs.Fault
---@return any # never
function M.fail(layout, fault)
  local file, line = layout.file, fault.line
  if FAULTS[fault.kind] then file:fail("line %d: %s", line, FAULTS[fault.kind]) end
  if fault.kind == "width" then
    local remedy =
      "give each row a cell for each column, and quote text that holds the separator; `footer` passes notes at the end"
    file:fail("line %d has %s, but the table has %d; %s", line, text.count(fault.column, "cell"), layout.width, remedy)
  end
  local where, cell = ("line %d, %s"):format(line, M.column_name(layout, fault.column)), text.show(fault.cell)
  if fault.kind == "gap" then
    local what = fault.cell == "" and "is empty" or "is " .. cell
    file:fail("%s %s; %s", where, what, gaps.REMEDY)
  end
  if not utf8.len(fault.cell) and #fault.cell < 70 then M.as_text(file, { fault.cell }) end
  local other_mark = tables.value(fault.cell, layout.dialect.decimal == "." and "," or ".")
  local remedy = (other_mark or fault.cell:find "^%-?%d%d?%d?[.,' ]%d%d%d[%d.,' ]*$")
      and "use one decimal mark throughout, and name it with `decimal`, or name the mark of `thousands`"
    or "correct it, or name the column in `labels` or `ignore`"
  return file:fail("%s is %s, which is not a plain finite number; %s", where, cell, remedy)
end

---@param layout rs.Layout
---@param from rs.Record
---@return integer # without the footer
function M.count_rows(layout, from)
  local count, fault = tables.count(layout.bytes, layout.dialect, from)
  return (count or M.fail(layout, fault)) - layout.footer
end

---@param layout rs.Layout
---@param letters table<integer, string> # for each column: "n" for numbers, "t" for text, or "-" to ignore it
---@param default? string # the letter of any other column
---@param at_gaps? string # default "keep"
---@return rs.TableBody?
---@return rs.Fault
function M.try_body(layout, letters, default, at_gaps)
  local all = lists.map(lists.range(1, layout.width), function(column) return letters[column] or default end)
  return tables.body(layout.bytes, layout.dialect, layout.rows[1], table.concat(all), at_gaps or "keep", layout.footer)
end

---As `try_body`, but a fault is an error.
---@param layout rs.Layout
---@return rs.TableBody
function M.read_body(layout, ...)
  local body, fault = M.try_body(layout, ...)
  return body or M.fail(layout, fault)
end

---Numbers count as text if they are in quotes, and the row's last cell is not. A stray "n/a" decides nothing.
---@param layout rs.Layout
---@param column integer
---@return boolean
function M.holds_text(layout, column)
  if not kinds.holds_numbers(layout.rows, column) then return true end
  local first = layout.rows[1]
  local is_stray = not (kinds.is_numeric(first[column] or "") or layout.rows[#layout.rows].quoted[column])
  return first.quoted[column] and not is_stray and not first.quoted[#first] and layout.dialect.decimal == "."
end

---Checks that cells are UTF-8, and takes off the apostrophe that keeps a spreadsheet from running one as a formula.
---@param file rs.File
---@param cells string[]
---@param as_it_is? boolean # keeps the apostrophe
---@return string[] cells
function M.as_text(file, cells, as_it_is)
  local all = table.concat(cells, "\n")
  if utf8.len(all) and not all:find("'", 1, true) then return cells end
  for i, cell in ipairs(cells) do
    if not as_it_is and cell:find "^'+[=+@\t\r-]" then cells[i] = cell:sub(2) end
    if not utf8.len(cell) then
      local shown = cell:gsub("[\x80-\xff]", "?")
      file:fail("the text %s is not UTF-8; %s", text.show(shown), dialects.ENCODING_REMEDY)
    end
  end
  return cells
end

---The commonest width among rows that hold a number; the greater of equals.
---@param rows rs.Record[]
---@return integer
local function usual_width(rows)
  local counts, best = { [0] = 0 }, 0
  for _, row in ipairs(rows) do
    local width = dialects.width(row)
    local numeric = kinds.is_numeric(row[width] or "") or kinds.is_numeric(row[1] or "")
    counts[width] = (counts[width] or 0) + (numeric and 1 or 0.4)
    if counts[width] > counts[best] or counts[width] == counts[best] and width > best then best = width end
  end
  return best
end

---@param rows rs.Record[]
---@param width integer
---@param ragged? boolean
---@return boolean # whether the first row is a title
local function starts_with_title(rows, width, ragged)
  local row, below = rows[1], rows[2]
  local filled = lists.filter(row, function(cell) return cell ~= "" end)
  local is_full = #filled >= width and dialects.width(row) == width
  if not below or is_full then return false end
  local words = #lists.filter(filled, kinds.is_word)
  local starts_triangle = ragged and (#filled > 1 or dialects.width(below) == 2)
  if words == 0 or starts_triangle then return false end
  local header_below = dialects.width(below) >= width - 1 and not lists.any(below, kinds.is_numeric)
  if dialects.width(row) >= width - 1 and #filled >= width - 1 then return header_below end
  return #filled == 1 or header_below or (#row < width and 2 * words >= #filled)
end

---@param layout rs.Layout
---@param start rs.Place
---@return rs.Record[]
local function sample(layout, start)
  local narrow = tables.rows(layout.bytes, layout.dialect, start, LEAST_ROWS, SAMPLE_CELLS // LEAST_ROWS)
  local count = math.max(LEAST_ROWS, math.min(SAMPLE_ROWS, SAMPLE_CELLS // math.max(#(narrow[#narrow] or ""), 1)))
  local rows, fault = tables.rows(layout.bytes, layout.dialect, start, count, MOST_COLUMNS + 1)
  if fault then M.fail(layout, fault) end
  for _, row in ipairs(rows) do
    if #row > MOST_COLUMNS then layout.file:fail("line %d has over 2 million cells; save it as NPY", row.line) end
  end
  if #rows == 0 then layout.file:fail "it has no rows of data; check that it is the right file" end
  return rows
end

---Moves the layout's rows past any titles.
---@param layout rs.Layout
---@return rs.Record? # the last title
local function skip_titles(layout)
  local title
  for _ = 1, SAMPLE_ROWS do
    if not starts_with_title(layout.rows, usual_width(layout.rows), layout.ragged) then break end
    title = layout.rows[1]
    layout.file:note("line %d was taken as a title", title.line)
    layout.rows = sample(layout, layout.rows[2] --[[@as rs.Place]])
  end
  return title
end

---word2vec and fastText start with the numbers of words and of dimensions.
---@param layout rs.Layout
---@return boolean # whether there was such a line
local function skip_count_line(layout)
  local first = layout.rows[1]
  if not (layout.dialect.word_vectors and dialects.is_count_line(first)) then return false end
  layout.rows = sample(layout, layout.rows[2] --[[@as rs.Place]])
  local count, width = M.count_rows(layout, layout.rows[1]) + layout.footer, dialects.width(layout.rows[1]) - 1
  if tonumber(first[1]) ~= count or tonumber(first[2]) ~= width then
    local found = ("promises %s words of %s numbers, but %d of %d follow"):format(first[1], first[2], count, width)
    layout.file:fail("line %d %s; correct it, or pass that line with `skip`", first.line, found)
  end
  return true
end

---@param layout rs.Layout
---@param options rs.ReadOptions
---@return rs.Record?
local function skip_preamble(layout, options)
  if options.skip == nil then return skip_titles(layout) end
  local skip = check.integer("skip", options.skip, 0, 10000)
  while layout.rows[1].line <= skip do
    if not layout.rows[2] then layout.file:fail("no rows follow line %d; skip fewer", skip) end
    layout.rows = sample(layout, layout.rows[2] --[[@as rs.Place]])
  end
end

---@param layout rs.Layout
local function transpose(layout)
  local width = math.max(usual_width(layout.rows), dialects.width(layout.rows[1]))
  layout.width = width
  local transposed, fault = tables.transpose(layout.bytes, layout.dialect, layout.rows[1], width)
  layout.bytes = layout.file:hold(transposed or M.fail(layout, fault))
  layout.file.path = layout.file.path .. " (transposed)"
  layout.start, layout.dialect.quotes = { offset = 0, line = 1 }, true
  layout.rows = sample(layout, layout.start)
end

---@param layout rs.Layout
local function leave_out_footer(layout)
  if layout.footer == 0 then return end
  local count = M.count_rows(layout, layout.rows[1])
  if count < 1 then layout.file:fail "no row comes before the footer; lower `footer`" end
  layout.rows = lists.head(layout.rows, count)
end

---NumPy's savetxt writes its header as a comment.
---@param layout rs.Layout
---@return rs.Record? # a comment just above the first row, with a word for each of its cells
local function find_commented_header(layout)
  local first, alone = layout.rows[1], fields.merge(layout.dialect, { comments = "alone" })
  if first.line == 1 or layout.dialect.comments == "none" or not kinds.is_numeric(first[1]) then return nil end
  local found = lists.filter(
    tables.rows(layout.bytes, alone, layout.start, first.line - 1, #first + 2),
    function(row) return row.line == first.line - 1 end
  )[1]
  if not found then return nil end
  found[1] = found[1]:gsub("^#+%s*", "")
  if found[1] == "" and layout.dialect.separator == " " then table.remove(found, 1) end
  return #found == #first and not lists.any(found, kinds.is_numeric) and found or nil
end

---@param layout rs.Layout
---@param wanted? boolean
local function take_header(layout, wanted)
  local commented = (wanted or wanted == nil and layout.ragged) and find_commented_header(layout)
  if commented and not wanted then
    layout.file:fail("the comment on line %d could name the points; say whether it does with `header`", commented.line)
  end
  if commented then table.insert(layout.rows, 1, commented) end
  local rows, first = layout.rows, layout.rows[1]
  local width = #rows > 1 and usual_width { table.unpack(rows, 2) } or dialects.width(first)
  if layout.ragged and #rows > 2 and dialects.width(rows[2]) ~= dialects.width(rows[3]) then
    -- A triangle has no usual width. A header with a name for each row lacks a corner, if the rows have names too.
    local count = M.count_rows(layout, rows[2])
    local lacks_corner = count == #first and first[1] ~= "" and kinds.is_word(rows[2][1])
    width = #first + (lacks_corner and 1 or 0)
  end
  -- R leaves out the heading of its row names.
  local short = #first == width - 1 and (first.quoted[1] or not lists.any(first, kinds.is_numeric))
  local could_be_decimals = short and width == 2 and layout.dialect.separator == "," and not rows[2].quoted[1]
  if could_be_decimals and wanted == nil then
    local remedy = 'if those are decimal commas, set `separator` to ";"; if not, name both columns'
    layout.file:fail("line %d has one name, but the rows have two cells; %s", first.line, remedy)
  end
  if wanted == nil then wanted = short or header.is_present(layout) end
  layout.width = math.max(width, dialects.width(first))
  if not wanted then return end
  M.as_text(layout.file, first)
  layout.header = table.move(first, 1, #first, short and 2 or 1, { "" })
  if not short and #first < width then layout.width = #first end
  if not rows[2] then layout.file:fail "it has a header but no rows of data; check that it is the right file" end
  table.remove(rows, 1)
end

---@param file rs.File
---@param options rs.ReadOptions
---@param allowed? { ragged: boolean?, labels_suffice: boolean? }
---@return rs.Layout
function M.find(file, options, allowed)
  local bytes, start = dialects.decode(file, options.encoding)
  local layout =
    fields.merge({ file = file, bytes = bytes, dialect = dialects.find(file, bytes, start, options) }, allowed)
  reading.use(options, "header skip footer transpose")
  layout.start, layout.footer = start, check.integer("footer", options.footer or 0, 0)
  layout.rows = sample(layout, start)
  local wanted = options.header
  layout.counted = options.skip == nil and skip_count_line(layout)
  if layout.counted then wanted = false end
  local title = skip_preamble(layout, options)
  if options.transpose then transpose(layout) end
  leave_out_footer(layout)
  take_header(layout, wanted)
  if title and not layout.header and dialects.width(title) > 1 and layout.dialect.separator ~= " " then
    local remedy = "name each column and quote any decimal commas, or if it is a title, pass it with `skip`"
    file:fail("line %d has %d names for %d columns; %s", title.line, dialects.width(title), layout.width, remedy)
  end
  local decimals = layout.dialect.decimal == "," and ", decimal commas" or ""
  local headed = layout.header and "a header" or "no header"
  local marks = ("%s-separated%s"):format(dialects.NAMES[layout.dialect.separator], decimals)
  table.insert(file.notes, 1, (file.sheet and "sheet " .. text.show(file.sheet) or marks) .. ", " .. headed)
  return layout
end

return M
