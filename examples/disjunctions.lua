-- Can a polytope say more about a set of classes than about any one? Azhar (2016, note 1) leaves this open.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Networks too narrow to tell ten digits apart, and wider ones, learned half of the images. The rest were counted.
local digits = rs.dataset "digits"
local nets = rs.series {
  data = digits,
  target = "digit",
  hidden = { 1, 2, 3, 10 },
  repeats = 10,
  split = { 0.5, 0.1, 0.4 },
  seed = seed,
}
rs.report("The polytopes of a one-unit network", rs.polytopes(nets[1], { samples = "test" }):disjunctions())

-- A polytope is disjunctive if its best set has more than one class.
local disjunctive = rs.measure(nets, function(net)
  local sizes, visited, sets = rs.polytopes(net, { samples = "test" }):disjunctions():column "size", 0, 0
  for _, size in ipairs(sizes) do
    visited, sets = visited + math.min(size, 1), sets + (size > 1 and 1 or 0)
  end
  return { disjunctive = sets / visited, accuracy = net.accuracy.test }
end, { range = { 0, 1 } })
local by_width = rs.report("The fraction of polytopes that are disjunctive", disjunctive:by("hidden", "disjunctive"))
rs.report("Disjunctions by width", rs.plot.bars(by_width, { y = "disjunctive", x_label = "hidden units" }))

-- Few samples show information where there is none, so content is tested by permutation.
-- These networks learned 200 images: one with their own labels, and one with the labels shuffled.
local few = digits:subset(rs.range(1, 200))
local shuffled = few:with_label("digit", rs.random(seed):shuffle(few.labels.digit))
local nulls = {}
for i, data in ipairs { few, shuffled } do
  local labels = i == 1 and "True labels" or "Shuffled labels"
  local net = rs.series({ data = data, target = "digit", hidden = 10, split = { 0.7, 0, 0.3 }, seed = seed })[1]
  local test = rs.report(labels .. ", on unseen images", rs.polytopes(net):test { seed = seed })
  nulls[i] = rs.plot.null(test, { title = labels })
end
rs.report("Information beside chance", rs.plot.grid(nulls))
