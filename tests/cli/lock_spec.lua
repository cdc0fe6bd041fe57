local entries = require "repspace.lock.entries"
local format = require "repspace.lock.format"
local new_study = require "cli.study"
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
    study:edit("a.lock", "lock %d", "lock 99")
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

  it("keeps its ratio if it is small", function()
    for _, pair in ipairs { { 1e-10, 2e-10 }, { 1e-5, 1.00005e-5 }, { 1e-14, 1e-25 }, { 1e-100, 2e-100 } } do
      assert.is_false(same(pair[1], pair[2]))
      assert.is_true(same(pair[1], pair[1] * (1 + 1e-8)))
    end
    assert.is_false(same({ 0.5, 1e-10 }, { 0.5, 2e-10 }))
    assert.is_false(same({ effect = 1e-10, n = 5000 }, { effect = 9e-10, n = 5000 }))
  end)

  it("has the same allowance in a long list of p-values as alone", function()
    local function among(p)
      return { p = rs.matrix(200, 1, function(i) return i == 2 and p or 0.5 end) }
    end
    assert.is_true(same(among(1e-3), among(1e-3 + 1e-11)))
    assert.is_false(same(among(1e-20), among(1.00001e-20)))
    assert.is_false(same(among(0.4), among(0.4 + 2e-9)))
  end)

  it("may be any round-off around a true zero", function()
    for _, pair in ipairs { { 0, 2e-16 }, { 1e-17, 4e-16 }, { -3e-11, 1e-11 }, { 1e-33, 5e-31 } } do
      assert.is_true(same(pair[1], pair[2]))
    end
    assert.is_true(same({ 4e4, 1e-11, 1e-17 }, { 4e4, 3e-11, 1e-49 }))
  end)

  it("keeps its ratio at any size if it is named as a p-value", function()
    for _, holding in ipairs {
      function(p) return { p = p } end,
      function(p) return { P = p } end,
      function(p) return { padj = p, n = 5000 } end,
      function(p) return { q = p, n = 5000 } end,
      function(p) return { ["P-values"] = { 0.5, p } } end,
      function(p) return { p_holm = rs.matrix(20, 20, p) } end,
      function(p) return rs.table { columns = { "t", "p" }, rows = { { 900, p } } } end,
    } do
      assert.is_false(same(holding(1e-17), holding(2e-17)))
      assert.is_false(same(holding(1e-17), holding(0)))
      assert.is_true(same(holding(1e-17), holding(1e-17 * (1 + 1e-11))))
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

describe("what a script gives to rs.write", function()
  it("is locked, whatever the file is called", function()
    local study = new_study 'rs.write(os.clock() .. ".json", {score = 0.25})'
    study:lock()
    passes(study:run "check")
    study:edit("a.lock", "0%.25", "0.26")
    fails(study:run "check", "is in write", "score = 0.25")
  end)
end)

describe("a lock of format 1", function()
  local function check_released(name)
    local study, released = new_study "", support.root .. "/tests/cli/released/" .. name
    support.write(study:path "a.lua", support.read(released .. ".lua.txt"))
    support.write(study:path "a.lock", support.read(released .. ".lock"))
    return study:run "check"
  end

  it("passes as it was released, though results have gained fields", function() passes(check_released "coverage") end)

  it(
    "has the same networks where a default has changed, and gives that as the cause",
    function() fails(check_released "interventions", 'is in report "Removing a plane"', "defaults have changed") end
  )

  it("knows nothing of rs.write, of ratios or of a file's earlier state", function()
    local study = new_study [[
      rs.write("out.json", {1})
      io.open("log", "a"):write("x"):close()
      rs.report("Test", {p = 1e-20, log = io.open("log"):read "a"})]]
    study:lock()
    study:edit("a.lock", "lock 2(.*)write.-\n\n(.*)p:1e%-20", "lock 1%1%21e-12")
    passes(study:run "check")
  end)
end)

describe("an honest script passes just after it is locked, and changes nothing, if it", function()
  local HELPERS = [[
    local function put(path, mode, words) assert(io.open(path, mode)):write(words):close() end
    local function show(path) rs.report("Content", assert(io.open(path)):read "a") end
  ]]
  for act, code in pairs {
    ["appends to an input"] = 'put("in.txt", "a", "more") show "in.txt"',
    ["reads an input, then appends to it"] = 'show "in.txt" put("in.txt", "a", "more") show "in.txt"',
    ["appends to a log"] = 'put("in.txt", "a", os.tmpname()) rs.report("x", 1)',
    ["builds a file by appending"] = 'put("new", "a", "1") put("new", "a", "2") show "new"',
    ["opens an input to read and append"] = [[local file = io.open("in.txt", "a+")
      file:write("more"):seek "set" rs.report("Content", file:read "a") file:close()]],
    ["opens an input for update"] = 'rs.report("Content", io.open("in.txt", "r+"):read "a")',
    ["updates its own file"] = 'put("new", "w", "abc") put("new", "r+b", "x") show "new"',
    ["keeps a cache"] = 'if not io.open "cache" then put("cache", "w", "1") rs.report("Made", 1) end show "cache"',
    ["lists a folder, then writes there"] = 'rs.report("Files", rs.files "*.txt") put("out.txt", "w", "1")',
    ["renames its own file"] = [[put("draft", "w", "1") assert(os.rename("draft", "out.txt")) show "out.txt"
      rs.report("Gone", {select(2, io.open "draft")})]],
    ["renames an input, and back"] = [[assert(os.rename("in.txt", "b.txt")) show "b.txt"
      rs.report("Files", rs.files "*.txt") assert(os.rename("b.txt", "in.txt"))]],
    ["removes its last output first"] = [[os.remove "out.txt" rs.report("Gone", not io.open "out.txt")
      rs.report("Files", rs.files "*.txt") put("out.txt", "a", "1") show "out.txt"]],
    ["writes, removes and writes again"] = [[put("new", "w", "1") assert(os.remove "new")
      rs.report("Gone", not io.open "new") put("new", "w", "2")]],
    ["asks whether it removed an output"] = 'rs.report("Had", os.remove "new" or false) put("new", "w", "1")',
    ["backs up an output"] = 'rs.report("Had", os.rename("new", "old") or false) put("new", "w", "1")',
    ["writes data that a temporary file named"] = [[local path = os.tmpname() .. ".csv"
      rs.write(path, rs.matrix{{1.5, 2}, {3, 4}}) rs.write(path, rs.read(path)) os.remove(path)]],
    ["uses a temporary file"] = 'local path = os.tmpname() put(path, "a", "1") show(path) assert(os.remove(path))',
  } do
    it(act, function()
      local study = new_study(HELPERS .. code, { ["in.txt"] = "input" })
      local function state() return support.shell("sha256sum " .. support.quote(study.folder) .. "/*").out end
      assert.equal("", study:lock().err)
      local before = state()
      passes(study:run "check")
      assert.equal(before, state())
    end)
  end
end)

describe("an input that the script changes", function()
  it("is still checked, if it is appended to", function()
    local study = new_study('io.open("in", "a"):write("b"):close() io.open "in"', { ["in"] = "a" })
    study:lock()
    study:edit("in", "a", "c")
    fails(study:run "check", 'the data file "in" has changed')
  end)

  it("gets a warning from lock, if it is overwritten, and must be put back", function()
    local study =
      new_study('io.open("in", "r+"):write("b"):close() rs.report("x", io.open("in"):read "a")', { ["in"] = "aa" })
    has('changed or removed "in"', study:lock().err)
    fails(study:run "check", 'the data file "in" has changed')
    support.write(study:path "in", "aa")
    passes(study:run "check")
  end)
end)

describe("a written file", function()
  for _, case in ipairs { { "csv", "rs.pca(space)" }, { "csv", "rs.mds(space)" }, { "npz", "space" } } do
    it("is locked with its labels: " .. case[2], function()
      local study = new_study(([[local labels = {x = {"a", "b", "c"}, y = {"a", os.getenv "LABEL" or "b", "c"}}
        local space = rs.space({{1, 2}, {3, 4}, {0, 7}}, {labels = labels, label = "x"})
        rs.write("out.%s", %s)]]):format(case[1], case[2]))
      study:lock()
      passes(study:run("check", { "--trust" }))
      fails(study:run("check", { "--trust", env = { LABEL = "z" } }), '"z"')
    end)
  end
end)

describe("the scratch folder goes", function()
  -- The script reports without end. The reader sees that it has begun, and then ends it.
  for ending, act in pairs { ["a closed pipe"] = "true", ["a hang-up"] = 'kill -HUP "$(cat pid)"; cat' } do
    it("on " .. ending, function()
      local study, temporary = new_study "while true do rs.report('x', 1) end", support.folder()
      local command =
        "cd %s && { TMPDIR=%s timeout -s KILL 20 sh -c %s %s; echo $? >status; } | { read -r _; %s; } >/dev/null"
      local start = 'echo $$ >pid; exec env --default-signal "$0" lock a.lua'
      local quoted =
        require("repspace.base.lists").map({ study.folder, temporary, start, support.binary }, support.quote)
      support.shell(command:format(quoted[1], quoted[2], quoted[3], quoted[4], act))
      assert.equal(act == "true" and "141\n" or "129\n", study:read "status")
      assert.same({}, require("repspace.core.files").list(temporary))
    end)
  end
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
