/* Preloaded on glibc: fails allocation number $FAIL_AT, and at exit reports how many were made and kept. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *ptr);
/* NOLINTEND(bugprone-reserved-identifier) */

static atomic_long made, kept;
static long fail_at = -1;

__attribute__((constructor)) static void begin(void) {
    const char *text = getenv("FAIL_AT");
    fail_at = text ? strtol(text, NULL, 10) : -1;
    made = 0;
}

__attribute__((destructor)) static void report(void) {
    fprintf(stderr, "allocations: %ld made, %ld kept\n", (long)made, (long)kept);
}

static bool fails(void) {
    if (made++ != fail_at)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *ptr) {
    kept += ptr != NULL;
    return ptr;
}

void *malloc(size_t size) {
    return fails() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size) {
    return fails() ? NULL : counted(__libc_calloc(nmemb, size));
}

void *aligned_alloc(size_t alignment, size_t size) {
    return fails() ? NULL : counted(__libc_memalign(alignment, size));
}

void *realloc(void *ptr, size_t size) {
    return !ptr ? malloc(size) : fails() ? NULL : __libc_realloc(ptr, size);
}

void free(void *ptr) {
    kept -= ptr != NULL;
    __libc_free(ptr);
}
