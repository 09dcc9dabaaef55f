/* Long lists, which a second thread parses, compared with the text that the test generated. */
#include "../../support/unit.h"

#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/strings.h"
#include "syntax/json/json.h"
#include "syntax/json/read_ahead.h"

/* Each item is one line, so that 2 MB of them fill every batch many times. */
#define ITEM_FORMAT "{\"index\": %6d, \"name\": \"caf\\u00e9 %06d\"}"
enum { ITEM_COUNT = 40000, MAX_LINE_LENGTH = 64 };

static size_t get_item_offset(int index) {
  char line[MAX_LINE_LENGTH];
  return strlen("[") +
         ((size_t)index * (size_t)snprintf(line, sizeof line, ITEM_FORMAT ",\n", 0, 0));
}

/* Unless `invalid_index` is negative, the item at that index starts with a '?'. */
static const Node *open_list(Arena *arena, Findings *findings, int invalid_index) {
  Buffer text = buffer_make(arena);
  for (int i = 0; i < ITEM_COUNT; i++)
    buffer_append_format(&text, "%s" ITEM_FORMAT, i ? ",\n" : "[", i, i);
  buffer_append_char(&text, ']');
  if (invalid_index >= 0) text.data[get_item_offset(invalid_index)] = '?';
  *findings = (Findings){.arena = arena_new_child(arena)};
  return json_parse_streaming(arena, source_from_bytes(arena, "list", text.data, text.length),
                              findings);
}

static void assert_item(const Node *item, int index) {
  char expected_name[MAX_LINE_LENGTH];
  assert_true(snprintf(expected_name, sizeof expected_name, "café %06d", index) > 0);
  assert_non_null(item);
  assert_int_equal(node_get_integer(item, "index"), index);
  assert_string_equal(node_get_string(item, "name"), expected_name);
  assert_int_equal(item->location.offset, get_item_offset(index));
  assert_int_equal(node_get_key_location(item->first).offset, get_item_offset(index) + 1);
}

/* Reads and discards the items from `start_index` to before `end_index`. */
static void assert_items(Arena *arena, NodeCursor *cursor, int start_index, int end_index) {
  const ArenaMark mark = arena_get_mark(arena);
  for (int i = start_index; i < end_index; i++, arena_release(arena, mark))
    assert_item(node_cursor_next(cursor, arena), i);
}

static void returns_each_item_in_order(void **state) {
  Findings findings;
  NodeCursor cursor = {open_list(*state, &findings, -1), .discards_items = true};
  assert_items(*state, &cursor, 0, ITEM_COUNT);
  assert_null(node_cursor_next(&cursor, *state));
  assert_int_equal(findings.count, 0);
}

static void keeps_retained_items_valid(void **state) {
  Findings findings;
  const Node *list = node_materialize_stream(*state, open_list(*state, &findings, -1));
  int index = 0;
  NODE_FOREACH (item, list) assert_item(item, index++);
  assert_int_equal(index, ITEM_COUNT);
}

static void reports_an_error_once_and_after_the_earlier_items(void **state) {
  static const int invalid_indexes[] = {1, 3000, ITEM_COUNT / 2, ITEM_COUNT - 1};
  for (size_t i = 0; i < COUNT_OF(invalid_indexes); i++) {
    Findings findings;
    const Node *list = open_list(*state, &findings, invalid_indexes[i]);
    NodeCursor cursor = {list, .discards_items = true};
    assert_items(*state, &cursor, 0, invalid_indexes[i]);
    assert_int_equal(findings.count, 0);
    assert_null(node_cursor_next(&cursor, *state));
    json_finish_streams(*state, list);
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items[0].location.offset, get_item_offset(invalid_indexes[i]));
  }
}

static void keeps_an_item_valid_while_another_cursor_advances(void **state) {
  Findings findings;
  NodeCursor outer = {open_list(*state, &findings, -1), .discards_items = true}, inner = outer;
  assert_items(*state, &outer, 0, ITEM_COUNT / 2);
  const Node *item = node_cursor_next(&outer, *state);
  assert_items(*state, &inner, 0, ITEM_COUNT);
  assert_null(node_cursor_next(&inner, *state));
  assert_item(item, ITEM_COUNT / 2);
  assert_items(*state, &outer, (ITEM_COUNT / 2) + 1, ITEM_COUNT);
}

/* A thread that outlived the arena would use freed memory, which the sanitizers report. */
static void stops_when_the_arena_is_released(void **state) {
  Findings findings;
  NodeCursor cursor = {open_list(*state, &findings, -1), .discards_items = true};
  assert_items(*state, &cursor, 0, ITEM_COUNT / 4);
  arena_free(*state);
}

static size_t count_threads(void) {
  glob_t tasks = {};
  assert_int_equal(glob("/proc/self/task/*", 0, nullptr, &tasks), 0);
  const size_t thread_count = tasks.gl_pathc;
  globfree(&tasks);
  return thread_count;
}

static void stops_when_the_streams_are_finished(void **state) {
  const size_t initial_thread_count = count_threads();
  Findings findings;
  NodeCursor cursor = {open_list(*state, &findings, -1), .discards_items = true};
  assert_items(*state, &cursor, 0, ITEM_COUNT / 4);
  json_finish_streams(*state, cursor.list);
  /* The kernel lists a joined thread until it has reaped it. */
  for (int i = 0; i < 5000 && count_threads() > initial_thread_count; i++) usleep(1000);
  assert_in_range(count_threads(), 1, initial_thread_count);
}

enum { FIRST_OFFSET = 1 << 20, FAILURE_OFFSET = FIRST_OFFSET + 100, LARGE_ITEM_SIZE = 1 << 20 };

/* An ItemParser whose items, of one byte each, tell whether it runs on another thread than
 * `caller`, with signals blocked. */
static const Node *parse_thread_state_item(const void *caller, size_t *offset, Arena *arena) {
  if (++*offset > FAILURE_OFFSET) RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  sigset_t blocked_signals;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked_signals);
  return node_new_boolean(arena, !pthread_equal(pthread_self(), *(const pthread_t *)caller) &&
                                     sigismember(&blocked_signals, SIGINT));
}

/* Returns the offset at which the caller has to continue. */
static size_t take_all_items(Arena *arena) {
  const pthread_t caller = pthread_self();
  ReadAhead *read_ahead = read_ahead_new(arena, parse_thread_state_item, &caller);
  NodeCursor cursor = {.offset = FIRST_OFFSET};
  for (const Node *item; (item = read_ahead_take_item(read_ahead, &cursor, arena));)
    assert_true(item->boolean);
  return cursor.offset;
}

static void falls_back_to_the_caller_if_an_allocation_fails(void **state) {
  cpu_set_t cpus;
  assert_int_equal(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  if (CPU_COUNT(&cpus) == 1) skip();
  assert_int_equal(take_all_items(*state), FAILURE_OFFSET);
}

static const Node *parse_large_item(const void *, size_t *offset, Arena *arena) {
  *offset += LARGE_ITEM_SIZE;
  return node_new(arena, NODE_NULL);
}

static void stops_after_a_large_item(void **state) {
  ReadAhead *read_ahead = read_ahead_new(*state, parse_large_item, nullptr);
  NodeCursor cursor = {.offset = FIRST_OFFSET};
  read_ahead_take_item(read_ahead, &cursor, *state);
  assert_null(read_ahead_take_item(read_ahead, &cursor, *state));
}

static void starts_no_thread_on_one_cpu(void **state) {
  cpu_set_t all_cpus, current_cpu = {};
  assert_int_equal(sched_getaffinity(0, sizeof all_cpus, &all_cpus), 0);
  CPU_SET(sched_getcpu(), &current_cpu);
  assert_int_equal(sched_setaffinity(0, sizeof current_cpu, &current_cpu), 0);
  const size_t offset = take_all_items(*state);
  assert_int_equal(sched_setaffinity(0, sizeof all_cpus, &all_cpus), 0);
  assert_int_equal(offset, FIRST_OFFSET);
}

int main(void) {
  static ErrorHandler handler;
  Arena arena = arena_make(nullptr, &handler);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(returns_each_item_in_order, &arena),
      cmocka_unit_test_prestate(keeps_retained_items_valid, &arena),
      cmocka_unit_test_prestate(reports_an_error_once_and_after_the_earlier_items, &arena),
      cmocka_unit_test_prestate(keeps_an_item_valid_while_another_cursor_advances, &arena),
      cmocka_unit_test_prestate(stops_when_the_arena_is_released, &arena),
      cmocka_unit_test_prestate(stops_when_the_streams_are_finished, &arena),
      cmocka_unit_test_prestate(stops_after_a_large_item, &arena),
      cmocka_unit_test_prestate(falls_back_to_the_caller_if_an_allocation_fails, &arena),
      cmocka_unit_test_prestate(starts_no_thread_on_one_cpu, &arena),
  };
  const int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
  arena_free(&arena);
  return failure_count;
}
