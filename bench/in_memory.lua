-- Prints the minimum CPU microseconds of one way to process JSON text that is already in memory.
-- usage: lua5.4 bench/in_memory.lua decode|from_text|from_table FILE ITERATION_COUNT AS_OF
local accel = require "accel"
local cjson = require "cjson"

local BATCH_COUNT = 5
local method_name, path, iteration_count = arg[1], arg[2], tonumber(arg[3])
local options = { as_of = arg[4] }
local text = assert(io.open(path, "rb")):read "a"
local decoded = method_name == "from_table" and cjson.decode(text)

local methods = {
  decode = function() return cjson.decode(text) end,
  from_text = function() return accel.check(accel.from_text(text), options) end,
  from_table = function() return accel.check(accel.from_table(decoded), options) end,
}

local min_seconds = math.huge
for _ = 1, BATCH_COUNT do
  collectgarbage()
  local start_time = os.clock()
  for _ = 1, iteration_count do
    assert(methods[method_name]())
  end
  min_seconds = math.min(min_seconds, os.clock() - start_time)
end
print(min_seconds / iteration_count * 1e6)
