-- The providers' schemas, samples and captures. They are third-party files, so they are stored
-- outside the repository.
local path = require "pl.path"
local utils = require "pl.utils"

local directory = path.abspath(os.getenv "ACCEL_REFERENCE" or "../shared/reference")
assert(
  path.isdir(directory),
  directory .. " is missing; set ACCEL_REFERENCE to the reference directory"
)

local reference = {}

function reference.get_path(name) return path.join(directory, name) end

function reference.read_file(name) return assert(utils.readfile(reference.get_path(name), true)) end

return reference
