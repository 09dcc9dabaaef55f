-- The growth of the features that no other case times.
-- A case's keys that have a dot are the paths of its files.
-- In a file's text, `<<...>>` is repeated for each index, which replaces `@`. A path that has `@`
-- is one file for each index. In a command, `DIR` is the directory of the files, and `BENCH`
-- that of the C hosts.
local AS_OF = "2027-01-04"

local GCLOUD_FORMAT = "gcloud container node-pools create p@ --cluster c --zone us-central1-a"
  .. " --machine-type %s --accelerator type=%s"
local POOL_FORMAT = '{"name": "p@", "initialNodeCount": 1, "locations": ["us-central1-a"], '
  .. '"config": {"machineType": "%s", "accelerators": [{"acceleratorType": "%s", "acceleratorCount": 1}]}}'

local function make_gcloud_command(machine, gpu)
  return GCLOUD_FORMAT:format(machine, gpu or "nvidia-l4")
end

local function make_pool(machine, gpu)
  return POOL_FORMAT:format(machine or "g2-standard-8", gpu or "nvidia-l4")
end

local function make_list(item) return ("[<<%s,\n>>%s]"):format(item, (item:gsub("@", "0"))) end

local function make_template(declarations, gpu)
  return ([[
%s
Resources:
<<  Fleet@:
    Type: AWS::Deadline::Fleet
    Properties:
      DisplayName: f@
      MaxWorkerCount: 2
      Configuration:
        ServiceManagedEc2:
          InstanceMarketOptions: {Type: spot}
          InstanceCapabilities:
            VCpuCount: {Min: 4}
            MemoryMiB: {Min: 16384}
            OsFamily: LINUX
            CpuArchitectureType: x86_64
            AcceleratorCapabilities:
              Count: {Min: 1, Max: 1}
              Selections: [{Runtime: latest, Name: %s}]
>>]]):format(declarations, gpu)
end

local function make_definition(pool, statement)
  return ([[
local accel = require "accel"
local pools = {<<%s,
>>}
%s]]):format(pool, statement)
end

local POOLS, INVALID_POOLS = make_list(make_pool()), make_list(make_pool(nil, "nvidia-l5"))
local MAPPING_TEMPLATE =
  make_template("Mappings:\n  M:\n<<    k@: {gpu: a10g}\n>>", "!FindInMap [M, k@, gpu]")
local ZONAL_POOL =
  'accel.gke.pool { name = "p@", gpu = "l4", zones = { "us-central1-a", "us-central1-b" }, nodes = 4 }'
local POD = [[
---
apiVersion: v1
kind: Pod
metadata: {name: j@}
spec: {containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]}
]]
local PLANNED_POOL = '{"name": "p@", "cluster": "c", "location": "us-central1-a", '
  .. '"node_count": 1, "node_config": [{"machine_type": "%s"}]}'

local CASES = {
  {
    name = "a workflow's jobs and variables",
    ["ci.yml"] = "env:\n<<  M@: g2-standard-8\n>>jobs:\n<<  j@:\n    steps:\n    - run: "
      .. make_gcloud_command "${{ env.M@ }}"
      .. "\n>>",
  },
  {
    name = "Markdown code blocks",
    ["page.md"] = "<<```sh\n" .. make_gcloud_command "g2-standard-8" .. "\n```\n\n>>",
  },
  {
    name = "a blueprint with a map variable",
    ["blueprint.yaml"] = [[
blueprint_name: b
vars:
  machines:
<<    m@: g2-standard-8
>>deployment_groups:
- group: g
  modules:
<<  - id: p@
    source: modules/compute/gke-node-pool
    settings: {machine_type: $(vars.machines.m@)}
>>]],
  },
  {
    name = "CloudFormation conditions",
    ["farm.yaml"] = make_template(
      "Parameters:\n<<  P@: {Type: String, Default: a}\n>>Conditions:\n<<  C@: !Equals [!Ref P@, a]\n>>",
      "!If [C@, a10g, l40s]"
    ),
  },
  {
    name = "render with a CloudFormation mapping",
    command = "accel render DIR --to cloudformation",
    ["farm.yaml"] = MAPPING_TEMPLATE,
  },
  { name = "Pods and one pool", ["pods.yaml"] = "<<" .. POD .. ">>", ["pool.json"] = make_pool() },
  {
    name = "schedule on Nodes",
    command = "accel schedule DIR",
    ["pod.yaml"] = POD,
    ["nodes.yaml"] = [[
<<---
apiVersion: v1
kind: Node
metadata: {name: n@, labels: {nvidia.com/gpu.product: NVIDIA-L4}}
status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110", nvidia.com/gpu: "1"}}
>>]],
  },
  {
    name = "OpenJD steps and parameters",
    ["template.yaml"] = [[
specificationVersion: jobtemplate-2023-09
name: t
parameterDefinitions:
<<- {name: P@, type: STRING, default: linux}
>>steps:
<<- name: s@
  hostRequirements:
    amounts: [{name: amount.worker.gpu, min: 1}]
    attributes: [{name: attr.worker.os.family, anyOf: ["{{Param.P@}}"]}]
  script: {actions: {onRun: {command: render}}}
>>]],
  },
  {
    name = "ComputeClasses",
    ["classes.yaml"] = [[
<<---
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: {name: c@}
spec: {priorities: [{gpu: {type: nvidia-l4, count: 1}}]}
>>]],
  },
  {
    name = "clusters with auto-provisioning limits",
    ["clusters.sh"] = "<<gcloud container clusters create c@ --enable-autoprovisioning"
      .. " --max-cpu 9 --max-memory 9 --max-accelerator type=nvidia-l4,count=3\n>>",
  },
  {
    name = "pools and listed machine types",
    command = "accel check DIR/pools.json --listing DIR/machines.json",
    ["pools.json"] = POOLS,
    ["machines.json"] = make_list '{"kind": "compute#machineType", "name": "g2-standard-@", "zone": "us-central1-a"}',
  },
  {
    name = "pools and listed quotas",
    command = "accel check DIR/pools.json --listing DIR/quota.json",
    expected_status = 1,
    ["pools.json"] = POOLS,
    ["quota.json"] = '{"name": "us-central1", "quotas": [<<{"metric": "M@", "limit": 2, "usage": 0},\n>>'
      .. '{"metric": "NVIDIA_L4_GPUS", "limit": 2, "usage": 0}]}',
  },
  {
    name = "show with a catalog's machines and rates",
    command = "accel show DIR/pools.json --catalog DIR/catalog.json",
    ["pools.json"] = make_list(make_pool "g2-lab-@"),
    ["catalog.json"] = [[
{"format": 1,
 "gke_machines": {<<"g2-lab-@": {"series": "g2", "accelerator": "nvidia-l4", "gpus": 1, "vcpus": 8, "ram_gib": 32},
>>"g2-lab-0": {"series": "g2", "accelerator": "nvidia-l4", "gpus": 1, "vcpus": 8, "ram_gib": 32}},
 "prices": {"own": {"date": "2027-01-02", "market": "on-demand",
                    "regions": {"us-central1": {<<"g2-lab-@": 2, >>"g2-lab-0": 2}}}}}]],
  },
  {
    name = "pools without GPUs",
    command = "accel check DIR/pools.json --cpu-pools",
    ["pools.json"] = make_list '{"name": "p@", "config": {"machineType": "n1-standard-4"}}',
  },
  {
    name = "fit on generic pools",
    command = "accel fit DIR --memory 8GiB",
    ["site.accel.lua"] = make_definition(
      'accel.generic.pool { name = "p@", gpu = "RTX 3060 12GB", driver = "r580" }',
      "return pools"
    ),
  },
  {
    name = "ignore comments",
    ["pools.sh"] = "<<# accel-ignore: gke-unknown-gpu\n"
      .. make_gcloud_command("n1-standard-8", "nvidia-l5")
      .. "\n>>",
  },
  {
    name = "findings as SARIF",
    command = "accel check DIR --format sarif",
    expected_status = 1,
    ["pools.json"] = INVALID_POOLS,
  },
  {
    name = "findings as workflow commands",
    command = "accel check DIR --format github",
    expected_status = 1,
    ["pools.json"] = INVALID_POOLS,
  },
  {
    name = "a project's policy on jobs",
    expected_status = 1,
    [".accelrc.lua"] = 'require("accel").policy("team", function() return "no team" end, { subject = "job" })',
    ["pods.yaml"] = "<<" .. POD .. ">>",
  },
  { name = "a directory, command", base_size = 200, ["p@.json"] = make_pool() },
  {
    name = "a directory, Lua",
    command = "lua5.4 bench/check.lua DIR " .. AS_OF,
    base_size = 200,
    ["p@.json"] = make_pool(),
  },
  {
    name = "a directory, C",
    command = "BENCH/check DIR " .. AS_OF,
    base_size = 200,
    ["p@.json"] = make_pool(),
  },
  {
    name = "diff of directories, as Markdown",
    command = "accel diff DIR/old DIR/new --format markdown",
    base_size = 200,
    ["old/p@.json"] = make_pool(),
    ["new/p@.json"] = make_pool "g2-standard-4",
  },
  {
    name = "diff of a plan",
    command = "accel diff DIR/plan.json",
    ["plan.json"] = '{"format_version": "1.2", "planned_values": {}, "resource_changes": '
      .. make_list(
        '{"address": "google_container_node_pool.p@", "mode": "managed", '
          .. '"type": "google_container_node_pool", "name": "p@", '
          .. ('"change": {"actions": ["update"], "before": %s, "after": %s}}'):format(
            PLANNED_POOL:format "g2-standard-8",
            PLANNED_POOL:format "g2-standard-4"
          )
      )
      .. "}",
  },
  {
    name = "render --to lua",
    command = "accel render DIR --to lua",
    ["pools.json"] = POOLS,
  },
  {
    name = "expand_zones, group_by and total, Lua",
    command = "lua5.4 DIR/program.lua",
    ["program.lua"] = make_definition(
      ZONAL_POOL,
      [[
pools = accel.expand_zones(pools)
accel.group_by(pools, function(pool) return pool.name end)
assert(accel.total(pools, nil, { by = { "region", "market" } }))]]
    ),
  },
}

local DEFAULT_BASE_SIZE = 500

local function expand_repetitions(text, count)
  return (
    text:gsub("<<(.-)>>", function(part)
      local parts = {}
      for index = 1, count do
        parts[index] = part:gsub("@", index)
      end
      return table.concat(parts)
    end)
  )
end

return function(bench)
  local function write_files(directory_name, case, count)
    local directory
    for path, text in pairs(case) do
      if path:find "%." then
        local is_repeated = path:find "@"
        local contents = expand_repetitions(text, count)
        -- write_input starts a process, so it only creates the first file and its directory.
        local first_path = bench.write_input(
          directory_name .. "/" .. path:gsub("@", "1"),
          function(output) output:write((contents:gsub("@", "1"))) end
        )
        directory = first_path:sub(1, -#path - 2)
        for index = 2, is_repeated and count or 0 do
          local output <close> = assert(io.open(directory .. "/" .. path:gsub("@", index), "w"))
          output:write((contents:gsub("@", index)))
        end
      end
    end
    return directory
  end

  for case_index, case in ipairs(CASES) do
    bench.measure_scaling {
      name = case.name,
      base_size = case.base_size or DEFAULT_BASE_SIZE,
      expected_status = case.expected_status,
      make_command = function(count)
        local directory = write_files(("features/%d-%d"):format(case_index, count), case, count)
        local command = (case.command or "accel check DIR"):gsub(
          "%u+",
          { DIR = directory, BENCH = bench.program_directory }
        )
        return command:find "^accel" and command .. " --as-of " .. AS_OF or command
      end,
    }
  end
end
