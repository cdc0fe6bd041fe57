-- How many dimensions does a task need, and how many do wider networks use? (Azhar 2016, section 6.1)
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local chips = rs.dataset "munsell"
local tasks = {
  { name = "The sign of a sum", data = rs.sum_task(5, { samples = 1000, seed = seed }), target = "sign" },
  { name = "Value", data = chips, target = "value", scale = "none" },
  { name = "Hue", data = chips, target = "hue", scale = "none" },
  { name = "Digits", data = rs.dataset "digits", target = "digit" },
}

-- A width solves a task if its test accuracy is within 0.02 of the best width's. A network uses as many dimensions
-- as it takes principal components of its hidden states to keep its own accuracy within 0.02.
local widths = { 1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 25 }
local results = rs.table { columns = { "hidden units", "task", "test accuracy", "dimensions used" } }
for _, task in ipairs(tasks) do
  local nets =
    rs.series { data = task.data, target = task.target, scale = task.scale, hidden = widths, repeats = 8, seed = seed }
  local found = rs.report(task.name, rs.semantic_dimensionality(nets)):table()
  for i, width in ipairs(widths) do
    results:add { width, task.name, found:column("accuracy")[i], found:column("used")[i] }
  end
end
local needed = rs.plot.lines(results, { y = "test accuracy", by = "task" })
local used = rs.plot.lines(results, { y = "dimensions used", by = "task" })
rs.report("Dimensions needed and used", rs.plot.grid { needed, used })
