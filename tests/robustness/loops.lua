-- Makes one kind of large thing over and over, and prints the peak memory in MB, early on and at the end.
-- usage: repspace loops.lua [NAME]; with no name, it lists them.
-- Each loop makes several times as much as the specs let it grow by.
local lists = require "repspace.base.lists"
local rs = require "repspace"

local ROUNDS = 24
local random = rs.random(1)
local kinds = lists.map(rs.range(1, 1000), function(i) return i % 2 end)

local wide = { rs.space(random:uniform(100, 4096)), rs.space(random:uniform(100, 4096)) }

local makers = {
  matrices = function() return random:uniform(1000, 1000):t() end,
  spaces = function() return rs.space(random:uniform(1000, 1000), { labels = kinds }) end,
  rdms = function() return rs.space(random:uniform(1500, 3)):rdm() end,
  ranks = function() return rs.compare { random:uniform(700, 3), random:uniform(700, 3), measure = "spearman" } end,
  ["wide comparisons"] = function()
    for _ = 1, 5 do
      rs.compare(wide)
    end
  end,
  series = function()
    local data = rs.dataset { inputs = random:uniform(1000, 600), labels = { kind = kinds } }
    return rs.series({ data = data, target = "kind", hidden = 4, epochs = 1, repeats = 2 })[1]:space()
  end,
  figures = function() return rs.plot.heatmap(random:uniform(500, 500)):render("png", { dpi = 60 }) end,
}

local function peak()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+)" // 1024
end

if not arg[1] then return print(table.concat(lists.sorted_keys(makers), "\n")) end
for round = 1, ROUNDS do
  makers[arg[1]]()
  if round == ROUNDS // 3 or round == ROUNDS then print(peak()) end
end
