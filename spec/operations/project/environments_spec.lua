local project = require "spec.support.project"
local tablex = require "pl.tablex"

local MODULE = 'variable "machine" { default = "g2-standard-8" }\nvariable "nodes" { default = 100 }\n'
  .. project.make_terraform_pool {
    machine = "var.machine",
    nodes = "var.nodes",
    extra = 'node_locations = ["us-central1-a"]',
  }
local TOTAL_POLICY = [[
local accel = require "accel"
accel.policy("total", function(pools) return tostring(accel.total(pools).gke.all) end, { over = "all" })
]]

-- Returns "file environment machine" for each pool.
local function list_pools(contents, arguments)
  return tablex.imap(
    function(pool) return ("%s %s %s"):format(pool.file, pool.environment, pool.machines[1]) end,
    project.run(contents, arguments or { "show", "." }).result.pools
  )
end

local function list_totals(contents)
  local totals = {}
  for _, finding in ipairs(project.run(contents).result.findings) do
    if finding.rule == "total" then totals[finding.environment or "defaults"] = finding.message end
  end
  return totals
end

describe("a project's environments", function()
  local CONTENTS = {
    [".accelrc.lua"] = 'return { environments = { dev = {}, prod = { "vars/a.tfvars", "vars/b.tfvars" } } }',
    ["infra/main.tf"] = MODULE,
    ["infra/unlisted.tfvars"] = 'machine = "g2-standard-32"',
    ["vars/a.tfvars"] = 'machine = "g2-standard-4"',
    ["vars/b.tfvars"] = 'machine = "g2-standard-12"',
  }

  it("replace the search, with later files overriding earlier ones", function()
    local expected = { "infra/main.tf dev g2-standard-8", "infra/main.tf prod g2-standard-12" }
    assert.same(expected, list_pools(CONTENTS))
    assert.same(expected, list_pools(CONTENTS, { "show", "infra/main.tf" }))
  end)

  it("are replaced by --var-file", function()
    local arguments = { "show", "infra", "--var-file", "vars/a.tfvars" }
    assert.same({ "infra/main.tf nil g2-standard-4" }, list_pools(CONTENTS, arguments))
  end)

  it("name the findings", function()
    local contents = tablex.union(CONTENTS, { ["vars/b.tfvars"] = 'machine = "n1-standard-8"' })
    assert.same({ "vars/b.tfvars:1 gke-machine-mismatch [prod]" }, project.run(contents).findings)
  end)

  it("are not rendered unless one is selected, which render says", function()
    local finding =
      project.run(CONTENTS, { "render", "infra", "--to", "terraform" }).result.findings[1]
    assert.equal("unused-input", finding.rule)
    assert.matches("--var-file vars/a.tfvars --var-file vars/b.tfvars", finding.hint, 1, true)
  end)

  it("give each root module its own files", function()
    local contents = {
      ["a/main.tf"] = MODULE,
      ["a/envs/prod.tfvars"] = 'machine = "g2-standard-4"',
      ["b/main.tf"] = MODULE,
      ["b/prod.tfvars"] = 'machine = "g2-standard-12"',
      ["c/main.tf"] = MODULE,
    }
    contents[".accelrc.lua"] =
      'return { environments = { prod = { "a/envs/prod.tfvars", "b/prod.tfvars" } } }'
    assert.same({
      "a/main.tf prod g2-standard-4",
      "b/main.tf prod g2-standard-12",
      "c/main.tf nil g2-standard-8",
    }, list_pools(contents))
    contents[".accelrc.lua"] = 'return { environments = { prod = { c = "b/prod.tfvars" } } }'
    assert.same({
      "a/main.tf nil g2-standard-8",
      "b/main.tf nil g2-standard-8",
      "c/main.tf prod g2-standard-12",
    }, list_pools(contents))
  end)
end)

describe("a project's policy over all pools", function()
  local CONTENTS = {
    ["a/main.tf"] = MODULE,
    ["a/dev.tfvars"] = "nodes = 1",
    ["a/prod.tfvars"] = "nodes = 2",
    ["fixed/main.tf"] = project.make_terraform_pool {
      nodes = 10,
      extra = 'node_locations = ["us-central1-a"]',
    },
  }

  it(
    "receives each environment that the search finds with the pools that have none",
    function()
      assert.same(
        { ["a/dev.tfvars"] = "11", ["a/prod.tfvars"] = "12", defaults = "110" },
        list_totals(tablex.union(CONTENTS, { [".accelrc.lua"] = TOTAL_POLICY }))
      )
    end
  )

  it("receives the root modules of a named environment together", function()
    local options =
      'return { environments = { dev = "a/dev.tfvars", prod = { "a/prod.tfvars", "b/p.tfvars" } } }'
    local additions = {
      [".accelrc.lua"] = TOTAL_POLICY .. options,
      ["b/main.tf"] = MODULE,
      ["b/p.tfvars"] = "nodes = 4",
    }
    assert.same({ dev = "11", prod = "16" }, list_totals(tablex.union(CONTENTS, additions)))
  end)
end)

describe("diff of two work trees", function()
  local BASE = {
    ["infra/main.tf"] = MODULE,
    ["infra/dev.tfvars"] = "nodes = 1",
    ["infra/prod.tfvars"] = "nodes = 2",
    ["legacy/main.tf"] = project.make_terraform_pool { name = '"legacy"' },
    [".git/HEAD"] = "",
  }
  local NAMED = 'return { environments = { dev = "infra/dev.tfvars", prod = "infra/prod.tfvars" } }'

  -- Returns "action environment" for each change, and the run. `false` removes a file.
  local function diff(old_changes, new_changes, subdirectory)
    local contents = {}
    for side, changes in pairs { old = old_changes, new = new_changes } do
      for path, text in pairs(tablex.union(BASE, changes)) do
        contents[side .. "/" .. path] = text or nil
      end
    end
    local run = project.run(
      contents,
      { "diff", "old" .. (subdirectory or ""), "new" .. (subdirectory or "") }
    )
    return tablex.imap(
      function(change) return ("%s %s"):format(change.action, change.environment) end,
      run.result.changes
    ),
      run
  end

  for name, text in pairs {
    region = 'return { region = "us-central1" }',
    exclude = 'return { exclude = "/legacy" }',
    environments = NAMED,
    ["one environment"] = 'return { environments = { prod = "infra/prod.tfvars" } }',
  } do
    it("shows no change if only the option " .. name .. " is added or removed", function()
      assert.same({}, (diff({}, { [".accelrc.lua"] = text })))
      assert.same({}, (diff({}, { [".accelrc.lua"] = text }, "/infra")))
      assert.same({}, (diff({ [".accelrc.lua"] = text }, {})))
      assert.same({}, (diff({ [".accelrc.lua"] = NAMED }, { [".accelrc.lua"] = text })))
    end)
  end

  it("matches environments by name, even if a directory has that name", function()
    local contents = {}
    for path, text in
      pairs(tablex.union(BASE, { [".accelrc.lua"] = NAMED, ["infra/prod/notes"] = "" }))
    do
      contents["old/" .. path], contents["new/" .. path] = text, text
    end
    local run = project.run(contents, { "diff", "../../old", ".." }, { directory = "new/infra" })
    assert.same({}, run.result.changes)
  end)

  it("reads each side's own variable files", function()
    local old = { [".accelrc.lua"] = NAMED }
    assert.same(
      { "update prod" },
      (diff(old, { [".accelrc.lua"] = NAMED, ["infra/prod.tfvars"] = "nodes = 3" }))
    )
    local renamed =
      { [".accelrc.lua"] = NAMED:gsub("prod.tfvars", "p.tfvars"), ["infra/p.tfvars"] = "nodes = 2" }
    renamed["infra/prod.tfvars"] = false
    assert.same({}, (diff(old, renamed)))
  end)

  it("shows an environment that is added or deleted with its file", function()
    local all = { [".accelrc.lua"] = NAMED }
    local one = { [".accelrc.lua"] = 'return { environments = { prod = "infra/prod.tfvars" } }' }
    one["infra/dev.tfvars"] = false
    assert.same({ "create dev" }, (diff(one, all)))
    assert.same({ "delete dev" }, (diff(all, one)))
  end)

  it(
    "applies the new side's policies to the new side alone, even if the old file is invalid",
    function()
      local _, run = diff({ [".accelrc.lua"] = "error()" }, {
        [".accelrc.lua"] = project.TEAM_POLICY .. NAMED,
        ["legacy/.accelrc.lua"] = project.TEAM_POLICY,
      })
      assert.same({
        "new/infra/main.tf:3 team-label",
        "new/legacy/main.tf:1 team-label",
        "new/.accelrc.lua:nil config-changed",
        "new/legacy/.accelrc.lua:nil config-changed",
      }, run.findings)
      assert.same({ "new/.accelrc.lua", "new/legacy/.accelrc.lua" }, run.result.config)
    end
  )
end)
