---@meta repspace.core.training

---Hold it in a `<close>` variable.
---@class rs.core.Pool

---What training leaves.
---@class rs.core.Trained
---@field layers rs.Matrix[]
---@field start? rs.Matrix # on the Gram route, each sample's sums under the starting weights
---@field snapshots? rs.Matrix[][]
---@field history? rs.Matrix # a row for the start and each epoch: the losses on training, validation and perhaps test
---@field epochs integer
---@field stop string
---@field numerics? integer # 1 if there is none

---@class rs.core.Training
---@field pool fun(): rs.core.Pool
---@field lanes fun(run: table): integer # how many such networks can train together
---@field submit fun(pool: rs.core.Pool, run: table): lightuserdata
---@field wait fun(pool: rs.core.Pool, seconds: number): lightuserdata?, rs.core.Trained[]
---@field epochs_seen fun(pool: rs.core.Pool, ticket: lightuserdata): number
---@field gradient_check fun(rows: integer[], run: table): number, number, rs.Matrix[] # loss, curvature and gradient
local M = {}
return M
