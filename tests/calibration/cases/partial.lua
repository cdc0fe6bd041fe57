-- Sides that depend on a control and are otherwise independent. With an effect, they also share two more dimensions.
local lists = require "repspace.base.lists"
local rs = require "repspace"

local UNITS, NOISE = 10, 0.3

local function linear(control, random) return control:dot(random:normal(control.cols, UNITS)) / control.cols ^ 0.5 end

local function copy(control) return control:hcat(rs.matrix(control.rows, UNITS)) end

local function saturated(control, random) return (linear(control, random) * 2 + random:normal(1, UNITS)):tanh() end

local function rectified(control, random)
  local sums = linear(control, random)
  return (sums + sums:abs()) * 0.75
end

local function repeated(sizes)
  return lists.flatten(lists.map(sizes, function(size, k)
    return lists.map(rs.range(1, size), function() return k end)
  end))
end

-- Each row's point of the control, and its label if the level needs one.
local function design(shape, level)
  local points = rs.range(1, shape.points)
  if level == "prototypes" then
    local rows = repeated(lists.map(points, function(k) return shape.unequal and 2 * (1 + k % 3) ^ 2 // 1 or 4 end))
    return rows, rows
  end
  if level ~= "within" then return points end
  local half = shape.points // 2
  local labels = repeated(shape.unequal and { half // 2, half, 2 * half } or { half + 2, half + 2 })
  return rs.range(1, #labels), labels
end

local function case(name, how)
  return {
    analysis = "`permutation_test` with a control, " .. name,
    except = how.except or not how.group and { "few members" } or nil,
    quick = how.quick or "few units",
    run = function(random, shape, effect)
      local rows, labels = design(shape, how.level)
      local n, width = rows[#rows], how.width or shape.units
      local control = how.categories
          and rs.matrix(n, 3, function(i, j) return i % (shape.unequal and 7 or 3) % 3 == j - 1 and 2 or 0 end)
        or random:normal(n, width)
      local shared = random:normal(n, 2) * (effect and 4 / math.sqrt(shape.points) or 0)
      local spreads = shape.unequal and rs.matrix(n, 1, function(i) return 1 + i % 4 // 3 end):slice(rows) or 1
      local function finish(points)
        local space = rs.space(points, { labels = labels })
        return how.stored and rs.rdm(how.stored(space):tolist()) or space
      end
      local function side()
        local signal = (how.map or linear)(control, random)
        signal = signal + shared:dot(random:normal(2, signal.cols)) * NOISE * (UNITS / signal.cols) ^ 0.25
        local noise = how.level == "prototypes" and 2 * NOISE or NOISE
        return finish(signal:slice(rows) + random:normal(#rows, signal.cols) * spreads * noise)
      end
      local spec = { lists.map(rs.range(1, how.group and shape.members or 1), side), side() }
      spec.control, spec.level, spec.measure, spec.metric =
        finish(control:slice(rows)), how.level, how.measure, how.metric
      spec.permutations, spec.seed = 99, random:integer(1, 1 << 30)
      return rs.permutation_test(spec).p
    end,
  }
end

return {
  case("noisy copies of it", { map = copy }),
  case("linear maps of it", {}),
  case("tanh of it", { map = saturated }),
  case("rectified maps of it", { map = rectified }),
  case(
    "of three categories",
    { categories = true, except = { "few units", "many units", "few members" }, quick = "unequal" }
  ),
  case("Spearman", { measure = "spearman" }),
  case(
    "correlation distance",
    { map = copy, metric = "correlation", except = { "few units", "few members" }, quick = "unequal" }
  ),
  case("cosine distance", { metric = "cosine" }),
  case("cityblock", { metric = "cityblock" }),
  case("RDMs of unknown squares", { stored = function(space) return space:rdm({ metric = "sqeuclidean" }).values end }),
  case("RDMs that saturate", {
    measure = "spearman",
    map = copy,
    stored = function(space) return (space:rdm().values / space:rdm().values:mean()):tanh() end,
  }),
  case("a group", { group = true, map = saturated }),
  case("prototypes", { level = "prototypes" }),
  case("within", { level = "within", map = copy }),
}
