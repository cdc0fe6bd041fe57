-- How some samples stand to a network: which of them it has learned, and which go together in time.
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local random = require "repspace.numbers.random"

local M = {}

---Neighbours in time are alike, so one long sequence is taken as this many stretches.
local STRETCHES = 20

---A context is long enough once this share of the learned ones differ from each other, or at this many rows.
local DISTINCT, LONGEST_CONTEXT = 0.99, 32

---The label that marks the sequences of a network, or of frozen layers beneath it.
---@param net rs.Network
---@param names rs.Naming # of some samples
---@return string|boolean|nil # as they spell it, if they have it; true if all the rows are one sequence
function M.sequence(net, names)
  local task = net._run.task
  if not task.sequence then return net.recipe.sequence or task.base and M.sequence(task.base, names) end
  if names.labels[task.sequence] then return task.sequence end
  return lists.filter(names.label_names, function(label) return label:lower() == task.sequence:lower() end)[1]
end

---@param count integer # the rows of one long sequence
---@param least? integer # stretches, if more than the usual are needed
---@return integer[] # each row's stretch
function M.stretches(count, least)
  local stretches = math.min(count, math.max(least or 0, STRETCHES))
  return lists.map(lists.range(1, count), function(row) return (row - 1) * stretches // count + 1 end)
end

---Gives, for each length from 1 up, a number for each row that stands for the inputs of that many rows, up to it.
---A row with too few before it in its sequence has none.
---@param net rs.Network
---@param data rs.Dataset
---@return fun(): table<integer, number>
local function contexts(net, data)
  local inputs = net:apply(data, "input")
  local own = (inputs * random.new(1):normal(1, inputs.cols)):sum(2):tolist()
  local sequences, latest, before, numbers = data.labels[M.sequence(net, data.naming)] or {}, {}, {}, own
  for row = 1, #own do
    before[row], latest[sequences[row] or ""] = latest[sequences[row] or ""], row
  end
  return function()
    local shorter = numbers
    numbers = {}
    for row in pairs(shorter) do
      numbers[row] = shorter[before[row]] and own[row] + 0.9 * shorter[before[row]]
    end
    return shorter
  end
end

---Which rows of some data repeat the inputs of a learned row. With recurrence the rows just before must do so too: as
---many as tell the learned rows apart, wherever a sequence begins.
---@param net rs.Network
---@param learned integer[] # rows of its own data
---@param data rs.Dataset
---@return table<integer, boolean>
---@return boolean # whether most learned rows differ, so that a repeat is unlikely to be chance
function M.repeating(net, learned, data)
  local next_old, next_new, repeats = contexts(net, net.data), contexts(net, data), {}
  local telling
  for _ = 1, layers.is_recurrent(net) and LONGEST_CONTEXT or 1 do
    local old, seen, count, distinct = next_old(), {}, 0, 0
    for _, row in ipairs(learned) do
      if old[row] then
        count, distinct, seen[old[row]] = count + 1, distinct + (seen[old[row]] and 0 or 1), true
      end
    end
    for row, number in pairs(next_new()) do
      repeats[row] = seen[number] or false
    end
    telling = distinct > count / 2
    if count == 0 or distinct >= DISTINCT * #learned then break end
  end
  return repeats, telling
end

return M
