/* Numbers to and from text. The C library is exact but slow, so it gets only what a shortcut cannot prove. */
#include "base/numbers.h"
#include "data/notation.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_DOUBLE_POWER = 22, EXACT_WIDE_POWER = 27, KEPT_DIGITS = 19, MAX_DIGITS = 17 };

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits · 10^exponent */
typedef struct decimal_number {
    uint64_t digits;
    int exponent;
} decimal_number;

static bool has_wide_power(int exponent) {
    return LDBL_MANT_DIG >= 64 && abs(exponent) <= EXACT_WIDE_POWER;
}

/* value · 10^exponent, rounded once to 64 bits or more. */
static long double scale_wide(long double value, int exponent) {
    int size = abs(exponent);
    long double power = (long double)powers[size / 2] * powers[size - size / 2];
    return exponent < 0 ? value / power : value * power;
}

static double nearest_wide(decimal_number number) {
    if (has_wide_power(number.exponent)) {
        /* Rounding twice is safe unless the first result lies halfway between two doubles. */
        long double wide = scale_wide((long double)number.digits, number.exponent);
        double nearest = (double)wide;
        long double beyond = wide + (wide - nearest);
        if (beyond != (double)beyond || wide == nearest)
            return nearest;
    }
    char text[BANP_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%llue%d", (unsigned long long)number.digits, number.exponent);
    return strtod(text, NULL);
}

static inline double nearest_double(decimal_number number) {
    if (number.digits > UINT64_C(1) << 53 || abs(number.exponent) > EXACT_DOUBLE_POWER)
        return nearest_wide(number);
    double digits = (double)(int64_t)number.digits;
    return number.exponent <= 0 ? digits / powers[-number.exponent] : digits * powers[number.exponent];
}

/* Digits past the nineteenth change a double by less than a hundredth of its last place, and are dropped. */
static const char *take_digits(const char *text, bool fraction, decimal_number *number) {
    for (; banp_is_digit(*text); text++) {
        if (number->digits < (uint64_t)powers[KEPT_DIGITS - 1]) {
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

static const char *take_whole_part(const char *text, char other, decimal_number *number) {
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

static const char *take_exponent(const char *text, decimal_number *number) {
    if ((*text | 32) != 'e')
        return text;
    bool negative;
    decimal_number power = {0};
    const char *start = take_sign(text + 1, &negative), *end = take_digits(start, false, &power);
    int size = (int)BANP_MIN(power.digits, 4 * (uint64_t)BANP_MAX_FIELD);
    number->exponent += negative ? -size : size;
    return end > start ? end : NULL;
}

static bool read_number(const char *text, char mark, char other, double *value) {
    bool negative;
    decimal_number number = {0};
    const char *start = take_sign(text, &negative), *end = take_whole_part(start, other, &number);
    if (!end || (end == start && !(*end == mark && banp_is_digit(end[1]))))
        return false;
    if (*end == mark)
        end = take_digits(end + 1, true, &number);
    end = take_exponent(end, &number);
    if (!end || *end)
        return false;
    double size = nearest_double(number);
    *value = negative ? 0 - size : size;
    return isfinite(size);
}

static inline const char *add_digits(const char *text, uint64_t *digits) {
    for (; banp_is_digit(*text); text++)
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    return text;
}

/* Nearly every cell is like -12.5, which is read much faster when nothing else is looked for. */
static inline bool read_plain_number(const char *text, char mark, double *value) {
    static const double signs[] = {1, -1};
    uint64_t digits = 0;
    const char *start = text + (*text == '-'), *point = add_digits(start, &digits);
    const char *fraction = point + (*point == mark), *end = add_digits(fraction, &digits);
    if (*end || point == start || (point - start) + (end - fraction) > KEPT_DIGITS + (*start == '0'))
        return false;
    *value = signs[start - text] * nearest_double((decimal_number){digits, (int)(fraction - end)});
    return true;
}

bool banp_number_read(const char *text, banp_decimal decimal, double *value) {
    bool comma = decimal == BANP_DECIMAL_COMMA;
    return read_plain_number(text, comma ? ',' : '.', value) ||
           read_number(text, comma ? ',' : '.', comma ? '.' : ',', value);
}

bool banp_number_parse(const char *text, double *value) {
    return read_number(text, '.', 0, value);
}

static decimal_number round_by_library(double size, int digits) {
    char text[BANP_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%.*e", digits - 1, size);
    decimal_number number = {(uint64_t)(text[0] - '0'), 0};
    const char *end = take_digits(text + 1 + strcspn(text + 1, "0123456789e"), true, &number);
    (void)take_exponent(end, &number);
    return number;
}

/* A positive `size` to so many significant digits. */
static decimal_number round_to_digits(double size, int digits) {
    /* floor(log10 size), or one less: 1233 / 4096 is log10 2 */
    int exponent = ((ilogb(size) + 4096) * 1233 >> 12) - 1233 - (digits - 1);
    for (int last = exponent + 1; exponent <= last && has_wide_power(exponent); exponent++) {
        uint64_t rounded;
        if (digits < 13 && abs(exponent) <= EXACT_DOUBLE_POWER)
            rounded = (uint64_t)llrint(exponent < 0 ? size * powers[-exponent] : size / powers[exponent]);
        else
            rounded = (uint64_t)llrintl(scale_wide(size, -exponent));
        if (rounded <= (uint64_t)powers[digits])
            return (decimal_number){rounded, exponent};
    }
    return round_by_library(size, digits);
}

static decimal_number shortest(double size) {
    if (size < powers[15] && size == (double)(int64_t)size)
        return (decimal_number){(uint64_t)size, 0};
    for (int digits = 15; digits < MAX_DIGITS; digits++) {
        decimal_number number = round_to_digits(size, digits);
        if (nearest_double(number) == size)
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
    decimal_number number =
        digits < 1 || digits >= MAX_DIGITS ? shortest(fabs(value)) : round_to_digits(fabs(value), digits);
    char room[KEPT_DIGITS + 1], *first = room + sizeof room, *end = text;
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
