// One unit's functions and the calls inlined into them. The functions are listed on first use, and
// each one's inline tree is flattened when an address first falls in it.
#ifndef HL_RESOLVE_ELF_SCOPES_H
#define HL_RESOLVE_ELF_SCOPES_H

#include "resolve/elf/object.h"

#include <elfutils/libdw.h>

// A function, or one inlined call.
struct hl_scope {
    const char *name;    // may be NULL
    size_t caller_steps; // the caller is `scope - caller_steps`; 0 for the function itself
    uint32_t call_file, call_line;
};

// Zero-initialize it, then set the first two.
struct hl_scopes {
    const struct hl_object *object;
    Dwarf_Die unit;
    enum {
        HL_LISTED_NOTHING,
        HL_LISTED_OUTER_FUNCTIONS,
        HL_LISTED_ALL_FUNCTIONS
    } listed;
    struct hl_scoped_function *functions;
    struct hl_range *function_map;
};

void hl_scopes_deinit(struct hl_scopes *scopes);
// The innermost scope, or NULL. It is valid until the next call.
const struct hl_scope *hl_scope_at(struct hl_scopes *scopes, uint64_t address);

// Appends the ranges of an entry's code, without any that the linker discarded. False if none.
bool hl_add_code_ranges(const struct hl_object *object, Dwarf_Die *entry, size_t item,
                        struct hl_range **ranges);

#endif
