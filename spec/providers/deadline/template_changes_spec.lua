-- The expected results follow CloudFormation's documentation of DeletionPolicy and of its functions.
local diff_sides = require "spec.support.diff_sides"

local function make_template(farm, policy)
  return {
    ["farm.yaml"] = ([[
Resources:
  Fleet:
    Type: AWS::Deadline::Fleet
    DeletionPolicy: %s
    Properties:
      DisplayName: render
      FarmId: %s
      RoleArn: !GetAtt Role.Arn
      MaxWorkerCount: 4
      Configuration:
        ServiceManagedEc2:
          InstanceMarketOptions: {Type: spot}
          InstanceCapabilities:
            CpuArchitectureType: x86_64
            OsFamily: LINUX
            VCpuCount: {Min: 4}
            MemoryMiB: {Min: 16384}
            AcceleratorCapabilities: {Selections: [{Name: l4}], Count: {Min: 1, Max: 1}}
]]):format(policy or "Delete", farm),
  }
end

local FARM = "!GetAtt Farm.FarmId"

describe("a fleet in a template", function()
  for farm, expected_changes in pairs {
    ['{"Fn::GetAtt": [Farm, FarmId]}'] = {},
    ["!GetAtt [Farm, FarmId]"] = {},
    ['!Sub "${Farm.FarmId}"'] = {},
    ['!Sub "${Farm.FarmId}x"'] = { "replace? render: farm?" },
    ["!GetAtt [Other, FarmId]"] = { "replace? render: farm?" },
  } do
    it(
      ("has %d changes if its farm becomes %s"):format(#expected_changes, farm),
      function()
        assert.same(
          expected_changes,
          diff_sides.list_changes(make_template(FARM), make_template(farm))
        )
      end
    )
  end

  it("is unchanged by DependsOn and Metadata", function()
    local new = make_template(FARM, "Delete\n    DependsOn: Role\n    Metadata: {path: a}")
    assert.same({}, diff_sides.list_changes(make_template(FARM), new))
  end)

  it("is deleted with its resource, unless its DeletionPolicy retains it", function()
    assert.same({ "delete render" }, diff_sides.list_changes(make_template(FARM), {}))
    local result = diff_sides.run(make_template(FARM, "Retain"), {})
    assert.same({}, result.changes)
    assert.is_table(diff_sides.find_finding(result, "pool-forgotten"))
  end)
end)
