-- `repspace show`: says how each file is read.
local flags = require "repspace.cli.flags"
local lists = require "repspace.base.lists"
local properties = require "repspace.geometry.properties"
local text = require "repspace.base.text"
local usage = require "repspace.cli.usage"

local MOST_LISTED = 40
local SEVERAL_FILES = { images = "images", files = "a set of files" }

---@param summary table
---@return string
local function size(summary)
  local lacking = summary.missing_pairs and (", %s missing"):format(text.count(summary.missing_pairs, "pair")) or ""
  if not summary.inputs then return "an RDM of " .. text.count(summary.rows, "point") .. lacking end
  return text.count(summary.rows, "row") .. " of " .. text.count(summary.inputs, "input")
end

---@param summary table
---@return string
local function range(summary) return text.number(summary.min) .. " to " .. text.number(summary.max) end

---@param label table
---@return string
local function categories(label)
  local shown = lists.map(
    lists.head(label.categories, 10),
    function(name, i) return ("%s (%d)"):format(name, label.counts[i]) end
  )
  return label.name .. ": " .. text.some_of(shown, #label.categories)
end

---@param member table
---@return string
local function describe_member(member)
  return ("%s: %s, %s%s"):format(member.name, size(member), range(member), properties.in_brackets(member.properties))
end

---@param variable table
---@return string
local function describe_variable(variable)
  local shape = variable.shape and require("repspace.data.formats.array").shape_text(variable.shape)
  return variable.name .. ": " .. (variable.why or (shape .. " " .. variable.kind))
end

---@param summary table
---@return string[][]
local function lines_of(summary)
  local lines = {}
  local function add(heading, items)
    for i = 1, math.min(#items, MOST_LISTED + 1) do
      local item = i > MOST_LISTED and ("and %d more"):format(#items - MOST_LISTED) or items[i]
      lines[#lines + 1] = { i == 1 and heading or "", text.printable(item) }
    end
  end
  local title = SEVERAL_FILES[summary.format] or require("repspace.data.formats.readers").named[summary.format].title
  add("read as", { title .. (summary.variable and ", variable " .. summary.variable or "") })
  if summary.rows then
    add("size", { size(summary) })
    add("image", { summary.image and ("%d wide, %d high"):format(summary.image.width, summary.image.height) })
    add("layout", { summary.layout })
    add(
      "affine",
      summary.affine
          and lists.map(
            { 1, 2, 3 },
            function(row) return table.concat(lists.map(summary.affine:row(row), text.number), "  ") end
          )
        or {}
    )
    add("inputs", { summary.features and text.list(summary.features, 8) })
    add("range", { summary.min and range(summary) })
    add("ids", { summary.ids and text.list(summary.ids, 5) or "none, so rows are matched by position" })
    add("labels", #summary.labels > 0 and lists.map(summary.labels, categories) or { "none" })
  end
  add("properties", { summary.properties and properties.describe(summary.properties) })
  add("members", lists.map(summary.members or {}, describe_member))
  add("variables", lists.map(summary.variables or {}, describe_variable))
  add("notes", summary.notes)
  add("hint", { summary.looks_like_rdm and "it looks like dissimilarities; add --rdm" })
  add("hint", { summary.variables and not summary.rows and "choose an array with --variable" or nil })
  return lines
end

---@type rs.Command
return {
  summary = "Says how a file is read: its rows, inputs, ids, labels and range.",
  usage = "FILE... [OPTIONS]",
  options = flags.after { { name = "json", help = "print it as JSON" } },
  run = function(paths, given)
    if #paths == 0 then usage.fail "name a file, as in `repspace show data.csv`" end
    flags.with_flag_names(function()
      local options, as_rdms = flags.reading(given)
      local summaries = lists.map(
        paths,
        function(path) return require("repspace.data.summary").of(path, options, as_rdms) end
      )
      require("repspace.data.options").finish(options)
      if given.json then return require "repspace.cli.print_json"(#paths == 1 and summaries[1] or summaries) end
      for _, summary in ipairs(summaries) do
        print(usage.section(text.printable(summary.file), lines_of(summary)))
      end
    end)
  end,
}
