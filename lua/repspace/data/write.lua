-- Results as files for other programs.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local disk = require "repspace.core.files"
local files = require "repspace.data.file"
local json = require "repspace.data.formats.json"
local labelled_matrices = require "repspace.data.labelled_matrix"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local npy = require "repspace.data.formats.npy"
local npz = require "repspace.data.formats.npz"
local properties = require "repspace.geometry.properties"
local stored_layouts = require "repspace.data.stored_layout"
local tables = require "repspace.core.tables"
local text = require "repspace.base.text"

local M = {}

---Called after each write, with what the file holds.
---@type fun(path: string, content: any)[]
M.listeners = {}

---Text is always quoted. An apostrophe keeps a spreadsheet from running it as a formula, and rs.read takes it off.
---@param cell rs.Cell
---@return string
local function csv_cell(cell)
  if type(cell) == "boolean" then return cell and "TRUE" or "FALSE" end
  if type(cell) == "number" then
    return math.abs(cell) == math.huge and (cell > 0 and "Inf" or "-Inf") or text.exact(cell)
  end
  if cell:find "\0" then check.fail("%s holds a zero byte, which CSV cannot; remove it", text.show(cell)) end
  local formula = cell:find "^'*[=+@\t\r-]" and not tables.value(cell)
  return '"' .. (formula and "'" or "") .. cell:gsub('"', '""') .. '"'
end

---@param cells rs.Cell[]
---@return string
local function csv_line(cells) return table.concat(lists.map(cells, csv_cell), ",") end

---@param path string
---@param labelled rs.LabelledMatrix
---@return any # what was written
local function write_csv(path, labelled)
  local m, columns = labelled.numbers, labelled.columns
  if #columns == 0 then
    tables.write(path, labelled.headings and csv_line(labelled.headings) .. "\n" or "", m)
    return labelled.headings and { headings = labelled.headings, numbers = m } or m
  end
  local function lead(pick) return csv_line(lists.map(columns, pick)) .. (m.cols > 0 and "," or "") end
  local leads = lists.map(lists.range(1, m.rows), function(row)
    return lead(function(column) return column[2][row] end)
  end)
  local headings = labelled.headings or labelled_matrices.numbered("x", m)
  local header = lead(function(column) return column[1] end) .. csv_line(headings) .. "\n"
  -- The core writes each lead before its row's first number, so with no numbers it writes none.
  tables.write(path, m.cols > 0 and header or header .. table.concat(leads, "\n") .. "\n", m, leads)
  return { headings = labelled.headings, names = columns, numbers = m }
end

---@param value any
---@return table<string, any> arrays
---@return string[]? order
local function arrays_of(value)
  local arrays, order, kind = {}, {}, class.kind(value)
  if kind == "table" and #value == 0 then return value end
  local function add(name, content)
    if arrays[name] then check.fail("two arrays would be called %s; rename one, or write JSON", text.show(name)) end
    arrays[name], order[#order + 1] = content, name
  end
  if kind == "results" then
    for j, heading in ipairs(value.columns) do
      add(heading, value:column(j))
    end
    return arrays, order
  end
  local members = kind == "group" and value or { value }
  for _, member in ipairs(members) do
    local labelled = labelled_matrices.of(member)
    add(kind == "group" and member.name or labelled.title, labelled.numbers)
    if labelled.headings and labelled.headings_title then add(labelled.headings_title, labelled.headings) end
    for _, column in ipairs(member == members[1] and labelled.columns or {}) do
      add(column[3] or column[1], column[2])
    end
  end
  local has_layout = kind == "map" or kind == "dataset" or kind == "space"
  local places = stored_layouts.arrays(has_layout and value.layout or nil)
  for _, name in ipairs(lists.sorted_keys(places)) do
    add(name, places[name])
  end
  local names = kind == "group" and properties.names(value) or {}
  for _, name in ipairs(#names > 0 and { "name", table.unpack(names) } or {}) do
    add("properties." .. name, lists.map(value, function(member) return properties.text(member[name] or "") end))
  end
  return arrays, order
end

---Members that share a file share their rows' names.
---@param group rs.Group
local function check_same_points(group)
  local function names(member) return #member .. json.encode { member.ids or false, member.naming.labels } end
  local first = names(group[1])
  for _, member in ipairs(group) do
    if names(member) ~= first then
      check.fail(
        "%s and %s name their points differently; write each to its own file",
        text.show(group[1].name),
        text.show(member.name)
      )
    end
  end
end

---@param value any
---@return rs.Matrix
---@return integer[]? shape
local function numbers_of(value)
  if class.kind(value) == "results" then return matrix.from("the table", value.rows) end
  if class.kind(value) ~= "group" then return labelled_matrices.of(value).numbers end
  local layers = lists.map(value, function(member) return labelled_matrices.of(member).numbers end)
  if #lists.distinct(lists.pluck(layers, "cols")) > 1 then
    check.fail "the members differ in width, so they make no stack; write them as NPZ"
  end
  if lists.find_repeat(lists.map(value, function(member) return properties.owner(member.properties) or member end)) then
    check.warn "NPY cannot say which members are repeated measures; NPZ keeps their properties"
  end
  return core.join(layers, false), { #layers, layers[1].rows, layers[1].cols }
end

---Each gives back what it wrote.
---@type table<string, fun(path: string, value: any): any>
local writers = {
  csv = function(path, value)
    if class.kind(value) == "group" then
      if class.kind(value[1]) ~= "rdm" then check.fail "a group of spaces makes no one table; write it as NPZ" end
      return write_csv(path, labelled_matrices.of_pairs(value))
    end
    if class.kind(value) == "map" then value = value:table() end
    if class.kind(value) ~= "results" then return write_csv(path, labelled_matrices.of(value)) end
    disk.write(
      path,
      csv_line(value.columns)
        .. "\n"
        .. table.concat(lists.map(value.rows, function(row) return csv_line(row) .. "\n" end))
    )
    return value
  end,
  npy = function(path, value)
    local numbers, shape = numbers_of(value)
    disk.write(path, npy.encode("the value", numbers, shape))
    return shape and { numbers = numbers, shape = shape } or numbers
  end,
  npz = function(path, value)
    local arrays, order = arrays_of(value)
    npz.write(path, arrays, nil, order)
    return arrays
  end,
  nii = function(path, value)
    local kind = class.kind(value)
    check.that(
      kind == "map" or kind == "dataset" or kind == "space",
      "the value",
      value,
      "a map, such as a test's `t` or `p`, or a data set, for NIfTI"
    )
    local numbers = labelled_matrices.of(value).numbers
    require("repspace.data.formats.nifti").write(path, numbers, value.layout, kind == "map" and value.measure or nil)
    return numbers
  end,
  txt = function(path, value)
    check.that(class.kind(value) == "methods", "the value", value, "rs.methods() for a text file, or another format")
    disk.write(path, tostring(value) .. "\n")
    return value
  end,
  json = function(path, value)
    json.write(path, value)
    return value
  end,
}

---@param path string
---@return string
function M.format_of(path)
  local format = files.extension(check.string("the path", path))
  if not writers[format] then
    check.fail(
      "cannot tell a format from the name %s; end it with .csv, .npy, .npz, .json, .nii or .nii.gz",
      text.show(path)
    )
  end
  return format
end

---@param path string
---@param value any
function M.write(path, value)
  local format = M.format_of(path)
  check.that(value ~= nil, "the value", value, "something to write")
  if format ~= "json" and check.is_plain_table(value) and class.kind(value[1]) == "map" then
    check.fail "got a list of maps; write each to its own file, or all as JSON"
  end
  if class.kind(value) == "group" and format ~= "json" then check_same_points(value) end
  if format ~= "json" and format ~= "txt" and format ~= "nii" then value = labelled_matrices.tabulated(value) end
  local content = writers[format](path, value)
  for _, listener in ipairs(M.listeners) do
    listener(path, content)
  end
end

return M
