-- The diff of `check --fix --dry-run`, as `patch` and `git apply` read it.
local command = require "spec.support.command"
local files = require "spec.support.files"
local fix = require "spec.support.fix"
local shell = require "spec.support.shell"

local TOOLS = { "patch -s -p1", "git apply --whitespace=nowarn" }

local function run_dry(directory, ...)
  return command.run_with_date({ "check", "--fix", "--dry-run", ... }, { directory = directory })
end

-- Asserts that each of `tools` turns `contents` into `expected` with the diff.
local function assert_applies(contents, expected, tools)
  for _, tool in ipairs(tools or TOOLS) do
    files.with_directory(contents, function(directory)
      local diff = run_dry(directory, ".", "--unsafe-fixes").out
      fix.assert_files(contents, directory)
      files.with_directory(
        { diff = diff },
        function(diff_directory)
          shell.get_output(directory, ("%s <%s/diff"):format(tool, diff_directory))
        end
      )
      fix.assert_files(expected, directory)
    end)
  end
end

local function make_documents(gpu)
  local documents = {}
  for i, comment_count in ipairs { 0, 0, 1, 20 } do
    documents[i] = ("# Ċ\n"):rep(comment_count) .. fix.make_yaml("p" .. i, gpu)
  end
  return table.concat(documents, "---\n")
end

describe("check --fix --dry-run", function()
  it("prints only the diff to standard output, and fails", function()
    files.with_directory(
      { ["a.yaml"] = fix.MISSPELT_POOL, b = fix.CORRECT_POOL },
      function(directory)
        local result = run_dry(directory, "a.yaml")
        local _, expected = shell.run(directory, "diff -u -L a/a.yaml -L b/a.yaml a.yaml b")
        assert.same({ 1, expected }, { result.status, result.out })
        assert.matches("1 fix would be applied in 1 file\n", result.err)
        result = run_dry(directory, "b")
        assert.same({ 0, "" }, { result.status, result.out })
      end
    )
  end)

  it("applies in each encoding and with each line ending", function()
    local contents, expected = {}, {}
    for _, encoding in ipairs(fix.ENCODINGS) do
      for _, line_ending in ipairs(fix.LINE_ENDINGS) do
        local path = ("%s/%s.yaml"):format(encoding.name, line_ending.name)
        contents[path] = encoding.encode(line_ending.convert(make_documents "nvidia-tesla-T4"))
        expected[path] = encoding.encode(line_ending.convert(make_documents "nvidia-tesla-t4"))
      end
    end
    assert_applies(contents, expected)
  end)

  it("applies to an unusual path, and to a last line without a newline", function()
    local path = 'é "a"\t\\\27.yaml'
    assert_applies(
      { [path] = fix.make_yaml("a", "nvidia-tesla-t4", 8):sub(1, -2) },
      { [path] = fix.make_yaml("a", "nvidia-tesla-t4", 4):sub(1, -2) }
    )
  end)

  local MODULE = 'variable "gpu" {}\nvariable "x" {}\n' .. fix.make_resource("a", "var.gpu")

  it("shows no other line of a private file", function()
    local template = '# hunter2\ngpu = "%s"\nx = "hunter2"\n'
    for _, encoding in ipairs(fix.ENCODINGS) do
      local function make_files(gpu)
        return { ["main.tf"] = MODULE, ["terraform.tfvars"] = encoding.encode(template:format(gpu)) }
      end
      files.with_directory(make_files "T4", function(directory)
        local diff = run_dry(directory, ".").out
        assert.matches("^# [^\n]*%-%-unidiff%-zero\n", diff)
        assert.not_matches("hunter2", (diff:gsub("\0", "")))
      end)
      assert_applies(
        make_files "T4",
        make_files "nvidia-tesla-t4",
        { TOOLS[1], "git apply --unidiff-zero" }
      )
    end
  end)

  for path, text in pairs {
    ["terraform.tfvars.json"] = '{"gpu": "T4", "x": "hunter2"}\n',
    ["terraform.tfvars"] = 'gpu = "T4" # hunter2\nx = 1\n',
  } do
    it("omits " .. path .. " if an edited line has other text", function()
      local contents = { ["main.tf"] = MODULE, [path] = text, ["a.yaml"] = fix.MISSPELT_POOL }
      files.with_directory(contents, function(directory)
        local result = run_dry(directory, ".")
        assert.matches("^%-%-%- a/a.yaml\n", result.out)
        assert.not_matches("tfvars", result.out)
        assert.matches('not in the diff): "T4" -> "nvidia-tesla-t4"', result.err, 1, true)
        local json_text = run_dry(directory, ".", "--format", "json").out
        assert.not_matches("hunter2", result.err .. json_text)
        local applied = require("dkjson").decode(json_text).fixes.applied
        assert.same({ nil, true }, { applied[1].omitted_from_diff, applied[2].omitted_from_diff })
      end)
    end)
  end

  it("names the directory to apply it in, if a file is outside the working directory", function()
    files.with_directory({ ["a/a.yaml"] = fix.MISSPELT_POOL, ["b/b"] = "" }, function(directory)
      local header = ("# The paths are relative to %s/\n--- a/a/a.yaml\n"):format(directory)
      assert.equal(header, run_dry(directory .. "/b", "../a").out:sub(1, #header))
    end)
  end)

  it("escapes control characters on a terminal", function()
    local text = fix.make_resource("a", '"T4"', "1 # \27]0;title\7 \u{202E}")
    files.with_directory({ ["main.tf"] = text }, function(directory)
      local _, output = shell.run(
        directory,
        ("NO_COLOR=1 script -qc '%s check --fix --dry-run .' /dev/null"):format(command.program)
      )
      assert.matches("title", output)
      assert.not_matches("[\27\7]", output)
      assert.not_matches("\u{202E}", output)
    end)
  end)
end)
