#include "loader/walk.h"

#include "base/caller.h"
#include "document/read_guard.h"
#include "loader/detect.h"
#include "loader/skip.h"

static Finding *report_not_read(DirectoryWalk *walk, const char *path, const char *message) {
  Findings *findings = walk->findings;
  Finding *finding = findings_add(findings, &rule_not_read,
                                  location_from_path(findings->arena, path), "%s", message);
  findings_set_hint(findings, "pass its path to check it, or skip it with %s",
                    caller_format_option(findings->arena, OPTION_EXCLUDE));
  return finding;
}

static void visit_file(DirectoryWalk *walk, const WalkedFile *file) {
  const accel_options *options = walk->host->options;
  if (options->progress) options->progress(file->path, walk->visited_file_count, options->user);
  walk->visit(file, walk->data);
  walk->visited_file_count++;
}

typedef struct {
  DirectoryWalk *walk;
  InputGroup *group;
  const char *path;
  bool is_explicit_input;
  bool is_private;
  DirectoryEntryList entries; /* Empty if the directory is skipped. */
} DirectoryListing;

static void list_directory(void *data) {
  DirectoryListing *listing = data;
  DirectoryWalk *walk = listing->walk;
  FileInfo info = file_get_info(walk->scratch_arena, listing->path);
  if (hash_map_get(&walk->listed_directory_ids, info.inode_key)) return;
  DirectoryEntryList entries = directory_list_entries(walk->scratch_arena, listing->path);
  const char *marker_name =
      listing->is_explicit_input
          ? nullptr
          : skip_find_marker_entry(&walk->git_index_cache, walk->scratch_arena, listing->path,
                                   entries);
  if (marker_name) {
    report_not_read(walk, listing->path,
                    string_format(walk->scratch_arena,
                                  "this directory is skipped: %s marks it as a virtual environment "
                                  "or a cache",
                                  marker_name));
    return;
  }
  hash_map_add_key(walk->arena, &walk->listed_directory_ids, info.inode_key);
  listing->entries = entries;
}

static void walk_entries(const DirectoryListing *listing);

static void walk_entry(const DirectoryListing *parent, DirectoryEntry entry) {
  DirectoryWalk *walk = parent->walk;
  InputGroup *group = parent->group;
  if (entry.kind == PATH_OTHER || string_equal(entry.name, PROJECT_FILE_NAME)) return;
  WalkedFile file = {path_join(walk->scratch_arena, parent->path, entry.name), group,
                     parent->is_private, entry.kind == PATH_LINK};
  if (selection_is_excluded(walk->scratch_arena, group->root.selection, file.path) ||
      (entry.kind != PATH_FILE &&
       skip_is_skipped_by_name(&walk->git_index_cache, walk->scratch_arena, file.path)))
    return;
  if (entry.kind == PATH_DIRECTORY) {
    DirectoryListing listing = {
        .walk = walk, .group = group, .path = file.path, .is_private = file.is_private};
    ReadGuard guard = {.findings = walk->findings, .path = file.path};
    read_guard_run(&guard, list_directory, &listing);
    walk->host->flush_findings(walk->host->data);
    walk_entries(&listing);
  } else if (file.is_link && !detect_format_from_name(entry.name)->read_module_files) {
    file.path = string_copy(walk->arena, file.path);
    *ARRAY_PUSH(walk->arena, &walk->deferred_links) = file;
  } else {
    visit_file(walk, &file);
  }
}

static void load_project_file(const DirectoryListing *listing) {
  const LoaderHost *host = listing->walk->host;
  for (size_t i = 0; host->project_hooks && i < listing->entries.count; i++)
    if (string_equal(listing->entries.items[i].name, PROJECT_FILE_NAME))
      host->project_hooks->load_directory(host->project_hooks->data, listing->path);
}

static void walk_entries(const DirectoryListing *listing) {
  DirectoryWalk *walk = listing->walk;
  load_project_file(listing);
  ArenaMark mark = arena_get_mark(walk->scratch_arena);
  for (size_t i = 0; i < listing->entries.count; i++) {
    walk_entry(listing, listing->entries.items[i]);
    arena_release(walk->scratch_arena, mark);
  }
}

void walk_directory(DirectoryWalk *walk, InputGroup *group, const char *directory,
                    bool is_private) {
  if (!walk->scratch_arena) {
    walk->scratch_arena = arena_new_child(walk->arena);
    walk->git_index_cache = skip_make_git_index_cache(walk->arena);
  }
  DirectoryListing listing = {.walk = walk,
                              .group = group,
                              .path = directory,
                              .is_explicit_input = true,
                              .is_private = is_private};
  list_directory(&listing);
  walk_entries(&listing);
  arena_release(walk->scratch_arena, (ArenaMark){});
}

bool walk_has_listed_directory(const DirectoryWalk *walk, const char *directory) {
  return walk->listed_directory_ids.count &&
         hash_map_get(&walk->listed_directory_ids,
                      file_get_info(walk->scratch_arena, directory).inode_key);
}

static void visit_link(DirectoryWalk *walk, WalkedFile link) {
  Findings *findings = walk->findings;
  const InputFormat *format = detect_walked_file_format(link.path);
  const char *target_path =
      root_resolve_path(walk->scratch_arena, &link.group->root, nullptr, link.path);
  if (!target_path) {
    if (!format ||
        selection_has_outside_root_path(walk->scratch_arena, link.group->root.selection, link.path))
      return;
    Finding *finding = report_outside_root(findings, location_from_path(findings->arena, link.path),
                                           "the target of this link");
    /* A link with no extension is most often a program, or a build tool's output directory. */
    if (format == &undetected_format) finding->severity = ACCEL_SEVERITY_NOTE;
    return;
  }
  if (path_get_kind(target_path) == PATH_DIRECTORY) {
    if (!walk_has_listed_directory(walk, target_path))
      report_not_read(walk, link.path, "this link to a directory is not followed");
  } else if (format && format->is_executed &&
             detect_has_link_format_mismatch(link.path, target_path)) {
    report_not_read(walk, link.path,
                    "this definition is not run: the link's target is not a .lua file")
        ->severity = ACCEL_SEVERITY_ERROR;
  } else if (format) {
    link.is_private |= detect_has_link_format_mismatch(link.path, target_path);
    visit_file(walk, &link);
  }
}

void walk_visit_deferred_links(DirectoryWalk *walk) {
  for (size_t i = 0; i < walk->deferred_links.count; i++) {
    visit_link(walk, walk->deferred_links.items[i]);
    walk->host->flush_findings(walk->host->data);
    arena_release(walk->scratch_arena, (ArenaMark){});
  }
}
