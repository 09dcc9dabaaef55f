local cjson = require "cjson"
local edit_example = require "spec.support.edit_example"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

-- In the form of `gcloud container node-pools describe --format json`, plus a field that no API
-- version has.
local POOL_JSON = assert(utils.readfile "spec/fixtures/messages/node_pool.json")

local function replace_once(text, old_text, new_text)
  assert.equal(1, stringx.count(text, old_text))
  return (stringx.replace(text, old_text, new_text))
end

-- Decoders lose the order of keys, the type of an empty container and a number's digits, so this
-- compares the tokens. It decodes only strings, whose escapes may differ.
local function tokenize(text)
  local tokens, offset = {}, text:find "%S"
  while offset do
    local token = text:match("^[%w.+-]+", offset) or text:sub(offset, offset)
    if token == '"' then
      token = text:sub(offset, (text:gsub("\\.", "__"):find('"', offset + 1)))
      tokens[#tokens + 1] = { string = cjson.decode(token) }
    else
      tokens[#tokens + 1] = token
    end
    offset = text:find("%S", offset + #token)
  end
  return tokens
end

local function assert_output(expected_json, pool_json, arguments)
  local is_success, output, error_output = edit_example.run(pool_json, arguments)
  assert(is_success, error_output)
  assert.same(tokenize(expected_json), tokenize(output))
end

local function assert_failure(expected_error, pool_json, arguments)
  local is_success, output, error_output = edit_example.run(pool_json, arguments)
  assert.same({ false, "" }, { is_success, output })
  assert.matches(expected_error, error_output, 1, true)
end

describe("the installed example edit_accelerator.lua", function()
  it("changes nothing without an edit", function()
    assert_output(POOL_JSON, POOL_JSON, "1")
    assert_output(POOL_JSON, POOL_JSON, "2")
  end)

  it("changes only the fields that it is given", function()
    local expected_json = replace_once(POOL_JSON, '"DEFAULT"', '"LATEST"')
    assert_output(
      replace_once(expected_json, 'PerGpu": "4"', 'PerGpu": "8"'),
      POOL_JSON,
      "2 gpu_driver_installation_config.gpu_driver_version=LATEST"
        .. " gpu_sharing_config.max_shared_clients_per_gpu=8"
    )
  end)

  it("clears a field", function()
    local expected_json = POOL_JSON:gsub(',%s*"gpuSharingConfig": %b{}', "")
    assert_output(expected_json, POOL_JSON, "2 gpu_sharing_config=")
  end)

  it("keeps the accelerator's unknown keys, at any depth", function()
    local pool_json = replace_once(POOL_JSON, "gpuSharingConfig", "gpuFutureConfig")
    pool_json = replace_once(pool_json, '"DEFAULT"', '"DEFAULT", "releaseChannel": "b"')
    assert_output(
      replace_once(pool_json, '"DEFAULT"', '"LATEST"'),
      pool_json,
      "2 gpu_driver_installation_config.gpu_driver_version=LATEST"
    )
  end)

  it(
    "adds a nested message",
    function()
      assert_output(
        POOL_JSON,
        (POOL_JSON:gsub(',%s*"gpuSharingConfig": %b{}', "")),
        "2 gpu_sharing_config.gpu_sharing_strategy=TIME_SHARING"
          .. " gpu_sharing_config.max_shared_clients_per_gpu=4"
      )
    end
  )

  it("repairs an invalid pool", function()
    local invalid_json = replace_once(POOL_JSON, 'Count": "2"', 'Count": "3"')
    assert_failure("error: ", invalid_json, "1")
    assert_output(POOL_JSON, invalid_json, "1 accelerator_count=2")
    invalid_json = replace_once(POOL_JSON, '"DEFAULT"', '"NEWEST"')
    assert_failure("[bad-value]", invalid_json, "2")
    assert_output(
      POOL_JSON,
      invalid_json,
      "2 gpu_driver_installation_config.gpu_driver_version=DEFAULT"
    )
  end)

  it("writes no pool if the edit or the input is invalid", function()
    assert_failure("[gke-machine-mismatch]", POOL_JSON, "1 accelerator_type=nvidia-l4")
    assert_failure("did you mean accelerator_count?", POOL_JSON, "1 acelerator_count=1")
    assert_failure("takes a 64-bit integer", POOL_JSON, "1 accelerator_count=many")
    assert_failure("no accelerator at INDEX", POOL_JSON, "3")
    assert_failure("expected one pool", POOL_JSON .. POOL_JSON, "1")
    local proto_name_json = replace_once(POOL_JSON, "gpuSharingConfig", "gpu_sharing_config")
    assert_failure("expected the API's JSON names", proto_name_json, "2 gpu_sharing_config=")
  end)
end)
