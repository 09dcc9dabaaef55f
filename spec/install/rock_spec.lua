-- The three ways to install the rock, with no network, each used from outside the checkout.
local build = require "spec.support.build"
local rock = require "spec.support.rock"
local shell = require "spec.support.shell"

-- LuaRocks compiles its own copy of the module, without sanitizer instrumentation.
if build.sanitized then return end

describe("the rock", function()
  local directory

  local function run_luarocks(subdirectory, arguments)
    return rock.run_luarocks(directory, subdirectory, arguments)
  end

  local function assert_installation_works(tree) rock.assert_installation_works(directory, tree) end

  lazy_setup(function()
    directory = shell.make_temp_directory()
    rock.copy_sources(directory)
    shell.get_output(
      directory,
      [[
      git init -q accel
      git -C accel add .
      git -C accel -c user.name=test -c user.email=test@example.com commit -qm accel
    ]]
    )
    run_luarocks("accel", "make --tree ../made")
  end)
  lazy_teardown(function() shell.remove_tree(directory) end)

  it("installs by luarocks make", function() assert_installation_works "made" end)

  it("installs from a packed rock", function()
    run_luarocks(".", "pack --tree made accel")
    run_luarocks(".", "install --tree packed accel-dev-1.*.rock")
    assert_installation_works "packed"
  end)

  it("installs from a local git URL", function()
    shell.get_output(
      directory,
      [[
      sed "s|git+file://[^\"]*|git+file://$PWD/accel|" accel/accel-dev-1.rockspec >accel-dev-1.rockspec
    ]]
    )
    run_luarocks(".", "install --tree cloned accel-dev-1.rockspec")
    assert_installation_works "cloned"
  end)
end)
