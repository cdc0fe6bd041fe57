local json = require "repspace.data.formats.json"
local support = require "tests.support"

describe("the command line", function()
  local folder = support.folder()
  -- Distances 1, 3, 2 and 2, 3, 1, which correlate at 1/2.
  support.write(folder .. "/a.csv", "name,x\np,0.0\nq,1\nr,3\n")
  support.write(folder .. "/b.csv", "Name;x\nr;3,0\np;0\nq;2\n")
  support.write(folder .. "/d.csv", ",p,q,r\np,0,1,3\nq,1,0,2\nr,3,2,0\n")
  support.write(folder .. "/gap.csv", "name,x\np,0.5\nq,\nr,3\n")

  local function run(words)
    words.folder = folder
    return support.run(words)
  end

  it("shows how a file is read", function()
    assert.matches("3 rows of 1 input.*semicolon%-separated, decimal commas", run({ "show", "b.csv" }).out)
    local shown = json.decode(run({ "show", "b.csv", "--json" }).out)
    assert.same({ 3, 1, { "r", "p", "q" }, 3 }, { shown.rows, shown.inputs, shown.ids, shown.max })
  end)

  it("compares files, matching rows by id", function()
    assert.equal("a with b: 0.5 (pearson; 3 points)\n", run({ "compare", "a.csv", "b.csv" }).out)
    assert.equal(3, json.decode(run({ "compare", "a.csv", "b.csv", "a.csv", "--json" }).out).count)
    assert.near(1, json.decode(run({ "compare", "--rdm", "d.csv", "d.csv", "--json" }).out).mean, 1e-12)
  end)

  it("matches a shuffled data frame by its index", function()
    support.write(folder .. "/frame.csv", ",x\n0,0.0\n1,1.0\n2,3.0\n")
    support.write(folder .. "/shuffled.csv", ",x\n2,3.0\n0,0.0\n1,1.0\n")
    assert.near(1, json.decode(run({ "compare", "frame.csv", "shuffled.csv", "--json" }).out).mean, 1e-12)
  end)

  it("matches every member of two folders by its index", function()
    for side, rows in pairs { plain = "0,0.0\n1,1.0\n2,3.0\n", mixed = "2,3.0\n0,0.0\n1,1.0\n" } do
      support.shell("mkdir " .. support.quote(folder .. "/" .. side))
      for _, name in ipairs { "one", "two" } do
        support.write(("%s/%s/%s.csv"):format(folder, side, name), ",x\n" .. rows)
      end
    end
    assert.near(1, json.decode(run({ "compare", "plain", "mixed", "--json" }).out).mean, 1e-12)
  end)

  it("names the format of each kind of array file", function()
    for name, format in pairs { ["rsatoolbox.hdf5"] = "HDF5", ["x.npy"] = "NPY" } do
      assert.matches(format, run({ "show", support.root .. "/tests/data/samples/" .. name }).out)
    end
    assert.matches("add %-%-rdm", run({ "show", support.root .. "/tests/data/samples/rsatoolbox.hdf5" }).out)
  end)

  it("takes a slice of one file beside a plain RDM", function()
    -- The city-block distances that each RDM of the sample is a multiple of.
    support.write(folder .. "/city.csv", "13.875,106.75,3.75,108.875,12.875,103\n")
    local crossed = support.root .. "/tests/data/samples/crossed.npz"
    assert.near(
      1,
      json.decode(run({ "compare", "--rdm", crossed, "city.csv", "--slice", "IT", "--json" }).out).mean,
      1e-12
    )
  end)

  it("takes pandas' 0, 1, 2 for the categories of prototypes", function()
    -- The means of classes 0, 1 and 2 are 0, 2 and 3, as in b.csv; the RDM is that of a.csv.
    support.write(folder .. "/digits.csv", "x,class\n3,2\n-0.5,0\n0.5,0\n2,1\n")
    support.write(folder .. "/model.csv", ",0,1,2\n0,0.0,1.0,3.0\n1,1.0,0.0,2.0\n2,3.0,2.0,0.0\n")
    local result = run {
      "compare",
      "digits.csv",
      "model.csv",
      "--label",
      "class",
      "--level",
      "prototypes",
      "--prototypes",
      "plain",
      "--json",
    }
    assert.near(0.5, json.decode(result.out).mean, 1e-12)
    support.write(folder .. "/from_one.csv", "x,class\n3,3\n-0.5,1\n0.5,1\n2,2\n")
    assert.matches(
      "differ",
      run({ "compare", "from_one.csv", "model.csv", "--label", "class", "--level", "prototypes" }).err
    )
  end)

  it("takes a slice of four dimensions", function()
    local path = support.root .. "/tests/data/samples/crossed.npz"
    assert.same(
      { "ann", "bo", "cy" },
      json.decode(run({ "compare", "--rdm", path, "--slice", "IT", "--json" }).out).row_names
    )
    assert.equal(2, run({ "compare", path, "--slice", "2" }).status)
  end)

  it("gives a bare array the other file's categories", function()
    -- The class means are those of a.csv and b.csv.
    support.write(folder .. "/classes.csv", "x,class\n-0.5,7\n0.5,7\n1,8\n3,9\n")
    support.write(folder .. "/bare.csv", "0.5\n-0.5\n2\n3\n")
    local result = run {
      "compare",
      "classes.csv",
      "bare.csv",
      "--label",
      "class",
      "--level",
      "prototypes",
      "--prototypes",
      "plain",
      "--json",
    }
    assert.near(0.5, json.decode(result.out).mean, 1e-12)
  end)

  it("sets patterns against a model's RDM, with folds", function()
    -- Each run has the points of a.csv, so crossnobis gives the squares 1, 9, 4 of the model's 1, 3, 2.
    support.write(folder .. "/trials.csv", "kind,run,x\np,1,0.0\nq,1,1\nr,1,3\np,2,0.5\nq,2,1.5\nr,2,3.5\n")
    local words = { "compare", "trials.csv", "d.csv", "--level", "prototypes", "--json" }
    assert.near(1, json.decode(run(words).out).mean, 1e-12)
    table.move({ "--metric", "crossnobis", "--folds", "run", "--precision", "identity" }, 1, 6, #words + 1, words)
    assert.near(8 / math.sqrt(2 * 98 / 3), json.decode(run(words).out).mean, 1e-12)
  end)

  it("takes a folder or a pattern of models", function()
    require("repspace.core.files").make_folder(folder .. "/models")
    support.write(folder .. "/models/same.csv", support.read(folder .. "/d.csv"))
    support.write(folder .. "/models/other.csv", ",p,q,r\np,0\nq,2,0\nr,3,1,0\n")
    for _, words in ipairs { { "--rdm", "d.csv", "models" }, { "a.csv", "--models", "models/*.csv" } } do
      local result = json.decode(run({ "compare", "--json", table.unpack(words) }).out)
      assert.same({ "other", "same" }, result.col_names)
      support.near({ { 0.5, 1 } }, result.matrix)
    end
  end)

  it("compares two folders of layers, in natural order", function()
    require("repspace.core.files").make_folder(folder .. "/layers")
    support.write(folder .. "/layers/l10.csv", support.read(folder .. "/a.csv"))
    support.write(folder .. "/layers/l2.csv", support.read(folder .. "/b.csv"))
    local result = json.decode(run({ "compare", "layers", "layers/", "--json" }).out)
    assert.same({ "l2", "l10" }, result.row_names)
    support.near({ { 1, 0.5 }, { 0.5, 1 } }, result.matrix)
  end)

  it("tests the score", function()
    -- Of the six permutations of three points, three score 1/2 or more: 1, 1/2 and 1/2.
    local result = json.decode(run({ "compare", "a.csv", "b.csv", "--permutations", "99", "--json" }).out)
    assert.same({ 0.5, true }, { result.p, result.exact })
  end)

  it("draws the comparison", function()
    assert.equal(0, run({ "compare", "a.csv", "b.csv", "--plot", "pair.svg" }).status)
    assert.matches("<svg", support.read(folder .. "/pair.svg"))
  end)

  it("names flags in its errors, and tells a wrong command from a bad file", function()
    local gap = run { "compare", "a.csv", "gap.csv" }
    assert.matches("gap.csv: line 3, column 2.*%-%-missing", gap.err)
    assert.equal(1, gap.status)
    assert.matches("add %-%-rdm", run({ "compare", "a.csv", "b.csv", "d.csv" }).err)
    assert.equal(2, run({ "compare", "a.csv" }).status)
    assert.equal(2, run({ "compare", "a.csv", "b.csv", "--measure", "foo" }).status)
    assert.equal(2, run({ "show", "a.csv", "--skip", "two" }).status)
    assert.equal(2, run({ "data", "get", "nothing" }).status)
  end)
end)
