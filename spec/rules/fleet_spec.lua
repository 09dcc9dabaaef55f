-- duplicate-name in Terraform and CloudFormation. spec/lua/binding/pools_spec.lua has definitions.
local project = require "spec.loader.project"

local NODE_CONFIG = 'node_config {\nmachine_type = "g2-standard-4"\n}'

-- Returns a node pool resource. Each of `...` is one line of its body.
local function make_pool(label, ...)
  local text = 'resource "google_container_node_pool" "%s" {\n%s\n%s\n}\n'
  return text:format(label, table.concat({ ... }, "\n"), NODE_CONFIG)
end

local function make_gpu_pool(label, cluster, ...)
  return make_pool(label, 'name = "gpu"', "cluster = " .. cluster, ...)
end

local function make_same_name_pools(first_cluster, second_cluster)
  return make_gpu_pool("a", first_cluster) .. make_gpu_pool("b", second_cluster)
end

local function make_cluster(label, ...)
  local text = 'resource "google_container_cluster" "%s" {\n%s\n}\n'
  return text:format(label, table.concat({ ... }, "\n"))
end

local function make_module_call(label, source, ...)
  local text = 'module "%s" {\nsource = "%s"\n%s\n}\n'
  return text:format(label, source, table.concat({ ... }, "\n"))
end

-- Returns the duplicate-name findings, and the result of the run. A string is written to main.tf.
local function find_duplicates(file_contents, ...)
  local run_summary = project.run_command(
    type(file_contents) == "string" and { ["main.tf"] = file_contents } or file_contents,
    select("#", ...) > 0 and { ... } or { "check", "." }
  )
  local findings = {}
  for _, finding in ipairs(run_summary.result.findings) do
    assert.not_equal("syntax", finding.rule)
    if finding.rule == "duplicate-name" then findings[#findings + 1] = finding end
  end
  return findings, run_summary
end

-- Defines one test for each entry of `cases`, which maps a description to the files.
local function define_severity_tests(cases, expected_severities)
  for description, file_contents in pairs(cases) do
    it(description, function()
      local findings, run_summary = find_duplicates(file_contents)
      assert.is_true(run_summary.pool_count >= 2)
      local severities = require("pl.tablex").imap(
        function(finding) return finding.severity end,
        findings
      )
      assert.same(expected_severities, severities)
    end)
  end
end

local MAIN_CLUSTER = '"main"'
local INLINE_POOL = 'node_pool {\nname = "gpu"\n' .. NODE_CONFIG .. "\n}"
local CHILD_MODULE = 'variable "cluster" {}\n' .. make_gpu_pool("a", "var.cluster")
local GKE_MODULE_SOURCE = "terraform-google-modules/kubernetes-engine/google"
local MODULE_POOL = '{ name = "gpu", machine_type = "g2-standard-4", '
  .. 'accelerator_type = "nvidia-l4", accelerator_count = 1 }'

local function make_dynamic_pool(collection)
  local text = 'dynamic "node_pool" {\nfor_each = %s\ncontent {\nname = "gpu"\n%s\n}\n}'
  return text:format(collection, NODE_CONFIG)
end

local function make_lifecycle(enabled) return ("lifecycle {\nenabled = %s\n}"):format(enabled) end

local function make_json_pool(lifecycle)
  local text = '{ "name": "gpu", "cluster": "main", "lifecycle": %s, '
    .. '"node_config": { "machine_type": "g2-standard-4" } }'
  return text:format(lifecycle)
end

local SPOT_VARIABLE = 'variable "spot" {\ndefault = true\n}\n'
local EXCLUSIVE_POOLS = make_gpu_pool("a", MAIN_CLUSTER, make_lifecycle "var.spot")
  .. make_gpu_pool("b", MAIN_CLUSTER, make_lifecycle "!var.spot")
local CLUSTER_ID = "google_container_cluster.c.id"
local REPEATED_ADDRESS_POOL = make_pool("shared", 'name = "shared"', "cluster = " .. MAIN_CLUSTER)

-- Returns a root module that calls `child_module` twice, with one list of arguments for each call.
local function make_two_module_calls(child_module, first_arguments, second_arguments)
  return {
    ["main.tf"] = make_module_call("a", "./child", first_arguments)
      .. make_module_call("b", "./child", second_arguments or first_arguments),
    ["child/main.tf"] = child_module,
  }
end

describe("two Terraform pools with one name", function()
  it("are reported at the second, with the line of the first", function()
    local findings, run_summary = find_duplicates(make_same_name_pools(MAIN_CLUSTER, MAIN_CLUSTER))
    assert.same(
      { 1, { "main.tf error duplicate-name" } },
      { run_summary.status, run_summary.findings }
    )
    assert.equal(8, findings[1].line)
    assert.equal('two pools in one cluster are named "gpu"', findings[1].message)
    assert.matches("the first is defined at main.tf:1;", findings[1].hint, 1, true)
  end)

  describe(
    "are an error for",
    function()
      define_severity_tests({
        ["two files of a root"] = {
          ["a.tf"] = make_gpu_pool("a", MAIN_CLUSTER),
          ["b.tf"] = make_gpu_pool("b", MAIN_CLUSTER),
        },
        ["count"] = make_gpu_pool("a", MAIN_CLUSTER, "count = 3"),
        ["for_each"] = make_gpu_pool("a", MAIN_CLUSTER, 'for_each = toset(["x", "y"])'),
        ["one unknown variable"] = make_same_name_pools("var.cluster", "var.cluster"),
        ["a local that is the variable"] = "locals {\nc = var.c\n}\n"
          .. make_same_name_pools("local.c", "var.c"),
        ["equal templates"] = make_same_name_pools('"${var.prefix}-a"', '"${var.prefix}-a"'),
        ["one data source"] = make_same_name_pools("data.t.c.name", "data.t.c.name"),
        ["the id and the name of a cluster"] = make_cluster("c", "name = var.name")
          .. make_same_name_pools(
            "google_container_cluster.c.id",
            "google_container_cluster.c.name"
          ),
        ["a cluster and a local that refers to it"] = make_cluster("c", "name = var.name")
          .. ("locals {\nc = %s\n}\n"):format(CLUSTER_ID)
          .. make_same_name_pools(CLUSTER_ID, "local.c"),
        ["a cluster and a variable that refers to it"] = {
          ["main.tf"] = make_cluster("c", "name = var.name")
            .. make_gpu_pool("a", CLUSTER_ID)
            .. make_module_call("a", "./child", "cluster = " .. CLUSTER_ID),
          ["child/main.tf"] = CHILD_MODULE,
        },
        ["an enabled pool"] = make_gpu_pool("a", MAIN_CLUSTER, make_lifecycle "true")
          .. make_gpu_pool("b", MAIN_CLUSTER),
        ["one file that has an alternative"] = {
          ["a.tf"] = REPEATED_ADDRESS_POOL .. make_same_name_pools(MAIN_CLUSTER, MAIN_CLUSTER),
          ["b.tf"] = REPEATED_ADDRESS_POOL,
        },
        ["inline pools"] = make_cluster("c", "name = var.name", INLINE_POOL, INLINE_POOL),
        ["an inline pool and a resource"] = make_cluster("c", "name = var.name", INLINE_POOL)
          .. make_gpu_pool("a", "google_container_cluster.c.id"),
        ["two calls with one cluster"] = make_two_module_calls(
          CHILD_MODULE,
          "cluster = var.cluster"
        ),
        ["one call of an unknown count"] = {
          ["main.tf"] = make_module_call("a", "./child", "count = var.n"),
          ["child/main.tf"] = make_same_name_pools(MAIN_CLUSTER, MAIN_CLUSTER),
        },
        ["one list of the GKE module"] = make_module_call(
          "a",
          GKE_MODULE_SOURCE,
          ("node_pools = [%s, %s]"):format(MODULE_POOL, MODULE_POOL)
        ),
      }, { "error" })
    end
  )

  describe("are valid for", function()
    define_severity_tests({
      ["different clusters"] = make_same_name_pools('"x"', '"y"'),
      ["different locations"] = make_gpu_pool("a", MAIN_CLUSTER, 'location = "us-east4"')
        .. make_gpu_pool("b", MAIN_CLUSTER, 'location = "us-west1"'),
      ["different unknown projects"] = make_gpu_pool("a", MAIN_CLUSTER, "project = var.a")
        .. make_gpu_pool("b", MAIN_CLUSTER, "project = var.b"),
      ["different unknown clusters"] = make_same_name_pools("var.a", "var.b"),
      ["different templates of one variable"] = make_same_name_pools(
        '"${var.p}-a"',
        '"${var.p}-b"'
      ),
      ["different calls on one variable"] = make_same_name_pools(
        'lookup(var.m, "a")',
        'lookup(var.m, "b")'
      ),
      ["variables that default to an empty string"] = 'variable "a" {\ndefault = ""\n}\n'
        .. 'variable "b" {\ndefault = ""\n}\n'
        .. make_same_name_pools("var.a", "var.b"),
      ["cyclic locals"] = "locals {\na = local.b\nb = local.a\n}\n"
        .. make_same_name_pools("local.a", "local.b"),
      ["no cluster"] = make_pool("a", 'name = "gpu"') .. make_pool("b", 'name = "gpu"'),
      ["unknown names"] = make_pool(
        "a",
        "name = var.name",
        "cluster = " .. MAIN_CLUSTER,
        "count = 2"
      ),
      ["a cluster for each instance"] = make_gpu_pool(
        "a",
        "var.clusters[count.index]",
        "count = 2"
      ),
      ["clusters of one name in unknown locations"] = make_cluster(
        "c",
        "count = 2",
        "name = " .. MAIN_CLUSTER,
        "location = var.regions[count.index]"
      ) .. make_gpu_pool("a", "google_container_cluster.c[count.index].name", "count = 2"),
      ["a disabled pool"] = make_gpu_pool("a", MAIN_CLUSTER, "count = 0")
        .. make_gpu_pool("b", MAIN_CLUSTER),
      ["unknown counts"] = make_gpu_pool("a", MAIN_CLUSTER, "count = var.spot ? 1 : 0")
        .. make_gpu_pool("b", MAIN_CLUSTER, "count = var.spot ? 0 : 1"),
      -- OpenTofu 1.11 plans no instance for `enabled = false` or `enabled = "false"`.
      ["opposite values of enabled"] = SPOT_VARIABLE .. EXCLUSIVE_POOLS,
      ["enabled beside an override of lifecycle"] = {
        ["main.tf"] = SPOT_VARIABLE .. EXCLUSIVE_POOLS,
        ["override.tf"] = make_pool("b", "lifecycle {\nprevent_destroy = true\n}"),
      },
      ["unknown values of enabled"] = EXCLUSIVE_POOLS,
      ["enabled in JSON syntax"] = {
        ["main.tf.json"] = ('{ "resource": { "google_container_node_pool": { "a": %s, "b": %s, "c": %s } } }'):format(
          make_json_pool '{ "enabled": true }',
          make_json_pool '{ "enabled": false }',
          make_json_pool '[{ "enabled": "false" }]'
        ),
      },
      ["a call that is not enabled"] = make_two_module_calls(
        make_gpu_pool("a", MAIN_CLUSTER),
        make_lifecycle "false",
        ""
      ),
      ["calls with unknown values of enabled"] = make_two_module_calls(
        make_gpu_pool("a", MAIN_CLUSTER),
        make_lifecycle "var.spot",
        make_lifecycle "!var.spot"
      ),
      ["empty names"] = make_pool("a", 'name = ""', "cluster = " .. MAIN_CLUSTER, "count = 2"),
      ["files that repeat another address"] = {
        ["a.tf"] = REPEATED_ADDRESS_POOL .. make_gpu_pool("a", MAIN_CLUSTER),
        ["b.tf"] = REPEATED_ADDRESS_POOL .. make_gpu_pool("b", MAIN_CLUSTER),
      },
      ["calls in files that repeat another address"] = {
        ["a.tf"] = REPEATED_ADDRESS_POOL .. make_module_call("a", "./child"),
        ["b.tf"] = REPEATED_ADDRESS_POOL .. make_module_call("b", "./child"),
        ["child/main.tf"] = make_gpu_pool("a", MAIN_CLUSTER),
      },
      ["unknown dynamic blocks"] = make_cluster(
        "c",
        make_dynamic_pool "var.spot ? [1] : []",
        make_dynamic_pool "var.spot ? [] : [1]"
      ),
      ["calls of unknown counts"] = make_two_module_calls(
        make_gpu_pool("a", MAIN_CLUSTER),
        "count = var.a",
        "count = var.b"
      ),
      ["calls with different clusters"] = make_two_module_calls(
        CHILD_MODULE,
        "cluster = var.a",
        "cluster = var.b"
      ),
      ["provider aliases"] = make_gpu_pool("a", MAIN_CLUSTER, "provider = google.us")
        .. make_gpu_pool("b", MAIN_CLUSTER, "provider = google.eu"),
      ["calls with different providers"] = make_two_module_calls(
        make_gpu_pool("a", MAIN_CLUSTER),
        "providers = { google = google.us }",
        "providers = { google = google.eu }"
      ),
      ["a module that configures its provider"] = make_two_module_calls(
        'provider "google" {\nproject = var.project\n}\n' .. make_gpu_pool("a", MAIN_CLUSTER),
        'project = "x"',
        'project = "y"'
      ),
      ["two calls to the GKE module"] = make_module_call(
        "a",
        GKE_MODULE_SOURCE,
        "node_pools = [" .. MODULE_POOL .. "]"
      ) .. make_module_call("b", GKE_MODULE_SOURCE, "node_pools = [" .. MODULE_POOL .. "]"),
      ["the lists of another remote module"] = make_module_call(
        "a",
        "example/clusters/google",
        "east_pools = [" .. MODULE_POOL .. "]",
        "west_pools = [" .. MODULE_POOL .. "]"
      ),
      ["two roots"] = {
        ["dev/main.tf"] = make_gpu_pool("a", MAIN_CLUSTER),
        ["prod/main.tf"] = make_gpu_pool("a", MAIN_CLUSTER),
      },
      ["a copy of a file"] = {
        ["main.tf"] = make_gpu_pool("a", MAIN_CLUSTER),
        ["main-copy.tf"] = make_gpu_pool("a", MAIN_CLUSTER),
      },
      ["JSON files"] = { ["a.json"] = project.VALID_JSON, ["b.json"] = project.VALID_JSON },
    }, {})
  end)

  it("are reported with the line of the first in any order", function()
    local pool_count, pools = 100, {}
    for i = 1, 2 * pool_count do
      local name = ('name = "p%d"'):format(math.min(i, 2 * pool_count + 1 - i))
      pools[i] = make_pool("r" .. i, name, "cluster = " .. MAIN_CLUSTER)
    end
    local findings = find_duplicates(table.concat(pools))
    assert.equal(pool_count, #findings)
    for i, finding in ipairs(findings) do
      assert.matches(("main.tf:%d;"):format(7 * (pool_count - i) + 1), finding.hint, 1, true)
    end
  end)

  it("are found among 1,000 dynamic blocks without exceeding a limit", function()
    local dynamic_pool = make_dynamic_pool "{ for i in range(1000) : i => i }"
    local _, run_summary =
      find_duplicates(make_cluster("c", (dynamic_pool:gsub('"gpu"', '"p${node_pool.key %% 999}"'))))
    assert.same(
      { 1000, { "main.tf error duplicate-name" } },
      { run_summary.pool_count, run_summary.findings }
    )
  end)

  it("are both rendered if opposite values of enabled select one", function()
    local findings, run_summary =
      find_duplicates(SPOT_VARIABLE .. EXCLUSIVE_POOLS, "render", "--to", "terraform", ".")
    assert.same({ 0, {} }, { run_summary.status, findings })
    assert.matches("enabled = var.spot", run_summary.output, 1, true)
    assert.matches("enabled = !var.spot", run_summary.output, 1, true)
  end)

  it("depend on the variables' values", function()
    local text = make_same_name_pools("var.a", "var.b")
    assert.equal(1, #find_duplicates(text, "check", ".", "--var", "a=x", "--var", "b=x"))
    assert.equal(0, #find_duplicates(text, "check", ".", "--var", "a=x", "--var", "b=y"))
  end)

  it(
    "prevent rendering",
    function()
      assert.equal(
        1,
        #find_duplicates(
          make_same_name_pools(MAIN_CLUSTER, MAIN_CLUSTER),
          "render",
          "--to",
          "terraform",
          "."
        )
      )
    end
  )

  it("can be suppressed by a comment", function()
    local comment = "# accel-ignore: duplicate-name\n"
    assert.same(
      {},
      (
        find_duplicates(
          make_gpu_pool("a", MAIN_CLUSTER) .. comment .. make_gpu_pool("b", MAIN_CLUSTER)
        )
      )
    )
  end)

  describe("with a sensitive name", function()
    local function find_sensitive_duplicates(second_name)
      local variable = 'variable "%s" {\nsensitive = true\ndefault = "%s"\n}\n'
      return find_duplicates(
        variable:format("a", "hidden-a")
          .. variable:format("b", "hidden-b")
          .. make_pool("a", "name = var.a", "cluster = " .. MAIN_CLUSTER)
          .. make_pool("b", "name = " .. second_name, "cluster = " .. MAIN_CLUSTER)
      )
    end

    it("are reported without it", function()
      local findings, run_summary = find_sensitive_duplicates "var.a"
      assert.equal("two pools in one cluster have the same name", findings[1].message)
      assert.not_matches("hidden%-a", run_summary.output)
    end)

    it("match neither another sensitive name nor a public one", function()
      assert.same({}, (find_sensitive_duplicates "var.b"))
      assert.same({}, (find_sensitive_duplicates '"hidden-a"'))
    end)
  end)
end)

describe("two pools of a definition with an empty name", function()
  it("are an error", function()
    local pool = 'accel.gke.pool { name = "", gpu = "l4" }'
    local text = ('local accel = require "accel"\nreturn { %s, %s }'):format(pool, pool)
    assert.equal(1, #find_duplicates({ ["pools.lua"] = text }, "check", "pools.lua"))
  end)
end)

describe("two CloudFormation fleets with one name", function()
  local TEMPLATE_HEADER = [[
Parameters:
  Farm: { Type: String }
  OtherFarm: { Type: String }
  Mode: { Type: String }
Conditions:
  IsSpot: !Equals [!Ref Mode, spot]
  IsOnDemand: !Not [!Condition IsSpot]
  Always: !Equals [a, a]
  Never: !Equals [a, b]
Resources:
]]
  local FLEET_FORMAT = "{ Type: 'AWS::Deadline::Fleet', %s Properties: { DisplayName: gpu, FarmId: %s, "
    .. "MaxWorkerCount: 1, Configuration: { ServiceManagedEc2: { InstanceCapabilities: "
    .. "{ AcceleratorCapabilities: { Selections: [{ Name: l4 }] } } } } } }"

  local function make_fleet(farm, condition)
    return FLEET_FORMAT:format(condition and ("Condition: %s,"):format(condition) or "", farm)
  end

  local function make_template(first_fleet, second_fleet)
    return {
      ["t.yaml"] = ("%s  A: %s\n  B: %s\n"):format(TEMPLATE_HEADER, first_fleet, second_fleet),
    }
  end

  local function make_loop_template(farm)
    local loop = "%s  Fn::ForEach::L: [Item, [x, y], { 'F${Item}': %s }]\n"
    return { ["t.yaml"] = loop:format(TEMPLATE_HEADER, make_fleet(farm)) }
  end

  local FARM_REF = "!Ref Farm"

  describe(
    "are a warning for",
    function()
      define_severity_tests({
        ["one farm id"] = make_template(make_fleet "farm-1", make_fleet "farm-1"),
        ["one parameter"] = make_template(make_fleet(FARM_REF), make_fleet "{ Ref: Farm }"),
        ["one attribute"] = make_template(
          make_fleet "!GetAtt F.FarmId",
          make_fleet "!GetAtt F.FarmId"
        ),
        ["one attribute as a string and a list"] = make_template(
          make_fleet "!GetAtt F.FarmId",
          make_fleet "!GetAtt [F, FarmId]"
        ),
        ["one attribute in the short and long forms"] = make_template(
          make_fleet "!GetAtt F.FarmId",
          make_fleet "{ 'Fn::GetAtt': [F, FarmId] }"
        ),
        ["a true condition"] = make_template(make_fleet(FARM_REF), make_fleet(FARM_REF, "Always")),
        ["one unknown condition"] = make_template(
          make_fleet(FARM_REF, "IsSpot"),
          make_fleet(FARM_REF, "IsSpot")
        ),
        ["a loop"] = make_loop_template(FARM_REF),
      }, { "warning" })
    end
  )

  describe(
    "are valid for",
    function()
      define_severity_tests({
        ["different farm ids"] = make_template(make_fleet "farm-1", make_fleet "farm-2"),
        ["different parameters"] = make_template(make_fleet(FARM_REF), make_fleet "!Ref OtherFarm"),
        ["an attribute name and a reference"] = make_template(
          make_fleet "!GetAtt F.Farm",
          make_fleet "!GetAtt [F, !Ref Farm]"
        ),
        ["a false condition"] = make_template(make_fleet(FARM_REF), make_fleet(FARM_REF, "Never")),
        ["different unknown conditions"] = make_template(
          make_fleet(FARM_REF, "IsSpot"),
          make_fleet(FARM_REF, "IsOnDemand")
        ),
        ["a farm for each iteration"] = make_loop_template "!Sub '${Farm}${Item}'",
        ["two templates"] = {
          ["a.yaml"] = TEMPLATE_HEADER .. "  A: " .. make_fleet(FARM_REF),
          ["b.yaml"] = TEMPLATE_HEADER .. "  A: " .. make_fleet(FARM_REF),
        },
      }, {})
    end
  )
end)
