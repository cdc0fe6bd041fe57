-- Small pieces of work that give the same result each time: each public call, measure, file format and optimiser.
local index = require "repspace.cli.help.index"
local rs = require "repspace"
local samples = require "samples"

local objects, works = samples.objects, {}
local function add(name, work) works[#works + 1] = { name = name, work = work } end

for _, call in ipairs(samples.calls()) do
  if not call.name:find "^r[a-z.]*clock" and not call.name:find "^random:" and call.name ~= "table:add" then
    add(call.name, function() return (call.call(table.unpack(call.arguments))) end)
  end
end
local function fresh(seed) return rs.space(rs.random(seed):normal(24, 4), { labels = objects.space.labels }) end
for _, measure in ipairs(index.choices "rs.MeasureName") do
  add(measure, function() return (rs.compare { { fresh(1), fresh(2), fresh(3) }, measure = measure }) end)
end
for _, format in ipairs { "csv", "npy", "npz" } do
  add(format, function()
    rs.write("starved." .. format, objects.matrix)
    return (rs.read("starved." .. format))
  end)
end
for _, format in ipairs { "png", "pdf" } do
  add(format, function() return #rs.plot.space(objects.space):render(format, { dpi = 30 }) > 0 end)
end
local wide = objects.dataset:with_inputs(rs.random(1):normal(24, 40))
add("gram", function() return (objects.series:with { data = wide, repeats = 1 }) end)
add("adam", function() return (objects.series:with { optimiser = "adam", repeats = 1 }) end)
add("autoencoder", function() return (rs.series { data = wide, autoencoder = true, hidden = 2, epochs = 3 }) end)

add("split_by", function()
  local data = objects.dataset:with_label("person", objects.dataset.ids)
  return (objects.series:with { data = data, split_by = "person", repeats = 1 })
end)
add("partial", function() return (rs.permutation_test { fresh(1), fresh(2), control = fresh(3), permutations = 9 }) end)
add("plain partial", function()
  local spec = { fresh(1), fresh(2), control = fresh(3), method = "plain", permutations = 9 }
  return (rs.permutation_test(spec))
end)
add(
  "agreement",
  function() return (rs.permutation_test { { fresh(1), fresh(2) }, measure = "cka", permutations = 9 }) end
)

return works
