local check = require "spec.support.check"
local command = require "spec.support.command"
local files = require "spec.support.files"
local shell = require "spec.support.shell"
local support = require "spec.loader.formats.support"

-- Prints its own command line, so that the output of make is a script with no variable.
local MOCK_GCLOUD = '#!/bin/sh\necho gcloud "$@"\n'

local function get_pools(directory, ...)
  local pools = {}
  for _, pool in ipairs(command.run_json({ "show", ... }, { directory = directory }).pools) do
    table.insert(pools, pool.name .. " " .. table.concat(pool.machines, ","))
  end
  table.sort(pools)
  return pools
end

describe("a makefile has the pools that GNU make creates:", function()
  for description, case in pairs {
    recursive = { "M = $(A)-${B}\nA = g2\nB = standard-4\nB = standard-8\nall:\n\tCREATE $(M)\n" },
    simple = { "N := 4\nM := g2-standard-$N\nN := 8\nall:\n\tCREATE $(M)\n" },
    default = { "M ?= g2-standard-4\nM ?= g2-standard-8\nall: ; CREATE $(M)\n" },
    append = { "F += g2-standard-$(N)\nF += --spot # comment\nN = 12\nall:\n\t@-CREATE $(F)\n" },
    ["simple append"] = { "N = 4\nF :=\nF += g2-standard-$(N)\nN = 8\nall:\n\tCREATE $(F)\n" },
    continuation = {
      "F = --spot \\\n  --machine-type \\\n\tg2-standard-8\nall:\n\tgcloud container \\\n"
        .. "\t  node-pools create p --cluster c \\\n\t$(F)\n",
    },
    export = { "export M = g2-standard-8\nall:\n\tCREATE $$M\n" },
    ["later export"] = { "M := g2-standard-8\nexport M\nall:\n\tCREATE $${M:-g2-standard-4}\n" },
    ["no export"] = { "M := g2-standard-8\nall:\n\tCREATE $${M:-g2-standard-4}\n" },
    ["a shell per line"] = { "all:\n\tM=g2-standard-8\n\tCREATE $${M:-g2-standard-4}\n" },
    [".ONESHELL"] = { ".ONESHELL:\nall:\n\tM=g2-standard-8\n\tCREATE $${M:-g2-standard-4}\n" },
    define = {
      "define create\n@true\n@CREATE \\\n  g2-standard-$(1)\nendef\nall:\n"
        .. "\t$(call create,8)\n\t$(call create,16)\n",
    },
    foreach = { "all:\n\t$(foreach n,4 8,CREATE g2-standard-$(n);)\n" },
    functions = {
      "E =\nall:\n\tCREATE $(strip $(if $(E),x, $(subst _,-,$(or $(E),g2_standard_8)) ))\n",
    },
    patsubst = {
      "S = s4 x s8\nall:\n\t$(foreach m,$(patsubst s%,g2-standard-%,$(filter s%,$(S))),CREATE $(m);)\n",
    },
    ["substitution references"] = {
      "A = 4\nB = g2-standard-8.txt\nall:\n\tCREATE $(A:%=g2-standard-%)\n\tCREATE $(B:.txt=)\n",
    },
    ["word selection"] = {
      "S = 4 8 12 16\nall:\n\tCREATE g2-standard-$(firstword $(S))\n\tCREATE g2-standard-$(word 2,$(S))\n"
        .. "\tCREATE g2-standard-$(lastword $(wordlist 2,3,$(S)))\n\tCREATE g2-standard-$(words $(S))8\n",
    },
    affixes = {
      "all:\n\tCREATE $(addprefix g2-,$(addsuffix -8,$(notdir $(filter-out a %.b,a c/standard d.b))))\n",
    },
    findstring = {
      "E = production\nN = 4\nifneq (,$(findstring prod,$(E)))\nN = 8\nendif\n"
        .. "all:\n\tCREATE g2-standard-$(and $(E),$(N))$(findstring x,$(E))\n",
    },
    ["recursive calls"] = {
      "M := g2-standard-$(N)\nall:\n\t$(MAKE) pool N=4\n\t@$(MAKE) -s \\\n\t  N='8' outer A=b\n"
        .. "outer:\n\t$(MAKE) alias B=c\nalias: pool\npool:\n\tCREATE $(M)\n",
    },
    ["a recursive call's conditional"] = {
      "BIG =\nN = 4\nifdef BIG\nN = 96\nendif\nall:\n\t$(MAKE) pool BIG=1\npool:\n\tCREATE g2-standard-$(N)\n",
      goals = { "all", "pool" },
    },
    ["self reference"] = {
      "M := g2\nM := $(M)-standard\nN := $(M)-4\nM := ${M}-8\nM += --spot\nM := $(M) --async\n"
        .. "all:\n\tCREATE $(M)\n\tCREATE $(N)\n",
    },
    ["self reference to the command line"] = {
      "N := 4\noverride N := $(N)6\nall:\n\tCREATE g2-standard-$(N)\n",
      variable = "N=1",
    },
    ["many self references"] = {
      "F := a\n"
        .. ("F := $(F) a-long-word\n"):rep(3000)
        .. "F := $(F) 8\nall:\n\tCREATE g2-standard-$(lastword $(F))\n",
    },
    ["many reads after self references"] = {
      "F := a\n"
        .. ("F := $(F) 8\n"):rep(300)
        .. ("G := $(F)\n"):rep(1000)
        .. "all:\n\tCREATE g2-standard-$(lastword $(G))\n",
    },
    ["computed name"] = { "S = big\nbig_M = g2-standard-32\nall:\n\tCREATE $($(S)_M)\n" },
    ["automatic variable"] = { "all: 4 8\n4 8:\n\tCREATE g2-standard-$@\n" },
    ["target variable"] = {
      "N = 4\nall: N = 8\nall: pool\npool:\n\tCREATE g2-standard-$(N)\n",
      goals = { "all", "pool" },
    },
    conditionals = {
      "E = b\nifeq ($(E),a)\nN = 4\nelse ifneq '$(E)' \"b\"\nN = 8\nelse\nN = 12\nendif\n"
        .. "ifndef S\nS = standard\nendif\nall:\nifdef E\n\tCREATE g2-$(S)-$(N)\nelse\n\tCREATE x\nendif\n",
    },
    ["command line"] = { "N := 4\nN += 5\nall:\n\tCREATE g2-standard-$(N)\n", variable = "N=8" },
    override = { "override N = 4\nN = 12\nall:\n\tCREATE g2-standard-$(N)\n", variable = "N=8" },
    include = { "N = 4\ninclude config.mk\n-include absent.mk\nall:\n\tCREATE g2-standard-$(N)\n" },
  } do
    it(description, function()
      local tree = {
        Makefile = support.expand(case[1]),
        ["config.mk"] = "N = 8\n",
        ["bin/gcloud"] = MOCK_GCLOUD,
      }
      files.with_directory(tree, function(directory)
        shell.get_output(directory, "chmod +x bin/gcloud")
        for _, goal in ipairs(case.goals or { "all" }) do
          local template = "env -i PATH=$PWD/bin:$PATH make -s %s %s >>expected.sh"
          shell.get_output(directory, template:format(goal, case.variable or ""))
        end
        local expected = get_pools(directory, "expected.sh")
        assert.matches("g2%-standard%-%d", expected[1])
        local options = case.variable and { "--var", case.variable } or {}
        assert.same(expected, get_pools(directory, "Makefile", table.unpack(options)))
      end)
    end)
  end
end)

describe("a finding in a makefile", function()
  for _, name in ipairs { "Makefile", "makefile", "GNUmakefile", "gke.mk", "GKE.MK" } do
    it(
      "is an error in " .. name,
      function()
        assert.equal(
          "error",
          support.assert_mismatch(name, "pool:\n\tCREATE «n1-standard-8»\n").severity
        )
      end
    )
  end

  it("is where the value is written", function()
    support.assert_mismatch(
      "Makefile",
      "A := \\\n  «n1-standard-8»\nB := $(A)\np:\n\tCREATE \\\n\t$(B)\n"
    )
    support.assert_mismatch("Makefile", "export M = «n1-standard-8»\np:\n\tCREATE $$M\n")
  end)

  it("is suppressed by a comment", function()
    local text = "p:\n# accel-ignore: gke-machine-mismatch\n\tCREATE n1-standard-8\n"
    support.assert_clean("Makefile", text, 1)
  end)

  for description, text in pairs {
    undefined = "",
    ["computed by a shell"] = "M != cat machine\n",
    ["assigned in an unknown branch"] = "M = n1-standard-8\nifeq ($(E),a)\nM = g2-standard-4\nendif\n",
    ["assigned by eval"] = "M = n1-standard-8\n$(eval M := g2-standard-4)\n",
    ["assigned before an unread include"] = "M = n1-standard-8\ninclude $(ROOT)/gke.mk\n",
  } do
    it("names a variable that is " .. description, function()
      local finding =
        support.assert_finding("Makefile", text .. "p:\n\tCREATE «$(M)»\n", "unresolved")
      assert.matches("variable M", finding.message)
    end)
  end

  it("is reported in each branch of an unknown conditional", function()
    local text =
      "ifeq ($(E),a)\nM = g2-standard-4\na:\n\tCREATE $(M)\nelse\nb:\n\tCREATE «n1-standard-8»\nendif\n"
    support.assert_mismatch("Makefile", text)
  end)
end)

describe("a makefile", function()
  it("lists a branch that is not taken", function()
    local text = "M = g2-standard-4\nifdef BIG\nM = g2-standard-96\nendif\np:\n\tCREATE $(M)\n"
    assert.equal(3, support.assert_clean("Makefile", text, 1).skipped[1].line)
  end)

  it("checks an included file only with the variables of the makefile", function()
    local problems, result = check.check {
      ["A.mk"] = support.expand "p:\n\tCREATE $(M)\n",
      ["B.mk"] = "include A.mk\n",
      Makefile = "M = g2-standard-4\ninclude B.mk\n",
    }
    assert.same({}, problems)
    assert.equal(1, result.pools)
  end)

  it("reports a mistake once, however many calls share it", function()
    support.assert_mismatch(
      "Makefile",
      "all:\n\t$(MAKE) p N=1\n\t$(MAKE) p N=2\np:\n\tCREATE «n1-standard-8» --num-nodes $(N)\n"
    )
    support.assert_mismatch(
      "Makefile",
      "all:\n\t$(MAKE) p M=«n1-standard-8»\np:\n\tCREATE $(M)\n"
    )
  end)

  it("does not follow a call of another makefile, and lists an endless one", function()
    local result = support.assert_clean(
      "Makefile",
      "M = g2-standard-4\nall:\n\t$(MAKE) -C a p M=e2-medium\n\t$(MAKE) all A=a$(A)\np:\n\tCREATE $(M)\n",
      1
    )
    assert.equal(4, result.skipped[1].line)
  end)

  it("includes no file outside the root", function()
    local tree = {
      ["a/Makefile"] = support.expand "include ../b.mk\np:\n\tCREATE $(M)\n",
      ["b.mk"] = "M = n1-standard-8\n",
    }
    assert.same({ "Makefile:3:95 unresolved" }, (check.check(tree, { "." }, "cd a")))
  end)

  it("quotes only the value that a pool uses of an included data file", function()
    local _, result, run = check.check {
      Makefile = support.expand "include .env\np:\n\tCREATE $(M)\n",
      [".env"] = "M=n1-standard-8# TOKEN=hunter2\n",
    }
    assert.same(
      { ".env", "gke-machine-mismatch" },
      { result.findings[1].file, result.findings[1].rule }
    )
    assert.is_nil(run.out:find "hunter2")
  end)

  it("has limits on expansion and on inclusion", function()
    local lines = { "A0 = xxxxxxxx" }
    for i = 1, 40 do
      lines[i + 1] = ("A%d = $(A%d)$(A%d)"):format(i, i - 1, i - 1)
    end
    for _, text in ipairs {
      table.concat(lines, "\n"),
      "include Makefile",
      "A40 = " .. ("$("):rep(300) .. (")"):rep(300),
    } do
      local problems = support.check("Makefile", text .. "\np:\n\tCREATE $(A40)\n")
      assert.equal(1, #problems)
      assert.matches(" limit$", problems[1])
    end
  end)
end)
