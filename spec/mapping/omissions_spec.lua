-- Anything omitted from the output is reported, and fails the call in the Lua API.
local accel = require "accel"
local command = require "spec.support.command"
local support = require "spec.mapping.support"

local OPTIONS = { as_of = command.as_of }

describe("accel.render", function()
  local pools = {
    accel.gke.pool { name = "serve", gpu = "l4" },
    accel.deadline.fleet {
      name = "cloud",
      gpu = "l40s",
      workers = 2,
      extra = { terraform = { description = "x" } },
    },
  }

  it("fails if a pool or a field is omitted, and lists them", function()
    local text, message, code = accel.render(pools, "cloudformation", OPTIONS)
    assert.same({ nil, "refused" }, { text, code })
    support.assert_contains(
      message,
      '"serve" is not rendered',
      "the description in extra.terraform",
      'ignore = "left-behind"'
    )
  end)

  it("returns the text if the caller ignores left-behind", function()
    local text =
      accel.render(pools, "cloudformation", { as_of = command.as_of, ignore = "left-behind" })
    assert.matches("DisplayName: cloud", text)
  end)

  it("lists another dialect's extra even alongside this dialect's, but not the Pod's", function()
    local pool = pools[1]:with { extra = { gcloud = { tags = { "a" } }, pod = { hostPID = true } } }
    assert.is_string(accel.render(pool, "gcloud", OPTIONS))
    local _, message = accel.render(
      pool:with { extra = { api = { config = { preemptible = true, gcfsConfig = {} } } } },
      "gcloud",
      OPTIONS
    )
    support.assert_contains(message, "the preemptible in extra.api", "extra.api.config.gcfsConfig")
  end)
end)

describe("a named file that is not used", function()
  local paths = { "spec/fixtures/render/networks.sh", "spec/fixtures/catalog/invented.json" }

  it("fails accel.load and accel.render", function()
    assert.matches("unused%-input.*invented.json", (select(2, accel.load(paths, OPTIONS))))
    assert.matches("unused%-input.*invented.json", (select(2, accel.render(paths, "lua", OPTIONS))))
    assert.equal(1, #accel.load(paths, { as_of = command.as_of, ignore = "unused-input" }))
  end)

  it("is a usage error as the var_file of a call that reads no pools", function()
    local options = { var_file = "a.tfvars" }
    assert.error_matches(
      function() accel.fit({ memory = "1GiB" }, { gpu = "l4" }, options) end,
      "var_file"
    )
    assert.error_matches(function() accel.probe(options) end, "var_file")
  end)
end)

describe("the left-behind note", function()
  local function get_omission_messages(name, text, dialect)
    return support.get_rule_messages(support.render({ [name] = text }, dialect), "left-behind")
  end

  it("lists the meta-arguments and metadata of the source", function()
    support.assert_contains(
      get_omission_messages("main.tf", support.read_fixture "lifecycle.tf", "gcloud"),
      "lifecycle",
      "provider",
      "depends_on",
      "service account"
    )
    support.assert_contains(
      get_omission_messages("a.yaml", support.read_fixture "retain.cfn.yaml", "terraform"),
      "DeletionPolicy",
      "DependsOn"
    )
    support.assert_contains(
      get_omission_messages("a.yaml", support.read_fixture "config-connector.yaml", "gcloud"),
      "metadata.namespace",
      "deletion-policy",
      "serviceAccountRef.name"
    )
  end)

  it("lists a ComputeClass's fields other than priorities, and what a codec skipped", function()
    local compute_class = [[
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: { name: serve }
spec:
  whenUnsatisfiable: DoNotScaleUp
  nodePoolConfig: { imageType: cos_containerd, imageStreaming: { enabled: true } }
  priorities:
  - gpu: { type: nvidia-l4, count: 1 }
    reservations: { affinity: Specific, specific: [{ name: r, project: other }] }
]]
    assert.equal(
      "omitted from the lua output: reservations.specific.project, "
        .. "whenUnsatisfiable and nodePoolConfig.imageStreaming.enabled; nil",
      get_omission_messages("a.yaml", compute_class, "lua")
    )
  end)

  it("lists a field that shares a YAML anchor with a modelled one", function()
    local pool =
      "name: a\nconfig:\n  machineType: g2-standard-4\n  labels: &shared { a: b }\n  resourceLabels: *shared\n"
    assert.matches("config.resourceLabels", get_omission_messages("a.yaml", pool, "gcloud"))
  end)

  it("names a pool that has no GPUs", function()
    local pools =
      "- { name: gpu, config: { machineType: g2-standard-4 } }\n- { name: cpu, config: { machineType: e2-medium } }"
    assert.matches(
      '"cpu" is not rendered: it has no GPUs',
      get_omission_messages("a.yaml", pools, "lua")
    )
  end)
end)

describe("--to lua", function()
  local FLEET_TEMPLATE = support.read_fixture "withdrawn-runtime.cfn.yaml"

  it("writes a pool that the provider rejects, and still fails with its error", function()
    local result, process = support.render({ ["a.yaml"] = FLEET_TEMPLATE }, "lua")
    assert.same({ 1, "deadline-runtime-withdrawn" }, { process.status, result.findings[1].rule })
    support.assert_contains(
      result.text,
      'runtime = "grid:r570"',
      'cloudformation = "farm.FarmId"',
      'resource_name = "gpuFleet"'
    )
    local migrated =
      support.render({ ["a.accel.lua"] = result.text:gsub("r570", "r580") }, "cloudformation")
    support.assert_contains(migrated.text, "gpuFleet:", "Runtime: grid:r580")
  end)

  it("returns the text in the Lua API, and the error as a second value", function()
    local text, message =
      accel.render("spec/fixtures/render/withdrawn-runtime.cfn.yaml", "lua", OPTIONS)
    assert.matches("grid:r570", text)
    assert.matches("deadline-runtime-withdrawn", message, 1, true)
  end)

  it(
    "writes nothing if a value could not be read",
    function()
      assert.is_nil(
        support.render({ ["a.yaml"] = FLEET_TEMPLATE:gsub("Min: 4", "Min: four") }, "lua").text
      )
    end
  )
end)
