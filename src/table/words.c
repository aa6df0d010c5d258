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

bool banp_text_is_limit(const char *text) {
    return *text == '<' || *text == '>' || !strncmp(text, "≤", 3) || !strncmp(text, "≥", 3);
}

void banp_listing_add(banp_listing *listing, const char *name) {
    if (listing->full || !*name)
        return;
    size_t used = strlen(listing->text), room = sizeof listing->text - used;
    listing->full = strlen(name) + sizeof ", , ..." > room;
    (void)snprintf(listing->text + used, room, "%s%s", used ? ", " : "", listing->full ? "..." : name);
}
