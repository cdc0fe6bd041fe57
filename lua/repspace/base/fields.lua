-- Tables with named fields, such as options and objects.
local M = {}

---A new table with the fields of all these, the later overriding the earlier.
---@param ... table
---@return table
function M.merge(...)
  local merged = {}
  for _, part in ipairs { ... } do
    for name, value in pairs(part) do
      merged[name] = value
    end
  end
  return merged
end

---A new table with only some fields.
---@param owner table
---@param names string # separated by spaces
---@return table
function M.pick(owner, names)
  local picked = {}
  for name in names:gmatch "%S+" do
    picked[name] = owner[name]
  end
  return picked
end

---The value at a path such as "accuracy.test", or nil if the path leads nowhere.
---@param owner any
---@param path string
---@return any
function M.follow(owner, path)
  for key in path:gmatch "[^.]+" do
    if type(owner) ~= "table" then return nil end
    owner = owner[key]
  end
  return owner
end

return M
