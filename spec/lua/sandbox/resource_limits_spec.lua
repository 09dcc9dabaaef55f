local build = require "spec.support.build"
local definition = require "spec.support.definition"
local files = require "spec.support.files"
local utils = require "pl.utils"

local TIME_LIMIT_MS = 200

-- A host that checks an unbounded definition and then loads a valid one. It measures CPU time,
-- which is independent of the machine's load.
local HOST_SOURCE = [[
local accel = require "accel"
local finding = accel.check(arg[1] .. "/unbounded.lua", { time_limit = tonumber(arg[2]) }).findings[1]
local cpu_seconds = os.clock()
print(finding.rule, finding.line, cpu_seconds * 1000, #assert(accel.load(arg[1] .. "/valid.lua")))
]]

local function run_in_host(source)
  local file_contents = {
    ["host.lua"] = HOST_SOURCE,
    ["unbounded.lua"] = definition.prelude .. "\n" .. source,
    ["valid.lua"] = definition.prelude .. 'return gke.pool{ name = "a", gpu = "l4" }',
  }
  return files.with_directory(file_contents, function(directory)
    local command_template = "ulimit -t 20; %s LUA_PATH=%q LUA_CPATH=%q lua5.4 %s/host.lua %s %d"
    local memory_limit_command = build.sanitized and "" or "ulimit -v 400000;"
    local ok, _, out, err = utils.executeex(
      command_template:format(
        memory_limit_command,
        package.path,
        package.cpath,
        directory,
        directory,
        TIME_LIMIT_MS
      )
    )
    assert(ok, err)
    local rule_id, line, cpu_time_ms, pool_count = table.unpack(utils.split(out, "%s+"))
    return rule_id, tonumber(line), tonumber(cpu_time_ms), tonumber(pool_count)
  end)
end

local LONG_STRINGS_SOURCE = 'local a, b = ("x"):rep(1e6) .. 1, ("x"):rep(1e6) .. 2 '
local SPARSE_TABLE_SOURCE = "local t = {} for i = 61, 0, -1 do t[1 << i] = i end "

-- Where a case has two rules, the machine's speed determines which limit is reached first.
local TIME_LIMIT, MEMORY_LIMIT, TIME_OR_MEMORY_LIMIT =
  "time-limit", "memory-limit", "time-limit memory-limit"
local CASES = {
  { "a tight loop", TIME_LIMIT, "while true do end" },
  { "a loop of gotos", TIME_LIMIT, "::again:: goto again" },
  { "infinite tail calls", TIME_LIMIT, "local function f() return f() end f()" },
  { "infinite recursion", MEMORY_LIMIT, "local function f() return 1 + f() end f()" },
  { "recursion through C", "lua-error", 'local function f() ("a"):gsub(".", f) end f()' },
  { "a backtracking find", TIME_LIMIT, '("a"):rep(40):find(("a*"):rep(20) .. "b")' },
  {
    "a backtracking match",
    TIME_LIMIT,
    'string.match(("a"):rep(40), ("a?"):rep(40) .. ("a"):rep(40) .. "b")',
  },
  { "a backtracking gmatch", TIME_LIMIT, 'for _ in ("a"):rep(1e4):gmatch(".-.-.-b") do end' },
  { "a backtracking gsub", TIME_LIMIT, '("a"):rep(1e4):gsub(".-.-.-b", "")' },
  { "a pattern with a huge set", TIME_LIMIT, '("a"):rep(1e6):find("[" .. ("b"):rep(1e6) .. "]")' },
  { "unbalanced brackets", TIME_LIMIT, '("("):rep(1e6):find("%b()")' },
  { "a replacement that adds nothing", TIME_LIMIT, '("a"):rep(1e6):gsub("(b?)", ("%1"):rep(4e5))' },
  {
    "plain finds in a megabyte",
    TIME_LIMIT,
    LONG_STRINGS_SOURCE .. 'a = a .. "x" while true do a:find(b:sub(5e5), 1, true) end',
  },
  {
    "string methods under an empty _ENV",
    TIME_LIMIT,
    'local _ENV = {} ; ("a"):rep(40):find(("a*"):rep(20) .. "b")',
  },
  { "repeating an empty string", TIME_LIMIT, 'while true do string.rep("", 1 << 62) end' },
  { "repeating a non-empty string", MEMORY_LIMIT, 'string.rep("x", 1 << 30)' },
  { "doubling a string", MEMORY_LIMIT, 'local s = "x" while true do s = s .. s end' },
  { "a huge move", MEMORY_LIMIT, "table.move({}, 1, 1 << 62, 2)" },
  { "moves in a loop", TIME_LIMIT, "while true do table.move({}, 1, 500000, 2) end" },
  {
    "concat over a C __index",
    "lua-error",
    'table.concat(setmetatable({}, { __index = type }), "", 1, 1 << 62)',
  },
  { "concat over a message", "lua-error", 'table.concat(gke.AcceleratorConfig(), "", 1, 1 << 62)' },
  {
    "insert with a huge __len",
    "lua-error",
    "table.insert(setmetatable({}, { __len = function() return 1 << 62 end }), 1, 0)",
  },
  { "insert into a sparse table", MEMORY_LIMIT, SPARSE_TABLE_SOURCE .. "table.insert(t, 1, 0)" },
  { "remove from a sparse table", MEMORY_LIMIT, SPARSE_TABLE_SOURCE .. "table.remove(t, 1)" },
  { "sorting a sparse table", MEMORY_LIMIT, SPARSE_TABLE_SOURCE .. "table.sort(t)" },
  {
    "sorting long strings",
    TIME_LIMIT,
    LONG_STRINGS_SOURCE
      .. "local t = {} for i = 1, 60000 do t[i] = i % 2 == 0 and a or b end table.sort(t)",
  },
  { "ordering long strings", TIME_LIMIT, LONG_STRINGS_SOURCE .. "while a < b do end" },
  {
    "ordering long strings of NULs",
    TIME_LIMIT,
    'local a = ("\\0"):rep(1e6) local b = a .. 1 while a < b do end',
  },
  { "comparing long strings", TIME_LIMIT, LONG_STRINGS_SOURCE .. "while a ~= b do end" },
  {
    "joining long strings",
    TIME_LIMIT,
    'local a = ("x"):rep(5e5) while true do local _ = a .. a end',
  },
  {
    "concat in a loop",
    TIME_LIMIT,
    'local t = {} for i = 1, 500000 do t[i] = "" end while true do table.concat(t) end',
  },
  { "collecting in a loop", "lua-error", "while true do collectgarbage() end" },
  {
    "garbage with a nearly full heap",
    TIME_OR_MEMORY_LIMIT,
    'local t = {} for i = 1, 60 do t[i] = ("x"):rep(1e6) end '
      .. 'while true do local _ = ("y"):rep(1e6) end',
  },
  {
    "a looping __gc",
    "lua-error",
    "setmetatable({}, { __gc = function() while true do end end })",
  },
  {
    "a looping __close",
    "lua-error",
    "local _ <close> = setmetatable({}, { __close = function() while true do end end })",
  },
  { "a looping xpcall handler", "lua-error", "xpcall(error, function() while true do end end)" },
  {
    "pcall catching the limit error",
    "lua-error",
    "while true do pcall(function() while true do end end) end",
  },
  { "a coroutine", "lua-error", "coroutine.wrap(function() while true do end end)()" },
  {
    "colliding integer keys",
    TIME_OR_MEMORY_LIMIT,
    "local t = {} for i = 1, 131073 do t[i * 262143] = 1 end",
  },
  {
    "keys that collide only once the table grows",
    TIME_OR_MEMORY_LIMIT,
    "while true do local t = {} for i = 1, 32768 do t[i * 32767] = 1 end end",
  },
  { "an unbounded list", TIME_OR_MEMORY_LIMIT, "local t = {} while true do t[#t + 1] = 1 end" },
  { "unbounded tables", TIME_OR_MEMORY_LIMIT, "local t while true do t = { t } end" },
  {
    "unbounded pools",
    TIME_OR_MEMORY_LIMIT,
    'local t while true do t = { t, gke.pool{ gpu = "l4" } } end',
  },
  {
    "unbounded messages",
    TIME_OR_MEMORY_LIMIT,
    "local t while true do t = { t, gke.AcceleratorConfig() } end",
  },
  { "unbounded policies", TIME_OR_MEMORY_LIMIT, 'while true do accel.policy("p", print) end' },
  {
    "a policy that loops",
    TIME_LIMIT,
    'accel.policy("p", function() while true do end end) return gke.pool{ gpu = "l4" }',
  },
  {
    "a huge matrix",
    TIME_LIMIT,
    "local n = { 1, 2, 3, 4, 5, 6, 7, 8, 9 } "
      .. "accel.matrix({ a = n, b = n, c = n, d = n, e = n, f = n, g = n, h = n, i = n }, "
      .. "function() end)",
  },
  { "accel.find in a loop", TIME_LIMIT, 'while true do accel.find{ memory = "1GiB" } end' },
  {
    "iterating with next",
    TIME_LIMIT,
    'local t = {} for i = 1, 30000 do t["k" .. i] = 1 end for _ in next, t do end',
  },
  { "slow compiling", TIME_LIMIT, "local a a = a" .. (" or a"):rep(800000) },
  {
    "a doubled list of pools",
    "result-limit time-limit",
    'local t = gke.pool{ gpu = "l4" } for _ = 1, 60 do t = { t, t } end\nreturn t',
    expected_line = 3,
  },
  {
    "a doubled empty list",
    "result-limit time-limit",
    "local t = {} for _ = 1, 60 do t = { t, t } end\nreturn t",
    expected_line = 3,
  },
  {
    "doubled meta",
    "result-limit time-limit",
    "local t = {} for _ = 1, 60 do t = { t, t } end gke.pool{ meta = t }",
  },
  {
    "one long string many times",
    "result-limit time-limit",
    'local s, t = ("x"):rep(1e6), {} for i = 1, 1e4 do t[i] = s end gke.pool{ meta = t }',
  },
  { "a list that contains itself", "limit", "local t = {} t[1] = t\nreturn t", expected_line = 3 },
  { "meta that contains itself", "limit", "local t = {} t.t = t gke.pool{ meta = t }" },
  { "a pool that contains itself", "limit", "local p = gke.pool{} p.meta = p p:with{}" },
}

describe("a definition that exceeds a resource limit", function()
  for _, case in ipairs(CASES) do
    local description, allowed_rule_ids, source = table.unpack(case)
    it("is stopped, and the host loads again: " .. description, function()
      local rule_id, line, cpu_time_ms, pool_count =
        run_in_host(source:match "^%(" and "local _ = " .. source or source)
      assert.truthy((" " .. allowed_rule_ids .. " "):find(" " .. rule_id .. " ", 1, true), rule_id)
      assert.equal(case.expected_line or 2, line)
      if not build.sanitized then
        assert.is_true(cpu_time_ms < 2 * TIME_LIMIT_MS, cpu_time_ms .. " ms")
      end
      assert.equal(1, pool_count)
    end)

    if allowed_rule_ids:find "^result%-limit" then
      it("reports the limit that it reaches first: " .. description, function()
        local function get_rule_id(options) return definition.get_only_finding(source, options).rule end
        assert.equal("result-limit", get_rule_id { time_limit = 600000 })
        assert.equal("time-limit", get_rule_id { time_limit = 20, result_limit = 1 << 40 })
      end)
    end
  end
end)
