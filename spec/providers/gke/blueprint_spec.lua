local support = require "spec.support.check"

-- `variables` and `settings` are the members of YAML flow maps, on lines 2 and 8.
local function make_blueprint(variables, settings)
  return ([[
blueprint_name: b
vars: {%s}
deployment_groups:
- group: primary
  modules:
  - id: gpu_pool
    source: modules/compute/gke-node-pool
    settings: {%s}
]]):format(variables, settings)
end

-- Returns the errors and warnings, each as "line rule", and the result.
local function check_text(text, ...)
  local summaries, result = support.check(
    { ["b.yaml"] = text },
    { "b.yaml", "--as-of", "2027-01-07", ... }
  )
  for i, summary in ipairs(summaries) do
    summaries[i] = summary:gsub("^b.yaml:(%d+):%d+", "%1")
  end
  return summaries, result
end

local function check_blueprint(variables, settings, ...)
  return (check_text(make_blueprint(variables, settings), ...))
end

local G2 = "machine_type: g2-standard-8, "
local L4 = "guest_accelerator: [{type: nvidia-l4, count: 1}]"

describe("a Cluster Toolkit blueprint", function()
  it("takes the GPUs from the machine type", function()
    for _, settings in ipairs { G2, G2 .. "guest_accelerator: [{count: 0}]", G2 .. L4 } do
      local summaries, result = check_text(make_blueprint("", settings))
      assert.same({ {}, 1, 0 }, { summaries, result.pools, result.partly_checked })
    end
  end)

  it("names a pool as the module does, whose default machine has no GPU", function()
    local summaries, result = check_text(make_blueprint("", L4))
    assert.same({ "8 gke-machine-mismatch" }, summaries)
    assert.equal("c2-standard-60-gpupool", result.findings[1].pool)
  end)

  it("reports a variable's value where it is defined", function()
    local settings = 'machine_type: "$(vars.shapes.gpu[1])", ' .. L4
    local variables = "shapes: {gpu: [e2-medium, %s]}"
    assert.same({}, check_blueprint(variables:format "g2-standard-4", settings))
    assert.same(
      { "2 gke-machine-mismatch" },
      check_blueprint(variables:format "n1-standard-4", settings)
    )
  end)

  it("interpolates variables, which --var overrides", function()
    local settings = 'machine_type: "g2-standard-$(vars.size)", ' .. L4
    assert.same({}, check_blueprint("size: 8", settings))
    assert.same({ "8 gke-machine-count" }, check_blueprint("size: 8", settings, "--var", "size=24"))
  end)

  it("evaluates conditions", function()
    local settings = 'machine_type: \'$((!vars.big) ? "g2-standard-4" : "g2-standard-24")\', ' .. L4
    assert.same({}, check_blueprint("big: False", settings))
    assert.same({ "8 gke-machine-count" }, check_blueprint("big: true", settings))
  end)

  it("supplies a setting from the variable with its name", function()
    assert.same({ "2 gke-machine-mismatch" }, check_blueprint("machine_type: n1-standard-4", L4))
    assert.same({}, check_blueprint("machine_type: n1-standard-4", G2 .. L4))
  end)

  it("treats null, placeholders, cycles and functions as unknown", function()
    for _, value in ipairs { "null", "<type>", "YOUR_MACHINE", '"$(vars.m)"', '"$(lower(1))"' } do
      local _, result =
        check_text(make_blueprint("m: " .. value, 'machine_type: "$(vars.m)", ' .. L4))
      assert.same({ 0, 1 }, { result.errors, result.partly_checked }, value)
    end
  end)

  it("autoscales unless it has a static node count", function()
    assert.same({}, check_blueprint("", G2 .. "enable_flex_start: true"))
    assert.same(
      {},
      check_blueprint('static_node_count: "$(null)"', G2 .. "enable_flex_start: true")
    )
    assert.same(
      { "8 gke-flex-start" },
      check_blueprint("", G2 .. "enable_flex_start: true, static_node_count: 2")
    )
  end)

  it("compares zones with the region", function()
    assert.same({}, check_blueprint("region: us-central1", G2 .. "zones: [us-central1-a]"))
    assert.same(
      { "8 gke-zone-region" },
      check_blueprint("region: us-east1", G2 .. "zones: [us-central1-a]")
    )
  end)

  it("limits variables that expand exponentially", function()
    local variables = { "v0: x" }
    for i = 1, 40 do
      variables[i + 1] = ('v%d: ["$(vars.v%d)", "$(vars.v%d)"]'):format(i, i - 1, i - 1)
    end
    assert.same(
      { "6 limit" },
      check_blueprint(table.concat(variables, ", "), G2 .. 'taints: "$(vars.v40)"')
    )
  end)
end)

describe("a blueprint's deployment file", function()
  local BLUEPRINT =
    make_blueprint("machine: g2-standard-4", 'machine_type: "$(vars.machine)", ' .. L4)
  local DEPLOYMENT = "vars:\n  machine: g2-standard-24\n"

  local function check_files(files, ...)
    return support.check(files, { ".", "--as-of", "2027-01-07", ... })
  end

  it("overrides the variables of the blueprint that it is named after", function()
    for blueprint_name, deployment_name in pairs {
      ["a.yaml"] = "a-deployment.yaml",
      ["b.yml"] = "b_deployment.yml",
      ["blueprint.yaml"] = "deployment.yaml",
    } do
      local _, result = check_files { [blueprint_name] = BLUEPRINT, [deployment_name] = DEPLOYMENT }
      local finding = result.findings[1]
      assert.same(
        { 1, 1, "gke-machine-count", deployment_name, {} },
        { result.pools, result.errors, finding.rule, finding.environment, result.skipped }
      )
    end
  end)

  it("does not apply to another blueprint, and is overridden by --var", function()
    assert.same({}, (check_files { ["a.yaml"] = BLUEPRINT, ["deployment.yaml"] = DEPLOYMENT }))
    local files = { ["a.yaml"] = BLUEPRINT, ["a-deployment.yaml"] = DEPLOYMENT }
    assert.same({}, (check_files(files, "--var", "machine=g2-standard-8")))
  end)

  it("has an unknown value where a member is empty, but not where it is null", function()
    local deployment = [[
vars:
  reservation_affinity:
    consume_reservation_type: SPECIFIC_RESERVATION
    specific_reservations:
    - name: %s
]]
    local files = { ["a.yaml"] = make_blueprint("", "machine_type: a3-ultragpu-8g") }
    files["a-deployment.yaml"] = deployment:format ""
    assert.same({}, (check_files(files)))
    files["a-deployment.yaml"] = deployment:format "null"
    assert.same({ "a-deployment.yaml:3:31 gke-reservation" }, (check_files(files)))
  end)

  it("is private, and its syntax errors are reported", function()
    for _, text in ipairs {
      "vars: {machine: g2-standard-5, token: hunter2}",
      "vars: {token: hunter2 ]",
    } do
      local _, result = check_files { ["a.yaml"] = BLUEPRINT, ["a-deployment.yaml"] = text }
      assert.same({ 1, "a-deployment.yaml" }, { result.errors, result.findings[1].file })
      assert.is_nil(result.findings[1].excerpt)
    end
  end)
end)

describe("a blueprint's module in a README", function()
  local function check_module(members)
    local page = "```yaml\n  - id: pool\n    source: modules/compute/gke-node-pool\n%s\n```\n"
    return support.check(
      { ["README.md"] = page:format(members) },
      { ".", "--as-of", "2027-01-07", "--allow-empty" }
    )
  end

  it("is checked", function()
    local _, result = check_module("    settings: {machine_type: g2-standard-24, " .. L4 .. "}")
    assert.same(
      { 1, 1, "gke-machine-count" },
      { result.pools, result.warnings, result.findings[1].rule }
    )
  end)

  it("is skipped if it omits the machine type", function()
    local summaries, result = check_module("    settings: {" .. L4 .. "}")
    assert.same({ {}, 0, 1 }, { summaries, result.pools, #result.skipped })
  end)

  it("may get its placement policy from a module that is not shown", function()
    local settings = "    settings: {machine_type: a4x-highgpu-4g}"
    local function count_warnings(members) return select(2, check_module(members)).warnings end
    assert.equal(count_warnings(settings) - 1, count_warnings("    use: [policy]\n" .. settings))
  end)
end)

describe("a blueprint whose pools each select a member of one variable", function()
  it("is checked within the limit on values", function()
    local pool_count, members, modules = 1500, {}, {}
    for index = 1, pool_count do
      members[index] = ("m%d: [%s]"):format(
        index,
        index < pool_count and "g2-standard-8" or "g2-standard-9"
      )
      modules[index] = (
        "  - {id: p%d, source: modules/compute/gke-node-pool, "
        .. "settings: {machine_type: '$(vars.machines.m%d[0])'}}\n"
      ):format(index, index)
    end
    local summaries, result = check_text(
      ("blueprint_name: b\nvars: {machines: {%s}}\ndeployment_groups:\n- group: g\n  modules:\n%s"):format(
        table.concat(members, ", "),
        table.concat(modules)
      )
    )
    assert.same({ { "2 gke-unknown-machine" }, pool_count }, { summaries, result.pools })
  end)
end)
