#include "resolve/timeline.h"

#include "model/validate.h"
#include "support/support.h"

struct fork {
    struct hl_timeline timeline;
    struct hl_builder builder;
};

static void fork_deinit(struct fork *fork) {
    hl_timeline_deinit(&fork->timeline);
    hl_builder_deinit(&fork->builder);
}

#define FORK(name)                                                                                 \
    HL_CLEANUP(fork_deinit) struct fork name = {0};                                                \
    hl_builder_init(&name.builder)
#define SEND(fork, type, tid, time_ns, ...)                                                        \
    hl_timeline_accept(&fork.timeline, &fork.builder,                                              \
                       &(struct hl_raw){type, 1, tid, time_ns, __VA_ARGS__})
#define START(fork, time_ns, ...)                                                                  \
    SEND(fork, HL_RAW_ITERATION_START, 1, time_ns, .iteration = {__VA_ARGS__})
#define END(fork, time_ns, ...)                                                                    \
    SEND(fork, HL_RAW_ITERATION_END, 1, time_ns, .iteration = {__VA_ARGS__})

static const struct hl_iteration *stored(struct fork *fork, uint64_t until_ns, size_t count) {
    hl_timeline_store(&fork->timeline, &fork->builder, until_ns);
    assert_int_equal(arrlen(fork->builder.profile.iterations), count);
    return fork->builder.profile.iterations;
}

static const char *name_at(struct fork *fork, uint32_t tid, uint64_t time_ns) {
    uint32_t thread = hl_timeline_thread(&fork->timeline, &fork->builder, 1, tid, time_ns);
    return fork->builder.profile.strings[fork->builder.profile.threads[thread].name];
}

TEST(only_times_inside_a_measured_iteration_are_measured) {
    FORK(fork);
    START(fork, 10, .is_warmup = true);
    END(fork, 20, 0);
    START(fork, 30, 0);
    END(fork, 40, 0);
    START(fork, 50, 0);
    for (uint64_t time_ns = 0; time_ns < 60; time_ns++)
        assert_int_equal(hl_timeline_is_measured(&fork.timeline, time_ns),
                         time_ns / 10 == 3 || time_ns >= 50);
}

TEST(an_iteration_is_stored_once_its_samples_are_in_with_its_own_cpu_time) {
    FORK(fork);
    START(fork, 10, .user_ns = 100, .system_ns = 50);
    stored(&fork, UINT64_MAX, 0);
    END(fork, 20, .user_ns = 107, .system_ns = 49, .all_ops = 3);
    stored(&fork, 19, 0);
    const struct hl_iteration *it = stored(&fork, 20, 1);
    assert_true(it->start_ns == 10 && it->end_ns == 20 && it->all_ops == 3);
    assert_true(it->user_ns == 7 && it->system_ns == 0 && !it->is_unfinished);
    stored(&fork, 30, 1);
}

TEST(an_iteration_that_fails_or_never_ends_is_unfinished) {
    FORK(fork);
    START(fork, 10, .user_ns = 100);
    START(fork, 20, 0);
    END(fork, 30, .all_ops = 5, .is_unfinished = true);
    START(fork, 40, 0);
    hl_timeline_close(&fork.timeline, 50);
    const struct hl_iteration *iterations = stored(&fork, 50, 3);
    HL_FOREACH (each, iterations)
        assert_true(each->is_unfinished && each->end_ns == each->start_ns + 10 && !each->all_ops &&
                    !each->user_ns);
}

TEST(markers_in_any_order_give_a_valid_profile) {
    FORK(fork);
    arrput(fork.builder.profile.events, (struct hl_event){0});
    uint64_t seed = 1;
    size_t starts = 0;
    for (uint64_t i = 0; i < 1000; i++) {
        bool is_start = next_random(&seed) % 2;
        starts += is_start;
        SEND(fork, is_start ? HL_RAW_ITERATION_START : HL_RAW_ITERATION_END, 1,
             i + next_random(&seed) % 10, .iteration = {.is_unfinished = i % 7 == 0});
    }
    hl_timeline_close(&fork.timeline, 0);
    stored(&fork, UINT64_MAX, starts);
    assert_ok(hl_profile_validate(&fork.builder.profile));
}

TEST(a_thread_has_its_parents_name_until_it_takes_its_own) {
    FORK(fork);
    SEND(fork, HL_RAW_EXEC, 1, 0, .thread_name = "java");
    SEND(fork, HL_RAW_FORK, 2, 10, .parent = {1, 1});
    SEND(fork, HL_RAW_THREAD_NAME, 2, 20, .thread_name = "worker");
    SEND(fork, HL_RAW_THREAD_NAME, 3, 20, .thread_name = "worker");
    SEND(fork, HL_RAW_FORK, 3, 10, .parent = {1, 1});
    for (uint32_t tid = 2; tid <= 3; tid++) {
        assert_string_equal(name_at(&fork, tid, 15), "java");
        assert_string_equal(name_at(&fork, tid, 20), "worker");
    }
    assert_string_equal(name_at(&fork, 4, 20), "");
}

RUN_TESTS(cmocka_unit_test(only_times_inside_a_measured_iteration_are_measured),
          cmocka_unit_test(an_iteration_is_stored_once_its_samples_are_in_with_its_own_cpu_time),
          cmocka_unit_test(an_iteration_that_fails_or_never_ends_is_unfinished),
          cmocka_unit_test(markers_in_any_order_give_a_valid_profile),
          cmocka_unit_test(a_thread_has_its_parents_name_until_it_takes_its_own))
