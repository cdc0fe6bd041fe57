-- rs.coverage: the fraction of a grid over hidden space that uniform random inputs reach (Townsend 2023, Figure 3.10).
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local core = require "repspace.core.content"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local matrix_core = require "repspace.core.matrix"
local methods = require "repspace.results.methods"
local naming = require "repspace.geometry.naming"
local networks = require "repspace.content.networks"
local progress = require "repspace.base.progress"
local random = require "repspace.numbers.random"
local results = require "repspace.results.table"
local runtime = require "repspace.core.runtime"
local spaces = require "repspace.geometry.space"
local tasks = require "repspace.network.task"

local M = {}

local NUMBERS_AT_ONCE, EDGE = 1 << 18, 0.05

---@class rs.Spread
---@field inputs integer
---@field covered number # the fraction of the grid's cells that hold a state
---@field edge number # the fraction of activations, over all units, within 5% of an end of their range

---Where random inputs land in a hidden layer.
---@class rs.Coverage: rs.Spread
---@field density rs.Matrix # states counted in a grid: columns go with the first of `units`, rows with the second
---@field space rs.Space # the first `keep` states
---@field steps rs.Spread[] # after 100 inputs, 1000, and so on
---@field data rs.Spread # the same for the network's own samples
---@field units integer[]
---@field box number[] # {low, high}
---@field over string # "nothing": one network is described, with no interval or test
---@field method string
local Coverage = {}

---@class rs.CoverageOptions
---@field count? integer # how many inputs; default 100000
---@field range? number[] # {low, high} for every input; by default each is uniform over its range in the data
---@field layer? rs.Layer # a hidden layer; default "hidden"
---@field units? integer[] # the one or two units that the grid spans; default the first two
---@field bins? integer # cells along a side of the grid; default 50
---@field keep? integer # how many states to keep as `space`; default 100000
---@field seed? integer # default 1

local metatable

---Gives a function that takes in more states, and gives the spread and the grid of all so far.
---@param box number[]
---@param units integer[]
---@param bins integer
---@return fun(states: rs.Matrix): rs.Spread, rs.Matrix
local function tally(box, units, bins)
  local grid, count, at_edge = matrix.new(#units == 2 and bins or 1, bins), 0, 0
  return function(states)
    local counts, outer = core.grid(states, grid.rows, grid.cols, units[1], units[#units], box[1], box[2], EDGE)
    grid, at_edge, count = grid + counts, at_edge + outer, count + states.rows
    return { inputs = count, covered = grid:sign():mean(), edge = at_edge / (count * states.cols) }, grid
  end
end

---@param net rs.Network
---@param range? any
---@return rs.Matrix # a row of low ends, and a row of spans
local function input_box(net, range)
  local inputs = net.data.inputs
  if range == nil then return inputs:min(1):vcat(inputs:max(1) - inputs:min(1)) end
  local low = check.number("the range's low end", check.ends("range", range)[1])
  return matrix.new(2, inputs.cols) + { { low }, { check.number("the range's high end", range[2], low) - low } }
end

---@param given any
---@param width integer
---@return integer[]
local function units_from(given, width)
  local units = check.list("units", given or lists.range(1, math.min(width, 2)))
  if #units ~= 1 and #units ~= 2 then check.fail("got %d units; give one or two", #units) end
  return lists.map(units, function(unit) return check.integer("a unit", unit, 1, width) end)
end

---Feeds a network uniform random inputs, and measures how their states cover its hidden space.
---@param net rs.Network # a network
---@param options? rs.CoverageOptions
---@return rs.Coverage
function M.new(net, options)
  local none = check.NONE
  local chosen = check.options(
    options,
    { count = 100000, range = none, layer = "hidden", units = none, bins = 50, keep = 100000, seed = 1 }
  )
  local count, keep = check.integer("count", chosen.count, 1, 1000000000), check.integer("keep", chosen.keep, 1)
  local layer = networks.hidden_layer(networks.one(net), chosen.layer)
  if not tasks.reads_only_numbers(net._run.task) then
    check.fail "the network reads labels or sequences, which cannot be drawn uniformly; use net:space(layer, data)"
  end
  local data_states = net:space(layer).points
  local box, units, bins =
    networks.box(net, layer), units_from(chosen.units, data_states.cols), check.integer("bins", chosen.bins, 1, 1000)
  runtime.check_memory(16.0 * math.min(keep, count) * data_states.cols, "keeping so many states")
  local ranges = input_box(net, chosen.range)
  local add, stream, inputs = tally(box, units, bins), random.new(chosen.seed), net.data.inputs.cols
  local steps, kept, done, milestone, density = {}, {}, 0, math.min(100, count), nil
  local bar <close> = progress "Random inputs"
  while done < count do
    local rows = math.min(milestone - done, math.max(NUMBERS_AT_ONCE // inputs, 32))
    local states = net:apply(core.uniform_in_box(stream, rows, ranges), chosen.layer)
    if done < keep then
      kept[#kept + 1] = done + rows <= keep and states or states:slice(lists.range(1, keep - done))
    end
    local spread
    spread, density = add(states)
    done = done + rows
    if done == milestone then
      steps[#steps + 1], milestone = spread, math.min(milestone * 10, count)
    end
    bar:update(done / count)
  end
  local points, last = matrix_core.join(kept, false), steps[#steps]
  methods.record(
    "Coverage was the fraction of a grid over hidden units, with %d cells a side, that %d uniform random inputs "
      .. "reached (Townsend 2023).",
    bins,
    count
  )
  return setmetatable({
    over = "nothing",
    method = "uniform random inputs",
    inputs = count,
    covered = last.covered,
    edge = last.edge,
    density = density and matrix.freeze(density),
    space = spaces.assemble(points, naming.new(points.rows, {}), nil, { name = "random inputs" }),
    steps = steps,
    data = (tally(box, units, bins)(data_states)),
    units = units,
    box = box,
  }, metatable)
end

---How much of the grid is covered as the inputs grow in number, and by the network's own data.
---@return rs.Table
function Coverage:table()
  local found = results.new { columns = { "source", "inputs", "covered", "at the edge" }, digits = 3 }
  for _, step in ipairs(self.steps) do
    found:add { "random", step.inputs, step.covered, step.edge }
  end
  return found:add { "data", self.data.inputs, self.data.covered, self.data.edge }
end

function Coverage:__tostring()
  local layout = "coverage of a grid of %d cells over unit %s, by %s, in this network only\n%s"
  local units = table.concat(self.units, " and unit ")
  return layout:format(self.density.rows * self.density.cols, units, self.method, self:table())
end

function Coverage:__plain() return fields.pick(self, "steps data density over method") end

metatable = class.define { kind = "coverage", noun = "a coverage of hidden space", methods = Coverage }

return M
