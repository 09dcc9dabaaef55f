#include "dialects/mig_parted/entry.h"

#include <inttypes.h>

#include "base/strings.h"
#include "dialects/mig_parted/names.h"
#include "dialects/mig_parted/values.h"
#include "rules/mig/profiles.h"
#include "syntax/fix.h"

/* The required keys come first. */
enum { KEY_DEVICES, KEY_MIG_ENABLED, KEY_MIG_DEVICES, KEY_DEVICE_FILTER, KEY_COUNT };
static const char *const entry_keys[] = {"devices", "mig-enabled", "mig-devices", "device-filter",
                                         nullptr};
static const MigRecordSchema entry_schema = {
    .keys = entry_keys, .required_count = KEY_MIG_DEVICES, .map_key_index = KEY_MIG_DEVICES};

/* Returns the filter that `text` probably means, or nullptr: it may lack the prefix or the vendor,
 * or have the vendor first, as lspci prints it. */
static const char *suggest_filter(Arena *arena, const char *text) {
  enum { ID_LENGTH = 4, MAX_TEXT_LENGTH = sizeof "0x10DE:0x20B0" - 1 };
  if (strlen(text) > MAX_TEXT_LENGTH) return nullptr;
  char digits[MAX_TEXT_LENGTH + 1] = {};
  size_t digit_count = 0;
  for (; *text; text++) {
    if (*text == '0' && char_to_lower(text[1]) == 'x')
      text++;
    else if (char_parse_hex_digit(*text) >= 0)
      digits[digit_count++] = char_to_upper(*text);
    else if (*text != ':')
      return nullptr;
  }
  const char *vendor = string_format(arena, "%X", NVIDIA_PCI_VENDOR_ID);
  const char *device = string_strip_prefix(digits, vendor);
  if (!device) device = digits;
  if (strlen(device) < ID_LENGTH ||
      (device[ID_LENGTH] && !string_equal(device + ID_LENGTH, vendor)))
    return nullptr;
  return string_format(arena, "0x%.4s%s", device, vendor);
}

static void read_filter(MigReader *reader, MigEntry *entry, const Node *value) {
  if (!mig_reader_require_kind(reader, value, NODE_STRING, "a PCI id in a string")) {
    if (value->kind == NODE_INTEGER)
      findings_set_hint(reader->findings, "quote it, or YAML reads it as a number");
    return;
  }
  MigFilter filter = {.location = value->location};
  if (mig_parted_parse_filter(value->text, &filter)) {
    *ARRAY_PUSH(reader->arena, &entry->filters) = filter;
    return;
  }
  mig_reader_reject(reader, &rule_mig_filter, value->location,
                    "%s is not the PCI id of an NVIDIA device, so it matches no GPU",
                    string_quote(reader->arena, value->text));
  const char *suggestion = suggest_filter(reader->arena, value->text);
  if (!suggestion)
    findings_set_hint(reader->findings, "write the device id, then the vendor id: \"0x20B010DE\"");
  else
    findings_set_hint(reader->findings, "write \"%s\"", suggestion);
  findings_propose_string_fix(reader->findings, value, suggestion, FIX_UNSAFE);
}

static void read_filters(MigReader *reader, MigEntry *entry, const Node *value) {
  if (!value || value->kind == NODE_NULL || node_is_empty_table(value) ||
      string_equal(node_as_string(value), ""))
    return;
  if (value->kind != NODE_LIST) {
    read_filter(reader, entry, value);
    return;
  }
  NODE_FOREACH (item, value) read_filter(reader, entry, item);
}

static void read_devices(MigReader *reader, MigEntry *entry, const Node *value) {
  entry->devices_location = node_get_key_location(value);
  if (string_equal(node_as_string(value), "all")) {
    entry->gpu_mask = MIG_ALL_GPUS;
    return;
  }
  if (!mig_reader_require_kind(reader, value, NODE_LIST, "all or a list of GPU indices")) return;
  if (!value->count)
    findings_add(reader->findings, &rule_mig_coverage, value->location,
                 "the list is empty, so this entry matches no GPU");
  NODE_FOREACH (item, value) {
    int64_t index;
    if (!mig_reader_read_integer(reader, item, &index)) continue;
    if (index >= 0 && index < MIG_MAX_GPU_COUNT)
      entry->gpu_mask |= UINT64_C(1) << index;
    else
      findings_add(reader->findings, &rule_mig_coverage, item->location,
                   "the GPU index %" PRId64 " is not between 0 and %d, so it is ignored", index,
                   MIG_MAX_GPU_COUNT - 1);
  }
}

static void reject_profile(MigReader *reader, const Node *member) {
  mig_reader_reject(reader, &rule_mig_profile, node_get_key_location(member),
                    "%s is not the name of a MIG profile",
                    string_quote(reader->arena, member->key));
  const char *suggestion = mig_normalize_profile_name(reader->arena, member->key);
  if (!mig_parted_parse_profile(reader->arena, suggestion, &(MigRequest){})) {
    findings_set_hint(reader->findings, "write a name such as 3g.20gb, 1g.5gb+me or 1c.3g.20gb");
    return;
  }
  findings_set_hint(reader->findings, "write %s", suggestion);
  findings_propose_key_fix(reader->findings, member->key, suggestion, FIX_UNSAFE);
}

static void read_request(MigReader *reader, MigEntry *entry, const Node *member) {
  MigRequest request = {.location = node_get_key_location(member)};
  if (!mig_reader_require_known_key(reader, member)) return;
  if (!mig_parted_parse_profile(reader->arena, member->key, &request)) {
    reject_profile(reader, member);
    return;
  }
  if (!mig_reader_read_integer(reader, member, &request.count)) return;
  if (request.count < 0)
    mig_reader_reject(reader, &rule_bad_value, member->location,
                      "the count of a MIG profile must not be negative");
  else
    *ARRAY_PUSH(reader->arena, &entry->requests) = request;
}

static void read_requests(MigReader *reader, MigEntry *entry, const Node *map) {
  if (!mig_reader_require_kind(reader, map, NODE_MAP, "a map of MIG profiles to counts")) return;
  const MemberList members = mig_reader_list_members(reader, map);
  for (size_t i = 0; i < members.count; i++) read_request(reader, entry, members.items[i]);
  if (!members.count || entry->requests.count < members.count) return;
  LIST_FOREACH (MigRequest, request, entry->requests)
    if (request->count) return;
  mig_reader_reject(reader, &rule_bad_value, entry->layout_location,
                    "all counts of mig-devices are 0");
  findings_set_hint(reader->findings, "for no instances, write mig-devices: {}");
}

static void read_layout(MigReader *reader, MigEntry *entry, const Node *mode, const Node *layout) {
  const bool is_mode_known = mode->kind == NODE_NULL ||
                             mig_reader_require_kind(reader, mode, NODE_BOOLEAN, "true or false");
  entry->is_enabled = mode->kind == NODE_BOOLEAN && mode->boolean;
  entry->layout_location = node_get_key_location(layout ? layout : mode);
  if (!layout || layout->kind == NODE_NULL) {
    if (!entry->is_enabled) return;
    mig_reader_reject(reader, &rule_missing_key, entry->layout_location,
                      "mig-enabled is true, so mig-devices is required");
    findings_set_hint(reader->findings, "for no instances, write mig-devices: {}");
  } else if (is_mode_known && !entry->is_enabled && node_is(layout, NODE_MAP) && layout->count) {
    mig_reader_reject(reader, &rule_conflicting_keys, entry->layout_location,
                      "mig-devices has profiles, but mig-enabled is false");
    findings_set_hint(reader->findings, "remove them, or write mig-enabled: true");
  } else {
    read_requests(reader, entry, layout);
  }
}

MigEntry mig_parted_read_entry(Arena *arena, Findings *findings, const Node *value) {
  MigReader reader = {.arena = arena, .findings = findings};
  MigEntry entry = {.location = value->location};
  const Node *members[KEY_COUNT] = {};
  if (mig_reader_require_kind(&reader, value, NODE_MAP, "a map with devices and mig-enabled") &&
      mig_reader_read_record(&reader, value, &entry_schema, members)) {
    read_filters(&reader, &entry, members[KEY_DEVICE_FILTER]);
    read_devices(&reader, &entry, members[KEY_DEVICES]);
    read_layout(&reader, &entry, members[KEY_MIG_ENABLED], members[KEY_MIG_DEVICES]);
  }
  entry.state = reader.state;
  return entry;
}
