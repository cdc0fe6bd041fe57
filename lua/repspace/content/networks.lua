-- What the analyses of content need to know about the networks that they are given.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local lists = require "repspace.base.lists"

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
  return lists.map(
    value,
    function(net, i) return check.that(class.kind(net) == "network", "entry " .. i, net, "a network") end
  )
end

---A network's test rows, less any that frozen layers beneath it learned from.
---@param net rs.Network
---@return integer[]
function M.unseen(net)
  local base = net._job and net._job.task.base
  if not (base and base.data.inputs == net.data.inputs) then return net.split.test end
  local unseen_below = lists.positions(M.unseen(base))
  return lists.filter(net.split.test, function(row) return unseen_below[row] end)
end

---@param net rs.Network
---@param samples any
---@return integer[]
function M.rows(net, samples)
  if check.choice("samples", samples, { "all", "train", "validation", "test" }) == "all" then
    return lists.range(1, #net.data)
  end
  local rows = lists.copy(samples == "test" and M.unseen(net) or net.split[samples])
  if #rows == 0 then
    local remedy = 'hold some out with `split`, or choose samples = "all" to count those that it learned by heart too'
    check.fail("the network has no %s samples; %s", samples, remedy)
  end
  table.sort(rows)
  return rows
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
---@param layer any # a hidden layer's number, or "hidden" for the last
---@return integer
function M.hidden_layer(net, layer)
  return layer == "hidden" and #net.widths or check.integer("layer", layer, 1, #net.widths)
end

---@param net rs.Network
---@param target? string # default the first
---@return rs.OutputGroup
function M.group(net, target)
  local groups = lists.filter(net.groups or {}, function(group) return group.categories end)
  if #groups == 0 or net.output == "linear" then
    check.fail "the network names no classes; give one with softmax or tanh outputs"
  end
  local labels = lists.pluck(groups, "label")
  return groups[target == nil and 1 or check.position("target", target, labels)]
end

---A column for each of a group's categories, from a column for each output. A lone unit speaks for its positive class
---and against the other.
---@param columns rs.Matrix
---@param group rs.OutputGroup
---@return rs.Matrix
function M.by_class(columns, group)
  local own = columns:slice(nil, lists.range(group.first, group.first + group.count - 1))
  if not group.positive then return own end
  return own * { lists.map(group.categories, function(name) return name == group.positive and 1 or -1 end) }
end

---The class that the rest of a network gives to each of some states, as its number in the group's categories.
---@param net rs.Network
---@param group rs.OutputGroup
---@param states rs.Matrix
---@param layer any # the layer whose states they are
---@return integer[]
function M.classify(net, group, states, layer)
  return M.by_class(net:apply(states, "logits", { from = layer }), group):argmax(2)
end

---The least and greatest activation of a hidden unit. ReLU has no greatest, so the data's stands in.
---@param net rs.Network
---@param points rs.Matrix # the layer's states
---@return number[] # also under the names `low` and `high`
function M.box(net, points)
  local low, high = net.activation == "tanh" and -1 or 0, net.activation == "relu" and points:max() or 1
  high = high > low and high or 1
  return { low, high, low = low, high = high }
end

return M
