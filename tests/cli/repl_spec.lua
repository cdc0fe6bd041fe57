local complete = require "repspace.cli.complete"
local open_terminal = require "cli.terminal"
local rs = require "repspace"
local sessions = require "repspace.cli.session"
local support = require "support"

local function has(expected, actual) assert.matches(expected, actual, nil, true) end

local function piped(input) return support.run { "-i", input = input } end

describe("the REPL", function()
  it(
    "shows a value and keeps it in _",
    function() assert.equal("42\n43\n1\ta\n", piped("6 * 7\n_ + 1\n1, 'a'\n").out) end
  )

  it("keeps locals, and shares them with earlier closures", function()
    local input = "local n = 1\nlocal function get() return n end\nn = 5\nget()\nlocal n = 9\nget(), n, _G.n\n"
    assert.equal("5\n5\t9\tnil\n", piped(input).out)
    assert.equal("3\tnil\n", piped("local a <const> = 3\ndo local b = 1 end\na, b\n").out)
  end)

  it("reads on until an entry is whole", function()
    local input = "for i = 1, 2 do\nprint(i)\nend\n1 +\n2\n{1, -- one\n2}\n"
    assert.equal("1\n2\n3\n{1, 2}\n", piped(input).out)
  end)

  it("shows the line that failed, and carries on", function()
    local result = piped "x = 1\nif x then\n  rs.range('a')\nend\nx = = 2\nx\n"
    assert.matches("^input 2:2: rs.range: [^\n]*\n  |   rs.range%('a'%)\ninput 3:1: ", result.err)
    assert.same({ "1\n", 0 }, { result.out, result.status })
    assert.not_matches("\27", result.err)
  end)

  it("prints large things in short", function()
    for _, code in ipairs { "rs.range(1, 1e5)", "rs.matrix(999, 999)", "('x\\n'):rep(1e5)", "('x'):rep(1e6)", "_G" } do
      local result = piped(code .. "\n")
      assert.equal("", result.err)
      assert.is_true(#result.out > 10 and #result.out < 9000, code)
    end
  end)
end)

describe("the REPL on a terminal", function()
  it("edits, completes and recalls lines, also in a later run", function()
    local home = support.folder()
    do
      local terminal <close> = open_terminal(nil, home)
      assert.equal("{1, 2}", terminal:enter "rs.rang\t(1, 2)")
      assert.equal("123", terminal:enter "13\27[D2")
      assert.equal("é色", terminal:enter "'é色'")
      has("circle", terminal:type("rs.structure.\t"):wait "simplex")
      terminal:enter "\21'earlier'"
    end
    local terminal <close> = open_terminal(nil, home)
    assert.equal("earlier", terminal:enter "\27[A\27[A")
  end)

  it("stops work at Ctrl-C, and keeps the state", function()
    local terminal <close> = open_terminal()
    terminal:enter "local n = 0"
    terminal:type("n = 7 print('go' .. 'ing') while true do pcall(math.sin) end\r"):wait "going"
    has("interrupted", terminal:type("\3"):wait "\n> ")
    terminal:type("if n then\r"):wait ">> "
    terminal:type("half a line"):wait "line"
    terminal:type("\3"):wait "\n> "
    assert.equal("7", terminal:enter "n")
  end)

  it("draws a figure in place, but names it when piped", function()
    local code = "rs.plot.scatter{x = {1, 2}, y = {2, 1}}"
    local terminal <close> = open_terminal()
    assert.is_true(select(2, terminal:enter(code):gsub("\27%[", "")) > 20)
    assert.matches("^figure [^\n\27]*\n$", piped(code).out)
  end)

  it("colours errors, unless NO_COLOR is set", function()
    local coloured <close> = open_terminal()
    has("\27[31m", coloured:enter "error 'x'")
    local plain <close> = open_terminal "NO_COLOR=1"
    assert.equal("input 1:1: x\n  | error 'x'", plain:enter "error 'x'")
  end)
end)

describe("completion", function()
  local session = sessions.new()
  session:compile("local rs, things = ...; local m = things[1]")(rs, { rs.matrix { { 1 } } })
  local function offered(code) return (select(2, complete.candidates(code, session))) end

  it("knows variables, fields and methods", function()
    assert.same({ "things" }, offered "x = thi")
    assert.same({ "circle" }, offered "print(rs.structure.ci")
    assert.same({ "tolist", "totable" }, offered "things[1]:to")
    assert.same({ "cols", "rows" }, offered "'a' .. m.")
    assert.same({}, offered "missing.field.")
  end)

  it("knows options and their values", function()
    assert.same({ "label", "labels" }, offered "rs.space({{1, 2}, {3, 4}}, {name = 'a)', lab")
    assert.same({ "columns", "digits", "rows" }, offered "rs.table {\n")
    assert.same({ "tau_a", "tau_b" }, offered 'rs.compare{m, measure = "tau')
    assert.equal("mns = ", complete.tab("rs.table{colu", session))
    assert.same({ "logistic" }, offered 'rs.series{hidden = {1}, activation = "lo')
  end)

  it("knows data sets and files", function()
    assert.equal('ar"', complete.tab('rs.dataset("son', session))
    local path = support.file("spectra.csv", "")
    assert.same({ path }, offered("rs.read '" .. path:sub(1, -6)))
  end)
end)
