-- How do random inputs cover a hidden space? (Townsend 2023, Figure 3.10)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Networks with two hidden units learned to name the five principal Munsell hues.
local principal = { R = true, Y = true, G = true, B = true, P = true }
local chips = rs.dataset("munsell"):subset(function(chip) return principal[chip.hue] end)
local nets = rs.series { data = chips, target = "hue", hidden = 2, repeats = 10, scale = "none", seed = seed }
local net = nets[1]

-- The first was given up to a million spectra, with each band's reflectance uniform from 0 to 1.
local coverage = rs.coverage(net, { count = 1000000, range = { 0, 1 }, seed = seed })
rs.report("Coverage (published: the states span the space, but crowd at its boundary)", coverage)
rs.report("Fraction at the edge (evenly spread states would give 0.1)", coverage.edge)

-- Tanh units crowd at their ends whenever their weights are large, so untrained networks are the control.
local function spread(each)
  local found = rs.coverage(each, { range = { 0, 1 }, seed = seed })
  return { covered = found.covered, edge = found.edge }
end
rs.report(
  "Ten networks, 100,000 inputs each",
  rs.measure(nets, spread, { range = { 0, 1 }, over = "networks" }):table "edge"
)
rs.report(
  "The same, untrained",
  rs.measure(nets:untrained(), spread, { range = { 0, 1 }, over = "networks" }):table "edge"
)

local panels = {}
for i, count in ipairs { 100, 1000, 10000, 100000 } do
  local states = coverage.space.points:slice(rs.range(1, count))
  panels[i] = rs.plot.scatter(states, {
    title = count .. " inputs",
    x_label = "unit 1",
    y_label = "unit 2",
    x_range = { -1.05, 1.05 },
    y_range = { -1.05, 1.05 },
  })
end
rs.report("Figure 3.10: the hidden states of random inputs", rs.plot.grid(panels))
