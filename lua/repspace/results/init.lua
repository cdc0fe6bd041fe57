-- The public names for results: rs.table, rs.report and rs.methods.
---@class rs
local rs = {}

rs.table = require("repspace.results.table").new
rs.report = require("repspace.results.report").report
rs.methods = require("repspace.results.methods").paragraph

return rs
