local command = require "spec.support.command"
local files = require "spec.support.files"
local support = require "spec.loader.formats.support"

local ARGUMENTS = "container, clusters, create, c, --accelerator, type=nvidia-l4, --machine-type"

describe("a CI step is checked:", function()
  for description, text in pairs {
    ["run, plain"] = "jobs:\n  a:\n    steps:\n    - run: CREATE «n1-standard-8»\n",
    ["run, literal"] = "steps:\n- run: |- # comment\n    echo é\n\n    CREATE \\\n      «n1-standard-8»\n",
    ["run, folded"] = "steps:\n- run: >\n    CREATE\n    «n1-standard-8»\n",
    ["run, double quotes"] = 'steps:\n- run: "echo \\"\\u00e9\\"\\nCREATE \\\n    «n1-standard-8»"\n',
    ["run, single quotes"] = "steps:\n- run: 'echo ''a''; CREATE «n1-standard-8»'\n",
    ["the innermost env"] = "env: {M: g2-standard-4}\njobs:\n  a:\n    env: {M: «n1-standard-8»}\n"
      .. '    steps:\n    - run: CREATE "$M"\n',
    ["an env expression"] = "env: {M: «n1-standard-8»}\nsteps:\n- run: CREATE '${{ env.M }}'\n",
    ["a builder's args"] = "steps:\n- name: gcr.io/cloud-builders/gcloud:latest\n"
      .. ("  args: [%s, '«n1-standard-8»']\n"):format(ARGUMENTS),
    ["an entrypoint's args"] = "substitutions: {_M: «n1-standard-8»}\nsteps:\n- name: cloud-sdk\n"
      .. ("  entrypoint: gcloud\n  args: [%s, '${_M}']\n"):format(ARGUMENTS),
    ["bash -c"] = "steps:\n- name: sdk\n  entrypoint: /bin/bash\n  env: ['M=$_M']\n  args:\n  - -ceu\n  - |\n"
      .. "    CREATE $$M\nsubstitutions: {_M: «n1-standard-8»}\n",
    ["mapped substitutions"] = "options: {automapSubstitutions: true}\nsubstitutions: {_M: «n1-standard-8»}\n"
      .. "steps:\n- name: sdk\n  script: CREATE $_M\n",
    ["GitLab's lists"] = "a:\n  before_script: [M=«n1-standard-8»]\n  script:\n  - echo\n  - CREATE $M\n",
    ["GitLab's extends"] = ".base:\n  variables: {M: x}\n  script: CREATE $M\n"
      .. "a:\n  extends: .base\n  variables: {M: {value: «n1-standard-8»}}\n",
    ["GitLab's !reference"] = ".a: {script: [M=«n1-standard-8»]}\n.b: {script: [!reference [.a, script]]}\n"
      .. "variables: {M: g2-standard-4}\nc:\n  script:\n  - !reference [.b, script]\n  - CREATE $M\n",
    ["GitLab's referenced variables"] = ".a: {variables: {M: «n1-standard-8»}}\n"
      .. "b:\n  variables: !reference [.a, variables]\n  script: CREATE $M\n",
    ["GitLab's referenced variable"] = ".a: {variables: {SIZE: «n1-standard-8»}}\n"
      .. "b:\n  variables:\n    M: !reference [.a, variables, SIZE]\n  script: CREATE $M\n",
    ["GitLab's default"] = "variables: {M: e2-medium}\ndefault: {before_script: [M=«n1-standard-8»]}\n"
      .. "a: {script: CREATE $M}\n",
    ["GitLab's disabled default"] = "variables: {M: «n1-standard-8»}\ndefault: {before_script: [M=e2-medium]}\n"
      .. "a: {inherit: {default: false}, script: CREATE $M}\n",
    ["a matrix"] = "strategy: {matrix: {m: [g2-standard-4, «n1-standard-8»], c: [1, 2]}}\n"
      .. "steps:\n- run: CREATE ${{ matrix.m }} --num-nodes ${{ matrix.c }}\n",
    ["a matrix of maps"] = "strategy: {matrix: {pool: [{m: «n1-standard-8»}]}}\n"
      .. "env: {M: '${{ matrix.pool.m }}'}\nsteps:\n- run: CREATE $M\n",
    ["CircleCI's command"] = "steps:\n- run:\n    command: CREATE «n1-standard-8» --disk-size << parameters.a >>\n",
    ["a container's command"] = "containers:\n- env: [{name: M, value: «n1-standard-8»}]\n  command: [gcloud]\n"
      .. ("  args: [%s, $(M)]\n"):format(ARGUMENTS),
  } do
    it(
      description,
      function() assert.equal("error", support.assert_mismatch("ci.yaml", text).severity) end
    )
  end

  it(
    "in JSON",
    function()
      support.assert_mismatch(
        "cloudbuild.json",
        '{"steps": [{"script": "true\\nCREATE «n1-standard-8»"}]}'
      )
    end
  )

  it(
    "with a GPU machine alone",
    function()
      support.assert_clean(
        "ci.yml",
        "run: gcloud container clusters create c --machine-type g2-standard-4\n",
        1
      )
    end
  )
end)

describe("a value of a CI step", function()
  local matrix_step = "steps:\n- run: CREATE «${{ matrix.machine }}»\n"

  it(
    "is unknown if an expression supplies it",
    function()
      assert.equal(
        "pass --var matrix.machine=VALUE",
        support.assert_finding("ci.yml", matrix_step, "unresolved").hint
      )
    end
  )

  it(
    "is supplied by --var",
    function()
      support.assert_mismatch("ci.yml", matrix_step, "--var", "matrix.machine=n1-standard-8")
    end
  )

  for description, text in pairs {
    ["an earlier step writes it"] = "env: {M: n1-standard-8}\nsteps:\n- run: echo M=a >> $GITHUB_ENV\n"
      .. "- run: CREATE $M\n",
    ["a matrix overrides it"] = "variables: {M: n1-standard-8}\na:\n  parallel: {matrix: [{M: [a]}]}\n"
      .. "  script: CREATE $M\n",
    ["a step disables the mapping of substitutions"] = "options: {automapSubstitutions: true}\n"
      .. "substitutions: {_M: n1-standard-8}\nsteps:\n- {script: CREATE $_M, automapSubstitutions: false}\n",
    ["another file's commands precede it"] = "variables: {M: n1-standard-8}\n"
      .. "a:\n  script:\n  - !reference [.setup, script]\n  - CREATE $M\n",
    ["a condition selects among the jobs of a matrix"] = "strategy: {matrix: {m: [n1-standard-8]}}\n"
      .. "steps:\n- if: matrix.m != 'n1-standard-8'\n  run: CREATE ${{ matrix.m }}\n",
    ["an expression computes the matrix"] = "strategy: {matrix: {m: [n1-standard-8], exclude: '${{ a }}'}}\n"
      .. "steps:\n- run: CREATE ${{ matrix.m }}\n",
    ["it is a substitution in `script`"] = "substitutions: {_M: n1-standard-8}\nsteps:\n- script: CREATE $_M\n",
  } do
    it("is unknown if " .. description, function()
      local problems = support.check("ci.yml", text)
      assert.equal(1, #problems)
      assert.matches(" unresolved$", problems[1])
    end)
  end
end)

describe("a matrix has GitHub's jobs:", function()
  for description, case in pairs {
    product = { "{a: [r, s], b: [u, v]}", "p-r-u- p-r-v- p-s-u- p-s-v-" },
    exclusion = { "{a: [r, s], b: [u, v], exclude: [{a: r}, {a: s, b: v}]}", "p-s-u-" },
    ["inclusion alone"] = { "{include: [{a: r}, {a: s, b: u}]}", "p-r-- p-s-u-" },
    inclusion = {
      "{a: [r, s], include: [{b: u}, {a: r, b: v, c: w}, {a: z}, {a: z, b: u}]}",
      "p-r-v-w p-s-u- p-z-- p-z-u-",
    },
  } do
    it(description, function()
      local text = "strategy: {matrix: %s}\nsteps:\n- run: gcloud container node-pools create"
        .. " p-${{ matrix.a }}-${{ matrix.b }}-${{ matrix.c }}0 --cluster c --machine-type g2-standard-4\n"
      files.with_directory({ ["ci.yml"] = text:format(case[1]) }, function(directory)
        local names = {}
        for i, pool in
          ipairs(command.run_json({ "show", "ci.yml" }, { directory = directory }).pools)
        do
          names[i] = pool.name:sub(1, -2)
        end
        table.sort(names)
        assert.equal(case[2], table.concat(names, " "))
      end)
    end)
  end
end)

describe("a CI step", function()
  it("has a limit on references", function()
    local text =
      ".a:\n- !reference [.a]\n- !reference [.a]\nb:\n  script:\n  - !reference [.a]\n  - CREATE x\n"
    local problems = support.check("ci.yml", text, "ci.yml")
    assert.equal(1, #problems)
    assert.matches(" limit$", problems[1])
  end)

  it("for another interpreter is listed, not read", function()
    local result =
      support.assert_clean("ci.yml", "steps:\n- shell: pwsh\n  run: CREATE n1-standard-8\n", 0)
    assert.equal("ci.yml", result.skipped[1].file)
  end)

  it("that concerns no pool gets no finding", function()
    local text = 'steps:\n- with: {script: "// gcloud\'s output"}\n- run: CREATE g2-standard-4\n'
    support.assert_clean("ci.yml", text, 1)
  end)

  it("may have a suppression comment in the script or in the file", function()
    local comment = "# accel-ignore: gke-machine-mismatch\n"
    support.assert_clean("ci.yml", "run: |\n  " .. comment .. "  CREATE n1-standard-8\n", 1)
    support.assert_clean("ci.yml", comment .. "run: CREATE n1-standard-8\n", 1)
  end)

  it("has a safe fix only for a value that no other step can use", function()
    local create =
      "gcloud container clusters create c --machine-type g2-standard-4 --accelerator type="
    local finding = support.assert_finding(
      "ci.yml",
      "run: |\n  " .. create .. "«nvidia-tesla-l4»\n",
      "gke-unknown-gpu"
    )
    assert.same({ text = "nvidia-l4", safe = true }, finding.fix)
    for _, text in ipairs {
      "env: {G: «nvidia-tesla-l4»}\nrun: " .. create .. "${{ env.G }}\n",
      "run: &shared |\n  " .. create .. "«nvidia-tesla-l4»\n",
    } do
      assert.is_false(support.assert_finding("ci.yml", text, "gke-unknown-gpu").fix.safe)
    end
  end)
end)
