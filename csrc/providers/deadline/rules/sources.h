/* The documents that Deadline Cloud's rules cite. */
#ifndef ACCEL_PROVIDERS_DEADLINE_RULES_SOURCES_H
#define ACCEL_PROVIDERS_DEADLINE_RULES_SOURCES_H

#define DOCS_URL "https://docs.aws.amazon.com/deadline-cloud/latest/"
#define GPU_GUIDE DOCS_URL "userguide/smf-gpu.html"
#define UPDATE_GUIDE DOCS_URL "userguide/smf-update-config.html"
#define DRIVER_LIFECYCLE_GUIDE DOCS_URL "userguide/smf-gpu-driver-lifecycle.html"
#define HOST_REQUIREMENTS_GUIDE DOCS_URL "developerguide/host-requirements-overview.html"
#define SCHEDULING_GUIDE DOCS_URL "developerguide/build-jobs-scheduling.html"
#define TAG_RESTRICTIONS                                                                           \
  "https://docs.amazonaws.cn/en_us/batch/latest/userguide/tag-restrictions.md"
#define SDK_TYPES "@aws-sdk/client-deadline 3.1188.0: dist-types/models/models_0.d.ts"
#define API_MODEL "boto/botocore: botocore/data/deadline/2023-10-12/service-2.json"
#define CLOUDFORMATION_SCHEMA "CloudFormation's schema of AWS::Deadline::Fleet"
#define EC2_INSTANCE_TYPES                                                                         \
  "aws/karpenter-provider-aws: website/content/en/preview/reference/instance-types.md"

#endif
