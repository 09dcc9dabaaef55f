# The release files. The command in each archive is linked against a sysroot of glibc 2.28.

DIST_CFLAGS ?= -O2 -flto=auto
DIST_ARCHITECTURES := x86_64 aarch64
DIST_COMMANDS := $(DIST_ARCHITECTURES:%=prebuilt-%)
DIST_MOCKS := $(DIST_ARCHITECTURES:%=prebuilt-mocks-%)

# This GCC is configured with the sysroot beside it. Its default specs would add an RPATH.
DIST_CC_x86_64 = build/peers/dist-x86_64/bin/x86_64-conda-linux-gnu-gcc -specs=builtin.specs
AARCH64_LIBGCC = $(wildcard build/peers/dist-aarch64/lib/gcc/*/*/)
DIST_CC_aarch64 = clang-22 --target=aarch64-linux-gnu -Qunused-arguments -fuse-ld=lld \
  --sysroot=build/peers/dist-aarch64/aarch64-conda-linux-gnu/sysroot \
  -static-libgcc -B$(AARCH64_LIBGCC) -L$(AARCH64_LIBGCC)

# The variables of a sub-make for the architecture $*.
DIST_VARIABLES = BUNDLE_LIBRARIES=1 BUILD=$(BUILD)/prebuilt/$* CC="$(DIST_CC_$*)" \
  CFLAGS="$(DIST_CFLAGS)" LDFLAGS= LTO= PACKED_CATALOG=$(PACKED_CATALOG)

$(DIST_COMMANDS): prebuilt-%: $(PACKED_CATALOG) $(filter setup,$(MAKECMDGOALS))
	@$(MAKE) prebuilt $(DIST_VARIABLES)

$(DIST_MOCKS): prebuilt-mocks-%: prebuilt-%
	@$(MAKE) probe-mocks $(DIST_VARIABLES)

dist: $(DIST_COMMANDS) man ## write the binary archives, the source rock and their checksums
	tools/pack_release.sh $(BUILD) $(VERSION) $(DIST_ARCHITECTURES)

.PHONY: dist $(DIST_COMMANDS) $(DIST_MOCKS)
