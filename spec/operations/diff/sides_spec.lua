local accel = require "accel"
local command = require "spec.support.command"
local diff_sides = require "spec.support.diff_sides"
local files = require "spec.support.files"

local find_finding, make_resource = diff_sides.find_finding, diff_sides.make_resource
local POOL, DATED = make_resource {}, { as_of = command.as_of }
local INVALID_POOL = POOL:gsub("nvidia%-l4", "nvidia-l44")
local CPU_POOL = [[
resource "google_container_node_pool" "cpu" {
  name       = "cpu"
  cluster    = "main"
  node_count = 1
}
]]

describe("the result", function()
  it("has the action, the fields, their locations and the GPUs at full size", function()
    local result, process = diff_sides.run(POOL, make_resource { nodes = 5 })
    local change = result.changes[1]
    assert.same({ "gke", "terraform" }, { change.provider, change.tool })
    assert.equal("google_container_node_pool.gpu", change.address)
    assert.same({ before = 2, after = 5 }, change.gpus)
    local field = change.fields[1]
    assert.same({ 2, 5, "head/main.tf", 5 }, { field.before, field.after, field.file, field.line })
    assert.equal(0, process.status)
  end)

  it("has a warning for a replacement, which fails only with --strict", function()
    local new = make_resource { node_config = "spot = true" }
    local result, process = diff_sides.run(POOL, new)
    local finding = find_finding(result, "pool-replaced")
    assert.same({ "warning", "serve", 9 }, { finding.severity, finding.pool, finding.line })
    assert.equal(0, process.status)
    assert.equal(1, select(2, diff_sides.run(POOL, new, "--strict")).status)
  end)

  it("lists a replacement whose warning is ignored", function()
    local new = make_resource { node_config = "spot = true # accel-ignore: pool-replaced" }
    local result = diff_sides.run(POOL, new)
    assert.same({ "replace serve: spot" }, diff_sides.summarize(result))
    assert.is_nil(find_finding(result, "pool-replaced"))
  end)

  it("has the errors of the new side, and not those of the old", function()
    assert.equal(1, select(2, diff_sides.run(POOL, INVALID_POOL)).status)
    local result, process = diff_sides.run(INVALID_POOL, POOL)
    assert.same({ "replace serve: gpu" }, diff_sides.summarize(result))
    assert.equal(0, process.status)
  end)

  it("has a pool without GPUs only with --cpu-pools", function()
    assert.same({}, diff_sides.list_changes(POOL, POOL .. CPU_POOL))
    assert.same({ "create cpu" }, diff_sides.list_changes(POOL, POOL .. CPU_POOL, "--cpu-pools"))
  end)
end)

describe("a side", function()
  it("may be empty", function()
    assert.same({ "create serve" }, diff_sides.list_changes({}, POOL))
    assert.same({ "delete serve" }, diff_sides.list_changes(POOL, CPU_POOL))
    assert.same(
      { "delete a" },
      diff_sides.summarize(accel.diff(
        accel.gke.pool {
          name = "a",
          gpu = "l4",
        },
        {},
        DATED
      ))
    )
  end)

  it("must have a GPU pool if the other has none", function()
    files.with_directory({ ["main.tf"] = CPU_POOL }, function(directory)
      local process = command.run { "diff", directory, directory }
      assert.equal(2, process.status)
      assert.matches("no GPU pool found in either version", process.err)
      assert.equal(0, command.run({ "diff", directory, directory, "--allow-empty" }).status)
    end)
  end)

  it("with a syntax error deletes nothing, and fails", function()
    local result, process = diff_sides.run(POOL, POOL .. "}")
    assert.same({}, result.changes)
    assert.equal("serve", find_finding(result, "not-compared").pool)
    assert.equal(1, process.status)
  end)

  it("with an error that the other has too can still delete a pool", function()
    local broken = "resource google_container_node_pool guest_accelerator {"
    local result, process = diff_sides.run(
      { ["main.tf"] = POOL, ["b/main.tf"] = broken },
      { ["b/main.tf"] = broken }
    )
    assert.same({ "delete serve" }, diff_sides.summarize(result))
    assert.equal(1, process.status)
  end)

  it("that was broken before gives uncertain creations and a warning", function()
    local result = diff_sides.run(POOL .. "}", POOL)
    assert.same({ "create? serve" }, diff_sides.summarize(result))
    assert.equal("base/infra/main.tf", find_finding(result, "not-compared").file)
  end)

  it("with a module that is not read may still have the pool", function()
    local call = 'module "gpu" {\n source = "example/pool/google"\n gpu = "nvidia-l4"\n}\n'
    assert.same({ "delete? serve" }, diff_sides.list_changes(POOL, call))
    assert.same({ "delete serve" }, diff_sides.list_changes(POOL .. call, call))
    assert.is_table(find_finding(diff_sides.run(POOL .. call, POOL), "not-compared"))
  end)

  it("may be standard input, even if the other is too", function()
    files.with_directory({ ["a.tf"] = make_resource { nodes = 3 } }, function(directory)
      local options = { input = POOL, directory = directory }
      local result = command.run_json({ "diff", "-", "a.tf" }, options)
      assert.same({ "update serve: initial_nodes" }, diff_sides.summarize(result))
      assert.same({}, command.run_json({ "diff", "-", "-" }, options).changes)
    end)
  end)

  it("may be text with the name of the other's", function()
    local old = accel.from_text(POOL .. make_resource { label = "b", name = '"b"' }, "main.tf")
    local new = accel.from_text(make_resource { node_config = "spot = true" }, "main.tf")
    local result = accel.diff(old, new, DATED)
    assert.same({ "replace serve: spot", "delete b" }, diff_sides.summarize(result))
    assert.equal(16, find_finding(result, "pool-deleted").line)
  end)

  it("gets the same --var, --pool and --exclude as the other", function()
    local old = 'variable "nodes" {}\n' .. make_resource { nodes = "var.nodes" }
    assert.same({}, diff_sides.list_changes(old, old:gsub("var.nodes", "4"), "--var", "nodes=4"))
    local two_pools = { ["main.tf"] = POOL, ["test/a.tf"] = make_resource { name = '"b"' } }
    assert.same({}, diff_sides.list_changes(two_pools, POOL, "--pool", "serve"))
    assert.same({}, diff_sides.list_changes(two_pools, POOL, "--exclude", "test"))
  end)
end)

it("--old-as-of must be a date", function()
  local process = command.run { "diff", "examples", "examples", "--old-as-of", "2026-13-01" }
  assert.equal(2, process.status)
  assert.matches("%-%-old%-as%-of.*not a valid YYYY%-MM%-DD date", process.err)
end)

it("a definition can compare pools", function()
  local definition = [[
    local accel = require "accel"
    local old = accel.gke.pool { name = "a", gpu = "l4" }
    local result = accel.diff(old, old:with { spot = true })
    return old:with { name = result.changes[1].action }
  ]]
  assert.equal("replace", accel.load(accel.from_text(definition, "a.lua"), DATED)[1].name)
end)

describe("a note of the check", function()
  it("is reported only if the old version lacks it", function()
    local known = make_resource {}
    local unknown = 'variable "nodes" {}\n' .. make_resource { nodes = "var.nodes" }
    assert.is_table(diff_sides.find_finding(diff_sides.run(known, unknown), "unresolved"))
    assert.is_nil(
      diff_sides.find_finding(diff_sides.run(unknown, "# Moved.\n" .. unknown), "unresolved")
    )
  end)
end)

describe("a file without pools", function()
  local function run_diff(...)
    local arguments = { "diff", ... }
    return files.with_directory({
      ["main.tf"] = diff_sides.make_resource {},
      ["other.tf"] = "# No pools.\n",
      ["empty.txt"] = "",
      ["notes.txt"] = "Some notes.\n",
      ["package.json"] = '{"name": "a"}',
    }, function(directory) return command.run(arguments, { directory = directory }) end)
  end

  for _, name in ipairs { "notes.txt", "package.json" } do
    it("is refused on either side if it is " .. name, function()
      for _, result in ipairs { run_diff("main.tf", name), run_diff(name, "main.tf") } do
        assert.equal(2, result.status)
        assert.matches("no pool found in " .. name, result.err, 1, true)
      end
      assert.matches("1 pool to delete", run_diff("main.tf", name, "--allow-empty").out)
    end)
  end

  for _, name in ipairs { "other.tf", "empty.txt", "/dev/null" } do
    it(
      "is an empty version if it is " .. name,
      function() assert.matches("1 pool to delete", run_diff("main.tf", name).out) end
    )
  end
end)
