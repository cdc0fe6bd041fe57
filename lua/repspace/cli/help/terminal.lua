-- `help`, as the REPL prints it.
local class = require "repspace.base.class"
local console = require "repspace.base.console"
local index = require "repspace.cli.help.index"
local lists = require "repspace.base.lists"
local pages = require "repspace.cli.help.page"
local rs = require "repspace"
local runtime = require "repspace.core.runtime"
local spelling = require "repspace.base.spelling"
local text = require "repspace.base.text"

local M = {}

local WIDEST, NARROWEST, WIDEST_NAME = 110, 50, 34

local INTRODUCTION = [[
help(rs.compare) or help "compare" describes a function, and help(value) an object's fields and methods.
Any other word is searched for. Tab completes names, options and data sets. `_` is the last value.]]

---Flows words after `lead`, with later lines indented.
---@param lead string
---@param words string
---@param indent integer
---@return string
local function wrap(lead, words, indent)
  local width = math.max(NARROWEST, math.min(WIDEST, require("repspace.core.editor").columns() - 1))
  local lines = { lead .. (" "):rep(math.max(indent - runtime.text_width(lead) - 1, lead == "" and 0 or 1)) }
  for word in words:gmatch "%S+" do
    local line = lines[#lines]
    if runtime.text_width(line .. word) >= width and line:find "%S" then lines[#lines + 1] = (" "):rep(indent - 1) end
    lines[#lines] = lines[#lines] .. " " .. word
  end
  return (table.concat(lines, "\n"):gsub(" +\n", "\n"):gsub(" +$", ""))
end

---@param rows string[][] # each a name and its meaning
---@return string
local function definitions(rows)
  local widest = 0
  for _, row in ipairs(rows) do
    if #row[1] <= WIDEST_NAME then widest = math.max(widest, #row[1]) end
  end
  return table.concat(lists.map(rows, function(row) return wrap("  " .. row[1], row[2], widest + 4) end), "\n")
end

---@param title string
---@return string
local function heading(title) return console.style(io.stdout, "bold", title) end

---@param item rs.HelpItem
---@return string[]
local function item_row(item)
  local type = index.expand_aliases(item.type)
  if not item.name then return { item.type, item.note } end
  return { item.name .. (item.optional and "?" or ""), ("%s (%s)"):format(item.note, (type:gsub("|", " | "))) }
end

---@param page rs.HelpPage
---@return string
local function layout(page)
  local parts = { heading(page.title) .. (page.text ~= "" and "\n" .. wrap("", page.text, 2) or "") }
  for _, section in ipairs(page.sections) do
    parts[#parts + 1] = heading(section.title) .. "\n" .. definitions(lists.map(section.items, item_row))
  end
  return table.concat(parts, "\n\n")
end

---@param entries rs.HelpEntry[]
---@return string
local function listing(entries)
  return definitions(
    lists.map(entries, function(entry) return { pages.signature(entry), pages.first_sentence(entry) } end)
  )
end

---@param object rs.HelpType
---@return string
local function about_type(object)
  local methods = #object.methods > 0 and "\n\n" .. heading "Methods" .. "\n" .. listing(object.methods) or ""
  return layout(pages.of_type(object)) .. methods
end

---@param entry rs.HelpEntry
---@return string
local function about_function(entry)
  local result = entry.block.results[1] and index.types_in(entry.block.results[1].type)[1]
  return layout(pages.of_function(entry))
    .. (result and ("\n\nhelp %q describes the result."):format(result.name) or "")
end

---@return string
local function overview()
  local rows = lists.map(pages.topics(), function(topic)
    return { topic.name, table.concat(lists.map(topic.functions, function(entry) return entry.name:sub(4) end), ", ") }
  end)
  return INTRODUCTION .. "\n\n" .. heading "In rs" .. "\n" .. definitions(rows)
end

---@return string[] # the words that `help` knows by name
function M.subjects()
  local subjects = lists.map(lists.sorted_keys(index.entries), function(name) return (name:gsub("^rs%.", "")) end)
  local topics, kinds = lists.pluck(pages.topics(), "name"), lists.pluck(index.objects, "kind")
  return lists.distinct(lists.flatten { subjects, topics, kinds })
end

---A row for each entry that mentions a word. Those that say it themselves come before those whose options do.
---@param entries rs.HelpEntry[]
---@param pattern string # for text in lower case
---@return string[][]
local function mentions(entries, pattern)
  local function has(words) return words:lower():gsub("%s+", " "):find(pattern) end
  local direct, indirect = {}, {}
  for _, entry in ipairs(entries) do
    local page, row = pages.of_function(entry), { pages.signature(entry), pages.first_sentence(entry) }
    local items = lists.flatten(lists.pluck(page.sections, "items"))
    items = lists.filter(items, function(item) return has(table.concat(item_row(item), " ")) end)
    local names = lists.filter(items, function(item) return item.name end)
    names = lists.distinct(lists.map(names, function(item) return "`" .. item.name .. "`" end))
    if #names > 0 then row[2] = ("%s See %s."):format(row[2], text.some_of(lists.head(names, 4), #names)) end
    if has(entry.name .. " " .. page.text) then
      table.insert(direct, row)
    elseif #items > 0 then
      table.insert(indirect, row)
    end
  end
  return lists.append(direct, indirect)
end

---@param word string
---@return string
local function search(word)
  local all = lists.map(lists.sorted_keys(index.entries), function(name) return index.entries[name] end)
  local entries = lists.distinct(lists.flatten { index.functions, all }) -- Functions come before methods.
  local named = lists.filter(entries, function(entry) return entry.name:match "[^.:]*$" == word:lower() end)
  if #named == 1 then return about_function(named[1]) end
  local anywhere = word:lower():gsub("%p", "%%%0")
  local found = mentions(entries, "%f[%w]" .. anywhere)
  if #found == 0 then found = mentions(entries, anywhere) end
  if #found > 0 then return heading(("These mention %s"):format(text.show(word))) .. "\n" .. definitions(found) end
  local guess = spelling.nearest(word, M.subjects())
  return ("There is no help on %s; %s"):format(
    text.show(word),
    guess and ("did you mean %q?"):format(guess) or "help() lists the names."
  )
end

---@param given string # in any case
---@return string
local function about_word(given)
  local word = index.types[given] and given or given:lower()
  local entry = index.entries[word] or index.entries["rs." .. word]
  if entry then return about_function(entry) end
  local object = index.types[word] or lists.filter(index.objects, function(each) return each.kind == word end)[1]
  local prefix = "rs." .. word:gsub("^rs%.", "") .. "."
  local members = lists.filter(
    index.functions,
    function(each) return each.topic == word or each.name:sub(1, #prefix) == prefix end
  )
  local parts = { object and about_type(object) }
  if #members > 0 then table.insert(parts, 1, heading(word) .. "\n" .. listing(members)) end
  return #parts > 0 and table.concat(parts, "\n\n") or search(given)
end

---@param subject any # a function, an object, a table of the library's, or a word
---@return string
function M.about(subject)
  if subject == nil or rawequal(subject, rs) then return overview() end
  if type(subject) == "string" then return about_word(subject) end
  local entry = index.entry_of(subject)
  if entry then return about_function(entry) end
  for _, object in ipairs(index.objects) do
    if object.kind == class.kind(subject) then return about_type(object) end
  end
  for _, name in ipairs(lists.sorted_keys(rs)) do
    if rawequal(rs[name], subject) then return about_word(name) end
  end
  return ("That is %s, and not one of repspace's own; help() lists those."):format(text.show(subject))
end

return M
