/* Recognising files that are not CSV, to say what they are. */
#ifndef BANP_CLI_FORMATS_H
#define BANP_CLI_FORMATS_H

#include <stddef.h>

/* What a file that begins with these bytes seems to be, and how to make CSV of it; or NULL. */
const char *foreign_format(const char *bytes, size_t size);

#endif
