local lists = require "repspace.base.lists"
local rs = require "repspace"
local support = require "support"

local function named(points) return rs.space(points, { ids = rs.range(1, points.rows) }) end

local function noisy_copies(points, count, noise)
  return lists.map(
    rs.range(1, count),
    function(i) return named(points + rs.random(i):normal(points.rows, points.cols) * noise) end
  )
end

describe("rs.decode", function()
  it("names every point of a shared shape, exhaustively or by a search that says it is one", function()
    local few = rs.decode { noisy_copies(rs.random(9):normal(7, 3), 4, 0.02) }
    assert.same({ 28, 28, true }, { few.correct, few.total, few.exhaustive })
    local many = rs.decode { noisy_copies(rs.random(9):normal(40, 5), 3, 0.02) }
    assert.same({ 120, false }, { many.correct, many.exhaustive })
    assert.matches("search", tostring(many))
  end)

  it("is at chance on noise, and does not break ties in favour of the truth", function()
    assert.is_true(rs.decode({ noisy_copies(rs.matrix(8, 3), 30, 1) }).accuracy < 0.25)
    local circles = rs.decode { noisy_copies(rs.structure.circle(rs.range(1, 8)).points, 30, 0) }
    assert.equal(16, circles.members[1].ties)
    assert.is_true(circles.accuracy < 0.35)
  end)

  local with_data = support.has_data "haxby" and it or pending
  with_data("gets 44 of 48 on Haxby's subjects, as Raizada and Connolly did", function()
    local decoding = rs.decode { rs.dataset "haxby" }
    assert.same({ 8, 4, 8, 8, 8, 8 }, decoding:table():column "correct")
  end)
end)

describe("rs.circularity", function()
  local circle = rs.structure.circle(rs.range(1, 7)).points

  it("ranks a true circle's order first, ahead of a line and a simplex", function()
    local found = rs.circularity { noisy_copies(circle, 6, 0.05), fixed = "categories" }
    assert.same({ 1, 360, true }, { found.rank, found.orderings, found.exhaustive })
    assert.equal("1 2 3 4 5 6 7", found.best.rows[1][1])
    assert.is_true(found.shapes:column("behind_low")[2] > 0 and found.shapes:column("behind_low")[3] > 0)
  end)

  it("finds the right order when given a wrong one", function()
    local found = rs.circularity { noisy_copies(circle, 6, 0.05), order = { 1, 3, 5, 7, 2, 4, 6 } }
    assert.is_true(found.rank > 100)
    local best = found.best.rows[1][1]
    assert.is_true(best == "1 2 3 4 5 6 7" or best == "1 7 6 5 4 3 2")
  end)

  it("searches for the best order when there are too many to list", function()
    local order = rs.random():shuffle(rs.range(2, 13))
    local ring = rs.structure.circle(rs.range(1, 13))
    local found = rs.circularity { noisy_copies(ring.points, 4, 0.02), order = { 1, table.unpack(order) } }
    local best = found.best.rows[1][1]
    assert.is_false(found.exhaustive)
    assert.is_true(best == "1 2 3 4 5 6 7 8 9 10 11 12 13" or best == "1 13 12 11 10 9 8 7 6 5 4 3 2")
  end)

  it("keeps the circle round under any metric", function()
    -- In one dimension every metric here gives the same distances.
    local space = rs.space(rs.random(1):normal(8, 1), { ids = rs.range(1, 8) })
    assert.near(rs.circularity({ space }).score, rs.circularity({ space, metric = "cityblock" }).score, 1e-12)
  end)

  it("prefers a line for a line, and a simplex for noise", function()
    local line = rs.circularity { noisy_copies(rs.structure.line(rs.range(1, 7)).points, 6, 0.05) }
    assert.is_true(line.shapes:column("behind")[2] < 0)
    local noise = rs.circularity { noisy_copies(rs.matrix(7, 20), 6, 1) }
    assert.is_true(noise.shapes:column("behind")[3] < 0 and noise.rank > 10)
  end)
end)

describe("rs.controls", function()
  -- Six classes lie on a faint circle, and another arrangement of them drowns it in the inputs.
  local random, kinds = rs.random(), lists.map(rs.range(1, 600), function(row) return row % 6 + 1 end)
  local circle = rs.structure.circle(rs.range(1, 6))
  local inputs = (circle.points:slice(kinds) + random:normal(600, 2) * 0.3):hcat(random:normal(600, 30))
  local data = rs.dataset { inputs = inputs, labels = { kind = kinds }, fixed = "kind" }
  local nets = rs.series { data = data, hidden = 2, repeats = 8 }

  it("sets the comparison beside the same one for inputs, untrained and shuffled networks", function()
    local spec = { nets, circle, level = "prototypes" }
    local controls = rs.controls(spec)
    support.near(rs.compare(spec).mean, controls.trained.mean)
    local scaled = data:with_inputs(data.inputs / (data.inputs:max(1) - data.inputs:min(1)))
    support.near(rs.compare({ scaled, circle, level = "prototypes" }).mean, controls.input.mean)
    support.near(
      controls.trained.mean - rs.compare({ nets:untrained(), circle, level = "prototypes" }).mean,
      controls.learned
    )
    assert.is_true(controls.intervals.learned.low > 0)
    assert.is_true(controls.shuffled.mean < controls.intervals.trained.low)
    assert.matches("learned[ %d.]+#", tostring(controls))
  end)

  it("finds nothing learned about an unrelated model", function()
    local learned = rs.controls({ nets, rs.random(2):normal(600, 2) }).intervals.learned
    assert.is_true(math.abs(learned.mean) < 0.02)
  end)
end)
