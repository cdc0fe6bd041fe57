-- Does Churchland's measure of likeness agree with the correlation of distances? (Townsend 2023, Appendix 2)
-- Needs the data sets munsell-61, munsell-421, cafe and yale.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Four arrangements of the points A to D, like those of Table 2.1, whose coordinates are not published.
-- The second stretches the first, the third puts A nearest to D, and the fourth is the first turned and doubled.
local shapes, corners = {}, { "A", "B", "C", "D" }
for i, points in ipairs {
  { { 0, 0 }, { 2, 0 }, { 1, 3 }, { 4, 3 } },
  { { 0, 0 }, { 3, 0 }, { 0, 3 }, { 4, 4 } },
  { { 0, 0 }, { 4, 2 }, { 1, 3 }, { 2, 0 } },
  { { 0, 0 }, { 0, 4 }, { -6, 2 }, { -6, 8 } },
} do
  shapes[i] = rs.space(points, { ids = corners, labels = corners, name = "shape " .. i })
end
local by_shape = rs.table { columns = { "shapes", "Churchland", "Pearson", "Pearson in Table 2.1" }, digits = 2 }
for _, pair in ipairs { { 1, 2, 0.7438 }, { 1, 3, -0.3303 }, { 1, 4, 1 }, { 2, 3, -0.2759 } } do
  local a, b = shapes[pair[1]], shapes[pair[2]]
  local churchland = rs.compare({ a, b, measure = "churchland" }).mean
  by_shape:add { pair[1] .. " and " .. pair[2], churchland, rs.compare({ a, b }).mean, pair[3] }
end
rs.report("Four shapes", by_shape)
rs.report("Figure 2.8: the shapes", rs.plot.space(shapes, { join = true }))

-- Table A2: each row's layers and level, then its published score for each group of networks.
local groups = {
  { data = "munsell-61", target = "hue", scale = "none", accuracy = { 99.93, 99.53 } },
  { data = "munsell-421", target = "hue", scale = "none", accuracy = { 98.52, 96.88 } },
  { data = "cafe", target = "person", scale = "range", accuracy = { 99.61, 97.62 } },
  { data = "yale", target = "person", scale = "range", accuracy = { 98.96, 94.96 } },
}
local rows = {
  { "input", "hidden", "all", { 0.7449, 0.7236, 0.8717, 0.8706 } },
  { "input", "hidden", "prototypes", { 0.9141, 0.8866, 0.9288, 0.9095 } },
  { "input", "hidden", "within", { 0.7453, 0.6778, 0.6134, 0.6325 } },
  { "hidden", "hidden", "all", { 0.9050, 0.9223, 0.8917, 0.8985 } },
  { "hidden", "hidden", "prototypes", { 0.9653, 0.9629, 0.9423, 0.9315 } },
  { "hidden", "hidden", "within", { 0.7960, 0.7549, 0.5117, 0.5317 } },
  { "input", "output", "all", { 0.6027, 0.6890, 0.8592, 0.8607 } },
  { "hidden", "output", "all", { 0.7121, 0.8107, 0.8758, 0.9036 } },
  { "output", "output", "all", { 0.8287, 0.9234, 0.9230, 0.9296 } },
}

-- Five networks of each width from 5 to 25 learned each task.
for column, group in ipairs(groups) do
  local data = rs.dataset(group.data)
  local nets = rs.series {
    data = data,
    target = group.target,
    scale = group.scale,
    hidden = rs.range(5, 25),
    repeats = 5,
    seed = seed,
  }
  local layers = { input = data:space(group.target), hidden = nets:spaces "hidden", output = nets:spaces "output" }
  local scores = rs.table { columns = { "layers", "level", "Churchland", "published" } }
  for _, row in ipairs(rows) do
    -- A layer is compared with the same layer of every other network, or with another layer of its own.
    local first, second, level = table.unpack(row)
    local other = second ~= first and layers[second] or nil
    local paired = first == "hidden" and second == "output"
    local spec = { layers[first], other, level = level, measure = "churchland", paired = paired }
    spec.prototypes = level == "prototypes" and "plain" or nil -- the thesis's uncorrected means
    local score = rs.compare(spec)
    scores:add { first .. " with " .. second, level, score.mean, row[4][column] }
  end
  rs.report("Table A2: " .. group.data, scores)
  local accuracy = rs.table { columns = { "samples", "accuracy, %", "published" }, digits = 2 }
  for i, part in ipairs { "all", "test" } do
    accuracy:add { part, 100 * nets:mean("accuracy." .. part), group.accuracy[i] }
  end
  rs.report("Its accuracy", accuracy)
  local by_pearson = rs.compare { layers.hidden, level = "prototypes", prototypes = "plain" }
  rs.report("Its hidden prototypes by Pearson's r", by_pearson.mean)

  -- Churchland pictures two networks' prototypes as the corners of solids, and asks whether they have one shape.
  local solids = rs.plot.space({ nets[#nets - 1], nets[#nets] }, { dimensions = 3, join = true, points = false })
  rs.report("Figure 2.7: the hypersolids of two of its networks", solids)
end
