-- The files of `make dist`, used outside the checkout. Each command also runs with the loader and
-- libraries of glibc 2.28 alone.
local build = require "spec.support.build"
local command = require "spec.support.command"
local external_tools = require "spec.support.external_tools"
local files = require "spec.support.files"
local markdown = require "spec.support.markdown"
local rock = require "spec.support.rock"
local shell = require "spec.support.shell"
local splitlines = require("pl.stringx").splitlines
local utils = require "pl.utils"
local yaml = require "lyaml"
local quote = utils.quote_arg

if not external_tools.find_directory "dist-aarch64" then
  return pending "the release files: run `make setup conformance`"
end

local VERSION = require("accel").version
local NAME = "accel-" .. VERSION
local DIST_DIRECTORY = build.directory .. "/dist"
local INVALID_POOL = '{"acceleratorType": "nvidia-l4", "acceleratorCount": "3"}'

-- The emulator, if any, and the loader's file name.
local LOADER_FORMATS = {
  x86_64 = "%s/ld-linux-x86-64.so.2",
  aarch64 = "qemu-aarch64 %s/ld-linux-aarch64.so.1",
}

-- LD_LIBRARY_PATH names the mock driver, and the loader's option would override it.
local WRAPPER_SCRIPT = [[
#!/bin/sh
GCONV_PATH=%s exec %s --inhibit-cache --library-path %s"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" %s "$@"
]]

local function run_make(goals)
  shell.get_output(".", ('make -s -j"$(nproc)" %s BUILD=%s'):format(goals, quote(build.directory)))
end

local function read_dist_file(name)
  return assert(utils.readfile(DIST_DIRECTORY .. "/" .. name, true))
end

lazy_setup(function() run_make "dist prebuilt-mocks-x86_64 prebuilt-mocks-aarch64" end)

describe("build/dist", function()
  it("has a correct checksum of every file", function()
    local expected_lines = {
      "BUNDLED-LICENSES: OK",
      "LICENSE: OK",
      "NOTICE: OK",
      NAME .. "-1.rockspec: OK",
      NAME .. "-1.src.rock: OK",
      NAME .. "-linux-aarch64.tar.gz: OK",
      NAME .. "-linux-x86_64.tar.gz: OK",
      NAME .. ".tar.gz: OK",
    }
    assert.same(
      expected_lines,
      splitlines(shell.get_output(DIST_DIRECTORY, "sha256sum -c SHA256SUMS"))
    )
    assert.equal(#expected_lines + 1, #require("pl.dir").getfiles(DIST_DIRECTORY))
  end)

  it("is the same when packed with another umask, time zone and file times", function()
    local checksums = read_dist_file "SHA256SUMS"
    local script = [[
      umask 077 && touch %s/prebuilt/*/bundled/accel
      TZ=Asia/Tokyo tools/pack_release.sh %s %s x86_64 aarch64
    ]]
    shell.get_output(".", script:format(quote(build.directory), quote(build.directory), VERSION))
    assert.equal(checksums, read_dist_file "SHA256SUMS")
  end)

  for package_name, copyright_holder in pairs {
    ["liblua5.4-dev"] = "PUC-Rio",
    ["libcjson-dev"] = "Dave Gamble",
    ["libyaml-dev"] = "Kirill Simonov",
    ["libpcre2-dev"] = "University of Cambridge",
  } do
    it(("has the licence of the %s version that the tests use"):format(package_name), function()
      local query = "dpkg-query -W -f '==> ${source:Package} ${source:Version} <==' "
        .. package_name
      local licences = read_dist_file "BUNDLED-LICENSES"
      assert.matches(shell.get_output(".", query), licences, 1, true)
      assert.matches(copyright_holder, licences, 1, true)
    end)
  end
end)

for architecture, loader_format in pairs(LOADER_FORMATS) do
  describe(("the %s archive"):format(architecture), function()
    local top_directory = ("%s-linux-%s"):format(NAME, architecture)
    local archive = quote(("%s/%s.tar.gz"):format(DIST_DIRECTORY, top_directory))
    -- Laid out like a build: bin/accel runs prefix/bin/accel, and spec/ has the mock driver.
    local directory

    lazy_setup(function()
      directory = shell.make_temp_directory()
      local sysroot = ("%s/%s-conda-linux-gnu/sysroot"):format(
        external_tools.find_directory("dist-" .. architecture),
        architecture
      )
      local library_directory = quote(sysroot .. "/lib64")
      local script = [[
        mkdir prefix bin && tar -xf %s -C prefix --strip-components=1
        ln -s %s/prebuilt/%s/spec spec
        printf %%s %s >bin/accel && chmod +x bin/accel
      ]]
      local wrapper = WRAPPER_SCRIPT:format(
        quote(sysroot .. "/usr/lib64/gconv"),
        loader_format:format(library_directory),
        library_directory,
        quote(directory .. "/prefix/bin/accel")
      )
      shell.get_output(
        directory,
        script:format(archive, quote(build.directory), architecture, quote(wrapper))
      )
    end)
    lazy_teardown(function() shell.remove_tree(directory) end)

    it("has the command, the man page and the licences, sorted and owned by root", function()
      local listing =
        shell.get_output(".", ("tar -tvf %s | awk '{ print $1, $2, $6 }'"):format(archive))
      assert.same({
        "-rwxr-xr-x 0/0 TOP/bin/accel",
        "-rw-r--r-- 0/0 TOP/share/doc/accel/BUNDLED-LICENSES",
        "-rw-r--r-- 0/0 TOP/share/doc/accel/LICENSE",
        "-rw-r--r-- 0/0 TOP/share/doc/accel/NOTICE",
        "-rw-r--r-- 0/0 TOP/share/man/man1/accel.1",
      }, splitlines((listing:gsub(utils.escape(top_directory), "TOP"))))
    end)

    it("needs only glibc's libraries, and no symbol version above 2.28", function()
      local dynamic_section = shell.get_output(directory, "readelf -dVW prefix/bin/accel")
      assert.matches("libc.so.6", dynamic_section, 1, true)
      for library in dynamic_section:gmatch "Shared library: %[([^.]+)" do
        local is_glibc = { libc = true, libm = true, libdl = true, libpthread = true }
        assert(is_glibc[library] or library:find "^ld%-linux", library)
      end
      assert.matches("GLIBC_2", dynamic_section)
      for symbol_version in dynamic_section:gmatch "Name: (%S+)" do
        assert(tonumber(symbol_version:match "^GLIBC_2%.(%d+)" or 99) <= 28, symbol_version)
      end
      assert.not_matches("R%a*PATH", dynamic_section)
    end)

    it(
      "is position-independent",
      function()
        assert.matches("Type:%s+DYN", shell.get_output(directory, "readelf -h prefix/bin/accel"))
      end
    )

    it("holds no path of the build", function()
      local script = "! grep -rlF -e %s -e %s -e build/peers -e conda-linux prefix"
      shell.get_output(directory, script:format(quote(build.root), quote(build.directory)))
    end)

    it("checks a UTF-16 file with an empty environment", function()
      local script = [[
        echo %s | iconv -t UTF-16 >pool.json
        env -i PATH=/usr/bin bin/accel check --as-of 2027-01-04 pool.json || echo "exit $?"
      ]]
      assert.matches(
        "gke%-gpu%-count.*exit 1",
        shell.get_output(directory, script:format(quote(INVALID_POOL)))
      )
    end)

    -- These inputs exercise the bundled Lua, cJSON, libyaml and PCRE2.
    it("gives the same results as the build with the system's libraries", function()
      local script = [[
        %s check --as-of 2027-01-04 --format json examples/*.accel.lua examples/mistakes.lua \
          spec/fixtures/{json,yaml,terraform,render,jobs}
      ]]
      local _, expected_output = shell.run(".", script:format(quote(command.program)))
      assert.matches('"findings"', expected_output)
      assert.equal(
        expected_output,
        select(2, shell.run(".", script:format(directory .. "/bin/accel")))
      )
    end)

    it("matches by code point in Terraform's regex", function()
      assert(utils.writefile(
        directory .. "/main.tf",
        [[
        resource "google_container_node_pool" "serve" {
          node_config {
            machine_type = "g2-standard-4"
            guest_accelerator {
              type  = "nvidia-l4"
              count = length(regexall("[α-ω]", "αaβbγ"))
            }
          }
        }
      ]]
      ))
      assert.matches(
        "not 3",
        select(2, shell.run(directory, "bin/accel check --as-of 2027-01-04 main.tf"))
      )
    end)

    it("loads the mock drivers, a Xavier's among them", function()
      assert.matches(
        ('"cpu": ?"%s"'):format(architecture),
        select(2, shell.run(directory, "bin/accel probe --format json"))
      )
      local script = "ACCEL_BUILD=%s busted -o TAP --exclude-tags=native spec/probe/driver_spec.lua"
      assert.matches("ok %d+ %- probe of a Xavier", shell.get_output(".", script:format(directory)))
    end)
  end)
end

describe("the CI guide's installation step", function()
  local function run_step(checksum)
    local block = markdown.parse_blocks(utils.readfile "docs/guides/ci.md")[1]
    local step = yaml.load(table.concat(block.lines, "\n")).jobs.check.steps[2]
    local script = [[
      export RUNNER_TEMP=$PWD/temp GITHUB_PATH=$PWD/path ARCHIVE=%s SHA256=%s
      mkdir temp tools && cp %s/"${ARCHIVE##*/}" tools
      bash -e step.sh && "$(cat path)/accel" --version
    ]]
    return files.with_directory(
      { ["step.sh"] = step.run },
      function(directory)
        return shell.run(
          directory,
          script:format(step.env.ARCHIVE, checksum, quote(DIST_DIRECTORY))
        )
      end
    )
  end

  it("installs a command that runs with this system's loader", function()
    local ok, output = run_step(read_dist_file("SHA256SUMS"):match "(%x+)  %S+x86_64")
    assert.is_true(ok, output)
    assert.matches("accel " .. VERSION, output, 1, true)
  end)

  it("fails on another checksum, and on the placeholder", function()
    assert.is_false((run_step(("0"):rep(64))))
    assert.is_false((run_step "your-checksum"))
  end)
end)

it("the source rock installs offline into a fresh tree", function()
  local rock_name = NAME .. "-1.src.rock"
  files.with_directory({ [rock_name] = read_dist_file(rock_name) }, function(directory)
    rock.run_luarocks(directory, ".", "install --tree installed " .. rock_name)
    rock.assert_installation_works(directory, "installed")
    assert.matches(
      ("accel\t%s-1\tinstalled"):format(VERSION),
      rock.run_luarocks(directory, ".", "list --tree installed --porcelain"),
      1,
      true
    )
  end)
end)
