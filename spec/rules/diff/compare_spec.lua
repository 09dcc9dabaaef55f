local accel = require "accel"
local diff_sides = require "spec.support.diff_sides"

local list_changes, make_resource = diff_sides.list_changes, diff_sides.make_resource
local POOL, DATED = make_resource {}, { as_of = "2027-01-04" }

local function list_lua_changes(old, new) return diff_sides.summarize(accel.diff(old, new, DATED)) end

local function list_field_names(old, new)
  local summary = assert(list_changes(old, new)[1], "expected a change")
  return summary:match ": (.*)"
end

describe("no change is", function()
  it("a value that moves to a variable, or the order of a map or a list", function()
    local old = make_resource {
      zones = '["us-central1-a", "us-central1-b"]',
      node_config = 'labels = { a = "1", b = "2" }\nmetadata = { a = 1, b = "2" }',
    }
    local new = 'variable "nodes" { default = 2 }\n'
      .. make_resource {
        nodes = "var.nodes",
        zones = '["us-central1-b", "us-central1-a"]',
        node_config = 'metadata = { b = "2", a = "1" }\nlabels = { b = "2", a = "1" }',
      }
    assert.same({}, list_changes(old, new))
  end)

  it("an explicit default, or an argument for Terraform itself", function()
    local new = make_resource {
      arguments = 'depends_on = [null_resource.a]\ntimeouts {\n create = "1h"\n}',
      node_config = "spot = false",
    }
    assert.same({}, list_changes(POOL, new))
  end)

  it("the machine type and the GPU's name that rendering selects", function()
    local pool = accel.gke.pool { name = "a", gpu = "a100-80gb", count = 2 }
    local explicit = pool:with { gpu = "nvidia-a100-80gb", machine = "a2-ultragpu-2g" }
    assert.same({}, list_lua_changes(pool, explicit))
  end)

  it("the order of a fleet's GPUs", function()
    local fleet = accel.deadline.fleet { name = "a", gpu = { "l4", "t4" }, workers = 2 }
    assert.same({}, list_lua_changes(fleet, fleet:with { gpu = { "t4", "l4" } }))
    local field = accel.diff(fleet, fleet:with { gpu = "l4" }, DATED).changes[1].fields[1]
    assert.same({ "gpu", { "l4", "t4" }, "l4" }, { field.field, field.before, field.after })
  end)
end)

it("an error in one field is no change of another", function()
  local pool = accel.gke.pool { name = "a", gpu = "l4", nodes = 2 }
  local invalid = pool:with { labels = { ["a b"] = "c" } }
  assert.same({ "update a: labels" }, list_lua_changes(pool, invalid))
  assert.same({ "update a: labels" }, list_lua_changes(invalid, pool))
end)

describe("a setting that is not modelled", function()
  it("is compared by its path", function()
    local old = make_resource { node_config = 'metadata = { a = "1", b = "2" }' }
    local new = make_resource { node_config = 'metadata = { a = "3" }\ntags = ["x"]' }
    local expected = "node_config.metadata.a node_config.metadata.b node_config.tags"
    assert.equal(expected, list_field_names(old, new))
  end)

  it("includes the provider of a resource, and the version of a remote module", function()
    assert.equal(
      "provider",
      list_field_names(POOL, make_resource { arguments = "provider = google.b" })
    )
    local call = [[
module "gke" {
  source     = "terraform-google-modules/kubernetes-engine/google"
  version    = "%s"
  node_pools = [{ name = "a", machine_type = "g2-standard-8" }]
}
]]
    assert.equal("module.version", list_field_names(call:format "35.0.0", call:format "36.0.0"))
  end)

  it("is compared after a dynamic block is expanded", function()
    local function make_side(policy)
      return ('variable "policy" { default = "%s" }\n'):format(policy)
        .. make_resource {
          node_config = 'dynamic "kubelet_config" {\n for_each = [var.policy]\n'
            .. " content { cpu_manager_policy = kubelet_config.value }\n}",
        }
    end
    local expected = "node_config.kubelet_config.cpu_manager_policy"
    assert.equal(expected, list_field_names(make_side "none", make_side "static"))
  end)

  it("is compared in `extra`, and with the dialect that it names", function()
    local pool = accel.gke.pool { name = "a", gpu = "l4", cluster = "main", nodes = 1 }
    local function add_tag(tag)
      return pool:with { extra = { terraform = { node_config = { tags = { tag } } } } }
    end
    local rendered = accel.from_text(accel.render(add_tag "x", "terraform", DATED), "main.tf")
    assert.matches(": node_config.tags$", list_lua_changes(add_tag "x", add_tag "y")[1])
    assert.matches(": node_config.tags$", list_lua_changes(rendered, add_tag "y")[1])
    assert.same({}, list_lua_changes(rendered, add_tag "x"))
  end)
end)

describe("an unknown value", function()
  local function make_side(expression)
    return 'variable "prefix" {}\nlocals { name = '
      .. expression
      .. " }\n"
      .. make_resource { name = "local.name" }
  end

  it("with the same expression is no change, and gets a note", function()
    local result = diff_sides.run(make_side '"${var.prefix}-a"', make_side '"${ var.prefix }-a"')
    assert.same({}, result.changes)
    assert.matches(": name$", diff_sides.find_finding(result, "assumed-unchanged").message)
  end)

  it("with another expression is an uncertain change", function()
    local result = diff_sides.run(make_side '"${var.prefix}-a"', make_side '"${var.prefix}-b"')
    assert.same({ "replace? -: name?" }, diff_sides.summarize(result))
    assert.matches("may be replaced", diff_sides.find_finding(result, "pool-replaced").message)
  end)

  it("with another value of a variable that it contains is an uncertain change", function()
    local side = 'variable "suffix" { default = "%s" }\n'
    local pool = make_side '"${var.prefix}-${var.suffix}"'
    assert.same(
      { "replace? -: name?" },
      list_changes(side:format "a" .. pool, side:format "b" .. pool)
    )
  end)

  it("may equal a known one", function()
    local field = diff_sides.run(POOL, make_side "var.prefix").changes[1].fields[1]
    assert.same({ "serve", "(unknown)", true }, { field.before, field.after, field.uncertain })
  end)
end)

describe("a sensitive value", function()
  for name, settings in pairs {
    ["a name"] = { name = "var.secret" },
    ["a field"] = { node_config = "service_account = var.secret" },
    ["a label"] = { node_config = "labels = { a = var.secret }" },
    ["a native setting"] = { node_config = "metadata = { a = var.secret }" },
    ["the key of a native setting"] = { node_config = 'metadata = { (var.secret) = "a" }' },
  } do
    it("in " .. name .. " is compared, and never shown", function()
      local function make_side(secret)
        return ('variable "secret" {\n default = "%s"\n sensitive = true\n}\n'):format(secret)
          .. make_resource(settings)
      end
      assert.same({}, list_changes(make_side "s3cr3t-a", make_side "s3cr3t-a"))
      local result, process = diff_sides.run(make_side "s3cr3t-a", make_side "s3cr3t-b")
      assert.equal(1, #result.changes)
      assert.is_nil(process.out:find "s3cr3t")
    end)
  end

  it("is not revealed by the GPU count", function()
    local new = 'variable "nodes" {\n default = 731\n sensitive = true\n}\n'
      .. make_resource { nodes = "var.nodes" }
    local result, process = diff_sides.run(POOL, new)
    assert.same({ before = 2 }, result.changes[1].gpus)
    assert.is_nil(process.out:find "731")
  end)
end)

describe("a label with a sensitive key", function()
  it("is compared, and its key is not shown", function()
    local function make_side(key)
      return ('variable "key" {\nsensitive = true\ndefault = "%s"\n}\n'):format(key)
        .. diff_sides.make_resource { node_config = 'labels = { (var.key) = "a" }' }
    end
    local result, run = diff_sides.run(make_side "secret-a", make_side "secret-b")
    assert.same({ "update serve: labels" }, diff_sides.summarize(result))
    assert.not_matches("secret", run.out)
  end)
end)
