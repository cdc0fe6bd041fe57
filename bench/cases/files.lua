local files = require "repspace.core.files"
local rs = require "repspace"

-- The usual table is 200 MB as CSV.
local sizes =
  { small = { rows = 1000, cols = 100 }, usual = { rows = 100000, cols = 100 }, large = { rows = 1000000, cols = 100 } }

local function numbers(size, seed) return rs.random(seed or 1):normal(size.rows, size.cols) end

local function reading(name, file, peers, own_sizes, make)
  return {
    name = name,
    sizes = own_sizes or sizes,
    peers = peers,
    prepare = function(size, folder) rs.write(folder .. "/" .. file, (make or numbers)(size)) end,
    ours = function(_, folder)
      return function() return rs.read(folder .. "/" .. file) end
    end,
  }
end

-- Few digits and two columns of text, as a spreadsheet has.
local function survey(size)
  local rows = rs.range(1, size.rows)
  local ids, kinds = {}, {}
  for _, row in ipairs(rows) do
    ids[row], kinds[row] = "item" .. row, "kind" .. row % 12
  end
  return rs.dataset { inputs = (numbers(size) * 1000):floor() / 100, ids = ids, labels = { kind = kinds } }
end

return {
  reading("read-csv-numbers", "numbers.csv", { "pandas_csv", "numpy_csv" }),
  reading("read-csv-labelled", "survey.csv", { "pandas_survey" }, { usual = { rows = 500000, cols = 20 } }, survey),
  reading("read-csv-wide", "numbers.csv", { "numpy_csv" }, { usual = { rows = 80, cols = 91200 } }),
  reading("read-npy", "numbers.npy", { "numpy_npy" }),
  reading("read-npz", "numbers.npz", { "numpy_npz" }),
  {
    name = "write-csv",
    sizes = { small = sizes.small, usual = { rows = 10000, cols = 100 }, large = sizes.usual },
    peers = { "pandas_write" },
    ours = function(size, folder)
      local m = numbers(size)
      return function() rs.write(folder .. "/ours.csv", m) end
    end,
  },
  {
    name = "read-images",
    sizes = { small = { count = 8 }, usual = { count = 80 }, large = { count = 800 } },
    peers = { "pillow_images" },
    prepare = function(size, folder)
      for i = 1, size.count do
        files.write(("%s/face%d.pgm"):format(folder, i), "P5 240 380 255\n" .. string.char(i % 256):rep(240 * 380))
      end
    end,
    ours = function(_, folder)
      return function() return rs.read(folder) end
    end,
  },
  {
    name = "compare-command",
    sizes = { small = { rows = 92, cols = 100 }, usual = { rows = 1000, cols = 768 } },
    prepare = function(size, folder)
      rs.write(folder .. "/a.csv", numbers(size, 1))
      rs.write(folder .. "/b.npy", numbers(size, 2))
    end,
    ours = function(_, folder) return { "compare", folder .. "/a.csv", folder .. "/b.npy" } end,
  },
}
