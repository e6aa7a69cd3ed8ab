#include "support/objdump.h"

#include <ctype.h>
#include <string.h>

enum {
    FWAIT = 0x9b
};

// Reads a line such as "  1040:\t48 89 e5   \tmov    %rsp,%rbp".
static bool parse_line(char *line, struct objdump_instruction *instruction) {
    char *next;
    *instruction = (struct objdump_instruction){.address = strtoull(line, &next, 16)};
    if (next == line || !hl_starts_with(next, ":\t"))
        return false;
    char *text = strchr(next + 2, '\t');
    if (!text)
        return false;
    next += 2;
    while (isxdigit((unsigned char)*next) && instruction->length < sizeof instruction->bytes) {
        instruction->bytes[instruction->length++] = strtoul(next, &next, 16);
        next++;
    }
    instruction->text = hl_trim(text);
    return instruction->length > 0;
}

// Takes the fwait off the front of `joined`.
static struct objdump_instruction split_off_fwait(struct objdump_instruction *joined) {
    static const char *const waiting_forms[] = {"fclex", "finit",  "fsave",
                                                "fstcw", "fstenv", "fstsw"};
    for (size_t i = 0; i < HL_COUNT_OF(waiting_forms); i++)
        if (hl_starts_with(joined->text, waiting_forms[i]))
            joined->text = text_of("fn%s", joined->text + 1);
    memmove(joined->bytes, joined->bytes + 1, --joined->length);
    return (struct objdump_instruction){joined->address++, "fwait", 1, {FWAIT}};
}

struct objdump_instruction *objdump(const char *format, ...) {
    require_program("objdump");
    HL_AUTO_TEXT struct hl_text options = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_text_vprintf(&options, format, arguments);
    va_end(arguments);
    must_run("LC_ALL=C objdump --disassemble-zeroes --insn-width=15 %s > objdump.txt",
             hl_text_string(&options));

    struct objdump_instruction *instructions = NULL;
    char *listing = read_file(scratch_path("objdump.txt"), NULL);
    for (char *line = listing, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        struct objdump_instruction instruction;
        if (!parse_line(line, &instruction))
            continue;
        if (instruction.bytes[0] == FWAIT && instruction.length > 1)
            arrput(instructions, split_off_fwait(&instruction));
        arrput(instructions, instruction);
    }
    return instructions;
}

static bool is_cosmetic_word(const char *word) {
    return strcmp(word, "rex") == 0 || hl_starts_with(word, "rex.") || strcmp(word, "{vex}") == 0 ||
           strcmp(word, "{evex}") == 0;
}

// The words that matter, in lower case and with nothing between them. The caller frees it.
static char *essence_of(const char *text) {
    HL_AUTO_FREE char *copy = hl_strdup(text);
    size_t length = strcspn(copy, "#<");
    bool ends_in_symbol = copy[length] == '<';
    copy[length] = '\0';
    for (char *letter = copy; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);

    struct hl_text essence = {0};
    char *rest;
    for (char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        if (is_cosmetic_word(word))
            continue;
        if (hl_starts_with(word, "$1,"))
            word += strlen("$1,");
        // Beside a symbol, objdump writes a target as bare digits.
        if (ends_in_symbol && !word[strspn(word, "0123456789abcdef")])
            hl_text_add(&essence, "0x");
        hl_text_add(&essence, word);
    }
    return hl_text_take(&essence);
}

bool agrees_with_objdump(const char *ours, const char *objdump_text) {
    HL_AUTO_FREE char *our_essence = essence_of(ours);
    HL_AUTO_FREE char *their_essence = essence_of(objdump_text);
    return strcmp(our_essence, their_essence) == 0;
}
