/* Immutable Terraform values, and the budget that limits their creation. */
#ifndef ACCEL_EVAL_TERRAFORM_VALUE_H
#define ACCEL_EVAL_TERRAFORM_VALUE_H

#include "base/buffer.h"
#include "base/hash_map.h"
#include "base/strings.h"
#include "document/findings.h"
#include "document/node.h"

/* Each limit applies to one root module together with the modules that it calls. */
enum {
  TF_MAX_STEPS = 50 * 1000 * 1000,
  TF_MAX_HEAP_BYTES = 256 << 20,
  TF_MAX_INSTANCES = 200 * 1000,
  TF_MAX_MODULE_DEPTH = 32,
  TF_MAX_EVALUATION_DEPTH = 1000,
};

typedef struct TfWalker TfWalker;
typedef struct TfEnvironment TfEnvironment;
typedef struct TerragruntUnit TerragruntUnit;
typedef struct TfInstance TfInstance;
typedef struct TfValue TfValue;
typedef struct TfMemo TfMemo;
typedef struct TfRecorder TfRecorder;

typedef struct {
  Arena *arena;
  size_t reserved_bytes;
} TfHeap;

/* Reasons why a value must not be shown. Marks propagate to values computed from it. */
typedef uint8_t TfRedactionMarks;
enum {
  /* These two are also set on all items of a marked collection. */
  TF_MARK_SENSITIVE = 1 << 0,
  TF_MARK_FILE_TEXT = 1 << 1,
  /* A map from a variable file or data file, or a collection derived from one. Its members may be
     shown individually, but not a string built from all of them. */
  TF_MARK_DATA_FILE_MAP = 1 << 2,
};

/* State of the evaluation of one root module. */
typedef struct {
  TfWalker *walker;
  Findings *findings;
  const TfEnvironment *environment; /* nullptr if the module has only its default variable files. */
  const TerragruntUnit *unit;       /* The Terragrunt unit that applies the module, or nullptr. */
  const char *environment_name;     /* Lives as long as `findings`. */
  /* The run has no environment, although the module does; they cover its disabled blocks. */
  bool supplements_environments;
  bool lacks_required_variables; /* As above, and only the environments assign a required variable.
                                  */
  TfHeap *current_heap;          /* Receives new values: `&persistent_heap` or `&scratch_heap`. */
  TfHeap persistent_heap;        /* For cached values, such as locals. */
  TfHeap scratch_heap;           /* For one resource's body. */
  SourceLocation current_location; /* Location of new values. */
  size_t step_count;
  size_t instance_count;
  size_t cycle_count;   /* How often a value was read while it was being computed. */
  TfMemo *memo;         /* Created on demand. */
  TfRecorder *recorder; /* Receives the names that the current expression reads; may be nullptr. */
  int evaluation_depth;
  bool is_aborted;
  bool is_conditional;            /* That of the current expression's scope. */
  TfRedactionMarks operand_marks; /* Marks that the current expression propagates to its result. */
  void *visitor_state;            /* For the query's visitor; initially nullptr. */
} TfRun;

typedef enum {
  TF_NULL,
  TF_BOOL,
  TF_NUMBER,
  TF_STRING,
  TF_LIST, /* Or a tuple. */
  TF_SET,  /* Sorted. */
  TF_MAP,  /* Or an object. Sorted by key. */
  TF_UNKNOWN,
  TF_ERROR, /* Caught by `try` and `can`; elsewhere treated as an unknown. */
} TfKind;

typedef struct {
  const char *key; /* nullptr outside a map. */
  const TfValue *value;
  union {
    SourceLocation key_location;
    size_t item_index; /* In an index of a collection. */
  };
} TfEntry;

typedef ARRAY(TfEntry) TfEntries;

struct TfValue {
  TfKind kind;
  uint8_t nesting_depth;
  TfRedactionMarks marks;
  TfRedactionMarks nested_marks; /* Union of its own marks and those of all nested values. */
  bool has_element_type;         /* A collection that was converted to a list or map type. */
  bool is_invalid_index; /* An error or unknown from an index that Terraform certainly rejects. */
  bool is_temporary;     /* It is in the scratch heap. Other values never refer to it. */
  uint16_t item_kinds;   /* A bit for the TfKind of each item of a collection. */
  uint16_t descendant_count;             /* The number of nested values, up to UINT16_MAX. */
  const TfValue *first_error_or_unknown; /* The first error, or else the first unknown, among this
                                   value and its nested values. */
  SourceLocation location;
  union {
    bool boolean;
    double number;
    struct {
      const char *text;
      size_t length;
      const Source *source_file; /* Set if the string is the result of file(). */
    };
    struct {
      const TfEntry *entries;
      size_t count;
    };
    struct {
      const char *description;
      const char *hint;
      TfInstance *instance; /* Set for a resource or module, whose attributes may be known. */
    };
  };
};

#define TF_FOREACH(entry, collection)                                                              \
  for (const TfEntry *(entry) = (collection)->entries;                                             \
       (entry) != (collection)->entries + (collection)->count; (entry)++)

/* Reports at `run->current_location` that a limit was exceeded, and aborts the run. */
PRINTF_LIKE(2, 3)
[[noreturn]] void tf_raise_limit_error(TfRun *run, const char *format, ...);
/* Calls `function`. Returns early, with `run->is_aborted` set, if it exceeds a limit. */
void tf_call_protected(TfRun *run, void (*function)(void *data), void *data);
void tf_consume_steps(TfRun *run, size_t step_count);
/* Consumes the steps for one pass over `byte_count` bytes. */
static inline void tf_consume_steps_for_bytes(TfRun *run, size_t byte_count) {
  tf_consume_steps(run, 1 + byte_count / 16);
}
/* Charges `byte_count` to the memory budget, and returns the arena to allocate from. */
Arena *tf_reserve_memory(TfRun *run, size_t byte_count);
#define TF_NEW(run, Type) ARENA_NEW(tf_reserve_memory(run, sizeof(Type)), Type)
/* Calls hash_map_put, and charges it to the budget. */
void tf_cache_put(TfRun *run, HashMap *map, const char *key, const void *value);

const TfValue *tf_new_null(TfRun *run);
const TfValue *tf_new_bool(TfRun *run, bool boolean);
/* Returns an error unless `number` is finite. */
const TfValue *tf_new_number(TfRun *run, double number);
/* Rounds `number` to 9 decimal places if the difference is only a double's rounding error, since
 * Terraform calculates with 512 bits. */
const TfValue *tf_new_rounded_number(TfRun *run, double number);
/* Borrows `text`. */
const TfValue *tf_new_string(TfRun *run, const char *text);
/* Returns the whole text of `file`, with TF_MARK_FILE_TEXT. */
const TfValue *tf_new_file_string(TfRun *run, const Source *file);
const TfValue *tf_new_substring(TfRun *run, const char *start, size_t length);
/* Borrows `description` and `hint`. */
TfValue *tf_new_unknown(TfRun *run, const char *description, const char *hint);
PRINTF_LIKE(2, 3)
const TfValue *tf_new_error(TfRun *run, const char *format, ...);
/* Returns an unknown for a value that Terraform can compute but accel cannot. */
const TfValue *tf_new_unsupported(TfRun *run, const char *description);
#define TF_PLAN_HINT "check a plan, as `terraform show -json` writes it"

/* Returns a copy of `value`, a known value, that shares its text or entries. */
TfValue *tf_copy_value(TfRun *run, const TfValue *value);
/* Returns `value` with `marks` added, copied if they change it. Unknowns are not marked. */
const TfValue *tf_add_marks(TfRun *run, const TfValue *value, TfRedactionMarks marks);
/* Returns the marks of a result that depends on `value` itself or, if `is_deep`, on all its nested
 * values. */
TfRedactionMarks tf_get_propagated_marks(const TfValue *value, bool is_deep);
/* Returns whether a finding must not show `value` or, for a collection, its keys. */
bool tf_is_sensitive(const TfValue *value);
/* Sets the location of new values to that of `operand`, unless `operand` is sensitive: an unknown
 * or the result of nonsensitive() has no marks, so a finding on it would quote the operand's line.
 */
void tf_use_operand_location(TfRun *run, const TfValue *operand);

/* Returns a buffer whose growth tf_buffer_append charges to the budget. */
static inline Buffer tf_buffer_make(TfRun *run) { return buffer_make(run->current_heap->arena); }
void tf_buffer_append(TfRun *run, Buffer *buffer, const char *start, size_t length);
static inline const TfValue *tf_buffer_to_value(TfRun *run, Buffer *buffer) {
  return tf_new_string(run, buffer_get_string(buffer));
}

TfEntry *tf_push_entry(TfRun *run, TfEntries *entries, const char *key, const TfValue *value);
/* Appends all entries of `collection`. */
void tf_push_entries(TfRun *run, TfEntries *entries, const TfValue *collection);
/* These take ownership of `entries`. For duplicate keys, a map keeps the last entry. */
TfValue *tf_new_list(TfRun *run, TfEntries *entries);
TfValue *tf_new_set(TfRun *run, TfEntries *entries);
TfValue *tf_new_map(TfRun *run, TfEntries *entries);
/* Sorts stably by key, or by value if the entries have no keys. */
void tf_sort_entries(TfRun *run, TfEntries *entries);

static inline bool tf_is_known(const TfValue *value) { return value->kind < TF_UNKNOWN; }
static inline bool tf_is_sequence(const TfValue *value) {
  return value->kind == TF_LIST || value->kind == TF_SET;
}
static inline bool tf_is_collection(const TfValue *value) {
  return tf_is_sequence(value) || value->kind == TF_MAP;
}

static inline bool tf_has_item_of_kind(const TfValue *collection, TfKind kind) {
  return collection->item_kinds >> kind & 1;
}

/* Returns the number of `entries`, which are sorted by value, that are less than `value` or, with
 * `includes_equal`, not greater. */
size_t tf_find_sorted_bound(TfRun *run, const TfEntry *entries, size_t count, const TfValue *value,
                            bool includes_equal);
/* Returns nullptr if `map` has no `key`. */
const TfValue *tf_get_member(TfRun *run, const TfValue *map, const char *key);
/* Returns the key of `entry` as `for` and `for_each` bind it. */
const TfValue *tf_get_entry_key(TfRun *run, const TfValue *collection, const TfEntry *entry);
/* Compares any two values, with a result like that of strcmp. */
int tf_compare_values(TfRun *run, const TfValue *a, const TfValue *b);
/* Returns a name for messages, such as "a list" or "null". */
const char *tf_get_kind_name(TfKind kind);

#endif
