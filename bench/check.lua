-- A Lua program that checks a file. usage: lua5.4 bench/check.lua FILE AS_OF
local result = assert(require("accel").check(arg[1], { as_of = arg[2] }))
for _, finding in ipairs(result.findings) do
  print(finding.pool, finding.rule)
end
os.exit(result.ok)
