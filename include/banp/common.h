/* Status codes, error messages and the handles that the other headers share.
 *
 * A function that can fail returns a banp_status and has a last parameter `error`, which may be NULL. One
 * that makes an object writes it through a pointer to a pointer, or NULL if it fails. Arrays are row-major,
 * and x[rows, inputs] gives a shape. */
#ifndef BANP_COMMON_H
#define BANP_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef BANP_API
#ifdef __cplusplus
#define BANP_API extern "C" __attribute__((visibility("default")))
#else
#define BANP_API __attribute__((visibility("default")))
#endif
#endif

#define BANP_VERSION "0.1.0"

/* Ends a struct whose memory is the caller's. Leave it zero, by starting from {0}, from named fields or from
 * the struct's _defaults(). A later version takes its new fields from these 64-bit words, with zero meaning
 * "as before", so the struct keeps its size and programs need not be compiled again. */
#define BANP_RESERVED(words) uint64_t reserved[words]

typedef enum banp_status {
    BANP_OK,
    BANP_BAD_ARGUMENT, /* an option or a call that makes no sense */
    BANP_BAD_DATA,     /* a table, a point or a file with the wrong content */
    BANP_IO_ERROR,     /* the system could not read or write a file */
    BANP_NO_MEMORY,
    BANP_STOPPED /* a callback asked to stop */
} banp_status;

/* Filled by a call that fails. */
typedef struct banp_error {
    char message[1024];
} banp_error;

typedef struct banp_schema banp_schema;       /* columns: their names, roles, scaling and categories */
typedef struct banp_data banp_data;           /* tasks of any sizes, with their schema */
typedef struct banp_model banp_model;         /* immutable once trained; any number of threads may share it */
typedef struct banp_posterior banp_posterior; /* what is known of one task */

/* The version of the library that is running. */
BANP_API const char *banp_version(void);

/* The kernels that this machine runs: "avx512", "avx2", "neon" or "plain". The environment variable
 * BANP_KERNELS picks another of those that the processor supports. */
BANP_API const char *banp_instruction_set(void);

/* The cores that this process may use: what a `threads` of 0 stands for. */
BANP_API int banp_core_count(void);

#endif
