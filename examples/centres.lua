-- Do polytopes' centres of mass lie alike in networks of different widths? Azhar (2016, section 6.3) conjectures so.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Networks of 2 to 25 hidden units learned to name ten Munsell hues.
local chips = rs.dataset "munsell"
local widths = { 2, 3, 5, 8, 12, 18, 25 }
local nets = rs.series { data = chips, target = "hue", hidden = widths, repeats = 4, scale = "none", seed = seed }
rs.report("Volumes in a 25-unit network, as fractions of the box", rs.polytopes(nets[#nets], { seed = seed }):volumes())

-- Each network's centres made a space. An empty polytope has no centre, so a network that has one was left out.
local function centres(series)
  local spaces = {}
  for _, net in ipairs(series) do
    local space = rs.polytopes(net, { seed = seed }):space()
    if #space == #chips.categories.hue then table.insert(spaces, space) end
  end
  return spaces
end
local mixed_up = chips:with_label("hue", rs.random(seed):shuffle(chips.labels.hue))
local trained = centres(nets)
local groups = { trained, centres(nets:untrained()), centres(nets:with { data = mixed_up }) }

-- The distances between centres were correlated between networks, and with those around the hue circle.
local circle = rs.structure.circle(chips.categories.hue)
local agreement = rs.table { columns = { "centres", "networks", "against", "r", "low", "high" } }
for i, spaces in ipairs(groups) do
  local name = ({ "trained", "untrained", "shuffled labels" })[i]
  local between = rs.bootstrap { spaces, over = "networks" }
  local round = rs.bootstrap { spaces, circle, over = "networks" }
  agreement:add { name, #spaces, "each other", between.mean, between.low, between.high }
  agreement:add { name, #spaces, "hue circle", round.mean, round.low, round.high }
end
rs.report(("Agreement of the centres, of %d networks"):format(#nets), agreement)
rs.report("Between widths", rs.plot.comparison(rs.compare { trained }, { by = "hidden", range = { 0, 1 } }))
rs.report(
  "With each network's own prototypes",
  rs.measure(nets, function(net)
    local own = rs.polytopes(net, { seed = seed }):space()
    return { r = rs.compare({ own, net:space():prototypes(), overlap = true }).mean }
  end)
)
