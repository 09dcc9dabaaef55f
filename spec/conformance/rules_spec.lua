-- The rules against the providers' own samples and API models.
local cases = require "spec.support.cases"
local command = require "spec.support.command"
local json = require "dkjson"
local reference = require "spec.support.reference"
local verdicts = require "spec.support.verdicts"

local function read_json(name) return assert(json.decode(reference.read_file(name))) end

describe("a provider's sample:", function()
  it("a described cluster passes, with one GPU pool", function()
    local path = reference.get_path "gke/samples/cluster-describe-l4.json"
    local result, run = command.run_json { "check", path }
    assert.are.same({ 0, 1, 0 }, { run.status, result.pools, result.errors })
    local pool = command.run_json({ "show", path }).pools[1]
    assert.are.same({ "pool-02", "l4", 1 }, { pool.name, pool.chips[1], pool.units_per_node })
  end)

  it("a fleet with no maximum count has that one error, at its line", function()
    local name = "aws/sample-aftereffects-configuration.cli.json"
    local result, run = command.run_json { "check", reference.get_path(name) }
    local _, preceding_line_count = reference.read_file(name):match('(.*)"count"'):gsub("\n", "")
    assert.are.same({ 1, 1 }, { run.status, #result.findings })
    assert.are.equal("deadline-unbounded-count", result.findings[1].rule)
    assert.are.equal(preceding_line_count + 1, result.findings[1].line)
  end)

  it("a schema is not detected as a pool", function()
    for _, name in ipairs {
      "aws/AWS_Deadline_Fleet.schema.json",
      "aws/deadline-2023-10-12.service-2.json",
      "gke/container.v1.json",
      "gke/container.v1beta1.json",
    } do
      local result, run = command.run_json { "check", "--allow-empty", reference.get_path(name) }
      assert.are.same({ 0, 0 }, { run.status, result.pools }, name)
    end
  end)
end)

describe("botocore's model of Deadline Cloud, as of its release date:", function()
  local shapes = read_json("aws/deadline-2023-10-12.service-2.json").shapes
  local function check_fleet(settings)
    return verdicts.check_json(cases.make_fleet(settings), "2026-10-02")
  end

  it("each GPU passes, in the documented instance families", function()
    local documentation = shapes.AcceleratorCapabilities.documentation
    for _, name in ipairs(shapes.AcceleratorName.enum) do
      local family_list =
        documentation:match(("<code>%s</code>: Uses (.-) instance"):format(name:gsub("%-", "%%-")))
      local expected_families, families = {}, {}
      for family in family_list:gmatch "G%w+" do
        expected_families[family:lower()] = true
      end
      for _, machine in ipairs(check_fleet({ { name } }):assert_errors_and_warnings().pool.machines) do
        families[machine:match "^%w+"] = true
      end
      assert.are.same(expected_families, families)
    end
  end)

  it("latest resolves to the documented runtime", function()
    local documentation = shapes.AcceleratorSelection.members.runtime.documentation
    assert.are.equal(
      documentation:match "resolves to <code>(.-)<",
      check_fleet({ { "t4" } }).pool.runtime
    )
  end)

  it("each operating system passes", function()
    for _, os in ipairs(shapes.ServiceManagedFleetOperatingSystemFamily.enum) do
      check_fleet({ { "t4" }, os = os }):assert_errors_and_warnings()
    end
  end)

  it("each range has its bounds", function()
    for key, shape_name in pairs {
      vcpus = "VCpuCountRange",
      ram = "MemoryMiBRange",
      count = "AcceleratorCountRange",
    } do
      local bounds = shapes[shapes[shape_name].members.min.shape]
      local function check_range(min, max)
        return check_fleet { { "t4" }, [key] = { min = min, max = max } }
      end
      check_range(bounds.min, bounds.max):assert_errors_and_warnings()
      check_range(bounds.min - 1, bounds.max):assert_errors_and_warnings "error deadline-range"
      check_range(bounds.min, bounds.max + 1):assert_errors_and_warnings "error deadline-range"
    end
  end)
end)

describe("GKE's discovery document:", function()
  local schemas = read_json("gke/container.v1.json").schemas
  local function check_l4_pool(settings)
    settings[1], settings[2], settings[3] = 1, "nvidia-l4", "g2-standard-8"
    return verdicts.check_json(cases.make_node_pool(settings))
  end

  it("each driver passes", function()
    for _, driver in ipairs(schemas.GPUDriverInstallationConfig.properties.gpuDriverVersion.enum) do
      check_l4_pool({ driver = driver }):assert_errors_and_warnings()
    end
  end)

  it("each sharing strategy passes", function()
    for _, strategy in ipairs(schemas.GPUSharingConfig.properties.gpuSharingStrategy.enum) do
      local verdict = check_l4_pool {
        strategy = strategy,
        clients = not strategy:find "UNSPECIFIED" and 2 or nil,
      }
      verdict:assert_errors_and_warnings()
    end
  end)

  it("the default machine type is the documented one", function()
    local default_machine = schemas.NodeConfig.properties.machineType.description:match "`(.-)`"
    verdicts
      .check_json(cases.make_node_pool { 1, "nvidia-l4" })
      :assert_messages_contain(default_machine)
  end)
end)
