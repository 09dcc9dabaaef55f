-- `check` on the providers' JSON, through the CLI, Lua and C.
local AS_OF, LARGE_POOL_COUNT = "2027-01-04", 100000

return function(bench)
  local cli_format = ("accel check --as-of %s %%s"):format(AS_OF)
  local interfaces = {
    { name = "command", command_format = cli_format, small_input_max_ratio = 1.4 },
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

  for _, interface in ipairs(interfaces) do
    for _, provider in ipairs { "gke", "deadline" } do
      bench.compare_commands {
        name = ("5 pools, %s, %s"):format(provider, interface.name),
        accel_command = interface.command_format:format(bench.generate_pools(5, provider)),
        reference = bench.lua_startup_reference,
        max_time_ratio = interface.small_input_max_ratio,
      }
    end
    bench.compare_with_baseline(
      "100,000 pools, " .. interface.name,
      interface.command_format,
      bench.generate_pools(LARGE_POOL_COUNT)
    )
  end

  for _, variant in ipairs {
    { label = "indented", options = "indented" },
    { label = "reversed", options = "descending_keys" },
    { label = "described indented", options = "server_fields indented" },
    { label = "deadline", options = "deadline" },
  } do
    bench.compare_with_baseline(
      "100,000 pools, " .. variant.label,
      cli_format,
      bench.generate_pools(LARGE_POOL_COUNT, variant.options)
    )
  end

  local function measure_scaling(interface, variant)
    bench.measure_scaling {
      name = ("%s, %s"):format(variant, interface.name),
      base_size = LARGE_POOL_COUNT // 10,
      expected_status = 1,
      make_command = function(count)
        return interface.command_format:format(bench.generate_pools(count, variant))
      end,
    }
  end
  measure_scaling(interfaces[1], "gke")
  measure_scaling(interfaces[1], "deadline invalid")
  for _, interface in ipairs(interfaces) do
    measure_scaling(interface, "gke invalid")
  end
end
