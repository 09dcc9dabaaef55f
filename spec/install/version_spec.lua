-- accel.h defines the version; the files that repeat it must agree.
local pages = require "spec.docs.pages"
local utils = require "pl.utils"

describe("the version", function()
  local version = utils.readfile("csrc/include/accel.h"):match 'define ACCEL_VERSION "(.-)"'

  it("is the module's", function() assert.equal(version, require("accel").version) end)

  it("is in the name of every release file that the manual mentions", function()
    local mention_count = 0
    for _, page in ipairs(pages) do
      for mentioned_version in utils.readfile(page):gmatch "accel%-(%d+%.%d+%.%d+)" do
        assert.equal(version, mentioned_version, page)
        mention_count = mention_count + 1
      end
    end
    assert.is_true(mention_count > 0)
  end)
end)
