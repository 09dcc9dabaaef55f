-- Writes one node pool in every GKE dialect, independently of accel's renderers, so that a spec can
-- state a rule's case once.
--
-- A pool is a map of the keys of SETTINGS, with values as the API spells them. To support another
-- setting, add its row.
local assert = require "luassert"
local cases = require "spec.support.cases"
local check = require "spec.support.check"
local convert = require "spec.support.convert"
local json = require "dkjson"
local tablex = require "pl.tablex"

local pool_dialects = {}

local function get_sorted_keys(map)
  local keys = tablex.keys(map)
  table.sort(keys)
  return keys
end

local function translate(spellings)
  return function(value) return spellings[value] or value end
end
local function join_list(list) return table.concat(list, ",") end
local function to_kebab_case(text) return (text:lower():gsub("_", "-")) end

local translate_affinity = translate {
  NO_RESERVATION = "none",
  ANY_RESERVATION = "any",
  SPECIFIC_RESERVATION = "specific",
}
local translate_class_affinity = translate {
  NO_RESERVATION = "None",
  ANY_RESERVATION = "AnyBestEffort",
  SPECIFIC_RESERVATION = "Specific",
}

local function format_labels(labels)
  local items = {}
  for i, key in ipairs(get_sorted_keys(labels)) do
    items[i] = key .. "=" .. labels[key]
  end
  return join_list(items)
end

-- A case gives a taint's key and value; its effect is always NoSchedule.
local function add_effect(effect)
  return function(taint) return { { key = taint.key, value = taint.value, effect = effect } } end
end

local function format_count(count) return "count=" .. count end

-- Returns a conversion from a count to a list of that many copies of `item`.
local function repeat_item(item)
  return function(count) return tablex.new(count, item) end
end

-- Each row gives a setting's dotted path, or flag, in each dialect that has it. A table is
-- { path, conversion }, and false means that the dialect needs no key for the setting.
local SETTINGS = {
  name = {
    api = "name",
    terraform = "name",
    module = "name",
    connector = "resourceID",
    lua = "name",
    gcloud = false,
  },
  name_prefix = { terraform = "name_prefix", connector = "namePrefix" },
  machine = {
    api = "config.machineType",
    terraform = "node_config.machine_type",
    module = "machine_type",
    connector = "nodeConfig.machineType",
    class = "machineType",
    gcloud = "machine-type",
    lua = "machine",
  },
  gpu = {
    api = {
      "config.accelerators",
      function(gpu) return { { acceleratorType = gpu[2], acceleratorCount = gpu[1] } } end,
    },
    terraform = {
      "node_config.guest_accelerator",
      function(gpu) return { type = gpu[2], count = gpu[1] } end,
    },
    connector = {
      "nodeConfig.guestAccelerator",
      function(gpu) return { { type = gpu[2], count = gpu[1] } } end,
    },
    class = { "gpu", function(gpu) return { type = gpu[2], count = gpu[1] } end },
    gcloud = { "accelerator", function(gpu) return ("type=%s,count=%d"):format(gpu[2], gpu[1]) end },
    module = false,
    lua = false,
  },
  disk_type = {
    api = "config.diskType",
    terraform = "node_config.disk_type",
    module = "disk_type",
    connector = "nodeConfig.diskType",
    class = "storage.bootDiskType",
    gcloud = "disk-type",
    lua = "disk.type",
  },
  version = {
    api = "version",
    terraform = "version",
    connector = "version",
    gcloud = "node-version",
    lua = "version",
  },
  zones = {
    api = "locations",
    terraform = "node_locations",
    module = { "node_locations", join_list },
    connector = "nodeLocations",
    class = "location.zones",
    gcloud = { "node-locations", join_list },
    lua = "zones",
  },
  initial_nodes = {
    api = "initialNodeCount",
    terraform = "initial_node_count",
    module = "initial_node_count",
    connector = "initialNodeCount",
    gcloud = "num-nodes",
    lua = "initial_nodes",
  },
  autoscaling = {
    api = "autoscaling.enabled",
    module = "autoscaling",
    gcloud = "enable-autoscaling",
    terraform = false,
    connector = false,
    lua = false,
  },
  min_nodes = {
    api = "autoscaling.totalMinNodeCount",
    terraform = "autoscaling.total_min_node_count",
    module = "total_min_count",
    connector = "autoscaling.totalMinNodeCount",
    gcloud = "total-min-nodes",
    lua = "nodes.min",
  },
  max_nodes = {
    api = "autoscaling.totalMaxNodeCount",
    terraform = "autoscaling.total_max_node_count",
    module = "total_max_count",
    connector = "autoscaling.totalMaxNodeCount",
    gcloud = "total-max-nodes",
    lua = "nodes.max",
  },
  location_policy = {
    api = "autoscaling.locationPolicy",
    terraform = "autoscaling.location_policy",
    module = "location_policy",
    connector = "autoscaling.locationPolicy",
    gcloud = "location-policy",
    lua = { "location_policy", string.lower },
  },
  spot = {
    api = "config.spot",
    terraform = "node_config.spot",
    module = "spot",
    connector = "nodeConfig.spot",
    class = "spot",
    gcloud = "spot",
    lua = "spot",
  },
  preemptible = {
    api = "config.preemptible",
    terraform = "node_config.preemptible",
    module = "preemptible",
    connector = "nodeConfig.preemptible",
    gcloud = "preemptible",
    lua = "preemptible",
  },
  flex_start = {
    api = "config.flexStart",
    terraform = "node_config.flex_start",
    module = "flex_start",
    class = "flexStart.enabled",
    gcloud = "flex-start",
    lua = "flex_start",
  },
  queued = {
    api = "queuedProvisioning.enabled",
    terraform = "queued_provisioning.enabled",
    module = "queued_provisioning",
    connector = "queuedProvisioning.enabled",
    gcloud = "enable-queued-provisioning",
    lua = "queued",
  },
  affinity = {
    api = "config.reservationAffinity.consumeReservationType",
    terraform = "node_config.reservation_affinity.consume_reservation_type",
    module = "consume_reservation_type",
    connector = "nodeConfig.reservationAffinity.consumeReservationType",
    class = { "reservations.affinity", translate_class_affinity },
    gcloud = { "reservation-affinity", translate_affinity },
    lua = { "reservation.type", translate_affinity },
  },
  reservations = {
    api = "config.reservationAffinity.values",
    terraform = "node_config.reservation_affinity.values",
    module = { "reservation_affinity_values", join_list },
    connector = "nodeConfig.reservationAffinity.values",
    class = { "reservations.specific", function(names) return { { name = names[1] } } end },
    gcloud = { "reservation", join_list },
    lua = "reservation.names",
  },
  auto_repair = {
    api = "management.autoRepair",
    terraform = "management.auto_repair",
    module = "auto_repair",
    connector = "management.autoRepair",
    gcloud = "enable-autorepair",
    lua = "auto_repair",
  },
  duration = {
    api = "config.maxRunDuration",
    terraform = "node_config.max_run_duration",
    module = "max_run_duration",
    gcloud = "max-run-duration",
    lua = "max_run_duration",
  },
  -- A ComputeClass has a number instead of a duration string.
  duration_seconds = { class = "maxRunDurationSeconds" },
  placement = {
    api = "placementPolicy.type",
    terraform = "placement_policy.type",
    module = "placement_policy",
    connector = "placementPolicy.type",
    gcloud = "placement-type",
    lua = { "placement.type", string.lower },
  },
  policy = {
    api = "placementPolicy.policyName",
    terraform = "placement_policy.policy_name",
    module = "policy_name",
    connector = "placementPolicy.policyNameRef.external",
    class = "placement.policyName",
    gcloud = "placement-policy",
    lua = "placement.policy",
  },
  -- Only BLUE_GREEN.
  upgrade = {
    api = "upgradeSettings.strategy",
    terraform = "upgrade_settings.strategy",
    module = "strategy",
    connector = "upgradeSettings.strategy",
    gcloud = { "enable-blue-green-upgrade", function() return true end },
    lua = { "upgrade.strategy", to_kebab_case },
  },
  disk_size = {
    class = "storage.bootDiskSize",
    api = "config.diskSizeGb",
    terraform = "node_config.disk_size_gb",
    module = "disk_size_gb",
    connector = "nodeConfig.diskSizeGb",
    gcloud = "disk-size",
    lua = "disk.size",
  },
  image = {
    class = { "nodePoolConfig.imageType", string.lower },
    api = "config.imageType",
    terraform = "node_config.image_type",
    module = "image_type",
    connector = "nodeConfig.imageType",
    gcloud = "image-type",
    lua = "image",
  },
  scsi_ssds = {
    api = "config.localSsdCount",
    terraform = "node_config.local_ssd_count",
    module = "local_ssd_count",
    connector = "nodeConfig.localSsdCount",
    gcloud = "local-ssd-count",
    lua = "local_ssd.scsi",
  },
  ephemeral_ssds = {
    class = "storage.localSSDCount",
    api = "config.ephemeralStorageLocalSsdConfig.localSsdCount",
    terraform = "node_config.ephemeral_storage_local_ssd_config.local_ssd_count",
    module = "local_ssd_ephemeral_storage_count",
    connector = "nodeConfig.ephemeralStorageLocalSsdConfig.localSsdCount",
    gcloud = { "ephemeral-storage-local-ssd", format_count },
    lua = "local_ssd.ephemeral",
  },
  block_ssds = {
    api = "config.localNvmeSsdBlockConfig.localSsdCount",
    terraform = "node_config.local_nvme_ssd_block_config.local_ssd_count",
    module = "local_nvme_ssd_count",
    connector = "nodeConfig.localNvmeSsdBlockConfig.localSsdCount",
    gcloud = { "local-nvme-ssd-block", format_count },
    lua = "local_ssd.block",
  },
  confidential = {
    api = "config.confidentialNodes.enabled",
    terraform = "node_config.confidential_nodes.enabled",
    module = "enable_confidential_nodes",
    connector = "nodeConfig.confidentialNodes.enabled",
    gcloud = "enable-confidential-nodes",
    lua = "confidential",
  },
  confidential_type = {
    class = "nodePoolConfig.confidentialNodeType",

    api = "config.confidentialNodes.confidentialInstanceType",
    terraform = "node_config.confidential_nodes.confidential_instance_type",
    module = "confidential_instance_type",
    connector = "nodeConfig.confidentialNodes.confidentialInstanceType",
    gcloud = { "confidential-node-type", string.lower },
    lua = { "confidential_type", to_kebab_case },
  },
  secure_boot = {
    api = "config.shieldedInstanceConfig.enableSecureBoot",
    terraform = "node_config.shielded_instance_config.enable_secure_boot",
    module = "enable_secure_boot",
    connector = "nodeConfig.shieldedInstanceConfig.enableSecureBoot",
    gcloud = "shielded-secure-boot",
    lua = "secure_boot",
  },
  integrity_monitoring = {
    api = "config.shieldedInstanceConfig.enableIntegrityMonitoring",
    terraform = "node_config.shielded_instance_config.enable_integrity_monitoring",
    module = "enable_integrity_monitoring",
    connector = "nodeConfig.shieldedInstanceConfig.enableIntegrityMonitoring",
    gcloud = "shielded-integrity-monitoring",
    lua = "integrity_monitoring",
  },
  gvnic = {
    api = "config.gvnic.enabled",
    terraform = "node_config.gvnic.enabled",
    module = "enable_gvnic",
    connector = "nodeConfig.gvnic.enabled",
    gcloud = "enable-gvnic",
    lua = "gvnic",
  },
  fast_socket = {
    api = "config.fastSocket.enabled",
    terraform = "node_config.fast_socket.enabled",
    module = "enable_fast_socket",
    connector = "nodeConfig.fastSocket.enabled",
    gcloud = "enable-fast-socket",
    lua = "fast_socket",
  },
  sandbox = {
    class = { "nodePoolConfig.sandbox.type", string.lower },
    api = "config.sandboxConfig.type",
    terraform = "node_config.sandbox_config.type",
    module = { "sandbox_enabled", function() return true end },
    connector = { "nodeConfig.sandboxConfig.sandboxType", string.lower },
    gcloud = { "sandbox", function(sandbox) return "type=" .. sandbox:lower() end },
    lua = { "sandbox", string.lower },
  },
  -- add_time_sharing adds it to the accelerator.
  time_shared_clients = {
    api = false,
    terraform = false,
    module = false,
    connector = false,
    class = false,
    gcloud = false,
    lua = false,
  },
  -- The number of additional networks.
  networks = {
    api = {
      "networkConfig.additionalNodeNetworkConfigs",
      repeat_item { network = "n", subnetwork = "s" },
    },
    terraform = {
      "network_config.additional_node_network_configs",
      repeat_item { network = "n", subnetwork = "s" },
    },
    connector = {
      "networkConfig.additionalNodeNetworkConfigs",
      repeat_item { networkRef = { name = "n" }, subnetworkRef = { name = "s" } },
    },
    gcloud = { "additional-node-network", repeat_item "network=n,subnetwork=s" },
    lua = { "networks", repeat_item { network = "n", subnetwork = "s" } },
  },
  labels = {
    api = "config.labels",
    terraform = "node_config.labels",
    module = false,
    connector = "nodeConfig.labels",
    class = "nodeLabels",
    gcloud = { "node-labels", format_labels },
    lua = "labels",
  },
  taint = {
    api = { "config.taints", add_effect "NO_SCHEDULE" },
    terraform = { "node_config.taint", add_effect "NO_SCHEDULE" },
    module = false,
    connector = { "nodeConfig.taint", add_effect "NO_SCHEDULE" },
    class = { "taints", add_effect "NoSchedule" },
    gcloud = {
      "node-taints",
      function(taint) return ("%s=%s:NoSchedule"):format(taint.key, taint.value) end,
    },
    lua = { "taints", add_effect "NoSchedule" },
  },
}

local function set_path(tree, path, value)
  for key in path:gmatch "([^.]+)%." do
    tree[key] = tree[key] or {}
    tree = tree[key]
  end
  tree[path:match "[^.]+$"] = value
end

local function add_time_sharing(tree, dialect, clients)
  local sharing = { gpuSharingStrategy = "TIME_SHARING", maxSharedClientsPerGpu = clients }
  local snake_case_sharing =
    { gpu_sharing_strategy = "TIME_SHARING", max_shared_clients_per_gpu = clients }
  if dialect == "api" then
    tree.config.accelerators[1].gpuSharingConfig = sharing
  elseif dialect == "connector" then
    tree.nodeConfig.guestAccelerator[1].gpuSharingConfig = sharing
  elseif dialect == "class" then
    tree.gpu.gpuSharing = { sharingStrategy = "TIME_SHARING", maxSharedClientsPerGPU = clients }
  elseif dialect == "terraform" then
    tree.node_config.guest_accelerator.gpu_sharing_config = snake_case_sharing
  elseif dialect == "module" then
    tablex.update(tree, snake_case_sharing)
  elseif dialect == "gcloud" then
    tree.accelerator = tree.accelerator .. ",max-shared-clients-per-gpu=" .. clients
  else
    tree.sharing = { strategy = "time-sharing", clients = clients }
  end
end

-- Returns `pool` as a tree of the dialect's keys, or nil if the dialect lacks one of its settings.
local function build_tree(pool, dialect)
  if dialect == "plan" then dialect = "terraform" end
  local tree = {}
  for setting, value in pairs(pool) do
    local spelling = assert(SETTINGS[setting], setting)[dialect]
    if spelling == nil then return nil end
    if type(spelling) == "table" then
      set_path(tree, spelling[1], spelling[2](value))
    elseif spelling then
      set_path(tree, spelling, value)
    end
  end
  if pool.time_shared_clients then add_time_sharing(tree, dialect, pool.time_shared_clients) end
  return tree
end

-- Formats a literal. `key_format` and `list_format` select HCL or Lua.
local function format_literal(value, key_format, list_format)
  if type(value) ~= "table" then return json.encode(value) end
  local items = {}
  for i, key in ipairs(get_sorted_keys(value)) do
    items[i] = (value[1] and "" or key_format:format(key))
      .. format_literal(value[key], key_format, list_format)
  end
  return (value[1] and list_format or "{ %s }"):format(table.concat(items, ", "))
end
local function format_hcl(value) return format_literal(value, "%q = ", "[%s]") end

local function is_block(key, value)
  return type(value) == "table" and not value[1] and key ~= "labels"
end

-- Returns `body` as a plan has it: each block is a list.
local function convert_to_plan_values(body)
  return tablex.pairmap(
    function(key, value)
      return is_block(key, value) and { convert_to_plan_values(value) } or value, key
    end,
    body
  )
end

local function format_hcl_block(header, body)
  local lines = { header .. " {" }
  for _, key in ipairs(get_sorted_keys(body)) do
    local is_repeated = key == "taint" or key == "additional_node_network_configs"
    for _, value in ipairs(is_repeated and body[key] or { body[key] }) do
      lines[#lines + 1] = is_block(key, value) and format_hcl_block(key, value)
        or key .. " = " .. format_hcl(value)
    end
  end
  return table.concat(lines, "\n") .. "\n}"
end

-- Each writer returns a file's name and content.
local writers = {}

function writers.api(tree) return "pool.json", json.encode(tablex.update({ name = "gpu" }, tree)) end

local function add_resource_identity(tree)
  tree.cluster, tree.name = "main", tree.name or not tree.name_prefix and "gpu" or nil
  return tree
end

function writers.terraform(tree)
  local header = 'resource "google_container_node_pool" "gpu"'
  return "main.tf", format_hcl_block(header, add_resource_identity(tree))
end

function writers.plan(tree)
  local values = convert_to_plan_values(add_resource_identity(tree))
  local change = {
    address = "google_container_node_pool.gpu",
    mode = "managed",
    type = "google_container_node_pool",
    name = "gpu",
    change = { actions = { "create" }, after = values },
  }
  return "plan.json", json.encode { format_version = "1.2", resource_changes = { change } }
end

function writers.module(tree, pool)
  local defaults = { name = "gpu", disk_type = "pd-balanced", autoscaling = false }
  tree.accelerator_count, tree.accelerator_type = table.unpack(pool.gpu)
  return "main.tf",
    format_hcl_block('module "gke"', {
      source = "terraform-google-modules/kubernetes-engine/google",
      node_pools = { tablex.update(defaults, tree) },
    }):gsub("}$", function()
      local taints = pool.taint and add_effect "NO_SCHEDULE"(pool.taint)
      return (
        pool.labels and "node_pools_labels = " .. format_hcl { all = pool.labels } .. "\n" or ""
      )
        .. (taints and "node_pools_taints = " .. format_hcl { all = taints } .. "\n" or "")
        .. "}"
    end)
end

function writers.connector(tree)
  return "pool.yaml",
    convert.to_yaml {
      apiVersion = "container.cnrm.cloud.google.com/v1beta1",
      kind = "ContainerNodePool",
      metadata = { name = "gpu" },
      spec = tablex.update({ clusterRef = { name = "main" }, location = "us-central1" }, tree),
    }
end

function writers.class(tree)
  local node_pool_config = tree.nodePoolConfig
  tree.nodePoolConfig = nil
  if node_pool_config and node_pool_config.confidentialNodeType then
    tree.location = { zones = { "us-central1-a" } }
  end
  return "class.yaml",
    convert.to_yaml {
      apiVersion = "cloud.google.com/v1",
      kind = "ComputeClass",
      metadata = { name = "gpu" },
      spec = { nodePoolConfig = node_pool_config, priorities = { tree } },
    }
end

function writers.gcloud(tree, pool)
  local words = { "gcloud container node-pools create", pool.name or "gpu", "--cluster=main" }
  for _, flag in ipairs(get_sorted_keys(tree)) do
    for _, value in ipairs(type(tree[flag]) == "table" and tree[flag] or { tree[flag] }) do
      local format = value == true and "--%s" or value == false and "--no-%s" or "--%s='%s'"
      words[#words + 1] = format:format(flag, value)
    end
  end
  return "create.sh", table.concat(words, " ") .. "\n"
end

function writers.lua(tree, pool)
  tree.name, tree.count, tree.gpu = tree.name or "gpu", table.unpack(pool.gpu)
  return "pool.accel.lua",
    'return require("accel").gke.pool ' .. format_literal(tree, "[%q] = ", "{ %s }")
end

local DEFAULT_POOL = { machine = "g2-standard-8", gpu = { 1, "nvidia-l4" } }

--- Returns a pool with the settings of all of the arguments. Later ones take precedence.
function pool_dialects.merge_settings(...) return tablex.reduce(tablex.update, { ... }, {}) end

local function list_findings(result, note_rule)
  local summaries = cases.list_errors_and_warnings(result.findings)
  for _, finding in ipairs(result.findings) do
    if finding.severity == "note" and finding.rule == note_rule then
      table.insert(summaries, "note " .. note_rule)
    end
  end
  return summaries
end

--- Returns { name, content } of the file for `pool` in each dialect that can express it.
function pool_dialects.write_files(pool)
  local files_by_dialect = {}
  for dialect, write in pairs(writers) do
    local tree = build_tree(pool, dialect)
    if tree and (pool.gpu or dialect ~= "module" and dialect ~= "lua") then
      files_by_dialect[dialect] = { write(tree, pool) }
    end
  end
  return files_by_dialect
end

--- Checks one file. Returns its errors and warnings, each as "severity rule", and the result.
function pool_dialects.check_file(name, content)
  local _, result = check.check({ [name] = content }, { name })
  return list_findings(result), result
end

--- Defines one test of `case` for each dialect that can express it. `it` is busted's.
--- The array part of `case` is { description, pool, "severity rule"... }; the list of errors and
--- warnings, followed by the notes of `case.note_rule`, must match exactly. `case.as_of` sets the
--- date, and `case.listing` is the text of a --listing file. `case.overrides` maps a dialect to its
--- own list, or to false to omit it; that of `terraform` is the default for `plan`.
function pool_dialects.define_tests(it, case)
  local pool = pool_dialects.merge_settings(DEFAULT_POOL, case[2])
  local overrides = tablex.copy(case.overrides or {})
  if overrides.plan == nil then overrides.plan = overrides.terraform end
  local test_count = 0
  for _, dialect in ipairs(get_sorted_keys(writers)) do
    local tree, override = build_tree(pool, dialect), overrides[dialect]
    if tree and override ~= false then
      test_count = test_count + 1
      it(("%s, in %s"):format(case[1], dialect), function()
        local name, content = writers[dialect](tree, pool)
        local arguments = case.as_of and { name, "--as-of", case.as_of } or { name }
        if case.listing then table.insert(arguments, "--listing=listing") end
        local _, result = check.check({ [name] = content, listing = case.listing }, arguments)
        assert.equal(1, result.pools, content)
        local expected = override or { table.unpack(case, 3) }
        assert.same(expected, list_findings(result, case.note_rule), content)
      end)
    end
  end
  assert(test_count > 0, "no dialect can express " .. case[1])
end

return pool_dialects
