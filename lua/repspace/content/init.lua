local prototypes = require "repspace.content.prototypes"
local weights = require "repspace.content.weights"

---@class rs
local rs = {}

rs.information = require("repspace.content.information").new
rs.polytopes = require("repspace.content.polytopes").new
rs.typicality = prototypes.typicality
rs.likeness = prototypes.likeness
rs.coverage = require("repspace.content.coverage").new

rs.fan_ins = weights.fan_ins
rs.filters = weights.filters
rs.patterns = weights.patterns

rs.sum_task = require("repspace.content.tasks").sum
rs.encode = require "repspace.content.encode"

return rs
