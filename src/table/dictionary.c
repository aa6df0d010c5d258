#include "table/dictionary.h"

#include "base/hash.h"

#include <stdlib.h>

static const uint64_t number_bits = UINT32_MAX;

static uint64_t hash_of(const char *word) {
    return banp_hash(0, word, strlen(word)) & ~number_bits;
}

/* The slot that holds `word`, or the free one where it belongs. A NULL word matches none. */
static uint64_t *slot_of(const banp_dictionary *dictionary, uint64_t hash, const char *word) {
    for (size_t i = (size_t)(hash >> 32);; i++) {
        uint64_t *slot = &dictionary->slots[i & (dictionary->slot_count - 1)];
        if (!*slot || (word && (*slot & ~number_bits) == hash &&
                       strcmp(dictionary->words[(*slot & number_bits) - 1], word) == 0))
            return slot;
    }
}

static bool grow(banp_dictionary *dictionary) {
    banp_dictionary old = *dictionary;
    size_t slot_count = BANP_MAX(16, 2 * old.slot_count);
    char **words = old.count < INT32_MAX ? realloc(old.words, slot_count / 2 * sizeof *words) : NULL;
    if (!words)
        return false;
    dictionary->words = words;
    uint64_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    dictionary->slots = slots;
    dictionary->slot_count = slot_count;
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i])
            *slot_of(dictionary, old.slots[i], NULL) = old.slots[i];
    free(old.slots);
    return true;
}

ptrdiff_t banp_dictionary_find(const banp_dictionary *dictionary, const char *word) {
    return dictionary->count ? (ptrdiff_t)(*slot_of(dictionary, hash_of(word), word) & number_bits) - 1 : -1;
}

ptrdiff_t banp_dictionary_add(banp_dictionary *dictionary, const char *word) {
    if (2 * dictionary->count == dictionary->slot_count && !grow(dictionary))
        return -1;
    uint64_t hash = hash_of(word), *slot = slot_of(dictionary, hash, word);
    if (!*slot) {
        char *copy = strdup(word);
        if (!copy)
            return -1;
        dictionary->words[dictionary->count++] = copy;
        *slot = hash | dictionary->count;
    }
    return (ptrdiff_t)(*slot & number_bits) - 1;
}

static int compare_names(const void *a, const void *b, void *words) {
    const char *first = ((char **)words)[*(const size_t *)a], *second = ((char **)words)[*(const size_t *)b];
    size_t first_digits = strspn(first, "0123456789"), second_digits = strspn(second, "0123456789");
    size_t first_key = first[first_digits] ? SIZE_MAX : first_digits;
    size_t second_key = second[second_digits] ? SIZE_MAX : second_digits;
    return first_key == second_key ? strcmp(first, second) : first_key < second_key ? -1 : 1;
}

size_t *banp_dictionary_order(const banp_dictionary *dictionary, size_t fixed) {
    size_t *order = malloc((dictionary->count + 1) * sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < dictionary->count; i++)
        order[i] = i;
    qsort_r(order + fixed, dictionary->count - fixed, sizeof *order, compare_names, dictionary->words);
    return order;
}

void banp_dictionary_release(banp_dictionary *dictionary) {
    for (size_t i = 0; i < dictionary->count; i++)
        free(dictionary->words[i]);
    free(dictionary->words);
    free(dictionary->slots);
    *dictionary = (banp_dictionary){0};
}
