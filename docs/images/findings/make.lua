-- Remakes the images here: runs the examples, and saves one figure that each reports.
-- Needs the data set cafe, for face_widths.
-- usage: repspace docs/images/findings/make.lua [EXAMPLE...]
local rs = require "repspace"
local here = arg[0]:match "^(.*)/" or "."

local FIGURES = {
  centres = "Between widths",
  circle = "Orders and shapes",
  clusters = "By the number of clusters",
  dimensionality = "Dimensions needed and used",
  disjunctions = "Disjunctions by width",
  face_widths = "By width",
  hue_circle = "The circle beside its controls",
  interventions = "Accuracy without a plane",
  over_training = "The circle and the naming",
  patterns = "The three readings of a 25-unit network",
  probe = "Value as a class",
  recipes = "By recipe",
}

for _, example in ipairs(#arg > 0 and arg or require("repspace.base.lists").sorted_keys(FIGURES)) do
  local wanted, reported = assert(FIGURES[example], "no figure comes from " .. example), {}
  local recording = setmetatable({
    report = function(name, value)
      reported[name] = value
      return rs.report(name, value)
    end,
  }, { __index = rs })
  local globals = setmetatable({ arg = {}, require = function() return recording end }, { __index = _G })
  assert(loadfile(("%s/../../../examples/%s.lua"):format(here, example), "t", globals))()
  assert(reported[wanted], example .. " no longer reports " .. wanted):save(
    ("%s/%s.png"):format(here, example),
    { dpi = 80 }
  )
end
