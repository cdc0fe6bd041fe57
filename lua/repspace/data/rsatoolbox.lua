-- The RDMs that rsatoolbox saves: a condensed one in each row, with descriptors of the rows and of the points.
local array = require "repspace.data.formats.array"
local check = require "repspace.base.check"
local dissimilarities = require "repspace.data.dissimilarities"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local members = require "repspace.data.members"
local properties = require "repspace.geometry.properties"
local rdm_table = require "repspace.data.tables.rdm_table"
local reading = require "repspace.data.options"
local text = require "repspace.base.text"
local vocabulary = require "repspace.data.vocabulary"

local M = {}

---@param leaves rs.Variable[]
---@param path string
---@return rs.Variable[]
local function inside(leaves, path)
  return lists.filter(leaves, function(leaf) return leaf.parent.path == path and not leaf.why end)
end

---@param leaves rs.Variable[]
---@param options table
---@return rs.Variable? # the stack, if rsatoolbox saved these and no other is asked for
function M.find(leaves, options)
  local stack = lists.filter(leaves, function(leaf) return leaf.path == "dissimilarities" end)[1]
  local wanted = (options.variable or "dissimilarities") == "dissimilarities" and (options.stack or 1) == 1
  local fits = stack and stack.kind == "numbers" and #stack.shape == 2 and array.count(stack.shape) > 0
  return wanted and fits and #inside(leaves, "pattern_descriptors") > 0 and stack or nil
end

---@param file rs.File
---@param leaves rs.Variable[]
---@param path string
---@param count integer
---@return table<string, string[]> # each descriptor's values
---@return string[] # their names, text before numbers, but for the index that rsatoolbox adds
local function descriptors(file, leaves, path, count)
  local values, texts, numbers = {}, {}, {}
  for _, leaf in ipairs(inside(leaves, path)) do
    local is_common = #leaf.shape == 0 -- One value may describe them all.
    if not is_common and leaf.shape[1] ~= count and array.count(leaf.shape) ~= count then
      file:fail("%s should have %d entries; correct it", array.describe { leaf }, count)
    end
    values[leaf.name] = array.count(leaf.shape) == count and array.finite_texts(leaf) or nil
    if values[leaf.name] and leaf.name ~= "index" then
      table.insert(leaf.kind == "text" and texts or numbers, leaf.name)
    end
  end
  return values, lists.append(texts, numbers)
end

---@param values table<string, string[]>
---@param names string[]
---@return string? # the first whose values all differ; text that is called as stimuli are comes first
local function first_distinct(values, names)
  local distinct = lists.filter(names, function(name) return not lists.find_repeat(values[name]) end)
  local function is_of_stimuli(name)
    return vocabulary.of_stimuli(vocabulary.words(name)) and not tonumber(values[name][1])
  end
  return lists.filter(distinct, is_of_stimuli)[1] or distinct[1]
end

---@param file rs.File
---@param leaves rs.Variable[]
---@param count integer
---@param id any # the option
---@return rs.NamingSpec
local function name_points(file, leaves, count, id)
  local values, names = descriptors(file, leaves, "pattern_descriptors", count)
  if id then
    id = check.choice("descriptor", (tostring(id):gsub("^pattern_descriptors%.", "")), lists.sorted_keys(values))
  end
  local chosen = id or id == nil and first_distinct(values, names)
  local unread =
    lists.filter(leaves, function(leaf) return leaf.why and leaf.parent.path == "pattern_descriptors" end)[1]
  if unread and id == nil and not chosen then
    file:fail(
      "%s may name the points, but is %s, or set `id` to false to match by position",
      text.show(unread.path),
      unread.why
    )
  end
  local spec = chosen and { ids = values[chosen] } or rdm_table.naming(id == nil and values.index or nil)
  spec.guessed = id == nil
  spec.labels, spec.label_names = values, lists.filter(names, function(name) return name ~= chosen end)
  return spec
end

---@param file rs.File
---@param leaves rs.Variable[]
---@param stack rs.Variable
---@param options table
---@return rs.Member[]
function M.rdms(file, leaves, stack, options)
  reading.use(options, "stack")
  local count, pairs = table.unpack(stack.shape)
  local points = dissimilarities.points(pairs)
    or file:fail("%s is not a stack of condensed RDMs; save it again", array.describe { stack })
  local spec, part = name_points(file, leaves, points --[[@as integer]], options.id), array.slices(stack, 1)
  local values, names = descriptors(file, leaves, "rdm_descriptors", count)
  local asked = type(options.names) == "string" and options.names:gsub("^rdm_descriptors%.", "")
  reading.use(options, asked and "names" or "")
  local member_names = values[asked and check.choice("descriptor", asked, names) or first_distinct(values, names)]
  local common = {}
  for _, path in ipairs { "descriptors", "rdm_descriptors" } do
    local leaf = inside(leaves, path)[1]
    common = fields.merge(common, leaf and members.fields_of(leaf) or {})
  end
  return lists.map(lists.range(1, count), function(i)
    local own, row = {}, lists.map(names, function(descriptor) return values[descriptor][i] end)
    for j, descriptor in ipairs(names) do
      own[descriptor] = row[j]
    end
    local name = count > 1 and (member_names and member_names[i] or tostring(i)) or nil
    local origin = file.path .. (name and ", " .. name or "")
    return {
      side = dissimilarities.from_matrix(part(i).load(), spec, options, origin),
      name = name,
      place = not member_names and table.concat(row, "/") or nil,
      properties = fields.merge(common, properties.standardised(own)),
    }
  end)
end

return M
