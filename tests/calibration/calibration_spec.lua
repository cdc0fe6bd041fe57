-- A quick part of bench/calibration.lua: each case in one shape, or in the one that it names as `quick`.
local calibration = require "calibration"
local lists = require "repspace.base.lists"

-- At a true rate of 5%, more than 8 errors in 40 runs has a chance of 0.0001.
local RUNS, MOST_ERRORS = 40, 8

for _, topic in ipairs(calibration.TOPICS) do
  describe("the #calibration of", function()
    for _, case in ipairs(calibration.cases(topic)) do
      local shapes = lists.filter(
        calibration.SHAPES,
        function(shape) return calibration.applies(case, shape) and shape.name == (case.quick or shape.name) end
      )
      it(("%s (%s) holds, and finds an effect"):format(case.analysis, shapes[1].name), function()
        local found = calibration.measure(case, shapes[1], RUNS, 1)
        local errors = found.rejected or 1 - math.min(table.unpack(found.covered))
        assert.is_true(errors * RUNS < MOST_ERRORS + 0.5, errors)
        assert.is_true(found.power >= 0.5, found.power)
      end)
    end
  end)
end
