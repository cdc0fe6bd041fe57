-- Results and series as the lines of a lock. Large values become checksums and weighted sums.
local class = require "repspace.base.class"
local files = require "repspace.core.files"
local format = require "repspace.lock.format"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local sketch = require "repspace.core.sketch"
local text = require "repspace.base.text"
local tolerance = require "repspace.lock.tolerance"

local M = {}

local MOST_ITEMS, ITEMS_PER_LINE, MOST_BYTES, MOST_SUM_LINES, LEAST_PER_SUM = 100, 12, 2000, 8, 1000

---@param value any
---@return boolean
local function is_p_value(value) return getmetatable(value) == tolerance.P_VALUE end

---@param value any
---@return boolean
local function is_scalar(value) return type(value) ~= "table" and class.kind(value) ~= "matrix" or is_p_value(value) end

---@param value any
---@return string
local function serialise(value)
  if is_p_value(value) then return "p:" .. serialise(value[1]) end
  if type(value) == "string" then
    return #value > MOST_BYTES and "sha256 " .. format.quote(files.sha256(value)) or format.quote(value)
  end
  if math.type(value) == "float" then return value ~= value and "nan" or ("%.12g"):format(value + 0.0) end
  if type(value) == "number" or type(value) == "boolean" then return tostring(value) end
  return class.kind(value)
end

---@param value table
---@return { step: string, item: any }[] # the list part, then the rest in order; each step is like `[2]` or `.mean`
local function members(value)
  local ordered, others = {}, {}
  for i, item in ipairs(value) do
    ordered[i] = { step = "[" .. i .. "]", item = item }
  end
  for key, item in pairs(value) do
    if not ordered[key] then
      local step = type(key) == "string" and key:match "^[A-Za-z_][A-Za-z0-9_]*$" and "." .. key
      others[step or ("[%s]"):format(type(key) == "number" and text.exact(key) or serialise(key))] = item
    end
  end
  for _, step in ipairs(lists.sorted_keys(others)) do
    ordered[#ordered + 1] = { step = step, item = others[step] }
  end
  return ordered
end

---@param lines string[]
---@param path string
---@param m rs.Matrix
local function add_sums(lines, path, m)
  local count = m.rows * m.cols
  local each = math.max(LEAST_PER_SUM, -(-count // MOST_SUM_LINES))
  for first = 1, count, each do
    local last = math.min(count, first + each - 1)
    local sums = lists.map({ sketch.sums(m, first, last) }, function(sum) return ("%.11f"):format(sum) end)
    lines[#lines + 1] = ("%s(%d-%d) ~ %s"):format(path, first, last, table.concat(sums, " "))
  end
end

---Splits a value into its numbers, and all else about it.
---@param value any
---@param numbers number[]
---@param outline string[]
local function separate(value, numbers, outline)
  if type(value) == "number" then
    numbers[#numbers + 1] = value
  elseif is_p_value(value) then
    lists.append(numbers, { value[1], tolerance.ratio_term(value[1]) })
  elseif is_scalar(value) then
    outline[#outline + 1] = serialise(value)
  elseif type(value) == "table" then
    for _, member in ipairs(members(value)) do
      outline[#outline + 1] = member.step
      separate(member.item, numbers, outline)
    end
    outline[#outline + 1] = "}"
  else
    outline[#outline + 1] = value.rows .. "x" .. value.cols
    table.move(value:tolist(), 1, value.rows * value.cols, #numbers + 1, numbers)
  end
end

---@param lines string[]
---@param path string
---@param value table
---@param count integer
local function add_summary(lines, path, value, count)
  local numbers, outline = {}, {}
  separate(value, numbers, outline)
  lines[#lines + 1] = ('%s = %d items, sha256 "%s"'):format(path, count, files.sha256(table.concat(outline, "\n")))
  if #numbers > 0 then add_sums(lines, path, matrix.column(numbers)) end
end

---@param lines string[]
---@param path string
---@param list any[]
local function add_scalars(lines, path, list)
  local words = lists.map(list, serialise)
  for first = 1, math.max(#words, 1), ITEMS_PER_LINE do
    local last = math.min(#words, first + ITEMS_PER_LINE - 1)
    local part = #words > ITEMS_PER_LINE and ("(%d-%d)"):format(first, last) or ""
    lines[#lines + 1] = ("%s%s = { %s }"):format(path, part, table.concat(words, " ", first, last))
  end
end

---@param lines string[]
---@param path string
---@param value any
local function add(lines, path, value)
  if is_scalar(value) then
    lines[#lines + 1] = path .. " = " .. serialise(value)
  elseif type(value) ~= "table" then
    lines[#lines + 1] = ("%s = matrix %d x %d"):format(path, value.rows, value.cols)
    if value.rows * value.cols > MOST_ITEMS then return add_sums(lines, path, value) end
    for i = 1, value.cols > 0 and value.rows or 0 do
      add_scalars(lines, ("%s[%d]"):format(path, i), value:row(i))
    end
  else
    local all = members(value)
    if #all > MOST_ITEMS then return add_summary(lines, path, value, #all) end
    local scalars = lists.filter(
      all,
      function(member, i) return is_scalar(member.item) and member.step == "[" .. i .. "]" end
    )
    if #scalars == #all then return add_scalars(lines, path, value) end
    for _, member in ipairs(all) do
      add(lines, path .. member.step, member.item)
    end
  end
end

---@param heading string
---@param plain any
---@return rs.LockEntry
local function entry_of(heading, plain)
  local lines = { heading }
  add(lines, "value", plain)
  return lists.map(lines, function(line) return (line:gsub("^value%.", "")) end)
end

---The methods paragraph is no result: it names the version, and its wording may change with that.
---@param value any
---@return any
local function content(value) return class.kind(value) == "methods" and "a methods paragraph" or class.plain(value) end

---@param name string
---@param value any
---@param version? integer # of the lock's format; default: the current one
---@return rs.LockEntry
function M.of_report(name, value, version)
  local plain = content(value)
  return entry_of("report " .. format.quote(name), version == 1 and plain or tolerance.mark_p_values(name, plain))
end

---@param path string
---@param value any
---@return rs.LockEntry
function M.of_write(path, value)
  local name = path:match "[^/]*$"
  return entry_of("write " .. format.quote(name), tolerance.mark_p_values(name, content(value)))
end

---@param number integer
---@param series { description: string, inputs: string, networks: { name: string, digest: string }[] }
---@return rs.LockEntry
function M.of_series(number, series)
  local lines = { "series " .. number }
  for line in series.description:gmatch "[^%s;][^;\n]*" do
    lines[#lines + 1] = "recipe = " .. format.quote((line:gsub('"', "'")))
  end
  lines[#lines + 1] = "inputs = " .. format.quote(series.inputs)
  for _, net in ipairs(series.networks) do
    lines[#lines + 1] = ("network %s = %s"):format(format.quote(net.name), format.quote(net.digest))
  end
  return lines
end

return M
