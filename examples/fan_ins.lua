-- Do the weights into hidden units resemble the colours that a network names?
-- (O'Brien and Opie 2006; Townsend 2023, section 4.1.) The sources show plots, and give no correlations.
-- Needs the data set munsell-61.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local five = rs.dataset "munsell-61"
local three = five:subset(function(chip) return chip.hue == "R" or chip.hue == "G" or chip.hue == "B" end)

local function train(chips, hidden)
  return rs.series { data = chips, target = "hue", hidden = hidden, repeats = 20, scale = "none", seed = seed }
end

-- Twenty networks of three hidden units learned red, green and blue. Their weight matrices were correlated.
local small = train(three, 3)
rs.report("Between weight matrices (published: randomly distributed)", rs.compare_weights(small))

-- Each hue's mean spectrum was set beside the fan-in most like it, whatever its sign.
local as_published = { centre = false, samples = "all" }
rs.report("Three hues, one network (published: a fan-in is like each hue)", rs.match_means(small[1], as_published))
rs.report("Three hues, all networks", rs.match_means(small, as_published))
rs.report("Three hues, untrained", rs.match_means(small:untrained(), as_published))
local spectra = { x_label = "wavelength (nm)" }
rs.report("Figure 4.1: three hues and three units", rs.plot.fan_ins(small[1], spectra))

-- Five hues, at other widths. More units give more chances of a match, so untrained networks are the control.
local nets = train(five, { 2, 3, 4, 5, 25 })
rs.report(
  "Five hues (published: some likeness at five units, and none that is clear at other widths)",
  rs.match_means(nets, as_published):by "hidden"
)
rs.report("Five hues, untrained", rs.match_means(nets:untrained(), as_published):by "hidden")

-- All mean spectra are much alike, so that match need not be to the hue. By default the grand mean is taken away, and
-- the means are those of unseen chips. The second control learned shuffled labels.
local mixed_up = five:with_label("hue", rs.random(seed):shuffle(five.labels.hue))
rs.report("Five hues, against unseen chips' means less the grand mean", rs.match_means(nets):by "hidden")
rs.report("The same, untrained", rs.match_means(nets:untrained()):by "hidden")
rs.report("The same with shuffled labels", rs.match_means(nets:with { data = mixed_up }):by "hidden")

local of_five = nets:where(function(net) return net.hidden == 5 and net.repetition <= 2 end)
local others = nets:where(function(net) return net.hidden ~= 5 and net.repetition == 1 end)
rs.report("Figure 4.2: five hues and five units", rs.plot.fan_ins(of_five, spectra))
rs.report("Figures 4.3 and 4.4: five hues at other widths", rs.plot.fan_ins(others, spectra))
