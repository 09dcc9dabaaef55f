-- Files that users stored with a release open, whole, in this one. spec/fixtures/stored/VERSION has
-- files that the release accepted or wrote, and no later release may edit them.
local accel = require "accel"
local command = require "spec.support.command"
local dir = require "pl.dir"
local json = require "dkjson"
local utils = require "pl.utils"

local RELEASE_DIRECTORY = "spec/fixtures/stored/0.1.0/"
local AS_OF = "2027-01-04"

local function list_files(subdirectory, pattern)
  local paths = dir.getfiles(RELEASE_DIRECTORY .. subdirectory, pattern)
  assert(#paths > 0, "no file matches " .. pattern)
  table.sort(paths)
  return paths
end

-- A later release may add keys, at any depth.
local function assert_contains(expected, actual, key_path)
  if type(expected) ~= "table" then return assert.equal(expected, actual, key_path) end
  assert.is_table(actual, key_path)
  assert.equal(#expected, #actual, key_path)
  for key, value in pairs(expected) do
    assert_contains(value, actual[key], key_path .. "." .. key)
  end
end

describe("a definition of 0.1.0", function()
  for extension, dialect in pairs { tf = "terraform", yaml = "cloudformation" } do
    for _, output_path in ipairs(list_files("definitions", "*." .. extension)) do
      it("renders the same " .. output_path:match "[^/]+$", function()
        local definition_path = output_path:gsub("%a+$", "accel.lua")
        local text =
          accel.render(definition_path, dialect, { as_of = AS_OF, ignore = "left-behind" })
        assert.equal(utils.readfile(output_path), text)
      end)
    end
  end

  it("keeps the values that no dialect renders", function()
    local pools =
      assert(accel.load(RELEASE_DIRECTORY .. "definitions/keys.accel.lua", { as_of = AS_OF }))
    assert.same({ owner = "research" }, pools[1].meta)
    assert.same({ "gke-zones" }, pools[1].ignore)
    assert.equal("4GiB", pools[3].workload.memory)
  end)
end)

describe("a catalog of 0.1.0", function()
  it("adds a chip with its machines, partitions and runtime", function()
    local options = { as_of = AS_OF, catalog = RELEASE_DIRECTORY .. "catalogs/invented.json" }
    local pools = {
      accel.gke.pool { name = "train", gpu = "z9", count = 2, partition = "1g.32gb" },
      accel.deadline.fleet { name = "render", gpu = "z9", runtime = "grid:r700" },
    }
    assert.is_false(accel.check(pools, { as_of = AS_OF }).ok)
    local result = accel.show(pools, options)
    assert.is_true(result.ok)
    assert.equal(4, result.pools[1].units_per_node)
    assert.equal("z9-standard-32", result.pools[1].machines[1])
    assert.equal("gz9.2xlarge", result.pools[2].machines[1])
  end)

  it("replaces and clears built-in facts", function()
    local options =
      { as_of = "2028-01-01", catalog = RELEASE_DIRECTORY .. "catalogs/corrections.json" }
    local pool = accel.gke.pool { name = "old", gpu = "t4" }
    assert.is_false(accel.check(pool, { as_of = options.as_of }).ok)
    assert.is_true(accel.check(pool, options).ok)
    assert.equal(22000, accel.gpus("l4", options).chips[1].usable_mib)
  end)
end)

describe("a snapshot of 0.1.0", function()
  for _, snapshot_path in ipairs(list_files("snapshots", "*.json")) do
    it("keeps every value of " .. snapshot_path:match "[^/]+$", function()
      local expected = json.decode(utils.readfile(snapshot_path))
      for _, finding in ipairs(expected.findings) do
        finding.message, finding.hint = nil, nil -- Their wording is not part of the format.
      end
      assert_contains(expected, command.run_json { "probe", "--from", snapshot_path }, "snapshot")
    end)
  end
end)
