local accel = require "accel"
local gke, Selection = accel.gke, accel.deadline.AcceleratorSelection
local Config, BetaConfig = gke.AcceleratorConfig, gke.v1beta1.AcceleratorConfig

-- Field 10, as a varint, is not defined in any version of AcceleratorConfig.
local UNKNOWN_FIELD_BYTES = "\x50\x01"

local function make_sharing_fields(clients, strategy)
  return { max_shared_clients_per_gpu = clients, gpu_sharing_strategy = strategy }
end

local function assert_raises(expected_error, callback)
  assert.error_matches(callback, expected_error, 1, true)
end

describe("a message's fields", function()
  it("read as their defaults until they are set", function()
    local config = Config()
    assert.equal(0, config.accelerator_count)
    assert.equal("", config.accelerator_type)
    assert.equal("GPU_SHARING_STRATEGY_UNSPECIFIED", config.gpu_sharing_config.gpu_sharing_strategy)
    assert.is_false(config:has "gpu_sharing_config")
    assert.same({}, config:to_table())
  end)

  it("store every int64 exactly, and accept a float only if it is integral", function()
    for _, count in ipairs { math.mininteger, -1, (1 << 53) + 1, math.maxinteger } do
      assert.equal(count, Config({ accelerator_count = count }).accelerator_count)
    end
    assert.equal("integer", math.type(Config({ accelerator_count = 4 / 2 }).accelerator_count))
    for _, count in ipairs { 1.5, 2 ^ 63, 1 / 0, "2", true } do
      assert_raises("takes a 64-bit integer", function() Config { accelerator_count = count } end)
    end
  end)

  it("accept an enum by name or by number, known or not", function()
    local sharing = gke.GPUSharingConfig { gpu_sharing_strategy = 2 }
    assert.equal("MPS", sharing.gpu_sharing_strategy)
    assert.equal(
      1,
      sharing:set("gpu_sharing_strategy", "TIME_SHARING"):number "gpu_sharing_strategy"
    )
    assert.equal(-7, sharing:set("gpu_sharing_strategy", -7).gpu_sharing_strategy)
    for _, value in ipairs { "mps", "MPS\0", 1 << 31 } do
      assert_raises(
        "TIME_SHARING, MPS or a 32-bit",
        function() sharing.gpu_sharing_strategy = value end
      )
    end
  end)

  it("distinguish default from absent only for an optional field", function()
    local sharing = gke.GPUSharingConfig(make_sharing_fields(0, "GPU_SHARING_STRATEGY_UNSPECIFIED"))
    assert.is_true(sharing:has "gpu_sharing_strategy")
    assert.is_false(sharing:has "max_shared_clients_per_gpu")
    assert.is_true(Config({ gpu_sharing_config = {} }):has "gpu_sharing_config")
    assert.not_equal(Config(), Config { gpu_sharing_config = {} })
    assert.equal(Config(), Config { accelerator_count = 0, accelerator_type = "" })
  end)

  it("can be assigned through a nested message, which then is present", function()
    local config = Config()
    local sharing = config.gpu_sharing_config
    sharing.max_shared_clients_per_gpu = 4
    config:set("gpu_sharing_config.gpu_sharing_strategy", "MPS")
    assert.same({ gpu_sharing_config = make_sharing_fields(4, "MPS") }, config:to_table())
    assert.equal("MPS", sharing.gpu_sharing_strategy)
    assert.equal(4, config:get "gpu_sharing_config.max_shared_clients_per_gpu")
  end)

  it("keep a parent alive while its nested message is referenced", function()
    local fields = { gpu_driver_installation_config = { specific_version = ("5"):rep(500) } }
    local driver = Config(fields).gpu_driver_installation_config
    collectgarbage()
    assert.equal(("5"):rep(500), driver.specific_version)
  end)

  it("replace an entire nested message with a copy", function()
    local sharing = gke.GPUSharingConfig(make_sharing_fields(2))
    local config = Config { gpu_sharing_config = make_sharing_fields(8, "MPS") }
    config.gpu_sharing_config = sharing
    sharing.max_shared_clients_per_gpu = 3
    assert.same(make_sharing_fields(2), config.gpu_sharing_config:to_table())
    config.gpu_sharing_config = config.gpu_sharing_config
    assert.same(make_sharing_fields(2), config.gpu_sharing_config:to_table())
    config.gpu_sharing_config = make_sharing_fields(nil, "MPS")
    assert.same(make_sharing_fields(nil, "MPS"), config.gpu_sharing_config:to_table())
  end)

  it("are cleared one by one, by nil, or all at once", function()
    local config = Config {
      accelerator_count = 1,
      accelerator_type = "a",
      gpu_sharing_config = make_sharing_fields(2, 1),
    }
    config:clear("accelerator_count"):clear "gpu_sharing_config.gpu_sharing_strategy"
    assert.same(
      { accelerator_type = "a", gpu_sharing_config = make_sharing_fields(2) },
      config:to_table()
    )
    config.gpu_sharing_config:clear()
    assert.same({ accelerator_type = "a", gpu_sharing_config = {} }, config:to_table())
    config.gpu_sharing_config = nil
    assert.same({ accelerator_type = "a" }, config:to_table())
    assert.equal("", config:merge(UNKNOWN_FIELD_BYTES):clear():encode())
  end)

  it("are iterated by pairs in field number order", function()
    local names = {}
    for name in
      pairs(BetaConfig {
        gpu_sharing_config = {},
        max_time_shared_clients_per_gpu = 2,
        accelerator_count = 1,
      })
    do
      names[#names + 1] = name
    end
    assert.same(
      { "accelerator_count", "max_time_shared_clients_per_gpu", "gpu_sharing_config" },
      names
    )
  end)

  it("use constant memory under repeated assignment", function()
    local config = Config { gpu_partition_size = "1g.5gb" }
    collectgarbage()
    local initial_kib = collectgarbage "count"
    for length = 1, 20000 do
      config.accelerator_type = ("x"):rep(length % 300)
    end
    collectgarbage()
    assert.is_true(collectgarbage "count" - initial_kib < 16)
    assert.same(
      { accelerator_type = ("x"):rep(200), gpu_partition_size = "1g.5gb" },
      config:to_table()
    )
  end)

  it("are described on the type", function()
    assert.equal("google.container.v1beta1.AcceleratorConfig", BetaConfig.full_name)
    assert.equal(5, #Config.fields)
    assert.same({
      name = "max_time_shared_clients_per_gpu",
      json_name = "maxTimeSharedClientsPerGpu",
      number = 4,
      type = "int64",
      has_presence = false,
      deprecated = true,
    }, BetaConfig.fields[4])
    assert.equal("google.container.v1.GPUSharingConfig", Config.fields[4].message)
    assert.same(
      { GPU_SHARING_STRATEGY_UNSPECIFIED = 0, TIME_SHARING = 1, MPS = 2 },
      gke.GPUSharingConfig.fields[2].values
    )
  end)
end)

describe("an invalid call on a message", function()
  it("is raised at the caller's line", function()
    local line = debug.getinfo(1, "l").currentline + 1
    local _, error_message = pcall(function() Config().accelerator_count = "two" end)
    assert.matches("fields_spec.lua:" .. line .. ":", error_message, 1, true)
    assert.matches(
      'accelerator_count takes a 64-bit integer, not the string "two"',
      error_message,
      1,
      true
    )
  end)

  for expected_error, invalid_call in pairs {
    ["did you mean accelerator_count?"] = function() Config { acceleratorCount = 1 } end,
    ["did you mean accelerator_type?"] = function() return Config().acelerator_type end,
    ["it belongs in gpu_sharing_config"] = function() Config { gpu_sharing_strategy = "MPS" } end,
    ["only gke.v1beta1.AcceleratorConfig has it"] = function()
      Config():has "max_time_shared_clients_per_gpu"
    end,
    ['no field "aaa"'] = function() Config { zzz = 1, aaa = 1, mmm = 1 } end,
    ['no field "accelerator_count.x"'] = function() Config():get "accelerator_count.x" end,
    ["it has name and runtime"] = function() Selection { chip = "l4" } end,
    ["takes its fields by name"] = function() Selection { "l4" } end,
    ["not bytes that are not UTF-8 at offset 1"] = function() Selection { name = "l\xFF" } end,
    ["name takes a UTF-8 string, not the number 4"] = function() Selection { name = 4 } end,
    ["not a gke.v1beta1.GPUSharingConfig"] = function()
      Config { gpu_sharing_config = gke.v1beta1.GPUSharingConfig() }
    end,
    ["a message of its type, got a gke.v1beta1.AcceleratorConfig"] = function()
      Config(BetaConfig())
    end,
    ["cannot merge a gke.v1beta1.AcceleratorConfig"] = function() Config():merge(BetaConfig()) end,
    ["encoded bytes, got nil"] = function() Config():merge() end,
    ["a field's name or descriptor, got nil"] = function() Config():clear(nil) end,
    ["the name of an enum field"] = function() Config():number "accelerator_count" end,
    ["with a colon"] = function() Config().clone() end,
    ["decode: expected a string, got a table"] = function() Config:decode "" end,
    ["from_json: expected a string, got a table"] = function() Config:from_json "{}" end,
    ["defaults, indent and proto_names"] = function() Config():to_json { pretty = true } end,
  } do
    it("raises " .. expected_error, function() assert_raises(expected_error, invalid_call) end)
  end

  it("leaves the message unchanged", function()
    local config = Config { accelerator_count = 1 }
    assert.error(function() config:set { accelerator_count = 2, gpu_sharing_config = 3 } end)
    assert.same({ accelerator_count = 1 }, config:to_table())
  end)
end)

describe("merging", function()
  it("replaces what is set, merges nested messages and skips defaults", function()
    local config = Config {
      accelerator_count = 1,
      accelerator_type = "a",
      gpu_sharing_config = make_sharing_fields(2, "MPS"),
    }
    local other_fields = {
      accelerator_count = 0,
      accelerator_type = "b",
      gpu_sharing_config = make_sharing_fields(nil, 0),
    }
    local expected_fields = {
      accelerator_count = 1,
      accelerator_type = "b",
      gpu_sharing_config = make_sharing_fields(2, "GPU_SHARING_STRATEGY_UNSPECIFIED"),
    }
    for _, merge_source in ipairs {
      other_fields,
      Config(other_fields),
      Config(other_fields):encode(),
    } do
      assert.same(expected_fields, config:clone():merge(merge_source):to_table())
    end
  end)

  it("concatenates unknown fields, also in a merge with itself", function()
    local config = Config.decode "\x08\x01\x50\x07"
    assert.equal("\x08\x01\x50\x07\x50\x07", config:merge(config):encode())
  end)
end)

describe("a copy of a message", function()
  it("is deep, and equal until one of the two changes", function()
    local config =
      Config { accelerator_type = ("a"):rep(100), gpu_sharing_config = make_sharing_fields(2) }
    for _, copy in ipairs { config:clone(), Config(config) } do
      assert.equal(config, copy)
      copy.gpu_sharing_config.max_shared_clients_per_gpu = 3
      assert.not_equal(config, copy)
    end
    assert.equal(gke.GPUSharingConfig(make_sharing_fields(2)), config.gpu_sharing_config:clone())
  end)

  it("is not equal to another version, another type or a non-message", function()
    assert.is_false(Config() == BetaConfig())
    assert.is_false(Config() == io.stdout)
    assert.is_false(Config() == Config.decode(UNKNOWN_FIELD_BYTES))
  end)

  it("is read-only at every depth once built, and its clone is not", function()
    local builder = Config { accelerator_count = 1 }
    local built = builder:build()
    builder.accelerator_count = 2
    assert_raises("read-only", function() built.accelerator_count = 3 end)
    assert_raises(
      "read-only",
      function() built.gpu_sharing_config.max_shared_clients_per_gpu = 3 end
    )
    assert_raises("read-only", function() built:clear() end)
    assert_raises("read-only", function() built:merge "\x08\x03" end)
    assert.equal(1, built.accelerator_count)
    assert.equal(4, built:clone():set("accelerator_count", 4).accelerator_count)
  end)
end)

describe("conversion between versions", function()
  it("turns the deprecated field into time-sharing", function()
    for _, sharing in ipairs {
      false,
      {},
      make_sharing_fields(4),
      make_sharing_fields(nil, 0),
      make_sharing_fields(4, "TIME_SHARING"),
    } do
      local beta_config = BetaConfig {
        accelerator_count = 1,
        max_time_shared_clients_per_gpu = 4,
        gpu_sharing_config = sharing or nil,
      }
      assert.equal(
        Config { accelerator_count = 1, gpu_sharing_config = make_sharing_fields(4, "TIME_SHARING") },
        beta_config:to_v1()
      )
      assert.equal(4, beta_config.max_time_shared_clients_per_gpu)
    end
  end)

  it("fails if the two sharing settings conflict", function()
    for _, sharing in ipairs { make_sharing_fields(2), make_sharing_fields(4, "MPS") } do
      local converted, message, code =
        BetaConfig({ max_time_shared_clients_per_gpu = 4, gpu_sharing_config = sharing }):to_v1()
      assert.is_nil(converted)
      assert.matches("among 4 clients", message)
      assert.equal("refused", code)
    end
  end)

  it("preserves unknown fields, and decodes the one that v1beta1 defines", function()
    -- The bytes are unknown field 10, v1beta1's field 4, and unknown field 3 of gpu_sharing_config.
    local beta_config = Config.decode("\x50\x01\x20\x04\x2a\x02\x18\x09"):to_v1beta1()
    assert.equal(4, beta_config.max_time_shared_clients_per_gpu)
    assert.equal("\x2a\x06\x08\x04\x10\x01\x18\x09\x50\x01", beta_config:to_v1():encode())
    assert.equal(gke.GPUSharingConfig.decode "\x18\x09", beta_config.gpu_sharing_config:to_v1())
  end)
end)

describe("an AcceleratorSelection", function()
  it("distinguishes an absent runtime from latest", function()
    local without_runtime, with_latest =
      Selection { name = "l4" }, Selection { name = "l4", runtime = "latest" }
    assert.is_nil(without_runtime.runtime)
    assert.not_equal(without_runtime, with_latest)
    assert.equal('{"name":"l4"}', without_runtime:to_json())
    assert.equal(with_latest, Selection.from_json '{"runtime":"latest","name":"l4"}')
    assert.equal(with_latest, with_latest:clone():merge(without_runtime))
    assert.equal(without_runtime, with_latest:clear "runtime")
    assert.equal("", Selection({ runtime = "" }).runtime)
  end)

  it("has neither a wire format nor another version", function()
    assert_raises("has no wire format", function() Selection():encode() end)
    assert_raises("has no wire format", function() Selection.decode "" end)
    assert_raises("has only one version", function() Selection():to_v1() end)
  end)
end)
