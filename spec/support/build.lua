-- The build under test. The Makefile sets ACCEL_BUILD; without it, the directory is `build`.
local files = require "spec.support.files"
local path = require "pl.path"
local shell = require "spec.support.shell"

local build = {
  root = path.currentdir(),
  directory = os.getenv "ACCEL_BUILD" or path.abspath "build",
  -- The compiler, with the flags that a program needs to link against this build.
  cc = os.getenv "ACCEL_CC" or "cc",
  -- AddressSanitizer reserves terabytes of address space, so `ulimit -v` cannot be used with it.
  sanitized = os.getenv "ACCEL_SANITIZED" ~= nil,
}

-- Runs the compiler with -fsyntax-only and `flags`, and returns its success and its output. Paths
-- in `flags` must be absolute: it runs in a temporary directory, since a coverage build writes a
-- file.
function build.check_syntax(flags)
  local command = ("%s -fsyntax-only %s"):format(build.cc, flags)
  return files.with_directory({}, function(directory) return shell.run(directory, command) end)
end

return build
