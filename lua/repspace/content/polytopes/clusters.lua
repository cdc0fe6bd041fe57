-- Shea's (2007) clusters: groups of nearby hidden states of correctly classified samples. A cluster is
-- credited with their class if held-out samples that fall in it are of that class too.
local check = require "repspace.base.check"
local class = require "repspace.base.class"
local classes_core = require "repspace.core.classes"
local core = require "repspace.core.content"
local evidence = require "repspace.content.polytopes.evidence"
local fields = require "repspace.base.fields"
local information = require "repspace.content.polytopes.information"
local information_test = require "repspace.content.polytopes.information_test"
local lists = require "repspace.base.lists"
local matrix = require "repspace.numbers.matrix"
local methods = require "repspace.results.methods"
local networks = require "repspace.content.networks"
local polytopes = require "repspace.content.polytopes"
local results = require "repspace.results.table"
local scores = require "repspace.network.scores"
local spaces = require "repspace.geometry.space"
local text = require "repspace.base.text"
local trees = require "repspace.statistics.cluster"

local M = {}

local PERMUTATIONS = 999

---@class rs.ContentCluster
---@field apparent string|false # the class that all its samples share
---@field content string|false # the same if held-out samples support it, or if there are none to test it
---@field p? number # of their support for its leading class, corrected over the clusters
---@field commonest string # the class of most of them
---@field purity number # the fraction that are of that class
---@field members integer[] # the rows of its samples
---@field count integer
---@field centre number[]
---@field inside? boolean # for a network that has polytopes: whether all of it lies in the one that names its content

---Clusters and their contents: `#clusters` and `clusters[i]`.
---@class rs.ContentClusters
---@field [integer] rs.ContentCluster
---@field reach number # the furthest that any member is from the nearest other sample
---@field tree any # of the clustered samples
---@field space rs.Space # of all samples
---@field network? rs.Network
---@field reason? string # why the contents are untested
---@field over string # what they generalise over
---@field method string
---@field package _basis string
---@field package _samples? rs.Samples
---@field package _rows integer[] # the clustered samples
---@field package _numbers integer[] # the cluster of each
local Clusters = {}

---@class rs.ContentClusterOptions
---@field count? integer # how many clusters; default one for each class
---@field height? number # where to cut the tree instead
---@field linkage? "single"|"complete"|"average"|"ward" # default "ward"
---@field label? string # the target or label that gives the classes; default the first target, or the space's own
---@field samples? rs.Samples # for a network, which are clustered; default "all"
---@field thresholds? number|number[] # of the polytopes that `inside` refers to; default theirs
---@field content? "tested"|"plain" # "plain" is Shea's definition, with no test; default "tested"
---@field held_out? boolean|integer[] # rows that the space was not fitted to; default its network's test rows, or all
---@field group? string|false # a label whose samples are not independent; default the network's split's

local metatable

---@param source any
---@param options table
---@return rs.Space space
---@return string label
---@return integer[] rows # to cluster
local function samples_of(source, options)
  if class.kind(source) == "space" then
    if options.samples or options.thresholds then
      check.fail "`samples` and `thresholds` are for a network; leave them out"
    end
    return source, spaces.category_label(source, options.label), lists.range(1, #source)
  end
  check.that(class.kind(source) == "network", "the first argument", source, "one network, such as nets[1], or a space")
  local label = networks.group(source, options.label).label
  if not source.target then
    check.fail "the network's target is a matrix, and so is no label of the data; give net:space() and a `label`"
  end
  local predicted, truth = source:predictions(label), source.data.labels[label]
  local rows = networks.rows(source, options.samples or "all")
  return source:space(#source.widths), label, lists.filter(rows, function(row) return predicted[row] == truth[row] end)
end

---@param cluster table # with `members`
---@param labels string[]
---@param points rs.Matrix
local function describe(cluster, labels, points)
  cluster.centre = points:slice(cluster.members):mean(1):tolist()
  local counts, commonest = {}, labels[cluster.members[1]]
  for _, row in ipairs(cluster.members) do
    counts[labels[row]] = (counts[labels[row]] or 0) + 1
    if counts[labels[row]] > counts[commonest] then commonest = labels[row] end
  end
  cluster.count, cluster.commonest = #cluster.members, commonest
  cluster.purity, cluster.apparent = counts[commonest] / cluster.count, counts[commonest] == cluster.count and commonest
end

---Each sample's cluster, or 0. Being a member can depend on a sample's class, since it must be classified correctly.
---So if some were left out, each held-out sample goes with the nearest member other than itself.
---@param clusters rs.ContentClusters
---@param held_out integer[]
---@param nearest_members rs.Matrix # from core.nearest, among the members
---@return rs.Matrix
local function cluster_numbers(clusters, held_out, nearest_members)
  local points, numbers = clusters.space.points, matrix.new(#clusters.space, 1)
  for i, row in ipairs(clusters._rows) do
    numbers:set(row, 1, clusters._numbers[i])
  end
  if #clusters._rows == points.rows or #held_out == 0 then return numbers end
  local member, nearest =
    lists.positions(clusters._rows), core.nearest(points:slice(clusters._rows), points:slice(held_out))
  for i, row in ipairs(held_out) do
    numbers:set(row, 1, clusters._numbers[member[row] and nearest_members:get(member[row], 1) or nearest:get(i, 1)])
  end
  return numbers
end

---@param space rs.Space
---@param label string
---@param options table
---@return rs.HeldOut
local function held_out_of(space, label, options)
  local net = space.layer ~= "input" and space.network or nil
  local data = net and space.naming ~= net.data.naming and space._data or nil
  if net and space.naming ~= (data or net.data).naming and options.held_out == nil and options.content == "tested" then
    return { rows = {}, reason = "give `held_out` the rows that the space's network did not learn from" }
  end
  local all = not net and options.content == "tested" and { held_out = true } or {}
  return evidence.held_out(space.naming, { label }, net, fields.merge(all, options, { data = data }))
end

---@param clusters rs.ContentClusters
---@param label string
---@param held_out rs.HeldOut
---@param numbers rs.Matrix
local function credit(clusters, label, held_out, numbers)
  local names = clusters.space.naming
  local codes, classes = scores.codes(names, label), names.categories[label]
  local joint = classes_core.cross(codes:slice(clusters._rows), #classes, matrix.column(clusters._numbers), #clusters)
  local support = evidence.new(held_out, codes, numbers, joint)
  local info = information.assemble(joint, classes, lists.map(lists.range(1, #clusters), tostring), support)
  local test = not info.reason and info:test { permutations = PERMUTATIONS } or nil
  for i, cluster in ipairs(clusters) do
    cluster.p = test and test.regions[i].p
    cluster.content = (not test or cluster.p <= information_test.LEVEL) and cluster.apparent
  end
  clusters.reason, clusters.over, clusters._basis = info.reason, info.over, information.basis(info)
  clusters.method = test and info.method or "Shea's definition"
end

---A polytope is convex, so it holds a cluster's whole hull if it holds the members.
---@param clusters rs.ContentCluster[]
---@param regions rs.Polytopes
local function place_in_polytopes(clusters, regions)
  local named = {}
  for _, region in ipairs(regions) do
    for _, row in ipairs(region.members) do
      named[row] = region.class
    end
  end
  for _, cluster in ipairs(clusters) do
    local within = lists.filter(cluster.members, function(row) return named[row] == cluster.content end)
    cluster.inside = cluster.content ~= false and #within == cluster.count
  end
end

---Finds Shea's clusters among the hidden states of a network's correctly classified samples, or in a labelled space.
---@param source any # a network, or a space with labels
---@param options? rs.ContentClusterOptions
---@return rs.ContentClusters
function M.new(source, options)
  local none = check.NONE
  local chosen = check.options(options, {
    count = none,
    height = none,
    linkage = "ward",
    label = none,
    samples = none,
    thresholds = none,
    content = "tested",
    held_out = none,
    group = none,
  })
  local space, label, rows = samples_of(source, chosen)
  if #rows < 2 then check.fail("got %s to cluster; give at least two", text.count(#rows, "correct sample")) end
  local labels, clustered = space.naming.labels[label], space:subset(rows)
  local tree = trees.cluster(clustered, { linkage = chosen.linkage })
  local count = chosen.count or not chosen.height and #lists.distinct(lists.pick(labels, rows)) or nil
  local clusters =
    { space = space, tree = tree, _rows = rows, _numbers = tree:cut { count = count, height = chosen.height } }
  for i, number in ipairs(clusters._numbers) do
    clusters[number] = clusters[number] or { members = {} }
    table.insert(clusters[number].members, rows[i])
  end
  for _, cluster in ipairs(clusters) do
    describe(cluster, labels, space.points)
  end
  methods.record(
    "States were clustered by the linkage %s, leaving out any that a network misclassified, and a cluster's apparent "
      .. "content was the class that all its members shared (Shea 2007).",
    text.show(chosen.linkage)
  )
  local nearest, held_out = core.nearest(clustered.points), held_out_of(space, label, chosen)
  clusters.reach = nearest:slice(nil, 2):max()
  credit(clusters, label, held_out, cluster_numbers(clusters, held_out.rows, nearest))
  if class.kind(source) == "network" then
    clusters.network, clusters._samples = source, chosen.samples or "all"
    if networks.bypass(source, #source.widths) then
      check.unused(chosen, "thresholds", "is for polytopes, and these outputs read more than one layer")
    else
      local regions = polytopes.new(source, { target = label, thresholds = chosen.thresholds, content = "plain" })
      place_in_polytopes(clusters, regions)
    end
  end
  return setmetatable(clusters, metatable)
end

---@class rs.AssignOptions
---@field reach? number # how near to a member a sample must be; default `clusters.reach`

---The cluster that each new sample falls in: that of the nearest member, or false if none is within reach.
---@param samples any # a data set or a matrix of a network's inputs; or for a space, more of its points
---@param options? rs.AssignOptions
---@return (integer|false)[] clusters
---@return number[] distances # to the nearest member
function Clusters:assign(samples, options)
  local reach = check.options(options, { reach = self.reach }).reach
  check.that(type(reach) == "number" and reach >= 0, "reach", reach, "a distance from 0 up")
  local points = self.network and self.network:apply(samples, "hidden")
    or matrix.keep("the samples", type(samples) == "table" and (samples.inputs or samples.points) or samples)
  if points.cols ~= self.space._numbers.cols then
    check.fail("got points of %d dimensions for a space of %d; give the same", points.cols, self.space._numbers.cols)
  end
  local nearest = core.nearest(self.space.points:slice(self._rows), points)
  local distances = nearest:col(2)
  return lists.map(nearest:col(1), function(i, row) return distances[row] <= reach and self._numbers[i] or false end),
    distances
end

---For each sample that both have clustered, its cluster in each.
---@param first rs.ContentClusters
---@param second rs.ContentClusters
---@return integer[]
---@return integer[]
local function in_common(first, second)
  local named = first.space.ids and second.space.ids
  if not named and #first.space ~= #second.space then
    check.fail("one side has %d samples and the other %d; give both ids to match them by", #first.space, #second.space)
  end
  local theirs, in_first, in_second = {}, {}, {}
  for i, row in ipairs(second._rows) do
    theirs[named and second.space.ids[row] or row] = second._numbers[i]
  end
  for i, row in ipairs(first._rows) do
    local number = theirs[named and first.space.ids[row] or row]
    if number then
      in_first[#in_first + 1], in_second[#in_second + 1] = first._numbers[i], number
    end
  end
  if #in_first == 0 then check.fail "the two have no clustered sample in common; cluster the same samples" end
  return in_first, in_second
end

---@param cluster rs.ContentCluster
---@return string
local function content_cell(cluster) return cluster.content or cluster.apparent and "none" or "mixed" end

---@class rs.SharedOptions
---@field overlap? number # how much of their union two clusters must both hold, above 0.5; default 1

---Which clusters another network has too: those that hold the same samples, of the ones that both classify correctly.
---Networks that memorise the same labels agree too, so a cluster whose apparent content is not credited is not shared.
---@param other rs.ContentClusters
---@param options? rs.SharedOptions
---@return rs.Table # each one's best `match` (0 if none), their `overlap` (Jaccard) and whether it is `shared`
function Clusters:shared(other, options)
  check.that(class.kind(other) == "content_clusters", "the argument", other, "what rs.content_clusters gives")
  local enough = check.number("overlap", check.options(options, { overlap = 1 }).overlap, 0.5, 1)
  local ours, theirs = in_common(self, other)
  local both = matrix.new(#self, #other)
  for i, number in ipairs(ours) do
    both:set(number, theirs[i], both:get(number, theirs[i]) + 1)
  end
  local unions = both:sum(2) + both:sum(1) - both
  local overlaps = both / (unions + 1 - unions:sign())
  local found = results.new { columns = { "cluster", "content", "match", "overlap", "shared" }, digits = 3 }
  for i, match in ipairs(overlaps:argmax(2)) do
    local overlap = overlaps:get(i, match)
    local supported = self[i].content == self[i].apparent and other[match].content == other[match].apparent
    found:add { i, content_cell(self[i]), overlap > 0 and match or 0, overlap, supported and overlap >= enough }
  end
  return found
end

---Each cluster's content and size, and for a network whether it lies inside its polytope.
---@return rs.Table
function Clusters:table()
  local columns = { "cluster", "content", "samples", "commonest", "purity", self[1].inside ~= nil and "inside" or nil }
  local found = results.new { columns = lists.append(columns, { not self.reason and "p" or nil }), digits = 3 }
  for i, cluster in ipairs(self) do
    local row = { i, content_cell(cluster), cluster.count, cluster.commonest, cluster.purity, cluster.inside }
    found:add(lists.append(row, { cluster.p }))
  end
  return found
end

function Clusters:__tostring()
  local line = ("%s of %s"):format(text.count(#self, "cluster"), text.count(#self._rows, "sample"))
  if self.network then line = line .. ": the correctly classified among " .. networks.SAMPLE_NAMES[self._samples] end
  return line .. "\n" .. tostring(self:table()) .. "\n" .. self._basis
end

function Clusters:__plain()
  return fields.merge(fields.pick(self, "reach reason over method"), { clusters = lists.copy(self) })
end

metatable =
  class.define { kind = "content_clusters", noun = "a set of clusters", variable = "clusters", methods = Clusters }

return M
