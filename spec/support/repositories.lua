-- The clones of public repositories that conformance specs read.
local path = require "pl.path"
local utils = require "pl.utils"

local repositories = {
  directory = path.abspath(os.getenv "ACCEL_REPOSITORIES" or "build/repositories"),
}

function repositories.get_path(name) return path.join(repositories.directory, name) end

-- Returns a function that defines a test with busted's `it`, or with its `pending` unless each of
-- the repositories or files `names` exists.
function repositories.make_test_definer(subject, it, pending)
  return function(description, names, test)
    for _, name in ipairs(names) do
      if not path.exists(repositories.get_path(name)) then
        return pending(("%s: put %s into %s"):format(subject, name, repositories.directory))
      end
    end
    it(description, test)
  end
end

function repositories.read_output(command_line)
  local succeeded, _, output, errors = utils.executeex(command_line)
  assert(succeeded, errors)
  return output
end

function repositories.read_file(name, file, revision)
  local directory = utils.quote_arg(repositories.get_path(name))
  return repositories.read_output(
    ("git -C %s show %s:%s"):format(directory, revision or "HEAD", file)
  )
end

return repositories
