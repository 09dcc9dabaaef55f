-- Runs `accel probe` on a mock driver or a capture. `flags` is a space-separated string.
local build = require "spec.support.build"
local command = require "spec.support.command"
local json = require "dkjson"
local shell = require "spec.support.shell"
local mock = require "spec.probe.mock"
local utils = require "pl.utils"

local probe = { null = json.null }

local function run_probe(flags, options)
  return command.run_with_date(utils.split("probe " .. (flags or "")), options)
end

-- `setup_command` is a shell command that sets the environment.
function probe.run_local(setup_command, flags) return run_probe(flags, { setup = setup_command }) end

function probe.run_on_mock(machine, flags)
  return mock.with_driver(
    machine,
    function(setup_command) return probe.run_local(setup_command, flags) end
  )
end

function probe.run_on_capture(text, flags)
  return run_probe("--from - " .. (flags or ""), { input = text })
end

-- The `_json` variants return the decoded report, with nulls preserved, and the exit status.
for _, name in ipairs { "run_local", "run_on_mock", "run_on_capture" } do
  probe[name .. "_json"] = function(input, flags)
    local result = probe[name](input, "--format json " .. (flags or ""))
    assert(
      result.status <= 1 and result.err == "",
      ("exit %d: %s"):format(result.status, result.err)
    )
    return assert(json.decode(result.out, 1, json.null, nil)), result.status
  end
end

-- Returns the output of host.c for `test_case`.
function probe.run_host(setup_command, test_case)
  return shell.get_output(
    build.directory,
    ("%s\nspec/probe/host %s"):format(setup_command, test_case)
  )
end

-- Returns each finding of `report` as "severity rule".
function probe.list_findings(report)
  local findings = {}
  for index, finding in ipairs(report.findings) do
    findings[index] = finding.severity .. " " .. finding.rule
  end
  return findings
end

function probe.read_fixture(name) return assert(utils.readfile("spec/fixtures/probe/" .. name)) end

return probe
