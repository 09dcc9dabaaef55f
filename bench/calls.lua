-- Prints the minimum CPU microseconds of one call from Lua, and of `accel.check` on one pool.
-- usage: lua5.4 bench/calls.lua AS_OF CALL [FILE]
local accel = require "accel"

local BATCH_COUNT, BATCH_SECONDS = 7, 0.05
local as_of, call_name, path = arg[1], arg[2], arg[3]
local pool = accel.gke.pool { name = "serve", gpu = "l4", count = 2, nodes = { max = 8 } }

local function make_call(operation, operand, options)
  options.as_of = as_of
  return function() assert(assert(operation(operand, options)).ok) end
end

local calls = {
  catalog = make_call(accel.check, pool, { catalog = path }),
  listing = make_call(accel.check, pool, { listing = path }),
  memory = make_call(accel.find, { memory = "20GiB" }, {}),
  cuda = make_call(accel.find, { memory = "20GiB", cuda = "12.8", archs = "8.0 9.0+PTX" }, {}),
  ["total-memory"] = make_call(accel.find, { total_memory = "160GiB" }, {}),
  region = make_call(accel.find, { memory = "20GiB" }, { region = "us-central1" }),
  torch = make_call(accel.find, { torch = "2.6.0+cu124" }, {}),
}

local function measure_batch(call)
  local start_time, count = os.clock(), 0
  repeat
    for _ = 1, 10 do
      call()
    end
    count = count + 10
  until os.clock() - start_time > BATCH_SECONDS
  return (os.clock() - start_time) / count * 1e6
end

local check = make_call(accel.check, pool, {})
local call_microseconds, check_microseconds = math.huge, math.huge
for _ = 1, BATCH_COUNT do
  call_microseconds = math.min(call_microseconds, measure_batch(calls[call_name]))
  collectgarbage()
  check_microseconds = math.min(check_microseconds, measure_batch(check))
end
print(call_microseconds, check_microseconds)
