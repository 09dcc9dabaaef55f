-- A fleet's description, tags, root volume and capabilities, and customer-managed fleets, against
-- botocore, CloudFormation's schema and OpenTofu.
local accel = require "accel"
local external_tools = require "spec.support.external_tools"
local files = require "spec.support.files"
local json = require "dkjson"
local path = require "pl.path"
local random_pools = require "spec.support.random_pools"
local reference = require "spec.support.reference"
local sdk = require "spec.support.sdk"
local shell = require "spec.support.shell"
local tablex = require "pl.tablex"

local OPTIONS = { as_of = "2027-01-04" }
local python_directory, tofu_directory =
  external_tools.find_directory "gcloud", external_tools.find_directory "tofu"
local it_if_installed = python_directory and tofu_directory and sdk.get_test_function(it, pending)
  or function(name) pending(name .. ": run `make setup conformance`") end

local base_fleet = accel.deadline.fleet {
  name = "a",
  workers = { max = 2 },
  farm = "farm-" .. ("0"):rep(32),
  role = "arn:aws:iam::123456789012:role/worker",
}
local service_fleet = base_fleet:with {
  gpu = "l40s",
  root_volume = { size = "500GiB", iops = 4000, throughput_mib = 250 },
}
local customer_fleet =
  base_fleet:with { customer_managed = true, count = { max = 2 }, accelerator_types = { "gpu" } }

-- Fleets of both kinds, each with a special string as its description and its one tag.
local fleets = {}
for i, text in ipairs(random_pools.SPECIAL_STRINGS) do
  fleets[i] = (i % 2 == 0 and service_fleet or customer_fleet):with {
    name = "fleet" .. i,
    description = text,
    tags = { [text] = text },
    capabilities = { ["amount.a"] = { min = 0.5, max = 2 }, ["v:attr.b"] = { "no", "null" } },
  }
end

local function render(pools, dialect) return (assert(accel.render(pools, dialect, OPTIONS))) end

-- Runs `command` without network access in a directory of `file_contents`, and decodes its output.
local function run_json_command(file_contents, command)
  return json.decode(
    files.with_directory(
      file_contents,
      function(directory) return shell.get_output(directory, "unshare -rn " .. command) end
    )
  )
end

local function validate_template(text)
  return run_json_command(
    { ["template.yaml"] = text },
    ("%s/bin/python %s %s <template.yaml"):format(
      python_directory,
      path.abspath "spec/conformance/schemas.py",
      reference.get_path "aws/AWS_Deadline_Fleet.schema.json"
    )
  )
end

describe("fleets with every setting", function()
  it_if_installed("are requests that botocore accepts", function()
    local requests = tablex.imap(render, fleets, "api")
    local reports = sdk.call_each("validate_create_fleet", requests)
    for i, request in ipairs(requests) do
      assert.equal("", reports[i], request)
      assert.same(fleets[i].tags, json.decode(request).tags)
    end
  end)

  it_if_installed("match CloudFormation's schema, and their text stays text", function()
    local results = validate_template(render(fleets, "cloudformation"))
    for i, text in ipairs(random_pools.SPECIAL_STRINGS) do
      assert.same({}, results[i].errors)
      assert.equal(text, results[i].resource.Description)
      assert.same({ { Key = text, Value = text } }, results[i].resource.Tags)
    end
  end)

  -- The awscc provider is not installed, so each resource's body is evaluated as an object. Its
  -- arguments are the schema's properties in snake case.
  it_if_installed("evaluate in OpenTofu to the same properties", function()
    local function normalize_keys(value)
      if type(value) ~= "table" then return value end
      local copy = {}
      for key, item in pairs(value) do
        copy[tostring(key):gsub("_", ""):lower()] = normalize_keys(item)
      end
      return copy
    end
    local objects = render(fleets, "terraform"):gsub('resource "awscc_deadline_fleet" ', "")
    local bodies = run_json_command(
      {
        ["main.tf"] = ("locals {\nfleets = {\n%s}\n}\n"):format((objects:gsub('" {\n', '" = {\n'))),
      },
      ("env TF_CLI_CONFIG_FILE=/dev/null %s/bin/tofu console"):format(tofu_directory)
        .. [[ <<<'base64encode(jsonencode(local.fleets))' | tr -d '"' | base64 -d]]
    )
    local results = validate_template(render(fleets, "cloudformation"))
    for i, fleet in ipairs(fleets) do
      assert.same(normalize_keys(results[i].resource), normalize_keys(bodies[fleet.name]))
    end
  end)
end)

it_if_installed("accel and CloudFormation's schema agree on each side of each limit", function()
  local settings_list = {}
  local function add_cases(make_settings, ...)
    for _, value in ipairs { ... } do
      table.insert(settings_list, (make_settings(value)))
    end
  end
  local function make_list(count, make_item) return tablex.imap(make_item, tablex.range(1, count)) end
  local function make_tag(i) return { Key = "k" .. i, Value = "v" } end
  local function make_amount(i) return { Name = "amount.a" .. i, Min = 1 } end
  local function make_attribute(name, values)
    return { CustomAttributes = { { Name = name, Values = values } } }
  end
  add_cases(function(n) return { Description = ("é"):rep(n) } end, 0, 100, 101)
  add_cases(function(n) return { Tags = make_list(n, make_tag) } end, 50, 51)
  add_cases(
    function(n) return { Tags = { { Key = ("é"):rep(n), Value = "v" } } } end,
    0,
    1,
    127,
    128
  )
  add_cases(
    function(n) return { Tags = { { Key = "k", Value = ("é"):rep(n) } } } end,
    0,
    1,
    255,
    256
  )
  add_cases(function(n) return { RootEbsVolume = { Iops = n } } end, 2999, 3000, 16000, 16001)
  add_cases(function(n) return { RootEbsVolume = { ThroughputMiB = n } } end, 124, 125, 1000, 1001)
  add_cases(function(n) return { CustomAmounts = make_list(n, make_amount) } end, 0, 1, 15, 16)
  add_cases(function(n) return make_attribute("attr.a", tablex.new(n, "v")) end, 0, 1, 10, 11)
  add_cases(function(n) return make_attribute("attr.a", { ("v"):rep(n) }) end, 0, 1, 100, 101)
  add_cases(function(n) return make_attribute("attr." .. ("a"):rep(n), { "v" }) end, 0, 64, 65)
  for value in ("_ a-1 -a 1a a.b é"):gmatch "%S+" do
    table.insert(settings_list, make_attribute("attr.a", { value }))
  end
  local names = "attr attr.a.B2 attr.a. attr..a Attr.a amount.a attr.a_b attr.a:b "
    .. "v:attr.a :attr.a 1:attr.a v:w:attr.a v.w:attr.a attr:attr.a"
  for name in names:gmatch "%S+" do
    table.insert(settings_list, make_attribute(name, { "v" }))
  end

  local base_properties = validate_template(render(service_fleet, "cloudformation"))[1].resource
  local resources = {}
  for i, settings in ipairs(settings_list) do
    local properties = tablex.deepcopy(base_properties)
    local is_top_level = settings.Description or settings.Tags
    tablex.update(
      is_top_level and properties or properties.Configuration.ServiceManagedEc2.InstanceCapabilities,
      settings
    )
    resources[i] = ('"F%d": %s'):format(
      i,
      json.encode { Type = "AWS::Deadline::Fleet", Properties = properties }
    )
  end
  local function make_template(text) return ('{"Resources": {%s}}'):format(text) end
  local results = validate_template(make_template(table.concat(resources, ", ")))
  for i, resource in ipairs(resources) do
    local result = files.with_directory(
      { ["template.json"] = make_template(resource) },
      function(directory) return accel.check(directory, OPTIONS) end
    )
    assert.equal(#results[i].errors == 0, result.ok, json.encode(settings_list[i]))
  end
end)
