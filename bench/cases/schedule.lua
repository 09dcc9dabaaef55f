-- `schedule` through the CLI, Lua and C, against kube-apiserver and kube-scheduler.
local convert = require "spec.support.convert"
local jobs = require "spec.support.jobs"
local json = require "dkjson"
local kubernetes_server = require "spec.support.kubernetes_server"

local AS_OF = "2027-01-04"
local POD_COUNT, NODE_COUNT, SMALL_COUNT, SCHEDULER_RUN_COUNT = 1000, 100, 5, 3
local TEAM_COUNT, UNSCHEDULABLE_INTERVAL = 7, 100
local MACHINES = {
  { type = "g2-standard-96", accelerator = "nvidia-l4", vcpus = 96, memory_gib = 384 },
  { type = "a2-highgpu-8g", accelerator = "nvidia-tesla-a100", vcpus = 96, memory_gib = 680 },
  { type = "a2-ultragpu-8g", accelerator = "nvidia-a100-80gb", vcpus = 96, memory_gib = 1360 },
  { type = "a3-highgpu-8g", accelerator = "nvidia-h100-80gb", vcpus = 208, memory_gib = 1872 },
  { type = "a3-ultragpu-8g", accelerator = "nvidia-h200-141gb", vcpus = 224, memory_gib = 2952 },
}

local function get_machine(index) return MACHINES[index % #MACHINES + 1] end
local function get_team(index) return "team-" .. index % TEAM_COUNT end

-- No two Nodes are alike, so each is a pool.
local function make_node(index)
  local machine = get_machine(index)
  local node = jobs.make_node {
    name = "node-" .. index,
    labels = {
      [jobs.ACCELERATOR_LABEL] = machine.accelerator,
      ["cloud.google.com/gke-nodepool"] = "pool-" .. index,
      ["cloud.google.com/machine-family"] = machine.type:match "^%w+",
      ["node.kubernetes.io/instance-type"] = machine.type,
      team = get_team(index),
    },
    allocatable = {
      cpu = machine.vcpus * 1000 - 300 - index .. "m",
      memory = machine.memory_gib * 1000 - index .. "Mi",
      [jobs.GPU] = "8",
    },
  }
  if index % 6 == 0 then
    table.insert(
      node.spec.taints,
      { key = "dedicated", value = get_team(index), effect = "NoSchedule" }
    )
  end
  return node
end

local function make_team_affinity(index)
  local expression =
    { key = "team", operator = "In", values = { get_team(index), get_team(index + 1) } }
  local selector = { nodeSelectorTerms = { { matchExpressions = { expression } } } }
  return { nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution = selector } }
end

local function make_pod(index)
  local gpu_count = index % UNSCHEDULABLE_INTERVAL == 0 and 16 or index % 8 == 0 and 2 or 1
  local sidecar =
    jobs.make_container { name = "proxy", restartPolicy = "Always", requests = { cpu = "250m" } }
  return jobs.make_pod {
    name = "pod-" .. index,
    requests = { cpu = 500 + index % 97 * 100 .. "m", memory = 1 + index % 41 .. "Gi" },
    limits = { [jobs.GPU] = gpu_count },
    nodeSelector = index % 3 > 0 and { [jobs.ACCELERATOR_LABEL] = get_machine(index).accelerator }
      or nil,
    affinity = index % 11 > 8 and make_team_affinity(index) or nil,
    tolerations = index % 2 == 0 and { { key = "dedicated", value = get_team(index) } } or nil,
    initContainers = index % 13 > 9 and { sidecar } or nil,
  }
end

local function make_list(count, make_element)
  local list = {}
  for index = 1, count do
    list[index] = make_element(index)
  end
  return list
end

local function measure_scheduler_milliseconds()
  local nodes, pods = make_list(NODE_COUNT, make_node), make_list(POD_COUNT, make_pod)
  local run_seconds = make_list(
    SCHEDULER_RUN_COUNT,
    function() return kubernetes_server.time_scheduling(nodes, pods) end
  )
  table.sort(run_seconds)
  return run_seconds[SCHEDULER_RUN_COUNT // 2 + 1] * 1000
end

return function(bench)
  local function write_pods(count)
    return bench.write_input(("schedule/pods-%d.yaml"):format(count), function(output)
      for index = 1, count do
        output:write("---\n", convert.to_yaml(make_pod(index)))
      end
    end)
  end
  local function write_nodes(count)
    local list = { apiVersion = "v1", kind = "List", items = make_list(count, make_node) }
    return bench.write_input(
      ("schedule/nodes-%d.json"):format(count),
      function(output) output:write(json.encode(list, { indent = true })) end
    )
  end

  local scheduler_reference
  if kubernetes_server.is_installed then
    scheduler_reference =
      { name = "kube-scheduler", milliseconds = measure_scheduler_milliseconds() }
  else
    bench.report_skipped("kube-scheduler", "it is not installed; run `make setup bench`")
  end

  local cli_format = "accel schedule %s %s --as-of " .. AS_OF
  local nodes_path = write_nodes(NODE_COUNT)
  local function measure_scaling(name, command_format, pools_path)
    bench.measure_scaling {
      name = name,
      base_size = POD_COUNT,
      expected_status = 1,
      make_command = function(count) return command_format:format(write_pods(count), pools_path) end,
    }
  end

  for _, interface in ipairs {
    { name = "command", command_format = cli_format },
    { name = "command, JSON", command_format = cli_format .. " --format json" },
    { name = "Lua", command_format = "lua5.4 bench/schedule.lua %s %s " .. AS_OF },
    { name = "C", command_format = bench.program_directory .. "/compare schedule %s %s " .. AS_OF },
  } do
    bench.compare_commands {
      name = "5 Pods on 5 Nodes, " .. interface.name,
      accel_command = interface.command_format:format(
        write_pods(SMALL_COUNT),
        write_nodes(SMALL_COUNT)
      ),
      reference = bench.lua_startup_reference,
    }
    bench.compare_with_measurement {
      name = "1,000 Pods on 100 Nodes, " .. interface.name,
      accel_command = interface.command_format:format(write_pods(POD_COUNT), nodes_path),
      expected_status = 1,
      reference = scheduler_reference,
      max_time_ratio = 0.01,
    }
    measure_scaling("Pods on 100 Nodes, " .. interface.name, interface.command_format, nodes_path)
  end
  measure_scaling("Pods on 100 GKE pools, command", cli_format, bench.generate_pools(NODE_COUNT))
end
