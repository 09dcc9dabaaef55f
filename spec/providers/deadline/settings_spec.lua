-- A fleet's description, tags, root volume, custom capabilities and scaling mode. The expected keys
-- and limits are those of botocore's service model and of CloudFormation's resource schema.
local accel = require "accel"
local cases = require "spec.support.cases"
local files = require "spec.support.files"
local json = require "dkjson"
local lyaml = require "lyaml"
local support = require "spec.mapping.support"
local tablex = require "pl.tablex"
local verdicts = require "spec.support.verdicts"

local OPTIONS = { as_of = "2027-01-04" }
local FILE_NAME_BY_DIALECT =
  { api = "a.json", cloudformation = "a.yaml", terraform = "a.tf", lua = "a.accel.lua" }

local base_fleet =
  accel.deadline.fleet { name = "a", workers = 2, farm = "FARM_ID", role = "ROLE_ARN" }
local service_fleet = base_fleet:with { gpu = "l40s" }
local customer_fleet = base_fleet:with { customer_managed = true, accelerator_types = { "gpu" } }

local SETTINGS = {
  description = "${a} %{b}: #no",
  tags = { on = "012", ["${key}"] = "*value" },
  capabilities = {
    ["amount.licenses"] = { min = 0.5, max = 4 },
    ["amount.slots"] = 2,
    ["studio:attr.software"] = { "maya", "no" },
  },
}

local function render(pool, dialect) return (assert(accel.render(pool, dialect, OPTIONS))) end

local function load_fleet(file_name, text)
  return files.with_directory(
    { [file_name] = text },
    function(directory) return assert(accel.load(directory .. "/" .. file_name, OPTIONS))[1] end
  )
end

local function assert_render_error(pool, dialect, expected_message)
  local text, message = accel.render(pool, dialect, OPTIONS)
  assert.is_nil(text)
  assert.matches(expected_message, message, 1, true)
end

-- Returns the files of a template whose fleet has more `properties` and `capabilities`.
local function make_template(properties, capabilities)
  local text = [[
Parameters: { Team: { Type: String, Default: fx }, Slots: { Type: Number, Default: 4 } }
Conditions: { IsFx: !Equals [!Ref Team, fx], IsWest: !Equals [!Ref AWS::Region, us-west-2] }
Resources:
  AFleet:
    Type: AWS::Deadline::Fleet
    Properties:
      { DisplayName: a, FarmId: F, RoleArn: R, MaxWorkerCount: 2, Configuration: { ServiceManagedEc2: {
        InstanceMarketOptions: { Type: spot }, InstanceCapabilities: {
          OsFamily: LINUX, CpuArchitectureType: x86_64, VCpuCount: { Min: 4 }, MemoryMiB: { Min: 512 },
          AcceleratorCapabilities: { Selections: [{ Name: l40s }], Count: { Min: 1, Max: 1 } },
          %s } } },
        %s }
]]
  return { ["a.yaml"] = text:format(capabilities or "", properties) }
end

local function check_files(file_contents) return files.with_directory(file_contents, verdicts.check) end

local function make_table(count, key_format, value)
  local result = {}
  for i = 1, count do
    result[key_format and key_format:format(i) or i] = value
  end
  return result
end

describe("a fleet's settings", function()
  local fleet = service_fleet
    :with(SETTINGS)
    :with { root_volume = { size = "1TiB", iops = 4000, throughput_mib = 250 } }

  it("have the API's keys", function()
    local request = json.decode(render(fleet, "api"))
    local capabilities = request.configuration.serviceManagedEc2.instanceCapabilities
    assert.same({ SETTINGS.description, SETTINGS.tags }, { request.description, request.tags })
    assert.same({ sizeGiB = 1024, iops = 4000, throughputMiB = 250 }, capabilities.rootEbsVolume)
    assert.same(
      { { name = "amount.licenses", min = 0.5, max = 4 }, { name = "amount.slots", min = 2 } },
      capabilities.customAmounts
    )
    assert.same(
      { { name = "studio:attr.software", values = { "maya", "no" } } },
      capabilities.customAttributes
    )
  end)

  it("have a list of tags in CloudFormation and Terraform", function()
    assert.same(
      { { Key = "${key}", Value = "*value" }, { Key = "on", Value = "012" } },
      lyaml.load(render(fleet, "cloudformation")).Resources.AFleet.Properties.Tags
    )
    support.assert_contains(
      render(fleet, "terraform"),
      'description = "$${a} %%{b}: #no"',
      'tags = [ { key = "$${key}" value = "*value" },',
      "root_ebs_volume = { size_gi_b = 1024 iops = 4000 throughput_mi_b = 250 }"
    )
  end)

  for dialect, file_name in pairs(FILE_NAME_BY_DIALECT) do
    it("are read back from " .. dialect, function()
      local loaded = load_fleet(file_name, render(fleet, dialect))
      for key, value in pairs(SETTINGS) do
        assert.same(value, loaded[key])
      end
      assert.same({ size = "1024GiB", iops = 4000, throughput_mib = 250 }, loaded.root_volume)
      assert.is_nil(loaded.extra)
    end)
  end

  it("are merged by with, and accept shorthands", function()
    local changed = service_fleet
      :with { root_volume = "500GB", tags = { a = "1", b = "2" } }
      :with { capabilities = { ["attr.os"] = "rocky", ["amount.slots"] = 1 } }
      :with { root_volume = { iops = 5000 }, tags = { a = accel.none } }
      :with { capabilities = { ["amount.slots"] = accel.none } }
    local loaded = load_fleet("a.json", render(changed, "api"))
    assert.same({ size = "466GiB", iops = 5000 }, loaded.root_volume)
    assert.same({ b = "2" }, loaded.tags)
    assert.same({ ["attr.os"] = { "rocky" } }, loaded.capabilities)
  end)

  it("are omitted if they are empty", function()
    local empty = service_fleet:with { tags = {}, capabilities = {}, root_volume = {} }
    assert.equal(render(service_fleet, "terraform"), render(empty, "terraform"))
  end)

  it("accept references", function()
    local reference = accel.ref { terraform = "var.x" }
    support.assert_contains(
      render(
        service_fleet:with {
          tags = reference,
          root_volume = { size = reference },
          capabilities = { ["amount.a"] = reference, ["attr.b"] = reference },
        },
        "terraform"
      ),
      "tags = var.x",
      "size_gi_b = var.x",
      "min = var.x",
      "values = var.x"
    )
    local computed =
      service_fleet:with { tags = accel.ref { terraform = "var.x", value = { a = "b" } } }
    support.assert_contains(render(computed, "terraform"), "tags = var.x")
    assert.same({ a = "b" }, json.decode(render(computed, "api")).tags)
    assert.error_matches(
      function() computed:with { tags = { c = "d" } } end,
      "cannot merge a table into tags"
    )
  end)

  it("reject a wrong type or key at the call", function()
    for expected_message, changes in pairs {
      ["tags must be a map"] = { tags = { "a" } },
      ["a must be a string"] = { tags = { a = 1 } },
      ["amount.a must be a number"] = { capabilities = { ["amount.a"] = "2" } },
      ["attr.a must be a list of strings"] = { capabilities = { ["attr.a"] = 2 } },
      ['unknown key "maximum"'] = { capabilities = { ["amount.a"] = { min = 1, maximum = 2 } } },
      ["write throughput_mib"] = { root_volume = { throughput = 200 } },
      ["cannot be a single accel.ref"] = { capabilities = accel.ref { terraform = "var.x" } },
    } do
      assert.error_matches(function() service_fleet:with(changes) end, expected_message, 1, true)
    end
  end)

  it("cannot become a dynamic reference", function()
    local text = "{{resolve:ssm:secret}}"
    for _, changes in ipairs {
      { description = text },
      { tags = { a = text } },
      { tags = { [text] = "a" } },
    } do
      assert_render_error(service_fleet:with(changes), "cloudformation", "dynamic reference")
    end
    local intended = service_fleet:with { tags = { a = accel.ref { cloudformation = text } } }
    support.assert_contains(render(intended, "cloudformation"), text)
  end)
end)

describe("the limit on", function()
  for name, case in pairs {
    ["the name"] = { "deadline-name", { name = ("é"):rep(100) }, { name = ("é"):rep(101) } },
    ["the description"] = {
      "deadline-description",
      { description = ("é"):rep(100) },
      { description = ("é"):rep(101) },
    },
    ["tags"] = {
      "deadline-tag",
      { tags = make_table(50, "k%d", "") },
      { tags = make_table(51, "k%d", "") },
    },
    ["a tag's key and value"] = {
      "deadline-tag",
      { tags = { [("é"):rep(128)] = ("é"):rep(256), aws = "" } },
      { tags = { [("é"):rep(129)] = "" } },
      { tags = { a = ("é"):rep(257) } },
      { tags = { [""] = "a" } },
      { tags = { ["AWS:team"] = "a" } },
    },
    ["the root volume's minimums"] = {
      "deadline-root-volume",
      { root_volume = { size = "1GiB", iops = 3000, throughput_mib = 125 } },
      { root_volume = "0GiB" },
      { root_volume = { iops = 2999 } },
      { root_volume = { throughput_mib = 124 } },
    },
    ["the root volume's maximums"] = {
      "deadline-root-volume",
      { root_volume = { iops = 16000, throughput_mib = 1000 } },
      { root_volume = { iops = 16001 } },
      { root_volume = { throughput_mib = 1001 } },
    },
    ["capabilities"] = {
      "deadline-capability",
      {
        capabilities = tablex.union(
          make_table(15, "amount.a%d", 1),
          make_table(15, "attr.a%d", "b")
        ),
      },
      { capabilities = make_table(16, "amount.a%d", 1) },
      { capabilities = make_table(16, "attr.a%d", "b") },
    },
    ["a capability's name"] = {
      "deadline-capability",
      { capabilities = { ["v1:amount." .. ("a"):rep(64) .. "." .. ("B"):rep(25)] = 1 } },
      { capabilities = { ["v1:amount." .. ("a"):rep(64) .. "." .. ("B"):rep(26)] = 1 } },
      { capabilities = { ["amount." .. ("a"):rep(65)] = 1 } },
      { capabilities = { ["amount.render_slots"] = 1 } },
      { capabilities = { ["attr.3d"] = "a" } },
      { capabilities = { slots = 1 } },
    },
    ["a capability's values"] = {
      "deadline-capability",
      { capabilities = { ["attr.a"] = make_table(10, nil, "_-" .. ("9"):rep(98)) } },
      { capabilities = { ["attr.a"] = make_table(11, nil, "b") } },
      { capabilities = { ["attr.a"] = {} } },
      { capabilities = { ["attr.a"] = ("b"):rep(101) } },
      { capabilities = { ["attr.a"] = "2026" } },
      { capabilities = { ["attr.a"] = "v1.2" } },
      { capabilities = { ["amount.a"] = { min = 1.5, max = 1 } } },
    },
  } do
    it(name .. " is inclusive, and a violation gives one error", function()
      verdicts.check(service_fleet:with(case[2])):assert_errors_and_warnings()
      for i = 3, #case do
        verdicts.check(service_fleet:with(case[i])):assert_errors_and_warnings("error " .. case[1])
      end
    end)
  end

  it("tags is stricter in CloudFormation and Terraform", function()
    for key, value in pairs { a = "", b = ("v"):rep(256), [("k"):rep(128)] = "v" } do
      local fleet = service_fleet:with { tags = { [key] = value } }
      assert.same({ [key] = value }, json.decode(render(fleet, "api")).tags)
      assert_render_error(fleet, "cloudformation", "characters; expected 1 to")
      assert_render_error(fleet, "terraform", "characters; expected 1 to")
      local template = make_template(('Tags: [{ Key: %s, Value: "%s" }]'):format(key, value))
      check_files(template):assert_errors_and_warnings "error deadline-tag"
    end
  end)
end)

describe("a template's settings", function()
  it("give one finding for each error", function()
    for _, case in ipairs {
      { "error wrong-type", "Tags: { a: b }" },
      { "error wrong-type", "Tags: [a]" },
      { "error missing-key", "Tags: [{ Key: a }]" },
      { "error unknown-key", "Tags: [{ key: a, Value: b }]" },
      { "error deadline-tag", "Tags: [{ Key: a, Value: b }, { Key: a, Value: c }]" },
      { "error unknown-key", "", "RootEbsVolume: { SizeGB: 100 }" },
      { "error deadline-capability", "", "CustomAmounts: []" },
      { "error deadline-capability", "", "CustomAmounts: [{ Name: attr.a, Min: 1 }]" },
      {
        "error deadline-capability",
        "",
        "CustomAmounts: [{ Name: amount.a, Min: !Ref Slots, Max: 2 }]",
      },
      { "error wrong-type", "", "CustomAmounts: [{ Name: amount.a, Min: many }]" },
      {
        "warning deadline-capability",
        "",
        "CustomAmounts: [{ Name: amount.a, Min: 1 }, { Name: amount.A, Min: 2 }]",
      },
    } do
      check_files(make_template(case[2], case[3])):assert_errors_and_warnings(case[1])
    end
  end)

  it("keep their expressions and order, directly, through Lua and when loaded", function()
    for _, case in ipairs {
      { "Description: { Ref: AWS::StackName }" },
      { "Description: 1.10" },
      { "Tags: []" },
      { "Tags: [{ Key: a, Value: { Ref: AWS::StackName } }, { Key: b, Value: 1.10 }]" },
      { "Tags: [{ Key: a, Value: b }, { Key: { Ref: AWS::StackName }, Value: c }]" },
      { "Tags: [{ Key: { Ref: Team }, Value: b }, { Key: a, Value: c }]" },
      { "Tags: [{ Fn::If: [IsWest, { Key: a, Value: b }, { Ref: AWS::NoValue }] }]" },
      { "Tags: { Fn::If: [IsFx, [{ Key: a, Value: b }], { Ref: AWS::NoValue }] }" },
      { "", "RootEbsVolume: { SizeGiB: { Ref: Slots } }" },
      { "", "RootEbsVolume: { Fn::If: [IsFx, { SizeGiB: 9 }, { Ref: AWS::NoValue }] }" },
      { "", "CustomAmounts: [{ Name: amount.a, Min: { Ref: Slots }, Max: 8.0 }]" },
      {
        "",
        "CustomAmounts: { Fn::If: [IsFx, [{ Name: amount.a, Min: 1 }], { Ref: AWS::NoValue }] }",
      },
      { "", "CustomAttributes: [{ Name: attr.a, Values: [yes, { Ref: Team }] }]" },
      { "", "CustomAttributes: [{ Name: attr.b, Values: [yes] }, { Name: attr.a, Values: [c] }]" },
      {
        "",
        "CustomAmounts: [{ Name: amount.b, Min: { Ref: Slots } }, { Name: amount.B1, Min: 1 }]",
      },
      {
        "",
        "CustomAttributes: [{ Name: attr.a, Values: { Fn::Split: [x, { Ref: AWS::StackName }] } }]",
      },
    } do
      local file_contents = make_template(case[1], case[2])
      local function get_properties(text) return lyaml.load(text).Resources.AFleet.Properties end
      local expected = get_properties(file_contents["a.yaml"])
      local direct_output, output_via_lua, definition =
        support.render_round_trip(file_contents, "cloudformation")
      assert.same(expected, get_properties(direct_output))
      assert.same(expected, get_properties(output_via_lua), definition)
      assert.is_true(accel.check(load_fleet("a.yaml", file_contents["a.yaml"]), OPTIONS).ok)
    end
  end)

  it("are converted without the unknown ones, which are reported", function()
    local result = support.render(
      make_template "Tags: [{ Key: a, Value: !Ref AWS::StackName }, { Key: b, Value: !Ref Team }]",
      "api"
    )
    assert.same({ b = "fx" }, json.decode(result.text).tags)
    assert.matches("Tags", support.get_rule_messages(result, "left-behind"))
  end)
end)

describe("settings in extra", function()
  local properties = {
    Description = "{{resolve:ssm:text}}",
    Tags = { { Key = "b", Value = "1" }, { Key = "a", Value = "2" } },
  }
  local fleet = service_fleet:with { extra = { cloudformation = properties } }

  it("are rendered as they are written", function()
    local rendered = lyaml.load(render(fleet, "cloudformation")).Resources.AFleet.Properties
    assert.same(properties, { Description = rendered.Description, Tags = rendered.Tags })
  end)

  it("conflict only with a different value of the fleet's own key", function()
    verdicts.check(fleet:with { tags = { a = "2", b = "1" } }):assert_errors_and_warnings()
    verdicts
      .check(fleet:with { tags = { a = "2" } })
      :assert_errors_and_warnings "error conflicting-keys"
  end)

  it("are checked", function()
    local extra = { api = { description = ("a"):rep(101) } }
    verdicts
      .check(service_fleet:with { extra = extra })
      :assert_errors_and_warnings "error deadline-description"
  end)
end)

describe("the --tags option of aws deadline", function()
  local function make_script(tags)
    local request = json.encode(cases.make_fleet { { "l40s" } })
    return ("aws deadline create-fleet --cli-input-json '%s' --tags %s\n"):format(request, tags)
  end

  it("is read as JSON or as shorthand", function()
    for _, tags in ipairs { [['{"a": "b c", "d": ""}']], '"a=b c, d="' } do
      assert.same({ a = "b c", d = "" }, load_fleet("a.sh", make_script(tags)).tags)
    end
    check_files({ ["a.sh"] = make_script "aws:a=b" }):assert_errors_and_warnings "error deadline-tag"
  end)

  it("is reported when rendering if it cannot be read", function()
    for _, tags in ipairs { '"$TAGS"', "file://missing.json", [["a='b,c'"]], "a=b,c" } do
      local file_contents = { ["a.sh"] = make_script(tags) }
      check_files(file_contents):assert_errors_and_warnings()
      local result = support.render(file_contents, "terraform")
      assert.matches("tags", support.get_rule_messages(result, "left-behind"))
    end
  end)
end)

describe("a customer-managed fleet", function()
  it("is rendered with the members that the API requires", function()
    local fleet = customer_fleet:with { count = { max = 4 }, gpu_memory = { max = "80GiB" } }
    assert.same({
      customerManaged = {
        mode = "NO_SCALING",
        workerCapabilities = {
          vCpuCount = { min = 1 },
          memoryMiB = { min = 512 },
          osFamily = "LINUX",
          cpuArchitectureType = "x86_64",
          acceleratorTypes = { "gpu" },
          acceleratorCount = { min = 1, max = 4 },
          acceleratorTotalMemoryMiB = { min = 0, max = 81920 },
        },
      },
    }, json.decode(render(fleet, "api")).configuration)
  end)

  for dialect, file_name in pairs(FILE_NAME_BY_DIALECT) do
    it("round-trips through " .. dialect .. " and lua", function()
      local fleet =
        customer_fleet
          :with(SETTINGS)
          :with { mode = "event-based-auto-scaling", os = "macos", count = 2, gpu_memory = "80GiB" }
      local text = render(fleet, dialect)
      local direct_output, output_via_lua, definition =
        support.render_round_trip({ [file_name] = text }, dialect)
      assert.same({ text, text }, { direct_output, output_via_lua })
      support.assert_contains(definition, 'mode = "event-based-auto-scaling"')
      assert.not_matches("extra", definition)
    end)
  end

  it("takes its mode from extra", function()
    local group = { mode = "EVENT_BASED_AUTO_SCALING" }
    local fleet =
      customer_fleet:with { extra = { api = { configuration = { customerManaged = group } } } }
    assert.equal(group.mode, json.decode(render(fleet, "api")).configuration.customerManaged.mode)
  end)

  it("requires a valid mode in a provider's file", function()
    local request = json.decode(render(customer_fleet, "api"))
    request.configuration.customerManaged.mode = "AUTO"
    verdicts.check_json(request):assert_errors_and_warnings "error bad-value"
    request.configuration.customerManaged.mode = nil
    verdicts.check_json(request):assert_errors_and_warnings "error missing-key"
  end)

  it("shares neither its mode nor the root volume with a service-managed one", function()
    verdicts
      .check(customer_fleet:with { root_volume = "9GiB" })
      :assert_errors_and_warnings "error conflicting-keys"
    verdicts
      .check(service_fleet:with { mode = "no-scaling" })
      :assert_errors_and_warnings "error conflicting-keys"
    local configuration = { serviceManagedEc2 = { storageProfileId = "sp-1" } }
    assert_render_error(
      customer_fleet:with { extra = { api = { configuration = configuration } } },
      "api",
      "extra.api has serviceManagedEc2"
    )
  end)
end)

describe("a fleet's farm and role", function()
  local function count_warnings(farm, role)
    return accel.check(service_fleet:with { farm = farm, role = role }, OPTIONS).warnings
  end

  it("are an id and an ARN, not names", function()
    assert.equal(
      0,
      count_warnings("farm-" .. ("a"):rep(32), "arn:aws-cn:iam::123456789012:role/fx/worker")
    )
    assert.equal(2, count_warnings("studio", "WorkerRole"))
    assert.equal(1, count_warnings(nil, "arn:aws:iam::123456789012:instance-profile/worker"))
  end)

  it("may be placeholders", function() assert.equal(0, count_warnings("FARM_ID", "${role}")) end)
end)

-- The patterns are those of FarmId and IamRoleArn in botocore's service model.
describe("a farm and a role", function()
  local function list_rules(changes)
    local result = accel.check(service_fleet:with(changes), OPTIONS)
    return tablex.imap(function(finding) return finding.rule end, result.findings)
  end

  it("are accepted as an id and an ARN, or as placeholders", function()
    local role = "arn:aws-us-gov:iam::123456789012:role/team/worker"
    assert.same({}, list_rules { farm = "farm-" .. ("0f"):rep(16), role = role })
    assert.same({}, list_rules { farm = "<farm id>", role = "${role}" })
  end)

  it("get a warning if they are names", function()
    for _, changes in ipairs {
      { farm = "Studio farm" },
      { role = "worker" },
      { role = "arn:aws:iam::123456789012:user/worker" },
    } do
      assert.same({ "deadline-identifier" }, list_rules(changes))
    end
  end)
end)
