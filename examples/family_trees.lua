-- Does a network that learns who is whose relative find nationality and generation? (Hinton 1986)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Two trees had the same shape. A family is a husband, a wife, and any son and daughter; the first two are the eldest.
local trees = {
  "Christopher Penelope Arthur Victoria, Andrew Christine James Jennifer, James Victoria Colin Charlotte, "
    .. "Arthur Margaret, Charles Jennifer",
  "Roberto Maria Emilio Lucia, Pierro Francesca Marco Angela, Marco Lucia Alfonso Sophia, Emilio Gina, Tomaso Angela",
}
local people, sex, spouse, sibling, parents, traits = {}, {}, {}, {}, {}, { nationality = {}, generation = {} }
for nation, tree in ipairs(trees) do
  local families = 0
  for family in tree:gmatch "[^,]+" do
    local husband, wife, son, daughter = family:match "(%a+) (%a+) ?(%a*) ?(%a*)"
    spouse[husband], spouse[wife], sibling[son], sibling[daughter] = wife, husband, daughter, son
    families = families + 1
    for place, name in ipairs { husband, wife, son, daughter } do
      if name ~= "" and not sex[name] then
        table.insert(people, name)
        sex[name], parents[name] = 2 - place % 2, place > 2 and { [husband] = true, [wife] = true } or {}
        traits.nationality[#people] = nation - 1
        traits.generation[#people] = (families > 2 and 1 or 0) + (place > 2 and 1 or 0)
      end
    end
  end
end

-- A case was a person and a relation, and its answer was every such relative. Uncles and aunts count by marriage too.
local function has_uncle_or_aunt(a, b) return parents[a][sibling[b]] or parents[a][sibling[spouse[b]]] end
local relations = {
  { "father", "mother", holds = function(a, b) return parents[a][b] end },
  { "son", "daughter", holds = function(a, b) return parents[b][a] end },
  { "husband", "wife", holds = function(a, b) return spouse[a] == b end },
  { "brother", "sister", holds = function(a, b) return sibling[a] == b end },
  { "uncle", "aunt", holds = has_uncle_or_aunt },
  { "nephew", "niece", holds = function(a, b) return has_uncle_or_aunt(b, a) end },
}
local labels, answers = { person = {}, relation = {} }, {}
for _, person in ipairs(people) do
  for _, pair in ipairs(relations) do
    for of_sex, relation in ipairs(pair) do
      local function is_one(_, i) return sex[people[i]] == of_sex and pair.holds(person, people[i]) and 1 or 0 end
      local answer = rs.matrix(1, #people, is_one)
      if answer:sum() > 0 then
        local row = #answers + 1
        labels.person[row], labels.relation[row], answers[row] = person, relation, answer:row(1)
      end
    end
  end
end

-- Twenty networks each held out 4 of the 104 cases. This is the recipe of Rumelhart, Hinton and Williams (1986).
local published = rs.series {
  data = rs.dataset { labels = labels, categories = { person = people } },
  target = answers,
  layers = {
    { name = "who", units = 6, from = "person" },
    { name = "how", units = 6, from = "relation" },
    { name = "central", units = 12, from = { "who", "how" } },
    { name = "whom", units = 6 },
  },
  activation = "logistic",
  loss = "squared",
  summed = true,
  margin = 0.2,
  split = { 100 / 104, 0, 4 / 104 },
  optimiser = "sgd",
  batch = 100,
  rate = 0.01,
  momentum = 0.9,
  warm_up = { epochs = 20, rate = 0.005, momentum = 0.5 },
  shrink = 0.002,
  start = 0.3,
  epochs = 1500,
  repeats = 20,
  seed = seed,
}
rs.report("The wiring", rs.plot.wiring(published[1]))

-- It learns nothing here, so a second recipe was chosen for fitting the training cases.
local nets = published:with { loss = "cross-entropy", start = 1, shrink = 0.0002, epochs = 4000 }

-- A person's trait was guessed from their six units, by least squares on the other 23 people and rounding.
local function read_out(points, truth)
  local basis = points:hcat(rs.matrix(#people, 1, 1)):svd()
  local errors = (truth - basis:dot(basis:t():dot(truth))) / (1 - basis:norm(2) ^ 2)
  local guesses = (truth - errors + 0.5):floor():map(function(x) return math.max(0, math.min(x, truth:max())) end)
  return 1 - (guesses - truth):sign():abs():mean()
end
local function codes(net) return net:space("who"):prototypes("person").points end

local right = rs.table { columns = { "recipe", "trained, of 100", "held out, of 4", "networks with all 4" } }
local found = rs.table { columns = { "recipe", "trait", "r", "read-out" } }
for i, series in ipairs { published, nets, nets:untrained() } do
  local name, spaces, perfect = ({ "published", "ours", "untrained" })[i], {}, 0
  for k, net in ipairs(series) do
    spaces[k], perfect = rs.space(codes(net), { ids = people }), perfect + (net.accuracy.test == 1 and 1 or 0)
  end
  right:add { name, 100 * series:mean "accuracy.train", 4 * series:mean "accuracy.test", perfect }
  for _, trait in ipairs { "nationality", "generation" } do
    local truth = rs.matrix({ traits[trait] }):t()
    local fit = rs.compare { spaces, rs.space(truth, { ids = people }) }
    found:add { name, trait, fit.mean, series:mean(function(net) return read_out(codes(net), truth) end) }
  end
end
rs.report("Cases with all 24 outputs right", right)
rs.report("Traits in the people's six units", found)
local first = rs.space(codes(nets[1]), { ids = people, labels = traits, label = "generation" })
rs.report("The first network's people", rs.plot.space(first, { labels = true, prototypes = false }))
