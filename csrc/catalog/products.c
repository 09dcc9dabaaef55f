/* tools/generate_products.lua writes the data. Products with the same attributes share a record,
 * and each is one string, which keeps the file quick to parse. A Chip is built only for a match. */
#include "catalog/products.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "catalog/cuda.h"
#include "catalog/section.h"

#define VALUES_SEPARATOR ": "
/* Precedes the capability in the id of a product whose name has several: "gtx-860m-sm50". */
#define CAPABILITY_MARKER "sm"

typedef struct {
  const char *chip_id; /* the detailed chip that `names` denote */
  const char *kind_name;
  const char *board_name; /* the physical GPU of `vgpus` */
  NameList names;         /* "NAME" or "NAME: PCI_ID..." */
  NameList vgpus;         /* "FAMILY: PROFILE...", for the names FAMILY-PROFILE */
  NameList pci_ids;       /* "PCI_ID...", of devices that have no product name */
  int capability;         /* 0 before Kepler */
  int memory_gb;
  int max_memory_gb;
  bool has_arm_cpu;
  bool shares_system_memory;
  bool has_uncatalogued_mig;
} ProductGroup;

/* One item of a group's `names` or `vgpus`. */
typedef struct Product {
  const ProductGroup *group;
  const char *name; /* not NUL-terminated */
  size_t name_length;
  const char *values; /* its PCI ids or profiles, separated by spaces */
  const char *slug;
  const char *key;
  struct Product *next_with_same_key;
  const Chip *chip; /* built on first use */
} Product;

typedef ARRAY(Product *) ProductArray;

typedef struct {
  Arena *arena;
  ProductArray products, vgpu_families;
  HashMap products_by_key;
  HashMap chips_by_key; /* the vGPUs, unnamed devices and sized variants that have been built */
} ProductIndex;

typedef struct {
  NameList sources;
  NameList commits;
} ProductTable;

typedef struct {
  ProductTable table;
  LIST_OF(ProductGroup) groups;
  ProductIndex *index;
} ProductsData;

/* Loading */

static const SchemaField table_fields[] = {
    {SCHEMA_FIELD_UNSTORED("generator") = SCHEMA_STRING},
    {SCHEMA_FIELD_UNSTORED("date") = SCHEMA_DATE},
    {SCHEMA_FIELD_SOURCES(ProductTable)},
    {SCHEMA_FIELD(ProductTable, commits) = SCHEMA_STRING, .is_list = true},
};
static const Schema table_schema = {SCHEMA(ProductTable, table_fields)};

static const SchemaField group_fields[] = {
    {SCHEMA_FIELD(ProductGroup, capability) = SCHEMA_CAPABILITY},
    {SCHEMA_FIELD_WITH_KEY("kind", ProductGroup, kind_name) = SCHEMA_STRING},
    {SCHEMA_FIELD(ProductGroup, names) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD(ProductGroup, vgpus) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD(ProductGroup, pci_ids) = SCHEMA_STRING, .is_list = true},
    {SCHEMA_FIELD_WITH_KEY("chip", ProductGroup, chip_id) = SCHEMA_STRING},
    {SCHEMA_FIELD_WITH_KEY("board", ProductGroup, board_name) = SCHEMA_STRING},
    {SCHEMA_FIELD(ProductGroup, memory_gb) = SCHEMA_INTEGER},
    {SCHEMA_FIELD(ProductGroup, max_memory_gb) = SCHEMA_INTEGER},
    {SCHEMA_FIELD_WITH_KEY("arm", ProductGroup, has_arm_cpu) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("shared_memory", ProductGroup, shares_system_memory) = SCHEMA_BOOLEAN},
    {SCHEMA_FIELD_WITH_KEY("unlisted_mig", ProductGroup, has_uncatalogued_mig) = SCHEMA_BOOLEAN},
};
static const Schema group_schema = {SCHEMA(ProductGroup, group_fields)};

static Product *parse_product(Arena *arena, const ProductGroup *group, const char *text) {
  const char *separator = strstr(text, VALUES_SEPARATOR);
  const size_t name_length = separator ? (size_t)(separator - text) : strlen(text);
  ProductName name;
  if (!product_name_parse(text, name_length, &name))
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "data/products.json: invalid product name %s",
                string_quote(arena, text));
  Product *product = ARENA_NEW(arena, Product);
  *product = (Product){.group = group,
                       .name = text,
                       .name_length = name_length,
                       .values = separator ? separator + strlen(VALUES_SEPARATOR) : "",
                       .slug = string_copy(arena, name.slug),
                       .key = string_copy(arena, name.key)};
  return product;
}

static void add_product(ProductIndex *index, Product *product) {
  *ARRAY_PUSH(index->arena, &index->products) = product;
  product->next_with_same_key =
      (Product *)hash_map_put(index->arena, &index->products_by_key, product->key, product);
}

static void build_index(Arena *arena, void *record) {
  ProductsData *data = record;
  ProductIndex *index = data->index = ARENA_NEW(arena, ProductIndex);
  index->arena = arena;
  LIST_FOREACH (ProductGroup, group, data->groups) {
    LIST_FOREACH (Name, text, group->names) add_product(index, parse_product(arena, group, *text));
    LIST_FOREACH (Name, text, group->vgpus) {
      Product *family = parse_product(arena, group, *text);
      *ARRAY_PUSH(arena, &index->vgpu_families) = family;
    }
  }
}

static const SchemaField section_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("product_table", ProductsData, table) = SCHEMA_RECORD,
     .schema = &table_schema},
    {SCHEMA_FIELD_WITH_KEY("product_groups", ProductsData, groups) = SCHEMA_RECORD, .is_list = true,
     .schema = &group_schema},
};
const CatalogSection products_section = {.file_name = "data/products.json",
                                         .schema = {SCHEMA(ProductsData, section_fields)},
                                         .resolve_references = build_index,
                                         .is_built_in_only = true};

static const ProductsData *get_products_data(Catalog *catalog) {
  return catalog_load_section(catalog, &products_section);
}

/* Chips */

static ChipKind parse_kind(const char *name) {
  ChipKind kind = CHIP_DATA_CENTRE;
  while (kind != CHIP_KIND_UNKNOWN && !string_equal(chip_kind_get_name(kind), name)) kind++;
  return kind;
}

static NameList make_name_list(Arena *arena, const char *name) {
  Name *item = ARENA_NEW(arena, Name);
  *item = name;
  return (NameList){item, 1};
}

static Chip *new_chip(Catalog *catalog, const ProductGroup *group, const char *id,
                      const char *name) {
  const ProductsData *data = get_products_data(catalog);
  const CudaCapability *capability = catalog_find_capability(catalog, group->capability);
  Chip *chip = ARENA_NEW(data->index->arena, Chip);
  *chip = (Chip){.id = id,
                 .device_names = make_name_list(data->index->arena, name),
                 .kind = parse_kind(group->kind_name),
                 .architecture = capability ? capability->architecture : nullptr,
                 .capability = group->capability,
                 .shares_system_memory = group->shares_system_memory,
                 .has_arm_cpu = group->has_arm_cpu,
                 .has_uncatalogued_mig = group->has_uncatalogued_mig,
                 .is_product = true,
                 .sources = data->table.sources};
  return chip;
}

/* Returns whether the id of a listed chip is `slug`, or continues it after a hyphen. */
static bool is_reserved_id(Catalog *catalog, const char *slug) {
  LIST_FOREACH (Chip, chip, catalog_get_chips(catalog)) {
    const char *suffix = string_strip_prefix(chip->id, slug);
    if (suffix && *suffix == '-') return true;
  }
  return catalog_find_listed_chip(catalog, slug);
}

static const char *format_product_id(Catalog *catalog, const Product *product) {
  const ProductIndex *index = get_products_data(catalog)->index;
  const int capability = product->group->capability;
  for (const Product *other = hash_map_get(&index->products_by_key, product->key); other;
       other = other->next_with_same_key)
    if (other->group->capability != capability)
      return string_format(index->arena, "%s-" CAPABILITY_MARKER "%d", product->slug, capability);
  return is_reserved_id(catalog, product->slug)
             ? STRING_CONCATENATE(index->arena, "nvidia-", product->slug)
             : product->slug;
}

/* Returns the Jetson `chip`, with its id, restricted to the sizes of RAM in `group`. */
static const Chip *new_jetson_module(Arena *arena, const Chip *chip, const char *name,
                                     const ProductGroup *group) {
  Chip *module = ARENA_NEW(arena, Chip);
  *module = *chip;
  module->device_names = make_name_list(arena, name);
  module->memory_gb = group->memory_gb;
  module->max_memory_gb = group->max_memory_gb;
  module->usable_mib =
      (int)shared_memory_get_usable_mib(chip, (int64_t)group->memory_gb * MIB_PER_GIB);
  return module;
}

static const Chip *build_product_chip(Catalog *catalog, const Product *product) {
  Arena *arena = get_products_data(catalog)->index->arena;
  const ProductGroup *group = product->group;
  const char *name = string_copy_slice(arena, product->name, product->name_length);
  const Chip *detailed_chip = catalog_find_listed_chip(catalog, group->chip_id);
  if (detailed_chip)
    return group->memory_gb ? new_jetson_module(arena, detailed_chip, name, group) : detailed_chip;
  Chip *chip = new_chip(catalog, group, format_product_id(catalog, product), name);
  const StringList pci_ids = string_split(arena, product->values, " ");
  chip->pci_ids = (NameList){pci_ids.items, pci_ids.count};
  product_set_memory(chip, group->memory_gb);
  return chip;
}

/* Appends the listed chips that have the name of `product`, or else `product`. */
static void add_product_chips(Catalog *catalog, Product *product, ChipMatches *matches) {
  ChipMatches listed_chips = {};
  ProductName name;
  if (product_name_parse(product->name, product->name_length, &name))
    chip_matches_add_listed(&listed_chips, catalog, &name);
  chip_matches_filter(&listed_chips, product->group->capability);
  for (size_t i = 0; i < listed_chips.count; i++) chip_matches_add(matches, listed_chips.items[i]);
  if (listed_chips.count) return;
  if (!product->chip) product->chip = build_product_chip(catalog, product);
  chip_matches_add(matches, product->chip);
}

static void match_key(Catalog *catalog, const char *key, ChipMatches *matches) {
  const ProductIndex *index = get_products_data(catalog)->index;
  for (Product *product = (Product *)hash_map_get(&index->products_by_key, key); product;
       product = product->next_with_same_key)
    add_product_chips(catalog, product, matches);
}

/* Returns the item of the space-separated `values` that equals `value`, ignoring case, or nullptr.
 */
static const char *find_value(const char *values, const char *value) {
  for (const char *item = values; *item; item += *item == ' ') {
    size_t length = 0;
    while (value[length] && char_to_lower(item[length]) == char_to_lower(value[length])) length++;
    if (!value[length] && (!item[length] || item[length] == ' ')) return item;
    item += strcspn(item, " ");
  }
  return nullptr;
}

/* vGPUs */

static const Chip *find_board(Catalog *catalog, const char *board_name) {
  ChipMatches boards = {};
  ProductName name;
  if (board_name && product_name_parse(board_name, strlen(board_name), &name))
    match_key(catalog, name.key, &boards);
  return chip_matches_get_unique(&boards);
}

/* `profile` is "4Q", or "1-10C" if a MIG instance backs it, and may precede other profiles. Its
 * last number is the size. Returns 0 if that is a model number. */
static int parse_profile_gb(const char *profile) {
  char *end;
  long number = strtol(profile, &end, 10);
  if (*end == '-') number = strtol(end + 1, nullptr, 10);
  return number <= MAX_NAME_SIZE_GB ? (int)number : 0;
}

static int get_max_profile_gb(const Product *family) {
  int max_gb = 0;
  for (const char *profile = family->values; profile; profile = strchr(profile + 1, ' '))
    if (parse_profile_gb(profile) > max_gb) max_gb = parse_profile_gb(profile);
  return max_gb;
}

static const Chip *new_vgpu(Catalog *catalog, const Product *family, const char *profile) {
  Arena *arena = get_products_data(catalog)->index->arena;
  Chip *chip =
      new_chip(catalog, family->group,
               STRING_CONCATENATE(arena, family->slug, "-", string_copy_lower_case(arena, profile)),
               string_format(arena, "%.*s-%s", (int)family->name_length, family->name, profile));
  const Chip *board = find_board(catalog, family->group->board_name);
  chip->is_vgpu = true;
  chip->board_id = board ? board->id : nullptr;
  chip->first_driver_branch = board ? board->first_driver_branch : 0;
  product_set_memory(chip, parse_profile_gb(profile));
  chip->is_gpu_fraction = 2 * chip->memory_gb <= get_max_profile_gb(family);
  return chip;
}

static const Chip *cache_chip(ProductIndex *index, const char *key, const Chip *chip) {
  hash_map_put(index->arena, &index->chips_by_key, string_copy(index->arena, key), chip);
  return chip;
}

static const Chip *find_vgpu(Catalog *catalog, const char *key) {
  ProductIndex *index = get_products_data(catalog)->index;
  const Chip *cached_chip = hash_map_get(&index->chips_by_key, key);
  if (cached_chip) return cached_chip;
  for (size_t i = 0; i < index->vgpu_families.count; i++) {
    const Product *family = index->vgpu_families.items[i];
    const char *suffix = string_strip_prefix(key, family->key);
    if (!suffix || (char_is_digit(suffix[-1]) && *suffix++ != '-')) continue;
    const char *profile = find_value(family->values, suffix);
    if (profile)
      return cache_chip(
          index, key,
          new_vgpu(catalog, family, string_copy_slice(index->arena, profile, strlen(suffix))));
  }
  return nullptr;
}

/* Lookups */

static void match_id_with_capability(Catalog *catalog, const ProductName *name,
                                     ChipMatches *matches) {
  const char *hyphen = strrchr(name->slug, '-');
  const char *digits = hyphen ? string_strip_prefix(hyphen + 1, CAPABILITY_MARKER) : nullptr;
  int64_t capability;
  ProductName base_name;
  if (!digits || !integer_parse(digits, &capability) || !capability || capability > INT16_MAX ||
      !product_name_parse(name->slug, (size_t)(hyphen - name->slug), &base_name))
    return;
  match_key(catalog, base_name.key, matches);
  chip_matches_filter(matches, (int)capability);
}

void products_match_name(Catalog *catalog, const ProductName *name, ChipMatches *matches) {
  match_key(catalog, name->key, matches);
  if (!matches->count) chip_matches_add(matches, find_vgpu(catalog, name->key));
  if (!matches->count) match_id_with_capability(catalog, name, matches);
}

static void add_abbreviated_products(Catalog *catalog, const ProductName *name, NameMatch min_match,
                                     ChipMatches *matches) {
  const ProductArray *products = &get_products_data(catalog)->index->products;
  for (size_t i = 0; i < products->count; i++)
    if (product_name_match(name->key, products->items[i]->slug) >= min_match)
      add_product_chips(catalog, products->items[i], matches);
}

/* "3060" is the RTX 3060 and not the RTX 3060 Ti. But "RTX 6000" is not necessarily the Quadro RTX
 * 6000, because products of other capabilities have those words too. */
void products_match_abbreviation(Catalog *catalog, const ProductName *name, ChipMatches *matches) {
  ChipMatches closest = {};
  add_abbreviated_products(catalog, name, NAME_MATCH_ALL_BUT_BRAND, &closest);
  add_abbreviated_products(catalog, name,
                           closest.count ? NAME_MATCH_SOME_WORDS : NAME_MATCH_WORD_PREFIX, matches);
  if (!closest.count) return;
  for (size_t i = 0; i < matches->count; i++)
    if (matches->items[i]->capability != closest.items[0]->capability) return;
  *matches = closest;
}

static const Chip *find_unnamed_device(Catalog *catalog, const char *device_id) {
  const ProductsData *data = get_products_data(catalog);
  Arena *arena = data->index->arena;
  char id[sizeof "10de:0000"];
  snprintf(id, sizeof id, "10de:%.4s", device_id);
  const Chip *cached_chip = hash_map_get(&data->index->chips_by_key, id);
  if (cached_chip) return cached_chip;
  LIST_FOREACH (ProductGroup, group, data->groups) {
    const char *value =
        group->pci_ids.count ? find_value(*group->pci_ids.items, device_id) : nullptr;
    if (!value) continue;
    Chip *chip = new_chip(catalog, group, string_copy(arena, id), "NVIDIA Graphics Device");
    chip->pci_ids = make_name_list(arena, string_copy_slice(arena, value, strlen(device_id)));
    return cache_chip(data->index, id, chip);
  }
  return nullptr;
}

void products_match_pci_id(Catalog *catalog, unsigned device_id, ChipMatches *matches) {
  const ProductArray *products = &get_products_data(catalog)->index->products;
  char digits[sizeof "ffffffff"];
  snprintf(digits, sizeof digits, "%04x", device_id);
  for (size_t i = 0; i < products->count; i++)
    if (find_value(products->items[i]->values, digits))
      add_product_chips(catalog, products->items[i], matches);
  if (!matches->count && device_id <= UINT16_MAX)
    chip_matches_add(matches, find_unnamed_device(catalog, digits));
}

const Chip *products_get_sized_variant(Catalog *catalog, const Chip *product, int memory_gb) {
  ProductIndex *index = get_products_data(catalog)->index;
  char key[MAX_PRODUCT_NAME_LENGTH + 1];
  /* The address, because a catalog file's ids have no length limit. */
  snprintf(key, sizeof key, "%p %d", (const void *)product, memory_gb);
  const Chip *cached_chip = hash_map_get(&index->chips_by_key, key);
  if (cached_chip) return cached_chip;
  Chip *variant = ARENA_NEW(index->arena, Chip);
  *variant = *product;
  product_set_memory(variant, memory_gb);
  return cache_chip(index, key, variant);
}

void products_add_suggestions(Catalog *catalog, FuzzyMatcher *matcher) {
  const ProductArray *products = &get_products_data(catalog)->index->products;
  for (size_t i = 0; i < products->count; i++)
    if (product_names_have_same_model_number(matcher->query, products->items[i]->slug))
      fuzzy_matcher_add_candidate(matcher, products->items[i]->slug);
}
