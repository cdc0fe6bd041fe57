-- Trains networks on this process's threads. The threads only compute: all else happens here, between waits.
local check = require "repspace.base.check"
local core = require "repspace.core.training"
local lists = require "repspace.base.lists"
local optimisers = require "repspace.network.optimisers"
local recipes = require "repspace.network.recipe"
local runs = require "repspace.network.run"
local runtime = require "repspace.core.runtime"

local M = {}

---Enough that no thread waits while its next run is fetched, and few enough that no MPI process is left with a backlog.
local RUNS_PER_THREAD = 4

---Networks that fill less than this share of a vector are as fast one by one.
local LEAST_FILLED = 0.4

---Hold it in a `<close>` variable.
---@class rs.Workers: rs.Service
---@field list rs.Run[][] # an item is a position in this: a bundle of runs that train together
---@field pool rs.core.Pool
---@field running table<lightuserdata, integer>
---@field last_run? rs.Run
---@field described? table # that run; describing a tiny one afresh takes as long as training it
local Workers = {}
Workers.__index = Workers

---@param item integer
function Workers:submit(item)
  local run, last = self.list[item][1], self.last_run or {}
  local alike = run.task == last.task and run.widths == last.widths and run.untrained == last.untrained
  self.last_run, self.described = run, runs.describe(self.list[item], alike and self.described or nil)
  self.running[core.submit(self.pool, self.described)] = item
end

---A bundle that has finished, or nothing if none does in time.
---@param seconds number
---@return integer? item
---@return rs.core.Trained[]?
function Workers:collect(seconds)
  local ticket, results = core.wait(self.pool, seconds)
  if not ticket then return nil end
  local item = self.running[ticket]
  local run = self.list[item][1]
  local recipe = run.task.recipe
  self.running[ticket] = nil
  for _, trained in ipairs(results) do
    if trained.stop == "diverged" then
      local remedy = trained.epochs > 0 and recipe.rate and ("lower the rate from %g"):format(recipe.rate)
        or "scale the inputs and targets"
      local units = #run.widths > 0 and recipes.spell_widths(run.widths) or "no hidden"
      check.fail("a network of %s units diverged in epoch %d; %s", units, trained.epochs, remedy)
    end
    trained.numerics = optimisers.numerics(recipe.optimiser)
  end
  return item, results
end

---How much of the cost of the unfinished runs has been paid, if each is to reach its limit of epochs.
---@param costs number[]
---@return number
function Workers:under_way(costs)
  local done = 0
  for ticket, item in pairs(self.running) do
    done = done + costs[item] * core.epochs_seen(self.pool, ticket) / (self.list[item][1].task.recipe.epochs + 1)
  end
  return done
end

function Workers:__close() local _ <close> = self.pool end

---Puts tiny networks of one shape in bundles, so that they share the lanes of a vector, unless that would leave a
---thread idle.
---@param list rs.Run[]
---@param threads integer # in all processes
---@return rs.Run[][]
function M.bundle(list, threads)
  local function shape_of(run) return ("%p %s"):format(run.task, recipes.spell_widths(run.widths)) end
  local by_shape, shapes = lists.group(list, shape_of)
  local bundles, most = {}, (#list + threads - 1) // threads
  for _, alike in
    ipairs(lists.pick(by_shape, shapes) --[[@as rs.Run[][] ]])
  do
    local task, first = alike[1].task, 1
    local may_share = #alike > 1 and not (task.split.members or task.gram)
    local lanes = may_share and core.lanes(runs.describe { alike[1] }) or 1
    while first <= #alike do
      local size = math.min(lanes, most, #alike - first + 1)
      size = size < LEAST_FILLED * lanes and 1 or size
      bundles[#bundles + 1], first = table.move(alike, first, first + size - 1, 1, {}), first + size
    end
  end
  return bundles
end

---@param list rs.Run[][]
---@return rs.Workers
function M.start(list)
  local capacity = RUNS_PER_THREAD * runtime.threads()
  return setmetatable({ list = list, pool = core.pool(), running = {}, capacity = capacity }, Workers)
end

return M
