---@meta repspace.core.inputs

---A matrix as a network sees it: scaled, and less its constant columns.
---@class rs.core.Inputs

---Rows grouped into sequences.
---@class rs.core.Sequences

---@class rs.core.InputsModule
---@field label fun(codes: integer[], categories: integer): rs.core.Inputs # a unit for each category
---@field sequences fun(label: rs.core.Inputs): rs.core.Sequences # one for each category
---@field as_given fun(x: rs.Matrix): rs.core.Inputs
---@field prepare fun(x: rs.Matrix, scale: string, unchecked?: boolean): rs.core.Inputs
---@field rebind fun(inputs: rs.core.Inputs, x: rs.Matrix): rs.core.Inputs # other rows, scaled alike
---@field count fun(inputs: rs.core.Inputs): integer
---@field scaling fun(inputs: rs.core.Inputs): integer[], rs.Matrix, rs.Matrix, rs.Matrix # columns, offset, gain, mean
---@field factor fun(inputs: rs.core.Inputs): rs.Matrix, integer[] # the Gram route's factor and pivots
---@field weights fun(inputs: rs.core.Inputs, layer: rs.Matrix, unscale: boolean): rs.Matrix, rs.Matrix # and biases
---@field expand fun(inputs: rs.core.Inputs, factor: rs.Matrix, pivots: integer[], moved: rs.Matrix, add_to: rs.Matrix)
local M = {}
return M
