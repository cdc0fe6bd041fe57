-- Times repspace beside its peers, each in a fresh process, and prints the tables of docs/speed.md.
-- usage: repspace bench/run.lua [--size small|usual] [--alone] [PART OF A NAME...]
-- The small size only shows that a case runs. --alone leaves the peers out.
-- PYTHON names the peers' interpreter, which also writes some inputs, even with --alone. TORCH_PYTHON names PyTorch's.
local files = require "repspace.core.files"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local shell = require "shell"
local usage = require "repspace.cli.usage"

---@alias bench.Size table<string, number|string> # given to both sides

---@class bench.Peer
---@field [1] string # what the table calls it
---@field [2] string # a function in peers/TOPIC.py, for cases/TOPIC.lua
---@field python? string # the variable that names its interpreter, if that is not PYTHON

---Each file in cases/ returns a list of these, with a `title`.
---@class bench.Case
---@field name string
---@field job string # what is timed, at the usual size
---@field sizes { usual: bench.Size, small: bench.Size? }
---@field prepare? fun(size: bench.Size, folder: string) # writes files for both sides
---@field ours fun(size: bench.Size, folder: string): function # sets up, and returns the function to time
---@field peers? bench.Peer[]
---@field data? string # a downloaded data set, without which the case is skipped

local TOPICS = {
  "studies",
  "training",
  "layers",
  "comparison",
  "holes",
  "activations",
  "pooling",
  "readouts",
  "fits",
  "searchlight",
  "map_tests",
  "files",
}
local OPTIONS = { { name = "size", value = "small|usual" }, { name = "alone" } }
local HEADING = "\n## %s\n\n| Case | Job | Ours | Peers | Times as fast |\n| --- | --- | --- | --- | --- |"
-- A first run pays for fresh memory, so it stands alone only if it is long. peers/run.py has the same rule.
local RUNS, ENOUGH_SECONDS = 5, 3

---@param work function
---@return number seconds
local function best_time(work)
  local best, began = math.huge, rs.clock()
  for _ = 1, RUNS do
    collectgarbage()
    local start = rs.clock()
    work()
    best = math.min(best, rs.clock() - start)
    if rs.clock() - began > ENOUGH_SECONDS then break end
  end
  return best
end

---@param topic string
---@return bench.Case[]
local function load_cases(topic) return require("cases." .. topic) end

if arg[1] == "--child" then
  local case = load_cases(arg[2])[tonumber(arg[3])]
  print(best_time(case.ours(case.sizes[arg[4]], arg[5])))
  return
end

---@param x number
---@return string # with two significant digits, or more if it is 100 or over
local function rounded(x) return (x >= 9.95 and "%.0f" or "%#.2g"):format(x) end

---@param words string[] # a command that prints its time last
---@param folder string
---@return number seconds
---@return string cell # the time and the peak memory
local function measure(words, folder)
  local peak = folder .. "/peak"
  local timed = shell.quote { "/usr/bin/time", "-f", "%M", "-o", peak, table.unpack(words) }
  -- Most users have set neither variable.
  local pipe = assert(io.popen("env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE " .. timed))
  local seconds = tonumber(pipe:read("a"):match "(%S+)%s*$")
  if not (pipe:close() and seconds) then error("this failed: " .. timed, 0) end
  local file <close> = assert(io.open(peak))
  return seconds, ("%s s, %.0f MB"):format(rounded(seconds), file:read "n" / 1024)
end

---@param topic string
---@param index integer
---@param options { size: string, alone: boolean? }
---@return string[] # the cells for ours, the peers and the ratios
local function run_case(topic, index, options)
  local case = load_cases(topic)[index]
  local size = case.sizes[options.size]
  if not size then return { "skipped: it has only the usual size", "", "" } end
  if case.data and not pcall(rs.dataset, case.data) then return { "skipped without " .. case.data, "", "" } end
  local folder = os.tmpname()
  local _ <close> = setmetatable({}, { __close = function() shell.run { "rm", "-rf", folder } end })
  os.remove(folder)
  files.make_folder(folder)
  if case.prepare then case.prepare(size, folder) end
  collectgarbage()
  shell.run { "sync", "-f", folder } -- So that neither side is timed while the disk is busy.
  local ours, cell = measure({ arg[-1], arg[0], "--child", topic, tostring(index), options.size, folder }, folder)
  local peers, ratios = {}, {}
  for i, peer in ipairs(not options.alone and case.peers or {}) do
    if peer.python and not os.getenv(peer.python) then
      peers[i], ratios[i] = ("%s skipped without %s"):format(peer[1], peer.python), "none"
    else
      local theirs, their_cell = measure(shell.python(topic, peer[2], folder, size, peer.python), folder)
      peers[i], ratios[i] = peer[1] .. " " .. their_cell, rounded(theirs / ours)
    end
  end
  return { cell, table.concat(peers, "; "), table.concat(ratios, "; ") }
end

local parts, options = usage.parse({ table.unpack(arg) }, OPTIONS)
options.size = options.size or "usual"
if options.size ~= "small" and options.size ~= "usual" then
  error(("--size is %s; give small or usual"):format(options.size), 0)
end

local names = lists.pluck(lists.flatten(lists.map(TOPICS, load_cases)), "name")
local chosen = #parts == 0 and lists.positions(names) or {}
for _, part in ipairs(parts) do
  local matching = lists.filter(names, function(name) return name:find(part, 1, true) end)
  if #matching == 0 then error(("no case is named like %s; use %s"):format(part, table.concat(names, ", ")), 0) end
  for _, name in ipairs(matching) do
    chosen[name] = true
  end
end

local all_ran = true
for _, topic in ipairs(TOPICS) do
  local cases = load_cases(topic)
  if lists.any(cases, function(case) return chosen[case.name] end) then print(HEADING:format(cases.title)) end
  for index, case in ipairs(cases) do
    if chosen[case.name] then
      local ran, cells = pcall(run_case, topic, index, options)
      if not ran then
        io.stderr:write(case.name, ": ", tostring(cells), "\n")
        all_ran, cells = false, { "failed", "", "" }
      end
      local job = options.size == "usual" and case.job or "At the small size"
      print((("| `%s` | %s | %s |"):format(case.name, job, table.concat(cells, " | ")):gsub("  ", " ")))
      io.stdout:flush()
    end
  end
end
os.exit(all_ran)
