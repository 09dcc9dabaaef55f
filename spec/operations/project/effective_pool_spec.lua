local accel = require "accel"
local pool_dialects = require "spec.support.pool_dialects"
local project = require "spec.support.project"

-- Returns the findings of a policy that returns `expression` as its message, by file.
local function evaluate(expression, contents, options)
  contents[".accelrc.lua"] = ([[
local accel = require "accel"
local function join(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = tostring(values[i]) end
  return table.concat(values, " ")
end
accel.policy("rule", function(x) return join(%s) end, %s)
]]):format(expression, options or "{}")
  local messages = {}
  for _, finding in ipairs(project.run(contents).result.findings) do
    if
      finding.rule == "rule"
      or finding.rule == "unchecked-policy"
      or finding.rule == "lua-error"
    then
      messages[finding.file] = finding.message
    end
  end
  return messages
end

local function format_unchecked_message(key)
  return ("policy rule is not checked, since the pool's %s is not known"):format(key)
end

describe("the pool that a project's policy receives", function()
  local H100 = { machine = "a3-highgpu-8g", gpu = { 8, "nvidia-h100-80gb" } }
  local L4 = { machine = "g2-standard-8", gpu = { 1, "nvidia-l4" } }
  local merge = pool_dialects.merge_settings

  for _, case in ipairs {
    { "x.gpu, x.count, x.machine", H100, "h100-80gb 8 a3-highgpu-8g" },
    { "x.gpu, x.count", { machine = "a3-highgpu-8g" }, "h100-80gb 8" },
    {
      "x.gpu, accel.show(x).pools[1].chips[1]",
      { machine = "a3-megagpu-8g", gpu = { 8, "nvidia-h100-mega-80gb" } },
      "h100-80gb h100-80gb",
    },
    { "x.spot, x.auto_repair, x.image, x.disk.size", L4, "nil true cos 100" },
    { "x.spot, x.gvnic", merge(L4, { spot = false, gvnic = false }), "nil nil" },
    { "x.spot, x.image", merge(L4, { spot = true, image = "UBUNTU_CONTAINERD" }), "true ubuntu" },
    {
      "x.sharing.strategy, x.sharing.clients",
      merge(L4, { time_shared_clients = 4 }),
      "time-sharing 4",
    },
  } do
    it(("has %s in each GKE dialect: %s"):format(case[1], case[3]), function()
      local contents, expected = {}, {}
      for dialect, file in pairs(pool_dialects.write_files(case[2])) do
        contents[dialect .. "/" .. file[1]] = file[2]
        expected[dialect .. "/" .. file[1]] = case[3]
      end
      assert.is_not_nil(expected["terraform/main.tf"])
      assert.same(expected, evaluate(case[1], contents))
    end)
  end

  it("has the same GPU and defaults in each Deadline Cloud dialect", function()
    local definition = 'return require("accel").deadline.fleet '
      .. '{ name = "a", gpu = "rtx-pro-6000", workers = { max = 2 }, farm = "farm-%s", '
      .. 'role = "arn:aws:iam::123456789012:role/worker" }'
    definition = definition:format(("0"):rep(32))
    local fleet = assert(load(definition))()
    local contents = {
      ["a.accel.lua"] = definition,
      ["b.yaml"] = accel.render(fleet, "cloudformation"),
      ["c.json"] = accel.render(fleet, "api"),
      ["main.tf"] = accel.render(fleet, "terraform"),
    }
    local expected = {}
    for name in pairs(contents) do
      expected[name] = "rtx-pro-6000 1 on-demand linux latest"
    end
    assert.same(expected, evaluate("x.gpu, x.count, x.market, x.os, x.runtime", contents))
  end)

  it(
    "has the chip id of a product name, and the machine that a definition selects",
    function()
      assert.same(
        { ["a.accel.lua"] = "h100-80gb 1 nil", ["b.accel.lua"] = "l4 2 g2-standard-24" },
        evaluate("x.gpu, x.count, x.machine", {
          ["a.accel.lua"] = 'return require("accel").generic.pool{ gpu = "NVIDIA H100 80GB HBM3" }',
          ["b.accel.lua"] = 'return require("accel").gke.pool{ name = "b", gpu = "l4", count = 2 }',
        })
      )
    end
  )

  it("has no machine that a ComputeClass leaves to GKE", function()
    local class = pool_dialects.write_files({ gpu = { 1, "nvidia-l4" } }).class[2]
    assert.same(
      { ["a.yaml"] = format_unchecked_message "machine" },
      evaluate("x.machine", { ["a.yaml"] = class })
    )
    assert.same({ ["a.yaml"] = "l4" }, evaluate("x.gpu", { ["a.yaml"] = class }))
  end)

  it("has an unknown GPU if its machine is unknown", function()
    local definition =
      'local accel = require "accel" return accel.gke.pool{ name = "a", machine = accel.ref{ terraform = "var.m" } }'
    assert.same(
      { ["a.accel.lua"] = format_unchecked_message "gpu" },
      evaluate("x.gpu", { ["a.accel.lua"] = definition })
    )
  end)

  it("hides the GPU of a sensitive machine", function()
    local source = [[
variable "machine" {
  sensitive = true
  default   = "a3-highgpu-8g"
}
resource "google_container_node_pool" "a" {
  name    = "a"
  cluster = "main"
  node_config { machine_type = var.machine }
}
]]
    assert.matches(
      "^the details are hidden",
      evaluate("x.gpu", { ["main.tf"] = source })["main.tf"]
    )
  end)

  it("is not totalled if its number of instances is unknown", function()
    local function compute_total(loop)
      local pool = project.make_terraform_pool {
        extra = 'node_locations = ["us-central1-a"]\n  ' .. loop,
      }
      local contents = { ["main.tf"] = 'variable "x" {}\n' .. pool }
      return evaluate("accel.total(x).gke.all", contents, '{ over = "all" }')[".accelrc.lua"]
    end
    assert.matches("pool's number of instances is not known", compute_total "count = var.x")
    assert.matches("pool's number of instances is not known", compute_total "for_each = var.x")
    assert.equal("1", compute_total "count = var.x ? 1 : 0")
  end)
end)
