-- A table of text as a data set.
local column_roles = require "repspace.data.tables.roles"
local fields = require "repspace.base.fields"
local gaps = require "repspace.data.gaps"
local kinds = require "repspace.data.tables.kinds"
local layouts = require "repspace.data.tables.layout"
local lists = require "repspace.base.lists"
local reading = require "repspace.data.options"
local summaries = require "repspace.data.tables.summaries"
local tables = require "repspace.core.tables"
local text = require "repspace.base.text"
local vocabulary = require "repspace.data.vocabulary"

local M = {}

local MOST_COMMENTS, LEAST_NUMBERED = 100000, 5
local OR_POSITION = "or set `id` to false to match by position"

---Each role's letter for the core.
local LETTERS =
  { input = "n", text = "t", label = "t", id = "t", index = "t", counter = "t", blank = "t", ignore = "-" }

local heading = column_roles.heading

---Gives each number one spelling, so that 3.0 and 2,50 match 3 and 2.5. Text is left as it is if any of it is a code,
---such as 018 or 1e5.
---@param layout rs.Layout
---@param names string[]
---@param distinct? boolean # whether names that differ must still differ, as 1.1 and 1.10 would not
---@return string[]
function M.normalise_numbers(layout, names, distinct)
  if (names[1] or ""):find "^%a" or not table.concat(names):find(layout.dialect.decimal, 1, true) then return names end
  local decimal, normal, changed = "^(%-?%d+)%" .. layout.dialect.decimal .. "(%d-)0*$", {}, false
  for i, name in ipairs(names) do
    local whole, fraction = name:match(decimal)
    if not (whole or name:find "^%-?%d*$") or name:find "^%-?0%d" then return names end
    normal[i] = whole or name
    if whole and fraction ~= "" then normal[i] = whole .. "." .. fraction end
    changed = changed or normal[i] ~= name
  end
  if not changed or distinct and lists.find_repeat(normal) then return names end
  return normal
end

---@param layout rs.Layout
---@param roles string[]
---@param at_gaps string
---@return rs.TableBody
---@return table<integer, string[]> # the cells of each column that was read as text
local function read_body(layout, roles, at_gaps)
  local letters = lists.map(roles, function(role) return LETTERS[role] end)
  local body, cells, taken = layouts.read_body(layout, letters, nil, at_gaps), {}, 0
  for column in table.concat(letters):gmatch "()t" do
    taken = taken + 1
    cells[column] = body.texts[taken]
  end
  return body, cells
end

---A line that starts with # and fits the columns may be a sample, or one that was struck out.
---@param layout rs.Layout
---@param roles string[]
---@param body rs.TableBody
local function check_comments(layout, roles, body)
  local dialect, first_line = layout.dialect, layout.rows[1].line
  local has_no_comments = body.marked == 0 and first_line <= (layout.header and 2 or 1)
  if dialect.comments ~= "spaced" or has_no_comments then return end
  if (layout.rows[1][1] or ""):find "^#%S" and body.marked >= body.numbers.rows then return end -- Colours, say.
  local alone = fields.merge(dialect, { comments = "alone" })
  for _, row in ipairs((tables.rows(layout.bytes, alone, layout.start, MOST_COMMENTS, #roles + 1))) do
    local function is_odd(role, column) return role == "input" and not kinds.is_numeric(row[column] or "") end
    local in_body = row.line >= first_line or not layout.header
    local fits = #row >= #roles and (row[#roles + 1] or "") == ""
    if in_body and fits and not lists.any(roles, is_odd) then
      layout.file:fail("line %d starts with #, so it could be a comment or a row; say which with `comments`", row.line)
    end
  end
end

---@param cells string[]
---@return boolean # whether they count up from 0 and start again, as in data frames that were joined
local function counts_blocks(cells)
  return not lists.any(
    cells,
    function(cell, row) return cell ~= "0" and tonumber(cell) ~= (tonumber(cells[row - 1] or "") or -2) + 1 end
  )
end

---@param layout rs.Layout
---@param column integer
---@param cells string[]
---@param role string
---@return number # how plainly the column is meant as the ids; 0 if it is not
local function id_score(layout, column, cells, role)
  local name, is_word = heading(layout, column), kinds.is_word(cells[1])
  if role == "index" then return is_word and 3 or 1 end
  if role ~= "text" then return 0 end
  if name:lower():find "^ids?$" then return 5 end
  if not is_word then return vocabulary.is_counter_heading(name) and 1.25 or 1.5 end
  return vocabulary.is_id_heading(name) and 4 or 2
end

---@param layout rs.Layout
---@param roles string[]
---@param cells table<integer, string[]>
---@param only_labels boolean # if so, a column of different words is more use as a label, unless it is plainly the ids
---@return integer? column
local function choose_id(layout, roles, cells, only_labels)
  local best, most, repeated = nil, 0, nil
  for column, role in ipairs(roles) do
    local score = cells[column] and id_score(layout, column, cells[column], role) or 0
    if only_labels and role ~= "index" and score < 5 then score = 0 end
    local first, second = lists.find_repeat(score > most and cells[column] or {})
    if score > most and not first then
      best, most = column, score
    elseif first and (score == 5 or score == 1 and not counts_blocks(cells[column])) then
      repeated = repeated or { layouts.column_name(layout, column), text.show(cells[column][first]), first, second }
    end
  end
  if repeated and not best then
    local found = ("%s has %s more than once, in rows %d and %d"):format(table.unpack(repeated))
    layout.file:fail("%s; give each row its own id, name that column in `labels`, %s", found, OR_POSITION)
  end
  return best
end

---Where nothing else names the rows, an input that has a different whole number in each may do so: if they are the
---rows' numbers, shuffled, or if it comes first and the other inputs have fractions.
---@param layout rs.Layout
---@param roles string[]
---@param m rs.Matrix
local function refuse_numbered(layout, roles, m)
  if m.rows < LEAST_NUMBERED or m.cols < 2 then return end
  local inputs = lists.filter(lists.range(1, #roles), function(column) return roles[column] == "input" end)
  local has_fractions = table.concat(layout.rows[1], " "):find "%d[.,]%d"
  for _, at in ipairs { 1, #inputs } do
    local sampled, numbers = column_roles.sampled(layout, inputs[at]), m:slice(nil, at)
    local is_shuffled_count = numbers:min() <= 1 and numbers:max() - numbers:min() == m.rows - 1
    local is_unlike = at == 1 and m.rows >= 2 * LEAST_NUMBERED and has_fractions
    local could_name = (is_shuffled_count or is_unlike)
      and kinds.are_whole { sampled[1] }
      and numbers == numbers:floor()
    if could_name and not lists.find_repeat(numbers:tolist()) then
      local remedy = "name it in `id`, or if it is an input, set `id` to false"
      local where = layouts.column_name(layout, inputs[at])
      layout.file:fail("%s has a different whole number in each row, so it could name them; %s", where, remedy)
    end
  end
end

---@param layout rs.Layout
---@param column integer
---@param cells string[]
---@param options table
local function check_text(layout, column, cells, options)
  local all, where = "\0" .. table.concat(cells, "\0") .. "\0", layouts.column_name(layout, column)
  if all:find("\0\0", 1, true) then
    local remedy =
      'fill it in, set `missing` to "drop", name the column in `ignore`, or if NA is a name, set `na` to false'
    layout.file:fail("%s has a gap (it is empty or NA) in row %d; %s", where, lists.positions(cells)[""], remedy)
  end
  -- Two stray quotes would swallow all the rows between them.
  local separator = layout.dialect.separator:gsub("%p", "%%%0")
  local joined = options.quotes == nil and not layout.file.sheet and all:find("\n", 1, true)
  for row, cell in ipairs(joined and cells or {}) do
    if cell:find(separator .. "%-?%d[%d.,]*\r?\n") then
      local remedy = "if quotes are ordinary characters here, set `quotes` to false; if not, to true"
      layout.file:fail("%s has whole rows between quotes, in row %d; %s", where, row, remedy)
    end
  end
  layouts.as_text(layout.file, cells, layout.dialect.word_vectors)
end

---@param layout rs.Layout
---@param spec table
---@param column integer
---@param values string[]
local function add_label(layout, spec, column, values)
  local name = heading(layout, column)
  name = (name == "" or spec.labels[name]) and "column" .. column or name
  spec.labels[name] = values
  table.insert(spec.label_names, name)
  local categories = lists.distinct(values)
  local one, other = lists.find_repeat(
    lists.map(categories, function(category) return (category:lower():gsub("\u{a0}", ""):gsub("%s", "")) end)
  )
  if one and #categories[one] > 1 then
    local pair = text.show(categories[one]) .. " and " .. text.show(categories[other])
    layout.file:warn("%s has both %s, which are kept as two categories", layouts.column_name(layout, column), pair)
  end
end

---In a very wide table, the sampled rows take as much memory as all the numbers will. The first stays.
---@param layout rs.Layout
---@param roles string[]
local function free_sampled_inputs(layout, roles)
  for _, row in ipairs(layout.rows) do
    for column = row == layout.rows[1] and #row + 1 or 1, #row do
      if roles[column] == "input" then row[column] = "0" end
    end
  end
end

---Reads with the guessed roles, and again if the whole file contradicts them.
---@param layout rs.Layout
---@param roles string[]
---@param options table
---@return rs.TableBody
---@return table<integer, string[]>
local function read_with_revision(layout, roles, options)
  local missing = gaps.in_samples(options.missing)
  local at_gaps = (missing == "error" or missing == "drop") and missing or "keep"
  local body, cells = read_body(layout, roles, at_gaps)
  local judged = cells
  -- Dropping rows leaves holes in a column that counts them.
  if body.dropped > 0 then judged = select(2, read_body(layout, roles, "keep")) end
  if column_roles.revise(layout, roles, judged, options) then
    body, cells = read_body(layout, roles, at_gaps)
  end
  if roles[1] == "index" and column_roles.counts_rows(judged[1]) then roles[1] = "counter" end
  return body, cells
end

---@param layout rs.Layout
---@param column integer
---@param cells string[]
---@return boolean # whether it is headed as row numbers are, and has a different one in each row
local function numbers_rows(layout, column, cells)
  local is_headed = vocabulary.is_counter_heading(heading(layout, column))
  return is_headed and not kinds.is_word(cells[1]) and not lists.find_repeat(cells)
end

---@param index string[]
---@return boolean
local function is_shuffled(index)
  for row = 2, #index do
    if (tonumber(index[row]) or math.huge) < (tonumber(index[row - 1]) or 0) then return true end
  end
  return false
end

---@param layout rs.Layout
---@param roles string[]
---@param body rs.TableBody
---@param options table
local function check_rows(layout, roles, body, options)
  local file = layout.file
  if body.numbers.rows == 0 then file:fail "every row has a gap; name the columns with gaps in `ignore`" end
  if body.dropped > 0 then
    file:warn("dropped %s of %d", text.count(body.dropped, "incomplete row"), body.dropped + body.numbers.rows)
  end
  if options.missing == "zero" and body.blank > 0 and #body.texts == 0 then
    file:fail "a line of separators alone could be a sample of zeros, or nothing; write a 0 in it, or delete it"
  end
  check_comments(layout, roles, body)
  if options.footer == nil then summaries.drop(layout, body) end
end

---@param cell string
---@return boolean # whether it holds a fraction, several numbers, or a number beside a separator
local function hides_numbers(cell)
  local pieces = text.matches(cell, "[^%s,;:|]+")
  local numbers = #lists.filter(pieces, kinds.is_numeric)
  return cell:find "%d[.,]%d" ~= nil or numbers > 1 or numbers == 1 and cell:find "[\t,;:|]" ~= nil
end

---A table with no numbers holds labels, unless it seems to be split wrongly. Quotes or `labels` settle that.
---@param layout rs.Layout
---@param roles string[]
local function check_only_labels(layout, roles)
  local problem = "no column holds numbers"
  local remedy = "check that it is the right file, or set `separator`, `decimal` or `skip`"
  if not layout.labels_suffice then layout.file:fail("%s; %s", problem, remedy) end
  for column, role in ipairs(roles) do
    local cells = role == "text" and column_roles.sampled(layout, column) or {}
    local suspects = lists.filter(cells, hides_numbers)
    local is_quoted = layout.rows[1].quoted[column] and layout.rows[#layout.rows].quoted[column]
    if #cells > 0 and not is_quoted and (#roles == 1 or 2 * #suspects >= #cells) then
      local where, example = layouts.column_name(layout, column), text.show(suspects[1] or cells[1])
      layout.file:fail("%s, and %s has %s; %s; if it is a label, name it in `labels`", problem, where, example, remedy)
    end
  end
end

---@param layout rs.Layout
---@param options table
---@return table # a data set's spec, with `label_names`
function M.read(layout, options)
  options = column_roles.with_own_id(layout, options)
  reading.use(options, "id labels inputs ignore missing quoted na")
  local file, roles = layout.file, column_roles.assign(layout, options)
  local at = lists.positions(roles) --[[@as table]]
  if not (at.input or at.blank) then check_only_labels(layout, roles) end
  free_sampled_inputs(layout, roles)
  local body, cells = read_with_revision(layout, roles, options)
  local only_labels = body.numbers.cols == 0
  if only_labels then check_only_labels(layout, roles) end
  check_rows(layout, roles, body, options)
  for column = 1, #roles do
    if cells[column] then check_text(layout, column, cells[column], options) end
  end
  local id = options.id and column_roles.find_column(layout, options.id)
    or options.id == nil and choose_id(layout, roles, cells, only_labels)
  if options.id == nil and not (id or options.inputs) then refuse_numbered(layout, roles, body.numbers) end
  local spec = { inputs = body.numbers, labels = {}, label_names = {}, features = layout.header and {} }
  for column, role in ipairs(roles) do
    local values = cells[column]
    if values and not layout.rows[1].quoted[column] then values = M.normalise_numbers(layout, values, column == id) end
    if column == id then spec.ids = values end
    local has_categories = role == "text" or role == "index" and kinds.is_word(values[1])
    if role == "input" and spec.features then
      table.insert(spec.features, heading(layout, column))
    elseif role == "text" and column ~= id and numbers_rows(layout, column, values) then
      file:note("%s only numbers the rows, so it was left out", layouts.column_name(layout, column))
    elseif role == "label" or has_categories and column ~= id then
      add_label(layout, spec, column, values)
    elseif role == "counter" then
      local say = layout.header and heading(layout, column) == "" and file.note or file.warn
      say(
        file,
        "%s only counts the rows, so it is not an input; `inputs` or `id` can keep it",
        layouts.column_name(layout, column)
      )
      spec.index = spec.index or values
    end
  end
  if id == 1 and roles[1] == "index" and tonumber(spec.ids[1]) then
    spec.index = spec.ids
    if is_shuffled(spec.ids) then
      file:warn "its row numbers are out of order, so they are its ids; a file without them is matched by position"
    end
  end
  if body.dropped > 0 and not id then
    local whole = read_body(layout, roles, "keep")
    spec.kept = lists.filter(gaps.complete(whole.numbers, 2), function(row)
      return not lists.any(whole.texts, function(texts) return texts[row] == "" end)
    end)
  end
  if only_labels and #spec.label_names == 0 then
    file:fail "no column holds numbers or labels; check that it is the right file"
  end
  spec.guessed = id and not options.id
  if id then file:note("%s gives the ids", layouts.column_name(layout, id)) end
  if options.missing == "zero" or options.missing == "drop_columns" then gaps.resolve(file, spec, options.missing) end
  return spec
end

return M
