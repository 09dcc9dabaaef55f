-- Every command and format escapes the control characters in user-supplied text.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local json = require "dkjson"
local utils = require "pl.utils"

-- Contains a clear-screen sequence, BEL, BS, DEL, the C1 CSI and a right-to-left override.
local NAME_WITH_CONTROLS = "mark\27[2J\7\8\127\u{9B}\u{202E}end"
local PRELUDE = ('local accel, x = require "accel", %q\n'):format(NAME_WITH_CONTROLS)

local FILE_CONTENTS = {
  ["gke.lua"] = PRELUDE .. [[return accel.gke.pool { name = x, gpu = "l4", cluster = x,
    location = "us-central1", zones = { x }, labels = { [x] = x } }]],
  ["deadline.lua"] = PRELUDE
    .. 'return accel.deadline.fleet { name = x, gpu = "l40s", farm = x, role = x, workers = 1 }',
  ["bad/" .. NAME_WITH_CONTROLS .. ".accel.lua"] = PRELUDE
    .. "print(x) return accel.gke.pool { name = x, gpu = x } -- "
    .. NAME_WITH_CONTROLS,
  ["gpus.csv"] = ("name, memory.total [MiB]\n%s, 100 MiB\n"):format(NAME_WITH_CONTROLS),
  ["catalog.json"] = json.encode { format = 1, chips = { l4 = { names = { NAME_WITH_CONTROLS } } } },
}

local function assert_escaped(text)
  assert.matches("mark", text)
  assert.is_nil(text:find "[\0-\8\11-\31\127]", text)
  assert.is_nil(text:find "\xC2[\x80-\x9F]", text)
  assert.is_nil(text:find "\u{202E}", text)
end

describe("control characters are escaped by", function()
  -- Each command line runs once per element of `final_arguments`, with @ replaced by
  -- NAME_WITH_CONTROLS.
  for command_line, final_arguments in pairs {
    ["check bad --format"] = "text json sarif github",
    ["show gke.lua deadline.lua --format"] = "text json",
    ["fit gke.lua --memory 1GiB --format"] = "text json",
    ["fit --from gpus.csv --memory 1GiB --format"] = "text json",
    ["probe --from gpus.csv --format"] = "text json devicequery markdown",
    ["probe --from gpus.csv --expect gke.lua --format"] = "text json",
    ["gpus l4 --catalog catalog.json --format"] = "text json",
    ["render gke.lua --to"] = "api gcloud terraform config-connector pod lua",
    ["render deadline.lua --to"] = "api cloudformation terraform lua",
    ["check gke.lua"] = "@ --@ --pool=@x --ignore=@ --as-of=@ --var=@",
    ["mig a100-40gb"] = "@",
    ["find"] = "--archs=@",
    [""] = "@",
    ["explain"] = "@",
  } do
    for final_argument in final_arguments:gmatch "%S+" do
      it(("accel %s %s"):format(command_line, final_argument), function()
        local arguments = utils.split(command_line)
        table.insert(arguments, (final_argument:gsub("@", NAME_WITH_CONTROLS)))
        files.with_directory(FILE_CONTENTS, function(directory)
          local run = command.run(arguments, { directory = directory })
          assert_escaped(run.out .. run.err)
        end)
      end)
    end
  end

  it("the Lua module, in raised and in returned error messages", function()
    assert_escaped(select(2, pcall(accel.gke.pool, { [NAME_WITH_CONTROLS] = 1 })))
    assert_escaped(select(2, pcall(accel.gpus, NAME_WITH_CONTROLS)))
    assert_escaped(select(2, pcall(accel.gke.AcceleratorConfig, { [NAME_WITH_CONTROLS] = 1 })))
    assert_escaped(select(2, accel.load(NAME_WITH_CONTROLS)))
    assert_escaped(
      select(2, accel.gke.AcceleratorConfig.from_json(json.encode { [NAME_WITH_CONTROLS] = 1 }))
    )
    assert_escaped(select(2, pcall(accel.ref, { gcloud = NAME_WITH_CONTROLS })))
  end)
end)
