-- Runs bash scripts for the specs that drive tools other than accel.
local quote = require("pl.utils").quote_arg

local shell = {}

-- Returns whether the script succeeded, and its combined stdout and stderr.
function shell.run(directory, script)
  script = ("exec 2>&1 </dev/null; cd %s || exit\n%s"):format(quote(directory), script)
  local pipe = assert(io.popen("bash -c " .. quote(script)))
  local output = pipe:read "a"
  return pipe:close() == true, output
end

-- Returns the output of `script`. Raises an error if any of its commands fails.
function shell.get_output(directory, script)
  return select(2, assert(shell.run(directory, "set -eo pipefail\n" .. script)))
end

function shell.make_temp_directory() return shell.get_output(".", "mktemp -d"):match "[^\n]+" end

function shell.remove_tree(directory) shell.get_output(".", "rm -rf " .. quote(directory)) end

return shell
