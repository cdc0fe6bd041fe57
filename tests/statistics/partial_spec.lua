local known = require "support.known_answers"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

local inputs, answers = known.inputs, known.answers

local function statistic(spec)
  spec.permutations = 9
  return rs.permutation_test(spec).statistic
end

describe("rs.permutation_test with a control", function()
  it("correlates the residuals that NumPy's least squares leaves", function()
    -- The squared distances were regressed on a term for each point with each category of the other point.
    local a, b =
      rs.matrix({ { 0, 1, 3, 7, 8, 14, 2, 5, 9, 4 } }):t(), rs.matrix({ { 2, 0, 5, 4, 11, 9, 1, 8, 3, 7 } }):t()
    local control = rs.matrix(10, 1, function(row) return row % 2 end)
    support.near(0.31937441073925, statistic { a, b, control = control }, 1e-9)
    support.near(0.23350962078415, statistic { a, b, control = control, measure = "spearman" }, 1e-9)
  end)

  it("is debiased CKA if the control says nothing", function()
    local random = rs.random(1)
    local a, b, level = random:normal(20, 3), random:normal(20, 3), rs.rdm(rs.matrix(1, 190, 1):tolist())
    support.near(rs.compare({ a, b, measure = "cka" }).mean, statistic { a, b, control = level }, 1e-9)
  end)

  it("is not moved by a linear map of the control, nor by each point's own noise", function()
    local random = rs.random(2)
    local a, b, c = random:normal(30, 4), random:normal(30, 4), random:normal(30, 3)
    local own = rs.matrix(30, 30, function(i, j) return i == j and i or 0 end)
    local expected, map = statistic { a, b, control = c }, c:dot(random:normal(3, 4)) * 5
    support.near(expected, statistic { a + map, b + map, control = c }, 1e-9)
    support.near(expected, statistic { a:hcat(own), b:hcat(own), control = c }, 1e-9)
  end)

  it("tells squared distances from plain ones in RDMs that name no metric", function()
    local random = rs.random(3)
    local c = random:normal(30, 2)
    local a, b = c + random:normal(30, 2), c + random:normal(30, 2)
    local function with(metric)
      local function bare(points) return rs.rdm(rs.space(points):rdm({ metric = metric }):condensed()) end
      return statistic { bare(a), bare(b), control = bare(c) }
    end
    support.near(with "euclidean", with "sqeuclidean", 1e-9)
  end)

  it("counts the observed order when it tries every permutation", function()
    local random = rs.random(4)
    local a = random:normal(6, 4)
    local test = rs.permutation_test { a, a, control = random:normal(6, 1) }
    support.near(1, test.statistic, 1e-9)
    assert.is_true(test.exact and test.p >= 1 / 720)
    support.near(test.statistic, test.null:get(1, 1), 1e-12)
  end)

  it("leaves out categories too small for the regression", function()
    local random, labels = rs.random(5), { 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2 }
    local spaces = lists.map({ 1, 2, 3 }, function() return rs.space(random:normal(12, 3), { labels = labels }) end)
    local function part(k, first, last) return spaces[k].points:slice(rs.range(first, last)) end
    support.near(
      statistic { part(1, 1, 8), part(2, 1, 8), control = part(3, 1, 8) },
      statistic { spaces[1], spaces[2], control = spaces[3], level = "within" },
      1e-9
    )
    support.fails(
      function() statistic { part(1, 9, 12), part(2, 9, 12), control = part(3, 9, 12) } end,
      "at least 5 points"
    )
  end)

  it("refuses a side that the control explains, a control with no distances, and an unknown method", function()
    local random = rs.random(6)
    local a, c = random:normal(20, 3), random:normal(20, 3)
    support.fails(function() statistic { a, c:slice(nil, 1), control = c } end, "explains a side fully")
    support.fails(function() statistic { a, c, control = c * 0 } end, "all 0")
    support.fails(function() statistic { a, a, control = c, method = "plan" } end, '"plain"')
  end)

  it("gives a group's mean partial score, at every level", function()
    local random, labels = rs.random(6), lists.map(rs.range(1, 30), function(row) return row % 5 end)
    local function space() return rs.space(random:normal(30, 3), { labels = labels }) end
    local a, b, c, d = space(), space(), space(), space()
    for _, level in ipairs { "all", "prototypes", "within" } do
      local function score(x, y)
        return rs.permutation_test({ x, y, control = c, level = level, permutations = 9 }).statistic
      end
      support.near((score(a, b) + score(a, d)) / 2, score(a, { b, d }), 1e-9)
    end
  end)
end)

describe("the plain partial test", function()
  it("gives the usual partial correlation", function()
    local test = rs.permutation_test { inputs.a, inputs.b, control = inputs.c, method = "plain", permutations = 99 }
    support.near(answers["mantel.partial_r"], test.statistic, 1e-9)
    local shared, random = rs.random(1):normal(40, 1), rs.random(2)
    local a, b = shared + random:normal(40, 1) / 5, shared + random:normal(40, 1) / 5
    assert.is_true(rs.permutation_test({ a, b }).statistic > 0.8)
    assert.is_true(math.abs(rs.permutation_test({ a, b, control = shared, method = "plain" }).statistic) < 0.4)
    local level = rs.rdm(rs.matrix(1, a.rows * (a.rows - 1) // 2, 1):tolist())
    local cosine =
      rs.permutation_test { a, b, control = level, method = "plain", measure = "cosine", permutations = 99 }
    support.near(rs.compare({ a, b }).mean, cosine.statistic, 1e-9)
    support.fails(function() rs.permutation_test { a, b, control = a, method = "plain" } end, "explains a side fully")
  end)

  it("holds its level where two sides stray from the control in the same pairs", function()
    -- The bare partial correlation, permuted, rejects about 13% of these.
    local random, rejected = rs.random(), 0
    for trial = 1, 600 do
      local c = random:normal(30, 3)
      local a, b = c + random:normal(30, 3) * 0.3, c + random:normal(30, 3) * 0.3
      local spec = { a, b, control = c, method = "plain", metric = "sqeuclidean", permutations = 39, seed = trial }
      rejected = rejected + (rs.permutation_test(spec).p <= 0.05 and 1 or 0)
    end
    assert.near(30, rejected, 16) -- three binomial standard errors
  end)

  it("studentises the partial score as NumPy does, over every permutation", function()
    local a, b, c = { { 0, 1, 3, 7, 8, 14 } }, { { 2, 0, 5, 4, 11, 9 } }, { { 1, 5, 2, 3, 9, 7 } }
    local spec = { rs.matrix(a):t(), rs.matrix(b):t(), control = rs.matrix(c):t(), method = "plain" }
    local test = rs.permutation_test(spec)
    support.near(0.37890774076, test.statistic, 1e-9)
    support.near(110 / 720, test.p)
    support.near(0.33160787804, test.null:sd(), 1e-9)
    spec.measure = "cosine"
    test = rs.permutation_test(spec)
    support.near(0.52196686966, test.statistic, 1e-9)
    support.near(110 / 720, test.p)
  end)
end)
