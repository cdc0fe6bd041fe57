local rs = require "repspace"
local support = require "support"

describe("rs.information", function()
  it("gives the shares of Azhar's four worked tables", function()
    local tables = {
      { { { 0.4, 0 }, { 0.1, 0.5 } }, { { 0.400, 0 }, { -0.158, 0.368 } } },
      { { { 0.49, 0 }, { 0, 0.51 } }, { { 0.504, 0 }, { 0, 0.495 } } },
      { { { 110, 1 }, { 5, 92 } }, { { 0.445, -0.027 }, { -0.082, 0.480 } } },
      { { { 49, 6 }, { 1, 211 } }, { { 0.413, -0.065 }, { -0.020, 0.231 } } },
    }
    for _, worked in ipairs(tables) do
      local info = rs.information(worked[1])
      support.near(worked[2], info.shares, 0.0005)
      assert.same({ 1, 2 }, info.content)
    end
  end)

  it("finds two bits in four classes that are told apart", function()
    support.near(2, rs.information(rs.matrix(4, 4, function(i, j) return i == j and 7 or 0 end)).bits)
  end)

  it("gives no content to a tie, an unvisited region or an independent table", function()
    assert.same({ false, 3, false }, rs.information({ { 30, 1, 0 }, { 30, 1, 0 }, { 0, 90, 0 } }).content)
    local independent = rs.information(rs.matrix { { 0.1 }, { 0.7 }, { 0.2 } } * { { 0.3, 0.3, 0.4 } })
    assert.same({ false, false, false }, independent.content)
    assert.equal(0, independent.bits)
  end)

  it("pools classes for a disjunction, and gives that of all classes nothing", function()
    local info = rs.information(
      { { 2, 0 }, { 2, 0 }, { 0, 4 } },
      { classes = { "a", "b", "c" }, regions = { "x", "y" }, content = "plain" }
    )
    support.near(0.25, info:share("a", "x"))
    support.near(0.5, info:share({ "a", "b", "a" }, "x"))
    assert.equal(0, info:share({ 1, 2, 3 }, 2))
    assert.same({ "x", "none", 0.25, "a or b", 2, 0.5, 0.25, "untested" }, info:disjunctions().rows[1])
  end)

  it("finds the disjunction that brute force finds", function()
    local random = rs.random(3)
    for _ = 1, 25 do
      local counts = (random:uniform(6, 3) ^ 3 * 20):floor() + { { 1, 0, 0 } }
      local info = rs.information(counts, { content = "plain" })
      for region = 1, 3 do
        local most = 0
        for set = 1, 63 do
          local both, of_set = 0, 0
          for row = 1, 6 do
            local chosen = set >> (row - 1) & 1
            both, of_set = both + chosen * counts:get(row, region), of_set + chosen * counts:slice(row):sum()
          end
          local total, of_region = counts:sum(), counts:slice(nil, region):sum()
          if both > 0 then most = math.max(most, both / total * math.log(both * total / of_set / of_region, 2)) end
        end
        local classes, share = info:best_disjunction(region)
        support.near(most, share)
        support.near(most, info:share(classes, region))
      end
    end
  end)

  it("credits counts only with the content that they support", function()
    -- Of the tables with these margins, 2 in 20 are perfect with three of each class, and 2 in 252 with five.
    local few = rs.information { { 3, 0 }, { 0, 3 } }
    assert.same({ { false, false }, { 1, 2 } }, { few.content, few.apparent })
    assert.same({ 1, 2 }, rs.information({ { 5, 0 }, { 0, 5 } }).content)
    assert.same({ 1, 2 }, rs.information({ { 3e8, 0 }, { 0, 3e8 } }).content)
    local plain = rs.information(few.joint, { content = "plain" })
    assert.same({ 1, 2 }, plain.content)
    assert.matches("untested", tostring(plain))
  end)

  it("credits a disjunction only with the classes that are supported", function()
    assert.same({ "1", "2" }, (rs.information({ { 20, 1 }, { 18, 2 }, { 1, 0 }, { 3, 60 } }):best_disjunction(1)))
    assert.same({ "1" }, (rs.information({ { 20, 1 }, { 1, 0 }, { 3, 60 } }):best_disjunction(1)))
    assert.same({}, (rs.information({ { 2, 0 }, { 2, 1 }, { 1, 2 } }):best_disjunction(1)))
  end)

  it("refuses what is no joint table", function()
    support.fails(function() rs.information { { 1, -1 } } end, "row 1, column 2", "from 0 up")
    support.fails(function() rs.information { { 0, 0 } } end, "sum is 0")
    support.fails(function() rs.information({ { 1, 2 } }):share("cat", 1) end, 'unknown class "cat"')
  end)
end)

describe("info:test", function()
  it("agrees with the exact chance of a perfect table", function()
    -- 2 of the 20 ways to put three of six samples in a region are perfect; the other 18 have 1 - H(1/3) bits.
    local test = rs.information({ { 3, 0 }, { 0, 3 } }):test { permutations = 20000 }
    support.near(0.1, test.p, 0.007)
    support.near(0.1 + 0.9 * (5 / 3 - math.log(3, 2)), test.chance, 0.007)
    support.near(0.1, test.regions[1].p, 0.007)
  end)

  it("corrects a region's p for the other regions", function()
    -- Three pairs fall in three regions in 90 ways. A given region holds a pair in 18 of them, and some region in
    -- 3 * 18 - 3 * 6 + 6 = 42.
    local test = rs.information({ { 2, 0, 0 }, { 0, 1, 1 }, { 0, 1, 1 } }):test { permutations = 20000 }
    support.near(42 / 90, test.regions[1].p, 0.012)
  end)

  it("gives a large table the bias that the chi-squared law predicts", function()
    -- 2 n ln(2) times the bits has a mean of (3 - 1) (4 - 1) and a variance of twice that.
    local counts = rs.matrix { { 100 }, { 300 }, { 600 } } * { { 5, 10, 15, 70 } }
    local scaled = rs.information(counts):test().null * (2 * counts:sum() * math.log(2))
    support.near({ 6, math.sqrt(12) }, { scaled:mean(), scaled:sd() }, 0.03)
  end)

  it("finds nothing in noise, though the bits are above zero", function()
    local random, small = rs.random(1), { whole = 0, set = 0 }
    for trial = 1, 200 do
      local counts = rs.matrix(5, 4)
      for _ = 1, 40 do
        local row, col = random:integer(1, 5), random:integer(1, 4)
        counts:set(row, col, counts:get(row, col) + 1)
      end
      local test = rs.information(counts):test { permutations = 99, seed = trial }
      assert.is_true(test.bits > 0)
      small.whole = small.whole + (test.p <= 0.05 and 1 or 0)
      small.set = small.set + (test.disjunctions[1].p <= 0.05 and 1 or 0)
    end
    assert.is_true(small.whole <= 20 and small.set <= 20)
  end)

  it("needs counts", function()
    support.fails(function() rs.information({ { 0.4, 0 }, { 0.1, 0.5 } }):test() end, "whole counts")
  end)
end)
