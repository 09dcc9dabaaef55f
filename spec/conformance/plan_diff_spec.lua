-- The diff of plans that OpenTofu writes for a prepared state.
local accel = require "accel"
local command = require "spec.support.command"
local json = require "dkjson"
local tablex = require "pl.tablex"
local tofu = require "spec.support.tofu"

if not tofu.is_installed then return pending "plan diffs: run `make setup conformance`" end

local function format_node_config(settings)
  return ([[
node_config {
  machine_type = %s
  %s
  guest_accelerator {
    type  = "nvidia-l4"
    count = %d
  }
}]]):format(settings.machine or '"g2-standard-8"', settings.config or "", settings.count or 1)
end

local function format_pool(label, settings)
  return ([[
resource "google_container_node_pool" "%s" {
  name       = "%s"
  cluster    = "%s"
  location   = "us-central1"
  node_count = 2
  %s
  %s
}
]]):format(
    label,
    settings.name or label,
    settings.cluster or "main",
    settings.body or "",
    format_node_config(settings)
  )
end

local function format_cluster(label, settings)
  local function format_inline_pool(name, pool_settings)
    return ('node_pool {\nname = "%s"\nnode_count = 1\n%s\n}'):format(
      name,
      format_node_config(pool_settings)
    )
  end
  return ([[
resource "google_container_cluster" "%s" {
  name     = "%s"
  location = "us-central1"
  network  = "%s"
  %s
  %s
}
]]):format(
    label,
    label,
    settings.network or "a",
    format_inline_pool(label .. "-1", settings),
    format_inline_pool(label .. "-2", {})
  )
end

-- Each resource is deployed with `old` (by default, no settings), and configured with `new`. Either
-- is false if the resource is absent. `expected` has "ACTION FIELD..." for each pool that changes.
local CASES = {
  same = { new = {} },
  fresh = { old = false, new = {}, expected = { fresh = "create" } },
  gone = { new = false, expected = { gone = "delete" } },
  former = { new = false },
  moved = { old = false, new = { name = "former" } },
  forgotten = { new = false },
  deposed = { new = {}, expected = { deposed = "delete" } },
  tainted = { new = {}, expected = { tainted = "replace" } },
  requested = { new = {}, expected = { requested = "replace" } },
  machine = {
    new = { machine = '"g2-standard-16"' },
    expected = { machine = "recreate-nodes machine" },
  },
  late = {
    new = { machine = "terraform_data.machine.output" },
    expected = { late = "recreate-nodes machine" },
  },
  disk = {
    new = { config = "disk_size_gb = 300" },
    expected = { disk = "recreate-nodes disk_size" },
  },
  billing = {
    new = { config = 'resource_labels = { team = "ml" }' },
    expected = { billing = "recreate-nodes node_config.resource_labels.team" },
  },
  label = {
    new = { config = 'labels = { a = sensitive("hidden-text") }' },
    expected = { label = "update labels" },
  },
  count = {
    new = { machine = '"g2-standard-24"', count = 2 },
    expected = { count = "replace count machine" },
  },
  spot = {
    new = { config = "spot = true", body = "lifecycle { create_before_destroy = true }" },
    expected = { spot = "replace spot" },
  },
  group = {
    new = { config = 'node_group = "g"' },
    expected = { group = "replace node_config.node_group" },
  },
  orphan = {
    old = { cluster = "net" },
    new = { cluster = "net" },
    expected = { orphan = "replace" },
  },
  net = {
    format = format_cluster,
    new = { network = "b" },
    expected = { ["net-1"] = "replace cluster.network", ["net-2"] = "replace cluster.network" },
  },
  inline = {
    format = format_cluster,
    new = { config = "spot = true" },
    expected = {
      ["inline-1"] = "replace spot",
      ["inline-2"] = "replace cluster.node_pool[0].node_config.spot",
    },
  },
}

local NEW_BLOCKS = [[
resource "terraform_data" "machine" { input = "g2-standard-12" }
moved {
  from = google_container_node_pool.former
  to   = google_container_node_pool.moved
}
removed {
  from = google_container_node_pool.forgotten
  lifecycle { destroy = false }
}
]]

local function format_configuration(side)
  local blocks = { tofu.REQUIRED_PROVIDERS_BLOCK, tofu.PROVIDER_BLOCK }
  for label, case in pairs(CASES) do
    if case[side] ~= false then
      table.insert(blocks, (case.format or format_pool)(label, case[side] or {}))
    end
  end
  return table.concat(blocks)
end

local function add_server_values(pool)
  tablex.update(pool, {
    version = "1.35.3-gke.1389000",
    initial_node_count = 1,
    max_pods_per_node = 64,
    node_locations = { "us-central1-a", "us-central1-b" },
    management = { { auto_repair = true, auto_upgrade = true } },
    upgrade_settings = { { max_surge = 1, max_unavailable = 0, strategy = "SURGE" } },
  })
  local config = tablex.update(pool.node_config[1], {
    disk_size_gb = 100,
    disk_type = "pd-balanced",
    boot_disk = { { disk_type = "pd-balanced", size_gb = 100 } },
    image_type = "COS_CONTAINERD",
    service_account = "default",
    oauth_scopes = { "https://www.googleapis.com/auth/monitoring" },
    metadata = { ["disable-legacy-endpoints"] = "true" },
    kubelet_config = { { insecure_kubelet_readonly_port_enabled = "FALSE" } },
    shielded_instance_config = {
      { enable_integrity_monitoring = true, enable_secure_boot = false },
    },
  })
  config.guest_accelerator[1].gpu_driver_installation_config =
    { { gpu_driver_version = "DEFAULT" } }
end

local function complete_resource(resource, values)
  values.project = "p"
  for _, pool in ipairs(values.node_pool or { values }) do
    add_server_values(pool)
  end
  local instance = resource.instances[1]
  if resource.name == "tainted" then instance.status = "tainted" end
  if resource.name == "deposed" then
    resource.instances[2] = tablex.union(instance, { deposed = "0a1b2c3d" })
  end
end

describe("a plan of OpenTofu", function()
  local file_contents, plan_text

  lazy_setup(function()
    file_contents = {
      ["terraform.tfstate"] = tofu.make_state(
        { ["main.tf"] = format_configuration "old" },
        complete_resource
      ),
      ["main.tf"] = format_configuration "new" .. NEW_BLOCKS,
    }
    plan_text =
      tofu.run_script(file_contents, "init; plan -replace=google_container_node_pool.requested")
  end)

  it("gives each pool's action, and only the fields that the configuration changes", function()
    local expected, actual = {}, {}
    for _, case in pairs(CASES) do
      tablex.update(expected, case.expected or {})
    end
    local result =
      assert(accel.diff(accel.from_text(plan_text, "plan.json"), { as_of = command.as_of }))
    for _, change in ipairs(result.changes) do
      local names = {}
      for _, field in ipairs(change.fields) do
        if field.kind ~= "derived" then table.insert(names, " " .. field.field) end
      end
      table.sort(names)
      assert.is_nil(actual[change.pool])
      actual[change.pool] = change.action .. table.concat(names)
    end
    assert.same(expected, actual)
    assert.is_true(result.ok)
    assert.not_matches("hidden-text", json.encode(result), 1, true)
  end)

  it("is rejected in its binary form", function()
    local script = ("init; plan >/dev/null; %s diff plan 2>&1 || echo status $?"):format(
      command.program
    )
    assert.matches("saved Terraform plan.*status 2", tofu.run_script(file_contents, script))
  end)
end)
