#include "banp/common.h"

const char *banp_version(void) {
    return BANP_VERSION;
}
