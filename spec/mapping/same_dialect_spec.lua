-- CloudFormation, Config Connector and gcloud preserve a whole pool when it is rendered to its
-- source dialect.
local sample = require "spec.support.sample"
local support = require "spec.mapping.support"

local FLEET_TEMPLATE = support.read_fixture "retain.cfn.yaml"

local function for_each_output(file_contents, dialect, callback, ...)
  local direct_output, output_via_lua = support.render_round_trip(file_contents, dialect, ...)
  callback(direct_output)
  callback(output_via_lua)
end

describe("a CloudFormation fleet", function()
  it("keeps its logical id, attributes and properties", function()
    for_each_output({ ["farm.yaml"] = FLEET_TEMPLATE }, "cloudformation", function(output)
      local fleet_path_pattern = "^Resources%.Render"
      assert.same(
        support.filter_paths(support.flatten_yaml(FLEET_TEMPLATE), fleet_path_pattern),
        support.filter_paths(support.flatten_yaml(output), fleet_path_pattern)
      )
    end)
  end)

  local PARAMETERISED_TEMPLATE = [[
Parameters:
  Gpus: { Type: Number, Default: 1, AllowedValues: [1, 4] }
  Stage: { Type: String, Default: dev }
  Unrelated: { Type: String }
Mappings:
  Sizes: { dev: { Workers: 2 } }
Conditions:
  IsProduction: !Equals [!Ref Stage, prod]
  IsEnabled: !Not [!Condition IsProduction]
]] .. FLEET_TEMPLATE:gsub("Min: 1, Max: 1", "Min: !Ref Gpus, Max: !Ref Gpus")
    :gsub("DependsOn: Base", "Condition: IsEnabled")
    :gsub("MaxWorkerCount: 10", "MaxWorkerCount: !FindInMap [Sizes, !Ref Stage, Workers]")
    :gsub("Description: hello", "MinWorkerCount: !If [IsProduction, 1, !Ref AWS::NoValue]")
    :gsub("farm%-1", "!Ref Base")

  it("keeps its functions, with the parameters, mappings and conditions that they use", function()
    for_each_output({ ["farm.yaml"] = PARAMETERISED_TEMPLATE }, "cloudformation", function(output)
      local values_by_path, properties_path =
        support.flatten_yaml(output), "Resources.Render.Properties."
      local capabilities_path = properties_path
        .. "Configuration.ServiceManagedEc2.InstanceCapabilities."
      for path, expected in pairs {
        ["Parameters.Gpus.AllowedValues.2"] = "4",
        ["Parameters.Stage.Default"] = "dev",
        ["Mappings.Sizes.dev.Workers"] = "2",
        ["Conditions.IsProduction.Fn::Equals.1.Ref"] = "Stage",
        ["Conditions.IsEnabled.Fn::Not.1.Condition"] = "IsProduction",
        ["Resources.Render.Condition"] = "IsEnabled",
        ["Outputs.RenderId.Condition"] = "IsEnabled",
        [properties_path .. "FarmId.Ref"] = "Base",
        [properties_path .. "MaxWorkerCount.Fn::FindInMap.2.Ref"] = "Stage",
        [properties_path .. "MinWorkerCount.Fn::If.3.Ref"] = "AWS::NoValue",
        [capabilities_path .. "AcceleratorCapabilities.Count.Max.Ref"] = "Gpus",
      } do
        assert.equal(expected, values_by_path[path], path)
      end
      assert.same({}, support.filter_paths(values_by_path, "^Parameters%.[UB]"))
    end)
  end)

  it("stays in the template when its condition is false, and takes --var as a default", function()
    for_each_output({ ["farm.yaml"] = PARAMETERISED_TEMPLATE }, "cloudformation", function(output)
      local values_by_path = support.flatten_yaml(output)
      assert.same(
        { "prod", "IsEnabled" },
        { values_by_path["Parameters.Stage.Default"], values_by_path["Resources.Render.Condition"] }
      )
    end, "--var", "Stage=prod")
  end)

  it("takes --var as the default of a parameter only if NoEcho is false", function()
    for no_echo, expected in pairs { yes = "dev", ["False"] = "prod", no = "prod" } do
      local text = sample.replace_once(
        PARAMETERISED_TEMPLATE,
        "Default: dev",
        "Default: dev, NoEcho: " .. no_echo
      )
      local result =
        support.render({ ["farm.yaml"] = text }, "cloudformation", "--var", "Stage=prod")
      assert.equal(expected, support.flatten_yaml(result.text)["Parameters.Stage.Default"], no_echo)
    end
  end)

  it("keeps a function that gives a whole group", function()
    local text = "Conditions: { Large: !Equals [!Ref AWS::Region, us-west-2] }\n"
      .. sample.replace_once(
        FLEET_TEMPLATE,
        "{ Min: 1, Max: 1 }",
        "!If [Large, { Min: 4, Max: 4 }, { Min: 1, Max: 1 }]"
      )
    support.assert_outputs_contain(
      { ["farm.yaml"] = text },
      "cloudformation",
      "Count: Fn::If: - Large - M"
    )
  end)

  it("keeps the source text of scalars that YAML reads as numbers or booleans", function()
    local file_contents = {
      ["farm.yaml"] = "Parameters: { Account: { Type: String, Default: 012345678901 } }\n"
        .. "Conditions: { Never: !Equals [!Ref Account, x] }\n"
        .. FLEET_TEMPLATE:gsub("DependsOn: Base", "Metadata: { Version: 2024.10 }"):gsub(
          "Tags: %b[]",
          "Tags: [{ Key: y, Value: 0123 }, !If [Never, { Key: a }, !Ref AWS::NoValue]]"
        ),
    }
    local expected = { "Version: 2024.10", "Key: y", "Value: 0123" }
    support.assert_outputs_contain(
      file_contents,
      "cloudformation",
      "Default: 012345678901",
      table.unpack(expected)
    )
    support.assert_contains(
      support.render_loaded(file_contents, "cloudformation"),
      table.unpack(expected)
    )
  end)

  it("keeps the outputs that refer to it, and no others", function()
    local text = FLEET_TEMPLATE
      .. "Outputs:\n  Id: { Value: !GetAtt Render.FleetId, Export: { Name: gpu-fleet } }\n"
      .. "  Unrelated: { Value: x }\n"
    for_each_output(
      { ["farm.yaml"] = text },
      "cloudformation",
      function(output)
        assert.same({
          ["Outputs.Id.Value.Fn::GetAtt"] = "Render.FleetId",
          ["Outputs.Id.Export.Name"] = "gpu-fleet",
        }, support.filter_paths(support.flatten_yaml(output), "^Outputs"))
      end
    )
  end)

  it("has the logical ids that Fn::ForEach gives", function()
    local body = FLEET_TEMPLATE:match "  Render:\n(.*)"
      :gsub("DisplayName: render", "DisplayName: !Sub '${Gpu}-${AWS::Region}'")
      :gsub("Name: a10g", "Name: !Ref Gpu")
      :gsub("\n", "\n  ")
    local text = "Transform: AWS::LanguageExtensions\nResources:\n"
      .. "  Fn::ForEach::Gpus:\n  - Gpu\n  - [l4, a10g]\n  - Fleet${Gpu}:\n  "
      .. body
    support.assert_outputs_contain(
      { ["farm.yaml"] = text },
      "cloudformation",
      "Fleetl4:",
      "Fleeta10g:",
      "Name: l4",
      '"a10g-${AWS::Region}"'
    )
  end)

  it(
    "is rejected if it has an attribute that CloudFormation lacks",
    function()
      support.assert_render_rejected(
        { ["farm.yaml"] = sample.replace_once(FLEET_TEMPLATE, "DependsOn", "DependOn") },
        "cloudformation",
        "DependOn"
      )
    end
  )

  it("gets a warning for each resource that the template lacks", function()
    local definition = 'local accel = require "accel"\n'
      .. 'return accel.deadline.fleet{ name = "a", gpu = "l40s", workers '
      .. '= 1, farm = accel.ref{ cloudformation = "Farm.FarmId" } }'
    for missing_resource, file_contents in pairs {
      Farm = { ["a.accel.lua"] = definition },
      Base = { ["farm.yaml"] = FLEET_TEMPLATE },
    } do
      local result = support.render(file_contents, "cloudformation")
      assert.is_string(result.text)
      assert.same({ 1, "warning" }, { #result.findings, result.findings[1].severity })
      assert.matches(
        "no resource " .. missing_resource .. "; it works only when merged",
        support.get_rule_messages(result, "dangling-reference")
      )
    end
  end)
end)

describe("a Config Connector pool", function()
  local POOL_MANIFEST = support.read_fixture "config-connector.yaml"

  it("keeps its object's name, namespace, labels and annotations", function()
    for_each_output(
      { ["pool.yaml"] = POOL_MANIFEST },
      "config-connector",
      function(output)
        assert.same(support.flatten_yaml(POOL_MANIFEST), support.flatten_yaml(output))
      end
    )
  end)

  it("drops only what the API server writes", function()
    local text = sample.replace_once(
      POOL_MANIFEST,
      "  namespace: team-a",
      "  namespace: team-a\n  uid: u\n  generation: 2"
    ) .. "status: { ready: true }\n"
    for_each_output(
      { ["pool.yaml"] = text },
      "config-connector",
      function(output)
        assert.same(support.flatten_yaml(POOL_MANIFEST), support.flatten_yaml(output))
      end
    )
  end)

  it("keeps its placeholders, quoted as they were", function()
    local text = POOL_MANIFEST
      :gsub("nodeCount: 2", "initialNodeCount: ${NODES}\n  version: '${VERSION}'")
      :gsub("us%-central1", "${REGION:-us-east4}")
    support.assert_outputs_contain(
      { ["pool.yaml"] = text },
      "config-connector",
      "initialNodeCount: ${NODES}",
      'version: "${VERSION}"',
      "location: ${REGION:-us-east4}"
    )
  end)

  it("gives an unquoted placeholder's value the type that YAML would", function()
    local file_contents = {
      ["pool.yaml"] = sample.replace_once(POOL_MANIFEST, "nodeCount: 2", "nodeCount: ${NODES:-2}"),
    }
    for_each_output(
      file_contents,
      "config-connector",
      function(output) assert.matches("nodeCount: 5\n", output, 1, true) end,
      "--var",
      "NODES=5"
    )
    assert.matches(
      "nodeCount: 2\n",
      support.render_loaded(file_contents, "config-connector"),
      1,
      true
    )
  end)

  it("may share its name with a pool in another namespace", function()
    local text = POOL_MANIFEST
      .. "---\n"
      .. sample.replace_once(POOL_MANIFEST, "team-a", "team-b"):gsub("name: main", "name: other")
    support.assert_outputs_contain(
      { ["pool.yaml"] = text },
      "config-connector",
      "namespace: team-a",
      "namespace: team-b"
    )
  end)

  it("is rejected as a definition if it is a patch, whose machine is not known", function()
    local patch = POOL_MANIFEST:gsub("  location[^\n]*\n  clusterRef[^\n]*\n", "")
      :gsub("    machineType[^\n]*\n", "")
    support.assert_render_rejected({ ["pool.yaml"] = patch }, "lua", "machine type is not known")
  end)
end)

describe("a gcloud command", function()
  local COMMAND_PREFIX = "gcloud container node-pools create a --machine-type g2-standard-4 "

  it("keeps its release track and each use of a repeated flag", function()
    local script = support
      .read_fixture "networks.sh"
      :gsub("^gcloud", "gcloud beta")
      :gsub("%-%-cluster c", "%0 --num-nodes 1")
    for_each_output({ ["a.sh"] = script }, "gcloud", function(output)
      assert.same(
        support.get_sorted_gcloud_arguments(script),
        support.get_sorted_gcloud_arguments(output)
      )
      assert.matches("network=n1.*network=n2.*network=n3.*network=n4", output)
    end)
  end)

  it(
    "keeps the environment's variables, and their defaults",
    function()
      support.assert_outputs_contain(
        {
          ["a.sh"] = "SIZE=${SIZE:-100}\n"
            .. COMMAND_PREFIX
            .. '--cluster "$CLUSTER" --disk-size $SIZE --zone "$ZONE" '
            .. "--node-labels=a=$A,b=c --accelerator type=nvidia-l4,count=$N",
        },
        "gcloud",
        '--cluster="${CLUSTER}"',
        '--disk-size="${SIZE:-100}"',
        '--zone="${ZONE}"',
        'a="${A}",b=c',
        'count="${N}"'
      )
    end
  )

  for title, arguments in pairs {
    ["quoted text that looks like an expansion"] = "--metadata 'a=echo ${B:-$(echo c)} ${D:-/e}'",
    ["a default that has a variable"] = '--node-version "${VERSION:-$MAJOR.33}"',
    ["the home directory"] = "--system-config-from-file ~/system.yaml",
  } do
    it("passes the same arguments as its source with " .. title, function()
      local script = ("MAJOR=1\n%s--cluster c --num-nodes 1 --accelerator type=nvidia-l4,count=1 %s\n"):format(
        COMMAND_PREFIX,
        arguments
      )
      for_each_output({ ["a.sh"] = script }, "gcloud", function(output)
        for _, environment in ipairs { "", "VERSION=2 D=f\n" } do
          assert.same(
            support.get_sorted_gcloud_arguments(environment .. script),
            support.get_sorted_gcloud_arguments(environment .. output)
          )
        end
      end)
    end)
  end

  it("keeps the home directory through accel.load", function()
    local file_contents = { ["a.sh"] = COMMAND_PREFIX .. "--system-config-from-file ~/system.yaml" }
    support.assert_contains(support.render_loaded(file_contents, "gcloud"), '"${HOME}/system.yaml"')
  end)

  it("is rejected if a preceding variable assignment selects the project", function()
    local file_contents = { ["a.sh"] = "CLOUDSDK_CORE_PROJECT=p " .. COMMAND_PREFIX }
    support.assert_render_rejected(file_contents, "gcloud", "CLOUDSDK_")
  end)

  it("is rejected if it creates a cluster, whose flags a node pool cannot keep", function()
    local script = COMMAND_PREFIX:gsub("node%-pools", "clusters") .. "--release-channel rapid"
    support.assert_render_rejected({ ["a.sh"] = script }, "gcloud", "cannot keep --release-channel")
  end)

  it("keeps the last of two opposite boolean flags", function()
    for_each_output(
      { ["a.sh"] = COMMAND_PREFIX .. "--no-enable-gvnic --enable-gvnic" },
      "gcloud",
      function(output)
        assert.matches(" --enable-gvnic", output, 1, true)
        assert.not_matches("no-enable", output, 1, true)
      end
    )
  end)

  for expected_message, arguments in pairs {
    ["the expansion $@"] = '"$@"',
    ["--flags-file"] = "--flags-file flags.yaml",
    ['the flag that takes "true"'] = "--enable-gvnic true",
    ["cannot be copied"] = '--tags "$(tags "a b")"',
  } do
    it("is rejected for " .. arguments, function()
      support.assert_render_rejected(
        { ["a.sh"] = COMMAND_PREFIX .. arguments },
        "gcloud",
        expected_message
      )
      support.assert_render_rejected(
        { ["a.sh"] = COMMAND_PREFIX .. arguments },
        "lua",
        expected_message
      )
    end)
  end
end)
