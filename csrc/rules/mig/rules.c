#include "rules/mig/rules.h"

const Rule rule_mig_profile = {
    .id = "mig-profile",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The chip supports MIG and each of the profiles",
    .reason = "Profiles are named after a chip's memory, so 1g.5gb exists only on the 40 GB A100, "
              "and 1g.10gb has a different slice count there than on the 80 GB one.",
    .sources = {MIG_GUIDE, "NVIDIA/mig-parted: the default configuration"},
};

const Rule rule_mig_layout = {
    .id = "mig-layout",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The instances fit on one GPU together",
    .reason = "Each uses compute slices, and a contiguous range of memory slices that may start "
              "only at fixed indices. The ranges may not overlap, so a layout can fail although "
              "its total is within the limit.",
    .sources = {MIG_GUIDE, "nvidia-smi mig --list-gpu-instance-possible-placements"},
};

const Rule rule_mig_driver = {
    .id = "mig-driver",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The driver is new enough for the layout",
    .reason = "MIG, or one profile, may require a later driver than the chip's first. Early "
              "drivers could not combine a 4g instance with a 3g one.",
    .sources = {MIG_GUIDE},
};

const Rule rule_mig_filter = {
    .id = "mig-filter",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A device-filter is the PCI id of an NVIDIA GPU",
    .reason = "The id is the device id followed by the vendor id, as in 0x20B010DE. mig-parted "
              "accepts any other string, and then applies the entry to no GPU.",
    .sources = {"NVIDIA/mig-parted: api/spec/v1/helpers.go, pkg/types/device.go"},
};

const Rule rule_mig_overlap = {
    .id = "mig-overlap",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A GPU matches at most one entry of a mig-parted config",
    .reason = "mig-parted sets the MIG mode of every entry before it creates instances, so it "
              "fails if two entries give one GPU different modes. If only their layouts differ, "
              "the later replaces the earlier, and the finding is a warning.",
    .sources = {"NVIDIA/mig-parted: cmd/nvidia-mig-parted/apply"},
};

const Rule rule_mig_coverage = {
    .id = "mig-coverage",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Each GPU matches an entry of a mig-parted config, and each entry a GPU",
    .reason = "`nvidia-mig-parted apply` leaves a GPU that matches no entry as it was, and "
              "`assert` then always fails.",
    .sources = {"NVIDIA/mig-parted: cmd/nvidia-mig-parted/assert"},
};

const Rule rule_mig_ambiguous = {
    .id = "mig-ambiguous",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "A layout without a device-filter fits on every chip that has its profiles",
    .reason = "One profile name can have two sizes: an 80 GB A100 supports seven 1g.10gb "
              "instances, and a 40 GB one four.",
    .sources = {MIG_GUIDE, "NVIDIA/mig-parted: the default configuration"},
};

const Rule rule_mig_unchecked = {
    .id = "mig-unchecked",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The catalog has the MIG profiles of the chip that a layout is for",
    .reason = "Otherwise the layout is not checked on that chip. If the catalog lacks only the "
              "sizes of its compute instances, the finding is a note.",
    .sources = {"docs/reference/mig.md"},
};

const Rule *const mig_rules[] = {&rule_mig_profile,   &rule_mig_layout,    &rule_mig_driver,
                                 &rule_mig_filter,    &rule_mig_overlap,   &rule_mig_coverage,
                                 &rule_mig_ambiguous, &rule_mig_unchecked, nullptr};
