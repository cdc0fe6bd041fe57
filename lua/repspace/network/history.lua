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

---@param run rs.Run
---@param epochs integer
---@return rs.Matrix
local function replay(run, epochs)
  local history
  local pool <close> = workers.start { { fields.merge(run.whole or run, { replayed = epochs }) } }
  dispatch.run({ 1 }, pool, nil, function(_, trained) history = trained and trained[1].history end)
  return assert(history)
end

---@param net rs.Network
---@return rs.Matrix
local function train_again(net)
  if net.recipe.optimiser ~= "scg" and not net._trained.numerics then
    check.warn "these losses were not saved, and the network is from an earlier release; they may differ by round-off"
  end
  return replay(net._run, net.epochs)
end

---The loss on all the training rows before the first step, which descent has only sampled if they are many.
---@param run rs.Run
---@param trained rs.core.Trained # with its history
---@return number
local function first_loss(run, trained)
  local sampled = run.task.recipe.rate
    and trained.numerics
    and runs.split(run)[1] > runs.start_rows(run.task.whole or run.task)
  return (sampled and replay(run, 0) or assert(trained.history)):get(1, 1)
end

---Whether the training loss ended far above its start, or soared and never came well below it, as when every ReLU dies.
---The weights that are kept may be from before that, and then would pass for an ordinary early stop.
---@param run rs.Run
---@param trained rs.core.Trained
---@return boolean
function M.has_diverged(run, trained)
  local losses = assert(trained.history):slice(lists.range(1, trained.epochs + 1), 1)
  local last = losses:get(losses.rows, 1)
  local function from(first) return last > 2 * first or losses:max() > 100 * first and last > first / 2 end
  -- Half the sampled loss leaves room for its error.
  return from(losses:get(1, 1) / 2) and from(first_loss(run, trained))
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
  if net._trained.history then history.train[1] = first_loss(net._run, net._trained) end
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
