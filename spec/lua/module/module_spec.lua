local accel = require "accel"
local definition = require "spec.support.definition"
local files = require "spec.support.files"

local gke, deadline = accel.gke, accel.deadline
local OPTIONS = { as_of = definition.as_of }
local serve_pool = gke.pool { name = "serve", gpu = "l4", count = 2 }
local invalid_pool_line = debug.getinfo(1, "l").currentline + 1
local invalid_pool = serve_pool:with { machine = "n1-standard-8" }

describe("accel.check", function()
  it("reports a violation at the line that created the pool, and does not raise", function()
    local result = accel.check(invalid_pool, OPTIONS)
    assert.is_false(result.ok)
    local finding = result.findings[1]
    assert.same({ "gke-machine-mismatch", invalid_pool_line }, { finding.rule, finding.line })
    assert.matches("module_spec.lua$", finding.file)
  end)

  it("prints as the command does", function()
    local text = tostring(accel.check(invalid_pool, OPTIONS))
    assert.matches(
      invalid_pool_line .. " | local invalid_pool = serve_pool:with { machine",
      text,
      1,
      true
    )
    assert.matches("1 error %(rules as of 2027%-01%-04%)$", text)
  end)

  it("takes pools, messages and paths, alone or in nested lists", function()
    local message = gke.AcceleratorConfig { accelerator_type = "nvidia-l4", accelerator_count = 1 }
    assert.equal(1, accel.check(message, OPTIONS).pools)
    assert.equal(
      5,
      accel.check({ serve_pool, { message, false }, "examples/ml.accel.lua" }, OPTIONS).pools
    )
  end)

  it("returns nil, a message and a code for an I/O error or empty input", function()
    local result, message, code = accel.check "no/such/file.lua"
    assert.same({ nil, "io" }, { result, code })
    assert.matches("no/such/file.lua", message)
    assert.equal("empty", select(3, accel.check {}))
    assert.is_true(accel.check({}, { allow_empty = true }).ok)
  end)

  it("raises for invalid arguments", function()
    assert.error_matches(
      function() accel.check(serve_pool, { asof = "x" }) end,
      "did you mean as_of"
    )
    assert.error_matches(function() accel.check(serve_pool, { as_of = "soon" }) end, "soon")
    assert.error_matches(
      function() accel.check { name = "a", gpu = "l4" } end,
      "input: expected a pool"
    )
    assert.error_matches(function() accel.check() end, "got nil")
    assert.error_matches(
      function() accel.check(serve_pool, serve_pool) end,
      "options: expected a table"
    )
  end)

  it("applies ignore and strict", function()
    assert.is_true(accel.check(invalid_pool, { ignore = "gke-machine-mismatch" }).ok)
    assert.is_true(accel.check(invalid_pool:with { ignore = { "gke-machine-mismatch" } }).ok)
    local deprecated_gpu_pool = gke.pool { gpu = "t4" }
    assert.is_true(accel.check(deprecated_gpu_pool, OPTIONS).ok)
    assert.is_false(accel.check(deprecated_gpu_pool, { as_of = OPTIONS.as_of, strict = true }).ok)
  end)

  it("uses a catalog file for one call only", function()
    local options = { catalog = "spec/fixtures/catalog/invented.json" }
    assert.equal(#accel.gpus().chips + 1, #accel.gpus(nil, options).chips)
    assert.equal(#accel.gpus().chips + 1, #accel.gpus(nil, options).chips)
  end)
end)

describe("accel.load", function()
  it("returns mutable pools that retain their source location", function()
    local pool = accel.load("examples/farm.accel.lua", OPTIONS)[1]
    assert.equal("dev-render", pool.name)
    assert.is_true(accel.check(pool:with { count = 4 }, OPTIONS).ok)
    pool.market = "wait-and-save"
    assert.equal("examples/farm.accel.lua", accel.check(pool, OPTIONS).findings[1].file)
  end)

  it("does not apply a default to a value that the file leaves unresolved", function()
    local terraform = [[
      variable "gpus" {}
      resource "google_container_node_pool" "a" {
        name = "a"
        node_config {
          machine_type = "n1-standard-8"
          guest_accelerator {
            type  = "nvidia-tesla-t4"
            count = var.gpus
          }
        }
      }
    ]]
    local pool = files.with_directory(
      { ["a.tf"] = terraform },
      function(directory) return assert(accel.load(directory, OPTIONS))[1] end
    )
    assert.is_true(accel.check(pool, OPTIONS).ok)
    assert.equal("refused", select(3, accel.render(pool, "api", OPTIONS)))
    assert.matches('"acceleratorCount": "2"', accel.render(pool:with { count = 2 }, "api", OPTIONS))
  end)

  it("rejects a file that has an error, as render does", function()
    assert.equal("refused", select(3, accel.load("examples/mistakes.lua", OPTIONS)))
    local text, message, code = accel.render(invalid_pool, "api", OPTIONS)
    assert.same({ nil, "refused" }, { text, code })
    assert.matches("gke-machine-mismatch", message, 1, true)
  end)
end)

describe("the other operations", function()
  local workload = accel.workload { memory = "20GiB" }

  it("fit takes a pool or a bare GPU", function()
    assert.equal("runs", accel.fit(workload, serve_pool, OPTIONS).verdict)
    assert.equal("fails", accel.fit(workload, { gpu = "t4" }, OPTIONS).verdict)
    assert.equal("runs", accel.fit(nil, serve_pool:with { workload = workload }, OPTIONS).verdict)
  end)

  it("find returns pools that pass check", function()
    local offer = accel.find(workload, { provider = "gke", as_of = OPTIONS.as_of }).offers[1]
    assert.is_true(accel.check(offer.pool:with { name = "mine", workload = workload }, OPTIONS).ok)
  end)

  it("catalog, mig, resolve and explain return their results", function()
    assert.equal("8.9", accel.catalog.chips.l4.capability)
    assert.equal(3, #accel.mig("a100-40gb", { "3g.20gb", "2g.10gb", "2g.10gb" }).placements)
    assert.equal("grid:r580", deadline.resolve({ name = "l4" }, { as_of = "2026-06-01" }))
    assert.matches("gke-machine-mismatch", tostring(accel.explain "gke-machine-mismatch"), 1, true)
  end)
end)
