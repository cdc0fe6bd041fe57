-- A directed graph without cycles, laid out in rows by the method of Sugiyama, Tagawa and Toda (1981): an edge that
-- skips a row gets a dummy node there, rows are sorted by their neighbours' barycentres, and edges are straightened.
local lists = require "repspace.base.lists"

local M = {}

local GAP, SORTING_SWEEPS, PLACING_SWEEPS = 12, 4, 60

---@class rs.plot.Node
---@field width number
---@field margin? number # room to keep on its right
---@field sources rs.plot.Node[] # once it is laid out, these are all in the next row
---@field dummy? boolean
---@field readers? rs.plot.Node[] # set by the layout, as are the rest
---@field row? integer # from the top
---@field x? number # of its middle

---Puts each node just below the lowest that reads it. The edges from one node share their dummy nodes.
---@param nodes rs.plot.Node[]
---@return rs.plot.Node[][]
local function rows_of(nodes)
  for i = #nodes, 1, -1 do
    nodes[i].readers, nodes[i].row = {}, nodes[i].row or i == #nodes and 1 or 2
    for _, source in ipairs(nodes[i].sources) do
      source.row = math.max(source.row or 0, nodes[i].row + 1)
    end
  end
  local all, dummies = lists.copy(nodes), {}
  local function in_row(node, row)
    if node.row == row then return node end
    if not dummies[node] then
      dummies[node] = { dummy = true, width = 0, row = node.row - 1, sources = { node }, readers = {} }
      all[#all + 1] = dummies[node]
    end
    return in_row(dummies[node], row)
  end
  for _, node in ipairs(nodes) do
    node.sources = lists.map(node.sources, function(source) return in_row(source, node.row + 1) end)
  end
  for _, node in ipairs(all) do
    for _, source in ipairs(node.sources) do
      table.insert(source.readers, node)
    end
  end
  return (lists.group(all, function(node) return node.row end))
end

---@param row rs.plot.Node[]
---@param side "sources"|"readers"
local function sort_row(row, side)
  local before, barycentre = lists.positions(row), {}
  for i, node in ipairs(row) do
    barycentre[node] = #node[side] > 0 and lists.mean(lists.pluck(node[side], "x")) or (i - 0.5) / #row
  end
  table.sort(
    row,
    function(a, b) return barycentre[a] < barycentre[b] or barycentre[a] == barycentre[b] and before[a] < before[b] end
  )
  for i, node in ipairs(row) do
    node.x = (i - 0.5) / #row
  end
end

---The weighted mean of a node's neighbours. An edge may bend where it enters or leaves a run of dummy nodes.
---@param node rs.plot.Node
---@return number x
---@return number weight
local function pull(node)
  local sum, total = 1e-6 * node.x, 1e-6
  for _, other in ipairs(lists.flatten { node.sources, node.readers }) do
    local weight = node.dummy == other.dummy and 1 or 0.001
    sum, total = sum + weight * other.x, total + weight
  end
  return sum / total, total
end

---Moves a row's nodes as near to their neighbours as their order and widths allow, by pooling adjacent violators.
---@param row rs.plot.Node[]
local function place_row(row)
  local offsets, pools = {}, {}
  for i, node in ipairs(row) do
    local left = row[i - 1]
    offsets[i] = left and offsets[i - 1] + (left.width + node.width) / 2 + (left.margin or 0) + GAP or 0
    local x, weight = pull(node)
    local pool = { first = i, last = i, x = x - offsets[i], weight = weight }
    while #pools > 0 and pools[#pools].x > pool.x do
      local other = table.remove(pools)
      weight = pool.weight + other.weight
      pool.first, pool.x, pool.weight = other.first, (pool.x * pool.weight + other.x * other.weight) / weight, weight
    end
    pools[#pools + 1] = pool
  end
  for _, pool in ipairs(pools) do
    for i = pool.first, pool.last do
      row[i].x = pool.x + offsets[i]
    end
  end
end

---Gives each node its `row` and `x`, from 0 to the width.
---@param nodes rs.plot.Node[] # each after its sources; the last is alone at the top
---@return rs.plot.Node[][] rows # with the dummy nodes
---@return number width
function M.lay_out(nodes)
  local rows = rows_of(nodes)
  for sweep = 0, 2 * SORTING_SWEEPS do
    for i = 1, #rows do
      sort_row(rows[sweep % 2 == 0 and i or #rows + 1 - i], sweep % 2 == 0 and "readers" or "sources")
    end
  end
  for sweep = 1, PLACING_SWEEPS do
    for i = 1, #rows do
      place_row(rows[sweep % 2 == 0 and i or #rows + 1 - i])
    end
  end
  local all, left, right = lists.flatten(rows), math.huge, -math.huge
  for _, node in ipairs(all) do
    left, right = math.min(left, node.x - node.width / 2), math.max(right, node.x + node.width / 2 + (node.margin or 0))
  end
  for _, node in ipairs(all) do
    node.x = node.x - left
  end
  return rows, right - left
end

return M
