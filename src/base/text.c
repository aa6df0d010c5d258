#include "base/text.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(banp_text *text, size_t more) {
    size_t room = 2 * (text->length + more) + 4096;
    char *larger = text->failed ? NULL : realloc(text->bytes, room);
    text->failed = !larger;
    text->bytes = larger ? larger : text->bytes;
    text->room = larger ? room : text->room;
    return larger;
}

void banp_text_printf(banp_text *text, const char *format, ...) {
    for (size_t needed = 0; text->length + needed < text->room || make_room(text, needed);) {
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf(text->bytes + text->length, text->room - text->length, format, arguments);
        va_end(arguments);
        if (text->length + needed < text->room) {
            text->length += needed;
            return;
        }
    }
}

/* The bytes of the character at `text`, or 0 if it is not UTF-8 or XML forbids it. */
static size_t xml_character(const unsigned char *text) {
    static const unsigned least[] = {0, 0x20, 0x80, 0x800, 0x10000};
    size_t length = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    unsigned code = *text & (length > 1 ? 0xffU >> length : 0xffU);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool forbidden = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[length] || forbidden ? 0 : length;
}

const char *banp_text_escape(banp_text *text, const char *words, size_t characters) {
    for (; *words && characters > 0; characters--) {
        size_t length = xml_character((const unsigned char *)words);
        if (length && strchr("&<>\"'", *words))
            banp_text_printf(text, "&#%d;", *words);
        else
            banp_text_printf(text, "%.*s", length ? (int)length : 1, length ? words : " ");
        words += length ? length : 1;
    }
    return words;
}

banp_status banp_text_finish(banp_text *text, banp_status status, char **bytes, banp_error *error) {
    status = status == BANP_OK && text->failed ? BANP_FAIL_MEMORY(error) : status;
    if (status)
        free(text->bytes);
    *bytes = status ? NULL : text->bytes;
    return status;
}
