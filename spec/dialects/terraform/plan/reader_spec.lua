-- The JSON structures are those of OpenTofu 1.11 with the google provider 7.33; see the conformance
-- spec.
local json = require "dkjson"
local support = require "spec.dialects.terraform.support"

local POOL_TYPE, CLUSTER_TYPE, FLEET_TYPE =
  "google_container_node_pool", "google_container_cluster", "awscc_deadline_fleet"
local MISMATCH_ERRORS = { "error gke-machine-mismatch" }

local function make_pool(name, machine)
  local gpu = { type = "nvidia-l4", count = 1, gpu_partition_size = "", gpu_sharing_config = {} }
  return {
    name = name,
    cluster = "projects/p/locations/l/clusters/main",
    node_config = { { machine_type = machine, guest_accelerator = { gpu } } },
  }
end

local function check_document(document)
  document.format_version = "1.2"
  return support.check { ["tofu.json"] = json.encode(document) }
end

local function check_plan(resource_type, after, after_unknown, expressions)
  local address = resource_type .. ".a"
  return check_document {
    resource_changes = {
      {
        address = address .. '["b.c"]',
        type = resource_type,
        change = { after = after, after_unknown = after_unknown },
      },
    },
    configuration = {
      root_module = {
        resources = { { address = address, type = resource_type, expressions = expressions } },
      },
    },
  }
end

describe("a plan", function()
  it("skips destroyed resources and data sources", function()
    local invalid_pool = make_pool("a", "e2-medium")
    local result = check_document {
      resource_changes = {
        {
          type = POOL_TYPE,
          change = { actions = { "delete" }, before = invalid_pool, after = json.null },
        },
        {
          type = POOL_TYPE,
          mode = "data",
          change = { actions = { "read" }, after = invalid_pool },
        },
        {
          type = POOL_TYPE,
          change = {
            actions = { "delete", "create" },
            before = invalid_pool,
            after = make_pool("a", "g2-standard-8"),
          },
        },
      },
    }
    assert.same({ 1, "" }, { result.pool_count, result.messages })
  end)

  it("notes a value that is configured but unknown until apply", function()
    local expressions = { node_config = { { machine_type = { references = { "a.b.c" } } } } }
    local result = check_plan(
      POOL_TYPE,
      make_pool "a",
      { node_config = { { machine_type = true, image_type = true } } },
      expressions
    )
    assert.same({}, result.errors_and_warnings)
    assert.matches("^the machine_type of [^\n]*after apply[^\n]*\n$", result.unresolved_messages)
  end)

  it("finds no GPUs where they are left to the provider", function()
    local after = { node_config = { { machine_type = "n1-standard-8" } } }
    assert.equal(
      0,
      check_plan(POOL_TYPE, after, { node_config = { { guest_accelerator = true } } }).pool_count
    )
  end)

  describe("for awscc, which marks every unset attribute as unknown,", function()
    local function check_fleet(expression)
      local capabilities = {
        os_family = "LINUX",
        cpu_architecture_type = "x86_64",
        v_cpu_count = { min = 4 },
        memory_mi_b = { min = 16384 },
        accelerator_capabilities = { selections = { { name = "l40s" } }, count = { min = 1 } },
      }
      local managed_config =
        { instance_capabilities = capabilities, instance_market_options = { type = "spot" } }
      local after_unknown =
        { instance_capabilities = { accelerator_capabilities = { count = { max = true } } } }
      return check_plan(
        FLEET_TYPE,
        { max_worker_count = 1, configuration = { service_managed_ec_2 = managed_config } },
        { configuration = { customer_managed = true, service_managed_ec_2 = after_unknown } },
        { configuration = expression }
      )
    end

    it("treats those as absent if the expression was known", function()
      assert.same(
        { "error deadline-unbounded-count" },
        check_fleet({ constant_value = {} }).errors_and_warnings
      )
      assert.same(
        { "error deadline-unbounded-count" },
        check_fleet({ references = { "var.a" } }).errors_and_warnings
      )
    end)

    it("and otherwise as unknown", function()
      local result = check_fleet { references = { "aws_ssm_parameter.a.value" } }
      assert.same({}, result.errors_and_warnings)
      assert.matches("^the max of [^\n]*\n$", result.unresolved_messages)
    end)
  end)
end)

describe("state", function()
  it("has its child modules read", function()
    local leaf_module =
      { resources = { { type = POOL_TYPE, values = make_pool("a", "e2-medium") } } }
    assert.same(
      MISMATCH_ERRORS,
      check_document({
        values = { root_module = { child_modules = { { child_modules = { leaf_module } } } } },
      }).errors_and_warnings
    )
  end)

  it("has each pool once, though its cluster repeats it", function()
    local standalone_pool, inline_pool =
      make_pool("own", "g2-standard-8"), make_pool("inline", "g2-standard-8")
    local cluster = {
      name = "main",
      node_config = inline_pool.node_config,
      node_pool = { inline_pool, standalone_pool },
    }
    local resources =
      { { type = CLUSTER_TYPE, values = cluster }, { type = POOL_TYPE, values = standalone_pool } }
    assert.equal(
      2,
      check_document({ values = { root_module = { resources = resources } } }).pool_count
    )
  end)

  it("is read from a state file that is named", function()
    local resource = {
      mode = "managed",
      type = POOL_TYPE,
      instances = { { attributes = make_pool("a", "e2-medium") } },
    }
    local state =
      json.encode { version = 4, terraform_version = "1.11.5", resources = { resource } }
    assert.same(
      MISMATCH_ERRORS,
      support.check({ ["terraform.tfstate"] = state }, "terraform.tfstate").errors_and_warnings
    )
  end)
end)

describe("a plan whose guest_accelerator is unknown and not in its configuration", function()
  local function get_unresolved_messages(machine)
    local change = '{"type": "google_container_node_pool", "change": '
      .. '{"after": {"node_config": [{"machine_type": "%s"}]},'
      .. '"after_unknown": {"node_config": [{"guest_accelerator": true}]}}}'
    local changes = change:format "g2-standard-4" .. "," .. change:format(machine)
    return support.check({
      ["plan.json"] = ('{"format_version": "1.2", "resource_changes": [%s]}'):format(changes),
    }).unresolved_messages
  end

  it("gets a note only for a machine that GPUs attach to", function()
    assert.matches("dynamic block", get_unresolved_messages "n1-standard-8")
    assert.equal("", get_unresolved_messages "e2-medium")
  end)
end)
