-- Repeating the shared work for each pool would exceed the limit on steps or memory.
local shapes = require "spec.eval.terraform.growth_shapes"
local support = require "spec.dialects.terraform.support"

describe("many pools that read shared data are all checked, with", function()
  for _, shape in ipairs(shapes) do
    it(shape.name, function()
      local count = shape.has_file_for_each_pool and 100 or 10000
      local result = support.run_command(shape.make_files(count), { "check", "." })
      local problems = {}
      for _, finding in ipairs(result.findings) do
        if finding.severity ~= "note" then problems[#problems + 1] = finding.rule end
        assert.not_equal("unresolved", finding.rule)
      end
      assert.same({ count, { "gke-machine-mismatch" } }, { result.pools, problems })
    end)
  end
end)

describe("many pools that read shared data are all rendered, with", function()
  for _, shape in ipairs(shapes) do
    if shape.name:find "typed map" or shape.name:find "default" then
      it(shape.name, function()
        local file_contents = shape.make_files(2000)
        for path, text in pairs(file_contents) do
          file_contents[path] = text:gsub("n1%-", "g2-")
        end
        local result = support.run_command(file_contents, { "render", ".", "--to", "lua" })
        assert.equal(2000, select(2, result.text:gsub('"nvidia%-l4"', "")))
      end)
    end
  end
end)
