-- Pools with `gpu = false`, in each operation. Expected documents follow the providers' API models.
local accel = require "accel"
local command = require "spec.support.command"
local definition = require "spec.support.definition"
local files = require "spec.support.files"
local json = require "dkjson"
local machines = require "spec.probe.machines"
local probe = require "spec.probe.probe"

local OPTIONS = { as_of = definition.as_of }

local node_pool = accel.gke.pool { name = "system", gpu = false }
local fleet = accel.deadline.fleet { name = "cpu", gpu = false, workers = { max = 50 } }
local own_fleet = fleet:with { customer_managed = true }
local l4_pool = node_pool:with { name = "serve", gpu = "l4", nodes = 2 }

local function list_findings(result)
  local findings = {}
  for i, finding in ipairs(result.findings) do
    findings[i] = finding.severity .. " " .. finding.rule
  end
  return findings
end

local function render(pools, dialect) return assert(accel.render(pools, dialect, OPTIONS)) end

local function with_file(name, text, callback)
  return files.with_directory(
    { [name] = text },
    function(directory) return callback(directory .. "/" .. name) end
  )
end

describe("check on a pool without GPUs", function()
  local gpu_block = { config = { accelerators = accel.ref { api = "gpus" } } }
  -- stylua: ignore
  local cases = {
    { "no machine", node_pool },
    { "an N1 machine", node_pool:with { machine = "n1-standard-4" } },
    { "Windows", node_pool:with { image = "WINDOWS_LTSC_CONTAINERD" } },
    { "Secure Boot on Ubuntu", node_pool:with { image = "ubuntu", secure_boot = true } },
    { "no storage scope", node_pool:with { scopes = { "https://www.googleapis.com/auth/monitoring" } } },
    { "wait-and-save", fleet:with { market = "wait-and-save" } },
    { "excluded GPU types", fleet:with { excluded_types = { "g5.xlarge", "g5.huge" } } },
    { "workers of its own", own_fleet },
    { "an E2 machine", node_pool:with { machine = "e2-standard-4" }, "note unchecked-machine" },
    { "instance types", fleet:with { instance_types = { "c5.large" } }, "note unchecked-machine" },
    { "an M1 machine's former name", node_pool:with { machine = "n1-ultramem-40" }, "note unchecked-machine" },
    { "a disk type on the default machine", node_pool:with { disk = "hyperdisk-balanced" }, "note unchecked-machine" },
    { "confidential nodes", node_pool:with { machine = "n1-standard-4", confidential = true },
      "note unchecked-machine" },
    { "ranges", fleet:with { vcpus = 9000, ram = { max = "1GiB" } }, "note unchecked-machine" },
    { "a zone", node_pool:with { zones = { "africa-south1-a" } }, "note gke-zones" },
    { "a zone and an E2 machine", node_pool:with { location = "us-east1-b", machine = "e2-small" },
      "note unchecked-machine" },
    { "an unknown series", node_pool:with { machine = "ee2-small" }, "warning gke-unknown-machine" },
    { "an unknown N1 size", node_pool:with { machine = "n1-standard-3" }, "error gke-unknown-machine" },
    { "an odd custom N1", node_pool:with { machine = "custom-3-6144" }, "error gke-custom-machine" },
    { "a G2 machine", node_pool:with { machine = "g2-standard-4" }, "error gke-machine-mismatch" },
    { "GPU instance types", fleet:with { instance_types = { "g5.xlarge", "p5.48xlarge" } },
      "error deadline-instance-types" },
    { "GPU keys", node_pool:with { count = 2, driver = "latest", machine = "g2-standard-24" },
      "error conflicting-keys" },
    { "GPUDirect", node_pool:with { gpu_direct = "rdma" }, "error conflicting-keys" },
    { "machine selectors", node_pool:with { machine_family = "n2", min_vcpus = 8 }, "error conflicting-keys" },
    { "a runtime and a count", fleet:with { runtime = "latest", count = -1 }, "error conflicting-keys" },
    { "GPU memory", fleet:with { gpu_memory = "16GiB" }, "error conflicting-keys" },
    { "declared GPUs", own_fleet:with { accelerator_types = { "gpu" } }, "error conflicting-keys" },
    { "GPUs in extra", node_pool:with { extra = { api = gpu_block } }, "error conflicting-keys" },
    { "a workload", node_pool:with { workload = { memory = "1GiB" } }, "error fit-no-device" },
    { "a long name", node_pool:with { name = ("a"):rep(41) }, "error gke-pool-name" },
    { "an invalid label", node_pool:with { labels = { team = "a b" } }, "error gke-label" },
    { "an inverted range", node_pool:with { nodes = { min = 3, max = 2 } }, "error gke-node-range" },
    { "two regions", node_pool:with { zones = { "us-east1-b", "us-west1-a" } }, "error gke-zone-region" },
    { "no vCPU", fleet:with { vcpus = 0 }, "error deadline-range" },
    { "an invalid Region", fleet:with { region = "oregon" }, "error deadline-region" },
  }
  for _, case in ipairs(cases) do
    it(
      ("gives %s for %s"):format(case[3] or "no finding", case[1]),
      function() assert.same({ case[3] }, list_findings(accel.check(case[2], OPTIONS))) end
    )
  end

  it("names every GPU-only key", function()
    local finding = definition.get_only_finding [[
      return gke.pool{ gpu = false, count = 2, driver = "latest" }]]
    assert.matches("count or driver", finding.message)
  end)

  describe("with a listing of machine types", function()
    local LISTING = [[
NAME           ZONE           CPUS  MEMORY_GB
e2-standard-4  us-central1-a  4     16.00
n1-standard-4  us-central1-a  4     15.00
e2-standard-4  us-central1-b  4     16.00
]]

    local function check(machine, zone)
      local options = { as_of = OPTIONS.as_of, listing = accel.from_text(LISTING, "machines.txt") }
      return accel.check(node_pool:with { machine = machine, zones = { zone } }, options)
    end

    it("requires each zone to offer the machine", function()
      assert.same({}, list_findings(check("n1-standard-4", "us-central1-a")))
      assert.same(
        { "error gke-zone-availability" },
        list_findings(check("n1-standard-4", "us-central1-b"))
      )
    end)

    it("rules nothing out for a type that no zone has", function()
      for _, machine in ipairs { "n1-standard-8", "custom-4-8192" } do
        assert.same({ "note gke-zones" }, list_findings(check(machine, "us-central1-a")))
      end
    end)
  end)

  it("reports a name that a GPU pool has too", function()
    local finding = definition.get_only_finding [[
      return { gke.pool{ name = "a", gpu = "l4" }, gke.pool{ name = "a", gpu = false } }]]
    assert.equal("duplicate-name", finding.rule)
  end)

  it("applies policies, which see gpu = false", function()
    local finding = definition.get_only_finding [[
      accel.policy("cpu-spot", function(pool) if pool.gpu == false and not pool.spot then return "use Spot" end end)
      return { gke.pool{ name = "a", gpu = "l4" }, gke.pool{ name = "b", gpu = false } }]]
    assert.same({ "use Spot", "b" }, { finding.message, finding.pool })
  end)

  it("rejects true, and false as the value of an expression", function()
    for _, value in ipairs { "true", 'accel.ref{ terraform = "var.gpu", value = false }' } do
      local result = definition.check(("return gke.pool{ gpu = %s }"):format(value))
      assert.same({ "wrong-type:1" }, definition.get_errors(result))
    end
  end)

  it("counts a pool as partly checked if the catalog lacks its machine", function()
    local result = accel.check({
      node_pool:with { name = "a", machine = "e2-standard-4" },
      node_pool:with { name = "b", machine = "n2-standard-4" },
      node_pool:with { name = "c", machine = "n1-standard-4" },
    }, OPTIONS)
    assert.same({ 3, 2, 1 }, { result.pools, result.partly_checked, result.notes })
  end)
end)

describe("with", function()
  it("gives a CPU template a GPU, and removes it again", function()
    assert.same({ "g2-standard-4" }, accel.show(l4_pool, OPTIONS).pools[1].machines)
    local message_pool = node_pool:with { gpu = { accelerator_type = "nvidia-l4" } }
    assert.same({ "l4" }, accel.show(message_pool, OPTIONS).pools[1].chips)
    assert.equal(render(node_pool, "api"), render(message_pool:with { gpu = false }, "api"))
  end)

  it("removes the template's GPU settings, also from extra", function()
    local gke_template = node_pool:with {
      gpu = "a100-40gb",
      count = 2,
      driver = "latest",
      partition = "1g.5gb",
      gpu_direct = "rdma",
      sharing = { strategy = "mps", clients = 2 },
      extra = { terraform = { node_config = { guest_accelerator = { { count = 2 } } } } },
    }
    local cpu_pool = gke_template:with { gpu = false }
    assert.equal(render(node_pool, "terraform"), render(cpu_pool, "terraform"))
    assert.equal(2, gke_template.count)
    assert.equal(
      fleet,
      fleet:with { gpu = "l4", count = { max = 4 }, runtime = "latest" }:with { gpu = false }
    )
    assert.equal(
      own_fleet,
      own_fleet
        :with { gpu = accel.none, accelerator_types = { "gpu" }, gpu_memory = "8GiB" }
        :with { gpu = false }
    )
    local board =
      accel.generic.pool { name = "a", gpu = "xavier", driver = "jetpack:5.0.2", count = 1 }
    assert.equal(accel.generic.pool { name = "a", gpu = false }, board:with { gpu = false })
  end)

  it("takes false from a matrix", function()
    local pools = accel.matrix(
      { gpu = { false, "l4" } },
      function(cell) return node_pool:with { name = cell.gpu or "cpu", gpu = cell.gpu } end
    )
    assert.same({ false, "l4" }, { pools[1].gpu, pools[2].gpu })
  end)
end)

describe("render of a pool without GPUs", function()
  local deployed_fleet = fleet:with { farm = "farm-1", role = "arn:aws:iam::123456789012:role/w" }

  it("gives a NodePool with no accelerator", function()
    local pool = json.decode(render(node_pool:with { machine = "e2-standard-4" }, "api"))
    assert.same({ machineType = "e2-standard-4" }, pool.config)
  end)

  it(
    "gives a fleet the API's minimum vCPUs and RAM, and no GPU count",
    function()
      assert.same(
        {
          vCpuCount = { min = 1 },
          memoryMiB = { min = 512 },
          osFamily = "LINUX",
          cpuArchitectureType = "x86_64",
        },
        json.decode(render(deployed_fleet, "api")).configuration.serviceManagedEc2.instanceCapabilities
      )
    end
  )

  for dialect, pool in pairs {
    ["config-connector"] = node_pool:with { cluster = "main", location = "us-central1" },
    gcloud = node_pool:with { cluster = "main" },
    pod = node_pool,
    terraform = { node_pool, fleet, own_fleet:with { name = "own" } },
    cloudformation = { fleet, own_fleet:with { name = "own" } },
  } do
    it("mentions no GPU in " .. dialect, function()
      local text = render(pool, dialect):lower()
      assert.truthy(text:find "system" or text:find "cpu")
      for _, word in ipairs { "accelerator", "gpu", "nvidia" } do
        assert.not_matches(word, text)
      end
    end)
  end

  it("tolerates the pool's own GPU taint in a Pod", function()
    local taints = { { key = "nvidia.com/gpu", effect = "NoSchedule" } }
    assert.matches("key: nvidia.com/gpu", render(node_pool:with { taints = taints }, "pod"))
  end)

  it("writes no Linux container for Windows nodes", function()
    local pool = node_pool:with { image = "WINDOWS_LTSC_CONTAINERD" }
    assert.matches("no sample container", (select(2, accel.render(pool, "pod", OPTIONS))))
  end)

  it("gives Lua that loads as the same pools", function()
    local pools = { node_pool:with { machine = "n1-standard-2" }, fleet:with { vcpus = 8 } }
    local loaded_pools = with_file(
      "a.accel.lua",
      render(pools, "lua"),
      function(path) return assert(accel.load(path, OPTIONS)) end
    )
    assert.same({ false, false }, { loaded_pools[1].gpu, loaded_pools[2].gpu })
    assert.equal(render(pools, "terraform"), render(loaded_pools, "terraform"))
  end)
end)

describe("show and total", function()
  it("report the machines, and no chip or quota", function()
    local pools =
      accel.show({ node_pool, fleet:with { instance_types = { "c5.large" } } }, OPTIONS).pools
    for i, machine in ipairs { "e2-medium", "c5.large" } do
      local pool = pools[i]
      assert.same(
        { true, { machine }, {}, 0 },
        { pool.cpu_only, pool.machines, pool.chips, pool.max_gpus }
      )
      assert.same({ min = 0, max = 0 }, pool.gpus)
      assert.is_nil(pool.quota or pool.driver)
    end
  end)

  it("hide a sensitive machine type, which may be any text", function()
    local text = [[
resource "google_container_node_pool" "a" {
  name = "a"
  node_config { machine_type = sensitive("e2-secret") }
}
]]
    local result = with_file(
      "main.tf",
      text,
      function(path) return accel.show(path, { cpu_pools = true }) end
    )
    assert.same({ "(sensitive value)" }, result.pools[1].machines)
  end)

  it("count only the GPUs of other pools", function()
    local total = accel.total({ node_pool, fleet, l4_pool }, { gke = 2, deadline = 0 }, OPTIONS)
    assert.same({ { all = 2, l4 = 2 }, { all = 0 } }, { total.gke, total.deadline })
    assert.is_nil(total.over)
  end)
end)

describe("fit", function()
  it("lists pools without GPUs, and takes the verdict from the others", function()
    for memory, verdict in pairs { ["20GiB"] = "runs", ["30GiB"] = "fails" } do
      local result = accel.fit({ memory = memory }, { node_pool, l4_pool, own_fleet }, OPTIONS)
      assert.same({ verdict, 1 }, { result.verdict, #result.targets })
      assert.same({ "system", "cpu" }, result.cpu_pools)
    end
  end)

  it("fails if no pool has a GPU", function()
    local result = accel.fit({ memory = "1GiB" }, { node_pool, fleet }, OPTIONS)
    assert.same({ false, "fails" }, { result.ok, result.verdict })
    assert.same({ "error fit-no-device" }, list_findings(result))
  end)
end)

describe("probe --expect with a pool without GPUs", function()
  local function run_probe(machine)
    return with_file(
      "a.accel.lua",
      render(node_pool, "lua"),
      function(path) return probe.run_on_mock(machine, "--expect " .. path) end
    )
  end

  it("passes on a machine with no driver, and says what was not compared", function()
    local run = run_probe {}
    assert.equal(0, run.status, run.out)
    assert.matches("no difference from pool system in what was compared", run.out)
  end)

  it("fails on a machine with GPUs", function()
    local run = run_probe(machines.make_server("l4", 2))
    assert.equal(1, run.status)
    assert.matches("the pool has no GPUs, but the machine has 2 %[expect%-count%]", run.out)
  end)
end)

describe("--cpu-pools", function()
  local TERRAFORM = [[
resource "google_container_node_pool" "system" {
  name       = "system"
  cluster    = "main"
  node_count = 3
  node_config {
    machine_type = "n1-standard-4"
    tags         = ["system"]
  }
}
]]

  local function run_on_terraform(...)
    local arguments = { ... }
    return files.with_directory(
      { ["main.tf"] = TERRAFORM },
      function(directory) return command.run_with_date(arguments, { directory = directory }) end
    )
  end

  it("is needed to read a provider's pool without GPUs", function()
    assert.matches("^0 pools", run_on_terraform("check", ".", "--allow-empty").out)
    assert.matches("^1 pool", run_on_terraform("check", ".", "--cpu-pools").out)
  end)

  it("is the hint of a pool that render omits, unless --pool excludes it", function()
    local function get_notes(glob)
      return run_on_terraform("render", ".", "--to", "lua", "--allow-empty", "--pool", glob).err
    end
    assert.matches('"system" is not rendered.*pass %-%-cpu%-pools', get_notes "sys*")
    assert.not_matches("not rendered", get_notes "gpu*")
  end)

  it("gives a definition that renders back to the source", function()
    local lua_text = run_on_terraform("render", ".", "--to", "lua", "--cpu-pools").out
    assert.matches("gpu = false", lua_text)
    local text = with_file(
      "a.accel.lua",
      lua_text,
      function(path) return render(path, "terraform") end
    )
    assert.equal(TERRAFORM:gsub("%s", ""), (text:gsub("%s", "")))
  end)

  it("keeps a disabled fleet and its condition", function()
    local template = [[
Parameters: { Enabled: { Type: String, Default: "no" } }
Conditions: { IsEnabled: !Equals [!Ref Enabled, "yes"] }
Resources:
  Cpu:
    Type: AWS::Deadline::Fleet
    Condition: IsEnabled
    Properties:
      DisplayName: cpu
      MaxWorkerCount: 1
      Configuration:
        ServiceManagedEc2:
          InstanceMarketOptions: { Type: spot }
          InstanceCapabilities:
            { VCpuCount: { Min: 2 }, MemoryMiB: { Min: 4096 }, OsFamily: LINUX, CpuArchitectureType: x86_64 }
]]
    local text = with_file(
      "farm.yaml",
      template,
      function(path) return assert(accel.render(path, "cloudformation", { cpu_pools = true })) end
    )
    assert.matches("Condition: IsEnabled", text)
  end)

  it("adopts a customer-managed fleet that declares 0 GPUs", function()
    local text = json.encode {
      displayName = "own",
      maxWorkerCount = 1,
      configuration = {
        customerManaged = {
          mode = "NO_SCALING",
          workerCapabilities = {
            vCpuCount = { min = 1 },
            memoryMiB = { min = 1024 },
            osFamily = "LINUX",
            cpuArchitectureType = "x86_64",
            acceleratorCount = { min = 0, max = 0 },
          },
        },
      },
    }
    local pools = with_file(
      "fleet.json",
      text,
      function(path) return assert(accel.load(path, { cpu_pools = true })) end
    )
    assert.same({ "own", 0 }, { pools[1].name, pools[1].count })
  end)
end)
