/* Sorting a task's rows by their inputs and then their outputs, a column at a time. */
#include "base/numbers.h"
#include "table/gather.h"

#include <string.h>

/* An integer that orders like the value, with blanks last. */
static uint64_t key_of(const banp_reading *reading, size_t row, int column) {
    int inputs = reading->schema->input_count;
    double value = column < inputs
                       ? reading->x[row * (size_t)inputs + (size_t)column]
                       : reading->y[row * (size_t)reading->schema->output_count + (size_t)(column - inputs)];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_MAX : bits ^ ((0 - (bits >> 63)) | UINT64_C(1) << 63);
}

/* Runs of equal length are merged from both ends at once, which needs no test of bounds. The choices are
 * arithmetic, since a branch on random keys would be mispredicted half of the time. */
static void merge(const banp_keyed_row *rows, size_t middle, size_t count, banp_keyed_row *out) {
    size_t left = 0, right = middle, done = 0;
    if (2 * middle == count) {
        for (size_t left_end = middle, right_end = count; done < middle; done++) {
            size_t low = rows[right].key < rows[left].key,
                   high = rows[right_end - 1].key < rows[left_end - 1].key;
            out[done] = rows[left + low * (right - left)];
            out[count - 1 - done] = rows[right_end - 1 + high * (left_end - right_end)];
            left += 1 - low, right += low;
            left_end -= high, right_end -= 1 - high;
        }
        return;
    }
    while (left < middle && right < count) {
        size_t low = rows[right].key < rows[left].key;
        out[done++] = rows[left + low * (right - left)];
        left += 1 - low, right += low;
    }
    memcpy(out + done, rows + (left < middle ? left : right), (count - done) * sizeof *out);
}

/* Returns whichever of the two arrays ends up sorted. */
static const banp_keyed_row *merge_sort(banp_keyed_row *rows, banp_keyed_row *spare, size_t count) {
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width)
            merge(rows + start, BANP_MIN(width, count - start), BANP_MIN(2 * width, count - start),
                  spare + start);
        banp_keyed_row *merged = spare;
        spare = rows;
        rows = merged;
    }
    return rows;
}

static void sort_from(const banp_reading *reading, size_t *rows, size_t count, int column,
                      banp_keyed_row *room) {
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        room[i] = (banp_keyed_row){key_of(reading, rows[i], column), rows[i]};
        in_order &= i == 0 || room[i - 1].key <= room[i].key;
    }
    const banp_keyed_row *sorted = in_order ? room : merge_sort(room, room + count, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = sorted[i].row;
    if (column + 1 == reading->schema->input_count + reading->schema->output_count)
        return;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        uint64_t key = key_of(reading, rows[start], column);
        while (end < count && key_of(reading, rows[end], column) == key)
            end++;
        if (end - start > 1)
            sort_from(reading, rows + start, end - start, column + 1, room);
    }
}

void banp_reading_sort(const banp_reading *reading, size_t *rows, size_t count, banp_keyed_row *room) {
    sort_from(reading, rows, count, 0, room);
}
