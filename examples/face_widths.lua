-- Why do only wide face networks share their prototypes' arrangement? (Townsend 2023, section 2.6, leaves it open.)
-- Needs the data set cafe.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local faces = rs.dataset "cafe"

-- At each width, ten networks learned to name the person. Their agreement about the people's prototypes was set
-- beside that of the same networks before training, and beside their likeness to the images themselves.
local results = rs.table { columns = { "hidden", "control", "mean", "low", "high" } }
for _, width in ipairs { 5, 10, 20, 40, 80, 160, 320, 640 } do
  local nets = rs.series { data = faces, target = "person", hidden = width, repeats = 10, seed = seed }
  for _, row in ipairs(rs.controls({ nets, level = "prototypes", seed = seed }):table().rows) do
    results:add { width, table.unpack(row) }
  end
end
rs.report("Agreement about prototypes, with 95% intervals over networks and people", results)
rs.report("By width", rs.plot.lines(results, { by = "control", log = "x", x_label = "hidden units", y_label = "r" }))
