-- Runs a script in the inner Lua state, and sends all that a lock records to run.lua, in the outer one.
-- luacheck: ignore 121 122
local check = require "repspace.base.check"
local entries = require "repspace.lock.entries"
local environment = require "repspace.lock.environment"
local errors = require "repspace.core.errors"
local error_hints = require "repspace.base.error_hints"
local error_messages = require "repspace.base.error_messages"
local restrict = require "repspace.lock.restrict"

-- A study that draws thousands of seeds is pinned well enough by its first few, and by its results.
local MOST_SEEDS = 20

---@param send fun(...: string): ...
---@param version integer # of the lock's format
local function listen(send, version)
  local function record(entry) send("entry", table.concat(entry, "\n")) end
  local seeds, seed_count, series_count = {}, 0, 0
  table.insert(require("repspace.numbers.random").listeners, function(seed, earlier)
    if earlier or seeds[seed] or seed_count == MOST_SEEDS then return end
    seeds[seed], seed_count = true, seed_count + 1
    record { "seed " .. seed }
  end)
  table.insert(
    require("repspace.results.report").listeners,
    function(name, value) record(entries.of_report(name, value, version)) end
  )
  if version > 1 then
    table.insert(
      require("repspace.data.write").listeners,
      function(path, value) record(entries.of_write(path, value)) end
    )
  end
  table.insert(require("repspace.network.series").listeners, function(series)
    series_count = series_count + 1
    send("numerics", tostring(series.numerics))
    record(entries.of_series(series_count, series))
  end)
  require("repspace.network.store").disabled = true
end

---The script's output and warnings go nowhere, so that it cannot imitate the check's result or command the terminal.
---@return file* sink
local function silence()
  local sink = assert(io.open("/dev/null", "w"))
  io.stdout = io.output(sink)
  _G.print, _G.warn = function() end, function() end
  check.warn = function() end ---@diagnostic disable-line: duplicate-set-field
  return sink
end

---@param send fun(...: string): ...
return function(send)
  local settings = { send "start" }
  local mode, version, script = table.unpack(settings)
  local function forbid(action)
    if mode == "check" then check.fail("a confined script may not %s; if you trust it, add --trust", action) end
    if mode == "lock" then send("forbidden", errors.blame(), action) end
  end
  listen(send, tonumber(version) --[[@as integer]])
  io.stdin = io.input "/dev/null" -- Standard input is no part of a lock.
  local sink = mode ~= "lock" and silence()
  restrict.apply(forbid, mode == "check", send)
  os.exit = function(status) ---@diagnostic disable-line: duplicate-set-field
    if status ~= nil and status ~= true and status ~= 0 then
      send("failed", errors.blame() .. "it exited with a failure")
    end
    send "exit"
    error("exit", 0)
  end
  local env = environment(forbid, mode == "check")
  env.io.stderr = sink or io.stderr
  env.arg = table.move(settings, 3, #settings, 0, {})
  math.randomseed(1)
  error_hints.script = script
  local ok, problem = xpcall(function()
    local chunk, reason = loadfile(script, "t", env)
    if not chunk then error(reason, 0) end
    chunk(table.unpack(settings, 4))
  end, error_messages.describe)
  if not ok then send("failed", type(problem) == "string" and problem or "the script failed") end
end
