-- Runs a command in a temporary project, and summarizes the result.
local command = require "spec.support.command"
local files = require "spec.support.files"
local support = require "spec.support.check"
local terraform = require "spec.dialects.terraform.support"

local project = {
  VALID_JSON = support.valid_pool,
  INVALID_JSON = support.invalid_pool,
  VALID_TERRAFORM = terraform.make_pool(terraform.VALID_CONFIG),
  INVALID_TERRAFORM = terraform.make_pool(terraform.INVALID_CONFIG),
}

-- Returns a Terraform pool of one L4, whose `machine_type` is an expression.
function project.make_terraform_pool(machine_type, arguments)
  return terraform.make_pool(terraform.make_gpu_config(1, '"nvidia-l4"', machine_type), arguments)
end

-- Returns { status, pool_count, findings, output, result }, with each finding as
-- "file severity rule". `setup` is shell commands to run first, such as cd or ulimit.
function project.run_command(file_contents, arguments, setup)
  return files.with_directory(file_contents, function(directory)
    local result, run = command.run_json(arguments, { directory = directory, setup = setup })
    return project.summarize_result(result, run)
  end)
end

function project.summarize_result(result, run)
  local findings = {}
  for _, finding in ipairs(result.findings) do
    table.insert(findings, ("%s %s %s"):format(finding.file, finding.severity, finding.rule))
  end
  table.sort(findings)
  return {
    status = run.status,
    pool_count = result.pools,
    findings = findings,
    output = run.out .. run.err,
    result = result,
  }
end

return project
