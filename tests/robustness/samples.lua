-- One small object of each kind, and a valid call of each public name.
local class = require "repspace.base.class"
local index = require "repspace.cli.help.index"
local lists = require "repspace.base.lists"
local rs = require "repspace"

local M = {}

local function each_point(name) return lists.map(rs.range(1, 24), name) end
local kinds = each_point(function(i) return ({ "a", "b", "c", "d" })[i % 4 + 1] end)
local ids = each_point(function(i) return "p" .. i end)
local offsets = rs.matrix(24, 4, function(i, j) return i % 4 + 1 == j and 4 or 0 end)
local function points(seed) return rs.random(seed):normal(24, 4) + offsets end

local data = rs.dataset { inputs = points(1), labels = { kind = kinds }, ids = ids, image = { width = 2, height = 2 } }
local named = rs.dataset { inputs = points(1), features = { "w", "x", "y", "z" } }
local recipe = { data = data, target = "kind", hidden = 2, repeats = 3, epochs = 15, snapshots = { 0, 2 } }
recipe.split, recipe.stratify = { 0.5, 0.25, 0.25 }, true
local nets = rs.series(recipe)
local net, space = nets[1], data:space()
local spaces = lists.map({ 2, 3, 4, 5 }, function(seed) return data:with_inputs(points(seed), "s" .. seed):space() end)
local results = rs.table { columns = { "x", "y" } }
results:add { 1, 2 }
results:add { 2, 5 }

---The files are written to the working folder.
function M.write_files()
  rs.write("points.csv", data)
  rs.write("points.npy", data.inputs)
  nets:save "nets.npz"
end

M.objects = {
  ceiling = rs.noise_ceiling { spaces },
  circularity = rs.circularity { space },
  comparison = rs.compare { nets },
  content_clusters = rs.content_clusters(net),
  controls = rs.controls { nets },
  coverage = rs.coverage(net),
  dataset = data,
  decoding = rs.decode { nets },
  dimensionality = rs.semantic_dimensionality(net),
  figure = rs.plot.lines { 1, 3, 2 },
  group = rs.spaces(spaces),
  information = rs.information { { 3, 1 }, { 1, 4 } },
  map = rs.searchlight { data, spaces[1], regions = { left = { 1, 2 }, right = { 3, 4 } } },
  map_test = rs.map_test { rs.dataset { inputs = rs.random(1):normal(6, 8) }, method = "mass", threshold = 1 },
  matrix = points(1),
  mds = rs.mds(space),
  measurements = rs.lesion(nets),
  network = net,
  pca = rs.pca(space),
  polytopes = rs.polytopes(net),
  predictivity = rs.predictivity { space, spaces[1] },
  probe = rs.probe(rs.spaces(spaces, { properties = { layer = rs.range(1, #spaces) } })),
  random = rs.random(1),
  rdm = space:rdm(),
  results = results,
  series = nets,
  space = space,
  test = rs.permutation_test { space, spaces[1], permutations = 9 },
  tree = rs.cluster(space),
}
local objects = M.objects
objects.content_test = objects.information:test { permutations = 9 }

local function first(value) return value end
local function one() return 1 end
local function map_over(layout)
  return require("repspace.geometry.map").assemble(points(1):slice { 1 }, layout, { models = { "a" }, measure = "t" })
end

-- What a required argument is given, by the first word of its type.
local BY_TYPE = {
  any = net,
  integer = 2,
  number = 2,
  string = "kind",
  fun = one,
  T = data:with_inputs((points(1) / 4):tanh():abs()),
  ["any[]"] = { "a", "b", "c" },
  ["integer[]"] = rs.range(1, 12),
  ["rs.MatrixLike"] = points(1),
  ["rs.Networks"] = net,
  ["rs.Side"] = space,
}
for _, object in ipairs(index.objects) do
  BY_TYPE[object.name] = objects[object.kind]
end

-- The calls that the types do not settle, or that would be slow with the defaults.
local ARGUMENTS = {
  ["rs.ablate"] = { net, { directions = { { 1, 0 } }, controls = 2 } },
  ["rs.auc"] = { { 1, 2, 3 }, { false, true, true } },
  ["rs.bootstrap"] = { { spaces, space } },
  ["rs.cca_correlations"] = { { space, spaces[1] } },
  ["rs.predictivity"] = { { space, spaces[1] } },
  ["rs.circularity"] = { { space } },
  ["rs.compare"] = { { space, spaces[1] } },
  ["rs.compare_weights"] = { nets },
  ["rs.controls"] = { { nets } },
  ["rs.dataset"] = { { inputs = points(1) } },
  ["rs.decode"] = { { nets } },
  ["rs.files"] = { "*.csv" },
  ["rs.information"] = { { { 3, 1 }, { 1, 4 } } },
  ["rs.intervene"] = { net, first },
  ["rs.load_series"] = { "nets.npz" },
  ["rs.matrix"] = { 2, 2 },
  ["rs.noise_ceiling"] = { { spaces } },
  ["rs.permutation_test"] = { { space, spaces[1], permutations = 9 } },
  ["rs.plot.bars"] = { { "a", "b" }, { 1, 2 } },
  ["rs.plot.by"] = { objects.comparison, "repetition" },
  ["rs.plot.dendrogram"] = { objects.tree },
  ["rs.plot.grid"] = { { objects.figure } },
  ["rs.plot.histogram"] = { { 1, 3, 2 } },
  ["rs.plot.lines"] = { { 1, 2, 3 }, { 1, 3, 2 } },
  ["rs.plot.null"] = { objects.test },
  ["rs.plot.polytopes"] = { objects.polytopes },
  ["rs.plot.ranked"] = { space, { data = data } },
  ["rs.plot.ranking"] = { rs.rank_models { spaces, { a = space, b = net } } },
  ["rs.plot.scatter"] = { { 1, 2, 3 }, { 1, 3, 2 } },
  ["rs.plot.slices"] = {
    map_over(require("repspace.geometry.layout").assemble {
      sites = 4,
      volume = {
        shape = { 2, 1, 2 },
        affine = rs.matrix(4, 4, function(row, col) return row == col and 1 or 0 end),
        voxels = rs.matrix { { 0, 0, 0 }, { 0, 0, 1 }, { 1, 0, 0 }, { 1, 0, 1 } },
      },
    }),
  },
  ["rs.plot.time_course"] = {
    map_over(require("repspace.geometry.layout").assemble { sites = 1, times = { 0, 1, 2, 3 } }),
  },
  ["rs.plot.trajectory"] = { space, { sequence = "kind" } },
  ["rs.plot.wiring"] = { net },
  ["rs.fit_models"] = { { spaces, { a = { space, net } } } },
  ["rs.partition"] = { { spaces, { a = space, b = net } } },
  ["rs.rank_models"] = { { spaces, { a = space, b = net } } },
  ["rs.rdm"] = { objects.rdm:square() },
  ["rs.map_test"] = { { rs.dataset { inputs = rs.random(1):normal(6, 8) }, method = "fdr" } },
  ["rs.rdms"] = { { objects.rdm } },
  ["rs.read"] = { "points.csv" },
  ["rs.rescale"] = { { objects.rdm, objects.rdm } },
  ["rs.searchlight"] = { { data, spaces[1], neighbours = { { 2 }, { 1, 3 }, { 4 }, { 3 } } } },
  ["rs.series"] = { recipe },
  ["rs.spaces"] = { "points.*" },
  ["rs.structure.categories"] = { data },
  ["rs.structure.munsell_solid"] = { rs.dataset("munsell"):subset { 1, 100, 200 } },
  ["rs.table"] = { { columns = { "x" } } },
  ["rs.variables"] = { "points.npy" },
  ["rs.walk"] = { net, { from = "a", to = "b" } },
  ["rs.write"] = { "written.csv", points(1) },
  ["rdm:keep_pairs"] = { function(_, _, i) return i > 1 end },
  ["group:keep_pairs"] = { function(_, _, i) return i > 1 end },
  ["tree:has_branch"] = { { 1, 2 } },
  ["c:by"] = { "repetition" },
  ["clusters:assign"] = { data },
  ["data:with_column_as_label"] = { "w", self = named },
  ["data:mean_by"] = { "kind" },
  ["data:z_scored"] = { "kind" },
  ["data:with_fixed"] = { {} },
  ["data:with_label"] = { "again", kinds },
  ["figure:render"] = { "svg" },
  ["figure:save"] = { "figure.svg" },
  ["group:mean_by"] = { "name" },
  ["group:where"] = { { name = objects.group.names[1] } },
  ["info:best_disjunction"] = { 1 },
  ["info:share"] = { 1, 1 },
  ["info:test"] = { { permutations = 9 } },
  ["map:of"] = { 1 },
  ["map:with_values"] = { objects.map.values },
  ["matrix:dot"] = { points(1):t() },
  ["matrix:eigh"] = { self = points(1):t():dot(points(1)) },
  ["matrix:reshape"] = { 4, 24 },
  ["matrix:set"] = { 1, 1, 1, self = points(1) },
  ["matrix:solve"] = { points(2) },
  ["nets:mean"] = { one },
  ["nets:save"] = { "saved.npz" },
  ["nets:with"] = { { repeats = 1 } },
  ["probe:by"] = { "layer" },
  ["random:shuffle"] = { { 1, 2, 3 } },
  ["regions:share"] = { 1, 1 },
  ["regions:test"] = { { permutations = 9 } },
  ["result:by"] = { "unit" },
  ["result:where"] = { { unit = 1 } },
  ["table:add"] = { { 1, 2 }, self = rs.table { columns = { "x", "y" } } },
  ["table:column"] = { "x" },
  ["tree:cut"] = { { count = 2 } },
}

local function arguments_of(entry)
  local arguments = {}
  for i, param in ipairs(entry.block.params) do
    if not param.optional then arguments[i] = BY_TYPE[param.type:match "^[%w_.%[%]]*"] end
  end
  return ARGUMENTS[entry.name] or arguments
end

---@return { name: string, call: function, arguments: any[], params: rs.HelpItem[] }[]
function M.calls()
  local calls = {}
  local function add(entry, call)
    calls[#calls + 1] = { name = entry.name, call = call, arguments = arguments_of(entry), params = entry.block.params }
  end
  for _, entry in ipairs(index.functions) do
    local found = { rs = rs }
    for word in entry.name:gmatch "[^.]+" do
      found = found[word]
    end
    add(entry, found)
  end
  for _, object in ipairs(lists.filter(index.objects, function(each) return #each.methods > 0 end)) do
    local sample = objects[object.kind]
    assert(class.kind(sample) == object.kind, "add an object of the kind " .. object.kind .. " to the samples")
    local methods = getmetatable(sample).__methods
    for _, name in ipairs(lists.sorted_keys(methods)) do
      local entry = assert(index.entries[object.variable .. ":" .. name], name .. " has no annotations")
      local self = arguments_of(entry).self or sample
      add(entry, function(...) return methods[name](self, ...) end)
    end
  end
  return calls
end

return M
