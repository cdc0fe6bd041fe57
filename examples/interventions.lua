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
rs.report("Accuracy lost beyond a random plane's", removal:table "effect")

-- Each unit in turn was held at its mean.
rs.report("Lesioning one unit", rs.lesion(nets):by("hidden", "drop"))

-- The state was moved in a straight line from the red prototype to the yellow one. On the circle, YR lies between them.
local walk = rs.walk(nets, { from = "R", to = "Y", steps = 10 })
rs.report("The output for YR on the way from R to Y", walk:where { class = "YR" })
rs.report("Every output on the way", rs.plot.lines(walk:table(), { y = "output", by = "class" }))
