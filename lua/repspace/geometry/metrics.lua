-- Metrics: the ways in which a space gives distances.
local check = require "repspace.base.check"
local distances = require "repspace.core.distances"
local rdm = require "repspace.geometry.rdm"

local M = {}

---@class rs.MetricOptions
---@field metric? string # default "euclidean"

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
