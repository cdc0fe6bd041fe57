-- rs.matrix: dense matrices of doubles, with their arithmetic, reductions, slices, decompositions and printing.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.matrix"
local factor = require "repspace.core.factor"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

local MAX_SIDE = 1 << 40

---A matrix, or a list of rows.
---@alias rs.MatrixLike rs.Matrix|number[][]

---`+ - * / ^` work element by element, with a number, a matrix of the same shape, one row or one column.
---@class rs.Matrix
---@field rows integer
---@field cols integer
---@operator add(rs.MatrixLike|number): rs.Matrix
---@operator sub(rs.MatrixLike|number): rs.Matrix
---@operator mul(rs.MatrixLike|number): rs.Matrix
---@operator div(rs.MatrixLike|number): rs.Matrix
---@operator pow(rs.MatrixLike|number): rs.Matrix
---@operator unm: rs.Matrix
local Matrix = {}

---The matrix itself, or one made from a list of rows.
---@param name string
---@param value any
---@return rs.Matrix
function M.from(name, value)
  if class.kind(value) == "matrix" then return value end
  check.that(check.is_plain_table(value), name, value, "a matrix or a list of rows")
  return core.from_rows(check.list(name, value))
end

---Makes a matrix that only the caller holds unchangeable, so that objects can share it.
M.freeze = core.freeze

---@param name string
---@param m rs.Matrix
---@return rs.Matrix
function M.check_finite(name, m)
  local row, col = core.find_nonfinite(m)
  if row and col then
    check.fail(
      "row %d, column %d of %s is %s; replace it, or drop that row",
      row,
      col,
      name,
      text.show(m:get(row, col))
    )
  end
  return m
end

---A frozen matrix of finite numbers, not empty, for an object to keep. A matrix that could change is copied.
---@param name string
---@param value any
---@return rs.Matrix
function M.keep(name, value)
  local m = M.check_finite(name, M.from(name, value))
  if m.rows == 0 or m.cols == 0 then
    check.fail("%s: got %d rows of %d numbers; give at least one of each", name, m.rows, m.cols)
  end
  return core.freeze(rawequal(m, value) and not core.is_frozen(m) and core.select(m) or m)
end

---A data set's inputs, for whatever needs at least one.
---@param data { inputs: rs.Matrix, name: string? }
---@return rs.Matrix
function M.inputs_of(data)
  if data.inputs.cols == 0 then
    local remedy = "use the layers of networks trained on it, or give it numbers with data:with_inputs"
    check.fail("the data set%s has only labels; %s", data.name and " " .. text.show(data.name) or "", remedy)
  end
  return data.inputs
end

---A list of numbers as a matrix with one column.
---@param list number[]
---@return rs.Matrix
function M.column(list) return core.transpose(core.from_rows { list }) end

---Makes a matrix: `rs.matrix{{1, 2}, {3, 4}}` from rows, or `rs.matrix(2, 3, fill)` from a shape.
---@param rows rs.MatrixLike|integer # the rows, a matrix to copy, or the number of rows
---@param cols? integer
---@param fill? number|fun(row: integer, col: integer): number # default 0
---@return rs.Matrix
function M.new(rows, cols, fill)
  if type(rows) ~= "number" and (cols ~= nil or fill ~= nil) then
    check.fail "got more arguments after the rows; give all the rows in one list, as in {{1, 2}, {3, 4}}, or a shape"
  end
  if class.kind(rows) == "matrix" then
    return core.select(rows --[[@as rs.Matrix]])
  end
  if type(rows) ~= "number" then return M.from("the first argument", rows) end
  rows, cols = check.integer("rows", rows, 0, MAX_SIDE), check.integer("cols", cols, 0, MAX_SIDE)
  if type(fill) ~= "function" then
    return core.filled(rows, cols, check.that(type(fill or 0) == "number", "fill", fill or 0, "a number or a function"))
  end
  local m = core.filled(rows, cols, 0)
  for i = 1, cols > 0 and rows or 0 do
    for j = 1, cols do
      local value = fill(i, j)
      core.set(m, i, j, check.that(type(value) == "number", "the function's result", value, "a number"))
    end
  end
  return m
end

---One number.
---@param row integer
---@param col integer
---@return number
function Matrix:get(row, col) return core.get(self, row, col) end

---Changes one number. A matrix that belongs to a data set, a space or a result cannot change: copy it first.
---@param row integer
---@param col integer
---@param value number
function Matrix:set(row, col, value) core.set(self, row, col, value) end

---@return rs.Matrix # a copy that can be changed
function Matrix:copy() return core.select(self) end

---@return number[][] # a list of rows
function Matrix:totable() return core.to_rows(self) end

---@return number[] # all the numbers, row by row
function Matrix:tolist() return core.to_rows(self, self.rows * self.cols)[1] or {} end

---One row, as a list.
---@param row integer
---@return number[]
function Matrix:row(row) return core.select(self, { check.integer("the row", row, 1, self.rows) }):tolist() end

---One column, as a list.
---@param col integer
---@return number[]
function Matrix:col(col) return core.select(self, nil, { check.integer("the column", col, 1, self.cols) }):tolist() end

---Copies some rows and columns, in the order given: `m:slice(rs.range(1, 10))`, `m:slice(nil, {3, 1})`.
---@param rows? integer|integer[] # nil for all
---@param cols? integer|integer[] # nil for all
---@return rs.Matrix
function Matrix:slice(rows, cols)
  local function indices(name, given)
    if type(given) == "number" then return { given } end
    return given ~= nil and check.list(name, given) or nil
  end
  return core.select(self, indices("rows", rows), indices("cols", cols))
end

---The same numbers, row by row, in another shape.
---@param rows integer
---@param cols integer
---@return rs.Matrix
function Matrix:reshape(rows, cols)
  return core.reshape(self, check.integer("rows", rows, 0, MAX_SIDE), check.integer("cols", cols, 0, MAX_SIDE))
end

---@return rs.Matrix # the transpose
function Matrix:t() return core.transpose(self) end

---The matrix product. Its last bits may differ between machines.
---@param other rs.MatrixLike
---@return rs.Matrix
function Matrix:dot(other) return core.product(self, M.from("the second matrix", other)) end

---@param m rs.Matrix
---@return rs.Matrix
local function check_decomposable(m)
  local rows, cols = core.shape(m)
  if rows == 0 or cols == 0 then check.fail("the matrix is %d x %d; give one that is not empty", rows, cols) end
  return M.check_finite("the matrix", m)
end

---The sign of the largest number in each row, or of the first of those that tie up to round-off.
---@param vectors rs.Matrix
---@return rs.Matrix # a column
local function leading_signs(vectors)
  local sizes = vectors:abs()
  local places = (sizes - sizes:max(2) * (1 - 1e-9)):sign():argmax(2)
  return M.new(vectors.rows, 1, function(i) return vectors:get(i, places[i]) < 0 and -1 or 1 end)
end

---The thin singular value decomposition, m = `(u * s):dot(vt)`. The largest number in each row of `vt` is positive.
---@return rs.Matrix u # a singular vector in each column
---@return rs.Matrix s # one row, largest first
---@return rs.Matrix vt # a singular vector in each row
function Matrix:svd()
  local values, u, vt = factor.svd(check_decomposable(self))
  local signs = leading_signs(vt)
  return u * signs:t(), values, vt * signs
end

---The eigenvalues and vectors of a symmetric matrix. The largest number in each vector is positive.
---@return rs.Matrix values # one row, largest first, which is the reverse of NumPy's order
---@return rs.Matrix vectors # one in each column
function Matrix:eigh()
  if check_decomposable(self).rows ~= self.cols then
    check.fail("the matrix is %d x %d; give a square one, or use m:svd()", self.rows, self.cols)
  end
  local half = self / 2
  local gaps = (half - half:t()):abs()
  -- One that was worked out in single precision is symmetric only to about this share.
  if gaps:max() > 1e-6 * half:abs():max() then
    local i, j = gaps:argmax() ---@cast j integer
    local layout = "row %d, column %d is %s, but row %d, column %d is %s; give a symmetric matrix, or use m:svd()"
    check.fail(layout, i, j, text.show(self:get(i, j)), j, i, text.show(self:get(j, i)))
  end
  local values, vectors = factor.eigen(half + half:t())
  return values, (vectors * leading_signs(vectors)):t()
end

---The x for which `m:dot(x)` is `b`; with more rows than columns, as nearly as can be, by least squares.
---It is an error if many would do: if the matrix is singular, or has fewer rows than columns.
---@param b rs.MatrixLike|number[] # a column for each right-hand side; a plain list is one column
---@return rs.Matrix x # a column for each of `b`
function Matrix:solve(b)
  local rows, cols = core.shape(check_decomposable(self))
  local is_list = check.is_plain_table(b) and type(b[1]) == "number"
  b = M.check_finite("b", is_list and M.from("b", { b }):t() or M.from("b", b))
  if b.rows ~= rows or b.cols == 0 then
    check.fail("the matrix has %s, but b is %d x %d; give b as many", text.count(rows, "row"), b.rows, b.cols)
  end
  if rows < cols then
    check.fail("the matrix is %d x %d, with more unknowns than equations; drop columns, or use m:svd()", rows, cols)
  end
  -- Rows or columns in very different units must not pass for dependent ones. Least squares depends on the rows' units.
  local heights = self:abs():max(2)
  local weights = rows == cols and heights:min() > 0 and heights:min() / heights or 1
  local sizes = (self * weights):abs():max(1)
  local x = sizes:min() > 0 and factor.least_squares(self * weights / sizes, (b * weights):t())
  if not x then
    check.fail "the matrix is singular; drop columns that depend on others, add a penalty, or use m:svd()"
  end
  return (x / sizes):t()
end

---@param beside boolean
---@param ... any
---@return rs.Matrix
local function join(beside, ...)
  return core.join(lists.map({ ... }, function(part) return M.from("a part", part) end), beside)
end

---Joins matrices side by side.
---@param ... rs.MatrixLike
---@return rs.Matrix
function Matrix:hcat(...) return join(true, self, ...) end

---Joins matrices one under another.
---@param ... rs.MatrixLike
---@return rs.Matrix
function Matrix:vcat(...) return join(false, self, ...) end

---@param m rs.Matrix
---@param name string
---@param axis any
---@return any
local function reduce(m, name, axis)
  if axis == nil then return core.get(core.reduce(m, name), 1, 1) end
  check.that(axis == 1 or axis == 2, "the axis", axis, "1 for a result for each column, or 2 for each row")
  return core.reduce(m, name, axis)
end

---The sum of all the numbers; with `axis` 1, a row of the columns' sums; with 2, a column of the rows' sums.
---@param axis? 1|2
---@return any # a number, or with `axis` a matrix
function Matrix:sum(axis) return reduce(self, "sum", axis) end

---The mean.
---@param axis? 1|2 # as for `sum`
---@return any
function Matrix:mean(axis) return reduce(self, "mean", axis) end

---The standard deviation, dividing by n - 1.
---@param axis? 1|2 # as for `sum`
---@return any
function Matrix:sd(axis) return reduce(self, "sd", axis) end

---The least number.
---@param axis? 1|2 # as for `sum`
---@return any
function Matrix:min(axis) return reduce(self, "min", axis) end

---The greatest number.
---@param axis? 1|2 # as for `sum`
---@return any
function Matrix:max(axis) return reduce(self, "max", axis) end

---The root of the sum of squares.
---@param axis? 1|2 # as for `sum`
---@return any
function Matrix:norm(axis) return reduce(self, "squares", axis) ^ 0.5 end

---@param m rs.Matrix
---@param name string
---@param axis any
---@return any, integer?
local function locate(m, name, axis)
  local found = reduce(m, name, axis)
  if axis then return lists.map(found:tolist(), math.tointeger) end
  local at = math.floor(found) - 1
  return at // m.cols + 1, at % m.cols + 1
end

---The row and column of the least number; with `axis`, a list of its place in each column (1) or row (2).
---@param axis? 1|2
---@return any, integer?
function Matrix:argmin(axis) return locate(self, "argmin", axis) end

---The row and column of the greatest number; with `axis`, a list of its place in each column (1) or row (2).
---@param axis? 1|2
---@return any, integer?
function Matrix:argmax(axis) return locate(self, "argmax", axis) end

---The size of each number.
---@return rs.Matrix
function Matrix:abs() return core.map(self, "abs") end

---The square root of each number.
---@return rs.Matrix
function Matrix:sqrt() return core.map(self, "sqrt") end

---The exponential of each number.
---@return rs.Matrix
function Matrix:exp() return core.map(self, "exp") end

---The natural logarithm of each number.
---@return rs.Matrix
function Matrix:log() return core.map(self, "log") end

---The hyperbolic tangent of each number.
---@return rs.Matrix
function Matrix:tanh() return core.map(self, "tanh") end

---Each number rounded down.
---@return rs.Matrix
function Matrix:floor() return core.map(self, "floor") end

---@return rs.Matrix # -1, 0 or 1 for each number
function Matrix:sign() return core.map(self, "sign") end

---Applies a function to each number.
---@param transform fun(x: number, row: integer, col: integer): number
---@return rs.Matrix
function Matrix:map(transform)
  check.callable("the argument", transform)
  return M.new(self.rows, self.cols, function(i, j) return transform(core.get(self, i, j), i, j) end)
end

---@param value any
---@return rs.Matrix
local function operand(value)
  return type(value) == "number" and core.filled(1, 1, value) or M.from("the other side of the operator", value)
end

for event, operator in pairs { __add = "+", __sub = "-", __mul = "*", __div = "/", __pow = "^" } do
  Matrix[event] = function(a, b) return core.combine(operator, operand(a), operand(b)) end
end

function Matrix:__unm() return self * -1 end

Matrix.__eq = core.equal

function Matrix.__newindex() check.fail "a matrix takes no fields; change a number with m:set(row, col, value)" end

---The indices to print along one side; false stands for those left out.
---@param count integer
---@param most integer
---@return (integer|false)[]
local function shown(count, most)
  if count <= most then return lists.range(1, count) end
  return { 1, 2, 3, false, count - 2, count - 1, count }
end

function Matrix:__tostring()
  local rows = lists.map(shown(self.rows, 20), function(i)
    return lists.map(shown(self.cols, 10), function(j) return i and j and text.number(self:get(i, j)) or "..." end)
  end)
  if self.cols == 0 then rows = {} end
  return table.concat({ ("matrix %d x %d"):format(self.rows, self.cols), table.unpack(text.align(rows, {})) }, "\n  ")
end

class.define {
  kind = "matrix",
  noun = "a matrix",
  methods = Matrix,
  metatable = core.metatable,
  getters = {
    rows = function(m) return (core.shape(m)) end,
    cols = function(m) return (select(2, core.shape(m))) end,
  },
}

return M
