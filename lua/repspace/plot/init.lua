-- The public functions that draw figures.
local comparisons = require "repspace.plot.comparisons"
local heat = require "repspace.plot.heatmap"
local histogram = require "repspace.plot.histogram"
local images = require "repspace.plot.images"
local networks = require "repspace.plot.networks"

---@class rs
local rs = {}

---Figures. Each can be saved as SVG, PNG or PDF, reported, or shown in the terminal.
rs.plot = {
  rdm = require("repspace.plot.rdm").rdm,
  comparison = comparisons.comparison,
  by = comparisons.by,
  ranking = require("repspace.plot.ranking").ranking,
  time_course = require("repspace.plot.time_course").time_course,
  slices = require("repspace.plot.slices").slices,
  confusion = heat.confusion,
  heatmap = heat.heatmap,
  dendrogram = require("repspace.plot.dendrogram").dendrogram,
  space = require("repspace.plot.space").space,
  trajectory = require("repspace.plot.trajectory").trajectory,
  polytopes = require("repspace.plot.polytopes").polytopes,
  wiring = require("repspace.plot.wiring").wiring,
  training = networks.training,
  fan_ins = networks.fan_ins,
  images = images.images,
  holons = images.holons,
  ranked = images.ranked,
  null = histogram.null,
  histogram = histogram.histogram,
  scatter = require("repspace.plot.scatter").scatter,
  lines = require("repspace.plot.lines").lines,
  bars = require("repspace.plot.bars").bars,
  grid = require("repspace.plot.grid").grid,
}

return rs
