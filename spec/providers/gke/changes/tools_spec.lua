-- How the action depends on the tool that deploys a pool, and on that tool's version.
local json = require "dkjson"
local support = require "spec.providers.gke.changes.support"
local terraform_cases = require "spec.providers.gke.changes.terraform_cases"

local function assert_outcome(expected_action, expected_rules, result)
  assert.same({ expected_action, expected_rules }, { result.action, result.change_rules })
end

-- Diffs `template`, formatted with each of the two values, as the file `name`.
local function diff_template(name, template, old_value, new_value, shared_files)
  local old_files, new_files =
    { [name] = template:format(old_value) }, { [name] = template:format(new_value) }
  for shared_name, contents in pairs(shared_files or {}) do
    old_files[shared_name], new_files[shared_name] = contents, contents
  end
  return support.run_diff(old_files, new_files)
end

local function diff_resource(before, after, shared_files)
  local format_resource = terraform_cases.format_resource
  return diff_template(
    "main.tf",
    "%s",
    format_resource("main", before),
    format_resource("main", after),
    shared_files
  )
end

local function find_case(name)
  for _, case in ipairs(terraform_cases.list) do
    if case.name == name then return case end
  end
  error("no case " .. name)
end

local function make_lock_file(version, provider_type)
  local template =
    'provider "registry.terraform.io/hashicorp/%s" {\nversion = "%s"\nhashes = []\n}\n'
  return { [".terraform.lock.hcl"] = template:format(provider_type or "google", version) }
end

local function make_requirement(constraint)
  local template = 'terraform {\nrequired_providers {\ngoogle = { version = "%s" }\n}\n}\n'
  return { ["versions.tf"] = template:format(constraint) }
end

local OLDER_PROVIDER, NO_EFFECT = { "gke-older-provider" }, { "gke-removal-no-effect" }

describe("the google provider's version", function()
  local driver_case = find_case "changing gpu_driver_version"
  local function diff_driver(shared_files)
    return diff_resource(driver_case.before, driver_case.after, shared_files)
  end

  -- The last release in which each is ForceNew, and the next one.
  for _, row in ipairs {
    { "changing labels", "4.47.0", "4.48.0", "update" },
    { "changing taint", "5.3.0", "5.4.0", "update" },
    { "changing machine_type", "5.9.0", "5.10.0", "recreate-nodes" },
    { "changing disk_size_gb", "5.9.0", "5.10.0", "recreate-nodes" },
    { "changing confidential_nodes.enabled", "6.30.0", "6.31.0", "recreate-nodes" },
    { "changing gvnic.enabled", "6.32.0", "6.33.0", "recreate-nodes" },
    { "changing gpu_sharing_strategy", "8.9.0", "8.10.0", "recreate-nodes" },
    { "changing gpu_driver_version", "8.9.0", "8.10.0", "recreate-nodes" },
  } do
    it("decides the action of " .. row[1], function()
      local case = find_case(row[1])
      assert.equal("replace", diff_resource(case.before, case.after, make_lock_file(row[2])).action)
      assert_outcome(row[4], {}, diff_resource(case.before, case.after, make_lock_file(row[3])))
    end)
  end

  it("does not make a GPU count updatable", function()
    local case = find_case "changing the GPU count"
    assert_outcome("replace", {}, diff_resource(case.before, case.after, make_lock_file "8.12.0"))
  end)

  it("decides whether a removed driver block is retained", function()
    local case = find_case "removing the driver block"
    assert.equal("replace", diff_resource(case.before, case.after, make_lock_file "5.39.0").action)
    assert_outcome(
      "none",
      NO_EFFECT,
      diff_resource(case.before, case.after, make_lock_file "5.40.0")
    )
  end)

  it("comes from required_providers without a lock file", function()
    for constraint, action in pairs {
      [">= 8.10"] = "recreate-nodes",
      ["~> 8.11.0"] = "recreate-nodes",
      ["~> 8.0"] = "replace",
      [">= 6, < 9"] = "replace",
    } do
      assert.equal(action, diff_driver(make_requirement(constraint)).action, constraint)
    end
    local case = find_case "changing machine_type"
    for constraint, action in pairs {
      ["~> 5.9.0"] = "replace",
      ["< 5.10"] = "replace",
      ["~> 4.0"] = "replace",
      ["~> 5.9"] = "recreate-nodes",
      ["<= 5.10"] = "recreate-nodes",
    } do
      assert.equal(
        action,
        diff_resource(case.before, case.after, make_requirement(constraint)).action,
        constraint
      )
    end
  end)

  it("is said to be assumed unless it is locked", function()
    assert.matches("assumed", diff_driver().change_findings[1].hint)
    assert.matches("upgrade", diff_driver(make_lock_file "7.33.0").change_findings[1].hint)
  end)

  it("is not taken from a malformed lock file, or from another provider's entry", function()
    assert_outcome(
      "replace",
      OLDER_PROVIDER,
      diff_driver { [".terraform.lock.hcl"] = "provider {{" }
    )
    assert_outcome("replace", OLDER_PROVIDER, diff_driver(make_lock_file("8.12.0", "aws")))
  end)

  it(
    "marks an in-place driver update as unconfirmed",
    function()
      assert.is_true(diff_driver(make_lock_file "8.12.0").changes[1].fields[1].unclassified)
    end
  )
end)

describe("a Terraform replacement", function()
  local FAILS = { "gke-replacement-fails" }
  local CREATE_FIRST = "lifecycle {\ncreate_before_destroy = true\n}"
  local function diff_spot(arguments, name)
    return diff_resource(
      { pool = arguments, name = name },
      { pool = arguments, name = name, config = "spot = true" }
    )
  end

  it(
    "fails with prevent_destroy, PREVENT, ABANDON, or create_before_destroy and the same name",
    function()
      for _, arguments in ipairs {
        "lifecycle {\nprevent_destroy = true\n}",
        'deletion_policy = "PREVENT"',
        'deletion_policy = "ABANDON"',
        CREATE_FIRST,
      } do
        local result = diff_spot(arguments)
        assert_outcome("replace", FAILS, result)
        assert.is_false(result.ok)
      end
    end
  )

  it("succeeds with create_before_destroy and a new or generated name", function()
    assert_outcome("replace", {}, diff_spot(CREATE_FIRST, 'name_prefix = "gpu-"'))
    assert_outcome("replace", {}, diff_resource({}, { pool = CREATE_FIRST, name = 'name = "new"' }))
  end)

  it("follows the deployed deletion_policy, not the new one", function()
    assert_outcome(
      "replace",
      FAILS,
      diff_resource({ pool = 'deletion_policy = "PREVENT"' }, { config = "spot = true" })
    )
    assert_outcome(
      "replace",
      {},
      diff_resource({}, { pool = 'deletion_policy = "PREVENT"', config = "spot = true" })
    )
  end)

  it("is not needed for an update under prevent_destroy", function()
    local arguments = "lifecycle {\nprevent_destroy = true\n}"
    assert_outcome(
      "update",
      {},
      diff_resource({ pool = arguments }, { pool = arguments, size = "node_count = 2" })
    )
  end)

  it("of an inline pool replaces the cluster's other pools", function()
    local first, second = { name = 'name = "first"' }, { name = 'name = "second"' }
    local result = diff_resource(
      { inline = { first, second } },
      { inline = { first, { name = second.name, config = "spot = true" } } }
    )
    local actions = {}
    for _, change in ipairs(result.changes) do
      actions[change.pool] = change.action
    end
    assert.same({ first = "replace", second = "replace" }, actions)
  end)
end)

describe("a Terraform deletion", function()
  local function diff_deletion(arguments)
    return diff_template(
      "main.tf",
      "%s",
      terraform_cases.format_resource("main", { pool = arguments }),
      ""
    )
  end

  it(
    "fails with the deletion_policy PREVENT",
    function()
      assert_outcome(
        "delete",
        { "gke-replacement-fails" },
        diff_deletion 'deletion_policy = "PREVENT"'
      )
    end
  )

  it(
    "is not stopped by a prevent_destroy that is removed with its resource",
    function() assert_outcome("delete", {}, diff_deletion "lifecycle {\nprevent_destroy = true\n}") end
  )
end)

it("a removed guest_accelerator leaves the pool's GPUs in the diff", function()
  local result = diff_resource(
    { pool = 'node_locations = ["us-central1-a"]' },
    { pool = 'node_locations = ["us-central1-a"]', size = "node_count = 2", gpu = "" }
  )
  assert_outcome("update", NO_EFFECT, result)
  assert.same({ before = 1, after = 2 }, result.changes[1].gpus)
end)

it("ignore_changes is read from JSON syntax", function()
  local template = [[{"resource": {"google_container_node_pool": {"main": {
    "name": "pool", "cluster": "main", "initial_node_count": %d,
    "node_config": {"machine_type": "g2-standard-8"},
    "lifecycle": {"ignore_changes": ["initial_node_count"]}}}}}]]
  assert_outcome("none", { "gke-change-ignored" }, diff_template("main.tf.json", template, 1, 2))
end)

describe("the GKE module", function()
  local GPU = 'accelerator_type = "nvidia-tesla-t4", accelerator_count = 1'
  local function diff_module(old_keys, new_keys, submodule, version, shared_files)
    local template = ([[
module "gke" {
  source     = "terraform-google-modules/kubernetes-engine/google%s"
  version    = "%s"
  name       = "main"
  region     = "us-central1"
  node_pools = [{ name = "pool", machine_type = "n1-standard-8", %%s }]
}
]]):format(submodule or "", version or "47.2.0")
    return diff_template("main.tf", template, old_keys, new_keys, shared_files)
  end
  local function diff_keys(old_keys, new_keys, ...)
    return diff_module(GPU .. ", " .. old_keys, GPU .. ", " .. new_keys, ...)
  end
  local UPDATE_VARIANT = "//modules/private-cluster-update-variant"

  it("ignores initial_node_count, and derives it silently from min_count", function()
    assert_outcome(
      "none",
      { "gke-change-ignored" },
      diff_keys("initial_node_count = 1", "initial_node_count = 2")
    )
    assert_outcome("update", {}, diff_keys("min_count = 1", "min_count = 2"))
  end)

  it(
    "resizes a pool without autoscaling",
    function()
      assert_outcome(
        "update",
        {},
        diff_keys("autoscaling = false, node_count = 3", "autoscaling = false")
      )
    end
  )

  it("keeps the GPUs of a pool whose count is 0 or removed", function()
    assert_outcome("none", NO_EFFECT, diff_module(GPU, ""))
    assert_outcome("none", NO_EFFECT, diff_module(GPU, (GPU:gsub("1$", "0"))))
  end)

  it("applies its own default for a removed key", function()
    assert_outcome("recreate-nodes", {}, diff_keys("disk_size_gb = 200", ""))
    assert_outcome("recreate-nodes", {}, diff_keys('image_type = "UBUNTU_CONTAINERD"', ""))
    assert_outcome("replace", {}, diff_keys("enable_secure_boot = true", ""))
    assert_outcome(
      "none",
      {},
      diff_keys('disk_type = "pd-standard", spot = false, max_surge = 1', "")
    )
    assert_outcome(
      "update",
      {},
      diff_keys("max_surge = 0, max_unavailable = 1", "max_unavailable = 1")
    )
  end)

  it(
    "classifies a key that no field represents",
    function()
      assert_outcome(
        "replace",
        {},
        diff_keys('min_cpu_platform = "Intel Skylake"', 'min_cpu_platform = "Intel Broadwell"')
      )
    end
  )

  it("renames a pool of an update variant if a keeper changes", function()
    local lock_file = make_lock_file "8.12.0"
    local old_keys, new_keys = 'gpu_driver_version = "DEFAULT"', 'gpu_driver_version = "LATEST"'
    assert_outcome("recreate-nodes", {}, diff_keys(old_keys, new_keys, nil, nil, lock_file))
    assert_outcome("replace", {}, diff_keys(old_keys, new_keys, UPDATE_VARIANT, nil, lock_file))
    assert_outcome("replace", {}, diff_keys("", "spot = false", UPDATE_VARIANT))
    assert_outcome("replace", {}, diff_module(GPU, "", UPDATE_VARIANT))
  end)

  it("has the keepers of its version", function()
    assert.equal(
      "replace",
      diff_keys("disk_size_gb = 200", "disk_size_gb = 300", UPDATE_VARIANT, "~> 34.0").action
    )
    assert.equal(
      "recreate-nodes",
      diff_keys("disk_size_gb = 200", "disk_size_gb = 300", UPDATE_VARIANT, "~> 35.0").action
    )
  end)
end)

describe("Config Connector", function()
  local TEMPLATE = [[
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata: {name: pool}
spec: {location: us-central1, clusterRef: {name: main}, %s}
]]
  local GPU = "guestAccelerator: [{type: nvidia-tesla-t4, count: 1}]"
  local function diff_spec(old_spec, new_spec)
    return diff_template("pool.yaml", TEMPLATE, old_spec, new_spec)
  end
  local function format_config(settings, gpu)
    return ("nodeConfig: {machineType: n1-standard-8, %s}"):format(
      table.concat({ gpu or GPU, settings }, ", ")
    )
  end
  local IMMUTABLE = { "gke-immutable-setting" }

  it(
    "rejects a change that Terraform makes in place",
    function()
      assert_outcome(
        "replace",
        IMMUTABLE,
        diff_spec(format_config "diskSizeGb: 200", format_config "diskSizeGb: 300")
      )
    end
  )

  it("updates labels, the image and resource labels", function()
    assert_outcome(
      "update",
      {},
      diff_spec(format_config "labels: {a: b}", format_config "labels: {a: c}")
    )
    assert_outcome(
      "recreate-nodes",
      {},
      diff_spec(format_config(), format_config "imageType: UBUNTU_CONTAINERD")
    )
    assert_outcome(
      "recreate-nodes",
      {},
      diff_spec(format_config(), format_config "resourceLabels: {a: b}")
    )
  end)

  it("distinguishes nodeCount from initialNodeCount", function()
    local config = ", " .. format_config()
    assert_outcome("update", {}, diff_spec("nodeCount: 1" .. config, "nodeCount: 2" .. config))
    assert_outcome(
      "replace",
      IMMUTABLE,
      diff_spec("initialNodeCount: 1" .. config, "initialNodeCount: 2" .. config)
    )
  end)

  it("keeps omitted GPUs, but not those with a count of 0", function()
    assert_outcome("none", NO_EFFECT, diff_spec(format_config(), format_config(nil, "spot: false")))
    assert_outcome(
      "replace",
      IMMUTABLE,
      diff_spec(format_config(), format_config(nil, (GPU:gsub("1", "0"))))
    )
  end)
end)

describe("gcloud", function()
  local TEMPLATE = "gcloud container node-pools create pool --cluster main --zone us-central1-a \z
    --machine-type n1-standard-8 --accelerator type=nvidia-tesla-t4%s\n"
  for _, row in ipairs {
    { "", ",count=2", "replace" },
    { "", " --spot", "replace" },
    { "", " --metadata a=b", "replace" },
    { "", " --max-pods-per-node 32", "replace" },
    { "", ",gpu-driver-version=latest", "recreate-nodes" },
    { " --disk-size 200", "", "recreate-nodes" },
    { " --labels a=b", " --labels a=c", "recreate-nodes" },
    { " --max-run-duration 3600s", " --max-run-duration 7200s", "recreate-nodes" },
    { " --node-labels a=b", "", "update" },
    { "", " --num-nodes 5", "update" },
    { "", " --node-locations us-central1-a,us-central1-b --node-labels a=b", "update" },
    {
      "",
      ",count=1,gpu-driver-version=default --num-nodes 3 --scopes gke-default \z
    --image-type cos_containerd --max-pods-per-node 110",
      "none",
    },
  } do
    it(
      ("gives %s from %q to %q"):format(row[3], row[1], row[2]),
      function() assert_outcome(row[3], {}, diff_template("create.sh", TEMPLATE, row[1], row[2])) end
    )
  end
end)

describe("the API", function()
  local function encode_pool(zones, config, members)
    local pool = members or {}
    config.machineType = config.machineType or "g2-standard-8"
    pool.name, pool.locations, pool.config = "pool", zones, config
    return json.encode(pool)
  end
  local function diff_pools(old_pool, new_pool)
    return diff_template("pool.json", "%s", old_pool, new_pool)
  end
  local ONE_ZONE, TWO_ZONES = { "us-central1-a" }, { "us-central1-a", "us-central1-b" }

  it("applies a label only to new nodes if the request also changes the zones", function()
    local old_pool = encode_pool(ONE_ZONE, {})
    assert_outcome(
      "update",
      { "gke-zones-with-changes" },
      diff_pools(old_pool, encode_pool(TWO_ZONES, { labels = { a = "b" } }))
    )
    assert_outcome("update", {}, diff_pools(old_pool, encode_pool(TWO_ZONES, {})))
  end)

  it(
    "recreates nodes for resource labels",
    function()
      assert_outcome(
        "recreate-nodes",
        {},
        diff_pools(
          encode_pool(ONE_ZONE, {}),
          encode_pool(ONE_ZONE, { resourceLabels = { a = "b" } })
        )
      )
    end
  )

  it("reads the deprecated client count as time-sharing", function()
    local function encode_sharing(accelerator)
      accelerator.acceleratorType, accelerator.acceleratorCount = "nvidia-l4", 1
      return encode_pool(ONE_ZONE, { accelerators = { accelerator } })
    end
    local sharing = { gpuSharingStrategy = "TIME_SHARING", maxSharedClientsPerGpu = 2 }
    assert_outcome(
      "none",
      {},
      diff_pools(
        encode_sharing { maxTimeSharedClientsPerGpu = 2 },
        encode_sharing { gpuSharingConfig = sharing }
      )
    )
  end)

  it("has the default disk of the machine's series", function()
    local function encode_disk(disk_type)
      return encode_pool(ONE_ZONE, { machineType = "g4-standard-48", diskType = disk_type })
    end
    assert_outcome("none", {}, diff_pools(encode_disk(), encode_disk "hyperdisk-balanced"))
  end)

  it("does not count what GKE filled in as a difference from the source", function()
    local description = encode_pool(
      ONE_ZONE,
      { diskType = "pd-balanced", imageType = "COS_CONTAINERD" },
      { status = "RUNNING", version = "1.33.4-gke.1000", initialNodeCount = 1 }
    )
    local source = terraform_cases.format_resource("main", { machine = "g2-standard-8", gpu = "" })
    assert_outcome(
      "none",
      {},
      support.run_diff({ ["pool.json"] = description }, { ["main.tf"] = source })
    )
  end)

  it("does not take a driver default that follows the version for a changed setting", function()
    local function encode_version(version) return encode_pool(ONE_ZONE, {}, { version = version }) end
    local result = diff_pools(encode_version "1.29.9-gke.1000", encode_version "1.33.4-gke.1000")
    assert_outcome("recreate-nodes", {}, result)
    for _, field in ipairs(result.changes[1].fields) do
      assert.is_true(field.field == "version" or field.kind == "derived", field.field)
    end
  end)
end)

describe("a Lua definition", function()
  local TEMPLATE =
    'return require("accel").gke.pool { name = "pool", gpu = "l4", zones = { "us-central1-a" }, %s }\n'
  local function diff_keys(old_keys, new_keys)
    return diff_template("pools.accel.lua", TEMPLATE, old_keys, new_keys)
  end

  it("is classified as Terraform would deploy it, and says so", function()
    local result = diff_keys("", 'driver = "latest"')
    assert_outcome("replace", OLDER_PROVIDER, result)
    assert.matches("Terraform", result.changes[1].note)
    assert_outcome(
      "recreate-nodes",
      {},
      diff_keys('machine = "g2-standard-8"', 'machine = "g2-standard-16"')
    )
    assert_outcome("replace", {}, diff_keys("count = 1", "count = 2"))
    assert_outcome("update", {}, diff_keys("nodes = 1", "nodes = 2"))
  end)

  it(
    "lists a removal, and notes that Terraform would not apply it",
    function() assert_outcome("update", NO_EFFECT, diff_keys('labels = { a = "b" }', "")) end
  )

  it("warns if a new minimum changes the rendered initial node count", function()
    assert_outcome(
      "update",
      { "gke-initial-count" },
      diff_keys("nodes = { min = 0, max = 4 }", "nodes = { min = 1, max = 4 }")
    )
    assert_outcome(
      "update",
      {},
      diff_keys("nodes = { min = 0, max = 4 }", "nodes = { min = 1, max = 4 }, initial_nodes = 0")
    )
    assert_outcome(
      "replace",
      {},
      diff_keys("nodes = { min = 0, max = 4 }", "nodes = { min = 0, max = 4 }, initial_nodes = 1")
    )
  end)
end)
