local command = require "spec.support.command"
local files = require "spec.support.files"
local support = require "spec.support.check"

local check = support.check

local function make_pool_yaml(comments)
  return ([[
%s
name: a
config:
  %s
  machineType: n1-standard-8 %s
  accelerators: [{ acceleratorType: nvidia-l4, acceleratorCount: 1 }]
]]):format(comments.file_start or "", comments.above or "", comments.inline or "")
end

local function get_check_output(name, source, ...)
  local arguments = { "check", name, ... }
  return files.with_directory(
    { [name] = source },
    function(directory) return command.run_with_date(arguments, { directory = directory }).out end
  )
end

describe("an ignore comment", function()
  local expected_findings = { "a.yaml:5:16 gke-machine-mismatch" }
  local comment = "# accel-ignore: gke-machine-mismatch a preview"

  for _, position in ipairs { "file_start", "above", "inline" } do
    it("applies in the position " .. position, function()
      local findings, result, run = check { ["a.yaml"] = make_pool_yaml { [position] = comment } }
      assert.same({}, findings)
      assert.same({ 0, 1 }, { run.status, result.partly_checked })
    end)
  end

  it("may name several rules", function()
    local two_rule_comment = "#accel-ignore: gke-gpu-count, gke-machine-mismatch"
    assert.same({}, (check { ["a.yaml"] = make_pool_yaml { above = two_rule_comment } }))
  end)

  it("does not apply to other rules, to other lines or inside a string", function()
    for _, above in ipairs {
      "# accel-ignore: gke-gpu-count not gke-machine-mismatch",
      "spot: true " .. comment,
    } do
      assert.same(expected_findings, (check { ["a.yaml"] = make_pool_yaml { above = above } }))
    end
    local findings = check { ["a.json"] = support.make_node_pool(comment, "n1-standard-8") }
    assert.matches("gke-machine-mismatch", table.concat(findings, "\n"), 1, true)
  end)

  it("works in Lua", function()
    local source = 'local gke = require("accel").gke\n-- accel-ignore: gke-gpu-count\n'
      .. 'return gke.pool{ name = "a", gpu = "l4", count = 3 }'
    assert.same({}, (check { ["a.accel.lua"] = source }))
  end)
end)

describe("the options", function()
  local file_contents =
    { ["a.json"] = "[" .. support.valid_pool .. "," .. support.invalid_pool .. "]" }

  it(
    "ignore a rule",
    function() assert.same({}, (check(file_contents, { ".", "--ignore", "gke-machine-mismatch" }))) end
  )

  it("select a pool", function()
    local findings, result = check(file_contents, { ".", "--pool", "good" })
    assert.same({ {}, 1 }, { findings, result.pools })
  end)

  it("treat a warning as a failure", function()
    -- Google's support for the T4 ends on 2027-08-01.
    local t4_files =
      { ["a.json"] = '{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": 1}' }
    assert.equal(0, select(3, check(t4_files)).status)
    assert.equal(1, select(3, check(t4_files, { ".", "--strict" })).status)
  end)
end)

describe("the text format", function()
  local prelude = 'local accel = require "accel"; local gke = accel.gke\n'

  it("has the location, the source line, the hint and a summary", function()
    local line =
      'return gke.pool{ name = "serve", gpu = "l4", count = 2, machine = "n1-standard-8" }'
    assert.equal(
      "a.lua:2: error: nvidia-l4 does not attach to n1-standard-8 [gke-machine-mismatch]\n"
        .. ("    2 | %s\n"):format(line)
        .. "  hint: 2 x nvidia-l4 is available as g2-standard-24\n"
        .. "1 fixable with --fix --unsafe-fixes\n"
        .. "1 pool in 1 file: 1 error (rules as of 2027-01-04)\n",
      get_check_output("a.lua", prelude .. line)
    )
  end)

  it("points at the column", function()
    local text = get_check_output("a.yaml", make_pool_yaml {})
    assert.matches(
      "\n    5 |   machineType: n1-standard-8\n      |                ^~~~~~~~~~~~~\n",
      text,
      1,
      true
    )
  end)

  it("groups identical findings from a loop, and lists their pools", function()
    local text = get_check_output("a.lua", prelude .. [[
      return accel.matrix({ n = { 1, 2, 3, 4, 5, 6 } }, function(c)
        return gke.pool{ name = "p" .. c.n, gpu = "l4", count = 3 }
      end)]])
    assert.equal(1, select(2, text:gsub("error:", "")))
    assert.matches("pools: p1, p2, p3, p4 and 2 more\n", text, 1, true)
    assert.matches("6 errors", text, 1, true)
  end)

  it("reports an unknown value once, and counts the affected pools", function()
    local text = get_check_output(
      "a.tf",
      [[
      variable "gpu" {}
      resource "google_container_node_pool" "a" {
        for_each = toset(["x", "y"])
        name     = each.key
        node_config {
          machine_type = "n1-standard-8"
          guest_accelerator {
            type  = var.gpu
            count = 1
          }
        }
      }]]
    )
    assert.equal(1, select(2, text:gsub("%[unresolved%]", "")))
    assert.matches("%-%-var gpu=", text)
    assert.matches("2 pools in 1 file, 2 only partly checked: no errors", text, 1, true)
  end)

  it("escapes control characters", function()
    local source = support.make_node_pool("\\u001b[2J\\u009b\\u202e\\r", "n1-\\u0007")
    for _, format in ipairs { "text", "github", "json", "sarif" } do
      local text = get_check_output("\27x.json", source .. "\t", "--format", format)
      assert.is_nil(text:find "[\0-\9\11-\31\127]" or text:find "\u{9b}")
    end
  end)
end)
