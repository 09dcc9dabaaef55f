-- The files that a directory walk skips, and the deduplication of files with several paths.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local project = require "spec.loader.project"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local INVALID_JSON, VALID_JSON = project.INVALID_JSON, project.VALID_JSON

describe("--exclude", function()
  local FILE_CONTENTS = {
    ["a.json"] = INVALID_JSON,
    ["data/b.json"] = INVALID_JSON,
    ["data/old/c.yaml"] = INVALID_JSON,
    ["infra/d.tf"] = project.INVALID_TERRAFORM,
    ["infra/e.tf"] = project.INVALID_TERRAFORM:gsub('"gpu"', '"e"'),
  }

  for arguments, expected_stems in pairs {
    [". --exclude data"] = "ade",
    [". --exclude ./data/"] = "ade",
    [". --exclude old"] = "abde",
    [". --exclude *.json"] = "cde",
    [". --exclude **/*.json"] = "cde",
    [". --exclude data/*.json"] = "acde",
    [". --exclude data/*.yaml"] = "abcde",
    [". --exclude data/**.yaml"] = "abde",
    [". --exclude data/**/b.json"] = "acde",
    [". --exclude data/**/*.*"] = "ade",
    [". --exclude data/**/ld"] = "abcde",
    [". --exclude ata"] = "abcde",
    [". --exclude d.tf --exclude a.*"] = "bce",
    [". --exclude infra"] = "abc",
    ["data --exclude data"] = "bc",
    [". a.json infra/d.tf --exclude a.json --exclude *.tf"] = "abcd",
  } do
    it(("in %s checks only %s"):format(arguments, expected_stems), function()
      local findings =
        project.run_command(FILE_CONTENTS, utils.split("check " .. arguments)).findings
      local stems = tablex.imap(function(finding) return finding:match "(%a)%." end, findings)
      assert.equal(expected_stems, table.concat(stems))
    end)
  end

  for pattern, expected_pool_count in pairs {
    ["/data"] = 3,
    ["/data/"] = 3,
    ["/old"] = 5,
    ["/*.json"] = 4,
    ["/**/*.json"] = 3,
    ["/infra/d.tf"] = 4,
    ["/link/old"] = 4,
    ["/missing/a.json"] = 5,
  } do
    it("matches the absolute pattern $PWD" .. pattern, function()
      files.with_directory(FILE_CONTENTS, function(directory)
        local arguments = { "check", ".", "--exclude", directory .. pattern }
        local options = { directory = directory, setup = "ln -s data link" }
        assert.equal(expected_pool_count, command.run_json(arguments, options).pools)
      end)
    end)
  end

  it("is available in Lua as the exclude option", function()
    files.with_directory(FILE_CONTENTS, function(directory)
      assert.equal(3, accel.check(directory, { exclude = "data" }).pools)
      assert.equal(1, accel.check(directory, { exclude = { "data", "*.tf" } }).pools)
    end)
  end)

  it("does not remove an excluded Terraform file's variables from its module", function()
    local run = project.run_command({
      ["main.tf"] = project.make_terraform_pool "var.machine",
      ["variables.tf"] = 'variable "machine" { default = "n1-standard-8" }',
    }, { "check", ".", "--exclude", "variables.tf" })
    assert.same({ "variables.tf error gke-machine-mismatch" }, run.findings)
  end)

  it("removes the findings on files that are not read", function()
    local setup = "truncate -s 2G a.json a.tf && ln -s /etc/passwd b.json && ln -s /etc/passwd b.tf"
    local arguments = { "check", ".", "--exclude", "[ab].*" }
    assert.same(
      {},
      project.run_command({ ["main.tf"] = project.VALID_TERRAFORM }, arguments, setup).findings
    )
  end)
end)

describe("a virtual environment or a cache", function()
  local function get_findings(file_contents, setup, operand)
    file_contents = tablex.union(
      file_contents,
      { ["valid.json"] = VALID_JSON, ["env/lib/a.json"] = INVALID_JSON }
    )
    return project.run_command(file_contents, { "check", operand or "." }, setup).findings
  end
  local ENV_FINDINGS = { "env/lib/a.json error gke-machine-mismatch" }

  it("is skipped silently under a well-known name", function()
    for _, name in ipairs { ".venv", "venv", "__pycache__", ".cache", ".tox" } do
      assert.same({}, get_findings({}, "mv env " .. name))
    end
  end)

  local VENV_FINDINGS = { "venv/lib/a.json error gke-machine-mismatch" }

  for index_format, git_commands in pairs {
    ["version 2"] = "git init -q && git add $paths",
    ["version 3"] = "git init -q && git add --intent-to-add $paths",
    ["version 4"] = "git init -q && git add $paths && git update-index --index-version 4",
    ["SHA-256"] = "git init -q --object-format sha256 && git add $paths && git write-tree >.git/tree",
  } do
    -- The long name needs a varint of two bytes in version 4.
    local file_contents = { [("a"):rep(200)] = "", ["env/lib/venv.md"] = "", ["venv.md"] = "" }

    it(("is checked only if an index of %s tracks it"):format(index_format), function()
      assert.same(
        VENV_FINDINGS,
        get_findings(file_contents, "mv env venv && paths=. && " .. git_commands)
      )
      assert.same(
        {},
        get_findings(file_contents, "mv env venv && paths='a* venv.md' && " .. git_commands)
      )
    end)

    it(("is checked only if an index of %s tracks its marker"):format(index_format), function()
      local contents_with_marker = tablex.union(file_contents, { ["env/pyvenv.cfg"] = "" })
      assert.same(ENV_FINDINGS, get_findings(contents_with_marker, "paths=. && " .. git_commands))
      assert.same(
        { "env note not-read" },
        get_findings(contents_with_marker, "paths='a* env/lib' && " .. git_commands)
      )
    end)
  end

  it("is checked if the index is split or truncated", function()
    for _, index_command in ipairs { "git update-index --split-index", "truncate -s 50 .git/index" } do
      assert.same(
        VENV_FINDINGS,
        get_findings({}, "mv env venv && git init -q && git add valid.json && " .. index_command)
      )
    end
  end)

  it(
    "is checked if a nested work tree tracks its marker",
    function()
      assert.same(
        ENV_FINDINGS,
        get_findings(
          { ["env/lib/pyvenv.cfg"] = "" },
          "git init -q && git init -q env && git -C env add ."
        )
      )
    end
  )

  for marker_path, text in pairs {
    ["env/pyvenv.cfg"] = "home = /usr/bin\n",
    ["env/conda-meta/history"] = "",
    ["env/CACHEDIR.TAG"] = "Signature: 8a477f597d28d172789f06886806bc55\n",
  } do
    local file_contents = { [marker_path] = text }

    it("is skipped with a note for " .. marker_path, function()
      assert.same({ "env note not-read" }, get_findings(file_contents))
      assert.same(
        { "env note not-read" },
        get_findings(file_contents, "git init -q && git add valid.json")
      )
    end)

    it("is checked if git tracks " .. marker_path, function()
      assert.same(ENV_FINDINGS, get_findings(file_contents, "git init -q && git add ."))
      assert.same(
        ENV_FINDINGS,
        get_findings(file_contents, "git init -q --separate-git-dir .cache && git add env")
      )
    end)

    it(
      "is checked despite " .. marker_path .. " if it is named",
      function() assert.same(ENV_FINDINGS, get_findings(file_contents, nil, "env")) end
    )
  end

  it(
    "is checked if its CACHEDIR.TAG lacks the signature",
    function() assert.same(ENV_FINDINGS, get_findings { ["env/CACHEDIR.TAG"] = "" }) end
  )
end)

describe("a pool is counted once when it is reached by", function()
  local FILE_CONTENTS = {
    ["node_modules/pool.json"] = VALID_JSON,
    ["infra/main.tf"] = project.VALID_TERRAFORM,
    ["infra/other.tf"] = "",
  }

  for _, case in ipairs {
    { "two symbolic links", "ln -s node_modules/pool.json a.json && ln -s a.json b.yaml", ".", 2 },
    { "two hard links", "ln node_modules/pool.json a.json && ln a.json b.json", ".", 2 },
    {
      "two named links",
      "ln node_modules/pool.json a.json && ln -s a.json b.json",
      "a.json b.json",
    },
    {
      "links in one Terraform module",
      "ln -s main.tf infra/a.tf && ln infra/main.tf infra/b.tf",
      ".",
    },
    { "a Terraform file and its directory", nil, "infra/main.tf infra" },
    { "a directory and its parent", nil, "infra . ./infra" },
    { "a directory and a link to it", "ln -s infra link", ". link" },
  } do
    local description, setup, operands, expected_pool_count = table.unpack(case)
    it(description, function()
      local run = project.run_command(FILE_CONTENTS, utils.split("check " .. operands), setup)
      assert.same({ expected_pool_count or 1, {} }, { run.pool_count, run.findings })
    end)
  end
end)

describe("a definition that two directories link to", function()
  local function get_pool_count_and_findings(count_expression, operands)
    local run = project.run_command(
      {
        ["common/a.accel.lua"] = ('return require("accel").gke.pool{ gpu = "l4", count = %s }'):format(
          count_expression
        ),
        ["common/count.lua"] = "return 1",
        ["dev/count.lua"] = "return 1",
        ["prod/count.lua"] = "return 3",
      },
      utils.split("check " .. operands),
      "for d in dev prod; do ln -s ../common/a.accel.lua $d; done && ln -s a.accel.lua dev/b.accel.lua"
    )
    return { run.pool_count, run.findings }
  end
  local PROD_ERRORS = { "prod/a.accel.lua error gke-gpu-count" }

  it("is run once in each if it requires a file", function()
    assert.same(
      { 2, PROD_ERRORS },
      get_pool_count_and_findings('require "count"', "dev/a.accel.lua prod/a.accel.lua")
    )
    assert.same({ 3, PROD_ERRORS }, get_pool_count_and_findings('require "count"', "."))
  end)

  it(
    "is run once if --root sets the directory that require searches",
    function()
      assert.same({ 1, {} }, get_pool_count_and_findings('require "dev.count"', ". --root ."))
    end
  )

  it(
    "is run once if it is self-contained",
    function() assert.same({ 1, {} }, get_pool_count_and_findings("1", ".")) end
  )
end)

it("a link to a directory that is not walked gets a note", function()
  local file_contents = { ["a/valid.json"] = VALID_JSON, ["shared/pool.json"] = INVALID_JSON }
  local run = project.run_command(file_contents, { "check", "a" }, "ln -s ../shared a/shared")
  assert.same({ "a/shared note not-read" }, run.findings)
end)
