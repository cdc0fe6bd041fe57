-- By simulation: how often the permutation test rejects a true null, and how often 95% intervals hold the truth.
-- usage: repspace bench/coverage.lua [TRIALS]
local lists = require "repspace.base.lists"
local rs = require "repspace"

local trials = tonumber(arg[1]) or 1000
local fixed = rs.random(0):normal(30, 3)

local function copies(points, count, noise, random)
  return lists.map(rs.range(1, count), function() return rs.space(points + random:normal(points.rows, 3) * noise) end)
end

-- The truth is the mean score over ten times as many other draws.
local function coverage(draw, over)
  local function mean(trial) return rs.compare(draw(rs.random(-trial))).mean end
  local truth = lists.mean(lists.map(rs.range(1, 10 * trials), mean))
  local held = lists.filter(rs.range(1, trials), function(trial)
    local spec = draw(rs.random(trial))
    spec.over = over
    local found = rs.bootstrap(spec)
    return found.low <= truth and truth <= found.high
  end)
  return 100 * #held / trials
end

local NOISES = { 0.2, 0.6, 1.5, 1000 }
local covered = rs.table { columns = { "over", "design", "close", "related", "faint", "unrelated" }, digits = 1 }
local function add(over, design, draw)
  local function at(noise)
    return coverage(function(random) return draw(random, noise) end, over)
  end
  covered:add { over, design, table.unpack(lists.map(NOISES, at)) }
end

for _, count in ipairs { 5, 20 } do
  add(
    "subjects",
    count .. " among themselves",
    function(random, noise) return { copies(fixed, count, noise, random) } end
  )
  add(
    "subjects",
    count .. " against a model",
    function(random, noise) return { copies(fixed, count, noise, random), fixed } end
  )
end
add(
  "subjects",
  "20 against 20",
  function(random, noise) return { copies(fixed, 20, noise, random), copies(fixed, 20, noise, random) } end
)
for _, count in ipairs { 30, 100 } do
  add(
    "points",
    count .. " points",
    function(random, noise) return copies(random:normal(count, 3), 2, noise, random) end
  )
end
add("both", "20 of 30 points", function(random, noise) return { copies(random:normal(30, 3), 20, noise, random) } end)
rs.report("Coverage of 95% intervals, %", covered)

local rejected = lists.filter(rs.range(1, 10 * trials), function(trial)
  local random = rs.random(trial)
  return rs.permutation_test({ random:normal(30, 3), random:normal(30, 3), permutations = 199, seed = trial }).p <= 0.05
end)
rs.report("True nulls rejected at 0.05, %", 10 * #rejected / trials)
