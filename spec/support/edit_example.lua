-- Runs examples/edit_accelerator.lua from the installed prefix.
local files = require "spec.support.files"
local installed = require "spec.support.installed"
local utils = require "pl.utils"

local edit_example = {}

-- Returns whether it succeeded on `pool_json`, its standard output and its standard error.
function edit_example.run(pool_json, arguments)
  return files.with_directory({ ["pool.json"] = pool_json }, function(directory)
    local script = 'AS_OF=2027-01-04 lua5.4 "$EXAMPLES/edit_accelerator.lua" %s <pool.json >output'
    local is_success, error_output = installed.run(directory, script:format(arguments))
    return is_success, assert(utils.readfile(directory .. "/output")), error_output
  end)
end

return edit_example
