-- The YAML and shell dialects, against the providers' schemas and samples and the real gcloud.
local accel = require "accel"
local cases = require "spec.support.cases"
local cjson = require "cjson"
local cpu_pools = require "spec.support.cpu_pools"
local make_node_settings = require "spec.support.node_settings"
local offerings = require "spec.support.offerings"
local external_tools = require "spec.support.external_tools"
local reference = require "spec.support.reference"
local convert = require "spec.support.convert"
local sample = require "spec.support.sample"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local OPTIONS = { as_of = offerings.AS_OF }
local python_directory = external_tools.find_directory "gcloud"
local it_if_installed = python_directory and it
  or function(name) pending(name .. ": run `make setup conformance`") end

local function run_python_script(script, input, ...)
  local arguments =
    utils.quote_arg { python_directory .. "/bin/python", "spec/conformance/" .. script, ... }
  return sample.with_file("input", input, function(path)
    local ok, _, output, error_output =
      utils.executeex(("unshare -rn %s <%s"):format(arguments, path))
    assert(ok, error_output)
    return cjson.decode(output)
  end)
end

local function render_pools(constructor, pools, dialect)
  return (assert(accel.render(tablex.imap(constructor, pools), dialect, OPTIONS)))
end

describe("the CloudFormation schema", function()
  local function validate_template(text)
    return run_python_script(
      "schemas.py",
      text,
      reference.get_path "aws/AWS_Deadline_Fleet.schema.json"
    )
  end

  it_if_installed("accepts a fleet for every offering", function()
    local fleets = offerings.get_pools("deadline", { ["rtx-pro-4500"] = "newer than the schema" })
    local results = validate_template(render_pools(accel.deadline.fleet, fleets, "cloudformation"))
    for i, offering in ipairs(fleets) do
      local capabilities = results[i].resource.Configuration.ServiceManagedEc2.InstanceCapabilities
      assert.same({}, results[i].errors, offering.gpu)
      assert.same(
        { { Name = offering.gpu, Runtime = offering.runtime } },
        capabilities.AcceleratorCapabilities.Selections
      )
    end
  end)

  it_if_installed("accepts fleets without GPUs", function()
    local text = render_pools(accel.deadline.fleet, cpu_pools.deadline, "cloudformation")
    local results = validate_template(text)
    for i, fleet in ipairs(cpu_pools.deadline) do
      assert.same({}, results[i].errors, fleet.name)
    end
  end)

  it_if_installed(
    "rejects an unknown property",
    function()
      assert.not_same({}, validate_template("Resources: {F: {Properties: {Gpus: 1}}}")[1].errors)
    end
  )
end)

describe("the CRD of", function()
  local function validate_against_crd(crd_name, text)
    return run_python_script(
      "schemas.py",
      text,
      reference.get_path(("gke/%s.crd.yaml"):format(crd_name))
    )
  end

  it_if_installed("Config Connector accepts a pool for every offering", function()
    local pools = offerings.get_pools "gke"
    pools[1].taints = { { key = "no", effect = "NoSchedule" } }
    pools[1].labels, pools[1].service_account = { on = "12.10" }, "nodes@example.com"
    local results = validate_against_crd(
      "containernodepool",
      render_pools(accel.gke.pool, pools, "config-connector")
    )
    for i, offering in ipairs(pools) do
      local gpu = results[i].resource.spec.nodeConfig.guestAccelerator[1]
      assert.same({}, results[i].errors, offering.gpu)
      assert.same(
        { offering.gpu, offering.count or 1, offering.partition },
        { gpu.type, gpu.count, gpu.gpuPartitionSize }
      )
    end
    assert.same(pools[1].labels, results[1].resource.spec.nodeConfig.labels)
  end)

  it_if_installed("Config Connector accepts the node settings", function()
    local text = render_pools(accel.gke.pool, { make_node_settings() }, "config-connector")
    assert.same({}, validate_against_crd("containernodepool", text)[1].errors)
  end)

  it_if_installed("Config Connector accepts pools without GPUs", function()
    local text = render_pools(accel.gke.pool, cpu_pools.gke, "config-connector")
    local results = validate_against_crd("containernodepool", text)
    for i, pool in ipairs(cpu_pools.gke) do
      assert.same({}, results[i].errors, pool.name)
    end
  end)

  it_if_installed("Config Connector rejects an unknown field", function()
    local text = "spec: {clusterRef: {name: a}, location: b, nodeConfig: {gpus: 1}}"
    assert.matches("gpus", validate_against_crd("containernodepool", text)[1].errors[1])
  end)

  for dialect, crd_name in pairs {
    config_connector = "containernodepool",
    compute_class = "computeclass",
  } do
    it_if_installed(crd_name .. " accepts the converted form of each valid case", function()
      local documents = {}
      for _, case in ipairs(cases.get_for_dialect("gke", dialect)) do
        if #case.expected_errors_and_warnings == 0 then
          table.insert(documents, convert.to_yaml(convert["to_" .. dialect](case.body)))
        end
      end
      local results = validate_against_crd(crd_name, table.concat(documents, "---\n"))
      for i, document in ipairs(documents) do
        assert.same({}, results[i].errors, document)
      end
    end)
  end
end)

describe("gcloud", function()
  -- Returns the NodePool that each command of `script` sends. A real shell splits the arguments.
  local function get_gcloud_requests(script)
    return run_python_script("gcloud.py", cjson.encode(sample.get_gcloud_arguments("sh", script)))
  end

  -- A NodePool has no field for the cluster, location or project.
  local API_OPTIONS = { as_of = OPTIONS.as_of, ignore = "left-behind" }

  local function get_compared_fields(config)
    local node_fields =
      { config.machineType, config.spot or false, config.labels, config.diskSizeGb }
    return { config.accelerators, config.reservationAffinity, node_fields }
  end

  it_if_installed("sends no accelerator for a pool without GPUs", function()
    local requests = get_gcloud_requests(render_pools(accel.gke.pool, cpu_pools.gke, "gcloud"))
    for i, pool in ipairs(cpu_pools.gke) do
      assert.same({ pool.name, pool.machine }, { requests[i].name, requests[i].config.machineType })
      assert.is_nil(requests[i].config.accelerators)
    end
  end)

  it_if_installed("sends, for every offering, the same pool as the api dialect", function()
    local pools = offerings.get_pools "gke"
    pools[1].labels = { a = "1,2", b = "^'$(x)'\n", c = "" }
    pools[1].ignore = { "gke-label" }
    local requests = get_gcloud_requests(render_pools(accel.gke.pool, pools, "gcloud"))
    for i, offering in ipairs(pools) do
      local expected =
        cjson.decode((assert(accel.render(accel.gke.pool(offering), "api", API_OPTIONS))))
      assert(requests[i], offering.gpu)
      assert.same(get_compared_fields(expected.config), get_compared_fields(requests[i].config))
      assert.same({ offering.name, offering.zones }, { requests[i].name, requests[i].locations })
      assert.equal(offering.nodes.max, requests[i].autoscaling.totalMaxNodeCount)
      assert.equal(expected.initialNodeCount or 0, requests[i].initialNodeCount)
    end
  end)

  it_if_installed("sends the same node settings as the api dialect", function()
    local pool = accel.gke.pool(make_node_settings())
    local request = assert(get_gcloud_requests(assert(accel.render(pool, "gcloud", OPTIONS)))[1])
    local expected = cjson.decode((assert(accel.render(pool, "api", API_OPTIONS))))
    local function assert_subset(subset, value, path)
      if type(subset) ~= "table" then return assert.equal(subset, value, path) end
      for key, member in pairs(subset) do
        assert_subset(member, assert(value, path)[key], path .. "." .. key)
      end
    end
    assert_subset(expected, request, "pool")
  end)

  it_if_installed("and accel parse a command to the same pool, or both reject it", function()
    local command_prefix = "gcloud container node-pools create a --cluster c --location us-central1 "
      .. "-m g2-standard-8 --accelerator type=nvidia-l4"
    local commands = tablex.imap(function(suffix) return command_prefix .. suffix .. "\n" end, {
      "",
      ",count=2,count=1",
      ",gpu-sharing-strategy=mps",
      ",gpu-sharing-strategy=MPS",
      ",max-shared-clients-per-gpu=4",
      ",max-time-shared-clients-per-gpu=4",
      ",gpu-driver-version=Latest",
      ",gpu-driver-version=disabled",
      ",gpu-driver-version=INSTALLATION_DISABLED",
      ",gpus=1",
      ",count=one",
      " --accelerator count=1",
      " --spot",
      " --spot --no-spot",
      " --spot=true",
      " --preemptible=true",
      " --flex-start=false",
      " --enable-queued-provisioning=false",
      " --enable-autoscaling=true --max-nodes 2",
      " --disk-size=1TB",
      " --disk-size 200",
      " --disk-size=100GiB",
      " --node-labels='^;^a=1;b='",
      " --node-labels a=b --node-labels c=d,",
      " --node-taints a:NoSchedule",
      " --node-taints a=b:NO_SCHEDULE",
      " --reservation-affinity specific --reservation r",
      " --reservation-affinity NONE",
      " --enable-autoscaling --max-nodes 2",
      " --min-nodes 1 --max-nodes 2",
      " --max-surge-upgrade 1",
      " --max-surge-upgrade 1 --max-unavailable-upgrade 0",
      " --ephemeral-storage-local-ssd",
      " --ephemeral-storage-local-ssd count=1 --local-ssd-count 0",
      " --local-nvme-ssd-block disks=1",
      " --sandbox type=GVISOR",
      " --sandbox gvisor",
      " --enable-autoscaling --max-nodes 2 --location-policy any",
      " --enable-autoscaling --max-nodes 2 --location-policy ANY",
      " --placement-type compact",
      " --additional-node-network network=a",
      " --enable-gvnic=true",
      " --disk-size 9",
    })
    local requests = get_gcloud_requests(table.concat(commands))
    for i, command in ipairs(commands) do
      sample.with_file("pool.sh", command, function(path)
        local text = accel.render(path, "api", API_OPTIONS)
        assert.equal(not requests[i], not text, command)
        if not text then return end
        local rendered = cjson.decode(text)
        assert.same(
          get_compared_fields(requests[i].config),
          get_compared_fields(rendered.config),
          command
        )
        assert.same(
          { requests[i].initialNodeCount, requests[i].autoscaling },
          { rendered.initialNodeCount, rendered.autoscaling },
          command
        )
      end)
    end
  end)
end)

describe("the published sample", function()
  local yaml_reader = sample.make_reader "sample.yaml"

  for name, expected in pairs {
    ["aws/sample-starter-farm.cfn.yaml"] = { pool_count = 1, rule_ids = {} },
    ["aws/sample-isaacsim-fleet.cfn.yaml"] = { pool_count = 1, rule_ids = { "deadline-os" } },
    ["gke/samples/config-connector-t4.yaml"] = {
      pool_count = 1,
      rule_ids = { "gke-scopes", "gke-gpu-ending" },
    },
    ["gke/samples/computeclass-l4-spot.yaml"] = { pool_count = 2, rule_ids = {} },
    ["gke/samples/pod-computeclass-l4.yaml"] = { pool_count = 0, rule_ids = {} },
    ["gke/samples/cluster-toolkit-sharing.yaml"] = {
      pool_count = 3,
      rule_ids = { "gke-gpu-ending", "gke-gpu-ending" },
    },
  } do
    it(name .. " has the expected verdict", function()
      local result = yaml_reader.check(reference.read_file(name))
      assert.same(
        expected,
        { pool_count = result.pool_count, rule_ids = result.rule_ids },
        result.messages
      )
    end)
  end
end)
