#include "syntax/json/read_ahead.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* In bytes of text. */
enum {
  START_OFFSET = 128 * 1024, /* In a shorter list, a thread costs more time than it saves. */
  MIN_BATCH_SIZE = 16 * 1024,
  MAX_BATCH_SIZE =
      128 * 1024, /* A larger batch is the last, which bounds the memory of the ring. */
};
enum { BATCH_COUNT = 8 };

typedef struct ParsedItem {
  const Node *node;
  size_t end_offset;
  const struct ParsedItem *next;
} ParsedItem;

/* One thread at a time owns a batch. */
typedef struct {
  Arena arena; /* Uses malloc, since a host's allocator need not be thread-safe. */
  const ParsedItem *first_item;
  bool is_last;
} Batch;

/* The state of the caller's thread. */
typedef struct {
  const NodeCursor *cursor; /* Only it may advance, since that invalidates its current item. */
  size_t offset;
  size_t batch_count;
  const Batch *batch;
  const ParsedItem *next_item;
} Consumer;

/* The state of the second thread. */
typedef struct {
  ItemParser *parse_item;
  const void *list;
  size_t offset;
  Batch *batch;
} Producer;

/* The semaphores keep `consumer` out of the cache lines that the producer writes for each item. */
struct ReadAhead {
  enum { THREAD_NOT_STARTED, THREAD_RUNNING, THREAD_FINISHED } state;
  pthread_t thread;
  Producer initial_producer;
  Consumer consumer;
  atomic_bool should_stop;
  sem_t empty_batch_count;
  sem_t full_batch_count;
  Batch batches[BATCH_COUNT]; /* A ring buffer. */
};

static void fill_batch(void *data) {
  Producer *producer = data;
  Batch *batch = producer->batch;
  const size_t start_offset = producer->offset;
  const ParsedItem **link = &batch->first_item;
  while (producer->offset - start_offset < MIN_BATCH_SIZE) {
    const Node *node = producer->parse_item(producer->list, &producer->offset, &batch->arena);
    if (!node) return;
    ParsedItem *item = arena_alloc(&batch->arena, sizeof *item);
    *item = (ParsedItem){node, producer->offset, nullptr};
    *link = item;
    link = &item->next;
  }
  batch->is_last = producer->offset - start_offset > MAX_BATCH_SIZE;
}

static void *run_producer(void *data) {
  ReadAhead *read_ahead = data;
  Producer producer = read_ahead->initial_producer;
  ErrorHandler handler = {};
  for (size_t i = 0; !producer.batch || !producer.batch->is_last; i++) {
    TEMP_FAILURE_RETRY(sem_wait(&read_ahead->empty_batch_count));
    if (read_ahead->should_stop) break;
    Batch *batch = producer.batch = &read_ahead->batches[i % BATCH_COUNT];
    if (i < BATCH_COUNT) batch->arena = arena_make(nullptr, &handler);
    arena_release(&batch->arena, (ArenaMark){});
    batch->first_item = nullptr;
    batch->is_last = true; /* Remains set if the list ends, or if an allocation fails. */
    (void)error_handler_call_protected(&handler, fill_batch, &producer);
    sem_post(&read_ahead->full_batch_count);
  }
  return nullptr;
}

static void start_thread(ReadAhead *read_ahead, const NodeCursor *cursor) {
  read_ahead->state = THREAD_FINISHED;
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) == 1) return;
  read_ahead->initial_producer.offset = cursor->offset;
  read_ahead->consumer = (Consumer){.cursor = cursor, .offset = cursor->offset};
  sem_init(&read_ahead->empty_batch_count, false, BATCH_COUNT);
  sem_init(&read_ahead->full_batch_count, false, 0);
  /* The thread inherits this mask, so that the host's signal handlers never run on it. */
  sigset_t all_signals, previous_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
  if (pthread_create(&read_ahead->thread, nullptr, run_producer, read_ahead) == 0)
    read_ahead->state = THREAD_RUNNING;
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
}

void read_ahead_stop(ReadAhead *read_ahead) {
  if (read_ahead->state != THREAD_RUNNING) return;
  read_ahead->state = THREAD_FINISHED;
  read_ahead->should_stop = true;
  sem_post(&read_ahead->empty_batch_count);
  pthread_join(read_ahead->thread, nullptr);
  sem_destroy(&read_ahead->empty_batch_count);
  sem_destroy(&read_ahead->full_batch_count);
  for (size_t i = 0; i < BATCH_COUNT; i++) arena_free(&read_ahead->batches[i].arena);
}

static void stop_thread(void *read_ahead) { read_ahead_stop(read_ahead); }

ReadAhead *read_ahead_new(Arena *arena, ItemParser *parse_item, const void *list) {
  ReadAhead *read_ahead = ARENA_NEW(arena, ReadAhead);
  read_ahead->initial_producer = (Producer){.parse_item = parse_item, .list = list};
  arena_defer(arena, stop_thread, read_ahead);
  return read_ahead;
}

static const ParsedItem *wait_for_item(ReadAhead *read_ahead) {
  Consumer *consumer = &read_ahead->consumer;
  while (!consumer->next_item && !(consumer->batch && consumer->batch->is_last)) {
    if (consumer->batch) sem_post(&read_ahead->empty_batch_count);
    TEMP_FAILURE_RETRY(sem_wait(&read_ahead->full_batch_count));
    consumer->batch = &read_ahead->batches[consumer->batch_count++ % BATCH_COUNT];
    consumer->next_item = consumer->batch->first_item;
  }
  return consumer->next_item;
}

const Node *read_ahead_take_item(ReadAhead *read_ahead, NodeCursor *cursor, Arena *arena) {
  Consumer *consumer = &read_ahead->consumer;
  if (read_ahead->state == THREAD_NOT_STARTED && cursor->offset >= START_OFFSET)
    start_thread(read_ahead, cursor);
  if (read_ahead->state != THREAD_RUNNING || cursor != consumer->cursor ||
      cursor->offset != consumer->offset)
    return nullptr;
  const ParsedItem *item = wait_for_item(read_ahead);
  if (!item) {
    read_ahead_stop(read_ahead);
    return nullptr;
  }
  consumer->next_item = item->next;
  cursor->offset = consumer->offset = item->end_offset;
  return cursor->discards_items ? item->node : node_clone(arena, item->node);
}
