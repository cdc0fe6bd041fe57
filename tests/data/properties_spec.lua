local files = require "repspace.core.files"
local json = require "repspace.data.formats.json"
local lists = require "repspace.base.lists"
local npz = require "repspace.data.formats.npz"
local repeats = require "repspace.similarity.repeats"
local rs = require "repspace"
local support = require "tests.support"

local SAMPLES = "tests/data/samples/"
-- In the samples, subject s in session r has these distances times 10 s + r.
local CITY = rs.matrix { { 13.875, 106.75, 3.75, 108.875, 12.875, 103 } }
local SCALES, SUBJECTS = { 11, 12, 21, 22, 31, 32 }, { "ann", "ann", "bo", "bo", "cy", "cy" }
local SESSIONS = { "1", "2", "1", "2", "1", "2" }

local function sessions(properties)
  local list = lists.map(SCALES, function(scale) return CITY * scale end)
  return rs.rdms(list, { properties = properties or { subject = SUBJECTS, session = SESSIONS } })
end

local function in_files(name)
  local folder = support.folder()
  for i, rdm in ipairs(sessions()) do
    local path = folder .. "/" .. name:format(SUBJECTS[i], SESSIONS[i])
    files.make_folder(path:match "^(.*)/")
    rs.write(path, rdm)
  end
  return folder
end

local function stacks(arrays)
  local path = support.folder() .. "/stack.npz"
  arrays.rdms = rs.matrix(lists.map(sessions(), function(rdm) return rdm:square():tolist() end))
  npz.write(path, arrays, { rdms = arrays.participant and { 6, 4, 4 } or { 3, 2, 4, 4 } })
  return path
end

local function long_table(headings)
  local lines = { headings .. ",group,i,j,distance" }
  for k, rdm in ipairs(sessions()) do
    for _, pair in ipairs { { 1, 2 }, { 1, 3 }, { 1, 4 }, { 2, 3 }, { 2, 4 }, { 3, 4 } } do
      local row =
        { SUBJECTS[k], SESSIONS[k], k < 3 and "young" or "old", pair[1], pair[2], rdm:get(table.unpack(pair)) }
      lines[#lines + 1] = table.concat(row, ",")
    end
  end
  return support.file("long.csv", table.concat(lines, "\n"))
end

local function read(source, options)
  return (select(2, support.warnings(function() return rs.rdms(source, options) end)))
end

local function assert_pooled(group)
  local pooled = repeats.pooled(lists.copy(group))
  assert.equal("6 RDMs pooled into 3", repeats.pooling(pooled))
  for i, scale in ipairs { 11.5, 21.5, 31.5 } do
    support.near(CITY * scale, pooled[i].values)
  end
end

local function units(group) return #lists.distinct(lists.map(group, repeats.unit)) end

describe("subjects and sessions", function()
  local mat = SAMPLES .. "sessions.mat"
  for _, case in ipairs {
    { "a pattern", function() return read(in_files "%s/%s.npy" .. "/{subj}/{session}.npy") end },
    { "BIDS paths", function() return read(in_files "sub-%s/ses-%s/rdm.csv" .. "/*/*/rdm.csv") end },
    { "rsatoolbox's descriptors", function() return read(SAMPLES .. "sessions.hdf5") end },
    { "a struct's fields", function() return read(mat, { variable = "fields" }) end },
    { "the RSA toolbox's names", function() return read(mat, { variable = "toolbox" }) end },
    { "a long table", function() return read(long_table "Participant_ID,run") end },
    {
      "lists beside a stack",
      function() return read(stacks { participant = SUBJECTS, ses = { 1, 2, 1, 2, 1, 2 } }) end,
    },
    { "two named axes", function() return read(stacks { subjects = { "ann", "bo", "cy" }, sessions = { 1, 2 } }) end },
  } do
    it("are read from " .. case[1], function()
      local group = case[2]()
      assert.same({ "ann", "bo", "cy" }, group:mean_by("subject").names)
      assert_pooled(group)
    end)
  end

  for _, case in ipairs {
    { "four dimensions", function() return stacks {} end },
    { "a cell array", function() return mat, "grid" end },
    { "repeated names", function() return mat, "repeated" end },
    { "files' names", function() return in_files "%s_%s.npy" end },
    { "unusual headings", function() return long_table "who,turn" end },
  } do
    it("are asked about, given " .. case[1], function()
      local path, variable = case[2]()
      local group = read(path, { variable = variable })
      assert.equal(15, rs.compare({ group }).count)
      for _, analysis in ipairs { rs.bootstrap, rs.permutation_test, rs.noise_ceiling } do
        support.fails(function() analysis { group } end, "vary as 3 (", 'properties = {"subject", "session"}')
      end
      assert.equal(3, #repeats.pooled(lists.copy(group:where { factor2 = 1 })))
      assert_pooled(read(path, { variable = variable, properties = { "subject", "session" } }))
      assert_pooled(rs.rdms(group, { properties = { "subject", "session" } }))
      assert.equal(6, units(repeats.pooled(read(path, { variable = variable, properties = { "subject" } }))))
    end)
  end

  it("are asked about, given a list of even steps beside a stack", function()
    local path, rdms =
      support.folder() .. "/stack.npz", lists.map(sessions(), function(rdm) return rdm:square():tolist() end)
    npz.write(path, { rdms = rs.matrix(rdms), epoT = { -0.1, 0, 0.1, 0.2, 0.3, 0.4 } }, { rdms = { 6, 4, 4 } })
    support.fails(function() rs.bootstrap { read(path) } end, "6 (", 'properties = {"time"}')
    assert.equal(1, units(repeats.pooled(read(path, { properties = { "time" } }))))
    assert.equal(6, units(repeats.pooled(read(path, { properties = { "subject" } }))))
  end)

  it("survive writing", function()
    local group = sessions { subject = SUBJECTS, session = SESSIONS, memo = "a=b; [c] 5%" }
    for _, format in ipairs { "csv", "npz" } do
      local path = support.folder() .. "/group." .. format
      rs.write(path, group)
      assert.same(
        { memo = "a=b; [c] 5%", session = "2", subject = "bo" },
        json.decode(json.encode(read(path)[4])).properties
      )
    end
    assert.matches("NPZ keeps", support.warnings(function() rs.write(support.folder() .. "/a.npy", group) end)[1])
  end)

  it("give a mean RDM the mean of their prototypes' variances", function()
    local function rdm(labels) return rs.space(rs.random(1):normal(8, 20), { labels = labels }):prototypes():rdm() end
    local a, b = rdm { 1, 1, 2, 2, 3, 3, 3, 3 }, rdm { 1, 1, 1, 1, 2, 2, 3, 3 }
    local mean = rs.rdms({ a, b }, { properties = { subject = 1 } }):mean_by("subject")[1]
    support.near((a._variances["1"] + b._variances["1"]) / 2, mean._variances["1"])
  end)

  it("are averaged by id, and only where the points and all else agree", function()
    local a, b = rs.rdm({ 1, 2, 3 }, { ids = { "p", "q", "r" } }), rs.rdm({ 5, 6, 7 }, { ids = { "r", "q", "p" } })
    local other = rs.rdm({ 1, 2, 3 }, { ids = { "p", "q", "s" } })
    local group = rs.rdms({ a, b, a, other }, { properties = { subject = { 1, 1, 2, 2 }, run = { 1, 2, 1, 2 } } })
    assert.same({ 4, 4, 4 }, repeats.pooled(group)[1]:condensed())
    assert.equal(3, #repeats.pooled(group))
    support.fails(function() group:mean_by "subject" end, '"2" have different points')
    assert.equal(6, #repeats.pooled(sessions { subject = SUBJECTS, session = SESSIONS, drug = SESSIONS }))
    assert.equal(6, #repeats.pooled(sessions { subject = SUBJECTS, session = 1 }))
    assert_pooled(sessions { subject = SUBJECTS, session = SESSIONS, date = rs.range(1, 6) })
  end)
end)

describe("properties", function()
  local points = { { 0 }, { 1 }, { 3 }, { 7 } }
  local function layers(properties)
    local list = lists.map(SCALES, function() return rs.space(points, { labels = { 1, 1, 2, 2 } }) end)
    return rs.spaces(list, { properties = properties })
  end

  it("print, and pass to all that is made from a member", function()
    local space = layers({ participant = SUBJECTS, roi = "IT" })[3]
    for _, made in ipairs {
      space:rdm(),
      space:prototypes(),
      space:subset { 1, 2 },
      rs.rdm(space:rdm():subset { 1, 2, 3 }),
    } do
      assert.same({ "bo", "bo", "IT" }, { made.subject, made.participant, made.roi })
      assert.matches("(region IT, subject bo)", tostring(made), nil, true)
    end
    assert.has_error(function() space.properties.subject = "cy" end)
  end)

  it("choose members", function()
    local group = sessions { subject = SUBJECTS, session = { "01", "02", "01", "02", "01", "02" } }
    assert.same({ "2", "6" }, group:where({ session = 2, subject = { "ann", "cy" } }).names)
    support.fails(function() group:where { sesion = 1 } end, 'did you mean "session"')
    support.fails(function() group:where { session = "1" } end, '"01", "02"')
  end)

  it("are checked", function()
    support.fails(function() sessions { subject = { 1, 2 } } end, "2 values for 6 members")
    support.fails(function() sessions { size = 1 } end, '"size"', "own fields")
    support.fails(function() sessions { "subject", "session" } end, "2 names", "1 way")
  end)

  it("make one unit of times or layers, for each model", function()
    assert.equal(1, units(sessions { time = rs.range(1, 6) }))
    assert.equal(3, units(layers { model = SUBJECTS, layer = SESSIONS, width = SCALES }))
    assert.equal(3, units(layers { model = "resnet", seed = SUBJECTS, layer = SESSIONS }))
    assert.equal(6, units(layers { layer = 3 }))
    assert.equal(6, units(layers { run = SCALES }))
    assert.equal(1, units(rs.spaces { conv1 = points, fc = points, logits = points }))
    assert.equal(2, units(rs.spaces { ["a/layer1"] = points, ["a/layer2"] = points, ["b/layer1"] = points }))
    support.fails(function() rs.bootstrap { layers { layer = SESSIONS } } end, "differ in layer", "`properties`")
  end)
end)

describe("a comparison of repeated measures", function()
  -- Ann's distances, 1, 3, 2, and Bo's, 2, 3, 1, correlate at 1/2.
  local list = { { 1, 3, 2 }, { 1, 3, 2 }, { 2, 3, 1 }, { 2, 3, 1 } }
  local group = rs.rdms(list, { properties = { subject = { 1, 1, 2, 2 }, time = { "10", "9", "10", "9" } } })

  it("leaves out a subject's pairs with itself, unless there are no others", function()
    local c = rs.compare { group }
    support.near({ 0.5, 4 }, { c.mean, c.count })
    assert.matches("no subject with itself", tostring(c))
    assert.same({ "9", "10" }, c:by("time"):column "time")
    support.near(0.5, rs.compare({ group:where { time = 9 }, group:where { time = 10 } }).mean)
    support.near(1, rs.compare({ group:where { time = 9 }, group:where { time = 10 }, paired = true }).mean)
    support.near(1, rs.compare({ group:where { subject = 1 } }).mean)
  end)
end)

describe("the command line", function()
  local folder, random = support.folder(), rs.random(1)
  local truth = random:normal(10, 3)
  rs.write(folder .. "/model.csv", rs.space(truth):rdm())
  for i, subject in ipairs(SUBJECTS) do
    rs.write(("%s/%s_%s.npy"):format(folder, subject, SESSIONS[i]), rs.space(truth + random:normal(10, 3)):rdm())
  end
  local function run(...) return support.run { folder = folder, "compare", "--rdm", ... } end

  it("asks about repeats only for a test or an interval", function()
    assert.equal(0, run("*.npy").status)
    assert.matches("with --properties subject,session", run("*.npy", "--interval").err, nil, true)
    assert.matches("6 RDMs pooled into 3", run("*.npy", "--interval", "--properties", "subject,session").out)
    assert.matches(
      "(session 2, subject bo)",
      support.run({ "show", "--rdm", SAMPLES .. "sessions.hdf5" }).out,
      nil,
      true
    )
  end)

  it("gives each result's method, and what it generalises over", function()
    local words = { "{subject}_{session}.npy", "--models", "model.csv", "--interval", "--permutations", "9" }
    local result = json.decode(run("--json", "--over", "subjects", table.unpack(words)).out)
    for _, part in ipairs { result, result.ranking, result.interval, result.test } do
      assert.same({ "string", "string" }, { type(part.method), type(part.over) })
    end
    assert.same({ 2, 9 }, { result.interval.df, result.test.permutations })
    assert.matches("p_best.*jackknife", run(table.unpack(words)).out)
    assert.matches("--over is for", run("*.npy", "--over", "subjects").err, nil, true)
    assert.matches("always permutes", run("*.npy", "--permutations", "9", "--fixed", "categories").err)
    local found = json.decode(run("{subject}_{session}.npy", "--interval", "--seed", "2", "--json").out).interval
    support.near(rs.bootstrap({ rs.rdms(folder .. "/{subject}_{session}.npy"), seed = 2 }).se, found.se)
  end)
end)
