// What each slot of the global offset table will point at.
#include "resolve/elf/private.h"
#include "resolve/elf/symbol_table.h"

#include "base/containers.h"

#include <string.h>

// A name for what the dynamic linker looks up, else an address in this file, else neither.
struct target {
    const char *name;
    uint64_t address;
};

struct hl_got {
    struct hl_range *slots; // to indexes of `targets`
    struct target *targets;
};

static bool is_got(const struct hl_section *section) {
    return section &&
           (strcmp(section->name, ".got") == 0 || strcmp(section->name, ".got.plt") == 0);
}

static void read_relocations(struct hl_elf *elf, const struct hl_section *section) {
    struct hl_object *object = elf->object;
    struct hl_symbol_table table =
        hl_symbol_table_of(object, hl_section_numbered(object, section->header.sh_link));
    Elf_Data *data = hl_section_data(object, section);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        if (!is_got(hl_section_at(object, relocation.r_offset)))
            continue;
        struct target target = {0};
        struct hl_table_symbol symbol;
        uint32_t type = GELF_R_TYPE(relocation.r_info);
        if (hl_symbol_table_get(&table, GELF_R_SYM(relocation.r_info), &symbol))
            target.name = symbol.name;
        else if (type == elf->machine->relative_relocation ||
                 type == elf->machine->ifunc_relocation)
            target.address = relocation.r_addend;
        struct hl_range slot = {relocation.r_offset, relocation.r_offset + sizeof(uint64_t),
                                arrlenu(elf->got->targets)};
        arrput(elf->got->slots, slot);
        arrput(elf->got->targets, target);
    }
}

static const struct hl_got *got_of(struct hl_elf *elf) {
    if (elf->got)
        return elf->got;
    elf->got = hl_alloc(1, sizeof *elf->got);
    HL_FOREACH (section, elf->object->sections)
        if (section->header.sh_type == SHT_RELA && section->header.sh_flags & SHF_ALLOC)
            read_relocations(elf, section);
    hl_range_map_build(&elf->got->slots, NULL, NULL);
    return elf->got;
}

void hl_got_destroy(struct hl_got *got) {
    if (!got)
        return;
    arrfree(got->slots);
    arrfree(got->targets);
    free(got);
}

static const char *name_starting_at(struct hl_elf *elf, uint64_t address) {
    struct hl_elf_symbol symbol;
    bool is_found = hl_elf_sized_function_at(elf, address, &symbol) ||
                    hl_elf_label_at(elf, address, &symbol) ||
                    hl_elf_variable_at(elf, address, &symbol);
    return is_found && symbol.start == address ? symbol.name : NULL;
}

bool hl_elf_got_slot_at(struct hl_elf *elf, uint64_t address, const char *suffix,
                        struct hl_elf_symbol *slot) {
    if (elf->machine->class != ELFCLASS64 || !is_got(hl_section_at(elf->object, address)))
        return false;
    const struct hl_got *got = got_of(elf);
    uint64_t start = address - address % sizeof(uint64_t);
    const struct hl_range *relocated = hl_range_at(got->slots, start);
    struct target target = {0};
    // With a fixed load address or packed relocations, the slot itself holds the target.
    if (relocated)
        target = got->targets[relocated->item];
    else if (!hl_elf_read(elf, start, &target.address, sizeof target.address))
        return false;

    const char *name = target.name ? target.name : name_starting_at(elf, target.address);
    if (!name)
        return false;
    *slot = (struct hl_elf_symbol){start, sizeof(uint64_t),
                                   hl_elf_keep(elf, hl_format("%s%s", name, suffix))};
    return true;
}
