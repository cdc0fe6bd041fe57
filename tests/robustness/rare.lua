-- Work that reaches the bindings which the usual calls do not.
local runs = require "repspace.network.run"
local lists = require "repspace.base.lists"
local rs = require "repspace"
local samples = require "samples"

---@param core table<string, table> # the bindings
---@param folder string # of sample files
---@return { name: string, work: function }[]
return function(core, folder)
  local objects, works = samples.objects, {}
  local m, space = objects.matrix, objects.space

  function works.files()
    for name in ("v5.mat v73.mat floats.npz layers.safetensors"):gmatch "%S+" do
      rs.variables(folder .. name)
    end
    core.image.decode { { bytes = core.files.open(folder .. "red.png"):read "a", format = "png" } }
    core.binary.pixels({ "abcdef", "ab" }, 2, 1, true)
    rs.write("written.json", m)
    core.binary.layer(m, 4, 6, 1, 4)
    local sizes, mask = { outer = 4, positions = 6, inner = 4, sample_step = 4 }, rs.matrix(4, 6, 1)
    core.pooling.pool(m, 0, "<f8", sizes, "mean", true, mask)
    core.pooling.find_fault(mask)
    core.files.identity "points.csv"
    core.files.make_folder "made"
    core.files.check_writable "made/file"
    core.files.sha256_file(core.files.admit("points.csv", "read"))
    core.isolate.resolve "points.csv"
  end

  function works.searchlight()
    local voxels = rs.matrix { { 0, 0, 0 }, { 0, 0, 1 }, { 0, 1, 0 }, { 1, 0, 0 } }
    core.searchlight.members(core.searchlight.sets { voxels = voxels, offsets = voxels }, 1)
    local folds = lists.map(rs.range(0, 23), function(row) return row // 12 end)
    rs.searchlight { space, regions = { { 1, 2, 3 } }, metric = "crossnobis", folds = folds, precision = "shrinkage" }
    core.flips.count_reaching(m:slice { 1 }, m:slice { 2 })
  end

  function works.nifti()
    local voxels = core.nifti.finite_voxels({ 2, 1, 2 }, m:slice { 1 })
    local affine = rs.matrix(4, 4, function(row, col) return row == col and 1 or 0 end)
    core.nifti.write("scan.nii", false, { 2, 1, 2 }, voxels, affine, m, 0, "")
    rs.read "scan.nii"
  end

  function works.holes()
    local holed = space:rdm():keep_pairs(function(_, _, i) return i > 1 end)
    for _, measure in ipairs { "whitened_cosine", "tau_b" } do
      rs.compare { space, holed, measure = measure }
    end
  end

  function works.lazy()
    local file = core.binary.open "nets.npz"
    local held = core.lazy.in_file(core.binary.keep(file), 0, "<u1", 4, 6, "bytes", 6, 8)
    core.lazy.read(core.lazy.select(held, { 3, 1 }), { 2 })
    core.lazy.of(m:sign(), 53, "signs")
    core.archive.locate(core.archive.open(file), 1)
    core.runtime.memory_limit()
    core.runtime.memory_spare()
  end

  function works.shared_comparison()
    local source = { metric = "euclidean", numbers = m }
    local pairing = { sources = { source }, first = 1 }
    local work = core.scores.open(pairing, 0, 0)
    core.scores.cosines(work, core.scores.sums(work, 1, 1))
    core.scores.neighbours(pairing, 1, "ranks", { core.distances.neighbours(source, 1, true) })
    core.distances.nearest(source, 1)
    core.binary.modified(core.binary.of "")
  end

  function works.tables()
    local text, dialect = core.binary.of "1,2\n3,4\n", { separator = ",", decimal = ".", quotes = true }
    core.tables.count(text, dialect, { offset = 0, line = 1 })
    core.tables.transpose(text, dialect, { offset = 0, line = 1 }, 2)
  end

  function works.workbook()
    local xml = core.binary.of '<sheet><row r="1"><c><v>2</v></c></row></sheet>'
    core.workbook.attributes(xml, "sheet", "row", "r")
    core.workbook.csv(xml, core.binary.of "<sst/>", "d", false, 1e6)
  end

  function works.closed_source()
    local source = core.binary.open "nets.npz"
    local archive = core.archive.open(source)
    do
      local _ <close> = source
    end
    pcall(core.archive.read, archive, 1, 100)
  end

  function works.numbers()
    core.matrix.from_bytes(core.matrix.to_bytes(m), 1, m.rows, m.cols)
    core.matrix.precision(m:copy(), 24)
    core.matrix.set_round_off(m:copy(), m:sd(1))
    core.matrix.round_off(m, { 1, 2 })
    core.factor.cholesky(m:t():dot(m))
    core.distances.ranks(m:reshape(1, 96), 0)
    core.distances.metrics()
    core.random.below(rs.random(), 5)
    core.sketch.sums(m, 1, 96)
    space:rdm { metric = "cosine" }
    rs.compare { { m:t(), m:t():tanh() }, measure = "procrustes" }
    rs.permutation_test { m:vcat(m), m:vcat(m:tanh()), permutations = 9 }
  end

  function works.networks()
    local wide = objects.dataset:with_inputs(rs.random(1):normal(24, 40))
    objects.series:with({ data = wide, repeats = 1 })[1]:weights()
    local net = objects.network
    local run = runs.describe { net._run }
    core.inputs.scaling(run.inputs[1])
    core.inputs.sequences(core.inputs.label({ 1, 2, 1 }, 2))
    core.training.lanes(run)
    local pool <close> = core.training.pool()
    core.training.epochs_seen(pool, core.training.submit(pool, run))
    run.at, run.direction = net._trained.layers, net._trained.layers
    core.training.gradient_check({ 1, 2, 3 }, run)
  end

  function works.marks()
    core.slice.outline(core.slice.sample(rs.matrix(1, 3), rs.matrix(1, 1), rs.matrix(3, 3), 2, 2, true))
    for _, figure in ipairs { rs.plot.rdm(space), rs.plot.polytopes(objects.polytopes), rs.plot.null(objects.test) } do
      figure:render "pdf"
      figure:render("png", { dpi = 30 })
    end
  end

  function works.host()
    for name in
      (
        "binary.data_folder draw.screen editor.columns errors.blame host.clear_interrupt "
        .. "host.state_folder isolate.monitor isolate.stop mpi.join mpi.receive mpi.send"
      ):gmatch "%S+"
    do
      local part, key = name:match "(.*)%.(.*)"
      pcall(core[part] and core[part][key])
    end
    core.errors.unwrap(core.errors.public(function() end, "print", {}))
    core.host.sources()
    pcall(core.isolate.run, function() end, "repspace.base.lists")
  end

  return lists.map(lists.sorted_keys(works), function(name) return { name = name, work = works[name] } end)
end
