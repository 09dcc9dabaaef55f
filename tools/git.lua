-- Reads files from local Git clones, for the generators.
local git = {}

function git.quote(text) return "'" .. text:gsub("'", [['\'']]) .. "'" end

--- Returns the output of `git ARGUMENTS` in `directory`.
function git.run(directory, arguments)
  local command = ("git -C %s %s"):format(git.quote(directory), arguments)
  local pipe = assert(io.popen(command))
  local output = pipe:read "a"
  if not pipe:close() then error("command failed: " .. command, 0) end
  return output
end

--- Returns the commit that `argument`, DIRECTORY or DIRECTORY@REVISION, names.
function git.resolve_commit(argument)
  local directory, revision = argument:match "^(.*)@([^/]+)$"
  directory = directory or argument
  local line = git.run(directory, "log -1 --format='%H %ct' " .. git.quote(revision or "HEAD"))
  local id, time = line:match "^(%x+) (%d+)"
  return { directory = directory, id = id, time = tonumber(time) }
end

function git.read_file(commit, path)
  return git.run(commit.directory, "show " .. git.quote(commit.id .. ":" .. path))
end

return git
