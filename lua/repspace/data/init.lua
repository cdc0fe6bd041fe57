---@class rs
local rs = {}

rs.dataset = require("repspace.data.dataset").new

return rs
