local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

local x = rs.random(1):normal(60, 4)
local function every(step)
  return lists.map(rs.range(1, 60), function(i) return i % step == 0 end)
end
local data = rs.dataset { inputs = x, labels = { z = x:col(1), tenth = every(10), fifth = every(5) } }

describe("a network whose loss blows up", function()
  local function train(changes)
    local spec = { data = data, target = "z", hidden = 30, output = "linear", activation = "relu", optimiser = "sgd" }
    return support.warnings(function() return rs.series(require("repspace.base.fields").merge(spec, changes)) end)
  end

  it("says so, with or without validation rows, and from a store", function()
    local store = support.folder()
    local stored = { rate = 10, epochs = 2, store = store }
    local softmax = { target = "fifth", output = "softmax", rate = 1e3, epochs = 5 }
    for _, changes in ipairs { stored, stored, { rate = 10, split = { 1, 0, 0 }, epochs = 2 }, softmax } do
      local warning, nets = train(changes)
      assert.equal("diverged", nets[1].stop)
      assert.matches("1 of 1 network diverged; lower the rate", warning[1])
      assert.matches("1 diverged", tostring(nets))
    end
  end)

  it("is told from one that learns, or barely moves", function()
    for _, rate in ipairs { 0.01, 1e-9 } do
      assert.same({}, (train { rate = rate, epochs = 30 }))
    end
  end)
end)

describe("accuracy over several targets", function()
  it("is shown beside that of always giving the commonest answer", function()
    for _, output in ipairs { "softmax", "tanh" } do
      local nets = rs.series { data = data, target = { "tenth", "fifth" }, output = output, hidden = 2, epochs = 1 }
      support.near((0.9 + 0.8) / 2, nets[1].baseline.all)
      support.near(0.85, nets:table():column("baseline")[1])
      assert.matches("always the commonest answer: all 0.850", tostring(nets[1]))
      assert.matches("always the commonest answer: 0.850", tostring(nets))
    end
  end)
end)

describe("the split of under 20 rows", function()
  local function split_of(rows, split)
    local some = data:subset(rs.range(1, rows))
    return rs.series({ data = some, target = "fifth", hidden = 2, epochs = 1, split = split })[1].split
  end

  it("is refused by default, and obeyed when it is given", function()
    support.fails(function() split_of(19) end, "19 rows are too few", "split = {1, 0, 0}")
    assert.equal(15, #split_of(20).train)
    assert.equal(8, #split_of(8, { 1, 0, 0 }).train)
    assert.equal(2, #split_of(8, { 0.75, 0, 0.25 }).test)
  end)
end)

describe("a series that cannot be held", function()
  it("is refused before any network trains", function()
    local spec = { data = data, target = "fifth", hidden = 1e4, repeats = 1e7 }
    support.fails(function() rs.series(spec) end, "a series of 10000000 networks needs", "GB")
    spec.hidden, spec.repeats, spec.snapshots = rs.range(1000, 2000), 100, rs.range(0, 1000)
    support.fails(function() rs.series(spec) end, "a series of 100100 networks needs")
  end)
end)

describe("a report", function()
  it("names the seeds of networks that come from a store or a file", function()
    local folder = support.folder()
    local nets = rs.series { data = rs.dataset "sonar", hidden = 2, epochs = 2, seed = 48151, store = folder }
    nets:save(folder .. "/nets.npz")
    for _, source in ipairs {
      'rs.series { data = rs.dataset "sonar", hidden = 2, epochs = 2, seed = 48151, store = "%s" }',
      'rs.load_series "%s/nets.npz"',
    } do
      local script = support.file("study.lua", 'local rs = require "repspace" local _ = ' .. source:format(folder))
      assert.equal(0, support.run({ "--report", folder .. "/page.html", script }).status)
      assert.matches("<dt>Seeds</dt><dd>48151</dd>", support.read(folder .. "/page.html"), nil, true)
    end
  end)
end)
