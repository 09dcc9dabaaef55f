/* cmocka and its prerequisite headers. */
#ifndef ACCEL_SPEC_SUPPORT_UNIT_H
#define ACCEL_SPEC_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka declares a type of the same name as the core's. */
#define SourceLocation CmockaSourceLocation
#include <cmocka.h>
#undef SourceLocation

#endif
