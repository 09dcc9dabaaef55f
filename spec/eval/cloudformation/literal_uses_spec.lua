-- Fixes of parameters, mappings, loop items and anchors.
local marked_fix = require "spec.support.marked_fix"
local make_template = require("spec.support.marked_source").make_cloudformation_template

local PARAMETER = "Parameters:\n  Gpu:\n    Type: String\n    Default: «L4→l4»\n"

local function make_loop(items, gpu)
  return (
    make_template("", gpu)
      :gsub("  Fleet:\n", ("  Fn::ForEach::L:\n  - I\n  - %s\n  - F${I}:\n"):format(items))
      :gsub("\n    ", "\n      ")
  )
end

describe(
  "the fix of",
  function()
    marked_fix.define_tests(it, { file_name = "a.yaml", rule = "deadline-unknown-gpu" }, {
      { "a parameter's default", "safe", make_template(PARAMETER, "!Ref Gpu") },
      {
        "a parameter that a condition compares",
        "unsafe",
        make_template(PARAMETER .. "Conditions: {IsL4: !Equals [!Ref Gpu, L4]}", "!Ref Gpu"),
      },
      {
        "a parameter in another resource's name",
        "unsafe",
        make_template(PARAMETER, "!Ref Gpu")
          .. "  Bucket: {Type: AWS::S3::Bucket, Properties: {BucketName: !Sub 'a-${Gpu}'}}\n",
      },
      {
        "a parameter with allowed values",
        "none",
        make_template(PARAMETER .. "    AllowedValues: [L4, T4]\n", "!Ref Gpu"),
      },
      {
        "a mapping",
        "safe",
        make_template("Mappings: {Gpus: {B: {C: «'L4'→'l4'»}}}", "!FindInMap [Gpus, B, C]"),
      },
      { "a literal in the body of Fn::ForEach", "safe", make_loop("[a, b]", "«L4→l4»") },
      { "an item of Fn::ForEach", "unsafe", make_loop("[«L4→l4»]", "!Ref I") },
      { "a substitution", "none", make_template(PARAMETER, "!Sub '${Gpu}'") },
      { "an anchor", "unsafe", make_template("Metadata: {A: &gpu «L4→l4»}", "*gpu") },
      {
        "a value in an anchored map",
        "unsafe",
        "x: &x {acceleratorType: «l4→nvidia-l4», acceleratorCount: 1}\nconfig: {accelerators: [*x]}",
        rule = "gke-unknown-gpu",
      },
      {
        "a resource type",
        "safe",
        (make_template("", "l4"):gsub(
          "AWS::Deadline::Fleet",
          '«AWS::Deadline::fleet→"AWS::Deadline::Fleet"»'
        )),
        rule = "bad-value",
      },
    })
  end
)
