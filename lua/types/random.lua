---@meta repspace.core.random
---@class rs.core.Random
---@field metatable table
---@field seed fun(seed: integer): rs.Random
---@field fork fun(parent: rs.Random, name: integer|string): rs.Random
---@field uniform fun(random: rs.Random, rows: integer, cols: integer, low: number, high: number): rs.Matrix
---@field normal fun(random: rs.Random, rows: integer, cols: integer, mean: number, sd: number): rs.Matrix
---@field below fun(random: rs.Random, limit: integer): integer
---@field permutation fun(random: rs.Random, count: integer): integer[]
local M = {}
return M
