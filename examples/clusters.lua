-- Are clusters of hidden states vehicles of content? (Shea 2007; Townsend 2023, sections 3.1.1 and 3.2)
-- The sources make claims about clusters, but give no figures to set beside ours.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Networks of two widths learned to name the five principal Munsell hues. Many chips were held out, to test content.
local principal = { R = true, Y = true, G = true, B = true, P = true }
local chips = rs.dataset("munsell"):subset(function(chip) return principal[chip.hue] end)
local split = { 0.5, 0.1, 0.4 }
local nets = rs.series { data = chips, target = "hue", hidden = { 3, 12 }, split = split, scale = "none", seed = seed }

-- The hidden states of correctly named training chips were cut into five clusters.
-- The claim: each has one hue as its content, and lies inside that hue's polytope.
local narrow = rs.content_clusters(nets[1], { samples = "train" })
local wide = rs.content_clusters(nets[2], { samples = "train" })
rs.report("Clusters of the 3-unit network", narrow)
rs.report("Clusters of the 12-unit network", wide)
rs.report("Figure 3.1: the 3-unit network's states, in their polytopes", rs.plot.polytopes(nets[1]))
rs.report("The trees that were cut", rs.plot.dendrogram { narrow.tree, wide.tree, height = 4 })

-- The claim: a network generalises because a new sample falls in an old cluster.
local unseen = chips:subset(nets[2].split.test)
local falls = { own = 0, mixed = 0, other = 0, none = 0 }
for row, cluster in ipairs(wide:assign(unseen)) do
  local content = cluster and wide[cluster].content
  local kind = not cluster and "none"
    or not content and "mixed"
    or content == unseen.labels.hue[row] and "own"
    or "other"
  falls[kind] = falls[kind] + 1
end
rs.report(
  "The clusters that unseen chips fall in",
  rs.table { columns = { "own", "mixed", "other", "none" }, rows = { falls } }
)

-- The claim: networks of different widths can have the same clusters, as those hold the same samples.
rs.report("Clusters of the 3-unit network that the 12-unit one shares", narrow:shared(wide))

-- The same was asked of thirty more networks, with from one to eight clusters for each hue. Correctly named chips make
-- pure clusters whatever was learned, so the controls are untrained networks and ones that learned shuffled labels.
-- Each content is tested over chips; the intervals of the fractions are over networks alone.
local many = nets:with { hidden = { 4, 8, 16 }, repeats = 10 }
local mixed_up = chips:with_label("hue", rs.random(seed):shuffle(chips.labels.hue))
local function fractions(series)
  local found = rs.table { columns = { "clusters", "credited", "low", "high", "pure" } }
  for _, count in ipairs { 5, 10, 20, 40 } do
    local measured = rs.measure(series, function(net)
      local credited, pure, all = 0, 0, 0
      for _, cluster in ipairs(rs.content_clusters(net, { count = count })) do
        credited = credited + (cluster.inside and cluster.count or 0)
        pure, all = pure + (cluster.apparent and cluster.count or 0), all + cluster.count
      end
      return { credited = credited / all, pure = pure / all }
    end, { range = { 0, 1 }, over = "networks" })
    found:add { count, table.unpack(measured:table("credited").rows[1]) }
  end
  return found
end
local inside = rs.report("Chips in a cluster that is credited with their hue, or just pure", fractions(many))
rs.report("The same, untrained", fractions(many:untrained()))
rs.report("The same with shuffled labels", fractions(many:with { data = mixed_up }))
rs.report("By the number of clusters", rs.plot.lines(inside, { y = "credited", y_label = "fraction of chips" }))
