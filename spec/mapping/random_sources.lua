-- Pools in each dialect, with random fields that accel does not model and random meta-arguments.
-- Each generator returns the file's text and the keys that it added. Seed math.random first.
local List = require "pl.List"
local json = require "dkjson"
local stringx = require "pl.stringx"
local tablex = require "pl.tablex"

local random = math.random
local random_sources = {}

local function choose_random(list) return list[random(#list)] end

local function make_random_scalar()
  return choose_random {
    "text-" .. random(999),
    "two words",
    'a "quote"',
    "",
    0,
    random(999),
    2.5,
    true,
    false,
  }
end

local function make_random_json_value(depth)
  local kind = random(depth > 1 and 3 or 7)
  if kind <= 3 then return make_random_scalar() end
  if kind == 4 then
    return { make_random_json_value(depth + 1), make_random_json_value(depth + 1) }
  end
  if kind == 5 then
    return setmetatable({}, { __jsontype = choose_random { "array", "object" } })
  end
  return { ["inner" .. random(9)] = make_random_json_value(depth + 1), other = make_random_scalar() }
end

local function list_maps(value, maps)
  if type(value) ~= "table" then return maps end
  if not value[1] then table.insert(maps, value) end
  for _, key in ipairs(List(tablex.keys(value)):sort()) do
    -- These maps have a closed schema: an additional key in them is a separate error.
    if
      not tostring(key):lower():find "accelerator"
      and not tostring(key):find "ount$"
      and not tostring(key):find "MiB$"
      and key ~= "labels"
    then
      list_maps(value[key], maps)
    end
  end
  return maps
end

-- Adds up to four fields at random positions in `body`, and returns their keys.
local function add_random_json_fields(body, prefix)
  local maps, added_keys = list_maps(body, {}), {}
  for index = 1, random(4) do
    local key, value = ("%s%dx%d"):format(prefix, index, random(9999)), make_random_json_value(1)
    choose_random(maps)[key] = value
    -- An empty list sets nothing, so it is not reported as omitted.
    if type(value) ~= "table" or next(value) or getmetatable(value).__jsontype == "object" then
      table.insert(added_keys, key)
    end
  end
  return added_keys
end

local function add_random_subset(destination, candidates, added_keys)
  for _, candidate in ipairs(candidates) do
    if random(2) == 1 then
      local key, value = table.unpack(candidate)
      destination[key] = value
      table.insert(added_keys, key)
    end
  end
end

local function make_fleet(convert_key)
  local function convert_keys(value)
    if type(value) ~= "table" then return value end
    local copy = {}
    for key, item in pairs(value) do
      copy[type(key) == "string" and convert_key(key) or key] = convert_keys(item)
    end
    return copy
  end
  return convert_keys {
    displayName = "render",
    farmId = "farm-1",
    roleArn = "arn:aws:iam::1:role/worker",
    maxWorkerCount = 4,
    configuration = {
      serviceManagedEc2 = {
        instanceMarketOptions = { type = "spot" },
        instanceCapabilities = {
          osFamily = "LINUX",
          cpuArchitectureType = "x86_64",
          vCpuCount = { min = 4 },
          memoryMiB = { min = 16384 },
          acceleratorCapabilities = {
            selections = { { name = "l4" } },
            count = { min = 1, max = choose_random { 1, 4 } },
          },
        },
      },
    },
  }
end

function random_sources.generate_gke_api()
  local pool = {
    name = "serve",
    initialNodeCount = random(3),
    autoscaling = { enabled = true, maxNodeCount = 4, minNodeCount = 1 },
    config = {
      machineType = "g2-standard-4",
      accelerators = { { acceleratorType = "nvidia-l4", acceleratorCount = "1" } },
      taints = { { key = "team", value = "ml", effect = "NO_SCHEDULE" } },
      reservationAffinity = { consumeReservationType = "ANY_RESERVATION" },
    },
  }
  local added_keys = add_random_json_fields(pool, "field")
  return json.encode(pool), added_keys
end

function random_sources.generate_deadline_api()
  local fleet = make_fleet(function(key) return key end)
  local added_keys = add_random_json_fields(fleet, "field")
  return json.encode(fleet), added_keys
end

function random_sources.generate_cloudformation()
  local properties = make_fleet(function(key) return (key:gsub("^.", string.upper)) end)
  local added_keys = add_random_json_fields(properties, "Field")
  local resource = { Type = "AWS::Deadline::Fleet", Properties = properties }
  add_random_subset(resource, {
    { "DeletionPolicy", "Retain" },
    { "UpdateReplacePolicy", "Retain" },
    { "DependsOn", choose_random { "Farm", { "Farm", "Role" } } },
    { "Metadata", { Owner = make_random_scalar() } },
  }, added_keys)
  add_random_subset(properties, {
    {
      "HostConfiguration",
      {
        ScriptBody = choose_random {
          { Ref = "AWS::StackName" },
          { ["Fn::Sub"] = "${Farm.Arn} fleet" },
          "{{resolve:ssm:text}}",
        },
      },
    },
  }, added_keys)
  return json.encode { Resources = { ["Fleet" .. random(99)] = resource } }, added_keys
end

function random_sources.generate_config_connector()
  local spec = {
    location = "us-central1",
    clusterRef = { name = "main" },
    [choose_random { "nodeCount", "initialNodeCount" }] = random(0, 3),
    nodeConfig = {
      machineType = "g2-standard-4",
      guestAccelerator = choose_random { { { type = "nvidia-l4", count = 1 } }, {} },
      taint = { { key = "team", value = choose_random { "ml", "" }, effect = "NO_SCHEDULE" } },
    },
  }
  local added_keys = add_random_json_fields(spec, "field")
  local metadata = { name = choose_random { "serve", "serve.v2" } }
  add_random_subset(spec, { { "resourceID", "deployed" } }, {})
  add_random_subset(metadata, {
    { "namespace", "team-a" },
    { "labels", { team = "a" } },
    { "finalizers", { "example.com/keep" } },
    {
      "annotations",
      {
        ["cnrm.cloud.google.com/deletion-policy"] = "abandon",
        ["cnrm.cloud.google.com/project-id"] = "p",
      },
    },
  }, added_keys)
  return json.encode {
    apiVersion = "container.cnrm.cloud.google.com/v1beta1",
    kind = "ContainerNodePool",
    metadata = metadata,
    spec = spec,
  },
    added_keys
end

function random_sources.generate_gcloud()
  local arguments, added_keys =
    {
      "--cluster=main --machine-type=g2-standard-4 --accelerator=type=nvidia-l4,count=1 --num-nodes=1",
      choose_random { "--zone=us-central1-a", "--region=us-central1", "--location=us-central1" },
      choose_random { "", "--async", "--quiet" },
    }, {}
  for index = 1, random(4) do
    local flag = ("--%sfield%dx%d"):format(
      choose_random { "enable-", "no-enable-", "", "", "" },
      index,
      random(9999)
    )
    table.insert(added_keys, flag)
    for _ = 1, flag:find "enable" and 1 or random(3) do
      local value = choose_random {
        "a",
        "k=v,l=w",
        "'two words'",
        "'^;^a,b;c'",
        '"$CLUSTER-x"',
        '"${UNSET:-b}"',
        "'$text'",
        "a,,b,",
      }
      table.insert(
        arguments,
        flag:find "enable" and flag or flag .. choose_random { "=", " " } .. value
      )
    end
  end
  local release_track = choose_random { "", "beta ", "alpha " }
  return ("gcloud %scontainer node-pools create serve %s\n"):format(
    release_track,
    table.concat(arguments, " ")
  ),
    added_keys
end

local EXPRESSIONS = {
  '"text"',
  '""',
  "0",
  "2.5",
  "true",
  "[]",
  "{}",
  '["a", 1]',
  '"$${literal}"',
  "var.known",
  "var.unknown",
  "local.name",
  "data.a.b.c[0]",
  "google_x.y[*].id",
  '"${var.known}-x"',
  '[var.unknown, "b"]',
  "var.known == 1 ? 2 : -3",
  "(1 + var.unknown) * 2",
  'merge(var.unknown, { a = 1, "b c" = 2 })',
  "[for k, v in var.unknown : upper(v) if k != 1]",
  "{ for v in var.unknown : v => v... }",
  'file("${path.module}/a.json")',
  "max(var.unknown...)",
}

local function make_random_hcl_field(key, allows_blocks)
  local kind, expression = random(allows_blocks and 6 or 3), choose_random(EXPRESSIONS)
  if kind <= 2 then return ("%s = %s"):format(key, expression) end
  if kind == 3 then return ("%s = {\ninner = %s\n}"):format(key, expression) end
  if kind == 4 then return ("%s {\ninner = %s\n}\n"):format(key, expression):rep(random(2)) end
  if kind == 5 then return key .. " {}" end
  return ('dynamic "%s" {\nfor_each = %s\ncontent {\ninner = %s.value\n}\n}'):format(
    key,
    choose_random { "var.unknown", "var.list" },
    key
  )
end

local META_ARGUMENTS = {
  { "depends_on", "depends_on = [google_x.y, module.z]" },
  { "provider", "provider = google-beta.west" },
  { "count", "count = var.known ? 1 : 0" },
  {
    "lifecycle",
    "lifecycle {\nprevent_destroy = true\nignore_changes = [node_config[0].labels]\n}",
  },
  { "provisioner", 'provisioner "local-exec" {\nwhen = destroy\ncommand = "echo ${self.name}"\n}' },
  { "connection", "connection {\nhost = self.id\n}" },
}

-- Each @ in `template` marks a position at which fields may be inserted.
local function make_random_resource(template, allows_blocks)
  local template_parts, added_keys = stringx.split(template, "@"), {}
  for index = 1, random(4) do
    local insertion_index, key =
      random(#template_parts - 1), ("field%dx%d"):format(index, random(9999))
    local field = make_random_hcl_field(key, allows_blocks)
    template_parts[insertion_index] = template_parts[insertion_index] .. field .. "\n"
    if not field:find "^%S+ = %[%]$" then table.insert(added_keys, key) end
  end
  for _, argument in ipairs(META_ARGUMENTS) do
    if random(2) == 1 then
      local key, source_line = table.unpack(argument)
      template_parts[1] = template_parts[1] .. source_line .. "\n"
      table.insert(added_keys, key)
    end
  end
  local declarations = 'variable "known" {\ndefault = true\n}\nvariable "list" {\ndefault = ["a"]\n}\n'
    .. 'variable "machine" {\ndefault = "g2-standard-4"\n}\nvariable "zero" {\ndefault = 0\n}\n'
    .. 'locals {\nname = "a"\n}\n'
  return declarations .. table.concat(template_parts), added_keys
end

function random_sources.generate_terraform_node_pool()
  return make_random_resource(
    ([[
resource "google_container_node_pool" "%s" {
@name = "serve"
cluster = "main"
location = "us-central1"
%s
node_config {
@machine_type = %s
%s
%s
taint {
@key = "team"
value = "ml"
effect = "NO_SCHEDULE"
}
}
}
]]):format(
      choose_random { "serve", "gpu_pool" },
      choose_random {
        "",
        "node_count = 0",
        "initial_node_count = 2",
        "node_count = var.zero",
        "autoscaling {\n@min_node_count = var.zero\nmax_node_count = 4\n}",
        "node_count = 1\nautoscaling {\n@total_min_node_count = 1\ntotal_max_node_count = 4\n}",
      },
      choose_random { '"g2-standard-4"', "var.machine" },
      choose_random {
        "",
        'guest_accelerator {\ntype = "nvidia-l4"\ncount = 1\ngpu_partition_size = ""\n}',
      },
      choose_random {
        "",
        "disk_size_gb = 100",
        "boot_disk {\n@size_gb = 100\n}",
        "spot = false",
        "oauth_scopes = []",
      }
    ),
    true
  )
end

function random_sources.generate_terraform_fleet()
  return make_random_resource(
    [[
resource "awscc_deadline_fleet" "fleet" {
@display_name = "render"
farm_id = "farm-1"
role_arn = "arn:aws:iam::1:role/worker"
max_worker_count = 4
configuration = {
@service_managed_ec_2 = {
@instance_market_options = {
type = "spot"
}
instance_capabilities = {
@os_family = "LINUX"
cpu_architecture_type = "x86_64"
v_cpu_count = {
min = 4
}
memory_mi_b = {
min = 16384
}
accelerator_capabilities = {
count = {
min = 1
max = 1
}
selections = [
{
name = "l4"
},
]
}
}
}
}
}
]],
    false
  )
end

return random_sources
