-- The four classic studies in examples/, against an independent NumPy implementation of the same recipes. Each pair is
-- its mean over as many other seeds, and about three standard errors of the difference.
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local rs = require "repspace"
local support = require "support"

-- Runs an example, and returns the tables that it reports.
local function run(name)
  local tables = {}
  local quiet = fields.merge(
    rs,
    { report = function(_, value) tables[#tables + 1] = class.kind(value) == "results" and value or nil end }
  )
  local globals = setmetatable({ arg = {}, require = function() return quiet end }, { __index = _G })
  assert(loadfile(("%s/examples/%s.lua"):format(support.root, name), "t", globals))()
  return table.unpack(tables)
end

local function between(low, high) return { (low + high) / 2, (high - low) / 2 } end

-- Each cell of `expected` is an exact value, a value and its tolerance, or false for one that is not pinned.
local function agrees(found, expected)
  assert.equal(#expected, #found)
  for i, row in ipairs(expected) do
    for j, cell in ipairs(row) do
      local value = found.rows[i][j]
      if type(cell) == "table" then
        assert.near(cell[1], value, cell[2], ("%s of %s"):format(found.columns[j], row[1]))
      elseif cell then
        assert.equal(cell, value, ("%s of %s"):format(found.columns[j], row[1]))
      end
    end
  end
end

describe("the #calibration of the classic studies", function()
  it("finds Elman's word classes from ±0.5, and loses his dendrogram from ±0.1", function()
    local results, branches = run "elman"
    agrees(results, {
      { "±0.5", { 0.88, 0.01 }, { 0.65, 0.05 }, { 0.66, 0.07 }, { 1, 0.03 } },
      { "±0.5, untrained", { 0.39, 0.07 }, { 0.13, 0.13 }, { 0.10, 0.12 }, { 0.47, 0.18 } },
      { "±0.1", { 0.85, 0.01 }, { 0.42, 0.04 }, { 0.67, 0.05 }, { 1, 0.03 } },
      { "±0.1, untrained", { 0.47, 0.02 }, { 0.03, 0.09 }, { 0.01, 0.08 }, { 0.32, 0.14 } },
    })
    local often = between(3, 8)
    agrees(branches, {
      { "±0.5", often, often, often, often },
      { "±0.5, untrained", 0, 0, 0, 0 },
      { "±0.1", 0, 0, between(0, 6), 8 },
      { "±0.1, untrained", 0, 0, 0, 0 },
    })
  end)

  it("draws broad distinctions before fine ones, as Rogers and McClelland did", function()
    local timing, ends = run "semantic"
    agrees(timing, {
      { "±0.1", between(9, 10), { 1250, 170 }, { 1620, 300 }, { 2690, 500 }, { 3420, 350 } },
      { "±0.9", between(4, 10), { 390, 90 }, { 550, 120 }, { 600, 160 }, { 860, 200 } },
    })
    local far, tiny, small = between(0.8, 1.5), between(0, 0.03), between(0, 0.3)
    agrees(ends, {
      { "±0.1", { 32, 0.5 }, 0, far, far, far, far },
      { "±0.1, untrained", 0, false, tiny, tiny, tiny, tiny },
      { "±0.9", { 31.9, 0.5 }, false, far, far, far, far },
      { "±0.9, untrained", 0, false, small, small, small, small },
    })
  end)

  it("follows the formula of Saxe, McClelland and Ganguli", function()
    local halves, gaps, geometry = run "linear"
    agrees(halves, {
      { "aligned", { 338, 1 }, { 479, 1 }, { 706, 1 }, { 1165, 1 } },
      { "random", { 344, 12 }, { 490, 17 }, { 733, 18 }, { 1232, 27 } },
    })
    agrees(gaps, {
      { "aligned", { 2.64, 0.02 }, { 1.74, 0.02 }, { 1.09, 0.02 }, { 0.60, 0.02 } },
      { "random", { 2.7, 0.2 }, { 3, 3 }, { 7, 3 }, { 18, 6 } },
    })
    agrees(geometry, { { "trained", { 0.995, 0.002 } }, { "untrained", { 0.04, 0.18 } } })
  end)

  it("learns Hinton's family trees, though not by the published recipe", function()
    local right, traits = run "family_trees"
    agrees(right, { { "published", 0, 0 }, { "ours", { 99.9, 0.5 }, { 2.2, 1 } }, { "untrained", 0, 0 } })
    agrees(traits, {
      { "published", "nationality", { 0, 0.05 }, { 0.47, 0.15 } },
      { "published", "generation", { 0.06, 0.10 }, { 0.43, 0.09 } },
      { "ours", "nationality", { 0.46, 0.06 }, { 0.98, 0.04 } },
      { "ours", "generation", { 0.42, 0.11 }, { 0.93, 0.15 } },
      { "untrained", "nationality", { 0.01, 0.05 }, { 0.51, 0.15 } },
      { "untrained", "generation", { 0, 0.08 }, { 0.44, 0.09 } },
    })
  end)
end)
