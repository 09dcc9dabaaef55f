-- The expected actions follow the ForceNew and Computed flags of the google provider's schema, and
-- the sources of the GKE module and of Cluster Toolkit's gke-node-pool.
local diff_sides = require "spec.support.diff_sides"

local list_changes, make_resource = diff_sides.list_changes, diff_sides.make_resource

local function make_cluster(settings)
  local label = settings.label or "main"
  return ('resource "google_container_cluster" "%s" {\nname = "%s"\n\z
    location = "us-central1"\n%s\n}\n'):format(
    label,
    settings.name or "main",
    settings.arguments or ""
  ) .. make_resource {
    cluster = ("google_container_cluster.%s.%s"):format(label, settings.attribute or "id"),
  } .. (settings.blocks or "")
end

local function list_cluster_changes(old, new)
  return list_changes(make_cluster(old), make_cluster(new))
end

describe("a node pool resource", function()
  local SPOT = "node_config {\nspot = true\n}"
  local LINK = 'network = "projects/p/global/networks/a"'
  local RANGES = 'ip_allocation_policy {\ncluster_secondary_range_name = "%s"\n}'
  for name, case in pairs {
    ["network"] = { 'network = "a"', 'network = "b"', "network" },
    ["default network"] = { "", 'network = "b"', "network" },
    ["Pod range"] = {
      RANGES:format "a",
      RANGES:format "b",
      "ip_allocation_policy.cluster_secondary_range_name",
    },
    ["address range"] = {
      'cluster_ipv4_cidr = "10.0.0.0/14"',
      'cluster_ipv4_cidr = "10.4.0.0/14"',
      "cluster_ipv4_cidr",
    },
    ["node_config"] = { SPOT, (SPOT:gsub("true", "false")), "spot" },
  } do
    it(
      "is replaced with a cluster that changes its " .. name,
      function()
        assert.same(
          { "replace default-pool: " .. case[3], "replace serve" },
          list_cluster_changes({ arguments = case[1] }, { arguments = case[2] })
        )
      end
    )
  end

  for name, case in pairs {
    ["states its default network"] = { "", 'network = "default"' },
    ["writes its network as a link"] = { 'network = "a"', LINK },
    ["omits its subnetwork"] = { 'subnetwork = "a"', "" },
    ["changes an updatable setting"] = { "", "enable_shielded_nodes = false" },
    ["ignores its new network"] = {
      'network = "a"',
      'network = "b"\nlifecycle {\nignore_changes = [network]\n}',
    },
  } do
    it(
      "is unchanged if its cluster " .. name,
      function()
        assert.same({}, list_cluster_changes({ arguments = case[1] }, { arguments = case[2] }))
      end
    )
  end

  it(
    "may be replaced if its cluster states a value that GKE chose before",
    function()
      assert.same(
        { "replace? default-pool: subnetwork?", "replace? serve" },
        list_cluster_changes({}, { arguments = 'subnetwork = "a"' })
      )
    end
  )

  it(
    "is replaced if the cluster to whose id it refers is renamed",
    function()
      assert.same(
        { "replace default-pool: cluster", "replace serve: cluster" },
        list_cluster_changes({}, { name = "b" })
      )
    end
  )

  it("is replaced if its cluster's address changes without a move", function()
    local result = diff_sides.run(make_cluster {}, make_cluster { label = "b" })
    assert.same({ "replace serve" }, diff_sides.summarize(result))
    assert.equal("its cluster is replaced", result.changes[1].reason)
  end)

  it("is unchanged if its cluster is moved", function()
    local move = "moved {\nfrom = google_container_cluster.main\n\z
      to = google_container_cluster.b\n}\n"
    assert.same({}, list_cluster_changes({}, { label = "b", blocks = move }))
  end)

  it(
    "is replaced if it refers to its cluster by name instead of by id",
    function()
      assert.same({ "replace serve: cluster" }, list_cluster_changes({}, { attribute = "name" }))
    end
  )

  it("takes its project from the provider block", function()
    local PROVIDER = 'provider "google" {\nproject = "%s"\n}\n'
    local old = PROVIDER:format "project-a" .. make_resource {}
    assert.same(
      { "replace serve: project" },
      list_changes(old, PROVIDER:format "project-b" .. make_resource {})
    )
    assert.same(
      {},
      list_changes(
        old,
        PROVIDER:format "project-b" .. make_resource { arguments = 'project = "project-a"' }
      )
    )
  end)
end)

describe("a pool of the GKE module", function()
  local CALL = [[
module "gke" {
  source = "terraform-google-modules/kubernetes-engine/google"
  name = "main"
  region = "us-central1"
  node_pools = [{ name = "serve", machine_type = "g2-standard-8",
    accelerator_type = "nvidia-l4", accelerator_count = 1 }]
  %s
}
]]
  for _, case in ipairs {
    { 'network = "%s"', "replace serve: network" },
    { 'ip_range_pods = "%s"', "replace serve: ip_range_pods" },
    { 'service_account = "%s@p.iam.gserviceaccount.com"', "replace serve: service_account" },
    {
      'node_pools_metadata = { serve = { k = "%s" } }',
      "replace serve: node_pools_metadata.serve.k",
    },
    {
      'node_pools_resource_labels = { all = { k = "%s" } }',
      "recreate-nodes serve: node_pools_resource_labels.all.k",
    },
    { 'node_pools_tags = { serve = ["%s"] }', "update serve: node_pools_tags.serve" },
    { 'node_pools_metadata = { other = { k = "%s" } }' },
    { 'logging_service = "%s"' },
  } do
    it(
      ("gives %s for %s"):format(case[2] or "no change", case[1]),
      function()
        assert.same(
          { case[2] },
          list_changes(CALL:format(case[1]:format "a"), CALL:format(case[1]:format "b"))
        )
      end
    )
  end
end)

describe("a pool of a blueprint", function()
  local function make_blueprint(settings, id)
    return {
      ["blueprint.yaml"] = ([[
blueprint_name: test
vars: {region: us-central1}
deployment_groups:
- group: primary
  modules:
  - id: %s
    source: modules/compute/gke-node-pool
    settings: {machine_type: g2-standard-8, %s}
]]):format(id or "pool", settings),
    }
  end
  local RESERVATION = "reservation_affinity: {consume_reservation_type: SPECIFIC_RESERVATION, \z
    specific_reservations: [{name: r, project: %s}]}"

  for _, case in ipairs {
    { "spot: false", "spot: true", "replace a: spot" },
    { "threads_per_core: 1", "threads_per_core: 2", "replace a: threads_per_core" },
    {
      RESERVATION:format "x",
      RESERVATION:format "z",
      "replace a: reservation_affinity.specific_reservations.project",
    },
    { "enable_gcfs: false", "enable_gcfs: true", "recreate-nodes a: enable_gcfs" },
    { "disk_size_gb: 200", "spot: false", "recreate-nodes a: disk_size" },
    { "labels: {k: a}", "labels: {k: b}" },
    { "kubernetes_labels: {k: a}", "kubernetes_labels: {k: b}" },
  } do
    it(
      ("gives %s for %s"):format(case[3] or "no change", case[2]),
      function()
        assert.same(
          { case[3] },
          list_changes(
            make_blueprint("name: a, " .. case[1]),
            make_blueprint("name: a, " .. case[2])
          )
        )
      end
    )
  end

  it("is identified by its module's id", function()
    assert.same(
      { "replace b: name" },
      list_changes(make_blueprint "name: a", make_blueprint "name: b")
    )
    assert.same(
      { "create a", "delete a" },
      list_changes(make_blueprint "name: a", make_blueprint("name: a", "other"))
    )
  end)
end)

describe("a removed priority of a ComputeClass", function()
  it("is listed, without a warning", function()
    local class = "apiVersion: cloud.google.com/v1\nkind: ComputeClass\n\z
      metadata: {name: l4}\nspec:\n  priorities:\n" .. "  - gpu: {type: nvidia-l4, count: 1}\n"
    local result = diff_sides.run(
      { ["class.yaml"] = class .. "  - gpu: {type: nvidia-l4, count: 2}\n" },
      { ["class.yaml"] = class }
    )
    assert.same({ "delete l4-2" }, diff_sides.summarize(result))
    assert.is_nil(diff_sides.find_finding(result, "pool-deleted"))
  end)
end)
