-- Locates the CUDA toolkit's headers and stub libraries, if they are installed.
local build = require "spec.support.build"
local path = require "pl.path"
local quote = require("pl.utils").quote_arg

local toolkit = {}

local CUDA_HOME = os.getenv "CUDA_HOME" or "/usr/local/cuda"

-- Returns the path of `name` in the CUDA toolkit, or false if it does not exist.
function toolkit.find_file(name) return path.exists(path.join(CUDA_HOME, name)) end

-- Returns whether spec/probe/abi/NAME.c compiles against `header`, and the compiler's output.
function toolkit.check_abi(name, header)
  local flags = "-std=c23 -I%s/csrc -I%s/csrc/include -isystem %s %s/spec/probe/abi/%s.c"
  local root = quote(build.root)
  return build.check_syntax(flags:format(root, root, quote(path.dirname(header)), root, name))
end

return toolkit
