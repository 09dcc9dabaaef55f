-- Repeated calls from one Lua or C host, beside its call of `check` on one pool with no option.
local AS_OF = "2027-01-04"
local MAX_FILE_OPTION_RATIO, MAX_FIND_RATIO = 3, 40
local LISTED_MACHINE_COUNT = 5000

local function write_machine_listing(output)
  local records = {}
  for index = 1, LISTED_MACHINE_COUNT do
    records[index] = ('{"kind": "compute#machineType", "name": "g2-standard-%d", "zone": "%s"}'):format(
      index // 50 + 1,
      ("us-east%d-a"):format(index % 50 + 1)
    )
  end
  output:write("[", table.concat(records, ",\n"), "]\n")
end

return function(bench)
  local command_by_host =
    { Lua = "lua5.4 bench/calls.lua", C = bench.program_directory .. "/calls" }

  local function measure_call(name, host, arguments, max_ratio)
    local command = ("%s %s %s"):format(command_by_host[host], AS_OF, arguments)
    local call_time, check_time = bench.run_command(command):match "(%S+)%s+(%S+)"
    bench.report_row {
      name = ("%s, from %s"):format(name, host),
      accel_value = tonumber(call_time),
      unit = "us",
      max_ratio = max_ratio,
      reference = { name = "check of one pool", value = tonumber(check_time) },
    }
  end

  measure_call(
    "check with a catalog file",
    "Lua",
    "catalog spec/fixtures/catalog/invented.json",
    MAX_FILE_OPTION_RATIO
  )
  local listing_path = bench.write_input("calls/machines.json", write_machine_listing)
  for _, host in ipairs { "Lua", "C" } do
    local name = ("check with a listing of %d machines"):format(LISTED_MACHINE_COUNT)
    measure_call(name, host, "listing " .. listing_path, MAX_FILE_OPTION_RATIO)
  end
  for _, host in ipairs { "Lua", "C" } do
    for _, query in ipairs { "memory", "cuda", "total-memory", "region", "torch" } do
      measure_call(
        ("find (%s)"):format(query),
        host,
        query,
        host == "Lua" and MAX_FIND_RATIO or nil
      )
    end
  end
end
