local accel = require "accel"
local definition = require "spec.support.definition"
local gke, Selection = accel.gke, accel.deadline.AcceleratorSelection
local Config, BetaConfig = gke.AcceleratorConfig, gke.v1beta1.AcceleratorConfig

local function assert_raises(expected_error, callback, ...)
  local arguments = table.pack(...)
  local function call() callback(table.unpack(arguments, 1, arguments.n)) end
  assert.error_matches(call, expected_error, 1, true)
end

describe("a descriptor", function()
  local descriptor = Config.get_descriptor()

  it("is the same table for a type and for its messages", function()
    assert.equal(descriptor, Config():get_descriptor())
    assert.equal(descriptor, Config:get_descriptor())
    assert.equal(descriptor.fields, Config.fields)
    assert.equal(
      gke.GPUSharingConfig.get_descriptor(),
      Config().gpu_sharing_config:get_descriptor()
    )
  end)

  it("has the type's names, and its fields by name and by number", function()
    assert.equal("AcceleratorConfig", descriptor.name)
    assert.equal("google.container.v1.AcceleratorConfig", descriptor.full_name)
    assert.equal(descriptor.fields_by_name.gpu_sharing_config, descriptor.fields_by_number[5])
    assert.is_nil(descriptor.fields_by_number[4])
    assert.is_true(BetaConfig.get_descriptor().fields_by_number[4].deprecated)
    assert.same({}, Selection.get_descriptor().fields_by_number)
  end)

  it("selects its field in get, set, has, clear and number", function()
    local config, count = Config(), descriptor.fields_by_name.accelerator_count
    assert.same({ 0, false }, { config:get(count), config:has(count) })
    assert.same({ 2, true }, { config:set(count, 2)[count], config:has(count) })
    assert.equal(Config(), config:clone():clear(count))
    assert.equal(Config(), config:clone():set(count, nil))
    local strategy = gke.GPUSharingConfig.get_descriptor().fields_by_number[2]
    config:get(descriptor.fields_by_number[5])[strategy] = "MPS"
    assert.equal("\x08\x02\x2a\x02\x10\x02", config:encode())
    assert.equal(2, config.gpu_sharing_config:number(strategy))
  end)

  it("applies only to its own type, and cannot be imitated", function()
    local config = Config()
    for _, Type in ipairs { BetaConfig, gke.GPUSharingConfig, Selection } do
      assert_raises("belongs to another type", config.get, config, Type.fields[1])
    end
    assert_raises("name or descriptor, got a table", config.has, config, { number = 1 })
  end)

  it("works in a definition", function()
    local body = [[local config = gke.AcceleratorConfig()
      return config:set(config:get_descriptor().fields_by_number[2], "x").accelerator_type]]
    assert.equal("x", definition.evaluate(body))
  end)
end)

describe("unknown fields", function()
  -- Encoded by https://protobuf.dev/programming-guides/encoding/.
  local BYTES = "\x50\x96\x01"
    .. "\x59\xfe\xff\xff\xff\xff\xff\xff\xff"
    .. "\x62\x02a\0"
    .. "\x6b\x08\x01\x6c"
    .. "\x75\xff\xff\xff\xff"
    .. "\x0a\x00"
  local FIELDS = {
    { number = 10, wire_type = "varint", value = 150 },
    { number = 11, wire_type = "fixed64", value = -2 },
    { number = 12, wire_type = "length_delimited", value = "a\0" },
    { number = 13, wire_type = "group", value = "\x08\x01" },
    { number = 14, wire_type = "fixed32", value = 0xFFFFFFFF },
    { number = 1, wire_type = "length_delimited", value = "" },
  }

  it("are listed in wire order, without the known ones", function()
    assert.same(FIELDS, Config.decode("\x08\x02" .. BYTES):get_unknown_fields())
    assert.same({}, Config():get_unknown_fields())
    assert.same({}, Selection():get_unknown_fields())
  end)

  it("are replaced by a list or by bytes", function()
    for _, fields in ipairs { FIELDS, BYTES } do
      local config = Config.decode "\x08\x02\x78\x01"
      assert.equal("\x08\x02" .. BYTES, config:set_unknown_fields(fields):encode())
      assert.equal(Config { accelerator_count = 2 }, config:set_unknown_fields {})
    end
  end)

  it("belong to one message, and are discarded from nested ones too", function()
    local config = Config.decode "\x78\x01"
    config.gpu_sharing_config:set_unknown_fields "\x50\x01"
    assert.equal("\x2a\x02\x50\x01\x78\x01", config:encode())
    assert.equal("\x2a\x02\x50\x01", config:clone():set_unknown_fields(""):encode())
    assert.equal("\x2a\x00", config:clone():discard_unknown_fields():encode())
    config.gpu_sharing_config:discard_unknown_fields()
    assert.equal("\x2a\x00\x78\x01", config:encode())
  end)

  it("cannot be malformed or known", function()
    local config = Config.decode "\x78\x01"
    assert.same(
      { nil, "field 1 of gke.AcceleratorConfig is not unknown: it is accelerator_count", "invalid" },
      { config:set_unknown_fields { { number = 1, wire_type = "varint", value = 1 } } }
    )
    assert.matches("truncated", select(2, config:set_unknown_fields "\x50"))
    assert.is_nil(config:set_unknown_fields { { number = 9, wire_type = "group", value = "\x08" } })
    assert.equal("\x78\x01", config:encode())
  end)

  it("raise an error for an invalid call", function()
    local set_fields = Config().set_unknown_fields
    local function assert_rejected(expected_error, number, wire_type, value)
      local field = { number = number, wire_type = wire_type, value = value }
      assert_raises(expected_error, set_fields, Config(), { FIELDS[1], field })
    end
    assert_rejected("fields[2].number: expected", 0, "varint", 1)
    assert_rejected("fields[2].number: expected", 1 << 29, "varint", 1)
    assert_rejected("fields[2].wire_type: expected", 9, "bytes", "")
    assert_rejected("fields[2].value: expected an integer", 9, "varint", "1")
    assert_rejected("fields[2].value: expected an integer, got the number 1.5", 9.0, "varint", 1.5)
    assert_rejected("fields[2].value: expected an integer from 0", 9, "fixed32", 1 << 32)
    assert_rejected("fields[2].value: expected a string", 9, "group", 1)
    assert_raises("fields[1]: expected a table", set_fields, Config(), FIELDS[1])
    assert_raises("a list of fields or encoded bytes", set_fields, Config())
    assert_raises("has no wire format", set_fields, Selection(), BYTES)
    assert_raises("read-only", Config().discard_unknown_fields, Config():build())
  end)
end)
