-- Fixtures and a runner for the specs of project files.
local command = require "spec.support.command"
local files = require "spec.support.files"
local tablex = require "pl.tablex"

local project = {}

project.TEAM_POLICY = [[
local accel = require "accel"
accel.policy("team-label", function(pool)
  if not (pool.labels and pool.labels.team) then return "the pool has no team", "add labels.team" end
end)
]]

-- Returns a Terraform pool. `settings` has HCL for `name`, `machine`, `labels`, `nodes` and `extra`.
function project.make_terraform_pool(settings)
  settings = settings or {}
  return ([[
resource "google_container_node_pool" "gpu" {
  name       = %s
  cluster    = google_container_cluster.main.id
  node_count = %s
  node_config {
    machine_type = %s
    labels       = %s
    guest_accelerator {
      type  = "nvidia-l4"
      count = 1
    }
  }
  %s
}
]]):format(
    settings.name or '"serve"',
    settings.nodes or 1,
    settings.machine or '"g2-standard-8"',
    settings.labels or "{}",
    settings.extra or ""
  )
end

-- Returns a Deployment whose Pod requests `gpu_count` GPUs.
function project.make_deployment(name, gpu_count, labels)
  return ([[
apiVersion: apps/v1
kind: Deployment
metadata: { name: %s, namespace: ml }
spec:
  replicas: 3
  template:
    metadata: { labels: %s }
    spec:
      containers:
        - name: main
          image: example.com/server:1
          resources: { limits: { nvidia.com/gpu: %d, cpu: 500m, memory: 2Gi } }
]]):format(name, labels or "{ app: x }", gpu_count)
end

-- Calls `callback` with a function that runs the command in a git work tree of `contents`, and with
-- that directory. The function returns the run, with the decoded `result` and its `findings` as
-- "file:line rule", without notes. Its second argument has the options of `command.run`, with a
-- relative `directory`, and `text` to keep the text format.
function project.with_tree(contents, callback)
  return files.with_directory(tablex.union({ [".git/HEAD"] = "" }, contents), function(directory)
    local function run_command(arguments, options)
      options = tablex.copy(options or {})
      options.directory = directory .. "/" .. (options.directory or ".")
      if options.text then return command.run_with_date(arguments, options) end
      local result, run = command.run_json(arguments, options)
      run.result, run.findings = result, {}
      for _, finding in ipairs(result.findings or {}) do
        local summary = ("%s:%s %s"):format(finding.file, finding.line, finding.rule)
        if finding.environment then summary = ("%s [%s]"):format(summary, finding.environment) end
        if finding.severity ~= "note" then table.insert(run.findings, summary) end
      end
      return run
    end
    return callback(run_command, directory)
  end)
end

-- Runs one command, by default `check .`, in a tree of `contents`.
function project.run(contents, arguments, options)
  return project.with_tree(
    contents,
    function(run_command) return run_command(arguments or { "check", "." }, options) end
  )
end

return project
