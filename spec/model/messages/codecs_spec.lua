local gke = require("accel").gke
local hex = require "spec.support.hex"
local Config, BetaConfig = gke.AcceleratorConfig, gke.v1beta1.AcceleratorConfig

local FIELDS = {
  accelerator_count = 1,
  accelerator_type = "nvidia-tesla-a100",
  gpu_partition_size = "1g.5gb",
  gpu_sharing_config = { max_shared_clients_per_gpu = 2, gpu_sharing_strategy = "TIME_SHARING" },
  gpu_driver_installation_config = { gpu_driver_version = "LATEST" },
}
-- FIELDS as encoded by protoc 3.21.12.
local WIRE_HEX = "080112116e76696469612d7465736c612d613130301a0631672e3567622a040802100132020803"
local CANONICAL_JSON = '{"acceleratorCount":"1","acceleratorType":"nvidia-tesla-a100",'
  .. '"gpuPartitionSize":"1g.5gb",'
  .. '"gpuSharingConfig":{"maxSharedClientsPerGpu":"2","gpuSharingStrategy":"TIME_SHARING"},'
  .. '"gpuDriverInstallationConfig":{"gpuDriverVersion":"LATEST"}}'

local function assert_invalid(expected_error, decoded_message, error_message, code)
  assert.is_nil(decoded_message)
  assert.matches(expected_error, error_message, 1, true)
  assert.equal("invalid", code)
end

describe("the wire format", function()
  it("matches protoc's, in both versions, for encoding and decoding", function()
    for _, MessageType in ipairs { Config, BetaConfig } do
      assert.equal(WIRE_HEX, hex.encode(MessageType(FIELDS):encode()))
      assert.same(FIELDS, MessageType.decode(hex.decode(WIRE_HEX)):to_table())
    end
    assert.equal("08021001", hex.encode(Config(FIELDS).gpu_sharing_config:encode()))
  end)

  for _, case in ipairs {
    { "an explicit unspecified driver", "32020800" },
    { "an empty nested message", "2a00" },
    { "a negative count", "08ffffffffffffffffff01" },
    { "an unknown enum number, negative too", "2a021009 320b08feffffffffffffffff01" },
    { "a NUL in a string", "1203610062" },
    { "a string with a length of two bytes", "128001" .. ("61"):rep(128) },
    { "unknown fields of each wire type", "3801 410102030405060708 4a0161 53080154 5d01020304" },
    { "an unknown field in a nested message", "2a0408021807" },
    { "a known number with another wire type", "0a0161 2801" },
    { "unknown fields, after the known", "5001 0802 5002", "0802 5001 5002" },
    { "the last of a repeated scalar", "0801 0802 120161 1200", "0802" },
    { "all parts of a repeated message", "2a0408021807 2a0410011808", "2a080802100118071808" },
    { "the value of a padded varint", "88008100", "0801" },
    { "the low 32 bits of an enum", "3206088380808010", "32020803" },
  } do
    local description, input_hex, expected_hex = table.unpack(case)
    it(
      "preserves " .. description,
      function()
        assert.equal(
          hex.decode(expected_hex or input_hex),
          Config.decode(hex.decode(input_hex)):encode()
        )
      end
    )
  end

  for hex_digits, expected_error in pairs {
    ["0801 08"] = "offset 3: a number is truncated",
    ["0801 80"] = "offset 2: a field's tag is truncated",
    ["12"] = "offset 1: a length is truncated",
    ["1205 6162"] = "offset 2: field 2 is truncated after 2 of 5 bytes",
    ["12ffffffff0f"] = "offset 6: field 2 is truncated after 0 of 4294967295 bytes",
    ["2a0108 01"] = "offset 3: a number is truncated",
    ["5d0102"] = "offset 1: field 11 is truncated after 2 of 4 bytes",
    ["08ffffffffffffffffffff01"] = "offset 1: a number is longer than 10 bytes",
    ["0000"] = "offset 0: no field can have the number 0",
    ["808080801000"] = "offset 0: no field can have the number 536870912",
    ["0801 0f"] = "offset 2: there is no wire type 7",
    ["53 0801"] = "offset 0: group 10 is truncated",
    ["53 5c"] = "offset 1: group 11 ends but is not open",
    ["120361c328"] = "offset 3: accelerator_type is not UTF-8",
    [("53"):rep(100000)] = "offset 100: groups nest deeper than the limit of 100 levels",
  } do
    it(
      "is rejected at " .. expected_error,
      function() assert_invalid(expected_error, Config.decode(hex.decode(hex_digits))) end
    )
  end

  it("leaves the message unchanged when a merge fails", function()
    local config = Config(FIELDS)
    assert_invalid("offset 7", config:merge(hex.decode "0809 5001 2a00 08"))
    assert.equal(WIRE_HEX, hex.encode(config:encode()))
  end)
end)

describe("a message's JSON", function()
  it("is canonical, and equals the result of tostring", function()
    assert.equal(CANONICAL_JSON, Config(FIELDS):to_json())
    assert.equal(CANONICAL_JSON, tostring(Config(FIELDS)))
    assert.same(FIELDS, Config.from_json(CANONICAL_JSON):to_table())
    assert.equal("{}", Config.decode("\x50\x01"):to_json())
    assert.equal('{"gpuSharingStrategy":9}', gke.GPUSharingConfig.decode("\x10\x09"):to_json())
  end)

  it(
    "escapes the characters that JSON requires, including NUL",
    function()
      assert.equal(
        [[{"acceleratorType":"\u0000\"é\u0000\u0000\n\u0000"}]],
        Config({ accelerator_type = '\0"é\0\0\n\0' }):to_json()
      )
    end
  )

  it("can be indented, in snake case and with defaults", function()
    local json = Config({ gpu_sharing_config = {}, gpu_driver_installation_config = {} }):to_json {
      indent = true,
      proto_names = true,
      defaults = true,
    }
    assert.equal(
      [[
{
  "accelerator_count": "0",
  "accelerator_type": "",
  "gpu_partition_size": "",
  "gpu_sharing_config": {
    "max_shared_clients_per_gpu": "0"
  },
  "gpu_driver_installation_config": {}
}]],
      json
    )
  end)

  it("is read with either key spelling, enums by number, null, and a byte order mark", function()
    local config = Config.from_json(
      '\xEF\xBB\xBF{"accelerator_count":2,"gpuPartitionSize":null,\r\n'
        .. '"gpu_sharing_config":{"gpuSharingStrategy":2}}'
    )
    assert.same(
      { accelerator_count = 2, gpu_sharing_config = { gpu_sharing_strategy = "MPS" } },
      config:to_table()
    )
  end)

  local function parse_count(number)
    return Config.from_json(('{"acceleratorCount":%s}'):format(number))
  end

  it("parses an int64 exactly in any notation", function()
    for number, expected_count in pairs {
      ["9223372036854775807"] = math.maxinteger,
      ["-9223372036854775808"] = math.mininteger,
      ["9007199254740993.0"] = (1 << 53) + 1,
      ["9.007199254740993e15"] = (1 << 53) + 1,
      ["1200E-2"] = 12,
      ["-1e+3"] = -1000,
      ["0e999"] = 0,
      ["0.0e-999"] = 0,
    } do
      assert.equal(expected_count, parse_count(number).accelerator_count)
      assert.equal(expected_count, parse_count('"' .. number .. '"').accelerator_count)
    end
  end)

  it("rejects a value that is not an int64", function()
    local numbers = [[
      9223372036854775808 1e19 1e999 1.5 1e-1 1.00000000000000001
      "" "-" "1." "1e" "0x1" "1\t" true [1] {}
    ]]
    for number in numbers:gmatch "%S+" do
      assert_invalid("<json>:1:21: accelerator_count takes a 64-bit integer", parse_count(number))
    end
  end)

  for json, expected_error in pairs {
    ['{\n "count": 1}'] = '2:2: gke.AcceleratorConfig has no field "count"; it has',
    ['{"acceleratorCount":1,"accelerator_count":1}'] = "1:23: accelerator_count is given twice",
    ['{"acceleratorType":4}'] = "1:20: accelerator_type takes a UTF-8 string, not the number 4",
    ['{"gpuSharingConfig":"MPS"}'] = "1:21: gpu_sharing_config takes a gke.GPUSharingConfig",
    ['{"gpuSharingConfig":{"gpuSharingStrategy":"mps"}}'] = "1:43: gpu_sharing_strategy takes",
    ['{"acceleratorType":"a\\u0000b"}'] = "1:22: a string contains a NUL",
    ['{"acceleratorCount":1,}'] = "1:22: invalid JSON",
    ["[]"] = "1:1: a gke.AcceleratorConfig must be an object, not a list",
  } do
    it(
      "is rejected at " .. expected_error,
      function() assert_invalid(expected_error, Config.from_json(json)) end
    )
  end

  it("can be parsed ignoring unknown keys and enum names", function()
    local json = '{"new":[1],"gpuSharingConfig":{"gpuSharingStrategy":"NEW"}}'
    assert.same(
      { gpu_sharing_config = {} },
      Config.from_json(json, { ignore_unknown = true }):to_table()
    )
  end)

  it("preserves a specific driver version, which makes wire encoding fail", function()
    local json =
      '{"gpuDriverInstallationConfig":{"gpuDriverVersion":"SPECIFIC","specificVersion":"580.65"}}'
    local config = Config.from_json(json)
    assert.equal(json, Config(config:to_table()):to_v1beta1():to_json())
    assert.is_nil(config:number "gpu_driver_installation_config.gpu_driver_version")
    assert.equal("refused", select(3, config:encode()))
    assert.equal("", config.gpu_sharing_config:encode())
  end)
end)

-- By the wire format's rule, a merge appends the other message's unknown fields.
describe("repeated merges of unknown fields", function()
  local function make_unknown_field(number) return "\152\6" .. string.char(number % 128) end

  it("keep them in order, and leave earlier copies unchanged", function()
    local message, expected, copies = Config {}, "", {}
    for number = 1, 300 do
      local bytes = make_unknown_field(number)
      message:merge(number % 2 == 0 and bytes or Config.decode(bytes))
      expected = expected .. bytes
      copies[expected] = message:clone()
    end
    for bytes, copy in pairs(copies) do
      assert.equal(bytes .. make_unknown_field(0), copy:merge(make_unknown_field(0)):encode())
    end
    assert.equal(expected, message:encode())
    assert.equal(expected .. expected, message:merge(message):encode())
  end)

  it("keep those of a nested message apart, and change nothing on failure", function()
    local message, field = Config {}, make_unknown_field(1)
    for _ = 1, 20 do
      message:merge(field .. "\42\3" .. field)
      assert.is_nil(message:merge(make_unknown_field(2) .. "\255"))
    end
    assert.equal("\42\60" .. field:rep(20) .. field:rep(20), message:encode())
  end)
end)
