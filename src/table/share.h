/* Sharing the work on a large table among threads. */
#ifndef BANP_TABLE_SHARE_H
#define BANP_TABLE_SHARE_H

#include "banp/common.h"

typedef banp_status (*banp_part)(const void *user, size_t index, banp_error *error);

/* Does parts 0 .. count − 1, on `threads` threads (0: all) if they cover enough `cells` to repay starting
 * them. The failure that it reports is the first in order. For that, a part that failed must be safe to
 * repeat. */
banp_status banp_share(int threads, size_t cells, banp_part part, const void *user, size_t count,
                       banp_error *error);

#endif
