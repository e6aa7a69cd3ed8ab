// Which operands are shown: objdump and Zydis disagree on several implied ones.
#include "disasm/x86_64_spelling.h"

#include <string.h>

static void drop_operand(struct hl_x86_spelling *spelling, unsigned index) {
    spelling->operand_count--;
    memmove(&spelling->operands[index], &spelling->operands[index + 1],
            (spelling->operand_count - index) * sizeof *spelling->operands);
}

static void select_nop_operands(struct hl_x86_spelling *spelling) {
    ZydisDecodedInstruction *decoded = &spelling->decoded;
    if (spelling->operand_count == 2) // the register field of a long no-op means nothing
        drop_operand(spelling, spelling->operands[0].encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM);
    if (decoded->opcode != 0x90 || !(decoded->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE))
        return;
    // objdump reads the two-byte no-op literally.
    decoded->mnemonic = M(XCHG);
    spelling->operand_count = 2;
    spelling->operands[0] = spelling->operands[1] = (ZydisDecodedOperand){
        .type = ZYDIS_OPERAND_TYPE_REGISTER,
        .reg.value = decoded->operand_width == 16 ? ZYDIS_REGISTER_AX : ZYDIS_REGISTER_RAX,
    };
}

void hl_x86_select_operands(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    spelling->operand_count = decoded->operand_count_visible;
    if (hl_x86_is_string_operation(decoded))
        spelling->operand_count = 2;
    // The write mask decorates the destination.
    if (spelling->operand_count > 1 &&
        spelling->operands[1].encoding == ZYDIS_OPERAND_ENCODING_MASK)
        drop_operand(spelling, 1);
    if (spelling->is_att && hl_x86_has_opcode(decoded, 0xd0, 0xd1)) // a shift by one
        spelling->operand_count = 1;

    switch (decoded->mnemonic) {
    case M(NOP):
        select_nop_operands(spelling);
        break;
    case M(BLENDVPD):
    case M(BLENDVPS):
    case M(PBLENDVB):
    case M(SHA256RNDS2):
        spelling->operand_count = 3; // with the implied xmm0
        break;
    case M(FUCOMP): // Zydis shows the implied st(0) for this comparison alone
        if (spelling->operand_count == 2)
            drop_operand(spelling, 0);
        break;
    case M(XLAT):
        spelling->operand_count = 1;
        break;
    default:
        break;
    }
}
