-- Runs and networks as plain values, with all that they rest on, for files and for other MPI processes.
local datasets = require "repspace.data.dataset"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local naming = require "repspace.geometry.naming"
local networks = require "repspace.network.network"
local recipes = require "repspace.network.recipe"
local tasks = require "repspace.network.task"

local M = {}

---Entries refer to earlier ones by their place in these lists.
---@class rs.Portable
---@field data table[]
---@field recipes table[]
---@field jobs table[] # the runs; one that has been trained is a network
---@field members integer[] # the runs that were asked for

---A function that converts each value once.
---@generic K, V
---@param convert fun(key: K): V
---@return fun(key: K): V
local function once(convert)
  local done = {}
  return function(key)
    done[key] = done[key] or convert(key)
    return done[key]
  end
end

---@param list table[]
---@param convert fun(value: any): table
---@return fun(value: any): integer # the value's place in the list, where it is added if it is new
local function numbering(list, convert)
  return once(function(value)
    local entry = convert(value)
    list[#list + 1] = entry
    return #list
  end)
end

---@param members (rs.Run|rs.Network)[]
---@return rs.Portable
function M.pack(members)
  local packed = { data = {}, recipes = {}, jobs = {} }
  local number_of_run
  local number_of_data = numbering(
    packed.data,
    function(data)
      return {
        inputs = data.inputs,
        ids = data.ids,
        label_names = data.naming.label_names,
        labels = data.labels,
        categories = data.categories,
        fixed = data.fixed,
        features = data.features,
        name = data.name,
        image = data.image,
      }
    end
  )
  local number_of_recipe = numbering(packed.recipes, function(recipe)
    local options = recipes.as_options(recipe)
    options.data, options.frozen =
      number_of_data(recipe.data), recipe.frozen and lists.map(recipe.frozen, number_of_run)
    return options
  end)
  number_of_run = numbering(packed.jobs, function(member)
    local run = member._run or member
    return {
      recipe = number_of_recipe(run.task.recipe),
      base = run.task.base and number_of_run(run.task.base),
      widths = run.widths,
      repetition = run.repetition,
      attempt = run.attempt,
      first_split = run.first_split,
      untrained = run.untrained,
      start = not member._trained and run.start or nil,
      trained = member._trained,
      epoch = member.epoch,
    }
  end)
  packed.members = lists.map(members, number_of_run)
  return packed
end

---@param packed rs.Portable
---@return any[] members # runs or networks, as they were packed
function M.unpack(packed)
  local made = {}
  local data_at = once(function(number)
    local entry = packed.data[number]
    local inputs = matrix.check_finite("inputs", entry.inputs)
    return datasets.assemble(inputs, naming.new(inputs.rows, entry), entry)
  end)
  local task_at = once(function(number)
    local options = packed.recipes[number]
    local frozen = options.frozen and lists.pick(made, options.frozen)
    local task = tasks.prepare(recipes.check(recipes.amend(options, { data = data_at(options.data), frozen = frozen })))
    return once(function(base) return base == 0 and task or tasks.on_top_of(task, made[base]) end)
  end)
  for i, entry in ipairs(packed.jobs) do
    local run = { task = task_at(entry.recipe)(entry.base or 0), untrained = entry.untrained, start = entry.start }
    run.widths, run.repetition, run.attempt = entry.widths, entry.repetition, entry.attempt
    run.first_split = entry.first_split
    made[i] = entry.trained and networks.new(run, entry.trained, entry.epoch) or run
  end
  return lists.pick(made, packed.members)
end

return M
