-- Can a chip's value be read from networks that only learned its hue? (Townsend 2023, section 3.4)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"

-- A linear read-out was fitted to the hidden states of some chips and scored on the others, in five folds.
-- Its controls were the inputs, the networks before training, networks trained on shuffled hues, and shuffled values.
for _, hidden in ipairs { 3, 10, 25 } do
  local nets = rs.series { data = chips, target = "hue", hidden = hidden, repeats = 10, scale = "none", seed = seed }
  rs.report(("Value as a class, from %d units"):format(hidden), rs.probe(nets, { label = "value", seed = seed }))
  rs.report(
    ("Value as a number, from %d units"):format(hidden),
    rs.probe(nets, { label = "value", numeric = true, controls = { "input", "untrained" }, seed = seed })
  )
end
