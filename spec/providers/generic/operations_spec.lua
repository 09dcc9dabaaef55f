local accel = require "accel"
local command = require "spec.support.command"
local definition = require "spec.support.definition"
local files = require "spec.support.files"
local list_findings = require("spec.probe.probe").list_findings

local OPTIONS = { as_of = definition.as_of }
local make_pool = accel.generic.pool

local lab =
  make_pool { name = "lab", gpu = "a100-40gb", count = 2, driver = "570.124.06", nodes = 3 }
local boards = make_pool { name = "boards", gpu = "orin", driver = "jetpack:5.1.2", nodes = 40 }

local function show_pool(pool) return assert(accel.show(pool, OPTIONS)).pools[1] end

local function get_verdict(workload, pool) return assert(accel.fit(workload, pool, OPTIONS)).verdict end

describe("show of a generic pool", function()
  it("counts MIG units and gives one instance's memory", function()
    local summary = show_pool(lab:with { partition = "1g" })
    assert.same({ "generic", "1g.5gb", 14, 4864, 6 }, {
      summary.provider,
      summary.partition,
      summary.units_per_node,
      summary.shapes[1].usable_mib,
      summary.max_gpus,
    })
    assert.is_nil(summary.quota)
  end)

  it(
    "takes the partition from a reported name",
    function()
      assert.equal(
        "1g.10gb",
        show_pool(make_pool { gpu = "NVIDIA A100 80GB PCIe MIG 1g.10gb" }).partition
      )
    end
  )

  it("gives a JetPack's CUDA levels", function()
    assert.same(
      { choice = "pinned", jetpack = "5.1.2", min_cuda = "11.4", max_cuda = "11.4" },
      show_pool(boards).driver
    )
    local driver = show_pool(boards:with { driver = "jetpack:6" }).driver
    assert.same({ "12.2", "12.6" }, { driver.min_cuda, driver.max_cuda })
  end)

  it("has one node by default, and no maximum if only a minimum is set", function()
    assert.same({ min = 1, max = 1 }, show_pool(make_pool { gpu = "l4" }).size)
    assert.same({ min = 3, max = 5 }, show_pool(lab:with { nodes = { max = 5 } }).size)
    assert.is_nil(show_pool(make_pool { gpu = "l4", nodes = { min = 2 } }).max_gpus)
  end)

  it("gives the resources of a pool without GPUs", function()
    local result = accel.show(make_pool { gpu = false, vcpus = 8, ram = "64GiB" }, OPTIONS)
    assert.matches("GPUs +none\n +vCPUs +8\n +RAM +64 GiB", tostring(result))
    assert.equal(0, result.pools[1].max_gpus)
  end)

  it("omits the numbers that depend on an invalid value", function()
    local summary = show_pool(lab:with { partition = "9g.90gb", vcpus = -1 })
    assert.same({}, { summary.units_per_node, summary.shapes[1].usable_mib, summary.vcpus })
  end)
end)

describe("fit on a generic pool", function()
  -- stylua: ignore
  local cases = {
    { "whole GPUs", { memory = "30GiB", count = 2, cuda = "12.8", archs = "8.0" }, lab, "runs" },
    { "too few GPUs", { count = 4 }, lab, "fails" },
    { "a partition's memory", { memory = "6GiB" }, lab:with { partition = "1g.5gb" }, "fails" },
    { "an unknown partition", { memory = "6GiB" }, lab:with { partition = accel.ref {} }, "may-run" },
    { "an exact release", { min_driver = "570.133.20" }, lab, "fails" },
    { "a CUDA level", { cuda = "13.0" }, lab:with { driver = "cuda:12.8" }, "fails" },
    { "an unstated driver", { cuda = "13.0" }, lab:with { driver = accel.none }, "may-run" },
    { "a JetPack's CUDA", { cuda = "11.4", archs = "8.7" }, boards, "runs" },
    { "a toolkit after the JetPack's", { cuda = "12.6", archs = "8.7" }, boards, "fails" },
    { "a desktop cubin on a Jetson", { cuda = "11.4", archs = "8.0" }, boards, "fails" },
    { "a series of JetPacks", { cuda = "12.6", archs = "8.7" }, boards:with { driver = "jetpack:6" }, "may-run" },
    { "a Jetson's CUDA level", { cuda = "12.6", archs = "8.7" }, boards:with { driver = "cuda:12.6" }, "runs" },
    { "a module of unknown size", { memory = "20GiB" }, boards, "may-run" },
    { "a large module", { memory = "20GiB" }, boards:with { ram = "32GiB" }, "runs" },
    { "all of a module", { memory = "31GiB" }, boards:with { ram = "32GiB" }, "may-run" },
    { "a small module", { memory = "20GiB" }, boards:with { ram = "16GiB" }, "fails" },
    { "a module below the catalog's", { memory = "1GiB" }, boards:with { ram = "2GiB" }, "may-run" },
    { "too few GPUs, whatever their partition", { count = 4 }, lab:with { partition = accel.ref {} }, "fails" },
    { "a module's size in decimal units", { memory = "3900MiB" }, make_pool { gpu = "nano", ram = "4GB" }, "may-run" },
    { "a size that no module has", { memory = "13GiB" }, boards:with { ram = "12GiB" }, "fails" },
  }
  for _, case in ipairs(cases) do
    local description, workload, pool, expected_verdict = table.unpack(case)
    it(
      "accounts for " .. description,
      function() assert.equal(expected_verdict, get_verdict(workload, pool)) end
    )
  end
end)

describe("a Jetson module's memory", function()
  -- The chip, the module's GiB, and the MiB that CUDA reports in a published log of that module.
  -- stylua: ignore
  local modules = {
    { "nano", 2, 1972 }, { "nano", 4, 3956 }, { "tx2", 4, 3829 }, { "tx2", 8, 7850 }, { "xavier-nx", 8, 6854 },
    { "xavier-nx", 16, 14886 }, { "xavier", 32, 30991 }, { "orin", 8, 7290 }, { "orin", 16, 15388 },
    { "orin", 32, 30623 }, { "orin", 64, 62827 }, { "thor", 128, 125772 },
  }
  for _, module in ipairs(modules) do
    local chip_id, module_gib, reported_mib = table.unpack(module)
    it(("is not overstated for a %d GiB %s"):format(module_gib, chip_id), function()
      local pool = make_pool { gpu = chip_id, ram = module_gib << 30 }
      assert.same({}, list_findings(accel.check(pool, OPTIONS)))
      assert.equal("runs", get_verdict({ memory = reported_mib * 99 // 100 << 20 }, pool))
      local larger_workload = { memory = reported_mib + 1 << 20 }
      assert.equal("may-run", get_verdict(larger_workload, pool))
      assert.equal("may-run", get_verdict(larger_workload, make_pool { gpu = chip_id }))
    end)
  end
end)

describe("fit on a generic pool and on the same chip and driver", function()
  -- stylua: ignore
  local workloads = {
    { count = 1 }, { memory = "7GiB" }, { memory = "130GiB" }, { cuda = "10.2" }, { cuda = "11.8" },
    { cuda = "12.6", archs = "8.0+PTX" }, { min_driver = "535.100" },
  }
  local jetson_drivers =
    { false, "cuda:11.4", "jetpack:4", "jetpack:5.1.2", "jetpack:6", "jetpack:7" }
  local other_drivers = { false, "cuda:11.4", "cuda:14.0", "r470", "570.86.10", "r590" }

  local function assert_same_verdicts(chip, gpu_name)
    for _, driver in ipairs(chip.kind == "jetson" and jetson_drivers or other_drivers) do
      local keys = { gpu = gpu_name, driver = driver or nil }
      for index, workload in ipairs(workloads) do
        assert.equal(
          get_verdict(workload, keys),
          get_verdict(workload, make_pool(keys)),
          ("%s, driver %s, workload %d"):format(gpu_name, driver, index)
        )
      end
    end
  end

  it("agree for every chip and MIG profile", function()
    for id, chip in pairs(accel.catalog.chips) do
      assert_same_verdicts(chip, id)
      for _, profile in ipairs(chip.mig or {}) do
        assert_same_verdicts(chip, ("%s MIG %s"):format(chip.names[1], profile.profile))
      end
    end
  end)
end)

describe("other operations on generic pools", function()
  it(
    "totals GPUs by chip",
    function()
      assert.same(
        { all = 46, ["a100-40gb"] = 6, orin = 40 },
        accel.total({ lab, boards }, nil, OPTIONS).generic
      )
    end
  )

  it("renders Lua that loads as the same keys", function()
    local pool = lab:with {
      partition = "3g.20gb",
      vcpus = 64,
      ram = "1500MiB",
      os = "linux",
      arch = "arm64",
      nodes = { min = 1 },
      labels = { team = "ml" },
      taints = { { key = "gpu", value = "a", effect = "PreferNoSchedule" } },
      meta = { rack = 7 },
    }
    local text = assert(accel.render({ pool, boards }, "lua", OPTIONS))
    assert.same(
      { pool, boards },
      assert(accel.load(accel.from_text(text, "site.accel.lua"), OPTIONS))
    )
  end)

  for _, dialect in ipairs { "terraform", "api", "gcloud", "config-connector" } do
    it("reports them as omitted from " .. dialect, function()
      local source = definition.prelude
        .. [[return { accel.generic.pool { name = "lab", gpu = "l4" },
          gke.pool { name = "serve", gpu = "l4", nodes = 1, cluster = "c", location = "us-central1-a" } }]]
      local result = files.with_directory(
        { ["a.lua"] = source },
        function(directory)
          return command.run_json({ "render", "a.lua", "--to", dialect }, { directory = directory })
        end
      )
      assert.equal("note left-behind", list_findings(result)[1])
      assert.matches('"lab" is not rendered', result.findings[1].message)
      assert.not_matches('"lab"', result.text)
    end)
  end

  it(
    "ignores a region",
    function()
      assert.same(
        {},
        list_findings(accel.check(lab, { as_of = definition.as_of, region = "us-west-2" }))
      )
    end
  )

  it("is not a provider for find", function()
    local result = command.run { "find", "--memory", "1GiB", "--provider", "generic" }
    assert.equal(2, result.status)
    assert.matches("expected gke or deadline", result.err)
  end)
end)
