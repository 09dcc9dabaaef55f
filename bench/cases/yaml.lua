-- `check` and `render` on YAML and shell scripts.
local pools = require "bench.pools"
local convert = require "spec.support.convert"

local AS_OF, LARGE_POOL_COUNT = "2027-01-04", 100000

local function format_document(value) return "---\n" .. convert.to_yaml(value) end

local function format_fleet(index, is_invalid)
  local resource = convert.to_fleet_resource(pools.make_deadline_fleet(index, is_invalid))
  return convert.to_yaml({ ["Fleet" .. index] = resource }, "  ")
end

local function make_gke_formatter(serialize)
  return function(index, is_invalid) return serialize(pools.make_gke_pool(index, is_invalid)) end
end

local INPUT_FORMATS = {
  cluster = {
    header = "nodePools:\n",
    format_pool = make_gke_formatter(function(pool) return convert.to_yaml { pool } end),
  },
  list = {
    format_pool = function(index, is_invalid)
      return format_document(pools.make_gke_pool_with_server_fields(index, is_invalid))
    end,
  },
  kubernetes = {
    format_pool = make_gke_formatter(
      function(pool) return format_document(convert.to_config_connector(pool)) end
    ),
  },
  cloudformation = { header = "Resources:\n", format_pool = format_fleet },
  gcloud = {
    extension = "sh",
    format_pool = make_gke_formatter(
      function(pool) return convert.to_gcloud(pool, "node-pools") end
    ),
  },
}

-- Pools repeat with this period, since generating them takes longer than checking them.
local DISTINCT_POOL_COUNT = 2000

return function(bench)
  local path_by_file_name = {}
  local function write_input(format_name, count, invalid_interval)
    local input_format, cached_pool_texts = INPUT_FORMATS[format_name], {}
    local file = ("yaml/%s-%d-%d.%s"):format(
      format_name,
      count,
      invalid_interval or 0,
      input_format.extension or "yaml"
    )
    path_by_file_name[file] = path_by_file_name[file]
      or bench.write_input(file, function(output)
        output:write(input_format.header or "")
        for index = 1, count do
          local cache_index = index % DISTINCT_POOL_COUNT
          cached_pool_texts[cache_index] = cached_pool_texts[cache_index]
            or input_format.format_pool(index, invalid_interval and index % invalid_interval == 0)
          -- The fleets of one template need distinct logical ids and names.
          output:write((cached_pool_texts[cache_index]:gsub("([Ff]leet%-?)%d+", "%1" .. index)))
        end
      end)
    return path_by_file_name[file]
  end

  local check_format = ("accel check --as-of %s %%s"):format(AS_OF)
  local interfaces = {
    { name = "command", command_format = check_format, small_input_max_ratio = 1.4 },
    {
      name = "Lua",
      command_format = "lua5.4 bench/check.lua %s " .. AS_OF,
      small_input_max_ratio = 2.5,
    },
    {
      name = "C",
      command_format = bench.program_directory .. "/check %s " .. AS_OF,
      small_input_max_ratio = 2,
    },
  }

  local function compare_with_libyaml(format_name, count, interface)
    local file = write_input(format_name, count, 100)
    bench.compare_commands {
      name = ("%d pools, %s YAML, %s"):format(count, format_name, interface.name),
      accel_command = interface.command_format:format(file),
      expected_status = 1,
      reference = {
        name = "libyaml's events",
        command = bench.program_directory .. "/yaml_events " .. file,
      },
      max_time_ratio = 1.5,
    }
  end

  for _, interface in ipairs(interfaces) do
    for _, format_name in ipairs { "kubernetes", "cloudformation", "gcloud" } do
      bench.compare_commands {
        name = ("5 pools, %s, %s"):format(format_name, interface.name),
        accel_command = interface.command_format:format(write_input(format_name, 5)),
        reference = bench.lua_startup_reference,
        max_time_ratio = interface.small_input_max_ratio,
      }
    end
    compare_with_libyaml("cluster", LARGE_POOL_COUNT, interface)
  end
  for _, format_name in ipairs { "list", "kubernetes", "cloudformation" } do
    compare_with_libyaml(format_name, LARGE_POOL_COUNT // 10, interfaces[1])
  end

  for _, format_name in ipairs { "cluster", "kubernetes", "cloudformation", "gcloud" } do
    bench.measure_scaling {
      name = format_name .. ", all invalid",
      base_size = LARGE_POOL_COUNT // 100,
      expected_status = 1,
      make_command = function(count) return check_format:format(write_input(format_name, count, 1)) end,
    }
  end

  for _, case in ipairs {
    { dialect = "cloudformation", source_format = "cloudformation" },
    { dialect = "config-connector", source_format = "kubernetes" },
    { dialect = "pod", source_format = "kubernetes" },
    { dialect = "gcloud", source_format = "gcloud" },
  } do
    local render_format = ("accel render --as-of %s --to %s %%s"):format(AS_OF, case.dialect)
    bench.measure_scaling {
      name = "render --to " .. case.dialect,
      base_size = DISTINCT_POOL_COUNT // 10,
      make_command = function(count)
        return render_format:format(write_input(case.source_format, count))
      end,
    }
  end
end
