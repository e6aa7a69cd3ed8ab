// How each operand is written.
#include "disasm/x86_64_spelling.h"

#include <inttypes.h>

static void write_register(struct hl_x86_spelling *spelling, ZydisRegister name) {
    hl_text_add(&spelling->text, spelling->is_att ? "%" : "");
    hl_text_add(&spelling->text, ZydisRegisterGetString(name));
}

static void write_register_operand(struct hl_x86_spelling *spelling,
                                   const ZydisDecodedOperand *operand) {
    ZydisRegister name = operand->reg.value;
    ZydisInstructionCategory category = spelling->decoded.meta.category;
    bool is_port = name == ZYDIS_REGISTER_DX &&
                   (category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP);
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_X87) {
        hl_text_add(&spelling->text, spelling->is_att ? "%st" : "st");
        if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            hl_text_printf(&spelling->text, "(%d)", ZydisRegisterGetId(name));
    } else if (is_port && spelling->is_att) {
        hl_text_add(&spelling->text, "(%dx)");
    } else {
        write_register(spelling, name);
    }
}

static void write_immediate(struct hl_x86_spelling *spelling, const ZydisDecodedOperand *operand) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    uint64_t value = operand->imm.value.u;
    if (operand->imm.is_relative) {
        hl_text_printf(&spelling->text, "0x%" PRIx64, spelling->address + decoded->length + value);
        return;
    }
    if (hl_x86_has_opcode(decoded, 0xd0, 0xd1)) {
        hl_text_add(&spelling->text, "1");
        return;
    }
    // A negative number is written as the bits that the operation uses.
    unsigned width_bits = operand->imm.is_signed ? decoded->operand_width : 64;
    if (width_bits < 64)
        value &= (UINT64_C(1) << width_bits) - 1;
    hl_text_printf(&spelling->text, "%s0x%" PRIx64, spelling->is_att ? "$" : "", value);
}

// The index register's name or NULL. An index field that is encoded needlessly, to make padding
// longer, goes by the name of a register that is always zero.
static const char *index_name(const ZydisDecodedInstruction *decoded,
                              const ZydisDecodedOperandMem *memory) {
    if (memory->index != ZYDIS_REGISTER_NONE)
        return ZydisRegisterGetString(memory->index);
    if (!(decoded->attributes & ZYDIS_ATTRIB_HAS_SIB))
        return NULL;
    bool is_needed = memory->base == ZYDIS_REGISTER_NONE ? decoded->address_width == 64
                                                         : decoded->raw.sib.base == 4;
    if (is_needed && decoded->raw.sib.scale == 0)
        return NULL;
    return decoded->address_width == 64 ? "riz" : "eiz";
}

static void write_displacement(struct hl_x86_spelling *spelling, int64_t value, const char *plus) {
    if (spelling->decoded.raw.disp.size)
        hl_text_printf(&spelling->text, "%s0x%" PRIx64, value < 0 ? "-" : plus,
                       value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void write_att_address(struct hl_x86_spelling *spelling,
                              const ZydisDecodedOperandMem *memory, const char *index) {
    write_displacement(spelling, memory->disp.value, "");
    hl_text_add(&spelling->text, "(");
    if (memory->base != ZYDIS_REGISTER_NONE)
        write_register(spelling, memory->base);
    if (index)
        hl_text_printf(&spelling->text, ",%%%s,%d", index, 1 << spelling->decoded.raw.sib.scale);
    hl_text_add(&spelling->text, ")");
}

static void write_intel_address(struct hl_x86_spelling *spelling,
                                const ZydisDecodedOperandMem *memory, const char *index) {
    bool has_base = memory->base != ZYDIS_REGISTER_NONE;
    hl_text_add(&spelling->text, "[");
    if (has_base)
        write_register(spelling, memory->base);
    if (index)
        hl_text_printf(&spelling->text, "%s%s*%d", has_base ? "+" : "", index,
                       1 << spelling->decoded.raw.sib.scale);
    if (ZydisRegisterGetClass(memory->base) == ZYDIS_REGCLASS_IP)
        hl_text_printf(&spelling->text, "+0x%" PRIx64, (uint64_t)memory->disp.value);
    else
        write_displacement(spelling, memory->disp.value, "+");
    hl_text_add(&spelling->text, "]");
}

// The size to name for a memory operand, or 0.
static unsigned named_size_bytes(const ZydisDecodedInstruction *decoded,
                                 const ZydisDecodedOperand *operand) {
    switch (decoded->mnemonic) {
    case M(CLFLUSH): // any byte stands for its cache line
    case M(CLFLUSHOPT):
    case M(CLWB):
        return 1;
    case M(LEA):
    case M(LDDQU):
    case M(VLDDQU):
    case M(MOVDIR64B):
        return 0;
    case M(MOV):
        return hl_x86_has_opcode(decoded, 0xa0, 0xa3) ? 0 : operand->size / 8;
    default:
        return decoded->meta.category == ZYDIS_CATEGORY_PREFETCH ? 1 : operand->size / 8;
    }
}

static void write_intel_size(struct hl_x86_spelling *spelling, const ZydisDecodedOperand *operand) {
    static const char *const words[] = {
        [1] = "byte",   [2] = "word",     [4] = "dword",    [6] = "fword",   [8] = "qword",
        [10] = "tbyte", [16] = "xmmword", [32] = "ymmword", [64] = "zmmword"};
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    unsigned size_bytes = named_size_bytes(decoded, operand);
    if (size_bytes >= HL_COUNT_OF(words) || !words[size_bytes])
        return;
    hl_text_printf(&spelling->text, "%s %s ",
                   decoded->mnemonic == M(CMPXCHG16B) ? "oword" : words[size_bytes],
                   hl_x86_broadcasts(decoded) ? "bcst" : "ptr");
}

static void write_memory(struct hl_x86_spelling *spelling, const ZydisDecodedOperand *operand) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    const ZydisDecodedOperandMem *memory = &operand->mem;
    const char *index = index_name(decoded, memory);
    bool is_absolute = memory->base == ZYDIS_REGISTER_NONE && !index;
    if (!spelling->is_att)
        write_intel_size(spelling, operand);
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS ||
        operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
        (is_absolute && !spelling->is_att)) {
        write_register(spelling, memory->segment ? memory->segment : ZYDIS_REGISTER_DS);
        hl_text_add(&spelling->text, ":");
    }
    if (is_absolute)
        hl_text_printf(&spelling->text, "0x%" PRIx64,
                       (uint64_t)memory->disp.value & UINT64_MAX >> (64 - decoded->address_width));
    else if (spelling->is_att)
        write_att_address(spelling, memory, index);
    else
        write_intel_address(spelling, memory, index);
    if (hl_x86_broadcasts(decoded) && (spelling->is_att || hl_x86_hides_vector_length(spelling)))
        hl_text_printf(&spelling->text, "{1to%d}",
                       2 << (decoded->avx.broadcast.mode - ZYDIS_BROADCAST_MODE_1_TO_2));
}

static void write_mask(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || !decoded->raw.evex.aaa)
        return;
    hl_text_add(&spelling->text, "{");
    write_register(spelling, decoded->avx.mask.reg);
    hl_text_add(&spelling->text, decoded->raw.evex.z ? "}{z}" : "}");
}

// The rounding mode or NULL, and the operand that it follows in Intel order.
static const char *rounding_of(const struct hl_x86_spelling *spelling, unsigned *after) {
    static const char *const modes[] = {[ZYDIS_ROUNDING_MODE_INVALID] = "{sae}",
                                        [ZYDIS_ROUNDING_MODE_RN] = "{rn-sae}",
                                        [ZYDIS_ROUNDING_MODE_RD] = "{rd-sae}",
                                        [ZYDIS_ROUNDING_MODE_RU] = "{ru-sae}",
                                        [ZYDIS_ROUNDING_MODE_RZ] = "{rz-sae}"};
    const ZydisDecodedInstructionAvx *avx = &spelling->decoded.avx;
    if (!avx->has_sae && avx->rounding.mode == ZYDIS_ROUNDING_MODE_INVALID)
        return NULL;
    *after = spelling->operand_count - 1;
    const ZydisDecodedOperand *last = &spelling->operands[*after];
    if (last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
        (spelling->is_att && ZydisRegisterGetClass(last->reg.value) <= ZYDIS_REGCLASS_GPR64))
        --*after;
    return modes[avx->rounding.mode];
}

void hl_x86_write_operands(struct hl_x86_spelling *spelling) {
    ZydisMnemonic mnemonic = spelling->decoded.mnemonic;
    bool is_reversed = spelling->is_att && mnemonic != M(ENTER);
    unsigned rounded = 0;
    const char *rounding = rounding_of(spelling, &rounded);
    for (unsigned written = 0; written < spelling->operand_count; written++) {
        unsigned i = is_reversed ? spelling->operand_count - 1 - written : written;
        const ZydisDecodedOperand *operand = &spelling->operands[i];
        hl_text_add(&spelling->text, written ? "," : " ");
        if (rounding && i == rounded && spelling->is_att)
            hl_text_printf(&spelling->text, "%s,", rounding);
        if (spelling->is_att && (mnemonic == M(CALL) || mnemonic == M(JMP)) &&
            operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            hl_text_add(&spelling->text, "*");

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            write_register_operand(spelling, operand);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            write_memory(spelling, operand);
        else
            write_immediate(spelling, operand);

        if (i == 0)
            write_mask(spelling);
        if (rounding && i == rounded && !spelling->is_att)
            hl_text_add(&spelling->text, rounding);
    }
}
