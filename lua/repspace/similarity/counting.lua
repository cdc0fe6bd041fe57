-- Which pairs enter a comparison's mean.
local lists = require "repspace.base.lists"
local scoresheet = require "repspace.core.scoresheet"

local M = {}

---The places of each network's spaces, by its digest. An input layer is the data's, and not the network's own.
---@param sides rs.Geometry[]
---@return table<string, integer[]> places
---@return string[] digests
local function networks_in(sides)
  return lists.group(lists.range(1, #sides), function(i)
    local side = sides[i]
    return side.network and side.layer ~= "input" and side.network.digest
  end)
end

---@param sides rs.Geometry[]
---@return boolean
local function has_network(sides)
  return lists.any(sides, function(side) return side.network and side.layer ~= "input" end)
end

---Between two groups of networks, a network does not meet itself at all. Elsewhere its layers may meet each other.
---@param counted rs.Matrix
---@param first rs.Geometry[]
---@param second rs.Geometry[]
local function leave_out_own_pairs(counted, first, second)
  local rows, digests = networks_in(first)
  local cols, others = networks_in(second)
  local any_layer = first ~= second and #digests > 1 and #others > 1
  for _, digest in ipairs(digests) do
    for _, i in ipairs(rows[digest]) do
      for _, j in ipairs(cols[digest] or {}) do
        if any_layer or first[i].layer == second[j].layer then counted:set(i, j, 0) end
      end
    end
  end
end

---A matrix with 1 for each pair that counts, and 0 for the rest.
---@param first rs.Geometry[]
---@param second rs.Geometry[] # `first` itself, for the pairs within one group
---@param paired boolean
---@param symmetric boolean
---@return rs.Matrix
function M.pairs(first, second, paired, symmetric)
  local which = paired and "diagonal" or first ~= second and "all" or symmetric and "above" or "others"
  local counted = scoresheet.mask(#first, #second, which)
  if paired or not (has_network(first) and has_network(second)) then return counted end
  leave_out_own_pairs(counted, first, second)
  -- Someone who compares a network with nothing but itself means to.
  return counted:max() > 0 and counted or scoresheet.mask(#first, #second, which)
end

return M
