local rs = require "repspace"
local support = require "support"

-- The regions that some outputs make of the box from -1 to 1.
local function regions_of(weights, options)
  options.weights, options.box = weights, { -1, 1 }
  return rs.polytopes(rs.space(rs.matrix(2, #rs.matrix(weights):totable()), { labels = { "a", "b" } }), options)
end

-- Within four standard errors, which must themselves be small.
local function agrees(expected, found, error, largest_error)
  assert.is_true(error > 0 and error < largest_error, "the error is " .. error)
  assert.is_true(
    math.abs(found - expected) < 4 * error,
    ("expected %g but got %g +- %g"):format(expected, found, error)
  )
end

local function log_factorial(n) return rs.matrix({ rs.range(1, n) }):log():sum() end

describe("a polytope's volume and centre", function()
  it("are those of a half-cube", function()
    local half = regions_of({ { 1 }, { 0 }, { 0 } }, {})[2]
    agrees(0.5, half.volume, half.volume_error, 0.002)
    for unit, expected in ipairs { 0.5, 0, 0 } do
      agrees(expected, half.centre[unit], half.centre_error[unit], 0.003)
    end
  end)

  it("are right for a corner that is 1e-75 of a 25-dimensional box", function()
    -- The sum reaches 25 - 0.02 in a simplex with edges of 0.02, a hundredth of the box's.
    local corner = regions_of(rs.matrix(25, 1, 1), { biases = { 0.02 - 25 } })[2]
    local volume = math.exp(25 * math.log(0.01) - log_factorial(25))
    agrees(volume, corner.volume, corner.volume_error, 0.05 * volume)
    for unit = 1, 25 do
      agrees(1 - 0.02 / 26, corner.centre[unit], corner.centre_error[unit], 3e-5)
    end
  end)

  it("are right for a slanted slab a billionth thick", function()
    -- Units 1 and 2 sum to s with density (2 - |s|) / 4, which is 1/4 at s = 1.
    local weights = rs.matrix(25, 1, function(unit) return unit <= 2 and 1 or 0 end)
    local slab = regions_of(weights, { biases = { -1 }, thresholds = { -1e-9, 1e-9 } })[3]
    assert.equal("neither", slab.name)
    agrees(2e-9 / 4, slab.volume, slab.volume_error, 3e-11)
    agrees(0.5, slab.centre[1], slab.centre_error[1], 0.01)
    agrees(0, slab.centre[25], slab.centre_error[25], 0.02)
  end)

  it("are right for a thin cone between many planes", function()
    -- Output i is h[i] - h[i + 1], so all are positive for one order of the 12 units in 12!.
    local weights = rs.matrix(12, 11, function(unit, i) return unit == i and 1 or unit == i + 1 and -1 or 0 end)
    local space = rs.space({ (rs.matrix { rs.range(12, 1, -1) } / 12):row(1) }, { labels = { "1" } })
    local options = { weights = weights, output = "tanh", classes = rs.range(1, 11), box = { 0, 1 }, draws = 20000 }
    local cone = rs.polytopes(space, options)[12]
    local volume = math.exp(-log_factorial(12))
    agrees(volume, cone.volume, cone.volume_error, 0.1 * volume)
    agrees(12 / 13, cone.centre[1], cone.centre_error[1], 0.01)
  end)

  it("have errors that match the spread between seeds", function()
    local scores = rs.matrix(30, 1, function(seed)
      local corner = regions_of(rs.matrix(5, 1, 1), { biases = { 0.2 - 5 }, seed = seed, draws = 20000 })[2]
      return (corner.volume - 1e-5 / 120) / corner.volume_error
    end)
    support.near(0, scores:mean(), 0.6)
    support.near(1, scores:sd(), 0.4)
  end)

  it("report a region outside the box, or with no inside, as empty", function()
    for _, bias in ipairs { -25.001, -25, -1e6 } do
      local regions = regions_of(rs.matrix(25, 1, 1), { biases = { bias }, draws = 10000 })
      assert.same({ true, 0, false }, { regions[2].empty, regions[2].volume, regions[2].centre })
      assert.equal(1, regions[1].volume)
      assert.same({ "a" }, regions:space().ids)
    end
  end)

  it("give nothing to a class that never wins, or only ties", function()
    local regions = regions_of({ { 1, -1, 0.5, 1 }, { 0, 0, 0, 0 } }, { classes = { "a", "b", "c", "d" } })
    assert.same({ false, false, true, true }, regions:volumes():column "empty")
  end)

  it("have the same bits whatever the threads and the instruction set", function()
    local script = support.file(
      "corner.lua",
      [[local rs = require "repspace"
      local space = rs.space(rs.matrix(2, 6), { labels = { "a", "b" } })
      local regions = rs.polytopes(space, { weights = rs.matrix(6, 1, 1), biases = { -5 }, box = { -1, 1 } })
      print(("%a %a %a"):format(regions[1].centre[1], regions[2].volume, regions[2].centre[3]))]]
    )
    local plain = support.run { script, env = { REPSPACE_ISA = "generic", REPSPACE_THREADS = 1 } }
    assert.matches("0x", plain.out)
    assert.equal(plain.out, support.run({ script, env = { REPSPACE_THREADS = 3 } }).out)
  end)
end)
