/* Filling a banp_error. */
#ifndef BANP_BASE_ERROR_H
#define BANP_BASE_ERROR_H

#include "banp/common.h"

void banp_error_format(banp_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes the message and gives `status`. A macro, so that static analysis sees the value. */
#define BANP_FAIL(error, status, ...) (banp_error_format(error, __VA_ARGS__), (status))
#define BANP_FAIL_MEMORY(error) BANP_FAIL(error, BANP_NO_MEMORY, "out of memory")

/* Returns from the calling function when `call` fails. */
#define BANP_TRY(call)                                                                                       \
    do {                                                                                                     \
        banp_status tried = (call);                                                                          \
        if (tried != BANP_OK)                                                                                \
            return tried;                                                                                    \
    } while (0)

#endif
