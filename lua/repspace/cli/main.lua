-- The entry point: parses the command line, runs a command, a script or the REPL, and returns the exit status.
local check = require "repspace.base.check"
local error_hints = require "repspace.base.error_hints"
local error_messages = require "repspace.base.error_messages"
local files = require "repspace.core.files"
local host = require "repspace.core.host"
local lists = require "repspace.base.lists"
local program = require "repspace.cli.program"
local runtime = require "repspace.core.runtime"
local spelling = require "repspace.base.spelling"
local text = require "repspace.base.text"
local usage = require "repspace.cli.usage"

local SUCCESS, FAILURE, WRONG_USAGE = 0, 1, 2

---@param given? string|true # the value of --threads
---@return integer? # nil if the user has not chosen
local function chosen_threads(given)
  local value = given or os.getenv "REPSPACE_THREADS" or ""
  if not given and value == "" then return nil end
  local count = tostring(value):find "^%d+$" and math.tointeger(tonumber(value))
  if not count or count < 1 or count > runtime.max_threads then
    local name = given and "--threads" or "REPSPACE_THREADS"
    usage.fail("%s is %s; give a whole number from 1 to %d", name, text.show(value), runtime.max_threads)
  end
  return count --[[@as integer]]
end

local POWERS = { k = 1, m = 2, g = 3, t = 4 }

---Sizes are as schedulers and containers count them, in powers of 1024.
---@param given? string|true # the value of --memory
---@return number? bytes # nil if the user has not chosen
local function chosen_memory(given)
  local value = given or os.getenv "REPSPACE_MEMORY" or ""
  if not given and value == "" then return nil end
  local digits, unit = tostring(value):lower():match "^([%d.]+) ?([kmgt])i?b?$"
  local size = tonumber(digits)
  if not size or size == 0 then
    local name = given and "--memory" or "REPSPACE_MEMORY"
    usage.fail("%s is %s; give a size with its unit, such as 500M or 2G", name, text.show(value))
  end
  return size * 1024.0 ^ POWERS[unit]
end

---Sets the threads and the memory. Under mpirun, only the first process returns; the others work for it.
---@param options table<string, any>
local function start_workers(options)
  local count = chosen_threads(options.threads)
  runtime.memory_limit(chosen_memory(options.memory))
  if count then runtime.threads(count) end
  if runtime.under_mpi then require "repspace.mpi.worker"(count ~= nil) end
end

---Reads the options that come before the script or the command.
---@param words table<integer, string>
---@return table<string, any> options
---@return { name: string, value: string }[] steps # each -e and -l, in order
---@return integer at # the first other word
local function read_options(words)
  local options, steps, at = {}, {}, 1
  while words[at] and usage.is_option(words[at]) do
    if words[at] == "--" then return options, steps, at + 1 end
    if words[at] == "-h" or words[at] == "-v" then words[at] = words[at] == "-h" and "--help" or "--version" end
    local name, value, after = usage.take(words, at, program.options, options)
    if name == "e" or name == "l" then steps[#steps + 1] = { name = name, value = value } end
    at = after
  end
  return options, steps, at
end

local function print_help()
  local commands = lists.map(program.command_names(), function(name) return { name, program.command(name).summary } end)
  print(usage.help("repspace", program --[[@as rs.Command]], program.options))
  print("\n" .. usage.section("commands", commands) .. "\n\n" .. usage.section("environment", program.environment))
  print "\nThe file - is standard input. `repspace COMMAND --help` describes a command."
end

---@param name string
---@param command rs.Command
---@param words string[]
---@param leading table<string, any> # the options before its name
---@return integer? status
local function run_command(name, command, words, leading)
  local known = program.options_of(command)
  local others, options = usage.parse(words, known)
  if options.help or leading.help then return print(usage.help("repspace " .. name, command, known)) end
  usage.refuse(leading, { "e", "l", "i", "report" }, ("is for scripts, not for `%s`; name a script"):format(name))
  if leading.threads and command.serial then usage.fail("`%s` uses no threads; leave --threads out", name) end
  if leading.memory and command.serial then usage.fail("`%s` needs little memory; leave --memory out", name) end
  for _, shared in ipairs { "threads", "memory" } do
    if leading[shared] and options[shared] then usage.fail("--%s is given twice; give it once", shared) end
  end
  start_workers { threads = options.threads or leading.threads, memory = options.memory or leading.memory }
  return command.run(others, options)
end

local function load_library()
  _G.rs = require "repspace"
  _G.help = function(subject) print(require("repspace.cli.help.terminal").about(subject)) end
end

---@param chunk function?
---@param problem string?
---@return function
local function loaded(chunk, problem) return chunk or error(problem, 0) end

---@param step { name: string, value: string }
local function run_step(step)
  if step.name == "e" then
    error_hints.sources["(command line)"] = step.value
    return loaded(load(step.value, "=(command line)"))()
  end
  local global, module = step.value:match "^(.-)=(.*)$"
  _G[global or step.value] = require(module or step.value)
end

---@param script string
local function check_exists(script)
  if script == "-" or files.kind(script) == "file" then return end
  if files.kind(script) then error(("%s is a folder; name a script"):format(script), 0) end
  if script:find "[./]" then error(("there is no file %s; check the path"):format(script), 0) end
  local remedy = files.kind(script .. ".lua") and ("did you mean %s.lua?"):format(script)
  usage.fail(
    "there is no command or file %s; %s",
    text.show(script),
    remedy or spelling.remedy(script, program.command_names())
  )
end

---Runs what `lua` would: each -e and -l, then the script, then the REPL.
---@param options table<string, any>
---@param steps { name: string, value: string }[]
---@param script? string
---@param arguments string[]
local function run_code(options, steps, script, arguments)
  local idle = not (script or options.e or options.i)
  if idle then usage.refuse(options, { "report" }, "needs a script; name one, or - for standard input") end
  local interactive = options.i or idle and runtime.is_terminal(io.stdin)
  script = idle and not interactive and "-" or script
  if interactive or options.e or script == "-" then load_library() end
  local finish = options.report
    and require("repspace.cli.report_page").start(options.report, script ~= "-" and script or nil, arguments)
  local function run()
    for _, step in ipairs(steps) do
      run_step(step)
    end
    if script then loaded(loadfile(script ~= "-" and script or nil))(table.unpack(arguments)) end
  end
  if interactive then
    require("repspace.cli.repl").run(run)
  else
    run()
  end
  if finish then finish() end
end

---@param words table<integer, string>
---@param context { command: string? } # for the hint after a wrong command line
---@return integer? status
local function dispatch(words, context)
  local options, steps, at = read_options(words)
  local first, rest = words[at], table.move(words, at + 1, #words, 1, {})
  local command = first and words[at - 1] ~= "--" and program.command(first)
  local alone = options.version and "--version" or options.help and not command and "--help"
  if alone and #words > 1 then usage.fail("%s takes nothing else; write `repspace %s`", alone, alone) end
  if options.version then return print(("repspace %s (%s kernel)"):format(host.version, runtime.isa)) end
  if command then
    context.command = first
    return run_command(first, command, rest, options)
  end
  if options.help then return print_help() end
  start_workers(options)
  _G.arg = table.move(words, 0, #words, first and -at or 0, {})
  if first then
    check_exists(first)
    local folder = first:match "^(.*)/" or "."
    package.path = ("%s/?.lua;%s/?/init.lua;%s"):format(folder, folder, package.path)
  end
  if not options.report and lists.positions(rest)["--report"] then
    check.warn("--report goes to the script, since it follows it; for a page, write it first: --report FILE %s", first)
  end
  error_hints.script = first
  error_hints.watch_names()
  run_code(options, steps, first, rest)
end

---@param words table<integer, string>
---@return integer status
return function(words)
  local context = {}
  local ok, outcome = xpcall(dispatch, error_messages.describe, words, context)
  local interrupted = host.clear_interrupt()
  if ok and not interrupted then return outcome or SUCCESS end
  error_messages.print(ok and "interrupted" or tostring(outcome))
  if not usage.is_wrong(outcome) then return FAILURE end
  io.stderr:write(("See `repspace %s--help`.\n"):format(context.command and context.command .. " " or ""))
  return WRONG_USAGE
end
