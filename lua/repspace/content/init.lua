---@class rs
local rs = {}

rs.information = require("repspace.content.information").new
rs.polytopes = require("repspace.content.polytopes").new
rs.sum_task = require("repspace.content.tasks").sum
rs.encode = require "repspace.content.encode"

return rs
