-- The paths of the README and of the manual's pages.
local pages = require("pl.dir").getallfiles("docs", "*.md")
table.sort(pages)
table.insert(pages, 1, "README.md")
return pages
