-- Runs the command under test.
local build = require "spec.support.build"
local json = require "dkjson"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local command = { program = build.directory .. "/bin/accel", as_of = "2027-01-04" }

-- Runs accel with `arguments` and returns { status, out, err }. `options` may have `directory`, the
-- working directory; `input`, the standard input; and `setup`, shell commands to run first.
function command.run(arguments, options)
  options = options or {}
  local input_path = os.tmpname()
  assert(utils.writefile(input_path, options.input or "", true))
  local command_line = ("(cd %s && %s exec %s %s <%s)"):format(
    utils.quote_arg(options.directory or "."),
    options.setup and options.setup .. " &&" or "",
    utils.quote_arg(command.program),
    utils.quote_arg(arguments),
    input_path
  )
  local _, status, out, err = utils.executeex(command_line, true)
  os.remove(input_path)
  return { status = status, out = out, err = err }
end

-- Like `run`, with --as-of set to `command.as_of`. An --as-of in `arguments` overrides it.
function command.run_with_date(arguments, options)
  return command.run(
    tablex.insertvalues({ arguments[1], "--as-of", command.as_of }, tablex.sub(arguments, 2)),
    options
  )
end

-- Like `run_with_date`, with --format json. Returns the decoded output and the result of `run`.
function command.run_json(arguments, options)
  local run_result = command.run_with_date(
    tablex.insertvalues(tablex.copy(arguments), { "--format", "json" }),
    options
  )
  return assert(json.decode(run_result.out), run_result.err), run_result
end

return command
