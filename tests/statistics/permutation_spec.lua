local core = require "repspace.core.statistics"
local known = require "support.known_answers"
local lists = require "repspace.base.lists"
local null = require "repspace.statistics.null"
local plans = require "repspace.similarity.plan"
local rs = require "repspace"
local support = require "support"

local inputs, answers = known.inputs, known.answers

-- The same score as "pearson", by a route that compares afresh for each permutation.
local function pearson(u, v)
  u, v = rs.matrix { u }, rs.matrix { v }
  u, v = u - u:mean(), v - v:mean()
  return (u * v):sum() / (u:norm() * v:norm())
end

describe("rs.permutation_test", function()
  it("is exact when every permutation fits, and agrees with SciPy", function()
    for case, pair in pairs { six = { inputs.six_a, inputs.six_b }, hexagon = { inputs.hexagon, inputs.hexagon } } do
      local test = rs.permutation_test { pair[1], pair[2], permutations = 720 }
      assert.same({ true, 720 }, { test.exact, test.permutations })
      support.near(answers["mantel.r." .. case], test.statistic, 1e-9)
      support.near(answers["mantel.p_greater." .. case], test.p)
      support.near(answers["mantel.p_two_sided." .. case], rs.permutation_test({ pair[1], pair[2], tail = "both" }).p)
    end
  end)

  it("counts the twelve symmetries of a hexagon as ties, by any measure", function()
    for measure in ("pearson spearman tau_a cosine cka_linear procrustes angular_shape"):gmatch "%S+" do
      support.near(12 / 720, rs.permutation_test({ inputs.hexagon, inputs.hexagon, measure = measure }).p)
    end
  end)

  it("settles near ties in double precision", function()
    -- Only swapping two of the 38 equal points with each other leaves the score as it is: most permutations do.
    local points = rs.matrix(40, 1, function(row) return math.max(row - 38, 0) * 0.1 end)
    local test = rs.permutation_test { points, points, permutations = 20000 }
    local ties = #lists.filter(test.null:tolist(), function(score) return score > 1 - 1e-3 end)
    assert.is_true(ties > 3)
    support.near((ties + 1) / 20001, test.p)
  end)

  it("keeps approximate sums within the error that it states, whatever the size and the tails", function()
    for _, size in ipairs { 2, 7, 32, 33, 95, 130 } do
      local random, count = rs.random(size), size * (size - 1) // 2
      local a, b = random:normal(1, count) ^ 5, random:uniform(1, count) * 1e-3
      for _, other in ipairs { a, b } do
        for _, permutations in ipairs { 1, random } do
          local approximate, limit = core.mantel(a, other, size, permutations, 0, 20, true)
          assert.is_true((approximate - core.mantel(a, other, size, permutations, 0, 20)):abs():max() <= limit)
          assert.is_true(limit < 2e-3 * a:norm() * other:norm())
        end
      end
    end
  end)

  it("never gives a sampled p of zero", function()
    local points = rs.random():normal(50, 3)
    local test = rs.permutation_test { points, points * 2, permutations = 99 }
    assert.same({ false, 0.01 }, { test.exact, test.p })
    assert.equal(1, rs.permutation_test({ points, points, permutations = 99, tail = "unlike" }).p)
  end)

  it("gives one permutation to a whole group, at every level", function()
    local random, labels =
      rs.random(4), lists.map(rs.range(1, 60), function(row) return row <= 30 and 0 or row % 4 + 1 end)
    local function spaces(count)
      return lists.map(rs.range(1, count), function() return rs.space(random:normal(60, 3), { labels = labels }) end)
    end
    local a, b = spaces(3), spaces(2)
    b[3] = a[1]
    for _, level in ipairs { "all", "prototypes", "within" } do
      for _, paired in ipairs { false, true } do
        local spec = { a, b, level = level, paired = paired, permutations = 15 }
        local quick = rs.permutation_test(spec)
        spec.measure = pearson
        support.near(rs.permutation_test(spec).null, quick.null, 1e-5)
      end
    end
  end)

  it("gives by sums what comparing afresh gives, for each measure that is an inner product", function()
    local random, labels = rs.random(5), lists.map(rs.range(1, 60), function(row) return row % 2 end)
    local function space(points) return rs.space(points or random:normal(60, 3), { labels = labels }) end
    local half_dead = rs.matrix(60, 1, function(row) return row % 2 * row end)
    local a, b = { space(), space(rs.matrix(60, 2)), space(half_dead) }, { space(), space() }
    local measures = "spearman rho_a cosine whitened_pearson whitened_cosine distance_correlation cka cka_linear"
    for measure in measures:gmatch "%S+" do
      for _, level in ipairs { "all", "within" } do
        local spec = { a, b, level = level, measure = measure }
        local plan = plans.new(plans.options(spec))
        spec.permutations = 3
        local _, test = support.warnings(function() return rs.permutation_test(spec) end)
        local permutation = {}
        for k, permutations in ipairs(null.permutations(plan, 1)) do
          for i, place in ipairs(core.permutation(permutations, 2, #plan.blocks[k])) do
            permutation[plan.blocks[k][i]] = plan.blocks[k][place]
          end
        end
        support.near(plan:mean(plan:scores { permutations = { permutation } }), test.null:get(3, 1), 1e-5)
      end
    end
  end)

  it("rejects about 5% of true nulls", function()
    local random, rejected = rs.random(), 0
    for trial = 1, 1000 do
      local test = rs.permutation_test { random:normal(25, 3), random:normal(25, 2), permutations = 99, seed = trial }
      rejected = rejected + (test.p <= 0.05 and 1 or 0)
    end
    assert.near(50, rejected, 21) -- three binomial standard errors
  end)

  it("gives the same result with any threads and kernel", function()
    local code = "r = rs.random(); t = rs.permutation_test{r:normal(90, 2), r:normal(90, 2)}"
      .. "print(t.p, ('%.9f'):format(t.null:sd()))"
    local alone = support.run { "--threads", "1", "-e", code, env = { REPSPACE_ISA = "generic" } }
    assert.same(alone, support.run { "--threads", "3", "-e", code })
    assert.equal(0, alone.status)
  end)
end)

describe("rs.permutation_test on one group", function()
  it("is the test of two sides, for two members", function()
    local test = rs.permutation_test { { inputs.six_a, inputs.six_b } }
    assert.same({ true, 720 }, { test.exact, test.permutations })
    support.near(answers["mantel.p_greater.six"], test.p)
  end)

  it("moves each member but the first on its own", function()
    -- Of each other member's 24 permutations, the 8 symmetries of a square keep it as it is.
    local corners = rs.space { { 0, 0 }, { 0, 1 }, { 1, 1 }, { 1, 0 } }
    for _, measure in ipairs { "pearson", "tau_b", "cka_linear", "procrustes", "distance_correlation" } do
      local test = rs.permutation_test { { corners, corners, corners }, measure = measure }
      assert.same({ true, 24 * 24 }, { test.exact, test.permutations })
      support.near(1 / 9, test.p)
    end
  end)

  it("gives by sums what comparing afresh gives, with a constant member or one in another order", function()
    local random, ids = rs.random(7), rs.range(1, 24)
    local function space(points, permutation)
      local labels = lists.map(permutation or ids, function(id) return id % 4 end)
      return rs.space(points or random:normal(24, 3), { ids = permutation or ids, labels = labels })
    end
    local group = { space(), space(rs.matrix(24, 2)), space(nil, random:shuffle(ids)), space() }
    for measure in ("pearson spearman cosine whitened_pearson cka cka_linear"):gmatch "%S+" do
      for _, level in ipairs { "all", "prototypes", "within" } do
        local prototypes = level == "prototypes" and "plain" or nil
        local plan = plans.new(plans.options { group, level = level, measure = measure, prototypes = prototypes })
        local by_sums, quick = null.sampler(plan)
        local stubbed = stub(require "repspace.statistics.null_sums", "pooled")
        local afresh = null.sampler(plan)
        stubbed:revert()
        assert.is_true(quick)
        support.near(afresh(null.permutations(plan, 1), 0, 5), (by_sums(null.permutations(plan, 1), 0, 5)), 1e-6)
      end
    end
  end)

  it("rejects about 5% of groups of unrelated members, and finds a weak agreement", function()
    local random, rejected = rs.random(), 0
    local function group(shared)
      return lists.map(rs.range(1, 6), function(i) return rs.space(shared + random:normal(15, 3) ^ (i % 2 + 1)) end)
    end
    for trial = 1, 400 do
      rejected = rejected
        + (rs.permutation_test({ group(0), permutations = 39, seed = trial }).p_points <= 0.05 and 1 or 0)
    end
    assert.near(20, rejected, 13) -- three binomial standard errors
    assert.is_true(rs.permutation_test({ group(random:normal(15, 3) * 1.5), permutations = 999 }).p < 0.01)
  end)

  it("moves the sessions of a subject together", function()
    local random = rs.random(1)
    local spaces = lists.map(rs.range(1, 6), function() return rs.space(random:normal(3, 2)) end)
    local group = rs.spaces(spaces, { properties = { subject = { 1, 1, 2, 2, 3, 3 }, session = { 1, 2, 1, 2, 1, 2 } } })
    assert.equal(6 * 6, rs.permutation_test({ group }).permutations)
  end)

  it("needs two members, and takes no control", function()
    support.fails(function() rs.permutation_test { inputs.a } end, "nothing to compare")
    support.fails(function() rs.permutation_test { { inputs.a, inputs.b }, control = inputs.c } end, "two sides")
  end)
end)

describe("rs.permutation_test over members", function()
  local random = rs.random(1)
  local model = rs.space(random:normal(40, 2)):rdm()
  local group = lists.map(
    { 1, 0.8, 0.1, -0.6 },
    function(weight) return rs.rdm(rs.space(random:normal(40, 10)):rdm():square() + model:square() * weight) end
  )

  it("claims no more than a t test of their scores, or than the permutations alone", function()
    local test, points = rs.permutation_test { group, model }, rs.permutation_test { group, model, over = "points" }
    local scores = rs.compare({ group, model }).matrix
    -- Student's tail for 3 degrees of freedom has a closed form.
    local x = (scores:mean() - test.null:mean()) / (scores:sd() / 2) / math.sqrt(3)
    assert.near(0.5 - (x / (1 + x * x) + math.atan(x)) / math.pi, test.p, 0.01)
    assert.same({ 1e-4, 1e-4, "both", "points" }, { test.p_points, points.p, test.over, points.over })
    assert.matches("over subjects and points (Mantel test)", tostring(test), 1, true)
  end)

  it("does so with a control too", function()
    local test = rs.permutation_test { group, model, control = random:normal(40, 2), method = "plain" }
    assert.is_true(test.p_points < 0.01 and test.p > 0.1)
  end)

  it("allows for subjects beside networks", function()
    local data = rs.dataset {
      inputs = random:normal(40, 3),
      labels = { y = lists.map(rs.range(1, 40), function(i) return i % 2 end) },
    }
    local nets = rs.series { data = data, hidden = 3, repeats = 3, epochs = 0 }
    assert.equal("networks, subjects and points", rs.permutation_test({ nets, group, permutations = 9 }).sampled)
  end)

  it("refuses to generalise over one", function()
    support.fails(function() rs.permutation_test { group[1], model, over = "both" } end, "too few")
  end)
end)
