-- Does a network that learns facts about living things draw broad distinctions before fine ones?
-- (Rogers and McClelland 2004, after Rumelhart and Todd)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Each item's kingdom and class, and what it is, can do and has. Each is also a living thing that can grow.
local facts = {
  { "pine", "plant", "tree", is = "big green", can = "", has = "roots bark branches" },
  { "oak", "plant", "tree", is = "big", can = "", has = "roots bark branches leaves" },
  { "rose", "plant", "flower", is = "pretty red", can = "", has = "roots leaves petals" },
  { "daisy", "plant", "flower", is = "pretty yellow", can = "", has = "roots leaves petals" },
  { "robin", "animal", "bird", is = "red", can = "move fly", has = "skin wings feathers" },
  { "canary", "animal", "bird", is = "yellow", can = "move fly sing", has = "skin wings feathers" },
  { "sunfish", "animal", "fish", is = "yellow", can = "move swim", has = "skin gills scales" },
  { "salmon", "animal", "fish", is = "red", can = "move swim", has = "skin gills scales" },
}

-- A question was an item and a relation, and its answer was some of the 36 attributes.
local labels, answers = { item = {}, kingdom = {}, class = {}, relation = {} }, rs.matrix(32, 36)
local column, columns, row = {}, 0, 0
for _, fact in ipairs(facts) do
  local said = { "living-thing " .. table.concat(fact, " "), "living " .. fact.is, "grow " .. fact.can, fact.has }
  for i, relation in ipairs { "isa", "is", "can", "has" } do
    row = row + 1
    labels.item[row], labels.kingdom[row], labels.class[row] = table.unpack(fact)
    labels.relation[row] = relation
    for attribute in said[i]:gmatch "%S+" do
      column[attribute] = column[attribute] or columns + 1
      columns = math.max(columns, column[attribute])
      answers:set(row, column[attribute], 1)
    end
  end
end

-- Ten networks took a step after each question, and were kept as they were at every tenth epoch.
local nets = rs.series {
  data = rs.dataset { labels = labels },
  target = answers,
  layers = {
    { name = "representation", units = 8, from = "item" },
    { name = "hidden", units = 15, from = { "representation", "relation" } },
  },
  activation = "logistic",
  biases = -2,
  loss = "squared",
  summed = true,
  split = { 1, 0, 0 },
  optimiser = "sgd",
  batch = 1,
  rate = 0.1,
  momentum = 0,
  start = 0.1,
  epochs = 7000,
  snapshots = rs.range(0, 7000, 10),
  repeats = 10,
  seed = seed,
}
rs.report("The wiring", rs.plot.wiring(nets[1]))

-- A distinction was measured by the distance between the mean representations of its two sides.
local distinctions = { "plants, animals", "trees, flowers", "birds, fish", "siblings" }
local function distances(net)
  local space = net:space "representation"
  local function between(label) return space:prototypes(label):rdm { prototypes = "plain" } end
  local classes, items, siblings = between "class", between "item", 0
  for i = 1, #facts, 2 do
    siblings = siblings + items:get(facts[i][1], facts[i + 1][1]) / 4
  end
  return { between("kingdom"):get(1, 2), classes:get("tree", "flower"), classes:get("bird", "fish"), siblings }
end

-- Each was dated by the first snapshot in which it had come half way from its first value to its last.
-- The published starting weights, ±0.9, blur the stages, so both ranges were run.
local timing = rs.table { columns = { "start", "in order", table.unpack(distinctions) }, digits = 0 }
local ends = rs.table { columns = { "networks", "right, of 32", "taxonomies", table.unpack(distinctions) } }
local curves = {}
for _, series in ipairs { nets, nets:with { start = 0.9, epochs = 3500, snapshots = rs.range(0, 3500, 10) } } do
  local name, epochs = "±" .. series.recipe.start, series.recipe.snapshots
  local courses, dates, in_order, total = {}, {}, 0, 0
  for _, net in ipairs(series:snapshots()) do
    courses[net.repetition] = courses[net.repetition] or {}
    table.insert(courses[net.repetition], distances(net))
  end
  for i, rows in ipairs(courses) do
    local course = rs.matrix(rows)
    local first = (course - (course:slice(1) + course:slice(#rows)) / 2):sign():argmax(1)
    local ordered = first[1] < math.min(first[2], first[3]) and math.max(first[2], first[3]) < first[4]
    dates[i] = rs.matrix({ epochs }):slice(1, first):row(1)
    in_order, total = in_order + (ordered and 1 or 0), total + course
  end
  timing:add { name, in_order, table.unpack(rs.matrix(dates):mean(1):row(1)) }
  local axes = { title = "From " .. name, names = distinctions, x_label = "epoch", y_label = "mean distance" }
  table.insert(curves, rs.plot.lines(epochs, total / #series, axes))

  -- The end state shows less. A taxonomy is a dendrogram with a branch for each kingdom and class.
  for i, these in ipairs { series, series:untrained() } do
    local last, taxonomies = {}, 0
    for k, net in ipairs(these) do
      local tree, whole = rs.cluster(net:space("representation"):prototypes "item"), true
      for _, group in ipairs { { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 }, { 1, 2, 3, 4 }, { 5, 6, 7, 8 } } do
        whole = whole and tree:has_branch(group)
      end
      last[k], taxonomies = distances(net), taxonomies + (whole and 1 or 0)
    end
    local title, right = i == 1 and name or name .. ", untrained", 32 * these:mean "accuracy.all"
    ends:add { title, right, taxonomies, table.unpack(rs.matrix(last):mean(1):row(1)) }
  end
end
rs.report("Networks, of 10, that go from broad to fine, and the mean half-way epochs", timing)
rs.report("Answers, dendrograms and distances at the end", ends)
rs.report("Progressive differentiation", rs.plot.grid(curves))
