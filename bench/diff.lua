-- A Lua program that counts the changes. usage: lua5.4 bench/diff.lua OLD NEW AS_OF
local result = assert(require("accel").diff(arg[1], arg[2], { as_of = arg[3] }))
print(#result.changes .. " changes")
os.exit(result.ok)
