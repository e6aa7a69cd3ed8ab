#include "resolve/elf/lines.h"

#include "base/containers.h"
#include "resolve/elf/numbers.h"

#include <dwarf.h>

struct program {
    struct hl_reader code;
    uint8_t address_step;
    int8_t line_base;
    uint8_t line_range, first_special_opcode;
    const uint8_t *operand_counts; // of the standard opcodes, from 1
};

static const struct hl_line initial_row = {.file = 1, .number = 1};

// The next bytes, as a reader of their own.
static struct hl_reader read_part(struct hl_reader *reader, uint64_t size_bytes) {
    const void *bytes = hl_read_bytes(reader, size_bytes);
    return bytes ? hl_reader_of(bytes, size_bytes) : (struct hl_reader){.failed = true};
}

static bool read_header(const Elf_Data *data, uint64_t offset, struct program *program) {
    struct hl_reader section = hl_reader_of(data->d_buf, data->d_size);
    hl_read_bytes(&section, offset);
    uint64_t length = hl_read_u32(&section);
    bool is_64_bit = length == DWARF3_LENGTH_64_BIT;
    struct hl_reader table = read_part(&section, is_64_bit ? hl_read_u64(&section) : length);

    uint64_t version = hl_read_unsigned(&table, 2);
    if (version >= 5)
        hl_read_bytes(&table, 2); // the sizes of an address and a segment selector
    struct hl_reader header = read_part(&table, hl_read_unsigned(&table, is_64_bit ? 8 : 4));
    program->code = table;
    program->address_step = hl_read_byte(&header);
    if (version >= 4)
        hl_read_byte(&header); // operations per instruction, for VLIW machines
    hl_read_byte(&header);     // whether rows start out as statements
    program->line_base = (int8_t)hl_read_byte(&header);
    program->line_range = hl_read_byte(&header);
    program->first_special_opcode = hl_read_byte(&header);
    program->operand_counts = hl_read_bytes(&header, (size_t)program->first_special_opcode - 1);
    return version >= 2 && version <= 5 && program->line_range && program->operand_counts;
}

// Of several rows for one address, only the last describes an instruction.
static void add_row(struct hl_lines *lines, struct hl_line row) {
    if (arrlenu(lines->rows) > arrlast(lines->sequence_starts) &&
        arrlast(lines->rows).address == row.address)
        arrlast(lines->rows) = row;
    else
        arrput(lines->rows, row);
}

static void end_sequence(struct hl_lines *lines, const struct hl_object *object, uint64_t end) {
    size_t first = arrlast(lines->sequence_starts);
    if (first == arrlenu(lines->rows))
        return;
    struct hl_range range = {lines->rows[first].address, end, arrlenu(lines->sequence_starts) - 1};
    if (hl_object_has_code_at(object, range.start)) {
        arrput(lines->sequences, range);
        arrput(lines->sequence_starts, arrlenu(lines->rows));
    } else {
        arrsetlen(lines->rows, first);
    }
}

static uint64_t special_address_advance(const struct program *program, uint8_t opcode) {
    return (uint64_t)(opcode - program->first_special_opcode) / program->line_range *
           program->address_step;
}

// Applies a standard or special opcode. Returns whether it completes a row.
static bool apply(struct program *program, uint8_t opcode, struct hl_line *row) {
    if (opcode >= program->first_special_opcode) {
        row->address += special_address_advance(program, opcode);
        row->number +=
            program->line_base + (opcode - program->first_special_opcode) % program->line_range;
        return true;
    }
    switch (opcode) {
    case DW_LNS_advance_pc:
        row->address += hl_read_uleb128(&program->code) * program->address_step;
        break;
    case DW_LNS_const_add_pc:
        row->address += special_address_advance(program, UINT8_MAX);
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += hl_read_unsigned(&program->code, 2);
        break;
    case DW_LNS_advance_line:
        row->number += hl_read_sleb128(&program->code);
        break;
    case DW_LNS_set_file:
        row->file = hl_read_uleb128(&program->code);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            hl_read_uleb128(&program->code);
    }
    return opcode == DW_LNS_copy;
}

void hl_lines_init(struct hl_lines *lines, const struct hl_object *object, const Elf_Data *section,
                   uint64_t offset) {
    *lines = (struct hl_lines){0};
    struct program program;
    if (!read_header(section, offset, &program))
        return;
    arrput(lines->sequence_starts, 0);
    struct hl_line row = initial_row;
    while (program.code.left && !program.code.failed) {
        uint8_t opcode = hl_read_byte(&program.code);
        if (opcode != 0) {
            if (apply(&program, opcode, &row))
                add_row(lines, row);
            continue;
        }
        struct hl_reader extended = read_part(&program.code, hl_read_uleb128(&program.code));
        opcode = hl_read_byte(&extended);
        if (opcode == DW_LNE_set_address) {
            row.address = hl_read_unsigned(&extended, extended.left);
        } else if (opcode == DW_LNE_end_sequence) {
            end_sequence(lines, object, row.address);
            row = initial_row;
        }
    }
    hl_range_map_build(&lines->sequences, NULL, NULL);
}

void hl_lines_deinit(struct hl_lines *lines) {
    arrfree(lines->rows);
    arrfree(lines->sequence_starts);
    arrfree(lines->sequences);
}

const struct hl_line *hl_line_at(const struct hl_lines *lines, uint64_t address) {
    const struct hl_range *sequence = hl_range_at(lines->sequences, address);
    if (!sequence)
        return NULL;
    size_t low = lines->sequence_starts[sequence->item];
    size_t high = lines->sequence_starts[sequence->item + 1];
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (lines->rows[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return &lines->rows[low];
}
