local rs = require "repspace"
local support = require "support"

local fails, near = support.fails, support.near

local function line(positions, options) return rs.space(rs.matrix({ positions }):t(), options) end

-- Distances 1, 3, 2 and 2, 3, 1, which are -1, 1, 0 and 0, 1, -1 when centred: r = 1/2.
local A, B = { 0, 1, 3 }, { 0, 2, 3 }

describe("matching", function()
  it("goes by position without ids", function()
    near(0.5, rs.compare({ line(A), line(B) }).mean)
    near(0.5, rs.compare({ line(A, { ids = { "p", "q", "r" } }), line(B) }).mean)
    fails(function() rs.compare { line(A), line { 1, 2, 3, 4 } } end, "rs.compare", "3 points and another 4")
  end)

  it("says when one side's ids go unused, or differ only in case", function()
    local named = line(A, { ids = { "p", "q", "r" } })
    assert.matches("matched by position", tostring(rs.compare { named, line(B) }))
    assert.not_matches("position", tostring(rs.compare { named, named }))
    fails(function() rs.compare { named, line(B, { ids = { "P", "Q", "R" } }) } end, "upper and lower case")
  end)

  it("refuses a metric for RDMs alone, and knows other tools' words", function()
    fails(function() rs.compare { line(A):rdm(), line(B):rdm(), metric = "cityblock" } end, "has no effect")
    near(0.5, rs.compare({ line(A):rdm(), line(B), metric = "cityblock" }).mean)
    fails(function() rs.compare { line(A), line(B), method = "corr" } end, '"measure"')
    fails(function() rs.compare { line(A), line(B), measure = "kendall" } end, '"tau_a"')
  end)

  it("goes by id, for spaces and RDMs", function()
    local a, b = line(A, { ids = { "p", "q", "r" } }), line({ 3, 0, 2 }, { ids = { "r", "p", "q" } })
    near(0.5, rs.compare({ a, b }).mean)
    near(0.5, rs.compare({ a:rdm(), b:rdm() }).mean)
    fails(function() rs.compare { { a, b }, line(A) } end, "give every side ids")
  end)

  it(
    "goes by labels that tell the points apart",
    function()
      near(
        0.5,
        rs.compare({ line(A, { labels = { "p", "q", "r" } }), line({ 3, 0, 2 }, { labels = { "r", "p", "q" } }) }).mean
      )
    end
  )

  it("refuses different ids, unless asked for the overlap", function()
    local a = line({ 9, 0, 1, 3 }, { ids = { "x", "p", "q", "r" } })
    local b = line({ 3, 0, 2, 7 }, { ids = { "r", "p", "q", "y" } })
    fails(function() rs.compare { a, b } end, '"x"', '"y"', "overlap = true")
    local c = rs.compare { a, b:rdm(), overlap = true }
    near(0.5, c.mean)
    assert.matches("3 points in common, 2 left out", tostring(c))
    fails(function() rs.compare { a, line(A, { ids = { 1, 2, 3 } }), overlap = true } end, "no ids in common")
  end)

  it("takes prototypes from each side's own points, and matches them by name", function()
    local a = line({ -1, 1, 1, 2, 4 }, { ids = { 1, 2, 3, 4, 5 }, labels = { "R", "R", "G", "B", "B" } })
    local b = line({ 3, 1, 3, 0 }, { ids = { 6, 7, 8, 9 }, labels = { "B", "G", "G", "R" } })
    local line_of_b = rs.structure.line({ "G", "B", "R" }, { 2, 3, 0 })
    for _, other in ipairs { b, b:prototypes():rdm { prototypes = "plain" }, line_of_b } do
      near(0.5, rs.compare({ a, other, level = "prototypes", prototypes = "plain" }).mean)
    end
    fails(function() rs.compare { a, b:rdm(), level = "prototypes" } end, "an RDM has no points")
    fails(function() rs.compare { a, line(A), level = "prototypes" } end, "no categories")
  end)

  it("does not confuse the categories of different labels", function()
    local both = { value = { 2, 4, 6 }, chroma = { 4, 6, 2 } }
    local a, b = line(A, { labels = both, label = "value" }), line(B, { labels = both, label = "chroma" })
    near(0.5, rs.compare({ a, b }).mean)
    fails(function() rs.compare { a, b, level = "prototypes" } end, '"value"', '"chroma"', "label =")
    near(0.5, rs.compare({ a, b, level = "prototypes", label = "value" }).mean)
    near(0.5, rs.compare({ a, line(B, { labels = both }), level = "prototypes" }).mean)
    fails(function() rs.compare { a, b, label = "valeu" } end, 'did you mean "value"')
  end)

  it("averages the categories that have three points", function()
    local names = { labels = { "a", "a", "a", "b", "b", "b", "c", "c" } }
    local a = line({ 0, 1, 3, 0, 1, 3, 5, 6 }, names)
    local c = rs.compare { a, line({ 0, 2, 3, 0, 2, 6, 1, 9 }, names), level = "within" }
    near(0.75, c.mean)
    assert.same({ "a", "b" }, c.categories)
    local other = line({ 0, 2, 3, 0, 2, 6, 1, 9 }, { labels = { "a", "a", "b", "a", "b", "b", "c", "c" } })
    fails(function() rs.compare { a, other, level = "within" } end, 'point 3 is in the category "a"')
  end)

  it("skips, counts and names an undefined category", function()
    local names = { labels = { "a", "a", "a", "b", "b", "b" } }
    local warnings, c = support.warnings(
      function()
        return rs.compare { line({ 0, 1, 3, 4, 4, 4 }, names), line({ 0, 2, 3, 0, 2, 6 }, names), level = "within" }
      end
    )
    near(0.5, c.mean)
    assert.same({ 1, 1 }, { c.count, c.undefined })
    assert.matches("first with second in b", warnings[1])
  end)
end)

describe("groups", function()
  it("count each pair once, or only the paired ones", function()
    local a, b = line(A, { name = "a" }), line(B, { name = "b" })
    local c = rs.compare { { a, b, line(A) } }
    near({ { 1, 0.5, 1 }, { 0.5, 1, 0.5 }, { 1, 0.5, 1 } }, c.matrix)
    near({ 2 / 3, math.sqrt(1 / 12), 3 }, { c.mean, c.sd, c.count })
    assert.same({ "a", "b", "space 3" }, c.row_names)
    near({ 0.75, 0.5, 0.75 }, c:by("name"):column "mean")
    near(0.5, rs.compare({ { a, b }, { line(B), a }, paired = true }).mean)
    local namesakes = rs.compare { { a, b }, { b, a }, paired = true }
    near(1, namesakes.mean)
    assert.same({ "a", "b" }, namesakes.col_names)
    fails(function() rs.compare { { a, b }, a, paired = true } end, "2 and 1")
    fails(function() rs.compare { a } end, "nothing to compare")
    fails(function() rs.compare { a, b, a } end, "one list")
    fails(function() c:by "hidden" end, "c:by", '"hidden" of a is missing')
  end)

  it("of hundreds give the mean and spread of their pairs", function()
    local members = {}
    for i = 1, 900 do
      members[i] = line(i % 2 == 0 and A or B)
    end
    local c, unlike = rs.compare { members }, 450 * 450 / (450 * 899)
    near(
      { 1 - unlike / 2, math.sqrt(unlike * (1 - unlike) / 4 * c.count / (c.count - 1)), 450 * 899 },
      { c.mean, c.sd, c.count }
    )
  end)

  it("of hundreds give each pair the score that it has alone", function()
    local random, first, second = rs.random(1), {}, {}
    for i = 1, 320 do
      table.insert(i <= 150 and first or second, rs.space((random:normal(45, 30) * 3):floor()))
    end
    second[160] = rs.space(rs.matrix(45, 2))
    for measure in ("pearson cosine whitened_cosine cka_debiased cka_rbf churchland spearman rho_a"):gmatch "%S+" do
      local across, within
      support.warnings(function()
        across, within = rs.compare { first, second, measure = measure }, rs.compare { second, measure = measure }
      end)
      assert.same({ 150, 169 }, { across.undefined, within.undefined })
      for _, at in ipairs { { 1, 170 }, { 150, 2 }, { 146, 149 } } do
        local i, j = at[1], at[2]
        near(rs.compare({ first[i], second[j], measure = measure }).mean, across.matrix:get(i, j))
        near(rs.compare({ second[i], second[j], measure = measure }).mean, within.matrix:get(i, j))
      end
    end
  end)

  it("leave out and name a pair that is undefined", function()
    local triangle = rs.structure.circle { 1, 2, 3 }
    local warnings, c = support.warnings(function() return rs.compare { { line(A), line(B), triangle } } end)
    near({ 0.5, 1, 2 }, { c.mean, c.count, c.undefined })
    assert.is_true(c.matrix:get(1, 3) ~= c.matrix:get(1, 3))
    assert.matches("space 1 with circle, space 2 with circle", warnings[1])
    fails(function() rs.compare { line(A), line { 2, 2, 2 } } end, "no pair has a score")
  end)

  it("leave out a network's pair with itself", function()
    local data =
      rs.dataset { inputs = rs.random(1):normal(12, 3), labels = { kind = { 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3 } } }
    local function train(hidden)
      return rs.series { data = data, target = "kind", hidden = hidden, repeats = 2, epochs = 3, split = { 1, 0, 0 } }
    end
    local nets = train { 2, 3 }
    assert.equal(4 * 4 - 2, rs.compare({ nets, train { 3, 4 } }).count)
    assert.equal(12, rs.compare({ nets, nets:spaces "output" }).count)
    assert.equal(4, rs.compare({ nets, nets:spaces "output", paired = true }).count)
    assert.equal(4, rs.compare({ nets, nets[1]:space "input" }).count)
    assert.equal(1, rs.compare({ nets[1], nets[1]:space "output" }).count)
    local by = rs.compare({ nets }):by "hidden"
    assert.same({ { 2, 3 }, { 5, 5 } }, { by:column "hidden", by:column "count" })
    assert.same({ "5-3", "4-3", 3 }, rs.compare({ train { { 5, 3 }, { 4, 3 }, 3 } }):by("hidden"):column "hidden")
  end)
end)

describe("a comparison's summary", function()
  local spaces = {}
  for i = 1, 130 do
    spaces[i] = rs.space(rs.random(i):normal(6, 2) * (i % 40 == 0 and 0 or 1))
  end

  for name, case in pairs {
    ["one group"] = { { spaces }, 130 * 129 / 2 },
    ["a measure that is not symmetric"] = { { spaces, measure = "pwcca" }, 130 * 129 },
    ["two groups"] = { { spaces, { table.unpack(spaces, 1, 50) } }, 130 * 50 },
    ["paired groups"] = { { spaces, { table.unpack(spaces) }, paired = true }, 130 },
  } do
    it("is that of the counted cells, for " .. name, function()
      local c
      support.warnings(function() c = rs.compare(case[1]) end)
      local counted, kept = c.counted:tolist(), {}
      for cell, score in ipairs(c.matrix:tolist()) do
        if counted[cell] == 1 and score == score then kept[#kept + 1] = score end
      end
      assert.same({ case[2], #kept, case[2] - #kept }, { c.counted:sum(), c.count, c.undefined })
      support.near({ rs.matrix({ kept }):mean(), rs.matrix({ kept }):sd() }, { c.mean, c.sd }, 1e-13)
    end)
  end
end)
