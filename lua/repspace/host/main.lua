-- The command line. Returns the exit status.
local host = require "repspace.core.host"
local runtime = require "repspace.core.runtime"

---@param words table<integer, string>
---@return integer status
return function(words)
  runtime.threads(math.tointeger(tonumber(os.getenv "REPSPACE_THREADS")) or 0)
  local at = 1
  while words[at] == "-e" or words[at] == "--threads" do
    if words[at] == "-e" then
      _G.rs = require "repspace"
      assert(load(words[at + 1], "=(command line)", "t"))()
    else
      runtime.threads(math.tointeger(tonumber(words[at + 1])))
    end
    at = at + 2
  end
  if words[at] == "--version" then
    print(("repspace %s (%s kernel)"):format(host.version, runtime.isa))
  elseif words[at] then
    _G.arg = table.move(words, 0, #words, -at, {})
    package.path = (words[at]:match "^(.*)/" or ".") .. "/?.lua;" .. package.path
    assert(loadfile(words[at], "t"))(table.unpack(words, at + 1))
  end
  return 0
end
