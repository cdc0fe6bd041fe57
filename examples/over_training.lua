-- When does the hue circle appear: before the networks can name hues, or after?
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"
local circle = rs.structure.circle(chips.categories.hue)

-- Twenty networks were trained to name hues, and kept as they were at each of these epochs.
local epochs = { 0, 1, 2, 5, 10, 20, 50, 100, 200, 500 }
local nets =
  rs.series { data = chips, target = "hue", hidden = 10, repeats = 20, scale = "none", snapshots = epochs, seed = seed }
local snapshots = nets:snapshots()

-- At each epoch, their prototypes were compared with the circle, and the fit with that of epoch 0.
local start = snapshots:where(function(net) return net.epoch == 0 end)
local results =
  rs.table { columns = { "epoch", "test accuracy", "mean", "low", "high", "gain", "gain_low", "gain_high" } }
for _, epoch in ipairs(epochs) do
  local now = snapshots:where(function(net) return net.epoch == epoch end)
  local fit = rs.bootstrap { now, circle, level = "prototypes", seed = seed }
  local gain = rs.bootstrap { now, circle, minus = { start, circle }, level = "prototypes", seed = seed }
  results:add { epoch, now:mean "accuracy.test", fit.mean, fit.low, fit.high, gain.mean, gain.low, gain.high }
end
rs.report("Resemblance to the hue circle over training, with 95% intervals over networks and chips", results)

local resemblance = rs.plot.bars(results, { y = "mean", y_label = "r with the circle", y_range = { 0, 1 } })
local accuracy = rs.plot.bars(epochs, results:column "test accuracy", { x_label = "epoch", y_label = "test accuracy" })
rs.report("The circle and the naming", rs.plot.grid { resemblance, accuracy })
