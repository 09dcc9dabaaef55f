/* The representation of a fleet in a template, shared by the reader and the writer. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_FLEET_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_FLEET_H

#include "mapping/dialect.h"

#define CLOUDFORMATION_FLEET_TYPE "AWS::Deadline::Fleet"

extern const Dialect cloudformation_dialect;

/* Returns the default logical id: RenderL4Fleet for the name "render-l4". */
const char *cloudformation_derive_logical_id(Arena *arena, const char *fleet_name);

/* Returns the Outputs section for a fleet that has none: its fleet id, under its Condition. */
Node *cloudformation_make_default_outputs(Arena *arena, const char *logical_id,
                                          const Node *resource);

/* The keys of a resource other than Type and Properties, terminated by nullptr. */
extern const char *const cloudformation_resource_attribute_keys[];

#endif
