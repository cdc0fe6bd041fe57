-- Helpers for the analyses of content: a network's samples, layers, output groups and range of activations.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes = require "repspace.core.classes"
local core = require "repspace.core.matrix"
local layers = require "repspace.network.layers"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local network = require "repspace.network.network"
local network_core = require "repspace.core.network"
local network_samples = require "repspace.network.samples"
local scores = require "repspace.network.scores"
local splits = require "repspace.network.split"
local text = require "repspace.base.text"

local M = {}

---A network, a series, or a list of networks.
---@alias rs.Networks rs.Network|rs.Series|rs.Network[]

---Which of a network's samples.
---@alias rs.Samples "all"|"train"|"validation"|"test"

---@param value any
---@return any network
function M.one(value)
  return check.that(class.kind(value) == "network", "the first argument", value, "one network, such as nets[1]")
end

---@param value any
---@return rs.Network[]
function M.list(value)
  if class.kind(value) == "network" then return { value } end
  local several = class.kind(value) == "series" or check.is_plain_table(value)
  check.that(several and #value > 0, "the first argument", value, "a network, a series or a list of networks")
  return lists.map(value, function(net, i)
    if class.kind(net) ~= "network" then check.that(false, "entry " .. i, net, "a network") end
    return net
  end)
end

local SAMPLES, PART_CODES = { "all", "train", "validation", "test" }, { train = 1, validation = 2, test = 3 }

---A network's rows of some kind, which may be none. Test rows that frozen layers beneath it learned from are left out.
---@param net rs.Network
---@param samples any
---@return integer[] # in rising order
function M.any_rows(net, samples)
  if check.choice("samples", samples, SAMPLES) == "all" then return lists.range(1, #net.data) end
  local base, rows = net._run.task.base, classes.rows_of(scores.parts(net), PART_CODES[samples])
  if not (samples == "test" and base and network.has_samples(base, net.data)) then return rows end
  local unseen_below = lists.positions(M.any_rows(base, "test"))
  return lists.filter(rows, function(row) return unseen_below[row] end)
end

---The same, but none is an error.
---@param net rs.Network
---@param samples any
---@return integer[]
function M.rows(net, samples)
  local rows = M.any_rows(net, samples)
  if #rows == 0 and samples == "test" and net._run.whole then
    check.fail 'accept does not see the test rows; choose samples = "validation", "train" or "all"'
  elseif #rows == 0 then
    local remedy = 'hold some out with `split`, or choose samples = "all" to count those that it memorised too'
    check.fail("the network has no %s samples; %s", samples, remedy)
  end
  return rows
end

---The label whose rows a network's split kept together, as the data spells it.
---@param net rs.Network
---@return string|false|nil # false if the script chose to split by rows
function M.split_by(net) return net._run.task.kept_together or net.recipe.split_by end

---The rows of some data that repeat neither the inputs nor a group of any row that the network learned from.
---@param net rs.Network
---@param data rs.Dataset
---@param group? string|false
---@return integer[]
function M.unseen_rows(net, data, group)
  -- New sequences may well be numbered from 1 again.
  if group == net._run.task.sequence and not net.recipe.split_by then group = nil end
  local is_test = lists.positions(M.any_rows(net, "test"))
  local learned = lists.filter(lists.range(1, #net.data), function(row) return not is_test[row] end)
  local repeats, groups = network_samples.repeating(net, learned, data), data.labels[group] or {}
  local old_groups = lists.positions(lists.pick(net.data.labels[group] or {}, net.data.labels[group] and learned or {}))
  return lists.filter(lists.range(1, #data), function(row) return not (repeats[row] or old_groups[groups[row]]) end)
end

---Whether a network's `split_by` says what to do about a label that is nested in another: by being false, by having
---been chosen for that target, or by keeping the nested label's rows together.
---@param net rs.Network
---@param names rs.Naming
---@param nested string
---@param label string
---@return boolean
local function split_settles(net, names, nested, label)
  local split_by = M.split_by(net)
  if not split_by or split_by == label or net.recipe.split_by == false then return net.recipe.split_by == false end
  if lists.positions(net._run.task.target_labels)[label] then return true end
  return names.labels[split_by] ~= nil and splits.keeps_together(names, split_by, nested)
end

---Whether a label is nested in those that are tested. Unless a network's split settles that, it asks for `group`.
---@param names rs.Naming
---@param tested string[]
---@param numeric boolean
---@param net? rs.Network
---@return boolean
function M.check_nesting(names, tested, numeric, net)
  local nested, label = splits.nested_label(names, tested, numeric)
  if not (nested and label) then return false end
  if not (net and split_settles(net, names, nested, label)) then splits.refuse(nested, label, "group") end
  return true
end

---The mean of each class among some rows of points, or zeros if it has none.
---@param points rs.Matrix
---@param codes rs.Matrix
---@param count integer # of classes
---@param rows? integer[] # default all
---@return rs.Matrix means
---@return rs.Matrix sizes # a column
function M.class_means(points, codes, count, rows)
  local members, sizes = classes.members(codes, count, rows), {}
  for code, of_class in ipairs(members) do
    sizes[code], of_class[1] = #of_class, of_class[1] or 1
  end
  local column = matrix.column(sizes)
  return core.group_means(points, members) * column:sign(), column
end

---How a printout names the samples that were scored.
---@type table<rs.Samples, string>
M.SAMPLE_NAMES = {
  all = "all samples, including those trained on",
  train = "the samples trained on",
  validation = "validation samples",
  test = "test samples",
}

---@param net rs.Network
---@param layer any # a hidden layer's name or number, or "hidden" for the last
---@return integer
function M.hidden_layer(net, layer) return layers.number(net, layer, { "hidden" }) end

---What a hidden layer's states leave unsettled of the outputs.
---@param net rs.Network
---@param layer integer
---@return string? # such as 'the layer "output" reads "relation"'; nil if the later layers read only it and each other
function M.bypass(net, layer)
  for number = layer + 1, #net.layers do
    for _, source in ipairs(net.layers[number].from) do
      if (source.layer or 0) < layer or source.layer == number then
        local read = source.layer == number and "its own last state" or text.show(source.name)
        return ("the layer %s reads %s"):format(text.show(net.layers[number].name), read)
      end
    end
  end
end

---The weights into the first layer that reads numeric inputs.
---@param net rs.Network
---@param scaled? boolean
---@return rs.Matrix # a row for each column of the data, and a column for each unit
function M.input_weights(net, scaled)
  for number = 1, #net.layers do
    local weights = layers.input_weights(net, number, scaled)
    if weights then return weights end
  end
  return check.fail "the network reads only labels, and this needs numeric inputs; see net:weights" --[[@as any]]
end

---@param net rs.Network
---@param target? string # default the first
---@return rs.OutputGroup
function M.group(net, target)
  local groups = lists.filter(net.groups, function(group) return group.categories end)
  if #groups == 0 then
    local learned = net._run.task.numeric and "numbers" or "a matrix of patterns"
    check.fail("the network names no classes, as it learned %s; give one that learned a label's categories", learned)
  end
  local labels = lists.pluck(groups, "label")
  return groups[target == nil and 1 or check.position("target", target, labels)]
end

---The label that a script gave, or else the target.
---@param net rs.Network
---@param options { label: string?, target: string? }
---@return string
function M.label(net, options)
  if options.label == nil and not net.target then
    check.fail "the network's target is a matrix, and so is no label of the data; name one with `label`"
  end
  return net.data.naming:label(options.label or M.group(net, options.target).label)
end

---A column for each of a group's categories, from a column for each output. A lone unit counts for its positive class
---and against the other.
---@param columns rs.Matrix
---@param group rs.OutputGroup
---@return rs.Matrix
function M.by_class(columns, group)
  local selected = columns.cols == group.count and columns
    or core.select(columns, nil, lists.range(group.first, group.first + group.count - 1))
  if not group.positive then return selected end
  return selected * { lists.map(group.categories, function(name) return name == group.positive and 1 or -1 end) }
end

---The least and greatest activation of a hidden unit. Where there is none, as for ReLU, the data's stands in.
---@param net rs.Network
---@param layer integer
---@return number[] # also under the names `low` and `high`
function M.box(net, layer)
  local bounds, points = network_core.activations[net.layers[layer].activation], net:space(layer).points
  local low = bounds.low > -math.huge and (math.tointeger(bounds.low) or bounds.low) or points:min()
  local high = bounds.high < math.huge and (math.tointeger(bounds.high) or bounds.high) or points:max()
  high = high > low and high or low + 1
  return { low, high, low = low, high = high }
end

return M
