-- Networks that name hues arrange them on a circle. Do they use it?
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"
local nets =
  rs.series { data = chips, target = "hue", hidden = { 5, 10, 25 }, repeats = 10, scale = "none", seed = seed }

-- The plane of the hue circle was removed from the hidden states, and the rest of each network was run.
-- The plane was found from the training chips, and accuracy was measured on the test chips.
-- The controls were random planes, and the planes of circles with the hues in a shuffled order.
local removal = rs.ablate(nets, { structure = rs.structure.circle(chips.categories.hue), seed = seed })
rs.report("Removing a plane", removal)
local by_width = rs.report("By width", removal:by { "hidden", "removed" })
local bars = rs.plot.bars(by_width, { y = "accuracy", by = "removed", x_label = "hidden units" })
rs.report("Accuracy without a plane", bars)
rs.report("Accuracy lost beyond a shuffled circle's", removal:table "effect")

-- Some order must do the most harm. So the hues' true order was ranked among 39 others, each the same in all networks.
local random, orders, as_harmful = rs.random(seed), 39, 0
local function accuracy_without(hues)
  local circle = rs.structure.circle(hues)
  return rs.ablate(nets, { structure = circle, controls = 1 }):where({ removed = "structure" }).mean
end
local left = accuracy_without(chips.categories.hue)
for _ = 1, orders do
  as_harmful = as_harmful + (accuracy_without(random:shuffle(chips.categories.hue)) <= left and 1 or 0)
end
rs.report("The chance that a shuffled order does as much harm", (as_harmful + 1) / (orders + 1))

-- Each unit in turn was held at its mean.
rs.report("Lesioning one unit", rs.lesion(nets):by("hidden", "drop"))

-- The state was moved in a straight line from the red prototype to the yellow one. On the circle, YR lies between them.
local walk = rs.walk(nets, { from = "R", to = "Y", steps = 10 })
rs.report("The output for YR on the way from R to Y", walk:where { class = "YR" })
local before = rs.walk(nets:untrained(), { from = "R", to = "Y", steps = 2 })
rs.report("The same in untrained networks", before:where { class = "YR" })
rs.report("Every output on the way", rs.plot.lines(walk:table(), { y = "output", by = "class" }))
