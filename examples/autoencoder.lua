-- Fleming and Cottrell's face network (Townsend 2023, sections 2.2 and 2.6): what can be read from a hidden layer
-- that only learned to reproduce its input? Needs the data set cafe.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- The stimuli were full-size photographs of ten people, each with eight expressions.
local faces = rs.dataset "cafe"

-- Five networks learned to reproduce each image through 80 hidden units.
local coders = rs.series { data = faces, autoencoder = true, label = "person", hidden = 80, repeats = 5, seed = seed }
rs.report("Autoencoders", coders)

-- Each hidden layer was then frozen, and a classifier on top learned the person and the expression at once.
-- The new images are ones that neither stage saw.
local readers = rs.series { frozen = coders, target = { "person", "expression" }, seed = seed }

-- A wide random layer keeps much of an image too, so the control was the same classifier on the untrained layers.
local controls = rs.series { frozen = coders:untrained(), target = { "person", "expression" }, seed = seed }
local accuracy = rs.table {
  columns = { "target", "training images", "new images", "new, untrained layer", "published" },
  digits = 2,
}
for i, target in ipairs { "person", "expression" } do
  local function mean(series, part)
    return series:mean(function(net) return net:accuracy_on(target)[part] end)
  end
  -- The published network named other people's faces, and was not asked about expressions.
  local published = ({ "1.00 and 0.98", "" })[i]
  accuracy:add { target, mean(readers, "train"), mean(readers, "test"), mean(controls, "test"), published }
end
rs.report("Accuracy on the frozen layer", accuracy)
rs.report("Figure 2.5: people's regions of a hidden space", rs.plot.space(coders[1], { dimensions = 3 }))

-- A holon is a hidden unit's fan-in, seen as an image. If units answer to whole faces and not to local features,
-- its weight is spread over many pixels. What learning added was taken, since the starting weights are noise.
local trained, untrained = coders[1], coders:untrained()[1]
rs.report("Figure 2.6: holons", rs.plot.holons(trained, { since = untrained, units = 12, columns = 6 }))
local holons = trained:weights(1, { scaled = true }) - untrained:weights(1, { scaled = true })
local pixels_used = (holons ^ 2):sum(1) ^ 2 / (holons ^ 4):sum(1)
rs.report("Share of the pixels that a holon draws on (Gaussian weights give a third)", pixels_used:mean() / holons.rows)
