#include "report/arrows.h"

#include "support/support.h"

#include <string.h>

// A character for each instruction: '.' does not jump, a digit jumps to that row, '<' and '>' jump
// out of the region, and 'c' calls out of it. Returns the margins, each followed by '/'.
static const char *draw(const char *rows, struct hl_settings settings, bool is_above,
                        size_t left_out) {
    struct hl_instruction instructions[32];
    struct hl_region region = {0};
    for (size_t i = 0; rows[i]; i++) {
        instructions[i] = (struct hl_instruction){
            100 + i, rows[i] == '<' ? 0 : 200,
            .flow = rows[i] == 'c' ? HL_FLOW_CALL : HL_FLOW_BRANCH, .has_target = rows[i] != '.'};
        ptrdiff_t target = strchr("0123456789", rows[i]) ? rows[i] - '0' : -1;
        arrput(region.lines, ((struct hl_line){&instructions[i], .jumps_to = target}));
    }
    HL_CLEANUP(hl_arrows_deinit) struct hl_arrows arrows;
    hl_arrows_init(&arrows, &region, &settings);
    arrfree(region.lines);
    HL_AUTO_TEXT struct hl_text text = {0};
    for (size_t row = 0; rows[row]; row++) {
        hl_arrows_draw(&arrows, row, is_above, false, &text);
        hl_text_add(&text, "/");
    }
    assert_int_equal(arrows.left_out, left_out);
    return text_of("%s", hl_text_string(&text));
}

static const char *margins_of(const char *rows) {
    return draw(rows, HL_DEFAULT_SETTINGS, false, 0);
}

TEST(an_arrow_leads_from_a_jump_to_its_target) {
    assert_string_equal(margins_of("..0."), ",>/| /`-/  /");
    assert_string_equal(margins_of("2.."), ",-/| /`>/");
    assert_string_equal(margins_of(".1"), "  /->/");
}

TEST(code_without_jumps_has_no_margin) {
    assert_string_equal(margins_of(".c<"), "///");
}

TEST(jumps_to_one_place_share_an_arrow) {
    assert_string_equal(margins_of("22.2"), ",-/+-/+>/`-/");
}

TEST(a_shorter_arrow_lies_inside_a_longer_one) {
    assert_string_equal(margins_of("..10"), ",->/|,>/|`-/`--/");
}

TEST(arrows_that_do_not_overlap_share_a_lane) {
    assert_string_equal(margins_of(".0.2"), ",>/`-/,>/`-/");
}

TEST(a_comment_above_a_line_lets_the_arrows_pass) {
    assert_string_equal(draw("..0.", HL_DEFAULT_SETTINGS, true, 0), "  /| /| /  /");
}

TEST(arrows_out_of_the_region_run_off_its_edges_when_asked_for) {
    struct hl_settings settings = {.draws_outer_jumps = true};
    assert_string_equal(draw(".<c0>.", settings, false, 0), "| /`-/  /  /,-/| /");
}

TEST(arrows_that_do_not_fit_are_counted) {
    assert_contains(draw("..........9876543210", HL_DEFAULT_SETTINGS, false, 2), "/|||||||,>/");
}

RUN_TESTS(cmocka_unit_test(an_arrow_leads_from_a_jump_to_its_target),
          cmocka_unit_test(code_without_jumps_has_no_margin),
          cmocka_unit_test(jumps_to_one_place_share_an_arrow),
          cmocka_unit_test(a_shorter_arrow_lies_inside_a_longer_one),
          cmocka_unit_test(arrows_that_do_not_overlap_share_a_lane),
          cmocka_unit_test(a_comment_above_a_line_lets_the_arrows_pass),
          cmocka_unit_test(arrows_out_of_the_region_run_off_its_edges_when_asked_for),
          cmocka_unit_test(arrows_that_do_not_fit_are_counted))
