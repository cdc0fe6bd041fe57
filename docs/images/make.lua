-- Remakes the images here by running the code in docs/gallery.md.
-- usage: repspace docs/images/make.lua [FOLDER [DPI]]
local here = arg[0]:match "^(.*)/" or "."
local folder, dpi = arg[1] or here, tonumber(arg[2])

local gallery <close> = assert(io.open(here .. "/../gallery.md"))
local blocks = { 'local rs = require "repspace"' }
for block in gallery:read("a"):gmatch "```lua\n(.-)```" do
  blocks[#blocks + 1] = block:gsub(':save%("([%w_]+%.png)"%)', function(name)
    local readme = name == "hue_circle.png"
    return (":save(%q, {dpi = %d})"):format(folder .. "/" .. name, dpi or readme and 120 or 80)
  end)
end
assert(load(table.concat(blocks, "\n"), "=gallery.md"))()
