-- Trains networks for the first MPI process.
local lists = require "repspace.base.lists"
local portable = require "repspace.network.portable"
local workers = require "repspace.network.workers"

local M = {}

---@param packed { runs: rs.Portable, sizes: integer[] }
---@return rs.Service
function M.serve(packed)
  local list, last = portable.unpack(packed.runs), 0
  return workers.start(lists.map(packed.sizes, function(size)
    last = last + size
    return table.move(list, last - size + 1, last, 1, {})
  end))
end

return M
