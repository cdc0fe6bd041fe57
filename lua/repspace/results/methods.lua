-- The methods that a script has used, in the order of their first use.
local M = {}

---@type string[], table<string, boolean>
local sentences, seen = {}, {}

---Records a sentence of the methods paragraph, once. It is in the past tense, names options but no data or results, and
---cites as in "(Mantel 1967)" or "(Nadeau and Bengio 2003; Schütt et al. 2023)".
---@param format string
---@param ... any
function M.record(format, ...)
  local sentence = format:format(...)
  if not seen[sentence] then
    seen[sentence], sentences[#sentences + 1] = true, sentence
  end
end

---@return string[]
function M.sentences() return table.move(sentences, 1, #sentences, 1, {}) end

return M
