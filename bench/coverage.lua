-- Do the tests reject 5% of true nulls, and do 95% intervals hold the truth 95% of the time?
-- usage: repspace bench/coverage.lua [TRIALS [SEED [PATTERN]]]
local lists = require "repspace.base.lists"
local rs = require "repspace"

local trials, seed, pattern = tonumber(arg[1]) or 1000, tonumber(arg[2]) or 1, arg[3] or ""
local DIMENSIONS = 3

-- Two or more noisy views of the same points. With much noise they are unrelated.
local function views(points, count, noise, random)
  return lists.map(
    rs.range(1, count),
    function() return rs.space(points + random:normal(points.rows, points.cols) * noise) end
  )
end

local function cloud(random, count) return random:normal(count, DIMENSIONS) end

local function labelled(random, count)
  return rs.space(cloud(random, count), { labels = lists.map(rs.range(1, count), function(i) return i % 6 end) })
end

-- Each gives a test whose null is true.
local tests = {}

for _, measure in ipairs { "pearson", "spearman", "cosine" } do
  local name = measure .. ", 30 points"
  tests[name] = function(random) return { cloud(random, 30), cloud(random, 30), measure = measure } end
end
for _, level in ipairs { "prototypes", "within" } do
  tests[level .. ", 6 categories of 6"] = function(random)
    return { labelled(random, 36), labelled(random, 36), level = level }
  end
end
tests["10 alike networks against a model"] = function(random)
  return { views(cloud(random, 30), 10, 0.5, random), cloud(random, 30) }
end
tests["one group of 8 unrelated members"] = function(random) return { views(cloud(random, 20) * 0, 8, 1, random) } end
tests["one group, unrelated within 6 categories"] = function(random)
  return { { labelled(random, 36), labelled(random, 36), labelled(random, 36) }, level = "within" }
end

-- Two sides are alike only through the control. Their squared distances are linear in its own, on average, so their
-- true partial correlation is 0. That of the plain distances is slightly more.
for _, metric in ipairs { "sqeuclidean", "euclidean" } do
  local function add(name, count, members, noise)
    tests[("partial, %s, %s, noise %g"):format(metric, name, noise)] = function(random)
      local control = cloud(random, count)
      return {
        views(control, members, noise, random),
        views(control, 1, noise, random),
        control = control,
        method = "plain",
        metric = metric,
      }
    end
  end
  for _, noise in ipairs { 0.3, 1 } do
    for _, count in ipairs { 10, 30, 100 } do
      add(count .. " points", count, 1, noise)
    end
    add("30 points, 10 networks", 30, 10, noise)
  end
end

-- Each draws afresh only what its interval is over.
local intervals = {}
local stimuli, rival = cloud(rs.random(seed):fork "stimuli", 20), cloud(rs.random(seed):fork "rival", 20)

for _, noise in ipairs { 0.2, 1, 3, 100 } do
  local function add(name, make) intervals[("%s, noise %g"):format(name, noise)] = make end
  for _, count in ipairs { 5, 20 } do
    add(count .. " networks with each other", function(random) return { views(stimuli, count, noise, random) } end)
  end
  add("20 networks against a model", function(random) return { views(stimuli, 20, noise, random), stimuli } end)
  add("20 networks against 20", function(random)
    local first = views(stimuli, 20, noise, random)
    return { first, views(stimuli, 20, noise, random), fixed = "neither" }
  end)
  add("20 networks, one model less another", function(random)
    local nets = views(stimuli, 20, noise, random)
    return { nets, stimuli, minus = { nets, rival } }
  end)
  for _, count in ipairs { 30, 100 } do
    add(count .. " points", function(random)
      local pair = views(cloud(random, count), 2, noise, random)
      return { pair[1], pair[2], over = "points" }
    end)
  end
  add("30 points, one score less another", function(random)
    local a, b, c = table.unpack(views(cloud(random, 30), 3, noise, random))
    return { a, b, minus = { a, c }, over = "points" }
  end)
  add(
    "20 networks with each other, and 30 points",
    function(random) return { views(cloud(random, 30), 20, noise, random), over = "both" } end
  )
  add("20 networks against a model, and 30 points", function(random)
    local points = cloud(random, 30)
    return { views(points, 20, noise, random), points, over = "both" }
  end)
end

local function percent(items, holds) return 100 * #lists.filter(items, holds) / #items end

local function rejected(make, random)
  return percent(rs.range(1, trials), function(trial)
    local spec = make(random:fork(trial))
    spec.permutations, spec.seed = 199, trial
    return rs.permutation_test(spec).p <= 0.05
  end)
end

-- The truth is the mean score over all the trials, which is far surer than any one of them.
local function covered(make, random)
  local found = lists.map(rs.range(1, trials), function(trial) return rs.bootstrap(make(random:fork(trial))) end)
  local truth = lists.mean(lists.map(found, function(interval) return interval.mean end))
  return percent(found, function(interval) return interval.low <= truth and truth <= interval.high end)
end

local function report(title, cases, measure)
  local results = rs.table { columns = { "case", "%", "standard error" }, digits = 1 }
  for _, name in ipairs(lists.sorted_keys(cases)) do
    if name:find(pattern) then
      local share = measure(cases[name], rs.random(seed):fork(name))
      results:add { name, share, math.sqrt(share * (100 - share) / trials) }
    end
  end
  if #results > 0 then rs.report(("%s, in %d trials"):format(title, trials), results) end
end

report("True nulls rejected at 5%", tests, rejected)
report("Truths inside the 95% interval", intervals, covered)
