#include "resolve/elf/scopes.h"

#include "base/containers.h"
#include "base/text.h"

#include <dwarf.h>

// Bounds the recursion on a damaged file.
enum {
    MAX_DEPTH = 512
};

struct hl_scoped_function {
    Dwarf_Die entry;
    struct hl_scope *scopes; // callers before their callees; NULL until flattened
    struct hl_range *scope_map;
};

// Linkers move discarded code to 0, 1, -1 or -2, none of which is in a code section.
bool hl_add_code_ranges(const struct hl_object *object, Dwarf_Die *entry, size_t item,
                        struct hl_range **ranges) {
    size_t count_before = arrlenu(*ranges);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        if (start < end && hl_object_has_code_at(object, start))
            arrput(*ranges, ((struct hl_range){start, end, item}));
    return arrlenu(*ranges) > count_before;
}

static bool may_hold_functions(const struct hl_scopes *scopes, int tag) {
    switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
        return true;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_subprogram:
    case DW_TAG_lexical_block:
        return scopes->listed == HL_LISTED_ALL_FUNCTIONS;
    default:
        return false;
    }
}

static void list_functions(struct hl_scopes *scopes, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die entry;
    if (depth > MAX_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram &&
            hl_add_code_ranges(scopes->object, &entry, arrlenu(scopes->functions),
                               &scopes->function_map))
            arrput(scopes->functions, ((struct hl_scoped_function){.entry = entry}));
        if (may_hold_functions(scopes, tag))
            list_functions(scopes, &entry, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static const char *inherited_string(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static const char *name_of(Dwarf_Die *entry) {
    const char *name = inherited_string(entry, DW_AT_linkage_name);
    if (!name)
        name = inherited_string(entry, DW_AT_MIPS_linkage_name);
    // glibc links its functions under internal aliases that appear nowhere in its source.
    return name && !hl_starts_with(name, "__GI_") ? name : inherited_string(entry, DW_AT_name);
}

static uint32_t number_or(Dwarf_Die *entry, unsigned name, uint32_t fallback) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? value : fallback;
}

static void add_inlined_calls(const struct hl_object *object, struct hl_scoped_function *function,
                              Dwarf_Die *parent, size_t caller, unsigned depth) {
    Dwarf_Die entry;
    if (depth > MAX_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_inlined_subroutine) {
            size_t index = arrlenu(function->scopes);
            struct hl_scope scope = {
                .name = name_of(&entry),
                .caller_steps = index - caller,
                .call_file = number_or(&entry, DW_AT_call_file, UINT32_MAX),
                .call_line = number_or(&entry, DW_AT_call_line, 0),
            };
            arrput(function->scopes, scope);
            hl_add_code_ranges(object, &entry, index, &function->scope_map);
            add_inlined_calls(object, function, &entry, index, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block) {
            add_inlined_calls(object, function, &entry, caller, depth + 1);
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

// A callee comes after its caller, so the map's highest item is the innermost scope.
static void flatten(const struct hl_object *object, struct hl_scoped_function *function) {
    arrput(function->scopes, ((struct hl_scope){.name = name_of(&function->entry)}));
    add_inlined_calls(object, function, &function->entry, 0, 0);
    hl_range_map_build(&function->scope_map, NULL, NULL);
}

void hl_scopes_deinit(struct hl_scopes *scopes) {
    HL_FOREACH (function, scopes->functions) {
        arrfree(function->scopes);
        arrfree(function->scope_map);
    }
    arrfree(scopes->functions);
    arrfree(scopes->function_map);
}

const struct hl_scope *hl_scope_at(struct hl_scopes *scopes, uint64_t address) {
    // Few functions are defined inside a type or another function, and looking there means reading
    // the whole unit, so that waits for a miss.
    const struct hl_range *range;
    while (!(range = hl_range_at(scopes->function_map, address))) {
        if (scopes->listed == HL_LISTED_ALL_FUNCTIONS)
            return NULL;
        hl_scopes_deinit(scopes);
        scopes->listed++;
        list_functions(scopes, &scopes->unit, 0);
        hl_range_map_build(&scopes->function_map, NULL, NULL);
    }
    struct hl_scoped_function *function = &scopes->functions[range->item];
    if (!function->scopes)
        flatten(scopes->object, function);
    const struct hl_range *inlined = hl_range_at(function->scope_map, address);
    return &function->scopes[inlined ? inlined->item : 0];
}
