-- What do the weights represent, at any width? Townsend (2023, section 4.1) leaves this open.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Networks of 2 to 25 hidden units learned to name ten Munsell hues, from half of the chips.
local chips = rs.dataset "munsell"
local nets = rs.series {
  data = chips,
  target = "hue",
  hidden = { 2, 3, 5, 10, 25 },
  repeats = 5,
  scale = "none",
  split = { 0.5, 0.1, 0.4 },
  stratify = true,
  seed = seed,
}

-- Each hue's mean test spectrum, less the grand mean, was correlated with three readings of the weights:
-- the best fan-in, its filter (what the network listens for) and its pattern (what it takes the hue to look like).
local likeness = rs.table { columns = { "weights", "networks", "r", "low", "high" } }
for _, reading in ipairs { "fan_ins", "filters", "patterns" } do
  local trained, untrained = rs.match_means(nets, { of = reading }), rs.match_means(nets:untrained(), { of = reading })
  likeness:add { reading, "trained", trained.mean, trained.low, trained.high }
  likeness:add { reading, "untrained", untrained.mean, untrained.low, untrained.high }
end
-- The baseline needs no network: it is each hue's mean spectrum among the training chips.
local baseline = rs.match_means(nets, { of = "means" })
likeness:add { "training means", "none", baseline.mean, baseline.low, baseline.high }
rs.report("Likeness to the hues' mean spectra", likeness)
rs.report("Patterns, by width", rs.match_means(nets, { of = "patterns" }):by "hidden")
local widest = nets[#nets]
local readings = { widest, rs.filters(widest), rs.patterns(widest), x_label = "wavelength (nm)" }
rs.report("The three readings of a 25-unit network", rs.plot.fan_ins(readings))

-- Filters and patterns have one point for each hue whatever the width, so any two networks can be compared.
rs.report("Filters, between networks", rs.compare_weights(nets, { of = "filters" }))
rs.report("Patterns, between networks", rs.compare_weights(nets, { of = "patterns" }))
rs.report("Patterns, between untrained networks", rs.compare_weights(nets:untrained(), { of = "patterns" }))

-- Patterns are defined for images too, and through two layers of another kind of unit.
local digits = rs.dataset "digits"
local deep =
  rs.series { data = digits, target = "digit", hidden = { { 20, 10 } }, activation = "relu", repeats = 5, seed = seed }
rs.report("Patterns of two-layer ReLU networks, against the mean digits", rs.match_means(deep, { of = "patterns" }))
rs.report("The training means, against the same", rs.match_means(deep, { of = "means" }))
rs.report("What one of them takes each digit to look like", rs.plot.images(rs.patterns(deep[1])))
