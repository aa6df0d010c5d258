/* cmocka, with the headers that it needs and a comparison that refuses NaN. */
#ifndef BANP_TESTS_CHECK_H
#define BANP_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

void check_close(double actual, double expected, double tolerance, const char *text, const char *file,
                 int line);

/* |actual − expected| ≤ tolerance · max(1, |expected|) */
#define assert_close(actual, expected, tolerance)                                                            \
    check_close(actual, expected, tolerance, #actual, __FILE__, __LINE__)

#endif
