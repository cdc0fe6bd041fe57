local rs = require "repspace"
local support = require "tests.support"

local LABELS = { item = { "robin", "oak", "pine", "rose" }, relation = { "can", "is", "can", "is" } }
local CSV = "item,relation\nrobin,can\noak,is\npine,can\nrose,is\n"

local function read(content, options) return rs.read(support.file("facts.csv", content), options) end

local function labels_of(data)
  local labels = {}
  for name, values in pairs(data.labels) do
    labels[name] = table.move(values, 1, #values, 1, {})
  end
  return labels
end

describe("a data set with only labels", function()
  local data = rs.dataset { labels = LABELS }

  it("has a row for each sample, and no columns", function()
    assert.same({ 4, 4, 0 }, { #data, data.inputs.rows, data.inputs.cols })
    assert.matches("4 samples with only labels\n  item: robin", tostring(data))
    assert.equal(4, #rs.dataset { inputs = data.inputs, labels = data.labels })
  end)

  it("needs labels of one length, and nothing that describes inputs", function()
    support.fails(function() rs.dataset {} end, "no samples")
    support.fails(function() rs.dataset { labels = { a = {} } } end, "no samples")
    support.fails(function() rs.dataset { labels = { a = { 1 }, b = { 1, 2 } } } end, "give one for each")
    support.fails(function() rs.dataset { labels = LABELS, times = { 0 } } end, "give `inputs` too")
  end)

  it("gives other data sets", function()
    assert.same({ item = { "oak" }, relation = { "is" } }, labels_of(data:subset { 2 }))
    assert.equal("b", data:with_label("kind", { "a", "b", "b", "b" }):with_fixed("kind").labels.kind[2])
    assert.equal(2, #data:mean_by "relation")
    assert.equal(4, #data:with_inputs({ { 1 }, { 2 }, { 3 }, { 4 } }):space "item")
    assert.equal(1, rs.encode.sequential(data).inputs.cols)
  end)

  it("is what is left when the only input becomes a label", function()
    local left = rs.dataset({ inputs = { { 7 }, { 8 } }, features = { "n" } }):with_column_as_label "n"
    assert.same({ 2, 0, { n = { "7", "8" } } }, { #left, left.inputs.cols, labels_of(left) })
    assert.is_nil(left.features)
  end)

  it("is refused by whatever needs numbers", function()
    for _, work in ipairs {
      function() data:space() end,
      function() data:z_scored() end,
      function() rs.compare { data, data } end,
      function() rs.rdm(data) end,
      function() rs.spaces { data } end,
      function() rs.pca(data) end,
      function() rs.encode.real(data) end,
      function() rs.plot.images(data) end,
    } do
      support.fails(work, "has only labels", "data:with_inputs")
    end
  end)

  for _, format in ipairs { "csv", "npz" } do
    it("comes back from " .. format, function()
      local path = support.folder() .. "/facts." .. format
      for _, spec in ipairs {
        { labels = LABELS },
        { labels = LABELS, ids = { "a", "b", "c", "d" } },
        { labels = { size = { "1.5 m", "Total", "2,5 m" } } },
      } do
        rs.write(path, rs.dataset(spec))
        local back = rs.read(path)
        assert.same({ spec.labels, 0 }, { labels_of(back), back.inputs.cols })
        assert.equal(spec.ids and "d", back.ids and back.ids[4])
        assert.matches("rows of 0 inputs", support.run({ "show", path }).out)
      end
    end)
  end

  it("has inputs that keep their shape in NPZ", function()
    local path = support.folder() .. "/inputs.npz"
    rs.write(path, { m = data.inputs })
    assert.equal(rs.matrix(4, 0), rs.variables(path).m)
  end)

  it("is locked and checked", function()
    local script = support.file(
      "facts.lua",
      [[
      local rs = require "repspace"
      local data = rs.dataset { labels = { item = { "a", "b" } } }
      rs.report("data", data)
      rs.report("inputs", data.inputs)]]
    )
    assert.equal(0, support.run({ "lock", script }).status)
    assert.equal(0, support.run({ "check", script }).status)
  end)
end)

describe("a table of text", function()
  it("gives labels", function()
    for _, separator in ipairs { ",", ";", "\t" } do
      assert.same(LABELS, labels_of(read((CSV:gsub(",", separator)))))
    end
    assert.equal("oak", read(CSV, { id = "item" }).ids[2])
    assert.same({ a = { "0", "1" } }, labels_of(read("a\n0\n1\n", { labels = "a" })))
  end)

  it("has no header if a word of its first row comes again", function()
    local data = read(CSV:match "\n(.*)")
    assert.same({ column1 = LABELS.item, column2 = LABELS.relation }, labels_of(data))
  end)

  it("drops rows with gaps if asked", function()
    local _, data = support.warnings(function() return read(CSV .. "elm,\n", { missing = "drop" }) end)
    assert.same(LABELS, labels_of(data))
  end)

  it("is refused if it seems to be split wrongly", function()
    for _, content in ipairs { "a:b\n1:2\n3:4\n", "a,b\nx,1.5kg\ny,2.5kg\n", "Dear all\nSee below\n" } do
      support.fails(function() read(content) end, "no column holds numbers", "`separator`", "`labels`")
    end
    support.fails(function() read("a;b\nx;1,5;u\ny;2,5;v\n", { separator = "," }) end, "no column holds numbers")
    assert.equal(2, #read("name,mass\ncat,1.5kg\ndog,2.5kg\n", { labels = "mass" }))
  end)

  it("gives no space", function()
    support.fails(function() rs.spaces { support.file("facts.csv", CSV) } end, "no column holds numbers")
  end)
end)
