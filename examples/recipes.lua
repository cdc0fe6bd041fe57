-- Does the hue circle depend on how the networks are built and trained? (Townsend 2023, section 3.2, leaves it open.)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"
local circle = rs.structure.circle(chips.categories.hue)

-- Ten networks of 20 units were trained by the thesis's recipe, and then again with one thing changed at a time.
local nets = rs.series { data = chips, target = "hue", hidden = 20, repeats = 10, scale = "none", seed = seed }
local variants = {
  { "the thesis's recipe", {} },
  { "scaled inputs", { scale = "range" } },
  { "stratified split", { stratify = true } },
  { "logistic units", { activation = "logistic" } },
  { "ReLU units", { activation = "relu" } },
  { "tanh outputs", { output = "tanh" } },
  { "weight decay", { decay = 1e-5 } },
  { "minibatch SGD", { optimiser = "sgd", epochs = 300 } },
  { "Adam", { optimiser = "adam", epochs = 300 } },
  { "two layers, first", { hidden = { { 20, 10 } } }, layer = 1 },
  { "two layers, second", { hidden = { { 20, 10 } } }, layer = 2 },
}

-- Each variant's prototypes were compared with the circle, beside those of the same networks before training.
local results = rs.table { columns = { "recipe", "networks", "test accuracy", "mean", "low", "high" } }
for _, variant in ipairs(variants) do
  local trained = nets:with(variant[2])
  for i, series in ipairs { trained, trained:untrained() } do
    local fit = rs.bootstrap { series:spaces(variant.layer), circle, level = "prototypes", seed = seed }
    local state = i == 1 and "trained" or "untrained"
    results:add { variant[1], state, series:mean "accuracy.test", fit.mean, fit.low, fit.high }
  end
end
rs.report("Resemblance to the hue circle, with 95% intervals over networks and chips", results)
rs.report("By recipe", rs.plot.bars(results, { y = "mean", by = "networks", y_label = "r with the circle" }))
