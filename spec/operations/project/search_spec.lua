local command = require "spec.support.command"
local files = require "spec.support.files"
local project = require "spec.support.project"
local shell = require "spec.support.shell"

local POLICY, POOL = project.TEAM_POLICY, project.make_terraform_pool()

describe("the search for .accelrc.lua", function()
  it("goes upward from each kind of operand, and reports the file", function()
    project.with_tree(
      { [".accelrc.lua"] = POLICY, ["a/b/main.tf"] = POOL },
      function(run, directory)
        for _, path in ipairs { ".", "a", "a/b/", "a/b/main.tf" } do
          local check = run { "check", path }
          assert.same({ "a/b/main.tf:1 team-label" }, check.findings)
          assert.same({ ".accelrc.lua" }, check.result.config)
          assert.equal(1, check.status)
        end
        assert.same(
          { "../../.accelrc.lua" },
          run({ "check", "." }, { directory = "a/b" }).result.config
        )
        assert.same(
          { directory .. "/.accelrc.lua" },
          run({ "check", directory .. "/a" }).result.config
        )
        assert.matches("^config: %.accelrc%.lua\n", run({ "check", "a" }, { text = true }).out)
        assert.same({ "<stdin>:1 team-label" }, run({ "check", "-" }, { input = POOL }).findings)
      end
    )
  end)

  it("stops at the git work tree, or at --root", function()
    local contents =
      { [".accelrc.lua"] = POLICY, ["inner/.git/HEAD"] = "", ["inner/main.tf"] = POOL }
    contents["plain/main.tf"] = POOL
    project.with_tree(contents, function(run)
      assert.is_nil(run({ "check", "inner" }).result.config)
      assert.is_nil(run({ "check", "plain", "--root", "plain" }).result.config)
      assert.equal(1, run({ "check", "inner", "--root", "." }).status)
    end)
  end)

  it("stops at the working directory outside git", function()
    files.with_directory({ [".accelrc.lua"] = POLICY, ["a/b/main.tf"] = POOL }, function(directory)
      assert.equal(1, command.run_with_date({ "check", "a/b" }, { directory = directory }).status)
      assert.equal(
        0,
        command.run_with_date({ "check", "b" }, { directory = directory .. "/a" }).status
      )
    end)
  end)

  it("warns of a file above a root that is not a git work tree", function()
    files.with_directory({ [".accelrc.lua"] = "error()", ["a/main.tf"] = POOL }, function(directory)
      local finding =
        command.run_json({ "check", "." }, { directory = directory .. "/a" }).findings[1]
      assert.same(
        { "not-read", "warning", "../.accelrc.lua" },
        { finding.rule, finding.severity, finding.file }
      )
    end)
    local contents = { [".accelrc.lua"] = POLICY, ["a/main.tf"] = POOL }
    assert.equal(1, project.run(contents, { "check", "a", "--root", "a", "--strict" }).status)
  end)

  it("applies an operand's file to a submodule that is an operand too", function()
    local contents = { [".accelrc.lua"] = POLICY, ["inner/.git"] = "", ["inner/main.tf"] = POOL }
    for _, arguments in ipairs { { "check", ".", "inner" }, { "check", "inner", "." } } do
      assert.same({ "inner/main.tf:1 team-label" }, project.run(contents, arguments).findings)
    end
  end)

  it("warns of another user's file in a world-writable directory, and does not run it", function()
    files.with_directory({ [".accelrc.lua"] = "error()", ["main.tf"] = POOL }, function(directory)
      if not shell.run(directory, "chmod 1777 . && chown 54321 .accelrc.lua") then
        pending "needs the privilege to change a file's owner"
      end
      local result, run = command.run_json({ "check", "main.tf" }, { directory = directory })
      local finding = result.findings[1]
      assert.same({ 0, "not-read", ".accelrc.lua" }, { run.status, finding.rule, finding.file })
    end)
  end)

  it("gives each input the nearest file, whichever path is checked", function()
    local contents = {
      [".accelrc.lua"] = 'require "team.rules"',
      ["team/rules.lua"] = POLICY,
      ["a/main.tf"] = POOL,
      ["b/main.tf"] = POOL,
      ["b/.accelrc.lua"] = 'require "team.rules" return { ignore = "team-label" }',
      ["c/main.tf"] = POOL,
    }
    project.with_tree(contents, function(run)
      for _, arguments in ipairs { { "check", "." }, { "check", "a", "b", "c" } } do
        local check = run(arguments)
        assert.same({ "a/main.tf:1 team-label", "c/main.tf:1 team-label" }, check.findings)
        assert.same({ ".accelrc.lua", "b/.accelrc.lua" }, check.result.config)
      end
      assert.equal(0, run({ "check", "b" }).status)
    end)
  end)

  it("applies a root module's file to the modules that it calls", function()
    local check = project.run {
      ["prod/.accelrc.lua"] = POLICY,
      ["prod/main.tf"] = 'module "pool" { source = "../modules/pool" }',
      ["modules/pool/main.tf"] = POOL,
    }
    assert.same({ "modules/pool/main.tf:1 team-label" }, check.findings)
  end)

  it("is replaced by --config and disabled by --no-config", function()
    local contents =
      { ["a/.accelrc.lua"] = "error()", ["ci/strict.lua"] = POLICY, ["a/main.tf"] = POOL }
    project.with_tree(contents, function(run)
      assert.equal(0, run({ "check", ".", "--no-config" }).status)
      local check = run { "check", "a", "--config", "ci/strict.lua" }
      assert.same({ "a/main.tf:1 team-label" }, check.findings)
      assert.same({ "ci/strict.lua" }, check.result.config)
      local missing = run({ "check", "a", "--config", "none.lua" }, { text = true })
      assert.equal(2, missing.status)
      assert.matches("none.lua", missing.err, 1, true)
      assert.equal(
        2,
        run({ "check", "a", "--config", "ci/strict.lua", "--no-config" }, { text = true }).status
      )
    end)
  end)

  it("never reads the file or its modules as an input", function()
    local contents = {
      [".accelrc.lua"] = 'require "chips" -- nvidia-l4 guest_accelerator',
      ["chips.lua"] = 'return { "nvidia-l4" }',
      ["main.tf"] = POOL,
    }
    assert.same({}, project.run(contents).result.findings)
    assert.equal(0, project.run(contents, { "check", ".accelrc.lua", "main.tf" }).status)
  end)

  it("refuses a link that leaves the root, and a directory", function()
    for _, setup in ipairs {
      "ln -s ../outer.lua .accelrc.lua",
      "mkdir .accelrc.lua",
      "mkfifo .accelrc.lua",
    } do
      local contents = { ["outer.lua"] = "", ["inner/.git/HEAD"] = "", ["inner/main.tf"] = POOL }
      project.with_tree(contents, function(run, directory)
        shell.get_output(directory .. "/inner", setup)
        local check = run({ "check", "inner" }, { text = true })
        assert.equal(2, check.status)
        assert.matches("cannot read inner/.accelrc.lua", check.err, 1, true)
      end)
    end
  end)

  it("is not made by the module, which applies only the file that it is given", function()
    local accel = require "accel"
    project.with_tree({ [".accelrc.lua"] = POLICY, ["main.tf"] = POOL }, function(_, directory)
      local options = { as_of = command.as_of, config = directory .. "/.accelrc.lua" }
      assert.equal("team-label", accel.check(directory, options).findings[1].rule)
      assert.is_nil((accel.load(directory, options)))
      options.config = accel.from_text(POLICY, "site.lua")
      assert.same({ "site.lua" }, accel.check(directory, options).config)
      assert.is_true(accel.check(directory, { as_of = command.as_of }).ok)
    end)
  end)
end)
