---@class rs
local rs = {}

rs.series = require("repspace.network.series").new
rs.auc = require("repspace.network.scores").auc

return rs
