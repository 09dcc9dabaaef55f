-- `show` does the work of `check` and then summarizes each pool, so `check` is its baseline.
local AS_OF, LARGE_POOL_COUNT = "2027-01-04", 20000

return function(bench)
  local function make_command(arguments, path)
    return ("accel %s %s --as-of %s"):format(arguments, path, AS_OF)
  end

  local function make_lua_command(path)
    return ([[lua5.4 -e 'require("accel").show("%s", { as_of = "%s" })']]):format(path, AS_OF)
  end

  local function compare_with_check(name, command, path)
    local reference =
      { name = "accel check", command = make_command("check", path), expected_status = 1 }
    bench.compare_commands {
      name = name,
      accel_command = command,
      expected_status = command:find "^accel" and 1,
      reference = reference,
    }
  end

  for _, provider in ipairs { "gke", "deadline" } do
    local small_input_path, large_input_path =
      bench.generate_pools(5, provider), bench.generate_pools(LARGE_POOL_COUNT, provider)
    local name = "20,000 pools, " .. provider
    bench.compare_commands {
      name = "5 pools, " .. provider,
      accel_command = make_command("show", small_input_path),
      reference = bench.lua_startup_reference,
      max_time_ratio = 2,
    }
    compare_with_check(name, make_command("show", large_input_path), large_input_path)
    compare_with_check(
      name .. ", as JSON",
      make_command("show --format json", large_input_path),
      large_input_path
    )
    compare_with_check(name .. ", Lua", make_lua_command(large_input_path), large_input_path)
    bench.measure_scaling {
      name = provider,
      base_size = LARGE_POOL_COUNT // 10,
      expected_status = 1,
      make_command = function(count)
        return make_command("show", bench.generate_pools(count, provider))
      end,
    }
  end
  -- The node pools have zones, and so prices. A fleet has a price only with these options.
  local rate_options = "--region us-west-2 --catalog spec/fixtures/prices/rates.json"
  local fleets_path = bench.generate_pools(LARGE_POOL_COUNT, "deadline")
  compare_with_check(
    "20,000 pools, deadline, with rates",
    make_command("show " .. rate_options, fleets_path),
    fleets_path
  )
  bench.compare_commands {
    name = "explain",
    accel_command = "accel explain",
    reference = bench.lua_startup_reference,
    max_time_ratio = 2,
  }
end
