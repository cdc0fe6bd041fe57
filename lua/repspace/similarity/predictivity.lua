-- rs.predictivity: the measure "ridge" for one pair of spaces, with each unit's own score. ridge.lua has the formulas.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local folds = require "repspace.similarity.folds"
local lists = require "repspace.base.lists"
local plans = require "repspace.similarity.plan"
local random = require "repspace.numbers.random"
local results = require "repspace.results.table"
local ridge = require "repspace.similarity.ridge"
local score_matrix = require "repspace.core.score_matrix"
local sides = require "repspace.similarity.sides"
local subspace = require "repspace.geometry.subspace"
local text = require "repspace.base.text"

local M = {}

---@class rs.PredictivitySpec
---@field [1] rs.Side # one space, of predictors
---@field [2] rs.Side # another, whose units are predicted
---@field group? string|boolean # a label whose rows stay in one fold; default a network's `sequence`, or copies
---@field folds? integer # default 5
---@field seed? integer # for the folds; default 1
---@field overlap? boolean # where the sides' ids differ, use those in common; default false

---How well each unit of one space is predicted from another.
---@class rs.Predictivity
---@field mean number # over the units that have a score, as `measure = "ridge"` gives
---@field units number[] # each one's held-out correlation; NaN if it never varies
---@field folds integer[] # of each matched point
---@field over string
---@field method string
local Predictivity = {}

---@return rs.Table # a row for each unit
function Predictivity:table()
  return results.new { columns = { "unit", "r" }, rows = lists.map(self.units, function(r, i) return { i, r } end) }
end

function Predictivity:__tostring()
  local scored = lists.filter(self.units, function(r) return r == r end)
  local left_out = #scored < #self.units and ("; %d had no score"):format(#self.units - #scored) or ""
  local layout = "%s (mean held-out correlation of %s, by ridge regression in %d folds%s)"
  return layout:format(text.number(self.mean), text.count(#scored, "unit"), #lists.distinct(self.folds), left_out)
end

function Predictivity:__plain() return fields.pick(self, "mean units over method") end

local metatable = class.define { kind = "predictivity", noun = "a predictivity", methods = Predictivity }

---Predicts each unit of the second space from the first by cross-validated ridge regression, and scores each.
---@param spec rs.PredictivitySpec
---@return rs.Predictivity
function M.new(spec)
  local options = check.options(spec, { group = true, folds = folds.USUAL, seed = 1, overlap = false }, 2)
  local first, second = sides.one(options[1]), sides.one(options[2])
  local plan =
    plans.new(plans.options { first, second, measure = "ridge", group = options.group, overlap = options.overlap })
  local count = check.integer("folds", options.folds, 3, math.max(folds.USUAL, plan.size // 2))
  local sources = plan:sources { first, second }
  local predictors = subspace.centre(sources[1])
  local assigned, grouped, units
  if predictors then
    assigned, grouped = folds.assign(sources, plan.measure.settings.group, count, random.new(options.seed))
    local dealt = #lists.distinct(assigned)
    if grouped and (dealt < 3 or spec.folds and dealt < count) then
      local layout =
        "the rows that must stay together fill only %s, and %d are needed; choose another `group`, or false"
      check.fail(layout, text.count(dealt, "fold"), spec.folds or 3)
    end
    units = ridge.correlations(predictors, assigned, grouped, { subspace.centre(sources[2]) or false })[1]
  end
  local mean = units and score_matrix.summary(units, "all")
  if not units or mean ~= mean then
    check.fail("no unit has a score, as when %s; check the spaces", plan.measure.undefined)
  end
  ---@cast units rs.Matrix
  local found = { mean = mean, units = units:tolist(), folds = assigned }
  found.over, found.method = plan:described(), plan.measure.title
  return setmetatable(found, metatable)
end

return M
