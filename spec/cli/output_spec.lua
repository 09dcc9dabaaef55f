-- What is written to standard output and standard error, with and without a terminal.
local command = require "spec.support.command"
local files = require "spec.support.files"
local quote_arg = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local function make_pool_json(machine)
  local gpu = '{"acceleratorType": "nvidia-l4", "acceleratorCount": "1"}'
  return ('{"name": "serve", "config": {"machineType": "%s", "accelerators": [%s]}}'):format(
    machine,
    gpu
  )
end
local FILE_CONTENTS =
  { ["good.json"] = make_pool_json "g2-standard-4", ["bad.json"] = make_pool_json "n1-standard-4" }

local function run_in_terminal(script, file_contents)
  return files.with_directory(file_contents or FILE_CONTENTS, function(directory)
    local command_line =
      "unset NO_COLOR; SHELL=/bin/bash TERM=xterm script --quiet --command %s /dev/null"
    return shell.get_output(
      directory,
      command_line:format(quote_arg((script:gsub("accel", command.program, 1))))
    )
  end)
end

describe("colour", function()
  for script, expect_color in pairs {
    ["accel check bad.json"] = true,
    ["NO_COLOR= accel check bad.json"] = true,
    ["NO_COLOR=1 accel check bad.json"] = false,
    ["TERM=dumb accel check bad.json"] = false,
    ["accel check bad.json --color never"] = false,
    ["accel check bad.json | cat"] = false,
    ["NO_COLOR=1 accel check bad.json --color always | cat"] = true,
    ["accel check bad.json --format json"] = false,
  } do
    it(("is %s for `%s`"):format(expect_color and "on" or "off", script), function()
      local output = run_in_terminal(script)
      assert.matches("does not attach", output)
      assert.equal(expect_color, output:find "\27" ~= nil)
    end)
  end
end)

describe("progress", function()
  local PROGRESS_FILES = { ["infra/a.json"] = FILE_CONTENTS["good.json"] }
  -- Standard input is delayed, so the directory is read after the progress line's initial delay.
  local function check_with_delayed_input(redirection)
    local script = "(sleep 0.6; cat infra/a.json) | accel check - infra --color never %s"
    return run_in_terminal(script:format(redirection), PROGRESS_FILES)
  end

  it(
    "is printed on a terminal, and is erased before the result",
    function()
      assert.matches("^\r\27%[K%d files? read\r\27%[K[^\27]*2 pools", check_with_delayed_input "")
    end
  )

  it(
    "is not written to a file",
    function() assert.not_matches("files? read", check_with_delayed_input "2>log; cat log") end
  )
end)

describe("a definition's print", function()
  it("goes to standard error as text", function()
    files.with_directory({ ["a.lua"] = [[print("a\27[2J\r", 1) return {}]] }, function(directory)
      local result, run = command.run_json(
        { "check", "--allow-empty", "a.lua" },
        { directory = directory }
      )
      assert.equal(0, result.pools)
      assert.equal("a\\x1B[2J\\x0D\t1\n", run.err)
    end)
  end)
end)

describe("render", function()
  local function render_file(name)
    return command.run_with_date({ "render", "-", "--to", "api" }, { input = FILE_CONTENTS[name] })
  end

  it("prints only the pool on standard output", function()
    local run = render_file "good.json"
    local node_pool, end_index = require("dkjson").decode(run.out)
    assert.same(
      { 0, "g2-standard-4", "\n" },
      { run.status, node_pool.config.machineType, run.out:sub(end_index) }
    )
  end)

  it("prints nothing on standard output for a pool with an error", function()
    local run = render_file "bad.json"
    assert.same({ 1, "" }, { run.status, run.out })
    assert.matches("gke-machine-mismatch", run.err, 1, true)
  end)
end)

describe("output that cannot be written", function()
  local CLOSED_PIPE_SETUP = "mkfifo pipe && exec 3<>pipe >pipe 3<&-"

  for _, command_line in ipairs {
    "check good.json",
    "render good.json --to lua",
    "gpus",
    "--version",
    "help",
  } do
    it("fails " .. command_line, function()
      local function run_with_setup(setup)
        return files.with_directory(
          FILE_CONTENTS,
          function(directory)
            return command.run(
              require("pl.utils").split(command_line),
              { directory = directory, setup = setup }
            )
          end
        )
      end
      for setup, expected_message in pairs {
        ["exec >/dev/full"] = "No space left on device",
        ["exec >&-"] = "Bad file descriptor",
        ["trap '' PIPE && " .. CLOSED_PIPE_SETUP] = "Broken pipe",
      } do
        local run = run_with_setup(setup)
        assert.equal(2, run.status)
        assert.matches("accel: cannot write the output: " .. expected_message, run.err)
      end
      assert.not_equal(0, run_with_setup(CLOSED_PIPE_SETUP).status)
    end)
  end
end)

describe("a report that is written in several pieces", function()
  local pools = {}
  for index = 1, 1000 do
    pools[index] = make_pool_json("g2-standard-4"):gsub("serve", "pool-" .. index)
  end
  local file_contents = { ["pools.json"] = "[" .. table.concat(pools, ",") .. "]" }

  for _, format in ipairs { "text", "json" } do
    it("equals the library's " .. format, function()
      files.with_directory(file_contents, function(directory)
        local path, as_of = directory .. "/pools.json", "2027-01-04"
        local expected = require("accel").show(path, { as_of = as_of }):format(format)
        assert.is_true(#expected > 500 * 1024)
        assert.is_true(
          expected == command.run({ "show", path, "--as-of", as_of, "--format", format }).out
        )
      end)
    end)
  end
end)
