-- Is it really a circle, and is the order of the hues the best one?
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"
local nets = rs.series { data = chips, target = "hue", hidden = rs.range(5, 25), scale = "none", seed = seed }

-- Munsell's order was ranked among all the ways to put ten hues around a circle. The circle was then set against
-- a line, and against a simplex, in which all hues are equally far apart.
local trained = rs.report("Trained networks", rs.circularity { nets, seed = seed })
rs.report("The same networks before training", rs.circularity { nets:untrained(), seed = seed })

local orderings = rs.plot.histogram(trained.scores, {
  title = ("Munsell's order scores %.2f"):format(trained.score),
  x_label = "r with the circle, for every order",
})
local shapes = rs.plot.bars(trained.shapes, { title = "Rival shapes", y_label = "cosine of the distances" })
rs.report("Orders and shapes", rs.plot.grid { orderings, shapes })
