-- Suggestions for a name that is not known.
local text = require "repspace.base.text"

local M = {}

---Edits between two words, where swapping neighbours counts as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local rows = { [0] = {} }
  for j = 0, #b do
    rows[0][j] = j
  end
  for i = 1, #a do
    local row, above = { [0] = i }, rows[i - 1]
    for j = 1, #b do
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
    rows[i] = row
  end
  return rows[#a][#b]
end

---@param word any
---@param names string[]
---@return string? # nil when no name is close
function M.nearest(word, names)
  if type(word) ~= "string" or #word > 60 then return nil end
  local best, least = nil, math.min(#word, #word // 3 + 2)
  for _, name in ipairs(names) do
    local edits = math.abs(#name - #word) < least and distance(word:lower(), name:lower()) or least
    if edits < least then
      best, least = name, edits
    end
  end
  return best
end

---The remedy for an unknown name: the nearest one, or else the list.
---@param word any
---@param names string[]
---@return string
function M.remedy(word, names)
  local guess = M.nearest(word, names)
  if guess then return ("did you mean %s?"):format(text.show(guess)) end
  return #names == 0 and "there are none to choose from" or "use one of " .. text.list(names, 30)
end

return M
