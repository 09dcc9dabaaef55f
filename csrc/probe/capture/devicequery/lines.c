#include "probe/capture/devicequery/devicequery.h"

#define ATTRIBUTE(name) DEVICE_##name
#define LINE(label_, value_, ...)                                                                  \
  {                                                                                                \
    .label_pattern = (label_), .value_pattern = (value_), .field_ids = { __VA_ARGS__ }             \
  }
#define VERSIONED_LINE(label_, value_, field, since_, until_)                                      \
  {.label_pattern = (label_),                                                                      \
   .value_pattern = (value_),                                                                      \
   .field_ids = {field},                                                                           \
   .added_in_cuda_version = (since_),                                                              \
   .removed_in_cuda_version = (until_)}

#define TEXTURE_FIELDS                                                                             \
  ATTRIBUTE(MAX_TEXTURE_1D), ATTRIBUTE(MAX_TEXTURE_2D_X), ATTRIBUTE(MAX_TEXTURE_2D_Y),             \
      ATTRIBUTE(MAX_TEXTURE_3D_X), ATTRIBUTE(MAX_TEXTURE_3D_Y), ATTRIBUTE(MAX_TEXTURE_3D_Z)
#define TEXTURE_SIZES_PATTERN "1D=(%d), 2D=(%d, %d), 3D=(%d, %d, %d)"
#define LAYERED_1D_FIELDS ATTRIBUTE(MAX_LAYERED_1D_X), ATTRIBUTE(MAX_LAYERED_1D_LAYERS)
#define LAYERED_2D_FIELDS                                                                          \
  ATTRIBUTE(MAX_LAYERED_2D_X), ATTRIBUTE(MAX_LAYERED_2D_Y), ATTRIBUTE(MAX_LAYERED_2D_LAYERS)
#define CORE_FIELDS                                                                                \
  ATTRIBUTE(MULTIPROCESSOR_COUNT), ATTRIBUTE(CORES_PER_MULTIPROCESSOR), ATTRIBUTE(CORE_COUNT)
#define BLOCK_SIZE_FIELDS ATTRIBUTE(MAX_BLOCK_X), ATTRIBUTE(MAX_BLOCK_Y), ATTRIBUTE(MAX_BLOCK_Z)
#define GRID_SIZE_FIELDS ATTRIBUTE(MAX_GRID_X), ATTRIBUTE(MAX_GRID_Y), ATTRIBUTE(MAX_GRID_Z)
#define CONCURRENT_COPY_FIELDS ATTRIBUTE(CONCURRENT_COPY), ATTRIBUTE(COPY_ENGINE_COUNT)
#define GLOBAL_MEMORY_LABEL "Total amount of global memory:"

const DeviceQueryLineFormat devicequery_device_line_formats[] = {
    LINE("CUDA Driver Version / Runtime Version", "%v / %v", QUERY_FIELD_DRIVER_VERSION,
         QUERY_FIELD_RUNTIME_VERSION),
    LINE("CUDA Capability Major/Minor version number:", "%c", QUERY_FIELD_CAPABILITY),
    LINE(GLOBAL_MEMORY_LABEL, "%B MBytes (%d bytes)", ATTRIBUTE(MEMORY_BYTES),
         ATTRIBUTE(MEMORY_BYTES)),
    LINE("(%2) Multiprocessors, (%3) CUDA Cores/MP:", "%d CUDA Cores", CORE_FIELDS),
    LINE("GPU Max Clock rate:", "%M MHz (%G GHz)", ATTRIBUTE(CLOCK_KHZ), ATTRIBUTE(CLOCK_KHZ)),
    LINE("Memory Clock rate:", "%M Mhz", ATTRIBUTE(MEMORY_CLOCK_KHZ)),
    LINE("Memory Bus Width:", "%d-bit", ATTRIBUTE(MEMORY_BUS_BITS)),
    LINE("L2 Cache Size:", "%d bytes", ATTRIBUTE(L2_CACHE_BYTES)),
    LINE("Maximum Texture Dimension Size (x,y,z)", TEXTURE_SIZES_PATTERN, TEXTURE_FIELDS),
    LINE("Maximum Layered 1D Texture Size, (num) layers", "1D=(%d), %d layers", LAYERED_1D_FIELDS),
    LINE("Maximum Layered 2D Texture Size, (num) layers", "2D=(%d, %d), %d layers",
         LAYERED_2D_FIELDS),
    LINE("Total amount of constant memory:", "%d bytes", ATTRIBUTE(CONSTANT_MEMORY_BYTES)),
    LINE("Total amount of shared memory per block:", "%d bytes",
         ATTRIBUTE(SHARED_MEMORY_PER_BLOCK)),
    VERSIONED_LINE("Total shared memory per multiprocessor:", "%d bytes",
                   ATTRIBUTE(SHARED_MEMORY_PER_MULTIPROCESSOR), 11000, 0),
    LINE("Total number of registers available per block:", "%d", ATTRIBUTE(REGISTERS_PER_BLOCK)),
    LINE("Warp size:", "%d", ATTRIBUTE(WARP_SIZE)),
    LINE("Maximum number of threads per multiprocessor:", "%d",
         ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR)),
    LINE("Maximum number of threads per block:", "%d", ATTRIBUTE(MAX_THREADS_PER_BLOCK)),
    LINE("Max dimension size of a thread block (x,y,z):", "(%d, %d, %d)", BLOCK_SIZE_FIELDS),
    LINE("Max dimension size of a grid size    (x,y,z):", "(%d, %d, %d)", GRID_SIZE_FIELDS),
    LINE("Maximum memory pitch:", "%d bytes", ATTRIBUTE(MAX_PITCH_BYTES)),
    LINE("Texture alignment:", "%d bytes", ATTRIBUTE(TEXTURE_ALIGNMENT)),
    LINE("Concurrent copy and kernel execution:", "%y with %d copy engine(s)",
         CONCURRENT_COPY_FIELDS),
    LINE("Run time limit on kernels:", "%y", ATTRIBUTE(HAS_KERNEL_TIME_LIMIT)),
    LINE("Integrated GPU sharing Host Memory:", "%y", ATTRIBUTE(IS_INTEGRATED)),
    LINE("Support host page-locked memory mapping:", "%y", ATTRIBUTE(MAPS_HOST_MEMORY)),
    LINE("Alignment requirement for Surfaces:", "%y", ATTRIBUTE(NEEDS_SURFACE_ALIGNMENT)),
    LINE("Device has ECC support:", "%e", ATTRIBUTE(ECC_ENABLED)),
    LINE("CUDA Device Driver Mode (TCC or WDDM):", "%t", ATTRIBUTE(USES_TCC_DRIVER)),
    LINE("Device supports Unified Addressing (UVA):", "%y", ATTRIBUTE(UNIFIED_ADDRESSING)),
    VERSIONED_LINE("Device supports Managed Memory:", "%y", ATTRIBUTE(MANAGED_MEMORY), 11000, 0),
    VERSIONED_LINE("Device supports Compute Preemption:", "%y", ATTRIBUTE(COMPUTE_PREEMPTION), 9020,
                   0),
    VERSIONED_LINE("Supports Cooperative Kernel Launch:", "%y", ATTRIBUTE(COOPERATIVE_LAUNCH), 9000,
                   0),
    VERSIONED_LINE("Supports MultiDevice Co-op Kernel Launch:", "%y",
                   ATTRIBUTE(COOPERATIVE_MULTI_DEVICE), 9000, 13000),
    LINE("Device PCI Domain ID / Bus ID / location ID:", "%d / %d / %d", ATTRIBUTE(PCI_DOMAIN),
         ATTRIBUTE(PCI_BUS), ATTRIBUTE(PCI_SLOT)),
    LINE("Compute Mode:", "%m", ATTRIBUTE(COMPUTE_MODE)),
    {},
};

/* If one line is a prefix of another, the longer one comes first. */
const DeviceQueryLineFormat devicequery_input_only_formats[] = {
    /* deviceQueryDrv */
    LINE("CUDA Driver Version", "%v", QUERY_FIELD_DRIVER_VERSION),
    LINE("Max Texture Dimension Sizes", TEXTURE_SIZES_PATTERN, TEXTURE_FIELDS),
    LINE("Concurrent kernel execution", "%y", ATTRIBUTE(CONCURRENT_KERNELS)),
    /* Toolkits up to 7.0 */
    LINE("CUDA Runtime Version", "%v", QUERY_FIELD_RUNTIME_VERSION),
    LINE("CUDA Capability Major revision number", "%d", QUERY_FIELD_CAPABILITY_MAJOR),
    LINE("CUDA Capability Minor revision number", "%d", QUERY_FIELD_CAPABILITY_MINOR),
    LINE(GLOBAL_MEMORY_LABEL, "%d bytes", ATTRIBUTE(MEMORY_BYTES)),
    LINE(GLOBAL_MEMORY_LABEL, "%B GBytes (%d bytes)", ATTRIBUTE(MEMORY_BYTES),
         ATTRIBUTE(MEMORY_BYTES)),
    LINE(GLOBAL_MEMORY_LABEL, "%B MB", ATTRIBUTE(MEMORY_BYTES)),
    LINE("(%d) Multiprocessors x (%d) CUDA Cores/MP", "%d CUDA Cores", CORE_FIELDS),
    LINE("Multiprocessors x Cores/MP = Cores", "%d (MP) x %d (Cores/MP) = %d", CORE_FIELDS),
    LINE("Number of multiprocessors", "%d", ATTRIBUTE(MULTIPROCESSOR_COUNT)),
    LINE("Number of cores", "%d", ATTRIBUTE(CORE_COUNT)),
    LINE("GPU Clock rate", "%M MHz", ATTRIBUTE(CLOCK_KHZ)),
    LINE("GPU Clock Speed", "%G GHz", ATTRIBUTE(CLOCK_KHZ)),
    LINE("Clock rate", "%G GHz", ATTRIBUTE(CLOCK_KHZ)),
    LINE("Max Texture Dimension Size (x,y,z)", TEXTURE_SIZES_PATTERN, TEXTURE_FIELDS),
    LINE("Max Layered Texture Size (dim) x layers", "1D=(%d) x %d, 2D=(%d,%d) x %d",
         LAYERED_1D_FIELDS, LAYERED_2D_FIELDS),
    LINE("Maximum sizes of each dimension of a block", "%d x %d x %d", BLOCK_SIZE_FIELDS),
    LINE("Maximum sizes of each dimension of a grid", "%d x %d x %d", GRID_SIZE_FIELDS),
    LINE("Concurrent copy and execution", "%y with %d copy engine", CONCURRENT_COPY_FIELDS),
    LINE("Concurrent copy and execution", "%y", ATTRIBUTE(CONCURRENT_COPY)),
    LINE("Device has ECC support enabled", "%y", ATTRIBUTE(ECC_ENABLED)),
    LINE("Device PCI Bus ID / PCI location ID", "%d / %d", ATTRIBUTE(PCI_BUS), ATTRIBUTE(PCI_SLOT)),
    /* A capability whose core count is unknown to deviceQuery or to accel */
    LINE("MapSMtoCores", "%0", QUERY_FIELD_CORES_UNKNOWN_WARNING),
    LINE("(%d) Multiprocessors", "", ATTRIBUTE(MULTIPROCESSOR_COUNT)),
    /* Outside the device sections */
    LINE("Device %d", "", QUERY_FIELD_DEVICE_INDEX),
    LINE("Detected %d CUDA Capable", "", QUERY_FIELD_NUM_DEVICES),
    LINE("Found %d CUDA Capable", "", QUERY_FIELD_NUM_DEVICES),
    LINE("There are %d devices supporting CUDA", "", QUERY_FIELD_NUM_DEVICES),
    LINE("There are no available device(s) that support CUDA", "%0", QUERY_FIELD_NUM_DEVICES),
    LINE("NumDevs =", "%d", QUERY_FIELD_NUM_DEVICES),
    LINE("CUDA Driver Version =", "%v", QUERY_FIELD_DRIVER_VERSION),
    LINE("cudaGetDeviceCount returned", "%d", QUERY_FIELD_ERROR_STATUS),
    LINE("cuInit(0) returned", "%d", QUERY_FIELD_ERROR_STATUS),
    LINE("(GPU%d)", "%y", QUERY_FIELD_PEER_TARGET, QUERY_FIELD_PEER_ACCESS),
    LINE("(GPU%d) -", "", QUERY_FIELD_PEER_SOURCE),
    {},
};

const char *const devicequery_compute_mode_texts[COMPUTE_MODE_COUNT] = {
    "Default (multiple host threads can use ::cudaSetDevice() with device simultaneously)",
    "Exclusive (only one host thread in one process is able to use ::cudaSetDevice() with this "
    "device)",
    "Prohibited (no host thread can use ::cudaSetDevice() with this device)",
    "Exclusive Process (many threads in one process is able to use ::cudaSetDevice() with this "
    "device)",
};
