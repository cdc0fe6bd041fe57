-- Metrics: the ways in which a space gives distances.
local check = require "repspace.base.check"
local distances = require "repspace.core.distances"
local rdm = require "repspace.geometry.rdm"

local M = {}

---@class rs.MetricOptions
---@field metric? string # default "euclidean"

---@class rs.Metric
---@field name string
---@field undefined? string

M.DEFAULTS = { metric = "euclidean" }

---@return rs.Metric
function M.choose(options)
  return { name = check.choice("metric", options.metric, { "euclidean", "sqeuclidean", "cityblock" }) }
end

---@return fun(rows: integer[]?): rs.Source
function M.reader(metric, space, origin, _)
  local noise = origin and 2 ^ -50 * (origin.points:max(1) - origin.points:min(1)):max()
  return function(rows) return { metric = metric.name, numbers = space.points, rows = rows, noise = noise } end
end

---@param space rs.Space
---@param options? rs.MetricOptions
---@return rs.RDM
function M.rdm(space, options)
  local metric = check.options(options, { metric = "euclidean" }).metric
  check.choice("metric", metric, { "euclidean", "sqeuclidean", "cityblock" })
  local values, noise = distances.condensed { metric = metric, numbers = space.points }
  return rdm.assemble(values, space.naming, space.label, { name = space.name, metric = metric, noise = noise })
end

return M
