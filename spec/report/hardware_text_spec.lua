-- The text output of mig, probe, fit and find, and of generic pools. `...` matches any text.
local build = require "spec.support.build"
local command = require "spec.support.command"
local files = require "spec.support.files"
local markdown = require "spec.support.markdown"
local quote_arg = require("pl.utils").quote_arg
local shell = require "spec.support.shell"
local stringx = require "pl.stringx"

local FILE_CONTENTS = {
  ["container.log"] = "nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.8\n",
  ["mig.yaml"] = [[
version: v1
mig-configs:
  serve:
    - { devices: [0], mig-enabled: false }
    - { devices: [1, 2], mig-enabled: true, mig-devices: { 1g.10gb: 2, 2g.20gb: 1, 3g.40gb: 1 } }
]],
  ["site.accel.lua"] = [[
local generic = require("accel").generic
return {
  generic.pool { name = "lab", gpu = "a100-40gb", count = 2, partition = "3g.20gb", nodes = 3 },
  generic.pool { name = "boards", gpu = "xavier", driver = "jetpack:5.0.2", vcpus = 8, ram = "16GiB" },
}
]],
  ["xavier.accel.lua"] = 'return require("accel").generic.pool { gpu = "xavier", driver = "jetpack:6.2" }',
}

local EXPECTED_OUTPUTS = {
  ["mig a100-40gb 3g.20gb 2g.10gb 2g.10gb"] = [[
a100-40gb: 7 of 7 compute slices, 8 of 8 memory slices
0    1    2    3    4    5    6    7
+---------+---------+-------------------+
| 2g.10gb | 2g.10gb | 3g.20gb           |
+---------+---------+-------------------+
PROFILE  START  SIZE  USABLE
2g.10gb  0      2     9856 MiB
2g.10gb  2      2     9856 MiB
3g.20gb  4      4     19968 MiB
...]],
  ["mig mig.yaml"] = [[
serve: fits
  GPU 0: MIG disabled
  GPUs 1, 2, on a100-80gb, h100-80gb or h100-pcie:
    nvidia-smi mig -i 1,2 -cgi 3g.40gb:4,2g.20gb:0,1g.10gb:2,1g.10gb:3 -C
...]],
  ['probe --from "$examples/h100.json"'] = [[
...
GPU  Name                   Chip       Capability  SMs  Cores  Memory     PCI address
0    NVIDIA H100 80GB HBM3  h100-80gb  9.0         132  16896  81079 MiB  0000:10:00.0
...
  (132) Multiprocessors, (128) CUDA Cores/MP     16896 CUDA Cores
...]],
  ["probe --from container.log"] = [[
Required CUDA version  12.8
...]],
  ["fit --memory 20GiB --cuda 12.8 --archs '8.0 9.0+PTX' --gpu l4 --driver r570"] = [[
l4, capability 8.9, driver r570, CUDA 12.8: runs
  20 GiB fits in the 22478 MiB that l4 has usable
  the program uses its sm_80 cubin
  driver r570 supports CUDA 12.8, which covers CUDA 12.8
verdict: runs]],
  ["find --memory 500GiB"] = [[
error: excluded 4 x gb300 ... [find-no-offer]
  hint: it meets every other requirement
0 offers (as of 2027-01-04)]],
  ["find --memory 20GiB --needs fp8 --to gcloud"] = [[
...
gcloud container node-pools create l4-x1 \
...
  --total-min-nodes=0 \
  --total-max-nodes=1
...]],
  ["show site.accel.lua"] = [[
lab: generic pool
  GPUs     2 x a100-40gb
  MIG      2 x 3g.20gb per GPU
  memory   19968 MiB usable per partition (nominal 20 GiB)
...
  nodes    3

boards: generic pool
  machine  1 x xavier, 8 vCPUs, 16 GiB
...
  driver   pinned: JetPack 5.0.2
  CUDA     11.4
...]],
  ["check xavier.accel.lua"] = [[
xavier.accel.lua:1: error: JetPack 6.2 does not support xavier [generic-driver]
...
  hint: use JetPack 4.1.1 to 5.1.6; ...
...]],
}

describe("the text output", function()
  for arguments, expected_output in pairs(EXPECTED_OUTPUTS) do
    it(("of `accel %s` has the expected lines"):format(arguments), function()
      local script = ("examples=%s; %s %s --as-of 2027-01-04"):format(
        quote_arg(build.root .. "/examples"),
        command.program,
        arguments
      )
      files.with_directory(FILE_CONTENTS, function(directory)
        local _, output = shell.run(directory, script)
        assert.is_true(markdown.matches_output(stringx.splitlines(expected_output), output), output)
      end)
    end)
  end
end)
