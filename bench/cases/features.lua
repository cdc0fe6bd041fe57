-- The public features that the other files leave out, each on trained networks or on spaces of a given size.
local lists = require "repspace.base.lists"
local rs = require "repspace"

local SIZES = {
  small = { rows = 200, networks = 4 },
  usual = { rows = 1500, networks = 10 },
  large = { rows = 15000, networks = 10 },
}

-- For what must look at every pair of samples.
local PAIRS = { small = SIZES.small, usual = SIZES.usual, large = { rows = 4750, networks = 10 } }

-- Ten classes of noisy 8 x 8 images, and networks that have begun to tell them apart.
local function study(size, hidden)
  local classes = lists.map(rs.range(1, size.rows), function(row) return row % 10 + 1 end)
  local inputs = rs.random(1):uniform(10, 64):slice(classes) * 0.3 + rs.random(2):uniform(size.rows, 64) * 0.7
  local data = rs.dataset { inputs = inputs, labels = { class = classes }, image = { width = 8, height = 8 } }
  local nets = rs.series { data = data, hidden = hidden or 12, repeats = size.networks, epochs = 30 }
  local names = data.categories.class
  local folds = lists.map(rs.range(1, size.rows), function(row) return row // 10 % 5 end)
  return { folds = folds, data = data, nets = nets, net = nets[1], names = names, circle = rs.structure.circle(names) }
end

local cases = {}

local function add(name, work, sizes, hidden)
  cases[#cases + 1] = {
    name = name,
    sizes = sizes or SIZES,
    ours = function(size, folder)
      local given = study(size, hidden)
      return function() return work(given, folder) end
    end,
  }
end

local function add_figure(name, plot, sizes, hidden)
  add("plot-" .. name, function(s, folder) plot(s):save(folder .. "/ours.png") end, sizes, hidden)
end

local function to_circle(s) return { s.nets, s.circle, level = "prototypes" } end

add("data-subset", function(s) return s.data:subset(s.net.split.train) end)
add("data-encode", function(s) return rs.encode.gaussian(s.data), rs.encode.binary(s.data) end)
add("network-apply", function(s) return s.net:apply(s.data.inputs), s.net:confusion() end)
add("network-auc", function(s)
  return rs.auc(s.data.inputs:col(1), lists.map(s.data.inputs:col(2), function(x) return x > 0.5 end))
end)
add("network-save-load", function(s, folder)
  s.nets:save(folder .. "/nets")
  return rs.load_series(folder .. "/nets")
end)
add("space-rdm", function(s) return s.net:space():rdm() end, PAIRS)
add("space-crossnobis", function(s) return s.data:space():rdm { metric = "crossnobis", folds = s.folds } end)
add("level-prototypes", function(s) return rs.compare(to_circle(s)) end)
add("level-within", function(s) return rs.compare { s.nets, level = "within" } end, PAIRS)
add("cca-correlations", function(s) return rs.cca_correlations { s.net, s.data } end)
add("controls", function(s) return rs.controls(to_circle(s)) end)
add("circularity", function(s) return rs.circularity { s.nets } end)
add("series-permutation", function(s) return rs.permutation_test(to_circle(s)) end)
add("series-interval", function(s) return rs.bootstrap(to_circle(s)) end)
add(
  "rank-models",
  function(s)
    return rs.rank_models { s.nets, { circle = s.circle, line = rs.structure.line(s.names) }, level = "prototypes" }
  end
)
add("adjusted-rand", function(s) return rs.adjusted_rand(s.data.labels.class, s.net:predictions()) end)
add("polytopes", function(s) return rs.polytopes(s.net) end)
add("content-clusters", function(s) return rs.content_clusters(s.net, { count = 20 }):assign(s.data) end, PAIRS)
add("typicality", function(s) return rs.typicality(s.net), rs.likeness(s.net) end)
add("filters", function(s) return rs.fan_ins(s.net), rs.filters(s.net) end)
add("patterns", function(s) return rs.patterns(s.net) end)
add("match-means", function(s) return rs.match_means(s.nets, { of = "patterns" }) end)
add("weights-compared", function(s) return rs.compare_weights(s.nets, { of = "patterns" }) end)
add("measure", function(s)
  return rs.measure(s.nets, function(net) return net.epochs end):by "hidden"
end)
add("intervene", function(s)
  return rs.intervene(s.nets, function(states) return states:sign() end)
end)
add("lesion", function(s) return rs.lesion(s.nets) end)
add("ablate", function(s) return rs.ablate(s.nets, { structure = s.circle }) end)
add("walk", function(s) return rs.walk(s.nets, { from = s.names[1], to = s.names[2] }) end)
add("semantic-dimensionality", function(s) return rs.semantic_dimensionality(s.nets) end)
add("table-export", function(s)
  local ranks = rs.typicality(s.net)
  return ranks:markdown(), ranks:latex()
end)

add_figure("space", function(s) return rs.plot.space(s.net, { align = s.circle, join = "ring" }) end)
add_figure("polytopes", function(s) return rs.plot.polytopes(s.net) end, nil, 3)
add_figure("comparison", function(s) return rs.plot.comparison(rs.compare { s.nets, level = "prototypes" }) end)
add_figure("by", function(s) return rs.plot.by(rs.compare(to_circle(s)), "hidden") end, nil, { 4, 8 })
add_figure("null", function(s) return rs.plot.null(rs.permutation_test(to_circle(s))) end)
add_figure("heatmap", function(s) return rs.plot.heatmap(s.data.inputs) end)
add_figure("bars", function(s) return rs.plot.bars(rs.compare(to_circle(s)):by "name") end)
add_figure("images", function(s) return rs.plot.images(rs.patterns(s.net)) end)
add_figure("ranked", function(s) return rs.plot.ranked(s.net, { to = s.names[1] }) end)
add_figure("grid", function(s) return rs.plot.grid { rs.plot.training(s.nets), rs.plot.confusion(s.net) } end)
for _, name in ipairs { "fan_ins", "holons" } do
  add_figure(name, function(s) return rs.plot[name](s.net) end)
end

-- Each command gets a table of data, and a script that reads it and reports a figure.
local SCRIPT = [[
local rs = require "repspace"
rs.report("inputs", rs.plot.space(rs.spaces((arg[0]:gsub("study.lua$", "data.csv")))[1]))
]]

local function add_command(name, words, sizes)
  cases[#cases + 1] = {
    name = "command-" .. name,
    sizes = sizes or SIZES,
    prepare = function(size, folder)
      rs.write(folder .. "/data.csv", study(size).data)
      require("repspace.core.files").write(folder .. "/study.lua", SCRIPT)
    end,
    ours = function(_, folder) return words(folder .. "/") end,
  }
end

add_command("show", function(folder) return { "show", folder .. "data.csv" } end)
add_command("report", function(folder) return { "--report", folder .. "page.html", folder .. "study.lua" } end)
add_command("check", function(folder)
  assert(os.execute(("'%s' lock '%sstudy.lua' >/dev/null"):format(arg[-1], folder)))
  return { "check", folder .. "study.lua" }
end)
add_command("data", function() return { "data" } end, { usual = SIZES.small })

return cases
