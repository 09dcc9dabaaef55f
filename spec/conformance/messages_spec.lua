-- Compares seeded random messages with Google's Python library, using Google's .proto files.
local cjson = require "cjson"
local dkjson = require "dkjson"
local edit_example = require "spec.support.edit_example"
local gke = require("accel").gke
local hex = require "spec.support.hex"
local reference = require "spec.support.reference"
local sdk = require "spec.support.sdk"
local utils = require "pl.utils"

local CASE_COUNT = 10000
local WIRE_TYPE =
  { varint = 0, fixed64 = 1, length_delimited = 2, group = 3, group_end = 4, fixed32 = 5 }
local it_if_installed, random = sdk.get_test_function(it, pending), math.random

local MESSAGE_NAMES = { "AcceleratorConfig", "GPUSharingConfig", "GPUDriverInstallationConfig" }
local MESSAGE_TYPES = {}
for _, api_version in ipairs { gke, gke.v1beta1 } do
  for _, name in ipairs(MESSAGE_NAMES) do
    MESSAGE_TYPES[#MESSAGE_TYPES + 1] = api_version[name]
    MESSAGE_TYPES[api_version[name].full_name] = api_version[name]
  end
end

local function choose_argument(...) return (select(random(select("#", ...)), ...)) end

local function choose_message_type()
  return MESSAGE_TYPES[choose_argument(1, 4, random(#MESSAGE_TYPES))]
end

local function make_random_integer()
  return choose_argument(
    0,
    random(48),
    random(0) >> random(0, 63),
    -random(300),
    math.mininteger,
    math.maxinteger
  )
end

local function make_random_string()
  local characters = {}
  for i = 1, choose_argument(0, random(20), random(20), random(200)) do
    characters[i] = utf8.char(
      choose_argument(
        random(32, 126),
        random(32, 126),
        random(1, 0xFF),
        random(0x100, 0xD7FF),
        random(0xE000, 0x10FFFF)
      )
    )
  end
  return table.concat(characters) .. (random(50) == 1 and "\0" or "")
end

local function encode_varint(number)
  if number >> 7 == 0 then return string.char(number) end
  return string.char(number & 0x7F | 0x80) .. encode_varint(number >> 7)
end

local function make_random_unknown_field()
  local field_number, text =
    choose_argument(random(7, 20), random(7, (1 << 29) - 1)), make_random_string()
  local function encode_tag(wire_type) return encode_varint(field_number << 3 | wire_type) end
  return choose_argument(
    encode_tag(WIRE_TYPE.varint) .. encode_varint(make_random_integer()),
    encode_tag(WIRE_TYPE.fixed64) .. ("<i8"):pack(random(0)),
    encode_tag(WIRE_TYPE.length_delimited) .. encode_varint(#text) .. text,
    encode_tag(WIRE_TYPE.group) .. "\x08\x01" .. encode_tag(WIRE_TYPE.group_end),
    encode_tag(WIRE_TYPE.fixed32) .. ("<i4"):pack(random(1000))
  )
end

-- Returns a random message of `MessageType`, and a description for sdk.py built without accel's
-- codecs.
local function make_random_message(MessageType)
  local message, description = MessageType(), {}
  for _, field in ipairs(MessageType.fields) do
    if field.number and random(4) > 1 then
      local value
      if field.type == "message" then
        local fields
        value, fields = make_random_message(MESSAGE_TYPES[field.message])
        description[field.name] = { fields = fields }
      elseif field.type == "string" then
        value = make_random_string()
        description[field.name] = { text = hex.encode(value) }
      else
        value = field.type == "int64" and make_random_integer()
          or choose_argument(random(0, 4), random(0, 4), random(-(1 << 31), (1 << 31) - 1))
        description[field.name] = { number = tostring(value) }
      end
      message:set(choose_argument(field.name, field), value)
    end
  end
  if random(4) == 1 then
    local unknown_fields = make_random_unknown_field()
      .. choose_argument("", make_random_unknown_field())
    description.unknown = hex.encode(unknown_fields)
    assert(message:merge(unknown_fields))
  end
  return message, description
end

local function corrupt_bytes(bytes)
  local index = random(#bytes + 1)
  local prefix, byte = bytes:sub(1, index - 1), string.char(random(0, 255))
  return choose_argument(
    bytes,
    prefix,
    prefix .. byte .. bytes:sub(index),
    prefix .. byte .. bytes:sub(index + 1)
  )
end

describe("messages and Google's library", function()
  before_each(function() math.randomseed(20261209) end)

  it_if_installed("describe the same fields", function()
    for _, MessageType in ipairs(MESSAGE_TYPES) do
      local numbered_fields = {}
      for _, field in ipairs(MessageType.fields) do
        numbered_fields[#numbered_fields + 1] = field.number and field
      end
      assert.same(sdk.call_each("describe_fields", { MessageType.full_name })[1], numbered_fields)
    end
  end)

  it_if_installed(
    "encode and decode 10,000 random messages identically, in the wire format and as JSON",
    function()
      local cases, messages = {}, {}
      for i = 1, CASE_COUNT do
        local MessageType = choose_message_type()
        local message, fields = make_random_message(MessageType)
        messages[i] = message
        cases[i] = {
          type = MessageType.full_name,
          fields = fields,
          wire = hex.encode(message:encode()),
          json = message:to_json(),
        }
      end
      local results = sdk.call_each("compare_codecs", cases)
      for i, case in ipairs(cases) do
        local MessageType, expected = MESSAGE_TYPES[case.type], results[i]
        assert.equal(expected.wire, case.wire)
        assert.equal(messages[i], MessageType.decode(hex.decode(expected.wire)))
        assert.same(cjson.decode(expected.json), cjson.decode(case.json))
        assert.same(cjson.decode(expected.json), messages[i]:to_table { json_names = true })
        assert(expected.wire_matches and expected.json_matches, case.wire)
        for _, json in ipairs { expected.json, expected.alternate_json } do
          local message, error_message = MessageType.from_json(json)
          if message then
            assert.equal(expected.known_wire, hex.encode(message:encode()))
            assert.equal(message, MessageType.from_table(cjson.decode(json)))
            assert.equal(message, MessageType.from_table((dkjson.decode(json))))
          else
            assert(error_message:find "contains a NUL" and json:find "\\u0000", error_message)
          end
        end
      end
    end
  )

  it_if_installed(
    "merge or reject 10,000 pairs of random and corrupted encodings identically",
    function()
      local cases, rejected_count = {}, 0
      for i = 1, CASE_COUNT do
        local MessageType = choose_message_type()
        local first, second =
          make_random_message(MessageType):encode(), make_random_message(MessageType):encode()
        cases[i] = {
          type = MessageType.full_name,
          first = hex.encode(first),
          second = hex.encode(corrupt_bytes(second)),
        }
      end
      local results = sdk.call_each("merge_messages", cases)
      for i, case in ipairs(cases) do
        local MessageType, second_bytes = MESSAGE_TYPES[case.type], hex.decode(case.second)
        local first_message, second_message =
          MessageType.decode(hex.decode(case.first)), MessageType.decode(second_bytes)
        local merged = second_message
          and {
            by_bytes = hex.encode(first_message:clone():merge(second_bytes):encode()),
            by_message = hex.encode(first_message:merge(second_message):encode()),
          }
        assert.same(results[i], merged or false, case.second)
        rejected_count = rejected_count + (merged and 0 or 1)
      end
      assert.is_true(rejected_count > CASE_COUNT / 10 and rejected_count < CASE_COUNT * 9 / 10)
    end
  )

  it_if_installed("list, replace and discard the same unknown fields", function()
    local cases, messages = {}, {}
    for i = 1, CASE_COUNT do
      local MessageType = choose_message_type()
      local message, fields = make_random_message(MessageType), {}
      assert(message:merge(make_random_unknown_field()))
      assert.equal(message, message:clone():set_unknown_fields(message:get_unknown_fields()))
      for k, field in ipairs(message:get_unknown_fields()) do
        local value = math.type(field.value) and tostring(field.value) or hex.encode(field.value)
        fields[k] = { number = field.number, wire_type = WIRE_TYPE[field.wire_type], value = value }
      end
      messages[i] = message
      cases[i] =
        { type = MessageType.full_name, wire = hex.encode(message:encode()), fields = fields }
    end
    for i, expected in ipairs(sdk.call_each("compare_unknown_fields", cases)) do
      assert(expected.fields_match, cases[i].wire)
      assert.equal(expected.known_wire, hex.encode(messages[i]:discard_unknown_fields():encode()))
    end
  end)

  it_if_installed("make the same edit in a described node pool", function()
    local cases = {}
    local function add_case(pool_json, index)
      local arguments = index .. " gpu_driver_installation_config.gpu_driver_version=LATEST"
      local is_success, output, error_output = edit_example.run(pool_json, arguments)
      assert(is_success, error_output)
      cases[#cases + 1] = { original = pool_json, edited = output, index = index }
    end
    add_case(assert(utils.readfile "spec/fixtures/messages/node_pool.json"), 2)
    local cluster_json = reference.read_file "gke/samples/cluster-describe-l4.json"
    for pool_json in cluster_json:match('"nodePools": (%b[])'):gmatch "%b{}" do
      if pool_json:find '"accelerators"' then add_case(pool_json, 1) end
    end
    assert.same({ true, true }, sdk.call_each("compare_edited_pool", cases))
  end)
end)
