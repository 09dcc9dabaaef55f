-- The CMake package, as projects find it in an installed prefix.
local build = require "spec.support.build"
local files = require "spec.support.files"
local installed = require "spec.support.installed"

local function configure_project(commands)
  local cmake_lists = "cmake_minimum_required(VERSION 4.4)\nproject(host NONE)\n" .. commands
  return files.with_directory(
    { ["CMakeLists.txt"] = cmake_lists },
    function(directory) return installed.run(directory, "cmake -B out") end
  )
end

describe("find_package(accel)", function()
  for version, is_compatible in pairs {
    ["0.1"] = true,
    ["0.0.1"] = true,
    ["0.2"] = true,
    ["0.2.0 EXACT"] = true,
    ["0.1...<1"] = true,
    ["0.1.0 EXACT"] = false,
    ["0.0.1...<0.1"] = false,
    ["0.99"] = false,
    ["1.0"] = false,
  } do
    it(("%s version %s"):format(is_compatible and "accepts" or "rejects", version), function()
      local ok, output = configure_project(("find_package(accel %s REQUIRED)"):format(version))
      assert.equal(is_compatible, ok, output)
    end)
  end

  it(
    "may be called twice, and sets no variable of its own",
    function()
      assert(configure_project [[
      find_package(accel REQUIRED)
      find_package(accel REQUIRED)
      if(DEFINED dependencies OR DEFINED major_version)
        message(FATAL_ERROR "a variable leaked")
      endif()
    ]])
    end
  )

  it("links shared and static hosts from a prefix that was moved", function()
    local script = [[
      cp -r "$PREFIX" "moved prefix"
      CC='%s' CMAKE_PREFIX_PATH="$PWD/moved prefix" cmake -S "$EXAMPLES" -B out >/dev/null
      cmake --build out >/dev/null
      ldd out/dispatcher | grep -o 'moved prefix/lib/libaccel.so'
      echo 'job 20GiB 1' | out/dispatcher "$EXAMPLES/dispatcher.accel.lua" 2027-01-04
      rm -r "moved prefix"
      out/host "$EXAMPLES/dispatcher.accel.lua" 2027-01-04 2>/dev/null | cut -d: -f1
    ]]
    assert.equal(
      "moved prefix/lib/libaccel.so\nloaded\njob: serve\nserve\ntrain\n",
      files.with_directory(
        {},
        function(directory) return installed.get_output(directory, script:format(build.cc)) end
      )
    )
  end)
end)
