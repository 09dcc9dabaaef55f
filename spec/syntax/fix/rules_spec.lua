-- The replacement and the safety that each rule proposes.
local marked_fix = require "spec.support.marked_fix"

local function make_gke_pool(config, accelerator, machine, gpu)
  return ("name: a\nconfig:\n  machineType: %s\n  %s\n  accelerators:\n"):format(
    machine or "g2-standard-8",
    config or ""
  ) .. ("  - acceleratorType: %s\n    acceleratorCount: 1\n    %s\n"):format(
    gpu or "nvidia-l4",
    accelerator or ""
  )
end

local function make_machine_pool(machine, gpu) return make_gke_pool(nil, nil, machine, gpu) end

local function make_partition_pool(size)
  return make_gke_pool(nil, "gpuPartitionSize: " .. size, "a2-highgpu-1g", "nvidia-tesla-a100")
end

local function make_command(flags)
  return "gcloud container node-pools create a --cluster c --machine-type g2-standard-8 "
    .. ("--accelerator type=nvidia-l4,count=1%s\n"):format(flags)
end

local function make_terraform_pool(arguments)
  return 'resource "google_container_node_pool" "a" {\n  node_config {\n'
    .. '    guest_accelerator = [{ type = "nvidia-l4", count = 1 }]\n'
    .. ("    %s\n  }\n}\n"):format(arguments)
end

local function make_fleet(selections, capabilities)
  return "configuration:\n  serviceManagedEc2:\n    instanceCapabilities:\n"
    .. ("      %s\n      acceleratorCapabilities:\n        selections: [%s]\n"):format(
      capabilities or "",
      selections or "{name: l4}"
    )
end

local function make_runtime_fleet(runtime)
  return make_fleet(("{name: l4, runtime: %s}"):format(runtime))
end

local function make_pod(spec, limits)
  return ("apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  %s\n  containers:\n"):format(
    spec
  ) .. ("  - {name: a, image: a, resources: {limits: {%s}}}\n"):format(
    limits or "nvidia.com/gpu: 1"
  )
end

local function make_step(attribute)
  return "specificationVersion: jobtemplate-2023-09\nname: a\nsteps:\n- name: a\n  hostRequirements:\n"
    .. ("    amounts: [{name: amount.worker.gpu, min: 1}]\n    attributes: [%s]\n"):format(
      attribute
    )
end

local CASES_BY_RULE = {
  ["bad-value"] = {
    {
      "Kubernetes' taint effect in the API",
      "safe",
      make_gke_pool "taints: [{key: a, value: b, effect: «NoSchedule→NO_SCHEDULE»}]",
    },
    {
      "the API's taint effect in a toleration",
      "safe",
      make_pod "tolerations: [{key: a, operator: Exists, effect: «NO_SCHEDULE→NoSchedule»}]",
    },
    {
      "the API's driver in gcloud",
      "safe",
      make_command ",gpu-driver-version=«INSTALLATION_DISABLED→disabled»",
      file_name = "a.sh",
    },
    {
      "a typo",
      "unsafe",
      make_command ",gpu-driver-version=«latset→latest»",
      file_name = "a.sh",
    },
    { "an unrelated value", "none", make_command ",gpu-driver-version=580", file_name = "a.sh" },
    {
      "a typo of an OpenJD value",
      "unsafe",
      make_step "{name: attr.worker.os.family, anyOf: [«linx→linux»]}",
    },
    {
      "a typo of an OpenJD name",
      "unsafe",
      make_step "{name: «attr.worker.os.famly→attr.worker.os.family», anyOf: [linux]}",
    },
    {
      "the case of a kind",
      "safe",
      "apiVersion: container.cnrm.cloud.google.com/v1beta1\n"
        .. "kind: «ContainerNodepool→ContainerNodePool»\nmetadata: {name: a}\n"
        .. "spec: {nodeConfig: {guestAccelerator: [{type: nvidia-l4, count: 1}]}}\n",
    },
  },
  ["unknown-key"] = {
    {
      "another dialect's spelling",
      "safe",
      make_terraform_pool '«machineType→machine_type» = "g2-standard-8"',
      file_name = "a.tf",
    },
    {
      "a key that a module ignores",
      "unsafe",
      'module "a" {\n  source = "terraform-google-modules/kubernetes-engine/google"\n'
        .. '  node_pools = [{ accelerator_type = "nvidia-l4", «Accelerator_Count→accelerator_count» = 1 }]\n}\n',
      file_name = "a.tf",
    },
    {
      "a workload's key",
      "unsafe",
      'local accel = require "accel"\n'
        .. 'return accel.gke.pool { gpu = "l4", workload = accel.workload { «cdua→cuda» = "12.4" } }',
      file_name = "a.accel.lua",
    },
  },
  ["wrong-type"] = {
    { "a number for a string", "safe", 'version: «1.30→"1.30"»\n' .. make_gke_pool() },
  },
  ["gke-unknown-machine"] = {
    { "another case", "safe", make_machine_pool "«G2-Standard-8→g2-standard-8»" },
    { "a typo", "unsafe", make_machine_pool "«g2-standrd-8→g2-standard-8»" },
    { "another series", "none", make_machine_pool "g5-standard-8" },
  },
  ["gke-machine-mismatch"] = {
    { "a machine without GPUs", "unsafe", make_machine_pool "«n1-standard-8→g2-standard-8»" },
    {
      "a machine with another chip",
      "none",
      make_machine_pool("g2-standard-8", "nvidia-tesla-t4"),
    },
  },
  ["gke-gpu-count"] = {
    {
      "a negative count",
      "unsafe",
      (make_gke_pool():gsub("acceleratorCount: 1", "acceleratorCount: «-1→1»")),
    },
  },
  ["gke-gpu-unconfirmed"] = {
    {
      "a resource link",
      "safe",
      make_machine_pool(nil, "«zones/us-central1-a/acceleratorTypes/nvidia-l4→nvidia-l4»"),
    },
  },
  ["gke-unknown-partition"] = {
    { "another case", "safe", make_partition_pool "«1g.5GB→1g.5gb»" },
    { "another size", "unsafe", make_partition_pool "«3g.21gb→3g.20gb»" },
  },
  ["gke-image"] = {
    { "a typo", "unsafe", make_gke_pool "imageType: «UBUNTU_CONTAINER→UBUNTU_CONTAINERD»" },
    {
      "Windows",
      "unsafe",
      make_gke_pool "imageType: «WINDOWS_LTSC_CONTAINERD→COS_CONTAINERD»",
    },
  },
  ["gke-sandbox-pool"] = {
    {
      "an image",
      "unsafe",
      make_gke_pool "sandboxConfig: {type: GVISOR}\n  imageType: «UBUNTU_CONTAINERD→COS_CONTAINERD»",
    },
  },
  ["gke-confidential-machine"] = {
    {
      "another type",
      "unsafe",
      make_gke_pool(
        "confidentialNodes: {enabled: true, confidentialInstanceType: «SEV→TDX»}",
        nil,
        "a3-highgpu-1g",
        "nvidia-h100-80gb"
      ),
    },
    {
      "the default type",
      "none",
      make_gke_pool("confidentialNodes: {enabled: true}", nil, "a3-highgpu-1g", "nvidia-h100-80gb"),
    },
  },
  ["gke-flex-start"] = {
    {
      "a location policy",
      "unsafe",
      "autoscaling: {enabled: true, maxNodeCount: 2, locationPolicy: «BALANCED→ANY»}\n"
        .. "management: {autoRepair: false}\n"
        .. make_gke_pool "flexStart: true\n  reservationAffinity: {consumeReservationType: NO_RESERVATION}",
    },
  },
  ["gke-resource-limits"] = {
    {
      "a type in a variable file",
      "safe",
      {
        ["terraform.tfvars"] = 'gpu = «"nvidia-L4"→"nvidia-l4"»\n',
        ["main.tf"] = [[
variable "gpu" {}
resource "google_container_cluster" "a" {
  cluster_autoscaling {
    enabled = true
    dynamic "resource_limits" {
      for_each = ["cpu", "memory", var.gpu]
      content {
        resource_type = resource_limits.value
        maximum       = 64
      }
    }
  }
}
]],
      },
    },
  },
  ["gke-boot-disk"] = {
    { "another separator", "safe", make_gke_pool "diskType: «pd_ssd→pd-ssd»" },
    { "one of several types", "none", make_gke_pool "diskType: pd-standard" },
  },
  ["gke-selector-gpu"] = {
    {
      "a short name",
      "unsafe",
      make_pod "nodeSelector: {cloud.google.com/gke-accelerator: «l4→nvidia-l4»}",
    },
  },
  ["deadline-unknown-runtime"] = {
    { "a branch", "safe", make_runtime_fleet "«r580→grid:r580»" },
    { "a driver version", "unsafe", make_runtime_fleet "«'580.65.06'→'grid:r580'»" },
    { "another case of latest", "safe", make_runtime_fleet "«Latest→latest»" },
  },
  ["deadline-runtime-withdrawn"] = {
    { "one selection", "unsafe", make_runtime_fleet "«'grid:r570'→'grid:r580'»" },
    {
      "two selections",
      "none",
      make_fleet "{name: l4, runtime: 'grid:r570'}, {name: t4, runtime: 'grid:r570'}",
    },
  },
  ["deadline-runtime-ending"] = {
    {
      "a runtime",
      "unsafe",
      make_runtime_fleet "«'grid:r570'→'grid:r580'»",
      options = { "--as-of", "2026-06-01" },
    },
  },
  ["deadline-os"] = { { "another case", "safe", make_fleet(nil, "osFamily: «Linux→LINUX»") } },
  ["deadline-no-instance"] = {
    { "an architecture", "unsafe", make_fleet(nil, "cpuArchitectureType: «arm64→x86_64»") },
  },
  ["deadline-instance-types"] = {
    {
      "a typo",
      "unsafe",
      make_fleet(nil, "allowedInstanceTypes: [g6.2xlarge, «g6.xlarg→g6.xlarge»]"),
    },
    { "another family", "none", make_fleet(nil, "allowedInstanceTypes: [g6.2xlarge, g9.xlarge]") },
  },
  ["generic-gpu"] = {
    {
      "a typo",
      "none",
      'return require("accel").generic.pool { gpu = "l44" }',
      file_name = "a.accel.lua",
    },
  },
  ["mig-filter"] = {
    {
      "the order of lspci",
      "unsafe",
      "version: v1\nmig-configs:\n  a:\n  - {devices: all, mig-enabled: false, "
        .. 'device-filter: «"10de:20b0"→"0x20B010DE"»}\n',
    },
  },
}

for rule, cases in require("pl.tablex").sort(CASES_BY_RULE) do
  describe(
    rule .. " for",
    function() marked_fix.define_tests(it, { file_name = "a.yaml", rule = rule }, cases) end
  )
end
