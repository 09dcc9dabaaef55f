-- Hosts that were compiled against the released accel.h, with today's shared library.
local build = require "spec.support.build"
local files = require "spec.support.files"
local installed = require "spec.support.installed"
local quote = require("pl.utils").quote_arg

local BUILD_SCRIPT = [[
git -C %s archive f95b741 csrc/include examples | tar -x
for name in host dispatcher; do
  %s -std=gnu23 -Icsrc/include -o $name examples/$name.c -L"$PREFIX/lib" -Wl,-rpath,"$PREFIX/lib" -laccel
done
]]

local DEFINITION = [[
local accel = require "accel"
return {
  accel.gke.pool { name = "train", gpu = "a100-80gb", count = 8, meta = { cost = 40 } },
  accel.gke.pool { name = "serve", gpu = "l4", count = %d, nodes = { max = 6 }, meta = { cost = 1 } },
}
]]

it("the released examples load, report findings and fit with today's library", function()
  local definitions = { ["good.lua"] = DEFINITION:format(1), ["bad.lua"] = DEFINITION:format(3) }
  files.with_directory(definitions, function(directory)
    installed.get_output(directory, BUILD_SCRIPT:format(quote(build.root), build.cc))
    assert.equal(
      "train: GKE, 8 x a100-80gb, up to 0 machines\nserve: GKE, 1 x l4, up to 6 machines\n",
      installed.get_output(directory, "./host good.lua 2027-01-04 2>/dev/null")
    )
    local ok, output = installed.run(directory, "./host bad.lua 2027-01-04")
    assert.is_false(ok)
    assert.matches("bad.lua:4: error.*gke%-gpu%-count", output)
    local script =
      "printf 'a memory=8GiB\\nb count=8\\n' | ./dispatcher good.lua 2027-01-04 2>/dev/null"
    assert.equal("a -> serve\nb -> train\n", installed.get_output(directory, script))
  end)
end)

-- That release's symbols have no versions, so a binary linked against it needs only their names.
it("libaccel.so.0 exports every function of the released header", function()
  local script = [[
    git -C %s show f95b741:csrc/include/accel.h | cc -E -P - | tr '\n' ' ' |
      grep -o 'visibility("default")))[^(]*' | grep -o 'accel_[a-z0-9_]*$' | sort >released
    nm --dynamic --defined-only --format=just-symbols "$PREFIX/lib/libaccel.so.0" | sort |
      comm -23 released -
  ]]
  files.with_directory(
    {},
    function(directory)
      assert.equal("", installed.get_output(directory, script:format(quote(build.root))))
    end
  )
end)
