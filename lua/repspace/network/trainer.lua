-- Trains a list of networks, with a progress bar, the store, and retries for those that `accept` refuses.
local check = require "repspace.base.check"
local dispatch = require "repspace.mpi.dispatch"
local histories = require "repspace.network.history"
local runs = require "repspace.network.run"
local lists = require "repspace.base.lists"
local networks = require "repspace.network.network"
local portable = require "repspace.network.portable"
local progress = require "repspace.base.progress"
local runtime = require "repspace.core.runtime"
local store = require "repspace.network.store"
local workers = require "repspace.network.workers"

local M = {}

local SERVICE = "repspace.network.remote"

---Roughly how long a run takes, in no unit. Small networks cost more than their weights suggest.
---@param run rs.Run
---@return number
local function cost(run) return runs.parameter_count(run) + 50 * lists.sum(run.widths) + 500 end

---Trains runs on this process's threads and on any other MPI processes.
---@param list rs.Run[]
---@param title string
---@param finish fun(run: rs.Run, trained: rs.core.Trained)
local function train_in_parallel(list, title, finish)
  local bundles = workers.bundle(list, runtime.threads() * dispatch.processes())
  local costs = lists.map(bundles, function(bundle) return cost(bundle[1]) * math.sqrt(#bundle) end)
  local bar <close> = progress(title)
  local pool <close> = workers.start(bundles)
  local function describe()
    return {
      runs = portable.pack(lists.flatten(bundles)),
      sizes = lists.map(bundles, function(bundle) return #bundle end),
    }
  end
  local dispatcher <close> = #bundles > runtime.threads() and dispatch.open(SERVICE, describe)
  local total, done, finished = lists.sum(costs), 0, 0
  -- Long runs go first, so that no thread is left with one at the end.
  local longest_first = lists.rising(lists.map(costs, function(each) return -each end))
  dispatch.run(longest_first, pool, dispatcher, function(item, trained)
    for i, run in ipairs(bundles[item] or {}) do
      finish(run, trained[i])
    end
    if item then
      done, finished = done + costs[item], finished + #trained
    end
    bar:update((done + (item and 0 or pool:under_way(costs))) / total, ("%d/%d"):format(finished, #list))
  end)
end

---@param run rs.Run
---@param trained rs.core.Trained
---@return rs.Network
local function network_of(run, trained)
  -- Scaled conjugate gradient takes no step that raises the loss.
  if run.task.recipe.rate and histories.has_diverged(run, trained) then trained.stop = "diverged" end
  return networks.new(run, trained)
end

---A network for each run, from the store where it has one.
---@param list rs.Run[]
---@param title string
---@return rs.Network[]
local function train_all(list, title)
  local stored, nets = not list[1].untrained and store.open(list[1].task.recipe.store), {}
  local missing = lists.filter(list, function(run)
    local trained = stored and stored:fetch(run)
    nets[run] = trained and network_of(run, trained)
    return not trained
  end)
  train_in_parallel(missing, title, function(run, trained)
    if stored then stored:keep(run, trained) end
    nets[run] = network_of(run, trained)
  end)
  return lists.pick(nets, list --[[@as any]])
end

---@param recipe rs.Recipe
---@param net rs.Network
local function fail_out_of_attempts(recipe, net)
  check.fail(
    "accept refused all %d attempts at the network %s; ask less of it, or raise attempts, epochs or the width",
    recipe.attempts,
    net.name
  )
end

---Trains each run, and trains it afresh for as long as `accept` refuses it. `accept` meets the networks in a fixed
---order, whichever finishes first, and without their test rows.
---@param list rs.Run[]
---@param recipe rs.Recipe
---@param title string
---@return rs.Network[]
function M.train(list, recipe, title)
  local nets = train_all(list, title)
  local pending = recipe.accept and not list[1].untrained and lists.range(1, #list) or {}
  while true do
    pending = lists.filter(pending, function(i) return not recipe.accept(networks.candidate(nets[i])) end)
    if #pending == 0 then return nets end
    local retries = lists.map(pending, function(i)
      if nets[i].attempt == recipe.attempts then fail_out_of_attempts(recipe, nets[i]) end
      return runs.retry(nets[i]._run)
    end)
    for k, net in ipairs(train_all(retries, title .. " again")) do
      nets[pending[k]] = net
    end
  end
end

return M
