// Where functions start and end according to .eh_frame, which stripping leaves in place.
#include "resolve/elf/numbers.h"
#include "resolve/elf/private.h"

#include "base/containers.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    FORMAT_MASK = 0x0f,
    BASE_MASK = 0xf0
};

struct frame_section {
    const GElf_Ehdr *file_header;
    Elf_Data *data;
    uint64_t address;
};

static uint64_t read_encoded(const struct frame_section *section, struct hl_reader *reader,
                             uint8_t encoding) {
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return hl_read_unsigned(reader,
                                section->file_header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);
    case DW_EH_PE_uleb128:
        return hl_read_uleb128(reader);
    case DW_EH_PE_sleb128:
        return hl_read_sleb128(reader);
    case DW_EH_PE_udata2:
        return hl_read_unsigned(reader, 2);
    case DW_EH_PE_sdata2:
        return (int16_t)hl_read_unsigned(reader, 2);
    case DW_EH_PE_udata4:
        return hl_read_u32(reader);
    case DW_EH_PE_sdata4:
        return (int32_t)hl_read_u32(reader);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return hl_read_u64(reader);
    default:
        reader->failed = true;
        return 0;
    }
}

static bool read_entry(const struct frame_section *section, Dwarf_Off offset, Dwarf_Off *next,
                       Dwarf_CFI_Entry *entry) {
    return dwarf_next_cfi(section->file_header->e_ident, section->data, true, offset, next,
                          entry) == 0;
}

// How the functions that share a common entry encode their addresses, or DW_EH_PE_omit.
static uint8_t address_encoding(const struct frame_section *section, Dwarf_Off common_offset) {
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (!read_entry(section, common_offset, &next, &entry) || !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    struct hl_reader reader =
        hl_reader_of(entry.cie.augmentation_data, entry.cie.augmentation_data_size);
    for (const char *letter = entry.cie.augmentation; *letter; letter++) {
        if (!strchr("LPR", *letter))
            continue;
        uint8_t encoding = hl_read_byte(&reader);
        if (*letter == 'R')
            return reader.failed ? DW_EH_PE_omit : encoding;
        if (*letter == 'P')
            read_encoded(section, &reader, encoding);
    }
    return DW_EH_PE_absptr;
}

static bool read_range(const struct frame_section *section, const Dwarf_FDE *entry,
                       uint8_t encoding, struct hl_range *range) {
    struct hl_reader reader = hl_reader_of(entry->start, entry->end - entry->start);
    range->start = read_encoded(section, &reader, encoding);
    if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
        range->start += section->address + (entry->start - (const uint8_t *)section->data->d_buf);
    else if ((encoding & BASE_MASK) != DW_EH_PE_absptr)
        return false;
    range->end = range->start + read_encoded(section, &reader, encoding);
    return !reader.failed;
}

const struct hl_range *hl_elf_unwind_ranges(struct hl_elf *elf) {
    if (elf->has_read_unwind_ranges)
        return elf->unwind_ranges;
    elf->has_read_unwind_ranges = true;
    const struct hl_section *eh_frame = hl_section_named(elf->object, ".eh_frame");
    Elf_Data *data = hl_section_data(elf->object, eh_frame);
    if (!data)
        return NULL;

    struct frame_section section = {&elf->object->header, data, eh_frame->header.sh_addr};
    Dwarf_Off common_offset = DW_CIE_ID_64;
    uint8_t encoding = DW_EH_PE_omit;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next; read_entry(&section, offset, &next, &entry); offset = next) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        if (entry.fde.CIE_pointer != common_offset) {
            common_offset = entry.fde.CIE_pointer;
            encoding = address_encoding(&section, common_offset);
        }
        struct hl_range range = {.item = offset};
        if (read_range(&section, &entry.fde, encoding, &range) &&
            hl_object_has_code_at(elf->object, range.start))
            arrput(elf->unwind_ranges, range);
    }
    hl_range_map_build(&elf->unwind_ranges, NULL, NULL);
    return elf->unwind_ranges;
}
