#include "operations/table/operations.h"

#include "catalog/provider.h"
#include "mapping/writer.h"
#include "operations/accelerators.h"
#include "operations/commands/gpus.h"
#include "operations/commands/show.h"
#include "operations/quota_keys.h"
#include "operations/table/diff.h"
#include "operations/table/fit.h"
#include "operations/table/load.h"
#include "operations/table/mig.h"
#include "operations/table/schedule.h"
#include "report/diff/diff.h"
#include "report/explain.h"
#include "report/find.h"
#include "report/findings.h"
#include "report/fit.h"
#include "report/gpus.h"
#include "report/mig.h"
#include "report/probe.h"
#include "report/schedule.h"
#include "report/show.h"

/* These formats annotate the files on disk, and a dry run reports on their edited text. */
static void validate_check(const Request *request) {
  if (request->options.dry_run &&
      !string_equals_any(request->report_format, STRING_ARRAY("text", "json")))
    RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE, "--dry-run needs --format text or json, not %s",
                request->report_format);
}

static accel_status run_check(Request *request) {
  return CALL_OPERATION(request, accel_check, request->inputs.items, request->inputs.count,
                        &request->options);
}

static accel_status run_show(Request *request) {
  return CALL_OPERATION(request, accel_show, request->inputs.items, request->inputs.count,
                        &request->options);
}

static accel_status run_total(Request *request) {
  return CALL_OPERATION(request, show_gpu_counts, request->inputs.items, request->inputs.count,
                        &request->options);
}

static accel_status run_render(Request *request) {
  return CALL_OPERATION(request, accel_render, request->inputs.items, request->inputs.count,
                        request->dialect, &request->options);
}

/* Returns the rendered text. A migration to Lua has both an output and an error if its pools
 * violate a rule. */
static const Node *get_rendered_text(Request *request) {
  const Node *text = node_get(accel_result_value(request->result), "text");
  if (!text) request_get_value_or_raise(request);
  request_reject_omissions(request, &rule_left_behind);
  request_reject_omissions(request, &rule_unused_input);
  if (!accel_result_ok(request->result))
    error_set(&request->error, ACCEL_ERROR_REFUSED, "%s",
              request_format_most_severe_finding(request));
  return text;
}

static accel_status run_find(Request *request) {
  return CALL_OPERATION(request, accel_find, &request->workload, request->provider,
                        request->dialect, &request->options);
}

static accel_status run_probe(Request *request) {
  return CALL_OPERATION(request, accel_probe, &request->probe_options, &request->options);
}

static accel_status run_gpus(Request *request) {
  return CALL_OPERATION(request, accel_gpus, request_get_string_operand(request, 0),
                        &request->options);
}

static const Node *get_chips_by_id(Request *request) {
  Node *chips = node_new(request->arena, NODE_MAP);
  NODE_FOREACH (chip, node_get(accel_result_value(request->result), "chips"))
    node_add(chips, node_get_string(chip, "id"), node_shallow_copy(request->arena, chip));
  return chips;
}

static const Node *get_accelerator_documents(Request *request) {
  return accelerators_get_documents(request->result);
}

static accel_status run_get_chip(Request *request) {
  return CALL_OPERATION(request, gpus_find_chip, request_get_string_operand(request, 0),
                        &request->options);
}

static const Node *get_first_chip(Request *request) {
  return node_get_first_child(node_get(accel_result_value(request->result), "chips"));
}

static accel_status run_explain(Request *request) {
  return CALL_OPERATION(request, accel_explain, request_get_string_operand(request, 0));
}

static const OperationDescriptor operation_table[] = {
    {
        .name = "check",
        .supported_frontends = TRUSTED_FRONTENDS,
        .operands = {{OPERAND_INPUTS, .name = "path"}},
        .option_groups = POOL_OPTION_GROUPS | OPTION_GROUP_FIX,
        .summary = "Check that the provider accepts the GPU pools in files and directories",
        .example = "accel check .",
        .report_formats = check_formats,
        .validate = validate_check,
        .run = run_check,
    },
    {
        .name = "schedule",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_INPUTS, .name = "path"},
                     {OPERAND_POOL_INPUTS, .name = "pools", .is_optional = true}},
        .option_groups = POOL_OPTION_GROUPS,
        .summary = "Say which pools each Pod template, OpenJD step or job can run on",
        .example = "accel schedule deployment.yaml terraform/",
        .report_formats = schedule_formats,
        .validate = schedule_validate_request,
        .run = schedule_run_request,
    },
    {
        .name = "diff",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_OLD_INPUTS, .name = "old"},
                     {OPERAND_NEW_INPUTS, .name = "new", .is_optional = true,
                      .is_required_in_usage = true}},
        .option_groups = POOL_OPTION_GROUPS | OPTION_GROUP_DIFF,
        .summary = "Say what a change does to deployed pools, their cost and their jobs",
        .alternative_operands = "PLAN",
        .example = "accel diff ../main/terraform terraform",
        .report_formats = diff_formats,
        .validate = diff_validate_request,
        .run = diff_run_request,
    },
    {
        .name = "show",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_INPUTS, .name = "path"}},
        .option_groups = POOL_OPTION_GROUPS,
        .summary = "Show each pool's machines, units, memory, driver and quota",
        .example = "accel show farm.accel.lua",
        .report_formats = show_formats,
        .run = run_show,
    },
    {
        .name = "render",
        .supported_frontends = TRUSTED_FRONTENDS,
        .operands = {{OPERAND_INPUTS, .name = "path"}, {OPERAND_DIALECT, .name = "dialect"}},
        .option_groups = POOL_OPTION_GROUPS | OPTION_GROUP_TO,
        .summary = "Write pools for a provider's own tools, or as Lua",
        .man_page_details =
            "It requires --to. The pools go to standard output, and any findings to "
            "standard error.",
        .example = "accel render ml.accel.lua --to terraform",
        .report_formats = render_formats,
        .run = run_render,
        .get_lua_value = get_rendered_text,
    },
    {
        .name = "total", /* accel.total sums its entries. */
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_INPUTS, .name = "path"}},
        .option_groups = POOL_OPTION_GROUPS,
        .run = run_total,
    },
    {
        .name = "load",
        .supported_frontends = FRONTEND_LUA_MODULE,
        .operands = {{OPERAND_INPUTS, .name = "path"}},
        .option_groups = POOL_OPTION_GROUPS,
        .run = load_run_request,
        .get_lua_value = load_get_pool_tables,
    },
    {
        .name = "load_config",
        .supported_frontends = FRONTEND_LUA_MODULE,
        .operands = {{OPERAND_INPUTS, .name = "path"}},
        .option_groups = POOL_OPTION_GROUPS,
        .run = load_run_request,
        .get_lua_value = load_get_config_table,
    },
    {
        .name = "fit",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_WORKLOAD, .name = "workload", .is_optional = true},
                     {OPERAND_FIT_TARGET, .name = "path", .is_optional = true}},
        .option_groups =
            POOL_OPTION_GROUPS | OPTION_GROUP_WORKLOAD | OPTION_GROUP_TARGET | OPTION_GROUP_PROBE,
        .summary = "Check that a program runs on pools, a chip, a capture or this machine",
        .man_page_details =
            "The target is a PATH, --gpu or --from; without one, it is this machine.",
        .example = "accel fit --cuda 12.8 --archs '8.0 9.0+PTX' --gpu l4 --driver r570",
        .report_formats = fit_formats,
        .validate = fit_validate_request,
        .run = fit_run_request,
    },
    {
        .name = "find",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_WORKLOAD, .name = "workload"}},
        .option_groups = VERDICT_OPTION_GROUPS | OPTION_GROUP_WORKLOAD | OPTION_GROUP_PROVIDER |
                         OPTION_GROUP_TO | OPTION_GROUP_REGIONS,
        .summary = "List valid pools for a workload, by ascending surplus GPU memory",
        .example = "accel find --memory 20GiB --needs bf16 --to terraform",
        .report_formats = find_formats,
        .run = run_find,
    },
    {
        .name = "probe",
        .supported_frontends = TRUSTED_FRONTENDS,
        .option_groups = POOL_OPTION_GROUPS | OPTION_GROUP_PROBE | OPTION_GROUP_EXPECT,
        .summary = "Report this machine's GPUs, or check them against a pool",
        .example = "accel probe --expect farm.accel.lua --pool serve",
        .report_formats = probe_formats,
        .run = run_probe,
    },
    {
        .name = "mig",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_STRING, .name = "chip", .accepts_inputs = true},
                     {OPERAND_VARIADIC_STRINGS, .name = "profile", .is_optional = true,
                      .accepts_inputs = true}},
        .option_groups = VERDICT_OPTION_GROUPS,
        .summary = "Place MIG instances on a GPU, or check the layouts of mig-parted files",
        .alternative_operands = "[CHIP] FILE... [CONFIG]",
        .example = "accel mig a100-40gb 3g.20gb 2g.10gb 2g.10gb",
        .report_formats = mig_formats,
        .classify_operands = mig_classify_operands,
        .run = mig_run_request,
    },
    {
        .name = "gpus",
        .supported_frontends = ALL_FRONTENDS,
        .operands = {{OPERAND_STRING, .name = "chip", .is_optional = true}},
        .option_groups = CATALOG_AND_DATE_GROUPS,
        .summary = "List the chips in the catalog, or describe one",
        .example = "accel gpus l4",
        .report_formats = gpus_formats,
        .run = run_gpus,
    },
    {
        .name = "explain",
        .supported_frontends = TRUSTED_FRONTENDS,
        .operands = {{OPERAND_STRING, .name = "rule", .is_optional = true}},
        .option_groups = OPTION_GROUP_CATALOG,
        .summary = "List the rules, or print the reason and sources of one",
        .example = "accel explain gke-machine-mismatch",
        .report_formats = explain_formats,
        .run = run_explain,
    },
    {
        .name = "pool.get_accelerators",
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_INPUTS, .name = "pool"}},
        .option_groups = CATALOG_AND_DATE_GROUPS,
        .run = accelerators_run_request,
        .get_lua_value = get_accelerator_documents,
    },
    {
        .name = "get_chip",
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_STRING, .name = "name"}},
        .option_groups = CATALOG_AND_DATE_GROUPS,
        .run = run_get_chip,
        .get_lua_value = get_first_chip,
    },
    {
        .name = "quota.list_keys",
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_STRING, .name = "provider"}, {OPERAND_STRING, .name = "level"}},
        .option_groups = OPTION_GROUP_CATALOG,
        .run = quota_keys_run_request,
        .get_lua_value = quota_keys_get_list,
    },
    {
        .name = "catalog.chips",
        .supported_frontends = LUA_FRONTENDS,
        .is_lazy_lua_property = true,
        .run = run_gpus,
        .get_lua_value = get_chips_by_id,
    },
};

const OperationDescriptor *operation_table_get(size_t index) {
  if (index < COUNT_OF(operation_table)) return &operation_table[index];
  index -= COUNT_OF(operation_table);
  PROVIDER_FOREACH (provider)
    for (const OperationDescriptor *descriptor = provider->operations;
         descriptor && descriptor->name; descriptor++)
      if (index-- == 0) return descriptor;
  return nullptr;
}
