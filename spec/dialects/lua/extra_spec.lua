-- Modelled values inside `extra`, and the value of an accel.ref, are checked.
local accel = require "accel"

local OPTIONS = { as_of = "2027-01-04" }
local pool = accel.gke.pool { name = "a", gpu = "l4" }
local fleet = accel.deadline.fleet { name = "a", gpu = "l40s", workers = 1 }

local function list_error_rule_ids(input)
  local rule_ids = {}
  for _, finding in ipairs(accel.check(input, OPTIONS).findings) do
    if finding.severity == "error" then table.insert(rule_ids, finding.rule) end
  end
  return rule_ids
end

local function render(input, dialect)
  return (assert(accel.render(input, dialect, OPTIONS)):gsub("%s+", " "))
end

describe("a modelled value in extra", function()
  it("is checked in every dialect's extra, once", function()
    local function make_api_extra(name)
      return {
        configuration = {
          serviceManagedEc2 = {
            instanceCapabilities = { customAmounts = { { name = name, min = 1 } } },
          },
        },
      }
    end
    local function make_cloudformation_extra(name)
      return {
        Configuration = {
          ServiceManagedEc2 = {
            InstanceCapabilities = { CustomAttributes = { { Name = name, Values = { "x" } } } },
          },
        },
      }
    end
    local expected = { "deadline-reserved-capability" }
    assert.same(
      expected,
      list_error_rule_ids(
        fleet:with { extra = { cloudformation = make_cloudformation_extra "attr.worker.bad" } }
      )
    )
    assert.same(
      expected,
      list_error_rule_ids(fleet:with {
        extra = {
          api = make_api_extra "amount.licence",
          cloudformation = make_cloudformation_extra "attr.worker.bad",
        },
      })
    )
    assert.same(
      {},
      list_error_rule_ids(fleet:with {
        extra = {
          api = make_api_extra "amount.licence",
          cloudformation = make_cloudformation_extra "attr.team",
        },
      })
    )
  end)

  it("must have its dialect's type and notation", function()
    assert.same(
      { "wrong-type" },
      list_error_rule_ids(pool:with { extra = { api = { config = { preemptible = "yes" } } } })
    )
    assert.same(
      { "bad-value" },
      list_error_rule_ids(pool:with { extra = { gcloud = { ["reservation-affinity"] = "ANY" } } })
    )
    assert.same(
      {},
      list_error_rule_ids(
        pool:with { extra = { gcloud = { ["--scopes"] = "storage-ro,logging-write" } } }
      )
    )
  end)

  it("counts in the pool's size, and replaces the default", function()
    local sized_pool =
      pool:with { zones = { "us-central1-a" }, extra = { terraform = { initial_node_count = 5 } } }
    assert.equal(5, accel.show(sized_pool, OPTIONS).pools[1].size.max)
    assert.matches(" initial_node_count = 5", render(sized_pool, "terraform"))
    assert.not_matches(" node_count", render(sized_pool, "terraform"))
  end)

  it("may repeat the pool's value under another key, but not contradict it", function()
    local zonal_pool =
      pool:with { location = "us-east4-a", extra = { gcloud = { zone = "us-east4-a" } } }
    assert.matches("--zone=us-east4-a", render(zonal_pool, "gcloud"), 1, true)
    assert.not_matches("--location", render(zonal_pool, "gcloud"), 1, true)
    assert.same(
      { "conflicting-keys" },
      list_error_rule_ids(zonal_pool:with { location = "us-east4-b" })
    )
    assert.same(
      { "conflicting-keys" },
      list_error_rule_ids(pool:with { spot = true, extra = { gcloud = { ["no-spot"] = true } } })
    )
  end)

  it("may be false to omit a default, but not an explicit value", function()
    local extra = { terraform = { node_config = { guest_accelerator = false } } }
    assert.not_matches(
      "guest_accelerator",
      render(accel.gke.pool { name = "a", machine = "g2-standard-4", extra = extra }, "terraform")
    )
    assert.same({ "conflicting-keys" }, list_error_rule_ids(pool:with { extra = extra }))
  end)

  it("may not be false where the pool would be invalid without it", function()
    local attached_gpu_pool = accel.gke.pool { name = "a", gpu = "t4", count = 1 }
    for dialect, extra in pairs {
      terraform = { node_config = { machine_type = false } },
      gcloud = { ["machine-type"] = false },
    } do
      local result = accel.check(attached_gpu_pool:with { extra = { [dialect] = extra } }, OPTIONS)
      assert.matches("gke-default-machine", tostring(result), 1, true)
    end
    local managed_config = { ServiceManagedEc2 = { InstanceCapabilities = { OsFamily = false } } }
    assert.same(
      { "conflicting-keys" },
      list_error_rule_ids(
        fleet:with { extra = { cloudformation = { Configuration = managed_config } } }
      )
    )
  end)

  it("may not change the kind of fleet, or the pool's cluster", function()
    local configuration = { CustomerManaged = { Mode = "NO_SCALING" } }
    assert.same(
      { "conflicting-keys" },
      list_error_rule_ids(
        fleet:with { extra = { cloudformation = { Configuration = configuration } } }
      )
    )
    local other_cluster_pool = pool:with {
      cluster = "c",
      location = "us-central1",
      extra = {
        ["config-connector"] = { clusterRef = { external = "projects/p/locations/l/clusters/d" } },
      },
    }
    local text, message = accel.render(other_cluster_pool, "config-connector", OPTIONS)
    assert.is_nil(text)
    assert.matches("clusterRef.external", message, 1, true)
  end)

  it(
    "leaves the pool partly checked if it is a reference, which no other dialect can render",
    function()
      local unresolved_pool = pool:with {
        extra = {
          terraform = { node_config = { machine_type = accel.ref { terraform = "var.m" } } },
        },
      }
      assert.equal(1, accel.check(unresolved_pool, OPTIONS).partly_checked)
      assert.matches("machine_type = var.m", render(unresolved_pool, "terraform"))
      assert.matches(
        "cannot-render",
        select(2, accel.render(unresolved_pool, "gcloud", OPTIONS)),
        1,
        true
      )
    end
  )
end)

describe("the value of an accel.ref", function()
  local function make_pool_with_machine_ref(value)
    return pool:with { machine = accel.ref { terraform = "var.m", value = value } }
  end

  it("is checked", function()
    assert.same(
      { "gke-machine-mismatch" },
      list_error_rule_ids(make_pool_with_machine_ref "n1-standard-8")
    )
    assert.equal(0, accel.check(make_pool_with_machine_ref "g2-standard-8", OPTIONS).partly_checked)
  end)

  it("is rendered in a dialect for which the reference has no expression", function()
    assert.matches(
      "machine_type = var.m",
      render(make_pool_with_machine_ref "g2-standard-8", "terraform")
    )
    assert.matches(
      "=g2-standard-8",
      render(make_pool_with_machine_ref "g2-standard-8", "gcloud"),
      1,
      true
    )
    assert.matches(
      'terraform = "var.m", value = "g2-standard-8"',
      render(make_pool_with_machine_ref "g2-standard-8", "lua"),
      1,
      true
    )
  end)

  it("is not divided among zones, since the expression would not be", function()
    local multi_zone_pool = pool:with {
      zones = { "us-east4-a", "us-east4-b" },
      nodes = accel.ref { terraform = "var.n", value = 4 },
    }
    assert.matches(
      "total_min_node_count = var.n total_max_node_count = var.n",
      render(multi_zone_pool, "terraform"),
      1,
      true
    )
  end)

  it("cannot replace several fields", function()
    assert.error_matches(
      function() pool:with { nodes = accel.ref { terraform = "var.n", value = { max = 4 } } } end,
      "cannot be a single accel.ref"
    )
  end)
end)

describe("a range of sizes in decimal units", function()
  it("reports that it contains no whole MiB value", function()
    local findings =
      accel.check(fleet:with { ram = { min = "32GB", max = "32GB" } }, OPTIONS).findings
    assert.equal(1, #findings)
    assert.matches("MiB.*GB", findings[1].message)
    assert.not_matches("swap", findings[1].hint)
  end)

  it(
    "that is reversed is the provider's error",
    function()
      assert.same(
        { "deadline-range" },
        list_error_rule_ids(fleet:with { ram = { min = "64GB", max = "32GB" } })
      )
    end
  )
end)
