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

return M
