-- The options, the output and the exit status of `check --fix`.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local fix = require "spec.support.fix"
local json = require "dkjson"
local shell = require "spec.support.shell"

-- A T4 machine has 1, 2 or 4 GPUs.
local SAFE_AND_UNSAFE =
  { ["a.yaml"] = fix.MISSPELT_POOL, ["b.yaml"] = fix.make_yaml("b", "nvidia-tesla-t4", 8) }

local function run(contents_by_path, arguments, input)
  return files.with_directory(
    contents_by_path,
    function(directory)
      return command.run_with_date(arguments, { directory = directory, input = input }),
        fix.read_directory(directory)
    end
  )
end

describe("check --fix", function()
  it("applies a safe fix, and reports on the result", function()
    local result, contents = run(
      { ["a.yaml"] = fix.MISSPELT_POOL },
      { "check", "--fix", "a.yaml", "--ignore", "gke-gpu-ending" }
    )
    assert.same({ ["a.yaml"] = fix.CORRECT_POOL }, contents)
    assert.same({
      status = 0,
      err = "",
      out = "a.yaml:5:24: fixed: nvidia-tesla-T4 -> nvidia-tesla-t4 [gke-unknown-gpu]\n"
        .. "1 fix applied in 1 file\n"
        .. "1 pool in 1 file: no errors (rules as of 2027-01-04)\n",
    }, result)
  end)

  it("leaves an unsafe fix, and fails for its finding", function()
    local result, status =
      fix.assert_outcome { files = SAFE_AND_UNSAFE, expected = { ["a.yaml"] = fix.CORRECT_POOL } }
    assert.same({ 1, false, 1 }, { status, result.ok, result.errors })
    assert.same({
      dry_run = false,
      files = 1,
      rejected = {},
      applied = {
        {
          rule = "gke-unknown-gpu",
          file = "a.yaml",
          line = 5,
          column = 24,
          before = "nvidia-tesla-T4",
          after = "nvidia-tesla-t4",
          safe = true,
        },
      },
    }, result.fixes)
  end)

  it("applies both kinds with --unsafe-fixes", function()
    local _, status = fix.assert_outcome {
      files = SAFE_AND_UNSAFE,
      arguments = { ".", "--unsafe-fixes" },
      expected = {
        ["a.yaml"] = fix.CORRECT_POOL,
        ["b.yaml"] = fix.make_yaml("b", "nvidia-tesla-t4", 4),
      },
    }
    assert.equal(0, status)
  end)

  it("applies no fix of an ignored finding or an unselected pool", function()
    local ignored = fix.MISSPELT_POOL:gsub("T4", "T4 # accel-ignore: gke-unknown-gpu")
    fix.assert_outcome { files = { ["a.yaml"] = ignored } }
    fix.assert_outcome { files = SAFE_AND_UNSAFE, arguments = { ".", "--ignore", "gke-unknown-gpu" } }
    fix.assert_outcome { files = SAFE_AND_UNSAFE, arguments = { ".", "--pool", "b" } }
  end)

  it(
    "applies the fix of a finding that another fix reveals",
    function()
      fix.assert_outcome {
        files = { ["a.yaml"] = fix.MISSPELT_POOL:gsub("acceleratorType", "AcceleratorType") .. "" },
        expected = { ["a.yaml"] = fix.CORRECT_POOL },
      }
    end
  )

  it("is suggested by a plain check, which writes nothing", function()
    local result, contents = run(SAFE_AND_UNSAFE, { "check", "." })
    assert.same(SAFE_AND_UNSAFE, contents)
    assert.matches(
      "\n1 fixable with --fix, and 1 more with --fix --unsafe-fixes\n2 pools",
      result.out,
      1,
      true
    )
    assert.matches(
      "\n1 fixable with --fix --unsafe-fixes\n",
      run(SAFE_AND_UNSAFE, { "check", ".", "--fix" }).out,
      1,
      true
    )
    assert.not_matches("fixable", run({}, { "check", "-" }, fix.MISSPELT_POOL).out)
  end)

  it("rejects meaningless combinations of flags", function()
    for message, arguments in pairs {
      ["--dry-run needs --fix"] = { "check", ".", "--dry-run" },
      ["--unsafe-fixes needs --fix"] = { "check", ".", "--unsafe-fixes" },
      ["no input is a file or a directory"] = { "check", "-", "--fix" },
      ["needs --format text or json"] = { "check", ".", "--fix", "--dry-run", "--format", "sarif" },
      ["--fix"] = { "show", ".", "--fix" },
    } do
      local result, contents = run(SAFE_AND_UNSAFE, arguments)
      assert.equal(2, result.status)
      assert.matches(message, result.err, 1, true)
      assert.same(SAFE_AND_UNSAFE, contents)
    end
  end)

  it("reads standard input and a pipe once, and does not edit them", function()
    files.with_directory({ ["a.yaml"] = fix.MISSPELT_POOL }, function(directory)
      local _, output = shell.run(
        directory,
        ("cat a.yaml >b.txt; %s check --fix a.yaml - <(cat b.txt) <b.txt"):format(command.program)
      )
      assert.matches("<stdin>:5:24: not fixed: the input is not a file on disk", output, 1, true)
      assert.matches("1 fix applied in 1 file, 2 rejected\n3 pools", output, 1, true)
      assert.same(
        { ["a.yaml"] = fix.CORRECT_POOL, ["b.txt"] = fix.MISSPELT_POOL },
        fix.read_directory(directory)
      )
    end)
  end)

  it("gives the same bytes as the replacement in SARIF", function()
    local text = '\u{FEFF}{"name": "a", "config": {"labels": {"x": "é🙂"}, "machineType": '
      .. '"n1-standard-8", "accelerators": [{"acceleratorType": "T4", "acceleratorCount": 1}]}}\r\n'
    local log = json.decode(run({ ["a.json"] = text }, { "check", ".", "--format", "sarif" }).out)
    local replacement
    for _, result in ipairs(log.runs[1].results) do
      replacement = replacement
        or result.fixes and result.fixes[1].artifactChanges[1].replacements[1]
    end
    local region = replacement.deletedRegion
    -- A byte order mark is not a column.
    local edited = text:sub(1, utf8.offset(text, region.startColumn + 1) - 1)
      .. replacement.insertedContent.text
      .. text:sub((utf8.offset(text, region.endColumn + 1)))
    assert.equal(text:gsub('"T4"', '"nvidia-tesla-t4"'), edited)
    fix.assert_outcome { files = { ["a.json"] = text }, expected = { ["a.json"] = edited } }
  end)
end)

describe("accel.check with fix = true", function()
  it("edits the files, unless dry_run is set", function()
    files.with_directory({ ["a.yaml"] = fix.MISSPELT_POOL }, function(directory)
      local options = { fix = true, dry_run = true, as_of = command.as_of }
      local result = accel.check(directory, options)
      assert.is_false(result.ok)
      assert.matches("\n+    - acceleratorType: nvidia-tesla-t4\n", result.fixes.diff, 1, true)
      assert.matches("1 fix would be applied in 1 file\n", result:format())
      fix.assert_files({ ["a.yaml"] = fix.MISSPELT_POOL }, directory)
      options.dry_run = nil
      assert.is_true(accel.check(directory, options).ok)
      fix.assert_files({ ["a.yaml"] = fix.CORRECT_POOL }, directory)
    end)
  end)

  it("does not edit a file that has the name of a text in memory", function()
    local contents = { ["a.yaml"] = fix.MISSPELT_POOL, ["b.yaml"] = fix.CORRECT_POOL }
    files.with_directory(contents, function(directory)
      local text = accel.from_text(fix.MISSPELT_POOL, directory .. "/a.yaml")
      local result = accel.check({ text, directory .. "/b.yaml" }, { fix = true })
      assert.equal("the input is not a file on disk", result.fixes.rejected[1].reason)
      fix.assert_files(contents, directory)
    end)
  end)

  it("is not available to a definition", function()
    local contents = {
      ["a.yaml"] = fix.MISSPELT_POOL,
      ["b.accel.lua"] = 'require("accel").check("a.yaml", { fix = true })',
    }
    local result, contents_after = run(contents, { "check", "b.accel.lua" })
    assert.equal(1, result.status)
    assert.same(contents, contents_after)
  end)

  it("does not overwrite a file that changes during the run", function()
    local contents = {
      ["a.yaml"] = fix.MISSPELT_POOL,
      ["b.accel.lua"] = 'local accel = require "accel" accel.host.notify() '
        .. 'return accel.gke.pool { name = "b", gpu = "l4" }',
    }
    files.with_directory(contents, function(directory)
      local call_count = 0
      local function append_comment()
        call_count = call_count + 1
        if call_count == 2 then shell.get_output(directory, "echo '# new' >>a.yaml") end
      end
      local result, message, code =
        accel.check(directory, { fix = true, functions = { notify = append_comment } })
      assert.same({ nil, "io" }, { result, code })
      assert.matches("a.yaml: it has changed since it was read; no file was changed", message)
      contents["a.yaml"] = fix.MISSPELT_POOL .. "# new\n"
      fix.assert_files(contents, directory)
    end)
  end)
end)
