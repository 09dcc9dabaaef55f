-- Terragrunt units. The expected behaviour is that of Terragrunt's reference for blocks and
-- functions.
local command = require "spec.support.command"
local files = require "spec.support.files"
local support = require "spec.dialects.terraform.support"
local tablex = require "pl.tablex"

local MISMATCH = { "error gke-machine-mismatch" }
local MODULE = 'variable "machine" { default = "e2-medium" }\n'
  .. 'variable "labels" {\ntype = map(string)\ndefault = {}\n}\n'
  .. support.make_pool(
    support.make_gpu_config(1, '"nvidia-l4"', "var.machine") .. "\nlabels = var.labels"
  )
local SOURCE = 'terraform { source = "../../modules//pool" }\n'
local INCLUDE = 'include "root" {\npath = find_in_parent_folders("root.hcl")\n%s\n}\n'

local function make_inputs(machine) return ("inputs = {\nmachine = %s\n}\n"):format(machine) end
local VALID_INPUTS, INVALID_INPUTS = make_inputs '"g2-standard-4"', make_inputs '"n1-standard-8"'

-- Returns a repository with the module, the unit live/prod and `other_files`.
local function make_repository(unit, other_files)
  return tablex.union(
    { ["modules/pool/main.tf"] = MODULE, ["live/prod/terragrunt.hcl"] = unit },
    other_files or {}
  )
end

local function assert_mismatch_in(file, repository)
  local result = support.check(repository)
  assert.same(MISMATCH, result.errors_and_warnings)
  assert.same({ file .. ': "n1-standard-8"' }, result.error_and_warning_locations)
  assert.equal(1, result.pool_count)
end

local function assert_valid(repository)
  local result = support.check(repository)
  assert.same({}, result.errors_and_warnings)
  assert.equal(1, result.pool_count)
end

describe("a Terragrunt unit of the GKE module", function()
  local INPUTS = [[
    inputs = {
      network = dependency.vpc.outputs.name
      node_pools = [{ name = "p", machine_type = "%s", disk_type = "pd-balanced",
        accelerator_type = "nvidia-l4", accelerator_count = 1 }]
    }]]
  for _, source in ipairs {
    "tfr:///terraform-google-modules/kubernetes-engine/google?version=38.0.0",
    "tfr://registry.terraform.io/terraform-google-modules/kubernetes-engine/google"
      .. "//modules/private-cluster?version=38.0.0",
    "git::https://github.com/terraform-google-modules/terraform-google-kubernetes-engine.git//?ref=v38.0.0",
    "github.com/terraform-google-modules/terraform-google-kubernetes-engine//modules/beta-private-cluster",
  } do
    it("is read from " .. source, function()
      local unit = ('terraform { source = "%s" }\n'):format(source) .. INPUTS
      assert_mismatch_in("terragrunt.hcl", { ["terragrunt.hcl"] = unit:format "n1-standard-8" })
      assert_valid { ["terragrunt.hcl"] = unit:format "g2-standard-4" }
    end)
  end
end)

describe("a Terragrunt unit of a local module", function()
  it(
    "replaces the check of the module's defaults",
    function() assert_valid(make_repository(SOURCE .. VALID_INPUTS)) end
  )

  it("is named by its findings, and does not mask another unit", function()
    local repository = make_repository(
      SOURCE .. INVALID_INPUTS,
      { ["live/test/terragrunt.hcl"] = SOURCE .. VALID_INPUTS }
    )
    local result = support.run_command(repository, { "check", "." })
    assert.equal(2, result.pools)
    assert.equal(1, #result.findings)
    assert.equal("live/prod/terragrunt.hcl", result.findings[1].environment)
  end)

  it("is checked when it is named", function()
    local result =
      support.check(make_repository(SOURCE .. INVALID_INPUTS), "live/prod/terragrunt.hcl")
    assert.same(MISMATCH, result.errors_and_warnings)
  end)

  it(
    "applies its own directory if it has no source",
    function()
      assert_mismatch_in(
        "terragrunt.hcl",
        { ["main.tf"] = MODULE, ["terragrunt.hcl"] = INVALID_INPUTS }
      )
    end
  )

  for _, source in ipairs {
    "${get_terragrunt_dir()}/../../modules/pool",
    "${get_parent_terragrunt_dir()}/../modules//pool",
    "${path_relative_from_include()}/../modules//pool",
    "${get_repo_root()}/modules//pool",
    "${get_path_to_repo_root()}//modules/pool",
    '${dirname(find_in_parent_folders("root.hcl"))}/../modules/pool',
    '${find_in_parent_folders("modules")}//pool',
  } do
    it("finds the module at " .. source, function()
      local root = ('terraform { source = "%s" }\n'):format(source)
      assert_mismatch_in(
        "live/prod/terragrunt.hcl",
        make_repository(
          INCLUDE:format "" .. INVALID_INPUTS,
          { ["live/root.hcl"] = root, [".git/HEAD"] = "" }
        )
      )
    end)
  end

  for _, expression in ipairs { "dependency.a.outputs.machine", 'get_env("M", "n1-standard-8")' } do
    it("has an unknown value for " .. expression, function()
      local result =
        support.run_command(make_repository(SOURCE .. make_inputs(expression)), { "check", "." })
      assert.equal(1, #result.findings)
      assert.equal("warning", result.findings[1].severity)
    end)
  end

  it(
    "lets the module's terraform.tfvars override the inputs",
    function()
      assert_valid(
        make_repository(
          SOURCE .. INVALID_INPUTS,
          { ["modules/pool/terraform.tfvars"] = 'machine = "g2-standard-4"' }
        )
      )
    end
  )

  it(
    "applies the variable files that Terraform loads from the unit's directory",
    function()
      assert_mismatch_in(
        "live/prod/a.auto.tfvars",
        make_repository(SOURCE .. VALID_INPUTS, {
          ["live/prod/a.auto.tfvars"] = 'machine = "n1-standard-8"',
          ["live/prod/terraform.tfvars"] = 'machine = "g2-standard-8"',
        })
      )
    end
  )

  for _, argument in ipairs {
    'required_var_files = ["${get_terragrunt_dir()}/../a.tfvars"]',
    'optional_var_files = ["../a.tfvars", "missing.tfvars"]',
    'arguments = ["-var-file=${get_terragrunt_dir()}/../a.tfvars"]',
  } do
    it("applies " .. argument, function()
      local unit = 'terraform {\nsource = "../../modules/pool"\nextra_arguments "a" {\n%s\n}\n}\n'
      assert_mismatch_in(
        "live/a.tfvars",
        make_repository(
          unit:format(argument) .. VALID_INPUTS,
          { ["live/a.tfvars"] = 'machine = "n1-standard-8"' }
        )
      )
    end)
  end
end)

describe("a Terragrunt include", function()
  local function render_labels(repository)
    return files.with_directory(repository, function(directory)
      local run = command.run({ "render", ".", "--to", "api" }, { directory = directory })
      local labels = {}
      for key, value in run.out:gmatch '"(%a)": "(%d)"' do
        labels[key] = value
      end
      return labels
    end)
  end

  it("supplies the inputs that the unit does not set", function()
    local root = { ["live/root.hcl"] = SOURCE .. INVALID_INPUTS }
    assert_mismatch_in("live/root.hcl", make_repository(INCLUDE:format "", root))
    assert_valid(make_repository(INCLUDE:format "" .. VALID_INPUTS, root))
  end)

  it("is not a unit, even if it is called terragrunt.hcl", function()
    local root = 'terraform { source = "${get_parent_terragrunt_dir()}/../modules/pool" }\n'
    assert_valid(
      make_repository(
        "include { path = find_in_parent_folders() }\n" .. VALID_INPUTS,
        { ["live/terragrunt.hcl"] = root }
      )
    )
  end)

  it("merges according to merge_strategy", function()
    for strategy, expected in pairs {
      shallow = { b = "2" },
      deep = { a = "1", b = "2" },
      no_merge = { b = "2" },
    } do
      local repository = make_repository(
        INCLUDE:format(('merge_strategy = "%s"'):format(strategy))
          .. SOURCE
          .. 'inputs = { machine = "g2-standard-4", labels = { b = "2" } }',
        { ["live/root.hcl"] = 'inputs = { labels = { a = "1" } }' }
      )
      assert.same(expected, render_labels(repository))
    end
  end)

  it(
    "exposes its locals, which read files relative to the unit",
    function()
      assert_mismatch_in(
        "live/env.hcl",
        make_repository(
          INCLUDE:format "expose = true" .. SOURCE .. make_inputs "include.root.locals.env.locals.m",
          {
            ["root.hcl"] = 'locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }',
            ["live/env.hcl"] = 'locals { m = "n1-standard-8" }',
          }
        )
      )
    end
  )

  it(
    "resolves file() from its own directory",
    function()
      assert_mismatch_in(
        "live/a.yaml",
        make_repository(INCLUDE:format "" .. SOURCE, {
          ["live/root.hcl"] = 'inputs = yamldecode(file("a.yaml"))',
          ["live/a.yaml"] = 'machine: "n1-standard-8"',
        })
      )
    end
  )

  it("makes unset inputs unknown if it is invalid", function()
    local result = support.check(
      make_repository(INCLUDE:format "" .. SOURCE, { ["live/root.hcl"] = "inputs = {" })
    )
    assert.matches("fix live/root.hcl", result.messages)
    assert.not_matches("e2%-medium", result.messages)
  end)
end)

describe("Terragrunt's files", function()
  it("are not read outside the root", function()
    local unit = make_inputs 'read_terragrunt_config("../a.hcl").locals.m'
    files.with_directory({
      ["a.hcl"] = 'locals { m = "hunter2" }',
      ["root/main.tf"] = MODULE,
      ["root/terragrunt.hcl"] = unit,
    }, function(directory)
      local result = command.run_json({ "check", "." }, { directory = directory .. "/root" })
      assert.equal(1, #result.findings)
      assert.matches("outside the root", result.findings[1].message)
    end)
  end)

  it("report a cycle as a limit", function()
    local unit = SOURCE .. 'locals { a = read_terragrunt_config("terragrunt.hcl") }\n'
    local result = support.check(make_repository(unit .. make_inputs "local.a.inputs.machine"))
    assert.same({ "error limit" }, result.errors_and_warnings)
  end)

  it("have syntax errors reported only if they may concern a GPU", function()
    assert.same({}, support.check({ ["terragrunt.hcl"] = "inputs = {" }).errors_and_warnings)
    assert.same(
      { "error syntax" },
      support.check({ ["terragrunt.hcl"] = 'inputs = { gpu = "nvidia-l4"' }).errors_and_warnings
    )
  end)
end)

describe("a value that Terragrunt passes beside the inputs", function()
  local function make_arguments(arguments)
    return (
      'terraform {\nsource = "../../modules/pool"\n'
      .. 'extra_arguments "a" { arguments = [%s] }\n}\n'
    ):format(arguments)
  end
  local function make_generate_block(path, contents)
    return SOURCE .. ('generate "a" {\npath = "%s"\ncontents = %s\n}\n'):format(path, contents)
  end
  for name, unit in pairs {
    ["-var VALUE"] = make_arguments '"-var", "machine=g2-standard-4", "-var", "labels={a=1}"',
    ["-var=VALUE"] = make_arguments '"-var=machine=g2-standard-4"',
    ["--var VALUE"] = make_arguments '"--var", "machine=g2-standard-4"',
    ["--var=VALUE"] = make_arguments '"--var=machine=g2-standard-4"',
    ["generated HCL"] = make_generate_block("a.auto.tfvars", '<<E\nmachine = "g2-standard-4"\nE'),
    ["generated JSON"] = make_generate_block(
      "terraform.tfvars.json",
      'jsonencode({ machine = "g2-standard-4" })'
    ),
  } do
    it(
      "overrides them as " .. name,
      function() assert_valid(make_repository(unit .. INVALID_INPUTS)) end
    )
  end

  for _, arguments in ipairs {
    '"-var=machine=${run_cmd("select")}"',
    '"-var", "machine=${run_cmd("select")}"',
    '"-var-file=${run_cmd("select")}.tfvars"',
    'run_cmd("select")',
    '"-${run_cmd("select")}"',
  } do
    it("makes an input unknown as " .. arguments, function()
      local result = support.check(make_repository(make_arguments(arguments) .. VALID_INPUTS))
      assert.matches("run_cmd", result.unresolved_messages)
    end)
  end

  for _, arguments in ipairs {
    '"-var=token=${run_cmd("select")}"',
    '"-var", "token=${run_cmd("select")}"',
    '"-out=${run_cmd("select")}"',
  } do
    it("keeps the other inputs known as " .. arguments, function()
      local repository = make_repository(make_arguments(arguments) .. INVALID_INPUTS)
      assert_mismatch_in("live/prod/terragrunt.hcl", repository)
    end)
  end

  for _, list in ipairs {
    'concat(["-lock=false"], split(" ", run_cmd("select")))',
    'concat(["-var=machine=${run_cmd("select")}"], [])',
  } do
    it("makes an input unknown as the list " .. list, function()
      local unit = make_arguments("LIST"):gsub("%[LIST%]", list)
      local result = support.check(make_repository(unit .. INVALID_INPUTS))
      assert.same({}, result.errors_and_warnings)
      assert.matches("run_cmd", result.unresolved_messages)
    end)
  end

  -- The order is that of Terraform's "Variable definition precedence".
  local VALID_FILE, INVALID_FILE = 'machine = "g2-standard-4"', 'machine = "n1-standard-8"'
  local function generate_file(path, text) return make_generate_block(path, ("%q"):format(text)) end

  it("overrides the terraform.tfvars of a unit that has no source, as a flag", function()
    local unit = 'terraform {\nextra_arguments "a" { required_var_files = ["prod.tfvars"] }\n}\n'
    assert_mismatch_in("live/prod/prod.tfvars", {
      ["live/prod/terragrunt.hcl"] = unit,
      ["live/prod/main.tf"] = MODULE,
      ["live/prod/terraform.tfvars"] = VALID_FILE,
      ["live/prod/prod.tfvars"] = INVALID_FILE,
    })
  end)

  for _, directory in ipairs { "live/prod", "modules/pool" } do
    it("is ordered by name among the files of " .. directory, function()
      local path = directory .. "/m.auto.tfvars"
      for _, name in ipairs { "terraform.tfvars", "a.auto.tfvars" } do
        assert_mismatch_in(
          path,
          make_repository(generate_file(name, VALID_FILE), { [path] = INVALID_FILE })
        )
      end
      for _, name in ipairs { "m.auto.tfvars", "z.auto.tfvars" } do
        assert_valid(make_repository(generate_file(name, VALID_FILE), { [path] = INVALID_FILE }))
      end
    end)
  end

  it("is not generated over an existing file if its block says to skip", function()
    local unit =
      generate_file("terraform.tfvars", VALID_FILE):gsub("path =", 'if_exists = "skip"\n%0')
    local path = "live/prod/terraform.tfvars"
    assert_mismatch_in(path, make_repository(unit, { [path] = INVALID_FILE }))
  end)

  for name, unit in pairs {
    ["a flag"] = make_arguments '"-var=machine=${sensitive("n1-standard-8")}"',
    ["a generated file"] = make_generate_block(
      "a.auto.tfvars.json",
      'jsonencode({ machine = sensitive("n1-standard-8") })'
    ),
  } do
    it("stays sensitive in " .. name, function()
      local findings = support.run_command(make_repository(unit), { "check", "." }).findings
      assert.equal("gke-machine-mismatch", findings[1].rule)
      assert.not_matches("n1-standard-8", findings[1].message, 1, true)
    end)
  end
end)

describe("a Terragrunt unit passes JSON text to a variable of no type, or a string", function()
  local pool = MODULE:gsub("var.machine", "jsondecode(var.settings).machine")
  for name, unit in pairs {
    inputs = SOURCE .. 'inputs = { settings = { machine = "n1-standard-8" } }',
    env_vars = 'terraform {\nsource = "../../modules/pool"\nextra_arguments "a" {\n'
      .. 'env_vars = { TF_VAR_settings = jsonencode({ machine = "n1-standard-8" }) }\n}\n}\n',
  } do
    it("from " .. name, function()
      for _, declaration in ipairs {
        'variable "settings" { type = string }',
        'variable "settings" {}',
      } do
        local repository =
          make_repository(unit, { ["modules/pool/main.tf"] = declaration .. "\n" .. pool })
        assert.same(MISMATCH, support.check(repository).errors_and_warnings)
      end
    end)
  end

  it("but not from a variable file", function()
    local repository = make_repository(SOURCE, {
      ["modules/pool/main.tf"] = 'variable "settings" {}\n'
        .. MODULE:gsub("var.machine", "var.settings.machine"),
      ["live/prod/terraform.tfvars"] = 'settings = { machine = "n1-standard-8" }',
    })
    assert_mismatch_in("live/prod/terraform.tfvars", repository)
  end)
end)

-- The precedence is that of Terragrunt's run.go and include.go.
describe("extra_arguments", function()
  local function make_terraform_block(...)
    return ('terraform {\nsource = "../../modules/pool"\n%s}\n'):format(table.concat { ... })
  end
  local function make_block(label, machine, commands)
    local text =
      'extra_arguments "%s" {\ncommands = %s\nenv_vars = { REGION = "a", TF_VAR_machine = %s }\n}\n'
    return text:format(label, commands or '["plan", "apply"]', machine)
  end
  local VALID, INVALID = '"g2-standard-8"', '"n1-standard-8"'

  it("override the inputs with TF_VAR_ variables", function()
    assert_valid(make_repository(make_terraform_block(make_block("a", VALID)) .. INVALID_INPUTS))
    local unit =
      make_terraform_block(make_block("a", INVALID, "get_terraform_commands_that_need_vars()"))
    assert_mismatch_in("live/prod/terragrunt.hcl", make_repository(unit .. VALID_INPUTS))
  end)

  it("are overridden by a later block, a variable file and an earlier flag", function()
    local invalid_block = make_block("a", INVALID)
    local flag_block = 'extra_arguments "b" { arguments = ["-var=machine=g2-standard-8"] }\n'
    assert_valid(make_repository(make_terraform_block(invalid_block, make_block("b", VALID))))
    assert_valid(make_repository(make_terraform_block(flag_block, invalid_block)))
    assert_valid(
      make_repository(
        make_terraform_block(invalid_block),
        { ["live/prod/terraform.tfvars"] = "machine = " .. VALID }
      )
    )
  end)

  it(
    "do not apply if their commands deploy nothing",
    function()
      assert_valid(
        make_repository(make_terraform_block(make_block("a", INVALID, '["init"]')) .. VALID_INPUTS)
      )
    end
  )

  it("replace the included block with the same label", function()
    local root = { ["live/root.hcl"] = make_terraform_block(make_block("a", INVALID)) }
    local function make_unit(label)
      return INCLUDE:format ""
        .. make_terraform_block(('extra_arguments "%s" {}\n'):format(label))
        .. VALID_INPUTS
    end
    assert_valid(make_repository(make_unit "a", root))
    assert_mismatch_in("live/root.hcl", make_repository(make_unit "b", root))
  end)

  it("pass a collection as text", function()
    local block =
      'extra_arguments "a" { env_vars = { TF_VAR_machines = jsonencode(["n1-standard-8"]) } }\n'
    local module = 'variable "machines" { type = list(string) }\n'
      .. MODULE:gsub("var.machine", "var.machines[0]")
    local repository =
      make_repository(make_terraform_block(block), { ["modules/pool/main.tf"] = module })
    assert.same(MISMATCH, support.check(repository).errors_and_warnings)
  end)

  for name, block in pairs {
    value = make_block("a", 'run_cmd("select-machine")'),
    map = 'extra_arguments "a" { env_vars = jsondecode(run_cmd("print-environment")) }\n',
  } do
    it("make an input unknown with an unknown " .. name, function()
      local result = support.check(make_repository(make_terraform_block(block) .. INVALID_INPUTS))
      assert.same({}, result.errors_and_warnings)
      assert.matches("run_cmd", result.unresolved_messages)
    end)
  end
end)

describe("a unit's own Terraform file", function()
  it("overrides a declaration of the module", function()
    local path = "live/prod/override.tf"
    local override = 'variable "machine" { default = "n1-standard-8" }'
    assert_mismatch_in(path, make_repository(SOURCE, { [path] = override }))
  end)

  it("replaces the module's file of the same name, and gets the inputs", function()
    local unit_files = { ["live/prod/main.tf"] = MODULE }
    assert_mismatch_in(
      "live/prod/terragrunt.hcl",
      make_repository(SOURCE .. INVALID_INPUTS, unit_files)
    )
  end)
end)

describe("an unknown value in a unit", function()
  it("does not hide the inputs that merge() applies after it", function()
    local inputs = 'inputs = merge(yamldecode(sops_decrypt_file("a.yaml")), {\n'
      .. 'machine = "n1-standard-8"\n})\n'
    assert_mismatch_in("live/prod/terragrunt.hcl", make_repository(SOURCE .. inputs))
  end)

  it("is not named if it is assigned to a sensitive variable", function()
    local result = support.check(make_repository(SOURCE .. make_inputs "hunter2", {
      ["modules/pool/main.tf"] = MODULE:gsub('default = "e2%-medium"', "sensitive = true"),
    }))
    assert.matches("var.machine is not known", result.unresolved_messages, 1, true)
    assert.not_matches("hunter2", result.unresolved_messages)
  end)
end)
