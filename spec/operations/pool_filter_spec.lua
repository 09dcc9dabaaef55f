-- The `pool` option. Expected matches follow POSIX's pattern matching notation.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"

local fleets = {}
for i, name in ipairs { "render-a", "render-b", "sim", "Lighting [L4]", "a/b" } do
  fleets[i] =
    accel.deadline.fleet { name = name, gpu = "l40s", workers = 1, farm = "f", role = "r" }
end

local function list_names(input, glob)
  local names = {}
  for i, pool in ipairs(assert(accel.show(input, { pool = glob })).pools) do
    names[i] = pool.name
  end
  return names
end

describe("the pool option", function()
  for glob, expected_names in pairs {
    ["sim"] = { "sim" },
    ["render-*"] = { "render-a", "render-b" },
    ["?im"] = { "sim" },
    ["render-[!a]"] = { "render-b" },
    ["a*"] = { "a/b" },
    ["Lighting [L4]"] = { "Lighting [L4]" },
    ["*\\[L4\\]"] = { "Lighting [L4]" },
  } do
    it(
      "selects with " .. glob,
      function() assert.same(expected_names, list_names(fleets, glob)) end
    )
  end

  it("rejects a pool's name that matches another pool as a glob, in any order", function()
    for _, names in ipairs { { "gpu1", "gpu[1]" }, { "gpu[1]", "gpu1" } } do
      local pools = accel.matrix({ name = names }, function(cell) return fleets[1]:with(cell) end)
      assert.error_matches(
        function() accel.render(pools, "cloudformation", { pool = "gpu[1]" }) end,
        "both a pool's name and a glob"
      )
      assert.same({ "gpu[1]" }, list_names(pools, "gpu\\[1]"))
    end
  end)

  it("matches the same names in a UTF-8 locale", function()
    local previous_locale = os.setlocale()
    finally(function() os.setlocale(previous_locale) end)
    assert(os.setlocale "C.UTF-8")
    local pools = { fleets[1]:with { name = "é" }, fleets[1]:with { name = "e" } }
    assert.same({ "e" }, list_names(pools, "?"))
  end)

  it("suggests names if nothing matches", function()
    local _, message, code = accel.check(fleets, { pool = "Render*" })
    assert.equal("empty", code)
    assert.matches('matches "Render*"', message, 1, true)
    assert.matches("try render-a", message, 1, true)
  end)

  it("reports several matches where one pool is required", function()
    local options = { pool = "render-*" }
    assert.error_matches(
      function() accel.render(fleets, "api", options) end,
      'but 2 match "render%-%*".*render%-a or render%-b'
    )
    options.from, options.expect = "examples/h100.json", fleets
    assert.error_matches(function() accel.probe(options) end, "matches 2 pools")
  end)

  local TERRAFORM = [[
variable "name" {
  default   = "secret-name"
  sensitive = true
}
resource "google_container_node_pool" "hidden" {
  name = var.name
  node_config { machine_type = "g2-standard-4" }
}
resource "google_container_node_pool" "off" {
  count = 0
  name  = "off"
  node_config { machine_type = "g2-standard-4" }
}
]]

  it("reveals no part of a sensitive name", function()
    files.with_directory({ ["main.tf"] = TERRAFORM }, function(directory)
      assert.same({ "(sensitive value)", "off" }, list_names(directory, "*"))
      assert.equal(2, command.run({ "show", directory, "--pool", "secret-*" }).status)
    end)
  end)

  it("loads a disabled pool only by its exact name", function()
    files.with_directory({ ["main.tf"] = TERRAFORM }, function(directory)
      assert.equal(1, #accel.load(directory, { pool = "off" }))
      assert.equal(0, #accel.load(directory, { pool = "of*" }))
    end)
  end)
end)
