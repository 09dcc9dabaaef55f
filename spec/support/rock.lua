-- Runs LuaRocks with no network, on a copy of the sources.
local assert = require "luassert"
local build = require "spec.support.build"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local SOURCE_PATHS =
  "Makefile LICENSE accel-dev-1.rockspec bin csrc data docs examples lua mk tools"

local rock = { UNSET_LUA_PATHS = "unset LUA_PATH_5_4 LUA_CPATH_5_4 LUA_PATH LUA_CPATH\n" }

-- Writes `accel/` to `directory`.
function rock.copy_sources(directory)
  shell.get_output(
    ".",
    ("mkdir %s/accel; cp -R %s %s/accel"):format(directory, SOURCE_PATHS, directory)
  )
end

function rock.run_luarocks(directory, subdirectory, arguments)
  shell.get_output(directory, "echo 'rocks_servers = {}' >config.lua")
  local network_isolation = shell.run(".", "unshare -n true") and "unshare -n" or ""
  local command = "LUAROCKS_CONFIG=%s/config.lua %s luarocks --lua-version 5.4 %s CFLAGS=-O0"
  return shell.get_output(
    directory .. "/" .. subdirectory,
    rock.UNSET_LUA_PATHS .. command:format(directory, network_isolation, arguments)
  )
end

local USAGE_SCRIPT = [[
  mkdir -p elsewhere && cd elsewhere
  cp "$root/examples/farm.accel.lua" .
  echo '{"acceleratorType": "nvidia-l4", "acceleratorCount": "3"}' >wrong.json
  ../TREE/bin/accel check --as-of 2027-01-04 farm.accel.lua >/dev/null
  ../TREE/bin/accel check --as-of 2027-01-04 wrong.json >/dev/null || echo "exit $?"
  eval "$(luarocks --lua-version 5.4 --tree ../TREE path)"
  lua5.4 -e 'local accel = require "accel"
    print(accel.check(accel.gke.pool { gpu = "l4", count = 2 }).ok)
    print(accel.check(accel.gke.pool { gpu = "l4", count = 3 }).ok)
    print(package.searchpath("accel.core", package.cpath):match "TREE.*")'
  cmp "$root/docs/NOTICE" $(find ../TREE -name NOTICE)
  diff -r "$root/lua/accel/types" ../TREE/share/lua/5.4/accel/types
]]

-- Uses the command and the module of `tree`, a subdirectory of `directory`, from another directory.
function rock.assert_installation_works(directory, tree)
  local setup_script = ("%sroot=%s\n"):format(rock.UNSET_LUA_PATHS, quote(build.root))
  assert.equal(
    ("exit 1\ntrue\nfalse\n%s/lib/lua/5.4/accel/core.so\n"):format(tree),
    shell.get_output(directory, setup_script .. USAGE_SCRIPT:gsub("TREE", tree))
  )
end

return rock
