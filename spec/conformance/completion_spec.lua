-- Runs the completion scripts in fish and zsh.
local files = require "spec.support.files"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local EXPECTED_COMPLETION_BY_LINE = {
  ["accel ren"] = "render",
  ["accel check --allow"] = "--allow-empty",
  ["accel check --format sa"] = "sarif",
  ["accel render --to terr"] = "terraform",
  ["accel gpus l40"] = "l40s",
  ["accel explain gke-machine-mis"] = "gke-machine-mismatch",
  ["accel check poo"] = "pools.json",
  ["accel gpus --catalog poo"] = "pools.json",
}

-- Sends $1 and a tab to an interactive zsh, then prints the last word of the completed line.
local ZSH_COMPLETION_SCRIPT = [[
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'autoload compinit; compinit -D; source <(accel completion zsh)'
zpty -w shell 'accel() { print "<<$@[-1]>>" }'
zpty -w shell "$1"$'\t'
zpty -w shell exit
zpty -r shell
]]

for shell_name, script in pairs {
  fish = [[fish -N -c 'accel completion fish | source; complete -C $argv[1]' %s | cut -f 1]],
  zsh = [=[timeout 20 zsh -f type.zsh %s | sed -n 's/.*<<\([^$]*\)>>.*/\1/p']=],
} do
  describe(shell_name .. " completes", function()
    for line, expected in pairs(EXPECTED_COMPLETION_BY_LINE) do
      it(line, function()
        files.with_directory(
          { ["pools.json"] = "", ["type.zsh"] = ZSH_COMPLETION_SCRIPT },
          function(directory)
            assert.equal(expected .. "\n", shell.get_output(directory, script:format(quote(line))))
          end
        )
      end)
    end
  end)
end
