local accel = require "accel"
local cjson = require "cjson"
local dkjson = require "dkjson"
local gke, deadline = accel.gke, accel.deadline
local Config = gke.AcceleratorConfig

local DECODERS = {
  ["lua-cjson"] = cjson.decode,
  dkjson = function(text) return (dkjson.decode(text)) end,
  ["dkjson with its null"] = function(text) return (dkjson.decode(text, 1, dkjson.null)) end,
}

local JSON = [[{
  "acceleratorType": "nvidia-l4", "acceleratorCount": 2, "gpuPartitionSize": null,
  "gpuSharingConfig": { "gpuSharingStrategy": 2, "max_shared_clients_per_gpu": "4" },
  "gpuDriverInstallationConfig": { "gpuDriverVersion": null }
}]]
local FIELDS = {
  accelerator_type = "nvidia-l4",
  accelerator_count = 2,
  gpu_sharing_config = { gpu_sharing_strategy = "MPS", max_shared_clients_per_gpu = 4 },
}

for decoder_name, decode in pairs(DECODERS) do
  describe("a table from " .. decoder_name, function()
    it("is a message", function()
      local expected = Config(FIELDS):set("gpu_driver_installation_config", {})
      assert.equal(expected, Config.from_table(decode(JSON)))
      assert.equal(Config(), Config.from_table(decode '{ "gpuSharingConfig": null }'))
      local limit_json = '{ "acceleratorCount": "9223372036854775807" }'
      assert.equal(math.maxinteger, Config.from_table(decode(limit_json)).accelerator_count)
    end)

    it("is a pool's gpu, alone or in a list, and is not modified", function()
      local decoded = decode(JSON)
      local old_pool =
        gke.pool { gpu = { accelerator_type = "nvidia-tesla-t4", accelerator_count = 1 } }
      assert.same({ Config(FIELDS) }, gke.pool { gpu = decoded }:get_accelerators())
      assert.same({ Config(FIELDS) }, old_pool:with { gpu = decoded }:get_accelerators())
      assert.equal(Config(FIELDS), old_pool:with { gpu = { decoded } }:get_accelerators()[1])
      assert.same(decode(JSON), decoded)
      local fleet = deadline.fleet { gpu = decode '[{ "name": "l4", "runtime": null }]' }
      assert.same({ { name = "l4" } }, fleet.gpu)
    end)

    it("is rejected if it is not a valid message", function()
      for text, expected_error in pairs {
        ['{ "acceleratorCount": 1.5 }'] = "takes a 64-bit integer, not the number 1.5",
        ['{ "acceleratorCount": 1e17 }'] = "takes a 64-bit integer",
        ['{ "acceleratorType": 4 }'] = "takes a UTF-8 string",
        ['{ "acceleratorTyp": "a" }'] = 'has no field "acceleratorTyp"',
        ['{ "acceleratorType": "a", "accelerator_type": "a" }'] = "given twice",
        ["[{}]"] = "must be an object, not a list",
      } do
        local message, error_message, code = Config.from_table(decode(text))
        assert.same({ nil, "invalid" }, { message, code })
        assert.matches(expected_error, error_message, 1, true)
      end
    end)
  end)
end

describe("from_table", function()
  it(
    "skips unknown keys if ignore_unknown is set",
    function()
      assert.equal(Config(), Config.from_table({ future = { 1 } }, { ignore_unknown = true }))
    end
  )

  it("requires a table, and is the hint for a JSON name in a constructor", function()
    assert.error_matches(function() Config.from_table "{}" end, "expected a table")
    assert.error_matches(function() Config:from_table {} end, "with a dot")
    assert.error_matches(function() Config { acceleratorCount = 1 } end, "from_table reads JSON")
  end)
end)

describe("to_table with json_names", function()
  it("encodes as the canonical JSON", function()
    local config = Config(FIELDS):set("accelerator_count", math.mininteger)
    config.gpu_driver_installation_config.gpu_driver_version = 9
    local expected = {
      acceleratorType = "nvidia-l4",
      acceleratorCount = "-9223372036854775808",
      gpuSharingConfig = { gpuSharingStrategy = "MPS", maxSharedClientsPerGpu = "4" },
      gpuDriverInstallationConfig = { gpuDriverVersion = 9 },
    }
    assert.same(expected, config:to_table { json_names = true })
    assert.equal(config, Config.from_table(expected))
  end)

  it("encodes an empty message as an object, in both libraries", function()
    local fields = Config { gpu_sharing_config = {} }:to_table { json_names = true }
    assert.equal('{"gpuSharingConfig":{}}', cjson.encode(fields))
    assert.equal('{"gpuSharingConfig":{}}', dkjson.encode(fields))
  end)
end)
