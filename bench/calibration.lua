-- Prints the table of docs/calibration.md. The simulations are in tests/calibration/.
-- usage: repspace bench/calibration.lua [RUNS [SEED [TOPIC [PART OF AN ANALYSIS'S NAME [SHAPE]]]]]
package.path = ("%s/../tests/?.lua;%s/../tests/?/init.lua;"):gsub("%%s", arg[0]:match "(.*)/" or ".") .. package.path
local calibration = require "calibration"
local lists = require "repspace.base.lists"

local runs, seed = tonumber(arg[1]) or 1000, tonumber(arg[2]) or 1
local MOST_REJECTED, LEAST_COVERED, FULL_RUNS = 0.07, 0.92, 1000

local function misses(found)
  if found.rejected then return found.rejected > MOST_REJECTED end
  return math.min(table.unpack(found.covered)) < LEAST_COVERED
end

-- A cell that misses is judged by ten times as many fresh runs, and marked.
local function cell(case, shape)
  if not calibration.applies(case, shape) or shape.name ~= (arg[5] or shape.name) then return "" end
  local found, mark = calibration.measure(case, shape, runs, seed), ""
  if misses(found) and runs >= FULL_RUNS then
    found, mark = calibration.measure(case, shape, 10 * runs, seed + 1), "†"
  end
  local rates = lists.map(found.covered or { found.rejected }, function(rate) return ("%.1f"):format(100 * rate) end)
  return (misses(found) and "**%s**%s / %.0f" or "%s%s / %.0f"):format(
    table.concat(rates, ", "),
    mark,
    100 * found.power
  )
end

local function print_row(first, rest)
  print(("| %s | %s |"):format(first, table.concat(rest, " | ")))
  io.stdout:flush()
end

print_row("Analysis", lists.pluck(calibration.SHAPES, "name"))
print_row("---", lists.map(calibration.SHAPES, function() return "---" end))
for _, topic in ipairs(arg[3] and { arg[3] } or calibration.TOPICS) do
  for _, case in ipairs(calibration.cases(topic)) do
    if case.analysis:find(arg[4] or "", 1, true) then
      print_row(case.analysis, lists.map(calibration.SHAPES, function(shape) return cell(case, shape) end))
    end
  end
end
