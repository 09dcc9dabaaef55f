-- The templates of the studio example, rendered by an installed accel, through cfn-lint.
local cjson = require "cjson"
local command = require "spec.support.command"
local external_tools = require "spec.support.external_tools"
local files = require "spec.support.files"
local installed = require "spec.support.installed"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local cfn_lint_directory = external_tools.find_directory "cfn-lint"
if not cfn_lint_directory then
  pending "cfn-lint: run `make setup conformance`"
  return
end

local function render_studio(region)
  local script = 'accel render "$EXAMPLES/studio.accel.lua" --to cloudformation --region %s --as-of %s'
    .. " --ignore unchecked-machine"
  return installed.get_output(".", script:format(region, command.as_of))
end

-- Returns cfn-lint's matches for each of `templates`, as one string each.
local function lint_templates(region, templates)
  local contents_by_path = {}
  for i, template in ipairs(templates) do
    contents_by_path[i .. ".yaml"] = template
  end
  local matches = files.with_directory(contents_by_path, function(directory)
    local arguments =
      { cfn_lint_directory .. "/bin/python", "spec/conformance/lint_templates.py", region }
    for i = 1, #templates do
      table.insert(arguments, ("%s/%d.yaml"):format(directory, i))
    end
    return cjson.decode(shell.get_output(".", "unshare -rn " .. quote(arguments)))
  end)
  for i, list in ipairs(matches) do
    matches[i] = table.concat(list, "\n")
  end
  return matches
end

describe("cfn-lint", function()
  for _, region in ipairs { "us-west-2", "eu-central-1" } do
    it(
      "accepts the studio's template for " .. region,
      function() assert.same({ "" }, lint_templates(region, { render_studio(region) })) end
    )
  end

  it("rejects an invalid value in each kind of fleet", function()
    local template = render_studio "us-west-2"
    local test_cases = {
      { "SimulationFleet", "Type: spot", "Type: cheap" },
      { "LightingFleet", "Name: l40s", "Name: l40" },
      { "LookDevFleet", "SizeGiB: 500", "SizeGiB: large" },
      { "WorkstationsFleet", "Mode: NO_SCALING", "Mode: NONE" },
    }
    local templates = {}
    for i, test_case in ipairs(test_cases) do
      templates[i] = template:gsub(test_case[2], test_case[3], 1)
    end
    local matches = lint_templates("us-west-2", templates)
    for i, test_case in ipairs(test_cases) do
      local logical_id, invalid_value = test_case[1], test_case[3]:match ": (.*)"
      assert.matches(
        ("Resources%%.%s%%.[^\n]*: '%s' is not"):format(logical_id, invalid_value),
        matches[i]
      )
    end
  end)

  it("uses the schemas of the given Region", function()
    local matches = lint_templates("sa-east-1", { render_studio "us-west-2" })
    assert.matches("'AWS::Deadline::Fleet' does not exist in 'sa-east-1'", matches[1], 1, true)
  end)
end)
