-- Runs each operation on varied inputs. Every result must have its annotated type, and every
-- annotated field must occur in some result.
local Set = require "pl.Set"
local accel = require "accel"
local annotations = require "spec.support.annotations"
local cases = require "spec.support.cases"
local dir = require "pl.dir"
local elf = require "spec.probe.binary.elf"
local files = require "spec.support.files"
local fix_inputs = require "spec.support.fix"
local machines = require "spec.probe.machines"
local probe = require "spec.probe.probe"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local gke, deadline = accel.gke, accel.deadline
local AS_OF = "2027-01-04"
local DATED = { as_of = AS_OF }
local RESULT_FILES =
  Set { "chips.lua", "fit.lua", "mig.lua", "probe.lua", "results.lua", "schedule.lua", "show.lua" }

local used_field_ids = {}

local function assert_type(value, value_type, name)
  assert.is_nil(annotations.find_mismatch(value, value_type, name, used_field_ids))
end

local function assert_format_names(result, class_name)
  local expected = select(2, pcall(result.format, result, "unknown")):match "expected (.*)"
  local name_type = annotations.get_fields(class_name).format.signature.parameters.name
  assert.same(
    Set(utils.split((expected:gsub(" or ", ", ")), ", ")),
    annotations.get_literals(name_type)
  )
end

-- Calls the module's function `name`, asserts that the results that are not nil are as annotated,
-- and returns the first.
local function call_typed(name, ...)
  local provider, key = name:match "(.*)%.(.*)"
  local results = { (provider and accel[provider][key] or accel[name])(...) }
  for index, result in pairs(results) do
    local result_type = annotations.get_signature(name).results[index]
    assert_type(result, result_type, name)
    if type(result) == "table" and result.format then
      assert_format_names(result, result_type[1].name)
    end
  end
  return results[1]
end

local function call_pool_operations(input, options)
  options = tablex.union(DATED, options or {})
  assert(call_typed("check", input, options))
  call_typed("show", input, options)
  call_typed("render", input, "terraform", options)
  call_typed("load", input, options)
  call_typed("load_config", input, options)
  call_typed("fit", { memory = "10GiB", cuda = "12.8", archs = "8.0" }, input, options)
end

it("the comparison reports an unknown key, a wrong type and a missing field", function()
  local function find_mismatch(fix)
    return annotations.find_mismatch({ fix }, annotations.parse_type "accel.Fix[]", "fixes")
  end
  assert.is_nil(find_mismatch { text = "", safe = false })
  assert.equal(
    "fixes[1].line is not a field of accel.Fix",
    find_mismatch { text = "", safe = true, line = 1 }
  )
  assert.equal("fixes[1].safe cannot be 1", find_mismatch { text = "", safe = 1 })
  assert.equal("fixes[1] lacks accel.Fix.safe", find_mismatch { text = "" })
end)

describe("the annotations type", function()
  it("the results on the fixtures and the examples", function()
    for _, parent in ipairs { "spec/fixtures", "spec/fixtures/coverage", "spec/fixtures/rules" } do
      for _, directory in ipairs(dir.getdirectories(parent)) do
        call_pool_operations(directory, { allow_empty = true })
      end
    end
    for _, file in ipairs(dir.getfiles("examples", "*.accel.lua")) do
      call_pool_operations(file)
    end
  end)

  it("the results on the providers' test cases", function()
    for _, provider_cases in ipairs { cases.gke, cases.deadline } do
      for _, case in ipairs(provider_cases) do
        call_pool_operations(
          accel.from_table(case.body),
          { as_of = case.as_of, allow_empty = true }
        )
      end
    end
  end)

  it("the results on pools with rare fields", function()
    call_pool_operations {
      gke.pool { name = "estimated-driver", gpu = "l4", version = "1.40" },
      deadline.fleet { name = "other-chips", gpu = { "l4", accel.ref { cloudformation = "Gpu" } } },
      gke.pool { name = "cpu", gpu = false, machine = "e2-standard-4" },
      accel.generic.pool { name = "lab", gpu = "a100-40gb", partition = "3g.20gb", nodes = 2 },
      accel.generic.pool {
        name = "boards",
        gpu = "xavier",
        driver = "jetpack:5.0.2",
        vcpus = 8,
        ram = "16GiB",
      },
      accel.generic.pool { name = "node", allocatable = { ["nvidia.com/gpu"] = 1 } },
      deadline.fleet { name = "own", customer_managed = true, count = 1, gpu_memory = "16GiB" },
    }
    assert(call_typed("fit", nil, gke.pool { gpu = false, workload = { memory = "1GiB" } }, DATED))
  end)

  it("schedule's result", function()
    local pools = {
      gke.pool { name = "a", gpu = "l4", nodes = 1, cluster = "east" },
      gke.pool { name = "a", gpu = "l4", nodes = 1, cluster = "west" },
      deadline.fleet { gpu = "t4" },
    }
    local jobs = {
      accel.job { name = "a", workload = { count = 2 } },
      accel.job { selector = accel.ref { terraform = "var.selector" } },
      accel.job { workload = { memory = "23GiB" } },
    }
    assert(call_typed("schedule", jobs, pools, DATED))
    assert(call_typed("schedule", jobs, "spec/fixtures/coverage/environments", DATED))
    assert.equal(1, call_typed("check", "spec/fixtures/jobs", DATED).incomplete_jobs)
    assert(call_typed("schedule", "spec/fixtures/jobs", pools, DATED))
    call_typed("load_config", { jobs, pools }, DATED)
  end)

  it("find's result", function()
    assert(call_typed("find", { memory = "2GiB" }, { as_of = AS_OF, to = "lua" }).text)
    assert.same({}, call_typed("find", { memory = "1TiB" }, DATED).offers)
  end)

  it("the results with prices", function()
    local options = { as_of = AS_OF, catalog = "spec/fixtures/prices/rates.json" }
    local pools = {
      gke.pool { name = "a", gpu = "l4", location = "us-central1", nodes = 1 },
      deadline.fleet {
        name = "b",
        gpu = "l40s",
        region = "us-west-2",
        workers = 1,
        vcpus = { min = 4, max = 8 },
      },
    }
    assert(call_typed("show", pools, options))
    assert(
      call_typed("find", { memory = "40GiB" }, tablex.union(options, { region = "us-west-2" }))
    )
    assert(call_typed("show", "spec/fixtures/prices/environments", DATED))
  end)

  it("diff's result", function()
    local serve = gke.pool {
      name = "a",
      gpu = "l4",
      zones = { "us-central1-a" },
      nodes = 2,
      version = "1.30",
      driver = "latest",
    }
    local unsized =
      gke.pool { name = "b", gpu = "l4", location = "us-central1", nodes_per_zone = 1 }
    local fleet = deadline.fleet { name = "c", gpu = "l40s", workers = 1 }
    local job =
      accel.job { name = "j", replicas = 2, selector = { ["cloud.google.com/gke-nodepool"] = "a" } }
    local listing = accel.from_table {
      name = "us-central1",
      quotas = { { metric = "NVIDIA_L4_GPUS", limit = 8, usage = 2 } },
    }
    local result = assert(
      call_typed(
        "diff",
        accel.config { pools = { serve, fleet }, jobs = job },
        accel.config {
          pools = { serve:with { version = "1.31", nodes = 1 }, unsized, fleet },
          jobs = job,
        },
        { as_of = AS_OF, old_as_of = "2026-09-01", listing = listing }
      )
    )
    assert.same({ 3, 1, 1 }, { #result.changes, #result.jobs, #result.quotas })
  end)

  it("the results on a total memory, and on this machine", function()
    assert(call_typed("find", { total_memory = "160GiB" }, DATED))
    assert(call_typed("fit", { total_memory = "160GiB" }, { gpu = "l4" }, DATED))
    assert.is_true(call_typed("probe").live)
  end)

  it("fit's result on a binary", function()
    local binary = accel.from_text(elf.build_program { { "sm_80", "compute_80" } }, "program")
    assert(call_typed("fit", { binary = binary }, { gpu = "l4", driver = "580.65.06" }, DATED))
  end)

  it("probe's result, and fit's on it", function()
    local captures = dir.getfiles "spec/fuzz/corpus/capture"
    local jetson = { snapshot = 1, l4t = "36.4.3", devices = { { name = "Orin", tcc = false } } }
    table.insert(captures, accel.from_table(jetson))
    for _, machine in ipairs {
      machines.make_server("h100", 2, { visible_devices = "0,1" }),
      machines.make_mig_server(2, { [0] = "1g.5gb", "2g.10gb" }),
      machines.make_server("l4", 1, { failures = { cuInit = 100, nvmlInit_v2 = 9 } }),
      {}, -- No driver is installed.
    } do
      table.insert(captures, accel.from_text(probe.run_on_mock(machine, "--format json").out))
    end
    for _, capture in ipairs(captures) do
      local result = assert(call_typed("probe", { from = capture, as_of = AS_OF }))
      call_typed("fit", { memory = "20GiB" }, result, DATED)
      call_typed("generic.from_probe", result)
    end
    local expected_pool = gke.pool { name = "a", gpu = false }
    assert(call_typed("probe", { from = "examples/h100.json", expect = expected_pool }))
  end)

  it("a product, and the candidates of an ambiguous name", function()
    assert(call_typed("get_chip", "NVIDIA A16-4Q"))
    assert(call_typed("get_chip", "10de:20f0"))
    assert(call_typed("fit", { capability = "8.0" }, { gpu = "a100" }, DATED))
    assert(call_typed("fit", { memory = "1GiB" }, { gpu = "RTX 3060 12GB" }, DATED))
    assert(call_typed("show", accel.generic.pool { gpu = "RTX 3060 12GB" }, DATED))
  end)

  it("the chips, and mig's result on each", function()
    assert_type(accel.catalog.chips, annotations.get_fields("accel.Catalog").chips.type, "chips")
    local catalog = accel.from_table { format = 1, chips = { l4 = { unlisted_mig = true } } }
    assert(call_typed("get_chip", "l4", { catalog = catalog }))
    for _, as_of in ipairs { "2025-06-01", "2026-11-01", AS_OF } do
      for _, chip in ipairs(call_typed("gpus", nil, { as_of = as_of }).chips) do
        if chip.deadline[1] then
          assert(call_typed("deadline.runtimes", chip.id, { as_of = as_of }))
          call_typed("deadline.resolve", chip.id, { as_of = as_of })
        end
        assert(call_typed("mig", chip.id, chip.mig[1] and chip.mig[1].profile or "1g"))
      end
    end
  end)

  it("the applied and rejected fixes of a dry run", function()
    files.with_directory(
      {
        ["a.yaml"] = fix_inputs.ENCODINGS[3].encode(fix_inputs.MISSPELT_POOL),
        ["b.yaml"] = fix_inputs.make_yaml("b", "T4", 8),
        ["c.yaml"] = fix_inputs.make_yaml("c", "T4 # not NoEcho"),
      },
      function(directory)
        assert(call_typed("check", directory, { fix = true, dry_run = true, as_of = AS_OF }))
      end
    )
  end)

  it("the results on mig-parted files", function()
    local path = "spec/fuzz/corpus/mig_parted/bare.yaml"
    local result_type = annotations.parse_type "accel.MigConfigsResult"
    assert_type(accel.mig("a100-40gb", path), result_type, "mig")
    assert(call_typed("check", path))
    local template = "version: v1\nmig-configs: { a: {{ entries }} }"
    assert(call_typed("check", accel.from_text(template, "a.yaml")))
  end)

  it("the result of a call with a project file", function()
    local options = { config = accel.from_text("", "site.lua"), as_of = AS_OF }
    assert.same({ "site.lua" }, call_typed("check", gke.pool { gpu = "l4" }, options).config)
  end)

  it("explain's results", function()
    assert(call_typed("explain", "bad-value"))
    assert_type(accel.explain(), annotations.parse_type "accel.RuleListResult", "explain")
  end)

  it("total's result", function()
    local pools = {
      gke.pool { gpu = "l4", location = "us-central1", nodes = 2, spot = true },
      deadline.fleet { gpu = { "l4", "t4" }, region = "us-west-2", workers = 2 },
      deadline.fleet { gpu = accel.ref { cloudformation = "Gpu" }, market = "wait-and-save" },
      deadline.fleet { customer_managed = true, count = 1, workers = 2 },
    }
    for _, by in ipairs { {}, "region", "market", { "market", "region" } } do
      assert(call_typed("total", pools, { gke = 1 }, { by = by, as_of = AS_OF }).over)
    end
  end)

  it("no field that the results above lack", function()
    local unused_field_ids = {}
    for _, class in pairs(annotations.classes) do
      for _, field in pairs(RESULT_FILES[class.file_name] and class.fields or {}) do
        if not used_field_ids[field.id] then table.insert(unused_field_ids, field.id) end
      end
    end
    table.sort(unused_field_ids)
    assert.same({}, unused_field_ids)
  end)
end)
