-- `with`, where a table of named keys is merged into a key's shorthand form.
local accel = require "accel"
local definition = require "spec.support.definition"

local gke, deadline, none = accel.gke, accel.deadline, accel.none
local OPTIONS = { as_of = definition.as_of }
local reference = accel.ref { terraform = "var.x" }

local function merge_key(constructor, key, base_value, change)
  return constructor({ [key] = base_value }):with({ [key] = change })[key]
end

describe("with, on a lower bound,", function()
  it("keeps the smallest machine of the base", function()
    -- EC2: g6e.4xlarge is the smallest L40S type with 16 vCPUs and 128 GiB.
    local base = deadline.fleet { gpu = "l40s", vcpus = 16, ram = "128GiB" }
    local fleet_with_maximums = base:with { vcpus = { max = 32 }, ram = { max = "256GiB" } }
    assert.same(
      { "g6e.4xlarge", "g6e.8xlarge" },
      accel.show(fleet_with_maximums, OPTIONS).pools[1].machines
    )
    assert.equal(16, base.vcpus)
  end)

  for key, values in pairs {
    vcpus = { 16, 32 },
    ram = { "64GiB", "128GiB" },
    gpu_memory = { "24GiB", "48GiB" },
  } do
    it("takes " .. key .. " as the minimum", function()
      local low, high = table.unpack(values)
      local function merge_value(base_value, change)
        return merge_key(deadline.fleet, key, base_value, change)
      end
      assert.same({ min = low, max = high }, merge_value(low, { max = high }))
      assert.same({ min = high }, merge_value(low, { min = high }))
      assert.same({ max = high }, merge_value(low, { min = none, max = high }))
      assert.same({ min = reference, max = high }, merge_value(reference, { max = high }))
      assert.equal(low, merge_value(low, {}))
    end)
  end

  it("reports a maximum below it", function()
    local fleet = deadline.fleet({ gpu = "l40s", vcpus = 16 }):with { vcpus = { max = 8 } }
    assert.equal("deadline-range", accel.check(fleet, OPTIONS).findings[1].rule)
  end)
end)

describe("with, on an exact number,", function()
  for key, constructor in pairs {
    nodes = gke.pool,
    nodes_per_zone = gke.pool,
    workers = deadline.fleet,
    count = deadline.fleet,
  } do
    local function merge_value(base_value, change)
      return merge_key(constructor, key, base_value, change)
    end

    it("keeps " .. key .. " as the other bound", function()
      assert.same({ min = 4, max = 8 }, merge_value(4, { max = 8 }))
      assert.same({ min = 1, max = 4 }, merge_value(4, { min = 1 }))
      assert.same({ min = 4, max = 4 }, merge_value(4, { max = 4.0 }))
      assert.same({ min = 4 }, merge_value(4, { max = none }))
      assert.same({ min = 4, max = reference }, merge_value(4, { max = reference }))
      assert.same({ min = 1, max = reference }, merge_value(reference, { min = 1 }))
      assert.equal(4, merge_value(4, {}))
    end)

    it("replaces " .. key .. " with a range that excludes it", function()
      assert.same({ max = 2 }, merge_value(4, { max = 2 }))
      assert.same({ min = 8 }, merge_value(4, { min = 8 }))
      assert.same({ min = 5, max = 8 }, merge_value(4, { min = 5, max = 8 }))
    end)
  end

  it("keeps a reference as a reference, and copies it", function()
    local base = gke.pool { name = "a", gpu = "l4", cluster = "c", nodes = reference }
    local pool = base:with { nodes = { min = 1 } }
    assert.matches("total_max_node_count%s*= var.x", accel.render(pool, "terraform", OPTIONS))
    assert.is_false(rawequal(base.nodes, pool.nodes.max))
  end)
end)

describe("with, on disk,", function()
  it("keeps the type or the size", function()
    local function merge_value(base_value, change)
      return merge_key(gke.pool, "disk", base_value, change)
    end
    assert.same({ type = "pd-ssd", size = 200 }, merge_value("pd-ssd", { size = 200 }))
    assert.same({ type = "pd-ssd", size = "200GB" }, merge_value("200GB", { type = "pd-ssd" }))
    assert.same({ type = "pd-ssd", size = 200 }, merge_value(200, { type = "pd-ssd" }))
    assert.same({ size = 300 }, merge_value(200, { size = 300 }))
  end)
end)

describe("with, on reservation,", function()
  local function merge_value(base_value, change)
    return merge_key(gke.pool, "reservation", base_value, change)
  end

  it("keeps the names or the type", function()
    assert.same({ names = { "a" }, key = "k" }, merge_value({ "a" }, { key = "k" }))
    assert.same({ names = { "a" }, type = "specific" }, merge_value({ "a" }, { type = "specific" }))
    assert.same({ names = { "b" } }, merge_value({ "a" }, { names = { "b" } }))
    assert.same(
      { type = "specific", names = { "a" } },
      merge_value("specific", { names = { "a" } })
    )
    assert.same({ type = "any" }, merge_value("any", { names = none }))
  end)

  it("never combines names with a type that takes none", function()
    for _, reservation_type in ipairs { "any", "none", "ANY_RESERVATION", "NO_RESERVATION" } do
      assert.same({ names = { "a" } }, merge_value(reservation_type, { names = { "a" } }))
      assert.same({ type = reservation_type }, merge_value({ "a" }, { type = reservation_type }))
    end
    assert.same({}, merge_value({ "a" }, {}))
  end)
end)

describe("with, on gpu,", function()
  local runtime_change = { runtime = "grid:r580" }

  it("keeps a name", function()
    assert.same(
      { name = "l4", runtime = "grid:r580" },
      merge_key(deadline.fleet, "gpu", "l4", runtime_change)
    )
    assert.same({ name = "t4" }, merge_key(deadline.fleet, "gpu", "l4", { name = "t4" }))
    local pool = gke.pool({ gpu = "a100-40gb" }):with { gpu = { gpu_partition_size = "1g.5gb" } }
    local summary = accel.show(pool, OPTIONS).pools[1]
    assert.same({ true, { "a100-40gb" }, 7 }, { summary.ok, summary.chips, summary.units_per_node })
  end)

  it("keeps the fields of a message, at any depth", function()
    local sharing = { gpu_sharing_strategy = "MPS", max_shared_clients_per_gpu = 2 }
    local change = { gpu_sharing_config = { max_shared_clients_per_gpu = 4 } }
    local expected = {
      accelerator_type = "nvidia-l4",
      gpu_sharing_config = { gpu_sharing_strategy = "MPS", max_shared_clients_per_gpu = 4 },
    }
    local base_value =
      gke.AcceleratorConfig { accelerator_type = "nvidia-l4", gpu_sharing_config = sharing }
    assert.same(expected, merge_key(gke.pool, "gpu", base_value, change))
    assert.same(
      { gpu = expected },
      merge_key(gke.pool, "meta", { gpu = base_value }, { gpu = change })
    )
  end)

  it("does not set a field under two spellings", function()
    local change = { acceleratorType = "nvidia-tesla-t4" }
    assert.same({ accelerator_type = "nvidia-tesla-t4" }, merge_key(gke.pool, "gpu", "l4", change))
  end)

  it("changes each item of a list, unless the change names a GPU", function()
    local gpu_list = { "l4", { name = "t4" }, deadline.AcceleratorSelection { name = "l40s" } }
    assert.same({
      { name = "l4", runtime = "grid:r580" },
      { name = "t4", runtime = "grid:r580" },
      { name = "l40s", runtime = "grid:r580" },
    }, merge_key(deadline.fleet, "gpu", gpu_list, runtime_change))
    assert.same({ name = "a10g" }, merge_key(deadline.fleet, "gpu", gpu_list, { name = "a10g" }))
    assert.same({}, merge_key(deadline.fleet, "gpu", gpu_list, {}))
  end)
end)

describe("with, on labels that are a reference,", function()
  local base = gke.pool { labels = reference }

  it("raises instead of dropping them", function()
    assert.error_matches(function() base:with { labels = { team = "ml" } } end, "accel.none")
    assert.same(reference, base:with({ labels = {} }).labels)
    local replaced = base:with({ labels = none }):with { labels = { team = "ml" } }
    assert.same({ team = "ml" }, replaced.labels)
  end)

  it(
    "replaces one with no form",
    function()
      assert.same({ team = "ml" }, merge_key(gke.pool, "labels", accel.ref {}, { team = "ml" }))
    end
  )
end)

describe("a shorthand", function()
  it(
    "is not expanded in the user's own data",
    function()
      assert.same(
        { nodes = { max = 8 } },
        merge_key(gke.pool, "meta", { nodes = 4 }, { nodes = { max = 8 } })
      )
    end
  )

  it("is expanded in a definition too", function()
    local body = "return deadline.fleet{ vcpus = 16 }:with{ vcpus = { max = 32 } }.vcpus"
    assert.same({ min = 16, max = 32 }, definition.evaluate(body))
  end)
end)
