-- Runs each case file and prints accel's measurements, those of the reference programs, and their
-- ratios.
-- A file in bench/cases returns a function, which is called with the `bench` table below.
local build_directory = assert(os.getenv "ACCEL_BUILD", "run this through `make bench`")
local input_directory = build_directory .. "/inputs"

local ROW_FORMAT = "%-52s %12s  %-20s %12s %7s  %s"
local SIZE_MULTIPLIER, MAX_SCALING_RATIO = 10, 12

local bench = {
  program_directory = build_directory .. "/bench", -- where each bench/NAME.c is built
  external_tools = require "spec.support.external_tools",
  lua_startup_reference = { name = "lua5.4 -e ''", command = "lua5.4 -e ''" }, -- for small inputs
}
local target_count, missed_target_count = 0, 0

local function format_measurement(value, unit)
  return (value < 100 and "%.2f %s" or "%.0f %s"):format(value, unit)
end

---Returns the standard output of `command`. Raises if it fails.
---@param command string
---@return string
function bench.run_command(command)
  local pipe = assert(io.popen(command))
  local text = pipe:read "a"
  assert(pipe:close(), "command failed: " .. command)
  return text
end

---Reports that the case `name` was not measured.
---@param name string
---@param reason string
function bench.report_skipped(name, reason) print(("%-52s skipped: %s"):format(name, reason)) end

---Writes an input file, from a shell command's output or by a function, and returns its path.
---@param name string a relative path, which may include directories
---@param command_or_writer string|fun(output: file*)
---@return string
function bench.write_input(name, command_or_writer)
  local path = input_directory .. "/" .. name
  bench.run_command("mkdir -p " .. path:match "^(.*)/")
  if type(command_or_writer) == "string" then
    bench.run_command(("%s >%s"):format(command_or_writer, path))
  else
    local output <close> = assert(io.open(path, "wb"))
    command_or_writer(output)
  end
  return path
end

local path_by_arguments = {}

---Returns the path of a JSON file of `count` pools, generated once per run.
---@param count integer
---@param options string? space-separated options of generate.lua
---@return string
function bench.generate_pools(count, options)
  local generator_arguments = ("%d %s"):format(count, options or "gke")
  path_by_arguments[generator_arguments] = path_by_arguments[generator_arguments]
    or bench.write_input(
      generator_arguments:gsub(" ", "-") .. ".json",
      "lua5.4 bench/generate.lua " .. generator_arguments
    )
  return path_by_arguments[generator_arguments]
end

---Prints one measurement. `max_ratio` is the maximum acceptable ratio of accel's value to the
---reference's.
---@param row { name: string, accel_value: number, unit: string, max_ratio: number?, reference: { name: string, value: number }? }
function bench.report_row(row)
  local accel_text, reference = format_measurement(row.accel_value, row.unit), row.reference
  if not reference then return print(("%-52s %12s"):format(row.name, accel_text)) end
  local ratio, verdict = row.accel_value / reference.value, ""
  if row.max_ratio then
    target_count = target_count + 1
    if ratio > row.max_ratio then missed_target_count = missed_target_count + 1 end
    verdict = ("%s %g"):format(ratio > row.max_ratio and "MISSES" or "within", row.max_ratio)
  end
  local ratio_text = (ratio < 0.1 and "%.3f" or "%.2f"):format(ratio)
  print(
    ROW_FORMAT:format(
      row.name,
      accel_text,
      reference.name,
      format_measurement(reference.value, row.unit),
      ratio_text,
      verdict
    )
  )
end

local function measure_commands(...)
  local results = {}
  local lines =
    bench.run_command(bench.program_directory .. "/measure " .. table.concat({ ... }, " :: "))
  for seconds, peak_kib, status in lines:gmatch "(%S+) (%d+) (%d+)" do
    results[#results + 1] =
      { milliseconds = seconds * 1000, peak_mib = peak_kib / 1024, status = tonumber(status) }
  end
  return table.unpack(results)
end

-- A command that exits early with an error would otherwise appear fast.
local function assert_exit_status(command, result, expected_status)
  if result.status ~= (expected_status or 0) then
    error(("`%s` exited with %d, not %d"):format(command, result.status, expected_status or 0), 0)
  end
end

local function report_results(case, accel_result, reference_name, reference_result)
  local function report_metric(name, metric_key, unit, max_ratio)
    local reference = reference_result
      and { name = reference_name, value = reference_result[metric_key] }
    bench.report_row {
      name = name,
      accel_value = accel_result[metric_key],
      unit = unit,
      max_ratio = max_ratio,
      reference = reference,
    }
  end
  report_metric(case.name, "milliseconds", "ms", case.max_time_ratio)
  if case.max_memory_ratio then
    report_metric("  peak memory", "peak_mib", "MiB", case.max_memory_ratio)
  end
end

---Times accel's command as a whole process, and the reference's command if there is one.
---`expected_status` is 0 by default. A command is a program and its shell-quoted arguments, with no
---pipe or redirection.
---@param case { name: string, accel_command: string, expected_status: integer?, max_time_ratio: number?, max_memory_ratio: number?, reference: { name: string, command: string, expected_status: integer? }? }
function bench.compare_commands(case)
  local reference = case.reference
  if reference and not bench.external_tools.find_program(reference.command:match "%S+") then
    bench.report_skipped(case.name, reference.name .. " is not installed; run `make setup bench`")
    reference = nil
  end
  local accel_result, reference_result =
    measure_commands(case.accel_command, reference and reference.command)
  assert_exit_status(case.accel_command, accel_result, case.expected_status)
  if reference then
    assert_exit_status(reference.command, reference_result, reference.expected_status)
  end
  report_results(case, accel_result, reference and reference.name, reference_result)
end

-- `command_format` takes `input_path`, which has invalid pools.
function bench.compare_with_baseline(name, command_format, input_path)
  bench.compare_commands {
    name = name,
    accel_command = command_format:format(input_path),
    expected_status = 1,
    reference = {
      name = "baseline.lua",
      command = "lua5.4 bench/baseline.lua " .. input_path,
      expected_status = 1,
    },
    max_time_ratio = 0.5,
    max_memory_ratio = 0.5,
  }
end

---Like `compare_commands`, for a reference that the case has timed itself.
---@param case { name: string, accel_command: string, expected_status: integer?, max_time_ratio: number?, reference: { name: string, milliseconds: number }? }
function bench.compare_with_measurement(case)
  local accel_result = measure_commands(case.accel_command)
  assert_exit_status(case.accel_command, accel_result, case.expected_status)
  report_results(case, accel_result, case.reference and case.reference.name, case.reference)
end

---Times a command at one size and at ten times that size.
---@param case { name: string, base_size: integer, expected_status: integer?, make_command: fun(size: integer): string }
function bench.measure_scaling(case)
  local small_command, large_command =
    case.make_command(case.base_size), case.make_command(case.base_size * SIZE_MULTIPLIER)
  local large_result, small_result = measure_commands(large_command, small_command)
  assert_exit_status(large_command, large_result, case.expected_status)
  assert_exit_status(small_command, small_result, case.expected_status)
  local name = ("%s, at %d"):format(case.name, case.base_size * SIZE_MULTIPLIER)
  local scaling_case =
    { name = name, max_time_ratio = MAX_SCALING_RATIO, max_memory_ratio = MAX_SCALING_RATIO }
  report_results(scaling_case, large_result, "itself at " .. case.base_size, small_result)
end

io.stdout:setvbuf "line"
print(ROW_FORMAT:format("Case", "accel", "Peer", "", "Ratio", "Target"))
local all_succeeded = true
for _, name in ipairs(arg) do
  print("\n" .. name)
  local ok, message = pcall(function() dofile(("bench/cases/%s.lua"):format(name))(bench) end)
  if not ok then
    all_succeeded = false
    io.stderr:write(name, ": ", tostring(message), "\n")
  end
end
print(("\n%d of %d targets met"):format(target_count - missed_target_count, target_count))
os.exit(all_succeeded)
