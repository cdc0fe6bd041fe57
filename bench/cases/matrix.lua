local rs = require "repspace"

local sizes = { small = { side = 100 }, usual = { side = 1000 }, large = { side = 3200 } }

local function square(size) return rs.random(1):normal(size.side, size.side) end

return {
  {
    name = "matrix-product",
    sizes = sizes,
    peers = { "numpy_product" },
    ours = function(size)
      local m, other = square(size), square(size)
      return function() return m:dot(other) end
    end,
  },
  {
    name = "matrix-standardise",
    sizes = sizes,
    peers = { "numpy_standardise" },
    ours = function(size)
      local m = square(size)
      return function() return ((m - m:mean(1)) / m:sd(1)):tanh() end
    end,
  },
  {
    name = "random-normal",
    sizes = sizes,
    peers = { "numpy_normal" },
    ours = function(size)
      return function() return square(size) end
    end,
  },
}
