-- The code that uses threads, under ThreadSanitizer.
local build = require "spec.support.build"
local external_tools = require "spec.support.external_tools"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

-- Returns the quoted path of the instrumented program `name`.
local function build_program(name)
  local directory = quote(build.directory .. "/threads")
  local program = directory .. "/" .. name
  shell.get_output(
    ".",
    ("make BUILD=%s LTO= CFLAGS='-O1 -g -fsanitize=thread' %s"):format(directory, program)
  )
  return program
end

-- GCC's ThreadSanitizer cannot map its shadow memory under a recent kernel's address randomization.
local function run_program(program) return shell.get_output(".", "setarch -R " .. program) end

describe("ThreadSanitizer", function()
  it("finds no race between a long list's parser and its reader", function()
    local output = run_program(build_program "spec/syntax/json/read_ahead_test")
    assert.matches("OK %] returns_each_item_in_order", output)
    assert.not_matches("ThreadSanitizer", output)
  end)

  local test_name = "finds no race between contexts, with cJSON instrumented too"
  if not external_tools.find_directory "cjson" then
    pending(test_name .. ": run `make setup conformance`")
    return
  end

  it(test_name, function()
    local program = build_program "spec/api/threads-with-cjson"
    assert.matches("T cJSON_ParseWithLengthOpts", shell.get_output(".", "nm " .. program))
    assert.equal("", run_program(program))
  end)
end)
