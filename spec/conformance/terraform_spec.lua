-- Terraform, against OpenTofu, the google provider and AWS's sample.
local accel = require "accel"
local render_support = require "spec.mapping.support"
local command = require "spec.support.command"
local cpu_pools = require "spec.support.cpu_pools"
local json = require "dkjson"
local make_node_settings = require "spec.support.node_settings"
local offerings = require "spec.support.offerings"
local reference = require "spec.support.reference"
local samples = require "spec.eval.terraform.samples"
local support = require "spec.dialects.terraform.support"
local tablex = require "pl.tablex"
local tofu = require "spec.support.tofu"

local it_if_installed = tofu.is_installed and it
  or function(name) pending(name .. ": run `make setup conformance`") end

local REQUIRED_PROVIDERS_BLOCK, PROVIDER_BLOCK = tofu.REQUIRED_PROVIDERS_BLOCK, tofu.PROVIDER_BLOCK

local function evaluate_in_console(file_contents, expression)
  file_contents["console.tf"] = ("locals {\nanswer = %s\n}\n"):format(expression)
  local script =
    [[tofu console <<<'base64encode(jsonencode(local.answer))' | tr -d '"' | base64 -d]]
  return json.decode(tofu.run_script(file_contents, script))
end

local function render_terraform(pools)
  return assert(accel.render(pools, "terraform", { as_of = offerings.AS_OF }))
end

local function filter_node_pools(pools)
  return { table.unpack(tablex.filter(pools, function(pool) return not pool.workers end)) }
end

local list_offered_pools = samples.list_offered_pools

describe("OpenTofu", function()
  it_if_installed("validates a node pool for every offering, and pools with every key", function()
    local pools = {
      list_offered_pools "gke",
      filter_node_pools(samples.fully_specified_pools),
      filter_node_pools(samples.special_character_pools),
      samples.pools_with_extra[1]:with { name = "extended" },
      { table.unpack(tablex.imap(accel.gke.pool, cpu_pools.gke)) },
      accel.gke.pool(make_node_settings()):with { name = "settings", max_run_duration = "3600s" },
    }
    local service_account_block =
      'resource "google_service_account" "nodes" { account_id = "gpu-nodes" }'
    local file_contents = {
      ["main.tf"] = render_terraform(pools),
      ["providers.tf"] = REQUIRED_PROVIDERS_BLOCK .. service_account_block,
    }
    local result = json.decode(tofu.run_script(file_contents, "init; tofu validate -json || true"))
    assert.same({ true, {} }, { result.valid, result.diagnostics })
  end)

  it_if_installed("reformats nothing in the rendered output", function()
    local file_contents = {
      ["gke.tf"] = render_terraform(list_offered_pools "gke"),
      ["deadline.tf"] = render_terraform(list_offered_pools "deadline"),
    }
    for _, name in ipairs { "fully_specified_pools", "special_character_pools", "pools_with_extra" } do
      file_contents[name .. ".tf"] = render_terraform(samples[name])
    end
    assert.equal("", tofu.run_script(file_contents, "tofu fmt -check -diff"))
  end)

  it_if_installed("evaluates rendered labels to their original strings", function()
    local pools, label_maps = filter_node_pools(samples.special_character_pools), {}
    for map in render_terraform(pools):gmatch "labels = (.-\n    })" do
      table.insert(label_maps, map)
    end
    local evaluated_labels = evaluate_in_console({}, "[" .. table.concat(label_maps, ",") .. "]")
    for i, pool in ipairs(pools) do
      assert.same(pool.labels, evaluated_labels[i])
    end
  end)

  it_if_installed("gives the values in the table of expressions", function()
    local rows = support.read_expressions()
    local list_expression = "["
      .. table.concat(tablex.imap(function(row) return row[1] end, rows), ",\n")
      .. "]"
    local values =
      evaluate_in_console({ ["main.tf"] = support.read_fixture "expressions.tf" }, list_expression)
    assert.same(tablex.imap(function(row) return row[2] end, rows), values)
  end)

  it_if_installed(
    "plans the same change for a deployed pool after a round trip through Lua",
    function()
      local source = render_support.read_fixture "lifecycle.tf":gsub("google%-beta", "google")
      local _, round_tripped =
        render_support.render_round_trip({ ["main.tf"] = source }, "terraform")
      local service_account_block = source:match "[^\n]*\n"
      local file_contents =
        { ["main.tf"] = source, ["providers.tf"] = REQUIRED_PROVIDERS_BLOCK .. PROVIDER_BLOCK }
      file_contents["rendered.txt"] = service_account_block .. round_tripped
      file_contents["terraform.tfstate"] = tofu.make_state(
        file_contents,
        function(_, values) values.email = values.account_id and "nodes@p.iam.gserviceaccount.com" end
      )
      local function get_change(script)
        script = "init; " .. script
        return tablex.filter(
          json.decode(tofu.run_script(file_contents, script)).resource_changes,
          function(change) return change.index or change.name == "serve" end
        )[1]
      end
      local before, after = get_change "plan", get_change "mv rendered.txt main.tf; plan"
      assert.is_nil(tablex.find(before.change.actions, "create"))
      assert.same({ before.address, before.change }, { after.previous_address, after.change })
    end
  )

  it_if_installed("plans the pools that accel finds in the source", function()
    local file_contents = {
      ["main.tf"] = support.read_fixture "planned/main.tf",
      ["pool/main.tf"] = support.read_fixture "planned/pool/main.tf",
    }
    local plan_files = { ["plan.json"] = tofu.run_script(file_contents, "init; plan") }
    for _, input_files in ipairs { file_contents, plan_files } do
      local result, names = support.check(input_files), support.get_pool_names(input_files)
      table.sort(names)
      assert.same({ "bad", "good", "inline", "late" }, names)
      assert.same({ "error gke-machine-mismatch" }, result.errors_and_warnings)
      assert.matches("^[^\n]*machine type[^\n]*\n$", result.unresolved_messages)
    end
  end)
end)

it_if_installed("no argument in the google provider's schema is reported as a typo", function()
  local schemas = json.decode(
    tofu.run_script(
      { ["main.tf"] = REQUIRED_PROVIDERS_BLOCK },
      "init; tofu providers schema -json"
        .. ' | grep -o \'"google_container_cluster":.*"google_container_registry":\''
        .. " | head -1 | sed 's/^/{/; s/$/0}/'"
    )
  )
  local function format_other_arguments(block, excluded_names)
    local lines = {}
    for name in pairs(tablex.union(block.attributes, block.block_types)) do
      local format = block.attributes[name] and "%s = null"
        or 'dynamic "%s" {\nfor_each = []\ncontent {}\n}'
      if not excluded_names[name] then table.insert(lines, format:format(name)) end
    end
    return table.concat(lines, "\n")
  end
  for _, resource_type in ipairs { "google_container_node_pool", "google_container_cluster" } do
    local block = schemas[resource_type].block
    local config = format_other_arguments(
      block.block_types.node_config.block,
      { machine_type = true, guest_accelerator = true }
    )
    local text = support.make_pool(
      config .. '\nmachine_type = "g2-standard-8"',
      format_other_arguments(block, { node_config = true })
    )
    local result = support.check((text:gsub("google_container_node_pool", resource_type)))
    assert.same({ 1, "" }, { result.pool_count, result.messages })
  end
end)

describe("AWS's starter farm", function()
  local sample_path = reference.get_path "aws/sample-starter-farm-fleet.tf"

  it("passes, on the machines that its ranges allow", function()
    local result, run =
      command.run_json { "show", sample_path, "--var", "cuda_linux_fleet_name=cuda" }
    assert.equal(0, run.status)
    assert.same(
      { "g5.2xlarge", "g5.4xlarge", "g6.2xlarge", "g6.4xlarge", "gr6.4xlarge" },
      result.pools[1].machines
    )
  end)

  it("has an error downgraded to a warning while its fleet is disabled", function()
    local arguments =
      { "check", sample_path, "--var", "cuda_linux_instance_market_type=wait-and-save" }
    assert.matches("warning: .*deadline%-market", command.run_with_date(arguments).out)
    assert.equal(
      1,
      command.run_with_date(
        tablex.insertvalues(arguments, { "--var", "cuda_linux_fleet_name=cuda" })
      ).status
    )
  end)
end)
