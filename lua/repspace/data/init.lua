-- The public functions that read, make and write data.
local check = require "repspace.base.check"
local dataset = require "repspace.data.dataset"

---@class rs
local rs = {}

---A named data set, such as `rs.dataset("munsell")`, or one made from a matrix, from labels, or from both.
---`repspace data list` gives the names.
---@param spec string|rs.DatasetSpec
---@return rs.Dataset|any # or, for those that hold dissimilarities, an RDM, a group, or groups by name
function rs.dataset(spec)
  if type(spec) == "string" then return require("repspace.data.sets.catalog").load(spec) end
  if spec == nil then check.fail 'got nothing; put a name in quotes, as in rs.dataset("munsell")' end
  return dataset.new(spec)
end

---Reads a data set from a table (text or XLSX), an array (NPY, NPZ, safetensors, MAT, HDF5), NIfTI, or a folder with
---an image or an array for each stimulus.
---@param path string
---@param options? rs.ReadOptions
---@return rs.Dataset
function rs.read(path, options) return require("repspace.data.sources").read(path, options) end

---All that a MAT, HDF5, NPY, NPZ, safetensors or NIfTI file holds, by name, as matrices, strings and tables.
---An array of more than two dimensions has a row for each step along its first; a vector is one column.
---@param path string
---@return table<string, any>
function rs.variables(path) return require("repspace.data.variables").all(path) end

---The files whose paths match a pattern with `*` or `?`, in natural order: layer2 comes before layer10.
---@param pattern string # such as "run/layer*.npy"
---@return string[]
function rs.files(pattern) return require("repspace.data.paths").matching(pattern) end

---Makes an RDM from dissimilarities: a square matrix, one triangle of it, or its upper triangle as a list, row by row.
---@param source string|rs.MatrixLike|number[]|rs.Dataset # a file's path, or the numbers
---@param options? rs.RDMOptions
---@return rs.RDM
function rs.rdm(source, options) return require("repspace.data.sources").rdm(source, options) end

---Makes a group of named RDMs from several files, from the arrays in one, or from a stack.
---@param source rs.GroupSource
---@param options? rs.RDMOptions|rs.GroupOptions
---@return rs.Group
function rs.rdms(source, options) return require("repspace.data.sources").rdms(source, options) end

---Makes a group of named spaces from several files of activations, from the arrays in one, or from a stack.
---@param source rs.GroupSource
---@param options? rs.GroupOptions
---@return rs.Group
function rs.spaces(source, options) return require("repspace.data.sources").spaces(source, options) end

---Writes a matrix, data set, space, RDM, group, map or result as CSV, NPY, NPZ, JSON or NIfTI, by the path's extension.
---@param path string
---@param value any # for NPZ, also a table of matrices and lists by name; for JSON, any result; for TXT, rs.methods()
function rs.write(path, value) require("repspace.data.write").write(path, value) end

rs.sum_task = require("repspace.data.sum_task").sum
rs.encode = require "repspace.data.encodings"

return rs
