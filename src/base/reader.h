// The bounds-checked cursor under every binary parser. A read past the end gives zeros and sets
// `failed`, so a parser reads a whole record and checks once. Values are in this machine's order.
#ifndef HL_BASE_READER_H
#define HL_BASE_READER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct hl_reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

static inline struct hl_reader hl_reader_of(const void *bytes, size_t size_bytes) {
    return (struct hl_reader){.next = bytes, .left = size_bytes};
}

// The next bytes in place, or NULL.
static inline const void *hl_read_bytes(struct hl_reader *reader, size_t size_bytes) {
    if (reader->failed || size_bytes > reader->left) {
        reader->failed = true;
        return NULL;
    }
    const void *bytes = reader->next;
    reader->next += size_bytes;
    reader->left -= size_bytes;
    return bytes;
}

// As hl_read_bytes, for a count that comes from the input and may be anything.
static inline const void *hl_read_array(struct hl_reader *reader, uint64_t count,
                                        size_t item_size) {
    return hl_read_bytes(reader, count > reader->left ? SIZE_MAX : count * item_size);
}

static inline void hl_read_into(struct hl_reader *reader, void *value, size_t size_bytes) {
    const void *bytes = hl_read_bytes(reader, size_bytes);
    if (bytes)
        memcpy(value, bytes, size_bytes);
    else
        memset(value, 0, size_bytes);
}

static inline uint32_t hl_read_u32(struct hl_reader *reader) {
    uint32_t value;
    hl_read_into(reader, &value, sizeof value);
    return value;
}

static inline uint64_t hl_read_u64(struct hl_reader *reader) {
    uint64_t value;
    hl_read_into(reader, &value, sizeof value);
    return value;
}

// A NUL-terminated string in place, or "".
static inline const char *hl_read_string(struct hl_reader *reader) {
    size_t length = reader->left ? strnlen((const char *)reader->next, reader->left) : 0;
    const char *string = hl_read_bytes(reader, length + 1);
    return string ? string : "";
}

#endif
