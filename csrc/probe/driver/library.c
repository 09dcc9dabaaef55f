#include "probe/driver/library.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/strings.h"

void *library_find_symbol(const DriverLibrary *library, const char *name) {
  return dlsym(library->handle, name);
}

void library_trace_call(DriverLibrary *library, const char *function_name) {
  if (library->trace_fd >= 0 && !string_equal(function_name, library->last_function_name))
    (void)dprintf(library->trace_fd, "%s\n", function_name);
  library->last_function_name = function_name;
}

bool library_check_status(DriverLibrary *library, unsigned status) {
  if (status)
    *library->error = (DriverError){.kind = DRIVER_ERROR_FAILED_CALL,
                                    .function_name = library->last_function_name,
                                    .code = status};
  return !status;
}

const char *library_copy_string(const DriverLibrary *library, const char *bytes, size_t size) {
  size_t length = strnlen(bytes, size);
  if (!length || utf8_get_valid_length(bytes, length) < length) return nullptr;
  return string_copy_slice(library->arena, bytes, length);
}
