#include "disasm/skid.h"

#include "code.h"

// Jumps take their distance from the next instruction. ADD, JE and JMP are two bytes long.
#define ADD " 01 d8"
#define JE(distance) " 74 " #distance
#define JMP(distance) " eb " #distance
#define CALL(distance) " e8 " #distance " 00 00 00"
#define RET " c3"
#define NOP " 90"
#define REP_MOVSB " f3 a4"
#define LOCK_INC " f0 ff 00"
#define LOAD " 8b 07"
#define CLTD " 99"
#define IDIV " f7 fe"
#define CMP(byte) " 83 fe " #byte
#define BAD " 06"

// The charges as text, such as "0 0 1".
static const char *charges_of(const char *hex) {
    HL_AUTO_ARRAY struct hl_instruction *instructions = instructions_of(hex);
    HL_AUTO_ARRAY uint32_t *charges = hl_skid_charges(instructions);
    HL_AUTO_TEXT struct hl_text text = {0};
    HL_FOREACH (charge, charges)
        hl_text_printf(&text, "%s%u", text.length ? " " : "", *charge);
    return text_of("%s", hl_text_string(&text));
}

TEST(straight_code_charges_the_instruction_before) {
    assert_string_equal(charges_of(ADD ADD ADD RET), "0 0 1 2");
}

TEST(empty_code_has_no_charges) {
    assert_string_equal(charges_of(""), "");
}

TEST(the_entry_keeps_its_samples_even_when_one_jump_targets_it) {
    assert_string_equal(charges_of(ADD JE(fc) RET), "0 0 1");
}

TEST(a_loop_head_keeps_its_samples) {
    assert_string_equal(charges_of(ADD ADD JE(fc) RET), "0 1 1 2");
}

TEST(code_reached_by_one_jump_alone_charges_that_jump) {
    assert_string_equal(charges_of(JE(01) RET ADD), "0 0 0");
    assert_string_equal(charges_of(JMP(02) ADD JMP(fc)), "0 2 2");
}

TEST(code_reached_by_two_jumps_keeps_its_samples) {
    assert_string_equal(charges_of(JE(03) JE(01) RET ADD), "0 0 1 3");
}

TEST(code_with_no_known_predecessor_keeps_its_samples_and_falls_through) {
    assert_string_equal(charges_of(RET ADD ADD), "0 1 1");
}

TEST(a_branch_to_the_next_instruction_is_one_predecessor) {
    assert_string_equal(charges_of(ADD JE(00) ADD), "0 0 1");
}

TEST(jumps_out_of_the_function_are_ignored) {
    assert_string_equal(charges_of(JE(80) JE(02) ADD), "0 0 1");
}

TEST(the_instruction_after_a_call_keeps_its_samples) {
    assert_string_equal(charges_of(ADD CALL(40) ADD RET), "0 0 2 2");
    assert_string_equal(charges_of(JE(05) CALL(40) ADD), "0 0 2");
}

TEST(a_called_label_keeps_its_samples) {
    assert_string_equal(charges_of(CALL(02) ADD ADD), "0 1 2");
}

TEST(a_repeated_string_operation_keeps_its_samples_and_gets_the_next_ones) {
    assert_string_equal(charges_of(ADD REP_MOVSB RET), "0 1 1");
}

TEST(unreachable_padding_is_no_predecessor) {
    assert_string_equal(charges_of(JE(03) RET NOP NOP ADD), "0 0 2 3 0");
}

TEST(executed_padding_is_an_ordinary_predecessor) {
    assert_string_equal(charges_of(ADD NOP NOP ADD), "0 0 1 2");
    assert_string_equal(charges_of(ADD NOP ADD JE(fc)), "0 0 2 2");
    assert_string_equal(charges_of(JE(01) RET NOP ADD), "0 0 0 2");
    assert_string_equal(charges_of(CALL(40) NOP ADD), "0 1 1");
    assert_string_equal(charges_of(NOP ADD), "0 0");
}

TEST(a_jump_over_a_lock_prefix_is_a_second_predecessor) {
    assert_string_equal(charges_of(JE(03) ADD LOCK_INC), "0 0 2");
}

TEST(an_invalid_byte_and_what_follows_it_keep_their_samples) {
    assert_string_equal(charges_of(JE(01) BAD ADD), "0 1 2");
}

TEST(a_division_keeps_its_samples_unless_what_ran_before_could_be_slow) {
    assert_string_equal(charges_of(ADD CLTD IDIV ADD), "0 0 2 2");
    assert_string_equal(charges_of(ADD LOAD IDIV ADD), "0 0 1 2");
}

TEST(only_the_overflow_guard_of_a_division_is_no_second_predecessor) {
    assert_string_equal(charges_of(CMP(ff) JE(03) CLTD IDIV ADD), "0 0 1 3 3");
    assert_string_equal(charges_of(CMP(01) JE(03) CLTD IDIV ADD), "0 0 1 3 4");
}

RUN_TESTS(cmocka_unit_test(a_division_keeps_its_samples_unless_what_ran_before_could_be_slow),
          cmocka_unit_test(only_the_overflow_guard_of_a_division_is_no_second_predecessor),
          cmocka_unit_test(straight_code_charges_the_instruction_before),
          cmocka_unit_test(empty_code_has_no_charges),
          cmocka_unit_test(the_entry_keeps_its_samples_even_when_one_jump_targets_it),
          cmocka_unit_test(a_loop_head_keeps_its_samples),
          cmocka_unit_test(code_reached_by_one_jump_alone_charges_that_jump),
          cmocka_unit_test(code_reached_by_two_jumps_keeps_its_samples),
          cmocka_unit_test(code_with_no_known_predecessor_keeps_its_samples_and_falls_through),
          cmocka_unit_test(a_branch_to_the_next_instruction_is_one_predecessor),
          cmocka_unit_test(jumps_out_of_the_function_are_ignored),
          cmocka_unit_test(the_instruction_after_a_call_keeps_its_samples),
          cmocka_unit_test(a_called_label_keeps_its_samples),
          cmocka_unit_test(a_repeated_string_operation_keeps_its_samples_and_gets_the_next_ones),
          cmocka_unit_test(unreachable_padding_is_no_predecessor),
          cmocka_unit_test(executed_padding_is_an_ordinary_predecessor),
          cmocka_unit_test(a_jump_over_a_lock_prefix_is_a_second_predecessor),
          cmocka_unit_test(an_invalid_byte_and_what_follows_it_keep_their_samples))
