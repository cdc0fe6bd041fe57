-- How a file is read, as plain values for `repspace show`.
local array = require "repspace.data.formats.array"
local array_labels = require "repspace.data.array_labels"
local class = require "repspace.base.class"
local design = require "repspace.data.design"
local fields = require "repspace.base.fields"
local files = require "repspace.data.file"
local folders = require "repspace.data.folders"
local holes = require "repspace.geometry.holes"
local lists = require "repspace.base.lists"
local naming = require "repspace.geometry.naming"
local rdms = require "repspace.data.rdms"
local read = require "repspace.data.read"
local reading = require "repspace.data.options"
local rsatoolbox = require "repspace.data.rsatoolbox"
local sources = require "repspace.data.sources"
local spaces = require "repspace.data.spaces"
local variables = require "repspace.data.variables"

local M = {}

---@param summary table
---@param numbers rs.Matrix
---@param names rs.Naming
---@return table summary
local function add_content(summary, numbers, names)
  if numbers.cols > 0 then
    summary.min, summary.max = numbers:min(), numbers:max()
  end
  summary.ids = names.ids
  summary.labels = lists.map(names.label_names, function(label)
    local counts = lists.map(names:members(label), function(rows) return #rows end)
    local name = label == naming.UNNAMED and "label" or label
    return { name = name, categories = names.categories[label], counts = counts }
  end)
  return summary
end

---@param data rs.Dataset
---@return table
local function of_dataset(data)
  local summary = { rows = data.inputs.rows, inputs = data.inputs.cols, features = data.features, image = data.image }
  summary.looks_like_rdm = data._looks_like_rdm and true
  summary.layout = data.layout and tostring(data.layout)
  summary.affine = data.layout and data.layout.volume and data.layout.volume.affine
  return add_content(summary, data.inputs, data.naming)
end

---@param members rs.Member[]
---@return table
local function of_members(members)
  local summaries = lists.map(members, function(member)
    local side = member.side --[[@as any]]
    local about = { name = member.name, properties = side.properties, missing_pairs = side.missing_pairs }
    about.rows, about.inputs = #side, (side._numbers or {}).cols
    local values = side.missing_pairs and holes.without(side.values) or side.values
    return add_content(about, side.points or values, side.naming)
  end)
  return #summaries == 1 and summaries[1] or { members = summaries }
end

---@param members rs.Member[] # of one file
---@param path string
---@param options table
---@return rs.Member[]
local function with_properties(members, path, options)
  reading.use(options, "properties")
  for _, member in ipairs(members) do
    member.path, member.side = path, class.amended(member.side, { name = member.name or files.stem(path) })
  end
  local sides = design.apply(members, options.properties)
  return lists.map(members, function(member, i) return { name = member.name, side = sides[i] } end)
end

---@param file rs.File
---@param options table
---@return table
local function of_arrays(file, options)
  local labels = array_labels.new(file, fields.merge({ mask = false }, options)) -- Tokens are shown as they are.
  local leaves, without_inputs = labels.leaves, read.labels_alone(labels, options)
  if without_inputs then return of_dataset(without_inputs) end
  local usable = lists.filter(leaves, function(leaf) return leaf.kind == "numbers" end)
  local blocked = lists.any(leaves, variables.could_be_wanted)
  local saved = rsatoolbox.find(leaves, options)
  local found = (#usable > 0 and not (blocked or saved) or #leaves < 2 or options.variable)
      and variables.candidates(file, leaves, options.variable)
    or {}
  local summary = #found == 1 and of_dataset(read.from_array(labels, found[1], options)) or {}
  summary.looks_like_rdm = summary.looks_like_rdm or saved and true
  summary.variable = #found == 1 and found[1].path or nil
  summary.variables = lists.map(
    array.leaves(variables.parse(file)),
    function(leaf) return { name = leaf.path, kind = leaf.kind, shape = leaf.shape, why = leaf.why } end
  )
  return summary
end

---@param path string
---@param options table
---@param as_rdms boolean
---@return table
function M.of(path, options, as_rdms)
  if folders.is_several(path) then
    local group = (as_rdms or folders.data_files(path, false)) and sources.side({ path }, options, as_rdms)
    local members = group and lists.map(group, function(side) return { side = side, name = side.name } end)
    local summary = members and of_members(members) or of_dataset(sources.dataset_at(path, options))
    return fields.merge(summary, { file = path, format = summary.image and "images" or "files", notes = {} })
  end
  local file <close> = files.open(path)
  file.quiet = true
  local summary
  as_rdms = as_rdms or file:reader().of_rdms or false
  if as_rdms or options.stack or options.pool or file:reader().name == "xlsx" and #file:tables(options) > 1 then
    local found = as_rdms and rdms.in_file(file, options)
      or spaces.in_file(file, fields.merge(options, { is_whole_side = true }), false)
    summary = of_members(with_properties(found, path, options))
  else
    local sets = file:datasets(options)
    summary = sets and (#sets == 1 and of_dataset(sets[1]) or of_members(spaces.as_members(sets, options)))
      or file:reader().tables and of_dataset(read.from_file(file, options, true))
      or of_arrays(file, options)
  end
  for _, label in ipairs(options.label and summary.labels or {}) do
    reading.use(options, label.name:lower():gsub("^column(%d+)$", "%1") == options.label:lower() and "label" or "")
  end
  return fields.merge(summary, { file = path, format = file:reader().name, notes = file.notes })
end

return M
