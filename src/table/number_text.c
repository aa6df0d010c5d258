/* Numbers to and from text. The C library is exact but slow, so it gets only what a shortcut cannot prove. */
#include "base/numbers.h"
#include "table/decimal.h"
#include "table/notation.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_WIDE_POWER = 27, MAX_DIGITS = 17 };

const double banp_powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool has_wide_power(int exponent) {
    return LDBL_MANT_DIG >= 64 && abs(exponent) <= EXACT_WIDE_POWER;
}

/* value · 10^exponent, rounded once to 64 bits or more. */
static long double scale_wide(long double value, int exponent) {
    int size = abs(exponent);
    long double power = (long double)banp_powers_of_ten[size / 2] * banp_powers_of_ten[size - size / 2];
    return exponent < 0 ? value / power : value * power;
}

double banp_digits_round(banp_digits number) {
    if (abs(number.exponent) <= BANP_EXACT_POWER) {
        /* The result as rough + rest, good to 100 bits, settles the rounding unless it is all but a tie. */
        double power = banp_powers_of_ten[abs(number.exponent)], high = (double)number.digits;
        double low = (double)(int64_t)(number.digits - (uint64_t)high);
        bool divides = number.exponent < 0;
        double rough = divides ? high / power : high * power;
        double rest =
            divides ? (fma(-rough, power, high) + low) / power : fma(high, power, -rough) + low * power;
        double nearest = rough + rest * (1 + 0x1p-30);
        if (nearest == rough + rest * (1 - 0x1p-30))
            return nearest;
    }
    char text[BANP_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%llue%d", (unsigned long long)number.digits, number.exponent);
    return strtod(text, NULL);
}

/* Digits past the nineteenth change a double by less than a hundredth of its last place, and are dropped. */
static const char *take_digits(const char *text, bool fraction, banp_digits *number) {
    for (; banp_is_digit(*text); text++) {
        if (number->digits < (uint64_t)banp_powers_of_ten[BANP_KEPT_DIGITS - 1]) {
            number->digits = number->digits * 10 + (uint64_t)(*text - '0');
            number->exponent -= fraction;
        } else {
            number->exponent += !fraction;
        }
    }
    return text;
}

/* The bytes of a thousands mark at `text`: the sign `other`, an apostrophe, or a space of any of three
 * widths. */
static size_t thousands_mark(const char *text, char other) {
    if (*text == other || *text == ' ' || *text == '\'')
        return 1;
    if (text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    return text[0] == '\xe2' && text[1] == '\x80' && text[2] == '\xaf' ? 3 : 0;
}

/* The readers below return the end of what they took, or NULL if it is malformed. */

static const char *take_whole_part(const char *text, char other, banp_digits *number) {
    const char *end = take_digits(text, false, number);
    if (!other || end == text || end - text > 3 || *text == '0')
        return end;
    for (size_t size; (size = thousands_mark(end, other));) {
        text = end + size;
        end = take_digits(text, false, number);
        if (end - text != 3)
            return NULL;
    }
    return end;
}

static const char *take_sign(const char *text, bool *negative) {
    size_t size = text[0] == '\xe2' && text[1] == '\x88' && text[2] == '\x92' ? 3 : *text == '-';
    *negative = size > 0;
    return text + size + (*text == '+');
}

static const char *take_exponent(const char *text, banp_digits *number) {
    if ((*text | 32) != 'e')
        return text;
    bool negative;
    banp_digits power = {0};
    const char *start = take_sign(text + 1, &negative), *end = take_digits(start, false, &power);
    int size = (int)BANP_MIN(power.digits, 4 * (uint64_t)BANP_MAX_FIELD);
    number->exponent += negative ? -size : size;
    return end > start ? end : NULL;
}

static bool read_number(const char *text, char mark, char other, double *value) {
    bool negative;
    banp_digits number = {0};
    const char *start = take_sign(text, &negative), *end = take_whole_part(start, other, &number);
    if (!end || (end == start && !(*end == mark && banp_is_digit(end[1]))))
        return false;
    if (*end == mark)
        end = take_digits(end + 1, true, &number);
    end = take_exponent(end, &number);
    if (!end || *end)
        return false;
    double size = banp_digits_value(number);
    *value = negative ? 0 - size : size;
    return isfinite(size);
}

bool banp_number_read(const char *text, banp_decimal decimal, double *value) {
    bool comma = decimal == BANP_DECIMAL_COMMA;
    return banp_plain_number_read((banp_cell){text, strlen(text)}, comma ? ',' : '.', value) ||
           read_number(text, comma ? ',' : '.', comma ? '.' : ',', value);
}

bool banp_number_parse(const char *text, double *value) {
    return read_number(text, '.', 0, value);
}

static banp_digits round_by_library(double size, int digits) {
    char text[BANP_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%.*e", digits - 1, size);
    banp_digits number = {(uint64_t)(text[0] - '0'), 0};
    const char *end = take_digits(text + 1 + strcspn(text + 1, "0123456789e"), true, &number);
    (void)take_exponent(end, &number);
    return number;
}

/* A positive `size` to so many significant digits. */
static banp_digits round_to_digits(double size, int digits) {
    /* floor(log10 size), or one less: 1233 / 4096 is log10 2 */
    int exponent = ((ilogb(size) + 4096) * 1233 >> 12) - 1233 - (digits - 1);
    for (int last = exponent + 1; exponent <= last && has_wide_power(exponent); exponent++) {
        uint64_t rounded;
        if (digits < 13 && abs(exponent) <= BANP_EXACT_POWER)
            rounded = (uint64_t)llrint(exponent < 0 ? size * banp_powers_of_ten[-exponent]
                                                    : size / banp_powers_of_ten[exponent]);
        else
            rounded = (uint64_t)llrintl(scale_wide(size, -exponent));
        if (rounded <= (uint64_t)banp_powers_of_ten[digits])
            return (banp_digits){rounded, exponent};
    }
    return round_by_library(size, digits);
}

static banp_digits shortest(double size) {
    if (size < banp_powers_of_ten[15] && size == (double)(int64_t)size)
        return (banp_digits){(uint64_t)size, 0};
    for (int digits = 15; digits < MAX_DIGITS; digits++) {
        banp_digits number = round_to_digits(size, digits);
        if (banp_digits_value(number) == size)
            return number;
    }
    return round_to_digits(size, MAX_DIGITS);
}

/* Writes digits[count] with a point after the first `whole` of them, filling with zeros on either side. */
static char *put_digits(char *text, const char *digits, int count, int whole) {
    for (int i = BANP_MIN(whole - 1, 0); i < BANP_MAX(count, whole); i++) {
        if (i == whole)
            *text++ = '.';
        *text++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    *text = 0;
    return text;
}

size_t banp_number_format(double value, int digits, char text[BANP_TEXT_SIZE]) {
    if (value == 0 || !isfinite(value))
        return (size_t)snprintf(text, BANP_TEXT_SIZE, "%s",
                                isnan(value) ? "nan"
                                : value == 0 ? "0"
                                : value > 0  ? "inf"
                                             : "-inf");
    banp_digits number =
        digits < 1 || digits >= MAX_DIGITS ? shortest(fabs(value)) : round_to_digits(fabs(value), digits);
    char room[BANP_KEPT_DIGITS + 1], *first = room + sizeof room, *end = text;
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    for (; number.digits; number.digits /= 10)
        *--first = (char)('0' + number.digits % 10);
    int count = (int)(room + sizeof room - first), whole = count + number.exponent;
    if (value < 0)
        *end++ = '-';
    if (whole > -5 && whole <= MAX_DIGITS)
        return (size_t)(put_digits(end, first, count, whole) - text);
    end = put_digits(end, first, count, 1);
    return (size_t)(end - text + snprintf(end, 8, "e%d", whole - 1));
}
