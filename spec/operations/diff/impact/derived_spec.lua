-- Expected branches are from Google's table of GKE versions, and AWS's list of runtimes.
local impact = require "spec.support.impact"
local tablex = require "pl.tablex"

local make_pool = impact.make_pool

local function get_derived_changes(change)
  local derived = {}
  for _, field in ipairs(change.fields) do
    if field.kind == "derived" then
      derived[field.field] = { field.before, field.after, field.by_provider }
    end
  end
  return derived
end

local function derive(old_fields, new_fields)
  return get_derived_changes(
    impact.diff({ make_pool(old_fields) }, { make_pool(new_fields) }).changes[1]
  )
end

local function make_fleet(fields)
  fields.name, fields.gpu, fields.workers = "render", "t4", fields.workers or { max = 2 }
  return impact.make_definition("deadline.fleet", fields)
end

describe("derived changes", function()
  it(
    "give the driver and CUDA of a new version",
    function()
      assert.same(
        { installed_driver = { "R550", "R580" }, cuda_version = { "12.4", "13.0" } },
        derive({ version = "1.30", driver = "latest" }, { version = "1.31", driver = "latest" })
      )
    end
  )

  it(
    "omit what a new version leaves the same",
    function() assert.same({}, derive({ version = "1.32" }, { version = "1.33" })) end
  )

  it("give the driver of a new image", function()
    local pool = { gpu = "t4", machine = "n1-standard-4", version = "1.30", driver = "default" }
    local derived = derive(pool, tablex.union(pool, { image = "ubuntu" }))
    assert.same({ "R535", "R470 to R535" }, derived.installed_driver)
  end)

  it("give the units and the memory of partitions", function()
    local pool = { gpu = "a100-40gb", machine = "a2-highgpu-1g", partition = "3g.20gb" }
    local derived = derive(pool, { gpu = pool.gpu, machine = pool.machine, partition = "1g.5gb" })
    assert.same({ 2, 7 }, derived.units_per_node)
    assert.equal(4864, derived.unit_memory_mib[2]) -- nvidia-smi's figure for 1g.5gb.
  end)

  it("give the CUDA version of a new runtime", function()
    local result =
      impact.diff(make_fleet { runtime = "grid:r580" }, make_fleet { runtime = "grid:r595" })
    assert.same({ "13.0", "13.2" }, get_derived_changes(result.changes[1]).cuda_version)
    assert.is_nil(result.changes[1].by_provider)
  end)
end)

describe("two dates", function()
  local DATES = { "--old-as-of", "2026-09-01", "--as-of", "2026-12-01" }

  it("show `latest` moving, as the provider's change", function()
    local side = make_fleet { runtime = "latest" }
    local change = impact.diff(side, side, DATES).changes[1]
    assert.same({ "update", true }, { change.action, change.by_provider })
    local derived = get_derived_changes(change)
    assert.matches("^grid:r580", derived.installed_driver[1])
    assert.matches("^grid:r595", derived.installed_driver[2])
    assert.same({ "13.0", "13.2", true }, derived.cuda_version)
    assert.matches(
      "changed by the provider, not by an edit",
      impact.run(side, side, DATES).out,
      1,
      true
    )
  end)

  it("leave a pinned runtime unchanged", function()
    local side = make_fleet { runtime = "grid:r580" }
    assert.same({}, impact.diff(side, side, DATES).changes)
  end)

  it("separate the provider's change from an edit of the same pool", function()
    local change =
      impact.diff(make_fleet {}, make_fleet { workers = { max = 3 } }, DATES).changes[1]
    assert.is_nil(change.by_provider)
    assert.is_true(get_derived_changes(change).cuda_version[3])
  end)

  it("attribute an edited runtime to the edit", function()
    local change = impact.diff(
      make_fleet { runtime = "grid:r535" },
      make_fleet { runtime = "grid:r580" },
      { "--old-as-of", "2026-06-01" }
    ).changes[1]
    assert.same({ "12.2", "13.0" }, get_derived_changes(change).cuda_version)
  end)

  for name, side in pairs {
    runtime = make_fleet { runtime = "grid:r570" }, -- Until 2026-07-12.
    GPU = { make_pool { gpu = "p100", machine = "n1-standard-4", zones = false } }, -- Until 2026-09-15.
  } do
    it("show a withdrawn " .. name, function()
      local result, run = impact.diff(side, side, { "--old-as-of", "2026-06-01" })
      assert.equal(1, run.status)
      assert.is_true(result.changes[1].by_provider)
      local status = get_derived_changes(result.changes[1]).status
      assert.equal("accepted", status[1])
      assert.matches("^rejected by ", status[2])
    end)
  end
end)
