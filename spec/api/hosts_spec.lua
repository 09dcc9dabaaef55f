-- Builds host programs against an installed prefix, through pkg-config.
local build = require "spec.support.build"
local markdown = require "spec.support.markdown"
local shell = require "spec.support.shell"
local utils = require "pl.utils"
local quote = utils.quote_arg

local AS_OF = "2026-12-09"
local FLEET_DEFINITION = [[
local accel = require "accel"
return {
  accel.gke.pool { name = "train", gpu = "a100-80gb", count = 8, meta = { cost = 40 } },
  accel.gke.pool { name = "serve", gpu = "l4", nodes = { max = 6 }, meta = { cost = 0.7 } },
  accel.deadline.fleet {
    name = "render", gpu = { "a10g", "l40s" }, count = { min = 1, max = 4 }, workers = 1,
    meta = { cost = 2 },
  },
}
]]

-- The build's C driver links no C++ runtime, which instrumented code with exceptions would need.
local COMPILER_FLAGS_BY_LANGUAGE =
  { C = "-x c -std=gnu23", ["C++"] = "-x c++ -std=c++23 -fno-exceptions" }
local LINKER_FLAGS_BY_LINKAGE = {
  shared = "$(pkg-config --libs accel) -Wl,-rpath,$(pkg-config --variable=libdir accel)",
  static = "lib/libaccel.a -Wl,--as-needed $(pkg-config --static --libs accel)",
}

it(
  "accel.h documents its functions, and docs/reference/c.md mentions only declared names",
  function()
    local page, header = utils.readfile "docs/reference/c.md", utils.readfile "csrc/include/accel.h"
    local NAME_PATTERN = "%f[%w_][aA][cC][cC][eE][lL]_[%w_]*%w"
    local function contains_name(text, name) return text:find("%f[%w_]" .. name .. "%f[^%w_]") end

    -- A function is documented by a comment above it in its group of declarations, or by the comment
    -- on its type (accel_text_data by accel_text).
    local documented_types = {}
    for name in header:gmatch "%*/\ntypedef struct ([%w_]+)" do
      documented_types[name] = true
    end
    for group in header:gmatch "(.-)\n\n" do
      local uncommented_lines = group:gsub("/%*%*.*", "")
      for name in uncommented_lines:gmatch "(accel_[%w_]+)%(" do
        assert(documented_types[name:match "^(.*)_"], name)
      end
    end

    for name in page:gmatch(NAME_PATTERN) do
      assert(contains_name(header, name), name)
    end
  end
)

it("accel.h compiles as C11 and C++11", function()
  for _, standard in ipairs { "-x c -std=c11", "-x c++ -std=c++11" } do
    local flags = "%s -Wall -Wextra -Wpedantic %s/csrc/include/accel.h"
    assert.same({ true, "" }, { build.check_syntax(flags:format(standard, quote(build.root))) })
  end
end)

describe("an installed accel", function()
  local directory

  local function prepend_pkg_config_path(script)
    return "export PKG_CONFIG_PATH=$PWD/lib/pkgconfig\n" .. script
  end
  local function run_script(script)
    return shell.get_output(directory, prepend_pkg_config_path(script))
  end
  local function write_file(name, text) assert(utils.writefile(directory .. "/" .. name, text)) end

  local function compile_host(source, language, linker_flags)
    local flags = COMPILER_FLAGS_BY_LANGUAGE[language] .. " -Wall -Wextra -Wpedantic -Werror"
    -- A coverage build warns about .gcda files written by a different program.
    local command = "rm -f *.gcda && %s %s %s -x none $(pkg-config --cflags accel) %s"
    run_script(command:format(build.cc, flags, quote(source), linker_flags))
  end

  lazy_setup(function()
    directory = shell.make_temp_directory()
    shell.get_output(
      ".",
      ("make install BUILD=%s PREFIX=%s"):format(quote(build.directory), quote(directory))
    )
    run_script "rm -r share lib/lua" -- A host needs no Lua file.
  end)
  lazy_teardown(function() shell.remove_tree(directory) end)
  before_each(function() write_file("fleet.lua", FLEET_DEFINITION) end)

  for library, nm_flag in pairs { ["libaccel.so"] = "-D", ["libaccel.a"] = "-g" } do
    it(("exports from %s what accel.h declares, and no more"):format(library), function()
      local list_declared_command =
        "grep -oP '^ACCEL_API .*?\\Kaccel_\\w+(?=\\()' include/accel.h | sort"
      local list_exported_command =
        "nm %s --defined-only lib/%s | awk 'NF == 3 { print $3 }' | sort"
      assert.equal(
        run_script(list_declared_command),
        run_script(list_exported_command:format(nm_flag, library))
      )
    end)
  end

  for language in pairs(COMPILER_FLAGS_BY_LANGUAGE) do
    for linkage, linker_flags in pairs(LINKER_FLAGS_BY_LINKAGE) do
      it(("builds the examples as %s, %s"):format(language, linkage), function()
        compile_host(build.root .. "/examples/host.c", language, linker_flags)
        assert.equal(linkage == "shared", run_script("readelf -d a.out"):find "libaccel" ~= nil)
        assert.equal(
          "train: GKE, 8 x a100-80gb, up to 0 machines\n"
            .. "serve: GKE, 1 x l4, up to 6 machines\n"
            .. "render: Deadline Cloud, 1 to 4 x a10g or l40s, up to 1 machine\n",
          run_script("./a.out fleet.lua " .. AS_OF .. " 2>/dev/null")
        )
        compile_host(build.root .. "/examples/dispatcher.c", language, linker_flags)
        local dispatch_command = "echo 'job 8GiB 8' | ./a.out %s/examples/dispatcher.accel.lua %s"
        assert.equal(
          "loaded\njob: train\n",
          run_script(dispatch_command:format(quote(build.root), AS_OF))
        )
      end)
    end
  end

  it("has a host that prints the cause of a failed load", function()
    compile_host(build.root .. "/examples/host.c", "C", LINKER_FLAGS_BY_LINKAGE.shared)
    write_file("fleet.lua", (FLEET_DEFINITION:gsub("count = 8", "count = 3")))
    for file, expected_pattern in pairs {
      ["fleet.lua"] = "fleet.lua:3: error",
      ["none.lua"] = "host: .*none.lua",
    } do
      local ok, output = shell.run(directory, ("./a.out %s %s"):format(file, AS_OF))
      assert.is_false(ok)
      assert.matches(expected_pattern, output)
    end
  end)

  for _, page in ipairs { "docs/guides/embedding.md", "docs/reference/messages.md" } do
    local blocks = markdown.parse_blocks(utils.readfile(page))
    for i, block in ipairs(blocks) do
      local code = table.concat(block.lines, "\n") .. "\n"
      if block.language == "c" and code:find "int main" then
        it(
          ("runs the program at %s:%d with the documented output"):format(page, block.line),
          function()
            local lua_flags = code:find "<lauxlib.h>" and " $(pkg-config --cflags --libs lua5.4)"
              or ""
            write_file("page.c", code)
            for _, linker_flags in pairs(LINKER_FLAGS_BY_LINKAGE) do
              compile_host("page.c", "C", linker_flags .. lua_flags)
              local output = run_script "./a.out"
              assert(markdown.matches_output(blocks[i + 1].lines, output), output)
            end
          end
        )
      end
    end
  end
end)
