// `record --pid`.
#include "native/native.h"

#include <unistd.h>

// Two threads and the main one, which wait for the flag `go`.
#define START_TARGET                                                                               \
    "./steps thread:name:left,await:go,first:0.2 thread:name:right,await:go,second:0.2 "           \
    "flag:ready await:go thread:third:0.2 join flag:done await:end & target=$!\n"                  \
    "await_flag ready\n"

static void assert_all_threads_sampled(void) {
    json_t *benchmark = benchmark_of("run.hlr");
    assert_seconds_in(benchmark, "first", 0.2);
    assert_seconds_in(benchmark, "second", 0.2);
    assert_seconds_in(benchmark, "third", 0.2);
    assert_null(warning_of(benchmark, "incomplete"));
    assert_contains(text_at(benchmark, "name"), "./steps thread");
    assert_contains(must_run("hotlens report run.hlr --threads --format collapsed"), "left;first;");
}

TEST(old_and_new_threads_are_sampled_until_the_process_ends) {
    build("steps");
    must_script(START_TARGET "record --pid $target & await has_begun\n"
                             "raise_flag go; raise_flag end; wait $!; wait $target");
    assert_all_threads_sampled();
}

TEST(ctrl_c_ends_the_recording_and_not_the_process) {
    build("steps");
    must_script(START_TARGET "set -m; \"${RECORD[@]}\" --pid $target & await has_begun\n"
                             "raise_flag go; await_flag done; kill -INT -- -$!; wait $!\n"
                             "raise_flag end; wait $target");
    assert_all_threads_sampled();
}

TEST(the_id_of_a_thread_stands_for_its_process) {
    build("steps");
    must_script(START_TARGET "record --pid $(ls /proc/$target/task | grep -vxm1 $target) &\n"
                             "await has_begun; raise_flag go; raise_flag end; wait $!");
    assert_all_threads_sampled();
}

TEST(a_process_whose_main_thread_has_ended_is_named) {
    build("steps");
    must_script("./steps thread:await:go,first:0.2 end-thread & target=$!\n"
                "await grep -q '^State:.Z' /proc/$target/status\n"
                "record --pid $target & await has_begun; raise_flag go; wait $!");
    json_t *benchmark = benchmark_of("run.hlr");
    assert_seconds_in(benchmark, "first", 0.2);
    assert_contains(text_at(benchmark, "name"), "./steps thread");
}

TEST(a_duration_ends_the_recording_and_not_the_process) {
    build("steps");
    must_script("./steps flag:ready first:90 & trap \"kill $!\" EXIT; await_flag ready\n"
                "record --pid $! --duration 500ms; is_gone $! && exit 1; true");
    json_t *benchmark = benchmark_of("run.hlr");
    assert_string_equal(text_at(benchmark, "methods.0.name"), "first");
    assert_null(warning_of(benchmark, "incomplete"));
}

TEST(killing_hotlens_neither_kills_nor_hangs_the_process) {
    build("steps");
    assert_string_equal(must_script(START_TARGET
                                    "\"${RECORD[@]}\" --pid $target & await has_begun\n"
                                    "raise_flag go; kill -KILL $!; raise_flag end\n"
                                    "wait $target; echo $?"),
                        "0\n");
    assert_non_null(warning_of(benchmark_of("run.hlr"), "incomplete"));
}

TEST(an_ordinary_user_can_attach_to_a_process_of_their_own) {
    build("steps");
    const char *user = as_ordinary_user();
    struct output recorded =
        script("%s ./steps flag:ready await:go first:0.2 & target=$!; await_flag ready\n"
               "%s \"${RECORD[@]}\" --pid $target &\n"
               "settled() { has_begun || is_gone $!; }; await settled; raise_flag go; wait $!",
               user, user);
    if (strstr(recorded.err, "forbids perf_event_open to users"))
        skip_because(recorded.err);
    assert_status(recorded, 0);
    assert_seconds_in(benchmark_of("run.hlr"), "first", 0.2);
}

static void assert_refused(struct output recorded, const char *cause, const char *cure) {
    assert_status(recorded, 1);
    assert_contains(recorded.err, cause);
    assert_contains(recorded.err, cure);
    assert_status(run("test -e run.hlr"), 1);
}

TEST(a_process_that_does_not_exist_is_explained) {
    // Beyond the largest id that Linux gives out.
    assert_refused(script("record --pid 5000000"), "there is no process 5000000", "Check its id");
}

TEST(another_users_process_is_explained) {
    if (geteuid() != 0)
        skip_because("only root can start a process as another user");
    build("steps");
    struct output recorded =
        script("./steps flag:ready await:end & await_flag ready\n"
               "trap 'raise_flag end; wait' EXIT; %s \"${RECORD[@]}\" --pid $!",
               as_ordinary_user());
    if (strstr(recorded.err, "forbids perf_event_open to users"))
        skip_because(recorded.err);
    assert_refused(recorded, "belongs to another user", "Run hotlens as its owner");
}

TEST(where_perf_is_forbidden_attaching_names_the_way_that_works) {
    build("without_perf");
    assert_refused(script("./without_perf \"${RECORD[@]}\" --pid $$"), "perf_event_open",
                   "start the program under hotlens");
}

RUN_TESTS(ON_PERF(old_and_new_threads_are_sampled_until_the_process_ends),
          ON_PERF(ctrl_c_ends_the_recording_and_not_the_process),
          ON_PERF(the_id_of_a_thread_stands_for_its_process),
          ON_PERF(a_process_whose_main_thread_has_ended_is_named),
          ON_PERF(a_duration_ends_the_recording_and_not_the_process),
          ON_PERF(killing_hotlens_neither_kills_nor_hangs_the_process),
          ON_PERF(an_ordinary_user_can_attach_to_a_process_of_their_own),
          ON_PERF(a_process_that_does_not_exist_is_explained),
          ON_PERF(another_users_process_is_explained),
          ON_ANY(where_perf_is_forbidden_attaching_names_the_way_that_works))
