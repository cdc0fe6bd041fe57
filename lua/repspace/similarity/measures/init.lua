-- The measures, by name. Each file in this folder returns some; docs/comparison.md says how to add one.
local check = require "repspace.base.check"

local M = {}

---@alias rs.MeasureName "pearson"|"churchland"|"churchland_unscaled"
---@alias rs.MeasureFunction fun(u: number[], v: number[]): number
---@class rs.OwnMeasure
---@class rs.MeasureOptions

---@class rs.Measure
---@field name? string
---@field score fun(pairing: rs.Pairing, points: integer, options: table): rs.Matrix
---@field needs "distances"|"ranks"|"points"
---@field undefined string # when a pair has no score
---@field passes? integer # over the distances; default 1
---@field symmetric? boolean # default true
---@field higher? boolean # whether more means more alike; default true
---@field least? integer # the fewest points; default 3
---@field metric? string # if it works on the points, through this metric alone
---@field weights? fun(points: integer): number, number # if it is a cosine: see rs_inner_product in streamed.h

M.DEFAULTS = {}

---@type table<string, rs.Measure>
local measures = {}
for _, file in ipairs { "cosines", "churchland" } do
  for name, measure in pairs(require("repspace.similarity.measures." .. file)) do
    measure.name, measure.passes, measure.least = name, measure.passes or 1, measure.least or 3
    measure.symmetric, measure.higher = measure.symmetric ~= false, measure.higher ~= false
    measures[name] = measure
  end
end

---The measure that some options name.
---@param options table
---@return rs.Measure
function M.choose(options) return check.entry("measure", options.measure, measures) end

return M
