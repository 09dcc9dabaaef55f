-- Expected Regions are those of cfn-lint's tables of 2026-12-30.
local regions = require "spec.support.regions"

local assert_contains = regions.assert_contains

local function make_definition(keys)
  return ('return require("accel").deadline.fleet { name = "f", workers = 1, %s }'):format(keys)
end

local function render_definition(keys, arguments)
  local run =
    regions.run({ ["a.accel.lua"] = make_definition(keys) }, "render a.accel.lua " .. arguments)
  assert.equal(0, run.status, run.err)
  return run.out
end

local function check_definition(keys, arguments)
  return regions.check({ ["a.accel.lua"] = make_definition(keys) }, ". " .. (arguments or ""))
end

describe("a fleet's Region", function()
  it("must offer each of its GPUs", function()
    assert.same({}, (check_definition 'gpu = "l40s", region = "us-west-2"'))
    local findings, text = check_definition 'gpu = "l40s", region = "eu-west-2"'
    assert.same({ "warning deadline-region" }, findings)
    assert_contains(text, "eu-central-1, us-east-1, us-east-2 and us-west-2")
    findings, text = check_definition 'gpu = { "l40s", "t4" }, region = "eu-west-2"'
    assert.same({ "warning deadline-region" }, findings)
    assert_contains(text, "eu-west-2 does not offer l40s")
  end)

  it("must exist and have Deadline Cloud", function()
    assert.same({ "error deadline-region" }, (check_definition 'gpu = "t4", region = "us-west-2a"'))
    assert.same(
      { "warning deadline-region" },
      (check_definition 'gpu = "t4", region = "sa-east-1"')
    )
  end)

  it("is --region if it states none", function()
    local findings = check_definition('gpu = "l4"', "--region eu-west-1")
    assert.same({ "warning deadline-region" }, findings)
    assert.same({}, (check_definition('gpu = "l4", region = "us-east-1"', "--region eu-west-1")))
    assert_contains(render_definition('gpu = "l4"', "--region us-east-2 --to lua"), "us-east-2")
    local offers = regions.run({}, "find --memory 1GiB --region ap-southeast-1").out
    assert_contains(offers, "g4dn")
    assert.is_nil(offers:find "g5" or offers:find "gke")
  end)

  for dialect, file_name in pairs {
    lua = "b.accel.lua",
    terraform = "main.tf",
    cloudformation = "a.yaml",
  } do
    it("is rendered to and read from " .. dialect, function()
      for region, expected in pairs {
        ["us-west-2"] = {},
        ["eu-west-2"] = { "warning deadline-region" },
      } do
        local keys = ('gpu = "l40s", region = "%s"'):format(region)
        local text = render_definition(keys, "--to " .. dialect)
        assert.same(expected, (regions.check({ [file_name] = text }, file_name)))
      end
    end)
  end

  it("is read from an ARN, and from a plan's provider", function()
    local request = render_definition('gpu = "l40s", farm = "farm-1", role = "r"', "--to api")
    local response = request:gsub("^{", '{"arn": "arn:aws:deadline:eu-west-2:111122223333:farm/f",')
    assert.same({ "warning deadline-region" }, (regions.check({ ["a.json"] = response }, "a.json")))
    assert.same(
      {},
      (regions.check({ ["a.json"] = response:gsub("eu%-west", "us-west") }, "a.json"))
    )
    local plan = [[{"format_version": "1.2", "resource_changes": [{
      "address": "awscc_deadline_fleet.f", "type": "awscc_deadline_fleet", "change": {"after": {
        "configuration": {"service_managed_ec_2": {
          "instance_market_options": {"type": "spot"},
          "instance_capabilities": {"os_family": "LINUX", "cpu_architecture_type": "x86_64",
            "v_cpu_count": {"min": 4}, "memory_mi_b": {"min": 1024},
            "accelerator_capabilities": {"selections": [{"name": "l40s"}], "count": {"min": 1, "max": 1}}
      }}}}}}],
      "configuration": {
        "provider_config": {"awscc": {"expressions": {"region": {"constant_value": "eu-west-2"}}}},
        "root_module": {"resources": [{"address": "awscc_deadline_fleet.f",
          "type": "awscc_deadline_fleet", "provider_config_key": "awscc"}]}}}]]
    assert.same({ "warning deadline-region" }, (regions.check({ ["a.json"] = plan }, "a.json")))
    assert.same({}, (regions.check({ ["a.json"] = plan:gsub("eu%-west", "us-west") }, "a.json")))
  end)

  it("is that of the provider block that a module's resource uses", function()
    local function check_module(call_argument, override)
      local root = [[
        provider "awscc" { region = "us-west-2" }
        locals { london = "eu-west-2" }
        provider "awscc" {
          alias = "london"
          region = local.london
        }
        module "m" {
          source = "./m"
          %s
        }]]
      local file_contents = {
        ["main.tf"] = root:format(call_argument),
        ["override.tf"] = override,
        ["m/main.tf"] = render_definition('gpu = "l40s"', "--to terraform"),
      }
      return (regions.check(file_contents, "."))
    end
    local providers = "providers = { awscc = awscc.london }"
    assert.same({}, check_module "")
    assert.same({ "warning deadline-region" }, check_module(providers))
    local override = 'provider "awscc" {\nalias = "london"\nregion = "us-east-1"\n}'
    assert.same({}, check_module(providers, override))
  end)
end)
