-- Whole studies, as a user runs them. The pairs "colour-study" and "colour-stored", and "two-threads" and
-- "two-ranks", are each other's peers.
local files = require "repspace.core.files"
local rs = require "repspace"

local examples = (arg[0]:match "^(.*)/" or ".") .. "/../examples/"
local usual = { usual = {} }

-- The examples save figures, so they run in the case's own folder.
local function run_in(folder, launcher, arguments)
  local command = 'binary=$(realpath "%s") examples=$(realpath "%s") && cd "%s" && rm -rf store && %s "$binary" %s >out'
  return function() assert(os.execute(command:format(arg[-1], examples, folder, launcher, arguments))) end
end

local function example(name, file, data, peer)
  return {
    name = name,
    data = data,
    sizes = usual,
    peers = { peer },
    ours = function(_, folder) return run_in(folder, "", '"$examples/' .. file .. '"') end,
  }
end

local function export(name, labels, folder)
  local data = rs.dataset(name)
  rs.write(("%s/%s.npy"):format(folder, name), data.inputs)
  for _, label in ipairs(labels) do
    rs.write(("%s/%s-%s.npy"):format(folder, name, label), rs.matrix { data.naming:codes(label) })
  end
  return data
end

local colour = example("colour-study", "colour.lua", "munsell-421", "numpy_colour")
function colour.prepare(_, folder)
  for _, name in ipairs { "munsell-61", "munsell-421" } do
    local chips = export(name, { "hue", "value", "chroma" }, folder)
    rs.write(("%s/%s-solid.npy"):format(folder, name), rs.structure.munsell_solid(chips).points)
    files.write(("%s/%s-ids.txt"):format(folder, name), table.concat(chips.ids, "\n"))
  end
end

local faces = example("face-study", "faces.lua", "yale", "numpy_fifth_of_faces")
function faces.prepare(_, folder)
  export("cafe", { "person" }, folder)
  export("yale", { "person" }, folder)
end

local WITH_STORE =
  [[-e 'local series = rs.series; function rs.series(spec) spec.store = "store"; return series(spec) end']]
local TRAIN = [[-e 'rs.series{data = rs.dataset "munsell", target = "hue", repeats = 50, scale = "none"}']]
local MPIRUN = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun -n 2"

return {
  example("hue-circle", "hue_circle.lua"),
  colour,
  {
    name = "colour-stored",
    data = "munsell-421",
    sizes = usual,
    ours = function(_, folder) return run_in(folder, "", WITH_STORE .. ' "$examples/colour.lua"') end,
  },
  faces,
  {
    name = "two-threads",
    sizes = usual,
    ours = function(_, folder) return run_in(folder, "", "--threads 2 " .. TRAIN) end,
  },
  {
    name = "two-ranks",
    sizes = usual,
    ours = function(_, folder) return run_in(folder, MPIRUN, "--threads 1 " .. TRAIN) end,
  },
}
