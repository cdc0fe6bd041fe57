-- rs.searchlight: one comparison, repeated over sets of columns (Kriegeskorte, Goebel and Bandettini 2006).
local centres_of = require "repspace.searchlight.centres"
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local imbalance = require "repspace.searchlight.imbalance"
local incomplete = require "repspace.similarity.incomplete"
local layouts = require "repspace.geometry.layout"
local lists = require "repspace.base.lists"
local maps = require "repspace.geometry.map"
local measures = require "repspace.similarity.measures"
local metrics = require "repspace.geometry.metrics"
local plans = require "repspace.similarity.plan"
local properties = require "repspace.geometry.properties"
local scans = require "repspace.searchlight.scan"
local scoring = require "repspace.searchlight.scoring"
local set_rdms = require "repspace.searchlight.rdms"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

local SETS = "radius regions neighbours window step"
local DEFAULTS = {}
for option in SETS:gmatch "%S+" do
  DEFAULTS[option] = check.NONE
end

---@class rs.SearchlightSpec: rs.MetricOptions, rs.MeasureOptions
---@field [1] rs.Side # a scan or epochs, or a list of them; or RDMs that have a `time`
---@field [2]? rs.Side # the models: one, a list, a group, or a table by name; or epochs, for time against time
---@field radius? number # of a sphere about each voxel, in mm
---@field regions? rs.Dataset|table<string, (integer|string)[]> # an atlas from `rs.read`; or lists of channels, by name
---@field neighbours? (integer|string)[][] # for each sensor or vertex, in order or by name, the others in its set
---@field window? number # how many seconds are averaged at each time; default: one sample
---@field step? number # the seconds from one window to the next; default: one sample
---@field level? "all"|"prototypes"|"within" # default "all"; for a cross-validated metric, "prototypes"
---@field measure? rs.MeasureName|rs.MeasureFunction|rs.CustomMeasure # default "pearson"
---@field label? string # which label gives the categories; default: the data's own
---@field overlap? boolean # where the ids or categories of the data and the models differ, use those in common
---@field paired? boolean # whether each subject has its own model, by properties, name or else order; default false

---@class rs.NamedModels
---@field names string[]
---@field sides rs.Geometry[]
---@field times? number[] # if they are one thing at several times

---@param member rs.Geometry
---@return string # its properties other than time
local function rest(member)
  return properties.describe(member.properties, function(name) return name ~= "time" end)
end

---@param member rs.Geometry
---@return number[]? # the times of its columns, if it is epochs
local function samples_of(member) return member.layout and member.layout.times end

---@param members rs.Geometry[]
---@return number[]? # nil unless each has a time, and the same other properties
local function times_of(members)
  local times = lists.map(
    members,
    function(member)
      return member.properties and rest(member) == rest(members[1]) and tonumber(member.properties.time) or false
    end
  )
  return not lists.positions(times)[false] and not lists.find_repeat(times) and times or nil
end

---@param given any
---@param options table
---@return rs.NamedModels
local function models_of(given, options)
  local named = sides.named(given)
  local list, by_name = lists.pluck(named, "side"), check.is_plain_table(given) and #given == 0
  if lists.any(list, samples_of) then
    if #list > 1 then
      check.fail "got epochs among several models; give them alone, or one for each subject with paired = true"
    end
    check.unused(options, "radius regions neighbours residuals", "cannot be used for time against time")
    list = set_rdms.of(list[1], options)
  elseif by_name or #list == 1 or not times_of(list) then
    local names = lists.pluck(named, "name")
    local repeated = lists.find_repeat(names)
    if repeated then
      check.fail("two models are called %s; give them as a table by name", text.show(names[repeated]))
    end
    return { names = names, sides = list }
  end
  local times = assert(times_of(list))
  local order = lists.rising(times)
  times = lists.pick(times, order)
  return { names = lists.map(times, text.exact), sides = lists.pick(list, order), times = times }
end

---@param map rs.Map
---@param plan rs.Plan
local function report_undefined(map, plan)
  local total, why = map.values.rows * map.values.cols, plan.measure.undefined
  if map.sizes and map.sizes:min() == 0 then why = "a region is empty, or when " .. why end
  why = ("%s is undefined when %s"):format(
    map.measure,
    plan.metric.undefined and why .. ", or when " .. plan.metric.undefined or why
  )
  if map.undefined == total then check.fail("no centre has a score: %s; check the data and the models", why) end
  if map.undefined > 0 then check.warn("%d of %d scores are NaN: %s", map.undefined, total, why) end
end

---@param values rs.Matrix
---@param layout rs.Layout
---@param models rs.NamedModels
---@param plan rs.Plan
---@param about table
---@return rs.Map
local function assemble(values, layout, models, plan, about)
  about.models, about.model_times = models.names, models.times
  about.measure, about.centred = plan.measure.name, plan.measure.centred or false
  local used = incomplete.describe(plan:pairs_used())
  about.note = used and about.note and about.note .. "; " .. used or used or about.note
  local map = maps.assemble(values, layout, about)
  report_undefined(map, plan)
  return map
end

---@param space rs.Space
---@param models rs.NamedModels
---@param options table
---@return rs.Map
local function map_of_space(space, models, options)
  local centres = centres_of.new(space, options)
  local plan = plans.new(fields.merge(options, { scans.stand_in(space), models.sides, paired = false }))
  local view = plan.views[plan.first[1]]
  -- The stand-in has no columns for the metric's residuals or precision to fit.
  view.metric = metrics.choose { metric = "euclidean", prototypes = "plain" }
  local scan = scans.new(space, centres, options, plan.metric, view.geometry._origin and view.label)
  local values = scan:run(scoring.task(scan, plan)):t()
  local about = { sizes = centres.sizes, note = scan.note, name = space.name ~= "input" and space.name or nil }
  about.properties, about._imbalance = space.properties, imbalance.slopes(plan)
  return assemble(values, centres.layout, models, plan, about)
end

---@param members rs.Geometry[] # one subject's, at several times
---@param models rs.NamedModels
---@param options table
---@return rs.Map
local function map_of_times(members, models, options)
  check.unused(options, SETS, "is for the columns of a scan or of epochs, and these members have one time each")
  local times = times_of(members)
    or check.fail "the members' times are not different numbers; say whose each is, and when, with `properties`"
  local order = lists.rising(times)
  local plan = plans.new(fields.merge(options, { lists.pick(members, order), models.sides, paired = false }))
  local shared = fields.merge(members[1].properties)
  shared.time = nil
  local layout = layouts.assemble { sites = 1, times = lists.pick(times, order) }
  local values = plan:scores():t()
  return assemble(values, layout, models, plan, { note = plan.note, properties = next(shared) and shared or nil })
end

---The first side, as what each map is made from: one space, or members that differ only in their time.
---@param given any
---@return any[][]
local function subjects_of(given)
  local sets, keys = lists.group(
    sides.list(given),
    function(member, i)
      return member.properties and member.properties.time and not samples_of(member) and rest(member) or i
    end
  )
  return lists.pick(sets, keys)
end

local IDENTIFIERS = { rest, function(member) return member.subject end, function(member) return member.name end }

---Each subject's own model: that with the same properties, subject or name, if those tell all apart; or else in order.
---@param subjects rs.Geometry[][]
---@param given any
---@return rs.Geometry[][]
local function own_models(subjects, given)
  local own = subjects_of(given)
  if #own ~= #subjects then
    check.fail("paired = true, but there are %d subjects and %d models; give one for each", #subjects, #own)
  end
  for _, identify in ipairs(IDENTIFIERS) do
    local function key(members) return properties.text(identify(members[1])) end
    local places = lists.positions(lists.map(own, key))
    local order = lists.map(subjects, function(members) return places[key(members)] or 0 end)
    if not (lists.positions(order)[0] or lists.find_repeat(order)) then return lists.pick(own, order) end
  end
  return own
end

---@param spec any
---@return table
local function options_of(spec)
  local options = plans.options(spec, DEFAULTS)
  if spec.level == nil and (options.metric == "crossnobis" or options.metric == "poisson_cv") then
    options.level = "prototypes"
  end
  -- A covariance for each set and each pair of folds would cost some hundred times as much.
  options.usual_noise = options.residuals == nil and "diagonal" or nil
  if measures.choose(options).options.predicted then options.predicted = options.predicted or "first" end
  if type(options.precision or "") ~= "string" then
    check.unused(options, "radius regions neighbours", "cannot have one precision matrix for all its sets")
  end
  return options
end

---Repeats a comparison over spheres of voxels, regions, sensors or times: `rs.searchlight{scan, models, radius = 8}`.
---It never holds every RDM, unless there are no models; then it gives the RDMs, as a group. This is searchlight RSA.
---@param spec rs.SearchlightSpec
---@return rs.Map|rs.Map[]|rs.Group # for a list of subjects, a list of maps
function M.searchlight(spec)
  local options = options_of(spec)
  local subjects = subjects_of(options[1])
  if #subjects > 1 then check.unused(options, "residuals", "is for one subject, so make each map with its own") end
  if options[2] == nil then
    check.unused(spec, "measure paired overlap", "is for a comparison, and there are no models")
    if #subjects > 1 or #subjects[1] > 1 then
      check.fail "give the models as the second side, or one subject for its RDMs"
    end
    return set_rdms.group(subjects[1][1], options)
  end
  local own = check.boolean("paired", options.paired) and own_models(subjects, options[2]) or {}
  local shared = not options.paired and models_of(options[2], options)
  local found = lists.map(subjects, function(members, i)
    local models = shared or models_of(#own[i] > 1 and own[i] or { own = own[i][1] }, options)
    return #members > 1 and map_of_times(members, models, options) or map_of_space(members[1], models, options)
  end)
  local listed = check.is_plain_table(options[1]) or class.kind(options[1]) == "group"
  return (#found > 1 or listed and #options[1] == 1) and found or found[1]
end

return M
