local files = require "repspace.core.files"
local support = require "support"

local pages = { "README.md" }
for _, name in ipairs(files.list "docs") do
  if name:find "%.md$" then pages[#pages + 1] = "docs/" .. name end
end
table.sort(pages)

-- The page with all but its Lua blocks blanked, so that an error's line is the page's. "```lua skip" is left out.
local function code_of(page)
  local lines, inside, any = {}, false, false
  for line in support.read(page):gmatch "(.-)\n" do
    inside = inside and not line:find "^```"
    lines[#lines + 1] = inside and line or ""
    inside = inside or line == "```lua"
    any = any or inside
  end
  return any and table.concat(lines, "\n")
end

describe("the manual", function()
  for _, page in ipairs(pages) do
    local code = code_of(page)
    if code then
      it("has code that runs, in " .. page, function()
        local run = support.run { "-", input = code, folder = support.folder(), env = { REPSPACE_DATA = "" } }
        assert.equal(0, run.status, run.err)
      end)
    end
  end

  it("links only to files and headings that exist", function()
    for _, page in ipairs(pages) do
      for target, anchor in support.read(page):gmatch "%]%(([^)#:%s]*)#?([^):%s]*)%)" do
        local path = target == "" and page or (page:match "^.*/" or "") .. target
        assert.is_not_nil(files.kind(path), page .. " links to " .. target)
        if anchor ~= "" then
          local anchors = {}
          for heading in support.read(path):gmatch "\n#+ ([^\n]+)" do
            anchors[heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
          end
          assert.is_true(anchors[anchor], page .. " links to " .. target .. "#" .. anchor)
        end
      end
    end
  end)
end)
