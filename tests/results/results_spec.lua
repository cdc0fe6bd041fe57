local rs = require "repspace"
local support = require "support"

describe("rs.table", function()
  it("lines up text and numbers", function()
    local results =
      rs.table { columns = { "name", "n", "r" }, rows = { { "色", 5, 0.5 }, { name = "blue", n = 12, r = 1 } } }
    assert.equal("name   n      r\n色     5  0.500\nblue  12  1.000", tostring(results))
    assert.same({ 5, 12 }, results:column "n")
  end)

  it("never rounds a small number to zero, or passes on control codes", function()
    local shown = tostring(rs.table { columns = { "p", "\27[2J" }, rows = { { 0.5, "" }, { 0.0001, "" } } })
    assert.equal("     p  \\x1b[2J\n 0.500\n0.0001", shown)
  end)

  it("refuses a ragged row", function()
    support.fails(function() rs.table { columns = { "a", "b" }, rows = { { 1 } } } end, "row 1 has 1 cells")
  end)
end)

describe("rs.report", function()
  it("prints a name and a value", function()
    local run = support.run { "-e", 'rs.report("r", 2 / 3); rs.report("fit", {1, b = {2}, a = "x"})' }
    assert.equal("r: 0.6667\nfit: 1, a = x, b = {2}\n", run.out)
  end)
end)
