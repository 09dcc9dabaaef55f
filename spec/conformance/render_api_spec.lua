-- `render --to api` for every offering, through the providers' own parsers.
local accel = require "accel"
local cjson = require "cjson"
local cpu_pools = require "spec.support.cpu_pools"
local make_node_settings = require "spec.support.node_settings"
local offerings = require "spec.support.offerings"
local sdk = require "spec.support.sdk"

-- A request has the cluster, location and project in its URL, not in its body.
local OPTIONS = { as_of = offerings.AS_OF, ignore = "left-behind" }

local it_if_installed = sdk.get_test_function(it, pending)

local function render_each(constructor, pools)
  local request_bodies = {}
  for i, offering in ipairs(pools) do
    request_bodies[i] = assert(accel.render(constructor(offering), "api", OPTIONS))
  end
  return request_bodies
end

describe("the api dialect", function()
  it_if_installed("gives a NodePool that Google's JSON parser reads as the pool", function()
    local pools = offerings.get_pools "gke"
    local results = sdk.call_each("parse_node_pool", render_each(accel.gke.pool, pools))
    for i, offering in ipairs(pools) do
      local pool = assert(results[i].pool, results[i].error)
      local accelerator = pool.config.accelerators[1]
      assert.equal(offering.name, pool.name)
      assert.equal(offering.machine or pool.config.machineType, pool.config.machineType)
      assert.equal(offering.gpu, accelerator.acceleratorType)
      assert.equal(tostring(offering.count or 1), accelerator.acceleratorCount)
      assert.equal(offering.partition, accelerator.gpuPartitionSize)
      assert.equal(offering.nodes.max, pool.autoscaling.totalMaxNodeCount)
    end
  end)

  it_if_installed("gives node settings that Google's JSON parser reads", function()
    local result =
      sdk.call_each("parse_node_pool", render_each(accel.gke.pool, { make_node_settings() }))[1]
    assert.equal("GVISOR", assert(result.pool, result.error).config.sandboxConfig.type)
  end)

  it_if_installed("gives a CreateFleet request that botocore accepts", function()
    local fleets = offerings.get_pools "deadline"
    local request_bodies = render_each(accel.deadline.fleet, fleets)
    local validation_errors = sdk.call_each("validate_create_fleet", request_bodies)
    for i, offering in ipairs(fleets) do
      assert.equal("", validation_errors[i], request_bodies[i])
      local capabilities =
        cjson.decode(request_bodies[i]).configuration.serviceManagedEc2.instanceCapabilities
      assert.same(
        { { name = offering.gpu, runtime = offering.runtime } },
        capabilities.acceleratorCapabilities.selections
      )
    end
  end)

  it_if_installed("gives requests without GPUs that both parsers accept", function()
    local results = sdk.call_each("parse_node_pool", render_each(accel.gke.pool, cpu_pools.gke))
    for i, pool in ipairs(cpu_pools.gke) do
      assert.equal(pool.name, assert(results[i].pool, results[i].error).name)
    end
    local request_bodies = render_each(accel.deadline.fleet, cpu_pools.deadline)
    local validation_errors = sdk.call_each("validate_create_fleet", request_bodies)
    for i, request_body in ipairs(request_bodies) do
      assert.equal("", validation_errors[i], request_body)
    end
  end)

  it_if_installed("is validated by parsers that reject invalid input", function()
    assert.matches(
      "no field named",
      sdk.call_each("parse_node_pool", { '{"config":{"gpus":1}}' })[1].error
    )
    assert.matches(
      "Missing required parameter",
      sdk.call_each("validate_create_fleet", { "{}" })[1]
    )
  end)
end)
