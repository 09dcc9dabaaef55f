-- `accel.check` on JSON in a Lua program's memory, beside only decoding it with lua-cjson.
local AS_OF = "2027-01-04"
local SIZES = {
  { name = "1 pool", pool_count = 1, iteration_count = 5000, unit = "us", divisor = 1 },
  { name = "10,000 pools", pool_count = 10000, iteration_count = 2, unit = "ms", divisor = 1000 },
  { name = "100,000 pools", pool_count = 100000, iteration_count = 1, unit = "ms", divisor = 1000 },
}

return function(bench)
  for _, size in ipairs(SIZES) do
    local path = bench.generate_pools(size.pool_count)
    local function measure_method(method_name)
      local command = ("lua5.4 bench/in_memory.lua %s %s %d %s"):format(
        method_name,
        path,
        size.iteration_count,
        AS_OF
      )
      return tonumber(bench.run_command(command)) / size.divisor
    end
    local reference = { name = "cjson.decode", value = measure_method "decode" }
    for _, method_name in ipairs { "from_text", "from_table" } do
      bench.report_row {
        name = ("%s, %s"):format(size.name, method_name),
        accel_value = measure_method(method_name),
        unit = size.unit,
        reference = reference,
      }
    end
  end
end
