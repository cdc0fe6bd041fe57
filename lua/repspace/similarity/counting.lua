-- Which pairs enter a comparison's mean.
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local repeats = require "repspace.similarity.repeats"
local score_matrix = require "repspace.core.score_matrix"

local M = {}

---An input layer is the data's, and not the network's own.
---@param side rs.Geometry
---@return any
local function belongs_to_network(side) return side.network and side.layer ~= "input" end

---The places of each network's spaces, by its digest.
---@param sides rs.Geometry[]
---@return table<string, integer[]> places
---@return string[] digests
local function networks_in(sides)
  return lists.group(
    lists.range(1, #sides),
    function(i) return belongs_to_network(sides[i]) and sides[i].network.digest end
  )
end

---A mask as a matrix, with 1 for each pair that counts.
---@param mask rs.Mask
---@param rows integer
---@param cols integer
---@return rs.Matrix
function M.matrix(mask, rows, cols)
  return type(mask) == "string" and score_matrix.mask(rows, cols, mask) or mask --[[@as rs.Matrix]]
end

---Between two groups of networks, a network is never compared with itself. Elsewhere its different layers are.
---@param pattern rs.Pattern
---@param first rs.Geometry[]
---@param second rs.Geometry[]
---@return rs.Matrix? # nil if the pattern has no such pair
local function without_self_pairs(pattern, first, second)
  local rows, digests = networks_in(first)
  local cols, others = networks_in(second)
  local any_layer, counted = first ~= second and #digests > 1 and #others > 1, nil
  for _, digest in ipairs(digests) do
    for _, i in ipairs(rows[digest]) do
      for _, j in ipairs(cols[digest] or {}) do
        if (first ~= second or i ~= j) and (any_layer or first[i].layer == second[j].layer) then
          counted = counted or M.matrix(pattern, #first, #second)
          counted:set(i, j, 0)
        end
      end
    end
  end
  return counted
end

---A subject's agreement with itself, in another session or region, is no agreement between subjects. Nor is a model's.
---@param first rs.Geometry[]
---@param second rs.Geometry[]
---@return rs.Matrix? # 0 for each pair of one owner, and otherwise 1; nil if there is no such pair
local function between_owners(first, second)
  local function owners(list)
    return lists.map(list, function(side)
      local owner = repeats.owner(side)
      return (owner ~= "" or first == second) and owner or false -- Two groups of layers need not be of one model.
    end)
  end
  local rows, cols = owners(first), owners(second)
  local at = lists.positions(cols)
  local shared = lists.distinct(
    lists.filter(rows, function(owner, i) return owner and at[owner] and (first ~= second or at[owner] ~= i) end)
  )
  if #shared == 0 then return nil end
  local places = lists.positions(shared)
  local function indicators(list)
    local marks = matrix.new(#list, #shared)
    for i, owner in ipairs(list) do
      if places[owner] then marks:set(i, places[owner], 1) end
    end
    return marks
  end
  local ones = { matrix.new(#rows, 1, 1), matrix.new(#cols, 1, 1) }
  return (-indicators(rows)):hcat(ones[1]):dot(indicators(cols):hcat(ones[2]):t()) -- 1 - R C', with no large temporary.
end

---@param first rs.Geometry[]
---@param second rs.Geometry[] # `first` itself, for the pairs within one group
---@param paired boolean
---@param symmetric boolean
---@return rs.Mask
function M.pairs(first, second, paired, symmetric)
  local pattern = paired and "diagonal" or first ~= second and "all" or symmetric and "above" or "others"
  if paired then return pattern end
  local counted, between = without_self_pairs(pattern, first, second), between_owners(first, second)
  if between then counted = (counted or M.matrix(pattern, #first, #second)) * between end
  -- Someone who compares a network or a subject with nothing but itself means to.
  return counted and counted:max() > 0 and counted or pattern
end

return M
