-- Does a recurrent network that only predicts the next word find nouns, verbs and animacy? (Elman 1990)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local function words_of(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end

-- The language had 29 words and 16 templates. A name in capitals stands for any word of that class.
local class = {
  HUMAN = words_of "man woman boy girl",
  AGGRESSOR = words_of "dragon monster lion",
  ANIMATE = words_of "man woman boy girl dragon monster lion cat dog mouse",
  FRAGILE = words_of "glass plate",
  FOOD = words_of "cookie bread sandwich",
  THING = words_of "glass plate cookie bread sandwich book rock car",
  INTRANSITIVE = words_of "think sleep exist",
  TRANSITIVE = words_of "see chase like",
  EITHER = words_of "move break",
  PERCEIVE = words_of "smell see",
  DESTROY = words_of "break smash",
}
local templates = words_of [[
  HUMAN-eat-FOOD  HUMAN-PERCEIVE-THING  HUMAN-DESTROY-FRAGILE  HUMAN-INTRANSITIVE  HUMAN-TRANSITIVE-HUMAN
  HUMAN-EITHER-THING  HUMAN-EITHER  ANIMATE-eat-FOOD  ANIMATE-TRANSITIVE-ANIMATE  ANIMATE-EITHER-THING  ANIMATE-EITHER
  THING-EITHER  AGGRESSOR-DESTROY-FRAGILE  AGGRESSOR-eat-HUMAN  AGGRESSOR-eat-ANIMATE  AGGRESSOR-eat-FOOD]]
local verbs = words_of "think sleep exist see chase like move break smell smash eat"
local nouns, vocabulary, column, kind, part = {}, {}, {}, {}, {}
for i, words in ipairs { class.ANIMATE, class.THING, verbs } do
  for _, word in ipairs(words) do
    local n = #vocabulary + 1
    vocabulary[n], column[word], nouns[n] = word, n, i < 3 and n or nil
    kind[n], part[n] = ({ "animate", "inanimate", "verb" })[i], i < 3 and "noun" or "verb"
  end
end

-- 10,000 random sentences were run together. The best prediction is the next word's frequency after the same opening.
local random, text, openings = rs.random(seed), {}, {}
local function any_of(list) return list[random:integer(1, #list)] end
for _ = 1, 10000 do
  local opening = ""
  for slot in any_of(templates):gmatch "%a+" do
    local word = class[slot] and any_of(class[slot]) or slot
    opening = opening .. " " .. word
    text[#text + 1], openings[#text + 1] = word, opening
  end
end
local following, counts, frequencies = {}, {}, {}
for row, opening in ipairs(openings) do
  local word, count = text[row % #text + 1], counts[opening] or rs.matrix(1, #vocabulary):row(1)
  count[column[word]] = count[column[word]] + 1
  following[row], counts[opening], frequencies[row] = word, count, count
end
local best = rs.matrix(frequencies)
local corpus =
  rs.dataset { labels = { word = text, next = following }, categories = { word = vocabulary, next = vocabulary } }

-- Eight networks read the text six times, with a step after each word and no gradient through time.
local nets = rs.series {
  data = corpus,
  target = "next",
  layers = { { name = "state", units = 150, activation = "logistic", from = { "word", "state" } } },
  sequence = true,
  through = 0,
  output = "logistic",
  loss = "squared",
  summed = true,
  optimiser = "sgd",
  batch = 1,
  rate = 0.1,
  momentum = 0,
  epochs = 6,
  start = 0.5,
  repeats = 8,
  seed = seed,
}
rs.report("The wiring", rs.plot.wiring(nets[1]))

-- A word was represented by its mean hidden state. Elman's dendrogram has a branch for each of four groups.
-- It is fragile: smaller starting weights predict nearly as well, and lose it.
local results = rs.table { columns = { "networks", "cosine", "r, noun or verb", "r, animacy", "nearest of its kind" } }
local branches = rs.table { columns = { "networks", "nouns", "verbs", "animates", "inanimates", "all four" } }
local function measure(name, series)
  local words, cosine, alike, found = {}, 0, 0, { 0, 0, 0, 0, 0 }
  for i, net in ipairs(series) do
    local states = net:space "state"
    local outputs, means = net:apply(states, "output", { from = "state" }), states:prototypes("word").points
    cosine = cosine + ((outputs * best):sum(2) / outputs:norm(2) / best:norm(2)):mean() / #series
    words[i] = rs.space(means, { ids = vocabulary, labels = { kind = kind, part = part }, label = "kind", name = name })
    local others = words[i]:rdm():square():map(function(distance, a, b) return a == b and math.huge or distance end)
    for word, nearest in ipairs(others:argmin(2)) do
      alike = alike + (kind[word] == kind[nearest] and 1 or 0)
    end
    local tree, all = rs.cluster(words[i]), 1
    for k, group in ipairs { nouns, verbs, class.ANIMATE, class.THING } do
      local whole = tree:has_branch(group) and 1 or 0
      found[k], all = found[k] + whole, all * whole
    end
    found[5] = found[5] + all
  end
  local by_part = rs.compare { words, rs.structure.categories(words[1], "part") }
  local by_animacy = rs.compare { words, rs.structure.categories(words[1]):subset(nouns), overlap = true }
  results:add { name, cosine, by_part.mean, by_animacy.mean, alike / #series / #vocabulary }
  branches:add { name, table.unpack(found) }
  return words[1]
end
local small = nets:with { start = 0.1 }
local shown = { measure("±0.5", nets), measure("±0.5, untrained", nets:untrained()), measure("±0.1", small) }
measure("±0.1, untrained", small:untrained())
rs.report("Predictions and the words' mean states", results)
rs.report("Networks, of 8, in which a group is a branch", branches)
rs.report("The first network's words", rs.plot.dendrogram(shown, { columns = 3 }))
rs.report("Its path through the first words", rs.plot.trajectory(nets[1], { rows = rs.range(1, 12), title = "±0.5" }))
