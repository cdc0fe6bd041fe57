-- RDMs from a list of pairs of named points, in any order, with a number for each pair and member.
local core = require "repspace.core.matrix"
local dissimilarities = require "repspace.data.dissimilarities"
local fields = require "repspace.base.fields"
local lists = require "repspace.base.lists"
local member_names = require "repspace.data.member_names"
local rdm_table = require "repspace.data.tables.rdm_table"
local text = require "repspace.base.text"

local M = {}

local MOST_UNLISTED = 1 << 24
local JOINERS = { " vs ", " vs. ", "_vs_", " - ", "--", "__", "-", "_", ":", "/", "|", " ", "." }

---@class rs.PairList
---@field first string[]
---@field second string[]
---@field numbers rs.Matrix # a row for each pair, and a column for each member
---@field names? string[] # of the members
---@field properties? rs.Properties # of them all

---@param first string[]
---@param second string[]
---@return string[] # in the order of first appearance, or of size if all are numbers
function M.points(first, second)
  local names, met = {}, {}
  for row = 1, #first do
    local one, other = first[row], second[row]
    if not met[one] then
      names[#names + 1], met[one] = one, true
    end
    if not met[other] then
      names[#names + 1], met[other] = other, true
    end
  end
  local numbers = lists.map(names, function(name) return tonumber(name) or false end)
  return lists.positions(numbers)[false] and names or lists.pick(names, lists.rising(numbers))
end

---A pair that is listed in only one order stands for both.
---@param file rs.File
---@param list rs.PairList
---@param names string[]
---@return integer[] # the row for each cell of the square; one past the last where there is none
local function rows_of_square(file, list, names)
  local size, at, rows, none = #names, lists.positions(names), {}, #list.first + 1
  if size * size > MOST_UNLISTED + 100 * none then
    file:fail("it lists only %d pairs of %d points; give every pair", #list.first, size)
  end
  for cell = 1, size * size do
    rows[cell] = none
  end
  local first, second = list.first, list.second
  for row = 1, #first do
    local i, j = at[first[row]], at[second[row]]
    local cell, mirror = (i - 1) * size + j, (j - 1) * size + i
    -- A cell may hold the pair's other order, which starts with the other point.
    if first[rows[cell]] == first[row] then
      local pair = text.show(first[row]) .. " and " .. text.show(second[row])
      file:fail('it lists %s twice; give each pair once, or say whose each row is in a column headed "subject"', pair)
    end
    rows[cell] = row
    if rows[mirror] == none then rows[mirror] = row end
  end
  return rows
end

---@param file rs.File
---@param list rs.PairList
---@param options table
---@param owner? string # the member whose rows these are
---@return rs.Member[]
function M.members(file, list, options, owner)
  local names = M.points(list.first, list.second)
  if lists.positions(names)[""] then file:fail "a pair lacks the name of one of its points; fill it in" end
  local rows, numbers = rows_of_square(file, list, names), list.numbers:vcat(core.filled(1, list.numbers.cols, 0 / 0))
  local unnamed = options.id == false or not lists.any(names, function(name, i) return name ~= "point " .. i end)
  local found = rdm_table.naming(not unnamed and names or nil)
  return lists.map(lists.range(1, numbers.cols), function(j)
    local title, own = member_names.of_heading(list.names and list.names[j] or tostring(j))
    local heading = numbers.cols > 1 and title or nil
    local name = owner or heading
    if owner and heading then name = owner .. "/" .. heading end
    local square = core.select(numbers, rows, { j }):reshape(#names, #names)
    return {
      side = dissimilarities.from_matrix(square, found, options, file.path .. (name and ", " .. name or "")),
      name = name,
      properties = fields.merge(list.properties or {}, own or {}),
    }
  end)
end

---Splits names such as "cat-dog", if some mark between them gives every pair of some points once.
---@param names string[]
---@return any first # a list, or nil
---@return any second
function M.split_names(names)
  for _, joiner in ipairs(JOINERS) do
    local first, second = {}, {}
    for i, name in ipairs(names) do
      local start, stop = name:find(joiner, 1, true)
      if not start then break end
      first[i], second[i] = name:sub(1, start - 1), name:sub(stop + 1)
    end
    if #first == #names and #M.points(first, second) == dissimilarities.points(#names) then return first, second end
  end
end

return M
