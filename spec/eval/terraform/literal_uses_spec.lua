-- Fixes of the literals that reach a pool through Terraform's references.
local marked_fix = require "spec.support.marked_fix"

local GPU = '«"l4"→"nvidia-l4"»'

local function make_pool(gpu, arguments, name)
  return ([[
resource "google_container_node_pool" "%s" {
  %s
  node_config {
    machine_type = "g2-standard-8"
    guest_accelerator {
      type  = %s
      count = 1
    }
  }
}
]]):format(name or "a", arguments or "", gpu)
end

local function make_module_call(node_pools)
  return ('module "a" {\n  source = "%s"\n  node_pools = %s\n}\n'):format(
    "terraform-google-modules/kubernetes-engine/google",
    node_pools
  )
end

local LOCAL = ("locals { gpu = %s }\n"):format(GPU)
local LOCAL_POOL = LOCAL .. make_pool "local.gpu"
local VARIABLE_POOL = 'variable "gpu" {}\n' .. make_pool "var.gpu"
local POOL_MAP = ([[
locals {
  pools = { a = { gpu = %s, name = "a" }, b = { gpu = "nvidia-l4", name = "b" } }
}
]]):format(GPU)
local FLEET = [[
resource "awscc_deadline_fleet" "a" {
  configuration = { service_managed_ec_2 = { instance_capabilities = {
    accelerator_capabilities = { selections = [{ name = local.gpu }] }
  } } }
}
]]
local TERRAGRUNT_SOURCE = 'terraform { source = "../m" }\n'

describe(
  "the fix of",
  function()
    marked_fix.define_tests(it, { file_name = "a.tf", rule = "gke-unknown-gpu" }, {
      { "a local", "safe", LOCAL_POOL },
      { "a local of two pools", "safe", LOCAL_POOL .. make_pool("local.gpu", nil, "b") },
      {
        "a default",
        "safe",
        ('variable "gpu" { default = %s }\n'):format(GPU) .. make_pool "var.gpu",
      },
      {
        "an optional attribute's default",
        "safe",
        ('variable "pool" {\n  type = object({ gpu = optional(string, %s) })\n  default = {}\n}\n'):format(
          GPU
        ) .. make_pool "var.pool.gpu",
      },
      {
        "a variable file",
        "safe",
        { ["a.tf"] = VARIABLE_POOL, ["terraform.tfvars"] = "gpu = " .. GPU },
      },
      {
        "a variable file in JSON",
        "safe",
        { ["a.tf"] = VARIABLE_POOL, ["terraform.tfvars.json"] = ('{"gpu": %s}'):format(GPU) },
      },
      {
        "one of two environments",
        "safe",
        {
          ["a.tf"] = VARIABLE_POOL,
          ["dev.tfvars"] = 'gpu = "nvidia-l4"',
          ["prod.tfvars"] = "gpu = " .. GPU,
        },
      },
      {
        "a variable file outside the module",
        "unsafe",
        { ["m/a.tf"] = VARIABLE_POOL, ["common.tfvars"] = "gpu = " .. GPU },
        options = { "--var-file", "common.tfvars" },
      },
      {
        "a module's argument",
        "safe",
        {
          ["a.tf"] = ('module "a" {\n  source = "./m"\n  gpu = %s\n}\n'):format(GPU),
          ["m/a.tf"] = VARIABLE_POOL,
        },
      },
      {
        "a module's argument that it also outputs",
        "unsafe",
        {
          ["a.tf"] = ('module "a" {\n  source = "./m"\n  gpu = %s\n}\n'):format(GPU),
          ["m/a.tf"] = VARIABLE_POOL .. 'output "gpu" { value = var.gpu }\n',
        },
      },
      {
        "a literal in a module that is called twice",
        "safe",
        {
          ["a.tf"] = 'module "a" { source = "./m" }\nmodule "b" { source = "./m" }\n',
          ["m/a.tf"] = make_pool(GPU),
        },
      },
      { "a literal in a resource with count", "safe", make_pool(GPU, "count = 2") },
      {
        "a member of a for_each map",
        "safe",
        POOL_MAP .. make_pool("each.value.gpu", "for_each = local.pools\n  name = each.value.name"),
      },
      {
        "a member that lookup reads after a for expression",
        "safe",
        POOL_MAP .. make_pool(
          'lookup(each.value, "gpu", null)',
          "for_each = { for p in values(local.pools) : p.name => p if p.gpu != null }"
        ),
      },
      {
        "a dynamic block's collection",
        "safe",
        ([[
resource "google_container_node_pool" "a" {
  node_config {
    machine_type = "g2-standard-8"
    dynamic "guest_accelerator" {
      for_each = [{ type = %s }]
      iterator = gpu
      content {
        type  = gpu.value.type
        count = 1
      }
    }
  }
}
]]):format(GPU),
      },
      { "an argument of coalesce", "safe", make_pool(("coalesce(null, %s)"):format(GPU)) },
      {
        "the result of a for expression",
        "safe",
        make_module_call(
          ('[for n in ["a", "b"] : { name = n, accelerator_type = %s, accelerator_count = 1 }]'):format(
            GPU
          )
        ),
      },
      {
        "a Terragrunt input",
        "safe",
        {
          ["m/a.tf"] = VARIABLE_POOL,
          ["unit/terragrunt.hcl"] = TERRAGRUNT_SOURCE .. ("inputs = { gpu = %s }\n"):format(GPU),
        },
      },
      {
        "a Terragrunt local that two inputs use",
        "unsafe",
        {
          ["m/a.tf"] = 'variable "name" {}\nvariable "gpu" {}\n'
            .. make_pool("var.gpu", "name = var.name"),
          ["unit/terragrunt.hcl"] = TERRAGRUNT_SOURCE
            .. LOCAL
            .. "inputs = { gpu = local.gpu, name = local.gpu }\n",
        },
      },
      {
        "an included Terragrunt input",
        "unsafe",
        {
          ["m/a.tf"] = VARIABLE_POOL,
          ["root.hcl"] = ("inputs = { gpu = %s }\n"):format(GPU),
          ["unit/terragrunt.hcl"] = TERRAGRUNT_SOURCE
            .. 'include "root" { path = "../root.hcl" }\n',
        },
      },
      {
        "a value in a data file",
        "unsafe",
        {
          ["a.tf"] = make_pool 'yamldecode(file("${path.module}/values.yaml")).gpu',
          ["values.yaml"] = "gpu: «l4→nvidia-l4»\n",
        },
      },
      { "a local that a fleet needs unchanged", "unsafe", LOCAL_POOL .. FLEET },
      { "a local in a name", "unsafe", LOCAL .. make_pool("local.gpu", 'name = "p-${local.gpu}"') },
      {
        "a local of a resource that is not a pool",
        "unsafe",
        LOCAL_POOL .. 'resource "google_storage_bucket" "a" { labels = { gpu = local.gpu } }\n',
      },
      {
        "a local of a data source",
        "unsafe",
        LOCAL_POOL .. 'data "external" "a" { query = { gpu = local.gpu } }\n',
      },
      {
        "a local in a branch that is not selected",
        "unsafe",
        LOCAL .. make_pool("local.gpu", 'name = true ? "a" : local.gpu'),
      },
      {
        "a look-up key",
        "unsafe",
        LOCAL .. make_pool("local.gpu", 'name = lookup({ l4 = "a" }, local.gpu, "b")'),
      },
      { "a for_each key", "unsafe", make_pool("each.key", ("for_each = toset([%s])"):format(GPU)) },
      {
        "an element of a set variable",
        "unsafe",
        ('variable "gpus" {\n  type = set(string)\n  default = [%s]\n}\n'):format(GPU)
          .. make_pool("each.value", "for_each = var.gpus"),
      },
      {
        "a member of a map that is also encoded",
        "unsafe",
        POOL_MAP .. make_pool(
          "each.value.gpu",
          "for_each = local.pools\n  name = md5(jsonencode(each.value))"
        ),
      },
      {
        "a variable with a validation",
        "unsafe",
        ('variable "gpu" {\n  default = %s\n  validation { condition = var.gpu == "l4" }\n}\n'):format(
          GPU
        ) .. make_pool "var.gpu",
      },
      {
        "a value that a for expression compares",
        "unsafe",
        make_module_call(
          ('[for p in [{ accelerator_type = %s, accelerator_count = 1 }] : p if p.accelerator_type != "t4"]'):format(
            GPU
          )
        ),
      },
      {
        "a local that is safe for only one pool's machine",
        "unsafe",
        LOCAL_POOL .. make_pool("local.gpu", nil, "b"):gsub("g2%-standard%-8", "a2-highgpu-1g"),
      },
      {
        "a sensitive variable",
        "none",
        'variable "gpu" {\n  default = "l4"\n  sensitive = true\n}\n' .. make_pool "var.gpu",
      },
      { "a variable of the command line", "none", VARIABLE_POOL, options = { "--var", "gpu=l4" } },
      {
        "a local that a function changes",
        "none",
        'locals { gpu = "L4" }\n' .. make_pool "lower(local.gpu)",
      },
      {
        "a plan",
        "none",
        [[{"format_version": "1.2", "resource_changes": [{"address": "google_container_node_pool.a",
"mode": "managed", "type": "google_container_node_pool", "change": {"actions": ["create"], "after":
{"node_config": [{"machine_type": "g2-standard-8", "guest_accelerator": [{"type": "l4", "count": 1}]}]}}}]}]],
        file_name = "plan.json",
      },
    })
  end
)
