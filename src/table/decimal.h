/* The quick way from a plain number's text to the nearest double. */
#ifndef BANP_TABLE_DECIMAL_H
#define BANP_TABLE_DECIMAL_H

#include "table/rows.h"

#include <stdlib.h>
#include <string.h>

enum { BANP_EXACT_POWER = 22, BANP_KEPT_DIGITS = 19 };

/* The powers of ten that a double holds exactly. */
extern const double banp_powers_of_ten[BANP_EXACT_POWER + 1];

/* digits · 10^exponent */
typedef struct banp_digits {
    uint64_t digits;
    int exponent;
} banp_digits;

/* For any exponent, and up to BANP_KEPT_DIGITS digits. */
double banp_digits_round(banp_digits number);

/* Two exact doubles give a correctly rounded product or quotient. */
static inline double banp_digits_value(banp_digits number) {
    if (number.digits > UINT64_C(1) << 53 || abs(number.exponent) > BANP_EXACT_POWER)
        return banp_digits_round(number);
    double digits = (double)(int64_t)number.digits, power = banp_powers_of_ten[abs(number.exponent)];
    return number.exponent <= 0 ? digits / power : digits * power;
}

/* Appends the digits at `text` to *digits, and returns their end. While it can, it takes eight at once: as
 * pairs, then as fours, in the lanes of one little-endian word. */
static inline const char *banp_digits_append(const char *text, const char *end, uint64_t *digits) {
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t word; end - text >= 8; text += 8) {
        memcpy(&word, text, sizeof word);
        word ^= '0' * ones;
        if ((word | (word + 0x76 * ones)) & ones << 7)
            break;
        word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
        word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
        *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    for (; text < end && (unsigned char)(*text - '0') < 10; text++)
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    return text;
}

/* Only the likes of -12.5, as nearly every cell is; banp_number_read takes those too. A `mark` of 0 allows no
 * fraction. */
static inline bool banp_plain_number_read(banp_cell cell, char mark, double *value) {
    static const double signs[] = {1, -1};
    if (!cell.length)
        return false;
    uint64_t digits = 0;
    const char *end = cell.text + cell.length, *start = cell.text + (*cell.text == '-');
    const char *point = banp_digits_append(start, end, &digits), *fraction = point + (point < end);
    if (point == start || (point < end && (!mark || *point != mark)) ||
        banp_digits_append(fraction, end, &digits) != end ||
        (point - start) + (end - fraction) > BANP_KEPT_DIGITS + (*start == '0'))
        return false;
    *value = signs[start - cell.text] * banp_digits_value((banp_digits){digits, (int)(fraction - end)});
    return true;
}

#endif
