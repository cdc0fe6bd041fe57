-- The files that a run reads, with their checksums.
local files = require "repspace.core.files"
local isolate = require "repspace.core.isolate"

local M = {}

---@class rs.FileRead
---@field path string # as it was named
---@field resolved string
---@field sha256 string

---@class rs.Record
---@field read rs.FileRead[]
---@field seen table<string, "read"|"write"> # by resolved path: the first use
local Record = {}
Record.__index = Record

---@return rs.Record
function M.new() return setmetatable({ read = {}, seen = {} }, Record) end

---Notes a use of a file. One that the run itself wrote is a result, not an input.
---@param path string
---@param access string
function Record:note(path, access)
  local resolved, special = isolate.resolve(path)
  if not resolved or special or self.seen[resolved] then return end
  if access == "write" then self.seen[resolved] = "write" end
  if access == "read" and files.kind(resolved) == "file" then
    table.insert(self.read, { path = path, resolved = resolved, sha256 = files.sha256_file(resolved) })
    self.seen[resolved] = "read"
  end
end

local current = M.new()

---From now on, records what this script reads.
function M.start()
  current = M.new()
  require("repspace.host.gated").install()
  isolate.keep(function(path, access)
    current:note(path, access)
    return path
  end)
end

---@return rs.FileRead[] # in the order read
function M.files() return current.read end

return M
