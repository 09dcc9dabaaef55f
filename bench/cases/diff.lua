-- `diff` through the CLI, Lua and C, against `check` of the new version through the same interface.
local AS_OF, LARGE_POOL_COUNT, MAX_CHECK_RATIO = "2027-01-04", 100000, 3

return function(bench)
  -- The generator writes one pool on each line.
  local function write_changed_pools(count, change_interval)
    local old_path = bench.generate_pools(count)
    local name = ("diff/%d-every-%d.json"):format(count, change_interval)
    return old_path,
      bench.write_input(name, function(output)
        local line_number = 0
        for line in io.lines(old_path, "L") do
          local is_changed = line_number % change_interval == 0
          output:write((is_changed and line:gsub('"diskSizeGb":100', '"diskSizeGb":200') or line))
          line_number = line_number + 1
        end
      end)
  end

  for _, interface in ipairs {
    { name = "command", command_format = "accel %s %s --as-of " .. AS_OF },
    { name = "Lua", command_format = "lua5.4 bench/%s.lua %s " .. AS_OF },
    {
      name = "C",
      command_format = bench.program_directory .. "/%s %s " .. AS_OF,
      diff_program = "compare diff",
    },
  } do
    local function make_diff_command(old_path, new_path)
      return interface.command_format:format(
        interface.diff_program or "diff",
        old_path .. " " .. new_path
      )
    end
    for _, case in ipairs {
      { label = "5 pools, 1 changed", count = 5, change_interval = 5, status = 0 },
      { label = "100,000 pools, 100 changed", change_interval = 1000 },
      { label = "100,000 pools, all changed", change_interval = 1 },
    } do
      local old_path, new_path =
        write_changed_pools(case.count or LARGE_POOL_COUNT, case.change_interval)
      bench.compare_commands {
        name = ("%s, %s"):format(case.label, interface.name),
        accel_command = make_diff_command(old_path, new_path),
        expected_status = case.status or 1,
        reference = {
          name = "check",
          command = interface.command_format:format("check", new_path),
          expected_status = case.status or 1,
        },
        max_time_ratio = MAX_CHECK_RATIO,
      }
    end
    bench.measure_scaling {
      name = "all changed, " .. interface.name,
      base_size = LARGE_POOL_COUNT // 10,
      expected_status = 1,
      make_command = function(count) return make_diff_command(write_changed_pools(count, 1)) end,
    }
  end
end
