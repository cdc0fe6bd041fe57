-- A table with a row for each pair of points: which columns name the pairs, name the members, and hold the numbers.
local check = require "repspace.base.check"
local columns = require "repspace.data.tables.columns"
local headers = require "repspace.data.tables.header"
local kinds = require "repspace.data.tables.kinds"
local layouts = require "repspace.data.tables.layout"
local lists = require "repspace.base.lists"
local pair_list = require "repspace.data.pair_list"
local properties = require "repspace.geometry.properties"
local reading = require "repspace.data.options"
local roles = require "repspace.data.tables.roles"
local vocabulary = require "repspace.data.vocabulary"

local M = {}

local MOST_CANDIDATES, FIRST_COLUMNS, FEWEST_NUMBERED = 8, 4, 4
local PAIRED_HEADINGS = { first = "second", from = "to", source = "target", row = "col", i = "j" }

---@param first string[]
---@param second string[]
---@param groups? string[] # each row's member
---@return integer? # the first row whose ordered pair appears again
---@return integer?
local function find_repeated(first, second, groups)
  return lists.find_repeat(
    lists.map(
      first,
      function(name, row) return name .. "\0" .. second[row] .. "\0" .. (groups and groups[row] or "") end
    )
  )
end

---@param layout rs.Layout
---@param a integer
---@param b integer
---@return boolean # whether they are headed as first and second, or as word1 and word2
local function are_headed(layout, a, b)
  local one, other = roles.heading(layout, a):lower(), roles.heading(layout, b):lower()
  if PAIRED_HEADINGS[one] == other:gsub("^column$", "col") then return true end
  local stem = one:match "^(.+)[1a]$"
  if not stem or other ~= stem .. (one:find "1$" and "2" or "b") then return false end
  local is_series = vocabulary.of_members { stem } or lists.positions(layout.header or {})[stem .. "3"]
  return not is_series
end

---Columns of whole numbers could as well be condensed RDMs, unless they give nearly every pair, and none twice.
---@param first string[]
---@param second string[]
---@param size integer # how many points they name
---@return boolean
local function cover_pairs(first, second, size)
  return size >= FEWEST_NUMBERED and #first >= 0.4 * size * (size - 1) and not find_repeated(first, second)
end

---@param layout rs.Layout
---@param a integer
---@param b integer
---@param cells table<integer, string[]>
---@return number # how many points they name, and a little more for words; 0 if they name no pairs
local function score_as_pair(layout, a, b, cells)
  local first, second, is_text, is_headed = cells[a], cells[b], layouts.holds_text(layout, a), are_headed(layout, a, b)
  if is_text ~= layouts.holds_text(layout, b) then return 0 end
  local points, distinct, spare = #pair_list.points(first, second), #lists.distinct(first), layout.width - #first
  local share_points = points < distinct + #lists.distinct(second)
    and lists.any(first, function(name, row) return name ~= second[row] end)
  if is_text then
    -- A square may have a column of ids and one of labels.
    local is_square = distinct == #first and spare > 1
    return (is_headed or (share_points and not is_square)) and points + 0.5 or 0
  end
  if spare == 0 or spare == 1 then return 0 end -- A square, perhaps with numbers for names.
  if is_headed and distinct < #first then return points end
  return share_points and cover_pairs(first, second, points) and points or 0
end

---@param layout rs.Layout
---@param asked integer[]
---@param ignored table<integer, any>
---@return integer[] # the columns that could name points or members
local function name_columns(layout, asked, ignored)
  local found = lists.filter(lists.range(1, math.min(layout.width, 100)), function(column)
    local heading = roles.heading(layout, column)
    local is_index = layout.header and heading == "" and roles.counts_rows(roles.sampled(layout, column))
    if is_index or ignored[column] then return false end
    if layouts.holds_text(layout, column) then return true end
    local property = properties.standard(heading)
    local could_name = column <= FIRST_COLUMNS
      or property
      or vocabulary.of_members(vocabulary.words(heading))
      or are_headed(layout, column - 1, column)
      or are_headed(layout, column, column + 1)
    return could_name
      and layout.width < 100
      and (property and property ~= "model" or kinds.are_whole(roles.sampled(layout, column)))
  end)
  found = lists.distinct(lists.append(lists.head(found, MOST_CANDIDATES), asked))
  table.sort(found)
  return found
end

---@param layout rs.Layout
---@param options table
---@return integer[]? # the two columns that name the pairs
---@return table<integer, string[]> # the cells of each column that could name something
local function find_columns(layout, options)
  local wanted = options.pairs
  check.that(not wanted or check.is_plain_table(wanted) and #wanted == 2, "pairs", wanted, "two columns, or false")
  -- Among other files, the option may be meant for those and not for this square.
  local is_square = layout.header and headers.lists_rows(layout.header, layout.rows, 1)
  if is_square and options.among_others then return nil, {} end
  reading.use(options, "pairs")
  local best = wanted and lists.map(wanted, function(name) return roles.find_column(layout, name) end)
  local candidates, letters, cells, most =
    name_columns(layout, best or {}, roles.named_in(layout, options.ignore)), {}, {}, 0
  if wanted == false or #candidates < 2 or layout.width < 3 then return nil, cells end
  for _, column in ipairs(candidates) do
    letters[column] = "t"
  end
  local body, fault = layouts.try_body(layout, letters, "-")
  if not body then return wanted and layouts.fail(layout, fault), cells end
  for i, a in ipairs(candidates) do
    cells[a] = columns.normalise_numbers(layout, layouts.as_text(layout.file, body.texts[i]))
    for _, b in ipairs(not wanted and lists.head(candidates, i - 1) or {}) do
      local score = score_as_pair(layout, b, a, cells)
      if score > most then
        best, most = { b, a }, score
      end
    end
  end
  return best, cells
end

---@param cells table<integer, string[]>
---@param member integer[] # some columns
---@param row integer
---@return string
local function owner_of(cells, member, row)
  return table.concat(lists.map(member, function(column) return cells[column][row] end), "/")
end

---In a long table, further columns say whose each row is: those headed as members are, and as few more as will tell
---apart the rows of each pair. Runs and times come before other columns.
---@param layout rs.Layout
---@param pair integer[]
---@param cells table<integer, string[]>
---@return integer[]
local function find_member_columns(layout, pair, cells)
  local first, second = cells[pair[1]], cells[pair[2]]
  local others = lists.filter(
    lists.range(1, layout.width),
    function(column) return cells[column] and column ~= pair[1] and column ~= pair[2] end
  )
  local size = #others > 0 and #pair_list.points(first, second)
  others = lists.filter(others, function(column)
    local members = #lists.distinct(cells[column])
    return members > 1 and members * size * (size - 1) / 2 <= 1.25 * #first
  end)
  local headed = lists.filter(
    others,
    function(column) return vocabulary.of_members(vocabulary.words(roles.heading(layout, column))) end
  )
  if #headed == #others then return headed end
  local usual = lists.filter(others, function(column) return properties.standard(roles.heading(layout, column)) end)
  for _, start in ipairs { headed, lists.append(usual, headed) } do
    for _, more in ipairs(lists.flatten { { false }, usual, others }) do
      local member = lists.distinct(lists.flatten { start, { more or nil } })
      table.sort(member)
      local owners = lists.map(first, function(_, row) return owner_of(cells, member, row) end)
      if not find_repeated(first, second, owners) then return member end
    end
  end
  return headed
end

---What the columns that are the same in all of a member's rows say of it.
---@param layout rs.Layout
---@param cells table<integer, string[]>
---@param describing integer[] # columns
---@param rows integer[]
---@return rs.Properties
local function properties_in(layout, cells, describing, rows)
  local found = {}
  for _, column in ipairs(describing) do
    local values = cells[column]
    local varies = lists.any(rows, function(row) return values[row] ~= values[rows[1]] end)
    found[roles.heading(layout, column)] = not varies and values[rows[1]] or nil
  end
  return properties.standardised(found)
end

---@param layout rs.Layout
---@param column integer
---@return boolean
local function is_empty(layout, column)
  if table.concat(roles.sampled(layout, column)) ~= "" then return false end
  local body = layouts.try_body(layout, { [column] = "t" }, "-")
  return body ~= nil and table.concat(body.texts[1]) == ""
end

---@param layout rs.Layout
---@param column integer
---@param cells string[] # whole numbers
---@return any # whether they number the pairs, their points, or the one subject
local function is_numbering(layout, column, cells)
  local heading = roles.heading(layout, column)
  return vocabulary.is_code_heading(heading)
    or column <= 2 and are_headed(layout, 1, 2)
    or #lists.distinct(cells) == 1
      and (properties.standard(heading) or vocabulary.of_members(vocabulary.words(heading)))
end

---@param layout rs.Layout
---@param taken table<integer, any> # the columns that name pairs or members
---@param options table
---@return integer[]
local function value_columns(layout, taken, options)
  local ignored, kept = roles.named_in(layout, options.ignore), roles.named_in(layout, options.inputs)
  return lists.filter(lists.range(1, layout.width), function(column)
    if taken[column] or ignored[column] or options.inputs then return kept[column] and not taken[column] end
    local heading = roles.heading(layout, column)
    local cells = roles.sampled(layout, column)
    if layout.header and heading == "" then return false end
    if vocabulary.is_counter_heading(heading) and roles.counts_rows(cells) then return false end
    if kinds.are_whole(cells) and is_numbering(layout, column, cells) then return false end
    return not (layouts.holds_text(layout, column) or is_empty(layout, column))
  end)
end

---@param layout rs.Layout
---@param options table
---@return rs.Member[]? # nil if it is no table of pairs
function M.read(layout, options)
  local file, pair, cells = layout.file, find_columns(layout, options)
  if not pair then return nil end
  reading.use(options, options.id == false and "id inputs ignore" or "inputs ignore")
  local member = find_member_columns(layout, pair, cells)
  local values, letters = value_columns(layout, lists.positions { pair[1], pair[2], table.unpack(member) }, options), {}
  if #values == 0 then
    file:fail "it names pairs, but no column holds their numbers; add one, or set `pairs` to false"
  end
  for _, column in ipairs(values) do
    letters[column] = "n"
  end
  local body = layouts.read_body(layout, letters, "-")
  file:note("%s and %s name the pairs", layouts.column_name(layout, pair[1]), layouts.column_name(layout, pair[2]))
  local first, second, names = cells[pair[1]], cells[pair[2]], layout.header and lists.pick(layout.header, values)
  local describing = lists.filter(lists.range(1, layout.width), function(column)
    local is_read = letters[column] or column == pair[1] or column == pair[2]
    return cells[column] and not is_read and (#member > 0 or properties.standard(roles.heading(layout, column)))
  end)
  local all = lists.range(1, #first)
  if #member == 0 then
    local list = { first = first, second = second, numbers = body.numbers, names = names }
    list.properties = properties_in(layout, cells, describing, all)
    return pair_list.members(file, list, options)
  end
  local rows_of, owners = lists.group(all, function(row) return owner_of(cells, member, row) end)
  return lists.flatten(lists.map(owners, function(owner)
    local rows = rows_of[owner]
    local list = {
      first = lists.pick(first, rows),
      second = lists.pick(second, rows),
      numbers = body.numbers:slice(rows),
      names = names,
      properties = properties_in(layout, cells, describing, rows),
    }
    return pair_list.members(file, list, options, owner)
  end))
end

return M
