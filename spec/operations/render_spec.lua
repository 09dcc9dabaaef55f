-- The behavior of `accel render` that is common to all dialects. Each dialect has its own spec.
local command = require "spec.support.command"
local files = require "spec.support.files"
local json = require "dkjson"

local SERVE_POOL = 'accel.gke.pool { name = "serve", gpu = "l4" }'
local BATCH_POOL = 'accel.gke.pool { name = "batch", gpu = "l4", count = 2 }'
local INVALID_POOL = 'accel.gke.pool { name = "wrong", gpu = "l4", machine = "n1-standard-8" }'
local RENDER_FLEET = 'accel.deadline.fleet { name = "render", gpu = "l40s", workers = { max = 2 } }'

local function render_file(name, text, ...)
  local arguments = { "render", name, "--to", ... }
  return files.with_directory(
    { [name] = text },
    function(directory) return command.run_with_date(arguments, { directory = directory }) end
  )
end

local function render_pools(pools, ...)
  local text = ('local accel = require "accel"\nreturn { %s }'):format(table.concat(pools, ",\n"))
  return render_file("a.lua", text, ...)
end

local function assert_failure(expected_status, expected_substring, run)
  assert.same({ expected_status, "" }, { run.status, run.out })
  assert.matches(expected_substring, run.err, 1, true)
end

describe("accel render", function()
  it(
    "writes nothing if any pool has an error",
    function()
      assert_failure(
        1,
        "[gke-machine-mismatch]",
        render_pools({ SERVE_POOL, INVALID_POOL }, "gcloud")
      )
    end
  )

  it("writes only Lua for Terraform with a duplicate name, so that it can be migrated", function()
    local resource = [[
      resource "google_container_node_pool" "%s" {
        name    = "serve"
        cluster = "main"
        node_config { machine_type = "g2-standard-4" }
      }
    ]]
    local source = resource:format "first" .. resource:format "second"
    local run = render_file("main.tf", source, "lua")
    assert.equal(1, run.status)
    assert.matches("[duplicate-name]", run.err, 1, true)
    assert.matches('resource_name = "first".*resource_name = "second"', run.out)
    assert_failure(1, "[duplicate-name]", render_file("main.tf", source, "terraform"))
  end)

  it("renders a valid pool selected by --pool even if another pool is invalid", function()
    local run = render_pools({ SERVE_POOL, INVALID_POOL }, "api", "--pool", "serve")
    assert.same({ 0, "serve" }, { run.status, json.decode(run.out).name })
  end)

  it("requires --pool for api, and lists the pool names", function()
    assert_failure(
      2,
      "--pool, such as serve or batch",
      render_pools({ SERVE_POOL, BATCH_POOL }, "api")
    )
    assert_failure(
      2,
      "try serve or batch",
      render_pools({ SERVE_POOL, BATCH_POOL }, "api", "--pool", "srv")
    )
  end)

  it("reports on standard error the pools that the dialect cannot represent", function()
    local run = render_pools({ SERVE_POOL, RENDER_FLEET }, "cloudformation")
    assert.equal(0, run.status)
    assert.matches('"serve" is not rendered', run.err)
    assert.matches("DisplayName: render", run.out)
    assert.not_matches("serve", run.out)
  end)

  it(
    "fails if the dialect can represent none of the pools",
    function() assert_failure(1, "[cannot-render]", render_pools({ RENDER_FLEET }, "gcloud")) end
  )

  it(
    "reports a missing key that the provider requires and the dialect cannot parameterize",
    function() assert_failure(1, "farm", render_pools({ RENDER_FLEET }, "api")) end
  )

  it(
    "lists the supported dialects when --to is unknown",
    function() assert_failure(2, "config-connector", render_pools({ SERVE_POOL }, "helm")) end
  )

  it(
    "fails on an accel.ref with no form for the dialect instead of substituting a variable",
    function()
      local fleet = RENDER_FLEET .. ':with { farm = accel.ref { cloudformation = "DevFarm" } }'
      assert_failure(
        1,
        "an accel.ref has no form for terraform",
        render_pools({ fleet }, "terraform")
      )
      local pool = SERVE_POOL .. ':with { cluster = accel.ref { terraform = "a.id" } }'
      assert_failure(1, "an accel.ref has no form for gcloud", render_pools({ pool }, "gcloud"))
    end
  )

  it("renders a disabled pool only if --pool selects it", function()
    local source = [[
resource "google_container_node_pool" "spare" {
  count = 0
  name  = "spare"
  node_config {
    machine_type = "g2-standard-4"
    guest_accelerator {
      type  = "nvidia-l4"
      count = 1
    }
  }
}]]
    assert_failure(1, "it is disabled", render_file("main.tf", source, "gcloud"))
    assert.matches("create spare", render_file("main.tf", source, "gcloud", "--pool", "spare").out)
  end)
end)
