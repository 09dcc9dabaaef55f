-- Runs the examples in the README and the manual. docs/development.md describes their format.
local build = require "spec.support.build"
local dir = require "pl.dir"
local markdown = require "spec.support.markdown"
local pages = require "spec.docs.pages"
local path = require "pl.path"
local shell = require "spec.support.shell"
local utils = require "pl.utils"
local quote = utils.quote_arg

local EXPORT_PATHS_SCRIPT = ([[
export PATH=%s/bin:$PATH LUA_CPATH_5_4=%s/?.so';;' LUA_PATH_5_4=%s/lua/?.lua';'%s/lua/?/init.lua';;'
]]):format(quote(build.directory), quote(build.directory), quote(build.root), quote(build.root))

local function run_script(directory, script)
  return shell.run(directory, EXPORT_PATHS_SCRIPT .. script)
end

local function assert_output_matches(expected_lines, output)
  if markdown.matches_output(expected_lines, output) then return end
  error(
    ("the page shows:\n%s\nbut the output is:\n%s"):format(
      table.concat(expected_lines, "\n"),
      output
    ),
    0
  )
end

local function get_source(block) return table.concat(block.lines, "\n") .. "\n" end

local runners = {}

-- Prints each command as it appears on the page, preserving $?, and then runs it.
function runners.console(block, directory)
  local script, command = {}, nil
  for _, line in ipairs(block.lines) do
    if command or line:find "^%$ " then
      command = command and command .. "\n" .. line or line
      if not line:find "[\\|]$" then
        local step_template = "last=$?; printf '%%s\\n' %s; (exit $last)\n%s"
        script[#script + 1], command = step_template:format(quote(command), command:sub(3)), nil
      end
    end
  end
  assert_output_matches(block.lines, select(2, run_script(directory, table.concat(script, "\n"))))
end

function runners.lua(block, directory)
  local code = get_source(block)
  if block.attributes.file then return assert(load(code)) end
  local ok, output = run_script(directory, "lua5.4 -e " .. quote(block.program))
  assert(ok, output)
  local expected_lines = {}
  for line in block.program:gmatch "%-%-> ?([^\n]*)" do
    expected_lines[#expected_lines + 1] = line
  end
  if code:find "%-%->" then assert_output_matches(expected_lines, output) end
end

function runners.c(block, directory)
  local compile_command = "%s -std=c23 -Wall -Wextra -Werror -fsyntax-only -I%s/csrc/include "
    .. "$(pkg-config --cflags lua5.4) -x c - <<<%s"
  assert(
    run_script(
      directory,
      compile_command:format(build.cc, quote(build.root), quote(get_source(block)))
    )
  )
end

local function is_runnable(block)
  if block.language == "c" and not get_source(block):find "#include" then return false end
  return runners[block.language] and not block.attributes.skip
end

local function write_file(directory, block)
  local file = path.join(directory, block.attributes.file)
  dir.makepath(path.dirname(file))
  assert(utils.writefile(file, get_source(block)))
end

for _, page_path in ipairs(pages) do
  describe(page_path, function()
    local directory

    lazy_setup(function()
      directory = shell.make_temp_directory()
      shell.get_output(".", "cp -R examples data " .. quote(directory))
    end)
    lazy_teardown(function() shell.remove_tree(directory) end)

    -- A page's files are written just before the next example that runs, so a name may be reused.
    local pending_files = {}
    for _, block in ipairs(markdown.parse_blocks(utils.readfile(page_path) or "")) do
      if block.attributes.file then table.insert(pending_files, block) end
      if is_runnable(block) then
        local files_to_write = pending_files
        pending_files = {}
        it(("runs the %s example at line %d"):format(block.language, block.line), function()
          for _, file in ipairs(files_to_write) do
            write_file(directory, file)
          end
          runners[block.language](block, directory)
        end)
      end
    end
  end)
end
