-- Composing, checking and rendering one fleet in Lua, compared with the same fleet in jsonnet and
-- CUE.
local AS_OF, POOLS_PER_TEAM = "2027-01-04", 10

return function(bench)
  local function make_command(subcommand, pool_count)
    local command = "accel %s bench/fleet/fleet.accel.lua --as-of %s --var teams=%d"
    return command:format(subcommand, AS_OF, pool_count // POOLS_PER_TEAM)
  end

  local references = {
    { name = "jsonnet", command_format = "%s --tla-code teams=%d bench/fleet/fleet.jsonnet" },
    { name = "cue", command_format = "%s export -t teams=%d bench/fleet/fleet.cue" },
  }
  for _, pool_count in ipairs { 10, 10000 } do
    for _, reference in ipairs(references) do
      local program = bench.external_tools.find_program(reference.name) or reference.name
      local command = reference.command_format:format(program, pool_count // POOLS_PER_TEAM)
      bench.compare_commands {
        name = ("%d pools to Terraform"):format(pool_count),
        accel_command = make_command("render --to terraform", pool_count),
        reference = { name = reference.name, command = command },
        max_time_ratio = pool_count == 10000 and reference.name == "cue" and 0.125 or 0.2,
      }
    end
  end

  bench.compare_commands {
    name = "require and check one pool",
    accel_command = [[lua5.4 -e 'local a = require "accel" assert(a.check(a.gke.pool { gpu = "l4" }).ok)']],
    reference = bench.lua_startup_reference,
    max_time_ratio = 2.5,
  }
  bench.compare_commands {
    name = "check a definition of 10 pools",
    accel_command = make_command("check", 10),
    reference = bench.lua_startup_reference,
  }
  for _, subcommand in ipairs { "check", "render --to lua" } do
    bench.measure_scaling {
      name = subcommand,
      base_size = 1000,
      make_command = function(pool_count) return make_command(subcommand, pool_count) end,
    }
  end
end
