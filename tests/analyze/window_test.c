#include "analyze/window.h"

#include "base/clock.h"
#include "support/support.h"

// A fork that starts at 1000 ms. Each letter is an iteration of 10 ms and 100 operations, followed
// by a pause of 10 ms: warm-up, measured or unfinished. Without letters it has no markers.
// Returns the stretches held, in ms from its start and up to 100, and the operations in them.
static const char *window_of(const char *letters, int64_t delay_ms, int64_t length_ms) {
    const uint64_t ms = HL_NS_PER_MS, start_ns = 1000 * ms;
    HL_CLEANUP(hl_profile_deinit) struct hl_profile profile = {0};
    arrput(profile.fork, ((struct hl_fork){.has_markers = *letters, .start_ns = start_ns}));
    for (uint64_t i = 0; letters[i]; i++)
        arrput(profile.iterations,
               ((struct hl_iteration){start_ns + 20 * i * ms, start_ns + (20 * i + 10) * ms,
                                      .all_ops = 100, .measured_ops = 1,
                                      .is_warmup = letters[i] == 'w',
                                      .is_unfinished = letters[i] == 'u'}));
    HL_AUTO_ARRAY const struct hl_profile **forks = NULL;
    arrput(forks, &profile);
    struct hl_settings settings = {.delay_ms = delay_ms, .length_ms = length_ms};
    HL_CLEANUP(hl_window_deinit) struct hl_window window;
    hl_window_init(&window, &profile, hl_window_kind_for(forks, &settings), &settings);
    const char *text = "";
    bool was_held = false;
    for (int time_ms = 0; time_ms <= 100; time_ms++) {
        bool is_held = time_ms < 100 && hl_window_holds(&window, start_ns + time_ms * ms);
        if (is_held != was_held)
            text = text_of("%s%d%s", text, time_ms, is_held ? "-" : " ");
        was_held = is_held;
    }
    return text_of("%s%g ops", text, window.operations);
}

TEST(only_measured_iterations_count_and_with_all_their_operations) {
    assert_string_equal(window_of("wwmmm", -1, -1), "40-50 60-70 80-90 300 ops");
}

TEST(an_unfinished_iteration_counts_only_for_want_of_a_finished_one) {
    assert_string_equal(window_of("wmu", -1, -1), "20-30 100 ops");
    assert_string_equal(window_of("wu", -1, -1), "20-30 0 ops");
}

TEST(a_fork_that_never_left_warm_up_has_an_empty_window) {
    assert_string_equal(window_of("ww", -1, -1), "0 ops");
}

TEST(a_program_without_markers_counts_whole_unless_a_stretch_is_chosen) {
    assert_string_equal(window_of("", -1, -1), "0-100 0 ops");
    assert_string_equal(window_of("", 30, -1), "30-100 0 ops");
    assert_string_equal(window_of("", -1, 30), "0-30 0 ops");
}

TEST(a_chosen_stretch_takes_its_part_of_each_iterations_operations) {
    assert_string_equal(window_of("wmm", 5, 37), "5-42 170 ops");
    assert_string_equal(window_of("wmm", 5, 0), "0 ops");
}

TEST(delay_or_length_alone_takes_the_other_from_the_measurement) {
    assert_string_equal(window_of("wmm", -1, 5), "20-25 50 ops");
    assert_string_equal(window_of("wmm", 0, -1), "0-30 200 ops");
}

RUN_TESTS(cmocka_unit_test(only_measured_iterations_count_and_with_all_their_operations),
          cmocka_unit_test(an_unfinished_iteration_counts_only_for_want_of_a_finished_one),
          cmocka_unit_test(a_fork_that_never_left_warm_up_has_an_empty_window),
          cmocka_unit_test(a_program_without_markers_counts_whole_unless_a_stretch_is_chosen),
          cmocka_unit_test(a_chosen_stretch_takes_its_part_of_each_iterations_operations),
          cmocka_unit_test(delay_or_length_alone_takes_the_other_from_the_measurement))
