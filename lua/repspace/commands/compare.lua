local fields = require "repspace.base.fields"
local flags = require "repspace.host.flags"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"
local usage = require "repspace.host.usage"

---@param side any
---@param model any
---@return any # the space or RDM with the model's ids and labels
local function named_as(side, model)
  local kind = require(side.points and "repspace.geometry.space" or "repspace.geometry.rdm")
  return kind.assemble(side.points or side.values, model.naming, model.label, side)
end

---A bare array's rows are the other file's, in order, so they have its categories.
---@param group rs.Group
---@param model any
---@return any[]
local function borrowing(group, model)
  return lists.map(group, function(side)
    local bare = not side.ids and #side.naming.label_names == 0
    return bare and model.label and #side == #model and named_as(side, model) or side
  end)
end

---Two files are the two sides. From one file, or from three or more, every pair is compared.
---@param paths string[]
---@param given table<string, any>
---@return table # the start of a spec for rs.compare
local function read_sides(paths, given)
  local sources = require "repspace.data.sources"
  local options, as_rdms = flags.reading(given)
  options.folds = given.folds
  local sides
  if given.models then
    local first = fields.merge(options, { among_others = #paths > 1 })
    sides = { sources.side(paths, first, as_rdms), sources.side({ given.models }, { missing = options.missing }, true) }
  elseif #paths == 2 then
    local names = sources.names_of_files(paths)
    options = fields.merge(options, { among_others = true, or_rdms = not options.activations })
    sides = lists.map(paths, function(path, i) return sources.side({ path }, options, as_rdms, names[i]) end)
  else
    local all = sources.side(paths, options, as_rdms)
    if #all == 1 then
      usage.fail("%s holds nothing to compare with itself; name another file", text.printable(paths[1]))
    end
    return { all }
  end
  sources.match_indices { sides[1][1], sides[2][1] }
  return { borrowing(sides[1], sides[2][1]), borrowing(sides[2], sides[1][1]) }
end

---@param c rs.Comparison
---@return string
local function score_table(c)
  local results = require "repspace.results.table"
  if c.paired then
    local pairs = lists.map(c.row_names, function(name, i) return { name, c.col_names[i], c.matrix:get(i, i) } end)
    return tostring(results.new { columns = { "first", "second", c.measure }, rows = pairs })
  end
  local rows = lists.map(c.row_names, function(name, i) return { name, table.unpack(c.matrix:row(i)) } end)
  return tostring(results.new { columns = { "", table.unpack(c.col_names) }, rows = rows })
end

---@param c rs.Comparison
---@param test? table
local function print_text(c, test)
  if #c.row_names * #c.col_names == 1 then
    print(("%s with %s: %s"):format(text.printable(c.row_names[1]), text.printable(c.col_names[1]), c))
  else
    print(("%s\n\nmean %s"):format(score_table(c), c))
  end
  if test then print(test) end
end

---@param c rs.Comparison
---@param test? table
local function print_json(c, test)
  local plain = require("repspace.base.class").plain(c)
  if test then
    plain.p, plain.exact, plain.permutations = test.p, test.exact, test.permutations
  end
  print(require("repspace.data.formats.json").encode(plain, { indent = true }))
end

---Two sides with the same points in the same order under the same names, so that their pictures can be compared.
---@param sides any[]
---@return any[]
local function aligned(sides)
  local first, second = sides[1], sides[2]
  if first.ids and second.ids then
    local at = lists.positions(second.ids)
    first = first:subset(function(row) return at[row.id] end)
    second = second:subset(lists.map(first.ids, function(id) return at[id] end))
  end
  local model = (first.label or first.ids and not second.label) and first or second
  return #first == #second and { named_as(first, model), named_as(second, model) } or { first, second }
end

---For one pair, the two RDMs; otherwise the table of scores.
---@param c rs.Comparison
---@param given table<string, any>
local function save_plot(c, given)
  local plot = require("repspace").plot
  if #c.first * #c.second > 1 then return plot.comparison(c):save(given.plot) end
  local sides = { c.first[1], c.second[1] } ---@type any[]
  local function panel(side)
    if not side.points then return side end
    local options = { metric = given.metric, folds = given.folds, precision = given.precision }
    local pooled = c.level == "prototypes" and side.label and not given.folds
    return (pooled and side:prototypes() or side):rdm(options)
  end
  plot.grid(lists.map(aligned(lists.map(sides, panel)), function(side) return plot.rdm(side) end)):save(given.plot)
end

---A wrong measure or metric is a wrong command, and is told before any file is read.
---@param given table<string, any>
local function check_choices(given)
  local ok, problem = pcall(flags.in_their_words, function()
    local spec = { measure = given.measure, metric = given.metric, folds = given.folds, precision = given.precision }
    local options = require("repspace.similarity.plan").options(spec)
    require("repspace.similarity.measures").choose(options)
    require("repspace.geometry.metrics").choose(options)
  end)
  if not ok then usage.fail("%s", problem) end
end

---@param paths string[]
---@param given table<string, any>
local function compare(paths, given)
  local rs = require "repspace"
  local permutations = given.permutations and flags.count(given.permutations, "permutations")
  local seed = given.seed and flags.count(given.seed, "seed")
  local level = given.level and flags.one_of { "all", "prototypes", "within" }(given.level, "level")
  local spec = read_sides(paths, given)
  spec.measure, spec.metric, spec.level = given.measure, given.metric, level
  spec.overlap, spec.paired = given.overlap, given.paired
  spec.folds, spec.precision = given.folds, given.precision
  local c, test = rs.compare(spec), nil
  local ranking = given.models and #c.first > 2 and not (given.paired or given.json) and rs.rank_models(spec)
  if permutations then
    spec.permutations, spec.seed = permutations, seed
    test = rs.permutation_test(spec)
  end
  (given.json and print_json or print_text)(c, test)
  if ranking then print("\n" .. tostring(ranking)) end
  if given.plot then save_plot(c, given) end
end

---@type rs.Command
return {
  summary = "Compares files of activations, or of dissimilarities with --rdm.",
  usage = { "FILE FILE [OPTIONS]", "FILE... [OPTIONS]", "FILE... --models PATH [OPTIONS]" },
  options = flags.after {
    { name = "measure", value = "NAME", help = "such as pearson (the default), spearman, cka or procrustes" },
    { name = "metric", value = "NAME", help = "the distance: euclidean (the default), correlation, cosine and others" },
    { name = "level", value = "LEVEL", help = "all (the default), prototypes or within" },
    { name = "models", value = "PATH", help = "RDMs to set all the files against: a file, folder or quoted pattern" },
    { name = "folds", value = "COLUMN", help = "for crossnobis: the column or variable that gives each row's run" },
    { name = "precision", value = "NAME", help = "for crossnobis and mahalanobis, such as identity or shrinkage" },
    { name = "overlap", help = "use the ids that the files have in common" },
    { name = "paired", help = "compare only the first layer with the first, the second with the second..." },
    { name = "permutations", value = "N", help = "test the score against N shuffles of the points" },
    { name = "seed", value = "N", help = "for the shuffles (default 1)" },
    { name = "plot", value = "FILE", help = "draw the two RDMs, or the table of scores, as SVG, PNG or PDF" },
    { name = "json", help = "print the result as JSON" },
  },
  run = function(paths, given)
    if #paths == 0 then usage.fail "name the files to compare, as in `repspace compare a.npy b.npy`" end
    check_choices(given)
    flags.in_their_words(function() compare(paths, given) end)
  end,
}
