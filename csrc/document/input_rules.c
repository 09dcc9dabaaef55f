#include "document/findings.h"

#define GKE_API_CITATION "googleapis/googleapis: google/container/v1/cluster_service.proto"
#define DEADLINE_API_CITATION "boto/botocore: botocore/data/deadline/2023-10-12/service-2.json"

const Rule rule_syntax = {
    .id = "syntax",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The file is well formed",
    .reason = "The provider's tools reject a file that does not parse, and accel cannot check the "
              "text after the error.",
    .sources = {"The grammar of the file's own language"},
};

const Rule rule_encoding = {
    .id = "encoding",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The file is UTF-8, or UTF-16 with a byte order mark",
    .reason =
        "Any other encoding could only be guessed, and a wrong guess would silently change names.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_limit = {
    .id = "limit",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The input stays within accel's limits of size and nesting",
    .reason = "The limits keep a check fast on any input. Input beyond a limit is not checked, so "
              "it cannot pass.",
    .sources = {"docs/reference/limits.md"},
};

const Rule rule_wrong_type = {
    .id = "wrong-type",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A value has the type that its key requires",
    .reason = "The provider rejects a request in which, for example, a count is not an integer.",
    .sources = {GKE_API_CITATION, DEADLINE_API_CITATION},
};

const Rule rule_unknown_key = {
    .id = "unknown-key",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The keys that describe GPUs are spelt as the provider spells them",
    .reason = "A misspelt key is rejected or silently ignored, and then the pool differs from the "
              "intended one.",
    .sources = {GKE_API_CITATION, DEADLINE_API_CITATION},
};

const Rule rule_duplicate_key = {
    .id = "duplicate-key",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A key is given once",
    .reason = "Parsers differ on which of two values they use, so the pool that is checked might "
              "not be the one deployed.",
    .sources = {"RFC 8259, section 4"},
};

const Rule rule_missing_key = {
    .id = "missing-key",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The keys that the provider requires for a GPU pool are set",
    .reason = "The provider, or its client tool, rejects a request without this key.",
    .sources = {GKE_API_CITATION, DEADLINE_API_CITATION},
};

const Rule rule_conflicting_keys = {
    .id = "conflicting-keys",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Mutually exclusive keys are not both set",
    .reason = "The two keys control the same setting, so one of them would be rejected or ignored.",
    .sources = {GKE_API_CITATION, DEADLINE_API_CITATION},
};

const Rule rule_bad_value = {
    .id = "bad-value",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A value is one that its key allows, in this dialect's spelling",
    .reason = "Each tool has its own spellings, such as TIME_SHARING in the API and time-sharing "
              "in gcloud, and rejects the others.",
    .sources = {GKE_API_CITATION, DEADLINE_API_CITATION},
};

const Rule rule_unresolved = {
    .id = "unresolved",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A value that is not known before deployment is not checked",
    .reason = "The rules that need the value are skipped and the others still run. The summary "
              "counts the pool as partly checked. It is a warning if the pool's GPU or machine "
              "type is unknown, and otherwise a note.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_not_read = {
    .id = "not-read",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary =
        "A file that may contain GPU pools but cannot be parsed in its current form is reported",
    .reason = "A template is not YAML until it is expanded, some tools' formats are not read, and "
              "a directory walk skips virtual environments, caches, links to directories and "
              "large data sets. Their pools are not checked.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_partial_response = {
    .id = "partial-response",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A list response from a provider's API is complete",
    .reason = "A pagination token, or a list of unreachable zones, means that some pools are not "
              "in the response. They are not checked.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_skipped_input = {
    .id = "skipped-input",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "An input that names a GPU type or a GPU machine and gave no pool is listed",
    .reason = "It may define a pool in a form that is not read, such as a Pulumi program or Helm "
              "values. One note stands for all of them, and the result's `skipped` lists each.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_outside_root = {
    .id = "outside-root",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Links, module sources and file() stay inside the root",
    .reason = "An untrusted change could refer to any file on the machine, so none outside the "
              "root is read. The file could define or change a pool, so the check cannot pass.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_unreadable = {
    .id = "unreadable",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Each directory, and each file that may contain GPU pools, can be read",
    .reason = "The other files are still checked, but this one could define or change a pool, so "
              "the check cannot pass. A file that does not exist defines none, and gets a note.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule rule_invalid_index = {
    .id = "invalid-index",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Each map key and list index that a pool's values depend on exists",
    .reason = "Terraform rejects the plan with \"Invalid index\" or \"Unsupported attribute\".",
    .sources = {"https://developer.hashicorp.com/terraform/language/expressions/types"},
};

const Rule rule_unused_input = {
    .id = "unused-input",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "Each file and variable that is passed contributes to the result",
    .reason = "The result does not cover a file that provided neither a pool nor a value. An "
              "unused variable or variable file is a warning, since the pools were checked with "
              "other values.",
    .sources = {"docs/reference/inputs.md"},
};

const Rule *const input_rules[] = {
    &rule_syntax,        &rule_encoding,         &rule_limit,
    &rule_wrong_type,    &rule_unknown_key,      &rule_duplicate_key,
    &rule_missing_key,   &rule_conflicting_keys, &rule_bad_value,
    &rule_unresolved,    &rule_not_read,         &rule_partial_response,
    &rule_skipped_input, &rule_outside_root,     &rule_unreadable,
    &rule_unused_input,  &rule_invalid_index,    nullptr,
};

bool rule_is_input_rule(const Rule *rule) {
  for (const Rule *const *input_rule = input_rules; *input_rule; input_rule++)
    if (*input_rule == rule) return true;
  return false;
}
