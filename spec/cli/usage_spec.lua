-- Command-line parsing and the help text.
local build = require "spec.support.build"
local command = require "spec.support.command"
local files = require "spec.support.files"
local split = require("pl.utils").split

local COMMANDS = split "check diff show render fit find probe mig gpus explain completion help"
local ONE_T4_JSON = '{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": "1"}'
local THREE_L4_JSON = '{"acceleratorType": "nvidia-l4", "acceleratorCount": "3"}'

describe("invalid usage", function()
  for _, case in ipairs {
    { "chekc .", 'unknown command "chekc"; did you mean check?' },
    { "deploy", 'unknown command "deploy"; see accel --help' },
    { "Makefile", 'to check that path, put "check" before it' },
    { "--strict check .", "flags go after the command" },
    { "help fti", "did you mean fit?" },
    { "check --stirct .", 'unknown flag "--stirct"; did you mean --strict?' },
    { "check --as_of=2027-01-04 .", "did you mean --as-of?" },
    { "check -strict .", "did you mean --strict?" },
    { "check -x .", 'unknown flag "-x"; see accel check --help' },
    { "check --allow .", 'unknown flag "--allow"' },
    { "check --memory 20GiB .", "check does not accept --memory" },
    { "check . --pool", "--pool needs a value: --pool GLOB" },
    { "check . --pool=", "--pool needs a value" },
    { "check . --strict=no", "--strict takes no value" },
    { "check . --pool a --pool b", "--pool is given twice" },
    { "check . --format xml", '--format: expected text, json, sarif or github, got "xml"' },
    { "show . --format sarif", '--format: expected text or json, got "sarif"' },
    { "check . --color yes", "--color: expected auto, always or never" },
    { "check . --var region", '--var: expected KEY=VALUE, got "region"' },
    { "check . --time-limit 2s", '--time-limit: expected a positive integer, got "2s"' },
    { "check . --result-limit 0", "a positive integer" },
    { "check . --memory-limit 64", "a size with its unit" },
    { "check", "check needs PATH..., as in: accel check ." },
    { "render Makefile", "--to is required" },
    { "render Makefile --to hcl", "terraform" },
    { "gpus l4 t4", 'gpus: unexpected argument "t4"' },
    { "completion csh", 'completion: expected bash, zsh or fish, got "csh"' },
    { "check no/such.json", "no/such.json" },
    { "\27[2Jx", 'unknown command "\\x1B[2Jx"' },
  } do
    local command_line, expected_substring = table.unpack(case)
    it(("exits 2 on %q"):format(command_line), function()
      local run = command.run(split(command_line))
      assert.same({ 2, "" }, { run.status, run.out })
      assert.matches("^accel: [^\n]*\n$", run.err)
      assert.matches(expected_substring, run.err, 1, true)
    end)
  end

  it("lists the commands on standard error when given none", function()
    local run = command.run {}
    assert.same({ 2, "" }, { run.status, run.out })
    assert.matches("^Usage: accel COMMAND", run.err)
  end)
end)

describe("flags", function()
  local function get_exit_status(command_line, setup)
    return files.with_directory(
      { ["t4.json"] = ONE_T4_JSON, ["l4.json"] = THREE_L4_JSON, ["--a.json"] = ONE_T4_JSON },
      function(directory)
        return command.run_with_date(split(command_line), { directory = directory, setup = setup }).status
      end
    )
  end

  -- Support for the T4 ends on 2027-08-01: it is a warning before that date and an error from it.
  it("are accepted before or after the paths, with or without =", function()
    assert.equal(0, get_exit_status "check t4.json")
    assert.equal(1, get_exit_status "check --strict t4.json")
    assert.equal(1, get_exit_status "check t4.json --as-of=2027-08-01")
    assert.equal(1, get_exit_status("check t4.json --strict", "export POSIXLY_CORRECT=1"))
  end)

  it("end at --", function() assert.equal(0, get_exit_status "check -- --a.json") end)

  it(
    "use the last --as-of",
    function()
      assert.equal(0, get_exit_status "check t4.json --as-of 2027-08-01 --as-of 2027-07-31")
    end
  )

  it("ignore rules that are listed with commas or one at a time", function()
    local t4_rule_id = command.run_json({ "check", "-" }, { input = ONE_T4_JSON }).findings[1].rule
    local l4_rule_id =
      command.run_json({ "check", "-" }, { input = THREE_L4_JSON }).findings[1].rule
    local check_command = "check --strict t4.json l4.json --ignore " .. t4_rule_id
    assert.equal(1, get_exit_status(check_command))
    assert.equal(0, get_exit_status(check_command .. "," .. l4_rule_id))
    assert.equal(0, get_exit_status(check_command .. " --ignore " .. l4_rule_id))
  end)

  it("accumulate repeated --needs", function()
    local fit_command = "fit --gpu a10g --driver r580 --needs "
    assert.equal(0, get_exit_status(fit_command .. "bf16"))
    assert.equal(1, get_exit_status(fit_command .. "fp8 --needs bf16"))
  end)

  it("split a variable at its first =", function()
    files.with_directory(
      { ["a.lua"] = 'print(require("accel").vars.a) return {}' },
      function(directory)
        local run = command.run(
          { "check", "--allow-empty", "--var", "a=b=c", "a.lua" },
          { directory = directory }
        )
        assert.equal("b=c\n", run.err)
      end
    )
  end)
end)

describe("the help", function()
  local man_page = require("pl.utils").readfile(build.directory .. "/accel.1"):gsub("\\%-", "-")

  it("reports the version that accel.h defines", function()
    local version =
      require("pl.utils").readfile("csrc/include/accel.h"):match 'ACCEL_VERSION "(.-)"'
    assert.same(
      { status = 0, out = ("accel %s\n"):format(version), err = "" },
      command.run { "--version" }
    )
  end)

  it("has each flag that the man page has, with the same kind of value", function()
    local help_text = ""
    for _, name in ipairs(COMMANDS) do
      help_text = help_text .. command.run({ "help", name }).out
    end
    local flag_count = 0
    for line in man_page:match("%.SH OPTIONS(.-)%.SH"):gmatch "%.TP\n([^\n]+)" do
      local flag, value = line:match "(%-%-[%a-]+)(.*)"
      local usage = ("%s %s"):format(flag, (value:gsub('[" ]', "")))
      assert.matches("\n  " .. usage .. " ", help_text, 1, true)
      flag_count = flag_count + 1
    end
    assert.is_true(flag_count > 0)
  end)

  for _, name in ipairs(COMMANDS) do
    it(("covers %s, as the man page does"):format(name), function()
      assert.matches("\n  " .. name .. " ", command.run({ "--help" }).out)
      assert.matches("%.TP\n%.B%u? " .. name .. "%s", man_page)
      local help_run = command.run { name, "--help" }
      assert.equal(0, help_run.status)
      assert.matches("^Usage: accel " .. name, help_run.out)
      assert.same(help_run, command.run { name, "-h" })
      assert.same(help_run, command.run { "help", name })
      for flag in help_run.out:gmatch "\n  (%-%-[%a-]+)" do
        assert.matches("%.TP\n%.B[^\n]* " .. flag:gsub("%-", "%%-") .. "%s", man_page)
      end
    end)
  end
end)

describe("the usage of diff", function()
  it(
    "has two versions or one plan",
    function()
      assert.matches(
        "Usage: accel diff [FLAG...] OLD NEW\n   or: accel diff [FLAG...] PLAN\n",
        command.run({ "diff", "--help" }).out,
        nil,
        true
      )
    end
  )
end)
