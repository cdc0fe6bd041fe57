-- Do monkeys and people arrange objects alike, and do people arrange colours on a circle?
-- Needs the data sets kriegeskorte92 and ekman.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Kriegeskorte et al. (2008) recorded inferior temporal cortex while 92 images were shown, in monkeys and in people.
local brains = rs.dataset "kriegeskorte92"
local monkey, human = brains[1], brains[2]
rs.report("Dissimilarity matrices, as in Figure 2.15 of Townsend (2023)", rs.plot.rdm(brains))
local test = rs.permutation_test { monkey, human, seed = seed }
rs.report("Monkey against human IT (published: r = 0.49)", test)
rs.report("The same with the images shuffled", rs.plot.null(test))
rs.report("Over other such images", rs.bootstrap { monkey, human, seed = seed })

-- Ekman (1954) had people rate the likeness of 14 lights, from 434 to 674 nm. The ratings were compared with a
-- circle on which the lights are evenly spaced in order of wavelength, and with the wavelengths themselves.
local ratings = rs.dataset "ekman"
local wavelengths = {}
for i, id in ipairs(ratings.ids) do
  wavelengths[i] = tonumber(id:match "%d+")
end
local circle, line = rs.structure.circle(ratings.ids), rs.structure.line(ratings.ids, wavelengths)
rs.report("Colour judgements against a circle", rs.permutation_test { ratings, circle, seed = seed })
rs.report("Colour judgements against wavelength", rs.permutation_test { ratings, line, seed = seed })
rs.report("The circle's lead", rs.bootstrap { ratings, circle, minus = { ratings, line }, seed = seed })
rs.report("The lights, placed by their ratings", rs.plot.space(ratings))
