local mpi = require "support.mpi"
local rs = require "repspace"
local support = require "support"
local serialise = require "repspace.mpi.serialise"

describe("a message between MPI processes", function()
  it("keeps its values, and what they share", function()
    local shared = { "a\0b", false, 2 ^ 53 }
    local sent = { shared, shared, m = rs.matrix { { 0.1, -2 } }, [2.5] = math.mininteger }
    local got = serialise.decode(serialise.encode(sent))
    assert.same({ shared, math.mininteger, "float" }, { got[1], got[2.5], math.type(got[1][3]) })
    assert.is_true(rawequal(got[1], got[2]) and got.m == sent.m)
  end)
end)

describe("under mpirun", function()
  local test = mpi.available and it or pending

  test("a script prints once what it prints alone, and the other processes do some of the work", function()
    local script = support.file("study.lua", mpi.COUNT_REMOTE .. [[
local rs = require "repspace"
local coders = rs.series{data = rs.dataset "sonar", autoencoder = true, hidden = 4, repeats = 20, epochs = 20}
local nets = rs.series{frozen = coders, epochs = 20}
for _, net in ipairs(nets) do print(net.digest, net.accuracy.all) end
local sites = {}
for row = 1, #nets.data do sites[row] = row % 9 end
local data = nets.data:with_label("site", sites)
nets = rs.series{data = data, target = "class", split_by = "site", hidden = 4, repeats = 20, epochs = 20}
for _, net in ipairs(nets) do print(net.digest, net.accuracy.test) end
io.stderr:write(remote > 0 and "shared" or "alone")
]])
    local alone = support.run { script }
    assert.equal("alone", alone.err)
    for count = 2, 3 do
      assert.same({ out = alone.out, err = "shared", status = 0 }, mpi.run(count, script))
    end
  end)

  test("networks from layers, with labels, sequences and given weights, are the same as alone", function()
    local script = support.file("layers.lua", mpi.COUNT_REMOTE .. [[
local rs = require "repspace"
local labels = {word = {}, run = {}}
for row = 1, 40 do labels.word[row], labels.run[row] = row * row % 7, row // 6 end
local nets = rs.series{data = rs.dataset{labels = labels}, target = rs.random(1):normal(40, 2), sequence = "run",
  layers = {{name = "state", units = {2, 3, 4}, from = {"word", "state"}}, {units = 2, activation = "linear"}},
  start = {output = {{1, 0}, {0, 1}}}, split = {test = {1, 2, 3, 4, 5}}, through = 1, repeats = 40, epochs = 5}
local top = rs.series{frozen = nets, target = rs.random(2):normal(40, 1), from = {"inputs", "word"}, epochs = 5}
for i, net in ipairs(nets) do print(net.digest, net.explained.test, top[i].digest) end
io.stderr:write(remote > 0 and "shared" or "alone")
]])
    assert.same({ out = support.run({ script }).out, err = "shared", status = 0 }, mpi.run(3, script))
  end)

  test("processes join when only PMIx says that they were launched", function()
    local code = support.quote "print(#rs.series{data = rs.dataset 'sonar', hidden = 2, repeats = 9, epochs = 2})"
    for count = 1, 2 do
      local result = mpi.launch(count, "env -u OMPI_COMM_WORLD_SIZE", support.quote(support.binary), "-e", code)
      assert.same({ out = "9\n", err = "", status = 0 }, result)
    end
  end)

  test("an error on another process ends the job with its message", function()
    local script = support.file(
      "faulty.lua",
      [[
local dispatcher <close> = require("repspace.mpi.dispatch").open("repspace.network.remote", function() return {} end)
while true do dispatcher:collect(0.001) end
]]
    )
    local run = mpi.run(2, script)
    assert.equal(1, run.status)
    assert.matches("faulty.lua:2: on MPI rank 1: ", run.err)
  end)
end)

describe("under a launcher that MPI cannot join", function()
  local test = mpi.available and it or pending

  local function run(env)
    env.ASAN_OPTIONS, env.OMPI_MCA_btl = "detect_leaks=0", "self"
    return support.run { "-e", "print 'ran'", env = env }
  end

  for _, variable in ipairs { "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS" } do
    test("the script is refused, given " .. variable, function()
      local result = run { [variable] = "4" }
      assert.same({ "", 1 }, { result.out, result.status })
      assert.matches(variable .. " is 4, but .* use `srun %-%-mpi=pmix` or the mpirun of ", result.err)
    end)
  end

  it("one task, a batch script, and copies that are meant to be separate still run", function()
    for _, env in ipairs {
      { SLURM_NTASKS = "1", SLURM_STEP_NUM_TASKS = "1" },
      { SLURM_NTASKS = "16", SLURM_JOB_ID = "7", SLURM_PROCID = "0" },
      { PMI_SIZE = "1", SLURM_STEP_NUM_TASKS = "4" },
      { SLURM_STEP_NUM_TASKS = "4", REPSPACE_ALONE = "1" },
    } do
      assert.same({ out = "ran\n", err = "", status = 0 }, run(env))
    end
  end)
end)
