-- One self-contained HTML page of all that a script reports, and of what is needed to run it again.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local escape = require "repspace.results.escape"
local file_log = require "repspace.lock.file_log"
local files = require "repspace.core.files"
local host = require "repspace.core.host"
local lists = require "repspace.base.lists"
local methods = require "repspace.results.methods"
local random = require "repspace.numbers.random"
local report = require "repspace.results.report"
local tables = require "repspace.results.table"
local text = require "repspace.base.text"
local usage = require "repspace.cli.usage"

local M = {}

local html = escape.html

local HEAD = [[
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a;
  background: #fff; overflow-wrap: anywhere }
h1 { font-size: 1.6rem }
h2 { margin: 2.5rem 0 .5rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc; font-size: 1.25rem }
h3 { margin: 1.5rem 0 .4rem; font-size: 1rem; white-space: pre-wrap; break-after: avoid }
p { margin: .4rem 0; white-space: pre-wrap }
pre, code { font: 13px/1.45 ui-monospace, "DejaVu Sans Mono", monospace }
pre { margin: 0; padding: .7rem 1rem; background: #f5f6f7; overflow-x: auto }
figure { margin: 0; break-inside: avoid }
svg { max-width: 100%; height: auto }
.scroll { overflow-x: auto }
table { border-collapse: collapse; border-block: 1.5px solid; font-variant-numeric: tabular-nums }
th { border-bottom: 1px solid }
th, td { padding: .15rem .7rem; text-align: right; white-space: pre }
.left { text-align: left }
.references { padding: 0; list-style: none; font-size: .9rem }
.references li { margin: .2rem 0 .2rem 2rem; text-indent: -2rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1.5rem }
dt { font-weight: bold }
dd { margin: 0 }
@media print { pre { white-space: pre-wrap } }
</style>
]]

---@param lines string
---@return string
local function preformatted(lines)
  -- A browser drops a line break that comes straight after the tag, so this one is spare.
  return "<pre>\n" .. html(lines) .. "</pre>"
end

---@param results rs.Table
---@return string
local function table_html(results)
  local rows, left = tables.cells(results)
  local lines = lists.map(rows, function(row, i)
    local tag = i == 1 and "th" or "td"
    local cells = lists.map(
      row,
      function(cell, j) return ("<%s%s>%s</%s>"):format(tag, left[j] and ' class="left"' or "", html(cell), tag) end
    )
    return "<tr>" .. table.concat(cells) .. "</tr>"
  end)
  return '<div class="scroll"><table>\n' .. table.concat(lines, "\n") .. "\n</table></div>"
end

---@param paragraph rs.Methods
---@return string
local function methods_html(paragraph)
  local items = lists.map(paragraph.references, function(reference) return "<li>" .. html(reference) .. "</li>" end)
  return ('<p>%s</p>\n<ul class="references">\n%s\n</ul>'):format(html(paragraph.text), table.concat(items, "\n"))
end

---@param value any
---@return string? # nil unless it is a figure, a table, or a list of those
local function display(value)
  if class.kind(value) == "figure" then return "<figure>" .. value:render "svg" .. "</figure>" end
  if class.kind(value) == "results" then return table_html(value) end
  if not check.is_plain_table(value) or #value == 0 or #lists.sorted_keys(value) > 0 then return nil end
  local parts = {}
  for i, item in ipairs(value) do
    parts[i] = display(item)
    if not parts[i] then return nil end
  end
  return table.concat(parts, "\n")
end

---@param name string
---@param value any
---@return string
local function entry(name, value)
  local shown = display(value)
  if not shown then
    local described = report.describe(value)
    if not described:find "\n" then return ("<p><b>%s:</b> %s</p>"):format(html(name), html(described)) end
    shown = preformatted(described)
  end
  return ("<h3>%s</h3>\n%s"):format(html(name), shown)
end

---@param word string
---@return string
local function shell_word(word) return word:find "^[%w_./=:,+-]+$" and word or "'" .. word:gsub("'", "'\\''") .. "'" end

---@param script string?
---@param arguments string[]
---@param seeds integer[]
---@param log rs.FileLog
---@return string
local function provenance(script, arguments, seeds, log)
  local facts = { { "Version", "repspace " .. host.version } }
  if script then
    local command = table.concat(lists.map({ "repspace", script, table.unpack(arguments) }, shell_word), " ")
    facts[#facts + 1] = { "Command", "<code>" .. html(command) .. "</code>" }
  end
  facts[#facts + 1] = { "Seeds", #seeds > 0 and html(text.list(seeds, 100)) or "none was used" }
  local read = lists.map(log.read, function(file)
    local bundled = file.path:sub(1, #host.share) == host.share and "bundled " .. file.path:match "[^/]*$"
    return ("%s<br><code>SHA-256 %s</code>"):format(html(bundled or file.path), file.sha256)
  end)
  facts[#facts + 1] = { "Files read", #read > 0 and table.concat(read, "<br>") or "none" }
  local lines = lists.map(facts, function(fact) return ("<dt>%s</dt><dd>%s</dd>"):format(fact[1], fact[2]) end)
  return "<h2>How it was made</h2>\n<dl>\n" .. table.concat(lines, "\n") .. "\n</dl>"
end

---Fails now, and not after hours of work, if the page would have nowhere to go.
---@param path string
local function check_destination(path)
  if not path:lower():find "%.html?$" then
    usage.fail("the report would be written to %s; give it a name that ends in .html", text.show(path))
  end
  files.check_writable(path)
end

---Starts gathering what is reported.
---@param path string # of the page
---@param script? string # its path
---@param arguments string[]
---@return fun() finish # writes the page
function M.start(path, script, arguments)
  check_destination(path)
  local file <close> = script and files.open(script)
  local source, entries, seeds, seen = file and file:read "a", {}, {}, {}
  local log = file_log.start()
  table.insert(random.listeners, function(seed)
    if not seen[seed] then
      seeds[#seeds + 1], seen[seed] = seed, true
    end
  end)
  table.insert(report.listeners, function(name, value)
    -- The page has its own section for the methods.
    if class.kind(value) ~= "methods" then entries[#entries + 1] = entry(name, value) end
  end)
  local function finish()
    local title = html(script and script:match "[^/]*$" or "repspace report")
    local parts = {
      HEAD .. ("<title>%s</title>\n<h1>%s</h1>"):format(title, title),
      #entries > 0 and table.concat(entries, "\n") or "<p>Nothing went through rs.report.</p>",
      "<h2>Methods</h2>\n" .. methods_html(methods.paragraph()),
      provenance(script, arguments, seeds, log),
      source and "<h2>Script</h2>\n" .. preformatted(source) or "",
    }
    files.write(path, table.concat(parts, "\n") .. "\n</html>\n")
  end
  -- A script may end well with os.exit, which never returns to the host.
  local exit = os.exit
  rawset(os, "exit", function(code, close)
    if code == nil or code == true or code == 0 then finish() end
    exit(code, close)
  end)
  return finish
end

return M
