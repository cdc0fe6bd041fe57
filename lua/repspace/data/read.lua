-- Data sets from files.
local array = require "repspace.data.formats.array"
local array_labels = require "repspace.data.array_labels"
local class = require "repspace.base.class"
local columns = require "repspace.data.tables.columns"
local core = require "repspace.core.matrix"
local dataset = require "repspace.data.dataset"
local dissimilarities = require "repspace.data.dissimilarities"
local fields = require "repspace.base.fields"
local files = require "repspace.data.file"
local gaps = require "repspace.data.gaps"
local layouts = require "repspace.data.tables.layout"
local lists = require "repspace.base.lists"
local naming = require "repspace.geometry.naming"
local reading = require "repspace.data.options"
local space = require "repspace.geometry.space"
local square = require "repspace.core.square"
local lazy = require "repspace.core.lazy"
local stored_layouts = require "repspace.data.stored_layout"
local text = require "repspace.base.text"
local variables = require "repspace.data.variables"

local M = {}

---Whether the first rows of a lazy matrix show that it holds no RDM, so that the rest need not be read.
---@param numbers rs.Lazy
---@return boolean
local function is_plainly_points(numbers)
  local rows, cols = numbers.rows, numbers.cols
  if rows < cols and dissimilarities.points(cols) then return lazy.read(numbers, { 1 }):min() <= 0 end
  if rows ~= cols then return true end
  local first = lists.range(1, math.min(rows, 64))
  local corner = lazy.read(numbers, first):slice(nil, first)
  local survey = square.summary(corner)
  return survey.upper.nonzero > 0 and survey.lower.nonzero > 0 and survey.asymmetry > corner:abs():max() / 100
end

---@param spec table
---@return string? # what its inputs look like, if not points
local function rdm_lookalike(spec)
  local m = spec.inputs
  if m.cols == 0 then return nil end
  if not spec.stacked and class.kind(m) == "lazy" then
    if is_plainly_points(m) then return nil end
    m = lazy.read(m)
  end
  if spec.stacked or not spec.features and dissimilarities.resembles_condensed(m) then return "a stack of RDMs" end
  return dissimilarities.resembles(m) and "an RDM" or nil
end

---@param file rs.File
---@param spec table
---@param options rs.ReadOptions
---@return rs.Dataset
local function assemble(file, spec, options)
  local first, second = lists.find_repeat(not spec.guessed and spec.ids or {})
  if first then
    local remedy = "give each its own, or name that column in `labels`"
    file:fail("rows %d and %d have the same id, %s; %s", first, second, text.show(spec.ids[first]), remedy)
  end
  local about = { name = options.name or file.name, features = spec.features, layout = spec.layout }
  local names = naming.new(spec.inputs.rows, { labels = spec.labels, label_names = spec.label_names })
  names.ids = spec.ids -- They are text, and differ: checking that again is slow in a long file.
  names.index, names.kept, names.file, names.guessed = spec.index, spec.kept, file.path, spec.guessed
  reading.use(options, "activations")
  local lookalike = not options.activations and rdm_lookalike(spec)
  about.looks_like_rdm = lookalike and ("%s looks like %s"):format(text.printable(file.path), lookalike) or nil
  return dataset.assemble(spec.inputs, names, about)
end

---A matrix that was read whole, in the least memory.
---@param m rs.Matrix
---@param file rs.File
---@param variable rs.Variable # that it was read from
---@return rs.Matrix|rs.Lazy
local function compact(m, file, variable)
  local storage = variable.storage
  if storage and storage.release and not storage.partial then storage.release() end
  return m.rows * m.cols >= space.LEAST_LAZY and lazy.of(m, core.precision(m), file:place(variable)) or m
end

---A data set from one array of a file, or from one layer of it.
---@param labels rs.ArrayLabels
---@param variable rs.Variable
---@param options rs.ReadOptions
---@param for_space? boolean # whether it will only be made into a space, so that a large array may be lazy
---@return rs.Dataset
function M.from_array(labels, variable, options, for_space)
  if options.time then return require("repspace.data.epochs").from_array(labels, variable, options) end
  reading.use(options, "labels missing transpose")
  local file, large = labels.file, for_space and array.count(variable.shape) >= space.LEAST_LAZY
  local as_saved = not options.transpose and gaps.in_samples(options.missing) == "error"
  local in_file = large and as_saved and variable.defer and variable.defer(file:place(variable))
  local m = in_file or variable.load() --[[@as any]]
  local stacked = dissimilarities.stack_axis(
    in_file and variable or { kind = "numbers", name = "", shape = variable.shape, load = function() return m end }
  )
  if options.transpose then
    local last = #variable.shape > 1 and variable.shape[#variable.shape] or 1
    m = (#variable.shape > 2 and m:reshape(m.rows * m.cols // last, last) or m):t()
  end
  if #variable.shape > 2 and (options.activations or not stacked) then
    local hint = #variable.shape == 3 and "; if it holds layers or subjects, split it with --stack 1 or rs.spaces" or ""
    hint = "; `pool` takes the mean of tokens or pixels, and `time` is for epochs" .. hint
    file:warn("%s was flattened to %d samples of %d numbers%s", array.describe { variable }, m.rows, m.cols, hint)
  end
  local spec = labels:points(variable, m.rows) --[[@as table]]
  spec.inputs, spec.features, spec.stacked = m, labels:features(m.cols), stacked
  if not in_file then gaps.resolve(file, spec, options.missing, variable) end
  local has_all_columns = not options.transpose and spec.inputs.cols == m.cols
  spec.layout = has_all_columns and stored_layouts.read(file, labels.layout, m.cols) or nil
  if large and not in_file then spec.inputs = compact(spec.inputs, file, variable) end
  return assemble(file, spec, options)
end

---A data set that has only labels, as rs.write saves it: its array `inputs` has no columns.
---@param labels rs.ArrayLabels # which is changed, if so
---@param options rs.ReadOptions
---@return rs.Dataset?
function M.labels_alone(labels, options)
  local at = lists.positions(lists.pluck(labels.leaves, "path")) --[[@as table]]
  local inputs = not options.variable and labels.leaves[at.inputs]
  local shape = inputs and inputs.kind == "numbers" and inputs.shape or {}
  if not (inputs and #shape == 2 and shape[1] > 0 and shape[2] == 0) then return nil end
  reading.use(options, "labels")
  labels.options = fields.merge({ id = at.ids and "ids" or false }, labels.options)
  local spec = labels:points(inputs, shape[1]) --[[@as table]]
  if #spec.label_names == 0 then return nil end
  spec.inputs = core.filled(shape[1], 0, 0)
  return assemble(labels.file, spec, options)
end

---@param file rs.File # of text, or a sheet
---@param options rs.ReadOptions
---@param labels_suffice? boolean # whether it may have no numbers
---@return rs.Dataset
function M.from_table(file, options, labels_suffice)
  local spec = columns.read(layouts.find(file, options, { labels_suffice = labels_suffice }), options)
  return assemble(file, spec, options)
end

---@param file rs.File
---@param options rs.ReadOptions
---@param labels_suffice? boolean # whether it may have no numbers
---@return rs.Dataset
function M.from_file(file, options, labels_suffice)
  local tables = file:tables(options)
  if tables then return M.from_table(files.only_table(file, tables), options, labels_suffice) end
  local sets = file:datasets(options)
  if sets and #sets > 1 then
    file:fail("it holds the epochs %s; choose one with `variable`", text.list(lists.pluck(sets, "name")))
  end
  if sets then return sets[1] end
  local labels = array_labels.new(file, options)
  local without_inputs = labels_suffice and M.labels_alone(labels, options)
  if without_inputs then return without_inputs end
  return M.from_array(
    labels,
    variables.only(file, variables.candidates(file, labels.leaves, options.variable)),
    options
  )
end

return M
