#include "resolve/elf/symbol_table.h"

#include "base/text.h"

#include <limits.h>
#include <string.h>

enum {
    VERSION_IS_HIDDEN = 0x8000
};

struct hl_symbol_table hl_symbol_table_of(struct hl_object *object,
                                          const struct hl_section *section) {
    struct hl_symbol_table table = {.entries = hl_section_data(object, section)};
    if (!table.entries || table.entries->d_type != ELF_T_SYM)
        return (struct hl_symbol_table){0};
    table.strings = hl_section_data(object, hl_section_numbered(object, section->header.sh_link));
    if (!table.strings || ((const char *)table.strings->d_buf)[table.strings->d_size - 1] != '\0')
        return (struct hl_symbol_table){0};
    if (section->header.sh_type == SHT_DYNSYM)
        table.versions = hl_section_data(object, hl_section_of_type(object, SHT_GNU_versym));
    size_t entry_size_bytes = gelf_fsize(object->handle, ELF_T_SYM, 1, EV_CURRENT);
    table.count = HL_MIN(table.entries->d_size / entry_size_bytes, INT_MAX);
    return table;
}

bool hl_symbol_table_get(const struct hl_symbol_table *table, size_t index,
                         struct hl_table_symbol *symbol) {
    GElf_Sym entry;
    if (index >= table->count || !gelf_getsym(table->entries, (int)index, &entry) ||
        entry.st_name == 0 || entry.st_name >= table->strings->d_size)
        return false;
    GElf_Versym version = 0;
    if (table->versions)
        gelf_getversym(table->versions, (int)index, &version);
    *symbol = (struct hl_table_symbol){
        .name = (const char *)table->strings->d_buf + entry.st_name,
        .start = entry.st_value,
        .size_bytes = entry.st_size,
        .section_index = entry.st_shndx,
        .type = GELF_ST_TYPE(entry.st_info),
        .binding = GELF_ST_BIND(entry.st_info),
        .is_old_version = version & VERSION_IS_HIDDEN,
    };
    return true;
}

enum {
    MARK_COUNT = 7
};

// What counts against a name, gravest first. Each example is a winner and a loser.
static void list_marks(const struct hl_table_symbol *symbol, size_t marks[MARK_COUNT]) {
    const char *name = symbol->name;
    size_t length = strcspn(name, "@");
    bool is_mangled = hl_starts_with(name, "_Z") || hl_starts_with(name, "_R");
    bool is_old = symbol->is_old_version || (name[length] == '@' && name[length + 1] != '@');
    marks[0] = symbol->type != STT_GNU_IFUNC;      // an ifunc, its resolver
    marks[1] = hl_starts_with(name, "__GI_");      // __libc_fork, __GI_fork
    marks[2] = is_mangled ? 0 : strspn(name, "_"); // puts, _IO_puts
    marks[3] = symbol->binding == STB_LOCAL;
    marks[4] = is_old;                      // free, cfree
    marks[5] = symbol->binding == STB_WEAK; // memcmp, bcmp
    marks[6] = length;                      // open, open64
}

bool hl_symbol_is_better_known(const struct hl_table_symbol *symbol,
                               const struct hl_table_symbol *alias) {
    size_t marks[MARK_COUNT], alias_marks[MARK_COUNT];
    list_marks(symbol, marks);
    list_marks(alias, alias_marks);
    for (size_t i = 0; i < MARK_COUNT; i++)
        if (marks[i] != alias_marks[i])
            return marks[i] < alias_marks[i];
    return strcmp(symbol->name, alias->name) < 0;
}
