#define STB_DS_IMPLEMENTATION
#include "base/containers.h"

void hl_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, item_size, compare);
}

void hl_array_clear(void *array) {
    if (array)
        stbds_header(array)->length = 0;
}

void hl_free_array_variable(void *array_variable) {
    arrfree(*(void **)array_variable);
}

void hl_strings_free(char ***strings) {
    HL_FOREACH (string, *strings)
        free(*string);
    arrfree(*strings);
}
