-- `make install`, and the exports and dependencies of the installed files.
local build = require "spec.support.build"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local function split_lines(text) return require("pl.stringx").splitlines(text) end

describe("make install", function()
  local staging_directory, prefix

  local function run_make(goal)
    local command = "make %s BUILD=%s DESTDIR=%s PREFIX=/opt/accel"
    shell.get_output(".", command:format(goal, quote(build.directory), quote(staging_directory)))
  end

  local function list_exported_symbols(file)
    local dynamic_flag = file:find "%.so$" and "--dynamic" or ""
    local command = "nm %s --extern-only --defined-only %s | awk 'NF == 3 { print $3 }' | sort"
    return split_lines(shell.get_output(prefix, command:format(dynamic_flag, file)))
  end

  before_each(function()
    staging_directory = shell.make_temp_directory()
    prefix = staging_directory .. "/opt/accel"
    run_make "install"
  end)
  after_each(function() shell.remove_tree(staging_directory) end)

  it("installs the command, the header, the libraries, the module and the man page", function()
    shell.get_output(
      prefix,
      [[
      ls bin/accel include/accel.h lib/libaccel.{a,so} lib/pkgconfig/accel.pc \
        lib/lua/5.4/accel/core.so share/lua/5.4/accel* share/man/man1/accel.1 \
        share/doc/accel/{LICENSE,NOTICE}
    ]]
    )
    assert.equal(
      "/opt/accel/lib\n",
      shell.get_output(prefix, "pkg-config --variable=libdir lib/pkgconfig/accel.pc")
    )
  end)

  it("exports all of accel.h from both libraries, and nothing else", function()
    local declared_symbols = split_lines(shell.get_output(
      prefix,
      [[
      cc -E -P include/accel.h | tr '\n' ' ' | grep -o 'visibility("default")))[^(]*' |
        grep -o 'accel_[a-z0-9_]*$' | sort
    ]]
    ))
    assert.is_true(#declared_symbols > 50)
    assert.same(declared_symbols, list_exported_symbols "lib/libaccel.so")
    assert.same(declared_symbols, list_exported_symbols "lib/libaccel.a")
  end)

  it(
    "installs a module that exports only luaopen functions, and links neither Lua nor libaccel",
    function()
      assert.same(
        { "luaopen_accel_command", "luaopen_accel_core" },
        list_exported_symbols "lib/lua/5.4/accel/core.so"
      )
      local dependencies =
        shell.get_output(prefix, "readelf -d lib/lua/5.4/accel/core.so | grep NEEDED")
      assert.matches("libcjson", dependencies)
      assert.not_matches("liblua", dependencies)
      assert.not_matches("libaccel", dependencies)
    end
  )

  it("installs a module that a Lua program can require", function()
    local script = [[
      LUA_CPATH_5_4='lib/lua/5.4/?.so' LUA_PATH_5_4='share/lua/5.4/?.lua;share/lua/5.4/?/init.lua' \
        lua5.4 -e 'print(require("accel").catalog.chips.l4.memory_gb)'
    ]]
    assert.equal("24\n", shell.get_output(prefix, script))
  end)

  -- spec/conformance/editor_spec.lua tests this with the language server.
  it("installs annotations that an editor cannot resolve as a module", function()
    local first_lines = shell.get_output(prefix, "head -qn 1 share/lua/5.4/accel/types/* | uniq")
    assert.equal("---@meta _\n", first_lines)
  end)

  it("installs libraries that a C program links through pkg-config, shared or static", function()
    local script = [[
      export PKG_CONFIG_PATH=$PWD/lib/pkgconfig
      flags() { pkg-config --define-variable=libdir=$PWD/lib --define-variable=includedir=$PWD/include "$@" accel; }
      echo '{"acceleratorType": "nvidia-l4", "acceleratorCount": "2"}' >pool.json
      %s -o shared "$host" $(flags --cflags --libs)
      LD_LIBRARY_PATH=lib ./shared pool.json 2027-01-04 >/dev/null && echo shared
      rm lib/libaccel.so*
      %s -o static "$host" $(flags --static --cflags --libs)
      ./static pool.json 2027-01-04 >/dev/null && echo static
    ]]
    local host_assignment = ("host=%s/bench/check.c\n"):format(quote(build.root))
    assert.equal(
      "shared\nstatic\n",
      shell.get_output(prefix, host_assignment .. script:format(build.cc, build.cc))
    )
  end)

  it("satisfies a host that requires release 0.1, by soname or through pkg-config", function()
    local script = [[
      PKG_CONFIG_PATH=lib/pkgconfig pkg-config --print-errors --exists 'accel >= 0.1'
      objdump -p lib/libaccel.so.0 | awk '/SONAME/ { print $2 }'
    ]]
    assert.equal("libaccel.so.0\n", shell.get_output(prefix, script))
  end)

  it("is undone by make uninstall", function()
    run_make "uninstall"
    assert.equal("", shell.get_output(staging_directory, "find . ! -type d"))
  end)
end)
