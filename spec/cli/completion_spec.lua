-- Completion in bash. The other shells are in spec/conformance.
local command = require "spec.support.command"
local shell = require "spec.support.shell"

-- Returns the completions of the last word in `arguments`.
local function get_completions(arguments)
  local script = [[
    source <(%s completion bash)
    compopt() { echo files; }
    COMP_WORDS=(accel %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _accel accel "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[@]}"
  ]]
  return (select(2, shell.run(".", script:format(command.program, arguments))):gsub("\n", ""))
end

describe("bash completion", function()
  for arguments, expected_completions in pairs {
    ["f"] = "fit find",
    ["check --var"] = "--var --var-file",
    ["gpus --var"] = "",
    ["check --format ''"] = "text json sarif github",
    ["check --format = s"] = "sarif",
    ["render a.lua --to c"] = "cloudformation config-connector",
    ["mig a100"] = "a100-40gb a100-80gb",
    ["check --ignore gke-machine-mis"] = "gke-machine-mismatch",
    ["check --strict ''"] = "files",
    ["gpus --catalog ''"] = "files",
    ["check --pool ''"] = "",
  } do
    it(
      ("offers %q after `%s`"):format(expected_completions, arguments),
      function() assert.equal(expected_completions, get_completions(arguments)) end
    )
  end
end)
