-- Can a brain's states be named from their arrangement alone? (Raizada and Connolly 2012; Townsend 2023, section 2.7.)
-- Needs the data set haxby.
local rs = require "repspace"
local seed = tonumber(arg[1]) or 1

-- Six people saw eight kinds of object. Each one's labels were hidden in turn, and the labelling was chosen
-- whose dissimilarities correlate best with the mean of the other five's.
local subjects = rs.dataset "haxby"
rs.report("Each subject's dissimilarities", rs.plot.rdm(subjects))
local brains = rs.decode { subjects, seed = seed }
rs.report("Subjects", brains:table())
rs.report("Brains (published: 44 of 48)", brains)

-- The same was done to networks: twenty that name digits, and twenty that name hues.
for _, task in ipairs { { "digits", "digit" }, { "munsell", "hue" } } do
  local nets = rs.series { data = rs.dataset(task[1]), target = task[2], hidden = 20, repeats = 20, seed = seed }
  rs.report("Networks that name the " .. task[2], rs.decode { nets, seed = seed })
end
