-- How a classifier's outputs cut its last hidden space into cells.
local check = require "repspace.base.check"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local network = require "repspace.core.network"

local M = {}

local MOST_CELLS = 4096
local BELOW, BETWEEN, ABOVE = 0, 1, 2

---Logit `plus`, less logit `minus`, is at least `least`. Logit 0 is always zero.
---@class rs.Bound
---@field plus integer
---@field minus integer
---@field least number
---@field strict? boolean # whether it must be more

---@class rs.CellName
---@field name string
---@field class? string # the one class that the outputs name there

---A cell is known by a key, which is text.
---@class rs.Tiling
---@field keys fun(logits: rs.Matrix): string[] # each point's cell
---@field listed string[] # the cells that are listed even if no sample falls in them
---@field describe fun(key: string): rs.CellName
---@field bounds fun(key: string): rs.Bound[]

---@param count number
local function check_cells(count)
  if count > MOST_CELLS then
    check.fail("the outputs make %.0f polytopes, over the limit of %d; use fewer targets or classes", count, MOST_CELLS)
  end
end

---@param group rs.OutputGroup
---@return integer[]
local function columns_of(group) return lists.range(group.first, group.first + group.count - 1) end

---A class's cell is where its output is greatest; of equal outputs the first wins.
---@param group rs.OutputGroup
---@return rs.Tiling
function M.softmax(group)
  local listed, columns = lists.map(group.categories, function(_, i) return tostring(i) end), columns_of(group)
  return {
    listed = listed,
    keys = function(logits) return lists.pick(listed, network.classify(logits, group.first, group.count):tolist()) end,
    describe = function(key)
      local name = group.categories[tonumber(key)]
      return { name = name, class = name }
    end,
    bounds = function(key)
      local winner = columns[tonumber(key)]
      return lists.map(
        lists.filter(columns, function(column) return column ~= winner end),
        function(column) return { plus = winner, minus = column, least = 0, strict = column < winner } end
      )
    end,
  }
end

---@param group rs.OutputGroup
---@param key string
---@return rs.CellName
local function describe_states(group, key)
  if group.positive then
    local named = ({ [BELOW] = group.negative, [ABOVE] = group.positive })[key:byte()]
    return { name = named or "neither", class = named }
  end
  local words, named = {}, nil
  for i, category in ipairs(group.categories) do
    if key:byte(i) == ABOVE then named = category end
    if key:byte(i) ~= BELOW then words[#words + 1] = key:byte(i) == ABOVE and category or category .. "?" end
  end
  return { name = #words > 0 and table.concat(words, " + ") or "none", class = #words == 1 and named or nil }
end

---Each class's own cell, and then all the others if `every`.
---@param group rs.OutputGroup
---@param states integer[]
---@param every boolean
---@return string[]
local function list_states(group, states, every)
  local below, above = string.char(BELOW), string.char(ABOVE)
  local keys = lists.map(group.categories, function(name, i)
    if group.positive then return name == group.positive and above or below end
    return below:rep(i - 1) .. above .. below:rep(group.count - i)
  end)
  if not (every or group.positive) then return keys end
  check_cells((#states) ^ group.count)
  local all = { "" }
  for _ = 1, group.count do
    local shorter = all
    all = {}
    for _, key in ipairs(shorter) do
      for _, state in ipairs(states) do
        all[#all + 1] = key .. string.char(state)
      end
    end
  end
  return lists.distinct(lists.append(keys, all))
end

---Each output is below the first threshold, between them, or from the second up. A key has a byte for each.
---@param group rs.OutputGroup
---@param levels rs.Matrix # the logits of the two thresholds
---@param every boolean # whether to list the cells that name no single class and hold no sample
---@return rs.Tiling
local function by_thresholds(group, levels, every)
  local columns, low, high = columns_of(group), levels:get(1, 1), levels:get(1, 2)
  local function reaches(logits, level) return ((logits - level):sign() / 2 + 1):floor() end
  return {
    listed = list_states(group, low < high and { BELOW, BETWEEN, ABOVE } or { BELOW, ABOVE }, every),
    keys = function(logits)
      logits = logits:slice(nil, columns)
      local states, keys = (reaches(logits, low) + reaches(logits, high)):tolist(), {}
      for row = 1, logits.rows do
        keys[row] = string.char(table.unpack(states, (row - 1) * group.count + 1, row * group.count))
      end
      return keys
    end,
    describe = function(key) return describe_states(group, key) end,
    bounds = function(key)
      local bounds = {}
      for i, column in ipairs(columns) do
        local floor = ({ [BETWEEN] = low, [ABOVE] = high })[key:byte(i)]
        local ceiling = ({ [BELOW] = low, [BETWEEN] = high })[key:byte(i)]
        if floor then table.insert(bounds, { plus = column, minus = 0, least = floor }) end
        if ceiling then table.insert(bounds, { plus = 0, minus = column, least = -ceiling, strict = true }) end
      end
      return bounds
    end,
  }
end

---Cells of tanh outputs, whose logit is log((1 + y) / (1 - y)) / 2.
---@param group rs.OutputGroup
---@param thresholds number[]
---@param every boolean
---@return rs.Tiling
function M.tanh(group, thresholds, every)
  local levels = matrix.new { thresholds }
  return by_thresholds(group, ((1 + levels) / (1 - levels)):log() / 2, every)
end

---Cells of logistic outputs, whose logit is log(p / (1 - p)).
---@param group rs.OutputGroup
---@param thresholds number[]
---@param every boolean
---@return rs.Tiling
function M.logistic(group, thresholds, every)
  local levels = matrix.new { thresholds }
  return by_thresholds(group, (levels / (1 - levels)):log(), every)
end

---The cells that two partitions make together.
---@param first rs.Tiling
---@param second rs.Tiling
---@return rs.Tiling
function M.overlay(first, second)
  local function join(a, b) return string.pack("s4s4", a, b) end
  check_cells(#first.listed * #second.listed)
  local listed = {}
  for _, a in ipairs(first.listed) do
    for _, b in ipairs(second.listed) do
      listed[#listed + 1] = join(a, b)
    end
  end
  return {
    listed = listed,
    keys = function(logits)
      local others = second.keys(logits)
      return lists.map(first.keys(logits), function(key, row) return join(key, others[row]) end)
    end,
    describe = function(key)
      local first_key, second_key = string.unpack("s4s4", key)
      local a, b = first.describe(first_key), second.describe(second_key)
      return { name = a.name .. " & " .. b.name, class = a.class and b.class and a.class .. " & " .. b.class }
    end,
    bounds = function(key)
      local first_key, second_key = string.unpack("s4s4", key)
      local a, b = first.bounds(first_key), second.bounds(second_key)
      return lists.append(a, b)
    end,
  }
end

return M
