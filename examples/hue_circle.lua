-- Do networks that learn to name hues arrange them on the colour circle?
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- The stimuli were Munsell chips, each given as a reflectance spectrum.
local chips = rs.dataset "munsell"

-- Five networks of each width were trained to name a chip's hue.
local widths = rs.range(5, 25)
local nets = rs.series { data = chips, target = "hue", hidden = widths, repeats = 5, scale = "none", seed = seed }
rs.report("Networks", nets)

-- Their hidden spaces were compared with each other: all the chips, the hues' prototypes, and the chips of each hue.
for _, level in ipairs { "all", "prototypes", "within" } do
  rs.report("Agreement between networks, " .. level, rs.compare { nets, level = level })
end

-- Each network's hue prototypes were compared with evenly spaced points on a circle.
local circle = rs.structure.circle(chips.categories.hue)
rs.report("Resemblance to the hue circle", rs.compare { nets, circle, level = "prototypes" })
rs.report("One network's hidden space", rs.plot.space(nets[#nets], { align = circle, join = "ring" }))

-- The same was done for the spectra themselves, the untrained networks, and networks trained on shuffled labels.
-- Munsell's ten hues are all that there are, so the intervals are over networks and chips, and not over hues.
local controls = rs.controls { nets, circle, level = "prototypes", seed = seed }
rs.report("How much of it was learned", controls)
rs.report("The circle beside its controls", rs.plot.bars(controls:table(), { y_label = "r with the circle" }))
