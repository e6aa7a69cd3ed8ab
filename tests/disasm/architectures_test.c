#include "code.h"

#include <string.h>

TEST(knows_x86_64_by_its_uname) {
    assert_string_equal(hl_architecture_named("x86_64")->name, "x86_64");
    assert_null(hl_architecture_named("vax"));
}

TEST(finds_the_instruction_that_holds_an_address) {
    HL_AUTO_ARRAY struct hl_instruction *instructions = instructions_of("55  48 89 e5  c3");
    const ptrdiff_t expected[] = {-1, 0, 1, 1, 1, 2, -1};
    for (size_t i = 0; i < HL_COUNT_OF(expected); i++)
        assert_int_equal(hl_instruction_at(instructions, CODE_ADDRESS - 1 + i), expected[i]);
}

TEST(empty_code_has_no_instructions) {
    HL_AUTO_ARRAY struct hl_instruction *instructions = instructions_of("");
    assert_int_equal(arrlen(instructions), 0);
    assert_int_equal(hl_instruction_at(instructions, CODE_ADDRESS), -1);
}

TEST(resumes_after_a_byte_that_starts_no_instruction) {
    HL_AUTO_ARRAY struct hl_instruction *instructions = instructions_of("06  48 89 e5");
    assert_int_equal(arrlen(instructions), 2);
    assert_int_equal(instructions[0].flow, HL_FLOW_INVALID);
    assert_int_equal(instructions[1].length, 3);
}

// Prefixes and escapes are frequent, so that the rarer encodings are reached.
static uint8_t random_code_byte(uint64_t *seed) {
    static const uint8_t leads[] = {0x0f, 0x0f, 0x38, 0x3a, 0x48, 0x62, 0x64,
                                    0x66, 0x67, 0xc4, 0xc5, 0xf2, 0xf3};
    return next_random(seed) % 3 ? next_random(seed) : leads[next_random(seed) % sizeof leads];
}

static void check_text(const uint8_t *bytes, size_t size_bytes, enum hl_syntax syntax,
                       const struct hl_instruction *instruction) {
    char text[HL_INSTRUCTION_TEXT_SIZE];
    x86_64()->format(bytes, size_bytes, instruction->address, syntax, text);
    assert_between(strlen(text), 1, sizeof text - 2); // neither empty nor cut short
    assert_int_equal(strcmp(text, "(bad)") == 0, instruction->flow == HL_FLOW_INVALID);
}

TEST(random_bytes_are_tiled_without_gaps_or_overruns) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        // An allocation of the exact size lets the address sanitizer see an overrun.
        size_t size_bytes = 1 + next_random(&seed) % 48;
        HL_AUTO_FREE uint8_t *bytes = hl_alloc(size_bytes, 1);
        for (size_t i = 0; i < size_bytes; i++)
            bytes[i] = random_code_byte(&seed);
        uint64_t address = next_random(&seed) >> 1;

        HL_AUTO_ARRAY struct hl_instruction *instructions =
            hl_decode_all(x86_64(), bytes, size_bytes, address);
        size_t offset = 0;
        HL_FOREACH (instruction, instructions) {
            const uint8_t *start = bytes + offset;
            size_t left = size_bytes - offset;
            assert_int_equal(instruction->address, address + offset);
            assert_between(instruction->length, 1, HL_MIN(left, HL_INSTRUCTION_MAX_BYTES));
            assert_int_equal(hl_instruction_at(instructions, address + offset),
                             instruction - instructions);
            assert_int_equal(x86_64()->shape(start, left),
                             x86_64()->shape(start, instruction->length));
            check_text(start, left, HL_SYNTAX_ATT, instruction);
            check_text(start, left, HL_SYNTAX_INTEL, instruction);
            offset += instruction->length;
        }
        assert_int_equal(offset, size_bytes);
    }
}

RUN_TESTS(cmocka_unit_test(knows_x86_64_by_its_uname),
          cmocka_unit_test(finds_the_instruction_that_holds_an_address),
          cmocka_unit_test(empty_code_has_no_instructions),
          cmocka_unit_test(resumes_after_a_byte_that_starts_no_instruction),
          cmocka_unit_test(random_bytes_are_tiled_without_gaps_or_overruns))
