#include "disasm/x86_64_frames.h"

#include "support/support.h"

#define PUSH_RBP "\x55"
#define ENTER PUSH_RBP "\x48\x89\xe5"
#define POP_RBP "\x5d"
#define LEAVE "\xc9"
#define SUB_32 "\x48\x83\xec\x20"
#define ADD_32 "\x48\x83\xc4\x20"
#define ALIGN "\x48\x83\xe4\xf0"
#define JUMP_TO_RAX "\xff\xe0"
#define RET "\xc3"

static const char *value_text(struct hl_unwind_value value) {
    return text_of(value.is_loaded ? "[%s%+d]" : "%s%+d", value.base == HL_RSP ? "rsp" : "rbp",
                   value.offset);
}

// The caller's rsp and rbp.
static const char *described(struct hl_frame_search search, size_t offset) {
    struct hl_unwind_rule rule;
    search.max_instructions = 100;
    return hl_x86_64_find_frame(&search, offset, &rule)
               ? text_of("%s %s", value_text(rule.sp), value_text(rule.rbp))
               : "unknown";
}

#define FRAME(code, offset, ...)                                                                   \
    described((struct hl_frame_search){(const uint8_t *)(code), sizeof(code) - 1, __VA_ARGS__},    \
              offset)
#define PLAIN_FRAME(code, offset) FRAME(code, offset, .leaves_by_jump = false)

TEST(each_place_in_a_function_gets_the_frame_that_it_has_there) {
    static const char code[] = PUSH_RBP SUB_32 ADD_32 POP_RBP RET;
    assert_string_equal(PLAIN_FRAME(code, 0), "rsp+8 rbp+0");
    assert_string_equal(PLAIN_FRAME(code, 1), "rsp+16 [rsp+0]");
    assert_string_equal(PLAIN_FRAME(code, 5), "rsp+48 [rsp+32]");
    assert_string_equal(PLAIN_FRAME(code, 10), "rsp+8 rbp+0");
}

TEST(a_realigned_stack_is_found_through_rbp_or_not_at_all) {
    assert_string_equal(PLAIN_FRAME(ENTER ALIGN LEAVE RET, 0), "rsp+8 rbp+0");
    assert_string_equal(PLAIN_FRAME(ENTER ALIGN LEAVE RET, 4), "rbp+16 [rbp+0]");
    assert_string_equal(PLAIN_FRAME(ALIGN RET, 0), "unknown");
}

TEST(a_loop_is_left_by_its_branch) {
    assert_string_equal(PLAIN_FRAME("\x74\x02\xeb\xfc" POP_RBP RET, 0), "rsp+16 [rsp+0]");
    assert_string_equal(PLAIN_FRAME("\xeb\xfe", 0), "unknown");
}

TEST(a_jump_out_counts_only_where_that_is_asked_for) {
    assert_string_equal(PLAIN_FRAME(JUMP_TO_RAX, 0), "unknown");
    assert_string_equal(FRAME(JUMP_TO_RAX, 0, .leaves_by_jump = true), "rsp+8 rbp+0");
}

TEST(a_prologue_needs_no_return) {
    static const char code[] = PUSH_RBP SUB_32 "\xeb\xfe";
    assert_string_equal(FRAME(code, 1, .complete_offset = 5, .frame_bytes = 48), "rsp+16 rbp+0");
}

TEST(any_bytes_give_a_rule_on_rsp_or_rbp_or_none) {
    uint64_t seed = 1, words[16];
    size_t found = 0;
    for (int round = 0; round < 20000; round++) {
        for (size_t i = 0; i < HL_COUNT_OF(words); i++)
            words[i] = next_random(&seed);
        struct hl_frame_search search = {(const uint8_t *)words, sizeof words,
                                         .max_instructions = 100};
        struct hl_unwind_rule rule;
        if (!hl_x86_64_find_frame(&search, next_random(&seed) % (sizeof words + 2), &rule))
            continue;
        found++;
        assert_true(rule.sp.base == HL_RSP || rule.sp.base == HL_RBP);
    }
    assert_between(found, 100, 20000);
}

RUN_TESTS(cmocka_unit_test(each_place_in_a_function_gets_the_frame_that_it_has_there),
          cmocka_unit_test(a_realigned_stack_is_found_through_rbp_or_not_at_all),
          cmocka_unit_test(a_loop_is_left_by_its_branch),
          cmocka_unit_test(a_jump_out_counts_only_where_that_is_asked_for),
          cmocka_unit_test(a_prologue_needs_no_return),
          cmocka_unit_test(any_bytes_give_a_rule_on_rsp_or_rbp_or_none))
