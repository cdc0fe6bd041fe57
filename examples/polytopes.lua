-- Does each region of hidden space carry information about the class that it signals? (Azhar 2016)
-- Needs the data set spectf.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- The toy network has two hidden units, whose weights to the output are 2 and 3, and a bias of 0.3.
-- Its states are not published; these are made to have the joint table below.
local units = rs.matrix {
  { -0.8, -0.6, -0.1, 0.4, -0.4, -0.5, 0.2, 0.7, 0.8, 0.1 },
  { -0.6, 0.0, -0.7, -0.8, -0.3, 0.8, 0.2, 0.9, -0.1, 0.7 },
}
local states = rs.space(units:t(), { labels = { "x1", "x1", "x1", "x1", "x2", "x2", "x2", "x2", "x2", "x2" } })
local toy = rs.polytopes(states, { weights = { { 2 }, { 3 } }, biases = { 0.3 }, box = { -1, 1 }, content = "plain" })
rs.report("Figure 2: the toy network's polytopes", rs.plot.polytopes(toy))

-- The four worked tables start from Azhar's own counts, so they check only the formula.
-- Rows are classes and columns are polytopes.
local worked = rs.table { columns = { "table", "class", "polytope", "share", "published" } }
for _, case in ipairs {
  { "toy", { { 0.4, 0 }, { 0.1, 0.5 } }, { { 0.400, 0.0 }, { -0.158, 0.368 } } },
  { "sums", { { 0.49, 0 }, { 0, 0.51 } }, { { 0.504, 0.0 }, { 0.0, 0.495 } } },
  { "sonar", { { 110, 1 }, { 5, 92 } }, { { 0.445, -0.027 }, { -0.082, 0.480 } } },
  { "spectf", { { 49, 6 }, { 1, 211 } }, { { 0.413, -0.065 }, { -0.020, 0.231 } } },
} do
  local shares = rs.information(case[2], { content = "plain" }).shares
  for x = 1, 2 do
    for y = 1, 2 do
      worked:add { case[1], x, y, shares:get(x, y), case[3][x][y] }
    end
  end
end
rs.report("Shares of the mutual information, in bits", worked)

-- The tasks were the sign of a sum of five to nine inputs, sonar echoes, and cardiac images.
local tasks = {}
for inputs = 5, 9 do
  table.insert(tasks, { data = rs.sum_task(inputs, { seed = seed }), target = "sign" })
end
table.insert(tasks, { data = rs.dataset "sonar", target = "class" })
table.insert(tasks, { data = rs.dataset "spectf", target = "class" })

-- Twenty networks each of 2, 3 and 4 hidden units, with one tanh output, learned all the data of each task.
-- A network has learned if the area under its ROC curve is at least 0.9.
local function learned(net) return net.auc >= 0.9 end

local function azhars_series(data, target, changes)
  return rs.series {
    data = data,
    target = target,
    hidden = { 2, 3, 4 },
    repeats = 20,
    output = "tanh",
    split = changes.split or { 1, 0, 0 },
    accept = changes.accept,
    seed = seed,
  }
end

-- Content was judged by Azhar's plain definition, on the samples that were learned.
local PLAIN = { content = "plain" }
local function right_content(net) return rs.polytopes(net, PLAIN).faithful end
local function no_error(net) return net.accuracy.all == 1 end

local function count(nets, holds)
  local found = 0
  for _, net in ipairs(nets) do
    found = found + (holds(net) and 1 or 0)
  end
  return found
end

local function with_totals(counts)
  local totals = { "all" }
  for column = 2, #counts.columns do
    totals[column] = math.floor(rs.matrix({ counts:column(column) }):sum())
  end
  return counts:add(totals)
end

local function study(series_of)
  local counts = rs.table { columns = { "task", "networks", "learned", "right content", "no error" } }
  for _, task in ipairs(tasks) do
    local nets = series_of(task)
    counts:add { task.data.name, #nets, count(nets, learned), count(nets, right_content), count(nets, no_error) }
  end
  return with_totals(counts)
end
rs.report("With no retraining", study(function(task) return azhars_series(task.data, task.target, {}) end))
rs.report(
  "Retrained until they learn (published: all 420 learn, and have the right content)",
  study(function(task)
    task.nets = azhars_series(task.data, task.target, { accept = learned })
    return task.nets
  end)
)

-- The control is ours: the same recipe, on labels that were shuffled and so mean nothing.
rs.report(
  "Shuffled labels, with no retraining",
  study(function(task)
    local labels = rs.random(seed):fork(task.data.name):shuffle(task.data.labels[task.target])
    task.shuffled = task.data:with_label(task.target, labels)
    return azhars_series(task.shuffled, task.target, {})
  end)
)

-- Held-out samples tell the two apart. These networks kept 30% of the rows for the default test of content.
local held_out = rs.table { columns = { "task", "networks", "true labels", "shuffled labels" } }
for _, task in ipairs(tasks) do
  local function faithful(data)
    local nets = azhars_series(data, task.target, { split = { 0.6, 0.1, 0.3 } })
    return count(nets, function(net) return rs.polytopes(net).faithful end)
  end
  held_out:add { task.data.name, #task.nets, faithful(task.data), faithful(task.shuffled) }
end
rs.report("Networks that are faithful on held-out samples", with_totals(held_out))

-- Figures 4 to 9 show all twenty networks of two units and of three, for the sum of five inputs and both real tasks.
local figure = 4
for _, task in ipairs { tasks[1], tasks[6], tasks[7] } do
  for hidden = 2, 3 do
    local twenty = task.nets:where(function(net) return net.hidden == hidden end)
    rs.report(("Figure %d: %s, %d units"):format(figure, task.data.name, hidden), rs.plot.polytopes(twenty))
    figure = figure + 1
  end
end

-- Content survives misclassification, and the disjunction of all classes says nothing.
local regions = rs.polytopes(tasks[7].nets[1], PLAIN)
rs.report("One cardiac network", regions)
rs.report("Share of either class with its first polytope (published: 0)", regions:share(regions.classes, 1))

-- With two thresholds, states between them signal neither class.
rs.report(
  "The same with thresholds of -0.999 and 0.999",
  rs.polytopes(tasks[7].nets[1], { thresholds = { -0.999, 0.999 }, content = "plain" })
)
