-- Divides numbered items of work among MPI processes. Only the first process runs the script. It sends items to the
-- others as they have capacity, so the load balances itself, and the script cannot tell how many there are.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"
local runtime = require "repspace.core.runtime"
local serialise = require "repspace.mpi.serialise"

local M = {}

---How long a process may go without looking for messages.
M.POLL_SECONDS = 0.001

local WAIT_SECONDS = 0.05

---Works on items in one process.
---@class rs.Service
---@field capacity integer # how many items it should hold, so that it never waits for the next
---@field submit fun(self: rs.Service, item: integer)
---@field collect fun(self: rs.Service, seconds: number): integer?, any # a finished item and its result
---@field __close? fun(self: rs.Service)

---A service that computes each item when it is collected.
---@param compute fun(item: integer): any
---@param capacity integer
---@return rs.Service
function M.serial(compute, capacity)
  local waiting = {}
  return {
    capacity = capacity,
    submit = function(_, item) table.insert(waiting, item) end,
    collect = function()
      local item = table.remove(waiting, 1)
      return item, compute(item)
    end,
  }
end

---The other processes, at work on one list of items. Hold it in a `<close>` variable.
---@class rs.Dispatcher
---@field mpi rs.core.Mpi
---@field round integer # tells this work's messages from those of work that was abandoned
---@field size integer
---@field free integer[] # a process's MPI rank, once for each item that it can take
local Dispatcher = {}
Dispatcher.__index = Dispatcher

local rounds = 0

---Whether this process is at work on a list of items, which it cannot then divide again.
M.busy = false

---@return integer # this process, and any others that are free to help
function M.processes()
  if M.busy or not runtime.under_mpi then return 1 end
  return (select(2, require("repspace.core.mpi").join()))
end

---@return boolean
function M.has_others() return M.processes() > 1 end

---@param message table
function Dispatcher:broadcast(message)
  if self.size > 1 then self.mpi.send(1, serialise.encode(message), self.size - 1) end
end

---Gives an item to a process that can take it, if there is one.
---@param item integer
---@return boolean taken
function Dispatcher:offer(item)
  local rank = table.remove(self.free, 1)
  if rank then self.mpi.send(rank, serialise.encode { kind = "item", round = self.round, item = item }) end
  return rank ~= nil
end

---An item that has been finished, and its result; or nothing, after a sleep, if there is none yet.
---@param seconds? number # to sleep
---@return integer? item
---@return any result
function Dispatcher:collect(seconds)
  while true do
    local bytes, rank = self.mpi.receive(seconds)
    if not bytes then return nil end
    local message = serialise.decode(bytes)
    if message.round == self.round then
      if message.failure then check.fail("on MPI rank %d: %s", rank, message.failure) end
      if message.unseen then
        check.warn("MPI rank %d cannot help, as it does not see %s; use a shared folder", rank, message.unseen)
      else
        table.insert(self.free, rank)
      end
      if message.item then return message.item, message.result end
    end
  end
end

function Dispatcher:__close()
  M.busy = false
  self:broadcast { kind = "end", round = self.round }
end

---Starts the other processes on a service. There, the module's `serve` turns the context into an rs.Service.
---@param service string # a module named repspace.TOPIC.remote
---@param describe fun(): any # gives the context, as plain values; it is called only if there are others
---@return rs.Dispatcher? # nil in a plain run
function M.open(service, describe)
  if not M.has_others() then return nil end
  local mpi = require "repspace.core.mpi"
  local _, size = mpi.join()
  rounds = rounds + 1
  local dispatcher = setmetatable({ mpi = mpi, round = rounds, size = size, free = {} }, Dispatcher)
  dispatcher:broadcast { kind = "begin", round = rounds, service = service, context = describe() }
  M.busy = true
  return dispatcher
end

---Works through the items in order, here and in any other processes.
---@param items integer[]
---@param here rs.Service
---@param others? rs.Dispatcher|false
---@param on_wake fun(item: integer?, result: any) # called with each result, and with none after each wait
function M.run(items, here, others, on_wake)
  local submitted, finished, held = 0, 0, 0
  local function hand_out(item)
    if held == here.capacity then return others and others:offer(item) end
    here:submit(item)
    held = held + 1
    return true
  end
  while finished < #items do
    while submitted < #items and hand_out(items[submitted + 1]) do
      submitted = submitted + 1
    end
    local item, result
    if others then
      item, result = others:collect(held == 0 and M.POLL_SECONDS or 0)
    end
    if not item and held > 0 then
      item, result = here:collect(others and M.POLL_SECONDS or WAIT_SECONDS)
      if item then held = held - 1 end
    end
    if item then finished = finished + 1 end
    on_wake(item, result)
  end
end

---Works out items 1 to `count`, here and in the other processes, and hands their results to `take` in order. An item
---should take 10 to 100 ms.
---@generic T
---@param service string # as for `open`; its `serve` gives a function like `compute`
---@param describe fun(): any
---@param count integer
---@param compute fun(item: integer): T
---@param take fun(result: T)
function M.in_order(service, describe, count, compute, take)
  local dispatcher <close> = count > 1 and M.open(service, describe) or nil
  local waiting, due = {}, 1
  M.run(lists.range(1, count), M.serial(compute, 1), dispatcher, function(item, result)
    waiting[item or 0] = result
    while waiting[due] do
      take(waiting[due])
      waiting[due], due = nil, due + 1
    end
  end)
end

---The list of those results.
---@generic T
---@param service string
---@param describe fun(): any
---@param count integer
---@param compute fun(item: integer): T
---@return T[]
function M.map(service, describe, count, compute)
  local results = {}
  M.in_order(service, describe, count, compute, function(result) table.insert(results, result) end)
  return results
end

return M
