// One frame of a stack that is being walked.
#ifndef HL_RESOLVE_FRAME_H
#define HL_RESOLVE_FRAME_H

#include "model/unwind_rule.h"

struct hl_frame {
    const struct hl_raw_stack *copy;
    uint64_t registers[HL_REGISTER_COUNT];
    bool has_called;    // its address is a return address, and only rsp, rbp and rbx are known
    bool has_left_copy; // a read failed because the stack goes on past the copy
};

bool hl_frame_read(struct hl_frame *frame, uint64_t address, uint64_t *word);
// Turns the frame into its caller's. False if a word is missing, or the stack would not shrink.
bool hl_frame_unwind(struct hl_frame *frame, const struct hl_unwind_rule *rule);

#endif
