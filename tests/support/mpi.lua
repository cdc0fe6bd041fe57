-- Runs the binary as several ranks.
local support = require "support"

local M = {}

M.available = pcall(require, "repspace.core.mpi") and support.shell("command -v mpirun").status == 0

-- Open MPI itself leaks at exit.
function M.run(count, ...)
  local settings = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0"
  local launch = "%s timeout 120 mpirun --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n %d %s %s"
  return support.shell(launch:format(settings, count, support.quote(support.binary), table.concat({ ... }, " ")))
end

-- The start of a script. It waits for another rank to be ready, and counts in `remote` the items that others take.
M.COUNT_REMOTE = [[
local teams, remote = require "repspace.ranks.team", 0
local open = teams.open
function teams.open(...)
  local team = open(...)
  if team then
    repeat team:collect(0.001) until #team.free > 0
    local offer = team.offer
    function team.offer(...) local taken = offer(...); remote = remote + (taken and 1 or 0); return taken end
  end
  return team
end
]]

return M
