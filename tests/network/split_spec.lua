local fields = require "repspace.base.fields"
local files = require "repspace.core.files"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

-- Twenty people, of whom person k has 3 + k % 4 rows. Each has a mark of their own, and half are ill.
local people = rs.random(1):shuffle(lists.flatten(lists.map(rs.range(1, 20), function(person)
  return lists.map(rs.range(1, 3 + person % 4), function() return person end)
end)))
local function each_row(make) return lists.map(people, make) end
local data = rs.dataset {
  inputs = rs.random(2):normal(20, 30):slice(people) + rs.random(3):normal(#people, 30) / 10,
  labels = {
    person = people,
    state = each_row(function(person) return person <= 10 and "ill" or "well" end),
    side = each_row(function(_, row) return row % 2 end),
  },
}
local nets = rs.series { data = data, target = "state", split_by = "person", hidden = 4, repeats = 30, epochs = 40 }
local few = nets:where(function(_, i) return i <= 2 end)

local function people_in(rows) return lists.distinct(lists.pick(people, rows)) end
local function counts(net)
  return lists.map({ "train", "validation", "test" }, function(part) return #people_in(net.split[part]) end)
end

describe("layers on frozen networks", function()
  it("do not inherit a split for a few other rows", function()
    local eight = data:subset(rs.range(1, 8))
    support.fails(function() rs.series { frozen = nets[1], data = eight, target = "state" } end, "too few to hold")
  end)
end)

describe("a label that is nested in the target", function()
  local function train(labels, changes)
    local spec =
      { data = rs.dataset { inputs = data.inputs, labels = labels }, target = "state", hidden = 1, epochs = 0 }
    return rs.series(fields.merge(spec, changes or {}))
  end
  local state = data.labels.state

  it("must be split by, or not, in so many words", function()
    support.fails(function() train(data.labels) end, 'split_by = "person"', "split_by = false")
    train(data.labels, { split = { 1, 0, 0 } })
  end)

  it("is not settled by a split that would still share its categories", function()
    local labels = { person = people, state = state, run = each_row(function(_, row) return row % 3 end) }
    support.fails(function() train(labels, { split_by = "run" }) end, 'split_by = "person"', "with_fixed")
    train({}, { data = rs.dataset { inputs = data.inputs, labels = labels, fixed = "person" }, split_by = "run" })
  end)

  it("is found in a column of subjects' numbers", function()
    local inputs = data.inputs:slice(nil, 1):hcat(rs.matrix({ data.naming:codes "person" }):t())
    for _, heading in ipairs { "person", "Subject_ID" } do
      local numbered = rs.dataset { inputs = inputs, features = { "x", heading }, labels = { state = state } }
      support.fails(function() train({}, { data = numbered }) end, ('split_by = "%s"'):format(heading))
      train({}, { data = numbered, split_by = heading })
    end
  end)

  it("is found despite a slip, and where each person has a number", function()
    local slipped = lists.map(state, function(value, row) return row == 50 and "unknown" or value end)
    support.fails(function() train { state = slipped, person = people } end, "nested")
    support.fails(function() train({ state = people, person = people }, { output = "linear" }) end, "nested")
  end)

  it("is found despite a slip in a person's first row", function()
    -- 1 of 120 rows slips, where chance would give 57 another answer.
    local person = lists.map(rs.range(0, 119), function(row) return row // 20 end)
    local slipped = lists.map(person, function(who, row) return row == 1 and 1 or who % 2 end)
    local long = rs.dataset { inputs = rs.random():normal(120, 2), labels = { person = person, state = slipped } }
    support.fails(function() train({}, { data = long }) end, "nested")
  end)

  it("is the coarsest of several, since a split by a finer one would still share people", function()
    local clip = each_row(function(person, row) return 2 * person + row % 2 end)
    support.fails(function() train { clip = clip, person = people, state = state } end, 'split_by = "person"')
  end)

  it("is not a crossed, coarser or fixed label, a synonym, another target, or ids with a tie", function()
    train { state = state, side = data.labels.side, synonym = state }
    train { state = people, diagnosis = state }
    local path = support.folder() .. "/nets.npz"
    train({}, { data = data:with_fixed "person" }):save(path)
    assert.equal("person", rs.load_series(path).data.fixed[1])
    train(data.labels, { target = { "state", "person" } })
    train { state = state, id = each_row(function(person, row) return person == 1 and 0 or row end) }
  end)

  it("is asked about when a loaded series is given a new target", function()
    local path = support.folder() .. "/nets.npz"
    train(data.labels, { target = "side" }):save(path)
    support.fails(function() rs.load_series(path):with { target = "state" } end, 'split_by = "person"')
  end)

  it("is asked about before content is credited, unless the split kept its rows together", function()
    local labels = fields.merge(data.labels, { half = each_row(function(person) return person % 4 end) })
    labels.run = each_row(function(_, row) return row // 2 % 4 end)
    local function net(split_by) return train(labels, { target = "side", split_by = split_by })[1] end
    support.fails(function() rs.content_clusters(data:space "state") end, 'group = "person"')
    for _, analyse in ipairs { rs.polytopes, rs.probe } do
      support.fails(function() analyse(net(), { label = "state" }) end, 'group = "person"')
      support.fails(function() analyse(net "run", { label = "state" }) end, 'group = "person"')
      assert.matches("half", analyse(net "half", { label = "state" }).over)
    end
  end)

  it("is settled for a probe by the networks' own split", function()
    assert.equal("networks and values of person", rs.probe(few, { controls = {} }).over)
    assert.equal("networks and rows", rs.probe(few:with { split_by = false }).over)
    support.fails(function() rs.probe(few:with { split_by = false }, { group = "person" }) end, "none is new")
  end)
end)

describe("accept", function()
  local function second(net) return net.attempt == 2 end
  local function retried(source, changes)
    return select(2, support.warnings(function() return source:with(changes) end))
  end

  it("retrains on the same split, by rows or by people, and saves it", function()
    for _, first in ipairs { few, few:with { split_by = false } } do
      local again, path = retried(first, { accept = second }), support.folder() .. "/nets.npz"
      again:save(path)
      assert.same({ first[2].split, first[2].split }, { again[2].split, rs.load_series(path)[2].split })
      assert.not_equal(first[2].digest, again[2].digest)
    end
  end)

  it("sees a network whose data has no test rows", function()
    local wide = data:with_inputs(data.inputs:hcat(rs.random(4):normal(#data, 100)))
    for _, changes in ipairs { {}, { data = wide }, { frozen = few[1], hidden = 2 } } do
      local seen
      local net = few:with(fields.merge(changes, {
        repeats = 1,
        accept = function(candidate)
          seen = candidate
          return true
        end,
      }))[1]
      local rows = lists.flatten { net.split.train, net.split.validation }
      table.sort(rows)
      support.near(net:space().points:slice(rows), seen:space().points, 1e-4)
      assert.same({ net.accuracy.train, net.accuracy.validation }, { seen.accuracy.train, seen.accuracy.validation })
      assert.same({ net.digest, {} }, { seen.digest, seen.split.test })
      assert.same({ net.history.train, net.history.validation }, { seen.history.train, seen.history.validation })
      support.fails(function() return seen.history.test end, "does not see the test rows")
      assert.matches("validation", tostring(seen))
      support.fails(function() return seen.accuracy.test end, "does not see the test rows")
      support.fails(function() rs.lesion(seen) end, "does not see the test rows")
    end
  end)
end)

describe("split_by", function()
  it("is refused if no rows are held out", function()
    support.fails(function() nets:with { split = { 1, 0, 0 }, split_by = "person" } end, "holds rows out")
  end)

  it("shares out whole people, afresh for each network", function()
    for _, net in ipairs(nets) do
      assert.same({ 15, 3, 2 }, counts(net))
      local rows = lists.flatten { net.split.train, net.split.validation, net.split.test }
      table.sort(rows)
      assert.same(rs.range(1, #people), rows)
    end
    assert.is_true(#people_in(lists.flatten(lists.map(nets, function(net) return net.split.test end))) > 12)
    assert.same({ 18, 1, 1 }, counts(few:with({ split = { 0.98, 0.01, 0.01 } })[1]))
  end)

  it("gives chance where only knowing the person helps, and a split by rows does not", function()
    assert.is_true(nets:mean "accuracy.test" < 0.7)
    assert.is_true(nets:with({ split_by = false }):mean "accuracy.test" > 0.95)
  end)

  it("trains on nothing of the test rows' answers", function()
    local held_out = lists.positions(few[1].split.test)
    held_out[1] = nil -- The first row sets the order of the classes.
    local wrong = lists.map(
      data.labels.state,
      function(state, row) return held_out[row] and (state == "ill" and "well" or "ill") or state end
    )
    local changed = rs.dataset { inputs = data.inputs, labels = { person = people, state = wrong } }
    assert.equal(few[1].digest, few:with({ data = changed })[1].digest)
  end)

  it("stratifies people who are each of one class", function()
    for _, net in ipairs(nets:with { stratify = true, split = { 0.6, 0.2, 0.2 }, epochs = 0 }) do
      assert.equal(2, #lists.filter(people_in(net.split.test), function(person) return person <= 10 end))
    end
    support.fails(function() few:with { stratify = true, target = "side" } end, "one class in each group")
  end)

  it("takes a column out of the inputs", function()
    local inputs = data.inputs:slice(nil, { 1, 2 }):hcat(rs.matrix({ people }):t())
    local flat =
      rs.dataset { inputs = inputs, features = { "x", "y", "Person" }, labels = { state = data.labels.state } }
    local net = few:with({ data = flat })[1]
    assert.same({ { "x", "y" }, few[1].split }, { net.data.features, net.split })
  end)

  it("passes to layers on frozen networks", function()
    local _, above = support.warnings(function() return rs.series { frozen = few, target = "side", epochs = 5 } end)
    assert.same(few[2].split, above[2].split)
    local warnings = support.warnings(function() return above:with { split_by = false } end)
    assert.matches("not the frozen networks'", warnings[1])
  end)

  it("survives saving", function()
    local path = support.folder() .. "/nets.npz"
    rs.series({ frozen = few, target = "side", epochs = 5 }):save(path)
    assert.same(few[2].split, rs.load_series(path)[2].split)
    few:save(path)
    local loaded = rs.load_series(path)
    assert.same({ few[2].split, few[2].digest }, { loaded[2].split, loaded:with({})[2].digest })
  end)

  it("is told apart in a store, also from another label of that name", function()
    local folder = support.folder()
    local others =
      rs.dataset { inputs = data.inputs, labels = { state = data.labels.state, person = rs.random():shuffle(people) } }
    for _ = 1, 2 do
      assert.equal(few[1].digest, few:with({ store = folder })[1].digest)
      few:with { store = folder, split_by = false }
      few:with { store = folder, data = others }
      assert.equal(6, #files.list(folder))
    end
  end)

  it("refuses the target, an unknown label and too few groups", function()
    support.fails(function() few:with { split_by = "state" } end, "split_by is the target")
    support.fails(function() few:with { split_by = "persn" } end, 'did you mean "person"')
    support.fails(function() few:with { split_by = "side" } end, 'none of the 2 values of "side"')
  end)
end)
