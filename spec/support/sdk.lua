-- Calls the providers' Python libraries without network access; see spec/conformance/sdk.py.
local build = require "spec.support.build"
local cjson = require "cjson"
local external_tools = require "spec.support.external_tools"
local utils = require "pl.utils"

local sdk = {}

local python_directory, protos_directory =
  external_tools.find_directory "sdk", external_tools.find_directory "protos"

-- Returns `it` if the libraries are installed, otherwise a function that marks the test as pending.
function sdk.get_test_function(it, pending)
  if python_directory and protos_directory then return it end
  return function(name) pending(name .. ": run `make setup conformance`") end
end

local function run_command(command, ...)
  local ok, _, output, error_output = utils.executeex(command:format(...))
  assert(ok, error_output)
  return output
end

-- Compiles the .proto files of Google's Node.js client, and returns the descriptor set's path.
local function compile_descriptors()
  local path = build.directory .. "/container.descriptors"
  local modules_directory = utils.quote_arg(protos_directory .. "/node_modules")
  run_command(
    "protoc -I%s/@google-cloud/container/build/protos -I%s/google-gax/build/protos"
      .. " --include_imports -o%s google/container/v1/cluster_service.proto"
      .. " google/container/v1beta1/cluster_service.proto",
    modules_directory,
    modules_directory,
    utils.quote_arg(path)
  )
  return path
end

local descriptor_set_path

-- Calls `function_name` of sdk.py on each element of `cases`, and returns the list of results.
function sdk.call_each(function_name, cases)
  descriptor_set_path = descriptor_set_path or compile_descriptors()
  local input_path = os.tmpname()
  assert(utils.writefile(input_path, cjson.encode(cases)))
  local arguments = {
    python_directory .. "/bin/python",
    "spec/conformance/sdk.py",
    descriptor_set_path,
    function_name,
    input_path,
  }
  local output = run_command("unshare -rn %s", utils.quote_arg(arguments))
  os.remove(input_path)
  return cjson.decode(output)
end

return sdk
