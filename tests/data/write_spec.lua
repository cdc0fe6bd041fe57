local json = require "repspace.data.formats.json"
local rs = require "repspace"
local support = require "tests.support"

local function written(name, value)
  local path = support.folder() .. "/" .. name
  rs.write(path, value)
  return path
end

local AWKWARD = { "=1+1", 'say "hi", twice', "two\nlines", " padded ", "'@x", "#1", "NA", "é" }

describe("rs.write", function()
  local numbers = rs.random(5)
    :normal(8, 3)
    :map(function(x, row, col) return col == 1 and row or x * 10.0 ^ (40 * row - 200) end)
  local data = rs.dataset {
    inputs = numbers,
    ids = AWKWARD,
    labels = { level = { 1, 2, -1, 2, 1, 2, 1, 2 } },
    features = { "count", "-b", "400" },
  }

  for _, format in ipairs { "csv", "npz" } do
    it("gives a data set back exactly from " .. format, function()
      local back = rs.read(written("data." .. format, data))
      assert.equal(numbers, back.inputs)
      assert.same({ data.ids, data.labels, data.features }, { back.ids, back.labels, back.features })
    end)

    it("gives an RDM back exactly from " .. format, function()
      local rdm = data:with_inputs(rs.random(2):normal(8, 3)):space():rdm()
      local back = rs.rdm(written("rdm." .. format, rdm))
      assert.equal(rdm.values, back.values)
      assert.same({ rdm.ids, rdm.labels }, { back.ids, back.labels })
    end)
  end

  for _, format in ipairs { "csv", "npy", "npz" } do
    it(
      "gives a matrix back exactly from " .. format,
      function() assert.equal(numbers, rs.read(written("m." .. format, numbers)).inputs) end
    )
  end

  it("writes NPY byte for byte as NumPy does", function()
    local x = rs.matrix { { 0.5, -1.25, 3 }, { 2, 0.125, -8 }, { 96, 7, 0 }, { 1, 1.5, 2.5 } }
    assert.equal(support.read "tests/data/samples/x.npy", support.read(written("x.npy", x)))
  end)

  it("keeps a formula as text in a spreadsheet", function()
    local results = rs.table { columns = { "name", "score" }, rows = { { "=1+1", -0.5 }, { "@a", 2 } } }
    assert.equal('"name","score"\n"\'=1+1",-0.5\n"\'@a",2\n', support.read(written("t.csv", results)))
  end)

  it("writes groups and comparisons", function()
    local group = rs.rdms { a = { 1, 2, 3 }, b = { 2, 1, 3 } }
    assert.same({ 2, 1, 3 }, rs.rdms(written("g.npz", group)).b:condensed())
    assert.same({ 2, 1, 3 }, rs.rdms(written("g.npy", group))[2]:condensed())
    local c = rs.compare { group }
    assert.near(0.5, json.decode(support.read(written("c.json", c))).mean, 1e-12)
    assert.same({ "a", "b" }, rs.read(written("c.csv", c)).ids)
  end)

  it("leaves the old file alone when it fails", function()
    local path = written("m.csv", { { 1 } })
    support.fails(function() rs.write(path, print) end, "give a matrix")
    support.fails(function() rs.write("m.xlsx", numbers) end, ".csv, .npy, .npz or .json")
    assert.equal("1.0\n", support.read(path))
  end)
end)

describe("JSON", function()
  it("keeps integers and doubles exactly, and keys in order", function()
    local value = { z = math.mininteger, a = { 0.1, 5e-324, 2.0, true, "é\0" }, keys = {} }
    assert.same(value, json.decode(json.encode(value)))
    assert.equal("float", math.type(json.decode(json.encode(2.0))))
    assert.equal('{"1": 1, "3": null, "b": [[1.0]]}', json.encode { 1, [3] = 0 / 0, b = rs.matrix { { 1 } } })
  end)

  it("refuses what it cannot hold or read", function()
    support.fails(function() json.encode { print } end, "function")
    support.fails(function() json.encode "\xff" end, "UTF-8")
    support.fails(function() json.decode(("["):rep(500) .. ("]"):rep(500)) end, "nested")
  end)
end)
