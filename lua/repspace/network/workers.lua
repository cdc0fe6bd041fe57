-- Trains jobs on this process's threads. The threads only compute: everything else happens here, between waits.
local check = require "repspace.base.check"
local core = require "repspace.core.training"
local inputs_core = require "repspace.core.inputs"
local jobs = require "repspace.network.job"
local recipes = require "repspace.network.recipe"

local M = {}

---Enough that no thread waits while its next job is fetched, and few enough that no rank is left with a backlog.
M.JOBS_PER_THREAD = 4

---Hold it in a `<close>` variable.
---@class rs.Workers
---@field pool rs.core.Pool
---@field running table<lightuserdata, rs.Job>
---@field count integer # of the jobs that are running or waiting
---@field packed table<rs.Task, rs.Matrix>
local Workers = {}
Workers.__index = Workers

---@param job rs.Job
function Workers:submit(job)
  local description = jobs.describe(job, function(task)
    self.packed[task] = self.packed[task] or inputs_core.pack(task.inputs)
    return self.packed[task]
  end)
  self.running[core.submit(self.pool, description)] = job
  self.count = self.count + 1
end

---A job that has finished, or nothing if none does in time.
---@param seconds number
---@return rs.Job?
---@return rs.core.Trained
function Workers:collect(seconds)
  local ticket, trained = core.wait(self.pool, seconds)
  local job = ticket and self.running[ticket]
  if not (ticket and job) then return nil, trained end
  self.running[ticket], self.count = nil, self.count - 1
  if trained.stop == "diverged" then
    local rate, widths = job.task.recipe.rate, recipes.spell_widths(job.widths)
    local remedy = rate and ("lower the rate from %g"):format(rate) or "scale the inputs"
    check.fail("a network of %s units diverged in epoch %d; %s", widths, trained.epochs, remedy)
  end
  return job, trained
end

---How much of the running jobs is done, if each is to run to its limit.
---@param weight fun(job: rs.Job): number
---@return number
function Workers:under_way(weight)
  local done = 0
  for ticket, job in pairs(self.running) do
    done = done + weight(job) * core.epochs_seen(self.pool, ticket) / (job.task.recipe.epochs + 1)
  end
  return done
end

function Workers:__close() local _ <close> = self.pool end

---@return rs.Workers
function M.start() return setmetatable({ pool = core.pool(), running = {}, count = 0, packed = {} }, Workers) end

---@param job rs.Job
---@return rs.core.Trained
function M.train_one(job)
  local workers <close> = M.start()
  workers:submit(job)
  while true do
    local finished, trained = workers:collect(0.05)
    if finished then return trained end
  end
end

return M
