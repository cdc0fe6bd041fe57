local bootstrap = require "repspace.statistics.bootstrap"
local fields = require "repspace.base.fields"
local known = require "support.known_answers"
local lists = require "repspace.base.lists"
local plans = require "repspace.similarity.plan"
local rs = require "repspace"
local support = require "support"

local function noisy_copies(points, count, noise, random)
  return lists.map(
    rs.range(1, count),
    function() return rs.space(points + random:normal(points.rows, points.cols) * noise) end
  )
end

local truth = rs.random(9):normal(12, 3)
local group = noisy_copies(truth, 5, 0.5, rs.random(1))

describe("rs.bootstrap", function()
  it("is Student's interval for a group against one model", function()
    local scores, found = rs.compare({ group, truth }).matrix, rs.bootstrap { group, truth, over = "subjects" }
    local reach = 2.7764451051977987 * scores:sd() / math.sqrt(5) -- t(0.975, 4)
    support.near({ scores:mean(), scores:mean() - reach, scores:mean() + reach }, { found.mean, found.low, found.high })
  end)

  it("leaves out whole members of a group, not pairs", function()
    local without = rs.matrix(1, 5, function(_, left_out)
      return rs.compare({ lists.filter(group, function(_, i) return i ~= left_out end) }).mean
    end)
    support.near(without:sd() * 4 / math.sqrt(5), rs.bootstrap({ group, over = "subjects" }).se)
  end)

  it("does not depend on the order of named members", function()
    local named = rs.spaces(noisy_copies(truth, 9, 3, rs.random(4)))
    local mixed = lists.pick(named, { 4, 1, 7, 9, 2, 6, 3, 8, 5 })
    support.near(rs.bootstrap({ named }).se, rs.bootstrap({ mixed }).se)
  end)

  it("pairs the members for a difference", function()
    local other = rs.random(2):normal(12, 3)
    local gaps = rs.compare({ group, truth }).matrix - rs.compare({ group, other }).matrix
    local found = rs.bootstrap { group, truth, minus = { group, other }, over = "subjects" }
    support.near({ gaps:mean(), gaps:sd() / math.sqrt(5) }, { found.mean, found.se })
    assert.is_true(found.p < 0.01)
  end)

  it("allows for members and points unless it is told otherwise, and says so", function()
    assert.matches("over subjects and points %(jackknife%)", tostring(rs.bootstrap { group, truth }))
    assert.same(rs.bootstrap { group, truth, over = "both" }, rs.bootstrap { group, truth })
    assert.equal("points", rs.bootstrap({ group[1], truth }).over)
  end)

  it("is Tukey's jackknife over a few points", function()
    local a, b = group[1]:subset(rs.range(1, 7)), group[2]:subset(rs.range(1, 7))
    local without = rs.matrix(1, 7, function(_, left_out)
      local function others(_, row) return row ~= left_out end
      return rs.compare({ a:subset(others), b:subset(others) }).mean
    end)
    support.near(without:sd() * 6 / math.sqrt(7), rs.bootstrap({ a, b }).se)
  end)

  it("never claims more when it allows for more", function()
    for trial = 1, 40 do
      local random = rs.random(trial)
      local count, size = random:integer(3, 10), random:integer(5, 12)
      local labels = lists.map(rs.range(1, 3 * size), function(row) return row % size + 1 end)
      local points = random:normal(size, 3):slice(labels) + random:normal(3 * size, 3)
      local function copies(number, noise)
        return lists.map(
          noisy_copies(points, number, noise, random),
          function(copy) return rs.space(copy.points, { labels = labels }) end
        )
      end
      local members, models = copies(count, 0.1 * 2 ^ (trial % 7)), copies(3, 0.1 * 3 ^ (trial % 4))
      local measure = ({ "pearson", "spearman", "cosine", "angular_shape" })[trial % 4 + 1]
      local level = trial % 3 == 0 and "prototypes" or "all"
      local function claims(changes)
        local spec = fields.merge({ members, models[1], measure = measure, level = level }, changes)
        local found = rs.bootstrap(spec)
        local gap = rs.bootstrap(fields.merge(spec, { minus = { members, models[2] } }))
        local ranking = rs.rank_models(fields.merge(spec, { [2] = models }))
        local last = lists.positions(ranking.columns).p_ceiling and ranking:column "p_ceiling" or {}
        local bounds = { -found.low, found.high, -gap.low, gap.high, gap.p }
        return rs.matrix { lists.flatten { bounds, ranking:column "p", ranking:column "p_best", last } }
      end
      local all = claims {}
      for _, less in ipairs {
        { over = "subjects" },
        { over = "points" },
        level ~= "all" and { fixed = "categories" } or nil,
      } do
        assert.is_true((all - claims(less)):min() > -1e-12, trial)
      end
    end
  end)

  it("gives the same interval over many points from sums as from comparing afresh", function()
    local random = rs.random(6)
    local points = random:normal(210, 3)
    local many = noisy_copies(points, 3, 1, random)
    many[4], many[5] = rs.space(points * 0), rs.space(rs.matrix(210, 1, function(row) return row == 7 and 1 or 0 end))
    local function check(spec, tolerance)
      support.warnings(function()
        local quick, scored = rs.bootstrap(spec), bootstrap.score(plans.options(spec))
        scored.plan.measure = fields.merge(scored.plan.measure, { form = false })
        local slow = bootstrap.interval({ scored }, { confidence = 0.95, seed = 1 })
        support.near({ slow.low, slow.high }, { quick.low, quick.high }, tolerance)
      end)
    end
    for _, second in ipairs { points * 1e100, points + 1e4 } do
      check({ lists.head(many, 4), second }, 1e-9)
      check({ many, second }, 1e-9)
      check({ lists.head(many, 4), second, measure = "cosine" }, 1e-9)
    end
    check({ lists.head(many, 3) }, 1e-9)
    check({ lists.head(many, 2), { points, many[3] }, paired = true }, 1e-9)
    check({ many[1], points, measure = "spearman" }, 0.005) -- The sums keep the ranks among all the points.
  end)

  it("counts a subject once, whatever its sessions and layers", function()
    local copies, subject = noisy_copies(truth, 8, 0.5, rs.random(2)), { 1, 1, 2, 2, 3, 3, 4, 4 }
    local rdms = lists.map(copies, function(copy) return copy:rdm() end)
    local sessions = rs.rdms(rdms, { properties = { subject = subject, session = { 1, 2, 1, 2, 1, 2, 1, 2 } } })
    local found = rs.bootstrap { sessions, truth }
    assert.equal(3, found.df)
    assert.matches("8 RDMs pooled into 4", tostring(found))
    support.near(rs.bootstrap({ sessions:mean_by "subject", truth }).low, found.low)
    local layers = rs.spaces(copies, { properties = { subject = subject, layer = { 1, 2, 1, 2, 1, 2, 1, 2 } } })
    local means = rs.compare({ layers, truth }).matrix:reshape(4, 2):mean(2)
    support.near(means:sd() / 2, rs.bootstrap({ layers, truth, over = "subjects" }).se)
    -- Listing each subject's one RDM as two layers adds nothing.
    local twice =
      rs.spaces(lists.pick(copies, subject), { properties = { subject = subject, layer = { 1, 2, 1, 2, 1, 2, 1, 2 } } })
    local model = { truth:slice(nil, 1) }
    support.near(
      rs.rank_models({ lists.head(copies, 4), model }):column "p_ceiling",
      rs.rank_models({ twice, model }):column "p_ceiling",
      1e-9
    )
  end)

  it("counts a subject's pairs once, whichever side names the sessions", function()
    local properties = { subject = { 1, 1, 2, 2, 3, 3 }, session = { 1, 2, 1, 2, 1, 2 } }
    local bare, spaces = noisy_copies(truth, 6, 0.5, rs.random(3)), noisy_copies(truth, 6, 0.5, rs.random(2))
    local named = rs.rdms(lists.map(spaces, function(each) return each:rdm() end), { properties = properties })
    local means = rs.matrix(
      3,
      2,
      function(s, k) return rs.compare({ bare[2 * s + k - 2], spaces[2 * s + k - 2] }).mean end
    )
    for _, spec in ipairs { { bare, named }, { named, bare } } do
      local found = rs.bootstrap(fields.merge(spec, { paired = true, over = "subjects" }))
      support.near({ means:mean(2):sd() / math.sqrt(3), 2 }, { found.se, found.df })
    end
  end)

  it("has fewer degrees of freedom where some subjects have more members", function()
    local properties = { subject = { 1, 1, 1, 2, 3, 4 }, session = { 1, 2, 3, 1, 1, 1 } }
    local uneven = rs.spaces(noisy_copies(truth, 6, 0.5, rs.random(2)), { properties = properties })
    support.near(6 ^ 2 / (9 + 1 + 1 + 1) - 1, rs.bootstrap({ uneven, truth }).df)
    local ranking = rs.rank_models { uneven, { truth } }
    support.near({ rs.noise_ceiling({ uneven }).upper }, ranking:column "ceiling_upper")
    -- The upper bound is the root of the mean of all the members' correlations, each one's with itself included.
    support.near(math.sqrt(rs.compare({ uneven }).matrix:mean()), rs.noise_ceiling({ uneven }).upper)
  end)

  it("adds Nadeau and Bengio's term for networks that share training rows", function()
    local data = rs.dataset { inputs = truth, labels = { kind = { 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3 } } }
    local nets = rs.series { data = data, hidden = 3, repeats = 4, epochs = 2, split = { 0.75, 0, 0.25 } }
    local bare = lists.map(nets, function(net) return net:space().points end)
    local added = rs.compare({ nets, truth }).sd ^ 2 * 3 / 9
    support.near(rs.bootstrap({ bare, truth }).se ^ 2 + added, rs.bootstrap({ nets, truth }).se ^ 2)
  end)

  it("is unbounded over too few categories", function()
    local three = lists.map(
      group,
      function(each) return rs.space(each.points, { labels = { 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3 } }) end
    )
    local warnings, found = support.warnings(function() return rs.bootstrap { three, level = "prototypes" } end)
    assert.same({ -1, 1 }, { found.low, found.high })
    assert.matches('fixed = "categories"', warnings[1])
  end)

  it("does not resample a member with no score", function()
    local with_dead = { rs.space(truth * 0), table.unpack(group) }
    local _, found = support.warnings(function() return rs.bootstrap { with_dead, truth } end)
    local alive = rs.bootstrap { group, truth }
    support.near({ alive.low, alive.high, alive.df }, { found.low, found.high, found.df })
  end)

  it("holds a list of models fixed against networks", function()
    local data = rs.dataset { inputs = truth, labels = { kind = { 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3 } } }
    local nets = rs.series { data = data, target = "kind", hidden = 3, repeats = 4, epochs = 2, split = { 1, 0, 0 } }
    local means = rs.compare({ nets, group }).matrix:mean(2)
    support.near(means:sd() / 2, rs.bootstrap({ nets, group, over = "networks" }).se)
    local ann = rs.spaces({ truth }, { properties = { subject = "ann" } })
    assert.equal("networks and points", rs.bootstrap({ nets, ann }).sampled)
    assert.equal("subjects and points", rs.bootstrap({ group, nets[1] }).sampled)
    assert.equal("subjects and points", rs.permutation_test({ group, nets[1], permutations = 9 }).sampled)
  end)

  it("says when there is nothing to resample", function()
    support.fails(function() rs.bootstrap { group[1], truth, over = "networks" } end, 'use over = "points"')
    support.fails(function() rs.bootstrap { { group[1], group[2] } } end, "no interval")
  end)
end)

describe("fixed categories", function()
  local kinds = { 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4 }
  local data = rs.dataset { inputs = truth, labels = { kind = kinds }, fixed = "kind" }
  local line, recipe =
    rs.structure.line(rs.range(1, 4)),
    { data = data, target = "kind", hidden = 3, repeats = 3, epochs = 2, split = { 1, 0, 0 } }

  it("have their rows resampled, and the result says so", function()
    local found = rs.bootstrap { data, line, level = "prototypes" }
    assert.matches("over rows, with kind fixed", tostring(found))
    local without = rs.matrix(1, 12, function(_, left_out)
      return rs.compare({ data:subset(function(_, row) return row ~= left_out end), line, level = "prototypes" }).mean
    end)
    support.near(without:sd() * 11 / math.sqrt(12), found.se)
    support.near(found.se, rs.bootstrap({ data:with_fixed {}, line, level = "prototypes", fixed = "categories" }).se)
    support.near(found.se, rs.bootstrap({ data:space():prototypes(), line }).se)
  end)

  it("are resampled after all if one has a single row, whose error nothing shows", function()
    local space = rs.space(truth, { labels = { 1, 2, 3, 4, 2, 3, 4, 2, 3, 4, 5, 5 } })
    local spec = { space, rs.structure.line(rs.range(1, 5)), level = "prototypes" }
    local warnings, found = support.warnings(
      function() return rs.bootstrap(fields.merge(spec, { fixed = "categories" })) end
    )
    assert.matches('"1" has too few rows', warnings[1])
    assert.same(rs.bootstrap(spec), found)
    local without = { space, rs.structure.line(rs.range(2, 5)), level = "prototypes", overlap = true }
    assert.equal("rows", rs.bootstrap(fields.merge(without, { fixed = "categories" })).sampled)
  end)

  it("leave only the members of RDMs", function()
    local rdms = lists.map(group, function(each) return each:rdm() end)
    local found = rs.bootstrap { rdms, truth, fixed = "categories" }
    assert.same({ "subjects", "categories" }, { found.over, found.fixed })
    support.near(rs.bootstrap({ rdms, truth, over = "subjects" }).low, found.low)
    support.fails(function() rs.bootstrap { rdms[1], truth, fixed = "categories" } end, "only members")
  end)

  it("last through subsets, labels, stores and files, and change no network", function()
    assert.same({ "kind" }, lists.copy(data:subset(rs.range(1, 8)):with_label("other", rs.range(1, 8)).fixed))
    assert.is_nil(data:with_label("kind", rs.range(1, 12)).fixed)
    local folder = support.folder()
    local plain = rs.series(fields.merge(recipe, { data = data:with_fixed {}, store = folder }))
    local nets = rs.series(fields.merge(recipe, { store = folder }))
    assert.equal(plain[1].digest, rs.series(recipe)[1].digest)
    nets:save(folder .. "/nets.npz")
    for _, series in ipairs { nets, rs.load_series(folder .. "/nets.npz") } do
      assert.equal("networks and rows", rs.controls({ series, line, level = "prototypes" }).sampled)
    end
    assert.equal("networks, rows and categories", rs.bootstrap({ plain, line, level = "prototypes" }).sampled)
  end)
end)

describe("rs.noise_ceiling", function()
  local rdms = lists.map(known.inputs.five_rdms, function(values) return rs.rdm(values) end)

  it("names a member whose distances are undefined", function()
    local points = rs.matrix { { 0, 0 }, { 1, 2 }, { 3, 1 }, { 2, 5 } }
    local spec = { { points + 1, points, points + 2 }, measure = "spearman", metric = "cosine" }
    support.fails(function() rs.noise_ceiling(spec) end, "member 2 are undefined")
  end)

  for _, measure in ipairs { "pearson", "cosine", "spearman" } do
    it("agrees with rsatoolbox by " .. measure, function()
      local ceiling = rs.noise_ceiling { rdms, measure = measure }
      support.near(known.answers["noise_ceiling." .. measure], { ceiling.lower, ceiling.upper }, 1e-9)
    end)
  end
end)

describe("rs.rank_models", function()
  local subjects = noisy_copies(truth, 12, 0.3, rs.random(3))

  it("keeps models fixed, once it is told which they are", function()
    local two = noisy_copies(truth, 2, 1, rs.random(4))
    local warnings, unsure = support.warnings(function() return rs.bootstrap { subjects, two, over = "subjects" } end)
    assert.matches('fixed = "second"', warnings[1])
    assert.equal(rs.bootstrap({ subjects, two, over = "networks" }).se, unsure.se)
    local means = rs.compare({ subjects, two }).matrix:mean(2)
    local se = math.sqrt(((means - means:mean()) ^ 2):sum() / 11 / 12)
    support.near(se, rs.bootstrap({ subjects, two, fixed = { "second", "categories" } }).se)
    support.near(se, rs.bootstrap({ two, subjects, fixed = "first", over = "subjects" }).se)
  end)

  it("puts a constant model last, with NaN and a warning", function()
    local flat = rs.rdm(rs.space(truth):rdm().values * 0 + 1)
    local warnings, ranking = support.warnings(
      function() return rs.rank_models { subjects, { flat = flat, truth = truth } } end
    )
    assert.same({ "truth", "flat" }, ranking:column "model")
    assert.is_true(ranking.rows[2][2] ~= ranking.rows[2][2])
    assert.matches('"flat"', warnings[1])
  end)

  it("leaves a constant member out of the ceiling too", function()
    local alive, model = lists.head(subjects, 4), { truth:slice(nil, 1) }
    local _, ranking = support.warnings(
      function() return rs.rank_models { { rs.space(truth * 0), table.unpack(alive) }, model } end
    )
    local expected = rs.rank_models { alive, model }
    for _, column in ipairs { "low", "p_ceiling", "ceiling_lower" } do
      support.near(expected:column(column), ranking:column(column))
    end
  end)

  it("writes a ceiling as one row", function()
    local path, ceiling = support.folder() .. "/ceiling.csv", rs.noise_ceiling { subjects }
    rs.write(path, ceiling)
    assert.same({ { 12, ceiling.lower, ceiling.upper } }, rs.read(path).inputs:totable())
  end)
  local models = { right = truth, half = truth:slice(nil, 1), wrong = rs.random(4):normal(12, 3) }

  it("puts the true model first, at the ceiling", function()
    local ranking = rs.rank_models { subjects, models, over = "subjects" }
    assert.same({ "right", "half", "wrong" }, ranking:column "model")
    support.near(rs.bootstrap({ subjects, models.half, over = "subjects" }).low, ranking:column("low")[2])
    support.near(rs.noise_ceiling({ subjects }).upper, ranking:column("ceiling_upper")[1])
    assert.is_true(ranking:column("p_ceiling")[1] > 0.05 and ranking:column("p_ceiling")[2] < 0.001)
    assert.is_true(ranking:column("p")[1] < 0.001 and ranking:column("p_best")[2] < 0.001)
  end)

  it("gives each model the interval and the test of rs.bootstrap", function()
    local ranking = rs.rank_models { subjects, models, measure = "spearman" }
    support.near(rs.bootstrap({ subjects, models.half, measure = "spearman" }).low, ranking:column("low")[2])
    local gap = rs.bootstrap { subjects, truth, minus = { subjects, models.wrong }, measure = "spearman" }
    local less = rs.bootstrap { subjects, truth, minus = { subjects, models.half }, measure = "spearman" }
    support.near(3 * math.min(gap.p, less.p), rs.matrix({ ranking:column "p_best" }):min())
    assert.matches("over subjects and points %(jackknife%)", tostring(ranking))
  end)

  it("tests the ceiling by leaving each member out of the pool too", function()
    local five = lists.head(subjects, 5)
    local function gap(some) return rs.noise_ceiling({ some }).lower - rs.compare({ some, models.half }).mean end
    local without = rs.matrix(1, 5, function(_, out)
      return gap(lists.filter(five, function(_, i) return i ~= out end))
    end)
    local t = gap(five) / (without:sd() * 4 / math.sqrt(5))
    local found = rs.rank_models({ five, { models.half }, over = "subjects" }):column "p_ceiling"
    support.near({ require("repspace.core.statistics").student_tail(t, 4) }, found, 1e-9)
  end)

  it(
    "corrects by Holm's method",
    function() support.near({ 0.06, 0.03, 0.06 }, require("repspace.statistics.interval").holm { 0.04, 0.01, 0.03 }) end
  )

  it("finds nothing in noise, even by a measure that is never near zero", function()
    local noise = noisy_copies(truth * 0, 12, 1, rs.random(5))
    for _, measure in ipairs { "pearson", "cosine" } do
      assert.is_true(rs.matrix({ rs.rank_models({ noise, models, measure = measure }):column "p" }):min() > 0.05)
    end
  end)
end)
