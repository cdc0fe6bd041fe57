local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

local function field(regions, name)
  return lists.map(regions, function(region) return region[name] end)
end

local function holds(region, point)
  local outside = lists.filter(
    region.planes,
    function(plane) return (rs.matrix { plane.normal } * { point }):sum() + plane.offset < 0 end
  )
  return #outside == 0
end

-- Each sample is inside the planes of the region that lists it, and of no other.
local function check_tiling(regions, points)
  local total = 0
  for _, region in ipairs(regions) do
    local inside = lists.filter(rs.range(1, points.rows), function(row) return holds(region, points:row(row)) end)
    assert.same(inside, region.members)
    total = total + region.count
  end
  assert.equal(points.rows, total)
end

describe("rs.polytopes", function()
  local line = rs.space(
    { { -0.9 }, { -0.6 }, { -0.1 }, { 0 }, { 0.7 }, { 0.8 } },
    { labels = { "a", "a", "b", "b", "b", "b" } }
  )

  it("cuts at a threshold, whose own plane goes with the upper class", function()
    local regions = rs.polytopes(line, { weights = { { 1 } }, content = "plain" })
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, field(regions, "members"))
    assert.same({ "a", "b" }, field(regions, "content"))
    assert.same({ 3 }, regions[1].misclassified)
    assert.same({ { 2, 0 }, { 1, 3 } }, regions.joint:totable())
    support.near(2 / 6, regions:share("a", "a"))
    assert.equal(0, regions:share({ "a", "b" }, 1))
    assert.is_true(regions.faithful)
  end)

  it("leaves a region of neither class between two thresholds", function()
    local regions = rs.polytopes(line, { weights = { { 2 } }, biases = { 0.1 }, thresholds = { -0.5, 0.5 } })
    assert.same({ "a", "b", "neither" }, field(regions, "name"))
    assert.same({ 3, 4 }, regions[3].members)
    support.near(0.1 - math.log(3) / 2, regions[2].planes[1].offset)
    check_tiling(regions, line.points)
  end)

  it("is not faithful when a region's content is not the class that it names", function()
    local regions = rs.polytopes(line, { weights = { { -1 } }, content = "plain" })
    assert.same({ "b", "a" }, field(regions, "content"))
    assert.is_false(regions.faithful)
  end)

  it("tiles the space with several tanh outputs", function()
    local square = rs.space({ { 0.5, -0.5 }, { -0.5, 0.5 }, { 0.5, 0.5 } }, { labels = { "a", "b", "b" } })
    local options = { weights = { { 1, 0 }, { 0, 1 } }, output = "tanh" }
    assert.same({ "a", "b", "a + b" }, field(rs.polytopes(square, options), "name"))
    options.every, options.thresholds = true, { -0.2, 0.2 }
    local regions = rs.polytopes(square, options)
    assert.equal(9, #regions)
    support.near(1, lists.sum(field(regions, "volume")), 1e-9)
    check_tiling(regions, square.points)
  end)

  it("agrees with a network's own predictions, for each kind of output", function()
    local digits = rs.dataset("digits"):subset(rs.range(1, 200))
    local net = rs.series({ data = digits, target = "digit", hidden = 3, epochs = 60 })[1]
    local regions, predicted = rs.polytopes(net), net:predictions "digit"
    check_tiling(regions, net:space().points)
    for _, region in ipairs(regions) do
      assert.same(
        lists.filter(rs.range(1, 200), function(row) return predicted[row] == region.name end),
        region.members
      )
    end
    net = rs.series({ data = digits, target = "digit", hidden = 4, epochs = 60, output = "tanh" })[1]
    check_tiling(rs.polytopes(net, { thresholds = { -0.3, 0.1 } }), net:space().points)
    net = rs.series({ data = rs.dataset "sonar", target = "class", hidden = 2, output = "tanh", positive = "R" })[1]
    support.near(net.accuracy.all, 1 - #rs.polytopes(net).misclassified / 208)
  end)

  it("overlays the regions of several targets", function()
    local inputs = rs.random(1):uniform(120, 2, -1, 1)
    local data = rs.dataset { inputs = inputs, labels = { x = inputs:sign():col(1), y = inputs:sign():col(2) } }
    local net = rs.series({ data = data, target = { "x", "y" }, hidden = 3, output = "tanh" })[1]
    local regions = rs.polytopes(net, { target = { "x", "y" } })
    assert.same({ "-1 & -1", "-1 & 1", "1 & -1", "1 & 1" }, field(regions, "apparent"))
    check_tiling(regions, net:space().points)
  end)

  it("tests content on unseen samples, and so finds none in learned noise", function()
    local random = rs.random(2)
    local data =
      rs.dataset { inputs = random:normal(120, 30), labels = { kind = random:normal(120, 1):sign():tolist() } }
    local function regions_of(split)
      return rs.polytopes(rs.series({ data = data, target = "kind", hidden = 8, split = split })[1])
    end
    local regions = regions_of { 0.7, 0, 0.3 }
    assert.is_true(rs.information(regions.joint):test({ permutations = 999 }).p < 0.01)
    assert.same({ { false, false }, false }, { field(regions, "content"), regions.faithful })
    assert.same(field(regions, "name"), field(regions, "apparent"))
    for _, options in ipairs { { samples = "train" }, { data = data }, { data = data:subset(rs.range(120, 1, -1)) } } do
      assert.equal(36, rs.polytopes(regions.network, options):test().samples)
    end
    assert.is_nil(rs.polytopes(regions.network, { group = "kind" }).faithful)
    assert.is_nil(regions_of({ 1, 0, 0 }).faithful)
    assert.matches("no test samples", regions_of({ 1, 0, 0 }).reason)
    assert.equal(36, regions:test().samples)
    assert.is_true(regions:test({ permutations = 999 }).p > 0.05)
    support.fails(function() regions_of({ 1, 0, 0 }):test() end, "no test samples")
    support.fails(function() rs.polytopes(regions.network, { target = { 0 / 0 } }) end, "unknown target NaN")
  end)

  describe("on a line that is cut between its classes", function()
    -- Each person has four points, and the first half of the points are of class a.
    local function regions_of(person_of, options)
      local rows = rs.range(1, 24)
      local space = rs.space(rs.matrix({ rows }):t() - 12.5, {
        labels = {
          kind = lists.map(rows, function(row) return row <= 12 and "a" or "b" end),
          person = lists.map(rows, person_of),
        },
      })
      options.weights, options.target = { { 1 } }, "kind"
      return rs.polytopes(space, options)
    end
    local function nested(row) return (row - 1) // 4 end

    it("describes, but does not call faithful, what no sample was held out from", function()
      local regions = regions_of(nested, {})
      assert.same({ "a", "b" }, field(regions, "content"))
      assert.is_nil(regions.faithful)
      support.fails(function() regions:test() end, "held_out")
      assert.is_true(regions_of(nested, { held_out = true, group = false }).faithful)
    end)

    it("does not print a small p as zero", function()
      -- 2 of the 2,704,156 ways to halve 24 samples are perfect, so p is 1 / 10,000.
      assert.matches("0.0001", tostring(regions_of(nested, { held_out = true, group = false })), 1, true)
    end)

    it("tests only the classes that the other samples nominate", function()
      -- One of the 70 ways to halve eight samples puts every a in a's region.
      local options = { held_out = { 1, 2, 3, 4, 21, 22, 23, 24 }, group = false }
      support.near(1 / 70, regions_of(nested, options)[1].p, 0.004)
    end)

    it("permutes whole people, or their classes, where samples are grouped", function()
      local options = { held_out = true, group = "person" }
      -- 2 of the 20 ways to halve six people are perfect, and 2 of the 64 ways to swap classes within them.
      support.near(2 / 20, regions_of(nested, options)[1].p, 0.01)
      support.near(2 / 64, regions_of(function(row) return row % 6 end, options)[1].p, 0.006)
      assert.matches("person", regions_of(nested, options).over)
    end)
  end)

  it("says what is wrong with its options", function()
    local weights = { { 1 } }
    support.fails(function() rs.polytopes(line, { weights = weights, thresholds = 1 }) end, "between -1 and 1")
    support.fails(function() rs.polytopes(line, { weights = weights, thresholds = { 0.5, 0 } }) end, "not below")
    support.fails(function() rs.polytopes(line, { weights = { { 1, 2 } }, thresholds = 0 }) end, "softmax")
    support.fails(function() rs.polytopes(line, { weights = { { 1 }, { 2 } } }) end, "2 rows", "1 dimension")
    support.fails(function() rs.polytopes(line) end, "weights is missing")
  end)
end)
