/* Comparing names and words as people vary them, and listing them. */
#include "base/numbers.h"
#include "table/notation.h"

#include <stdio.h>
#include <string.h>

/* The next character in lower case. Only those of one or two bytes are decoded; the rest pass byte by byte.
 */
static unsigned take_folded(const char **text) {
    const unsigned char *bytes = (const unsigned char *)*text;
    bool two_bytes = (bytes[0] & 0xe0) == 0xc0 && (bytes[1] & 0xc0) == 0x80;
    *text += 1 + two_bytes;
    if (!two_bytes)
        return banp_is_letter((char)bytes[0]) ? bytes[0] | 32U : bytes[0];
    unsigned code = (bytes[0] & 0x1fU) << 6 | (bytes[1] & 0x3fU);
    bool capital = (code >= 0xc0 && code <= 0xde) || (code >= 0x391 && code <= 0x3a9) ||
                   (code >= 0x410 && code <= 0x42f);
    return 0x1000 + code + 32 * capital;
}

static bool is_spent(const char *text) {
    return !text[strspn(text, " \t")];
}

bool banp_names_match(const char *first, const char *second) {
    first += strspn(first, " \t");
    second += strspn(second, " \t");
    while (*first && *second)
        if (take_folded(&first) != take_folded(&second))
            return false;
    return is_spent(first) && is_spent(second);
}

bool banp_text_is_blank(const char *text, bool among_numbers) {
    static const char *const blanks[] = {"na", "n/a", "nan", "null", "#n/a", "<na>", "nat", "\\n",
                                         /* from here on, only among numbers */
                                         "none", "nil", "missing", "n.a.", "-nan", "-", "--", ".", "?", "–",
                                         "—"};
    if (!*text)
        return true;
    if (!among_numbers && !strchr("nN#<\\", *text))
        return false;
    for (size_t i = 0; i < (among_numbers ? BANP_COUNT(blanks) : 8); i++)
        if (banp_names_match(text, blanks[i]))
            return true;
    return false;
}

int banp_limit_side(const char *text, const char **rest) {
    static const char *const signs[] = {"<=", ">=", "=<", "=>", "<", ">", "≤", "≥"};
    size_t i = 0, count = *text && strchr("<>=\xe2", *text) ? BANP_COUNT(signs) : 0;
    while (i < count && strncmp(text, signs[i], strlen(signs[i])) != 0)
        i++;
    text += i < count ? strlen(signs[i]) : 0;
    if (rest)
        *rest = i < count ? text + strspn(text, " ") : text;
    return i == count ? 0 : i % 2 ? 1 : -1;
}

int banp_names_find(banp_names names, const char *name) {
    int found = -1;
    for (int i = 0; i < names.count; i++)
        if (strcmp(names.names[i], name) == 0 || (found < 0 && banp_names_match(names.names[i], name)))
            found = i;
    return found;
}

void banp_listing_add(banp_listing *listing, const char *name) {
    if (listing->full || !*name)
        return;
    size_t used = strlen(listing->text), room = sizeof listing->text - used;
    listing->full = strlen(name) + sizeof ", , ..." > room;
    (void)snprintf(listing->text + used, room, "%s%s", used ? ", " : "", listing->full ? "..." : name);
}
