-- Runs a script in a Lua state of its own, and gathers its lock. See inner_state.lua for the other end.
local check = require "repspace.base.check"
local confined = require "repspace.lock.confined"
local files = require "repspace.core.files"
local format = require "repspace.lock.format"
local host = require "repspace.core.host"
local isolate = require "repspace.core.isolate"
local monitors = require "repspace.lock.monitor"
local text = require "repspace.base.text"
local unconfined = require "repspace.lock.unconfined"

local M = {}

---@param script string
---@return string # the path of its lock
function M.lock_path(script)
  if files.kind(script) ~= "file" then check.fail("there is no file %s; check the path", script) end
  return (script:gsub("%.lua$", ".lock"))
end

---@param path string
---@return rs.Lock
function M.read_lock(path)
  if select(2, isolate.resolve(path)) then check.fail("%s is not a plain file; get the lock again", path) end
  local file <close> = files.open(path)
  return format.read(file:read "a", path)
end

---@class rs.RunSpec
---@field script string
---@field arguments string[]
---@field mode "lock"|"check"|"trust" # the first warns of what the second refuses; the third does neither
---@field locked? rs.Lock # the one that is being checked
---@field accept? fun(entry: rs.LockEntry, number: integer): boolean # false ends the run

---@return fun(place: string, action: string)
local function warn_once()
  local warned = {}
  return function(place, action)
    if warned[action] then return end
    warned[action] = true
    check.warn(
      "%s`repspace check` will need --trust, since a confined script may not %s",
      text.printable(place),
      action
    )
  end
end

---@param spec rs.RunSpec
---@param lock rs.Lock
---@param outcome { ended: boolean?, failure: string? }
---@return table<string, function> # what to do with each kind of message
local function handlers(spec, lock, outcome)
  local on = { forbidden = warn_once() }
  local version = tostring(spec.locked and spec.locked.format or format.CURRENT)
  function on.start() return spec.mode, version, "./" .. spec.script:match "[^/]*$", table.unpack(spec.arguments) end
  function on.exit()
    outcome.ended = true
    isolate.stop()
  end
  function on.failed(message)
    outcome.failure = message
    on.exit()
  end
  function on.numerics(used) lock.numerics = tonumber(used) > tonumber(lock.numerics) and used or lock.numerics end
  function on.entry(lines)
    local entry = text.matches(lines, "[^\n]+")
    table.insert(lock.entries, entry)
    if spec.accept and not spec.accept(entry, #lock.entries) then on.exit() end
  end
  return on
end

---Passes every use of a file, and every message about one, to the policy for this run.
---@param monitor rs.FileMonitor
---@param on table<string, function>
---@param spec rs.RunSpec
local function install(monitor, on, spec)
  local policy = spec.mode == "check" and confined or unconfined
  if policy == confined then confined.restore(monitor, spec.locked.earlier) end
  function on.operation(...) return policy.operation(monitor, ...) end
  function on.removed(path) return monitor.scratch:is_removed((isolate.resolve(path))) and "yes" or "no" end
  isolate.monitor(function(path, access) return policy.path(monitor, path, access) end)
end

---@param spec rs.RunSpec
---@return rs.Lock # as far as the script got
---@return string? failure # its error
function M.run(spec)
  local numerics = tostring(require("repspace.core.network").scg_numerics)
  local lock = { version = host.version, numerics = numerics, arguments = spec.arguments, entries = {}, files = {} }
  local outcome = {}
  local on = handlers(spec, lock, outcome)
  local home, folder = assert(isolate.resolve "."), assert(isolate.resolve(spec.script:match "^.*/" or "."))
  local remove_scratch, scratch = isolate.scratch()
  local _ <close> = setmetatable({}, {
    __close = function()
      isolate.monitor(nil)
      remove_scratch()
      isolate.enter(home)
    end,
  })
  local monitor = monitors.new(folder, assert(isolate.resolve(scratch)), function(action)
    if spec.mode == "lock" then on.forbidden("", action) end
  end, spec.locked)
  isolate.enter(folder)
  install(monitor, on, spec)
  isolate.run(function(kind, ...)
    if not outcome.ended then return on[kind](...) end
  end, "repspace.lock.inner_state")
  isolate.monitor(nil)
  lock.earlier = spec.mode == "lock" and unconfined.changes(monitor) or {}
  lock.files = monitor:files(spec.script:match "[^/]*$")
  return lock, outcome.failure
end

return M
