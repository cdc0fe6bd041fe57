-- Does a linear network learn a hierarchy in stages, when theory says that it will? (Saxe, McClelland and Ganguli 2019)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Eight items were the leaves of a binary tree. Each of its 15 nodes was a feature of the items beneath it.
-- Node n has the children 2n and 2n + 1, so item i is node 7 + i.
local items = rs.dataset { labels = { item = rs.range(1, 8) } }
local function under(item, node)
  for level = 0, 3 do
    if (7 + item) >> level == node then return 1 end
  end
  return 0
end
local features = rs.matrix(8, 15, under)

-- The features' singular vectors are known: a constant, and each inner node's left leaves less its right.
-- A mode has a column of v over the items, a column of u over the features, and a singular value s.
local contrasts = rs.matrix(8, 7, function(item, node) return under(item, 2 * node) - under(item, 2 * node + 1) end)
local v = rs.matrix(8, 1, 1):hcat(contrasts)
local u = features:t():dot(v)
local s = u:norm(1) / v:norm(1)
u, v = u / u:norm(1), v / v:norm(1)
local levels = { { 1 }, { 2 }, { 3, 4 }, { 5, 6, 7, 8 } }

-- Twenty networks of 16 linear units took 2000 steps down the whole gradient, from small random weights.
local rate, steps = 0.005, rs.range(0, 2000)
local nets = rs.series {
  data = items,
  target = features,
  layers = { { name = "hidden", units = 16, activation = "linear", from = "item" } },
  output = "linear",
  biases = false,
  summed = true,
  split = { 1, 0, 0 },
  optimiser = "sgd",
  batch = 8,
  rate = rate,
  momentum = 0,
  start = { sd = 0.001 },
  epochs = 2000,
  snapshots = steps,
  repeats = 20,
  seed = seed,
}

-- The theory assumes that each mode starts with a hidden direction of its own. One more network started so.
local start = { hidden = 0.003 * v:hcat(rs.matrix(8, 8)), output = 0.003 * u:t():vcat(rs.matrix(8, 15)) }
local aligned = nets:with { start = start, repeats = 1 }

-- A mode's strength, a = v' W1 W2 u, should follow a(t) = s / (1 + (s / a0 - 1) exp(-2 s rate t)).
local function theory(untrained)
  local a0 = (untrained:weights("hidden"):t():dot(v) + untrained:weights("output"):dot(u)):norm(1) ^ 2 / 4
  return s / (1 + (s / a0 - 1) * (-2 * rate * rs.matrix({ steps }):t():dot(s)):exp())
end
local function strengths(net) return (net:weights("hidden"):dot(net:weights("output"):dot(u)) * v):sum(1):row(1) end

local columns = { "start", "s = √15", "s = √7", "s = √3", "s = 1" }
local halves, gaps, curves = rs.table { columns = columns, digits = 0 }, rs.table { columns = columns, digits = 2 }, {}
for i, series in ipairs { aligned, nets } do
  local name, courses, half, gap = ({ "aligned", "random" })[i], {}, { 0, 0, 0, 0 }, { 0, 0, 0, 0 }
  for _, net in ipairs(series:snapshots()) do
    courses[net.repetition] = courses[net.repetition] or {}
    table.insert(courses[net.repetition], strengths(net))
  end
  local in_order = 0
  for k, untrained in ipairs(series:untrained()) do
    local found, expected = rs.matrix(courses[k]), theory(untrained)
    local first = rs.matrix { (found - s / 2):sign():argmax(1) } - 1
    local ordered, latest = true, 0
    for level, modes in ipairs(levels) do
      local dates = first:slice(nil, modes)
      ordered, latest = ordered and dates:min() > latest, dates:max()
      half[level] = half[level] + dates:mean() / #series
      gap[level] = gap[level] + 100 * ((found - expected) / s):slice(nil, modes):abs():max() / #series
      if series == nets and k == 1 then
        local lines = { network = found:col(modes[1]), theory = expected:col(modes[1]) }
        local axes = { title = columns[level + 1], x_label = "step", y_label = "strength" }
        curves[level] = rs.plot.lines(steps, lines, axes)
      end
    end
    in_order = in_order + (ordered and 1 or 0)
  end
  rs.report(("Learned level by level, from the %s start"):format(name), ("%d of %d"):format(in_order, #series))
  halves:add { name, table.unpack(half) }
  gaps:add { name, table.unpack(gap) }
end
rs.report("The first step at which a mode has half its strength", halves)
rs.report("The largest gap from the theory, in % of s", gaps)
rs.report("A mode of each level, in the first network from a random start", rs.plot.grid(curves))

-- The hidden layer ends with the geometry of the features.
local geometry = rs.table { columns = { "networks", "r" } }
geometry:add { "trained", rs.compare({ nets, items:with_inputs(features) }).mean }
geometry:add { "untrained", rs.compare({ nets:untrained(), items:with_inputs(features) }).mean }
rs.report("Hidden distances against the features'", geometry)
