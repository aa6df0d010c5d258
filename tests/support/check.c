#include "support/check.h"

#include <math.h>

void check_close(double actual, double expected, double tolerance, const char *text, const char *file,
                 int line) {
    if (!(fabs(actual - expected) <= tolerance * fmax(1, fabs(expected))))
        fail_msg("%s:%d: %s is %.9g, not %.9g", file, line, text, actual, expected);
}
