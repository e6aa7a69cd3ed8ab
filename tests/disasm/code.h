// Machine code for tests, written as hexadecimal bytes.
#ifndef TESTS_DISASM_CODE_H
#define TESTS_DISASM_CODE_H

#include "disasm/disasm.h"
#include "support/support.h"

enum {
    CODE_ADDRESS = 0x1000
};

struct code {
    uint8_t bytes[64];
    size_t size_bytes;
};

static inline const struct hl_architecture *x86_64(void) {
    return hl_architecture_named("x86_64");
}

// From text such as "48 89 e5".
static inline struct code code_of(const char *hex) {
    struct code code = {0};
    for (char *end; *hex; hex = end) {
        check(code.size_bytes < sizeof code.bytes, "too long or not hexadecimal: %s", hex);
        code.bytes[code.size_bytes++] = strtoul(hex, &end, 16);
    }
    return code;
}

// The instructions from CODE_ADDRESS on, as an array that the caller frees.
static inline struct hl_instruction *instructions_of(const char *hex) {
    struct code code = code_of(hex);
    return hl_decode_all(x86_64(), code.bytes, code.size_bytes, CODE_ADDRESS);
}

#endif
