-- What an interval resamples: the networks or subjects, in strata; and the points, rows or categories.
local check = require "repspace.base.check"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local naming = require "repspace.geometry.naming"
local paths = require "repspace.data.paths"
local random = require "repspace.numbers.random"
local repeats = require "repspace.similarity.repeats"
local score_matrix = require "repspace.core.score_matrix"
local sides = require "repspace.similarity.sides"
local text = require "repspace.base.text"

local M = {}

---Many stimuli are left out a random group at a time.
local MOST_SINGLY, GROUPS = 30, 20

---A network or a subject: its rows and columns in each comparison.
---@class rs.SampledMember
---@field rows table<rs.Plan, integer[]>
---@field cols table<rs.Plan, integer[]>
---@field network? rs.Network
---@field name? string
---@field subject? string|number
---@field is_model? boolean # whether it is a model whose layers were read from files
---@field weight integer # the most members that it has in one side

---Stimuli that are left out together: some of each plan's units, or of the rows behind its prototypes.
---@alias rs.StimulusGroup table<rs.Plan|rs.Naming, integer[]>

---The positions of a side's members that have a score with something. Those with none are not resampled.
---@param scored rs.Scored
---@param axis "rows"|"cols"
---@return integer[]
local function scored_members(scored, axis)
  local counted = select(2, score_matrix.defined(scored.comparison.matrix)) * scored.plan.counted
  local pairs = counted:sum(axis == "rows" and 2 or 1):tolist()
  return lists.filter(lists.range(1, #pairs), function(i) return pairs[i] > 0 end)
end

---Whether a side's members are a sample. One space is fixed. A second group could be of subjects or of models;
---unless the script says which, taking it as a sample errs on the wide side.
---@param plan rs.Plan
---@param axis "rows"|"cols"
---@param options { over: string?, side: string?, warned: boolean? } # `side` is the one that the script has fixed
---@return boolean
local function is_sampled(plan, axis, options)
  local function origins(side) return lists.distinct(lists.map(side, repeats.unit)) end
  local list, other = axis == "rows" and plan.first or plan.second, axis == "rows" and plan.second or plan.first
  if #origins(list) < 2 or options.over == "points" then return false end
  if options.side then return options.side ~= (axis == "rows" and "first" or "second") end
  if #origins(other) < 2 then return true end
  if sides.has_networks(list) ~= sides.has_networks(other) and (options.over or "both") ~= "both" then
    return sides.has_networks(list) == (options.over == "networks")
  end
  local function is_plain_sample(side) return sides.has_networks(side) or side[1].subject end
  local plainly_samples = is_plain_sample(list) and is_plain_sample(other)
    or options.over == "networks"
    or plan.paired
    or lists.find_repeat(lists.flatten { origins(list), origins(other) })
  if axis == "rows" and not plainly_samples and not options.warned then
    options.warned = true
    check.warn 'both groups are resampled; if one holds models, add fixed = "second" or "first", or else "neither"'
  end
  return true
end

---The unit of each pair: by the side that tells of more repeats, unless that is all of one unit.
---@param plan rs.Plan
---@return any[]
local function units_of_pairs(plan)
  local first, second = lists.map(plan.first, repeats.unit), lists.map(plan.second, repeats.unit)
  local of_first, of_second = #lists.distinct(first), #lists.distinct(second)
  return of_second > 1 and (of_second < of_first or of_first == 1) and second or first
end

---Which units are left out in pairs follows from their order. So those that names tell apart go in the names' order.
---@param keys any[]
---@param units table<any, rs.SampledMember>
---@return any[]
local function by_name(keys, units)
  local names = lists.map(keys, function(key) return not units[key].network and units[key].name or "" end)
  if lists.positions(names)[""] or lists.find_repeat(names) then return keys end
  return lists.pick(keys, lists.pick(lists.positions(names), paths.sort(lists.copy(names))))
end

---A unit with more members weighs more in a mean, so n units are worth (sum of w)^2 / sum of w^2 (Kish 1965).
---@param units rs.SampledMember[]
---@return number
local function effective_count(units)
  local sum, squares = 0, 0
  for _, unit in ipairs(units) do
    sum, squares = sum + unit.weight, squares + unit.weight ^ 2
  end
  return sum ^ 2 / squares
end

---Networks and subjects, in strata of those that play the same part.
---@param scored rs.Scored[]
---@param options table
---@return rs.Stratum[]
local function members(scored, options)
  local units, order, roles = {}, {}, {}
  local function add(key, j, axis, index, side)
    if not units[key] then
      units[key] = { rows = {}, cols = {}, network = side.network, subject = side.subject, weight = 1 }
      units[key].name, order[#order + 1] = repeats.owner(side) or side.name, key
      units[key].is_model = side.properties and side.layer and not (side.subject or side.network)
    end
    local places, plan = units[key][axis], scored[j].plan
    if not places[plan] then
      places[plan], roles[key] = {}, (roles[key] or "") .. axis .. j
    end
    table.insert(places[plan], index)
    units[key].weight = math.max(units[key].weight, #places[plan])
  end
  local has_score = {}
  for j, each in ipairs(scored) do
    local plan = each.plan
    for _, axis in ipairs { "rows", "cols" } do
      local list = axis == "rows" and plan.first or plan.second
      local keys = plan.paired and units_of_pairs(plan) or lists.map(list, repeats.unit)
      for i in ipairs(is_sampled(plan, axis, options) and list or {}) do
        add(keys[i], j, axis, i, list[i])
      end
      for _, i in ipairs(scored_members(each, axis)) do
        has_score[keys[i]] = true
      end
    end
  end
  order = by_name(lists.filter(order, function(key) return has_score[key] end), units)
  if #order < 2 then return {} end
  local by_role, distinct_roles = lists.group(lists.pick(units, order), function(_, i) return roles[order[i]] end)
  ---@type rs.Stratum[]
  local strata = lists.pick(by_role, distinct_roles)
  if lists.any(strata, function(stratum) return #stratum < 2 end) then strata = { lists.pick(units, order) } end
  for _, stratum in ipairs(strata) do
    stratum.trained, stratum.most_df = stratum[1].network ~= nil, math.max(1, effective_count(stratum) - 1)
  end
  return strata
end

---Stimuli, by the plan or the naming that numbers them. Those with the same key are one stimulus.
---@class rs.Stimuli
---@field owner rs.Plan|rs.Naming
---@field keys table<integer, string|integer> # by number; one that has none is never left out
---@field count integer
---@field categories? string[] # of rows
---@field cells? string[] # what each belongs to, if the groups are to share out each cell's evenly

---Deals stimuli into random groups.
---@param sets rs.Stimuli[]
---@param stream rs.Random
---@return rs.Stratum? # nil if there are under two
local function dealt(sets, stream)
  local keys, cell_of = {}, {}
  for _, set in ipairs(sets) do
    for i = 1, set.count do
      local key = set.keys[i]
      if key and not cell_of[key] then
        keys[#keys + 1], cell_of[key] = key, set.cells and set.cells[i] or ""
      end
    end
  end
  if #keys < 2 then return nil end
  -- Sorted, so that the order of the rows does not matter.
  table.sort(keys, function(a, b) return type(a) == type(b) and a < b or type(a) < type(b) end)
  local by_cell, cells = lists.group(stream:shuffle(keys), function(key) return cell_of[key] end)
  local places = lists.positions(lists.flatten(lists.pick(by_cell, cells)))
  local groups = lists.map(lists.range(1, #keys > MOST_SINGLY and GROUPS or #keys), function() return {} end)
  for _, set in ipairs(sets) do
    for i = 1, set.count do
      local group = set.keys[i] and groups[(places[set.keys[i]] - 1) % #groups + 1] or {}
      group[set.owner] = group[set.owner] or {}
      table.insert(group[set.owner], i)
    end
  end
  return fields.merge(groups, { grouped = #keys > #groups })
end

---Makes one stimulus of the units that the measures keep together, or that are states of one sequence.
---@param sets rs.Stimuli[] # of plans
---@return rs.Stimuli[]
local function joined(sets)
  local group_of, least = {}, {}
  for _, set in ipairs(sets) do
    for i, group in ipairs(set.owner.together or set.owner.sequences or {}) do
      group_of[set.keys[i]] = ("%s,%s"):format(group_of[set.keys[i]] or "", group)
    end
  end
  for key, group in pairs(group_of) do
    if not least[group] or key < least[group] then least[group] = key end
  end
  for _, set in ipairs(next(group_of) and sets or {}) do
    set.keys = lists.map(set.keys, function(key) return least[group_of[key]] or key end)
  end
  return sets
end

---The units of some plans, by name, or by position if one has no names.
---@param plans rs.Plan[]
---@return rs.Stimuli[]
local function units_of(plans)
  local by_position = lists.any(plans, function(plan) return not plan.names end)
  if by_position and lists.any(plans, function(plan) return plan.size ~= plans[1].size end) then
    check.fail "the two comparisons have different points; give both the same ones, or give the points ids"
  end
  local function of_plan(plan)
    return { owner = plan, count = plan.size, keys = by_position and lists.range(1, plan.size) or plan.names }
  end
  return joined(lists.map(plans, of_plan))
end

---At level "within", a plan's units by their categories.
---@param plan rs.Plan
---@return rs.Stimuli
local function blocks_of(plan)
  local keys = {}
  for b, block in ipairs(plan.blocks) do
    for _, unit in ipairs(block) do
      keys[unit] = plan.block_names[b]
    end
  end
  return { owner = plan, count = plan.size, keys = keys }
end

---@param plan rs.Plan
---@return rs.MatchedSide[]
local function views_of(plan) return lists.pick(plan.views, lists.flatten { plan.first, plan.second }) end

---The rows behind some plans' prototypes: by id, or else by their order in a category. A row that is alone in its
---category, or in its category's fold, has to stay.
---@param plans rs.Plan[]
---@return rs.Stimuli[]
local function rows_of(plans)
  local sets, seen = {}, {}
  for _, plan in ipairs(plans) do
    for _, view in ipairs(views_of(plan)) do
      local names, folds = view.geometry._origin and view.geometry._origin.naming, plan.options.folds
      if names and not seen[names] then
        local fold_of = type(folds) == "string" and names.labels[names:label(folds)] or folds
        local categories = names.labels[view.geometry.label]
        local cells = lists.map(
          categories,
          function(category, row) return fold_of and ("%s %s"):format(category, fold_of[row]) or category end
        )
        seen[names] = true
        sets[#sets + 1] = { owner = names, count = names.count, categories = categories, cells = cells, keys = {} }
      end
    end
  end
  local by_position = lists.any(sets, function(set) return not set.owner.ids end)
  for _, set in ipairs(sets) do
    local rows, cells = lists.group(lists.range(1, set.count), function(row) return set.cells[row] end)
    for _, cell in ipairs(cells) do
      for k, row in ipairs(#rows[cell] > 1 and rows[cell] or {}) do
        set.keys[row] = by_position and ("%s %d"):format(cell, k) or set.owner.ids[row]
      end
    end
  end
  return sets
end

---Rows that have to stay show nothing of their error, so an interval over the other rows would be too narrow.
---@param plan rs.Plan
---@return string? # the category of such a row, if other rows are left out
local function with_lone_row(plan)
  local compared = plan.names and lists.positions(plan.names)
  for _, set in ipairs(rows_of { plan }) do
    for row = 1, next(set.keys) and set.count or 0 do
      if not set.keys[row] and (not compared or compared[set.categories[row]]) then return set.categories[row] end
    end
  end
end

---The label of a plan's categories, if a side declares them fixed, or the script does. At level "all" that matters
---only where each point is a category.
---@param plan rs.Plan
---@param declared? boolean
---@return string?
local function fixed_label(plan, declared)
  for _, view in ipairs(views_of(plan)) do
    local names, label = view.geometry.naming, view.label or view.geometry.label
    local has_rows = plan.level == "all" and names.labels[label] and #names.categories[label] < names.count
    if has_rows and declared then
      check.fail 'at level "all" the points are resampled, and not their categories; leave out fixed = "categories"'
    end
    if names:is_fixed(label) and not has_rows then return label end
  end
  return declared and naming.UNNAMED or nil
end

---@param plans rs.Plan[]
---@param declared? boolean # whether the script has fixed the categories
---@param seed integer
---@return rs.Stratum[] # the finer first, each with its `noun`
---@return string? # the label that is fixed
local function stimuli(plans, declared, seed)
  local by_points, by_prototypes, by_categories, blocks, fixed, lone = {}, {}, {}, {}, nil, nil
  for _, plan in ipairs(plans) do
    local label = fixed_label(plan, declared)
    local its_lone = label and with_lone_row(plan)
    lone, label = lone or its_lone, not its_lone and label or nil
    fixed = fixed or label
    local has_means = lists.any(views_of(plan), function(view) return view.geometry._origin end)
    if plan.level == "prototypes" or plan.level == "all" and has_means then
      table.insert(by_prototypes, plan)
      table.insert(label and {} or by_categories, plan)
    elseif plan.level == "within" then
      table.insert(by_points, plan)
      if not label then table.insert(blocks, blocks_of(plan)) end
    elseif not label then
      table.insert(by_points, plan)
    end
  end
  if lone then
    check.warn(
      "%s has too few rows to show the error of its mean, so the categories are resampled, although they are fixed; "
        .. "give it more rows, or leave it out",
      text.show(lone)
    )
  end
  local strata, stream = {}, random.new(seed):fork "groups of points"
  local function add(noun, sets, additive)
    local groups = dealt(sets, stream:fork(noun))
    strata[#strata + 1] = groups
      and fields.merge(groups, { noun = noun, additive = additive, long_tailed = not additive })
  end
  local rows = rows_of(by_prototypes)
  add(#rows > 0 and "rows" or "points", lists.append(rows, units_of(by_points)), #by_prototypes > 0)
  add("categories", lists.append(units_of(by_categories), blocks), #by_categories == 0)
  return strata, fixed
end

---What the option `fixed` holds.
---@param given any
---@return { side: string?, categories: boolean? }
function M.fixed(given)
  local fixed = {}
  for _, word in ipairs(check.is_plain_table(given) and check.list("fixed", given) or { given }) do
    if check.choice("fixed", word, { "categories", "first", "second", "neither" }) == "categories" then
      fixed.categories = true
    elseif fixed.side then
      check.fail('fixed has both "%s" and "%s"; give one of them', fixed.side, word)
    else
      fixed.side = word
    end
  end
  return fixed
end

---What the resampled members are. Those that do not say are subjects, unless the script has called them networks.
---@param strata rs.Stratum[]
---@param plan rs.Plan
---@param over? string
---@return string[]
local function nouns_of(strata, plan, over)
  local has_networks = sides.has_networks(plan.first) or sides.has_networks(plan.second)
  local unnamed = over == "networks" and not has_networks and over or "subjects"
  return lists.distinct(
    lists.map(
      lists.flatten(strata),
      function(unit) return unit.network and "networks" or unit.subject and "subjects" or unnamed end
    )
  )
end

---What some comparisons have sampled, of all that `over` allows for.
---@class rs.Sample
---@field members rs.Stratum[]
---@field stimuli rs.Stratum[]
---@field over "networks"|"subjects"|"points"|"both"
---@field sampled string # in words, as in "networks and rows"
---@field fixed? string # what the fixed categories are called

---@param scored rs.Scored[]
---@param options rs.Resampling
---@param more? rs.Plan[] # others that are to leave out the same stimuli
---@return rs.Sample
function M.of(scored, options, more)
  local plans, over, fixed = lists.append(lists.pluck(scored, "plan"), more or {}), options.over, M.fixed(options.fixed)
  if over ~= nil then check.choice("over", over, { "networks", "subjects", "points", "both" }) end
  local sample = { members = members(scored, { over = over, side = fixed.side }), stimuli = {} }
  local nouns, of_members = nouns_of(sample.members, plans[1], over), over == "networks" or over == "subjects"
  if not of_members then
    local label
    sample.stimuli, label = stimuli(plans, fixed.categories, check.integer("seed", options.seed))
    sample.fixed = label == naming.UNNAMED and "categories" or label
  elseif fixed.categories then
    check.fail('over = "%s" resamples no categories; leave out fixed = "categories"', over)
  end
  sample.over = #sample.stimuli == 0 and nouns[1] or of_members and over or #nouns == 0 and "points" or "both"
  if #nouns > 0 and not lists.any(lists.flatten(sample.members), function(unit) return not unit.is_model end) then
    nouns = { "models" }
  end
  lists.append(nouns, lists.pluck(sample.stimuli, "noun"))
  sample.sampled = table.concat(nouns, ", "):gsub(", (%a+)$", " and %1")
  return sample --[[@as rs.Sample]]
end

return M
