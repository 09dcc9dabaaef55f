-- Expected values are those of the user guide's pages on updates and GPUs, and of the schema of
-- AWS::Deadline::Fleet.
local accel = require "accel"
local tablex = require "pl.tablex"

local OPTIONS = { as_of = "2027-01-04", ignore = "deadline-fractional-gpu" }
local OTHER_FARM = "farm-" .. ("1"):rep(32)
local BASE_KEYS = {
  name = "render",
  gpu = "l4",
  vcpus = 4,
  ram = "16GiB",
  workers = { max = 4 },
  farm = "farm-" .. ("0"):rep(32),
  role = "arn:aws:iam::123456789012:role/worker",
}
local FILE_NAME_BY_DIALECT =
  { lua = "f.accel.lua", api = "f.json", cloudformation = "f.yaml", terraform = "main.tf" }

local function make_input(keys, dialect)
  local fleet = accel.deadline.fleet(tablex.update(tablex.copy(BASE_KEYS), keys))
  local text = assert(accel.render(fleet, dialect, { as_of = OPTIONS.as_of, cpu_pools = true }))
  return accel.from_text(text, FILE_NAME_BY_DIALECT[dialect])
end

-- Returns the actions, the findings of Deadline Cloud's rules as "severity rule", and the result.
local function run_diff(old_keys, new_keys, dialect)
  local result =
    assert(accel.diff(make_input(old_keys, dialect), make_input(new_keys, dialect), OPTIONS))
  local findings = {}
  for _, finding in ipairs(result.findings) do
    if finding.rule:find "^deadline%-" then
      table.insert(findings, finding.severity .. " " .. finding.rule)
    end
  end
  table.sort(findings)
  return tablex.imap(function(change) return change.action end, result.changes), findings, result
end

local function assert_outcome(expected_actions, expected_findings, ...)
  local actions, findings, result = run_diff(...)
  assert.same({ expected_actions, expected_findings }, { actions, findings })
  return result
end

local function get_finding(result, rule)
  return tablex.filter(result.findings, function(finding) return finding.rule == rule end)[1]
end

local STALE_NOTE, UNCONFIRMED = "note deadline-stale-workers", "warning deadline-unconfirmed-update"

for dialect in pairs(FILE_NAME_BY_DIALECT) do
  describe("a change to a fleet in " .. dialect, function()
    it(
      "is none if it only states the defaults",
      function()
        assert_outcome({}, {}, {}, {
          runtime = "latest",
          count = 1,
          os = "linux",
          market = "on-demand",
          workers = { min = 0, max = 4 },
          root_volume = { size = "250GiB", iops = 3000, throughput_mib = 125 },
        }, dialect)
      end
    )

    it(
      "is none if it reorders the GPUs",
      function() assert_outcome({}, {}, { gpu = { "l4", "t4" } }, { gpu = { "t4", "l4" } }, dialect) end
    )

    it("replaces the fleet for another farm, whatever else changes", function()
      local result = assert_outcome(
        { "replace" },
        {},
        {},
        { farm = OTHER_FARM, gpu = "t4" },
        dialect
      )
      local actions_by_field = {}
      for _, field in ipairs(result.changes[1].fields) do
        actions_by_field[field.field] = field.action
      end
      assert.same({ "replace", "update" }, { actions_by_field.farm, actions_by_field.gpu })
    end)

    it("updates the fleet's own settings without a finding", function()
      for key, value in pairs {
        workers = { min = 1, max = 9 },
        description = "night shift",
        tags = { team = "fx" },
        role = "arn:aws:iam::123456789012:role/other",
      } do
        assert_outcome({ "update" }, {}, {}, { [key] = value }, dialect)
      end
    end)

    it("leaves running workers as they are", function()
      for key, value in pairs {
        gpu = "a10g",
        runtime = "grid:r580",
        vcpus = 8,
        root_volume = "500GiB",
      } do
        local result = assert_outcome({ "update" }, { STALE_NOTE }, {}, { [key] = value }, dialect)
        assert.matches(
          "set maxWorkerCount to 0.*ListWorkers",
          get_finding(result, "deadline-stale-workers").hint
        )
      end
    end)

    it("may leave them indefinitely with a nonzero minimum", function()
      local workers = { min = 2, max = 4 }
      local result = assert_outcome(
        { "update" },
        { "warning deadline-stale-workers" },
        { workers = workers },
        { workers = workers, gpu = "a10g" },
        dialect
      )
      local finding = get_finding(result, "deadline-stale-workers")
      assert.matches("minimum of 2 workers", finding.message)
      assert.matches("minWorkerCount and maxWorkerCount to 0", finding.hint)
    end)

    it("reaches every worker of a drained fleet", function()
      assert_outcome({ "update" }, {}, { workers = 0 }, { gpu = "a10g" }, dialect)
      assert_outcome({ "update" }, {}, {}, { gpu = "a10g", workers = 0 }, dialect)
    end)

    it("needs a new fleet to add GPUs", function()
      local is_updated_in_place = dialect == "cloudformation" or dialect == "terraform"
      local result = assert_outcome(
        { is_updated_in_place and "update" or "replace" },
        { "error deadline-needs-new-fleet" },
        { gpu = false },
        {},
        dialect
      )
      assert.is_false(result.ok)
    end)

    it("is unconfirmed for the market and the operating system", function()
      assert_outcome({ "update" }, { STALE_NOTE, UNCONFIRMED }, {}, { market = "spot" }, dialect)
      assert_outcome({ "update" }, { STALE_NOTE, UNCONFIRMED }, {}, { os = "windows" }, dialect)
    end)

    it("is unconfirmed between service-managed and customer-managed", function()
      local customer_managed = { gpu = false, customer_managed = true }
      assert_outcome({ "update" }, { UNCONFIRMED }, {}, customer_managed, dialect)
      assert_outcome({ "update" }, { UNCONFIRMED }, customer_managed, {}, dialect)
    end)
  end)
end

describe("removing a fleet's setting", function()
  it(
    "is unconfirmed for its GPUs",
    function()
      assert_outcome(
        { "update" },
        { STALE_NOTE, UNCONFIRMED },
        {},
        { gpu = false },
        "cloudformation"
      )
    end
  )

  it("plans no change in Terraform, whose optional attributes are computed", function()
    local retained = { "warning deadline-retained-attribute" }
    local excluding = { excluded_types = { "g6.xlarge" } }
    local result = assert_outcome({}, retained, excluding, {}, "terraform")
    assert.matches("keeps its excluded instance types", result.findings[1].message)
    assert_outcome({}, retained, {}, { gpu = false }, "terraform")
    assert_outcome({ "update" }, { STALE_NOTE }, excluding, {}, "cloudformation")
  end)
end)

describe("a fleet's identity", function()
  it("is its logical id in CloudFormation", function()
    assert_outcome(
      { "update" },
      {},
      { resource_name = "A" },
      { resource_name = "A", name = "b" },
      "cloudformation"
    )
    local actions = run_diff({ resource_name = "A" }, { resource_name = "B" }, "cloudformation")
    table.sort(actions)
    assert.same({ "create", "delete" }, actions)
  end)

  it("does not change if one version omits the farm, the role or the region", function()
    local partial = accel.deadline.fleet { name = "render", gpu = "l4", workers = { max = 4 } }
    local complete =
      partial:with { farm = BASE_KEYS.farm, role = BASE_KEYS.role, region = "us-west-2" }
    assert.same({}, accel.diff(partial, complete, OPTIONS).changes)
    assert.equal(
      "replace",
      accel.diff(complete, complete:with { region = "us-east-1" }, OPTIONS).changes[1].action
    )
  end)
end)

it("a new host configuration script reaches only new workers", function()
  local function with_script(body)
    return { extra = { api = { hostConfiguration = { scriptBody = body } } } }
  end
  assert_outcome({ "update" }, { STALE_NOTE }, with_script "a", with_script "b", "api")
end)
