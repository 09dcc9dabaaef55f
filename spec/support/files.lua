-- Temporary directories of test files.
local dir = require "pl.dir"
local path = require "pl.path"
local shell = require "spec.support.shell"
local utils = require "pl.utils"

local files = {}

-- Writes `contents_by_path` to a temporary directory, calls `callback` with the directory's path,
-- and removes the directory.
function files.with_directory(contents_by_path, callback)
  local directory = shell.make_temp_directory()
  local _ <close> = setmetatable({}, { __close = function() shell.remove_tree(directory) end })
  for relative_path, content in pairs(contents_by_path) do
    assert(dir.makepath(path.dirname(directory .. "/" .. relative_path)))
    assert(utils.writefile(directory .. "/" .. relative_path, content, true))
  end
  return callback(directory)
end

return files
