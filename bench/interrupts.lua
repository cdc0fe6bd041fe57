-- How long Ctrl-C takes to stop each long piece of work, at worst over several moments.
-- usage: repspace bench/interrupts.lua [PATTERN...]
local lists = require "repspace.base.lists"

local MOMENTS = { 0.05, 0.5, 2, 5 }

local function output_of(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read "a"
end

local function absolute(path) return (output_of(("realpath '%s'"):format(path)):gsub("\n$", "")) end

local script = absolute((arg[0]:match "^(.*)/" or ".") .. "/../tests/robustness/long.lua")
local run = ("'%s' '%s'"):format(output_of("readlink /proc/$PPID/exe"):match "[^\n]*", script)

local function delay(name, moment)
  local command = 'd=$(mktemp -d) && cd "$d" && %s %s %s 2>&1; echo "status $? at $(date +%%s.%%N)"; rm -rf "$d"'
  local output = output_of(command:format(run, name, moment))
  local sent, ended = output:match "%f[%d](%d+%.%d+)\n.*interrupted\n.*status 1 at (%S+)"
  return assert(sent, name .. " did not stop cleanly:\n" .. output) and tonumber(ended) - tonumber(sent)
end

for name in output_of(run):gmatch "%S+" do
  if #arg == 0 or #lists.filter(arg, function(pattern) return name:find(pattern, 1, true) end) > 0 then
    local delays = lists.map(MOMENTS, function(moment) return delay(name, moment) end)
    print(("%-20s %6.2f s"):format(name, math.max(table.unpack(delays))))
    io.stdout:flush()
  end
end
