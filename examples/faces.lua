-- Do networks that name the same people arrange their faces alike? (Townsend 2023, sections 2.4 to 2.6)
-- Needs the data sets cafe and yale.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local levels = { "all", "prototypes", "within" }
local sets = {
  { name = "cafe", images = 8, wide = { 0.94, 0.81, 0.66 }, narrow = { 0.83, 0.07, 0.08 } },
  { name = "yale", images = 11, wide = { 0.88, 0.82, 0.87 }, narrow = { 0.74, 0.07, 0.23 } },
}

local table_2_2 = rs.table { columns = { "faces", "level", "r", "published" }, digits = 2 }
local table_2_3 = rs.table { columns = { "faces", "level", "r", "published" }, digits = 2 }
local accuracy = rs.table { columns = { "faces", "units", "all", "training", "test" }, digits = 2 }
for _, set in ipairs(sets) do
  -- Twenty networks of 80 hidden units, and five of each width from 5 to 25, learned to name the person.
  local faces = rs.dataset(set.name)
  local wide = rs.series { data = faces, target = "person", hidden = 80, repeats = 20, seed = seed }
  local narrow = rs.series { data = faces, target = "person", hidden = rs.range(5, 25), repeats = 5, seed = seed }
  rs.report(set.name .. ": one person's images", rs.plot.images(faces, { rows = rs.range(1, set.images) }))
  for i, nets in ipairs { wide, narrow } do
    local function percent(part) return 100 * nets:mean("accuracy." .. part) end
    accuracy:add { set.name, i == 1 and "80" or "5 to 25", percent "all", percent "train", percent "test" }
  end

  -- The hidden spaces of every pair were compared at three levels, with the thesis's uncorrected prototypes.
  for i, level in ipairs(levels) do
    local plain = level == "prototypes" and "plain" or nil
    table_2_2:add { set.name, level, rs.compare({ wide, level = level, prototypes = plain }).mean, set.wide[i] }
    table_2_3:add { set.name, level, rs.compare({ narrow, level = level, prototypes = plain }).mean, set.narrow[i] }
  end
  set.net, set.series = wide[1], narrow
end
rs.report("Accuracy, % (published: 98.73 to 99.75, and 91 to 99 on test faces)", accuracy)
rs.report("Table 2.2: networks of 80 units", table_2_2)
rs.report("Table 2.3: networks of 5 to 25 units", table_2_3)

-- A hypothesis, fitted in colour.lua: that the thesis replaced networks which scored under 0.85 on all samples.
local kept = sets[2].series:where(function(net) return net.accuracy.all >= 0.85 end)
local by_width = rs.measure(kept, function(net) return net.accuracy.all end, { samples = "all" }):by "hidden"
rs.report("yale: narrow networks and widths that pass", { #kept, #by_width })
rs.report("Hypothesis: their accuracy, % (published: 98.96)", 100 * rs.matrix({ by_width:column "value" }):mean())

-- One wide network of each set was asked who is like whom (Figures 2.11 to 2.14).
local people = sets[1].net.data.categories.person
rs.report("Published for one cafe network: most alike", { people[7], people[10] })
rs.report("Published for one cafe network: least alike", { people[1], people[8] })
for _, set in ipairs(sets) do
  local space, plain = set.net:space(), { prototypes = "plain" }
  local ranked, first = rs.likeness(space, plain), { to = space.categories[1], prototypes = "plain" }
  local extremes = rs.table { columns = ranked.columns, rows = { ranked.rows[1], ranked.rows[#ranked] } }
  rs.report(set.name .. ": the most and least alike people", extremes)
  rs.report(set.name .. ": their faces", rs.plot.ranked(set.net, plain))
  rs.report(set.name .. ": everyone by likeness to the first person", rs.likeness(space, first))
  rs.report(set.name .. ": their faces, in that order", rs.plot.ranked(set.net, first))
  local distances = rs.plot.scatter(rs.typicality(space), { x = "category", y = "distance", x_label = "person" })
  rs.report(set.name .. ": each face's distance from its prototype", distances)
end
