-- Runs the probe's specs cross-compiled and emulated, since Jetson and Grace machines are aarch64.
-- Clang compiles them, since Debian's cross GCC predates C23.
local build = require "spec.support.build"
local external_tools = require "spec.support.external_tools"
local shell = require "spec.support.shell"

local CROSS_TEST_SCRIPT = [[
  cross=aarch64-linux-gnu
  libraries=$ROOT/usr/lib/$cross
  make --silent probe-programs BUILD="$OUT/cross" CFLAGS="-O1 -Werror" \
    CC="clang-22 --target=$cross" LD=$cross-ld AR=$cross-ar OBJCOPY=$cross-objcopy \
    CPPFLAGS="-I$ROOT/usr/include -I$ROOT/usr/include/$cross" LUA_CFLAGS="-I$ROOT/usr/include/lua5.4" \
    LDFLAGS="-L$libraries -Wl,-rpath,$libraries" LUA_LIBS=-llua5.4
  mkdir -p "$OUT/bin" "$OUT/spec/probe"
  ln -sf "$OUT"/cross/spec/probe/{old,new} "$OUT/spec/probe"
  for program in bin/accel spec/probe/host; do
    printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/%s "%s" "$@"\n' $cross "$OUT/cross/$program" >"$OUT/$program"
    chmod +x "$OUT/$program"
  done
  "$OUT/bin/accel" probe --format json || true
  ACCEL_BUILD=$OUT busted --exclude-tags=native spec/probe spec/conformance/probe_captures_spec.lua
]]

describe("on aarch64", function()
  local sysroot = external_tools.find_directory "arm64"
  if
    not (
      sysroot
      and external_tools.find_program "qemu-aarch64"
      and external_tools.find_program "clang-22"
    )
  then
    return pending "the probe: run `make setup conformance`"
  end

  it("the probe passes its specs", function()
    local output = shell.get_output(
      ".",
      ("ROOT=%q OUT=%q\n%s"):format(sysroot, build.directory .. "/aarch64", CROSS_TEST_SCRIPT)
    )
    assert.matches('"cpu": ?"aarch64"', output)
    assert.matches("%d%d+ successes / 0 failures / 0 errors", output)
  end)
end)
