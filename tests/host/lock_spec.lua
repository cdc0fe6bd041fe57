local entries = require "repspace.lock.entries"
local format = require "repspace.lock.format"
local new_study = require "host.study"
local rs = require "repspace"
local support = require "support"

local function has(expected, actual) assert.matches(expected, actual, nil, true) end

local function passes(result) assert.equal(0, result.status, result.all) end

local function fails(result, ...)
  assert.equal(1, result.status, result.all)
  for _, expected in ipairs { ... } do
    has(expected, result.all)
  end
end

local SCRIPT = [[
local data = rs.read("points.csv", {labels = {"kind"}})
local nets = rs.series{data = data, target = "kind", hidden = require "widths",
  split = {1, 0, 0}, epochs = 15, seed = 4}
rs.report("Variance", rs.pca(nets[3]:space()).variance)
rs.report("Scale", data.inputs:mean())
]]

local function locked_study()
  local rows = { "x,y,kind" }
  for i = 1, 12 do
    rows[i + 1] = ("%d.25,%d,%s"):format(i, i * i % 7, i % 2 == 0 and "a" or "b")
  end
  local study = new_study(SCRIPT, { ["points.csv"] = table.concat(rows, "\n"), ["widths.lua"] = "return {2, 3, 4}" })
  study:lock { "--threads", "1", env = { REPSPACE_ISA = "generic" } }
  return study
end

describe("a lock", function()
  it("names the script, its modules and its data by checksum", function()
    local study = locked_study()
    for kind, name in pairs { script = "a.lua", module = "widths.lua", data = "points.csv" } do
      local sum = support.shell("sha256sum " .. support.quote(study:path(name))).out:match "%x+"
      has(('\n%s "%s" sha256 %s\n'):format(kind, name, sum), study:read "a.lock")
    end
    -- x sums to 78 + 3 and y to 14 + 13, over 24 numbers.
    has('report "Scale"\n  value = 4.5\n', study:read "a.lock")
  end)

  it("checks with any threads and kernel, from any folder, and is made the same again", function()
    local study = locked_study()
    local first = study:read "a.lock"
    for _, isa in ipairs { "generic", "avx2", "avx512" } do
      local env = { REPSPACE_ISA = isa }
      if support.run { "--version", env = env }.status == 0 then
        passes(study:run("check", { "--threads", "2", env = env }))
        passes(support.run { "check", "--threads", "7", study:path "a.lua", env = env })
      end
    end
    passes(support.run { "lock", study:path "a.lua" })
    assert.equal(first, study:read "a.lock")
  end)

  for change, case in pairs {
    ["one digit of the data"] = { "points.csv", "3%.25", "3.26", "series 1", 'the data file "points.csv" has changed' },
    ["the seed"] = { "a.lua", "seed = 4", "seed = 5", "seed 5", 'the script "a.lua" has changed' },
    ["a module"] = { "widths.lua", "4", "5", 'the module "widths.lua" has changed' },
    ["a comment"] = { "a.lua", "$", "-- more", 'The results are the same, but the script "a.lua" has changed' },
    ["a locked number"] = { "a.lock", "4%.5\n", "4.50000001\n", 'report "Scale"', "4.50000001", "the lock was edited" },
    ["a locked network"] = { "a.lock", '(network "[^"]*" = ")', "%10", "series 1", "locked  network" },
    ["the numerics"] = { "a.lock", '(numerics )(.*inputs = ")', "%19%20", "cause: the lock was made by version" },
    ["the number of results"] = { "a.lock", "$", 'report "More"\n', 'locked  report "More"', "(nothing more)" },
  } do
    it("fails, and says why, after a change to " .. change, function()
      local study = locked_study()
      study:edit(table.unpack(case, 1, 3))
      fails(study:run "check", table.unpack(case, 4))
    end)
  end

  it("keeps the arguments, and fixes math.random and the order of pairs", function()
    local study = new_study [[
      local set, order = {}, {}
      for word in ("the quick brown fox jumps over a lazy dog"):gmatch "%a+" do set[word] = true end
      for word in pairs(set) do order[#order + 1] = word end
      for word in next, set do order[#order + 1], set[word] = word, nil end
      rs.report("Order", table.concat(order, " ", 8, 11))
      math.randomseed()
      rs.report(arg[1], math.random())]]
    has("Order: quick the a brown", study:lock { "--", '-"odd"\n' }.out)
    passes(study:run "check")
  end)

  it("retrains whatever a store holds, and leaves that alone", function()
    local study =
      new_study 'rs.series{data = rs.dataset "sonar", target = "class", hidden = 2, epochs = 2, store = "kept"}'
    passes(support.run { "a.lua", folder = study.folder })
    support.shell(("cd %s && for file in kept/*; do echo damaged >$file; done"):format(support.quote(study.folder)))
    study:lock()
    passes(study:run "check")
    assert.not_matches("kept", study:read "a.lock")
  end)

  it("survives a script that fails", function()
    local study = new_study("error 'broken'", { ["a.lock"] = "before" })
    fails(study:run "lock", "a.lua:2: broken")
    assert.equal("before", study:read "a.lock")
  end)

  it("is data, and a damaged one is refused", function()
    local study = new_study "rs.report('x', 1)"
    study:lock()
    study:edit("a.lock", "\nreport", '\nio.open("ran", "w")\nreport')
    fails(study:run "check", "a.lock:6: this line is damaged")
    study:edit("a.lock", "lock 1", "lock 99")
    fails(study:run "check", "format 99")
    assert.is_nil(io.open(study:path "ran"))
  end)
end)

describe("a locked value", function()
  local function same(a, b) return not format.first_difference(entries.of_report("x", a), entries.of_report("x", b)) end

  it("may move by 1e-9, or by that share above 1", function()
    assert.is_true(same({ 0.5, 3e6, 0 / 0, 1 / 0, 2 }, { 0.5 + 5e-10, 3e6 + 1e-3, -(0 / 0), 1 / 0, 2.0 }))
    for _, other in ipairs { { 0.5 + 2e-9, 3e6 }, { 0.5, 3e6 + 1e-2 }, { 0.5, "3000000" }, { 0.5 }, { 0.5, 0 / 0 } } do
      assert.is_false(same({ 0.5, 3e6 }, other))
    end
  end)

  it("takes few lines if it is large, yet shows a change to any one number", function()
    local random = rs.random(3)
    for _, scale in ipairs { 1e-3, 1, 1e12 } do
      local m = random:normal(300, 200) * scale
      assert.is_true(#table.concat(entries.of_report("x", m)) < 1000)
      assert.is_true(same(m, m * random:normal(300, 200, 1, 1e-13)))
      for _ = 1, 10 do
        local changed, i, j = m:copy(), random:integer(1, 300), random:integer(1, 200)
        changed:set(i, j, m:get(i, j) + 1.1e-9 * math.max(1, math.abs(m:get(i, j))))
        assert.is_false(same(m, changed))
      end
    end
  end)

  it("shows a change of text or of order in a long list", function()
    local function rows(edit)
      local list = {}
      for i = 1, 500 do
        list[i] = { "row " .. i, i / 7 }
      end
      edit(list)
      return list
    end
    local plain = rows(function() end)
    assert.is_true(same(plain, rows(function(list) list[9][2] = list[9][2] + 1e-13 end)))
    assert.is_false(same(plain, rows(function(list) list[9][1] = "other" end)))
    assert.is_false(same(
      plain,
      rows(function(list)
        list[9][2], list[10][2] = list[10][2], list[9][2]
      end)
    ))
  end)
end)

describe("a shared folder", function()
  it("that lacks a data file fails the check, which names the file", function()
    local study = locked_study()
    os.remove(study:path "points.csv")
    fails(study:run "check", '"points.csv" is missing')
  end)

  it("is warned of a path that will not move with it", function()
    local study = new_study("rs.read(arg[1])", { ["a.csv"] = "x,y\n1,5\n7,2\n" })
    has("name it relative to the script", study:lock({ study:path "a.csv" }).err)
  end)
end)
