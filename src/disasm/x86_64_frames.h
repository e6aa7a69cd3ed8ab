// Unwinding code that has no unwind tables, by following it forward to where it leaves.
#ifndef HL_DISASM_X86_64_FRAMES_H
#define HL_DISASM_X86_64_FRAMES_H

#include "model/unwind_rule.h"

struct hl_frame_search {
    const uint8_t *bytes;
    size_t size_bytes;
    size_t max_instructions;
    bool leaves_by_jump; // a jump out of the code is a tail call
    // For a prologue: where it ends, and the frame's size from there on. Otherwise 0.
    size_t complete_offset, frame_bytes;
};

// False if no way out is found on which the stack pointer stays known.
bool hl_x86_64_find_frame(const struct hl_frame_search *search, size_t offset,
                          struct hl_unwind_rule *rule);

#endif
