-- Sees a list of jobs through: progress, the store, and `accept`.
local check = require "repspace.base.check"
local jobs = require "repspace.network.job"
local lists = require "repspace.base.lists"
local networks = require "repspace.network.network"
local progress = require "repspace.base.progress"
local workers = require "repspace.network.workers"

local M = {}

---Roughly how long a job takes, in no unit. Small networks cost more than their weights suggest.
---@param job rs.Job
---@return number
local function cost(job) return jobs.parameter_count(job) + 50 * lists.sum(job.widths) + 500 end

---Trains every job.
---@param list rs.Job[]
---@param title string
---@return rs.Network[]
local function train_all(list, title)
  local order, costs = lists.range(1, #list), lists.map(list, cost)
  -- Long jobs go first, so that no thread is left with one at the end.
  table.sort(order, function(a, b) return costs[a] > costs[b] or costs[a] == costs[b] and a < b end)
  local bar <close> = progress(title)
  local pool <close> = workers.start()
  local place, nets = lists.positions(list), {}
  local total, done, finished, submitted = lists.sum(costs), 0, 0, 0
  while finished < #list do
    while submitted < #list and pool:hungry() do
      submitted = submitted + 1
      pool:submit(list[order[submitted]])
    end
    local job, trained = pool:collect()
    if job then
      nets[place[job]] = networks.new(job, trained)
      done, finished = done + costs[place[job]], finished + 1
    end
    bar:update((done + (job and 0 or pool:under_way(cost))) / total, ("%d/%d"):format(finished, #list))
  end
  return nets
end

---@param recipe rs.Recipe
---@param net rs.Network
local function refuse_for_good(recipe, net)
  check.fail(
    "accept refused all %d attempts at the network %s; ask less of it, or raise attempts, epochs or the width",
    recipe.attempts,
    net.name
  )
end

---Trains each job, and trains it afresh for as long as `accept` refuses it. `accept` meets the networks in a fixed
---order, whichever finishes first.
---@param list rs.Job[]
---@param recipe rs.Recipe
---@param title string
---@return rs.Network[]
function M.train(list, recipe, title)
  local nets = train_all(list, title)
  local pending = recipe.accept and not list[1].untrained and lists.range(1, #list) or {}
  while true do
    pending = lists.filter(pending, function(i) return not recipe.accept(nets[i]) end)
    if #pending == 0 then return nets end
    local retries = lists.map(pending, function(i)
      if nets[i].attempt == recipe.attempts then refuse_for_good(recipe, nets[i]) end
      return jobs.vary(list[i], { attempt = nets[i].attempt + 1 })
    end)
    for k, net in ipairs(train_all(retries, title .. " again")) do
      nets[pending[k]] = net
    end
  end
end

return M
