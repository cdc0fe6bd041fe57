-- Which files a script may read, and where its writing goes. This runs in the outer state, out of the script's reach.
local catalog = require "repspace.data.sets.catalog"
local files = require "repspace.core.files"
local isolate = require "repspace.core.isolate"
local lists = require "repspace.base.lists"
local record = require "repspace.host.record"
local text = require "repspace.base.text"

local M = {}

---@class rs.Keeper
---@field folder string # the script's, resolved
---@field roots string[] # that and the data folders
---@field record rs.Record
---@field scratch string
---@field forbidden fun(act: string) # told of what only an unconfined script can do
local Keeper = {}
Keeper.__index = Keeper

---@param path string
---@param root string
---@return string? # the rest of the path, if it lies under the root
local function under(path, root)
  local prefix = root:gsub("/$", "") .. "/"
  return (path .. "/"):sub(1, #prefix) == prefix and path:sub(#prefix + 1) or nil
end

---The script's folder must be the working one by the time that this is used.
---@param folder string
---@param scratch string
---@param forbidden fun(act: string)
---@return rs.Keeper
function M.new(folder, scratch, forbidden)
  local roots = { folder }
  for _, data in ipairs(catalog.folders()) do
    roots[#roots + 1] = isolate.resolve(data)
  end
  table.sort(roots, function(a, b) return #a > #b end)
  return setmetatable(
    { folder = folder, roots = roots, record = record.new(), scratch = scratch, forbidden = forbidden },
    Keeper
  )
end

---@param resolved string
---@return string? root # the nearest folder that holds it and may be read
function Keeper:root_of(resolved)
  return lists.filter(self.roots, function(root) return under(resolved, root) end)[1]
end

---@param path string
---@return string
local function reading_outside(path)
  return ("read %s, which is not a plain file under its folder or a data folder"):format(text.show(path))
end

---Writes go to a copy of the tree under the scratch folder, where later reads find them.
---@param path string
---@param access string
---@return string
function Keeper:confine(path, access)
  local resolved, special = isolate.resolve(path)
  if resolved and under(resolved, self.scratch) then return resolved end
  local shadow = self.scratch .. (resolved or "/unresolved")
  if access == "write" then files.make_folder(shadow:match "^(.*)/") end
  if access == "write" or access == "list written" or files.kind(shadow) == "file" then return shadow end
  if resolved and not special and self:root_of(resolved) then
    self.record:note(resolved, access)
    local near = under(resolved, self.folder)
    return files.kind(resolved) and (near and "./" .. near or resolved) or shadow
  end
  if access == "look" or files.kind(shadow) then return shadow end -- Whatever is outside seems not to exist.
  error(("a confined script may not %s; if you trust it, add --trust"):format(reading_outside(path)), 0)
end

---@param path string
---@param access string
---@return string
function Keeper:watch(path, access)
  local resolved, special = isolate.resolve(path)
  local allowed = resolved and (self.record.seen[resolved] == "write" or not special and self:root_of(resolved))
  if not allowed and (access == "read" or access == "look" and files.kind(path) == "file") then
    self.forbidden(reading_outside(path))
  end
  local only_by_folder = resolved and #lists.filter(self.roots, function(root) return under(resolved, root) end) == 1
  if access == "read" and path:find "^/" and only_by_folder and under(path, self.folder) then
    self.forbidden(("read %s once its folder has moved; name it relative to the script"):format(text.show(path)))
  end
  self.record:note(path, access)
  return path
end

---@param script string # its name in its folder
---@return rs.LockedFile[] # the script, then what it read, in an order that does not depend on the run
function Keeper:files(script)
  local found, script_path = {}, isolate.resolve(script)
  local addresses = isolate.resolve(catalog.bundled_folder .. "/sources.tsv") -- It grows with repspace, and is no data.
  for _, file in ipairs(self.record.read) do
    local root = self:root_of(file.resolved)
    local name = root and under(file.resolved, root) or file.path
    local kind = file.resolved == script_path and "script"
      or name:find "%.lua$" and "module"
      or root and root ~= self.folder and "dataset"
      or "data"
    local order = ({ script = 1, module = 2, data = 3, dataset = 4 })[kind] .. name .. "\0" .. file.sha256
    if file.resolved ~= addresses then found[order] = { kind = kind, name = name, sha256 = file.sha256 } end
  end
  return lists.map(lists.sorted_keys(found), function(order) return found[order] end)
end

return M
