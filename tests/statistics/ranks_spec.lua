local support = require "support"

local has_mpi = pcall(require, "repspace.core.mpi") and support.shell("command -v mpirun").status == 0

local SCRIPT = [[
local rs = require "repspace"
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
local random = rs.random()
local a, b, c = random:normal(700, 2), random:normal(700, 2), random:normal(700, 2)
for _, spec in ipairs {
  { { a, c }, b, permutations = 2100 },
  { a, rs.space(b):rdm(), control = c, permutations = 2100 },
  { a, b, measure = "procrustes", permutations = 100 },
} do
  local before, test = remote, rs.permutation_test(spec)
  print(test.p, require("repspace.core.matrix").digest(test.null))
  io.stderr:write(remote > before and "shared " or "alone ")
end
]]

describe("rs.permutation_test under mpirun", function()
  local test = has_mpi and it or pending

  test("has the null distribution that it has alone, and shares the work", function()
    local script = support.file("test.lua", SCRIPT)
    local settings = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0"
    local launch = "%s timeout 120 mpirun --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n 2 %s %s"
    assert.same(
      { out = support.run({ script }).out, err = ("shared "):rep(3), status = 0 },
      support.shell(launch:format(settings, support.quote(support.binary), support.quote(script)))
    )
  end)
end)
