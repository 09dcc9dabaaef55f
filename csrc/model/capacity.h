/* The resources of a pool, after defaults are applied and its machines are resolved. Unknown
 * members are 0 or nullptr unless noted. Pointers are borrowed from the pool and the catalog. */
#ifndef ACCEL_MODEL_CAPACITY_H
#define ACCEL_MODEL_CAPACITY_H

#include "base/strings.h"
#include "catalog/chips.h"
#include "model/pool.h"

/* A machine type that a pool may launch. */
typedef struct {
  const char *name;             /* nullptr if only its GPU is known. */
  const char *chip_id;          /* Never nullptr. */
  const char *accelerator_name; /* The provider's name for the chip. */
  int gpu_count;                /* 1 for a fractional GPU. */
  int fraction_denominator;     /* 8 for an eighth of a GPU; 0 for whole ones. */
  int gpu_memory_gb;            /* The nominal memory of one whole GPU. */
  int min_gpu_memory_gb;        /* The same of its smallest variant; only in a generic pool. */
  int fraction_memory_mib;      /* Memory of a fractional GPU, if the provider documents it. */
  int vcpu_count;
  int ram_mib;
  bool is_arm;
  bool is_unconfirmed; /* No source confirms that the pool can launch it. */
} Machine;

/* The fields that divide a GPU among jobs. */
constexpr FieldSet GPU_DIVISION_FIELDS =
    FIELD(PARTITION) | FIELD(STRATEGY) | FIELD(CLIENTS) | FIELD(LEGACY_CLIENTS);

typedef enum { SHARING_NONE, SHARING_TIME, SHARING_MPS } SharingStrategy;

typedef enum {
  DRIVER_UNKNOWN,
  DRIVER_DEFAULT,        /* The provider's default, if that is distinct from its latest. */
  DRIVER_LATEST,         /* The provider's latest, explicit or by default. */
  DRIVER_PINNED,         /* A specific release or runtime. */
  DRIVER_USER_INSTALLED, /* The provider installs none. */
} DriverSelection;

typedef struct {
  DriverSelection selection;
  const char *runtime; /* The provider's name for it, with `latest` resolved: "grid:r595". */
  /* Inclusive range of possible branches, such as 535. Either bound may be unknown. */
  int min_branch;
  int max_branch;
  int confirmed_min_branch; /* Set if `min_branch` is only probable: a lower bound that is certain.
                             */
  Version release;          /* The pinned release, or one observed on this runtime and OS. */
  Version jetpack;          /* A Jetson's release, or its major version alone. */
  /* Set if the pool names a JetPack or a CUDA level: the range of levels that the driver supports.
   */
  Version min_cuda;
  Version max_cuda;
  int latest_branch;  /* The branch that DRIVER_LATEST selects, if the provider has that option. */
  int default_branch; /* The branch that DRIVER_DEFAULT selects on the provider's default image. */
  /* If the range does not support a chip, the provider installs a branch that does. For a newer
   * chip that is at most `max_fallback_branch`. */
  bool adapts_branch_to_chip;
  int max_fallback_branch;
} PoolDriver;

typedef struct Capacity {
  const Provider *provider;
  /* Ordered by accelerator, then by ascending size. Empty if the GPU is unknown or invalid, and if
   * `has_no_matching_machine` or `is_customer_managed`, and for a CPU-only pool. */
  LIST_OF(Machine) machines;
  StringList cpu_machine_names; /* The machine types that a CPU-only pool names. */
  /* Fields that affect this struct and are unknown, invalid or violate a rule. If they include a
   * constraint on the machine type, `machines` may be a superset of what the pool can launch. */
  FieldSet unresolved_fields;
  accel_range gpus_per_machine; /* -1 is an open or unknown bound, here and in `machine_count`. */
  accel_range machine_count;    /* In the whole pool. */
  /* Zeroed unless the pool states a positive size for each zone. It is the only known size if the
   * number of zones is unknown. */
  accel_range zone_machine_count;
  PoolDriver driver;
  bool is_windows;
  bool is_spot;
  bool has_no_matching_machine; /* The pool's constraints exclude every machine type with its GPUs.
                                 */

  /* These members describe how each GPU is divided. */
  const char *partition_size; /* In the provider's notation. */
  const char *mig_profile;    /* In NVIDIA's notation. */
  int partitions_per_gpu;
  SharingStrategy sharing;
  int client_count;             /* Per GPU or partition. */
  int64_t advertised_gpu_count; /* The GPU count that a machine reports to its scheduler, as
                                   nvidia.com/gpu. */

  /* The user supplies the machines. The pool names no chip, and may declare the minimum memory of a
   * GPU. */
  bool is_customer_managed;
  int64_t declared_gpu_memory_mib;

  /* What existing machines report of a GPU whose chip or size is unknown. */
  int64_t reported_gpu_memory_mib; /* The total, of which the driver reserves a part. */
  int reported_capability;
  MemorySizeKind gpu_memory_kind; /* Of `reported_gpu_memory_mib`. A label's may be nominal. */
} Capacity;

/* Returns a deep copy, which borrows from neither the pool nor the catalog. */
const Capacity *capacity_clone(Arena *arena, const Capacity *capacity);

/* Memory available to one job on one GPU: all of it, a fraction, a partition, or an MPS client's
 * share. Time-sharing sets no limit, so it does not divide the memory. */
typedef struct {
  int64_t usable_mib;
  int64_t nominal_mib; /* The nominal GB, read as GiB. */
  bool is_estimated;   /* `usable_mib` is a low estimate from a total or a nominal size. */
} GpuMemory;

/* Returns the memory of a GPU that reports `total_mib`, with a lower bound of the usable part.
 * `chip` may be nullptr. */
GpuMemory gpu_memory_from_total(const Chip *chip, int64_t total_mib, MemorySizeKind kind);

/* Returns the size of the module, a power of two, that has `mib` of memory shared by its CPU and
 * GPU. */
int64_t shared_memory_round_to_module_mib(int64_t mib);

/* This and capacity_get_driver compute their results on demand, because they load catalog sections
 * that a check does not need. */
GpuMemory capacity_get_gpu_memory(Catalog *catalog, const Capacity *capacity,
                                  const Machine *machine);
/* Returns the pool's driver, without the branches that do not support the chip of `machine`. */
PoolDriver capacity_get_driver(Catalog *catalog, const Capacity *capacity, const Machine *machine);

/* Returns "time-sharing" or "mps"; nullptr for SHARING_NONE. */
const char *sharing_get_name(SharingStrategy sharing);

#endif
