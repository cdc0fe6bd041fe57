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

-- A polytope is disjunctive if a set of digits has a greater share than any one. The control learned shuffled labels.
-- Each disjunction is tested over images; the intervals of their fractions are over networks alone.
local function disjunctive(series)
  return rs.measure(series, function(net)
    local function fraction(content)
      local regions, visited, sets = rs.polytopes(net, { samples = "test", content = content }), 0, 0
      for i, size in ipairs(regions:disjunctions():column "size") do
        visited, sets = visited + math.min(regions[i].count, 1), sets + (size > 1 and 1 or 0)
      end
      return sets / visited
    end
    return { credited = fraction "tested", apparent = fraction "plain", accuracy = net.accuracy.test }
  end, { range = { 0, 1 }, over = "networks" }):by("hidden", "credited")
end
local by_width = rs.report("The fraction of polytopes that are disjunctive", disjunctive(nets))
local mixed_up = digits:with_label("digit", rs.random(seed):shuffle(digits.labels.digit))
rs.report("The same with shuffled labels", disjunctive(nets:with { data = mixed_up }))
rs.report(
  "Disjunctions by width",
  rs.plot.bars(by_width, { y = "credited", x_label = "hidden units", y_label = "disjunctive polytopes" })
)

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
