-- What does a face network take each person to look like? Needs the data set cafe.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local faces = rs.dataset "cafe"
local nets = rs.series {
  data = faces,
  target = "person",
  hidden = { 5, 20, 80 },
  repeats = 5,
  split = { 0.5, 0.1, 0.4 },
  stratify = true,
  seed = seed,
}

-- Each person's mean face among the test images, less their grand mean,
-- was correlated with that person's filter and pattern, which come from the training images alone.
rs.report("Filters", rs.match_means(nets, { of = "filters" }):by "hidden")
rs.report("Patterns", rs.match_means(nets, { of = "patterns" }):by "hidden")
rs.report("Patterns, untrained", rs.match_means(nets:untrained(), { of = "patterns" }):by "hidden")
rs.report("The training images' means, with no network", rs.match_means(nets, { of = "means" }):by "hidden")

-- Filters and patterns are images.
rs.report("One 80-unit network's filters", rs.plot.images(rs.filters(nets[#nets])))
rs.report("Its patterns", rs.plot.images(rs.patterns(nets[#nets])))
