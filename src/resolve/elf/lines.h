// One unit's line table. libdw merges all sequences by address, which mixes the rows of functions
// that the linker discarded (and moved to address 0) into live code, so the rows are decoded here.
#ifndef HL_RESOLVE_ELF_LINES_H
#define HL_RESOLVE_ELF_LINES_H

#include "resolve/elf/object.h"

struct hl_line {
    uint64_t address;
    uint32_t file, number; // `file` is an index into the unit's files
};

struct hl_lines {
    struct hl_line *rows;
    size_t *sequence_starts;    // indexes of `rows`, and the count of rows at the end
    struct hl_range *sequences; // to indexes of `sequence_starts`
};

// Reads the table at `offset` of .debug_line. A damaged one keeps its complete sequences.
void hl_lines_init(struct hl_lines *lines, const struct hl_object *object, const Elf_Data *section,
                   uint64_t offset);
void hl_lines_deinit(struct hl_lines *lines);
const struct hl_line *hl_line_at(const struct hl_lines *lines, uint64_t address);

#endif
