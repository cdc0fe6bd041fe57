-- The RDMs that one file holds: in a table, in square or condensed arrays, or in a stack of those.
local array = require "repspace.data.formats.array"
local array_labels = require "repspace.data.array_labels"
local check = require "repspace.base.check"
local dissimilarities = require "repspace.data.dissimilarities"
local fields = require "repspace.base.fields"
local files = require "repspace.data.file"
local layouts = require "repspace.data.tables.layout"
local lists = require "repspace.base.lists"
local members = require "repspace.data.members"
local pair_list = require "repspace.data.pair_list"
local pair_tables = require "repspace.data.tables.pairs"
local phylip = require "repspace.data.tables.phylip"
local rdm_table = require "repspace.data.tables.rdm_table"
local rdms_4d = require "repspace.data.rdms_4d"
local reading = require "repspace.data.options"
local rsatoolbox = require "repspace.data.rsatoolbox"
local text = require "repspace.base.text"
local variables = require "repspace.data.variables"
local vocabulary = require "repspace.data.vocabulary"

local M = {}

---The axis that runs through the RDMs of an array, if it holds several.
---@param file rs.File
---@param variable rs.Variable
---@param stack? integer # the option
---@return integer?
local function rdm_axis(file, variable, stack)
  local shape, points = variable.shape or {}, dissimilarities.points
  if array.dimensions(variable) > 3 then
    local remedy = "read one array of at most four with `variable`, or reshape it, as with reshape(x, n, n, [])"
    file:fail("%s has %d dimensions; %s", array.describe { variable }, #shape, remedy)
  end
  if stack and #shape > 1 and (array.dimensions(variable) > 1 or shape[stack] == 1) then return stack end
  if array.dimensions(variable) < 2 or #shape == 2 and shape[1] == shape[2] then return nil end
  local axis
  if #shape == 2 then
    local across, down = points(shape[2]), points(shape[1])
    local either = down and shape[1] >= 6 and shape[2] < 4 * shape[1] -- Such as 10 subjects of 15 pairs, or 15 of 10.
    if shape[2] > shape[1] and across and not either then axis = 1 end
    if shape[2] < shape[1] and down and not across then axis = 2 end
  elseif #shape == 3 and shape[1] == shape[2] and shape[2] == shape[3] then
    axis = dissimilarities.stack_axis(variable)
  elseif #shape == 3 then
    axis = shape[2] == shape[3] and 1 or shape[1] == shape[2] and 3 or shape[1] == shape[3] and 2 or nil
  end
  if not axis then
    local remedy = "give square matrices or condensed ones, and for a stack, name its axis with `stack`"
    file:fail("cannot tell how %s holds RDMs; %s", array.describe { variable }, remedy)
  end
  return axis
end

---@param variable rs.Variable
---@return boolean
local function could_be_condensed(variable)
  local count, words = array.count(variable.shape), vocabulary.words(variable.name)
  local least = variable.name:lower():find "rdm" and 3 or 4
  return count >= least and dissimilarities.points(count) ~= nil and not vocabulary.is_label_array(words)
end

---@param names string[]
---@return boolean # whether they only count, as V1, V2, V3 do
local function are_counted(names)
  local stem, first = names[1]:match "^(%D*)(%d*)$"
  return not lists.any(
    names,
    function(name, i) return name ~= "" and not (tonumber(first or "") and name == stem .. tonumber(first) + i - 1) end
  )
end

---Condensed RDMs, one in each row or each column of a table.
---@param file rs.File
---@param found rs.NamedMatrix
---@param axis integer
---@param options table
---@return rs.Member[]
local function condensed_in_table(file, found, axis, options)
  local m, by_axis = axis == 1 and found.numbers:t() or found.numbers, { found.down, found.across }
  local names, of_pairs = by_axis[axis], options.id ~= false and by_axis[3 - axis]
  if of_pairs and #of_pairs == m.rows and not are_counted(of_pairs) then
    local first, second = pair_list.split_names(of_pairs)
    if not first then
      local remedy = "name both points of each pair, in two columns, or if the pairs are in order, set `id` to false"
      file:fail("cannot tell which points its pairs join, from %s; %s", text.list(of_pairs, 3), remedy)
    end
    return pair_list.members(file, { first = first, second = second, numbers = m, names = names }, options)
  end
  if m.cols > 1 and not options.stack then
    file:warn("each %s was taken as a condensed RDM", axis == 1 and "row" or "column")
  end
  return lists.map(lists.range(1, m.cols), function(j)
    local name = m.cols > 1 and (names and names[j] or tostring(j)) or nil
    local origin = file.path .. (name and ", " .. name or "")
    return { side = dissimilarities.from_matrix(m:slice(nil, j), {}, options, origin), name = name }
  end)
end

---@param file rs.File
---@param options table
---@return rs.Member[]
local function rdms_in_table(file, options)
  local layout = layouts.find(phylip.as_table(file, options) or file, options, { ragged = true })
  layout.dialect.na = false
  local listed = pair_tables.read(layout, options)
  if listed then return listed end
  local found = rdm_table.read(layout, options)
  local m = found.numbers
  reading.use(options, "stack")
  local axis
  if options.stack then
    axis = check.integer("stack", options.stack, 1, 2)
  elseif m.cols == 1 or m.rows == 1 then
    axis = m.cols == 1 and 2 or 1
  elseif not options.single then
    axis = rdm_axis(file, { kind = "numbers", name = "", path = "the table", shape = { m.rows, m.cols } })
  end
  if axis then return condensed_in_table(file, found, axis, options) end
  return { { side = dissimilarities.from_matrix(m, found.points, options, file.path) } }
end

---@param variable rs.Variable
---@return integer? # how many points it has, if it is one RDM
local function rdm_points(variable)
  local shape = variable.shape or {}
  if array.dimensions(variable) < 2 then return dissimilarities.points(array.count(shape)) end
  return shape[1] == shape[2] and array.dimensions(variable) == 2 and shape[1] or nil
end

---@param file rs.File
---@param leaves rs.Variable[]
---@param options table
---@return rs.Variable[]
local function rdm_arrays(file, leaves, options)
  local found = variables.candidates(file, leaves, options.variable, could_be_condensed)
  local called = lists.filter(found, function(leaf) return leaf.path:lower():find "rdm" end)
  if options.variable == nil and #called > 0 and #called < #found then
    local alike = lists.filter(
      found,
      function(leaf) return array.shape_text(leaf.shape) == array.shape_text(called[1].shape) end
    )
    local say = #alike > #called and file.warn or file.note
    say(file, "only the arrays with RDM in their names were read: %s", array.describe(called))
    found = called
  end
  variables.check_group(file, leaves, found, options)
  local odd = lists.filter(found, function(leaf) return not rdm_points(leaf) end)
  if #odd > 0 and #odd < #found and found[1].path:find "%(%d+%)" then
    file:fail("%s is neither square nor condensed, as the others are; correct it", array.describe { odd[1] })
  end
  if options.variable == nil and #odd > 0 or options.single then variables.only(file, found) end
  return found
end

---Condensed RDMs in three dimensions: one for each subject and time.
---@param variable rs.Variable
---@param stack integer
---@param axis integer
---@param make fun(part: rs.Variable, name?: string): rs.RDM
---@return rs.Member[]
local function condensed_movies(variable, stack, axis, make)
  local subject, common = array.slices(variable, stack), members.fields_of(variable)
  return lists.flatten(lists.map(lists.range(1, variable.shape[stack]), function(step)
    local at = array.slices(subject(step), axis - (axis > stack and 1 or 0))
    return lists.map(lists.range(1, variable.shape[axis]), function(time)
      local name = step .. "/" .. time
      return { side = make(at(time), name), name = name, properties = common }
    end)
  end))
end

---An RDM for each time, in one array or in several; with one more axis, for each subject too.
---@param labels rs.ArrayLabels
---@param found rs.Variable[]
---@param options table
---@param make fun(part: rs.Variable, name?: string): rs.RDM
---@return rs.Member[]
local function movie(labels, found, options, make)
  local axis, file = check.integer("time", options.time, 1), labels.file
  return lists.flatten(lists.map(found, function(variable)
    local times, made = require("repspace.data.epochs").times(labels, variable, axis, options), {}
    local others = lists.filter(variable.shape, function(size, i) return i ~= axis and size > 1 end)
    local stack = options.stack and check.integer("stack", options.stack, 1, #variable.shape)
    if stack == axis then file:fail "`time` and `stack` name one axis; correct one of them" end
    if #variable.shape == 4 then
      local crossed = { stack = axis % 2 == 0 and axis - 1 or axis + 1, properties = true }
      reading.use(options, stack == crossed.stack and "stack" or "")
      made = rdms_4d.rdms(labels, variable, crossed, make)
    elseif #variable.shape == 3 and stack then
      reading.use(options, "stack")
      made = condensed_movies(variable, stack, axis, make)
    elseif #others == 2 and others[1] ~= others[2] then
      file:fail("%s has no square for each time; name the subjects' axis with `stack`", array.describe { variable })
    else
      local splitter =
        { axis = function() return axis end, points = function(part) return rdm_points(part) or 0 end, make = make }
      made = members.of_arrays(labels, { variable }, {}, splitter)
    end
    for i, member in ipairs(made) do
      member.name, member.place = #found > 1 and variable.path .. "/" .. member.name or member.name, nil
      member.properties = fields.merge(member.properties, { time = times[(i - 1) % #times + 1] })
      member.properties.step = nil
    end
    return made
  end))
end

---@param file rs.File
---@param options table
---@return rs.Member[]
function M.in_file(file, options)
  local tables = file:tables(options)
  if tables then
    tables = options.single and { files.only_table(file, tables) } or tables
    return members.of_tables(tables, function(table) return rdms_in_table(table, options) end)
  end
  if file:reader().name == "nifti" then
    file:fail "it holds voxels, not dissimilarities; read it with rs.read or rs.spaces"
  end
  local labels = array_labels.new(file, options, true)
  local saved = rsatoolbox.find(labels.leaves, options)
  if saved then return rsatoolbox.rdms(file, labels.leaves, saved, labels.options) end
  local found = rdm_arrays(file, labels.leaves, options)
  local function make(part, name)
    local square, points = part.load(), rdm_points(part)
    local names = points and labels:points(part, points, true) or {}
    return dissimilarities.from_matrix(square, names, options, file.path .. (name and ", " .. name or ""))
  end
  local is_crossed = #found == 1
    and #found[1].shape == 4
    and (array.dimensions(found[1]) == 4 or #rdms_4d.layouts(found[1], options.stack) > 0)
  if options.time then return movie(labels, found, options, make) end
  if is_crossed then return rdms_4d.rdms(labels, found[1], options, make) end
  return members.of_arrays(labels, found, options, {
    axis = function(variable) return rdm_axis(file, variable, options.stack) end,
    points = function(part) return rdm_points(part) or 0 end,
    make = make,
  })
end

return M
