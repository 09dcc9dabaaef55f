local sample = require "spec.support.sample"

local yaml_reader, find_position, replace_once =
  sample.make_reader "farm.yaml", sample.find_position, sample.replace_once

local FARM_TEMPLATE = sample.read_fixture "farm.cfn.yaml"
local CHIP_EXPRESSION = "!Select [0, !Ref Chips]"

describe("a CloudFormation template", function()
  it("is read with its parameters' defaults", function()
    local fleet = yaml_reader.load(FARM_TEMPLATE)[1]
    assert.same({ "render-test", "spot", 2 }, { fleet.name, fleet.market, fleet.workers.max })
    assert.equal("grid:r580", yaml_reader.show(FARM_TEMPLATE)[1].runtime)
    assert.same({}, yaml_reader.check(FARM_TEMPLATE).errors_and_warnings)
  end)

  it("takes parameters from variables", function()
    local fleet = yaml_reader.load(FARM_TEMPLATE, { Stage = "prod" })[1]
    assert.same({ "render-prod", { min = 1, max = 40 } }, { fleet.name, fleet.workers })
    assert.same(
      { "deadline-runtime-withdrawn" },
      yaml_reader.check(FARM_TEMPLATE, { Branch = "535" }).rule_ids
    )
  end)

  it("has an error located at the source of the value", function()
    local text = replace_once(FARM_TEMPLATE, '"a10g, l4"', '"h100, l4"')
    assert.same(
      { "deadline-unknown-gpu " .. find_position(text, '"h100') },
      yaml_reader.check(text).errors_and_warnings
    )
    text = replace_once(FARM_TEMPLATE, "Workers: 2, Gpus: 1", "Workers: 2, Gpus: two")
    assert.equal(
      "wrong-type " .. find_position(text, "two"),
      yaml_reader.check(text).errors_and_warnings[1]
    )
  end)

  for _, expression in ipairs {
    "!Select [1, [l4, h100]]",
    "{Fn::Select: ['1', {Fn::Split: ['|', 'l4|h100']}]}",
    "!Sub ['h${N}', {N: 100}]",
    "{Fn::Sub: ['h${N}0', {N: !Join ['', [1, 0]]}]}",
    "!If [IsProd, l4, h100]",
    "{Fn::If: [IsTest, h100, l4]}",
    "!FindInMap [Sizes, test, Chip, {DefaultValue: h100}]",
    "!Select [{Fn::Length: [a]}, [l4, h100]]",
  } do
    it("evaluates " .. expression, function()
      local result = yaml_reader.check(replace_once(FARM_TEMPLATE, CHIP_EXPRESSION, expression))
      assert.same({ "deadline-unknown-gpu" }, result.rule_ids)
      assert.matches("h100", result.messages)
    end)
  end

  it(
    "keeps ${!Literal} in Fn::Sub as text",
    function()
      assert.equal(
        "${Stage}",
        yaml_reader.load(replace_once(FARM_TEMPLATE, "render-${Stage}", "${!Stage}"))[1].name
      )
    end
  )

  for expression, expected_message in pairs {
    ["!ImportValue chip"] = "Fn::ImportValue",
    ["!GetAtt Farm.Chip"] = "Farm.Chip",
    ["!Sub '${AWS::Region}'"] = 'vars = { ["AWS::Region"] =',
    ["'{{resolve:ssm:chip}}'"] = "dynamic reference",
    ["!FindInMap [Sizes, test, Chip]"] = "Sizes.test.Chip",
    ["!If [Absent, l4, h100]"] = "Absent",
  } do
    it("leaves " .. expression .. " unknown, and checks the rest", function()
      local text = replace_once(FARM_TEMPLATE, CHIP_EXPRESSION, expression)
      local result = yaml_reader.check(text)
      assert.same({}, result.errors_and_warnings)
      assert.matches(expected_message, result.unresolved_messages, 1, true)
      assert.same(
        { "deadline-market" },
        yaml_reader.check(replace_once(text, "spot,", "wait-and-save,")).rule_ids
      )
    end)
  end

  it("explains how to supply a parameter with no default", function()
    local text = replace_once(FARM_TEMPLATE, '    Default: "a10g, l4"\n', "")
    assert.matches("vars = { Chips =", yaml_reader.check(text).unresolved_messages, 1, true)
    assert.same({ "deadline-unknown-gpu" }, yaml_reader.check(text, { Chips = "h100" }).rule_ids)
  end)

  it("does not interpret an SSM parameter's name as its value", function()
    local ssm_type = "AWS::SSM::Parameter::Value<CommaDelimitedList>"
    local text = replace_once(
      replace_once(FARM_TEMPLATE, "CommaDelimitedList", ssm_type),
      "a10g, l4",
      "/chips"
    )
    assert.same({}, yaml_reader.check(text).errors_and_warnings)
  end)

  it("short-circuits And and Or with an unknown operand, and terminates on a cycle", function()
    local function selects_h100(condition)
      local text =
        replace_once(FARM_TEMPLATE, "Conditions:\n", "Conditions:\n  C: " .. condition .. "\n")
      return #yaml_reader.check(replace_once(text, CHIP_EXPRESSION, "!If [C, h100, l4]")).rule_ids
        == 1
    end
    local unknown_condition = "!Equals [!Ref 'AWS::Region', us-west-2]"
    assert.is_true(selects_h100(("!Or [%s, !Condition IsTest]"):format(unknown_condition)))
    assert.is_true(
      selects_h100(("!Not [!And [%s, {Condition: IsProd}]]"):format(unknown_condition))
    )
    assert.is_false(selects_h100(("!And [%s, !Condition IsTest]"):format(unknown_condition)))
    assert.is_false(selects_h100 "!Not [!Condition C]")
  end)

  describe("with a disabled fleet", function()
    local DISABLED_FLEET_TEMPLATE =
      replace_once(FARM_TEMPLATE, "  Render:\n", "  Render:\n    Condition: IsProd\n")

    it("downgrades its errors to warnings", function()
      assert.matches(
        "^warning: .*h100",
        yaml_reader.check(replace_once(DISABLED_FLEET_TEMPLATE, CHIP_EXPRESSION, "h100")).messages
      )
      assert.matches(
        "error: .*h100",
        yaml_reader.check(
          replace_once(DISABLED_FLEET_TEMPLATE, CHIP_EXPRESSION, "h100"),
          { Stage = "prod" }
        ).messages
      )
    end)

    it("skips it if no GPU is named", function()
      local result = yaml_reader.check(replace_once(DISABLED_FLEET_TEMPLATE, CHIP_EXPRESSION, "''"))
      assert.same({ 0, {} }, { result.pool_count, result.errors_and_warnings })
    end)
  end)

  it("makes a fleet for each item of Fn::ForEach", function()
    local prefix, fleet = FARM_TEMPLATE:match "(.*)(  Render:\n.*)"
    fleet =
      replace_once(replace_once(fleet, CHIP_EXPRESSION, "!Ref Chip"), "Render:", "Render${Chip}:")
    fleet = replace_once(fleet, "render-${Stage}", "render-${Chip}")
    local for_each_block = "  Fn::ForEach::Fleets:\n  - Chip\n  - [l4, h100, a10g]\n  -\n"
      .. fleet:gsub("[^\n]+", "  %0")
    local result = yaml_reader.check(prefix .. for_each_block)
    assert.equal(3, result.pool_count)
    assert.same(
      { "deadline-unknown-gpu " .. find_position(prefix .. for_each_block, "h100") },
      result.errors_and_warnings
    )
  end)

  it("reports a key in the API's casing", function()
    local result = yaml_reader.check(replace_once(FARM_TEMPLATE, "Selections:", "selections:"))
    assert.same({ "unknown-key" }, result.rule_ids)
    assert.matches("write Selections", result.messages)
  end)
end)

describe("a fleet's GPUs at the wrong depth", function()
  local ACCELERATOR_CAPABILITIES, SELECTIONS =
    "AcceleratorCapabilities: {Selections: [{Name: l4}]}", "Selections: [{Name: l4}]"
  local CONFIGURATION_FORMAT = "Configuration: {ServiceManagedEc2: {%s}}"
  for name, row in pairs {
    ["beside InstanceCapabilities"] = {
      "Properties: {%s}",
      "InstanceCapabilities: {}, %s",
      ACCELERATOR_CAPABILITIES,
    },
    ["with no Properties"] = { "%s", "InstanceCapabilities: {%s}", ACCELERATOR_CAPABILITIES },
    ["beside their own key"] = {
      "Properties: {%s}",
      "InstanceCapabilities: {AcceleratorCapabilities: null, %s}",
      SELECTIONS,
    },
  } do
    local resource_format, ec2_format, misplaced_member = table.unpack(row)
    it("are reported " .. name, function()
      local text = "Resources:\n  Render:\n    Type: AWS::Deadline::Fleet\n    "
        .. resource_format:format(CONFIGURATION_FORMAT:format(ec2_format:format(misplaced_member)))
      assert.same(
        { "unknown-key " .. sample.find_position(text, misplaced_member) },
        sample.make_reader("farm.yaml").check(text).errors_and_warnings
      )
    end)
  end
end)

describe("fleets that share a mapping", function()
  local accel = require "accel"

  local function make_template(name, chip, fleet_count)
    local lines = { ("Mappings: {Chips: {all: {Name: %s}}}\nResources:"):format(chip) }
    for index = 1, fleet_count do
      lines[index + 1] = ([[
  %s%d:
    Type: AWS::Deadline::Fleet
    Properties:
      DisplayName: %s%d
      MaxWorkerCount: 2
      Configuration:
        ServiceManagedEc2:
          InstanceMarketOptions: {Type: spot}
          InstanceCapabilities:
            VCpuCount: {Min: 4}
            MemoryMiB: {Min: 16384}
            OsFamily: LINUX
            CpuArchitectureType: x86_64
            AcceleratorCapabilities:
              Count: {Min: 1, Max: 1}
              Selections: [{Runtime: latest, Name: !FindInMap [Chips, all, Name]}]
]]):format(name, index, name, index)
    end
    return accel.from_text(table.concat(lines, "\n"), name .. ".yaml")
  end

  local function render(inputs)
    return accel.render(inputs, "cloudformation", { as_of = "2027-01-04" })
  end

  it("are rendered with one copy of it", function()
    local text = assert(render { make_template("A", "a10g", 3), make_template("B", "a10g", 2) })
    assert.equal(1, select(2, text:gsub("Name: a10g", "")))
    assert.equal(5, select(2, text:gsub("Fn::FindInMap", "")))
  end)

  it("are refused with those of a template that declares it differently", function()
    local _, message = render { make_template("A", "a10g", 2), make_template("B", "l40s", 2) }
    assert.matches("declare Mappings.Chips differently", message, nil, true)
  end)
end)
