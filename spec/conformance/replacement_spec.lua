-- The actions of `diff`, against OpenTofu's plans with the google provider.
local json = require "dkjson"
local support = require "spec.providers.gke.changes.support"
local tablex = require "pl.tablex"
local terraform_cases = require "spec.providers.gke.changes.terraform_cases"
local tofu = require "spec.support.tofu"
local utils = require "pl.utils"

if not tofu.is_installed then
  pending "diff against OpenTofu: run `make setup conformance`"
  return
end

local cases = tablex.filter(terraform_cases.list, function(case) return not case.lacks_schema end)

local function format_configuration(side)
  local resources = { tofu.REQUIRED_PROVIDERS_BLOCK, tofu.PROVIDER_BLOCK }
  for index, case in ipairs(cases) do
    table.insert(resources, terraform_cases.format_resource("case" .. index, case[side]))
  end
  return table.concat(resources)
end

-- Sets each member of `defaults` that `values` lacks. A block is a list of one map.
local function fill_defaults(values, defaults)
  for key, default in pairs(defaults) do
    if values[key] == nil then
      values[key] = tablex.deepcopy(default)
    elseif type(default) == "table" and type(default[1]) == "table" and values[key][1] then
      fill_defaults(values[key][1], default[1])
    end
  end
end

-- Adds to the planned `config` what GKE's API returns for the settings that it omits.
local function complete_node_config(config)
  local boot_disk = config.boot_disk and config.boot_disk[1] or {}
  local disk_type = config.disk_type or boot_disk.disk_type or "pd-balanced"
  local disk_size = config.disk_size_gb or boot_disk.size_gb or 100
  fill_defaults(config, {
    disk_type = disk_type,
    disk_size_gb = disk_size,
    boot_disk = { { disk_type = disk_type, size_gb = disk_size } },
    image_type = "COS_CONTAINERD",
    service_account = "default",
    oauth_scopes = { "https://www.googleapis.com/auth/monitoring" },
    local_ssd_count = 0,
    min_cpu_platform = "",
    logging_variant = "DEFAULT",
    metadata = { ["disable-legacy-endpoints"] = "true" },
    labels = setmetatable({}, { __jsontype = "object" }),
    shielded_instance_config = {
      { enable_secure_boot = false, enable_integrity_monitoring = true },
    },
    guest_accelerator = config.machine_type == "g2-standard-8"
        and not config.guest_accelerator
        and { { type = "nvidia-l4", count = 1 } }
      or nil,
  })
  for _, key in ipairs {
    "guest_accelerator",
    "effective_taints",
    "confidential_nodes",
    "gcfs_config",
    "kubelet_config",
    "linux_node_config",
    "containerd_config",
    "windows_node_config",
    "workload_metadata_config",
  } do
    config[key] = config[key] or {}
  end
  for _, accelerator in ipairs(config.guest_accelerator) do
    fill_defaults(
      accelerator,
      { gpu_driver_installation_config = { { gpu_driver_version = "DEFAULT" } } }
    )
  end
end

local function complete_node_pool(pool)
  local node_count = pool.node_count or pool.initial_node_count
  fill_defaults(pool, {
    name = pool.name_prefix and pool.name_prefix .. "1",
    name_prefix = "",
    node_count = node_count,
    initial_node_count = node_count,
    version = "1.33.1-gke.1000",
    max_pods_per_node = 110,
    node_locations = { "us-central1-c" },
    instance_group_urls = {},
    managed_instance_group_urls = {},
    node_drain_config = {},
    network_config = { { pod_range = "pods", additional_node_network_configs = {} } },
    management = { { auto_repair = true, auto_upgrade = true } },
    upgrade_settings = { { strategy = "SURGE", max_surge = 1, max_unavailable = 0 } },
  })
  if pool.autoscaling[1] then
    fill_defaults(pool.autoscaling[1], { location_policy = "BALANCED" })
  end
  complete_node_config(pool.node_config[1])
end

local function complete_resource(resource, values)
  if resource.type == "google_container_node_pool" then return complete_node_pool(values) end
  values.project = "p"
  tablex.foreachi(values.node_pool or {}, complete_node_pool)
  tablex.foreachi(values.node_config or {}, complete_node_config)
end

-- Returns whether the plan's `change` gives a known value that differs from the state's. The
-- prepared state lacks some computed attributes, which every plan then marks as unknown.
local function has_known_difference(before, after, unknown)
  if unknown == true then return false end
  if type(before) ~= "table" and type(after) ~= "table" then
    local function normalize(value) return value ~= "" and value ~= 0 and value or nil end
    return normalize(before) ~= normalize(after)
  end
  before, after = before or {}, after or {}
  for key in pairs(tablex.union(before, after)) do
    if has_known_difference(before[key], after[key], unknown and unknown[key]) then return true end
  end
  return false
end

local function get_planned_action(change)
  if #change.actions == 2 then return "replace" end
  return has_known_difference(change.before, change.after, change.after_unknown) and "update"
    or "none"
end

describe("diff and OpenTofu", function()
  local planned_actions, changes_by_label, changed_fields = {}, {}, {}

  setup(function()
    local old_files = { ["main.tf"] = format_configuration "before" }
    local new_files = { ["main.tf"] = format_configuration "after" }
    local state_files = { ["terraform.tfstate"] = tofu.make_state(old_files, complete_resource) }
    local output =
      tofu.run_script(tablex.union(new_files, state_files), "init; plan; cat .terraform.lock.hcl")
    local plan, lock_file_offset = json.decode(output)
    for _, resource in ipairs(plan.resource_changes) do
      planned_actions[resource.name] = get_planned_action(resource.change)
    end
    -- accel reads the provider's version from the lock file.
    new_files[".terraform.lock.hcl"] = output:sub(lock_file_offset)
    for _, change in ipairs(support.run_diff(old_files, new_files).changes) do
      local label = change.address:match "case%d+"
      changes_by_label[label] = changes_by_label[label] or {}
      table.insert(changes_by_label[label], change)
      for _, field in ipairs(change.fields) do
        changed_fields[field.field] = true
      end
    end
  end)

  for index, case in ipairs(cases) do
    it("agree on " .. case.name, function()
      local action = support.get_worst_action(changes_by_label["case" .. index] or {})
      local expected_plan = case.plan or (action == "recreate-nodes" and "update" or action)
      assert.same({ expected_plan, case.action }, { planned_actions["case" .. index], action })
    end)
  end

  it("are compared on each field of the Terraform mapping that the provider has", function()
    local missing_fields = { additional_networks = not changed_fields.additional_networks or nil }
    for _, name in ipairs { "terraform/resources.c", "mapping.c", "node_settings.h" } do
      local source = assert(utils.readfile("csrc/providers/gke/dialects/" .. name))
      for id in source:gmatch '[^_]VALUE%("%w+", ([%u_]+)' do
        missing_fields[id:lower()] = not changed_fields[id:lower()] or nil
      end
    end
    -- One is only in google-beta, and the other is new in 7.34.
    assert.same({ beta_ssd_count = true, gpu_direct = true }, missing_fields)
  end)
end)
