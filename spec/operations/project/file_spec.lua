local command = require "spec.support.command"
local json = require "dkjson"
local project = require "spec.support.project"

local POOL = project.make_terraform_pool()
local BAD_POOL = project.make_terraform_pool { machine = '"n1-standard-8"' }
local UNRESOLVED_POOL = 'variable "machine" {}\n'
  .. project.make_terraform_pool { machine = "var.machine" }

describe("a project file", function()
  for name, text in pairs {
    empty = "",
    ["returning nil"] = "return nil",
    ["returning no option"] = "return {}",
    ["with a BOM and CRLF"] = "\239\187\191-- options\r\nreturn {\r\n  strict = true,\r\n}\r\n",
  } do
    it(name .. " is accepted", function()
      local check = project.run { [".accelrc.lua"] = text, ["main.tf"] = POOL }
      assert.same({ 0, { ".accelrc.lua" } }, { check.status, check.result.config })
    end)
  end

  for _, case in ipairs {
    {
      "return {\n  -- exlude = 1\n  exlude = {} }",
      ':3: unknown key "exlude"; did you mean exclude?',
    },
    {
      "return {\r\n\r\n  strict = 'yes' }",
      ':3: strict: expected true or false, got the string "yes"',
    },
    {
      "local options = {}\noptions.ignore = 3\nreturn options",
      ":2: ignore: expected a string or a list",
    },
    { "return { exclude = { 'a', true } }", ":1: exclude: expected non-empty strings" },
    { "return { exclude = {\n'../a' } }", ':2: exclude: "../a" is outside' },
    { "return { region = 'mars' }", ":1: region: expected a region, such as" },
    { "return { catalog = {\n\n'none.json' } }", ':3: catalog: "none.json" does not exist' },
    { "return { listing = '../zones.json' }", ':1: listing: "../zones.json" is outside the root' },
    {
      "return { environments = { 'a.tfvars' } }",
      ":1: environments: expected a table of variable files",
    },
    {
      "return { environments = {\nprod = 'p.tfvars' } }",
      ':2: environments.prod: "p.tfvars" does not exist',
    },
    { "return { environments = { prod = { none = 'main.tf' } } }", '"none" does not exist' },
    { "\nreturn 'strict'", ":2: the result: expected a table of options" },
    { "return {}, {}", "expected one table of options" },
    { "\n\nreturn {", ":3" },
    { "\nerror('no team')", ":2: no team" },
    { "\nio.open('x')", ":2" },
    { "\nrequire 'none'", ':2: cannot require "none"' },
    { "\nwhile true do end", ":2: the definition exceeded the time limit of 50 ms" },
  } do
    it("is refused with " .. case[2], function()
      local contents = { [".accelrc.lua"] = case[1], ["main.tf"] = POOL }
      local time_limit = case[1]:find "while" and "50" or "60000"
      local check = project.run(
        contents,
        { "check", ".", "--time-limit", time_limit },
        { text = true }
      )
      assert.equal(2, check.status)
      assert.matches("^accel: %.accelrc%.lua:%d", check.err)
      assert.matches(case[2], check.err, 1, true)
    end)
  end

  it("is refused below the checked path too", function()
    local check = project.run(
      { ["a/.accelrc.lua"] = "return 1", ["main.tf"] = POOL },
      nil,
      { text = true }
    )
    assert.equal(2, check.status)
    assert.matches("a/.accelrc.lua:1:", check.err, 1, true)
  end)

  it(
    "prints once",
    function()
      assert.equal(
        "hello\n",
        project.run({ [".accelrc.lua"] = "print 'hello'", ["main.tf"] = POOL }).err
      )
    end
  )
end)

describe("a project's option", function()
  it("exclude is relative to the file, and --exclude adds to it", function()
    local contents =
      { [".accelrc.lua"] = 'return { exclude = { "old", "a/gen", "/top/", "**/x/*.tf" } }' }
    for _, directory in ipairs { "a/old", "a/gen", "b/a/gen", "top", "a/top", "a/b/x", "flag" } do
      contents[directory .. "/main.tf"] = BAD_POOL
    end
    local function list_files(check)
      local paths = {}
      for _, finding in ipairs(check.result.findings) do
        table.insert(paths, finding.file)
      end
      return paths
    end
    project.with_tree(contents, function(run)
      assert.same(
        { "a/top/main.tf", "b/a/gen/main.tf" },
        list_files(run { "check", ".", "--exclude", "flag" })
      )
      assert.same({ "top/main.tf" }, list_files(run({ "check", "." }, { directory = "a" })))
    end)
  end)

  it("ignore suppresses a rule, and notes an id that none has", function()
    local text = 'return { ignore = {\n"gke-machine-mismatch",\n"gke-machine-mismach" } }'
    local check = project.run { [".accelrc.lua"] = text, ["main.tf"] = BAD_POOL }
    local finding = check.result.findings[1]
    assert.same({ 0, 1 }, { check.status, #check.result.findings })
    assert.same({ "unknown-rule", ".accelrc.lua", 3 }, { finding.rule, finding.file, finding.line })
  end)

  it("strict fails on the warnings of its own inputs", function()
    local strict = "return { strict = true }"
    local function get_status(contents) return project.run(contents).status end
    assert.equal(1, get_status { [".accelrc.lua"] = strict, ["a/main.tf"] = UNRESOLVED_POOL })
    assert.equal(1, get_status { ["a/.accelrc.lua"] = strict, ["a/main.tf"] = UNRESOLVED_POOL })
    assert.equal(
      0,
      get_status {
        ["a/.accelrc.lua"] = strict,
        ["a/main.tf"] = POOL,
        ["b/main.tf"] = UNRESOLVED_POOL,
      }
    )
    assert.equal(
      0,
      get_status {
        [".accelrc.lua"] = strict,
        ["a/.accelrc.lua"] = "",
        ["a/main.tf"] = UNRESOLVED_POOL,
      }
    )
  end)

  it("region is a default that --region overrides, and omits no pool from render", function()
    local contents = {
      [".accelrc.lua"] = 'return { region = "us-central1" }',
      ["a/main.tf"] = POOL,
      ["b/main.tf"] = project.make_terraform_pool {
        name = '"eu"',
        extra = 'location = "europe-west4"',
      },
    }
    project.with_tree(contents, function(run)
      assert.equal("us-central1", run({ "show", "a" }).result.pools[1].region)
      assert.equal("us-east4", run({ "show", "a", "--region", "us-east4" }).result.pools[1].region)
      assert.matches('"eu"', run({ "render", "b", "--to", "lua" }).result.text, 1, true)
      local find = { "find", "--memory", "20GiB" }
      local expected = run { "find", "--memory", "20GiB", "--no-config", "--region", "us-central1" }
      expected.result.config = { ".accelrc.lua" }
      assert.same(expected.result, run(find).result)
      assert.equal(0, run({ "find", "--memory", "20GiB", "--provider", "deadline" }).status)
    end)
  end)

  it("listing is read from the file's directory", function()
    local quota =
      { name = "us-central1", quotas = { { metric = "NVIDIA_L4_GPUS", limit = 2, usage = 0 } } }
    local contents = {
      ["a/.accelrc.lua"] = 'return { region = "us-central1", listing = "account/quota.json" }',
      ["a/account/quota.json"] = json.encode(quota),
      ["a/main.tf"] = project.make_terraform_pool {
        nodes = 5,
        extra = 'node_locations = ["us-central1-a"]',
      },
    }
    project.with_tree(contents, function(run)
      local flags = {
        "check",
        ".",
        "--no-config",
        "--region",
        "us-central1",
        "--listing",
        "a/account/quota.json",
      }
      local expected = run(flags).findings
      assert.matches("quota", expected[1])
      assert.same(expected, run({ "check", "." }).findings)
    end)
  end)

  describe("catalog", function()
    local function make_catalog(name)
      return json.encode {
        format = 1,
        chips = {
          z9 = {
            names = { name },
            architecture = "Blackwell",
            capability = "12.0",
            memory_gb = 64,
            usable_mib = 62000,
          },
        },
      }
    end
    local contents = {
      ["a/.accelrc.lua"] = 'return { catalog = "site.json" }',
      ["a/site.json"] = make_catalog "Site Z9",
      ["a/main.tf"] = POOL,
      ["flag.json"] = make_catalog "Flag Z9",
    }

    it("applies to a command without a path, and --catalog overrides it", function()
      project.with_tree(contents, function(run)
        assert.equal("Site Z9", run({ "gpus", "z9" }, { directory = "a" }).result.chips[1].names[1])
        local arguments = { "gpus", "z9", "--catalog", "../flag.json" }
        assert.equal("Flag Z9", run(arguments, { directory = "a" }).result.chips[1].names[1])
      end)
    end)

    it("is reported if a file below the checked path names one that is not loaded", function()
      project.with_tree(contents, function(run)
        assert.same({ "a/.accelrc.lua:1 not-read" }, run({ "check", "." }).findings)
        assert.same({}, run({ "check", ".", "a" }).findings)
        assert.same({}, run({ "check", ".", "--catalog", "a/site.json" }).findings)
      end)
    end)
  end)
end)

describe("explain", function()
  it("describes a project's policy", function()
    local text =
      '\nrequire("accel").policy("owner", print, { severity = "warning", summary = "A pool has an owner" })'
    project.with_tree({ [".accelrc.lua"] = text }, function(_, directory)
      local rule = json.decode(
        command.run({ "explain", "owner", "--format", "json" }, { directory = directory }).out
      )
      assert.same({ "warning", "A pool has an owner" }, { rule.severity, rule.summary })
      assert.matches("^%.accelrc%.lua:2", rule.sources[1])
    end)
  end)
end)
