local rs = require "repspace"
local support = require "support"

describe("rs.encode", function()
  it("rescales the chosen inputs", function()
    local code = rs.encode.real({ { 4, 8, 16 } }, { inputs = { 3, 1 }, range = { 0, 16 } })
    support.near({ { 1, 0.25 } }, code)
  end)

  it("writes each input in binary, with the top of the range in the last level", function()
    local code = rs.encode.binary({ { 0, 0.75 }, { 1, 0.13 } }, { bits = 3 })
    assert.same({ { 0, 0, 0, 0, 1, 1 }, { 1, 1, 1, 1, 0, 0 } }, code:totable())
  end)

  it("tunes units to evenly spaced values", function()
    local one, two = math.exp(-1 / 2), math.exp(-2)
    support.near({ { 1, one, two, one, 1, one } }, rs.encode.gaussian({ { 0, 0.5 } }, { units = 3 }))
  end)

  it("numbers samples category by category, and keeps their labels", function()
    local data = rs.dataset { inputs = rs.matrix(3, 1), labels = { kind = { "a", "b", "a" } } }
    local coded = rs.encode.sequential(data, { label = "kind", digits = 2 })
    assert.same({ { 0, 0.1 }, { 0, 0.3 }, { 0, 0.2 } }, coded.inputs:totable())
    assert.same({ "a", "b", "a" }, coded.labels.kind)
    assert.same({ 0.1, 0.2, 0.7 }, rs.encode.sequential(rs.matrix(130, 1)):row(127))
  end)

  it("gives the same bits on the plainest instruction set", function()
    local code = [[local m = require("repspace").encode.gaussian(require("repspace").random(1):uniform(9, 7))
      print(require("repspace.core.matrix").digest(m))]]
    local script = support.file("code.lua", code)
    local plain = support.run { script, env = { REPSPACE_ISA = "generic" } }
    assert.equal(65, #plain.out)
    assert.equal(plain.out, support.run({ script }).out)
  end)

  it("refuses numbers outside the range", function()
    support.fails(function() rs.encode.binary { { 0, 16 } } end, "rs.encode.binary", "range = {0, 16}")
  end)
end)

describe("rs.sum_task", function()
  it("labels each sample with the sign of its sum", function()
    local task = rs.sum_task(5)
    assert.same({ 200, 5 }, { task.inputs.rows, task.inputs.cols })
    for row, sum in ipairs(task.inputs:sum(2):tolist()) do
      assert.equal(sum >= 0 and "positive" or "negative", task.labels.sign[row])
    end
    assert.is_false(task.inputs == rs.sum_task(5, { seed = 2 }).inputs)
  end)
end)
