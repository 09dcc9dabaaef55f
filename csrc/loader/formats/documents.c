#include "loader/formats/documents.h"

#include "base/search.h"
#include "dialects/api/api.h"
#include "dialects/kubernetes/dispatch.h"
#include "dialects/mig_parted/mig_parted.h"
#include "dialects/terraform/terraform.h"
#include "document/source_map.h"
#include "eval/ci/steps.h"
#include "loader/formats/scripts.h"
#include "syntax/json/json.h"
#include "syntax/yaml/yaml.h"

/* These dialects are tried after those of the providers. */
static const struct {
  DocumentReader read;
  const char *const *secret_keywords; /* Used in the same way as KEYWORDS_SENSITIVE_MARKER. */
} provider_independent_dialects[] = {
    {kubernetes_read_document, (const char *const[]){nullptr}},
    {terraform_read_plan, STRING_ARRAY("terraform_version", "format_version", "sensitive")},
};

static bool dispatch_map_to_dialects(ReadContext *context, const Node *map) {
  PROVIDER_FOREACH (provider) {
    DocumentReader read = provider_get_inputs(provider)->read_api_document;
    if (read && read(context, map)) return true;
  }
  PROVIDER_FOREACH (provider) {
    const DocumentReader *read = provider_get_inputs(provider)->document_readers;
    for (; read && *read; read++)
      if ((*read)(context, map)) return true;
  }
  for (size_t i = 0; i < COUNT_OF(provider_independent_dialects); i++)
    if (provider_independent_dialects[i].read(context, map)) return true;
  return false;
}

static bool is_foreign_document(const Node *map, bool is_explicit_input) {
  PROVIDER_FOREACH (provider) {
    const ProviderInputs *inputs = provider_get_inputs(provider);
    if (inputs->is_foreign_document && inputs->is_foreign_document(map, is_explicit_input))
      return true;
  }
  return false;
}

/* Searches a file's `text` on first use, since a file that has only pools does not need it. */
typedef struct {
  KeywordCache *keyword_cache;
  const char *text;
  bool has_searched;
  const char *const *keywords;
} StepFilter;

/* Returns the keywords of the CI steps that may have a pool, or nullptr if the file has none. */
static const char *const *find_step_keywords(StepFilter *filter) {
  if (filter->has_searched) return filter->keywords;
  filter->has_searched = true;
  const char *const *pool_keywords = keywords_get_set(filter->keyword_cache, KEYWORDS_POOL_SYNTAX);
  if (string_contains_any(filter->text, pool_keywords) &&
      string_contains_any(filter->text,
                          keywords_get_set(filter->keyword_cache, KEYWORDS_SCRIPT_PREFILTER)))
    filter->keywords = pool_keywords;
  return filter->keywords;
}

typedef struct {
  ReadContext context;     /* A copy of the request's context, whose first sink is track_record. */
  StepFilter *step_filter; /* nullptr if CI steps are not read. */
  const KeywordCache *keyword_cache;
  bool may_have_mig_configs;
  bool has_accepted_record;
} DocumentFileReader;

static bool track_record(const RecordSink *sink, Record record) {
  DocumentFileReader *reader = sink->data;
  bool is_accepted = sink_emit(sink->next, record);
  reader->has_accepted_record |= is_accepted && record_concerns_gpus(record);
  return is_accepted;
}

typedef struct {
  ReadContext context;
  const char *const *keywords;
} StepReader;

/* A script that concerns no pool may be in any language, so it is not parsed. */
static void read_step_script(const Source *script, bool may_repeat, void *data) {
  const StepReader *reader = data;
  if (!string_contains_any(script->text, reader->keywords)) return;
  if (may_repeat)
    script_read_repeated(&reader->context, script);
  else
    read_context_read_source(&reader->context, script, EMBEDDED_SHELL);
}

static void read_ci_steps(const ReadContext *context, const Node *document,
                          const char *const *keywords) {
  StepReader reader = {*context, keywords};
  reader.context.scope = (DeploymentScope){}; /* Each step may run without the others. */
  const ArenaMark mark = arena_get_mark(context->arena);
  ci_visit_steps(context->arena, document, context->findings, context->variables,
                 (CiVisitor){read_step_script, &reader});
  if (!context->retain_memory) arena_release(context->arena, mark);
}

/* Returns false if the other dialects may read `map` too. */
static bool read_mig_configs(const DocumentFileReader *reader, ReadContext *context,
                             const Node *map) {
  return (reader->may_have_mig_configs && mig_parted_read_document(context, map)) ||
         context->mig_read_mode == MIG_READ_EXCLUSIVELY;
}

static void read_document(ReadContext *context, const Node *document, const void *data) {
  const DocumentFileReader *reader = data;
  if (document->kind == NODE_LIST || document->kind == NODE_STREAM)
    reader_visit_items(context, document, read_document, reader);
  else if (document->kind == NODE_MAP && !read_mig_configs(reader, context, document) &&
           !is_foreign_document(document, reader->context.is_explicit_input) &&
           !dispatch_map_to_dialects(context, document)) {
    api_check_wrapper_keys(context, document);
    const char *const *step_keywords = reader->step_filter && document->location.source
                                           ? find_step_keywords(reader->step_filter)
                                           : nullptr;
    if (step_keywords) read_ci_steps(context, document, step_keywords);
  }
}

static void read_json_file(DocumentFileReader *reader, const Source *source) {
  ReadContext *context = &reader->context;
  const Node *root = json_parse_streaming(context->arena, source, context->findings);
  if (!root) return;
  read_document(context, root, reader);
  json_finish_streams(context->arena, root);
}

static bool has_unknown_segment(const Source *source) {
  return source && source->map && source->map->has_unknown_segment;
}

static void read_yaml_document(const Node *document, void *data) {
  DocumentFileReader *reader = data;
  if (has_unknown_segment(document->location.source))
    node_mark_unknown_values(reader->context.arena, (Node *)document);
  read_document(&reader->context, document, reader);
}

/* Returns whether `text`, which is not YAML, has a template's placeholder or directive, or an
 * example's ellipsis. */
static bool has_placeholder(const char *text) {
  for (const char *line = text; *line; line = strchrnul(line, '\n')) {
    line += strspn(line, " \t\r\n");
    const size_t name_length = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (string_starts_with_any(line,
                               STRING_ARRAY("$", "%", "@", "...", "…", "[...", "[[", "#if")) ||
        (strchr("<{", *line) && *line && char_is_letter(line[1])) ||
        (memchr(line, '_', name_length) && strchr("\r\n", line[name_length])))
      return true;
  }
  return string_contains_any(text, STRING_ARRAY(": @", ": %", ": [[ ", "<%"));
}

static bool has_mig_signature(const DocumentFileReader *reader, const char *text) {
  return reader->may_have_mig_configs && mig_parted_find_signature(text);
}

static void read_yaml_file(DocumentFileReader *reader, const Source *source) {
  ReadContext *context = &reader->context;
  YamlVisitor visitor = {read_yaml_document, reader, context->retain_memory};
  YamlStatus status = yaml_visit_documents(context->arena, source, context->findings, visitor);
  if (status == YAML_STATUS_INVALID && has_unknown_segment(source)) {
    /* An unknown value may stand for any lines. */
    findings_rollback(context->findings, context->findings->count - 1);
    skipped_inputs_add(context->skipped, location_make(source, 0),
                       "an embedded document is not valid YAML without its unknown values");
  } else if (status != YAML_STATUS_OK &&
             (has_mig_signature(reader, source->text) ||
              keywords_match_job_signature(reader->keyword_cache, source->text))) {
    if (status == YAML_STATUS_INVALID && has_placeholder(source->text)) {
      findings_rollback(context->findings, context->findings->count - 1);
      status = YAML_STATUS_UNEXPANDED_TEMPLATE;
    }
    if (status == YAML_STATUS_UNEXPANDED_TEMPLATE)
      skipped_inputs_add(context->skipped, location_make(source, 0),
                         "%s is a template that is not expanded",
                         has_mig_signature(reader, source->text) ? "a mig-parted configuration"
                                                                 : "a Kubernetes workload");
  }
  if (status != YAML_STATUS_UNEXPANDED_TEMPLATE) return;
  findings_add(context->findings, &rule_not_read, location_make(source, 0),
               "this file is a template, so it is not checked in full");
  findings_set_hint(context->findings, YAML_TEMPLATE_HINT);
}

/* Searches `text`, because a malformed file has no parsed document. */
static bool may_contain_secrets(KeywordCache *keyword_cache, const char *text, const char *end) {
  for (size_t i = 0; i < COUNT_OF(provider_independent_dialects); i++)
    if (text_contains_any(text, end, provider_independent_dialects[i].secret_keywords)) return true;
  return text_contains_any(text, end, keywords_get_set(keyword_cache, KEYWORDS_SENSITIVE_MARKER));
}

/* Returns whether a finding at `first_index` or later is an error that belongs to no pool, such as
 * a syntax error. */
static bool has_file_error(const Findings *findings, size_t first_index) {
  for (size_t i = first_index; i < findings->count; i++)
    if (findings->items[i].severity == ACCEL_SEVERITY_ERROR &&
        !findings->items[i].pool_location.source)
      return true;
  return false;
}

static void read_documents(const ReadRequest *request, const char *searchable_text,
                           void (*read_file)(DocumentFileReader *reader, const Source *source)) {
  const Source *source = request->source;
  const char *text_end =
      searchable_text +
      (searchable_text == source->text ? source->length : strlen(searchable_text));
  const bool is_explicit_input = request->is_explicit_input;
  KeywordCache *keyword_cache = request->keyword_cache;
  StepFilter step_filter = {.keyword_cache = keyword_cache, .text = searchable_text};
  if (!is_explicit_input &&
      !string_contains_any(searchable_text,
                           keywords_get_set(keyword_cache, KEYWORDS_DOCUMENT_PREFILTER)) &&
      !find_step_keywords(&step_filter))
    return;
  Findings *findings = request->context->findings;
  const size_t first_finding_index = findings->count;
  DocumentFileReader reader = {
      .context = *request->context, .step_filter = &step_filter, .keyword_cache = keyword_cache};
  reader.may_have_mig_configs = reader.context.mig_read_mode != MIG_READ_NEVER &&
                                mig_parted_has_keyword(searchable_text, text_end);
  reader.context.is_explicit_input = is_explicit_input;
  reader.context.sinks = &(RecordSink){RECORD_ANY, track_record, &reader, request->context->sinks};
  Deployment deployment = {.arena = arena_new_child(reader.context.arena),
                           .allows_duplicate_names = true};
  if (!reader.context.scope.deployment) reader.context.scope.deployment = &deployment;
  read_file(&reader, source);
  if (!reader.has_accepted_record && !is_explicit_input &&
      !keywords_match_pool_signature(searchable_text) &&
      !has_mig_signature(&reader, searchable_text) &&
      !keywords_match_job_signature(keyword_cache, searchable_text))
    findings_rollback(findings, first_finding_index);
  /* A malformed file may be data that Terraform reads, or contain a Kubernetes Secret. */
  if (!is_explicit_input &&
      (reader.has_accepted_record ? has_file_error(findings, first_finding_index)
                                  : findings->count > first_finding_index))
    source_increase_privacy(source, SOURCE_PRIVATE_DATA);
  /* The line of a syntax error in a manifest may have the value of an `env` entry. */
  if (has_file_error(findings, first_finding_index) &&
      keywords_match_job_signature(keyword_cache, searchable_text))
    source_increase_privacy(source, SOURCE_PRIVATE_DATA);
  /* The privacy level affects only findings. Retained pools can get findings later. */
  bool may_be_quoted = findings->count > first_finding_index || reader.context.retain_memory;
  if (may_be_quoted && may_contain_secrets(keyword_cache, searchable_text, text_end))
    source_increase_privacy(source, SOURCE_PARTLY_SENSITIVE);
}

static const char *get_searchable_text(const ReadRequest *request) {
  return keywords_get_searchable_text(request->context->arena, request->source);
}

bool documents_starts_like_json(const char *text) {
  const char first_character = text[strspn(text, " \t\r\n")];
  return first_character == '{' || first_character == '[';
}

void documents_read_json(ReadRequest *request) {
  read_documents(request, get_searchable_text(request), read_json_file);
}

void documents_read_yaml(ReadRequest *request) {
  read_documents(request, get_searchable_text(request), read_yaml_file);
}

void documents_read_json_or_yaml(ReadRequest *request) {
  const char *text = get_searchable_text(request);
  /* An unknown value outside a string is not JSON, but is valid in YAML's flow style. */
  const bool is_json = documents_starts_like_json(text) && !has_unknown_segment(request->source);
  read_documents(request, text, is_json ? read_json_file : read_yaml_file);
}

void documents_read_node(ReadContext *context, const Node *document) {
  read_document(
      context, document,
      &(DocumentFileReader){.may_have_mig_configs = context->mig_read_mode != MIG_READ_NEVER});
}
