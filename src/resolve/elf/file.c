// Opening a file, its layout and bytes, and the order in which names are sought.
#include "resolve/elf/private.h"

#include "base/containers.h"
#include "base/text.h"

#include <link.h>
#include <string.h>

static const struct hl_elf_machine machines[] = {
    {"x86_64", EM_X86_64, ELFCLASS64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE},
    {"aarch64", EM_AARCH64, ELFCLASS64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE},
    {"i686", EM_386, ELFCLASS32, R_386_RELATIVE, R_386_IRELATIVE},
};

static const struct hl_elf_machine *machine_of(const GElf_Ehdr *header) {
    static const struct hl_elf_machine unknown = {.name = "unknown"};
    for (size_t i = 0; i < HL_COUNT_OF(machines); i++)
        if (machines[i].number == header->e_machine &&
            machines[i].class == header->e_ident[EI_CLASS])
            return &machines[i];
    return &unknown;
}

static struct hl_elf *create(struct hl_object *object, const char *debug_roots) {
    struct hl_elf *elf = hl_alloc(1, sizeof *elf);
    elf->object = object;
    elf->machine = machine_of(&object->header);
    elf->debug_roots = hl_split(debug_roots ? debug_roots : "", ":");
    sh_new_arena(elf->kept_strings);
    return elf;
}

struct hl_error *hl_elf_open(int fd, const char *path, const char *debug_roots,
                             struct hl_elf **elf) {
    *elf = NULL;
    struct hl_object *object;
    HL_TRY(hl_object_open(fd, path, &object));
    *elf = create(object, debug_roots);
    return NULL;
}

// Zero unless it is an image for this machine.
static size_t image_size_bytes(const char *image) {
    ElfW(Ehdr) header;
    if (!image || memcmp(image, ELFMAG, SELFMAG) != 0)
        return 0;
    memcpy(&header, image, sizeof header);
    if (header.e_phentsize != sizeof(ElfW(Phdr)))
        return 0;
    size_t size_bytes = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        memcpy(&segment, image + header.e_phoff + i * sizeof segment, sizeof segment);
        size_bytes = HL_MAX(size_bytes, segment.p_offset + segment.p_filesz);
    }
    return size_bytes;
}

struct hl_error *hl_elf_open_image(const void *image, const char *debug_roots,
                                   struct hl_elf **elf) {
    *elf = NULL;
    size_t size_bytes = image_size_bytes(image);
    if (!size_bytes)
        return hl_fail("cannot read an image in memory: it is not an ELF file for this machine");
    struct hl_object *object;
    HL_TRY(hl_object_open_image(hl_copy(image, size_bytes), size_bytes, &object));
    *elf = create(object, debug_roots);
    return NULL;
}

void hl_elf_close(struct hl_elf *elf) {
    if (!elf)
        return;
    hl_elf_close_call_frames(elf);
    hl_dwarf_destroy(elf->dwarf);
    hl_plt_destroy(elf->plt);
    hl_got_destroy(elf->got);
    hl_symbols_destroy(elf->symbols);
    arrfree(elf->unwind_ranges);
    hl_object_close(elf->debug_object);
    hl_object_close(elf->object);
    hl_strings_free(&elf->debug_roots);
    shfree(elf->kept_strings);
    free(elf);
}

const char *hl_elf_keep(struct hl_elf *elf, char *string) {
    ptrdiff_t index = shputi(elf->kept_strings, string, true);
    free(string);
    return elf->kept_strings[index].key;
}

const char *hl_elf_build_id(struct hl_elf *elf) {
    return elf->object->build_id;
}

const char *hl_elf_architecture(const struct hl_elf *elf) {
    return elf->machine->name;
}

bool hl_elf_address_of_offset(const struct hl_elf *elf, uint64_t file_offset, uint64_t *address) {
    const GElf_Phdr *found = NULL;
    HL_FOREACH (segment, elf->object->segments)
        if (file_offset >= segment->p_offset &&
            file_offset - segment->p_offset < segment->p_filesz &&
            (!found || segment->p_flags & PF_X))
            found = segment;
    if (found)
        *address = found->p_vaddr + (file_offset - found->p_offset);
    return found;
}

bool hl_elf_read(struct hl_elf *elf, uint64_t address, void *bytes, size_t size_bytes) {
    HL_FOREACH (segment, elf->object->segments) {
        uint64_t skipped = address - segment->p_vaddr;
        if (address >= segment->p_vaddr && skipped < segment->p_filesz &&
            size_bytes <= segment->p_filesz - skipped)
            return hl_object_read(elf->object, segment->p_offset + skipped, bytes, size_bytes);
    }
    return false;
}

static bool named_function_at(struct hl_elf *elf, uint64_t address,
                              struct hl_elf_symbol *function) {
    return hl_elf_plt_entry_at(elf, address, function) ||
           hl_elf_sized_function_at(elf, address, function) ||
           hl_elf_label_at(elf, address, function);
}

bool hl_elf_function_at(struct hl_elf *elf, uint64_t address, struct hl_elf_symbol *function) {
    if (named_function_at(elf, address, function))
        return true;
    const struct hl_range *range = hl_range_at(hl_elf_unwind_ranges(elf), address);
    if (range)
        *function = (struct hl_elf_symbol){range->start, range->end - range->start, NULL};
    return range;
}

bool hl_elf_symbol_at(struct hl_elf *elf, uint64_t address, struct hl_elf_symbol *symbol) {
    // Slots come before variables, since gold makes the whole table one variable.
    return named_function_at(elf, address, symbol) ||
           hl_elf_got_slot_at(elf, address, "@got", symbol) ||
           hl_elf_variable_at(elf, address, symbol);
}
