---@class rs
local rs = {}

rs.table = require("repspace.results.table").new
rs.report = require("repspace.results.report").report

return rs
