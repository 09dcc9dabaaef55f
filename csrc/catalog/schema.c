#include "catalog/schema.h"

#include "base/money.h"
#include "base/number.h"
#include "base/strings.h"

enum {
  /* Exceeds every catalog value, and is safe to add or multiply in 64 bits. */
  DEFAULT_MAX_VALUE = 100 * 1000 * 1000,
  MAX_ID_LENGTH = 100,
  MAX_ENTRY_COUNT = 10000, /* per table or list, many of which are searched linearly */
  MAX_CAPABILITY_MAJOR = 99,
  MAX_DOLLARS = 100 * 1000,
};

typedef union {
  const char *string;
  bool boolean;
  int integer;
  Version version;
} AnyScalar;

[[noreturn]] PRINTF_LIKE(3, 4) static void raise_invalid(Arena *arena, SourceLocation location,
                                                         const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(arena, format, arguments);
  va_end(arguments);
  RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s: %s", location_format(arena, location), message);
}

static const char *format_suggestion(Arena *arena, const FuzzyMatcher *matcher) {
  const char *match = fuzzy_matcher_get_match(matcher);
  return match ? string_format(arena, "; did you mean \"%s\"?", match) : "";
}

static const char *get_record_id(const void *items, size_t index, size_t record_size) {
  return *(const char *const *)((const char *)items + index * record_size);
}

const void *record_list_find(const void *items, size_t count, size_t record_size, const char *id) {
  for (size_t i = 0; i < count; i++)
    if (string_equal(get_record_id(items, i, record_size), id))
      return (const char *)items + i * record_size;
  return nullptr;
}

bool capability_parse_dotted(const char *text, int *capability) {
  Version version;
  if (!version_parse(text, &version) || version.part_count != 2) return false;
  if (version.parts[0] > MAX_CAPABILITY_MAJOR || version.parts[1] > 9) return false;
  *capability = version.parts[0] * 10 + version.parts[1];
  return true;
}

size_t schema_field_get_item_size(const SchemaField *field) {
  switch (field->kind) {
  case SCHEMA_STRING: return sizeof(const char *);
  case SCHEMA_BOOLEAN: return sizeof(bool);
  case SCHEMA_USD: return sizeof(Usd);
  case SCHEMA_VERSION: return sizeof(Version);
  case SCHEMA_RECORD: return field->schema->record_size;
  case SCHEMA_TABLE: return sizeof(AnyList);
  case SCHEMA_INDEXED_TABLE: return sizeof(AnyIndexedList);
  default: return sizeof(int);
  }
}

size_t schema_field_get_size(const SchemaField *field) {
  return field->is_list ? sizeof(AnyList) : schema_field_get_item_size(field);
}

static int get_max_value(const SchemaField *field) {
  return field->max_value ? field->max_value : DEFAULT_MAX_VALUE;
}

static const SchemaField *find_field(const Schema *schema, const char *key) {
  for (size_t i = 0; i < schema->field_count; i++)
    if (string_equal(schema->fields[i].key, key)) return &schema->fields[i];
  return nullptr;
}

/* Values */

static const char *describe_expected_value(Arena *arena, const SchemaField *field) {
  StringList choices = {};
  switch (field->kind) {
  case SCHEMA_STRING: return "a non-empty string";
  case SCHEMA_BOOLEAN: return "true or false";
  case SCHEMA_INTEGER: return string_format(arena, "an integer from 0 to %d", get_max_value(field));
  case SCHEMA_GIB_AS_MIB:
    return string_format(arena, "a number from 0 to %d", DEFAULT_MAX_VALUE / MIB_PER_GIB);
  case SCHEMA_USD:
    return string_format(arena, "a number of dollars above 0 and up to %d", MAX_DOLLARS);
  case SCHEMA_CAPABILITY: return "a compute capability such as \"8.6\"";
  case SCHEMA_DATE: return "a date such as \"2027-01-31\"";
  case SCHEMA_VERSION: return "a version in a string, such as \"12.8\"";
  case SCHEMA_RECORD: return "an object";
  case SCHEMA_ENUM:
    for (const char *const *choice = field->enum_names; *choice; choice++)
      string_list_add_unique(arena, &choices, string_quote(arena, *choice));
    return string_list_format_series(arena, &choices, "or");
  default: return "an object keyed by id";
  }
}

static bool read_integer(const Node *node, int max, int *out) {
  if (node->kind != NODE_INTEGER || node->integer < 0 || node->integer > max) return false;
  *out = (int)node->integer;
  return true;
}

static bool read_gib_as_mib(const Node *node, int *mib) {
  if (node->kind != NODE_INTEGER && node->kind != NODE_FLOAT) return false;
  double exact_mib =
      (node->kind == NODE_FLOAT ? node->float_value : (double)node->integer) * MIB_PER_GIB;
  if (!(exact_mib >= 0 && exact_mib <= DEFAULT_MAX_VALUE)) return false;
  *mib = (int)exact_mib;
  return true;
}

static bool read_usd(const Node *node, Usd *amount) {
  if (node->kind != NODE_INTEGER && node->kind != NODE_FLOAT) return false;
  const double dollars = node->kind == NODE_FLOAT ? node->float_value : (double)node->integer;
  if (!(dollars > 0 && dollars <= MAX_DOLLARS)) return false;
  *amount = usd_from_dollars(dollars);
  return *amount > 0;
}

static bool read_enum(const char *text, const char *const *enum_names, int *out) {
  for (*out = 0; enum_names[*out]; ++*out)
    if (string_equal(enum_names[*out], text)) return true;
  return false;
}

static void check_entry_count(Arena *arena, const Node *node) {
  if (node->count > MAX_ENTRY_COUNT)
    raise_invalid(arena, node_get_key_location(node), "\"%s\" has %zu entries; the limit is %d",
                  node->key, node->count, MAX_ENTRY_COUNT);
}

static void merge_record(Arena *arena, const Schema *schema, void *record, const Node *node);
static HashMap merge_table(Arena *arena, const Schema *schema, AnyList *list, const Node *node);

static bool read_item(Arena *arena, const SchemaField *field, void *out, const Node *node) {
  const char *text = node_as_string(node);
  switch (field->kind) {
  case SCHEMA_STRING: *(const char **)out = text; return text && *text;
  case SCHEMA_BOOLEAN: *(bool *)out = node->boolean; return node->kind == NODE_BOOLEAN;
  case SCHEMA_INTEGER: return read_integer(node, get_max_value(field), out);
  case SCHEMA_GIB_AS_MIB: return read_gib_as_mib(node, out);
  case SCHEMA_USD: return read_usd(node, out);
  case SCHEMA_CAPABILITY: return capability_parse_dotted(text, out);
  case SCHEMA_ENUM: return read_enum(text, field->enum_names, out);
  case SCHEMA_DATE: return text && date_parse(text, out);
  case SCHEMA_VERSION: return version_parse(text, out);
  default: break;
  }
  if (node->kind != NODE_MAP) return false;
  if (field->kind == SCHEMA_RECORD) {
    merge_record(arena, field->schema, out, node);
  } else {
    AnyList list;
    memcpy(&list, out, sizeof list);
    HashMap index = merge_table(arena, field->schema, &list, node);
    AnyIndexedList merged = {list, index};
    memcpy(out, &merged, schema_field_get_item_size(field));
  }
  return true;
}

static void require_item(Arena *arena, const SchemaField *field, void *out, const Node *node) {
  if (read_item(arena, field, out, node)) return;
  raise_invalid(arena, node->location, "%s\"%s\" must be %s, not %s",
                field->is_list ? "each item of " : "", field->key,
                describe_expected_value(arena, field), node_describe(arena, node));
}

static void read_list(Arena *arena, const SchemaField *field, void *out, const Node *node) {
  if (node->kind != NODE_LIST && !node_is_empty_table(node))
    raise_invalid(arena, node->location, "\"%s\" must be a list, not %s", field->key,
                  node_describe(arena, node));
  check_entry_count(arena, node);
  size_t item_size = schema_field_get_item_size(field);
  AnyList list = {node->count ? arena_alloc_array(arena, node->count, item_size) : nullptr, 0};
  for (const Node *item = node->first; list.count < node->count; item = item->next)
    require_item(arena, field, (char *)list.items + list.count++ * item_size, item);
  memcpy(out, &list, sizeof list);
}

/* Records and tables */

[[noreturn]] static void raise_unknown_key(Arena *arena, const Schema *schema, const Node *member) {
  FuzzyMatcher matcher = {.query = member->key};
  StringList keys = {};
  for (size_t i = 0; i < schema->field_count; i++) {
    fuzzy_matcher_add_candidate(&matcher, schema->fields[i].key);
    string_list_add_unique(arena, &keys, schema->fields[i].key);
  }
  const char *hint = format_suggestion(arena, &matcher);
  if (!*hint)
    hint = string_format(arena, "; the valid keys are %s",
                         string_list_format_series(arena, &keys, "and"));
  raise_invalid(arena, node_get_key_location(member), "unknown key %s%s",
                string_quote(arena, member->key), hint);
}

[[noreturn]] static void raise_duplicate_key(Arena *arena, const Node *member) {
  raise_invalid(arena, node_get_key_location(member), "%s appears twice",
                string_quote(arena, member->key));
}

bool schema_field_is_zero(const SchemaField *field, const void *record) {
  const char *bytes = (const char *)record + field->offset;
  size_t size = schema_field_get_size(field);
  while (size > 0 && bytes[size - 1] == 0) size--;
  return size == 0;
}

static void finalize_record(Arena *arena, const Schema *schema, char *record, const Node *node) {
  for (const SchemaField *field = schema->fields; field < schema->fields + schema->field_count;
       field++)
    if (field->is_required && schema_field_is_zero(field, record))
      raise_invalid(arena, node_get_key_location(node),
                    "\"%s\" needs \"%s\", which may not be empty or 0", node->key, field->key);
  const char *error = schema->finalize ? schema->finalize(record) : nullptr;
  if (error) raise_invalid(arena, node_get_key_location(node), "\"%s\" %s", node->key, error);
}

static void merge_record(Arena *arena, const Schema *schema, void *record, const Node *node) {
  /* Has one bit per field index, modulo 64, so that duplicates are searched for only if a bit
   * repeats. */
  uint64_t seen_fields = 0;
  NODE_FOREACH (member, node) {
    const SchemaField *field = find_field(schema, member->key);
    if (!field) raise_unknown_key(arena, schema, member);
    uint64_t bit = (uint64_t)1 << (field - schema->fields) % 64;
    if (seen_fields & bit && node_get(node, member->key) != member)
      raise_duplicate_key(arena, member);
    seen_fields |= bit;

    AnyScalar discarded_value;
    void *out = field->is_unstored ? (void *)&discarded_value : (char *)record + field->offset;
    /* Other records depend on top-level tables, so null is a type error at the top level. */
    if (member->kind == NODE_NULL && node->key)
      memset(out, 0, schema_field_get_size(field));
    else
      (field->is_list ? read_list : require_item)(arena, field, out, member);
  }
  finalize_record(arena, schema, record, node);
}

/* Restricts the characters, because ids are written to command lines, templates and terminals. */
static bool is_valid_id(const char *text) {
  const char *end = text;
  while (char_is_word(*end) || (*end && end > text && strchr("-.+:/", *end))) end++;
  return !*end && end > text && end - text <= MAX_ID_LENGTH;
}

static char *add_record(Arena *arena, const Schema *schema, AnyList *list, const Node *member) {
  if (!is_valid_id(member->key))
    raise_invalid(arena, node_get_key_location(member),
                  "%s is not a valid id: start with a letter or digit, and use up to %d of those "
                  "and - . + : / _",
                  string_quote(arena, member->key), MAX_ID_LENGTH);
  char *record = (char *)list->items + list->count++ * schema->record_size;
  if (schema->defaults) memcpy(record, schema->defaults, schema->record_size);
  *(const char **)record = member->key;
  return record;
}

static void merge_entry(Arena *arena, const Schema *schema, char *record, const Node *member) {
  if (schema->is_bare_value) {
    SchemaField field = *schema->fields;
    field.key = member->key;
    if (member->kind == NODE_NULL && !field.schema)
      memset(record + field.offset, 0, schema_field_get_size(&field));
    else
      require_item(arena, &field, record + field.offset, member);
    return;
  }
  if (member->kind != NODE_MAP)
    raise_invalid(arena, member->location, "\"%s\" must be an object, not %s", member->key,
                  node_describe(arena, member));
  merge_record(arena, schema, record, member);
}

static HashMap merge_table(Arena *arena, const Schema *schema, AnyList *list, const Node *node) {
  check_entry_count(arena, node);
  size_t record_size = schema->record_size, existing_count = list->count;
  if (existing_count + node->count == 0) return (HashMap){};
  char *items = arena_alloc_array(arena, existing_count + node->count, record_size);
  if (existing_count) memcpy(items, list->items, existing_count * record_size);
  list->items = items;

  HashMap index = {}, overridden_ids = {};
  for (size_t i = 0; i < existing_count; i++)
    hash_map_put(arena, &index, get_record_id(items, i, record_size), items + i * record_size);
  NODE_FOREACH (member, node) {
    char *record = (char *)hash_map_get(&index, member->key);
    if (!record) {
      record = add_record(arena, schema, list, member);
      hash_map_put(arena, &index, member->key, record);
    } else if (record >= items + existing_count * record_size ||
               hash_map_put(arena, &overridden_ids, member->key, member)) {
      raise_duplicate_key(arena, member);
    } else if (schema->is_replaced) {
      memset(record + sizeof(Name), 0, record_size - sizeof(Name));
    }
    merge_entry(arena, schema, record, member);
  }
  return index;
}

/* Runs first, because a newer format may have keys that would cause a less clear error. */
static void check_format_version(Arena *arena, const Node *document) {
  const Node *format = node_get(document, "format");
  if (!node_is(format, NODE_INTEGER) || format->integer < 1)
    raise_invalid(arena, (format ? format : document)->location,
                  "a catalog file is an object that has \"format\": %d", CATALOG_FORMAT_VERSION);
  if (format->integer > CATALOG_FORMAT_VERSION)
    raise_invalid(arena, format->location,
                  "this is format %s, and accel %s reads up to %d; upgrade accel", format->text,
                  ACCEL_VERSION, CATALOG_FORMAT_VERSION);
}

void schema_merge(Arena *arena, const Schema *schema, void *root_record, const Node *document) {
  check_format_version(arena, document);
  merge_record(arena, schema, root_record, document);
}

/* References */

typedef struct {
  Arena *arena;
  const Schema *schema;
  const char *root_record;
} ReferenceContext;

static void check_reference(const ReferenceContext *context, const char *table_key, const char *id,
                            SourceLocation location) {
  const SchemaField *field = find_field(context->schema, table_key);
  AnyIndexedList table;
  memcpy(&table, context->root_record + field->offset, sizeof table);
  if (!id || hash_map_get(&table.index, id)) return;
  FuzzyMatcher matcher = {.query = id};
  for (size_t i = 0; i < table.list.count; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a table always has a schema. */
    fuzzy_matcher_add_candidate(&matcher,
                                get_record_id(table.list.items, i, field->schema->record_size));
  raise_invalid(context->arena, location, "%s is not in \"%s\"%s", string_quote(context->arena, id),
                table_key, format_suggestion(context->arena, &matcher));
}

static void check_record_references(const ReferenceContext *context, const Schema *schema,
                                    const Node *node) {
  if (schema->is_bare_value) return;
  NODE_FOREACH (member, node) {
    const SchemaField *field = find_field(schema, member->key);
    if (field->kind == SCHEMA_RECORD) {
      check_record_references(context, field->schema, member);
    } else if (field->schema) {
      NODE_FOREACH (record, member) {
        if (field->referenced_table_key)
          check_reference(context, field->referenced_table_key, record->key,
                          node_get_key_location(record));
        check_record_references(context, field->schema, record);
      }
    } else if (field->referenced_table_key) {
      check_reference(context, field->referenced_table_key, node_as_string(member),
                      member->location);
      NODE_FOREACH (item, member)
        check_reference(context, field->referenced_table_key, item->text, item->location);
    }
  }
}

void schema_check_references(Arena *arena, const Schema *schema, const void *root_record,
                             const Node *document) {
  check_record_references(&(ReferenceContext){arena, schema, root_record}, schema, document);
}
