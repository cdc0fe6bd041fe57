-- rs.methods: a paragraph of the methods that a script has used, in the order of their first use, with references.
local class = require "repspace.base.class"
local errors = require "repspace.core.errors"
local fields = require "repspace.base.fields"
local host = require "repspace.core.host"
local lists = require "repspace.base.lists"

local M = {}

local SPECIFIER, MOST_NUMBERS = "%%[-.%d]*[%a%%]", 4

---@type { format: string, values: any[] }[], table<string, boolean>, string[]
local records, seen, data_sets = {}, {}, {}

---Records a sentence of the methods paragraph, once. It is in the past tense, names options but no data or results, and
---cites as in "(Mantel 1967)" or "(Nadeau and Bengio 2003; Schütt et al. 2023)". references.lua must have each.
---Sentences that differ in one word or phrase are told as one, with "or".
---@param format string
---@param ... any
function M.record(format, ...)
  local sentence = format:format(...)
  if not seen[sentence] then
    seen[sentence], records[#records + 1] = true, { format = format, values = { ... } }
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
function M.record_data(set)
  data_sets[#data_sets + 1] = ("%s (%s)"):format(set.about, DATA_SOURCES[set.name] or set.credit)
  data_sets = lists.distinct(data_sets)
end

---@param items string[]
---@param last string # the word before the last item
---@return string
local function listed(items, last)
  if #items == 1 then return items[1] end
  local but_last = table.concat(items, ", ", 1, #items - 1)
  return (("%s%s %s %s"):format(but_last, but_last:find "," and "," or "", last, items[#items]):gsub(",,", ","))
end

---@param choices string[]
---@return string
local function alternatives(choices)
  local numbers = lists.map(choices, function(choice) return tonumber(choice) or false end)
  if lists.any(numbers, function(number) return not number end) then return listed(choices, "or") end
  choices = lists.pick(choices, lists.rising(numbers))
  return #choices > MOST_NUMBERS and choices[1] .. " to " .. choices[#choices] or listed(choices, "or")
end

---Adds a record's words to a sentence's choices, if they differ from those in just one word or phrase.
---@param sentence { choices: string[][], varied: integer? }
---@param words string[]
---@return boolean
local function absorb(sentence, words)
  local differing = lists.filter(lists.range(1, #words), function(k) return words[k] ~= sentence.choices[k][1] end)
  local k = differing[1]
  if #differing ~= 1 or k ~= (sentence.varied or k) then return false end
  -- Lists among alternatives could not be told apart.
  local function is_simple(choice) return choice:find "^%w" and not (choice:find ", " or choice:find " and ") end
  if not (is_simple(words[k]) and is_simple(sentence.choices[k][1])) then return false end
  sentence.varied = k
  table.insert(sentence.choices[k], words[k])
  return true
end

---@return string[]
local function sentences()
  local merged = {}
  for _, record in ipairs(records) do
    local words = {}
    for specifier in record.format:gmatch(SPECIFIER) do
      if specifier ~= "%%" then words[#words + 1] = specifier:format(record.values[#words + 1]) end
    end
    if not lists.any(merged, function(other) return other.format == record.format and absorb(other, words) end) then
      merged[#merged + 1] = { format = record.format, choices = lists.map(words, function(word) return { word } end) }
    end
  end
  return lists.map(merged, function(sentence)
    local format = sentence.format:gsub(SPECIFIER, function(specifier) return specifier ~= "%%" and "%s" end)
    return format:format(table.unpack(lists.map(sentence.choices, alternatives)))
  end)
end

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
  local opening = { ("Analyses were run in repspace %s."):format(host.version) }
  opening[2] = data_sets[1] and ("The data included %s."):format(listed(data_sets, "and"))
  -- A method that comes up again, with the same word before the same citation, is not cited again.
  local told = {}
  local text = table
    .concat(lists.append(opening, sentences()), " ")
    :gsub("(%S+)( %(%u[^()]*%d%d%d%d%))", function(word, citation)
      if told[word .. citation] then return word end
      told[word .. citation] = true
    end)
  local cited = lists.filter(lists.sorted_keys(known), function(citation) return text:find(citation, 1, true) end)
  return setmetatable({ text = text, references = lists.pick(known, cited) }, metatable)
end

return M
