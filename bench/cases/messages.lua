-- Builds, serializes and parses one AcceleratorConfig. Each program runs five batches of the given
-- iteration count and prints each batch's CPU seconds. The minimum is reported, which excludes JIT
-- warm-up.
local PROTO_PATH = "bench/messages/accelerator.proto"

local DECODE_UNKNOWN_FIELDS_SCRIPT = [[
local bytes = ("\x2a\x02\x18\x07\x50\x01"):rep(tonumber(arg[1]))
assert(require("accel").gke.AcceleratorConfig.decode(bytes):encode())
]]

local REPETITION_COUNT = 6

-- Returns the minimum nanoseconds per iteration of each of `commands`. The commands are
-- interleaved, so that transient system load affects all of them.
local function measure_nanoseconds(bench, case, commands)
  local min_nanoseconds = {}
  for _ = 1, REPETITION_COUNT do
    for i, command in ipairs(commands) do
      local batch_output =
        bench.run_command(("%s %s %d"):format(command, case.encoding, case.iteration_count))
      for seconds in batch_output:gmatch "%S+" do
        min_nanoseconds[i] =
          math.min(min_nanoseconds[i] or math.huge, tonumber(seconds) / case.iteration_count * 1e9)
      end
    end
  end
  return table.unpack(min_nanoseconds)
end

local function build_reference_commands(bench)
  local sdk_directory, protos_directory =
    bench.external_tools.find_directory "sdk", bench.external_tools.find_directory "protos"
  if not (sdk_directory and protos_directory and bench.external_tools.find_program "protoc") then
    return nil
  end
  local output_directory = bench.program_directory .. "/protobuf"
  bench.run_command(([[
    mkdir -p OUT && protoc -Ibench/messages --cpp_out=OUT --python_out=OUT %s &&
    g++ -O2 -DNDEBUG -IOUT -o OUT/peer bench/messages/peer.cc OUT/accelerator.pb.cc -lprotobuf
  ]]):gsub("OUT", function() return output_directory end):format(PROTO_PATH))
  return {
    ["C++ protobuf"] = output_directory .. "/peer",
    ["Python protobuf"] = ("PYTHONPATH=%s %s/bin/python bench/messages/peer.py"):format(
      output_directory,
      sdk_directory
    ),
    protobufjs = ("NODE_PATH=%s/node_modules node bench/messages/peer.js"):format(protos_directory),
  }
end

local CASES = {
  { language = "C", encoding = "wire", reference = "C++ protobuf", iteration_count = 100000 },
  { language = "Lua", encoding = "wire", reference = "Python protobuf", iteration_count = 20000 },
  { language = "C", encoding = "json", reference = "protobufjs", iteration_count = 50000 },
  { language = "Lua", encoding = "json", reference = "Python protobuf", iteration_count = 1000 },
}

return function(bench)
  local accel_commands =
    { C = bench.program_directory .. "/messages", Lua = "lua5.4 bench/messages/own.lua" }
  local reference_commands = build_reference_commands(bench)
  if not reference_commands then
    bench.report_skipped("the protobuf libraries", "run `make setup bench`")
  end
  for _, case in ipairs(CASES) do
    local accel_nanoseconds, reference_nanoseconds = measure_nanoseconds(
      bench,
      case,
      { accel_commands[case.language], reference_commands and reference_commands[case.reference] }
    )
    bench.report_row {
      name = ("build, write and read a message: %s from %s"):format(case.encoding, case.language),
      accel_value = accel_nanoseconds,
      unit = "ns",
      max_ratio = 0.5,
      reference = reference_commands and { name = case.reference, value = reference_nanoseconds },
    }
  end
  local script_path = bench.write_input(
    "unknown_fields.lua",
    function(output) output:write(DECODE_UNKNOWN_FIELDS_SCRIPT) end
  )
  bench.measure_scaling {
    name = "decode pairs of unknown fields",
    base_size = 200000,
    make_command = function(size) return ("lua5.4 %s %d"):format(script_path, size) end,
  }
end
