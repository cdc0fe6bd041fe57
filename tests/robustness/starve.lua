-- Refuses allocations one at a time in each public call, and prints what goes badly. Needs the sanitized build.
-- usage, from an empty folder: repspace starve.lua POINTS [NAME...]
-- Each of the core's requests is refused in turn. Lua makes thousands, of which POINTS are refused, evenly spread.
local class = require "repspace.base.class"
local index = require "repspace.help.index"
local lists = require "repspace.base.lists"
local refuse = require("repspace.core.runtime").refuse
local rs = require "repspace"
local samples = require "samples"

local MOST = { core = 150, lua = tonumber(arg[1]) }
local objects, works = samples.objects, {}
local function add(name, work) works[#works + 1] = { name = name, work = work } end

for _, call in ipairs(samples.calls()) do
  if not call.name:find "^r[a-z.]*clock" and not call.name:find "^random:" and call.name ~= "table:add" then
    add(call.name, function() return (call.call(table.unpack(call.arguments))) end)
  end
end
local function fresh(seed) return rs.space(rs.random(seed):normal(24, 4), { labels = objects.space.labels }) end
for _, measure in ipairs(index.choices "rs.MeasureName") do
  add(measure, function() return (rs.compare { { fresh(1), fresh(2), fresh(3) }, measure = measure }) end)
end
for _, format in ipairs { "csv", "npy", "npz" } do
  add(format, function()
    rs.write("starved." .. format, objects.matrix)
    return (rs.read("starved." .. format))
  end)
end
for _, format in ipairs { "png", "pdf" } do
  add(format, function() return #rs.plot.space(objects.space):render(format, { dpi = 30 }) > 0 end)
end
local wide = objects.dataset:with_inputs(rs.random(1):normal(24, 40))
add("gram", function() return (objects.series:with { data = wide, repeats = 1 }) end)
add("adam", function() return (objects.series:with { optimiser = "adam", repeats = 1 }) end)
add("autoencoder", function() return (rs.series { data = wide, autoencoder = true, hidden = 2, epochs = 3 }) end)

---@return string # the same for equal results
local function summary(result)
  if class.kind(result) == "figure" then return result:render "svg" end
  if class.kind(result) ~= "table" then return tostring(result) end
  return table.concat(lists.map(result, summary), " ")
end

local function attempt(work, requester, nth)
  refuse(requester, nth)
  local ok, result = pcall(work)
  return refuse(requester, 0), ok, result
end

local last, refusals = assert(io.open("last", "w")), 0

local function starve(name, work, requester)
  local expected = summary(work())
  local requests = attempt(work, requester, 0)
  for nth = 1, requests, requests // MOST[requester] + 1 do
    local place = ("%s, request %d from %s"):format(name, nth, requester)
    last:seek "set"
    last:write(place, (" "):rep(40), "\n"):flush()
    local _, ok, result = attempt(work, requester, nth)
    refusals = refusals + (ok and 0 or 1)
    if ok and summary(result) ~= expected then return print("FAULT " .. place .. ": a wrong result") end
    if not (ok or tostring(result):find "memory") then return print("FAULT " .. place .. ": " .. tostring(result)) end
  end
  if summary(work()) ~= expected then print("FAULT " .. name .. ": a wrong result afterwards") end
end

io.stdout:setvbuf "line"
samples.write_files()
local wanted = lists.positions { table.unpack(arg, 2) }
for _, each in ipairs(works) do
  if #arg == 1 or wanted[each.name] then
    starve(each.name, each.work, "core")
    starve(each.name, each.work, "lua")
  end
end
print(("%d refusals"):format(refusals))
