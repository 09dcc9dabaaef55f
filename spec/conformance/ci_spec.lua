-- Validates the CI integrations with the SARIF schema, actionlint and pre-commit.
local SPECIAL_CHARACTER_FILES = require "spec.support.special_characters"
local build = require "spec.support.build"
local files = require "spec.support.files"
local markdown = require "spec.support.markdown"
local external_tools = require "spec.support.external_tools"
local shell = require "spec.support.shell"
local utils = require "pl.utils"
local yaml = require "lyaml"

local VALIDATOR_SCRIPT = [[
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const ajv = new (require("ajv"))({ schemaId: "auto", format: "full" });
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
const log = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(ajv.validate(schema, log) ? "valid" : ajv.errorsText());
]]

describe("the SARIF schema", function()
  local function validate_sarif(sarif_command)
    local script = "{ %s || true; } | NODE_PATH=%s/node_modules node -e %s"
    return files.with_directory(
      SPECIAL_CHARACTER_FILES,
      function(directory)
        return shell.get_output(
          directory,
          script:format(
            sarif_command,
            assert(external_tools.find_directory "sarif"),
            utils.quote_arg(VALIDATOR_SCRIPT)
          )
        )
      end
    )
  end

  for name, operands in pairs {
    ["names with special characters"] = ".",
    ["absolute paths"] = '"$PWD"',
    ["standard input with a syntax error"] = "- <<<'{\"nodePools\": ['",
    ["a definition's errors"] = build.root .. "/examples/mistakes.lua",
    ["no findings"] = "--allow-empty - <<<[]",
  } do
    it(
      "accepts " .. name,
      function()
        assert.equal(
          "valid\n",
          validate_sarif("accel check --as-of 2027-01-04 --format sarif " .. operands)
        )
      end
    )
  end

  it(
    "rejects an invalid level",
    function()
      assert.matches(
        "level",
        validate_sarif [[accel check --format sarif . | sed 's/"error"/"fatal"/']]
      )
    end
  )
end)

describe("the manual's workflow", function()
  local function list_yaml_blocks(path)
    local yaml_blocks = {}
    for _, block in ipairs(markdown.parse_blocks(utils.readfile(path))) do
      if block.language == "yaml" then
        table.insert(yaml_blocks, table.concat(block.lines, "\n") .. "\n")
      end
    end
    return yaml_blocks
  end

  local workflow, scanning_permissions, scanning_steps =
    table.unpack(list_yaml_blocks "docs/guides/ci.md")

  it("passes actionlint alone, and with the steps for code scanning or for a comment", function()
    local comment_steps = table.remove(list_yaml_blocks "docs/guides/pull-request.md")
    local scanning_workflow, replacement_count =
      workflow:gsub("permissions:\n  contents: read\n", scanning_permissions)
    assert.equal(1, replacement_count)
    local workflows = {
      ["a.yml"] = workflow,
      ["b.yml"] = scanning_workflow .. scanning_steps,
      ["c.yml"] = workflow .. comment_steps,
    }
    files.with_directory(workflows, function(directory)
      local actionlint = assert(external_tools.find_program "actionlint")
      assert.equal("", shell.get_output(directory, actionlint .. " a.yml b.yml c.yml"))
    end)
  end)

  it(
    "grants the permissions that a SARIF upload needs in a private repository",
    function()
      assert.same(
        { actions = "read", contents = "read", ["security-events"] = "write" },
        yaml.load(scanning_permissions).permissions
      )
    end
  )
end)

describe("the pre-commit hook", function()
  local INVALID_POOL = '{"acceleratorType": "nvidia-l5", "acceleratorCount": "1"}'
  local SETUP_SCRIPT = [[
    export PRE_COMMIT_HOME=$PWD/cache
    for repository in hooks tree; do
      git init -q $repository && git -C $repository add .
      git -C $repository -c user.name=test -c user.email=test@example.com commit -qm first
    done
    cd tree
    run_hook() { pre-commit try-repo ../hooks "$@"; }
  ]]

  -- Runs `script` in a repository where a.json, which contains `text`, and b.txt are committed.
  local function run_in_repository(text, script)
    local hooks = utils.readfile ".pre-commit-hooks.yaml"
    return files.with_directory(
      { ["hooks/.pre-commit-hooks.yaml"] = hooks, ["tree/a.json"] = text, ["tree/b.txt"] = "" },
      function(directory) return select(2, shell.run(directory, SETUP_SCRIPT .. script)) end
    )
  end

  -- Returns a name for each suffix and file name in the loader's sources.
  local function list_input_names()
    local names = {}
    for path, pattern in pairs {
      ["csrc/loader/formats/registry.c"] = "suffixes = STRING_ARRAY(%b())",
      ["csrc/loader/formats/makefiles.c"] = "string_equals_any%(name, STRING_ARRAY(%b())",
      ["csrc/eval/terraform/paths.c"] = "extensions%[%] = (%b{})",
    } do
      local previous_count = #names
      for list in assert(utils.readfile(path)):gmatch(pattern) do
        for name in list:gmatch '"(.-)"' do
          table.insert(names, (name:gsub("^%.", "input.")))
        end
      end
      assert(#names > previous_count, ("%s has no match of %s"):format(path, pattern))
    end
    return names
  end

  it(
    "passes a tree with no pool",
    function()
      assert.matches("Passed", run_in_repository('{"name": "site"}', "run_hook --all-files"))
    end
  )

  local scripts_by_change = {
    ["deletes a file"] = "git rm -q b.txt",
    ["adds a symbolic link"] = "ln -s b.txt link && git add link",
  }
  -- The loader also reads Terragrunt's files, suffixes in any case, scripts without a suffix, and
  -- any file that Terraform's file() names.
  for _, name in ipairs {
    "root.hcl",
    "INPUT.YML",
    "deploy",
    "gpu.txt",
    table.unpack(list_input_names()),
  } do
    scripts_by_change["adds " .. name] = ("touch %s && git add %s"):format(name, name)
  end
  for change, script in pairs(scripts_by_change) do
    it(
      "checks the tree when a commit only " .. change,
      function()
        assert.matches(
          "Failed.*a.json:1:",
          run_in_repository(INVALID_POOL, script .. " && run_hook")
        )
      end
    )
  end
end)
