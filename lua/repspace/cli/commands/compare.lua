-- `repspace compare`: compares files of activations or dissimilarities.
local fields = require "repspace.base.fields"
local flags = require "repspace.cli.flags"
local scoring = require "repspace.cli.compare.scoring"
local usage = require "repspace.cli.usage"

---@param paths string[]
---@param given table<string, any>
local function compare(paths, given)
  local rs, output = require "repspace", require "repspace.cli.compare.output"
  local options, settings = scoring.chosen(given)
  local permutations = given.permutations and flags.count(given.permutations, "permutations")
  local seed = given.seed and flags.count(given.seed, "seed")
  local level = given.level and flags.one_of { "all", "prototypes", "within" }(given.level, "level")
  local sampling = {
    over = given.over and flags.one_of { "subjects", "points", "both" }(given.over, "over"),
    fixed = given.fixed and flags.one_of { "categories", "first", "second", "neither" }(given.fixed, "fixed"),
  }
  if given.plot then output.check_plot(given.plot) end
  local spec = fields.merge(require("repspace.cli.compare.sides").read(paths, given), options)
  spec.level, spec.overlap, spec.paired = level, given.overlap, given.paired
  local c, found = rs.compare(spec), {}
  if #c.first == 1 then usage.refuse(given, { "paired" }, "is for sides of several layers, and these have one each") end
  local ranks = given.models and #c.first > 2 and not given.paired
  if not (ranks or given.interval) then
    usage.refuse(given, { "over", "fixed" }, "is for --interval, or a ranking of --models against three files or more")
  end
  found.ranking = ranks and rs.rank_models(fields.merge(spec, sampling)) or nil
  if given.interval then
    local fixed = given.models and #c.second > 1 and { "second", sampling.fixed } or nil
    found.interval = rs.bootstrap(fields.merge(spec, sampling, { fixed = sampling.over ~= "points" and fixed or nil }))
  end
  found.test = permutations and rs.permutation_test(fields.merge(spec, { permutations = permutations, seed = seed }));
  (given.json and output.print_json or output.print_text)(c, settings, found)
  if given.plot then output.save_plot(c, given.plot, scoring.of_metric(options)) end
end

---@type rs.Command
return {
  summary = "Compares files of activations, or of dissimilarities with --rdm.",
  usage = { "FILE FILE [OPTIONS]", "FILE... [OPTIONS]", "FILE... --models PATH [OPTIONS]" },
  options = flags.after(scoring.before {
    { name = "level", value = "LEVEL", help = "all (the default), prototypes or within" },
    { name = "models", value = "PATH", help = "RDMs to set all the files against: a file, folder or quoted pattern" },
    { name = "overlap", help = "use the ids that the files have in common" },
    { name = "paired", help = "compare only the first layer with the first, the second with the second..." },
    { name = "permutations", value = "N", help = "test the score against N shuffles of the points" },
    { name = "seed", value = "N", help = "for the shuffles (default 1)" },
    { name = "interval", help = "give a 95% interval for the mean score" },
    { name = "over", value = "WHAT", help = "what intervals allow for: subjects, points or both (default: all)" },
    {
      name = "fixed",
      value = "WHAT",
      help = "what is no sample: categories; or of two groups, first, second or neither",
    },
    { name = "plot", value = "FILE", help = "draw the two RDMs, or the table of scores, as SVG, PNG or PDF" },
    { name = "json", help = "print the result as JSON" },
  }),
  run = function(paths, given)
    if #paths == 0 then usage.fail "name the files to compare, as in `repspace compare a.npy b.npy`" end
    if not given.permutations then usage.refuse(given, { "seed" }, "is for a test; add --permutations N") end
    if given.rdm or given.similarity then
      usage.refuse(given, { "metric" }, "is for activations, and RDMs hold their distances already; choose a --measure")
    end
    flags.with_flag_names(function() compare(paths, given) end)
  end,
}
