-- Terraform source and plans, and rendering.
local VARIABLE_FORMAT = [[
variable "setting_%d" {
  description = "One of the many settings that a module of this size has, with a sentence about it."
  type        = map(object({ size = optional(number, 1), tags = list(string) }))
  default     = {}
}

]]

local BUCKET_FORMAT = [[
resource "google_storage_bucket" "data_%d" {
  for_each = { for name, setting in var.setting_1 : name => setting if setting.size > 0 }
  name     = "${var.project}-${each.key}"
  location = upper(var.region)
  labels   = merge(local.labels, { size = tostring(each.value.size) })
}

]]

local POOL_FORMAT = [[
resource "google_container_node_pool" "gpu_%d" {
  for_each = var.pools
  name     = "${each.key}-%d"
  cluster  = google_container_cluster.main.id

  autoscaling {
    total_max_node_count = lookup(each.value, "most", 4)
  }

  node_config {
    machine_type = format("g2-standard-%%d", each.value.gpus * 12)

    dynamic "guest_accelerator" {
      for_each = each.value.gpus > 0 ? [each.value.gpus] : []
      content {
        type  = "%s"
        count = guest_accelerator.value
      }
    }
  }
}

]]

local POOLS_VARIABLE =
  'variable "pools" {\n  default = { small = { gpus = 1 }, large = { gpus = 4 } }\n}\n'
local MODULE_CALL_FORMAT = 'module "pools" {\n  source = "../team-%d"\n}\n'

local function make_repeating_writer(block_format, count, gpu_type)
  return function(output)
    for i = 1, count do
      output:write(gpu_type and block_format:format(i, i, gpu_type) or block_format:format(i))
    end
  end
end

return function(bench)
  -- Writes five files per team. Every team has GPU pools, so no directory can be skipped.
  local function write_repository(file_count)
    local root
    for team = 1, file_count // 5 do
      local function write_team_file(name, writer)
        return bench.write_input(("terraform-%d/%s"):format(file_count, name:format(team)), writer)
      end
      write_team_file("team-%d/variables.tf", make_repeating_writer(VARIABLE_FORMAT, 30))
      write_team_file("team-%d/storage.tf", make_repeating_writer(BUCKET_FORMAT, 20))
      write_team_file("team-%d/gpus.tf", make_repeating_writer(POOL_FORMAT, 2, "nvidia-l4"))
      write_team_file("team-%d/pools.tf", function(output) output:write(POOLS_VARIABLE) end)
      root = write_team_file(
        "live-%d/main.tf",
        function(output) output:write(MODULE_CALL_FORMAT:format(team)) end
      ):match "(.*)/live"
    end
    return root
  end

  local function write_module(count, gpu_type)
    return bench.write_input(("terraform-%s-%d/main.tf"):format(gpu_type, count), function(output)
      output:write(POOLS_VARIABLE)
      make_repeating_writer(POOL_FORMAT, count // 2, gpu_type)(output)
    end)
  end

  local tofu = bench.external_tools.find_program "tofu" or "tofu"
  local directory = write_repository(500)
  bench.compare_commands {
    name = "check, 500 .tf files",
    accel_command = "accel check " .. directory,
    reference = {
      name = "tofu fmt -check",
      command = ("unshare -rn %s fmt -check -recursive %s"):format(tofu, directory),
    },
    max_time_ratio = 0.1,
  }
  bench.compare_commands {
    name = "check, one small .tf file",
    accel_command = "accel check " .. write_module(2, "nvidia-l4"),
    reference = bench.lua_startup_reference,
    max_time_ratio = 1.4,
  }

  local function measure_scaling(name, base_size, expected_status, make_command)
    bench.measure_scaling {
      name = name,
      base_size = base_size,
      expected_status = expected_status,
      make_command = make_command,
    }
  end
  measure_scaling(
    "check, .tf files",
    500,
    0,
    function(count) return "accel check " .. write_repository(count) end
  )
  measure_scaling(
    "check, pools in a module",
    2000,
    0,
    function(count) return "accel check " .. write_module(count, "nvidia-l4") end
  )
  measure_scaling(
    "  all invalid",
    2000,
    1,
    function(count) return "accel check " .. write_module(count, "nvidia-l5") end
  )
  measure_scaling(
    "render --to terraform",
    2000,
    0,
    function(count) return "accel render --to terraform " .. write_module(count, "nvidia-l4") end
  )

  local change_format = '{"type":"google_container_node_pool","change":{"after":{"name":"p%d","node_config":'
    .. '[{"machine_type":"g2-standard-8"}]},"after_unknown":{"node_config":[{"boot_disk":true}]}}},'
  measure_scaling("check, pools in a plan", 2000, 0, function(count)
    return "accel check "
      .. bench.write_input(("plan-%d.json"):format(count), function(output)
        output:write '{"format_version":"1.2","resource_changes":['
        make_repeating_writer(change_format, count)(output)
        output:write "{}]}"
      end)
  end)
end
