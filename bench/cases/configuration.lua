-- A configuration with generic pools and whole fleets, through each interface.
local AS_OF, POOLS_PER_TEAM, PATH = "2027-01-04", 5, "bench/fleet/site.accel.lua"

return function(bench)
  local interfaces = {
    { "check, command", "accel check %s --as-of %s --var teams=%d" },
    {
      "load_config, Lua",
      [[lua5.4 -e 'assert(require("accel").load_config("%s", { as_of = "%s", vars = { teams = %d } }))']],
    },
    { "load and validate, C", bench.program_directory .. "/load %s %s %d" },
  }
  for _, interface in ipairs(interfaces) do
    local name, command_format = table.unpack(interface)
    local function make_command(pool_count)
      return command_format:format(PATH, AS_OF, pool_count // POOLS_PER_TEAM)
    end
    bench.compare_commands {
      name = name .. ", 5 pools",
      accel_command = make_command(POOLS_PER_TEAM),
      reference = bench.lua_startup_reference,
    }
    bench.measure_scaling { name = name, base_size = 1000, make_command = make_command }
  end
end
