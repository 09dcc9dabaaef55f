-- Changes to Terraform source, with the outcome that the google provider 7.33's schema and GKE's
-- documentation give. spec/conformance/replacement_spec.lua plans the same cases with OpenTofu.
--
-- A case has a name, an action ("none" for no change), the two versions, and optionally:
--   rules:  the ids of the expected findings about GKE changes
--   plan:   the plan's action, if it is not the one that corresponds to the action
--   lacks_schema: google 7.33 has no such argument
local terraform_cases = {}

local function format_gpu(settings, gpu_type, count)
  return ('guest_accelerator {\ntype = "%s"\ncount = %d\n%s\n}\n'):format(
    gpu_type or "nvidia-tesla-t4",
    count or 1,
    settings or ""
  )
end

local function format_sharing(strategy, client_count)
  return format_gpu(
    ('gpu_sharing_config {\ngpu_sharing_strategy = "%s"\nmax_shared_clients_per_gpu = %d\n}'):format(
      strategy,
      client_count
    )
  )
end

local function format_driver(version)
  return format_gpu(
    ('gpu_driver_installation_config {\ngpu_driver_version = "%s"\n}'):format(version)
  )
end

-- Returns a pool's arguments. `version` has optional snippets: `pool` for the top level and `config`
-- for node_config, and replacements for `name`, `size`, `machine` and `gpu`.
local function format_pool_body(version)
  local node_config = ("node_config {\n%s\n%s\n%s\n}"):format(
    version.machine == false and ""
      or ('machine_type = "%s"'):format(version.machine or "n1-standard-8"),
    version.gpu or format_gpu(),
    version.config or ""
  )
  return table.concat({
    version.name or 'name = "pool"',
    version.size or "node_count = 1",
    version.pool or "",
    version.omits_node_config and "" or node_config,
  }, "\n")
end

-- Returns the resource `label` for one version of a case. A version with `cluster_resource` is a
-- cluster with those arguments and the `inline` pools.
function terraform_cases.format_resource(label, version)
  if version.inline or version.cluster_resource then
    local lines = { version.cluster_resource or "" }
    for _, pool in ipairs(version.inline or {}) do
      table.insert(lines, "node_pool {\n" .. format_pool_body(pool) .. "\n}")
    end
    return ('resource "google_container_cluster" "%s" {\nname = "%s"\nlocation = "us-central1-a"\n%s\n}\n'):format(
      label,
      label,
      table.concat(lines, "\n")
    )
  end
  return ('resource "google_container_node_pool" "%s" {\ncluster = "%s"\nlocation = "%s"\n\z
    project = "%s"\n%s\n}\n'):format(
    label,
    version.cluster or label,
    version.location or "us-central1",
    version.project or "p",
    format_pool_body(version)
  )
end

local cases = {}
terraform_cases.list = cases

local function add_case(name, action, before, after, details)
  local case = details or {}
  case.name, case.action, case.before, case.after = name, action, before, after
  table.insert(cases, case)
end

-- Adds three cases for a setting in the snippet `key`: a new value, its addition and its removal.
-- `removal` is the action of the removal, or "retained". A `second_text` of false omits the first.
local function add_setting(key, name, action, removal, first_text, second_text, details)
  local function copy_details() return { lacks_schema = details and details.lacks_schema } end
  if second_text then
    add_case(
      "changing " .. name,
      action,
      { [key] = first_text },
      { [key] = second_text },
      copy_details()
    )
  end
  add_case("adding " .. name, action, {}, { [key] = first_text }, copy_details())
  local removal_details = copy_details()
  removal_details.rules = removal == "retained" and { "gke-removal-no-effect" } or nil
  add_case(
    "removing " .. name,
    removal == "retained" and "none" or removal,
    { [key] = first_text },
    {},
    removal_details
  )
end

local function add_argument(key, name, action, removal, first_value, second_value)
  add_setting(
    key,
    name,
    action,
    removal,
    name .. " = " .. first_value,
    second_value and name .. " = " .. second_value
  )
end

-- `path` is "block.argument".
local function add_block(key, path, action, removal, first_value, second_value, details)
  local function format_block(value)
    return value and ("%s {\n%s = %s\n}"):format(path:match "^[^.]*", path:match "[^.]*$", value)
  end
  add_setting(
    key,
    path,
    action,
    removal,
    format_block(first_value),
    format_block(second_value),
    details
  )
end

local REPLACE, RECREATE, UPDATE, RETAINED = "replace", "recreate-nodes", "update", "retained"
local NO_EFFECT, NOT_SENT = { "gke-removal-no-effect" }, { "gke-update-not-sent" }

-- Identity.
add_case("changing name", REPLACE, {}, { name = 'name = "other"' })
add_case(
  "changing name_prefix",
  REPLACE,
  { name = 'name_prefix = "a-"' },
  { name = 'name_prefix = "b-"' }
)
add_case("changing cluster", REPLACE, {}, { cluster = "other" })
add_case("changing location", REPLACE, {}, { location = "us-east1" })
add_case("changing project", REPLACE, {}, { project = "other" })

-- Machine and disks.
add_case("changing machine_type", RECREATE, {}, { machine = "n1-standard-16" })
add_case(
  "removing machine_type",
  "none",
  { gpu = "" },
  { gpu = "", machine = false },
  { rules = NO_EFFECT }
)
add_argument("config", "disk_type", RECREATE, RETAINED, '"pd-ssd"', '"pd-standard"')
add_argument("config", "disk_size_gb", RECREATE, RETAINED, "200", "300")
add_block("config", "boot_disk.size_gb", RECREATE, RETAINED, "200", "300")
add_block("config", "boot_disk.disk_type", RECREATE, RETAINED, '"pd-ssd"', '"pd-standard"')
add_argument("config", "image_type", RECREATE, RETAINED, '"UBUNTU_CONTAINERD"', '"COS_CONTAINERD"')
add_argument("pool", "version", RECREATE, RETAINED, '"1.33.4-gke.1000"', '"1.34.1-gke.1000"')
add_argument("config", "local_ssd_count", REPLACE, RETAINED, "1", "2")
add_case(
  "setting local_ssd_count to 0",
  REPLACE,
  { config = "local_ssd_count = 1" },
  { config = "local_ssd_count = 0" }
)
add_block(
  "config",
  "ephemeral_storage_local_ssd_config.local_ssd_count",
  REPLACE,
  REPLACE,
  "1",
  "2"
)
add_block("config", "local_nvme_ssd_block_config.local_ssd_count", REPLACE, REPLACE, "1", "2")
add_block(
  "config",
  "ephemeral_storage_config.local_ssd_count",
  REPLACE,
  REPLACE,
  "1",
  "2",
  { lacks_schema = true }
)

-- GPUs.
local OLDER_PROVIDER = { "gke-older-provider" }
local L4 = format_gpu(nil, "nvidia-l4")
local function make_partitioned_pool(size)
  return {
    machine = "a2-highgpu-1g",
    gpu = format_gpu(size and ('gpu_partition_size = "%s"'):format(size), "nvidia-tesla-a100"),
  }
end
add_case("changing the GPU type", REPLACE, {}, { gpu = format_gpu(nil, "nvidia-tesla-v100") })
add_case("changing the GPU count", REPLACE, {}, { gpu = format_gpu(nil, nil, 2) })
add_case(
  "removing a built-in GPU's block",
  "none",
  { machine = "g2-standard-8", gpu = L4 },
  { machine = "g2-standard-8", gpu = "" },
  { rules = NO_EFFECT }
)
add_case(
  "adding a built-in GPU's block",
  "none",
  { machine = "g2-standard-8", gpu = "" },
  { machine = "g2-standard-8", gpu = L4 }
)
add_case("adding guest_accelerator", REPLACE, { gpu = "" }, {})
add_case("removing guest_accelerator", "none", {}, { gpu = "" }, { rules = NO_EFFECT })
add_case(
  "removing a shared guest_accelerator",
  "none",
  { gpu = format_sharing("MPS", 2) },
  { gpu = "" },
  { rules = NO_EFFECT }
)
add_case(
  "removing guest_accelerator from a replaced pool",
  REPLACE,
  {},
  { gpu = "", config = "spot = true" }
)
add_case(
  "removing node_config",
  "none",
  { config = "spot = true" },
  { omits_node_config = true },
  { rules = NO_EFFECT }
)
add_case("setting the GPU count to 0", REPLACE, {}, { gpu = format_gpu(nil, nil, 0) })
add_case(
  "setting a built-in GPU's count to 0",
  REPLACE,
  { machine = "g2-standard-8", gpu = L4 },
  { machine = "g2-standard-8", gpu = format_gpu(nil, "nvidia-l4", 0) }
)
add_case(
  "adding a block with a GPU count of 0",
  "none",
  { gpu = "" },
  { gpu = format_gpu(nil, nil, 0) }
)
add_case(
  "changing gpu_partition_size",
  REPLACE,
  make_partitioned_pool "1g.5gb",
  make_partitioned_pool "2g.10gb"
)
add_case(
  "removing gpu_partition_size",
  REPLACE,
  make_partitioned_pool "1g.5gb",
  make_partitioned_pool()
)
for name, versions in pairs {
  ["changing gpu_sharing_strategy"] = {
    format_sharing("MPS", 2),
    format_sharing("TIME_SHARING", 2),
  },
  ["changing max_shared_clients_per_gpu"] = { format_sharing("MPS", 2), format_sharing("MPS", 4) },
  ["adding gpu_sharing_config"] = { format_gpu(), format_sharing("MPS", 2) },
  ["removing gpu_sharing_config"] = { format_sharing("MPS", 2), format_gpu() },
  ["changing gpu_driver_version"] = {
    format_driver "INSTALLATION_DISABLED",
    format_driver "LATEST",
  },
  ["adding the driver block"] = { format_gpu(), format_driver "LATEST" },
} do
  add_case(name, REPLACE, { gpu = versions[1] }, { gpu = versions[2] }, { rules = OLDER_PROVIDER })
end
add_case(
  "removing the driver block",
  "none",
  { gpu = format_driver "LATEST" },
  {},
  { rules = NO_EFFECT }
)
add_case(
  "changing g2-standard-8 to 16",
  RECREATE,
  { machine = "g2-standard-8", gpu = L4 },
  { machine = "g2-standard-16", gpu = L4 }
)
add_case(
  "changing g2-standard-8 to 24",
  REPLACE,
  { machine = "g2-standard-8", gpu = L4 },
  { machine = "g2-standard-24", gpu = format_gpu(nil, "nvidia-l4", 2) }
)
add_case(
  "changing g2-standard-8 to 24 without a block",
  RECREATE,
  { machine = "g2-standard-8", gpu = "" },
  { machine = "g2-standard-24", gpu = "" }
)
add_case(
  "adding gpudirect_strategy",
  "none",
  {},
  { config = 'gpudirect_strategy = "RDMA"' },
  { rules = NOT_SENT, lacks_schema = true }
)

-- Provisioning.
local function format_reservation(key, name)
  return ('reservation_affinity {\nconsume_reservation_type = "SPECIFIC_RESERVATION"\n\z
    key = "%s"\nvalues = ["%s"]\n}'):format(key, name)
end
local RESERVATION_KEY = "compute.googleapis.com/reservation-name"
add_argument("config", "spot", REPLACE, REPLACE, "true", "false")
add_argument("config", "preemptible", REPLACE, REPLACE, "true", "false")
add_argument("config", "flex_start", REPLACE, REPLACE, "true", "false")
add_argument("config", "max_run_duration", REPLACE, REPLACE, '"3600s"', '"7200s"')
add_block("pool", "queued_provisioning.enabled", REPLACE, REPLACE, "true", "false")
add_block(
  "config",
  "reservation_affinity.consume_reservation_type",
  REPLACE,
  REPLACE,
  '"NO_RESERVATION"',
  '"ANY_RESERVATION"'
)
add_setting(
  "config",
  "a reservation",
  REPLACE,
  REPLACE,
  format_reservation(RESERVATION_KEY, "a"),
  format_reservation(RESERVATION_KEY, "b")
)
add_case(
  "changing the reservation key",
  REPLACE,
  { config = format_reservation(RESERVATION_KEY, "a") },
  { config = format_reservation("other", "a") }
)
add_case(
  "adding a block for the default reservation affinity",
  REPLACE,
  {},
  { config = 'reservation_affinity {\nconsume_reservation_type = "ANY_RESERVATION"\n}' }
)
add_case(
  "adding a block that disables queued provisioning",
  REPLACE,
  {},
  { pool = "queued_provisioning {\nenabled = false\n}" }
)
local function format_placement(placement_type, name)
  return ('placement_policy {\ntype = "%s"\npolicy_name = "%s"\n}'):format(placement_type, name)
end
add_setting(
  "pool",
  "placement_policy",
  REPLACE,
  REPLACE,
  format_placement("COMPACT", "a"),
  format_placement("COMPACT", "b")
)
add_case(
  "adding compact placement",
  REPLACE,
  {},
  { pool = 'placement_policy {\ntype = "COMPACT"\n}' }
)
add_case(
  "changing the placement type alone",
  "none",
  { pool = format_placement("COMPACT", "a") },
  { pool = format_placement("", "a") },
  { rules = NOT_SENT, plan = UPDATE }
)

-- Identity of the nodes, labels and taints.
local SCOPE_PREFIX = "https://www.googleapis.com/auth/"
local function format_taint(value)
  return ('taint {\nkey = "team"\nvalue = "%s"\neffect = "NO_SCHEDULE"\n}'):format(value)
end
add_argument(
  "config",
  "service_account",
  REPLACE,
  RETAINED,
  '"a@p.iam.gserviceaccount.com"',
  '"b@p.iam.gserviceaccount.com"'
)
add_argument(
  "config",
  "oauth_scopes",
  REPLACE,
  RETAINED,
  ('["%scloud-platform"]'):format(SCOPE_PREFIX),
  ('["%sdevstorage.read_only"]'):format(SCOPE_PREFIX)
)
add_argument("config", "labels", UPDATE, RETAINED, '{ team = "a" }', '{ team = "b" }')
add_case(
  "removing one label",
  UPDATE,
  { config = 'labels = { a = "1", b = "2" }' },
  { config = 'labels = { a = "1" }' }
)
add_case("emptying labels", UPDATE, { config = 'labels = { a = "1" }' }, { config = "labels = {}" })
add_case(
  "emptying oauth_scopes",
  REPLACE,
  { config = 'oauth_scopes = ["cloud-platform"]' },
  { config = "oauth_scopes = []" }
)
add_case(
  "emptying node_locations",
  UPDATE,
  { pool = 'node_locations = ["us-central1-a"]' },
  { pool = "node_locations = []" }
)
add_case(
  "emptying service_account",
  "none",
  { config = 'service_account = "a@p.iam.gserviceaccount.com"' },
  { config = 'service_account = ""' },
  { rules = NO_EFFECT }
)
add_case(
  "emptying version",
  "none",
  { pool = 'version = "1.33.4-gke.1000"' },
  { pool = 'version = ""' },
  { rules = NO_EFFECT }
)
add_setting("config", "taint", UPDATE, UPDATE, format_taint "a", format_taint "b")

-- Size.
local function make_autoscaled_pool(arguments, initial_count)
  return {
    size = ("initial_node_count = %d"):format(initial_count or 1),
    pool = "autoscaling {\n" .. arguments:gsub(", ", "\n") .. "\n}",
  }
end
local ZONE_RANGE, TOTAL_RANGE =
  "min_node_count = 1, max_node_count = 4", "total_min_node_count = 1, total_max_node_count = 4"
add_argument(
  "pool",
  "node_locations",
  UPDATE,
  RETAINED,
  '["us-central1-a"]',
  '["us-central1-a", "us-central1-b"]'
)
add_case("changing node_count", UPDATE, {}, { size = "node_count = 2" })
add_case("setting node_count to 0", UPDATE, {}, { size = "node_count = 0" })
add_case("removing node_count", "none", {}, { size = "" }, { rules = NO_EFFECT })
add_case(
  "changing initial_node_count",
  REPLACE,
  { size = "initial_node_count = 1" },
  { size = "initial_node_count = 2" }
)
add_case(
  "setting initial_node_count to 0",
  REPLACE,
  make_autoscaled_pool(ZONE_RANGE),
  make_autoscaled_pool(ZONE_RANGE, 0)
)
add_case(
  "replacing initial_node_count with node_count",
  UPDATE,
  { size = "initial_node_count = 1" },
  { size = "node_count = 2" }
)
add_case("adding autoscaling", UPDATE, {}, make_autoscaled_pool(ZONE_RANGE))
add_case(
  "adding autoscaling with another initial count",
  REPLACE,
  {},
  make_autoscaled_pool(ZONE_RANGE, 2)
)
add_case("removing autoscaling", UPDATE, make_autoscaled_pool(ZONE_RANGE), {})
for _, range in ipairs { ZONE_RANGE, TOTAL_RANGE } do
  add_case(
    "changing " .. range,
    UPDATE,
    make_autoscaled_pool(range),
    make_autoscaled_pool((range:gsub("1", "2"):gsub("4", "8")))
  )
end
local ANY_POLICY = ZONE_RANGE .. ', location_policy = "ANY"'
add_case(
  "adding location_policy",
  UPDATE,
  make_autoscaled_pool(ZONE_RANGE),
  make_autoscaled_pool(ANY_POLICY)
)
add_case(
  "removing location_policy",
  "none",
  make_autoscaled_pool(ANY_POLICY),
  make_autoscaled_pool(ZONE_RANGE),
  { rules = NO_EFFECT }
)

-- Maintenance, security and networks.
add_block("pool", "management.auto_repair", UPDATE, RETAINED, "false", "true")
add_case(
  "removing auto_repair from its block",
  UPDATE,
  { pool = "management {\nauto_repair = false\n}" },
  { pool = "management {\nauto_upgrade = true\n}" }
)
add_block("pool", "upgrade_settings.max_surge", UPDATE, RETAINED, "2", "3")
add_block("pool", "upgrade_settings.max_unavailable", UPDATE, RETAINED, "1", "2")
add_block("pool", "upgrade_settings.strategy", UPDATE, RETAINED, '"BLUE_GREEN"', '"SURGE"')
add_block("config", "confidential_nodes.enabled", RECREATE, RETAINED, "true", "false")
local function format_confidential(instance_type)
  return ('confidential_nodes {\nenabled = true\nconfidential_instance_type = "%s"\n}'):format(
    instance_type
  )
end
add_setting(
  "config",
  "confidential_instance_type",
  REPLACE,
  RETAINED,
  format_confidential "TDX",
  format_confidential "SEV_SNP"
)
add_block("config", "sandbox_config.type", REPLACE, REPLACE, '"GVISOR"')
add_block(
  "config",
  "shielded_instance_config.enable_secure_boot",
  REPLACE,
  RETAINED,
  "true",
  "false"
)
add_block(
  "config",
  "shielded_instance_config.enable_integrity_monitoring",
  REPLACE,
  RETAINED,
  "false",
  "true"
)
add_case(
  "removing enable_secure_boot from its block",
  REPLACE,
  { config = "shielded_instance_config {\nenable_secure_boot = true\n}" },
  { config = "shielded_instance_config {\nenable_integrity_monitoring = true\n}" }
)
add_block("config", "gvnic.enabled", RECREATE, RECREATE, "true", "false")
add_block("config", "fast_socket.enabled", RECREATE, RECREATE, "true", "false")
local function format_network(name)
  return ('network_config {\nadditional_node_network_configs {\nnetwork = "%s"\nsubnetwork = "%s"\n}\n}'):format(
    name,
    name
  )
end
add_setting(
  "pool",
  "an additional network",
  REPLACE,
  REPLACE,
  format_network "a",
  format_network "b"
)

-- Native settings.
add_argument("config", "resource_labels", RECREATE, RECREATE, '{ team = "a" }', '{ team = "b" }')
add_argument("config", "tags", UPDATE, UPDATE, '["a"]', '["b"]')
add_argument("config", "metadata", REPLACE, RETAINED, '{ a = "1" }', '{ a = "2" }')
add_argument(
  "config",
  "min_cpu_platform",
  REPLACE,
  RETAINED,
  '"Intel Skylake"',
  '"Intel Broadwell"'
)
add_argument("config", "boot_disk_kms_key", REPLACE, REPLACE, '"a"', '"b"')
add_argument("pool", "max_pods_per_node", REPLACE, RETAINED, "32", "64")
add_block("config", "advanced_machine_features.threads_per_core", REPLACE, REPLACE, "1", "2")
add_block("config", "gcfs_config.enabled", RECREATE, RETAINED, "true", "false")
add_block("config", "kubelet_config.cpu_manager_policy", RECREATE, RETAINED, '"static"', '"none"')
local function format_hugepages(count)
  return ("linux_node_config {\nhugepages_config {\nhugepage_size_2m = %d\nhugepage_size_1g = 1\n}\n}"):format(
    count
  )
end
add_setting(
  "config",
  "hugepages_config",
  RECREATE,
  RETAINED,
  format_hugepages(1),
  format_hugepages(2)
)

-- Spellings of the same pool.
add_case(
  "changing the case of image_type",
  "none",
  { config = 'image_type = "UBUNTU_CONTAINERD"' },
  { config = 'image_type = "ubuntu_containerd"' }
)
local LINKED_GPU =
  format_gpu(nil, "projects/p/zones/us-central1-a/acceleratorTypes/nvidia-tesla-t4")
add_case("writing a GPU type's self link as a name", "none", { gpu = LINKED_GPU }, {})
add_case("writing a GPU type's name as a self link", REPLACE, {}, { gpu = LINKED_GPU })
add_case(
  "reordering node_locations",
  "none",
  { pool = 'node_locations = ["us-central1-a", "us-central1-b"]' },
  { pool = 'node_locations = ["us-central1-b", "us-central1-a"]' }
)
add_case(
  "writing a scope as an alias",
  "none",
  { config = ('oauth_scopes = ["%scloud-platform"]'):format(SCOPE_PREFIX) },
  { config = 'oauth_scopes = ["cloud-platform"]' }
)
add_case("stating the defaults", "none", {}, {
  gpu = format_driver "DEFAULT",
  pool = 'max_pods_per_node = 110\nmanagement {\nauto_repair = true\nauto_upgrade = true\n\z
    }\nupgrade_settings {\nstrategy = "SURGE"\nmax_surge = 1\nmax_unavailable = 0\n}',
  config = 'image_type = "COS_CONTAINERD"\ndisk_type = "pd-balanced"\ndisk_size_gb = 100\n\z
    spot = false\nservice_account = "default"\nshielded_instance_config {\nenable_integrity_monitoring = true\n}',
})

-- lifecycle.
local IGNORED = { "gke-change-ignored" }
local function format_ignore(traversals)
  return ("lifecycle {\nignore_changes = %s\n}"):format(traversals)
end
add_case(
  "ignoring initial_node_count",
  "none",
  { size = "initial_node_count = 1" },
  { size = "initial_node_count = 2", pool = format_ignore "[initial_node_count]" },
  { rules = IGNORED }
)
add_case(
  "ignoring another argument",
  UPDATE,
  {},
  { size = "node_count = 2", pool = format_ignore "[initial_node_count]" }
)
add_case(
  "ignoring node_config",
  "none",
  {},
  { config = "spot = true", pool = format_ignore "[node_config]" },
  { rules = IGNORED }
)
add_case(
  "ignoring all arguments",
  "none",
  {},
  { config = "spot = true", pool = format_ignore "all" },
  { rules = IGNORED }
)
add_case(
  "ignoring the GPUs",
  "none",
  {},
  { gpu = format_gpu(nil, nil, 2), pool = format_ignore "[node_config[0].guest_accelerator]" },
  { rules = IGNORED }
)
local IGNORE_LABEL = format_ignore '[node_config[0].labels["a"]]'
add_case(
  "ignoring the changed label",
  "none",
  { config = 'labels = { a = "1" }' },
  { config = 'labels = { a = "2" }', pool = IGNORE_LABEL },
  { rules = IGNORED }
)
add_case(
  "ignoring another label",
  UPDATE,
  { config = 'labels = { a = "1", b = "1" }' },
  { config = 'labels = { a = "1", b = "2" }', pool = IGNORE_LABEL }
)

-- Pools that their cluster declares.
local CLUSTER_REPLACED = { "gke-cluster-replaced" }
local FIRST, SECOND = { name = 'name = "first"' }, { name = 'name = "second"' }
local function make_default_pool(config)
  return {
    cluster_resource = ("initial_node_count = 1\nnode_config {\n%s%s\n}"):format(
      format_gpu(),
      config
    ),
  }
end
local N1 = 'machine_type = "n1-standard-8"\n'
add_case(
  "replacing an inline pool",
  REPLACE,
  { inline = { {} } },
  { inline = { { config = "spot = true" } } },
  { rules = CLUSTER_REPLACED }
)
add_case(
  "relabelling an inline pool",
  UPDATE,
  { inline = { {} } },
  { inline = { { config = 'labels = { a = "1" }' } } }
)
add_case(
  "changing an inline pool's machine",
  "none",
  { inline = { {} } },
  { inline = { { machine = "n1-standard-16" } } },
  { rules = NOT_SENT, plan = UPDATE }
)
add_case(
  "changing an inline pool's disk",
  "none",
  { inline = { {} } },
  { inline = { { config = "disk_size_gb = 200" } } },
  { rules = NOT_SENT, plan = UPDATE }
)
add_case(
  "adding an inline pool",
  REPLACE,
  { inline = { FIRST } },
  { inline = { FIRST, SECOND } },
  { rules = CLUSTER_REPLACED }
)
add_case(
  "prepending an inline pool",
  REPLACE,
  { inline = { FIRST } },
  { inline = { SECOND, FIRST } },
  { rules = CLUSTER_REPLACED }
)
add_case(
  "removing an inline pool",
  REPLACE,
  { inline = { FIRST, SECOND } },
  { inline = { FIRST } },
  { rules = CLUSTER_REPLACED }
)
add_case(
  "removing the only inline pool",
  "none",
  { inline = { FIRST } },
  { inline = {} },
  { rules = NO_EFFECT }
)
add_case(
  "reordering inline pools",
  REPLACE,
  { inline = { FIRST, SECOND } },
  { inline = { SECOND, FIRST } },
  { rules = CLUSTER_REPLACED }
)
add_case(
  "adding an ignored inline pool",
  "none",
  { inline = { FIRST } },
  { inline = { FIRST, SECOND }, cluster_resource = format_ignore "[node_pool]" },
  { rules = IGNORED }
)
add_case(
  "adding the first inline pool",
  "create",
  { cluster_resource = "initial_node_count = 1" },
  { inline = { FIRST }, cluster_resource = "initial_node_count = 1" },
  { rules = CLUSTER_REPLACED, plan = REPLACE }
)
add_case(
  "replacing a default pool without GPUs",
  REPLACE,
  { cluster_resource = "node_config {\nspot = false\n}" },
  { cluster_resource = "node_config {\nspot = true\n}" },
  { rules = CLUSTER_REPLACED }
)
add_case(
  "naming the cluster by its id",
  REPLACE,
  { cluster = "c" },
  { cluster = "projects/p/locations/us-central1/clusters/c" }
)
local RANGES, CIDR = "ip_allocation_policy {\n%s\n}", '"10.%d.0.0/20"'
for _, case in ipairs {
  { 'network = "n%d"' },
  { 'subnetwork = "s%d"' },
  { 'description = "d%d"' },
  { "cluster_ipv4_cidr = " .. CIDR },
  { "networking_mode = %q", "ROUTES", "VPC_NATIVE" },
  { "datapath_provider = %q", "LEGACY_DATAPATH", "ADVANCED_DATAPATH" },
  { "default_max_pods_per_node = %d", 32, 64 },
  { "enable_kubernetes_alpha = %s", false, true },
  { RANGES:format("cluster_ipv4_cidr_block = " .. CIDR) },
  { RANGES:format("services_ipv4_cidr_block = " .. CIDR) },
  { RANGES:format 'cluster_secondary_range_name = "r%d"' },
  { RANGES:format 'services_secondary_range_name = "r%d"' },
  { 'private_cluster_config {\nmaster_ipv4_cidr_block = "10.%d.0.0/28"\n}' },
} do
  local template, before, after = case[1], case[2], case[3]
  if after == nil then
    before, after = 1, 2
  end
  add_case(
    "changing a cluster's " .. template:match "([%w_]+) =",
    REPLACE,
    { cluster_resource = template:format(before) },
    { cluster_resource = template:format(after) },
    { rules = CLUSTER_REPLACED }
  )
end
add_case(
  "replacing the default pool",
  REPLACE,
  make_default_pool(N1),
  make_default_pool(N1 .. "spot = true"),
  { rules = CLUSTER_REPLACED }
)
add_case(
  "changing the default pool's machine",
  RECREATE,
  make_default_pool(N1),
  make_default_pool 'machine_type = "n1-standard-16"'
)

return terraform_cases
