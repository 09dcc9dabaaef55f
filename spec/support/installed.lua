-- A prefix that `make install` creates once per test run, for the specs of examples and hosts.
local build = require "spec.support.build"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local installed = {}

local ENVIRONMENT = [[
export PREFIX=%s EXAMPLES=%s
export PATH="$PREFIX/bin:$PATH" PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig" CMAKE_PREFIX_PATH="$PREFIX"
export LUA_PATH_5_4="$PREFIX/share/lua/5.4/?.lua;$PREFIX/share/lua/5.4/?/init.lua;;"
export LUA_CPATH_5_4="$PREFIX/lib/lua/5.4/?.so;;"
]]

local is_installed = false

-- Returns the prefix. Specs share it, so they must not modify it.
function installed.get_prefix()
  local prefix = build.directory .. "/prefix"
  if not is_installed then
    shell.remove_tree(prefix)
    local command = "make install BUILD=%s PREFIX=%s"
    shell.get_output(build.root, command:format(quote(build.directory), quote(prefix)))
    is_installed = true
  end
  return prefix
end

local function prepend_environment(script)
  return ENVIRONMENT:format(quote(installed.get_prefix()), quote(build.root .. "/examples"))
    .. script
end

-- These are like the functions of `shell`, but `script` finds accel only in the prefix. $EXAMPLES
-- is the directory of the examples.
function installed.run(directory, script) return shell.run(directory, prepend_environment(script)) end

function installed.get_output(directory, script)
  return shell.get_output(directory, prepend_environment(script))
end

return installed
