-- Locates the external tools that tools/packages.txt lists.
local external_tools = {}

local function read_first_line(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read "l"
end

-- Returns the installation directory of the conda or npm package `package_name`, or nil.
function external_tools.find_directory(package_name)
  local command = ("cd build/peers/%s 2>/dev/null && pwd"):format(package_name)
  return read_first_line(command)
end

-- Returns the path of `program` in the package `package_name` or else in PATH, or nil.
function external_tools.find_program(program, package_name)
  local script = 'p="$PWD/build/peers/%s"; PATH="$p/bin:$p/node_modules/.bin:$PATH"; command -v %s'
  return read_first_line(script:format(package_name or program, program))
end

return external_tools
