-- Spaces and RDMs from whatever holds them: files, lists of files, matrices and data sets.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local design = require "repspace.data.design"
local dissimilarities = require "repspace.data.dissimilarities"
local fields = require "repspace.base.fields"
local files = require "repspace.data.file"
local folders = require "repspace.data.folders"
local group = require "repspace.data.group"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local paths = require "repspace.data.paths"
local properties = require "repspace.geometry.properties"
local rdm_table = require "repspace.data.tables.rdm_table"
local rdms = require "repspace.data.rdms"
local read = require "repspace.data.read"
local reading = require "repspace.data.options"
local space = require "repspace.geometry.space"
local spaces = require "repspace.data.spaces"
local stimuli = require "repspace.data.stimuli"
local text = require "repspace.base.text"

local M = {}

---A file's path, a pattern such as "run/layer*.npy", a folder of such files, or a list of paths, matrices, data sets,
---spaces or RDMs. In place of a list, a table names each: `{before = "a.npy", after = "b.npy"}`. Words in braces make
---parts of the paths into properties: "sub-{subject}/ses-{session}.npy".
---@alias rs.GroupSource string|table

---@class rs.GroupOptions: rs.ReadOptions
---@field stack? integer # the axis of an array, from 1, that runs through the members
---@field names? any[]|string # the members' names, or the variable that lists them; by default, their files' or arrays'
---@field properties? table # the members', as in {subject = {...}}; or names for the axes, as in {"subject", "session"}
---@field each? "point"|"space" # what each of several files holds; by default a point, if a folder's are vectors
---@field ids? any[] # the points' ids, for every member
---@field label? string # which label gives the categories

---@param value any
---@param options table
---@return rs.RDM
local function rdm_of_value(value, options)
  local kind = class.kind(value)
  if kind == "space" then check.fail "got a space, which holds points; for their distances, use space:rdm()" end
  if kind == "rdm" then
    local made = dissimilarities.from_matrix(value.values, value.naming, fields.merge({ label = value.label }, options))
    made = class.amended(made, properties.attach({}, value.properties))
    local kept = fields.pick(value, "metric squared note pooled _power")
    for i, id in ipairs(value._variances and made.ids or {}) do
      kept._variances = kept._variances or {}
      kept._variances[id] = value._variances[value.ids[i]]
    end
    return options.similarity and made or class.amended(made, kept)
  end
  if kind == "dataset" then
    local m, names = rdm_table.match_names(matrix.inputs_of(value), value.ids, value.features)
    local found = m.rows ~= m.cols and {} or value.ids and value.naming or rdm_table.naming(names)
    return dissimilarities.from_matrix(m, found, options, value.name)
  end
  local flat = check.is_plain_table(value) and type(value[1]) == "number"
  return dissimilarities.from_matrix(matrix.from("the dissimilarities", flat and { value } or value), {}, options)
end

---@param value any
---@param options table
---@return rs.Space
local function space_of_value(value, options)
  local kind = class.kind(value)
  reading.use(options, (kind == "dataset" or kind == "space") and "label" or "")
  if kind == "dataset" then return value:space(options.label) end
  if kind == "space" then
    return space.assemble(
      value._numbers,
      value.naming,
      options.label and value.naming:label(options.label) or value.label,
      value
    )
  end
  return space.new(value)
end

---@param path string
---@param options table
---@return rs.Dataset
function M.dataset_at(path, options)
  reading.use(options, "name")
  if not folders.is_several(check.string("the path", path)) then
    local file <close> = files.open(path)
    return read.from_file(file, options, true)
  end
  local sets = stimuli.in_folder(path, options)
  if #sets > 1 then
    check.fail(
      "the files in %s hold the arrays %s; choose one with `variable`",
      text.printable(path),
      text.list(lists.pluck(sets, "name"))
    )
  end
  return sets[1]
end

---@param path string
---@param options? rs.ReadOptions
---@return rs.Dataset
function M.read(path, options)
  options = reading.new(options, "read")
  return reading.finish(options, M.dataset_at(path, options))
end

---@param path string
---@param options table
---@param as_rdms boolean
---@param alone boolean
---@return rs.Member[]
local function in_file(path, options, as_rdms, alone)
  if not as_rdms and folders.is_several(path) then
    return spaces.as_members(stimuli.in_folder(path, options), options)
  end
  local file <close> = files.open(path)
  return as_rdms and rdms.in_file(file, options) or spaces.in_file(file, options, alone)
end

---@param source any
---@param options? rs.RDMOptions
---@return rs.RDM
function M.rdm(source, options)
  options = reading.new(options, "rdm")
  reading.use(options, "name")
  if type(source) ~= "string" then
    options.name = options.name or class.kind(source) ~= "matrix" and type(source) == "table" and source.name or nil
    return reading.finish(options, rdm_of_value(source, options))
  end
  local found =
    in_file(source, fields.merge(options, { single = true, name = options.name or files.stem(source) }), true, true)
  if #found > 1 then
    check.fail(
      "%s holds %d RDMs; read them with rs.rdms, or choose a table's column with `inputs`",
      text.printable(source),
      #found
    )
  end
  found[1].path = source
  return reading.finish(options, design.apply(found)[1]) --[[@as rs.RDM]]
end

---The shortest of the usual ways to tell files apart.
---@param list string[]
---@return string[]
function M.names_of_files(list)
  local function with_folder(path) return (path:match "([^/]+/)[^/]+/*$" or "") .. files.stem(path) end
  for _, shorten in ipairs { files.stem, with_folder, function(path) return path:match "[^/]*/*$" end } do
    local names = lists.map(list, shorten)
    if not lists.find_repeat(names) then return names end
  end
  local at = lists.positions(list)
  return lists.map(list, function(path, i) return at[path] == i and path or ("%s (%d)"):format(path, i) end)
end

---@param path string
---@param options table
---@param as_rdms boolean
---@return string[]? # the files that a pattern or a folder stands for; nil if it is one file, or one for each stimulus
local function expand(path, options, as_rdms)
  local found = folders.data_files(path, as_rdms)
  if not (found and paths.is_template(path)) then
    return found and (as_rdms or not stimuli.are_points(found, options)) and found or nil
  end
  local pattern, words = paths.template((path:gsub("/+", "/"):gsub("/$", "")))
  for _, file in ipairs(found) do
    local values = {}
    for j, value in ipairs { file:match(pattern) } do
      values[properties.check_name(words[j])] = value
    end
    options.in_paths[file] = properties.standardised(values)
  end
  return found
end

---@param source any
---@param options table
---@param as_rdms boolean
---@return any[] items
---@return string[] names
local function itemise(source, options, as_rdms)
  if type(source) == "string" then source = expand(source, options, as_rdms) or { source } end
  if class.kind(source) ~= "table" then source = class.kind(source) == "group" and lists.copy(source) or { source } end
  if #source == 0 then
    local names = paths.sort(lists.sorted_keys(source))
    if #names == 0 then check.fail "the list is empty; give at least one file or matrix" end
    return lists.map(names, function(name) return source[name] end), names
  end
  local by_path = M.names_of_files(
    lists.map(
      check.list("the list", source),
      function(item, i) return type(item) == "string" and item or tostring(i) end
    )
  )
  return source, lists.map(source, function(item, i) return type(item) == "table" and item.name or by_path[i] end)
end

---Puts in place of each folder or pattern in a list the files that it stands for, under its name.
---@param items any[]
---@param names string[]
---@param options table
---@param as_rdms boolean
---@return any[] items
---@return string[] names
local function open_folders(items, names, options, as_rdms)
  local all, all_names = {}, {}
  for i, item in ipairs(items) do
    local found = type(item) == "string" and expand(item, options, as_rdms)
    for j, name in ipairs(found and M.names_of_files(found) or { false }) do
      local file = found and found[j] or item
      all[#all + 1], all_names[#all + 1] = file, name and names[i] .. "/" .. name or names[i]
      if found then
        options.in_paths[file] = fields.merge(options.in_paths[item] or {}, options.in_paths[file] or {})
      end
    end
  end
  return all, all_names
end

---Single volumes that share a folder and their pattern's properties are the rows of one space.
---@param items any[]
---@param names string[]
---@param options table
---@return any[] items
---@return string[] names
---@return table<integer, string[]> # the files of each such space, whose first is its item
local function join_volumes(items, names, options)
  if not lists.any(items, folders.is_scan) then return items, names, {} end
  local sets, keys = lists.group(lists.range(1, #items), function(i)
    local is_row = folders.is_scan(items[i])
      and (options.volume or require("repspace.data.scans").is_one_volume(items[i]))
    return is_row and paths.common_folder { items[i] } .. properties.describe(options.in_paths[items[i]]) or i
  end)
  local firsts, joined = lists.pluck(lists.pick(sets, keys), 1), {}
  names = lists.pick(names, firsts)
  for i, key in ipairs(keys) do
    joined[i] = #sets[key] > 1 and lists.pick(items, sets[key]) or nil
    names[i] = joined[i] and (names[i]:match "^(.*)/" or joined[i][1]:match "([^/]+)/[^/]*$") or names[i]
  end
  return lists.pick(items, firsts), names, joined
end

---@param side rs.Space
---@param options table
---@return rs.Space
local function with_names(side, options)
  if not (options.ids or options.given_labels) then return side end
  reading.use(options, "ids")
  if side._origin then
    check.warn "renamed prototypes are not corrected for the means' noise; rename the categories, then take prototypes"
    side = space.assemble(side._numbers, side.naming, side.label, fields.pick(side, "name network layer properties"))
  end
  local labelled = options.given_labels and { labels = options.given_labels } or side.naming
  local names =
    naming.new(#side, { ids = options.ids or side.ids, labels = labelled.labels, label_names = labelled.label_names })
  return space.assemble(
    side._numbers,
    names,
    names:default_label(options.wanted_label or not options.given_labels and side.label or nil),
    side
  )
end

---Row numbers that only count are no ids, until another file has them shuffled or thinned and must be matched by them.
---@param sides (rs.Space|rs.RDM)[]
---@param all (rs.Space|rs.RDM)[] # those, and any others that they will be matched with
---@return (rs.Space|rs.RDM)[]
function M.match_indices(sides, all)
  if not lists.any(all, function(side) return side.ids and side.ids == side.naming.index end) then return sides end
  local indexed = {} -- Sides that shared a naming still do.
  return lists.map(sides, function(side)
    local names = indexed[side.naming] or side.naming:by_index()
    indexed[side.naming] = names
    return class.amended(side, { naming = names, ids = names.ids })
  end)
end

---@param source any
---@param options table
---@param as_rdms boolean
---@return rs.Group
local function gather(source, options, as_rdms)
  local items, names = itemise(source, options, as_rdms)
  items, names = open_folders(items, names, options, as_rdms)
  local joined = {}
  if not as_rdms and options.each ~= "point" then
    items, names, joined = join_volumes(items, names, options)
  end
  local members, alone = {}, #items == 1 and not options.among_others
  options = fields.merge(options, { among_others = not alone })
  if
    options.each == "point"
    and #items > 1
    and not lists.any(items, function(item) return type(item) ~= "string" or folders.is_several(item) end)
  then
    items = stimuli.in_files(items, options)
    names = lists.pluck(items, "name")
  end
  for i, item in ipairs(items) do
    local path = type(item) == "string" and item or nil
    local found = joined[i] and spaces.as_members(stimuli.in_files(joined[i], options), options)
      or path and in_file(path, options, as_rdms, alone)
      or { { side = (as_rdms and rdm_of_value or space_of_value)(item, options) } }
    for _, member in ipairs(found) do
      local side, inner_name =
        as_rdms and member.side or with_names(member.side --[[@as rs.Space]], options), member.name
      local name = not inner_name and names[i]
        or #items == 1 and not tonumber(inner_name) and inner_name
        or names[i] .. "/" .. inner_name
      members[#members + 1] = {
        side = class.amended(side, { name = name }),
        path = path,
        place = member.place and names[i] .. "/" .. member.place or name,
        properties = fields.merge(member.properties or {}, options.in_paths[item] or {}),
      }
      if options.reduce then members[#members].side = options.reduce(members[#members]) end
    end
  end
  local renamed = options.unused.names and options.names
  reading.use(options, "names properties")
  for i, name in ipairs(renamed and naming.texts("names", renamed, #members, "member") or {}) do
    members[i].side = class.amended(members[i].side, { name = name })
  end
  local sides = design.apply(members, options.properties)
  if not lists.any(items, function(item) return type(item) ~= "string" end) then
    sides = M.match_indices(sides, sides)
  end
  return group.new(sides)
end

---One side of a comparison on the command line. `options.reduce` may give, for each member as it is read, a smaller
---side to keep in its place.
---@param list string[] # files, patterns and folders
---@param options table
---@param as_rdms boolean
---@param name? string # for a single file
---@return rs.Group
function M.side(list, options, as_rdms, name)
  local all = lists.flatten(lists.map(list, function(path) return expand(path, options, as_rdms) or { path } end))
  return gather(name and all[1] == list[1] and { [name] = all[1] } or all, options, as_rdms)
end

---@param source rs.GroupSource
---@param options? table
---@return rs.Group
function M.rdms(source, options)
  options = reading.new(options, "rdms")
  if class.kind(source) == "matrix" and (options.stack or source.rows ~= source.cols) then
    reading.use(options, "stack")
    local rows = check.integer("stack", options.stack or 1, 1, 2) == 1 and source or source:t()
    source = lists.map(lists.range(1, rows.rows), function(row) return rows:slice(row) end)
  end
  return reading.finish(options, gather(source, options, true))
end

---@param source rs.GroupSource
---@param options? table
---@return rs.Group
function M.spaces(source, options)
  options = reading.new(options, "spaces")
  if check.is_plain_table(options.labels) and #options.labels == 0 then
    reading.use(options, "labels label")
    options.given_labels, options.wanted_label, options.labels, options.label = options.labels, options.label, nil, nil
  end
  return reading.finish(options, gather(source, options, false))
end

return M
