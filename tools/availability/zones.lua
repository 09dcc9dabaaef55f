-- Generates the zones of data/gke_zones.json from the text of two pages of Google's documentation.
local output = require "tools.availability.output"

local zones = {}

-- The names in the page's table. `machines` are the types that other zones with the GPU may lack.
local MACHINE_LABELS = {
  { "N1+T4", "nvidia-tesla-t4" },
  { "N1+P4", "nvidia-tesla-p4" },
  { "N1+V100", "nvidia-tesla-v100" },
  { "G2", "nvidia-l4" },
  { "G4", "nvidia-rtx-pro-6000" },
  {
    "G4 (Fractional GPU)",
    "nvidia-rtx-pro-6000",
    machines = { "g4-standard-6", "g4-standard-12", "g4-standard-24" },
  },
  { "A2 Standard", "nvidia-tesla-a100" },
  { "A2 Ultra", "nvidia-a100-80gb" },
  {
    "A3 High",
    "nvidia-h100-80gb",
    machines = { "a3-highgpu-1g", "a3-highgpu-2g", "a3-highgpu-4g", "a3-highgpu-8g" },
  },
  { "A3 Edge", "nvidia-h100-80gb", machines = { "a3-edgegpu-8g" } },
  { "A3 Mega", "nvidia-h100-mega-80gb" },
  { "A3 Ultra", "nvidia-h200-141gb" },
  { "A4", "nvidia-b200" },
  { "A4X", "nvidia-gb200" },
  { "A4X Max", "nvidia-gb300" },
}
local QUOTA_KEYS = { "metric", "family", "preemptible_metric" }
local REGION_PATTERN = "%f[%l]%l+%-%l+%d+"

local function get_zone(zones_by_name, name)
  zones_by_name[name] = zones_by_name[name] or { labels = {}, machines = {} }
  return zones_by_name[name]
end

local function add_label(zone, label)
  for _, row in ipairs(MACHINE_LABELS) do
    if row[1] == label then
      zone.labels[label] = true
      return
    end
  end
  error(
    ("the machine type %q is not in MACHINE_LABELS of tools/availability/zones.lua"):format(label),
    0
  )
end

--- A row is "`ZONE` | LOCATION | TYPE | • LABEL • LABEL", and may span lines.
local function read_table(text, zones_by_name)
  local row_count = 0
  for name, row in text:gmatch("`(" .. REGION_PATTERN .. "%-%w+)`([^`#]*)") do
    local zone_type, labels = row:match "^%s*|[^|]*|%s*([^|]-)%s*|([^|]*)"
    if not labels then error(("the row of %s does not have 4 columns"):format(name), 0) end
    local zone = get_zone(zones_by_name, name)
    zone.is_ai_zone = zone_type == "AI zone"
    for label in labels:gsub("•", "\n"):gmatch "%S[^\n]*" do
      add_label(zone, label:match "^(.-)%s*$")
    end
    row_count = row_count + 1
  end
  if row_count == 0 then error("the table of GPU locations has no rows", 0) end
end

--- Returns the zones of lists such as `us-central1-a,b`.
local function list_note_zones(note)
  local names = {}
  for region, letters in note:gmatch("`(" .. REGION_PATTERN .. ")%-([%l,]+)`") do
    for letter in letters:gmatch "%l" do
      names[#names + 1] = region .. "-" .. letter
    end
  end
  return names
end

--- A note either adds zones that have limited capacity, or restricts machine types to some zones.
local function read_notes(text, zones_by_name)
  for note in text:gsub("%* For ", "\0"):gmatch "\0([^\0]*)" do
    for _, name in ipairs(list_note_zones(note)) do
      local zone = get_zone(zones_by_name, name)
      if note:find "limited capacity" then
        add_label(zone, note:match "^(.-) %(")
      else
        for machine in note:gmatch "`(%l%d%w*%-%l+%-%w+)`" do
          table.insert(zone.machines, machine)
        end
      end
    end
  end
end

local function append_unique(list, items)
  for _, item in ipairs(items or {}) do
    if not list[item] then
      list[#list + 1], list[item] = item, true
    end
  end
end

local function format_zone(zone)
  local gpus, machines = {}, {}
  for _, row in ipairs(MACHINE_LABELS) do
    if zone.labels[row[1]] then
      append_unique(gpus, { row[2] })
      append_unique(machines, row.machines)
    end
  end
  append_unique(machines, zone.machines)
  return ('{%s"gpus": %s%s}'):format(
    zone.is_ai_zone and '"ai_zone": true, ' or "",
    output.format_list(gpus),
    machines[1] and ',\n      "machines": ' .. output.format_list(machines) or ""
  )
end

local function format_quota_names(names)
  local members = {}
  for _, key in ipairs(QUOTA_KEYS) do
    members[#members + 1] = names[key] and ("%q: %q"):format(key, names[key])
  end
  return "{" .. table.concat(members, ", ") .. "}"
end

--- `gpu_page` is "GPU locations" as Markdown. `zone_page` is any text that names every zone.
--- `previous` is the document that is replaced, whose other members are kept.
function zones.generate(gpu_page, zone_page, previous)
  local date = gpu_page:match "Last updated (%d+%-%d+%-%d+)"
  local rows, notes =
    gpu_page:match "Zone type%s*|%s*GPU machine type(.-)\n#+ Limited availability(.-)\n#"
  if not (date and rows) then
    error('expected the page "GPU locations" as Markdown, with its table, notes and date', 0)
  end
  local zones_by_name = {}
  for name in zone_page:gmatch(REGION_PATTERN .. "%-%l%f[%W]") do
    get_zone(zones_by_name, name)
  end
  if not next(zones_by_name) then error("the page of zones names no zone", 0) end
  read_table(rows, zones_by_name)
  read_notes(notes, zones_by_name)
  return output.format_file {
    ('"gke_zone_table": {"date": %q, "default_zone_count": %d, "sources": %s}'):format(
      date,
      previous.gke_zone_table.default_zone_count,
      output.format_list(previous.gke_zone_table.sources)
    ),
    '"gke_zones": ' .. output.format_object(output.format_members(zones_by_name, format_zone), 1),
    '"gke_quotas": '
      .. output.format_object(output.format_members(previous.gke_quotas, format_quota_names), 1),
  }
end

return zones
