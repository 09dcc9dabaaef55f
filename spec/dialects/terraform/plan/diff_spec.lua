-- The diff of one plan. The JSON structures are those of OpenTofu 1.11 with the google provider
-- 7.33; spec/conformance/plan_diff_spec.lua uses real plans.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local json = require "dkjson"
local tablex = require "pl.tablex"

local OPTIONS = { as_of = command.as_of }
local POOL_TYPE, CLUSTER_TYPE, FLEET_TYPE =
  "google_container_node_pool", "google_container_cluster", "awscc_deadline_fleet"
local REPLACE = { "delete", "create" }

-- Returns a copy of `body` with the values of `values_by_path`, whose keys are like "a.1.b".
local function with_values(body, values_by_path)
  local copy = tablex.deepcopy(body)
  for path, value in pairs(values_by_path) do
    local parent, key = copy, nil
    for step in path:gmatch "[^.]+" do
      if key then parent = parent[key] end
      key = math.tointeger(step) or step
    end
    parent[key] = value
  end
  return copy
end

local CONFIGURED_POOL = {
  name = "gpu",
  cluster = "main",
  location = "us-central1",
  node_count = 2,
  node_config = {
    { machine_type = "g2-standard-8", guest_accelerator = { { type = "nvidia-l4", count = 1 } } },
  },
}
local SERVER_VALUES = {
  project = "p",
  version = "1.35.3-gke.1389000",
  initial_node_count = 1,
  max_pods_per_node = 64,
  node_locations = { "us-central1-a", "us-central1-b" },
  management = { { auto_repair = true, auto_upgrade = true } },
  ["node_config.1.disk_size_gb"] = 100,
  ["node_config.1.disk_type"] = "pd-balanced",
  ["node_config.1.image_type"] = "COS_CONTAINERD",
  ["node_config.1.boot_disk"] = { { disk_type = "pd-balanced", size_gb = 100 } },
  ["node_config.1.service_account"] = "default",
  ["node_config.1.metadata"] = { ["disable-legacy-endpoints"] = "true" },
  ["node_config.1.guest_accelerator.1.gpu_driver_installation_config"] = {
    { gpu_driver_version = "DEFAULT" },
  },
}
local DEPLOYED_POOL = with_values(CONFIGURED_POOL, SERVER_VALUES)
local COMPUTED_MASK = with_values(
  { node_config = { { guest_accelerator = { {} } } } },
  tablex.map(function() return true end, SERVER_VALUES)
)
local MACHINE, COUNT = "node_config.1.machine_type", "node_config.1.guest_accelerator.1.count"

local function make_resource(actions, before, after, change_members, members)
  local resource = tablex.update({ type = POOL_TYPE, mode = "managed" }, members or {})
  resource.address = resource.address or resource.type .. ".a"
  resource.change = tablex.update(
    { actions = actions, before = before or json.null, after = after or json.null },
    change_members or {}
  )
  return resource
end

local function make_update(values_by_path, change_members)
  local after = with_values(DEPLOYED_POOL, values_by_path)
  return make_resource({ "update" }, DEPLOYED_POOL, after, change_members)
end

local function make_replacement(values_by_path, replace_paths, members)
  local change_members = { after_unknown = COMPUTED_MASK, replace_paths = replace_paths }
  local after = with_values(CONFIGURED_POOL, values_by_path)
  return make_resource(REPLACE, DEPLOYED_POOL, after, change_members, members)
end

local function encode_plan(resources)
  local expressions =
    { node_config = { { machine_type = { references = { "terraform_data.m" } } } } }
  return json.encode {
    format_version = "1.2",
    terraform_version = "1.11.5",
    resource_changes = resources,
    configuration = {
      root_module = {
        resources = {
          { address = POOL_TYPE .. ".a", type = POOL_TYPE, expressions = expressions },
          {
            address = FLEET_TYPE .. ".a",
            type = FLEET_TYPE,
            expressions = { configuration = { references = { "local.c" } } },
          },
        },
      },
    },
  }
end

local function diff_plan(...)
  return assert(accel.diff(accel.from_text(encode_plan { ... }, "plan.json"), OPTIONS))
end

-- Returns each change as "POOL ACTION: FIELD=ACTION ...", sorted, without the derived fields.
local function summarize(result)
  local lines = tablex.imap(function(change)
    local fields = {}
    for _, field in ipairs(change.fields) do
      if field.kind ~= "derived" then
        table.insert(fields, " " .. field.field .. "=" .. field.action)
      end
    end
    table.sort(fields)
    return ("%s %s:%s"):format(change.pool, change.action, table.concat(fields))
  end, result.changes)
  table.sort(lines)
  return lines
end

local function assert_changes(expected, ...)
  local result = diff_plan(...)
  assert.same(expected, summarize(result))
  return result
end

local function get_messages(result, rule)
  local findings = tablex.filter(result.findings, function(finding) return finding.rule == rule end)
  return table.concat(tablex.imap(function(finding) return finding.message end, findings), "\n")
end

describe("a plan's actions", function()
  it(
    "give no change for a no-op, a move, an import or a data source",
    function()
      assert_changes(
        {},
        make_resource(
          { "no-op" },
          DEPLOYED_POOL,
          DEPLOYED_POOL,
          nil,
          { previous_address = POOL_TYPE .. ".z" }
        ),
        make_resource(
          { "no-op" },
          DEPLOYED_POOL,
          DEPLOYED_POOL,
          { importing = { id = "x" } },
          { address = POOL_TYPE .. ".b" }
        ),
        make_resource({ "read" }, nil, DEPLOYED_POOL, nil, { mode = "data" })
      )
    end
  )

  it("create and delete by address, even for one name", function()
    local result = assert_changes(
      { "gpu create:", "gpu delete:" },
      make_resource(
        { "delete" },
        DEPLOYED_POOL,
        nil,
        nil,
        { action_reason = "delete_because_each_key" }
      ),
      make_resource({ "create" }, nil, CONFIGURED_POOL, nil, { address = POOL_TYPE .. ".b" })
    )
    assert.matches("its key is not in for_each", get_messages(result, "pool-deleted"))
  end)

  it("delete a deposed object beside the current one", function()
    local result = assert_changes(
      { "gpu delete:" },
      make_resource({ "delete" }, DEPLOYED_POOL, nil, nil, { deposed = "0a1b2c3d" }),
      make_resource({ "no-op" }, DEPLOYED_POOL, DEPLOYED_POOL)
    )
    assert.matches("deposed object 0a1b2c3d", result.changes[1].address)
  end)

  it("are incomplete if the plan defers a pool", function()
    local plan = json.decode(encode_plan { make_update {} })
    plan.deferred_changes =
      { { resource_change = make_resource({ "create" }, nil, CONFIGURED_POOL) } }
    local result = accel.diff(accel.from_text(json.encode(plan), "plan.json"), OPTIONS)
    assert.matches("defers a resource", result.skipped[1].reason)
  end)

  it("keep a forgotten pool, with a note", function()
    local result = assert_changes({}, make_resource({ "forget" }, DEPLOYED_POOL))
    assert.matches("keep running", get_messages(result, "pool-forgotten"))
    local successor = with_values(CONFIGURED_POOL, { name = "next" })
    assert_changes(
      { "next create:" },
      make_resource({ "create", "forget" }, DEPLOYED_POOL, successor)
    )
  end)
end)

describe("a planned update", function()
  it("recreates the nodes for a machine type, but not for a label", function()
    assert_changes(
      { "gpu recreate-nodes: machine=recreate-nodes" },
      make_update { [MACHINE] = "g2-standard-16" }
    )
    assert_changes(
      { "gpu update: labels=update" },
      make_update { ["node_config.1.labels"] = { a = "b" } }
    )
  end)

  it("is never a replacement", function()
    local result =
      assert_changes({ "gpu update: spot=update" }, make_update { ["node_config.1.spot"] = true })
    assert.is_true(result.changes[1].fields[1].unclassified)
    assert.equal("", get_messages(result, "pool-replaced"))
  end)

  it("takes the argument that changes, of two for one field", function()
    for path in pairs {
      ["node_config.1.disk_size_gb"] = 1,
      ["node_config.1.boot_disk.1.size_gb"] = 1,
    } do
      local result = assert_changes(
        { "gpu recreate-nodes: disk_size=recreate-nodes" },
        make_update { [path] = 300 }
      )
      assert.same(
        { 100, 300 },
        { result.changes[1].fields[1].before, result.changes[1].fields[1].after }
      )
    end
  end)

  it(
    "reports an unmodeled argument, unless it is null on one side and zero on the other",
    function()
      local before = with_values(
        DEPLOYED_POOL,
        { ["node_config.1.tags"] = json.null, ["node_config.1.node_group"] = "" }
      )
      local after = with_values(
        DEPLOYED_POOL,
        { ["node_config.1.tags"] = {}, ["node_config.1.node_group"] = json.null }
      )
      assert_changes({}, make_resource({ "update" }, before, after))
      after.node_config[1].tags = { "web" }
      assert_changes(
        { "gpu update: node_config.tags=update" },
        make_resource({ "update" }, before, after)
      )
    end
  )

  it("is uncertain for a value that is known after apply", function()
    local resource = make_update(
      {},
      { after_unknown = { node_config = { { machine_type = true } } } }
    )
    resource.change.after.node_config[1].machine_type = nil
    local result = assert_changes({ "gpu recreate-nodes: machine=recreate-nodes" }, resource)
    assert.is_true(result.changes[1].fields[1].uncertain)
  end)

  it("hides a value that either side declares sensitive", function()
    local mask = { node_config = { { labels = { token = true } } } }
    for _, mask_key in ipairs { "before_sensitive", "after_sensitive" } do
      local plan = encode_plan {
        make_resource(
          { "update" },
          with_values(DEPLOYED_POOL, { ["node_config.1.labels"] = { token = "secret-old" } }),
          with_values(DEPLOYED_POOL, { ["node_config.1.labels"] = { token = "secret-new" } }),
          { [mask_key] = mask }
        ),
      }
      for _, format in ipairs { "text", "json" } do
        local output =
          command.run_with_date({ "diff", "-", "--format", format }, { input = plan }).out
        assert.matches("labels", output)
        assert.not_matches("secret%-", output)
      end
    end
  end)
end)

describe("a planned replacement", function()
  local COUNT_PATH = { "node_config", 0, "guest_accelerator", 0, "count" }

  it("names the cause, and omits the values that the server computes", function()
    local resource = make_replacement({ [MACHINE] = "g2-standard-24", [COUNT] = 2 }, { COUNT_PATH })
    for _, actions in ipairs { REPLACE, { "create", "delete" } } do
      resource.change.actions = actions
      local result =
        assert_changes({ "gpu replace: count=replace machine=recreate-nodes" }, resource)
      assert.same({ before = 4, after = 8 }, result.changes[1].gpus)
    end
  end)

  it(
    "follows the plan for a field that a later provider updates",
    function()
      assert_changes(
        { "gpu replace: machine=replace" },
        make_replacement({ [MACHINE] = "g2-standard-16" }, { { "node_config", 0, "machine_type" } })
      )
    end
  )

  it(
    "names an unmodeled cause once",
    function()
      assert_changes(
        { "gpu replace: node_config.node_group=replace" },
        make_replacement(
          { ["node_config.1.node_group"] = "a" },
          { { "node_config", 0, "node_group" } }
        )
      )
    end
  )

  it("gives the reason if no argument causes it", function()
    for code, reason in pairs {
      replace_because_tainted = "tainted",
      replace_by_request = "%-replace",
      replace_by_triggers = "replace_triggered_by",
      a_later_reason = "replace",
    } do
      local result =
        assert_changes({ "gpu replace:" }, make_replacement({}, nil, { action_reason = code }))
      assert.matches(reason, get_messages(result, "pool-replaced"))
    end
  end)

  it("resets an omitted argument that has a fixed default", function()
    local resource = make_replacement {}
    resource.change.before =
      with_values(DEPLOYED_POOL, { ["node_config.1.image_type"] = "UBUNTU_CONTAINERD" })
    assert_changes({ "gpu replace: image=recreate-nodes" }, resource)
  end)

  it("does not take an autoscaled node count for a change", function()
    local autoscaling = { { min_node_count = 0, max_node_count = 9 } }
    local resource = make_replacement { autoscaling = autoscaling, initial_node_count = 1 }
    resource.change.before =
      with_values(DEPLOYED_POOL, { autoscaling = autoscaling, node_count = 7 })
    resource.change.after_unknown =
      with_values(COMPUTED_MASK, { node_count = true, initial_node_count = false })
    assert_changes({ "gpu replace:" }, resource)
  end)
end)

describe("a cluster in a plan", function()
  local function make_inline_pool(name)
    return {
      name = name,
      node_count = 1,
      node_config = tablex.deepcopy(CONFIGURED_POOL.node_config),
    }
  end
  local CLUSTER = {
    name = "main",
    project = "p",
    location = "us-central1",
    network = "a",
    node_pool = { make_inline_pool "one", make_inline_pool "two" },
  }
  local function make_cluster(actions, before, after, replace_paths)
    return make_resource(
      actions,
      before,
      after,
      { replace_paths = replace_paths },
      { type = CLUSTER_TYPE }
    )
  end

  it("replaces every inline pool for an argument of the cluster, or of one pool", function()
    assert_changes(
      { "one replace: cluster.network=replace", "two replace: cluster.network=replace" },
      make_cluster(REPLACE, CLUSTER, with_values(CLUSTER, { network = "b" }), { { "network" } })
    )
    assert_changes(
      { "one replace: cluster.node_pool[1].node_config.spot=replace", "two replace: spot=replace" },
      make_cluster(
        REPLACE,
        CLUSTER,
        with_values(CLUSTER, { ["node_pool.2.node_config.1.spot"] = true }),
        { { "node_pool", 1, "node_config", 0, "spot" } }
      )
    )
  end)

  it("hides a sensitive argument that replaces it", function()
    local resource = make_cluster(
      REPLACE,
      with_values(CLUSTER, { network = "secret-old" }),
      with_values(CLUSTER, { network = "secret-new" }),
      { { "network" } }
    )
    resource.change.after_sensitive = { network = true }
    local result = assert_changes(
      { "one replace: cluster.network=replace", "two replace: cluster.network=replace" },
      resource
    )
    assert.not_matches("secret%-", json.encode(result))
  end)

  it(
    "matches inline pools by name",
    function()
      assert_changes(
        { "one delete:", "two replace: cluster.node_pool=replace" },
        make_cluster(
          REPLACE,
          CLUSTER,
          with_values(CLUSTER, { node_pool = { make_inline_pool "two" } }),
          { { "node_pool" } }
        )
      )
    end
  )

  it("destroys a separate pool that the plan leaves unchanged", function()
    local empty_cluster = with_values(CLUSTER, { node_pool = {} })
    local deployed_cluster = with_values(CLUSTER, { node_pool = { make_inline_pool "gpu" } })
    local pool = make_resource({ "no-op" }, DEPLOYED_POOL, DEPLOYED_POOL)
    local result = assert_changes(
      { "gpu replace:" },
      pool,
      make_cluster(REPLACE, deployed_cluster, empty_cluster)
    )
    assert.matches("its cluster is replaced", get_messages(result, "pool-replaced"))
    assert_changes(
      { "gpu delete:" },
      make_resource({ "forget" }, DEPLOYED_POOL),
      make_cluster({ "delete" }, deployed_cluster)
    )
    assert_changes({ "gpu delete:" }, pool, make_cluster({ "delete" }, deployed_cluster))
    assert_changes(
      {},
      pool,
      make_cluster({ "delete" }, with_values(empty_cluster, { location = "us-east1" }))
    )
  end)

  it("applies its own node_config to its default pool", function()
    local before = with_values(
      CLUSTER,
      { node_pool = { make_inline_pool "default-pool" }, node_config = CONFIGURED_POOL.node_config }
    )
    assert_changes(
      { "default-pool update: labels=update" },
      make_cluster(
        { "update" },
        before,
        with_values(before, { ["node_config.1.labels"] = { a = "b" } })
      )
    )
  end)
end)

describe("a Deadline Cloud fleet in a plan", function()
  local CAPABILITIES = "configuration.service_managed_ec_2.instance_capabilities."
  local FLEET = {
    display_name = "render",
    farm_id = "farm-" .. ("0"):rep(32),
    role_arn = "arn:aws:iam::123456789012:role/worker",
    min_worker_count = 1,
    max_worker_count = 4,
    configuration = {
      service_managed_ec_2 = {
        instance_market_options = { type = "spot" },
        instance_capabilities = {
          cpu_architecture_type = "x86_64",
          os_family = "LINUX",
          v_cpu_count = { min = 4 },
          memory_mi_b = { min = 16384 },
          accelerator_capabilities = {
            selections = { { name = "l4" } },
            count = { min = 1, max = 1 },
          },
        },
      },
    },
  }
  local DEPLOYED_FLEET = with_values(FLEET, {
    fleet_id = "fleet-1",
    worker_count = 3,
    [CAPABILITIES .. "root_ebs_volume"] = { size_gi_b = 250, iops = 3000, throughput_mi_b = 125 },
    [CAPABILITIES .. "accelerator_capabilities.selections.1.runtime"] = "latest",
  })
  local MEMBERS = { type = FLEET_TYPE }

  it("is updated without its workers", function()
    local after = with_values(
      DEPLOYED_FLEET,
      { [CAPABILITIES .. "accelerator_capabilities.selections.1.name"] = "a10g" }
    )
    local result = assert_changes(
      { "render update: gpu=update" },
      make_resource({ "update" }, DEPLOYED_FLEET, after, nil, MEMBERS)
    )
    assert.matches("minimum of 1 worker ", get_messages(result, "deadline-stale-workers"))
  end)

  it("has no change in an omitted attribute that the provider marks as unknown", function()
    local function make_configuration(capabilities)
      return { service_managed_ec_2 = { instance_capabilities = capabilities } }
    end
    local before =
      with_values(DEPLOYED_FLEET, { [CAPABILITIES .. "allowed_instance_types"] = json.null })
    local change_members =
      { after_unknown = { configuration = make_configuration { allowed_instance_types = true } } }
    local after = with_values(DEPLOYED_FLEET, { max_worker_count = 8 })
    assert_changes(
      { "render update: workers_max=update" },
      make_resource({ "update" }, before, after, change_members, MEMBERS)
    )
  end)

  it("is replaced for another farm", function()
    local change_members = {
      replace_paths = { { "farm_id" } },
      after_unknown = { fleet_id = true, worker_count = true },
    }
    local after = with_values(FLEET, { farm_id = "farm-" .. ("1"):rep(32) })
    assert_changes(
      { "render replace: farm=replace" },
      make_resource(REPLACE, DEPLOYED_FLEET, after, change_members, MEMBERS)
    )
  end)
end)

describe("the one argument of diff", function()
  local PLAN = encode_plan { make_update { [MACHINE] = "g2-standard-16" } }
  local EXPECTED = { "gpu recreate-nodes: machine=recreate-nodes" }

  it("may be a file of any name, UTF-16, a pipe or a table", function()
    local contents = { ["plan.out"] = PLAN, ["wide.json"] = "\255\254" .. PLAN:gsub(".", "%0\0") }
    files.with_directory(contents, function(directory)
      for name in pairs(contents) do
        local result = command.run_json({ "diff", name }, { directory = directory })
        assert.same(EXPECTED, summarize(result))
        assert.equal(name, result.changes[1].file)
      end
    end)
    assert.same(EXPECTED, summarize(command.run_json({ "diff", "-" }, { input = PLAN })))
    assert.same(
      EXPECTED,
      summarize(accel.diff(accel.from_table((json.decode(PLAN))), nil, OPTIONS))
    )
  end)

  for _, case in ipairs {
    { "PK\3\4\20\0tfplan", "saved Terraform plan.*terraform show %-json" },
    { "", "is empty" },
    { "[command]terraform-bin show -json tfplan\n{}", "terraform_wrapper: false" },
    { 'resource "a" "b" {}', "not a Terraform plan in JSON; diff needs an old and a new input" },
    { '{"name": "gpu"}', "not a Terraform plan" },
    {
      '{"format_version": "1.0", "terraform_version": "1.11.5", "values": {}}',
      "a Terraform state",
    },
    { '{"@level":"info"}\n{"@level":"info"}\n', "log of `terraform plan %-json`" },
    { '{"format_version": "2.0", "resource_changes": []}', 'plan format "2.0"' },
    { '{"format_version": "1.2", "resource_changes": [], "errored": true}', "planning failed" },
    {
      '{"format_version": "1.2", "resource_changes": 1}',
      ":1:47: resource_changes must be a list",
    },
    { '{"format_version": "1.2",\n"resource_changes": [', "<stdin>:2:" },
  } do
    it("is rejected with " .. case[2], function()
      local run = command.run({ "diff", "-" }, { input = case[1] })
      assert.same({ 2, "" }, { run.status, run.out })
      assert.matches(case[2], run.err)
    end)
  end

  it("is not a directory, a pool or a list", function()
    assert.matches("spec is a directory", command.run({ "diff", "spec" }).err)
    assert.error_matches(
      function() accel.diff(accel.gke.pool { gpu = "l4" }) end,
      "not a path or a text"
    )
    assert.error_matches(function() accel.diff { "a.json", "b.json" } end, "one Terraform plan")
  end)
end)

it("a state is compared with its source by address", function()
  local state = json.encode {
    terraform_version = "1.11.5",
    resources = {
      {
        type = POOL_TYPE,
        name = "a",
        instances = { { index_key = "k", attributes = CONFIGURED_POOL } },
      },
    },
  }
  local source = [[
resource "google_container_node_pool" "a" {
  for_each   = toset(["k"])
  name       = "renamed"
  cluster    = "main"
  location   = "us-central1"
  node_count = 2
  node_config { machine_type = "g2-standard-8" }
}
]]
  local result =
    accel.diff(accel.from_text(state, "state.json"), accel.from_text(source, "main.tf"), OPTIONS)
  assert.same({ "renamed replace: name=replace" }, summarize(result))
end)
