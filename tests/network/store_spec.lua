local files = require "repspace.core.files"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"
local workers = require "repspace.network.workers"

local function sample(rows, cols)
  local kinds = lists.map(rs.range(1, rows), function(row) return row % 2 == 0 and "even" or "odd" end)
  return rs.dataset { inputs = rs.random(5):normal(rows, cols), labels = { kind = kinds }, ids = rs.range(1, rows) }
end
local data = sample(40, 3)

local function digests(nets)
  return lists.map(nets, function(net) return net.digest end)
end

-- How many networks `work` trains, then its result.
local function count_trained(work)
  local start, count = workers.start, 0
  workers.start = function(list)
    local pool = start(list)
    local submit = pool.submit
    pool.submit = function(...)
      count = count + 1
      return submit(...)
    end
    return pool
  end
  local result = work()
  workers.start = start
  return count, result
end

describe("a store", function()
  local function train(folder, changes)
    local spec = { data = data, hidden = { 2, 3 }, epochs = 10, store = folder }
    for name, value in pairs(changes or {}) do
      spec[name] = value
    end
    local count, nets = count_trained(function() return rs.series(spec) end)
    spec.store = nil
    assert.same(digests(rs.series(spec)), digests(nets))
    return count, nets
  end

  it("trains only what is missing", function()
    local folder = support.folder() .. "/new/store"
    local count, first = train(folder)
    assert.equal(2, count)
    local again, second = train(folder)
    assert.equal(0, again)
    assert.same(
      { first[1].epochs, first[1].stop, first[1].history },
      { second[1].epochs, second[1].stop, second[1].history }
    )
    assert.equal(1, (train(folder, { hidden = { 2, 3, 4 } })))
  end)

  it("never reuses a network when the data or an option has changed", function()
    local folder = support.folder()
    train(folder)
    local nudged = data.inputs:copy()
    nudged:set(1, 1, nudged:get(1, 1) + 1e-15)
    for _, changes in ipairs {
      { data = data:with_inputs(nudged) },
      { data = data:with_label("kind", rs.random():shuffle(data.labels.kind)) },
      { data = data:with_label("other", data.labels.kind), target = "other" },
      { seed = 2 },
      { epochs = 11 },
      { patience = 2 },
      { min_gradient = 0.1 },
      { scale = "none" },
      { split = { 0.5, 0.25, 0.25 } },
      { stratify = true },
      { output = "tanh" },
      { output = "tanh", positive = "odd" },
      { activation = "relu" },
      { decay = 0.1 },
      { optimiser = "adam" },
      { optimiser = "adam", rate = 0.1 },
      { optimiser = "adam", batch = 5 },
      { optimiser = "sgd", momentum = 0.5 },
      { snapshots = { 3 } },
      { autoencoder = true },
    } do
      assert.equal(2, (train(folder, changes)), next(changes))
    end
  end)

  it("notices a damaged file, and trains that network again", function()
    local folder = support.folder()
    train(folder)
    local path = folder .. "/" .. files.list(folder)[1]
    local whole = support.read(path)
    local inside = whole:find("NUMPY", whole:find("layers", 1, true), true) + 130
    local flipped = whole:sub(1, inside - 1) .. string.char(whole:byte(inside) ~ 1) .. whole:sub(inside + 1)
    for _, damaged in ipairs { "", whole:sub(1, #whole // 2), flipped } do
      support.write(path, damaged)
      local warnings, count = support.warnings(function() return (train(folder)) end)
      assert.equal(1, count)
      assert.matches("is damaged", warnings[1])
    end
    assert.equal(0, (train(folder)))
  end)

  local script = support.file(
    "series.lua",
    [[
local rs = require "repspace"
local nets = rs.series{data = rs.dataset "sonar", hidden = {2, 3}, repeats = 20, epochs = 20, store = arg[1]}
for _, net in ipairs(nets) do print(net.digest) end
]]
  )
  local function command(folder) return ("%s %s %s"):format(support.quote(support.binary), script, folder) end

  it("finishes after being killed, and can be shared, with the digests of an unbroken run", function()
    local expected, folder = support.run({ script }).out, support.folder()
    for count = 5, 25, 10 do
      local waiting = ("while [ $(ls %s | wc -l) -lt %d ] && kill -0 $!; do :; done"):format(folder, count)
      support.shell(("%s & %s; kill -9 $!; wait"):format(command(folder), waiting))
    end
    local both = support.shell(("%s >%s/../other & %s; wait"):format(command(folder), folder, command(folder)))
    assert.same({ expected, expected, "" }, { both.out, support.read(folder .. "/../other"), both.err })
  end)

  it("fails clearly when a file cannot be written whole, and leaves none half done", function()
    local folder = support.folder()
    local full = support.shell("trap '' XFSZ; ulimit -f 4; " .. command(folder))
    assert.equal(1, full.status)
    assert.matches("series.lua:2: rs.series: cannot write", full.err)
    assert.same({}, files.list(folder))
  end)
end)

describe("a saved series", function()
  local function round_trip(nets)
    local path = support.folder() .. "/nets.npz"
    nets:save(path)
    local count, loaded = count_trained(function() return rs.load_series(path) end)
    assert.equal(0, count)
    assert.same(digests(nets), digests(loaded))
    assert.equal(tostring(nets), tostring(loaded))
    assert.is_true(nets[1]:space("output").points == loaded[1]:space("output").points)
    assert.is_true(nets[1]:weights(1) == loaded[1]:weights(1))
    assert.same({ nets[1].split, nets[1].name, nets.data.ids }, { loaded[1].split, loaded[1].name, loaded.data.ids })
    return loaded
  end

  it("loads whole, without training", function()
    local nets =
      rs.series { data = data, hidden = { 2, { 3, 2 } }, epochs = 10, seed = math.maxinteger, snapshots = { 2 } }
    local loaded = round_trip(nets)
    assert.same(digests(nets:snapshots()), digests(loaded:snapshots()))
    assert.same(digests(nets:with { epochs = 3 }), digests(loaded:with { epochs = 3 }))
    round_trip(nets:snapshots())
    round_trip(nets:untrained())
  end)

  it("brings its wide data and frozen layers with it", function()
    local coders = rs.series { data = sample(24, 50), autoencoder = true, hidden = 3, repeats = 2, epochs = 5 }
    round_trip(coders)
    round_trip(rs.series { frozen = coders, epochs = 5 })
  end)

  it("is told from other files", function()
    local path = support.folder() .. "/matrix.npz"
    rs.write(path, rs.matrix(2, 2))
    support.fails(function() rs.load_series(path) end, "rs.load_series", "not a saved series")
  end)
end)

-- The files in stored/ were written by version 0.1.0, and must never be written again.
describe("files of format 1", function()
  local kinds = { 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2 }

  it("open as the series that was saved", function()
    local net = rs.load_series("tests/network/stored/series-1.npz")[1]
    assert.equal("a7494ebb45bb3e8a4ad5a2425a119170d0aef19bf60fd665266ac0fb4c4b1956", net.digest)
    assert.same({ 6, 9, 7, 8, 4, 3, 11, 2, 1 }, net.split.train)
    support.near(0.042359544495042811, net:weights(1):sum())
    support.near(0.63459989387136717, net:space("output").points:get(1, 1))
  end)

  it("keep a retried network's own split", function()
    local net = rs.load_series("tests/network/stored/retried-1.npz")[1]
    assert.equal("1f8257f8589122b56dd3b182a25a5a900a95e31ae861a87b763b6b2b97530826", net.digest)
    assert.same({ 5, 1, 2 }, net.split.test)
  end)

  it("serve every attempt but a retry that had other test rows", function()
    local folder = support.folder()
    support.shell("cp tests/network/stored/retries-1/* " .. folder)
    local spec = { hidden = 2, epochs = 5, store = folder, accept = function(net) return net.attempt == 2 end }
    spec.data = rs.dataset { inputs = rs.random(5):normal(12, 3), labels = { kind = kinds } }
    local function trained(split)
      spec.split = split
      return count_trained(function()
        return select(2, support.warnings(function() return rs.series(spec) end))
      end)
    end
    assert.equal(1, (trained { 0.5, 0.25, 0.25 }))
    local count, nets = trained { 1, 0, 0 }
    assert.same({ 0, "f2f303dfcaf30a87fd070565e31186ed6d42c3ed2d6b590ea0b6c7ae7e86b2e4" }, { count, nets[1].digest })
  end)

  it("serve as a store", function()
    local folder = support.folder()
    support.shell("cp tests/network/stored/store-1/* " .. folder)
    local wide = rs.dataset { inputs = rs.random(5):normal(12, 20), labels = { kind = kinds } }
    local spec = { data = wide, hidden = 2, epochs = 5, split = { 0.75, 0.15, 0.1 }, store = folder }
    assert.equal(0, (count_trained(function() rs.series(spec) end)))
  end)
end)
