-- The losses of a network in each epoch. What was not kept is found by training it again, which gives the same bits.
local check = require "repspace.base.check"
local dispatch = require "repspace.mpi.dispatch"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local runs = require "repspace.network.run"
local workers = require "repspace.network.workers"

local M = {}

---The mean losses at the start and after each epoch. A part of the split that has no rows has none.
---@class rs.History
---@field train number[]
---@field validation number[]
---@field test number[] # training never sees these

---@param net rs.Network
---@return rs.Matrix
local function train_again(net)
  local run, history = net._run.whole or net._run, nil
  if net.recipe.optimiser ~= "scg" and not net._trained.numerics then
    check.warn "these losses were not saved, and the network is from an earlier release; they may differ by round-off"
  end
  local pool <close> = workers.start { { fields.merge(run, { replayed = net.epochs }) } }
  dispatch.run({ 1 }, pool, nil, function(_, trained) history = trained and trained[1].history end)
  return assert(history)
end

---@param net rs.Network
---@return rs.History
function M.of(net)
  local all, split = net._trained.history or train_again(net), runs.split(net._run)
  local function column(part)
    if split[part] == 0 then return {} end
    all = all.cols < part and train_again(net) or all
    return all:slice(lists.range(1, net.epochs + 1)):col(part)
  end
  local history = { train = column(1), validation = column(2) }
  if not net._run.whole and (all.cols == 3 or split[3] == 0) then return fields.merge(history, { test = column(3) }) end
  -- Scaled conjugate gradient leaves the test rows alone until they are asked for.
  return setmetatable(history, {
    __index = function(_, part)
      if part ~= "test" then return nil end
      if net._run.whole then check.fail "accept does not see the test rows; judge by `validation` or `train`" end
      history.test = column(3)
      return history.test
    end,
  })
end

return M
