// A program behaves under hotlens as it does alone.
#include "native/native.h"

#include <signal.h>

// `before` is shell text, such as a pipe or a limit, that applies to both runs.
static void assert_undisturbed(const char *before, const char *command) {
    struct output alone = script("%s %s", before, command);
    struct output recorded = script("rm -f run.hlr; %s \"${RECORD[@]}\" -q -- %s", before, command);
    assert_status(recorded, alone.status);
    assert_string_equal(recorded.out, alone.out);
    assert_string_equal(recorded.err, alone.err);
}

TEST(input_output_arguments_and_status_pass_through) {
    assert_undisturbed("seq 20000 |",
                       "sh -c 'tac; printf \"[%s]\" \"$@\" >&2; exit 42' sh '' 'a b' -o");
}

TEST(only_the_summary_is_added_and_only_on_standard_error) {
    struct output recorded = script("record -- echo hello");
    assert_string_equal(recorded.out, "hello\n");
    assert_contains(recorded.err, "hotlens report run.hlr");
}

TEST(death_by_a_signal_gives_the_status_that_a_shell_would) {
    build("steps");
    const int numbers[] = {SIGSEGV, SIGABRT, SIGKILL,   SIGTERM,
                           SIGPIPE, SIGPROF, SIGSTKFLT, SIGXFSZ};
    for (size_t i = 0; i < HL_COUNT_OF(numbers); i++)
        assert_status(script("record -q -- ./steps first:0.01 raise:%d", numbers[i]),
                      128 + numbers[i]);
}

TEST(the_status_survives_a_standard_error_that_nobody_reads) {
    build("steps");
    assert_string_equal(must_script("record -- ./steps await:closed exit:3 2>&1 | "
                                    "{ exec <&-; raise_flag closed; }; echo ${PIPESTATUS[0]}"),
                        "3\n");
}

TEST(open_files_limits_and_ignored_signals_are_inherited_unchanged) {
    // Only the lowest 28: glibc treats 32 and 33 as its own.
    const char *signals = "sed -nE 's/^Sig(Blk|Ign).*(.{7})$/\\2/p' /proc/self/status";
    assert_undisturbed("exec 7</dev/null;", "ls /proc/self/fd");
    assert_undisturbed("exec <&-;", "ls /proc/self/fd");
    assert_undisturbed("ulimit -Sn 200;", "cat /proc/self/limits");
    assert_undisturbed("", signals);
    assert_undisturbed("trap '' HUP INT PIPE XFSZ CHLD;", signals);
}

TEST(the_environment_is_unchanged) {
    assert_undisturbed("", "sh -c 'env | grep -v ^_= | sort'");
}

TEST(the_users_own_preload_is_kept) {
    must_run(CC " -shared -fPIC " PROGRAMS "/plugin.c -o own.so");
    assert_contains(must_script("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./own.so "
                                "record -q -- cat /proc/self/maps"),
                    "/own.so");
}

TEST(what_a_command_leaves_running_on_purpose_runs_on) {
    build("steps");
    assert_string_equal(must_script("record -q -- ./steps child:await:go,first:0.1,flag:done\n"
                                    "raise_flag go; await_flag done; echo survived"),
                        "survived\n");
}

static void assert_unharmed_and_sampled(const char *habit) {
    build("habits");
    assert_between(seconds_in(profile_of("./habits %s", habit), "work"), 0.1, 0.8);
}

#define HABIT(test, habit)                                                                         \
    TEST(test) {                                                                                   \
        assert_unharmed_and_sampled(habit);                                                        \
    }

HABIT(a_program_keeps_its_own_sigprof, "sigprof")
HABIT(a_program_may_block_all_signals, "block")
HABIT(a_program_may_reset_all_signals, "reset")
HABIT(a_program_may_ignore_all_signals, "ignore")
HABIT(a_program_that_catches_all_signals_gets_only_its_own, "catch")
HABIT(a_handler_that_blocks_all_signals_is_sampled, "slow-handler")
HABIT(a_program_may_fork_a_lot, "fork")
HABIT(a_thread_may_have_the_smallest_stack, "small-stack")
HABIT(a_stack_may_be_nearly_full, "full-stack")
HABIT(a_program_may_start_many_threads, "many-threads")
HABIT(a_program_may_have_a_signal_stack, "signal-stack")
HABIT(a_program_may_have_a_signal_stack_too_small_to_use, "tiny-signal-stack")
HABIT(a_program_may_use_c11_threads, "c11-thread")
HABIT(a_program_may_close_all_files, "close")

TEST(a_go_program_that_bypasses_libc_is_unharmed) {
    require_program("go");
    must_run("test -e pure-go || CGO_ENABLED=0 GOTOOLCHAIN=local go build -buildmode=pie -o "
             "pure-go " PROGRAMS "/pure.go");
    assert_undisturbed("", "./pure-go");
}

// Work in step with the scheduler's tick can dodge the timer, so the samples are not judged.
TEST(sleep_is_not_interrupted) {
    build("habits");
    assert_undisturbed("", "./habits sleep");
}

RUN_TESTS(ON_BOTH(input_output_arguments_and_status_pass_through),
          ON_BOTH(only_the_summary_is_added_and_only_on_standard_error),
          ON_BOTH(death_by_a_signal_gives_the_status_that_a_shell_would),
          ON_ANY(the_status_survives_a_standard_error_that_nobody_reads),
          ON_BOTH(open_files_limits_and_ignored_signals_are_inherited_unchanged),
          ON_PERF(the_environment_is_unchanged), ON_TIMER(the_users_own_preload_is_kept),
          ON_BOTH(what_a_command_leaves_running_on_purpose_runs_on),
          ON_BOTH(a_program_keeps_its_own_sigprof), ON_BOTH(a_program_may_block_all_signals),
          ON_BOTH(a_program_may_reset_all_signals), ON_BOTH(a_program_may_ignore_all_signals),
          ON_BOTH(a_program_that_catches_all_signals_gets_only_its_own),
          ON_BOTH(a_handler_that_blocks_all_signals_is_sampled), ON_BOTH(a_program_may_fork_a_lot),
          ON_BOTH(a_thread_may_have_the_smallest_stack), ON_BOTH(a_program_may_have_a_signal_stack),
          ON_BOTH(a_program_may_have_a_signal_stack_too_small_to_use),
          ON_BOTH(a_stack_may_be_nearly_full), ON_BOTH(a_program_may_start_many_threads),
          ON_BOTH(a_program_may_use_c11_threads), ON_BOTH(a_program_may_close_all_files),
          ON_BOTH(a_go_program_that_bypasses_libc_is_unharmed), ON_BOTH(sleep_is_not_interrupted))
