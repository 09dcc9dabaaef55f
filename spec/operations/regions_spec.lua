-- `show` and `render` on the pools of several regions.
local accel = require "accel"
local definition = require "spec.support.definition"
local json = require "dkjson"
local regions = require "spec.support.regions"
local tablex = require "pl.tablex"

local assert_contains = regions.assert_contains
local OPTIONS = { as_of = definition.as_of }
local reference = accel.ref { terraform = "var.x" }
local fleet = accel.deadline.fleet { name = "render", gpu = "a10g", workers = { max = 4 } }
local oregon, ireland = fleet:with { region = "us-west-2" }, fleet:with { region = "eu-west-1" }
local node_pool = accel.gke.pool { name = "serve", gpu = "l4", nodes = { max = 3 } }

local function render(pools, dialect, region)
  return accel.render(pools, dialect, { as_of = definition.as_of, region = region })
end

local function list_rendered_names(pools, region)
  local names = {}
  for name in assert(render(pools, "lua", region)):gmatch ' name = "(.-)"' do
    table.insert(names, name)
  end
  return names
end

describe("show", function()
  it("sums fleets by region and market", function()
    local result = accel.show({
      oregon:with { market = "spot" },
      oregon,
      ireland,
      oregon:with { count = 4 },
      fleet,
    }, OPTIONS)
    local on_demand_code = "L-5D6BA491"
    assert.same({
      { market = "on-demand", code = on_demand_code, fleets = 1, gpus = 4 },
      { region = "eu-west-1", market = "on-demand", code = on_demand_code, fleets = 1, gpus = 4 },
      { region = "us-west-2", market = "on-demand", code = on_demand_code, fleets = 2, gpus = 20 },
      { region = "us-west-2", market = "spot", code = "L-2CCF07BF", fleets = 1, gpus = 4 },
    }, result.fleet_quotas)
    assert.same({ "us-west-2", "spot" }, { result.pools[1].region, result.pools[1].market })
    assert_contains(tostring(result), "In us-west-2, 2 on-demand fleets need a quota of 20 GPUs")
    assert_contains(tostring(result), "In eu-west-1, 1 on-demand fleet needs a quota of 4 GPUs")
  end)

  it("prints a complete list of totals if they have regions", function()
    local unbounded = ireland:with { workers = reference }
    local text = tostring(accel.show({ oregon, unbounded, fleet }, OPTIONS))
    assert_contains(text, "In one region, 1 on-demand fleet needs a quota of 4 GPUs")
    assert_contains(text, "In eu-west-1, the on-demand quota is not known\n  not counted: 1 fleet")
    local pools = { node_pool:with { location = "us-east4" }, node_pool:with { spot = reference } }
    assert_contains(tostring(accel.show(pools, OPTIONS)), "In one region, the quota is not known")
  end)

  it("sums node pools by project, region, market and accelerator", function()
    local iowa = node_pool:with { location = "us-central1" }
    local function make_total(changes)
      local total = { region = "us-central1", market = "on-demand", accelerator = "nvidia-l4" }
      return tablex.update(total, changes)
    end
    assert.same(
      {
        make_total { pools = 2, gpus = 9, uncounted_pools = 1 },
        make_total { accelerator = "nvidia-tesla-t4", pools = 1, gpus = 3 },
        make_total { market = "spot", pools = 1, gpus = 3 },
        make_total { region = "us-east4", pools = 1, gpus = 3 },
        make_total { project = "other", pools = 1, gpus = 3 },
      },
      accel.show({
        iowa,
        node_pool:with { zones = { "us-central1-a" }, count = 2 },
        iowa:with { nodes = { max = reference } },
        iowa:with { project = "other" },
        iowa:with { spot = true },
        iowa:with { gpu = "t4" },
        iowa:with { location = "us-east4-a" },
      }, OPTIONS).node_pool_quotas
    )
  end)

  it("counts a fleet without a region in that of the option", function()
    local options = { as_of = definition.as_of, region = "us-west-2" }
    local totals = accel.show({ fleet, oregon, ireland }, options).fleet_quotas
    assert.same({ 2, 4, 8 }, { #totals, totals[1].gpus, totals[2].gpus })
  end)

  it("hides a sensitive region and project", function()
    local run = regions.run({
      ["main.tf"] = [[
        resource "google_container_node_pool" "a" {
          location = sensitive("us-east4")
          project = sensitive("secret-project")
          node_config { machine_type = "g2-standard-4" }
        }]],
    }, "show . --format json")
    assert.equal(1, #json.decode(run.out).node_pool_quotas)
    assert.is_nil(run.out:find "us%-east4" or run.out:find "secret%-project")
  end)
end)

describe("a definition", function()
  local function run_policy(expression, arguments)
    local source = [[
      local accel = require "accel"
      accel.policy("test", function(pool) return %s end)
      return accel.deadline.fleet { name = "a", gpu = "t4", workers = 4 }]]
    return (regions.check({ ["a.accel.lua"] = source:format(expression) }, ". " .. arguments))
  end

  it("counts a pool without a region in that of the run", function()
    local expression =
      'accel.total(pool, { deadline = { ["eu-west-1"] = 0 } }, { by = "region" }).over'
    assert.same({}, run_policy(expression, "--region us-west-2"))
    assert.same({ "error test" }, run_policy(expression, "--region eu-west-1"))
  end)

  it("finds and fits the same GPUs in any region", function()
    local expression = [[not (accel.find { memory = "40GiB" }.ok
      and accel.fit({ memory = "1GiB" }, { gpu = "l4" }).ok) and "failed" or nil]]
    assert.same({}, run_policy(expression, "--region eu-west-1"))
  end)
end)

describe("fleets with one name", function()
  it("are duplicates only in one Region", function()
    local source = 'local f = deadline.fleet { name = "a", gpu = "t4", region = "us-west-2" } '
      .. "return { f, f:with { region = %q } }"
    assert.same({}, definition.get_errors(definition.check(source:format "eu-west-1")))
    assert.equal("duplicate-name", definition.get_only_finding(source:format "us-west-2").rule)
  end)
end)

describe("one CloudFormation template", function()
  it("cannot have fleets of several Regions, which is one finding", function()
    local run = regions.run({
      ["a.accel.lua"] = definition.prelude
        .. [[
        return accel.matrix({ region = { "us-west-2", "eu-west-1", "us-east-1" } }, function(c)
          return deadline.fleet { name = "a", gpu = "t4", workers = 1, region = c.region }
        end)]],
    }, "render a.accel.lua --to cloudformation --format json")
    local result = json.decode(run.out)
    assert.same({ 1, 1 }, { run.status, #result.findings })
    assert.is_nil(result.text)
    assert_contains(result.findings[1].message, "in eu-west-1 and an earlier one in us-west-2")
    assert_contains(result.findings[1].hint, "--region")
  end)

  it("warns once about fleets that get the Region of the others", function()
    local file_contents = {
      ["a.accel.lua"] = definition.prelude
        .. [[
        local fleet = deadline.fleet { name = "a", gpu = "t4", workers = 1 }
        return { fleet, fleet:with { name = "b" }, fleet:with { name = "c", region = "eu-west-1" } }]],
    }
    local command_line = "render a.accel.lua --to cloudformation --format json"
    local findings = json.decode(regions.run(file_contents, command_line).out).findings
    assert.same(
      { 1, "implied-region", "warning" },
      { #findings, findings[1].rule, findings[1].severity }
    )
    assert.equal(
      "",
      regions.run(file_contents, "render a.accel.lua --to cloudformation --region eu-west-1").err
    )
  end)

  it("has fleets with an unknown Region only if that is the same value", function()
    local unknown = fleet:with { name = "other", region = reference }
    local options = { as_of = definition.as_of, ignore = "left-behind" }
    for _, region in ipairs { "us-west-2", accel.ref { terraform = "var.y" } } do
      local pools = { fleet:with { region = region }, unknown }
      assert_contains(select(2, accel.render(pools, "cloudformation", options)), "one Region")
    end
    assert(accel.render({ fleet:with { region = reference }, unknown }, "cloudformation", options))
  end)

  it("cannot have the fleets of two aliased providers whose Regions are unknown", function()
    local source = assert(render({ oregon, ireland:with { name = "b" } }, "terraform")):gsub(
      'region = "(%l+)%-west%-%d"',
      "region = var.%1"
    )
    local file_contents = { ["main.tf"] = source .. 'variable "us" {}\nvariable "eu" {}\n' }
    for arguments, message in pairs {
      [""] = "a stack has one Region",
      ["--region us-west-2"] = "region is not known",
    } do
      local run = regions.run(file_contents, "render . --to cloudformation " .. arguments)
      assert.same({ 1, "" }, { run.status, run.out })
      assert_contains(run.err, message)
    end
    local run = regions.run(
      file_contents,
      "render . --to cloudformation --region eu-west-1 --var us=us-west-2 --var eu=eu-west-1"
    )
    assert.same({ 0, 1 }, { run.status, select(2, run.out:gsub("AWS::Deadline::Fleet", "")) })
  end)

  it("compares the unknown Regions of a script", function()
    local request = assert(render(fleet:with { farm = "farm-1", role = "r" }, "api"))
    local function get_status(second_variable)
      local command = "aws deadline create-fleet --cli-input-json file://f.json --display-name %s "
        .. '--region "$%s"\n'
      local script = command:format("a", "WEST") .. command:format("b", second_variable)
      local file_contents = { ["f.json"] = request, ["a.sh"] = script }
      return regions.run(file_contents, "render a.sh --to cloudformation").status
    end
    assert.same({ 0, 1 }, { get_status "WEST", get_status "EAST" })
  end)
end)

describe("render, with a region,", function()
  it("writes the template of that region", function()
    local template = assert(render({ oregon, ireland }, "cloudformation", "eu-west-1"))
    assert.equal(render(ireland, "cloudformation"), template)
    assert_contains(template, "eu-west-1")
  end)

  it("selects the pools in it and those that state none", function()
    local fleets = { oregon:with { name = "a" }, ireland:with { name = "b" }, fleet }
    assert.same({ "a", "render" }, list_rendered_names(fleets, "us-west-2"))
    assert.same(
      { "a", "b", "serve" },
      list_rendered_names({
        node_pool:with { name = "a", location = "us-east4-a" },
        node_pool:with { name = "b", zones = { "us-east4-a" } },
        node_pool:with { name = "c", location = "us-central1" },
        node_pool,
        oregon,
      }, "us-east4")
    )
  end)

  it("does not check the pools of another region", function()
    local pools = { oregon, ireland:with { name = "b", gpu = "l44" } }
    assert.same({ "render" }, list_rendered_names(pools, "us-west-2"))
    assert.is_nil((render(pools, "cloudformation", "eu-west-1")))
  end)

  it("warns once about the pools of a misspelt region, which no output has", function()
    local source = [[
      local fleet = require("accel").deadline.fleet { name = "a", gpu = "t4", workers = 1 }
      local misspelt = fleet:with { region = "us-wset-2" }
      return { fleet, fleet:with { region = "eu-west-1" }, misspelt, misspelt:with { name = "b" } }]]
    local function run_render(arguments)
      local command = "render . --to cloudformation --region us-west-2 " .. arguments
      return regions.run({ ["a.accel.lua"] = source }, command)
    end
    local run = run_render ""
    assert.same({ 0, 1 }, { run.status, select(2, run.err:gsub("%[left%-behind%]", "")) })
    assert_contains(run.err, "warning: the pools in us-wset-2 are not rendered")
    assert.equal("", run_render("--ignore left-behind").err)
  end)

  it("reports a pool that cannot be in it", function()
    local _, message = render({ oregon, node_pool }, "terraform", "us-west-2")
    assert_contains(message, "a GKE node pool cannot be in us-west-2")
  end)

  it("rejects a pool whose region is not known", function()
    for region, pool in pairs {
      ["us-west-2"] = fleet:with { region = reference },
      ["us-east4"] = node_pool:with { location = reference },
    } do
      assert_contains(select(2, render(pool, "lua", region)), "region is not known")
    end
  end)

  it("fails if it has no pool, and names the regions that do", function()
    local _, message, code = render({ oregon, ireland }, "cloudformation", "us-east-1")
    assert.equal("empty", code)
    assert_contains(message, "no pool in us-east-1; try us-west-2 or eu-west-1")
  end)
end)

describe("render, without a region,", function()
  it("suggests one if a name selects a pool in each", function()
    assert.error_matches(
      function() accel.render({ oregon, ireland }, "api", { pool = "render" }) end,
      "select a region with options.region"
    )
  end)

  it("suggests one if two fleets would have one Terraform address", function()
    assert_contains(select(2, render({ oregon, ireland }, "terraform")), "options.region")
    assert(render({ oregon, ireland:with { resource_name = "render_eu" } }, "terraform"))
  end)

  it("writes Terraform with a farm variable for each", function()
    local function list_variables(pools, pattern)
      local names = {}
      for name in assert(render(pools, "terraform")):gmatch(pattern) do
        table.insert(names, name)
      end
      return names
    end
    local pools = { oregon, ireland:with { name = "b" }, oregon:with { name = "c" } }
    local west, europe = "accel_farm_id_us-west-2", "accel_farm_id_eu-west-1"
    assert.same({ west, europe, "accel_role_arn" }, list_variables(pools, 'variable "(.-)"'))
    assert.same({ west, europe, west }, list_variables(pools, "farm_id += var%.(%S+)"))
    assert.same({ "accel_farm_id" }, list_variables(oregon, "farm_id += var%.(%S+)"))
  end)

  it("writes Terraform with a provider block for each", function()
    local text = assert(render({ oregon, ireland:with { name = "b" } }, "terraform"))
    assert.matches('region%s+= "us%-west%-2".*region%s+= "eu%-west%-1"', text)
  end)
end)
