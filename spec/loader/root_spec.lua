-- No input causes accel to read a file outside the root directory.
local project = require "spec.loader.project"
local tablex = require "pl.tablex"

local SECRET = "FAKE-SECRET"
local OUTSIDE_FILES = {
  ["outside/pool.json"] = project.INVALID_JSON:gsub("n1%-standard%-8", SECRET),
  ["outside/pool.sh"] = "gcloud container node-pools create a --accelerator type=" .. SECRET,
  ["outside/pool.lua"] = ('error "%s"'):format(SECRET),
  ["outside/main.tf"] = project.make_terraform_pool(('"%s"'):format(SECRET)),
  ["outside/a.tfvars"] = ('machine = "%s"'):format(SECRET),
  ["outside/data.json"] = ('{"machine": "%s"}'):format(SECRET),
}
local TERRAFORM_WITH_VARIABLE = 'variable "machine" { default = "n1-standard-8" }\n'
  .. project.make_terraform_pool "var.machine"

local function make_module_block(source) return ('module "a" { source = "%s" }'):format(source) end

local function make_pool_that_reads_file(path)
  return project.make_terraform_pool(('jsondecode(file("%s")).machine'):format(path))
end

-- Checks the git work tree "repo", which has one valid pool, from its parent directory.
local function check_repository(main_tf, setup, outside_files)
  local file_contents = tablex.union(outside_files or OUTSIDE_FILES, {
    ["repo/.git/HEAD"] = "",
    ["repo/valid.json"] = project.VALID_JSON,
    ["repo/main.tf"] = main_tf,
  })
  return project.run_command(file_contents, { "check", "repo" }, setup)
end

describe("the root cannot be escaped through", function()
  for _, case in ipairs {
    { "a JSON link", "a.json", link_target = "../outside/pool.json" },
    { "a script link", "a.sh", link_target = "../outside/pool.sh" },
    { "a definition link", "a.accel.lua", link_target = "../outside/pool.lua" },
    { "a Terraform link", "a.tf", link_target = "../outside/main.tf" },
    { "an absolute link", "a.json", link_target = "$PWD/outside/pool.json" },
    {
      "a link that exits and re-enters the root",
      "a.json",
      link_target = "../outside/../repo/valid.json",
    },
    {
      "terraform.tfvars",
      "terraform.tfvars",
      link_target = "../outside/a.tfvars",
      main_tf = TERRAFORM_WITH_VARIABLE,
    },
    {
      "an .auto.tfvars",
      "a.auto.tfvars",
      link_target = "../outside/a.tfvars",
      main_tf = TERRAFORM_WITH_VARIABLE,
    },
    { "a module source", "main.tf", main_tf = make_module_block "../outside" },
    { "file()", "main.tf", main_tf = make_pool_that_reads_file "../outside/data.json" },
    {
      "a chain of links",
      "a.json",
      setup = "ln -s b.txt repo/a.json && ln -s ../outside/pool.json repo/b.txt",
    },
    {
      "a link in a module source",
      "main.tf",
      main_tf = make_module_block "./v1.0",
      setup = "ln -s ../outside repo/v1.0",
    },
    {
      "a link in the path of file()",
      "main.tf",
      main_tf = make_pool_that_reads_file "v1.0/data.json",
      setup = "ln -s ../outside repo/v1.0",
    },
  } do
    local description, reported_file = table.unpack(case)
    it(description, function()
      local setup = case.link_target
          and ('ln -s "%s" repo/%s'):format(case.link_target, reported_file)
        or case.setup
      local run = check_repository(case.main_tf, setup)
      assert.not_matches(SECRET, run.output, 1, true)
      assert.same(
        { ("repo/%s error outside-root"):format(reported_file) },
        tablex.filter(run.findings, function(finding) return not finding:find "unresolved" end)
      )
      assert.equal(1, run.status)
      -- The output is the same whether or not the target exists.
      assert.equal(run.output, check_repository(case.main_tf, setup, {}).output)
    end)
  end

  it("a link with no extension, which gets a note", function()
    local run = check_repository(nil, "ln -s ../outside repo/result")
    assert.same({ 0, { "repo/result note outside-root" } }, { run.status, run.findings })
  end)

  it("a link into .git", function()
    local run = check_repository(
      TERRAFORM_WITH_VARIABLE,
      "cp outside/a.tfvars repo/.git/config && ln -s .git/config repo/terraform.tfvars"
    )
    assert.not_matches(SECRET, run.output, 1, true)
    assert.truthy(tablex.find(run.findings, "repo/terraform.tfvars error outside-root"))
  end)
end)

describe("a link to a file of another kind", function()
  local function check_link_to_env_file(link_name, text, main_tf)
    local file_contents =
      { [".env"] = text, ["main.tf"] = main_tf, ["valid.json"] = project.VALID_JSON }
    local run = project.run_command(file_contents, { "check", "." }, "ln -s .env " .. link_name)
    assert.not_matches(SECRET, run.output, 1, true)
    return run.findings
  end

  it(
    "is not run as a definition",
    function()
      assert.same(
        { "a.accel.lua error not-read" },
        check_link_to_env_file("a.accel.lua", "TOKEN " .. SECRET)
      )
    end
  )

  it("is not quoted as Terraform", function()
    local findings =
      check_link_to_env_file("a.tf", "accelerator = 1 " .. SECRET, project.VALID_TERRAFORM)
    assert.same({ "a.tf error syntax" }, findings)
  end)

  it("is not required by a definition", function()
    local file_contents =
      { [".env"] = "TOKEN=" .. SECRET, ["a.accel.lua"] = 'return require "lib"' }
    local run = project.run_command(file_contents, { "check", "." }, "ln -s .env lib.lua")
    assert.not_matches(SECRET, run.output, 1, true)
    assert.same({ "a.accel.lua error lua-require" }, run.findings)
  end)
end)

describe("a module in a parent directory", function()
  local FILE_CONTENTS = {
    ["repo/envs/prod/main.tf"] = make_module_block "../../modules/x",
    ["repo/modules/x/main.tf"] = project.INVALID_TERRAFORM,
  }
  local CD_TO_PROD = "cd repo/envs/prod"

  for _, case in ipairs {
    { "under the working directory", "cd repo", { "envs/prod" }, true },
    { "in the git work tree", "mkdir repo/.git && " .. CD_TO_PROD, { "." }, true },
    {
      "in a linked work tree",
      "echo 'gitdir: /x' >repo/.git && " .. CD_TO_PROD,
      { "." },
      true,
    },
    { "of a named file", "mkdir repo/.git && " .. CD_TO_PROD, { "main.tf" }, true },
    { "under --root", CD_TO_PROD, { ".", "--root", "../.." }, true },
    { "under another path that is given", CD_TO_PROD, { ".", "../../modules" }, true },
    { "of a path given by a link", "mkdir repo/.git && ln -s repo to", { "to/envs/prod" }, true },
    { "above the working directory", CD_TO_PROD, { "." }, false },
    { "outside --root", "mkdir .git && cd repo", { "envs/prod", "--root", "envs" }, false },
    { "outside the innermost work tree", "mkdir .git repo/envs/.git", { "repo/envs" }, false },
  } do
    local description, setup, arguments, expect_read = table.unpack(case)
    it(("is %s %s"):format(expect_read and "read" or "not read", description), function()
      local run = project.run_command(FILE_CONTENTS, { "check", table.unpack(arguments) }, setup)
      assert.equal(1, #run.findings)
      assert.equal(
        expect_read and "gke-machine-mismatch" or "outside-root",
        run.findings[1]:match "%S+$"
      )
    end)
  end
end)

describe("outside the root", function()
  local FILE_CONTENTS = {
    ["repo/.git/HEAD"] = "",
    ["repo/main.tf"] = TERRAFORM_WITH_VARIABLE,
    ["outside/a.tfvars"] = 'machine = "g2-standard-8"',
    ["outside/pool.json"] = project.VALID_JSON,
  }

  it("a named file and a variable file are read", function()
    local arguments = { "check", ".", "a.json", "--var-file", "../outside/a.tfvars" }
    local run =
      project.run_command(FILE_CONTENTS, arguments, "cd repo && ln -s ../outside/pool.json a.json")
    assert.same({ 2, {} }, { run.pool_count, run.findings })
  end)

  it("the root of one path does not extend that of another", function()
    local file_contents = tablex.union(FILE_CONTENTS, { ["plain/pool.json"] = project.VALID_JSON })
    local setup = "ln -s ../outside/a.tfvars repo/terraform.tfvars"
    local run = project.run_command(file_contents, { "check", "plain", "repo" }, setup)
    assert.truthy(tablex.find(run.findings, "repo/terraform.tfvars error outside-root"))
  end)
end)

it("a link that stays inside the root is followed out of the checked directory", function()
  local file_contents = {
    [".git/HEAD"] = "",
    ["shared/pool.json"] = project.INVALID_JSON,
    ["shared/pool.tf"] = project.INVALID_TERRAFORM,
  }
  local setup = 'mkdir a && ln -s ../shared/pool.tf a && ln -s "$PWD/shared/pool.json" a && cd a'
  assert.same(
    { "pool.json error gke-machine-mismatch", "pool.tf error gke-machine-mismatch" },
    project.run_command(file_contents, { "check", "." }, setup).findings
  )
end)

it("an absolute link may refer to the root by the logical path in $PWD", function()
  local file_contents =
    { ["repo/.git/HEAD"] = "", ["repo/shared/pool.json"] = project.INVALID_JSON }
  local setup =
    'mkdir repo/a && ln -s repo alias && cd alias/a && ln -s "${PWD%/a}/shared/pool.json"'
  assert.same(
    { "pool.json error gke-machine-mismatch" },
    project.run_command(file_contents, { "check", "." }, setup .. " && export PWD").findings
  )
end)

it("the superproject is outside the root of a submodule, unless --root names it", function()
  local file_contents = {
    [".git/modules/prod/HEAD"] = "",
    ["prod/.git"] = "gitdir: ../.git/modules/prod",
    ["prod/main.tf"] = make_module_block "../shared",
    ["shared/main.tf"] = project.VALID_TERRAFORM,
  }
  assert.same(
    { "prod/main.tf error outside-root" },
    project.run_command(file_contents, { "check", "prod" }).findings
  )
  assert.equal(1, project.run_command(file_contents, { "check", "prod", "--root", "." }).pool_count)
end)

for name, root_case in pairs {
  ["the work tree"] = { setup = "mkdir .git", options = {} },
  ["a work tree inside another"] = { setup = "mkdir .git ../.git", options = {} },
  ["--root"] = { setup = "mkdir ../.git", options = { "--root", "." } },
  ["the working directory"] = { setup = "true", options = {} },
} do
  describe("a named path that resolves through a link to outside " .. name, function()
    local function check_with_links(file_contents, link_commands, ...)
      file_contents = tablex.union(file_contents, { ["repo/valid.json"] = project.VALID_JSON })
      local arguments = tablex.insertvalues({ "check", "valid.json", ... }, root_case.options)
      local run = project.run_command(
        file_contents,
        arguments,
        ("cd repo && %s && %s"):format(root_case.setup, link_commands)
      )
      assert.not_matches(SECRET, run.output, 1, true)
      return tablex.filter(run.findings, function(finding) return not finding:find "unresolved" end),
        run.pool_count
    end
    local SECRET_DATA_JSON = OUTSIDE_FILES["outside/data.json"]

    it("does not extend the root for file()", function()
      local file_contents = {
        ["data.json"] = SECRET_DATA_JSON,
        ["repo/a/main.tf"] = make_pool_that_reads_file "../../data.json",
      }
      assert.same(
        { "infra/repo/a/main.tf error outside-root" },
        (check_with_links(file_contents, "ln -s .. infra", "infra"))
      )
    end)

    it("is not part of the root itself", function()
      local file_contents =
        { ["data.json"] = SECRET_DATA_JSON, ["repo/main.tf"] = make_pool_that_reads_file "a.json" }
      assert.same(
        { "a.json note unused-input", "main.tf error outside-root" },
        (check_with_links(file_contents, "ln -s ../data.json a.json", "main.tf", "a.json"))
      )
    end)

    it("does not extend the root for a module source or another link", function()
      local file_contents = {
        ["outside/.cache/main.tf"] = OUTSIDE_FILES["outside/main.tf"],
        ["outside/.cache/pool.json"] = OUTSIDE_FILES["outside/pool.json"],
        ["repo/main.tf"] = make_module_block "./infra/.cache",
      }
      local link_commands = "ln -s ../outside infra && ln -s infra/.cache/pool.json a.json"
      assert.same(
        { "a.json error outside-root", "main.tf error outside-root" },
        (check_with_links(file_contents, link_commands, ".", "infra"))
      )
    end)

    it("is checked, with no excerpt of its files", function()
      local file_contents = {
        ["outside/a.json"] = project.INVALID_JSON:gsub("^{", ('{"token": "%s", '):format(SECRET)),
        ["outside/b/main.tf"] = project.make_terraform_pool('"n1-standard-8" # ' .. SECRET),
      }
      assert.same(
        { "infra/a.json error gke-machine-mismatch", "infra/b/main.tf error gke-machine-mismatch" },
        (check_with_links(file_contents, "ln -s ../outside infra", "infra"))
      )
      assert.same(
        { "infra/b/main.tf error gke-machine-mismatch" },
        (check_with_links(file_contents, "ln -s ../outside infra", "infra/b/main.tf"))
      )
    end)

    it("is read even if a directory walk also finds it", function()
      local file_contents = { ["a.tf"] = project.VALID_TERRAFORM }
      assert.same({ {}, 2 }, { check_with_links(file_contents, "ln -s ../a.tf", ".", "a.tf") })
    end)

    for _, case in ipairs {
      { "a.accel.lua", "token = = %s", "syntax" },
      { "a.accel.lua", "error %q", "lua-error" },
      { "a.tf", "token = 1 %s", "syntax" },
      { "a.json", "token %s", "syntax" },
      { "a.yaml", "token: *%s", "syntax" },
      { "a.sh", "token '%s", "syntax" },
    } do
      local file_name, text_template, expected_rule_id = table.unpack(case)
      it(("is not quoted in a %s finding on %s"):format(expected_rule_id, file_name), function()
        local file_contents = { [file_name] = text_template:format(SECRET, SECRET) }
        assert.same(
          { ("%s error %s"):format(file_name, expected_rule_id) },
          (check_with_links(file_contents, "ln -s ../" .. file_name, file_name))
        )
      end)
    end
  end)
end

it("a named link to a file of another kind is not quoted", function()
  for _, name in ipairs { "a.accel.lua", "a.tf", "a.json" } do
    local run = project.run_command(
      { [".env"] = "token " .. SECRET },
      { "check", name },
      "ln -s .env " .. name
    )
    assert.not_matches(SECRET, run.output, 1, true)
    assert.same({ name .. " error syntax" }, run.findings)
  end
end)

it("a named link from outside git to a work tree has that work tree as its root", function()
  local file_contents = {
    ["repo/.git/HEAD"] = "",
    ["repo/prod/main.tf"] = make_module_block "../shared",
    ["repo/shared/main.tf"] = project.VALID_TERRAFORM,
  }
  local run = project.run_command(
    file_contents,
    { "check", "link/prod" },
    "mkdir home && cd home && ln -s ../repo link"
  )
  assert.same({ 1, {} }, { run.pool_count, run.findings })
end)
