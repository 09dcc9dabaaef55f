-- Inputs that repeat one statement: appends, variables and functions. Each must be linear.
local AS_OF = "2027-01-04"
local CREATE = "gcloud container node-pools create p --cluster c --machine-type g2-standard-4"
  .. " --accelerator type=nvidia-l4,count=1 "

-- A file is `first`, then `line` for each number from 1, then `last`. `#` stands for the number.
local FILES = {
  {
    name = "shell, A+=(x)",
    first = "A=(a=b)",
    line = "A+=(k#=v)",
    last = 'echo "${A[@]}"\n' .. CREATE,
  },
  {
    name = 'shell, A=("${A[@]}" x)',
    first = "A=(a=b)",
    line = 'A=("${A[@]}" k#=v)',
    last = 'echo "${A[@]}"\n' .. CREATE,
  },
  {
    name = "shell, A+=(x) under a condition",
    first = "A=(a=b)",
    line = 'A+=(k#=v); [ -f "#" ] && A+=(l#=v)',
    last = 'echo "${A[@]}"\n' .. CREATE,
  },
  { name = "shell, S+=x", first = "S=a=b", line = "S+=,k#=v", last = CREATE .. '--metadata "$S"' },
  {
    name = 'shell, S="$S x"',
    first = "S=a=b",
    line = 'S="$S,k#=v"',
    last = CREATE .. '--metadata "$S"',
  },
  {
    name = "shell, M[key]=x",
    first = "declare -A M",
    line = "M[k#]=v",
    last = CREATE .. '--metadata "a=${M[k1]}"',
  },
  { name = "shell, variables", first = "V=a", line = 'V#="$V"; echo "$V#"', last = CREATE },
  { name = "shell, functions", first = "V=a", line = 'f#() { V="$1"; }; f# a', last = CREATE },
  {
    name = "makefile, S += x",
    extension = "mk",
    first = "S := a",
    line = "S += k#",
    last = "all:\n\techo $(S)\n\t" .. CREATE,
  },
  {
    name = "makefile, S := $(S) x",
    extension = "mk",
    first = "S := a",
    line = "S := $(S) k#",
    last = "all:\n\techo $(S)\n\t" .. CREATE,
  },
  {
    name = "makefile, variables",
    extension = "mk",
    first = "V := a",
    line = "V# := $(V)",
    last = "all:\n\t" .. CREATE,
  },
}

local MESSAGE_LOOP = [[local Config = require("accel").gke.AcceleratorConfig]]
  .. [[ local message, bytes = Config {}, "\152\6\1\26\2ab"]] -- Fields 99, which is unknown, and 3.
  .. [[ local other = %s for _ = 1, COUNT do message:merge(other) end]]
  .. [[ assert(#message:encode() == 3 * COUNT + 4)]]
local VARIABLES = [[local accel, vars, lines = require "accel", {}, {}]]
  .. [[ for i = 1, COUNT do vars["V" .. i], lines[i] = "a", "echo $V" .. i end]]

local LUA_PROGRAMS = {
  { name = "message:merge of unknown fields", code = MESSAGE_LOOP:format "Config.decode(bytes)" },
  { name = "message:merge of encoded unknown fields", code = MESSAGE_LOOP:format "bytes" },
  {
    name = "vars of a definition",
    code = VARIABLES
      .. [[ local text = "return require(\"accel\").gke.pool{name=\"a\",gpu=\"l4\"}"]]
      .. [[ assert(accel.check(accel.from_text(text, "a.lua"), { vars = vars, memory_limit = "1GiB" }).ok)]],
  },
  {
    name = "vars that a script reads",
    code = VARIABLES
      .. (' lines[COUNT + 1] = "%s"'):format(CREATE)
      .. [[ local script = accel.from_text(table.concat(lines, "\n"), "a.sh")]]
      .. [[ assert(accel.check(script, { vars = vars }).ok)]],
  },
}

return function(bench)
  for index, file in ipairs(FILES) do
    bench.measure_scaling {
      name = file.name,
      base_size = 3000,
      make_command = function(count)
        local name = ("growth/%d-%d.%s"):format(index, count, file.extension or "sh")
        local path = bench.write_input(name, function(output)
          output:write(file.first, "\n")
          for number = 1, count do
            output:write((file.line:gsub("#", number)), "\n")
          end
          output:write(file.last, "\n")
        end)
        return ("accel check %s --as-of %s"):format(path, AS_OF)
      end,
    }
  end
  for _, program in ipairs(LUA_PROGRAMS) do
    bench.measure_scaling {
      name = program.name,
      base_size = 5000,
      make_command = function(count)
        return ("lua5.4 -e '%s'"):format(program.code:gsub("COUNT", count))
      end,
    }
  end
end
