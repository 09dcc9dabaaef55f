-- Runs the C test programs, so that one busted run reports every test.
local build = require "spec.support.build"
local dir = require "pl.dir"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

-- The sorted paths, without ".c", of the sources under `directory` that match `pattern`.
local function list_programs(directory, pattern)
  local programs = {}
  for _, file in ipairs(dir.getallfiles(directory, pattern)) do
    programs[#programs + 1] = file:match "^(.*)%.c$"
  end
  table.sort(programs)
  return programs
end

for _, name in ipairs(list_programs("spec", "*_test.c")) do
  describe(name, function()
    local ok, output =
      shell.run(".", "CMOCKA_MESSAGE_OUTPUT=TAP " .. quote(build.directory .. "/" .. name))
    local passed_count, failed_count = 0, 0
    for tap_status, test_name in output:gmatch "%f[^\n]([%a ]*ok) %d+ [-#] ([^\n]*)" do
      if tap_status == "ok" then
        passed_count = passed_count + 1
        it(test_name, function() end)
      elseif test_name:find "^SKIP" then
        pending(test_name)
      else
        failed_count = failed_count + 1
        it(test_name, function() error(output, 0) end)
      end
    end
    if failed_count == 0 and (not ok or passed_count == 0) then
      it("runs its tests and exits cleanly", function() error(output, 0) end)
    end
  end)
end

for _, path in ipairs(list_programs("spec/fuzz", "*.c")) do
  local name = path:match "[^/]+$"
  it(("the %s fuzz target runs its corpus without a failure"):format(name), function()
    local program = quote(build.directory .. "/spec/fuzz/" .. name)
    assert(shell.run(".", ("%s spec/fuzz/corpus/%s/*"):format(program, name)))
  end)
end
