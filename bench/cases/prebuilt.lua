-- `check` with the command of this machine's release archive.
local AS_OF = "2027-01-04"

return function(bench)
  local archive_path = ("build/dist/accel-%s-linux-%s.tar.gz"):format(
    require("accel").version,
    bench.run_command("uname -m"):match "%S+"
  )
  local archive <close> = io.open(archive_path)
  if not archive then
    return bench.report_skipped("prebuilt", archive_path .. " is missing; run `make setup dist`")
  end
  local program = bench.write_input(
    "prebuilt/accel",
    ("tar -xzOf %s --wildcards '*/bin/accel'"):format(archive_path)
  )
  bench.run_command("chmod +x " .. program)
  local command_prefix = ("%s check --as-of %s "):format(program, AS_OF)

  for _, provider in ipairs { "gke", "deadline" } do
    bench.compare_commands {
      name = ("5 pools, %s, prebuilt"):format(provider),
      accel_command = command_prefix .. bench.generate_pools(5, provider),
      reference = bench.lua_startup_reference,
      max_time_ratio = 1.2,
    }
  end

  bench.compare_with_baseline(
    "100,000 pools, prebuilt",
    command_prefix .. "%s",
    bench.generate_pools(100000)
  )
end
