-- The text of a lock. It is a list of entries, each a heading and indented lines, and is parsed but never run.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"

local M = {}

local FORMAT, TOLERANCE = 1, 1e-9

---@alias rs.LockEntry string[] # its heading, then its lines

---@class rs.LockedFile
---@field kind string # "script", "module", "data" or "dataset"
---@field name string
---@field sha256 string

---@class rs.Lock
---@field version string
---@field numerics string
---@field arguments string[]
---@field files rs.LockedFile[]
---@field entries rs.LockEntry[]

M.FILE_KINDS = { script = "the script", module = "the module", data = "the data file", dataset = "the data set's file" }

---@param words string
---@return string
function M.quote(words)
  local unsafe = utf8.len(words) and '[%c"\\]' or '[%c"\\\x80-\xff]'
  return '"' .. words:gsub(unsafe, function(c) return ("\\x%02x"):format(c:byte()) end) .. '"'
end

---@param quoted string
---@return string
local function unquote(quoted)
  return (quoted:sub(2, -2):gsub("\\x(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

---@param line string
---@return string[] # its words; a quoted text counts as one
local function words_of(line)
  local words, at = {}, 1
  for first, last in line:gsub('"[^"]*"', function(quoted) return ("x"):rep(#quoted) end):gmatch "()%S+()" do
    words[at], at = line:sub(first --[[@as integer]], last - 1), at + 1
  end
  return words
end

---Numbers may differ by 1e-9, or above 1 by that share. The sums after a `~` are already on that scale.
---@param locked? string
---@param line? string
---@return boolean
local function same_line(locked, line)
  if locked == line or not (locked and line) then return locked == line end
  local old, new, sums = words_of(locked), words_of(line), false
  for i = 1, math.max(#old, #new) do
    local a, b = tonumber(old[i] or ""), tonumber(new[i] or "")
    local near = a and b and math.abs(a + 0.0 - b) <= TOLERANCE * (sums and 1 or math.max(1, math.abs(b + 0.0)))
    if old[i] ~= new[i] and not near then return false end
    sums = sums or old[i] == "~"
  end
  return true
end

---@param locked rs.LockEntry
---@param entry rs.LockEntry
---@return integer? # the first line that differs
function M.first_difference(locked, entry)
  if locked[1] ~= entry[1] then return 1 end
  for i = 2, math.max(#locked, #entry) do
    if not same_line(locked[i], entry[i]) then return i end
  end
end

---@param lock rs.Lock
---@return string
function M.write(lock)
  local lines = { "repspace lock " .. FORMAT, "version " .. lock.version, "numerics " .. lock.numerics }
  for _, argument in ipairs(lock.arguments) do
    lines[#lines + 1] = "argument " .. M.quote(argument)
  end
  for _, file in ipairs(lock.files) do
    lines[#lines + 1] = ("%s %s sha256 %s"):format(file.kind, M.quote(file.name), file.sha256)
  end
  for _, entry in ipairs(lock.entries) do
    lines[#lines + 1] = "\n" .. table.concat(entry, "\n  ")
  end
  return table.concat(lines, "\n") .. "\n"
end

local is_heading = lists.positions { "seed", "series", "report" }

---@param lock rs.Lock
---@param line string
---@return any # whether it made sense
local function read_line(lock, line)
  local entry = lock.entries[#lock.entries]
  if line:find "^%s" then
    if entry then entry[#entry + 1] = line:match "%S.*" end
    return entry
  end
  local words = words_of(line)
  local kind, quoted = words[1], (words[2] or ""):match '^".*"$'
  if is_heading[kind] then
    table.insert(lock.entries, { line })
  elseif (kind == "version" or kind == "numerics") and #words == 2 then
    lock[kind] = words[2]
  elseif kind == "argument" and quoted and #words == 2 then
    table.insert(lock.arguments, unquote(quoted))
  elseif M.FILE_KINDS[kind] and quoted and words[3] == "sha256" and #words == 4 then
    table.insert(lock.files, { kind = kind, name = unquote(quoted), sha256 = words[4] })
  else
    return false
  end
  return true
end

---@param source string
---@param path string # for errors
---@return rs.Lock
function M.read(source, path)
  local format = source:match "^repspace lock (%d+)\r?\n"
  if not format then check.fail("%s is not a lock; make one with `repspace lock`", path) end
  if tonumber(format) ~= FORMAT then
    check.fail("%s has format %s, and this repspace reads format %d; use a newer repspace", path, format, FORMAT)
  end
  local lock, number = { arguments = {}, files = {}, entries = {} }, 0
  for line in source:gsub("\r\n", "\n"):gmatch "([^\n]*)\n?" do
    number = number + 1
    if number > 1 and line:find "%S" and not read_line(lock, line) then
      check.fail("%s:%d: this line is damaged; get the lock again, or make a new one", path, number)
    end
  end
  if not (lock.version and lock.numerics and lock.files[1]) then
    check.fail("%s is cut short; get the lock again, or make a new one", path)
  end
  return lock
end

return M
