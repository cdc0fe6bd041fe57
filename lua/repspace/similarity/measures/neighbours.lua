-- Mutual k-nearest neighbours (Huh et al. 2024): the mean share of a point's k nearest that both spaces have in common.
local check = require "repspace.base.check"
local pairings = require "repspace.similarity.pairing"
local scores = require "repspace.core.scores"

return {
  mutual_knn = {
    title = "the share of mutual nearest neighbours",
    source = "Huh et al. 2024",
    needs = "distances",
    undefined = "a space's distances are all the same",
    options = { k = 3 },
    -- With one point fewer, every other point would be a neighbour, and every score 1.
    check = function(settings) return check.integer("k", settings.k, 1, 1 << 31) + 2 end,
    score = function(pairing, n, settings) return scores.neighbours(pairings.for_rereading(pairing, n), settings.k) end,
  },
}
