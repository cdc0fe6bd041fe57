-- Probes, interventions and other measurements of networks. A data set has four rows for each of a shape's points, its
-- units are the inputs, and its members are the networks or the subjects.
local lists = require "repspace.base.lists"
local rs = require "repspace"

local RADIUS = 1.2

local function each_row(count, make) return lists.map(rs.range(1, count), make) end

-- Classes are drawn one by one. Of unequal ones, the first is four times as common as the last, and varies least.
local function draw_classes(random, rows, count, unequal)
  local tickets = lists.flatten(each_row(count, function(class)
    return each_row(unequal and 4 - 3 * (class - 1) // (count - 1) or 1, function() return class end)
  end))
  return each_row(rows, function(row) return row <= count and row or tickets[random:integer(1, #tickets)] end)
end

-- Noise about class means that lie on a circle. Its radius grows with the units, so that they do not drown it.
local function inputs_for(random, shape, classes, count, radius)
  local names = rs.range(1, count)
  local means = rs.structure.circle(names).points * radius * math.max(shape.units / 10, 1) ^ 0.25
  local spreads =
    rs.matrix({ lists.map(classes, function(class) return shape.unequal and class / count * 1.5 or 1 end) })
  local noise = random:normal(#classes, shape.units) * spreads:t()
  return noise + (shape.units > 2 and means:hcat(rs.matrix(count, shape.units - 2)) or means):slice(classes)
end

local function sample(random, shape, radius, count)
  local classes = draw_classes(random, 4 * shape.points, count or 2, shape.unequal)
  local inputs = inputs_for(random, shape, classes, count or 2, radius)
  return rs.dataset { inputs = inputs, labels = { class = classes }, categories = { class = rs.range(1, count or 2) } }
end

-- Four rows from each person, who has one class.
local function patients(random, shape, effect)
  local people = each_row(4 * shape.points, function(row) return (row + 3) // 4 end)
  local classes = draw_classes(random, shape.points, 2, shape.unequal)
  local inputs = inputs_for(random, shape, classes, 2, effect and 1.5 or 0):slice(people)
  local labels = { class = lists.pick(classes, people), person = people }
  return rs.dataset { inputs = inputs + random:normal(#people, shape.units) / 2, labels = labels }
end

local function train(random, shape, data, changes)
  local spec = { data = data, target = "class", hidden = 4, repeats = shape.members, epochs = 10 }
  spec.seed = random:integer(1, 1 << 30)
  for name, value in pairs(changes or {}) do
    spec[name] = value
  end
  return rs.series(spec)
end

local function networks(random, shape, effect, changes)
  return train(random, shape, sample(random, shape, effect and RADIUS or 0), changes)
end

local function probe(source, options)
  options = options or {}
  options.controls = options.controls or {}
  return rs.probe(source, options)
end

-- An amount that is noise, or the first input with as much noise again.
local function with_amount(random, data, effect)
  local amounts = random:normal(#data, 1) + data.inputs:slice(nil, 1) * (effect and 1 or 0)
  return data:with_label("amount", amounts:tolist())
end

local function interval_of(listing, measure)
  return { mean = listing:column(measure)[1], low = listing:column("low")[1], high = listing:column("high")[1] }
end

local ONE = { "few members" }

return {
  {
    analysis = "`rs.probe`, one space",
    quick = "few units",
    except = ONE,
    run = function(random, shape, effect) return probe(sample(random, shape, effect and 1 or 0)) end,
  },
  {
    analysis = "`rs.probe`, one space beats `baseline`",
    quick = "few units",
    except = ONE,
    run = function(random, shape, effect)
      local found = probe(sample(random, shape, effect and 1 or 0))
      return found.low > found.baseline
    end,
  },
  {
    analysis = "`rs.probe`, one space, numeric",
    quick = "few units",
    except = ONE,
    run = function(random, shape, effect)
      return probe(with_amount(random, sample(random, shape, 0), effect), { label = "amount", numeric = true })
    end,
  },
  {
    analysis = "`rs.probe`, one space, by person",
    quick = "few units",
    except = ONE,
    run = function(random, shape, effect)
      return probe(patients(random, shape, effect), { label = "class", group = "person" })
    end,
  },
  {
    analysis = "`rs.probe`, subjects who saw the same stimuli",
    quick = "few members",
    run = function(random, shape, effect)
      local data = sample(random, shape, effect and 1 or 0)
      local function subject()
        return rs.space(data.inputs + random:normal(#data, shape.units), { labels = data.labels.class })
      end
      return probe(each_row(shape.members, subject), { folds = 3 })
    end,
  },
  {
    analysis = "`rs.probe`, networks",
    quick = "few members",
    run = function(random, shape, effect) return probe(networks(random, shape, effect)) end,
  },
  {
    analysis = "`rs.probe`, one network",
    quick = "many points",
    except = ONE,
    run = function(random, shape, effect) return probe(networks(random, shape, effect, { repeats = 1 })[1]) end,
  },
  {
    analysis = "`rs.probe`, networks, numeric",
    quick = "few units",
    run = function(random, shape, effect)
      local data = with_amount(random, sample(random, shape, 0), effect)
      return probe(train(random, shape, data, { target = "amount", output = "linear" }), { numeric = true })
    end,
  },
  {
    analysis = "`rs.probe`, `learned`",
    quick = "many points",
    truth = 0,
    run = function(random, shape, effect)
      return probe(networks(random, shape, effect, { hidden = 2 }), { controls = { "untrained" }, folds = 3 }).learned
    end,
  },
  {
    -- Twenty kinds differ from each other, and half are of each class. With no effect, the line says nothing of that.
    analysis = "`rs.ablate`, `effect` of a structure",
    quick = "many points",
    truth = 0,
    run = function(random, shape, effect)
      local order, kinds = rs.range(1, 20), draw_classes(random, 4 * shape.points, 20, shape.unequal)
      local classes = lists.map(kinds, function(kind) return kind <= 10 and 1 or 2 end)
      local inputs = inputs_for(random, shape, classes, 2, 2) + random:normal(20, shape.units):slice(kinds)
      local names = lists.pick(effect and order or random:shuffle(order), kinds)
      local data = rs.dataset { inputs = inputs, labels = { class = classes, kind = names } }
      local nets = train(random, shape, data, { hidden = 12, split_by = false })
      local line = rs.structure.line(order)
      local found = rs.ablate(nets, { structure = line, label = "kind", seed = random:integer(1, 1 << 30) })
      return interval_of(found:where({ removed = "structure" }):table "effect", "effect")
    end,
  },
  {
    analysis = "`rs.ablate`, `effect` of a structure of fixed categories",
    quick = "many points",
    truth = 0,
    run = function(random, shape, effect)
      local data = sample(random, shape, effect and 3 or 0, 5)
      local nets = train(random, shape, data:with_fixed "class", { hidden = 6 })
      local options = { structure = rs.structure.circle(rs.range(1, 5)), seed = random:integer(1, 1 << 30) }
      return interval_of(rs.ablate(nets, options):where({ removed = "structure" }):table "effect", "effect")
    end,
  },
  {
    analysis = "`rs.lesion`, `drop`",
    quick = "few units",
    truth = 0,
    run = function(random, shape, effect)
      return interval_of(rs.lesion(networks(random, shape, effect), { units = { 1, 2, 3 } }):table "drop", "drop")
    end,
  },
  {
    analysis = "`rs.intervene`, accuracy",
    quick = "few members",
    run = function(random, shape, effect)
      return rs.intervene(networks(random, shape, effect), function(states) return states:sign() end)
    end,
  },
  {
    analysis = "`rs.intervene`, accuracy, split by person",
    quick = "few units",
    run = function(random, shape, effect)
      local nets = train(random, shape, patients(random, shape, effect), { split_by = "person" })
      return rs.intervene(nets, function(states) return states end)
    end,
  },
  {
    -- The truth is that network's own, found on many new rows. The null is that the drop is no other.
    analysis = "`rs.intervene`, `drop` in one network",
    quick = "many points",
    except = ONE,
    run = function(random, shape, effect)
      local net = networks(random, shape, true, { repeats = 1 })[1]
      local found = interval_of(rs.intervene(net, function(states) return -states end):table "drop", "drop")
      if effect then return found.low > 0 end
      local classes = draw_classes(random, 500, 2, shape.unequal)
      local states = net:apply(inputs_for(random, shape, classes, 2, RADIUS), "hidden")
      local function accuracy(of)
        local named = net:apply(of, "output", { from = "hidden" }):argmax(2)
        return #lists.filter(classes, function(class, row) return named[row] == class end) / #classes
      end
      local truth = accuracy(states) - accuracy(-states)
      return truth < found.low or truth > found.high
    end,
  },
  {
    analysis = "`rs.walk`",
    quick = "few units",
    run = function(random, shape, effect)
      local nets = networks(random, shape, effect, { stratify = true, split = { 0.6, 0.15, 0.25 } })
      return rs.walk(nets, { from = 1, to = 2, steps = 1 }):where { position = 0, class = "1" }
    end,
  },
  {
    analysis = "`rs.match_means`, patterns",
    quick = "few members",
    truth = 0,
    except = { "few units" },
    run = function(random, shape, effect)
      local nets = networks(random, shape, effect)
      return rs.match_means(nets, { of = "patterns" })
    end,
  },
  {
    analysis = "`rs.measure`, test accuracy",
    quick = "few members",
    run = function(random, shape, effect)
      return rs.measure(networks(random, shape, effect), function(net) return net.accuracy.test end)
    end,
  },
  {
    analysis = "`rs.semantic_dimensionality`, some width solves the task",
    quick = "few members",
    run = function(random, shape, effect)
      local nets = networks(random, shape, effect, { hidden = { 1, 4 }, repeats = shape.members // 2 })
      return rs.semantic_dimensionality(nets).least ~= false
    end,
  },
  {
    analysis = "`rs.semantic_dimensionality`, more than one unit is needed",
    quick = "few units",
    run = function(random, shape, effect)
      local data = sample(random, shape, effect and 3 or 1.5, effect and 4 or 2)
      local nets = train(random, shape, data, { hidden = { 1, 4 }, repeats = shape.members // 2, epochs = 20 })
      return (rs.semantic_dimensionality(nets).low or 1) > 1
    end,
  },
  {
    analysis = "`rs.semantic_dimensionality`, `used`",
    quick = "few units",
    run = function(random, shape, effect)
      local nets = train(random, shape, sample(random, shape, effect and 3 or 0, 4))
      return interval_of(rs.semantic_dimensionality(nets):table "used", "used")
    end,
  },
  {
    analysis = "`rs.semantic_dimensionality`, `spread`",
    quick = "few members",
    run = function(random, shape, effect)
      local nets = train(random, shape, sample(random, shape, effect and 3 or 0, 2))
      return interval_of(rs.semantic_dimensionality(nets):table "spread", "spread")
    end,
  },
  {
    analysis = "`rs.ablate`, `variance`",
    quick = "few members",
    run = function(random, shape, effect)
      local nets = train(random, shape, sample(random, shape, effect and 2.5 or 0, 5), { hidden = 6 })
      local found = rs.ablate(nets, { structure = rs.structure.circle(rs.range(1, 5)), controls = 1 })
      return interval_of(found:where({ removed = "structure" }):table "variance", "variance")
    end,
  },
  {
    analysis = "`rs.walk`, `chosen`",
    quick = "few units",
    run = function(random, shape, effect)
      local nets = networks(random, shape, effect, { stratify = true, split = { 0.6, 0.15, 0.25 } })
      local found = rs.walk(nets, { from = 2, to = 1, steps = 1 }):where { position = 0, class = "2" }
      return interval_of(found:table "chosen", "chosen")
    end,
  },
}
