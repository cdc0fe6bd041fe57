local rs = require "repspace"
local support = require "tests.support"

local function with(name) return support.has_data(name) and it or pending end

local function sizes(data, label)
  local counts = {}
  for i, rows in ipairs(data.naming:members(label)) do
    counts[data.categories[label][i]] = #rows
  end
  return counts
end

describe("a named data set", function()
  it("is bundled, and found from any folder", function()
    local chips = rs.dataset "munsell"
    assert.same({ 1485, 36, "2.5R 2/2", 0.018522 }, { #chips, chips.inputs.cols, chips.ids[1], chips.inputs:get(1, 1) })
    assert.same({ "R", "YR", "Y", "GY", "G", "BG", "B", "PB", "P", "RP" }, chips.categories.hue)
    assert.same({ M = 111, R = 97 }, sizes(rs.dataset "sonar", "class"))
    assert.equal(
      "64\n",
      support.run({ "-e", "print(rs.dataset('digits').inputs.cols)", folder = support.folder() }).out
    )
  end)

  it("names the command that downloads it, if it is absent", function()
    local empty = support.folder()
    local run = support.run { "-e", "rs.dataset 'yale'", env = { REPSPACE_DATA = empty, XDG_DATA_HOME = empty } }
    assert.matches("repspace data get yale", run.err)
    support.fails(function() rs.dataset "sonr" end, 'did you mean "sonar"')
  end)

  with "munsell-61"("munsell-61 has five hues, and the nearest listed values", function()
    local chips = rs.dataset "munsell-61"
    assert.same({ R = 138, Y = 143, G = 114, B = 101, P = 131 }, sizes(chips, "hue"))
    assert.same({ "2.5" }, chips:subset(function(row) return row.id == "5R 2/2" end).labels.value)
  end)

  with "munsell-421"("munsell-421 has every chip", function()
    local chips = rs.dataset "munsell-421"
    assert.same({ 1269, 421, "380", 0.1333 }, { #chips, chips.inputs.cols, chips.features[1], chips.inputs:get(1, 1) })
  end)

  with "spectf"(
    "spectf joins its two files",
    function() assert.same({ abnormal = 212, normal = 55 }, sizes(rs.dataset "spectf", "class")) end
  )

  for name, expected in pairs { cafe = { 10, 8, 240, 380 }, yale = { 15, 11, 195, 231 } } do
    with(name)(name .. " has its people and expressions", function()
      local faces = rs.dataset(name)
      assert.same(
        expected,
        { #faces.categories.person, #faces.categories.expression, faces.image.width, faces.image.height }
      )
    end)
  end

  with "haxby"("haxby is six people's dissimilarities", function()
    local subjects = rs.dataset "haxby"
    assert.equal(6, #subjects)
    assert.near(1 - 0.823529272892002, subjects[1]:get("bottle", "cat"), 1e-15)
  end)

  with "kriegeskorte92"(
    "kriegeskorte92's species agree as published",
    function() assert.near(0.4912, rs.compare({ rs.dataset "kriegeskorte92" }).mean, 5e-5) end
  )

  with "ekman"(
    "ekman is dissimilarities",
    function() assert.near(0.14, rs.dataset("ekman"):get("434", "445"), 1e-12) end
  )
end)
