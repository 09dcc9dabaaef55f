/* Prints the C source file that defines packed_sections. */
#include <stdio.h>
#include <stdlib.h>

#include "catalog/packed.h"
#include "catalog/section.h"

enum { BYTES_PER_LINE = 32 };

/* This program parses the files of data/ instead. */
const PackedSection packed_sections[] = {{}};

static void print_section(Arena *arena, Catalog *catalog, const CatalogSection *section) {
  Buffer bytes = buffer_make(arena);
  record_pack(&bytes, &section->schema, catalog_load_section(catalog, section));
  printf("{\"%s\", \"", section->file_name);
  for (size_t i = 0; i < bytes.length; i++)
    printf("%s\\%o", i % BYTES_PER_LINE ? "" : "\"\n\"", (unsigned char)bytes.data[i]);
  puts("\"},");
}

static void print_source_file(void *arena) {
  Catalog *catalog = catalog_new(arena);
  const CatalogSectionArray sections = catalog_list_sections(arena);
  puts("#include \"catalog/packed.h\"\nconst PackedSection packed_sections[] = {");
  for (size_t i = 0; i < sections.count; i++)
    if (sections.items[i]->file_name) print_section(arena, catalog, sections.items[i]);
  puts("{}};");
}

int main(int argc, char **) {
  if (argc > 1)
    return EXIT_SUCCESS; /* With --dry-run, the build tests whether this program runs. */
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  const accel_status status = error_handler_call_protected(&handler, print_source_file, &arena);
  if (status != ACCEL_OK) fprintf(stderr, "pack_catalog: %s\n", handler.error.message);
  arena_free(&arena);
  return status == ACCEL_OK && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
