-- Do networks that are given colours in different codes come to the same geometry?
-- (Laakso and Cottrell 2000, as told in Townsend 2023, section 2.3.) The thesis gives only the codes' sizes.
-- Needs the data set munsell-61.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Twelve bands of each chip's spectrum were coded in three ways; a fourth code gave only the chip's serial number.
local chips = rs.dataset "munsell-61"
local bands = { inputs = rs.range(1, 56, 5) }
local real, sequential = rs.encode.real(chips, bands), rs.encode.sequential(chips, { label = "hue" })
local codes = { real, rs.encode.binary(chips, bands), rs.encode.gaussian(chips, bands), sequential }

local function train(code, options)
  options.data, options.target, options.scale, options.seed = code, "hue", "none", seed
  return rs.series(options)
end

local function learned(net) return net.accuracy.train >= 0.9 end

-- Experiment 1: ten networks of three hidden units for each code, each retrained until it learned.
local first = rs.table {
  columns = { "code", "inputs", "accuracy", "agreement", "published", "with input", "published", "with real code" },
  digits = 2,
}
local of_real
for _, code in ipairs(codes) do
  local nets = train(code, { hidden = 3, repeats = 10, accept = learned })
  of_real = of_real or nets
  local agreement, with_input = rs.compare({ nets }).mean, rs.compare({ nets, code }).mean
  local across = rs.compare({ nets, of_real }).mean
  first:add { code.name, code.inputs.cols, nets:mean "accuracy.all", agreement, "> 0.9", with_input, 0.2, across }
end
rs.report("Experiment 1 (published: every code agrees with the others but the sequential one)", first)
local plain = { prototypes = "plain" }
local pair = { of_real[1]:space():prototypes():rdm(plain), of_real[2]:space():prototypes():rdm(plain) }
rs.report("Figure 2.2: how two networks of the real code group the hues", rs.plot.dendrogram(pair))

-- Experiment 2: one to ten hidden units on two of the codes, and then ten more networks of five units.
local by_width = rs.table { columns = { "code", "hidden", "accuracy", "with the others", "with input" }, digits = 2 }
local second = rs.table { columns = { "code", "networks", "r", "published" }, digits = 2 }
for _, code in ipairs { real, sequential } do
  local nets = train(code, { hidden = rs.range(1, 10) })
  for _, net in ipairs(nets) do
    local others, with_input = rs.compare({ net, nets }).mean, rs.compare({ net, code }).mean
    by_width:add { code.name, net.hidden, net.accuracy.all, others, with_input }
  end
  local wide = nets:where(function(net) return net.hidden >= 3 end)
  second:add { code.name, "3 to 10 units, with each other", rs.compare({ wide }).mean, 0.9 }
  second:add { code.name, "3 to 10 units, with the input", rs.compare({ wide, code }).mean, 0.3 }
  second:add { code.name, "ten of 5 units", rs.compare({ train(code, { hidden = 5, repeats = 10 }) }).mean, 0.93 }
end
rs.report("Experiment 2, by width (published: three units are the least that learn)", by_width)
rs.report("Agreement by width", rs.plot.lines(by_width, { x = "hidden", y = "with the others", by = "code" }))
rs.report("Experiment 2", second)
