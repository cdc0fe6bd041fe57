-- The maps that a test is given, checked and reduced to one for each subject.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local imbalance = require "repspace.searchlight.imbalance"
local layouts = require "repspace.geometry.layout"
local lists = require "repspace.base.lists"
local maps = require "repspace.geometry.map"
local matrix_core = require "repspace.core.matrix"
local methods = require "repspace.results.methods"
local matrix = require "repspace.numbers.matrix"
local properties = require "repspace.geometry.properties"
local repeats = require "repspace.similarity.repeats"
local score_matrix = require "repspace.core.score_matrix"
local text = require "repspace.base.text"

local M = {}

---Shorter rows of a data set, such as a few accuracies, can be the same or all positive by chance.
local FEW_VALUES = 8
local SAMPLED_COLUMNS = 64

---@param data rs.Dataset
---@return rs.Map[]
local function of_rows(data)
  local layout = data.layout or layouts.assemble { sites = matrix.inputs_of(data).cols, names = data.features }
  return lists.map(lists.range(1, #data), function(row)
    local labels = {}
    for name, values in pairs(data.labels) do
      labels[name] = values[row]
    end
    local about = { models = { "value" }, measure = "value", name = data.ids and data.ids[row] }
    about.properties = next(labels) and properties.standardised(labels) or nil
    return maps.assemble(data.inputs:slice { row }, layout, about)
  end)
end

---@param a rs.Map
---@param b rs.Map
---@return boolean
local function same_models(a, b)
  if a.model_times and b.model_times then return layouts.same_times(a.model_times, b.model_times) end
  return table.concat(a.models, "\0") == table.concat(b.models, "\0")
end

---@param list any[]
local function check_alike(list)
  local first = list[1]
  for i, map in ipairs(check.list("the maps", list)) do
    check.that(class.kind(map) == "map", ("entry %d of the maps"):format(i), map, "a map, as from rs.searchlight")
    local difference = layouts.difference(first.layout, map.layout)
    if difference then
      check.fail(
        "map 1 is over %s, and map %d over %s: they have different %s",
        first.layout,
        i,
        map.layout,
        difference
      )
    elseif not same_models(first, map) then
      local remedy = "give each the same models in the same order, or choose one with map:of"
      check.fail("map 1 is of %s, and map %d of %s; %s", text.list(first.models), i, text.list(map.models), remedy)
    elseif map.measure ~= first.measure then
      check.fail("map 1 holds %s, and map %d %s; make them with one measure", first.measure, i, map.measure)
    end
  end
end

---@param list rs.Map[]
local function check_distinct(list)
  local columns = list[1].values.cols
  local count = math.min(columns, SAMPLED_COLUMNS)
  local some = lists.map(lists.range(1, count), function(k) return k * columns // count end)
  local function find_twins(among)
    return lists.find_repeat(lists.map(list, function(map) return matrix_core.digest(map.values:slice(nil, among)) end))
  end
  -- A few columns tell nearly all maps apart, and spare reading the rest.
  if not find_twins(some) then return end
  local earlier, later = find_twins()
  if earlier then check.fail("maps %d and %d are identical, and would count as two; give each once", earlier, later) end
end

---@param list rs.Map[] # whose measure is unknown
local function warn_if_all_positive(list)
  if #lists.filter(list, function(map) return map.values:min() > 0 end) < #list then return end
  check.warn "every value is above 0, and the test is against 0; if chance is more, as for accuracy, subtract it first"
end

---@param all rs.Matrix[]
---@return rs.Matrix mean # at each centre, of those that have a value
---@return rs.Matrix count # of those
function M.mean(all)
  local sum, count = score_matrix.defined(all[1])
  for i = 2, #all do
    local values, defined = score_matrix.defined(all[i])
    sum, count = sum + values, count + defined
  end
  return sum / count, count
end

---The mean of one subject's maps.
---@param set rs.Map[]
---@return rs.Map
local function mean_of(set)
  if #set == 1 then return set[1] end
  methods.record "The maps of each subject were averaged before inference."
  local about = fields.pick(set[1], "models model_times measure centred note _imbalance")
  about.properties = properties.shared(set)
  return maps.assemble(M.mean(lists.pluck(set, "values")), set[1].layout, about)
end

---Checks that some maps are alike, and averages each subject's.
---@param given any # a map, a list of maps, or a data set with a row for each
---@return rs.Map[] # one for each subject
---@return rs.Map[] # all that were given
function M.pooled(given)
  local list = class.kind(given) == "dataset" and of_rows(given) or class.kind(given) == "map" and { given } or given
  local wanted = "a list of maps from rs.searchlight, or a data set with a row for each subject"
  check.that(check.is_plain_table(list) and #list > 0, "the maps", given, wanted)
  check_alike(list)
  repeats.ask(list)
  local sets, keys = lists.group(list, function(map, i) return properties.owner(map.properties) or i end)
  return lists.map(lists.pick(sets, keys), mean_of), list
end

---@param given any # a list of maps, or a data set with a row for each
---@return rs.Map[] # one for each subject
---@return integer # how many were given
function M.of(given)
  local pooled, list = M.pooled(given)
  for _, map in ipairs(list) do
    if map.centred == false then
      check.fail(
        "%s is not 0 by chance, nor is its difference between two models, so noise would pass this test; use a "
          .. 'measure that is, such as "pearson", "whitened_pearson" or "cka_debiased"',
        map.measure
      )
    end
  end
  local many_values = list[1].values.rows * list[1].values.cols >= FEW_VALUES
  if many_values or class.kind(given) ~= "dataset" then check_distinct(list) end
  if #pooled < 2 then
    check.fail(
      "got %s of one subject, and the test is over subjects; give a map for each of several, told apart by `subject`",
      text.count(#list, "map")
    )
  end
  imbalance.check(pooled)
  if many_values and list[1].centred == nil then warn_if_all_positive(list) end
  return pooled, #list
end

return M
