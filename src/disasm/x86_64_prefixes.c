// The words before the name. A prefix gets one unless it shows in the name or the operands.
#include "disasm/x86_64_spelling.h"

static const char *segment_word(const struct hl_x86_spelling *spelling, uint8_t prefix,
                                bool is_ignored) {
    bool is_shown_in_operand = !is_ignored && hl_x86_memory(spelling);
    ZydisInstructionAttributes attributes = is_ignored ? 0 : spelling->decoded.attributes;
    if (!is_ignored && *hl_x86_hint_suffix(spelling))
        return NULL;
    switch (prefix) {
    case 0x26:
        return "es";
    case 0x2e:
        return "cs";
    case 0x36:
        return "ss";
    case 0x3e:
        return attributes & ZYDIS_ATTRIB_HAS_NOTRACK ? "notrack" : "ds";
    case 0x64:
        return is_shown_in_operand ? NULL : "fs";
    case 0x65:
        return is_shown_in_operand ? NULL : "gs";
    default:
        return NULL;
    }
}

static const char *prefix_word(const struct hl_x86_spelling *spelling, uint8_t prefix,
                               bool is_ignored) {
    const ZydisDecodedInstruction *decoded = &spelling->decoded;
    ZydisInstructionAttributes attributes = is_ignored ? 0 : decoded->attributes;
    switch (prefix) {
    case 0xf0:
        return "lock";
    case 0xf2:
        if (attributes & ZYDIS_ATTRIB_HAS_XACQUIRE)
            return "xacquire";
        return attributes & ZYDIS_ATTRIB_HAS_BND || decoded->mnemonic == M(JMP) ? "bnd" : "repnz";
    case 0xf3:
        if (attributes & ZYDIS_ATTRIB_HAS_XRELEASE)
            return "xrelease";
        return attributes & ZYDIS_ATTRIB_HAS_REP ? "rep" : "repz";
    case 0x66:
        return !is_ignored && decoded->operand_width == 16 ? NULL : "data16";
    case 0x67: {
        bool shows = decoded->mnemonic == M(JECXZ) ||
                     (hl_x86_memory(spelling) && !hl_x86_has_opcode(decoded, 0xa0, 0xa3));
        return !is_ignored && shows ? NULL : "addr32";
    }
    default:
        return segment_word(spelling, prefix, is_ignored);
    }
}

void hl_x86_write_prefixes(struct hl_x86_spelling *spelling) {
    const ZydisDecodedInstructionRaw *raw = &spelling->decoded.raw;
    for (unsigned i = 0; i < raw->prefix_count; i++) {
        // A mandatory prefix is part of the opcode, but Zydis calls `rep` mandatory too.
        if (raw->prefixes[i].type == ZYDIS_PREFIX_TYPE_MANDATORY &&
            !hl_x86_is_string_operation(&spelling->decoded))
            continue;
        const char *word = prefix_word(spelling, raw->prefixes[i].value,
                                       raw->prefixes[i].type == ZYDIS_PREFIX_TYPE_IGNORED);
        if (word)
            hl_text_printf(&spelling->text, "%s ", word);
    }
}
