#include "arrow.h"

#include "banp/table.h"
#include "base/error.h"
#include "table/arrays.h"
#include "table/rows.h"

#include <stdlib.h>
#include <string.h>

/* A text of up to 12 bytes follows its length in place. */
typedef struct text_view {
    int32_t length, prefix, buffer, offset;
} text_view;

static banp_cell cell_at(const ArrowArray *array, const char *format, size_t slot) {
    if (*format == 'v') {
        const text_view *view = (const text_view *)array->buffers[1] + slot;
        const char *text = view->length <= 12 ? (const char *)view + sizeof view->length
                                              : (const char *)array->buffers[2 + view->buffer] + view->offset;
        return (banp_cell){text, (size_t)view->length};
    }
    bool wide = *format == 'U' || *format == 'Z';
    const int64_t *wide_ends = array->buffers[1];
    const int32_t *ends = array->buffers[1];
    int64_t begin = wide ? wide_ends[slot] : ends[slot], end = wide ? wide_ends[slot + 1] : ends[slot + 1];
    return (banp_cell){end > begin ? (const char *)array->buffers[2] + begin : "", (size_t)(end - begin)};
}

/* The latest text, with a NUL. The next row is likely to repeat it. */
typedef struct latest {
    char *text;
    size_t length, room;
    int32_t code;
} latest;

static banp_status look_up(banp_cell cell, banp_dictionary *levels, latest *last, banp_error *error) {
    if (last->text && cell.length == last->length && memcmp(cell.text, last->text, cell.length) == 0)
        return BANP_OK;
    if (memchr(cell.text, 0, cell.length))
        return BANP_FAIL(error, BANP_BAD_DATA, "a text has a NUL character");
    if (!banp_array_reserve(&last->text, &last->room, cell.length + 1, 1) || !last->text)
        return BANP_FAIL_MEMORY(error);
    memcpy(last->text, cell.text, cell.length);
    last->text[cell.length] = 0;
    last->length = cell.length;
    last->code = (int32_t)banp_dictionary_add(levels, last->text);
    return last->code < 0 ? BANP_FAIL_MEMORY(error) : BANP_OK;
}

banp_status banp_arrow_factorize(const ArrowArray *array, const char *format, size_t first, size_t count,
                                 banp_dictionary *levels, int32_t *codes, banp_error *error) {
    latest last = {0};
    banp_status status = BANP_OK;
    for (size_t row = 0; row < count && status == BANP_OK; row++)
        if (codes[row] >= 0) {
            status = look_up(cell_at(array, format, first + row), levels, &last, error);
            codes[row] = last.code;
        }
    free(last.text);
    return status;
}
