/* Distinct strings, numbered in order of arrival. All zero is an empty dictionary. */
#ifndef BANP_TABLE_DICTIONARY_H
#define BANP_TABLE_DICTIONARY_H

#include "banp/common.h"

typedef struct banp_dictionary {
    char **words;
    size_t count;
    uint64_t *slots;   /* the high half of a word's hash, then 1 + its number; 0 where free */
    size_t slot_count; /* a power of 2, at least twice `count` */
} banp_dictionary;

/* The number of `word`, or −1. */
ptrdiff_t banp_dictionary_find(const banp_dictionary *dictionary, const char *word);

/* The number of `word`, which is copied if it is new; −1 when memory runs out. */
ptrdiff_t banp_dictionary_add(banp_dictionary *dictionary, const char *word);

/* The words' numbers on the heap, or NULL: the first `fixed` in place, then whole numbers by size, then the
 * rest by their bytes. */
size_t *banp_dictionary_order(const banp_dictionary *dictionary, size_t fixed);

void banp_dictionary_release(banp_dictionary *dictionary);

#endif
