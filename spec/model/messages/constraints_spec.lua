-- The constraints that the providers document for their messages: the comments of
-- cluster_service.proto, and Deadline Cloud's service model in botocore.
local accel = require "accel"
local gke, deadline = accel.gke, accel.deadline

local AS_OF = "2026-12-09"

-- Asserts that the errors and warnings of `input`, as "SEVERITY RULE", are the list `expected`.
local function assert_findings(expected, input, as_of)
  local actual = {}
  for _, finding in ipairs(accel.check(input, { as_of = as_of or AS_OF }).findings) do
    if finding.severity ~= "note" then
      actual[#actual + 1] = finding.severity .. " " .. finding.rule
    end
  end
  assert.same(expected, actual)
end

describe("an AcceleratorConfig", function()
  local function make_config(path, value)
    local config =
      gke.AcceleratorConfig { accelerator_type = "nvidia-tesla-a100", accelerator_count = 2 }
    return path and config:set(path, value) or config
  end

  it("has the machine's GPU count, and a supported type", function()
    local pool = gke.pool { name = "train", gpu = make_config(), machine = "a2-highgpu-2g" }
    assert_findings({}, pool)
    assert_findings({ "error gke-machine-count" }, pool:with { machine = "a2-highgpu-4g" })
    assert_findings({ "error gke-unknown-gpu" }, make_config("accelerator_type", "nvidia-a100"))
  end)

  it("has one of the MIG profiles that GKE accepts", function()
    assert_findings({}, make_config("gpu_partition_size", "3g.20gb"))
    assert_findings({ "error gke-unknown-partition" }, make_config("gpu_partition_size", "4g.20gb"))
  end)

  it("shares each GPU by a strategy, among a number of clients", function()
    local config = make_config("gpu_sharing_config.gpu_sharing_strategy", "TIME_SHARING")
    assert_findings({ "error gke-sharing-incomplete" }, config)
    config.gpu_sharing_config.max_shared_clients_per_gpu = 4
    local summary = accel.show(gke.pool { name = "lab", gpu = config }, { as_of = AS_OF }).pools[1]
    assert.equal(2 * 4, summary.units_per_node)
  end)

  it("has a deprecated client count in v1beta1", function()
    local config = make_config():to_v1beta1():set("max_time_shared_clients_per_gpu", 4)
    assert_findings({ "warning gke-deprecated-field" }, config)
  end)

  it("installs the default driver on Ubuntu, but not the latest", function()
    local function make_pool(version)
      local gpu = make_config("gpu_driver_installation_config.gpu_driver_version", version)
      return gke.pool { name = "train", gpu = gpu, image = "UBUNTU_CONTAINERD" }
    end
    assert_findings({}, make_pool "DEFAULT")
    assert_findings({ "error gke-driver-image" }, make_pool "LATEST")
  end)
end)

describe("an AcceleratorSelection", function()
  local function make_selection(name, runtime)
    return deadline.AcceleratorSelection { name = name, runtime = runtime }
  end

  it("names a listed chip, once in a fleet", function()
    assert_findings({ "error missing-key" }, make_selection(nil, "latest"))
    assert_findings({ "error deadline-unknown-gpu" }, make_selection "h100")
    assert_findings(
      { "error deadline-duplicate-gpu" },
      { make_selection "l4", make_selection "l4" }
    )
  end)

  it("has the runtime of the fleet's other selections", function()
    assert_findings(
      { "error deadline-mixed-runtimes" },
      { make_selection("l4", "grid:r580"), make_selection("t4", "grid:r595") }
    )
    assert_findings(
      { "error deadline-partial-runtime" },
      { make_selection("l4", "latest"), make_selection "t4" }
    )
  end)

  it("resolves latest by the date", function()
    local selection = make_selection("l4", "latest")
    assert.equal("grid:r580", deadline.resolve(selection, { as_of = "2026-06-01" }))
    assert.equal("grid:r595", deadline.resolve(selection, { as_of = AS_OF }))
  end)

  it("has a runtime that supports its chip", function()
    local selection = make_selection("rtx-pro-server-6000", "grid:r570")
    assert_findings({ "error deadline-runtime-mismatch" }, selection, "2026-06-01")
  end)
end)
