local accel = require "accel"
local definition = require "spec.support.definition"
local tablex = require "pl.tablex"
local gke, deadline = accel.gke, accel.deadline
local Config, Selection = gke.AcceleratorConfig, deadline.AcceleratorSelection

local OPTIONS = { as_of = definition.as_of, ignore = "left-behind" }

local function make_config(accelerator_type, count)
  return Config { accelerator_type = accelerator_type, accelerator_count = count }
end

local function assert_accelerators(expected_messages, pool)
  local messages = assert(pool:get_accelerators { as_of = definition.as_of })
  assert.same(tablex.imap(tostring, expected_messages), tablex.imap(tostring, messages))
end

local function load_pool(text, name)
  return assert(accel.load(accel.from_text(text, name), OPTIONS))[1]
end

local SHARED_POOL = gke.pool {
  name = "a",
  gpu = "a100-40gb",
  count = 2,
  partition = "1g.5gb",
  sharing = { strategy = "time-sharing", clients = 3 },
  driver = "latest",
  cluster = "c",
  location = "us-central1",
  project = "p",
}
local SHARED_CONFIG = make_config("nvidia-tesla-a100", 2)
  :set({
    gpu_partition_size = "1g.5gb",
    gpu_sharing_config = { gpu_sharing_strategy = "TIME_SHARING", max_shared_clients_per_gpu = 3 },
    gpu_driver_installation_config = { gpu_driver_version = "LATEST" },
  })
  :build()

describe("pool:get_accelerators", function()
  it("returns a pool's keys as the provider's messages", function()
    assert_accelerators({ SHARED_CONFIG }, SHARED_POOL)
    assert_accelerators({
      Selection { name = "l4", runtime = "latest" },
      Selection { name = "t4", runtime = "latest" },
    }, deadline.fleet { gpu = { "l4", "t4" }, runtime = "latest" })
    local driver = gke.pool { gpu = "l4", driver = "580.65.06" }:get_accelerators()[1]
    assert.same(
      { gpu_driver_version = "SPECIFIC", specific_version = "580.65.06" },
      driver.gpu_driver_installation_config:to_table()
    )
  end)

  it("has the type and the count that the machine implies", function()
    assert_accelerators({ make_config("nvidia-l4", 1) }, gke.pool { gpu = "l4" })
    assert_accelerators({ make_config("nvidia-l4", 4) }, gke.pool { machine = "g2-standard-48" })
  end)

  it("works on templates and on pools that violate a rule", function()
    assert_accelerators({}, gke.pool {})
    assert_accelerators({ make_config(nil, 2) }, gke.pool { count = 2 })
    assert_accelerators({ make_config("nvidia-l4", 3) }, gke.pool { gpu = "l4", count = 3 })
    assert_accelerators({ make_config("nvidia-l5", 1) }, gke.pool { gpu = "nvidia-l5", count = 1 })
    assert_accelerators(
      { make_config("nvidia-l4", 1) },
      gke.pool { gpu = "l4", count = 1, machine = "n1-standard-8" }
    )
  end)

  it("is empty for a pool that has no message", function()
    assert_accelerators({}, gke.pool { gpu = false, machine = "e2-standard-4" })
    assert_accelerators({}, deadline.fleet { gpu = false })
    assert_accelerators(
      {},
      deadline.fleet { customer_managed = true, accelerator_types = { "gpu" } }
    )
    assert_accelerators({}, accel.generic.pool { gpu = "l4" })
  end)

  it("returns copies", function()
    local pool = gke.pool { gpu = make_config("nvidia-l4", 2) }
    pool:get_accelerators()[1].accelerator_count = 4
    assert_accelerators({ make_config("nvidia-l4", 2) }, pool)
  end)

  it("uses a reference's value, and fails for an unknown or invalid field", function()
    local count = accel.ref { terraform = "var.count" }
    assert_accelerators(
      { make_config("nvidia-l4", 2) },
      gke.pool { gpu = "l4", count = count:with { value = 2 } }
    )
    for expected_error, keys in pairs {
      ["unknown GPU count"] = { gpu = "l4", count = count },
      ["unknown machine type"] = { machine = accel.ref { terraform = "var.machine" } },
      ["invalid driver"] = { gpu = "l4", driver = "newest" },
    } do
      local messages, error_message, code = gke.pool(keys):get_accelerators()
      assert.same({ nil, "refused" }, { messages, code })
      assert.matches("accelerators_spec.lua:%d+: .*" .. expected_error, error_message)
    end
  end)

  it("works in a definition", function()
    local body = 'return gke.pool{ gpu = "t4" }:get_accelerators()[1].accelerator_type'
    assert.equal("nvidia-tesla-t4", definition.evaluate(body))
    local finding = definition.get_only_finding '\ngke.pool{ driver = "x" }:get_accelerators()'
    assert.equal(2, finding.line)
  end)

  it("is a method of pools only", function()
    assert.error_matches(function() SHARED_POOL.get_accelerators() end, "with a colon")
    assert.error_matches(function() accel.workload({}):get_accelerators() end, "method of pools")
  end)
end)

local PLAIN_CONFIG = make_config("nvidia-tesla-a100", 2):build()

describe("pool:with_accelerators", function()
  for dialect, file_name in pairs {
    api = "a.json",
    terraform = "a.tf",
    gcloud = "a.sh",
    ["config-connector"] = "a.yaml",
  } do
    it("replaces the accelerator of a pool that was loaded from " .. dialect, function()
      local pool = load_pool(assert(accel.render(SHARED_POOL, dialect, OPTIONS)), file_name)
      assert_accelerators({ SHARED_CONFIG }, pool)
      local text = assert(accel.render(pool:with_accelerators { PLAIN_CONFIG }, dialect, OPTIONS))
      assert_accelerators({ PLAIN_CONFIG }, load_pool(text, file_name))
    end)
  end

  it("removes the keys of the old accelerator", function()
    local pool = SHARED_POOL:with_accelerators { PLAIN_CONFIG }
    assert.same({}, { pool.count, pool.partition, pool.sharing, pool.driver })
    assert_accelerators({ SHARED_CONFIG }, SHARED_POOL)
    local fleet = deadline.fleet { gpu = "l4", runtime = "grid:r580", count = 4 }
    fleet = fleet:with_accelerators { Selection { name = "t4" }, Selection { name = "a10g" } }
    assert.same({ [2] = 4 }, { fleet.runtime, fleet.count })
  end)

  it("removes the old accelerator from extra, and nothing else", function()
    local pool = load_pool(
      [[{ "name": "a", "config": { "machineType": "a2-highgpu-2g", "tags": ["x"], "accelerators": [
        { "acceleratorType": "nvidia-tesla-a100", "acceleratorCount": "2",
          "gpuPartitionSize": "", "gpuDriverInstallationConfig": {} }] } }]],
      "a.json"
    )
    local edited_pool = pool:with_accelerators { SHARED_CONFIG }
    assert.same({ api = { config = { tags = { "x" } } } }, edited_pool.extra)
    assert.is_table(pool.extra.api.config.accelerators)
    assert.is_true(accel.check(edited_pool, OPTIONS).ok)
  end)

  it("removes a gcloud flag that extra spells without dashes", function()
    local accelerators = { { count = accel.ref { gcloud = "$COUNT" } } }
    local pool =
      gke.pool { gpu = "l4", extra = { gcloud = { accelerator = accelerators, tags = "x" } } }
    assert.same({ gcloud = { tags = "x" } }, pool:with_accelerators({ PLAIN_CONFIG }).extra)
  end)

  it("replaces Terraform's dynamic block, and adds to a pool that listed no accelerator", function()
    local source = [[variable "gpus" {}
      resource "google_container_node_pool" "a" {
        name    = "a"
        cluster = "c"
        node_config {
          machine_type = "a2-highgpu-2g"
          %s
        }
      }]]
    local dynamic_block = [[dynamic "guest_accelerator" {
        for_each = var.gpus
        content {
          type  = guest_accelerator.value
          count = 2
        }
      }]]
    for _, block in ipairs { dynamic_block, "" } do
      local pool = load_pool(source:format(block), "a.tf"):with_accelerators { SHARED_CONFIG }
      local text = assert(accel.render(pool, "terraform", OPTIONS))
      assert_accelerators({ SHARED_CONFIG }, load_pool(text, "a.tf"))
    end
  end)

  it("keeps an accelerator's native keys in extra", function()
    local function make_extra(accelerator)
      return { api = { config = { accelerators = { accelerator } } } }
    end
    local pool = SHARED_POOL:with { extra = make_extra { acceleratorCount = 2, futureKey = 1 } }
    assert.same(make_extra { futureKey = 1 }, pool:with_accelerators({ PLAIN_CONFIG }).extra)
  end)

  it("inverts get_accelerators for a pool that has no message", function()
    for _, pool in ipairs {
      gke.pool { gpu = false, machine = "e2-standard-4" },
      deadline.fleet { customer_managed = true, accelerator_types = { "gpu" }, count = 2 },
      accel.generic.pool { gpu = "l4", count = 2 },
    } do
      assert.is_true(pool == pool:with_accelerators(pool:get_accelerators()))
    end
    assert_accelerators({}, SHARED_POOL:with_accelerators {})
  end)

  it("takes only a list of the provider's messages", function()
    for _, value in ipairs { PLAIN_CONFIG, "l4", { "l4" }, { gpu = PLAIN_CONFIG }, SHARED_POOL } do
      assert.error_matches(
        function() SHARED_POOL:with_accelerators(value) end,
        "expected a list of messages"
      )
    end
    assert.error_matches(function() SHARED_POOL:with_accelerators() end, "got nil")
    assert.error_matches(
      function() SHARED_POOL:with_accelerators { Selection { name = "l4" } } end,
      "gke.AcceleratorConfig"
    )
  end)

  it(
    "works in a definition",
    function()
      assert.equal(
        "nvidia-l4",
        definition.evaluate [[
        local pool = gke.pool{ gpu = "l4", driver = "latest" }
        return pool:with_accelerators(pool:get_accelerators()).gpu[1].accelerator_type]]
      )
    end
  )
end)

describe("with, between a message and the pool's keys,", function()
  it("keeps the keys that a new message does not set, or sets to the same value", function()
    local pool = SHARED_POOL:with { gpu = PLAIN_CONFIG }
    assert.same({ 2, "1g.5gb", "latest" }, { pool.count, pool.partition, pool.driver })
    assert_accelerators({ SHARED_CONFIG }, pool)
    local fleet = deadline.fleet { gpu = "l4", runtime = "grid:r580" }
    assert.equal("grid:r580", fleet:with { gpu = Selection { name = "t4" } }.runtime)
  end)

  it("keeps a key that differs from a new message, and reports the conflict", function()
    local pool = SHARED_POOL:with { gpu = make_config("nvidia-tesla-a100", 4) }
    local finding = accel.check(pool, OPTIONS).findings[1]
    assert.equal("conflicting-keys", finding.rule)
    assert.matches("with_accelerators", finding.hint)
    assert_accelerators({ SHARED_CONFIG }, pool:with { gpu = "a100-40gb" })
  end)

  it("clears the fields that a new key sets to another value", function()
    local expected_config = SHARED_CONFIG:clone():merge {
      accelerator_count = 4,
      gpu_sharing_config = { max_shared_clients_per_gpu = 8 },
    }
    for _, gpu in ipairs { SHARED_CONFIG, { SHARED_CONFIG }, SHARED_CONFIG:to_table() } do
      local base = gke.pool { gpu = gpu }
      local pool = base:with { count = 4, sharing = { clients = 8 } }
      assert_accelerators({ expected_config }, pool)
      assert.equal(type(gpu), type(pool.gpu))
      assert_accelerators({ SHARED_CONFIG }, base)
    end
    local only_count = gke.pool { gpu = { accelerator_count = 2 } }
    assert_accelerators({ make_config(nil, 4) }, only_count:with { count = 4 })
    local fleet = deadline.fleet { gpu = { "t4", Selection { name = "l4", runtime = "latest" } } }
    assert_accelerators({
      Selection { name = "t4", runtime = "grid:r580" },
      Selection { name = "l4", runtime = "grid:r580" },
    }, fleet:with { runtime = "grid:r580" })
  end)

  it("keeps a message's field if the key is equal or removed", function()
    local pool = gke.pool { gpu = SHARED_CONFIG }:with { count = 2, driver = accel.none }
    assert.is_true(SHARED_CONFIG == pool.gpu)
  end)

  it("replaces a driver together with its specific version", function()
    local function make_driver_config(version, specific_version)
      return PLAIN_CONFIG:clone():set(
        "gpu_driver_installation_config",
        { gpu_driver_version = version, specific_version = specific_version }
      )
    end
    local pinned_config = make_driver_config("SPECIFIC", "580.65.06")
    local pool = gke.pool { gpu = pinned_config }
    assert_accelerators({ make_driver_config "LATEST" }, pool:with { driver = "latest" })
    pool = gke.pool { gpu = make_driver_config("SPECIFIC", "570.124.06") }
    assert_accelerators({ pinned_config }, pool:with { driver = "580.65.06" })
  end)

  it("reports a conflict within one call", function()
    local pool = SHARED_POOL:with { gpu = PLAIN_CONFIG, count = 4 }
    assert.equal("conflicting-keys", accel.check(pool, OPTIONS).findings[1].rule)
  end)
end)
