#include "query/names.h"

#include "table/notation.h"
#include "table/schema.h"

#include <string.h>
#include <strings.h>

int banp_find_own_column(const banp_table *table, const banp_schema *schema, const char *name) {
    int column = banp_table_find(table, name);
    const char *found = column < 0 ? name : banp_table_column_name(table, column);
    if (strcmp(found, name) == 0)
        return column;
    for (int i = 0; i < schema->input_count + schema->output_count; i++)
        if (strcmp(banp_schema_column(schema, i)->name, found) == 0)
            return -1;
    return strcmp(schema->task, found) == 0 ? -1 : column;
}

/* The code point at *text, which moves past it unless it is the end. */
static unsigned take_code_point(const char **text) {
    unsigned point = (unsigned char)**text;
    *text += point != 0;
    if (point >= 0xC0)
        for (point &= point < 0xE0 ? 0x1F : point < 0xF0 ? 0x0F : 0x07; (**text & 0xC0) == 0x80; ++*text)
            point = point << 6 | (**text & 0x3F);
    return point;
}

/* What NFD splits off: accents, the kana voicing marks, and the vowels and tails of Hangul syllables. */
static bool combines(unsigned point) {
    return (point >= 0x300 && point <= 0x36F) || point == 0x3099 || point == 0x309A ||
           (point >= 0x1161 && point <= 0x11C2);
}

/* Moves past a letter and what combines with it, and returns how many code points that was. */
static int take_letter(const char **text) {
    int count = 1;
    take_code_point(text);
    for (const char *next = *text; combines(take_code_point(&next)); *text = next)
        count++;
    return count;
}

/* Whether, wherever the letters differ, one text has in pieces what the other has as fewer, outside ASCII.
 * Every pair of NFC and NFD in these scripts passes. So may two accents, which only Unicode's tables could
 * tell apart. */
static bool differ_in_composition(const char *a, const char *b) {
    while (*a && *b) {
        const char *own = a, *other = b;
        int excess = take_letter(&a) - take_letter(&b);
        bool same = a - own == b - other && memcmp(own, other, (size_t)(a - own)) == 0;
        if (!same && (excess == 0 || (unsigned char)*(excess > 0 ? other : own) < 0xC0))
            return false;
    }
    return !*a && !*b;
}

const char *banp_slight_difference(const char *a, const char *b) {
    double first, second;
    if (banp_number_parse(a, &first)) /* longer whole numbers may differ and yet round alike */
        return banp_number_parse(b, &second) && first == second && fabs(first) < 0x1p53
                   ? "in how the number is written"
                   : NULL;
    return strcasecmp(a, b) == 0         ? "in letter case"
           : differ_in_composition(a, b) ? "in accents, which may be the same ones in Unicode's NFC and NFD"
                                         : NULL;
}
