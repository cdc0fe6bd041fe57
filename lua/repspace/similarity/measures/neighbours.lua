-- The share of each point's nearest neighbours that are the same in both spaces.
local check = require "repspace.base.check"
local pairings = require "repspace.similarity.pairing"
local scores = require "repspace.core.scores"

return {
  mutual_knn = {
    needs = "distances",
    undefined = "a space's distances are all the same",
    options = { k = 3 },
    -- With one point fewer, every other point would be a neighbour, and every score 1.
    check = function(settings) return check.integer("k", settings.k, 1, 1 << 31) + 2 end,
    score = function(pairing, n, settings) return scores.neighbours(pairings.for_rereading(pairing, n), settings.k) end,
  },
}
