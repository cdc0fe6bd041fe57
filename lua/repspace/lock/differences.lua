-- How a run differs from its lock, and the likely cause.
local files = require "repspace.core.files"
local format = require "repspace.lock.format"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

local MOST_CAUSES = 5

---The fields that results have gained since locks of format 1 were made.
local LATER_FIELDS =
  lists.positions(text.matches("apparent baseline fixed method note over p p_points properties reason sampled", "%S+"))

---@param locked rs.LockEntry
---@param entry rs.LockEntry
---@return rs.LockEntry # without the later fields that the lock lacks
local function as_in_format_1(locked, entry)
  local function path(line) return line:match "^%S*" end
  local known = lists.positions(lists.map(locked, path))
  return lists.filter(entry, function(line)
    return known[path(line)]
      or not lists.any(text.matches(path(line), "[%w_]+"), function(name) return LATER_FIELDS[name] end)
  end)
end

---@param locked? rs.LockEntry
---@param entry? rs.LockEntry
---@param version integer # the lock's format
---@return string? # nil if they agree
function M.of_entry(locked, entry, version)
  if locked and entry and version == 1 then entry = as_in_format_1(locked, entry) end
  local line = locked and entry and format.first_difference(locked, entry, version)
  if locked and entry and not line then return nil end
  local old, new = locked and locked[line or 1], entry and entry[line or 1]
  local title = (line or 1) > 1 and assert(locked)[1] or "what comes next"
  local sums = old and old:find " ~ [-%d. ]*$" and "\n  (These sums stand for the numbers at those places.)" or ""
  return ("The first difference is in %s:\n  locked  %s\n  now     %s%s"):format(
    title,
    old or "(nothing more)",
    new or "(nothing more)",
    sums
  )
end

---A file that has only moved is the same file.
---@param list rs.LockedFile[]
---@param others rs.LockedFile[]
---@return rs.LockedFile[] # those whose content is not among the others
local function unmatched(list, others)
  local function place(file) return file.name .. "\0" .. file.sha256 end
  local here, there, spare = lists.positions(lists.map(list, place)), lists.positions(lists.map(others, place)), {}
  for _, file in ipairs(others) do
    if not here[place(file)] then spare[file.sha256] = (spare[file.sha256] or 0) + 1 end
  end
  return lists.filter(list, function(file)
    if there[place(file)] then return false end
    spare[file.sha256] = (spare[file.sha256] or 0) - 1
    return spare[file.sha256] < 0
  end)
end

---@param locked rs.Lock
---@param now rs.Lock
---@param finished boolean # whether the script had the chance to read everything
---@param folder string # the script's, with its last slash
---@return string[]
function M.changed_files(locked, now, finished, folder)
  local function title(file) return format.FILE_KINDS[file.kind] .. " " .. text.show(file.name) end
  local changes, known = {}, lists.positions(lists.map(locked.files, title))
  for _, file in ipairs(unmatched(now.files, locked.files)) do
    changes[#changes + 1] = title(file) .. (known[title(file)] and " has changed" or " is not in the lock")
    known[title(file)] = nil
  end
  for _, file in ipairs(unmatched(locked.files, now.files)) do
    local missing = file.kind ~= "dataset" and not file.name:find "^/" and not files.kind(folder .. file.name)
    if known[title(file)] and (missing or finished) then
      changes[#changes + 1] = title(file) .. (missing and " is missing" or " was not read")
    end
  end
  return changes
end

---@param locked rs.Lock
---@param now rs.Lock
---@return string? # nil if they were made by the same repspace
function M.changed_version(locked, now)
  if locked.version == now.version and locked.numerics == now.numerics then
    return locked.format == 1 and "the lock was made by the first release, some of whose defaults have changed" or nil
  end
  return ("the lock was made by version %s with numerics %s, and this is version %s with numerics %s"):format(
    locked.version,
    locked.numerics,
    now.version,
    now.numerics
  )
end

---@param causes string[]
---@return string
function M.list(causes)
  local more = #causes > MOST_CAUSES and ("; and %d more"):format(#causes - MOST_CAUSES) or ""
  return table.concat(causes, "; ", 1, math.min(#causes, MOST_CAUSES)) .. more
end

---@param lock rs.Lock
---@return string # such as "1 series, 3 results and 2 files"
function M.contents(lock)
  local function count(kind)
    return #lists.filter(lock.entries, function(entry) return entry[1]:match "^%a+" == kind end)
  end
  return ("%d series, %s and %s"):format(
    count "series",
    text.count(count "report" + count "write", "result"),
    text.count(#lock.files, "file")
  )
end

return M
