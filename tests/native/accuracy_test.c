// Samples go where the time went, in every thread and process.
#include "native/native.h"

#include "base/clock.h"

static void assert_known_shares(json_t *benchmark) {
    double sixty = share_of(benchmark, "methods", "sixty");
    double thirty = share_of(benchmark, "methods", "thirty");
    double ten = share_of(benchmark, "methods", "ten");
    print_message("%s at %.0f Hz: %.1f, %.1f and %.1f %%\n", text_at(benchmark, "sampler"),
                  number_at(benchmark, "rate_hz"), 100 * sixty, 100 * thirty, 100 * ten);
    assert_between(sixty, 0.57, 0.63);
    assert_between(thirty, 0.27, 0.33);
    assert_between(ten, 0.07, 0.13);
}

TEST(known_shares_are_reported_within_three_points) {
    build("shares");
    assert_known_shares(profile_of("./shares 6"));
}

TEST(an_ordinary_user_gets_the_same_shares) {
    build("shares");
    struct output recorded = script("%s \"${RECORD[@]}\" -- ./shares 6", as_ordinary_user());
    if (strstr(recorded.err, "forbids perf_event_open to users"))
        skip_because(recorded.err);
    assert_status(recorded, 0);
    assert_known_shares(benchmark_of("run.hlr"));
}

TEST(the_weights_add_up_to_the_cpu_time) {
    build("shares");
    must_script("record -q -e cpu-clock -- ./shares 1");
    json_t *benchmark = benchmark_of("run.hlr");
    double cpu_ns =
        number_at(benchmark, "quality.user_ns") + number_at(benchmark, "quality.system_ns");
    assert_between(cpu_ns, 1e9, 1.1e9);
    assert_between(number_at(benchmark, "weight") / cpu_ns, 0.9, 1.25);
}

TEST(the_sampler_and_the_rate_it_reached_are_stated) {
    build("shares");
    struct output recorded = script("record -F 2000 -- ./shares 1");
    json_t *benchmark = benchmark_of("run.hlr");
    double rate_hz = number_at(benchmark, "rate_hz");
    assert_true(sampler_is(text_at(benchmark, "sampler")));
    assert_between(rate_hz / number_at(benchmark, "samples"), 0.9, 1.1);
    assert_between(rate_hz, sampler_is("perf") ? 1700 : 20, 2500);
    const char *statement =
        text_of("by the %s sampler at %.0f Hz (2000 asked)", getenv("SAMPLER"), rate_hz);
    assert_contains(recorded.err, statement);
    assert_contains(must_run("hotlens report run.hlr"), statement);
}

static void assert_all_three_sampled(json_t *benchmark) {
    assert_seconds_in(benchmark, "first", 0.3);
    assert_seconds_in(benchmark, "second", 0.3);
    assert_seconds_in(benchmark, "third", 0.3);
    assert_int_equal(samples_of(benchmark, "methods", "[unknown]"), 0);
}

TEST(every_thread_is_sampled) {
    build("steps");
    assert_all_three_sampled(
        profile_of("./steps thread:first:0.3 thread:second:0.3 third:0.3 join"));
}

TEST(forked_children_and_grandchildren_are_sampled) {
    build("steps");
    assert_all_three_sampled(
        profile_of("./steps child:child:first:0.3,flag:a child:second:0.3 third:0.3 await:a join"));
}

TEST(each_program_in_a_chain_of_execs_is_sampled) {
    build("steps");
    must_run("cp steps steps2");
    assert_all_three_sampled(
        profile_of("./steps first:0.3 exec:steps2 second:0.3 exec:steps third:0.3"));
}

TEST(each_program_in_a_pipeline_is_sampled) {
    build("steps");
    assert_all_three_sampled(
        profile_of("sh -c './steps first:0.3 | ./steps second:0.3 | ./steps third:0.3'"));
}

TEST(threads_that_outlive_the_main_one_are_sampled) {
    build("steps");
    json_t *benchmark = profile_of("./steps thread:first:0.3 end-thread");
    assert_seconds_in(benchmark, "first", 0.3);
    assert_null(warning_of(benchmark, "lost-probe-messages"));
}

TEST(long_system_calls_do_not_take_the_time_of_the_code_around_them) {
    build("long_calls");
    uint64_t start_ns = hl_now_ns();
    double truth = strtod(must_script("record -q -- ./long_calls"), NULL);
    if (hl_now_ns() - start_ns > 5 * HL_NS_PER_S)
        skip_because(
            "the workload shared its CPU, and then the scheduler ties its turns to the tick");
    assert_between(share_of(benchmark_of("run.hlr"), "methods", "compute"), truth - 0.08,
                   truth + 0.08);
}

RUN_TESTS(ON_TIMER(long_system_calls_do_not_take_the_time_of_the_code_around_them),
          ON_BOTH(known_shares_are_reported_within_three_points),
          ON_BOTH(an_ordinary_user_gets_the_same_shares),
          ON_BOTH(the_weights_add_up_to_the_cpu_time),
          ON_BOTH(the_sampler_and_the_rate_it_reached_are_stated), ON_BOTH(every_thread_is_sampled),
          ON_BOTH(forked_children_and_grandchildren_are_sampled),
          ON_BOTH(each_program_in_a_chain_of_execs_is_sampled),
          ON_BOTH(each_program_in_a_pipeline_is_sampled),
          ON_BOTH(threads_that_outlive_the_main_one_are_sampled))
