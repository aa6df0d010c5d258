/* How people spell numbers, dates and blanks. Nothing here depends on the locale. */
#ifndef BANP_TABLE_NOTATION_H
#define BANP_TABLE_NOTATION_H

#include "banp/table.h"

/* A finite number with this decimal mark (a point for AUTO), whose thousands may be set apart. */
bool banp_number_read(const char *text, banp_decimal decimal, double *value);

/* A date with an optional time and zone, as days since 1970. 03/04/2021 needs an order other than AUTO. */
bool banp_date_read(const char *text, banp_date_order order, double *days);

/* NA, null and the like. Among numbers and dates, also what could otherwise name a category: none, -, ? */
bool banp_text_is_blank(const char *text, bool among_numbers);

/* Whether two names are equal but for outer spaces and the case of Latin, Greek and Cyrillic letters. */
bool banp_names_match(const char *first, const char *second);

/* Names for a message, with commas between; "..." stands for those that do not fit. Starts as all zero. */
typedef struct banp_listing {
    char text[512];
    bool full;
} banp_listing;

void banp_listing_add(banp_listing *listing, const char *name);

static inline bool banp_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool banp_is_letter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}

#endif
