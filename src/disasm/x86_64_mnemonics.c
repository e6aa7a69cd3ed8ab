// The name of an instruction, with the size suffix of AT&T syntax.
#include "disasm/x86_64_spelling.h"

#include <string.h>

// Names that differ from Zydis's, as {AT&T, Intel}. NULL keeps Zydis's.
static const char *const renamed[ZYDIS_MNEMONIC_MAX_VALUE + 1][2] = {
    [M(CBW)] = {"cbtw"},
    [M(CWDE)] = {"cwtl"},
    [M(CDQE)] = {"cltq"},
    [M(CWD)] = {"cwtd"},
    [M(CDQ)] = {"cltd"},
    [M(CQO)] = {"cqto"},
    [M(PUSHF)] = {"pushfw", "pushfw"},
    [M(PUSHFQ)] = {"pushf", "pushf"},
    [M(POPF)] = {"popfw", "popfw"},
    [M(POPFQ)] = {"popf", "popf"},
    [M(IRET)] = {"iretw", "iretw"},
    [M(IRETD)] = {"iret", "iret"},
};

static const char *const conditions[16] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                           "s", "ns", "p", "np", "l", "ge", "le", "g"};

static const char *const float_predicates[32] = {
    "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
    "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
    "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us"};
static const char *const integer_predicates[] = {"eq", "lt", "le", NULL, "neq", "nlt", "nle"};
static const char *const xop_predicates[] = {"lt", "le", "gt", "ge", "eq", "neq", "false", "true"};
static const char *const multiplied_halves[] = {
    [0x00] = "lql", [0x01] = "hql", [0x10] = "lqh", [0x11] = "hqh"};

// Families in which the last immediate picks a word that goes after the stem.
static const struct {
    const char *stem, *endings;
    const char *const *words;
    size_t word_count;
} pseudo_operations[] = {
    {"cmp", "ps pd ss sd", float_predicates, 8},
    {"vcmp", "ps pd ph ss sd sh", float_predicates, HL_COUNT_OF(float_predicates)},
    {"vpcmp", "b w d q ub uw ud uq", integer_predicates, HL_COUNT_OF(integer_predicates)},
    {"vpcom", "b w d q ub uw ud uq", xop_predicates, HL_COUNT_OF(xop_predicates)},
    {"pclmul", "qdq", multiplied_halves, HL_COUNT_OF(multiplied_halves)},
    {"vpclmul", "qdq", multiplied_halves, HL_COUNT_OF(multiplied_halves)},
};

// Whether `word` is in a list separated by single spaces.
static bool is_one_of(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static const char *name_of(const struct hl_x86_spelling *spelling) {
    return ZydisMnemonicGetString(spelling->decoded.mnemonic);
}

static const char *integer_suffix(unsigned size_bits) {
    return size_bits == 8 ? "b" : size_bits == 16 ? "w" : size_bits == 32 ? "l" : "q";
}

static const char *x87_suffix(const char *name, unsigned size_bits) {
    if (is_one_of(name,
                  "fiadd ficom ficomp fidiv fidivr fild fimul fist fistp fisttp fisub fisubr"))
        return size_bits == 16 ? "s" : size_bits == 32 ? "l" : "ll";
    if (is_one_of(name, "fadd fcom fcomp fdiv fdivr fld fmul fst fstp fsub fsubr"))
        return size_bits == 32 ? "s" : size_bits == 64 ? "l" : "t";
    return "";
}

static bool has_register(const struct hl_x86_spelling *spelling) {
    for (unsigned i = 0; i < spelling->operand_count; i++)
        if (spelling->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            return true;
    return false;
}

bool hl_x86_hides_vector_length(const struct hl_x86_spelling *spelling) {
    const char *name = name_of(spelling);
    if (is_one_of(name, "vfpclassps vfpclasspd vfpclassph vcvtpd2ph vcvtqq2ph vcvtuqq2ph"))
        return true;
    // These halve the width, and nothing is narrower than an xmm register.
    return spelling->decoded.avx.vector_length < 512 &&
           is_one_of(name, "vcvtpd2ps vcvtpd2dq vcvtpd2udq vcvttpd2dq vcvttpd2udq vcvtqq2ps "
                           "vcvtuqq2ps vcvtdq2ph vcvtudq2ph vcvtps2phx vcvtneps2bf16");
}

// AT&T syntax gives the size of a memory operand here, unless a register gives it away.
static const char *memory_suffix(const struct hl_x86_spelling *spelling, unsigned size_bits) {
    const char *name = name_of(spelling);
    if (hl_x86_is_x87(&spelling->decoded))
        return x87_suffix(name, size_bits);
    if (hl_x86_hides_vector_length(spelling) && !hl_x86_broadcasts(&spelling->decoded))
        return size_bits == 128 ? "x" : size_bits == 256 ? "y" : "z";
    if (is_one_of(name, "rcl rcr rol ror sar shl shr crc32 ptwrite cvtsi2sd cvtsi2ss vcvtsi2sd "
                        "vcvtsi2sh vcvtsi2ss vcvtusi2sd vcvtusi2sh vcvtusi2ss"))
        return integer_suffix(size_bits);
    if (!has_register(spelling) &&
        is_one_of(name, "adc add and bt btc btr bts cmp dec div idiv imul inc mov mul neg nop not "
                        "or sbb sub test xor"))
        return integer_suffix(size_bits);
    return "";
}

static const char *suffix_of(const struct hl_x86_spelling *spelling) {
    const char *name = name_of(spelling);
    unsigned width_bits = spelling->decoded.operand_width;
    const ZydisDecodedOperand *memory = hl_x86_memory(spelling);
    if (width_bits == 16 && is_one_of(name, "push pop enter leave") && !has_register(spelling))
        return spelling->is_att || !memory ? "w" : "";
    if (width_bits == 64 && is_one_of(name, "pcmpestri pcmpestrm vpcmpestri vpcmpestrm"))
        return "q";
    return spelling->is_att && memory ? memory_suffix(spelling, memory->size) : "";
}

// Each function from here to hl_x86_write_mnemonic writes the name if it applies, and says so.

static bool write_conditional(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    unsigned row = decoded->opcode >> 4;
    const char *stem;
    if (decoded->meta.category == ZYDIS_CATEGORY_COND_BR && (row == 7 || row == 8))
        stem = "j";
    else if (decoded->meta.category == ZYDIS_CATEGORY_CMOV)
        stem = "cmov";
    else if (decoded->meta.category == ZYDIS_CATEGORY_SETCC)
        stem = "set";
    else
        return false;
    hl_text_printf(&spelling->text, "%s%s%s", stem, conditions[decoded->opcode & 15],
                   hl_x86_hint_suffix(spelling));
    return true;
}

static bool write_pseudo_operation(struct hl_x86_spelling *spelling) {
    if (spelling->decoded.raw.imm[0].size != 8)
        return false;
    const char *name = name_of(spelling);
    uint8_t choice = spelling->decoded.raw.imm[0].value.u;
    for (size_t i = 0; i < HL_COUNT_OF(pseudo_operations); i++) {
        const char *stem = pseudo_operations[i].stem;
        if (!hl_starts_with(name, stem) || choice >= pseudo_operations[i].word_count)
            continue;
        const char *word = pseudo_operations[i].words[choice], *ending = name + strlen(stem);
        if (word && is_one_of(ending, pseudo_operations[i].endings)) {
            hl_text_printf(&spelling->text, "%s%s%s", stem, word, ending);
            spelling->operand_count--;
            return true;
        }
    }
    return false;
}

static bool write_string_operation(struct hl_x86_spelling *spelling) {
    if (!hl_x86_is_string_operation(&spelling->decoded))
        return false;
    const char *name = name_of(spelling);
    hl_text_append(&spelling->text, name, strlen(name) - 1); // without Intel's size letter
    bool is_io = spelling->decoded.meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
    if (spelling->is_att && (is_io || !has_register(spelling)))
        hl_text_add(&spelling->text, integer_suffix(hl_x86_memory(spelling)->size));
    return true;
}

static bool write_move(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    unsigned to_bits = spelling->operands[0].size, from_bits = spelling->operands[1].size;
    bool extends = decoded->mnemonic == M(MOVZX) || decoded->mnemonic == M(MOVSX) ||
                   (decoded->mnemonic == M(MOVSXD) && to_bits == 64);
    if (decoded->raw.imm[0].size == 64 || decoded->raw.disp.size == 64)
        hl_text_add(&spelling->text, "movabs");
    else if (extends && spelling->is_att)
        hl_text_printf(&spelling->text, "%.4s%s%s", name_of(spelling), integer_suffix(from_bits),
                       integer_suffix(to_bits));
    else
        return false;
    return true;
}

// When the result goes to st(i), AT&T assemblers have always swapped fsub with fsubr, and fdiv
// with fdivr.
static bool write_swapped_x87(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    if (!spelling->is_att || !hl_x86_is_x87(decoded) || decoded->raw.modrm.mod != 3 ||
        decoded->raw.modrm.reg < 4 || (decoded->opcode != 0xdc && decoded->opcode != 0xde))
        return false;
    hl_text_printf(&spelling->text, "%.4s%s%s", name_of(spelling),
                   decoded->raw.modrm.reg % 2 ? "r" : "", decoded->opcode == 0xde ? "p" : "");
    return true;
}

static bool write_far_transfer(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    if (decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR)
        return false;
    bool is_return = decoded->mnemonic == M(RET);
    if (spelling->is_att)
        hl_text_printf(&spelling->text, "l%s", name_of(spelling));
    else
        hl_text_add(&spelling->text, is_return ? "retf" : name_of(spelling));
    if (decoded->operand_width != 32 && (spelling->is_att || is_return))
        hl_text_add(&spelling->text, integer_suffix(decoded->operand_width));
    return true;
}

void hl_x86_write_mnemonic(struct hl_x86_spelling *spelling) {
    if (write_conditional(spelling) || write_pseudo_operation(spelling) ||
        write_string_operation(spelling) || write_move(spelling) || write_swapped_x87(spelling) ||
        write_far_transfer(spelling))
        return;
    const char *name = renamed[spelling->decoded.mnemonic][!spelling->is_att];
    hl_text_add(&spelling->text, name ? name : name_of(spelling));
    hl_text_add(&spelling->text, suffix_of(spelling));
}
