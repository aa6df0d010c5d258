/* Text that grows. A failure to grow is kept, and reported at the end. */
#ifndef BANP_BASE_TEXT_H
#define BANP_BASE_TEXT_H

#include "banp/common.h"

/* It starts as zeros. */
typedef struct banp_text {
    char *bytes;
    size_t length, room;
    bool failed;
} banp_text;

void banp_text_printf(banp_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* At most so many `characters` of a user's words, so written that they stay text in XML and HTML. Returns the
 * rest. */
const char *banp_text_escape(banp_text *text, const char *words, size_t characters);

/* Hands over the bytes for free(), unless the work so far had another `status` than BANP_OK, or the text
 * failed. */
banp_status banp_text_finish(banp_text *text, banp_status status, char **bytes, banp_error *error);

#endif
