-- A folder that keeps each network as it finishes. A file is named by a hash of all that determines its network, so
-- none is ever stale, and processes that share the folder can only write the same thing.
local archive = require "repspace.network.archive"
local check = require "repspace.base.check"
local files = require "repspace.core.files"
local lists = require "repspace.base.lists"
local matrix_core = require "repspace.core.matrix"
local optimisers = require "repspace.network.optimisers"
local recipes = require "repspace.network.recipe"
local runs = require "repspace.network.run"
local targets = require "repspace.network.targets"
local tasks = require "repspace.network.task"
local wirings = require "repspace.network.wiring"

local M = {}

---Set while a lock is made or checked, when every network must be trained.
M.disabled = false

local FORMAT = "repspace network 1"

---@class rs.Store
---@field folder string
---@field task_keys table<rs.Task, string>
local Store = {}
Store.__index = Store

---@param task rs.Task
---@return string
local function describe_task(task)
  local recipe = task.recipe
  local truth = task.truth or task.wiring.plain and targets.truth(task) or task.answers[1] -- Stored keys depend on it.
  local lines = {
    "inputs " .. matrix_core.digest(task.source),
    ("target %q %s"):format(tasks.title(task), recipe.autoencoder and "" or matrix_core.digest(truth)),
    "groups " .. table.concat(lists.pluck(task.groups, "count"), " "),
    "strata " .. (task.split.classes and files.sha256(table.concat(task.split.classes, " ")) or ""),
    "route " .. (task.gram and "gram" or "direct"),
    "snapshots " .. table.concat(recipe.snapshots, " "),
    table.concat(recipes.settings(recipe), ", "),
    task.split.grouping and "kept together " .. task.split.grouping,
  }
  for _, input in ipairs(task.wiring.inputs) do
    local read = input.label and task.data.naming:codes(input.label) or input.columns
    lines[#lines + 1] = read and "reads " .. files.sha256(table.concat(read, " "))
    lines[#lines + 1] = input.label and "categories " .. #task.data.categories[input.label]
  end
  lines[#lines + 1] = task.sequence
    and "sequences " .. files.sha256(table.concat(task.data.naming:codes(task.sequence), " "))
  return table.concat(lines, "\n")
end

---@param run rs.Run
---@param numerics? integer # default: those that would train it now
---@return string
function Store:key(run, numerics)
  local task = run.task
  self.task_keys[task] = self.task_keys[task] or describe_task(task)
  local identity = ("hidden %s, repetition %d, attempt %d%s"):format(
    recipes.spell_widths(run.widths),
    run.repetition,
    run.attempt,
    run.first_split and " on the first split" or ""
  )
  local base_key = task.base and "\non top of\n" .. self:key(task.base._run, task.base._trained.numerics or 1) or ""
  local lines =
    { "numerics " .. (numerics or optimisers.numerics(task.recipe.optimiser)), self.task_keys[task], identity }
  return table.concat(lists.append(lines, wirings.describe(runs.wiring(run), task.recipe.activation)), "\n") .. base_key
end

---@param key string
---@return string
function Store:path(key) return ("%s/%s.npz"):format(self.folder, files.sha256(key):sub(1, 32)) end

---@param run rs.Run
---@return rs.core.Trained? # nil if it is missing or damaged
function Store:fetch(run)
  local key = self:key(run)
  local path = self:path(key)
  if not files.kind(path) then return nil end
  local ok, stored = pcall(archive.read, path, FORMAT)
  if ok and stored.key == key then return stored.trained end
  check.warn("%s is damaged, so its network will be trained again", path)
end

---@param run rs.Run
---@param trained rs.core.Trained
function Store:keep(run, trained)
  local key = self:key(run)
  local ok, problem = pcall(archive.write, self:path(key), FORMAT, { key = key, trained = trained })
  -- Another user may just have stored the same network, in a file that is read-only to us.
  if not ok and not self:fetch(run) then error(problem, 0) end
end

---@param folder string|false
---@return rs.Store?
function M.open(folder)
  if not folder or M.disabled then return nil end
  files.make_folder(folder)
  return setmetatable({ folder = folder, task_keys = {} }, Store)
end

return M
