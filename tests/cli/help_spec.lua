local annotations = require "repspace.cli.help.annotations"
local help = require "repspace.cli.help.terminal"
local rs = require "repspace"
local support = require "support"

local function has(expected, actual) assert.matches(expected, actual, nil, true) end

-- Lists the public names as they are at run time, apart from the index, and prints those with no help.
local UNEXPLAINED = [[
local class, names = require "repspace.base.class", {}
local define, classes = class.define, {}
function class.define(spec)
  classes[#classes + 1] = define(spec)
  return classes[#classes]
end
local function gather(set)
  for _, value in pairs(set) do
    if type(value) == "table" then gather(value) end
    names[#names + 1] = select(2, require("repspace.core.errors").unwrap(value))
  end
end
gather(require "repspace")
for module in pairs(package.preload) do
  if not module:find "^repspace%.core%." then require(module) end
end
for _, each in ipairs(classes) do
  gather(each.__methods)
end
assert(#names > 100)
table.sort(names)
for _, name in ipairs(names) do
  local entry = require("repspace.cli.help.index").entries[name]
  if not entry or require("repspace.cli.help.page").description(entry) == "" then print(name) end
end
]]

describe("help", function()
  it("explains every public name", function()
    local result = support.run { support.file("names.lua", UNEXPLAINED) }
    assert.same({ 0, "", "" }, { result.status, result.err, result.out })
  end)

  it("is the same for a function and for its name", function()
    assert.equal(help.about(rs.series), help.about "series")
    has("patience", help.about "rs.series")
    has("rs.polytopes(", help.about "polytopes")
  end)

  it(
    "lists an object's fields and methods",
    function() has("space:prototypes([label])", help.about(rs.space { { 1 } })) end
  )

  it("searches for other words, and suggests a name", function()
    has("matrix:t()", help.about "transpose")
    has('did you mean "series"?', help.about "sereis")
  end)

  it("reads types that hold spaces", function()
    local block = annotations.parse [[
---Does it.
---@param f? fun(a: string, b: table<string, any>): number|"a b" # what to
---do
---@return integer count # how many
function M.go(f) end]][1]
    local type = 'fun(a: string, b: table<string, any>): number|"a b"'
    assert.same({ { name = "f", optional = true, type = type, note = "what to do" } }, block.params)
    assert.same({ { name = "count", type = "integer", note = "how many" } }, block.results)
    assert.same({ "Does it.", 5 }, { block.text, block.line })
  end)

  it("finds the words that students know, in any case", function()
    local about = require("repspace.cli.help.terminal").about
    for _, word in ipairs { "RSA", "rsa", "Representational similarity" } do
      assert.matches("^[^\n]*\n  rs.compare.*rs.rank_models{", about(word))
    end
    for word, option in pairs { sigmoid = "activation", backprop = "through", recurrent = "layers" } do
      assert.matches("rs.series{[^{]*See[^{]*`" .. option .. "`", about(word))
    end
    assert.equal(about "series", about "Series")
  end)

  it("finds the beginning of a word in an option, and names the option", function()
    local found = require("repspace.cli.help.terminal").about "Logist"
    assert.matches("rs.series{[^{]*See%s+`activation`", found)
  end)

  it(
    "is in docs/reference.md, as scripts/reference writes it",
    function()
      assert.is_true(
        require "repspace.cli.help.reference"() == support.read "docs/reference.md",
        "run scripts/reference"
      )
    end
  )
end)

describe("the shell's helpers", function()
  local shell = require "repspace.cli.manual"

  it("complete commands and their options in bash", function()
    local function completed(words, at)
      local code = ("%s COMP_WORDS=(repspace %s) COMP_CWORD=%d; _repspace; echo ${COMPREPLY[*]}"):format(
        shell.bash(),
        words,
        at
      )
      return support.shell("bash " .. support.quote(support.file("complete", code))).out
    end
    assert.same({ "check\n", "--trust\n" }, { completed("che", 1), completed("check --tr", 2) })
    assert.equal("list get\n", completed("data ''", 2))
  end)

  it(
    "describe each command in the man page",
    function() has("repspace check [\\-\\-trust] FILE.lua", shell.manual()) end
  )
end)

describe("repspace new", function()
  it("writes an experiment that runs, and never replaces a file", function()
    local folder = support.folder()
    assert.equal(0, support.run { "new", "first", folder = folder }.status)
    local result = support.run { "first.lua", folder = folder }
    assert.same({ 0, "" }, { result.status, result.err })
    has("hue circle", result.out)
    support.write(folder .. "/first.lua", "mine")
    assert.equal(1, support.run { "new", "first.lua", folder = folder }.status)
    assert.equal("mine", support.read(folder .. "/first.lua"))
  end)
end)
