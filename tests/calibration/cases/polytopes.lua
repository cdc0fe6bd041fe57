-- Content: tables of counts, polytopes, clusters and volumes. A claim about any region of a run counts as one.
local lists = require "repspace.base.lists"
local rs = require "repspace"

local NO_MEMBERS = { "few members" }

-- With so few permutations, one seed for all runs would repeat the luck of its draws.
local function quickly(random) return { permutations = 199, seed = random:integer(1, 1 << 30) } end

local function least_p(rows) return math.min(table.unpack(lists.pluck(rows, "p"))) end

local function has_content(regions)
  return lists.any(regions, function(region) return region.content end)
end

-- One of `count` at random; in an unequal shape the first is the likeliest by far.
local function draw(random, shape, count)
  local uniform = random:integer(0, 9999) / 10000
  return 1 + math.floor(count * uniform ^ (shape.unequal and 2 or 1))
end

-- Five classes, and a region for every two units. `place` may put a class's sample in a region; the rest fall anywhere.
local function counted(random, shape, samples, place)
  local regions = math.min(math.max(shape.units // 2, 2), 30)
  local joint = rs.matrix(5, regions)
  for _ = 1, samples do
    local class = draw(random, shape, 5)
    local region = place(class, random:integer(1, 100)) or draw(random, shape, regions)
    joint:set(class, region, joint:get(class, region) + 1)
  end
  return rs.information(joint)
end

local function random_table(random, shape, effect)
  local function place(class, percent) return effect and class == 2 and percent <= 70 and 2 end
  return counted(random, shape, 6 * shape.points, place)
end

-- Inputs that are noise, but for a shift of each row's `kind` along an axis of its own, and back along the others'.
local function inputs_of(random, shape, kinds, count, shift)
  local signal = rs.matrix(#kinds, shape.units)
  for row, kind in ipairs(kinds) do
    for unit = 1, math.max(shape.units // 4, 2) do
      signal:set(row, unit, ((unit - 1) % count + 1 == kind and shift or 0) / math.max(shape.units / 8, 1) ^ 0.25)
    end
  end
  return random:normal(#kinds, shape.units) + signal
end

local function classes_of(random, shape, rows, count)
  return lists.map(rs.range(1, rows), function(row) return row <= count and row or draw(random, shape, count) end)
end

local function trained(random, inputs, labels, split_by)
  return rs.series({
    data = rs.dataset { inputs = inputs, labels = labels },
    target = "class",
    hidden = 4,
    split = { 0.6, 0.1, 0.3 },
    split_by = split_by,
    epochs = 20,
    seed = random:integer(1, 1 << 30),
  })[1]
end

local function network(random, shape, count, shift)
  local classes = classes_of(random, shape, 6 * shape.points, count)
  return trained(random, inputs_of(random, shape, classes, count, shift), { class = classes })
end

-- Each person has several rows of each class that `classes_for` gives, and a look of their own for that class.
local function of_people(random, shape, people, classes_for, effect)
  local person, class, look, kinds = {}, {}, {}, {}
  for who = 1, people do
    for _, kind in ipairs(classes_for(who)) do
      kinds[#kinds + 1] = kind
      for _ = 1, shape.unequal and (kind == 1 and 8 or 2) or math.max(shape.points // 10, 2) do
        person[#person + 1], class[#class + 1], look[#look + 1] = who, kind, #kinds
      end
    end
  end
  local looks = inputs_of(random, shape, kinds, 2, effect and 2.5 or 0)
  local inputs = looks:slice(look) + random:normal(#look, shape.units) * 0.5
  return rs.polytopes(trained(random, inputs, { class = class, person = person }, "person"))
end

local function is_disjunctive(regions)
  return lists.any(regions:disjunctions():column "size", function(size) return size > 1 end)
end

return {
  {
    analysis = "`info:test`, the whole table",
    except = NO_MEMBERS,
    quick = "many points",
    run = function(random, shape, effect) return random_table(random, shape, effect):test(quickly(random)).p end,
  },
  {
    analysis = "`info:test`, any region",
    except = NO_MEMBERS,
    quick = "many points",
    run = function(random, shape, effect)
      return least_p(random_table(random, shape, effect):test(quickly(random)).regions)
    end,
  },
  {
    -- Each of K classes is in its own region at the rate r, and otherwise in the next. Under the null, every region's
    -- second class adds just nothing to its share: r ln(K r) = ln(K / 2). Among unequal classes it adds less.
    analysis = "`info:test`, a disjunction beside real content",
    except = NO_MEMBERS,
    quick = "many points",
    run = function(random, shape, effect)
      local count, rate = math.min(shape.units + 3, 20), 1
      for _ = 1, 50 do
        rate = math.log(count / 2) / math.log(count * rate)
      end
      local joint = rs.matrix(count, count)
      for sample, uniform in ipairs(random:uniform(count * shape.points, 1):tolist()) do
        local class = sample % count + 1
        local region = uniform < (effect and 0.6 or shape.unequal and 0.9 or rate) and class or class % count + 1
        local kept = not shape.unequal or class % 2 == 0 or sample % 3 == 0
        joint:set(class, region, joint:get(class, region) + (kept and 1 or 0))
      end
      return least_p(rs.information(joint):test(quickly(random)).disjunctions)
    end,
  },
  {
    analysis = "`rs.polytopes`, any content",
    except = NO_MEMBERS,
    quick = "few units",
    run = function(random, shape, effect)
      return has_content(rs.polytopes(network(random, shape, 3, effect and 1.5 or 0)))
    end,
  },
  {
    analysis = "`rs.polytopes`, `faithful`",
    except = NO_MEMBERS,
    quick = "few units",
    run = function(random, shape, effect)
      local net = network(random, shape, 2, effect and 1.2 or 0)
      return rs.polytopes(net).faithful
    end,
  },
  {
    -- With the effect, the network learns two classes that are each a pair of the four.
    analysis = "`regions:disjunctions`",
    except = NO_MEMBERS,
    quick = "many points",
    run = function(random, shape, effect)
      local fine = classes_of(random, shape, 6 * shape.points, 4)
      local coarse = lists.map(fine, function(class) return class % 2 + 1 end)
      local inputs = inputs_of(random, shape, coarse, 2, effect and 2 or 0)
      return is_disjunctive(rs.polytopes(trained(random, inputs, { class = fine })))
    end,
  },
  {
    analysis = "`rs.polytopes`, people of one class each",
    quick = "few units",
    run = function(random, shape, effect)
      local classes = classes_of(random, shape, 8 * shape.members, 2)
      return has_content(of_people(random, shape, #classes, function(who) return { classes[who] } end, effect))
    end,
  },
  {
    analysis = "`rs.polytopes`, people of every class",
    quick = "few units",
    run = function(random, shape, effect)
      return has_content(of_people(random, shape, 5 * shape.members, function() return { 1, 2 } end, effect))
    end,
  },
  {
    analysis = "`rs.content_clusters` of a network",
    except = NO_MEMBERS,
    quick = "few units",
    run = function(random, shape, effect)
      return has_content(rs.content_clusters(network(random, shape, 2, effect and 1.5 or 0), { count = 4 }))
    end,
  },
  {
    analysis = "`rs.content_clusters` of a space",
    except = NO_MEMBERS,
    quick = "few units",
    run = function(random, shape, effect)
      local classes = classes_of(random, shape, 2 * shape.points, 2)
      local space = rs.space(inputs_of(random, shape, classes, 2, effect and 2 or 0), { labels = classes })
      return has_content(rs.content_clusters(space, { count = 6 }))
    end,
  },
  {
    analysis = "`rs.match_means` of fan-ins",
    except = { "few units" },
    quick = "few members",
    truth = 0,
    run = function(random, shape, effect)
      local classes = classes_of(random, shape, 6 * shape.points, 2)
      local inputs = inputs_of(random, shape, classes, 2, effect and 1.2 or 0)
      local data, seed = rs.dataset { inputs = inputs, labels = { class = classes } }, random:integer(1, 1 << 30)
      return rs.match_means(rs.series { data = data, hidden = 3, repeats = shape.members, epochs = 10, seed = seed })
    end,
  },
  {
    -- A corner of the unit cube, where d coordinates sum to under t <= 1, has the volume t^d / d!.
    analysis = "`regions:volumes`",
    except = { "few points", "many points", "unequal", "few members" },
    truth = 1,
    run = function(random, shape, effect)
      local units = math.min(shape.units, 6)
      local corner = rs.polytopes(rs.space(rs.matrix(2, units), { labels = { "in", "out" } }), {
        weights = rs.matrix(units, 1) + 1,
        biases = { effect and -0.95 or -1 },
        box = { 0, 1 },
        draws = 10000,
        seed = random:integer(1, 1 << 30),
      })
      local row, whole = corner:volumes().rows[1], units == 2 and 2 or 720
      return { mean = row[2] * whole, low = row[3] * whole, high = row[4] * whole }
    end,
  },
}
