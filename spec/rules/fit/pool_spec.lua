local accel = require "accel"
local support = require "spec.rules.fit.support"

local gke, deadline = accel.gke, accel.deadline
local summarize_result, get_finding_text, OPTIONS =
  support.summarize_result, support.get_finding_text, support.FIXED_DATE_OPTIONS

local pool = gke.pool { name = "p", gpu = "l4" }
local fleet = deadline.fleet { name = "f", gpu = "l4", count = 1, workers = { max = 1 } }

-- Returns `result` without the findings of the provider's rules.
local function filter_fit_findings(result)
  local findings = {}
  for _, finding in ipairs(result.findings) do
    if finding.rule:match "^fit%-" then findings[#findings + 1] = finding end
  end
  return { verdict = result.verdict, findings = findings, targets = result.targets }
end

local function fit_pool(workload, target, as_of)
  return filter_fit_findings(accel.fit(workload, target, as_of and { as_of = as_of } or OPTIONS))
end

describe("fit on a GKE pool", function()
  it("fails CUDA 13.0 on 1.32's default driver, and suggests latest on COS", function()
    local result = fit_pool({ cuda = "13.0" }, pool:with { version = "1.32" })
    assert.same({ "fails", "error fit-driver-cuda" }, summarize_result(result))
    assert.matches("latest, on a COS image", get_finding_text(result))
    assert.same(
      { "runs" },
      summarize_result(
        fit_pool({ cuda = "13.0" }, pool:with { version = "1.32", driver = "latest" })
      )
    )
  end)

  it("does not guess the driver of a version that Google's table lacks", function()
    local result = fit_pool({ cuda = "13.0" }, pool)
    assert.same({ "may-run", "warning fit-driver-unknown" }, summarize_result(result))
    assert.same({ "runs" }, summarize_result(fit_pool({ cuda = "12.2" }, pool)))
    assert.equal(
      "may-run",
      fit_pool({ max_driver = "r580" }, pool:with { driver = "latest" }).verdict
    )
  end)

  it("suggests a driver fix that a pool can configure", function()
    local latest_driver_pool = pool:with { version = "1.29", driver = "latest" }
    assert.matches(
      "upgrade to GKE 1.31",
      get_finding_text(fit_pool({ cuda = "13.0" }, latest_driver_pool))
    )
    assert.matches(
      "set the driver to default",
      get_finding_text(fit_pool({ max_driver = "r535" }, latest_driver_pool))
    )
    assert.matches(
      "install driver r590 or later yourself",
      get_finding_text(fit_pool({ min_driver = "r590" }, latest_driver_pool))
    )
    assert.matches("check a node", get_finding_text(fit_pool({ max_driver = "r580" }, pool)))
  end)

  it(
    "names the driver that is closest to max_driver",
    function()
      assert.matches(
        "r535 is newer than r525",
        get_finding_text(fit_pool({ max_driver = "r525" }, pool))
      )
    end
  )

  it("gives each chip a driver that supports it, among those of the GKE version", function()
    local b200_pool = pool:with { gpu = "b200", count = 8, version = "1.33" }
    assert.equal("r570 to r580", fit_pool({ memory = "1GiB" }, b200_pool).targets[1].driver)
    local ubuntu_pool =
      pool:with { version = "1.29", driver = "default", image = "UBUNTU_CONTAINERD" }
    assert.same({ "runs" }, summarize_result(fit_pool({ cuda = "12.2" }, ubuntu_pool)))
    assert.same(
      { "runs" },
      summarize_result(fit_pool({ cuda = "11.4" }, pool:with { gpu = "k80" }, "2023-01-01"))
    )
  end)

  it("suggests a larger share only if one would suffice", function()
    local shared_pool = pool:with { sharing = { strategy = "mps", clients = 4 } }
    local partitioned_pool = pool:with { gpu = "a100-40gb", partition = "1g.5gb" }
    assert.matches(
      "at most 2 clients",
      get_finding_text(fit_pool({ memory = "10GiB" }, shared_pool))
    )
    assert.matches("disable MPS", get_finding_text(fit_pool({ memory = "20GiB" }, shared_pool)))
    assert.matches("accel%.find", get_finding_text(fit_pool({ memory = "30GiB" }, shared_pool)))
    assert.matches(
      "accel%.find",
      get_finding_text(fit_pool({ memory = "60GiB" }, partitioned_pool))
    )
    assert.matches(
      "disable MPS, and choose a larger partition",
      get_finding_text(
        fit_pool({ memory = "10GiB" }, partitioned_pool:with { sharing = shared_pool.sharing })
      )
    )
  end)

  it("gives a job one partition", function()
    local partitioned_pool = pool:with { gpu = "a100-80gb", count = 2, partition = "1g.10gb" }
    assert.same({ "runs" }, summarize_result(fit_pool({ memory = "9728MiB" }, partitioned_pool)))
    assert.same(
      { "may-run", "warning fit-memory" },
      summarize_result(fit_pool({ memory = "10GiB" }, partitioned_pool))
    )
    assert.matches(
      "1g.10gb partition.*larger partition",
      get_finding_text(fit_pool({ memory = "11GiB" }, partitioned_pool))
    )
    assert.same(
      { "fails", "error fit-count" },
      summarize_result(fit_pool({ count = 2 }, partitioned_pool))
    )
  end)

  it("divides memory among MPS clients, but not among time-sharing ones", function()
    local function make_shared_pool(strategy)
      return pool:with { count = 2, sharing = { strategy = strategy, clients = 4 } }
    end
    assert.equal("runs", fit_pool({ memory = "5GiB" }, make_shared_pool "mps").verdict)
    assert.matches(
      "MPS client's 1/4",
      get_finding_text(fit_pool({ memory = "7GiB" }, make_shared_pool "mps"))
    )
    assert.equal("runs", fit_pool({ memory = "20GiB" }, make_shared_pool "time-sharing").verdict)
    assert.same(
      { "fails", "error fit-count" },
      summarize_result(fit_pool({ count = 2 }, make_shared_pool "time-sharing"))
    )
  end)

  it("gives a fractional machine its fraction", function()
    local fractional_pool = pool:with { gpu = "rtx-pro-6000", machine = "g4-standard-6" }
    assert.equal("runs", fit_pool({ memory = "11GiB" }, fractional_pool).verdict)
    assert.equal("fails", fit_pool({ memory = "13GiB" }, fractional_pool).verdict)
  end)

  it("counts the GPUs of one machine", function()
    assert.equal("runs", fit_pool({ count = 2 }, pool:with { count = 4 }).verdict)
    assert.matches(
      "g2%-standard%-24 has 2",
      get_finding_text(fit_pool({ count = 4 }, pool:with { count = 2 }))
    )
  end)

  it("fails on a pool that the provider would reject", function()
    local result = accel.fit({ memory = "1GiB" }, pool:with { machine = "n1-standard-8" }, OPTIONS)
    assert.same({ "fails", "error gke-machine-mismatch" }, summarize_result(result))
  end)

  it("does not pass a GPU that is not known before deployment", function()
    local result =
      fit_pool({ needs = "bf16" }, pool:with { gpu = accel.ref { terraform = "var.gpu" } })
    assert.same({ "may-run", "note fit-unchecked" }, summarize_result(result))
  end)
end)

describe("fit on a Deadline Cloud fleet", function()
  it("fails a min_driver above the runtime, and names a compatible runtime", function()
    local old_runtime_fleet = fleet:with { gpu = "a10g", runtime = "grid:r535" }
    local result = fit_pool({ min_driver = "551.78" }, old_runtime_fleet, "2026-06-01")
    assert.same({ "fails", "error fit-driver-bound" }, summarize_result(result))
    assert.matches("grid:r570", get_finding_text(result))
  end)

  it("does not suggest a runtime before a source lists it", function()
    local old_runtime_fleet = fleet:with { gpu = "a10g", runtime = "grid:r535" }
    local result = fit_pool({ min_driver = "551.78" }, old_runtime_fleet, "2026-03-01")
    assert.not_matches("use runtime", get_finding_text(result))
  end)

  it("resolves `latest` by date", function()
    assert.equal("runs", fit_pool({ max_driver = "r580" }, fleet, "2026-06-01").verdict)
    assert.matches(
      "use runtime grid:r580",
      get_finding_text(fit_pool({ max_driver = "r580" }, fleet))
    )
  end)

  it("treats a runtime's known release as a lower bound", function()
    local pinned_runtime_fleet = fleet:with { runtime = "grid:r580" }
    assert.equal("runs", fit_pool({ min_driver = "580.65.06" }, pinned_runtime_fleet).verdict)
    assert.equal("may-run", fit_pool({ min_driver = "580.200" }, pinned_runtime_fleet).verdict)
    assert.equal("may-run", fit_pool({ max_driver = "580.200" }, pinned_runtime_fleet).verdict)
    assert.equal("fails", fit_pool({ max_driver = "580.65.06" }, pinned_runtime_fleet).verdict)
  end)

  it("may run 16 GiB while fractional sizes are not excluded", function()
    local result = fit_pool({ memory = "16GiB" }, fleet)
    assert.same({ "may-run", "warning fit-memory" }, summarize_result(result))
    assert.matches("exclude.*g6f.large.*gr6f.4xlarge", get_finding_text(result))
    assert.same({ "runs" }, summarize_result(fit_pool({ memory = "2GiB" }, fleet)))
    assert.same(
      { "fails", "error fit-memory" },
      summarize_result(fit_pool({ memory = "30GiB" }, fleet))
    )
  end)

  it("does not suggest excluded_types when instance_types is set", function()
    local allowlisted_fleet =
      deadline.fleet { gpu = "l4", instance_types = { "g6f.large", "g6.xlarge" } }
    assert.matches(
      "disallow the instance type g6f.large",
      get_finding_text(fit_pool({ memory = "8GiB" }, allowlisted_fleet))
    )
  end)

  it("must hold for every chip that may launch", function()
    local result = fit_pool({ needs = "bf16" }, fleet:with { gpu = { "t4", "l4" } })
    assert.same({ "fails", "error fit-feature" }, summarize_result(result))
    assert.matches("t4 has 7.5.*may launch any", get_finding_text(result))
    assert.same({ "fails", "runs" }, support.get_field_values(result.targets, "verdict"))
  end)

  it("must hold for the smallest machine, and reports that once", function()
    local multi_size_fleet = fleet:with { gpu = { "a10g", "l4" }, count = { min = 1, max = 8 } }
    assert.same(
      { "fails", "error fit-count" },
      summarize_result(fit_pool({ count = 4 }, multi_size_fleet))
    )
    assert.same(
      { "runs" },
      summarize_result(
        fit_pool({ count = 4 }, multi_size_fleet:with { count = { min = 4, max = 8 } })
      )
    )
    assert.same(
      { "fails", "error fit-driver-bound" },
      summarize_result(fit_pool({ max_driver = "r580" }, multi_size_fleet))
    )
  end)
end)

describe("a pool's own workload", function()
  local insufficient_memory_pool = pool:with { workload = accel.workload { memory = "30GiB" } }

  it("is checked by check", function()
    local result = accel.check(insufficient_memory_pool, OPTIONS)
    assert.is_false(result.ok)
    assert.same({ "fit-memory", "p" }, { result.findings[1].rule, result.findings[1].pool })
    assert.is_true(accel.check(insufficient_memory_pool:with { gpu = "a100-40gb" }, OPTIONS).ok)
  end)

  it("is used by fit when no requirement is given", function()
    assert.same(
      { "fails", "error fit-memory" },
      summarize_result(fit_pool({}, insufficient_memory_pool))
    )
    assert.error_matches(function() fit_pool({}, pool) end, "give the pools a workload")
  end)

  it(
    "is overridden by explicit requirements",
    function()
      assert.same(
        { "runs" },
        summarize_result(fit_pool({ memory = "1GiB" }, insufficient_memory_pool))
      )
    end
  )

  it("is only may-run if a requirement is unknown before deployment", function()
    local unresolved_pool =
      pool:with { workload = { memory = accel.ref { terraform = "var.memory" } } }
    assert.same(
      { "may-run", "note unresolved" },
      summarize_result(accel.fit({}, unresolved_pool, OPTIONS))
    )
  end)

  it("is rejected with a numeric version, which loses trailing zeros", function()
    local numeric_version_pool = accel.gke.pool { gpu = "l4", workload = { cuda = 12.10 } }
    assert.matches(
      "cuda must be a string.*quotes",
      tostring(accel.check(numeric_version_pool, OPTIONS))
    )
  end)

  it(
    "respects the pool's ignore list",
    function()
      assert.same(
        { "runs" },
        summarize_result(fit_pool({}, insufficient_memory_pool:with { ignore = { "fit-memory" } }))
      )
    end
  )
end)
