-- The expected pairs follow Terraform's documentation of `moved` blocks and of count.
local accel = require "accel"
local diff_sides = require "spec.support.diff_sides"
local json = require "dkjson"

local list_changes, make_resource = diff_sides.list_changes, diff_sides.make_resource
local TYPE = "google_container_node_pool."
local POOL, GROWN, RECREATED =
  make_resource {}, { "update serve: initial_nodes" }, {
    "create serve",
    "delete serve",
  }

local function make_move(from, to) return ("moved {\n from = %s\n to = %s\n}\n"):format(from, to) end

local function make_call(label, arguments)
  return ('module "%s" {\n source = "./pool"\n %s\n}\n'):format(label, arguments or "")
end

describe("a Terraform pool", function()
  it(
    "is replaced if its name changes at one address",
    function()
      assert.same({ "replace b: name" }, list_changes(POOL, make_resource { name = '"b"' }))
    end
  )

  it("is deleted and created if its address changes, and the hint gives the move", function()
    local result = diff_sides.run(POOL, make_resource { label = "b" })
    assert.same(RECREATED, diff_sides.summarize(result))
    local finding = diff_sides.find_finding(result, "pool-deleted")
    assert.equal("base/infra/main.tf", finding.file)
    assert.matches(TYPE .. "gpu to " .. TYPE .. "b", finding.hint, 1, true)
  end)

  local ONE_KEY = 'for_each = toset(["a"])'
  for name, case in pairs {
    ["a move"] = { {}, { label = "b" }, make_move(TYPE .. "gpu", TYPE .. "b") },
    ["a chain of moves"] = {
      {},
      { label = "c" },
      make_move(TYPE .. "b", TYPE .. "c") .. make_move(TYPE .. "gpu", TYPE .. "b"),
    },
    ["a move of all instances"] = {
      { arguments = ONE_KEY },
      { label = "b", arguments = ONE_KEY },
      make_move(TYPE .. "gpu", TYPE .. "b"),
    },
    ["a move from an index to a key"] = {
      { arguments = "count = 1" },
      { arguments = ONE_KEY },
      make_move(TYPE .. "gpu[0]", TYPE .. 'gpu[ "a" ]'),
    },
    ["the addition of count"] = { {}, { arguments = "count = 1" }, "" },
    ["the removal of count"] = { { arguments = "count = 1" }, {}, "" },
  } do
    it("keeps its identity through " .. name, function()
      case[2].nodes = 3
      local new = { ["main.tf"] = make_resource(case[2]), ["moved.tf"] = case[3] }
      assert.same(GROWN, list_changes(make_resource(case[1]), new))
    end)
  end

  it("follows a move in JSON syntax", function()
    local moves = json.encode { moved = { { from = TYPE .. "gpu", to = TYPE .. "b" } } }
    local new =
      { ["main.tf"] = make_resource { label = "b", nodes = 3 }, ["moved.tf.json"] = moves }
    assert.same(GROWN, list_changes(POOL, new))
  end)

  it("loses its identity if count becomes for_each without a move", function()
    local old, new =
      make_resource { arguments = "count = 1" }, make_resource { arguments = ONE_KEY }
    assert.same(RECREATED, list_changes(old, new))
  end)

  it("follows a move into a module, of a module, and inside a module", function()
    local in_module = { ["main.tf"] = make_call "a", ["pool/main.tf"] = POOL }
    assert.same(RECREATED, list_changes(POOL, in_module))
    in_module["moved.tf"] = make_move(TYPE .. "gpu", "module.a." .. TYPE .. "gpu")
    assert.same({}, list_changes(POOL, in_module))
    assert.same(
      GROWN,
      list_changes(in_module, {
        ["main.tf"] = make_call("b", ONE_KEY) .. make_move("module.a", 'module.b["a"]'),
        ["pool/main.tf"] = make_resource { label = "b", nodes = 3 }
          .. make_move(TYPE .. "gpu", TYPE .. "b"),
      })
    )
  end)

  it("is matched despite moves that form a cycle or lengthen the address", function()
    local new = {
      ["main.tf"] = make_call "a" .. make_move("module.a.module.a", "module.a"),
      ["pool/main.tf"] = POOL
        .. make_move(TYPE .. "gpu", TYPE .. "b")
        .. make_move(TYPE .. "b", TYPE .. "gpu"),
    }
    assert.same({}, list_changes({ ["main.tf"] = make_call "a", ["pool/main.tf"] = POOL }, new))
  end)

  it("is deleted when it is disabled, and created when it is enabled", function()
    local disabled = make_resource { arguments = "count = 0" }
    assert.same({ "delete serve" }, list_changes(POOL, disabled))
    assert.same({ "create serve" }, list_changes(disabled, POOL))
  end)

  it("is uncertain if its count becomes unknown", function()
    local new = 'variable "size" {}\n' .. make_resource { arguments = "count = var.size" }
    local old = make_resource { arguments = "count = 1" }
    assert.same({ "update? serve: count?" }, list_changes(old, new))
  end)

  it("is compared within its root module", function()
    local old = { ["dev/main.tf"] = POOL, ["prod/main.tf"] = POOL }
    local result = diff_sides.run(
      old,
      { ["dev/main.tf"] = POOL, ["prod/main.tf"] = make_resource { nodes = 3 } }
    )
    assert.same(GROWN, diff_sides.summarize(result))
    assert.equal("head/prod/main.tf", result.changes[1].file)
    assert.same({}, list_changes(old, { ["dev/main.tf"] = POOL, ["live/main.tf"] = POOL }))
    local other = make_resource { label = "other", name = '"other"' }
    assert.same(
      RECREATED,
      list_changes(
        { ["dev/main.tf"] = POOL .. other, ["prod/main.tf"] = other },
        { ["dev/main.tf"] = other, ["prod/main.tf"] = POOL .. other }
      )
    )
  end)

  it("is compared within its environment", function()
    local function make_side(production_nodes)
      return {
        ["main.tf"] = 'variable "nodes" {}\n' .. make_resource { nodes = "var.nodes" },
        ["dev.tfvars"] = "nodes = 1\n",
        ["prod.tfvars"] = ("nodes = %d\n"):format(production_nodes),
      }
    end
    local result = diff_sides.run(make_side(2), make_side(3))
    assert.same(GROWN, diff_sides.summarize(result))
    assert.equal("head/prod.tfvars", result.changes[1].environment)
    for _, directory in ipairs { "head", "base/infra" } do
      local file = directory .. "/prod.tfvars"
      assert.same(GROWN, list_changes(make_side(2), make_side(3), "--var-file", file))
    end
    assert.same({}, list_changes(make_side(2), make_side(3), "--var-file", "head/dev.tfvars"))
  end)
end)

describe("a CloudFormation fleet", function()
  local function make_template(logical_id, name)
    local capabilities = {
      VCpuCount = { Min = 4 },
      MemoryMiB = { Min = 16384 },
      OsFamily = "LINUX",
      CpuArchitectureType = "x86_64",
      AcceleratorCapabilities = { Selections = { { Name = "l4" } } },
    }
    local properties = {
      DisplayName = name,
      MaxWorkerCount = 2,
      Configuration = {
        ServiceManagedEc2 = {
          InstanceCapabilities = capabilities,
          InstanceMarketOptions = { Type = "spot" },
        },
      },
    }
    local resource = { Type = "AWS::Deadline::Fleet", Properties = properties }
    return { ["farm.json"] = json.encode { Resources = { [logical_id] = resource } } }
  end

  it("is identified by its logical id", function()
    local old = make_template("Render", "serve")
    assert.same({ "update b: name" }, list_changes(old, make_template("Render", "b")))
    assert.same(RECREATED, list_changes(old, make_template("Other", "serve")))
  end)
end)

describe("a Lua pool", function()
  local pool = accel.gke.pool { name = "serve", gpu = "l4", nodes = 2 }
  local function list_lua_changes(old, new)
    local result = assert(accel.diff(old, new, { as_of = "2027-01-04" }))
    return diff_sides.summarize(result), result
  end

  it("is identified by its name, whatever the order", function()
    local other = pool:with { name = "other" }
    assert.same({}, (list_lua_changes({ pool, other }, { other, pool })))
    assert.same({ "create other", "delete serve" }, (list_lua_changes(pool, other)))
  end)

  it("is identified by its resource name and its former address", function()
    local labeled = pool:with { resource_name = "a" }
    assert.same({ "replace b: name" }, (list_lua_changes(labeled, labeled:with { name = "b" })))
    assert.same(RECREATED, (list_lua_changes(pool, labeled)))
    assert.same({}, (list_lua_changes(pool, pool:with { resource_name = "serve" })))
    assert.same({}, (list_lua_changes(pool, labeled:with { moved_from = TYPE .. "serve" })))
    local moved = pool:with { resource_name = "b", moved_from = TYPE .. "a" }
    assert.same({}, (list_lua_changes(labeled, moved)))
  end)

  it("is distinguished by its cluster", function()
    local east, west = pool:with { cluster = "east" }, pool:with { cluster = "west" }
    assert.same(
      { "replace serve: spot" },
      (list_lua_changes({ east, west }, { west:with { spot = true }, east }))
    )
    local changes, result = list_lua_changes({ east, west }, pool)
    assert.same({}, changes)
    assert.equal("warning", diff_sides.find_finding(result, "ambiguous-pool").severity)
  end)

  it("that loses or gains its GPUs is one pool", function()
    local cpu_pool =
      accel.gke.pool { name = "serve", gpu = false, machine = "n2-standard-8", nodes = 2 }
    local _, result = list_lua_changes(pool, cpu_pool)
    assert.equal(1, #result.changes)
    assert.same({ before = 2, after = 0 }, result.changes[1].gpus)
    _, result = list_lua_changes(cpu_pool, pool)
    assert.same({ before = 0, after = 2 }, result.changes[1].gpus)
  end)
end)

it("a priority of a ComputeClass is identified by its position", function()
  local function make_class(first_gpu, second_gpu)
    local priorities =
      { { gpu = { type = first_gpu, count = 1 } }, { gpu = { type = second_gpu, count = 1 } } }
    local class = {
      apiVersion = "cloud.google.com/v1",
      kind = "ComputeClass",
      metadata = { name = "k" },
      spec = { priorities = priorities },
    }
    return { ["class.json"] = json.encode(class) }
  end
  local changes = diff_sides.run(
    make_class("nvidia-l4", "nvidia-tesla-a100"),
    make_class("nvidia-tesla-a100", "nvidia-l4")
  ).changes
  assert.same({ "k-1", "k-2" }, { changes[1].pool, changes[2].pool })
  assert.equal("nvidia-l4", changes[1].fields[1].before)
end)

describe("pools of the API with one name", function()
  local function make_list(...)
    local pools = {}
    for index, node_count in ipairs { ... } do
      local config = { machineType = "g2-standard-8" }
      pools[index] = { name = "serve", initialNodeCount = node_count, config = config }
    end
    return { ["pools.json"] = json.encode { nodePools = pools } }
  end

  it(
    "are paired if all but one are identical",
    function() assert.same(GROWN, list_changes(make_list(1, 2, 2), make_list(2, 3, 1))) end
  )

  it("are otherwise reported, and not paired", function()
    local result = diff_sides.run(make_list(1, 2), make_list(3, 4))
    assert.same({}, result.changes)
    assert.is_table(diff_sides.find_finding(result, "ambiguous-pool"))
  end)
end)

describe("an environment", function()
  local MODULE = 'variable "nodes" {}\nvariable "cluster" {}\n'
    .. make_resource { nodes = "var.nodes", cluster = "var.cluster" }
  local function make_side(directory, file_name, nodes)
    return {
      [directory .. "/main.tf"] = MODULE,
      [directory .. "/test.tfvars"] = 'cluster = "test"\nnodes = 1',
      [directory .. "/" .. file_name] = 'cluster = "prod"\nnodes = ' .. nodes,
    }
  end
  local OLD = make_side("a", "prod.tfvars", 2)

  it("keeps its pools if its directory is moved", function()
    assert.same({}, list_changes(OLD, make_side("b", "prod.tfvars", 2)))
    assert.same(GROWN, list_changes(OLD, make_side("b", "prod.tfvars", 3)))
  end)

  it("keeps its pools if its file is renamed, unless they change too", function()
    assert.same({}, list_changes(OLD, make_side("a", "production.tfvars", 2)))
    assert.same(RECREATED, list_changes(OLD, make_side("a", "production.tfvars", 3)))
  end)
end)
