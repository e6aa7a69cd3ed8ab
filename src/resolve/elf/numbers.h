// DWARF's number encodings, on top of the bounds-checked reader.
#ifndef HL_RESOLVE_ELF_NUMBERS_H
#define HL_RESOLVE_ELF_NUMBERS_H

#include "base/reader.h"

static inline uint8_t hl_read_byte(struct hl_reader *reader) {
    const uint8_t *byte = hl_read_bytes(reader, 1);
    return byte ? *byte : 0;
}

// Any size but 2, 4 or 8 bytes fails the reader.
static inline uint64_t hl_read_unsigned(struct hl_reader *reader, size_t size_bytes) {
    uint16_t half;
    switch (size_bytes) {
    case sizeof(uint16_t):
        hl_read_into(reader, &half, sizeof half);
        return half;
    case sizeof(uint32_t):
        return hl_read_u32(reader);
    case sizeof(uint64_t):
        return hl_read_u64(reader);
    default:
        reader->failed = true;
        return 0;
    }
}

// A negative number comes in two's complement, so that adding it wraps instead of overflowing.
static inline uint64_t hl_read_leb128(struct hl_reader *reader, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = hl_read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && byte & 0x40 ? value | ~UINT64_C(0x7f) << shift : value;
    }
    reader->failed = true;
    return 0;
}

static inline uint64_t hl_read_uleb128(struct hl_reader *reader) {
    return hl_read_leb128(reader, false);
}

static inline uint64_t hl_read_sleb128(struct hl_reader *reader) {
    return hl_read_leb128(reader, true);
}

#endif
