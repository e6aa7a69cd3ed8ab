// From an address to an item, by binary search. Symbols, units, functions and inline scopes all
// overlap at times, so a map settles once which item owns each address.
#ifndef HL_RESOLVE_ELF_RANGE_MAP_H
#define HL_RESOLVE_ELF_RANGE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A map is a growable array of these, sorted and disjoint.
struct hl_range {
    uint64_t start, end;
    size_t item;
};

typedef bool hl_range_outranks(const void *context, size_t item, size_t other_item);

// Turns ranges in any order into a map, dropping empty ones. Where they overlap `outranks` decides,
// and without it the higher item wins.
void hl_range_map_build(struct hl_range **ranges, hl_range_outranks *outranks, const void *context);
// NULL if no range holds the address.
const struct hl_range *hl_range_at(const struct hl_range *map, uint64_t address);
// The last range that starts at or before the address, or NULL.
const struct hl_range *hl_range_before(const struct hl_range *map, uint64_t address);
// The first start above the address, or UINT64_MAX.
uint64_t hl_range_next_start(const struct hl_range *map, uint64_t address);

#endif
