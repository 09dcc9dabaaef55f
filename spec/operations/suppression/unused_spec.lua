-- `check` reports an `accel-ignore` that suppresses nothing, and no comment that it cannot judge.
-- G2 machines have 1, 2, 4 or 8 GPUs, so a count of 3 is a gke-gpu-count error.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local project = require "spec.support.project"
local support = require "spec.support.check"

local function filter_unused(findings)
  local locations, unused_findings = {}, {}
  for _, finding in ipairs(findings) do
    if finding.rule == "unused-ignore" then
      table.insert(locations, ("%s:%d:%d"):format(finding.file, finding.line, finding.column))
      table.insert(unused_findings, finding)
    end
  end
  return locations, unused_findings
end

local function list_unused(file_contents, ...)
  local _, result = support.check(file_contents, { ".", ... })
  return filter_unused(result.findings)
end

local function make_definition(count, comment)
  local template =
    '-- accel-ignore: %s\nreturn accel.gke.pool{ name = "a", gpu = "l4", count = %d }'
  return { ["a.accel.lua"] = 'local accel = require "accel"\n' .. template:format(comment, count) }
end

local TERRAFORM_POOL = [[
variable "gpus" {}
resource "google_container_node_pool" "a" {
  node_config {
    machine_type = "g2-standard-8"
    guest_accelerator {
      type = "nvidia-l4"
      count = var.gpus %s
    }
  }
}
]]

describe("an unused accel-ignore", function()
  it("is a note at the rule id, so that --strict passes", function()
    local _, result, run = support.check(make_definition(2, "gke-gpu-count"), { ".", "--strict" })
    local locations, findings = filter_unused(result.findings)
    assert.same({ "a.accel.lua:2:18" }, locations)
    assert.equal("note", findings[1].severity)
    assert.equal(0, run.status)
  end)

  it("is reported for each id of a list that has no finding", function()
    assert.same({}, (list_unused(make_definition(3, "gke-gpu-count"))))
    local definition = make_definition(2, "gke-gpu-count, bad-value")
    assert.same({ "a.accel.lua:2:18", "a.accel.lua:2:33" }, (list_unused(definition)))
  end)

  it("suggests the rule that a misspelt id resembles", function()
    local _, findings = list_unused(make_definition(3, "gke-gpu-cuont"))
    assert.equal("did you mean gke-gpu-count?", findings[1].hint)
  end)

  it("is reported if it names no rule, or if no code follows it", function()
    assert.same({ "a.accel.lua:2:4" }, (list_unused(make_definition(2, ""))))
    local text = support.valid_pool .. "\n# accel-ignore: gke-gpu-count\n"
    assert.same({ "a.yaml:2:17" }, (list_unused { ["a.yaml"] = "--- " .. text }))
  end)

  it("is reported once for a comment in an embedded document", function()
    local script = "gcloud container node-pools create a --cluster c --machine-type g2-standard-8"
      .. " --accelerator type=nvidia-l4,count=1\n"
    local page = "```sh\n# accel-ignore: gke-gpu-count\n" .. script .. "```\n"
    assert.same({ "a.md:2:17" }, (list_unused { ["a.md"] = page }))
    local failing_page = page:gsub("gke%-gpu%-count", "gke-machine-count"):gsub("=1", "=2")
    assert.same({}, (list_unused { ["a.md"] = failing_page }))
  end)

  it("is reported in a variable file and in a job", function()
    local terraform = {
      ["main.tf"] = TERRAFORM_POOL:format "",
      ["terraform.tfvars"] = "gpus = 1 # accel-ignore: gke-gpu-count\n",
    }
    assert.same({ "terraform.tfvars:1:26" }, (list_unused(terraform)))
    local pod = "apiVersion: v1\nkind: Pod # accel-ignore: wrong-type\nmetadata: { name: a }\n"
      .. "spec: { containers: [{ name: a, image: a, resources: { limits: { nvidia.com/gpu: 1 } } }] }\n"
    assert.same({ "pod.yaml:2:27" }, (list_unused { ["pod.yaml"] = pod }))
  end)

  it("is reported to Lua for a file, and not for a pool of the calling script", function()
    files.with_directory(
      make_definition(2, "gke-gpu-count"),
      function(directory) assert.equal(1, #filter_unused(accel.check(directory).findings)) end
    )
    -- accel-ignore: gke-gpu-count
    local pool = accel.gke.pool { gpu = "l4" }
    assert.same({}, (filter_unused(accel.check(pool).findings)))
  end)
end)

describe("an accel-ignore that may be needed", function()
  local COMMENT = "# accel-ignore: gke-machine-count"

  it("is not reported if one environment needs it", function()
    local terraform = {
      ["main.tf"] = TERRAFORM_POOL:format "":gsub('"a" {', "%0 " .. COMMENT),
      ["dev.tfvars"] = "gpus = 1\n",
      ["prod.tfvars"] = "gpus = 2\n",
    }
    assert.same({}, (list_unused(terraform)))
    assert.same({ "main.tf:2:61" }, (list_unused(terraform, "--var-file", "dev.tfvars")))
  end)

  it(
    "is not reported if a value of its pool is unknown",
    function() assert.same({}, (list_unused { ["main.tf"] = TERRAFORM_POOL:format(COMMENT) })) end
  )

  it("is not reported if --ignore repeats it, or --pool may omit its pool", function()
    assert.same({}, (list_unused(make_definition(3, "gke-gpu-count"), "--ignore", "gke-gpu-count")))
    assert.same({}, (list_unused(make_definition(2, "gke-gpu-count"), "--pool", "a")))
  end)

  it("is not reported if its rule needs a listing or another command", function()
    for _, rule_id in ipairs { "quota", "gke-zone-availability", "cannot-render" } do
      assert.same({}, (list_unused(make_definition(2, rule_id))))
    end
    files.with_directory(make_definition(2, "gke-gpu-count"), function(directory)
      local result = command.run_json({ "show", "." }, { directory = directory })
      assert.same({}, (filter_unused(result.findings)))
    end)
  end)

  it("is not reported if a syntax error ends its file", function()
    local text = "--- " .. support.valid_pool .. "\n---\na: [\n" .. COMMENT .. "\nb: nvidia-l4\n"
    assert.same({}, (list_unused { ["a.yaml"] = text }))
  end)

  it("is not reported if its list has unused-ignore", function()
    assert.same({}, (list_unused(make_definition(2, "gke-gpu-count, unused-ignore"))))
    assert.same({}, (list_unused(make_definition(2, "gke-gpu-count"), "--ignore", "unused-ignore")))
  end)
end)

describe("an accel-ignore under a project file", function()
  local COMMENTED_POOL = "# accel-ignore: team-label\n"

  it("is not reported if the policy did not run on its pool", function()
    local disabled_pool = COMMENTED_POOL .. project.make_terraform_pool { extra = "count = 0" }
    assert.same(
      {},
      (list_unused { [".accelrc.lua"] = project.TEAM_POLICY, ["main.tf"] = disabled_pool })
    )
    assert.same({}, (list_unused {
      [".accelrc.lua"] = 'require("accel").policy("team-label", function() error "x" end)',
      ["main.tf"] = COMMENTED_POOL .. project.make_terraform_pool(),
    }))
  end)

  it("is reported if its pool satisfies the policy", function()
    local pool = COMMENTED_POOL .. project.make_terraform_pool { labels = '{ team = "ml" }' }
    assert.same(
      { "main.tf:1:17" },
      (list_unused { [".accelrc.lua"] = project.TEAM_POLICY, ["main.tf"] = pool })
    )
  end)

  it("is reported for a rule that needs the project's listing", function()
    local contents = make_definition(2, "quota")
    contents[".accelrc.lua"] = 'return { listing = "quota.json" }'
    contents["quota.json"] =
      '{ "name": "us-central1", "quotas": [{ "metric": "NVIDIA_L4_GPUS", "limit": 8, "usage": 0 }] }'
    assert.same({ "a.accel.lua:2:18" }, (list_unused(contents)))
  end)
end)
