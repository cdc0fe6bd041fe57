-- Repeated measures: the members of a group that come from one network or one subject are not independent.
local class = require "repspace.base.class"
local lists = require "repspace.base.lists"
local methods = require "repspace.results.methods"
local properties = require "repspace.geometry.properties"
local rdms = require "repspace.geometry.rdm"

local M = {}

---The sampling unit that a member belongs to. A subject's sessions, times and regions are one unit, and so are a
---model's layers, and a network's layers, snapshots and untrained form.
---@param side rs.Geometry
---@return any
function M.unit(side)
  if side.network and not (side.properties or {}).subject then return side.network.lineage end
  return properties.owner(side.properties) or side.points or side.values
end

---@param side rs.Geometry
---@return any # the same for RDMs that differ only in session or run
local function measurement(side)
  local values = side.properties or {}
  if class.kind(side) ~= "rdm" or not (values.session or values.run) then return {} end
  return ("%s\0%s\0%s"):format(M.unit(side), properties.describe(values, properties.REPEATS), side.metric)
end

---Averages the RDMs that are one subject's sessions or runs. Spaces, and RDMs of different points, stay apart, though
---they are still one unit. So do the sessions of a list that holds nothing else, since they are then what is studied.
---@param list rs.Geometry[]
---@return rs.Geometry[] # `list` itself, if there is nothing to pool
function M.pooled(list)
  local sets, keys = lists.group(list, measurement)
  if #keys == #list or #keys == 1 then return list end
  local pooled = lists.flatten(lists.map(lists.pick(sets, keys), function(set)
    local mean = #set > 1 and rdms.mean(set, properties.describe(set[1].properties, properties.REPEATS))
    return mean and { mean } or set
  end))
  if #pooled == #list then return list end
  methods.record "The RDMs of each subject's sessions or runs were averaged before inference (Nili et al. 2014)."
  return pooled
end

---What a result says of a list that came from `pooled`.
---@param list rs.Geometry[]
---@return string? # as in "8 RDMs pooled into 4"; nil if none was
function M.pooling(list)
  local count = lists.sum(lists.map(list, function(side) return side.pooled or 1 end))
  return count > #list and ("%d RDMs pooled into %d"):format(count, #list) or nil
end

return M
