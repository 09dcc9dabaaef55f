-- Terraform in which each of many pools reads data about all of them. Each shape has a `name` and
-- `make_files(count)`, which declares `count` pools. Only the last but one has a machine type that
-- does not support its GPU. bench/cases/terraform_growth.lua measures the same shapes.
local shapes = {}

local function get_machine_type(index, count)
  return index == count - 1 and "n1-standard-8" or "g2-standard-8"
end

-- Repeats `template`, with the pool's name for NAME and its machine type for MACHINE.
local function repeat_for_pools(count, template, separator)
  local parts = {}
  for i = 1, count do
    local replacements = { NAME = ("p%06d"):format(i), MACHINE = get_machine_type(i, count) }
    parts[i] = template:gsub("%u+", replacements)
  end
  return table.concat(parts, separator or "\n")
end

local POOL_FORMAT = [[
resource "google_container_node_pool" "gpu" {
  %s
  node_config {
    machine_type = %s
    guest_accelerator {
      type  = "nvidia-l4"
      count = 1
    }
  }
}
]]
local FOR_EACH = "for_each = local.pools\n  name = each.key"
local COUNT = 'count = length(local.pools)\n  name = "p${count.index}"'
local POOLS_TYPE =
  "map(object({ name = string, machine = string, disk_gb = optional(number, 100) }))"

local function make_pool_map(count)
  return ("{\n%s\n}"):format(
    repeat_for_pools(count, 'NAME = { name = "NAME", machine = "MACHINE" }')
  )
end

local function make_locals(count)
  return ([[
locals {
  pools    = %s
  names    = keys(local.pools)
  list     = values(local.pools)
  machines = local.list[*].machine
  maps     = [for name, pool in local.pools : { (name) = pool }]
  enabled  = true
}
]]):format(make_pool_map(count))
end

local DATA_FILE_WRITERS = {
  ["pools.yaml"] = function(count) return repeat_for_pools(count, "NAME:\n  machine: MACHINE") end,
  ["pools.json"] = function(count)
    return ("{%s}"):format(repeat_for_pools(count, '"NAME": {"machine": "MACHINE"}', ",\n"))
  end,
}

-- Adds a shape whose files are the locals, and those that `make_other_files` returns. @ in a
-- file's text stands for the locals. A data file is added if a file mentions it.
local function add_shape(name, make_other_files)
  shapes[#shapes + 1] = {
    name = name,
    make_files = function(count)
      local files, data_files = make_other_files(count), {}
      for path, text in pairs(files) do
        files[path] = text:gsub("@", function() return make_locals(count) end)
        for file_name, write in pairs(DATA_FILE_WRITERS) do
          if text:find(file_name, 1, true) then data_files[file_name] = write(count) end
        end
      end
      for file_name, text in pairs(data_files) do
        files[file_name] = text
      end
      return files
    end,
  }
  return shapes[#shapes]
end

for _, row in ipairs {
  { "yamldecode", FOR_EACH, 'yamldecode(file("${path.module}/pools.yaml"))[each.key].machine' },
  { "jsondecode", FOR_EACH, 'lookup(jsondecode(file("pools.json")), each.key, {}).machine' },
  { "keys", COUNT, "local.pools[keys(local.pools)[count.index]].machine" },
  { "values", COUNT, "element(values(local.pools), count.index).machine" },
  { "contains", FOR_EACH, 'contains(local.names, each.key) ? each.value.machine : "none"' },
  {
    "contains of keys",
    FOR_EACH,
    'contains(keys(local.pools), each.key) ? each.value.machine : ""',
  },
  { "index", FOR_EACH, "local.machines[index(local.list, each.value)]" },
  { "merge", FOR_EACH, "try(merge(local.pools, { extra = {} })[each.key].machine, null)" },
  { "merge of a list", FOR_EACH, "merge(local.maps...)[each.key].machine" },
  { "distinct", COUNT, "local.pools[distinct(flatten([local.names]))[count.index]].machine" },
  { "toset", COUNT, "local.pools[sort(toset(local.names))[count.index]].machine" },
  { "split", COUNT, 'split(",", join(",", local.machines))[count.index]' },
  { "splat", COUNT, "(local.list[*].machine)[count.index]" },
  { "conditional", FOR_EACH, '(each.key != "" ? local.pools : {})[each.key].machine' },
  { "for", FOR_EACH, "{ for pool in local.list : pool.name => pool.machine }[each.key]" },
  {
    "for with a condition",
    FOR_EACH,
    "one([for pool in local.list : pool.machine if local.enabled && pool.name == each.key])",
  },
} do
  local name, arguments, machine_type = table.unpack(row)
  add_shape(
    name,
    function() return { ["main.tf"] = "@" .. POOL_FORMAT:format(arguments, machine_type) } end
  )
end

add_shape("a literal map", function(count)
  local machine_type = make_pool_map(count) .. "[each.key].machine"
  return { ["main.tf"] = "@" .. POOL_FORMAT:format(FOR_EACH, machine_type) }
end)

add_shape("yamldecode in each block", function(count)
  local pool = POOL_FORMAT:gsub('"gpu"', '"NAME"')
    :format('name = "NAME"', 'yamldecode(file("pools.yaml")).NAME.machine')
  return { ["main.tf"] = repeat_for_pools(count, pool) }
end)

add_shape(
  "a dynamic block",
  function()
    return {
      ["main.tf"] = [[@
resource "google_container_node_pool" "gpu" {
  for_each = local.pools
  name     = each.key
  dynamic "node_config" {
    for_each = { for name, pool in local.pools : name => pool if each.key == name }
    content {
      machine_type = node_config.value.machine
      guest_accelerator {
        type  = "nvidia-l4"
        count = 1
      }
    }
  }
}
]],
    }
  end
)

add_shape("resources by key", function()
  local resource =
    'resource "terraform_data" "machine" {\nfor_each = local.pools\ninput = each.value.machine\n}\n'
  return {
    ["main.tf"] = "@"
      .. resource
      .. POOL_FORMAT:format(COUNT, "element(values(terraform_data.machine)[*].input, count.index)"),
  }
end)

local VARIABLES = ('variable "name" {}\nvariable "pools" {\n  type = %s\n}\n'):format(POOLS_TYPE)
local MODULE_CALL =
  'module "pool" {\nsource = "./pool"\nfor_each = local.pools\nname = each.key\npools = local.pools\n}\n'

add_shape(
  "module outputs by key",
  function()
    return {
      ["main.tf"] = "@"
        .. MODULE_CALL
        .. POOL_FORMAT:format(FOR_EACH, "module.pool[each.key].machine"),
      ["pool/main.tf"] = VARIABLES
        .. 'output "machine" {\nvalue = var.pools[var.name].machine\n}\n',
    }
  end
)

add_shape(
  "a typed map for each instance",
  function()
    return {
      ["main.tf"] = "@" .. MODULE_CALL,
      ["pool/main.tf"] = VARIABLES
        .. POOL_FORMAT:format("name = var.name", "var.pools[var.name].machine"),
    }
  end
)

add_shape("a typed map for each call", function(count)
  local call = 'module "NAME" {\nsource = "./pool"\nname = "NAME"\npools = local.pools\n}'
  return {
    ["main.tf"] = "@" .. repeat_for_pools(count, call),
    ["pool/main.tf"] = VARIABLES
      .. POOL_FORMAT:format("name = var.name", "var.pools[var.name].machine"),
  }
end)

add_shape(
  "locals of a module",
  function()
    return {
      ["main.tf"] = "@" .. MODULE_CALL,
      ["pool/main.tf"] = VARIABLES .. [[
variable "defaults" {
  default = { spot = false, labels = { team = "serving" } }
}
locals {
  merged   = { for name, pool in var.pools : name => merge(var.defaults, pool) }
  machines = zipmap(keys(local.merged), values(local.merged)[*].machine)
}
]] .. POOL_FORMAT:format("name = var.name", "local.machines[var.name]"),
    }
  end
)

add_shape(
  "a default of a module",
  function(count)
    return {
      ["main.tf"] = "@" .. MODULE_CALL:gsub("\npools = local.pools", ""),
      ["pool/main.tf"] = VARIABLES:gsub(
        "  type",
        "default = " .. make_pool_map(count) .. "\n  type"
      ) .. POOL_FORMAT:format("name = var.name", "var.pools[var.name].machine"),
    }
  end
)

add_shape("a sensitive map for each instance", function()
  local variable = 'variable "secrets" {\nsensitive = true\n}\n'
  local arguments = "name = var.name\nproject = var.secrets[var.name].name"
  return {
    ["main.tf"] = "@" .. MODULE_CALL:gsub("\npools", "\nsecrets = local.pools\npools"),
    ["pool/main.tf"] = VARIABLES
      .. variable
      .. POOL_FORMAT:format(arguments, "var.pools[var.name].machine"),
  }
end)

add_shape(
  "templatefile",
  function()
    return {
      ["create.tftpl"] = "gcloud container node-pools create ${keys(pools)[index]} --cluster main"
        .. " --machine-type ${values(pools)[index].machine} --accelerator type=nvidia-l4,count=1\n",
      ["main.tf"] = [[@
resource "terraform_data" "pool" {
  count = length(local.pools)
  provisioner "local-exec" {
    command = templatefile("create.tftpl", { pools = local.pools, index = count.index })
  }
}
]],
    }
  end
)

add_shape(
  "a map for a remote module",
  function()
    return {
      ["main.tf"] = "@" .. MODULE_CALL:gsub("%./pool", "example/budget/google")
        :gsub("\npools", "\nitems") .. POOL_FORMAT:format(FOR_EACH, "each.value.machine"),
    }
  end
)

add_shape("one large cluster", function(count)
  local cluster = ('resource "google_container_cluster" "main" {\nname = "main"\n%s\n}\n'):format(
    repeat_for_pools(count, 'node_pool {\nname = "inline-NAME"\n}')
  )
  local arguments = FOR_EACH .. "\n  cluster = google_container_cluster.main.id"
  return {
    ["main.tf"] = "@" .. cluster .. POOL_FORMAT:format(arguments, "each.value.machine"),
  }
end)

add_shape(
  "node_pools_labels",
  function()
    return {
      ["main.tf"] = [[@
module "gke" {
  source = "terraform-google-modules/kubernetes-engine/google"
  name   = "main"
  node_pools = [for pool in local.list : {
    name              = pool.name
    machine_type      = pool.machine
    disk_type         = "pd-balanced"
    accelerator_type  = "nvidia-l4"
    accelerator_count = 1
  }]
  node_pools_labels       = { for name in local.names : name => { team = name } }
  node_pools_taints       = { for name in local.names : name => [] }
  node_pools_tags         = { for name in local.names : name => [name] }
  node_pools_oauth_scopes = { for name in local.names : name => [] }
}
]],
    }
  end
)

add_shape("environments", function(count)
  local files = {
    ["main.tf"] = 'variable "name" {}\n'
      .. POOL_FORMAT:format("name = var.name", 'yamldecode(file("pools.yaml"))[var.name].machine'),
  }
  for name in repeat_for_pools(count, "NAME"):gmatch "%w+" do
    files[("environments/%s.tfvars"):format(name)] = ('name = "%s"\n'):format(name)
  end
  return files
end).has_file_for_each_pool =
  true

local function make_terragrunt_files(count, root_text)
  local files = {
    ["root.hcl"] = 'terraform {\nsource = "../../pool"\n}\n' .. root_text,
    ["pool/main.tf"] = 'variable "name" {}\nvariable "machine" {}\n'
      .. POOL_FORMAT:format("name = var.name", "var.machine"),
  }
  for name in repeat_for_pools(count, "NAME"):gmatch "%w+" do
    files[("live/%s/terragrunt.hcl"):format(name)] =
      'include "root" {\npath = find_in_parent_folders("root.hcl")\n}\n'
  end
  return files
end

local TERRAGRUNT_INPUTS = [[
inputs = {
  name    = basename(get_terragrunt_dir())
  machine = local.pools[basename(get_terragrunt_dir())].machine
}
]]

add_shape("Terragrunt with a data file", function(count)
  local locals = 'locals {\npools = yamldecode(file("pools.yaml"))\n}\n'
  return make_terragrunt_files(count, locals .. TERRAGRUNT_INPUTS)
end).has_file_for_each_pool =
  true

add_shape(
  "Terragrunt with a large include",
  function(count) return make_terragrunt_files(count, "@" .. TERRAGRUNT_INPUTS) end
).has_file_for_each_pool =
  true

return shapes
