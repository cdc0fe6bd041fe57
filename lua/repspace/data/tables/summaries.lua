-- Finds a table's rows of totals, means and the like, which are not samples.
local core = require "repspace.core.matrix"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

-- A share of a column's largest number, which allows for the rounding of what a spreadsheet shows.
local TOLERANCE = 0.01
local FOOTER_REMEDY = "set `footer` to %d to leave out the last rows, or to 0 to keep them"
local MOST_SUMMARIES, LAST_ROWS, LEAST_SAMPLES = 100, 4, 5

---@param m rs.Matrix
---@return rs.Matrix
local function median(m)
  return core.from_rows {
    lists.map(lists.range(1, m.cols), function(col)
      local values = m:col(col)
      table.sort(values)
      return (values[(#values + 1) // 2] + values[#values // 2 + 1]) / 2
    end),
  }
end

---@param m rs.Matrix
---@return rs.Matrix[] # of a sample, and of a population
local function variances(m)
  local squares = ((m - m:mean(1)) ^ 2):sum(1)
  return { squares / (m.rows - 1), squares / m.rows }
end

---@param divisor fun(m: rs.Matrix): number
---@return fun(m: rs.Matrix): rs.Matrix[]
local function deviations(divisor)
  return function(m)
    return lists.map(variances(m), function(variance) return (variance / divisor(m)):sqrt() end)
  end
end

---What a row of each name may hold.
---@type table<string, fun(m: rs.Matrix): rs.Matrix[]>
local STATISTICS = {}
for names, statistic in pairs {
  ["total,totals,sum,subtotal,grand total"] = function(m) return { m:sum(1) } end,
  ["mean,means,average,avg,grand mean,m"] = function(m) return { m:mean(1) } end,
  ["median"] = function(m) return { median(m) } end,
  ["min,minimum"] = function(m) return { m:min(1) } end,
  ["max,maximum"] = function(m) return { m:max(1) } end,
  ["count,n"] = function(m) return { core.filled(1, m.cols, m.rows) } end,
  ["var,variance"] = variances,
  ["sd,s.d.,std,stdev,stddev,std dev,std. dev.,standard deviation"] = deviations(function() return 1 end),
  ["se,sem,stderr,standard error"] = deviations(function(m) return m.rows end),
} do
  for name in names:gmatch "[^,]+" do
    for _, spelling in ipairs {
      name,
      name:upper(),
      (name:gsub("^%l", string.upper)),
      (name:gsub("%f[%a]%l", string.upper)),
    } do
      STATISTICS[spelling], STATISTICS[spelling .. ":"] = statistic, statistic
    end
  end
end

---@param body rs.TableBody
---@return integer[] rows # those that are called as summaries are; a run of one such word is a category
---@return table<integer, string> names
local function find_named(body)
  local rows, names = {}, {}
  for _, cells in ipairs(body.texts) do
    for row = 1, #cells do
      local cell = cells[row]
      if STATISTICS[cell] and not names[row] and cell ~= cells[row - 1] and cell ~= cells[row + 1] then
        rows[#rows + 1], names[row] = row, cell
      end
    end
  end
  table.sort(rows)
  return rows, names
end

---@param m rs.Matrix
---@param row integer
---@param name string
---@param others integer[]
---@return boolean
local function sums_up(m, row, name, others)
  if #others < 2 then return false end
  local samples, values = m:slice(others), m:slice(row)
  return lists.any(STATISTICS[name](samples), function(expected)
    local margin = TOLERANCE * (expected:abs() + samples:abs():max(1) / 2)
    return (margin - (expected - values):abs()):min() >= 0
  end)
end

---Whatever it is called, such as "Overall", a sample is very seldom so near the sum or the mean of all before it.
---@param m rs.Matrix
---@return integer? # such a row, among the last few
local function find_unnamed(m)
  local first = math.max(m.rows - LAST_ROWS + 1, LEAST_SAMPLES + 1)
  if first > m.rows then return nil end
  local spread = m:slice(lists.range(1, math.min(first - 1, 100))):sd(1)
  if spread:max() <= 0 then return nil end
  local margin, before = spread * (m.cols > 1 and 0.02 or 0.001), m:sum(1)
  for row = m.rows, first, -1 do
    local values = m:slice(row)
    before = before - values
    local function is_near(expected) return (margin + 1e-9 * values:abs() - (expected - values):abs()):min() >= 0 end
    if is_near(before) or is_near(before / (row - 1)) then return row end
  end
end

---Leaves out the last rows if they are called summaries and prove to be so. One that may be a summary is an error.
---@param file rs.File
---@param body rs.TableBody
---@param of_words? boolean # whether any word may name a sample, as among word vectors
local function drop_named(file, body, of_words)
  local m, rows, names = body.numbers, find_named(body)
  if #rows == 0 or #rows > MOST_SUMMARIES or m.rows - #rows < 2 then return end
  local unnamed = lists.filter(lists.range(1, m.rows), function(row) return not names[row] end)
  local last, kept = unnamed[#unnamed], m.rows
  -- A sample may be called "n" or "max", so the summaries start at the first row that proves to be one.
  for row = m.rows, last + 1, -1 do
    if sums_up(m, row, names[row], lists.range(1, row - 1)) then kept = row - 1 end
  end
  local repeated = lists.group(rows, function(row) return names[row] end)
  for i, row in ipairs(rows) do
    local name, block = names[row], lists.range((rows[i - 1] or 0) + 1, row - 1)
    local is_word = not of_words and (#name > 2 or name == "SD")
    local is_unproved = row > kept and not sums_up(m, row, name, lists.range(1, kept))
    local is_lone_word_at_end = row > last and row <= kept and is_word and #repeated[name] == 1
    if is_unproved or is_lone_word_at_end then
      local remedy = FOOTER_REMEDY:format(m.rows - last)
      file:fail("row %d, %s, could be a sample or a summary; %s", row, text.show(name), remedy)
    elseif row <= kept and is_word and (sums_up(m, row, name, unnamed) or sums_up(m, row, name, block)) then
      file:fail(
        "row %d, %s, seems to sum up other rows; delete it, or set `footer` to 0 to keep it",
        row,
        text.show(name)
      )
    end
  end
  for row = kept + 1, m.rows do
    file:warn("row %d, %s, only sums up the others, so it is not a sample", row, text.show(names[row]))
    for _, cells in ipairs(body.texts) do
      cells[row] = nil
    end
  end
  body.numbers = kept < m.rows and m:slice(lists.range(1, kept)) or m
end

---@param layout rs.Layout
---@param body rs.TableBody
function M.drop(layout, body)
  if layout.counted or #body.texts == 0 or body.numbers.cols == 0 then return end
  drop_named(layout.file, body, layout.dialect.word_vectors)
  local row = find_unnamed(body.numbers)
  -- A row that is named as the one before it is, such as "face" or "s12", is a sample like it.
  local function is_new(cells) return cells[row]:gsub("%d+", "") ~= cells[row - 1]:gsub("%d+", "") end
  local names = row and lists.filter(body.texts, is_new)[1]
  if not names then return end
  local remedy = FOOTER_REMEDY:format(body.numbers.rows - row + 1)
  layout.file:fail("row %d, %s, is the sum or the mean of those above; %s", row, text.show(names[row]), remedy)
end

return M
