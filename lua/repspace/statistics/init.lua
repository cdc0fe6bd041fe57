local cluster = require "repspace.statistics.cluster"
local ordination = require "repspace.statistics.ordination"

---@class rs
local rs = {}

rs.cluster = cluster.cluster
rs.adjusted_rand = cluster.adjusted_rand
rs.pca = ordination.pca
rs.mds = ordination.mds

return rs
