-- The file and the heading of each relative link in the README, the changelog and the manual must exist.
local pages = require "spec.docs.pages"
local path = require "pl.path"
local utils = require "pl.utils"

local function read_without_code_blocks(page)
  return (assert(utils.readfile(page)):gsub("\n *```.-\n *```", ""))
end

-- Returns the set of anchors that GitHub generates for the headings of `page`.
local function get_anchors(page)
  local anchors = {}
  for heading in ("\n" .. read_without_code_blocks(page)):gmatch "\n#+ ([^\n]+)" do
    anchors[heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
  end
  return anchors
end

local function is_valid_link(page, link)
  local file, anchor = link:match "^([^#]*)#?(.*)$"
  local target_path = file == "" and page or path.normpath(path.join(path.dirname(page), file))
  return path.exists(target_path) and (anchor == "" or get_anchors(target_path)[anchor])
end

for _, page in ipairs { "CHANGELOG.md", table.unpack(pages) } do
  it(page .. " has no broken link", function()
    local broken_links = {}
    for link in read_without_code_blocks(page):gsub("`[^`\n]*`", ""):gmatch "%]%(([^)]*)%)" do
      if not link:find "^https?://" and not is_valid_link(page, link) then
        table.insert(broken_links, link)
      end
    end
    assert.same({}, broken_links)
  end)
end

it("the README links to each page of the manual", function()
  local readme = read_without_code_blocks "README.md"
  for _, page in ipairs(pages) do
    assert.truthy(page == "README.md" or readme:find("](" .. page, 1, true), page)
  end
end)
