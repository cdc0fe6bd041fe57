-- What an interval resamples: the networks or subjects, in strata, and groups of points.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"
local random = require "repspace.numbers.random"
local repeats = require "repspace.similarity.repeats"
local score_matrix = require "repspace.core.score_matrix"

local M = {}

---With more points than this, they are left out a random group at a time.
local MOST_GROUPS = 30

---What is left out together: some points, or each comparison's rows and columns for one network or subject.
---@class rs.Unit
---@field rows? integer[][]
---@field cols? integer[][]
---@field group? integer # the number of a group of points
---@field points? table<any, boolean> # their names

---The positions of a side's members that have a score with something. Those with none are not resampled.
---@param scored rs.Scored
---@param axis "rows"|"cols"
---@return integer[]
local function scored_members(scored, axis)
  local counted = select(2, score_matrix.defined(scored.comparison.matrix)) * scored.plan.counted
  local pairs = counted:sum(axis == "rows" and 2 or 1):tolist()
  return lists.filter(lists.range(1, #pairs), function(i) return pairs[i] > 0 end)
end

---Whether a side's members are a sample. One space is fixed, and so is a list of models set against networks.
---Two groups with no networks could be subjects and models; taking both as samples errs on the wide side.
---@param plan rs.Plan
---@param axis "rows"|"cols"
---@param options { over: string?, fixed: string? }
---@return boolean
local function is_sampled(plan, axis, options)
  local function origins(side) return lists.distinct(lists.map(side, repeats.unit)) end
  local function has_networks(side)
    return lists.any(side, function(each) return each.network end)
  end
  local list, other = axis == "rows" and plan.first or plan.second, axis == "rows" and plan.second or plan.first
  if #origins(list) < 2 or options.over == "points" then return false end
  if options.fixed then return options.fixed ~= (axis == "rows" and "first" or "second") end
  if #origins(other) < 2 then return true end
  if has_networks(list) ~= has_networks(other) then
    return options.over == "both" or has_networks(list) == (options.over ~= "subjects")
  end
  local both = lists.flatten { origins(list), origins(other) }
  local plainly_samples = has_networks(list) or options.over == "networks" or plan.paired or lists.find_repeat(both)
  if axis == "rows" and not plainly_samples then
    check.warn 'both groups are resampled; if one holds models, add fixed = "second" or "first", or else "neither"'
  end
  return true
end

---Networks and subjects, in strata of those that play the same part.
---@param scored rs.Scored[]
---@param options table
---@return rs.Stratum[]
function M.members(scored, options)
  local units, order, roles = {}, {}, {}
  local function add(key, j, axis, index)
    if not units[key] then
      units[key], order[#order + 1] = { rows = { {}, {} }, cols = { {}, {} } }, key
    end
    table.insert(units[key][axis][j], index)
    roles[key] = #units[key][axis][j] == 1 and (roles[key] or "") .. axis .. j or roles[key]
  end
  local has_score = {}
  for j, each in ipairs(scored) do
    local plan = each.plan
    for _, axis in ipairs { "rows", "cols" } do
      local list = axis == "rows" and plan.first or plan.second
      local keys = lists.map(plan.paired and plan.first or list, repeats.unit)
      for i in ipairs(is_sampled(plan, axis, options) and list or {}) do
        add(keys[i], j, axis, i)
      end
      for _, i in ipairs(scored_members(each, axis)) do
        has_score[keys[i]] = true
      end
    end
  end
  order = lists.filter(order, function(key) return has_score[key] end)
  local by_role, distinct_roles = lists.group(lists.pick(units, order), function(_, i) return roles[order[i]] end)
  local strata = lists.pick(by_role, distinct_roles)
  if lists.any(strata, function(stratum) return #stratum < 2 end) then return { lists.pick(units, order) } end
  return strata
end

---@param plan rs.Plan
---@return any[]
function M.point_names(plan) return plan.names or lists.range(1, plan.size) end

---@param plans rs.Plan[]
---@param seed integer
---@return rs.Stratum
function M.point_groups(plans, seed)
  if plans[2] and not (plans[1].names and plans[2].names) and plans[1].size ~= plans[2].size then
    check.fail "the two comparisons have different points; give both the same ones, or give the points ids"
  end
  local names = lists.copy(M.point_names(plans[1]))
  if plans[2] and plans[1].names and plans[2].names then
    table.move(plans[2].names, 1, plans[2].size, #names + 1, names)
  end
  names = lists.distinct(names)
  table.sort(names) -- So that the order of the rows does not matter.
  ---@type rs.Stratum
  local groups = lists.map(
    lists.range(1, math.min(#names, MOST_GROUPS)),
    function(g) return { group = g, points = {} } end
  )
  for i, name in ipairs(random.new(seed):fork("groups of points"):shuffle(names)) do
    groups[(i - 1) % #groups + 1].points[name] = true
  end
  groups.long_tailed = true
  return groups
end

return M
