/* AWS::Deadline::Fleet resources in a CloudFormation template. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_CLOUDFORMATION_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_CLOUDFORMATION_H

#include "mapping/reader.h"
#include "mapping/writer.h"

/* A DocumentReader, for a template in YAML or JSON. */
bool cloudformation_read(ReadContext *context, const Node *document);

extern const OutputFormat cloudformation_output_format;

#endif
