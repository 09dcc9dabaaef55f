-- Fixes of shell and make variables.
local marked_fix = require "spec.support.marked_fix"

local GPU = "«l4→nvidia-l4»"

local function make_command(gpu, name)
  return ("gcloud container node-pools create %s --cluster c \\\n"):format(name or "a")
    .. ("  --machine-type g2-standard-8 --accelerator type=%s,count=1\n"):format(gpu)
end

local ASSIGNMENT, COMMAND = "GPU=" .. GPU .. "\n", make_command "$GPU"
local RECIPE = "create:\n\t" .. make_command "$(GPU)"

describe(
  "the fix of",
  function()
    marked_fix.define_tests(it, { file_name = "a.sh", rule = "gke-unknown-gpu" }, {
      { "a variable", "safe", ASSIGNMENT .. COMMAND },
      { "a quoted variable", "safe", ('readonly GPU="%s" # type\n'):format(GPU) .. COMMAND },
      { "a variable with CRLF line endings", "safe", ((ASSIGNMENT .. COMMAND):gsub("\n", "\r\n")) },
      { "a variable's default", "safe", ("GPU=${GPU:-%s}\n"):format(GPU) .. COMMAND },
      { "a variable of two pools", "safe", ASSIGNMENT .. COMMAND .. make_command("${GPU}", "b") },
      {
        "a literal in a loop",
        "safe",
        ("for n in a b; do\n%sdone\n"):format(make_command(GPU, "$n")),
      },
      {
        "a literal in a function",
        "safe",
        ("create() {\n%s}\ncreate\n"):format(make_command(GPU)),
      },
      {
        "a variable in the pool's name",
        "unsafe",
        ASSIGNMENT .. make_command("$GPU", "pool-$GPU"),
      },
      { "a variable of another command", "unsafe", ASSIGNMENT .. COMMAND .. "mkdir $GPU\n" },
      { "an exported variable", "unsafe", "export " .. ASSIGNMENT .. COMMAND },
      { "a variable under set -a", "unsafe", "set -ea\n" .. ASSIGNMENT .. COMMAND },
      {
        "a variable that another copies",
        "unsafe",
        ASSIGNMENT .. "TYPE=$GPU\n" .. make_command "$TYPE",
      },
      { "a loop's item", "unsafe", ("for GPU in %s; do\n%sdone\n"):format(GPU, COMMAND) },
      {
        "a variable of a sourced file",
        "unsafe",
        { ["a.sh"] = "source ./settings.sh\n" .. COMMAND, ["settings.sh"] = ASSIGNMENT },
      },
      { "a variable that is part of the value", "none", "SIZE=4\n" .. make_command "l$SIZE" },
      { "a make variable", "safe", ("GPU ?= %s\n"):format(GPU) .. RECIPE, file_name = "Makefile" },
      {
        "a make variable of another recipe",
        "unsafe",
        ("GPU := %s\n"):format(GPU) .. RECIPE .. "clean:\n\trm $(GPU).log\n",
        file_name = "Makefile",
      },
      {
        "a workflow's environment variable",
        "unsafe",
        ("on: push\nenv:\n  GPU: %s\njobs:\n  a:\n    steps:\n    - run: %s"):format(
          GPU,
          (COMMAND:gsub(" \\\n ", ""))
        ),
        file_name = ".github/workflows/a.yml",
      },
    })
  end
)
