-- Can a chip's value be read from networks that only learned its hue? (Townsend 2023, section 3.4)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"

-- A linear read-out was fitted to the hidden states of some chips and scored on others, in five folds.
-- Only chips that the network had not trained on were scored, and the same ones for its controls.
-- Its controls were the inputs, the networks before training, networks trained on shuffled hues, and shuffled values.
local results = rs.table { columns = { "hidden units", "read from", "accuracy", "low", "high" } }
for _, hidden in ipairs { 3, 10, 25 } do
  local nets = rs.series { data = chips, target = "hue", hidden = hidden, repeats = 10, scale = "none", seed = seed }
  local classes = rs.probe(nets, { label = "value", seed = seed })
  local numbers = rs.probe(nets, { label = "value", numeric = true, controls = { "input", "untrained" }, seed = seed })
  rs.report(("Value as a class, from %d units"):format(hidden), classes)
  rs.report(("Value as a number, from %d units"):format(hidden), numbers)
  for _, source in ipairs { "input", "untrained", "shuffled", "trained", "chance" } do
    local score = source == "trained" and classes or classes[source]
    results:add { hidden, source, score.mean, score.low, score.high }
  end
end
rs.report("Value as a class", rs.plot.bars(results, { y = "accuracy", by = "read from" }))
