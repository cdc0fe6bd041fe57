---@class rs
local rs = {}

rs.compare = require("repspace.similarity.comparison").compare

return rs
