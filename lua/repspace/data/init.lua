local dataset = require "repspace.data.dataset"

---@class rs
local rs = {}

---A named data set, such as `rs.dataset("munsell")`, or one made from a matrix. `repspace data list` gives the names.
---@param spec string|rs.DatasetSpec
---@return rs.Dataset|any # "haxby" and "kriegeskorte92" are groups of RDMs, and "ekman" is an RDM
function rs.dataset(spec)
  if type(spec) == "string" then return require("repspace.data.catalog").load(spec) end
  return dataset.new(spec)
end

---Reads a data set from a table of text, an array (NPY, NPZ, safetensors, MAT) or a folder of images.
---@param path string
---@param options? rs.ReadOptions
---@return rs.Dataset
function rs.read(path, options) return require("repspace.data.read").read(path, options) end

---All that a MAT, NPY, NPZ or safetensors file holds, by name, as matrices, strings and tables.
---An array of more than two dimensions has a row for each step along its first; a vector is one column.
---@param path string
---@return table<string, any>
function rs.variables(path) return require("repspace.data.variables").all(path) end

return rs
