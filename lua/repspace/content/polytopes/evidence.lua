-- The held-out samples that content is tested on. Training sorts even random labels into regions, and the validation
-- samples choose when it stops, so neither is evidence.
local check = require "repspace.base.check"
local classes_core = require "repspace.core.classes"
local core = require "repspace.core.content"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local network_samples = require "repspace.network.samples"
local networks = require "repspace.content.networks"
local text = require "repspace.base.text"

local M = {}

---@class rs.HeldOut
---@field rows integer[]
---@field reason? string # why there are none
---@field group? string # the label whose samples are not independent
---@field groups? integer[] # its code for every sample

---A block is the samples of one group and one class. Each weighs 1.
---@class rs.Blocks
---@field counts rs.Matrix
---@field profiles rs.Matrix # the fraction of each block that is in each region
---@field classes integer[]
---@field strata integer[]

---@class rs.Evidence
---@field reason? string # why there is none; then it has no other field
---@field counts rs.Matrix # by class and region
---@field tested? rs.Matrix # not 0 for the cells that were nominated without those samples; default all
---@field held_out? boolean
---@field group? string
---@field blocks? rs.Blocks

---@param given any
---@param count integer
---@return integer[]
local function declared_rows(given, count)
  if type(given) == "boolean" then return given and lists.range(1, count) or {} end
  check.that(check.is_plain_table(given), "held_out", given, "true, false or a list of rows")
  return lists.distinct(
    lists.map(check.list("held_out", given), function(row) return check.integer("a held-out row", row, 1, count) end)
  )
end

---Which samples are held out, and how they are grouped.
---@param names rs.Naming # of the samples
---@param labels string[] # that give their classes
---@param net? rs.Network # that may have learned from them
---@param options table # with `content`, `held_out`, `group` and `data`
---@return rs.HeldOut
function M.held_out(names, labels, net, options)
  if check.choice("content", options.content, { "tested", "plain" }) == "plain" then
    check.unused(options, "held_out group", "is for tested content")
    return { rows = {}, reason = "the plain definition was asked for" }
  end
  local group, rows, reason = options.group, {}, "give `held_out` the rows that the weights were not fitted to"
  if group == nil and net and networks.split_by(net) then
    group = networks.split_by(net)
    if not names.labels[group] then
      return { rows = {}, reason = ("`data` has no label %s; add it, or set `group`"):format(text.show(group)) }
    end
  end
  group = group and names:label(check.string("group", group)) or nil
  if options.held_out ~= nil then
    rows, reason = declared_rows(options.held_out, names.count), "`held_out` names no sample"
  elseif net and (options.data or options.group) then
    rows = networks.unseen_rows(net, options.data or net.data, group)
    reason = "the network learned from every one of these samples, or from its group; use `split_by`, or other `data`"
  elseif net then
    rows, reason = networks.any_rows(net, "test"), "the network has no test samples; use `split`, or give new `data`"
    if #rows > 0 and options.group == nil then
      rows = networks.unseen_rows(net, net.data)
      reason = "every test sample repeats the inputs of a learned one; add group = false if that is meant"
    end
  end
  if #rows > 0 and options.group == nil then networks.check_nesting(names, labels, false, net) end
  local groups = group and names:codes(group)
  if not group and options.group == nil and net and network_samples.sequence(net, names) == true then
    group, groups = "stretch of time", network_samples.stretches(names.count)
  end
  return { rows = rows, reason = #rows == 0 and reason or nil, group = group, groups = groups }
end

---Classes are exchanged among the blocks of a group, and among the groups that have just one class.
---@param held_out rs.HeldOut
---@param codes rs.Matrix
---@param numbers rs.Matrix
---@param shape rs.Matrix
---@return rs.Blocks
local function blocks_of(held_out, codes, numbers, shape)
  local class_of, unmixed, strata = codes:tolist(), {}, {}
  local rows_of, groups = lists.group(held_out.rows, function(row) return held_out.groups[row] end)
  for _, rows in ipairs(lists.pick(rows_of, groups)) do
    local blocks = lists.pick(lists.group(rows, function(row) return class_of[row] end))
    table.insert(#blocks == 1 and unmixed or strata, #blocks == 1 and blocks[1] or blocks)
  end
  local made, block_of = { classes = {}, strata = {} }, matrix.new(codes.rows, 1)
  for stratum, blocks in ipairs(lists.append(strata, { unmixed })) do
    for _, rows in ipairs(blocks) do
      table.insert(made.classes, class_of[rows[1]])
      table.insert(made.strata, stratum)
      for _, row in ipairs(rows) do
        block_of:set(row, 1, #made.classes)
      end
    end
  end
  local count = #made.classes
  local sizes = classes_core.cross(block_of, count, numbers, shape.cols)
  local means, of_class = networks.class_means(sizes / sizes:sum(2), matrix.column(made.classes), shape.rows)
  made.profiles, made.counts = sizes / sizes:sum(2), means * of_class
  return made
end

---The classes that could be each region's content, or part of its disjunction.
---@param counts rs.Matrix
---@return rs.Matrix
local function nominated(counts)
  local shares = core.shares(counts)
  return core.best_sets(counts) + ((shares - shares:max(1)):sign() + 1) * shares:sign()
end

---Counts the held-out samples. The others, unless they are few, nominate the cells to test: fewer tests are stronger.
---@param held_out rs.HeldOut
---@param codes rs.Matrix # each sample's class
---@param numbers rs.Matrix # and its region, or 0 if it has none and is not held out
---@param shape rs.Matrix # any table of the classes by the regions
---@return rs.Evidence
function M.new(held_out, codes, numbers, shape)
  if held_out.reason then return { reason = held_out.reason } end
  local counts = classes_core.cross(codes, shape.rows, numbers, shape.cols, held_out.rows)
  local others = classes_core.cross(codes, shape.rows, numbers, shape.cols) - counts
  return {
    counts = counts,
    tested = others:sum() >= counts:sum() / 2 and nominated(others) or nil,
    held_out = true,
    group = held_out.group,
    blocks = held_out.group and blocks_of(held_out, codes, numbers, shape),
  }
end

return M
