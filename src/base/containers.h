// Growable arrays (arrput, arrlenu) and hash tables (hmput, shput) from stb_ds. Include this,
// never stb_ds.h itself. An empty container is a null pointer, and even a look-up writes to a
// table, so tables are not shared between threads.
#ifndef HL_BASE_CONTAINERS_H
#define HL_BASE_CONTAINERS_H

#include "base/memory.h"

#define STBDS_REALLOC(context, memory, size) hl_realloc(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#include <stb_ds.h>

// Declares `item`, a pointer to each element in turn. The array must not grow meanwhile.
#define HL_FOREACH(item, array)                                                                    \
    for (__typeof__((array)[0]) *item = (array), *item##_end = item ? item + arrlen(item) : item;  \
         item && item != item##_end; item++)

#define HL_SORT(array, compare) hl_sort(array, arrlenu(array), sizeof *(array), compare)
#define HL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define HL_CLEAR(array) hl_array_clear(array)
#define HL_AUTO_ARRAY HL_CLEANUP(hl_free_array_variable)

void hl_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *));
void hl_array_clear(void *array);
void hl_free_array_variable(void *array_variable);

// Frees an array of owned strings and the strings.
void hl_strings_free(char ***strings);
#define HL_AUTO_STRINGS HL_CLEANUP(hl_strings_free)

#endif
