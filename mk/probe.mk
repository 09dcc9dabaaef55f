# Mocks of NVIDIA's libraries, which the probe's tests load instead of the driver.

MOCK_DIRECTORY := $(BUILD)/spec/probe
MOCK_SCRIPT := spec/probe/mock/script.c spec/probe/mock/script.h
MOCK_LINK = $(CC) $(ACCEL_CFLAGS) $(CFLAGS) $(if $(findstring /old/,$@),-DOLD_DRIVER) \
  -shared -Wl,-soname,$(@F) -o $@ $(filter %.c,$^)

$(MOCK_DIRECTORY)/%/libcuda.so.1: spec/probe/mock/cuda.c $(MOCK_SCRIPT)
	$(step) $(MOCK_LINK)

$(MOCK_DIRECTORY)/%/libnvidia-ml.so.1: spec/probe/mock/nvml.c $(MOCK_SCRIPT)
	$(step) $(MOCK_LINK)

$(MOCK_DIRECTORY)/host: %: %.o $(BUILD)/spec/support/counting_allocator.o $(STATIC)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

probe-mocks: $(foreach version,new old, \
  $(addprefix $(MOCK_DIRECTORY)/$(version)/,libcuda.so.1 libnvidia-ml.so.1))
probe-programs: $(PROGRAM) $(MOCK_DIRECTORY)/host probe-mocks
test-programs run-bench: probe-programs
run-bench: $(BUILD)/examples/gpu_report

.PHONY: probe-mocks probe-programs
