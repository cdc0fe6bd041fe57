local heat = require "repspace.plot.heat"
local histogram = require "repspace.plot.histogram"
local networks = require "repspace.plot.networks"
local plain = require "repspace.plot.plain"

---@class rs
local rs = {}

---Figures. Each can be saved as SVG, PNG or PDF, reported, or shown in the terminal.
rs.plot = {
  rdm = heat.rdm,
  comparison = heat.comparison,
  confusion = heat.confusion,
  heatmap = heat.heatmap,
  training = networks.training,
  fan_ins = networks.fan_ins,
  null = histogram.null,
  histogram = histogram.histogram,
  scatter = plain.scatter,
  lines = plain.lines,
  bars = plain.bars,
  grid = require("repspace.plot.grid").grid,
}

return rs
