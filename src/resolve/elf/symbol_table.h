// One .symtab or .dynsym section, with its strings and versions.
#ifndef HL_RESOLVE_ELF_SYMBOL_TABLE_H
#define HL_RESOLVE_ELF_SYMBOL_TABLE_H

#include "resolve/elf/object.h"

struct hl_symbol_table {
    Elf_Data *entries, *strings, *versions;
    size_t count;
};

struct hl_table_symbol {
    const char *name; // may end in @VERSION or @@VERSION
    uint64_t start, size_bytes;
    uint16_t section_index;
    uint8_t type, binding;
    bool is_old_version; // marked in .gnu.version as kept only for old programs
};

// Empty if the section is NULL or unreadable. The object owns the data.
struct hl_symbol_table hl_symbol_table_of(struct hl_object *object,
                                          const struct hl_section *section);
// False if there is no such symbol or it has no name.
bool hl_symbol_table_get(const struct hl_symbol_table *table, size_t index,
                         struct hl_table_symbol *symbol);
// Of two names for one address, whether the first is the one that people know.
bool hl_symbol_is_better_known(const struct hl_table_symbol *symbol,
                               const struct hl_table_symbol *alias);

#endif
