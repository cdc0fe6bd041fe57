-- The colour study of Townsend (2023), section 3.3: what do networks that name hue, value or chroma represent?
-- Needs the data sets munsell-61 and munsell-421.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

local TASKS, LEVELS = { "hue", "value", "chroma" }, { "all", "prototypes", "within" }

-- The stimuli were the spectra of 627 chips in 61 bands, and of 1269 chips in 421 bands. For each set and task,
-- five networks of each width were trained: 660 in all.
local groups, by_name = {}, {}
for _, bands in ipairs { 61, 421 } do
  local chips = rs.dataset("munsell-" .. bands)
  for _, task in ipairs(TASKS) do
    local widths = rs.range(bands == 61 and task ~= "chroma" and 2 or 5, 25)
    local nets = rs.series { data = chips, target = task, hidden = widths, repeats = 5, scale = "none", seed = seed }
    local group = { name = task .. " " .. bands, task = task, chips = chips, nets = nets, hidden = nets:spaces() }
    groups[#groups + 1], by_name[group.name] = group, group
  end
  local red = chips:subset(function(chip) return chip.id == "5R 5/6" end).inputs:t()
  local wavelengths = bands == 61 and rs.range(400, 700, 5) or rs.range(380, 800)
  local spectrum = rs.plot.lines(wavelengths, red, { x_label = "wavelength (nm)", y_label = "reflectance" })
  rs.report(("Figure 3.%d: the chip 5R 5/6 in %d bands"):format(bands == 61 and 13 or 14, bands), spectrum)
end

-- Reports a table with a row for each case and a pair of columns for each measure: ours, then the thesis's.
local function report(title, cases, measures, published, score)
  local columns = { "networks" }
  for _, measure in ipairs(measures) do
    table.move({ measure, "thesis" }, 1, 2, #columns + 1, columns)
  end
  local results = rs.table { columns = columns, digits = 2 }
  for i, case in ipairs(cases) do
    local row = { case.name }
    for j, measure in ipairs(measures) do
      table.move({ score(case, measure), published[j][i] }, 1, 2, #row + 1, row)
    end
    results:add(row)
  end
  rs.report(title, results)
end

report("Table 3.1: accuracy, %", groups, { "all", "test" }, {
  { 99.91, 98.40, 89.54, 98.52, 99.95, 92.21 },
  { 99.44, 97.41, 80.91, 96.88, 99.84, 87.40 },
}, function(group, part) return 100 * group.nets:mean("accuracy." .. part) end)

-- A hypothesis, which the thesis does not state: that it replaced networks which scored under 0.85 on all chips.
-- The threshold was fitted to the first row. Each width keeps its weight, as it would if they were replaced.
report("Hypothesis: accuracy without the failed networks, %", { groups[3], groups[6] }, { "all" }, {
  { 89.54, 92.21 },
}, function(group)
  local kept = group.nets:where(function(net) return net.accuracy.all >= 0.85 end)
  local by_width = rs.measure(kept, function(net) return net.accuracy.all end, { samples = "all" }):by "hidden"
  rs.report(group.name .. ": networks and widths that pass", { #kept, #by_width })
  return 100 * rs.matrix({ by_width:column "value" }):mean()
end)

-- Hidden spaces of two and three units can be drawn as they are.
local hues = by_name["hue 61"].nets
local narrow = hues:where(function(net) return net.hidden <= 3 and net.repetition <= 2 end)
rs.report("Figure 3.8: hidden states crowd at the edges", rs.plot.space(narrow, { prototypes = false }))
rs.report("Figure 3.18: the hues' prototypes", rs.plot.space({ hues[1], hues[2] }, { join = "ring" }))

-- Spaces were compared by the correlation of the distances between their points. As in the thesis, those between
-- prototypes were not corrected for the sizes of the classes.
local function compare(spec)
  spec.prototypes = spec.level == "prototypes" and "plain" or nil
  return rs.compare(spec).mean
end

report("Table 3.2: hidden spaces with their inputs", groups, LEVELS, {
  { 0.30, 0.76, 0.44, 0.20, 0.69, 0.45 },
  { 0.76, 0.87, 0.88, 0.81, 0.86, 0.80 },
  { 0.54, 0.57, 0.61, 0.37, 0.55, 0.57 },
}, function(group, level) return compare { group.hidden, group.chips:space(group.task), level = level } end)

report("Table 3.3: hidden spaces with each other", groups, LEVELS, {
  { 0.90, 0.96, 0.81, 0.94, 0.96, 0.78 },
  { 0.92, 0.97, 0.98, 0.97, 0.97, 0.98 },
  { 0.66, 0.60, 0.81, 0.60, 0.48, 0.77 },
}, function(group, level) return compare { group.hidden, level = level } end)

local function pairing(a, b) return { by_name[a].hidden, by_name[b].hidden, name = a .. " with " .. b } end

local across_tasks = {}
for _, bands in ipairs { " 61", " 421" } do
  for _, tasks in ipairs { { "hue", "value" }, { "hue", "chroma" }, { "value", "chroma" } } do
    table.insert(across_tasks, pairing(tasks[1] .. bands, tasks[2] .. bands))
  end
end
report("Table 3.4: across tasks", across_tasks, { "all" }, {
  { 0.17, 0.57, 0.33, 0.07, 0.40, 0.37 },
}, function(pair) return compare { pair[1], pair[2] } end)

-- The two sets have 625 chips and five hues in common.
local across_sets = {}
for i, task in ipairs(TASKS) do
  across_sets[i] = pairing(task .. " 61", task .. " 421")
end
report("Table 3.5: across data sets", across_sets, LEVELS, {
  { 0.90, 0.95, 0.75 },
  { 0.90, 0.97, 0.97 },
  { 0.65, 0.48, 0.78 },
}, function(pair, level) return compare { pair[1], pair[2], level = level, overlap = true } end)

-- In the world, hues lie on a circle, and values and chromas on lines.
local function structure(group)
  local shape = group.task == "hue" and rs.structure.circle or rs.structure.line
  return shape(group.chips.categories[group.task])
end
local structures = {}
for i, task in ipairs(TASKS) do
  structures[i] = rs.plot.space(structure(groups[i]), { title = task })
end
rs.report("Figure 3.17: the target structures", rs.plot.grid(structures, { columns = 3, legend = false }))
report("Table 3.6: prototypes with the target structure", groups, { "prototypes" }, {
  { 0.89, 0.95, 0.94, 0.97, 0.97, 0.97 },
}, function(group, level) return compare { group.hidden, structure(group), level = level } end)

rs.report(
  "Figure A3.2: the Munsell solid",
  rs.plot.space(rs.structure.munsell_solid(groups[4].chips), { label = "hue" })
)
report(
  "Table A3.2: hidden spaces with the Munsell solid",
  groups,
  LEVELS,
  {
    { 0.66, 0.16, 0.76, 0.62, 0.15, 0.66 },
    { 0.85, 0.95, 0.79, 0.94, 0.95, 0.67 },
    { 0.54, 0.43, 0.78, 0.49, 0.48, 0.72 },
  },
  function(group, level)
    return compare { group.hidden, rs.structure.munsell_solid(group.chips), level = level, label = group.task }
  end
)
