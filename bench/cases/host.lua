local files = require "repspace.core.files"

local STUDY = [[
local rs = require "repspace"
rs.report("numbers", rs.random(1):normal(%d, 1000))
]]

return {
  { name = "start-up", sizes = { usual = {} }, ours = function() return { "-e", "" } end },
  { name = "help", sizes = { usual = {} }, ours = function() return { "help", "compare" } end },
  {
    name = "lock-matrix",
    sizes = { small = { rows = 10 }, usual = { rows = 1000 }, large = { rows = 10000 } },
    prepare = function(size, folder) files.write(folder .. "/study.lua", STUDY:format(size.rows)) end,
    ours = function(_, folder) return { "lock", folder .. "/study.lua" } end,
  },
}
