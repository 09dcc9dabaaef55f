local project = require "spec.support.project"
local shell = require "spec.support.shell"
local tablex = require "pl.tablex"

local BASE = {
  [".git/HEAD"] = "",
  [".accelrc.lua"] = 'require "rules" return { catalog = "catalog.json" }',
  ["rules.lua"] = project.TEAM_POLICY,
  ["catalog.json"] = '{ "format": 1 }',
  ["infra/main.tf"] = project.make_terraform_pool { labels = '{ team = "ml" }' },
}

-- Returns two work trees, old and new. In `changes`, false removes a file.
local function make_trees(changes, old_changes)
  local contents = {}
  for side, side_changes in pairs { old = old_changes or {}, new = changes } do
    for path, text in pairs(tablex.union(BASE, side_changes)) do
      contents[side .. "/" .. path] = text or nil
    end
  end
  return contents
end

local function run_in_new_tree(contents, arguments)
  return project.run(contents, arguments, { directory = "new" })
end

describe("a diff of project files", function()
  for _, case in ipairs {
    { ".accelrc.lua", false, "deletes", "../old/.accelrc.lua" },
    { ".accelrc.lua", 'return { ignore = "config-changed", exclude = ".*" }', "edits" },
    { "infra/.accelrc.lua", "", "adds" },
    { "rules.lua", "", "edits" },
    { "catalog.json", '{ "format":1  }', "edits" },
  } do
    it(("warns that the change %s %s"):format(case[3], case[1]), function()
      project.with_tree(make_trees { [case[1]] = case[2] }, function(run)
        for _, arguments in ipairs {
          { "diff", "../old", "." },
          { "diff", "../old/infra", "infra" },
          { "diff", "../old", ".", "--config", "../old/.accelrc.lua" },
        } do
          local diff = run(arguments, { directory = "new" })
          assert.same({ (case[4] or case[1]) .. ":nil config-changed" }, diff.findings)
          assert.matches("the change " .. case[3], diff.out)
        end
      end)
    end)
  end

  it("warns of a deleted file below the operands", function()
    local contents = make_trees({}, { ["infra/.accelrc.lua"] = "" })
    local run = run_in_new_tree(contents, { "diff", "../old", ".", "--strict" })
    assert.same(
      { 1, "../old/infra/.accelrc.lua:nil config-changed" },
      { run.status, table.unpack(run.findings) }
    )
  end)

  it("is silent for equal files, for --ignore, and for a copy of a part of the tree", function()
    local contents = make_trees {}
    contents["copy/main.tf"], contents["new/other/main.tf"] =
      BASE["infra/main.tf"], BASE["infra/main.tf"]
    for _, operands in ipairs {
      { "../old", "." },
      { "../copy", "infra" },
      { "../copy/main.tf", "infra/main.tf" },
      { "other", "infra" },
    } do
      assert.same({}, run_in_new_tree(contents, { "diff", table.unpack(operands) }).findings)
    end
    local arguments = { "diff", "../old", ".", "--ignore", "config-changed" }
    assert.same({}, run_in_new_tree(make_trees { ["rules.lua"] = "" }, arguments).findings)
  end)

  it("does not read a link's target outside the tree", function()
    project.with_tree(make_trees {}, function(run, directory)
      shell.get_output(
        directory,
        "mv old/.accelrc.lua outer.lua && ln -s ../outer.lua old/.accelrc.lua"
      )
      assert.equal("config-changed", run({ "diff", "old", "new" }).result.findings[1].rule)
    end)
  end)
end)

describe("--config with the file of another work tree", function()
  local PROTECTED = {
    [".accelrc.lua"] = 'require "rules" '
      .. 'return { exclude = "/legacy", environments = { prod = "infra/prod.tfvars" } }',
    ["infra/main.tf"] = 'variable "labels" {}\n'
      .. project.make_terraform_pool { labels = "var.labels" },
    ["infra/prod.tfvars"] = 'labels = { team = "ml" }',
    ["legacy/main.tf"] = project.make_terraform_pool { name = '"legacy"' },
  }
  local CHANGES =
    tablex.union(PROTECTED, { ["infra/prod.tfvars"] = "labels = {}", ["rules.lua"] = "" })

  it("applies its own modules, with the checked tree's variable files and exclusions", function()
    local contents = make_trees(CHANGES, PROTECTED)
    assert.same(
      { "infra/main.tf:2 team-label [prod]" },
      run_in_new_tree(contents, { "check", ".", "--config", "../old/.accelrc.lua" }).findings
    )
  end)

  it("does so in a diff of two directories of one work tree", function()
    local contents = make_trees(CHANGES, PROTECTED)
    contents["old/.git/HEAD"], contents["new/.git/HEAD"] = nil, nil
    local run = project.run(contents, { "diff", "old", "new", "--config", "old/.accelrc.lua" })
    assert.same(
      { "new/infra/main.tf:2 team-label [prod]", "new/rules.lua:nil config-changed" },
      run.findings
    )
    assert.same({ 1, "prod" }, { #run.result.changes, run.result.changes[1].environment })
  end)
end)
