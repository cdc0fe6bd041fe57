-- Numbers measured on each of some networks, and their means with intervals over the networks and their rows.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local networks = require "repspace.content.networks"
local results = require "repspace.results.table"
local text = require "repspace.base.text"
local uncertainty = require "repspace.content.uncertainty"

local M = {}

local PROPERTIES = { "network", "hidden", "epoch", "activation", "repetition" }

---The least and the most that a measure can be, or a function that finds them for some rows. Intervals are cut to them.
---@alias rs.MeasureRange number[]|fun(rows: table[]): number[]

M.FRACTION, M.SIGNED_FRACTION = { 0.0, 1.0 }, { -1.0, 1.0 }

---Numbers measured on each of some networks. Intervals are 95%.
---@class rs.Measurements
---@field mean number # of the first measure, over all rows
---@field low number
---@field high number
---@field over string # what the interval generalises over, such as "networks and rows"
---@field method string # of the interval
---@field keys string[] # what tells a network's rows apart, such as "class"
---@field measures string[] # what each row holds, such as "r"
---@field rows table[] # each has `network`, the keys and the measures
---@field title string
---@field ranges table<string, rs.MeasureRange> # of the measures that have limits
---@field package also_over? string # what else was sampled
---@field package kinds table<string, rs.ScoreKind>
---@field samples? rs.Samples # on which the networks were scored
---@field notes string[] # further fields of each row, shown by `each`
local Measurements = {}

local metatable

---What the interval of a measure needs. A row may hold each part by measure, as in `row._scores.accuracy`.
---@param rows table[]
---@param measure string
---@return rs.Observation[]
local function observations(rows, measure)
  return lists.map(
    rows,
    function(row)
      return {
        unit = row.network.lineage,
        value = row[measure],
        scored = row._scored,
        scores = row._scores and row._scores[measure],
        added = row._added and row._added[measure],
        control = row._control and row._control[measure],
      }
    end
  )
end

---@param made table # the fields of rs.Measurements, less the summary
---@return rs.Measurements
local function with_summary(made)
  local measure = made.measures[1]
  made.mean, made.low, made.high = M.summarise(made.rows, measure, made)
  made.over, made.method = uncertainty.describe(observations(made.rows, measure), "networks")
  if made.also_over and made.over ~= "nothing" then made.over = ("%s, and %s"):format(made.over, made.also_over) end
  return setmetatable(made, metatable)
end

---@param spec table # the fields of rs.Measurements, less the summary; `notes`, `ranges` and `kinds` are optional
---@param options { samples: rs.Samples?, over: string? } # the script's
---@return rs.Measurements
function M.new(spec, options)
  local rows_of, nets = lists.group(spec.rows, function(row) return row.network end)
  for _, net in ipairs(uncertainty.samples_rows(options.over) and nets or {}) do
    local rows, trained_on = networks.any_rows(net, options.samples or "test"), #networks.any_rows(net, "train")
    local scored = uncertainty.scored(net.data.naming, rows, networks.split_by(net), trained_on)
    for _, row in ipairs(rows_of[net]) do
      row._scored = scored
    end
  end
  return with_summary(fields.merge({ notes = {}, ranges = {}, kinds = {}, samples = options.samples }, spec))
end

---@param given any # the option `range`
---@param names string[]
---@param rows table[]
---@return table<string, number[]>
local function ranges_from(given, names, rows)
  check.that(check.is_plain_table(given), "range", given, "{low, high}, or those by the measures' names")
  local ranges = {}
  for _, name in ipairs(#given > 0 and names or lists.sorted_keys(given)) do
    local range = #given > 0 and given or given[check.choice("measure", name, names)]
    check.that(type(range) == "table" and #range == 2, "range", range, "{low, high}")
    for _, row in ipairs(rows) do
      local value = row[name]
      local outside = value < check.number("a range's low end", range[1])
        or value > check.number("a range's high end", range[2])
      check.that(not outside, name, value, "within its `range`")
    end
    ranges[name] = { range[1] + 0.0, range[2] + 0.0 }
  end
  return ranges
end

---@class rs.MeasureOptions
---@field range? number[]|table<string, number[]> # {low, high}, for all measures or by name: intervals are cut to it
---@field samples? rs.Samples # those that the function scores, for the interval to allow for; default "test"
---@field over? "both"|"networks" # "networks" takes the rows as fixed; default "both"

---Measures anything of each network, for means with intervals: `rs.measure(nets, function(net) return net.epochs end)`.
---@param source rs.Networks
---@param measure fun(net: rs.Network): number|table<string, number> # one number, called "value", or several by name
---@param options? rs.MeasureOptions
---@return rs.Measurements
function M.measure(source, measure, options)
  local chosen = check.options(options, { range = {}, samples = check.NONE, over = "both" })
  check.callable("the second argument", measure)
  if chosen.samples ~= nil then check.entry("samples", chosen.samples, networks.SAMPLE_NAMES) end
  local names
  local rows = lists.map(networks.list(source), function(net)
    ---@type any, table<string, any>
    local found, row = measure(net), { network = net }
    found = type(found) == "number" and { value = found } or found
    names = names or check.is_plain_table(found) and lists.sorted_keys(found) or {}
    check.that(#names > 0 and type(found) == "table", "the function's result", found, "a number, or numbers by name")
    for _, name in ipairs(names) do
      check.that(name ~= "network" and not name:find "^_", "a measure's name", name, "another")
      check.that(type(found[name]) == "number", name, found[name], "a number for every network")
      row[name] = found[name]
    end
    return row
  end)
  local ranges = ranges_from(chosen.range, names, rows)
  return M.new({ title = "means", keys = {}, measures = names, rows = rows, ranges = ranges }, chosen)
end

---A network's rows and snapshots are not independent, so they count once. Undefined numbers are left out.
---@param rows table[]
---@param measure string
---@param about { ranges: table<string, rs.MeasureRange>, kinds: table<string, rs.ScoreKind> }
---@return number mean
---@return number low
---@return number high
function M.summarise(rows, measure, about)
  local mean, low, high = uncertainty.of_mean(observations(rows, measure), about.kinds[measure])
  if low ~= low then return mean, low, high end
  local range = about.ranges[measure]
  local limits = type(range) == "function" and range(rows) or range or { -math.huge, math.huge }
  return mean, math.max(low, limits[1]), math.min(high, limits[2])
end

---@param row table
---@param key string
---@return rs.Cell
local function cell(row, key)
  if key == "network" then return row.network.name or "unnamed" end
  local value = row[key]
  if value == nil then value = row.network[key == "hidden" and "architecture" or key] end
  if value == nil then check.fail("the networks have no %s; group by something else", text.show(key)) end
  return type(value) == "table" and table.concat(value, "-") or value
end

---The rows that agree on the keys, in order of first appearance.
---@param rows table[]
---@param keys string[]
---@return { cells: rs.Cell[] }[]
local function grouped(rows, keys)
  local groups, root, leaf = {}, {}, {}
  for _, row in ipairs(rows) do
    local group, cells = root, lists.map(keys, function(key) return cell(row, key) end)
    for _, value in ipairs(cells) do
      group[value] = group[value] or {}
      group = group[value]
    end
    if not group[leaf] then
      group[leaf] = { cells = cells }
      groups[#groups + 1] = group[leaf]
    end
    table.insert(group[leaf], row)
  end
  return groups
end

---Means by keys or by properties of the networks: `m:by "hidden"`, `m:by({"hidden", "class"}, "r")`.
---The chosen measure is followed by its interval, `low` and `high`, and then by the other measures' means.
---@param keys string|string[] # any of `keys`, or "network", "hidden", "epoch", "activation" or "repetition"
---@param measure? string # default the first
---@return rs.Table
function Measurements:by(keys, measure)
  local known = lists.distinct(lists.flatten { self.keys, PROPERTIES })
  keys = lists.map(
    type(keys) == "table" and check.list("the keys", keys) or { keys or false },
    function(key) return check.choice("key", key, known) end
  )
  measure = check.choice("measure", measure or self.measures[1], self.measures)
  local others = lists.filter(self.measures, function(name) return name ~= measure end)
  local bounded = uncertainty.describe(observations(self.rows, measure), "networks") ~= "nothing"
  local found =
    results.new { columns = lists.flatten { keys, { measure }, bounded and { "low", "high" } or {}, others } }
  for _, group in
    ipairs(grouped(self.rows, keys --[[@as string[] ]]))
  do
    local mean, low, high = M.summarise(group, measure, self)
    local rest = lists.map(others, function(name) return uncertainty.mean(observations(group, name)) end)
    found:add(lists.flatten { group.cells, { mean }, bounded and { low, high } or {}, rest })
  end
  return found
end

---The means for each key, as `by` gives them.
---@param measure? string # the one that gets an interval; default the first
---@return rs.Table
function Measurements:table(measure) return self:by(self.keys, measure) end

---Only the rows that have these keys, as in `m:where{class = "R"}.mean`.
---@param wanted table<string, rs.Cell>
---@return rs.Measurements
function Measurements:where(wanted)
  check.that(check.is_plain_table(wanted), "the argument", wanted, 'keys and their values, as in {class = "R"}')
  local rows = self.rows
  for _, key in ipairs(lists.sorted_keys(wanted)) do
    check.choice("key", key, lists.flatten { self.keys, PROPERTIES })
    local present = lists.distinct(lists.map(rows, function(row) return cell(row, key) end))
    rows = lists.filter(rows, function(row) return cell(row, key) == wanted[key] end)
    if #rows == 0 then check.fail("no %s is %s; choose from %s", key, text.show(wanted[key]), text.list(present)) end
  end
  return with_summary(fields.merge(self, { rows = rows }))
end

---Every row of every network.
---@return rs.Table
function Measurements:each()
  local columns = lists.flatten { { "network" }, self.keys, self.notes, self.measures }
  local function cells(row)
    return lists.map(columns, function(column) return cell(row, column) end)
  end
  return results.new { columns = columns, rows = lists.map(self.rows, cells) }
end

function Measurements:__tostring()
  local count = #lists.distinct(lists.pluck(self.rows, "network"))
  local title = ("%s, in %s"):format(text.printable(self.title), text.count(count, "network"))
  if self.samples then title = title .. ", on " .. networks.SAMPLE_NAMES[self.samples] end
  if self.over ~= "nothing" then title = ("%s\n%s"):format(title, uncertainty.caption(self)) end
  return title .. "\n" .. tostring(count == 1 and #self.notes > 0 and self:each() or self:table())
end

function Measurements:__plain() return uncertainty.plain(self) end

metatable =
  class.define { kind = "measurements", noun = "measurements of networks", variable = "result", methods = Measurements }

return M
