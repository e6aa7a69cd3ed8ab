#include "resolve/hotspot/frames.h"

#include "disasm/x86_64_frames.h"
#include "resolve/hotspot/jvm.h"

#include <string.h>

enum {
    EPILOGUE_INSTRUCTIONS = 8,
    STUB_INSTRUCTIONS = 2000,
    ARGUMENT_BYTES = 4096,
    // An interpreted frame's slots, in bytes from rbp. The JVM's tables give only the first.
    SENDER_SP_SLOT = -8,
    METHOD_SLOT = -24,
};

static bool follows_call(const struct hl_unit *unit, uint32_t offset) {
    const uint8_t *end = unit->bytes + offset;
    if (offset >= 5 && end[-5] == 0xe8)
        return true;
    for (int length = 2; length <= 7 && (uint32_t)length <= offset; length++)
        if (end[-length] == 0xff && (end[1 - length] >> 3 & 7) == 2)
            return true;
    return false;
}

static bool search(struct hl_unit *unit, uint32_t offset, struct hl_frame_search how,
                   struct hl_unwind_rule *rule) {
    if (!hl_unit_load(unit))
        return false;
    how.bytes = unit->bytes;
    how.size_bytes = unit->code.size_bytes;
    return hl_x86_64_find_frame(&how, offset, rule);
}

static enum hl_step step_in_interpreter(struct hl_unit *unit, uint32_t offset, bool has_called) {
    static const uint8_t enter[] = {0x55, 0x48, 0x8b, 0xec}; // push %rbp; mov %rsp,%rbp
    if (has_called || !strstr(unit->name, "method entry") || !hl_unit_load(unit))
        return HL_STEP_INTERPRETED;
    const uint8_t *found = memmem(unit->bytes, unit->code.size_bytes, enter, sizeof enter);
    return !found || unit->bytes + offset < found + sizeof enter ? HL_STEP_ENTERING
                                                                 : HL_STEP_INTERPRETED;
}

static enum hl_step step_in_method(struct hl_generated *code, uint32_t offset, bool has_called,
                                   struct hl_unwind_rule *rule) {
    struct hl_unit *unit = &code->unit;
    struct hl_frame_search how = {.max_instructions = EPILOGUE_INSTRUCTIONS};
    if (!has_called && offset < code->frame.complete_offset)
        how = (struct hl_frame_search){.max_instructions = STUB_INSTRUCTIONS,
                                       .complete_offset = code->frame.complete_offset,
                                       .frame_bytes = code->frame.size_bytes};
    if (!has_called && search(unit, offset, how, rule))
        return HL_STEP_BY_RULE;
    if (how.complete_offset)
        return HL_STEP_UNKNOWN;
    *rule = hl_plain_frame(HL_RSP, (int32_t)code->frame.size_bytes, true);
    if (!has_called || code->is_stub || !hl_unit_load(unit) || follows_call(unit, offset))
        return HL_STEP_BY_RULE;
    return HL_STEP_DEOPTIMIZED;
}

enum hl_step hl_hotspot_step_at(struct hl_generated *code, uint32_t offset, bool has_called,
                                struct hl_unwind_rule *rule) {
    struct hl_unit *unit = &code->unit;
    if (unit->code.kind == HL_KIND_INTERPRETER)
        return step_in_interpreter(unit, offset, has_called);
    if (strcasestr(unit->name, "returnBarrier") || strcasestr(unit->name, "return barrier"))
        return HL_STEP_CONTINUATION;
    if (strstr(unit->name, "C2I"))
        return has_called ? HL_STEP_UNKNOWN : HL_STEP_ENTERING;
    if (has_called && strstr(unit->name, "call_stub")) {
        *rule = hl_plain_frame(HL_RBP, 16, true);
        return HL_STEP_BY_RULE;
    }
    hl_jvm_read_frame(code);
    if (code->frame.size_bytes && (has_called || !code->is_stub))
        return step_in_method(code, offset, has_called, rule);
    struct hl_frame_search how = {.max_instructions = STUB_INSTRUCTIONS};
    if (search(unit, offset, how, rule))
        return HL_STEP_BY_RULE;
    how.leaves_by_jump = true;
    return search(unit, offset, how, rule) ? HL_STEP_BY_RULE : HL_STEP_UNKNOWN;
}

// While the frame is being built, what is not yet in it is still in registers.
bool hl_hotspot_leave_interpreted(struct hl_frame *frame, uint64_t *method) {
    const uint64_t *registers = frame->registers;
    uint64_t rbp = registers[HL_RBP], rsp = registers[HL_RSP], sender_sp = registers[HL_R13];
    *method = registers[HL_RBX];
    if (rbp < rsp ||
        (rbp + SENDER_SP_SLOT >= rsp && !hl_frame_read(frame, rbp + SENDER_SP_SLOT, &sender_sp)) ||
        (rbp + METHOD_SLOT >= rsp && !hl_frame_read(frame, rbp + METHOD_SLOT, method)))
        return false;
    struct hl_unwind_rule rule = hl_plain_frame(HL_RBP, 16, true);
    if (!hl_frame_unwind(frame, &rule))
        return false;
    // The callee's locals and an adapter's arguments lie between the two frames.
    frame->registers[HL_RSP] = sender_sp;
    return sender_sp >= rbp;
}

// The return address is on top or, while room is made under it, in rax. r13 is the caller's rsp
// once that has been moved.
bool hl_hotspot_leave_entering(struct hl_frame *frame, bool (*is_code)(void *context, uint64_t),
                               void *context) {
    uint64_t *registers = frame->registers, top = 0, rsp = registers[HL_RSP];
    bool is_on_top = hl_frame_read(frame, rsp, &top) && is_code(context, top);
    if (!is_on_top && !is_code(context, registers[HL_RAX]))
        return false;
    registers[HL_RIP] = is_on_top ? top : registers[HL_RAX];
    registers[HL_RSP] =
        registers[HL_R13] - rsp < ARGUMENT_BYTES ? registers[HL_R13] : rsp + (is_on_top ? 8 : 0);
    frame->has_called = true;
    return true;
}
