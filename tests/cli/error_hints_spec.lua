local support = require "support"

local function errors_of(code) return support.run({ support.file("a.lua", code) }).err end

local LOADED = 'local rs = require "repspace"\n'

describe("a beginner's slip", function()
  it("gets a remedy", function()
    for code, remedy in pairs {
      ["rs.dataset 'sonar'"] = 'local rs = require "repspace"',
      [LOADED .. "rs.dataset “sonar”"] = "straight quotes",
      [LOADED .. "rs.series(data = 1)"] = "in braces",
      [LOADED .. "rs.Series {}"] = "did you mean rs.series?",
      [LOADED .. "rs.plot {}"] = "dendrogram",
    } do
      assert.matches(remedy, errors_of(code), nil, true)
    end
  end)

  it("of a name with no value among options gets a warning", function()
    local err = errors_of(LOADED .. "rs.series {\n data = rs.dataset 'sonar', hidden = 2,\n scale = none, epochs = 1 }")
    assert.matches('a.lua:2: rs.series: the name "none" has no value', err, nil, true)
    assert.equal("", errors_of(LOADED .. "local unpack = unpack or table.unpack\nrs.space({ { 1 } }, {})"))
  end)

  it("of putting --report after the script gets a warning", function()
    local run = support.run { support.file("a.lua", ""), "--report", "page.html" }
    assert.matches("write it first", run.err)
  end)
end)

describe("a habit from Python", function()
  local GROUP = "g = rs.spaces { a = rs.matrix(2, 1), b = rs.matrix(2, 1) }; "
  local NETS = "nets = rs.series { data = rs.dataset 'sonar', hidden = 2, repeats = 1, epochs = 1 }; "
  local HABITS = {
    { "if 1 != 2 then end", "write ~=" },
    { "x = { hidden = [1, 2] }", "{1, 2}" },
    { "rs.matrix([[1, 2], [3, 4]])", "{{1, 2}, {3, 4}}" },
    { "x = 2 ** 3", "x ^ 2" },
    { "x += 1", "x = x + 1" },
    { "x = 1 # it's one", "with --" },
    { "def f(x):", "function f(x)" },
    { "f = lambda x: 2", "function(x)" },
    { "import numpy as np", "with require" },
    { "from a.b import c", "with require" },
    { "if x then\nelif y then\nend", "write elseif" },
    { "for x in y:\n  print(x)\n", "ipairs(list)" },
    { "for x in y: print(x)", "ipairs(list)" },
    { "for x in { 1 } do end", "ipairs(list)" },
    { "if x == 1:\n  print(x)\n", "if a then" },
    { "x = True", "write true" },
    { "x = None", "write nil" },
    { "len {}", "#x" },
    { "for i in range(3) do end", "for i = 1, n" },
    { 'x = {"a": 1}', "{a = 1}" },
    { "f(a=1)", "in braces" },
    { "x = {}; x.append(1)", "table.insert" },
    { "x = y[1:3]", "no slices" },
    { "x = m[1, 2]", "m:get" },
    { 'x = "a" + "b"', "with .." },
    { NETS .. "x = nets[0]", "the first is nets[1]" },
    { NETS .. "x = nets:spaces()[0].points", "counts from 1" },
    { GROUP .. "x = g[-1]", "the last is group[#group]" },
    { "x = { {} }; y = x[-1].name", "counts from 1" },
    { "x = { {} }; rs.space(x[0])", "counts from 1" },
  }

  local function assert_once(remedy, err)
    assert.equal(1, select(2, err:gsub(remedy:gsub("%p", "%%%0"), "")), remedy .. " in " .. err)
  end

  it("gets a remedy in a script", function()
    for _, habit in ipairs(HABITS) do
      assert_once(habit[2], errors_of(LOADED .. habit[1]))
    end
  end)

  it("gets a remedy in the REPL", function()
    for _, habit in ipairs { { "1 != 2", "~=" }, { "[1]", "braces" }, { "# so", "--" }, table.unpack(HABITS) } do
      local err = support.run({ "-i", input = habit[1] .. "\n" }).err
      assert_once(habit[2], (err:gsub("\n  | [^\n]*", "")))
    end
  end)

  it("gets a remedy with -e, under a long path, and while locking", function()
    local script = support.file(("a"):rep(80) .. ".lua", "x = 2 ** 3")
    for _, words in ipairs { { "-e", "x = 2 ** 3" }, { script }, { "lock", script } } do
      assert_once("x ^ 2", support.run(words).err)
    end
  end)

  it("is not seen in strings, comments or good Lua", function()
    for _, code in ipairs {
      'x = "a ** b != c" )',
      "x = 'it\\'s += 1' ) -- 2 ** 3",
      "x = [==[\nfor x in y:\n]] ** ]==] )",
      "--[[\nif x:\n]] x = )",
      "x = {}; y = x[1].name -- x[0]",
      "x = { [0] = 1 }; y = x[1].name",
      "x = { [0] = {} }; y = x[0].a.b",
      "if x:find 'a' then ) end",
    } do
      assert.matches("^[^;]+$", errors_of(code))
    end
    assert.equal("", errors_of "local None, len = 1, print\nlen(None)")
    assert.equal("", support.run({ "-i", input = "x = [[\nfor x in y:\n]]\n" }).err)
  end)
end)
