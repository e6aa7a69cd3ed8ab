#include "model/builder.h"
#include "support/support.h"

#include <stdio.h>

#define BUILDER(name)                                                                              \
    HL_CLEANUP(hl_builder_deinit) struct hl_builder name;                                          \
    hl_builder_init(&name)

TEST(blank_rows_have_index_zero) {
    BUILDER(builder);
    assert_int_equal(hl_intern(&builder, NULL), 0);
    assert_int_equal(hl_intern(&builder, ""), 0);
    assert_int_equal(hl_intern_function(&builder, NULL, ""), 0);
    assert_int_equal(hl_intern_scope(&builder, (struct hl_scope){0}), 0);
    assert_int_equal(hl_intern_stack(&builder, (struct hl_stack){0}), 0);
    assert_int_equal(hl_intern_thread(&builder, (struct hl_thread){0}), 0);
}

TEST(equal_rows_share_an_index_and_others_do_not) {
    BUILDER(builder);
    const struct hl_profile *profile = &builder.profile;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint32_t a = next_random(&seed) % 30, b = next_random(&seed) % 30;
        char name[16], signature[16];
        snprintf(name, sizeof name, "%u", a);
        snprintf(signature, sizeof signature, "%u", b);
        uint32_t function = hl_intern_function(&builder, name, signature);
        assert_string_equal(profile->strings[profile->functions[function].name], name);
        assert_string_equal(profile->strings[profile->functions[function].signature], signature);
        uint32_t scope = hl_intern_scope(&builder, (struct hl_scope){.line = a, .caller = b});
        assert_true(profile->scopes[scope].line == a && profile->scopes[scope].caller == b);
        uint32_t stack = hl_intern_stack(&builder, (struct hl_stack){a, b});
        assert_true(profile->stacks[stack].location == a && profile->stacks[stack].caller == b);
        uint32_t thread = hl_intern_thread(&builder, (struct hl_thread){a, 0, b});
        assert_true(profile->threads[thread].pid == a && profile->threads[thread].name == b);
    }
    assert_int_equal(arrlen(profile->strings), 31);
    assert_int_equal(arrlen(profile->functions), 901);
    assert_int_equal(arrlen(profile->scopes), 900);
    assert_int_equal(arrlen(profile->stacks), 900);
    assert_int_equal(arrlen(profile->threads), 900);
}

TEST(a_string_that_is_not_utf8_is_escaped_and_stored_once) {
    BUILDER(builder);
    uint32_t index = hl_intern(&builder, "caf\xe9");
    assert_string_equal(builder.profile.strings[index], "caf\\xe9");
    assert_int_equal(hl_intern(&builder, "caf\xe9"), index);
}

TEST(notes_are_not_repeated_and_counts_add_up) {
    BUILDER(builder);
    for (int i = 0; i < 4; i++) {
        hl_add_note(&builder, "limit", "ring %d is small", i % 2);
        hl_add_count(&builder, HL_COUNTER_LOST, i);
        hl_add_count(&builder, HL_COUNTER_THROTTLED, 100);
    }
    assert_int_equal(arrlen(builder.profile.notes), 2);
    assert_string_equal(builder.profile.strings[builder.profile.notes[1].value], "ring 1 is small");
    assert_int_equal(hl_profile_counter(&builder.profile, HL_COUNTER_LOST), 6);
    assert_int_equal(hl_profile_counter(&builder.profile, HL_COUNTER_LOST_MESSAGES), 0);
}

RUN_TESTS(cmocka_unit_test(blank_rows_have_index_zero),
          cmocka_unit_test(equal_rows_share_an_index_and_others_do_not),
          cmocka_unit_test(a_string_that_is_not_utf8_is_escaped_and_stored_once),
          cmocka_unit_test(notes_are_not_repeated_and_counts_add_up))
