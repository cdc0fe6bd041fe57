local references = require "repspace.results.references"
local rs = require "repspace"
local support = require "support"

-- The paragraph covers a whole process, so each spec starts its own.
local function printed(code)
  local run = support.run { "-e", code }
  assert.equal(0, run.status, run.err)
  return run.out
end

local function count(text, part) return select(2, text:gsub(part:gsub("%p", "%%%0"), "")) end

local POINTS = "x = rs.random(1):normal(12, 3); "

describe("rs.methods", function()
  it(
    "names only the version at first",
    function() assert.equal("Analyses were run in repspace " .. rs.version .. ".\n", printed "print(rs.methods())") end
  )

  it("tells each method once, in order, with references", function()
    local code = "rs.dataset 'sonar'; rs.pca(x); rs.cluster(x, {linkage = 'ward'}); rs.pca(x); m = rs.methods(); "
    local out = printed(POINTS .. code .. "print(m.text); print(table.concat(m.references, '\\n'))")
    assert.matches("sonar returns.*%(Gorman and Sejnowski 1988%).*%(Hotelling 1933%).*%(Ward 1963%)[^\n]*\nGorman", out)
    assert.same({ 1, 4 }, { count(out, "Hotelling 1933"), count(out, "\n") })
    assert.matches("\nHotelling, H. (1933). Analysis of a complex", out, 1, true)
  end)

  it("leaves out the steps inside another analysis", function()
    local out = printed(POINTS .. "rs.mds(x); print(rs.methods())")
    assert.same({ 1, 0 }, { count(out, "Torgerson 1952"), count(out, "Hotelling") })
    out = printed "rs.circularity { rs.dataset('munsell'):space 'hue' }; print(rs.methods())"
    assert.equal(0, count(out, "A model placed"))
  end)

  it("joins sentences that differ in one place, and cites a method once", function()
    local out = printed [[
      local record = require("repspace.results.methods").record
      for k = 9, 1, -1 do record("It ran %d times at 5%% (Holm 1979).", k) end
      for _, how in ipairs { "well", "badly" } do record("It went %s by %.1f%s.", how, 1, "") end
      record("It went %s by %.1f%s.", "well", 2, "")
      record("It went %s by %.1f%s.", "well", 2, ", at 5% (Holm 1979)")
      print(rs.methods().text)]]
    local expected = "It ran 1 to 9 times at 5% (Holm 1979). It went well or badly by 1.0. It went well by 2.0. "
    assert.matches(expected .. "It went well by 2.0, at 5%.\n", out, 1, true)
  end)

  it("covers a session of the REPL", function()
    local run = support.run { "-i", input = "rs.adjusted_rand({1, 1, 2}, {1, 2, 2})\nrs.methods()\n" }
    assert.matches("Comparing partitions", run.out)
  end)

  it("is written as text or JSON", function()
    local folder, paragraph = support.folder(), rs.methods()
    rs.write(folder .. "/methods.txt", paragraph)
    assert.equal(tostring(paragraph) .. "\n", support.read(folder .. "/methods.txt"))
    rs.write(folder .. "/methods.json", paragraph)
    assert.matches('"references"', support.read(folder .. "/methods.json"))
    support.fails(function() rs.write(folder .. "/numbers.txt", rs.matrix(2, 2)) end, "rs.methods()")
  end)

  it("is in a report once, with a script's text kept as text", function()
    local folder = support.folder()
    local code = "require('repspace.results.methods').record('%s', '<b>100%</b>'); rs.report('M', rs.methods())"
    support.run { "--report", "page.html", "-e", POINTS .. "rs.pca(x); " .. code, folder = folder }
    local page = support.read(folder .. "/page.html")
    assert.same({ 1, 1 }, { count(page, "&lt;b&gt;100%&lt;/b&gt;"), count(page, "<li>Hotelling, H.") })
  end)

  it("puts neither the version nor its wording in a lock", function()
    local folder = support.folder()
    local code = 'local rs = require "repspace"; rs.report("M", rs.methods()); rs.write("m.txt", rs.methods())'
    support.write(folder .. "/study.lua", code)
    assert.equal(0, support.run({ "lock", "study.lua", folder = folder }).status)
    assert.equal(0, count(support.read(folder .. "/study.lock"), "Analyses"))
    assert.equal(0, support.run({ "check", "study.lua", folder = folder }).status)
  end)
end)

describe("the references", function()
  -- All the library's text but for its comments, with strings that run over several lines joined.
  local code = support.shell("find lua/repspace -name '*.lua' ! -name references.lua | xargs grep -hv '^ *--'").out
  code = code:gsub("[\"']%s*%.%.%s*[\"']", "")

  it("cover every citation", function()
    local rest, missing = code, {}
    for citation in pairs(references) do
      rest = rest:gsub('([(; "])' .. citation:gsub("%p", "%%%0"), "%1")
    end
    for citation in rest:gmatch '%u[^%s%d(]+[%a. ]* [12][089]%d%d%a?[);,"]' do
      missing[#missing + 1] = citation
    end
    assert.same({}, missing)
  end)

  it("start with their citation's first author, and have its year", function()
    for citation, reference in pairs(references) do
      assert.equal(citation:match "^[^ ,]+", reference:match "^[^ ,]+")
      assert.matches("(" .. citation:sub(-4) .. ")", reference, 1, true)
    end
  end)
end)
