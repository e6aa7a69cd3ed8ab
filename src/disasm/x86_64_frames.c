#include "disasm/x86_64_frames.h"

#include "base/containers.h"
#include "disasm/x86_64_spelling.h"

// One way through the code. Values are in terms of the registers at its start.
struct path {
    size_t offset;
    struct hl_unwind_value rsp, rbp;
    struct hl_unwind_value pushed_at, pushed_rbp; // the last push of rbp on the way
};

static const struct hl_unwind_value unknown = {.base = HL_BASE_NONE};

static struct hl_unwind_value plus(struct hl_unwind_value value, int64_t more) {
    if (value.is_loaded || value.base == HL_BASE_NONE)
        return unknown;
    return (struct hl_unwind_value){(int32_t)(value.offset + more), .base = value.base};
}

static struct hl_unwind_value *tracked(struct path *path, ZydisRegister name) {
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return name == ZYDIS_REGISTER_RSP ? &path->rsp : name == ZYDIS_REGISTER_RBP ? &path->rbp : NULL;
}

static struct hl_unwind_value value_of(struct path *path, ZydisRegister name) {
    const struct hl_unwind_value *value = tracked(path, name);
    return value ? *value : unknown;
}

static struct hl_unwind_value word_at(const struct path *path, struct hl_unwind_value address) {
    if (address.is_loaded || address.base == HL_BASE_NONE)
        return unknown;
    if (address.base == path->pushed_at.base && address.offset == path->pushed_at.offset)
        return path->pushed_rbp;
    address.is_loaded = true;
    return address;
}

static struct hl_unwind_value result_of(struct path *path, ZydisMnemonic mnemonic,
                                        struct hl_unwind_value before,
                                        const ZydisDecodedOperand *source) {
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && (mnemonic == M(ADD) || mnemonic == M(SUB)))
        return plus(before, mnemonic == M(ADD) ? source->imm.value.s : -source->imm.value.s);
    if (source->type == ZYDIS_OPERAND_TYPE_REGISTER && mnemonic == M(MOV))
        return value_of(path, source->reg.value);
    if (source->type != ZYDIS_OPERAND_TYPE_MEMORY || source->mem.index != ZYDIS_REGISTER_NONE)
        return unknown;
    struct hl_unwind_value address = plus(value_of(path, source->mem.base), source->mem.disp.value);
    return mnemonic == M(LEA) ? address : mnemonic == M(MOV) ? word_at(path, address) : unknown;
}

static void execute(struct path *path, ZydisMnemonic mnemonic,
                    const ZydisDecodedOperand *operands) {
    struct hl_unwind_value *first =
        operands->type == ZYDIS_OPERAND_TYPE_REGISTER ? tracked(path, operands->reg.value) : NULL;
    if (mnemonic == M(PUSH) || mnemonic == M(PUSHFQ)) {
        path->rsp = plus(path->rsp, -8);
        if (first == &path->rbp) {
            path->pushed_at = path->rsp;
            path->pushed_rbp = path->rbp;
        }
    } else if (mnemonic == M(POP) || mnemonic == M(POPFQ) || mnemonic == M(LEAVE)) {
        path->rsp = mnemonic == M(LEAVE) ? path->rbp : path->rsp;
        if (first == &path->rbp || mnemonic == M(LEAVE))
            path->rbp = word_at(path, path->rsp);
        path->rsp = mnemonic == M(POP) && first == &path->rsp ? unknown : plus(path->rsp, 8);
    } else if (first && operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        *first = result_of(path, mnemonic, *first, &operands[1]);
    }
}

static bool leave_at(struct hl_unwind_value caller_sp, struct hl_unwind_value rbp,
                     struct hl_unwind_rule *rule) {
    *rule = hl_plain_frame(caller_sp.base, caller_sp.offset, false);
    rule->rbp = rbp;
    return caller_sp.base != HL_BASE_NONE && rbp.base != HL_BASE_NONE;
}

// Advances by one instruction. Adds to `paths` each way that it can go on.
static bool step(const struct hl_frame_search *search, struct path path, struct path **paths,
                 struct hl_unwind_rule *rule) {
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, search->bytes + path.offset,
                                             search->size_bytes - path.offset, &decoded,
                                             operands)) ||
        decoded.mnemonic == M(HLT) || decoded.mnemonic == M(INT3) || decoded.mnemonic == M(UD2))
        return false;
    if (decoded.mnemonic == M(RET))
        return leave_at(plus(path.rsp, 8), path.rbp, rule);
    path.offset += decoded.length;
    bool is_jump = decoded.meta.category == ZYDIS_CATEGORY_UNCOND_BR;
    if (is_jump || decoded.meta.category == ZYDIS_CATEGORY_COND_BR) {
        struct path taken = path;
        taken.offset =
            decoded.raw.imm[0].is_relative ? path.offset + decoded.raw.imm[0].value.u : SIZE_MAX;
        if (is_jump && taken.offset >= search->size_bytes)
            return search->leaves_by_jump && leave_at(plus(path.rsp, 8), path.rbp, rule);
        arrput(*paths, taken);
    } else if (decoded.mnemonic != M(CALL)) {
        execute(&path, decoded.mnemonic, operands);
    }
    if (!is_jump)
        arrput(*paths, path);
    return false;
}

static bool is_among(const size_t *offsets, size_t offset) {
    HL_FOREACH (each, offsets)
        if (*each == offset)
            return true;
    return false;
}

bool hl_x86_64_find_frame(const struct hl_frame_search *search, size_t offset,
                          struct hl_unwind_rule *rule) {
    HL_AUTO_ARRAY struct path *paths = NULL;
    HL_AUTO_ARRAY size_t *visited = NULL;
    arrput(paths, ((struct path){offset, {.base = HL_RSP}, {.base = HL_RBP}, unknown, unknown}));
    while (arrlen(paths) && arrlenu(visited) < search->max_instructions) {
        struct path path = arrpop(paths);
        if (search->complete_offset && path.offset == search->complete_offset)
            return leave_at(plus(path.rsp, (int64_t)search->frame_bytes),
                            (struct hl_unwind_value){.base = HL_RBP}, rule);
        if (path.offset >= search->size_bytes || is_among(visited, path.offset))
            continue;
        arrput(visited, path.offset);
        if (step(search, path, &paths, rule))
            return true;
    }
    return false;
}
