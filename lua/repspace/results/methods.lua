-- rs.methods: a paragraph of the methods that a script has used, in the order of their first use, with references.
local class = require "repspace.base.class"
local errors = require "repspace.core.errors"
local fields = require "repspace.base.fields"
local host = require "repspace.core.host"
local lists = require "repspace.base.lists"

local M = {}

---@type string[], table<string, boolean>
local sentences, seen = {}, {}

---Records a sentence of the methods paragraph, once. It is in the past tense, names options but no data or results, and
---cites as in "(Mantel 1967)" or "(Nadeau and Bengio 2003; Schütt et al. 2023)". references.lua must have each.
---@param format string
---@param ... any
function M.record(format, ...)
  local sentence = format:format(...)
  if not seen[sentence] then
    seen[sentence], sentences[#sentences + 1] = true, sentence
  end
end

---Records a sentence only if the script itself asked for this, and not for another analysis that has it as a step.
---@param callers string[] # how the public names start
---@param format string
---@param ... any
function M.record_under(callers, format, ...)
  local called = errors.blame():match ": (rs%.[%w_.]+): $" or ""
  if lists.any(callers, function(name) return called:sub(1, #name) == name end) then M.record(format, ...) end
end

---The papers of the named data sets that have one.
local DATA_SOURCES = {
  cafe = "Dailey et al. 2001",
  digits = "Alpaydin and Kaynak 1998",
  ekman = "Ekman 1954",
  haxby = "Haxby et al. 2001; Raizada and Connolly 2012",
  kriegeskorte92 = "Kriegeskorte, Mur, Ruff et al. 2008",
  sonar = "Gorman and Sejnowski 1988",
  spectf = "Kurgan et al. 2001",
  yale = "the Yale Face Database; Belhumeur et al. 1997",
}

---@param set { name: string, about: string, credit: string }
function M.record_data(set) M.record("The data included %s (%s).", set.about, DATA_SOURCES[set.name] or set.credit) end

---What was done, for a paper's methods section.
---@class rs.Methods
---@field text string # one paragraph
---@field references string[] # for all that it cites, in alphabetical order
local Methods = {}

function Methods:__tostring()
  return self.text .. (#self.references > 0 and "\n\nReferences\n" .. table.concat(self.references, "\n") or "")
end

function Methods:__plain() return fields.pick(self, "text references") end

local metatable = class.define { kind = "methods", noun = "a methods paragraph", methods = Methods }

---A methods paragraph, with references, for all that the script or the session has done so far.
---@return rs.Methods
function M.paragraph()
  local known = require "repspace.results.references"
  local opening = ("Analyses were run in repspace %s."):format(host.version)
  local text = table.concat(lists.flatten { { opening }, sentences }, " ")
  local cited = lists.filter(lists.sorted_keys(known), function(citation) return text:find(citation, 1, true) end)
  return setmetatable({ text = text, references = lists.pick(known, cited) }, metatable)
end

return M
