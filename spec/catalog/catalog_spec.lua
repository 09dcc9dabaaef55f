-- Extending the catalog with --catalog.
local build = require "spec.support.build"
local command = require "spec.support.command"
local files = require "spec.support.files"

local CATALOG_PATH = build.root .. "/spec/fixtures/catalog/invented.json"

local POOL_BY_DESCRIPTION = {
  ["a GKE chip, machine and partition"] = [[
    {"name": "a", "config": {"machineType": "z9-standard-32", "accelerators": [
      {"acceleratorType": "nvidia-z9", "acceleratorCount": "2", "gpuPartitionSize": "1g.32gb"}]}}]],
}
for name, selection in pairs {
  ["a Deadline Cloud chip and instance"] = '{"name": "z9", "runtime": "grid:r700"}',
  ["a runtime for a real chip"] = '{"name": "l40s", "runtime": "grid:r700"}',
} do
  POOL_BY_DESCRIPTION[name] = ([[
    {"serviceManagedEc2": {"instanceMarketOptions": {"type": "spot"}, "instanceCapabilities": {
      "vCpuCount": {"min": 4}, "memoryMiB": {"min": 16384},
      "osFamily": "LINUX", "cpuArchitectureType": "x86_64",
      "acceleratorCapabilities": {"selections": [%s], "count": {"min": 1, "max": 1}}}}}]]):format(
    selection
  )
end

describe("a fictional", function()
  for name, pool in pairs(POOL_BY_DESCRIPTION) do
    it(name:gsub("^a ", "") .. " is an error unless a catalog file defines it", function()
      local result, run = command.run_json({ "check", "-" }, { input = pool })
      assert.equal(1, run.status)
      assert.matches("--catalog", result.findings[1].hint, 1, true)
      result, run = command.run_json(
        { "check", "--strict", "--catalog", CATALOG_PATH, "-" },
        { input = pool }
      )
      assert.same({ 0, 1 }, { run.status, result.pools })
    end)
  end

  it("runtime is an error before its start date", function()
    local arguments = { "check", "--catalog", CATALOG_PATH, "--as-of", "2026-12-31", "-" }
    assert.equal(
      1,
      command.run(arguments, { input = POOL_BY_DESCRIPTION["a runtime for a real chip"] }).status
    )
  end)

  it("chip is available to show, fit, find, mig and gpus", function()
    local function run_with_catalog(...)
      return (
        command.run_json({ select(1, ...), "--catalog", CATALOG_PATH, select(2, ...) }, {
          input = POOL_BY_DESCRIPTION["a GKE chip, machine and partition"],
        })
      )
    end
    assert.equal(4, run_with_catalog("show", "-").pools[1].units_per_node)
    assert.equal(
      "runs",
      run_with_catalog("fit", "--memory", "60GiB", "--gpu", "z9", "--driver", "r595").verdict
    )
    assert.equal(
      "fails",
      run_with_catalog("fit", "--memory", "65GiB", "--gpu", "z9", "--driver", "r595").verdict
    )
    assert.equal(
      "z9",
      run_with_catalog("find", "--memory", "60GiB", "--provider", "deadline").offers[1].gpu
    )
    assert.equal(2, #run_with_catalog("mig", "z9", "1g.32gb", "1g.32gb").placements)
    assert.equal("z9", run_with_catalog("gpus", "z9").chips[1].id)
  end)

  it("chip is known in Lua only to the call that has the catalog option", function()
    local accel = require "accel"
    local pool = accel.gke.pool { gpu = "z9", count = 2 }
    assert.is_true(accel.check(pool, { as_of = command.as_of, catalog = CATALOG_PATH }).ok)
    assert.is_false(accel.check(pool, { as_of = command.as_of }).ok)
  end)
end)

describe("catalog files", function()
  it("apply in order, and null clears a field", function()
    local catalog_template = '{"format": 1, "gke_accelerators": {"nvidia-tesla-t4": {"ends": %s}}}'
    files.with_directory({
      no_end_date = catalog_template:format "null",
      past_end_date = catalog_template:format '"2026-01-01"',
    }, function(directory)
      local function get_exit_status(first_catalog, second_catalog)
        return command.run_with_date(
          { "check", "--strict", "--catalog", first_catalog, "--catalog", second_catalog, "-" },
          {
            directory = directory,
            input = '{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": "1"}',
          }
        ).status
      end
      assert.same({ 1, 0 }, {
        get_exit_status("no_end_date", "past_end_date"),
        get_exit_status("past_end_date", "no_end_date"),
      })
    end)
  end)

  it("may have a byte order mark and CRLF", function()
    files.with_directory(
      { bom_crlf = "\xEF\xBB\xBF" .. require("pl.utils").readfile(CATALOG_PATH):gsub("\n", "\r\n") },
      function(directory)
        assert.equal(
          0,
          command.run({ "gpus", "z9", "--catalog", "bom_crlf" }, { directory = directory }).status
        )
      end
    )
  end)
end)

-- In each text, ^ marks the position of the error.
describe("a malformed catalog is rejected with the error's location:", function()
  local function make_chips_catalog(text) return '{"format": 1,\n"chips": {' .. text .. "}}" end

  for expected_message, text in pairs {
    ['has "format": 1'] = '^{"chips": {}}',
    ["upgrade accel"] = '{"format": ^2, "planets": {}}',
    ['did you mean "chips"?'] = '{"format": 1, ^"chip": {}}',
    ["must be an object keyed by id, not a list"] = '{"format": 1, "chips": ^[]}',
    ['"memory_gb" must be an integer'] = make_chips_catalog '"l4": {"memory_gb": ^"24"}',
    ["from 0 to 100000"] = make_chips_catalog '"l4": {"memory_gb": ^-1}',
    ['such as "8.6"'] = make_chips_catalog '"l4": {"capability": ^8.9}',
    ['"z9" needs "names"'] = make_chips_catalog '^"z9": {}',
    ['"l4" needs "usable_mib"'] = make_chips_catalog '^"l4": {"usable_mib": null}',
    ["appears twice"] = make_chips_catalog '"l4": {}, ^"l4": {}',
    ["is not a valid id"] = make_chips_catalog '^"$(x)": {}',
    ["four hexadecimal digits"] = make_chips_catalog '^"l4": {"pci_ids": ["27B"]}',
    ['is not in "sources"'] = make_chips_catalog '"l4": {"sources": [^"rumour"]}',
    ['did you mean "nvidia-l4"?'] = [[{"format": 1,
      "gke_machines": {"g2-standard-4": {"accelerator": ^"nvidia-l5"}}}]],
    ["must be a date"] = '{"format": 1, "date": ^"2027-02-30"}',
    ["must have its dates in the order"] = [[{"format": 1,
      "deadline_runtimes": {"grid:r580": {^"span": {"since": "2020-01-01"}}}}]],
    ['"latest" is not a runtime: set "latest_since"'] = [[{"format": 1,
      "deadline_runtimes": {^"latest": {"branch": 595, "accelerators": {"l4": {}}}}}]],
    ['"format" appears twice'] = '{"format": 1, ^"format": 1}',
    ['"gke_images" appears twice'] = '{"format": 1, "gke_images": {}, ^"gke_images": {}}',
    ['did you mean "deadline_limits"?'] = '{"format": 1, ^"deadline_limit": {}}',
    ['"a11" is not in "chips"'] = '{"format": 1, "deadline_accelerators": {"l4": {"chip": ^"a11"}}}',
    ['"level_only" must be true or false'] = '{"format": 1, "toolkits": {"12.8": {"level_only": ^1}}}',
    ['"vgpu_end_of_life" must be a date'] = [[{"format": 1,
      "driver_branches": {"r580": {"vgpu_end_of_life": ^2028}}}]],
    ["beyond the last memory slice"] = '{"format": 1, "mig": {^"a30": {"memory_slices": 2}}}',
    [""] = make_chips_catalog '"l4": ^?',
  } do
    it(expected_message ~= "" and expected_message or "bad JSON", function()
      local prefix = text:match "^(.-)%^"
      local expected_location = ("accel: c.json:%d:%d: "):format(
        select(2, prefix:gsub("\n", "")) + 1,
        #prefix:match "[^\n]*$" + 1
      )
      files.with_directory({ ["c.json"] = text:gsub("%^", "") }, function(directory)
        local run = command.run({ "gpus", "--catalog", "c.json" }, { directory = directory })
        assert.same(
          { 2, "", expected_location },
          { run.status, run.out, run.err:sub(1, #expected_location) }
        )
        assert.matches(expected_message, run.err, 1, true)
      end)
    end)
  end
end)
