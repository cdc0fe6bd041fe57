---@meta repspace.core.network

---@class rs.core.Layer
---@field units integer
---@field activation string
---@field from integer[] # an input's number, or minus that of an earlier layer or of itself
---@field bias? number # if the biases are fixed
---@field bound? number # It starts uniform within this,
---@field sd? number # or normal,
---@field given? rs.Matrix # or as given, or else by the default rule.

---@class rs.core.Problem
---@field layers rs.core.Layer[]
---@field groups integer[] # the outputs of each softmax
---@field inputs rs.core.Inputs[]
---@field sequences? rs.core.Sequences
---@field start? rs.Matrix # for each row, a fixed part of the first layer's sums

---The sizes of the training, validation and test sets.
---@class rs.core.Split
---@field [integer] integer
---@field classes? integer[] # each row's class, for a stratified split
---@field rows? integer[] # those of each part in turn, if they are not to be drawn

---A layer is a matrix with a row for each unit: its weights, then its bias.
---@class rs.core.Network
---@field scg_numerics integer
---@field descent_numerics integer
---@field max_sources integer # of one layer
---@field max_inputs integer # labels and sets of columns
---@field max_hidden_layers integer
---@field max_targets integer
---@field activations table<string, { low: number, high: number }> # of hidden units, with the bounds of their states
---@field derivatives fun(activation: string, states: rs.Matrix): rs.Matrix
---@field apply fun(problem: rs.core.Problem, layer: rs.Matrix, greatest?: boolean): rs.Matrix # runs one layer
---@field first_weights fun(problem: rs.core.Problem, random: rs.Random): rs.Matrix
---@field split fun(split: rs.core.Split, random: rs.Random): integer[], integer[], integer[]
---@field classify fun(outputs: rs.Matrix, first: integer, count: integer): rs.Matrix
---@field auc fun(scores: rs.Matrix, truth: rs.Matrix): rs.Matrix # one for each column
local M = {}
return M
