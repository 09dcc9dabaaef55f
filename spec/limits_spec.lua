-- Input that exceeds a limit of docs/reference/limits.md is rejected within bounded memory and CPU time. The
-- expansion limits of YAML, shell and Terraform are in the limits_spec.lua of their directories.
local build = require "spec.support.build"
local command = require "spec.support.command"
local elf = require "spec.probe.binary.elf"
local files = require "spec.support.files"
local machines = require "spec.probe.machines"
local shell = require "spec.support.shell"
local mock = require "spec.probe.mock"
local utils = require "pl.utils"

local ULIMIT_COMMAND = build.sanitized and "ulimit -t 120" or "ulimit -t 20 && ulimit -v 400000"
local MIB = 1 << 20

-- Joins `count` copies of `text`, with @ replaced by the copy's 0-based index.
local function repeat_with_index(text, count, separator)
  local copies = {}
  for i = 1, count do
    copies[i] = text:gsub("@", i - 1)
  end
  return table.concat(copies, separator)
end

-- Defines a test. `row` has the command line, whose last word is the file name; a function that
-- returns the file's content, or else a `setup_script` that creates it; the expected exit
-- status; and the expected message.
local function it_rejects(name, row)
  local command_line, get_content, expected_status, expected_message = table.unpack(row, 1, 4)
  it(name, function()
    local arguments = utils.split(command_line)
    files.with_directory(
      { [arguments[#arguments]] = get_content and get_content() or nil },
      function(directory)
        if row.setup_script then shell.get_output(directory, row.setup_script) end
        local run =
          command.run_with_date(arguments, { directory = directory, setup = ULIMIT_COMMAND })
        assert.matches(expected_message, run.out .. run.err, 1, true)
        assert.equal(expected_status, run.status)
      end
    )
  end)
end

local function make_constant_getter(value)
  return function() return value end
end

describe("a file is rejected", function()
  for _, command_line in ipairs {
    "check big.json",
    "probe --from big.json",
    "gpus --catalog big.json",
  } do
    it_rejects("for its size, by " .. command_line, {
      command_line,
      nil,
      2,
      "limit of 1024 MiB",
      setup_script = "truncate -s 1073741825 big.json",
    })
  end
  it_rejects(
    "for nested JSON",
    { "check a.json", make_constant_getter(("["):rep(1e6)), 1, "limit of 200 levels" }
  )
  it_rejects("for a long YAML tag", {
    "check a.yaml",
    make_constant_getter(("a: !%s b"):format(("t"):rep(256))),
    1,
    "longer than 256 bytes",
  })
  it_rejects("for the entry count of a catalog's table", {
    "gpus --catalog a.json",
    function()
      return '{"format": 1, "chips": {' .. repeat_with_index('"z@": {}', 10001, ",") .. "}}"
    end,
    2,
    "10001 entries; the limit is 10000",
  })
end)

describe("Terraform is rejected", function()
  local POOL_TEMPLATE = 'resource "google_container_node_pool" "a" {\n%s\nnode_config {\n%s\n}\n}\n'
  local G2_MACHINE_ARGUMENT = 'machine_type = "g2-standard-4"'
  local function make_dynamic_block(name, content)
    return ('\ndynamic "%s" {\nfor_each = local.n\ncontent {%s\n}\n}'):format(name, content)
  end
  local LOCALS_WITH_RANGE_1000 = "locals {\nn = range(1000)\n}\n"

  it_rejects("for its size", {
    "check a.tf",
    function() return POOL_TEMPLATE:format("", G2_MACHINE_ARGUMENT) .. ("\n"):rep(64 * MIB) end,
    1,
    "larger than the limit of 64 MiB",
  })
  it_rejects("for its evaluation step count", {
    "check a.tf",
    make_constant_getter(
      LOCALS_WITH_RANGE_1000
        .. POOL_TEMPLATE:format(
          "name = [for a in local.n : [for b in local.n : b if [local.n, a] == [range(1000), b]]]",
          G2_MACHINE_ARGUMENT
        )
    ),
    1,
    "more than 50000000 steps",
  })
  it_rejects("for the instances of for_each", {
    "check a.tf",
    function()
      return POOL_TEMPLATE:format(
        "for_each = {" .. repeat_with_index("k@ = 1", 200001, ",") .. "}",
        G2_MACHINE_ARGUMENT
      )
    end,
    1,
    "more than 200000",
  })
  it_rejects("for the values of dynamic blocks", {
    "check a.tf",
    make_constant_getter(
      LOCALS_WITH_RANGE_1000
        .. POOL_TEMPLATE:format(
          "count = 1000",
          G2_MACHINE_ARGUMENT
            .. make_dynamic_block("guest_accelerator", make_dynamic_block("gpu_sharing_config", ""))
        )
    ),
    1,
    "more than 256 MiB",
  })
end)

describe("a definition is rejected, at the default limits,", function()
  -- The long timeout keeps a loaded machine from reaching the time limit first.
  local CHECK_WITH_LONG_TIMEOUT = "check --time-limit 600000 a.lua"

  it_rejects(
    "for its run time",
    { "check a.lua", make_constant_getter "while true do end", 1, "time limit of 2000 ms" }
  )
  it_rejects("for its memory", {
    CHECK_WITH_LONG_TIMEOUT,
    make_constant_getter "local t while true do t = { t } end",
    1,
    "memory limit of 64 MiB",
  })
  it_rejects("for its source size", {
    CHECK_WITH_LONG_TIMEOUT,
    function() return (" "):rep(16 * MIB + 1) end,
    1,
    "source limit of 16 MiB",
  })
  it_rejects("for its result size", {
    CHECK_WITH_LONG_TIMEOUT,
    make_constant_getter "local t = {} for _ = 1, 21 do t = { t, t } end return t",
    1,
    "limit of 1000000 values",
  })
  it_rejects("for nested tables", {
    CHECK_WITH_LONG_TIMEOUT,
    make_constant_getter 'local t for _ = 1, 201 do t = { t } end return require("accel").gke.pool { meta = t }',
    1,
    "limit of 200 levels",
  })
  it_rejects("for its error count", {
    CHECK_WITH_LONG_TIMEOUT,
    make_constant_getter 'for i = 1, 10001 do require("accel").gke.pool { ["k" .. i] = 1 } end',
    1,
    "limit of 10000 errors",
  })
end)

it("a definition's print output is dropped after 1 MiB", function()
  files.with_directory(
    { ["a.lua"] = 'for _ = 1, 4096 do print(("x"):rep(1023)) end return {}' },
    function(directory)
      local run = command.run(
        { "check", "--allow-empty", "a.lua" },
        { directory = directory, setup = ULIMIT_COMMAND }
      )
      assert.equal(0, run.status)
      assert.near(MIB, #run.err, 2048)
      assert.matches("the rest is dropped", run.err:sub(-100))
    end
  )
end)

it("a message is rejected for nested groups", function()
  local decode_script = [[print(require("accel").gke.AcceleratorConfig.decode(("\x53"):rep(1e7)))]]
  local output = shell.get_output(
    ".",
    ("%s && lua5.4 -e %s"):format(ULIMIT_COMMAND, utils.quote_arg(decode_script))
  )
  assert.matches("^nil\t.*limit of 100 levels\tinvalid", output)
end)

describe("too many devices are rejected", function()
  for kind, capture in pairs {
    snapshot = '{"snapshot": 1, "devices": ['
      .. repeat_with_index('{"name": "T4"}', 1025, ",")
      .. "]}",
    CSV = "index, name\n" .. repeat_with_index("@, Tesla T4\n", 1025),
    deviceQuery = repeat_with_index(
      'Device @: "Tesla T4"\n  CUDA Capability Major/Minor version number: 7.5\n'
        .. "  Total amount of global memory: 1 bytes\n",
      1025
    ),
  } do
    it_rejects(
      "in a " .. kind,
      { "probe --from a", make_constant_getter(capture), 2, "more than 1024 devices" }
    )
  end
end)

it("a driver call that hangs times out", function()
  local machine = machines.make_xavier { failures = { cuInit = "hang" } }
  mock.with_driver(machine, function(setup)
    local run = command.run(
      { "probe", "--timeout", "300" },
      { setup = setup .. " && " .. ULIMIT_COMMAND }
    )
    assert.matches("timed out after 0.3 s", run.out, 1, true)
    assert.equal(1, run.status)
  end)
end)

describe("a binary is rejected", function()
  local FIT_COMMAND = "fit --gpu l4 --binary app"

  -- 0-based byte offsets in the ELF64 file header and section header.
  local E_SHOFF_OFFSET, E_SHNUM_OFFSET, SH_SIZE_OFFSET = 40, 60, 32

  -- With 0 in e_shnum, the count is in the size of the first section.
  it_rejects("for its section count", {
    FIT_COMMAND,
    function()
      local file = elf.build_file {}
      local size_offset = ("<I8"):unpack(file, E_SHOFF_OFFSET + 1) + SH_SIZE_OFFSET
      return file:sub(1, E_SHNUM_OFFSET)
        .. "\0\0"
        .. file:sub(E_SHNUM_OFFSET + 3, size_offset)
        .. ("<I8"):pack(262145)
        .. file:sub(size_offset + 9)
    end,
    2,
    "limit of 262144 sections",
  })
  it_rejects("for the size of its section names", {
    FIT_COMMAND,
    function() return elf.build_file { { name = ("x"):rep(64 * MIB), bytes = "" } } end,
    2,
    "limit of 64 MiB",
  })
  it_rejects("for its count of GPU code entries", {
    FIT_COMMAND,
    function()
      return elf.build_file { { name = ".nv_fatbin", bytes = elf.build_container({}):rep(MIB + 2) } }
    end,
    2,
    "limit of 1048576 entries",
  })
  it_rejects("for its target count", {
    FIT_COMMAND,
    function()
      local targets = {}
      for i = 1, 257 do
        targets[i] = "sm_" .. 100 + i
      end
      return elf.build_program { targets }
    end,
    2,
    "limit of 256 targets",
  })
  it_rejects("for nested directories", {
    FIT_COMMAND,
    nil,
    2,
    "nested more than 200 levels deep",
    setup_script = "mkdir -p app" .. ("/a"):rep(200),
  })
end)
