---@class rs
local rs = {}

rs.series = require("repspace.network.series").new
rs.load_series = require("repspace.network.series").load
rs.auc = require("repspace.network.scores").auc

return rs
