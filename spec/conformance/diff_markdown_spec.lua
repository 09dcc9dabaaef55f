-- Renders the Markdown of `diff` with cmark-gfm, GitHub's own parser.
local external_tools = require "spec.support.external_tools"
local files = require "spec.support.files"
local injection = require "spec.support.markdown_injection"
local shell = require "spec.support.shell"

local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"' }

local function render(markdown)
  local command_line = assert(external_tools.find_program "cmark-gfm")
    .. " --unsafe -e table -e autolink -e strikethrough -e tasklist -e footnotes comment.md"
  return files.with_directory(
    { ["comment.md"] = markdown },
    function(directory) return shell.get_output(directory, command_line) end
  )
end

-- Returns the tags of `html` other than <code>, and its text outside code elements.
local function split_html(html)
  local tags = {}
  local text = html:gsub("<code>.-</code>", ""):gsub("<.->", function(tag)
    tags[tag] = true
    return " "
  end)
  return tags, text
end

describe("cmark-gfm", function()
  local expected_tags

  setup(function() expected_tags = split_html(render(injection.format_diff "plain text")) end)

  it(
    "finds the table and the marker",
    function() assert.is_true(expected_tags["<table>"] and expected_tags["<!-- accel-diff -->"]) end
  )

  for _, text in ipairs(injection.TEXTS) do
    it(("renders %q as text"):format(text:sub(1, 20)), function()
      local html = render(injection.format_diff(text))
      local tags, prose = split_html(html)
      assert.same(expected_tags, tags)
      assert.is_nil(
        prose:find "[@#]" or prose:find ":tada:" or prose:find "GH%-" or prose:find "a1b2",
        prose
      )
      assert.equal(8, select(2, html:gsub("<td>", "")))
      if text:find "%c" or #text == 100 then return end -- These are shown with escapes.
      assert.equal(text, (html:match("<td><code>(.-)</code></td>"):gsub("&(%a+);", ENTITIES)))
    end)
  end
end)
