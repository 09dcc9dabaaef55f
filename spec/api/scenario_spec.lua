-- Runs the C API scenario (see scenario/) with allocation failures, on several threads and in other
-- locales.
local build = require "spec.support.build"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local function get_program_path(name) return quote(build.directory .. "/spec/api/" .. name) end

describe("a host", function()
  it(
    "gets a clean error and no leak when any one call of its allocator fails",
    function()
      assert.matches(
        "load, check and render: %d+",
        shell.get_output(".", get_program_path "allocation_failure" .. " allocator")
      )
    end
  )

  -- AddressSanitizer also replaces malloc, and only one replacement can be active.
  if not build.sanitized then
    it(
      "gets a clean error and no leak when malloc fails, also in cJSON, libyaml and libc",
      function()
        assert.matches(
          "check each syntax: %d+",
          shell.get_output(".", get_program_path "allocation_failure" .. " malloc")
        )
      end
    )
  end

  it(
    "gets the same results on several threads as on one",
    function() assert.equal("", shell.get_output(".", get_program_path "threads")) end
  )

  -- Turkish also has its own upper case of "i", and Pashto's decimal point is two bytes long.
  for _, case in ipairs {
    { locale = "tr_TR", charset = "ISO-8859-9", decimal_point = "," },
    { locale = "ps_AF", charset = "UTF-8", decimal_point = "\u{66B}" },
  } do
    it("gets the same results in the locale " .. case.locale, function()
      local directory = shell.make_temp_directory()
      finally(function() shell.remove_tree(directory) end)
      shell.get_output(
        directory,
        ("localedef -i %s -f %s ./other"):format(case.locale, case.charset)
      )
      local function run_transcript(locale)
        local command = "LOCPATH=%s; export LOCPATH; env LC_ALL=%s %s"
        return shell
          .get_output(".", command:format(quote(directory), locale, get_program_path "transcript"))
          :match "(.-)\n(.+)"
      end
      local decimal_point, transcript = run_transcript "other"
      assert.equal(case.decimal_point, decimal_point)
      assert.equal(select(2, run_transcript "C"), transcript)
    end)
  end
end)
